//! Works out what to run, and with which environment.

mod capabilities;
mod environment;
mod fuses;
mod locate;
mod options;

use std::ffi::OsString;
use std::fs::DirBuilder;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use codex_guardian::Orders;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use self::environment::RUN_AS_NODE;
pub use self::environment::{Environment, Overlay};
pub use self::options::{Installation, Login, Options};
use crate::base::{Code, Error, Result};
use crate::replay;

/// The launcher copies `process.env` for Codex, so the variable has to go before the launcher loads.
const SHIM: &str =
    "delete process.env.ELECTRON_RUN_AS_NODE; import(require('node:url').pathToFileURL(process.argv[1]))";

#[derive(Debug, Default)]
pub enum Launch {
    #[default]
    Direct,
    NodeWrapper,
    CodexPath(String),
    Command {
        command: String,
        args: Vec<String>,
    },
    Replay(replay::Settings),
}

impl<'de> Deserialize<'de> for Launch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        struct Fields {
            codex_path: Option<String>,
            command: Option<String>,
            args: Option<Vec<String>>,
        }
        let value = Value::deserialize(deserializer)?;
        if let Some(settings) = value.get("replay") {
            return replay::Settings::deserialize(settings).map(Self::Replay).map_err(D::Error::custom);
        }
        match Fields::deserialize(&value).ok().filter(|_| value.is_object()) {
            None if value.is_null() || value == "direct" => Ok(Self::Direct),
            None if value == "node-wrapper" => Ok(Self::NodeWrapper),
            Some(Fields { codex_path: Some(path), command: None, args: None }) if !path.is_empty() => {
                Ok(Self::CodexPath(path))
            }
            Some(Fields { codex_path: None, command: Some(command), args }) if !command.is_empty() => {
                Ok(Self::Command { command, args: args.unwrap_or_default() })
            }
            _ => Err(D::Error::custom(format!(
                "expected 'direct', 'node-wrapper', {{ codexPath }} or {{ command, args }}, but got {value}"
            ))),
        }
    }
}

/// The guardian's command, with the program in its orders.
pub struct Plan {
    pub command: Command,
    pub program: String,
    /// Where Codex keeps the index of its history, unless config.toml moves it.
    pub index_folder: Option<PathBuf>,
}

/// `numbers` are the host's and the server's.
pub fn plan(
    options: &Options,
    installation: &Installation,
    mut environment: Environment,
    numbers: (u64, u64),
) -> Result<Plan> {
    let app_server = OsString::from("app-server");
    if !matches!(options.launch, Launch::Command { .. }) {
        environment.remove(RUN_AS_NODE);
    }
    let (program, args) = match &options.launch {
        Launch::Direct => (locate::native_binary(installation)?, vec![app_server]),
        Launch::CodexPath(path) => (locate::follow_shim(&find_program(path, &environment)?)?, vec![app_server]),
        Launch::Command { command, args } => {
            (find_program(command, &environment)?, args.iter().map(Into::into).collect())
        }
        Launch::Replay(_) => return Err(Error::panicked()),
        Launch::NodeWrapper => {
            let launcher = locate::launcher(installation)?;
            if installation.is_electron {
                fuses::check_run_as_node(&installation.exec_path)?;
                environment.set(RUN_AS_NODE, "1");
            }
            (installation.exec_path.clone(), vec!["-e".into(), SHIM.into(), launcher.into(), app_server])
        }
    };
    // A throwaway profile sets it, so that an app with a `codexHome` of its own gets the scripted model too.
    let test_home = environment.get("CODEX_HOST_TEST_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    if let Some(home) = test_home.as_ref().or(options.codex_home.as_ref()) {
        let home = create_home(&expand_home(home, &environment)).map_err(|error| {
            failed(format!(
                "Could not create codexHome {}: {error}. Choose a folder that can be written.",
                home.display()
            ))
        })?;
        environment.set("CODEX_HOME", &home.to_string_lossy());
    }

    let named_folder = ["CODEX_SQLITE_HOME", "CODEX_HOME"].iter().find_map(|name| environment.get(name));
    let index_folder = expand_home(Path::new(named_folder.unwrap_or("~/.codex")), &environment);
    let name = program.display().to_string();
    // An app that the agent runs must not write into this one's recording.
    environment.remove("CODEX_HOST_RECORD");
    let [trace, recording] = [installation.trace.file.clone(), options.recording(installation)]
        .map(|file| file.map(|file| file.to_string_lossy().into_owned()));
    let orders =
        Orders { trace, recording, numbers: Some(numbers), ..Orders::new(options.grace(), program.into(), args) };
    let mut command = Command::new(locate::unpacked(&installation.guardian));
    command.args(orders.to_args()).env_clear().envs(environment.into_variables());
    Ok(Plan { command, program: name, index_folder: Some(index_folder).filter(|folder| folder.is_absolute()) })
}

pub fn guardian_failed(installation: &Installation, error: &io::Error) -> Error {
    let path = locate::unpacked(&installation.guardian);
    let remedy = match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory if path != installation.guardian => {
            "A program inside an asar archive cannot run. Package with the settings of codex-host/electron-builder or \
             codex-host/forge, or add node_modules/codex-host/prebuilds/** to asarUnpack."
        }
        io::ErrorKind::NotFound => "Reinstall codex-host, and keep it in node_modules if the app is bundled.",
        io::ErrorKind::PermissionDenied => {
            "Restore its executable bit with chmod +x, on a volume that allows programs."
        }
        io::ErrorKind::InvalidInput => "Check env and launch for NUL characters.",
        _ => "Check the limits on processes and open files.",
    };
    failed(format!("Could not start the guardian {}: {error}. {remedy}", path.display()))
}

fn find_program(name: &str, environment: &Environment) -> Result<PathBuf> {
    let path = expand_home(Path::new(name), environment);
    if path.components().count() > 1 {
        return std::path::absolute(path).map_err(|error| failed(format!("Could not resolve {name}: {error}.")));
    }
    let search_path = environment.get("PATH").unwrap_or_default();
    which::which_in(name, Some(search_path), ".").map_err(|_| {
        failed(format!(
            "Found no program '{name}' on PATH ({search_path}). Give its full path: an app opened from the desktop has \
             a shorter PATH than a terminal."
        ))
    })
}

/// A path from a settings field has not been through a shell.
fn expand_home(path: &Path, environment: &Environment) -> PathBuf {
    match (path.strip_prefix("~"), environment.get("HOME").or(environment.get("USERPROFILE"))) {
        (Ok(rest), Some(home)) => Path::new(home).join(rest),
        _ => path.into(),
    }
}

fn create_home(home: &Path) -> io::Result<PathBuf> {
    let mut builder = DirBuilder::new();
    // It will hold the user's login and conversations.
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(home)?;
    std::path::absolute(home)
}

fn failed(message: String) -> Error {
    Error::new(Code::LaunchFailed, message)
}
