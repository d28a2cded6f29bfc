//! The user's environment, without what the app's runtime and packaging added. docs/lifecycle.md repeats the list.

use std::collections::BTreeMap;
use std::path::Path;

pub const RUN_AS_NODE: &str = "ELECTRON_RUN_AS_NODE";

/// Electron and Chromium set these in their own process.
const FROM_ELECTRON: [&str; 6] = [
    "CHROME_CRASHPAD_PIPE_NAME",
    "CHROME_DESKTOP",
    "FC_FONTATIONS",
    "GDK_BACKEND",
    "NO_AT_BRIDGE",
    "ORIGINAL_XDG_CURRENT_DESKTOP",
];
const FROM_APP_IMAGE: [&str; 4] = ["APPDIR", "APPIMAGE", "ARGV0", "OWD"];

/// The app's own changes; `None` removes a variable.
pub type Overlay = BTreeMap<String, Option<String>>;

#[derive(Debug, PartialEq)]
pub struct Environment(BTreeMap<String, String>);

impl Environment {
    pub fn cleaned(inherited: BTreeMap<String, String>, is_electron: bool) -> Self {
        let mut environment = Self(inherited);
        environment.0.retain(|name, _| {
            !name.get(..9).is_some_and(|start| same_name(start, "ELECTRON_")) || is_download_setting(name)
        });
        if is_electron {
            environment.undo_electron();
        }
        if let Some(mount) = environment.get("APPDIR").filter(|_| environment.get("APPIMAGE").is_some()) {
            let mount = mount.to_owned();
            environment.0.retain(|name, _| !FROM_APP_IMAGE.contains(&name.as_str()));
            environment.remove_paths_within(&[mount]);
        }
        if environment.get("SNAP").is_some() && environment.get("SNAP_NAME").is_some() {
            environment.undo_snap();
        }
        environment
    }

    pub fn apply(&mut self, overlay: &Overlay) {
        // Removals come first: on Windows one may be another spelling of a name that is set.
        overlay.iter().filter(|(_, value)| value.is_none()).for_each(|(name, _)| self.remove(name));
        for (name, value) in overlay {
            value.iter().for_each(|value| self.set(name, value));
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(other, _)| same_name(name, other)).map(|(_, value)| value.as_str())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.remove(name);
        self.0.insert(name.into(), value.into());
    }

    pub fn remove(&mut self, name: &str) {
        self.0.retain(|other, _| !same_name(name, other));
    }

    pub fn variables(&self) -> &BTreeMap<String, String> {
        &self.0
    }

    pub fn into_variables(self) -> BTreeMap<String, String> {
        self.0
    }

    fn undo_electron(&mut self) {
        if let Some(desktop) = self.0.remove("ORIGINAL_XDG_CURRENT_DESKTOP") {
            self.set("XDG_CURRENT_DESKTOP", &desktop);
        }
        if self.get("DBUS_SESSION_BUS_ADDRESS") == Some("disabled:") {
            self.remove("DBUS_SESSION_BUS_ADDRESS");
        }
        FROM_ELECTRON.iter().for_each(|name| self.remove(name));
    }

    fn undo_snap(&mut self) {
        let own_folders = ["SNAP", "SNAP_DATA", "SNAP_COMMON", "SNAP_USER_DATA", "SNAP_USER_COMMON"];
        let mut folders: Vec<String> = own_folders.iter().filter_map(|name| self.get(name)).map(String::from).collect();
        folders.push("/var/lib/snapd/lib".into());
        let home = self.get("SNAP_REAL_HOME").or(self.get("HOME")).map(String::from);
        self.0.retain(|name, _| name != "SNAP" && !name.starts_with("SNAP_"));
        self.remove_paths_within(&folders);
        if let Some(home) = home {
            self.set("HOME", &home);
        }
    }

    /// Takes such entries out of every path and list of paths. A variable that held nothing else goes too.
    fn remove_paths_within(&mut self, folders: &[String]) {
        let folders: Vec<&Path> = folders.iter().map(Path::new).filter(|folder| folder.parent().is_some()).collect();
        let is_within = |entry: &str| folders.iter().any(|folder| Path::new(entry).starts_with(folder));
        self.0.retain(|_, value| {
            if !value.split(':').any(is_within) {
                return true;
            }
            // An empty entry means the current folder, and `A=$APPDIR/x:$A` leaves one when A was unset.
            *value =
                value.split(':').filter(|entry| !entry.is_empty() && !is_within(entry)).collect::<Vec<_>>().join(":");
            !value.is_empty()
        });
    }
}

/// The user sets these for `npm install`, often to get through a proxy.
fn is_download_setting(name: &str) -> bool {
    ["MIRROR", "CUSTOM_", "GET_", "CACHE", "BUILDER_", "SKIP_BINARY"].iter().any(|word| name.contains(word))
}

fn same_name(one: &str, other: &str) -> bool {
    if cfg!(windows) { one.eq_ignore_ascii_case(other) } else { one == other }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variables(text: &str) -> BTreeMap<String, String> {
        text.split_whitespace().filter_map(|pair| pair.split_once('=')).map(|(k, v)| (k.into(), v.into())).collect()
    }

    fn assert_cleaned(inherited: &str, expected: &str) {
        assert_eq!(Environment::cleaned(variables(inherited), true).0, variables(expected));
    }

    #[test]
    fn the_users_own_settings_stay() {
        let own = "HTTPS_PROXY=http://p:1 SSL_CERT_FILE=/c NODE_EXTRA_CA_CERTS=/c PATH=:/bin EMPTY= APPDIR=/bin \
                   ELECTRON_MIRROR=http://m DBUS_SESSION_BUS_ADDRESS=unix:x";
        assert_cleaned(own, own);
    }

    #[test]
    fn names_ignore_case_on_windows_only() {
        let mut environment = Environment::cleaned(variables("Path=a electron_run_as_node=1"), false);
        environment.apply(&[("PATH".into(), Some("b".into()))].into());
        let expected = if cfg!(windows) { "PATH=b" } else { "PATH=b Path=a electron_run_as_node=1" };
        assert_eq!(environment.0, variables(expected));
    }

    #[test]
    fn electron_is_undone() {
        assert_cleaned(
            "ELECTRON_RUN_AS_NODE=1 CHROME_DESKTOP=a.desktop DBUS_SESSION_BUS_ADDRESS=disabled: \
             XDG_CURRENT_DESKTOP=Unity ORIGINAL_XDG_CURRENT_DESKTOP=ubuntu:GNOME",
            "XDG_CURRENT_DESKTOP=ubuntu:GNOME",
        );
    }

    #[test]
    fn an_app_image_is_undone() {
        assert_cleaned(
            "APPIMAGE=/a.AppImage APPDIR=/tmp/.m ARGV0=a OWD=/ PATH=/tmp/.m:/tmp/.m/usr/sbin:/tmp/.more:/bin \
             LD_LIBRARY_PATH=/tmp/.m/usr/lib:",
            "PATH=/tmp/.more:/bin",
        );
    }

    #[test]
    fn a_snap_is_undone() {
        assert_cleaned(
            "SNAP=/snap/a/7 SNAP_NAME=a SNAP_REAL_HOME=/home/u SNAP_USER_DATA=/home/u/snap/a/7 HOME=/home/u/snap/a/7 \
             XDG_CONFIG_HOME=/home/u/snap/a/7/.config GTK_PATH=/snap/a/7/gtk PATH=/snap/a/7/bin:/bin:/snap/bin \
             LD_LIBRARY_PATH=/var/lib/snapd/lib/gl:/snap/a/7/lib",
            "HOME=/home/u PATH=/bin:/snap/bin",
        );
    }
}
