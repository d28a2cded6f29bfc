//! Finds Codex as Node would resolve it, but on the real disk: nothing can run from inside an asar archive.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::failed;
use crate::base::Result;

const PACKAGE: &str = "@openai/codex";
const LAUNCHER: &str = "bin/codex.js";
/// The scripts that package managers write are far shorter.
const SHIM_BYTES: u64 = 16 << 10;

/// Electron goes on saying `app.asar` for files that were unpacked.
pub fn unpacked(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        result.push(component);
        if result.extension().is_some_and(|extension| extension == "asar") && !result.is_dir() {
            result.as_mut_os_string().push(".unpacked");
        }
    }
    result
}

/// The binary of the `@openai/codex` that the package in `package_dir` depends on.
pub fn native_binary(package_dir: &Path) -> Result<PathBuf> {
    let from = unpacked(package_dir);
    // A packager may unpack only the package that holds the binary.
    let codex_dir = lookups(&from, PACKAGE).find_map(|folder| dunce::canonicalize(folder).ok());
    binary_for(codex_dir.as_ref().unwrap_or(&from))
}

pub fn launcher(package_dir: &Path) -> Result<PathBuf> {
    let from = unpacked(package_dir);
    first_file("Codex's npm launcher", lookups(&from, PACKAGE).map(|folder| folder.join(LAUNCHER)).collect())
}

/// An npm shim needs a `node` on PATH, which a desktop app may not have, so its binary runs in its place.
pub fn follow_shim(path: &Path) -> Result<PathBuf> {
    let unusable = |problem| {
        failed(format!("codexPath {} cannot be used: {problem}. Give the path of the codex program.", path.display()))
    };
    let real_path = dunce::canonicalize(path).map_err(unusable)?;
    let launcher = if real_path.ends_with(LAUNCHER) {
        Some(real_path)
    } else {
        let mut start = Vec::new();
        File::open(&real_path).and_then(|file| file.take(SHIM_BYTES).read_to_end(&mut start)).map_err(unusable)?;
        launcher_in_script(&String::from_utf8_lossy(&start), &real_path)
    };
    match launcher.as_deref().and_then(|launcher| launcher.ancestors().nth(2)) {
        Some(codex_dir) => binary_for(codex_dir),
        None => Ok(path.into()),
    }
}

/// pnpm, and npm on Windows, write a script that names the launcher relative to itself.
fn launcher_in_script(script: &str, script_path: &Path) -> Option<PathBuf> {
    // pnpm 12 puts the folder's variable in double quotes, and the rest of the path in single ones.
    let script = script.replace('\\', "/").replace(r#""/'"#, "/");
    let relative = script.split('"').find_map(|quoted| {
        let path = quoted.trim_end().trim_end_matches('\'');
        let bases = ["$basedir/", "$basedir_abs/", "%dp0%/", "%~dp0/"];
        bases.iter().find_map(|base| path.strip_prefix(base)).filter(|path| path.ends_with(LAUNCHER))
    })?;
    dunce::canonicalize(script_path.parent()?.join(relative)).ok()
}

fn binary_for(codex_dir: &Path) -> Result<PathBuf> {
    let cpu = if ARCH == "x86_64" { "x64" } else { "arm64" };
    let (system, triple) = match OS {
        "windows" => ("win32", "pc-windows-msvc"),
        "macos" => ("darwin", "apple-darwin"),
        _ => ("linux", "unknown-linux-musl"),
    };
    let platform_package = format!("{PACKAGE}-{system}-{cpu}");
    let binary = format!("vendor/{ARCH}-{triple}/bin/codex{EXE_SUFFIX}");
    let folders = lookups(codex_dir, &platform_package).chain([codex_dir.into()]);
    first_file(&format!("the Codex binary of {platform_package}"), folders.map(|folder| folder.join(&binary)).collect())
}

fn lookups<'a>(from: &'a Path, package: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
    let folders = from.ancestors().filter(|folder| !folder.ends_with("node_modules"));
    folders.map(move |folder| folder.join("node_modules").join(package))
}

fn first_file(what: &str, candidates: Vec<PathBuf>) -> Result<PathBuf> {
    if let Some(found) = candidates.iter().find(|path| path.is_file()) {
        return Ok(found.clone());
    }
    let places: String = candidates.iter().map(|path| format!("\n  {}", path.display())).collect();
    let remedy = if places.contains(".asar.unpacked") {
        "Add node_modules/@openai/** to asarUnpack, and package with the target platform's optional dependencies."
    } else {
        "Reinstall codex-host with optional dependencies, or set launch: { codexPath }."
    };
    Err(failed(format!("Could not find {what}. {remedy} Looked for:{places}")))
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;

    fn file(path: PathBuf, content: &str) -> PathBuf {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Returns the binary.
    fn install_platform_package(modules: &Path) -> PathBuf {
        let cpu = if ARCH == "x86_64" { "x64" } else { "arm64" };
        file(modules.join(format!("@openai/codex-linux-{cpu}/vendor/{ARCH}-unknown-linux-musl/bin/codex")), "")
    }

    #[test]
    fn the_nested_version_wins_over_the_apps_own() {
        let app = tempfile::tempdir().unwrap();
        let package = app.path().join("node_modules/codex-host");
        install_platform_package(&app.path().join("node_modules"));
        file(package.join("node_modules/@openai/codex/bin/codex.js"), "");
        let nested = install_platform_package(&package.join("node_modules"));
        assert_eq!(native_binary(&package).unwrap(), nested);
    }

    #[test]
    fn an_archive_is_searched_where_it_is_unpacked() {
        let resources = tempfile::tempdir().unwrap();
        let package = file(resources.path().join("app.asar"), "").join("node_modules/codex-host");
        let error = native_binary(&package).unwrap_err();
        assert!(
            error.message.contains("asarUnpack") && error.message.contains("app.asar.unpacked/node_modules/@openai")
        );

        let binary = install_platform_package(&resources.path().join("app.asar.unpacked/node_modules"));
        assert_eq!(native_binary(&package).unwrap(), binary);
    }

    #[test]
    fn links_and_scripts_of_package_managers_are_followed() {
        let prefix = tempfile::tempdir().unwrap();
        let binary = install_platform_package(&prefix.path().join("node_modules"));
        let launcher = file(prefix.path().join("node_modules/@openai/codex/bin/codex.js"), "");
        let link = prefix.path().join("link");
        symlink(launcher, &link).unwrap();
        let sh = file(
            prefix.path().join("bin/codex"),
            r#"exec node "$basedir/../node_modules/@openai/codex/bin/codex.js" "$@""#,
        );
        let pnpm_12 = file(
            prefix.path().join("pnpm/codex"),
            r#"exec node  "$basedir_abs"/'../node_modules/@openai/codex/bin/codex.js' "$@""#,
        );
        let cmd =
            file(prefix.path().join("codex.cmd"), r#""%_prog%"  "%dp0%\node_modules\@openai\codex\bin\codex.js" %*"#);
        for shim in [link, sh, pnpm_12, cmd, binary.clone()] {
            assert_eq!(follow_shim(&shim).unwrap(), binary);
        }
    }
}
