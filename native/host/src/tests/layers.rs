use std::fs;
use std::path::{Path, PathBuf};

fn files_of(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files_of(entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn each_layer_uses_only_those_before_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let declared = |line: &'static str| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';');
    let layers: Vec<&str> =
        include_str!("../lib.rs").lines().filter_map(declared).filter(|name| *name != "tests").collect();
    assert!(layers.len() > 10);
    for (index, layer) in layers.iter().enumerate() {
        for file in files_of(source.join(layer)) {
            let code = fs::read_to_string(&file).unwrap();
            assert!(!code.contains("use crate::{"), "{} has to name each layer in a `use` of its own", file.display());
            for later in &layers[index + 1..] {
                assert!(!code.contains(&format!("crate::{later}::")), "{} uses {later}", file.display());
            }
        }
    }
}
