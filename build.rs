//! Two things that only the build can do: name this build's rules for secrets, and link for a fast
//! start.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

/// All that decides whether some content holds a secret.
const SECRET_RULES: [&str; 3] = ["src/change", "src/guard", "src/mask"];

fn main() -> std::io::Result<()> {
    // What was found clean under other rules is scanned again, and nobody has to remember to raise a
    // version.
    let mut rules = DefaultHasher::new();
    for folder in SECRET_RULES {
        println!("cargo::rerun-if-changed={folder}");
        hash_folder(Path::new(folder), &mut rules)?;
    }
    println!("cargo::rustc-env=SECRET_RULES_DIGEST={:016x}", rules.finish());

    // The agent hook runs before every shell command, and most of its time is the dynamic loader's.
    // With the unwinder linked in, libgcc_s need not be loaded.
    let is = |key: &str, value: &str| std::env::var(key).is_ok_and(|found| found == value);
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
    Ok(())
}

fn hash_folder(folder: &Path, hasher: &mut DefaultHasher) -> std::io::Result<()> {
    let mut entries = std::fs::read_dir(folder)?.collect::<Result<Vec<_>, _>>()?;
    entries.sort_by_key(std::fs::DirEntry::path);
    for entry in entries {
        if entry.file_type()?.is_dir() {
            hash_folder(&entry.path(), hasher)?;
        } else {
            std::fs::read(entry.path())?.hash(hasher);
        }
    }
    Ok(())
}
