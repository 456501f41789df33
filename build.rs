//! The agent hook runs before every shell command, and most of its time is the dynamic loader's.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is = |key: &str, value: &str| std::env::var(key).is_ok_and(|found| found == value);
    let is_static =
        std::env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        // The unwinder is linked in, so that libgcc_s need not be loaded.
        println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");
    }
}
