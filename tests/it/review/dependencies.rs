//! Checks in a project whose dependencies are in ignored folders.

use crate::support::Sandbox;

/// On a branch whose `path` is `broken` when committed, and `mended` only in the working tree.
fn assert_checks_see_the_reviewed_code(sandbox: &Sandbox, path: &str, broken: &str, mended: &str) {
    sandbox.commit(path, broken);
    sandbox.write(path, mended);
    sandbox.review(&["--head", "HEAD"]).expect(1).says("the check `tests` failed").says("wrong sum");
    sandbox.review(&[]).expect(0).says("check tests: passed");
}

#[test]
fn dependencies_are_lent_and_other_ignored_files_are_not() {
    let sandbox = Sandbox::new();
    for path in [
        "node_modules/left/index.js",
        "web/node_modules/@scope/pad/index.js",
        "env/pyvenv.cfg",
        "dist/app.js",
    ] {
        sandbox.write(path, "installed\n");
    }
    sandbox.write(".gitignore", "node_modules\nenv\ndist\n");
    sandbox.write("web/app.js", "pad(1)\n");
    let lent = "cat node_modules/left/index.js web/node_modules/@scope/pad/index.js env/pyvenv.cfg";
    sandbox
        .configure(&format!("[checks]\ntests = '{lent} && ! test -e dist && rm -rf node_modules/* web'\n"));
    sandbox.review(&[]).expect(0).says("check tests: passed");
    sandbox.sh(lent).expect(0);
}

#[test]
fn nothing_is_lent_through_a_link_in_the_reviewed_tree() {
    let sandbox = Sandbox::new();
    let outside = sandbox.root.join("outside");
    sandbox.sh(&format!("mkdir ../outside && ln -s '{}' web", outside.display())).expect(0);
    sandbox.commit(".gitignore", "node_modules\n");
    sandbox.sh("git branch linked && git rm -q web").expect(0);
    sandbox.write("web/node_modules/pad/index.js", "installed\n");
    sandbox.commit("web/app.js", "pad(1)\n");
    sandbox.configure("[checks]\ntests = 'true'\n");
    sandbox.review(&["--head", "linked"]).expect(0).says("check tests: passed");
    assert_eq!(std::fs::read_dir(outside).unwrap().count(), 0);
}

#[test]
#[ignore = "needs .ci/tools"]
fn an_npm_workspace() {
    let sandbox = Sandbox::new();
    sandbox.add_real_tools(&["node", "npm"]);
    sandbox.write("../pad/package.json", r#"{"name": "pad", "version": "1.0.0"}"#);
    sandbox.write("../pad/index.js", "module.exports = 2;\n");
    sandbox.write("package.json", r#"{"workspaces": ["packages/*"], "scripts": {"test": "node test.js"}}"#);
    sandbox.write("packages/sum/package.json", r#"{"name": "@demo/sum", "version": "1.0.0"}"#);
    sandbox.write("test.js", "if (require('@demo/sum')(1) !== 3) throw 'wrong sum';\n");
    sandbox.write(".gitignore", "node_modules\n");
    sandbox.sh("npm install --offline --no-save --no-package-lock --install-links ../pad").expect(0);
    sandbox.configure("[checks]\ntests = 'npm test --offline --no-update-notifier'\n");
    let sum = |sign| format!("module.exports = (n) => n {sign} require('pad');\n");
    assert_checks_see_the_reviewed_code(&sandbox, "packages/sum/index.js", &sum('-'), &sum('+'));
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_python_project_that_uv_has_installed_as_editable() {
    let sandbox = Sandbox::new();
    sandbox.add_real_tools(&["python3", "uv"]);
    let project = "[project]\nname = 'demo'\nversion = '1'\n[build-system]\nrequires = ['uv_build']\nbuild-backend = 'uv_build'\n";
    sandbox.write("pyproject.toml", project);
    sandbox.write("src/demo/__init__.py", "");
    sandbox.write(".gitignore", "__pycache__\n");
    sandbox.write("tests/check.py", "import demo\nassert demo.add(1) == 3, 'wrong sum'\n");
    sandbox.sh("uv sync --offline && for site in .venv/lib/*/site-packages; do echo 'TWO = 2' > $site/pad.py; done").expect(0);
    let pointers = || sandbox.sh("cat .venv/lib/*/site-packages/*.pth").expect(0).stdout;
    let before = pointers();
    assert!(before.contains("repo/src"));
    sandbox.configure("[checks]\ntests = 'uv run --offline python tests/check.py'\n");
    let add = |sign| format!("import pad\n\ndef add(n):\n    return n {sign} pad.TWO\n");
    assert_checks_see_the_reviewed_code(&sandbox, "src/demo/__init__.py", &add('-'), &add('+'));
    assert_eq!(pointers(), before);
}
