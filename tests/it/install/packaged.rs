//! gainsay as users get it: built, packed or downloaded, and run far from this checkout with no Rust on PATH.

use std::path::Path;
use std::process::Command;

use super::SKILL;
use crate::support::{Sandbox, real_tool};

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
    sandbox.sh("rm -rf ../source && ln -sf ../prefix/bin/gainsay ../bin/gainsay").expect(0);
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

#[test]
#[ignore = "needs .ci/tools, and builds gainsay"]
fn the_wheel_the_npm_package_and_the_installer_run_the_whole_loop() {
    let built = Sandbox::empty();
    let release = built.root.join("release");
    let url = format!("file://{}", release.display());
    let platform = format!("linux-{}", std::env::consts::ARCH);
    let version = env!("CARGO_PKG_VERSION");
    let tools = real_tool("maturin");
    build(
        &built.root,
        &format!(
            r#"PATH="$PATH:{}"
            "$CHECKOUT/packaging/build.sh" {platform} release --offline
            "$CHECKOUT/packaging/assemble.sh" release {version} '{url}'"#,
            tools.parent().unwrap().display()
        ),
    );
    let installer = "GAINSAY_INSTALL_DIR=../prefix/bin sh $release/install.sh";
    let install = |line: &str| {
        let sandbox = Sandbox::new();
        sandbox.add_real_tools(&["node", "npm", "python3"]);
        for tool in ["curl", "tar", "gzip", "sha256sum"] {
            std::os::unix::fs::symlink(which::which(tool).unwrap(), sandbox.bin.join(tool)).unwrap();
        }
        let ran = sandbox.sh(&format!("rm ../bin/gainsay && release='{}' && {line}", release.display()));
        (sandbox, ran)
    };
    for line in [
        "python3 -m venv ../prefix && ../prefix/bin/pip install --no-index $release/*.whl",
        "npm install --global --offline --ignore-scripts --prefix ../prefix $release/*.tgz",
        installer,
    ] {
        let (sandbox, ran) = install(line);
        ran.expect(0);
        whole_loop(&sandbox);
    }

    built.sh(&format!("echo >> ../release/gainsay-{platform}.tar.gz")).expect(0);
    let (sandbox, ran) = install(installer);
    ran.expect(1).says("does not have the checksum");
    assert!(!sandbox.root.join("prefix").exists());
}
