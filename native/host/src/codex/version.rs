//! What depends on the version of Codex.

use crate::base::{Code, Error, Result};

const OLDEST: [u64; 3] = [0, 149, 1];
/// Measured: 0.172.0 still lets a model reach any thread, and no release between the two could be tried.
const FIRST_TO_CONFINE_AGENTS: [u64; 3] = [0, 177, 3];
/// The oldest on which `thread_unload_delay_secs` was seen to work. 0.149.1 ignores it.
const FIRST_TO_UNLOAD_ON_REQUEST: [u64; 3] = [0, 177, 4];
/// The oldest on which it was seen.
const FIRST_TO_ASK_ABOUT_INPUT: [u64; 3] = [0, 177, 4];

/// The user agent starts with `<client>/<version> `, and a client's name may itself hold slashes and spaces.
pub fn in_user_agent<'a>(user_agent: &'a str, client: &str) -> &'a str {
    let after_name = user_agent.strip_prefix(client).and_then(|rest| rest.strip_prefix('/'));
    let rest = after_name.or_else(|| Some(user_agent.split_once('/')?.1)).unwrap_or_default();
    rest.split_whitespace().next().unwrap_or_default()
}

pub fn check(version: &str) -> Result<()> {
    if numbers_of(version).is_none_or(|numbers| numbers >= OLDEST) {
        return Ok(());
    }
    let oldest = OLDEST.map(|number| number.to_string()).join(".");
    let message = format!(
        "This Codex is version {version}, and {oldest} is the oldest that works. Update it, or use launch: 'direct'."
    );
    Err(Error::new(Code::UnsupportedVersion, message))
}

/// True if a model's sub-agent tools are known to reach its own sub-agents only.
pub fn confines_agents(version: &str) -> bool {
    numbers_of(version).is_some_and(|numbers| numbers >= FIRST_TO_CONFINE_AGENTS)
}

/// True if a thread is known to be unloaded as soon as it is unsubscribed, when its configuration asks for that.
pub fn unloads_on_request(version: &str) -> bool {
    numbers_of(version).is_some_and(|numbers| numbers >= FIRST_TO_UNLOAD_ON_REQUEST)
}

/// True if input to a terminal outside the sandbox is known to need an approval of its own.
pub fn asks_about_input(version: &str) -> bool {
    numbers_of(version).is_some_and(|numbers| numbers >= FIRST_TO_ASK_ABOUT_INPUT)
}

fn numbers_of(version: &str) -> Option<[u64; 3]> {
    let mut parts = version.split(['.', '-', '+']).map(|part| part.parse().ok());
    // A build from source calls itself 0.0.0.
    Some([parts.next()??, parts.next()??, parts.next()??]).filter(|numbers| numbers[..2] != [0, 0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_found_after_any_client_name() {
        assert_eq!(in_user_agent("@scope/my app/0.177.4 (Debian; x86_64) xterm/1", "@scope/my app"), "0.177.4");
        assert_eq!(in_user_agent("overridden/0.150.0-alpha.1 (Mac OS)", "mine"), "0.150.0-alpha.1");
    }

    #[test]
    fn versions_compare_as_numbers() {
        assert!(["0.149.1", "0.1000.0", "1.0.0-rc.1", "0.0.0", ""].iter().all(|version| check(version).is_ok()));
        assert!(["0.149.0", "0.99.9", "0.148.5-alpha.2"].iter().all(|version| check(version).is_err()));
    }

    #[test]
    fn an_unknown_version_is_not_trusted_to_confine_agents() {
        assert_eq!(["0.177.3", "0.172.0", "0.0.0", ""].map(confines_agents), [true, false, false, false]);
    }
}
