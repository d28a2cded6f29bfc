//! With Electron's RunAsNode fuse off, `node-wrapper` would silently start a second copy of the app.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::failed;
use crate::base::Result;

/// In the Electron binary, this is followed by a version, a count and one byte per fuse. RunAsNode is the first.
const SENTINEL: &[u8] = b"dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX";
const RECORD_BYTES: usize = SENTINEL.len() + 3;

pub fn check_run_as_node(exec_path: &Path) -> Result<()> {
    let binary = fuse_holder(exec_path);
    let problem = match File::open(&binary).and_then(first_fuse) {
        Ok(Some(b'1')) => return Ok(()),
        Ok(Some(_)) => "this app has it switched off".into(),
        Ok(None) => format!("{} has no fuses to read", binary.display()),
        Err(error) => format!("{} cannot be read ({error})", binary.display()),
    };
    Err(failed(format!("launch: 'node-wrapper' needs Electron's RunAsNode fuse, and {problem}. Use launch: 'direct'.")))
}

fn fuse_holder(exec_path: &Path) -> PathBuf {
    let framework = "Frameworks/Electron Framework.framework/Electron Framework";
    let mut on_macos = exec_path.ancestors().map(|folder| folder.join(framework));
    on_macos.find(|path| path.is_file()).unwrap_or_else(|| exec_path.into())
}

fn first_fuse(mut binary: impl Read) -> io::Result<Option<u8>> {
    let mut window = Vec::new();
    while binary.by_ref().take(1 << 20).read_to_end(&mut window)? > 0 {
        if let Some(&fuse) = memchr::memmem::find(&window, SENTINEL).and_then(|at| window.get(at + RECORD_BYTES - 1)) {
            return Ok(Some(fuse));
        }
        window.drain(..window.len().saturating_sub(RECORD_BYTES));
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fuse_is_found_across_a_chunk_boundary() {
        for back in 0..=RECORD_BYTES {
            let binary = [&vec![0; (1 << 20) - back], SENTINEL, b"\x01\x0801"].concat();
            assert_eq!(first_fuse(&binary[..]).unwrap(), Some(b'0'));
        }
    }
}
