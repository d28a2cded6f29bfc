//! Reads what macOS answers to `KERN_PROCARGS2`: a count, the program's path, padding, arguments, the environment.

/// The kernel's own strings follow the environment, and begin with one of these.
const AFTER_ENVIRONMENT: [&[u8]; 4] = [b"pfz=", b"stack_guard=", b"ptr_munge=", b"main_stack="];

/// The arguments are left out, as one of them may look like a variable.
pub fn environment(bytes: &[u8]) -> Option<Vec<u8>> {
    let (count, strings) = bytes.split_first_chunk()?;
    let after_path = strings.split(|&byte| byte == 0).skip(1).skip_while(|padding| padding.is_empty());
    // A process that sets its title, as npm does, fills the rest of its arguments with NULs.
    let after_arguments = after_path.skip(u32::from_ne_bytes(*count) as usize).skip_while(|entry| entry.is_empty());
    let is_variable = |entry: &&[u8]| !entry.is_empty() && !AFTER_ENVIRONMENT.iter().any(|key| entry.starts_with(key));
    let entries = after_arguments.take_while(is_variable);
    Some(entries.collect::<Vec<_>>().join(&0))
}

#[test]
fn arguments_are_not_taken_for_variables() {
    let answer = |rest: &str| [&3u32.to_ne_bytes(), rest.as_bytes()].concat();
    assert_eq!(environment(&answer("/bin/env\0\0\0env\0\0A=1\0B=2\0C=3\0\0\0x=y\0")).unwrap(), b"B=2\0C=3");
    assert_eq!(environment(&answer("/bin/env\0env\0A=1\0x\0")).unwrap(), b"");
    assert_eq!(environment(b""), None);
    assert_eq!(environment(&answer("/bin/node\0npm run dev\0\0\0\0\0\0\0B=2\0")).unwrap(), b"B=2");
    assert_eq!(environment(&answer("/bin/env\0env\0-i\0x\0\0\0ptr_munge=\0th_port=\0")).unwrap(), b"");
}
