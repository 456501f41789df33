//! gainsay as users get it: built from a package or from git, and run far from this checkout.

use std::path::Path;
use std::process::Command;

use super::SKILL;
use crate::support::Sandbox;

const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// With this machine's environment, which the toolchain needs. All builds share one folder.
fn build(folder: &Path, script: &str) {
    let mut command = Command::new("sh");
    command.args(["-ec", script]).current_dir(folder).env("CARGO", env!("CARGO")).env("CHECKOUT", CHECKOUT);
    let output = command
        .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("packaged"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn whole_loop(sandbox: &Sandbox) {
    sandbox.sh("rm -rf ../source ../bin/gainsay && cp ../prefix/bin/gainsay ../bin/").expect(0);
    sandbox.install(&[]).says("ok       pre-push").says("ok       Claude Code");
    assert!(sandbox.read(SKILL).contains("gainsay review"));
    sandbox.assert_gates("git push");
    sandbox.uninstall();
    assert_eq!(sandbox.git("status --porcelain --ignored"), "");
}

#[test]
#[ignore = "builds gainsay twice"]
fn installed_from_a_package_and_from_git_it_runs_the_whole_loop() {
    let package = format!(
        r#""$CARGO" package --offline --locked --no-verify --allow-dirty --manifest-path "$CHECKOUT/Cargo.toml"
        mkdir source && tar -xzf "$CARGO_TARGET_DIR/package/gainsay-{}.crate" -C source --strip-components 1
        find source -type f -exec touch {{}} +
        "$CARGO" install --offline --locked --debug --root prefix --path source"#,
        env!("CARGO_PKG_VERSION")
    );
    // Offline, cargo will not clone even a local URL. Asking for an absent crate clones it and stops.
    let git = r#""$CARGO" install --git "file://$CHECKOUT" absent || true
        "$CARGO" install --offline --locked --debug --root prefix --git "file://$CHECKOUT" gainsay"#;
    for script in [&package, git] {
        let sandbox = Sandbox::new();
        build(&sandbox.root, script);
        whole_loop(&sandbox);
    }
}
