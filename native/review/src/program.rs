//! What a program's name and path say about it: whether it is a shell, and whether it is the system's.

#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(clippy::enum_variant_names, reason = "PowerShell is its name")]
pub enum Shell {
    Posix,
    PowerShell,
    Cmd,
    /// Its language is not parsed here.
    Foreign,
}

const POSIX_SHELLS: [&str; 4] = ["bash", "dash", "sh", "zsh"];
const FOREIGN_SHELLS: [&str; 17] = [
    "ash", "csh", "elvish", "fish", "hush", "ksh", "mksh", "murex", "nu", "nushell", "oksh", "osh", "rbash", "tcsh",
    "xonsh", "yash", "ysh",
];
const EXTENSIONS: [&str; 5] = [".exe", ".com", ".cmd", ".bat", ".ps1"];
const UNIX_FOLDERS: [&str; 6] =
    ["", "/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/", "/run/current-system/sw/bin/"];
/// Only an administrator writes to these. On another drive, the same names could be a workspace.
const WINDOWS_FOLDERS: [&str; 7] = [
    "",
    "c:/windows/system32/",
    "c:/windows/syswow64/",
    "c:/windows/system32/windowspowershell/v1.0/",
    "c:/windows/syswow64/windowspowershell/v1.0/",
    "c:/program files/git/bin/",
    "c:/program files/git/usr/bin/",
];
/// The rest of the folder's name is a version.
const VERSIONED_FOLDERS: [&str; 2] =
    ["c:/program files/powershell/", "c:/program files/windowsapps/microsoft.powershell_"];

/// Without folder or extension, and in lower case, because Windows and macOS find a program in any case.
pub fn name(path: &str) -> String {
    let has_drive = path.as_bytes().get(1) == Some(&b':');
    let path = if has_drive { &path[2..] } else { path };
    // Windows ignores dots and spaces at the end of a file's name.
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path).trim_end_matches(['.', ' ']).to_lowercase();
    let stem = EXTENSIONS.iter().find_map(|extension| file.strip_suffix(extension)).unwrap_or(&file);
    if stem.is_empty() { path } else { stem }.into()
}

/// The shell that a path names, wherever it is and whatever its version.
pub fn shell(path: &str) -> Option<Shell> {
    let name = name(path);
    match name.trim_end_matches("-preview").trim_end_matches(|letter| matches!(letter, '0'..='9' | '.' | '-')) {
        "powershell" | "pwsh" => Some(Shell::PowerShell),
        "cmd" => Some(Shell::Cmd),
        name if POSIX_SHELLS.contains(&name) => Some(Shell::Posix),
        name => FOREIGN_SHELLS.contains(&name).then_some(Shell::Foreign),
    }
}

/// A guess for a program that is given `-c`. Without it, `rc` is a resource compiler and `publish` is anything.
pub fn may_be_shell(path: &str) -> bool {
    let name = name(path);
    name.ends_with("sh") && !name.contains('.') || ["es", "ion", "rc"].contains(&name.as_str())
}

/// The model can name its shell, and `./bash` or `.\powershell.exe` is whatever it has just written.
pub fn system_shell(path: &str) -> Option<Shell> {
    let mut unix_names = UNIX_FOLDERS.iter().filter_map(|folder| path.strip_prefix(folder));
    if unix_names.any(|name| name == "pwsh" || POSIX_SHELLS.contains(&name)) {
        return shell(path);
    }
    let path = path.to_ascii_lowercase().replace('\\', "/");
    let (folder, file) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
    let is_version =
        |rest: &str| rest.starts_with(|first: char| first.is_ascii_digit()) && rest.matches('/').count() == 1;
    let is_system = WINDOWS_FOLDERS.contains(&folder)
        || VERSIONED_FOLDERS.iter().filter_map(|start| folder.strip_prefix(start)).any(is_version);
    let is_known = match file.strip_suffix(".exe").unwrap_or(file) {
        "cmd" | "powershell" | "pwsh" => true,
        "bash" | "sh" => folder.contains("/git/"),
        _ => false,
    };
    shell(file).filter(|_| is_system && is_known)
}
