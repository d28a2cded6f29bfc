//! Finds Codex as Node would resolve it, but on the real disk: nothing can run from inside an asar archive.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::{Installation, failed};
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

/// The binary of the `@openai/codex` that this package depends on.
pub fn native_binary(installation: &Installation) -> Result<PathBuf> {
    let (from, search) = (unpacked(&installation.package_dir), Search::of(installation));
    // A packager may unpack only the package that holds the binary.
    let codex_dir =
        search.lookups(&from, PACKAGE).filter(|it| !search.is_outside(it)).find_map(|it| dunce::canonicalize(it).ok());
    search.binary_for(codex_dir.as_ref().unwrap_or(&from))
}

pub fn launcher(installation: &Installation) -> Result<PathBuf> {
    let (from, search) = (unpacked(&installation.package_dir), Search::of(installation));
    let launchers = search.lookups(&from, PACKAGE).map(|folder| folder.join(LAUNCHER));
    let launcher = search.first_file("Codex's npm launcher", launchers.collect())?;
    // The launcher would look for the binary outside the app too.
    native_binary(installation).map(|_| launcher)
}

/// An npm shim needs a `node` on PATH, which a desktop app may not have, so its binary runs in its place.
pub fn follow_shim(path: &Path) -> Result<PathBuf> {
    let unusable = |problem| {
        failed(format!("codexPath {} cannot be used: {problem}. Give the path of the codex program.", path.display()))
    };
    // Not every volume can tell real paths. If the file is missing, opening it says so.
    let real_path = dunce::canonicalize(path).unwrap_or_else(|_| path.into());
    let launcher = if real_path.ends_with(LAUNCHER) {
        Some(real_path)
    } else {
        let mut start = Vec::new();
        File::open(&real_path).and_then(|file| file.take(SHIM_BYTES).read_to_end(&mut start)).map_err(unusable)?;
        launcher_in_script(&String::from_utf8_lossy(&start), &real_path)
    };
    match launcher.as_deref().and_then(|launcher| launcher.ancestors().nth(2)) {
        Some(codex_dir) => Search::default().binary_for(codex_dir),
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

#[derive(Default)]
struct Search {
    /// The folder of a packaged app. Nothing outside it counts: an app that was built into its checkout would
    /// otherwise work for its developer alone.
    app: Option<PathBuf>,
}

impl Search {
    fn of(Installation { package_dir, exec_path, is_electron, .. }: &Installation) -> Self {
        let has_extension = |path: &Path, extension: &str| path.extension().is_some_and(|own| own == extension);
        let from = unpacked(package_dir);
        // On macOS a helper process runs from a bundle inside the app's.
        let bundles =
            exec_path.ancestors().filter(|folder| has_extension(folder, "app") && folder.join("Contents").is_dir());
        let resources = bundles
            .last()
            .map(|bundle| bundle.join("Contents"))
            .or_else(|| Some(exec_path.parent()?.join("resources")));
        // A plugin of an app is installed elsewhere, and so is a project that runs on the Electron in its node_modules.
        let holds_package = |resources: &PathBuf| {
            let there = from.ancestors().find(|folder| folder.exists()).unwrap_or(&from);
            *is_electron && lies_in(there, resources)
        };
        let beside_program = resources.filter(holds_package);
        let archive =
            || from.ancestors().find(|folder| folder.to_string_lossy().ends_with(".asar.unpacked")).map(Path::to_owned);
        Self { app: beside_program.or_else(archive) }
    }

    fn binary_for(&self, codex_dir: &Path) -> Result<PathBuf> {
        let cpu = if ARCH == "x86_64" { "x64" } else { "arm64" };
        let (system, triple) = match OS {
            "windows" => ("win32", "pc-windows-msvc"),
            "macos" => ("darwin", "apple-darwin"),
            _ => ("linux", "unknown-linux-musl"),
        };
        let platform_package = format!("{PACKAGE}-{system}-{cpu}");
        let binary = format!("vendor/{ARCH}-{triple}/bin/codex{EXE_SUFFIX}");
        let folders = self.lookups(codex_dir, &platform_package).chain([codex_dir.into()]);
        let binaries = folders.map(|folder| folder.join(&binary)).collect();
        self.first_file(&format!("the Codex binary of {platform_package}"), binaries)
    }

    fn lookups<'a>(&'a self, from: &'a Path, package: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
        let folders = from.ancestors().take_while(|folder| !self.is_outside(folder));
        folders.filter(|folder| !folder.ends_with("node_modules")).map(move |it| it.join("node_modules").join(package))
    }

    fn is_outside(&self, path: &Path) -> bool {
        self.app.as_ref().is_some_and(|app| !lies_in(path, app))
    }

    fn first_file(&self, what: &str, candidates: Vec<PathBuf>) -> Result<PathBuf> {
        if let Some(found) = candidates.iter().find(|path| path.is_file() && !self.is_outside(path)) {
            return Ok(found.clone());
        }
        let describe = |path: &PathBuf| {
            format!("\n  {}{}", path.display(), if path.is_file() { " (a link leads it out of the app)" } else { "" })
        };
        let places: String = candidates.iter().map(describe).collect();
        let remedy = if self.app.is_some() {
            "Package with the settings of codex-host/electron-builder or codex-host/forge, which put node_modules/@openai \
             in asarUnpack, and with the target platform's optional dependencies installed."
        } else {
            "Reinstall codex-host with optional dependencies, or set launch: { codexPath }."
        };
        Err(failed(format!("Could not find {what}. {remedy} Looked for:{places}")))
    }
}

/// Not so for a link that leads out.
fn lies_in(path: &Path, folder: &Path) -> bool {
    match (path.canonicalize(), folder.canonicalize()) {
        (Ok(path), Ok(folder)) => path.starts_with(folder),
        _ => path.starts_with(folder),
    }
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

    fn installed(package_dir: &Path, electron: Option<&Path>) -> Installation {
        Installation {
            package_dir: package_dir.into(),
            guardian: PathBuf::new(),
            exec_path: electron.unwrap_or(Path::new("/bin/node")).into(),
            is_electron: electron.is_some(),
            trace: Default::default(),
            record: None,
        }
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
        assert_eq!(native_binary(&installed(&package, None)).unwrap(), nested);
    }

    #[test]
    fn an_archive_is_searched_where_it_is_unpacked() {
        let resources = tempfile::tempdir().unwrap();
        let package = file(resources.path().join("app.asar"), "").join("node_modules/codex-host");
        let error = native_binary(&installed(&package, None)).unwrap_err();
        assert!(
            error.message.contains("asarUnpack") && error.message.contains("app.asar.unpacked/node_modules/@openai")
        );

        let binary = install_platform_package(&resources.path().join("app.asar.unpacked/node_modules"));
        assert_eq!(native_binary(&installed(&package, None)).unwrap(), binary);
    }

    #[test]
    fn a_packaged_app_inside_its_checkout_looks_only_inside_itself() {
        let helper = "My.app/Contents/Frameworks/My Helper.app/Contents/MacOS/My Helper";
        for (program, code) in [
            ("linux/my-app", "linux/resources/app.asar.unpacked"),
            ("linux/my-app", "linux/resources/app"),
            ("My.app/Contents/MacOS/My", "My.app/Contents/Resources/app"),
            (helper, "My.app/Contents/Resources/app"),
            ("stock/electron", "app.asar.unpacked"),
        ] {
            let checkout = tempfile::tempdir().unwrap();
            let (modules, dist) = (checkout.path().join("node_modules"), checkout.path().join("dist"));
            let (program, own_modules) = (file(dist.join(program), ""), dist.join(code).join("node_modules"));
            let developers = install_platform_package(&modules);
            for folder in [&modules, &own_modules] {
                file(folder.join("@openai/codex/bin/codex.js"), "");
            }
            let app = installed(&own_modules.join("codex-host"), Some(&program));
            assert!(native_binary(&app).is_err() && launcher(&app).is_err(), "{code}");
            assert_eq!(native_binary(&installed(&modules.join("codex-host"), Some(&program))).unwrap(), developers);

            let own = install_platform_package(&own_modules);
            assert_eq!(native_binary(&app).unwrap(), own);
            fs::remove_file(&own).unwrap();
            symlink(developers, own).unwrap();
            assert!(native_binary(&app).unwrap_err().message.contains("a link leads it out"));
        }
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
