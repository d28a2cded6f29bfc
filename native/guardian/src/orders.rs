use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

/// What a guardian is to run. The program inherits the guardian's environment and working directory.
#[derive(Debug, Clone, PartialEq)]
pub struct Orders {
    /// The app's process id, for people and tools that read the process list.
    pub owner: u32,
    /// From the start of a stop until the tree is killed.
    pub grace: Duration,
    /// The program's exit does not start the ladder, so that what it leaves can be looked at.
    pub holds_off: bool,
    /// Where to record each step, which then outlasts the app.
    pub trace: Option<String>,
    /// The app's recording, which gets the same.
    pub recording: Option<String>,
    /// The numbers of the host and of its server, for those two files.
    pub numbers: Option<(u64, u64)>,
    pub program: OsString,
    pub args: Vec<OsString>,
}

impl Orders {
    /// For a tree that this process owns.
    pub fn new(grace: Duration, program: OsString, args: Vec<OsString>) -> Self {
        Self {
            owner: std::process::id(),
            grace,
            holds_off: false,
            trace: None,
            recording: None,
            numbers: None,
            program,
            args,
        }
    }

    pub fn to_args(&self) -> Vec<OsString> {
        let options = [
            Some(format!("--owner={}", self.owner)),
            Some(format!("--grace-ms={}", self.grace.as_millis())),
            self.holds_off.then(|| "--hold-off=yes".into()),
            self.trace.as_ref().map(|file| format!("--trace={file}")),
            self.recording.as_ref().map(|file| format!("--record={file}")),
            self.numbers.map(|(host, server)| format!("--server={host}.{server}")),
            Some("--".into()),
        ];
        options
            .into_iter()
            .flatten()
            .map(OsString::from)
            .chain([self.program.clone()])
            .chain(self.args.clone())
            .collect()
    }

    pub fn from_args(args: impl IntoIterator<Item = OsString>) -> Option<Self> {
        let mut args = args.into_iter();
        let (mut owner, mut grace, mut holds_off, mut trace) = (None, None, false, None);
        let (mut recording, mut numbers) = (None, None);
        for option in args.by_ref().take_while(|arg| arg != "--") {
            match option.to_str()?.split_once('=')? {
                ("--owner", pid) => owner = pid.parse().ok(),
                ("--grace-ms", ms) => grace = ms.parse().ok().map(Duration::from_millis),
                ("--hold-off", "yes") => holds_off = true,
                ("--trace", file) => trace = Some(file.into()),
                ("--record", file) => recording = Some(file.into()),
                ("--server", both) => {
                    numbers =
                        both.split_once('.').and_then(|(host, server)| host.parse().ok().zip(server.parse().ok()));
                }
                _ => return None,
            }
        }
        Some(Self {
            owner: owner?,
            grace: grace?,
            holds_off,
            trace,
            recording,
            numbers,
            program: args.next()?,
            args: args.collect(),
        })
    }
}

/// On Windows only cmd.exe can run one, so a guardian takes no orders for it.
pub fn is_batch_file(program: impl AsRef<Path>) -> bool {
    let extension = program.as_ref().extension().unwrap_or_default();
    cfg!(windows) && (extension.eq_ignore_ascii_case("cmd") || extension.eq_ignore_ascii_case("bat"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_that_look_like_options_reach_the_program() {
        let args = ["--", "--owner=1", ""].map(OsString::from).to_vec();
        let orders = Orders {
            recording: Some("a recording".into()),
            numbers: Some((1, 2)),
            holds_off: true,
            trace: Some("a=b".into()),
            ..Orders::new(Duration::from_millis(250), "a b".into(), args)
        };
        assert_eq!(Orders::from_args(orders.to_args()), Some(orders));
    }

    #[test]
    fn incomplete_orders_are_refused() {
        assert_eq!(Orders::from_args(["--owner=1", "--", "codex"].map(OsString::from)), None);
        assert_eq!(Orders::from_args(["--owner=1", "--grace-ms=1", "--"].map(OsString::from)), None);
    }
}
