use std::ffi::OsStr;
use std::path::{Component, Path};

use crate::base::{Code, Error, Result};

/// A folder as the app spelled it, and with its links resolved, such as macOS's `/tmp` and `/var`. Codex may echo either.
#[derive(Debug, Clone, PartialEq)]
pub struct Folder {
    pub path: String,
    pub real_path: String,
}

impl Folder {
    /// Reads the disk. `option` names the app's option in an error.
    pub fn resolve(option: &str, path: &str) -> Result<Self> {
        let invalid = |problem: &str| Error::invalid(format!("Invalid {option} '{path}': {problem}."));
        if !Path::new(path).is_absolute() {
            return Err(invalid("expected an absolute path"));
        }
        let real_path = dunce::canonicalize(path)
            .map_err(|error| invalid(&format!("{error}. Create the folder, or pass the place that it has moved to")))?;
        let real_path =
            real_path.to_str().filter(|_| real_path.is_dir()).ok_or_else(|| invalid("expected a folder"))?;
        // Codex drops `..` without looking at links, and could so arrive in another folder.
        let climbs = Path::new(path).components().any(|component| component == Component::ParentDir);
        Ok(Self { path: if climbs { real_path } else { path }.into(), real_path: real_path.into() })
    }

    /// Reads the disk. A folder that is simply gone grants nothing, unless a link now stands on the way to it.
    pub(super) fn check_unmoved(&self) -> Result<()> {
        let has_moved = match dunce::canonicalize(&self.path) {
            Ok(now) => !same_path(&now.to_string_lossy(), &self.real_path),
            Err(_) => Path::new(&self.real_path).ancestors().any(Path::is_symlink),
        };
        if !has_moved {
            return Ok(());
        }
        let message = format!(
            "{} was {} when the thread was opened, and a link now leads elsewhere. Put the folder back, or resume the \
             thread with the real path of the folder that the user means.",
            self.path, self.real_path
        );
        Err(Error::new(Code::PermissionMismatch, message))
    }

    /// What Codex is given. Its sandbox on macOS refuses a writable root below a link, as `~/Documents` is under OneDrive.
    /// On Windows the real path of a mapped drive is a UNC path, which `cmd.exe` cannot work in.
    pub fn sent_path(&self) -> &str {
        if cfg!(windows) { &self.path } else { &self.real_path }
    }

    /// The first name in `path` below this folder, if `path` is inside it. Case counts only where it always does.
    pub(super) fn first_name_in<'a>(&self, path: &'a Path) -> Option<&'a OsStr> {
        let is_this = |above: &str| {
            let folded =
                |own: &String| cfg!(target_os = "macos") && same_path(&own.to_lowercase(), &above.to_lowercase());
            self.is(above) || [&self.path, &self.real_path].into_iter().any(folded)
        };
        path.ancestors().find(|part| part.parent().and_then(Path::to_str).is_some_and(is_this))?.iter().next_back()
    }

    /// Only the folder itself: a path below it could be a link to anywhere.
    pub fn is(&self, path: &str) -> bool {
        same_path(&self.path, path) || same_path(&self.real_path, path)
    }

    #[cfg(test)]
    pub fn at(path: &str) -> Self {
        Self { path: path.into(), real_path: format!("/private{path}") }
    }
}

pub fn same_path(one: &str, other: &str) -> bool {
    if cfg!(windows) { windows_form(one) == windows_form(other) } else { Path::new(one) == Path::new(other) }
}

/// One spelling for all that Windows takes as the same.
fn windows_form(path: &str) -> String {
    let path: String = path.chars().map(|letter| if letter == '/' { '\\' } else { upper_case(letter) }).collect();
    let (prefix, rest) = match path.strip_prefix(r"\\?\").or(path.strip_prefix(r"\\.\")) {
        Some(rest) => rest.strip_prefix(r"UNC\").map_or(("", rest), |share| (r"\\", share)),
        None => path.strip_prefix(r"\\").map_or(("", &path[..]), |share| (r"\\", share)),
    };
    // `C:` is the current folder of that drive, and `C:\` its root.
    let is_root = rest.trim_end_matches('\\').ends_with(':') && rest.ends_with('\\');
    let names: Vec<&str> = rest
        .split('\\')
        .enumerate()
        .filter(|&(index, name)| index == 0 || !["", "."].contains(&name))
        .map(|(_, name)| name)
        .collect();
    format!("{prefix}{}{}", names.join(r"\"), if is_root { r"\" } else { "" })
}

/// Only simple pairs: NTFS keeps `ß` and `ss`, or `ı` and `i`, apart.
fn upper_case(letter: char) -> char {
    let mut upper = letter.to_uppercase();
    match (upper.next(), upper.next()) {
        (Some(upper), None) if upper.to_lowercase().eq([letter]) => upper,
        _ => letter,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_spellings_of_one_folder_are_the_same() {
        for (one, other) in [
            (r"C:\Users\Zoë\app", r"c:/users/ZOË/app/"),
            (r"C:\app", r"\\?\c:\app"),
            (r"C:\app", r"C:\.\\app"),
            (r"\\server\share\app", r"\\?\UNC\Server\Share\app\"),
        ] {
            assert_eq!(windows_form(one), windows_form(other));
        }
    }

    #[test]
    fn a_part_of_a_folder_is_found_in_any_spelling_that_the_system_accepts() {
        let name_in = |folder: &str, path| Folder::at(folder).first_name_in(Path::new(path));
        assert_eq!(name_in("/app", "/app/docs/a"), Some("docs".as_ref()));
        assert_eq!((name_in("/app", "/app"), name_in("/app", "/apple/docs")), (None, None));
        assert_eq!(name_in("/App", "/app/docs").is_some(), !cfg!(target_os = "linux"));
        assert_eq!(name_in(r"C:\App", r"\\?\c:\app\docs").is_some(), cfg!(windows));
    }

    #[test]
    fn other_windows_folders_are_not() {
        for (one, other) in [
            (r"C:\app", r"D:\app"),
            (r"C:\app", r"C:\app2"),
            (r"C:\app", r"C:\app\.."),
            (r"C:\app", r"C:app"),
            (r"C:\", "C:"),
            (r"\\server\share", r"\server\share"),
            (r"C:\strasse", r"C:\straße"),
            (r"C:\bin", r"C:\bın"),
        ] {
            assert_ne!(windows_form(one), windows_form(other));
        }
    }
}
