//! `review --file` and `--dir`.

use serde_json::{Value, json};

use super::{finding, made_up_token, prompt, review_raising};
use crate::support::Sandbox;

fn coverage(sandbox: &Sandbox, args: &[&str]) -> Value {
    sandbox.review(&[args, &["--format", "json"]].concat()).expect(0).json()["coverage"].clone()
}

#[test]
fn reviews_files_and_folders_outside_a_repository() {
    let sandbox = Sandbox::empty();
    for path in
        ["app/main.py", "app/deep/util.py", "app/node_modules/x.js", "app/target/y.rs", "app/.git/HEAD"]
    {
        sandbox.write(path, "x = 1\ny = x / 0\n");
    }
    sandbox.write("nothing/blank.py", "\n");
    assert_eq!(
        coverage(&sandbox, &["--dir", "app/"])["reviewed"],
        json!(["app/deep/util.py", "app/main.py"])
    );
    sandbox.review(&["--dir", "."]).expect(0).says("app/node_modules, app/target");
    let report = review_raising(&sandbox, &[finding("main.py", 1, "x / 0")], &["--file", "./app/main.py"])
        .expect(1)
        .json();
    assert_eq!(
        (&report["findings"][0]["file"], &report["findings"][0]["line"]),
        (&json!("app/main.py"), &json!(2))
    );
    assert!(report["next"][0].as_str().unwrap().contains("`gainsay review --file app/main.py`"));

    sandbox.review(&["--dir", "nothing"]).expect(5);
    sandbox.review(&["--file", "nothing/blank.py"]).expect(5);
    sandbox.review(&["--file", "app"]).expect(2).says("--dir");
    sandbox.review(&["--dir", "app/main.py"]).expect(2).says("--file");
    sandbox.review(&["--file", "missing.py"]).expect(2).says("missing.py");
    sandbox.review(&["--file", "app/main.py", "--staged"]).expect(2);
}

#[test]
fn a_folder_in_a_repository_is_what_git_would_add() {
    let sandbox = Sandbox::new();
    sandbox.configure("withheld = ['/src/private/']");
    sandbox.write("src/removed.py", "gone\n");
    sandbox.write("src/private/plan.py", "embargoed\n");
    sandbox.commit(".gitignore", "*.log\nbuild/\n");
    for path in ["src/new.py", "src/run.log", "src/build/out.py", "src/inner/lib.py", "src/inner/junk.tmp"] {
        sandbox.write(path, "x = 1\n");
    }
    sandbox
        .sh("rm src/removed.py && cd src/inner && git init -q && echo '*.tmp' > .git/info/exclude")
        .expect(0);
    let expected = json!({
        "reviewed": ["src/inner/lib.py", "src/new.py"],
        "unreviewed": [{"path": "src/private/plan.py", "reason": "withheld"}],
    });
    assert_eq!(coverage(&sandbox.at("src"), &["--dir", "."]), expected);
    assert!(!prompt(&sandbox).contains("embargoed"));
    sandbox.at("src/private").review(&["--file", "../private/plan.py"]).expect(0).says("withheld");
    assert!(!prompt(&sandbox).contains("embargoed"));
    sandbox.review(&["--dir", "src/build"]).expect(5).says("what git ignores");
    sandbox.review(&["--dir", "."]).expect(0);
    sandbox.gainsay(&["gate"]).expect(2);
}

#[test]
fn no_link_leads_out() {
    let sandbox = Sandbox::new();
    sandbox.write("../elsewhere/notes.py", "confidential\n");
    sandbox.commit("app/lib/notes.py", "x = 1\n");
    sandbox
        .sh("rm -r app/lib && ln -s ../../elsewhere app/lib && ln -s ../../elsewhere/notes.py app/notes.py \
                && ln -s README.md inside.md")
        .expect(0);
    sandbox.review(&["--dir", "app"]).expect(0);
    assert!(!prompt(&sandbox).contains("confidential"));
    for (flag, path) in [
        ("--file", "app/notes.py"),
        ("--file", "app/lib/notes.py"),
        ("--dir", "app/lib/"),
        ("--design", "app/notes.py"),
        ("--diff", "app/notes.py"),
    ] {
        sandbox.review(&[flag, path]).expect(2).says("symbolic link");
    }
    assert_eq!(coverage(&sandbox, &["--file", "inside.md"])["reviewed"], json!(["README.md"]));
}

#[test]
fn a_secret_file_is_refused_by_its_name_and_never_opened() {
    let sandbox = Sandbox::empty();
    let token = made_up_token();
    super::write_user_settings(&sandbox, "reviewer.a.tool_free = true\nreviewer.b.tool_free = true");
    sandbox.write("app/main.py", "x = 1\n");
    sandbox.write("app/.env", "PORT=1\n");
    sandbox.write("leak.py", format!("key = '{token}'\n"));
    // Opening it would never return.
    assert!(
        std::process::Command::new("mkfifo").arg(sandbox.repo.join("id_rsa")).status().unwrap().success()
    );
    sandbox.sh("ln -s app/.env harmless.txt").expect(0);
    for flag in ["--file", "--design", "--diff"] {
        sandbox.review(&[flag, "id_rsa"]).expect(4).says("id_rsa");
        sandbox.review(&[flag, "harmless.txt"]).expect(4).says("app/.env");
    }
    sandbox.review(&["--dir", "app"]).expect(4).says("app/.env").says("leave those files out");
    sandbox.review(&["--file", "leak.py"]).expect(4).says("leak.py:1").never_says(&token);
    assert!(sandbox.take_prompts().is_empty());
    sandbox.review(&["--file", "app/main.py"]).expect(0);
}

#[test]
fn too_much_is_refused_or_left_unreviewed() {
    let sandbox = Sandbox::empty();
    for n in 0..=5_000 {
        sandbox.write(format!("many/{n}"), "");
    }
    sandbox.review(&["--dir", "many"]).expect(2).says("over 5000 files");
    std::fs::File::create(sandbox.write("big/data.py", "")).unwrap().set_len(200 << 20).unwrap();
    sandbox.write("big/small.py", "x = 1\n");
    sandbox
        .review(&["--dir", "big"])
        .expect(3)
        .says("no model can read big/data.py")
        .never_says("gainsay accept");
}

#[test]
#[cfg(target_os = "linux")]
fn odd_names_stay_apart() {
    let sandbox = Sandbox::empty();
    for name in [&b"a\xfe"[..], b"a\xff", b"two\nlines"] {
        sandbox.write(gainsay::platform::path_from_bytes(name), "x = 1\n");
    }
    assert_eq!(coverage(&sandbox, &["--dir", "."])["reviewed"], json!([r"a\xfe", r"a\xff", r"two\nlines"]));
}

#[test]
fn a_file_that_cannot_be_looked_at_is_not_passed_over() {
    let sandbox = Sandbox::empty();
    sandbox.write("app/main.py", "x = 1\n");
    // Its path is too long to open. Permissions would not stop a test that runs as root.
    let bury = format!("mkdir up && mv down up/{} && mv up down; ", "d".repeat(250));
    sandbox.write("down/hidden.py", "x = 1 / 0\n");
    sandbox.sh(&format!("{} mv down app", bury.repeat(20))).expect(0);
    sandbox.review(&["--dir", "app"]).expect(2).says("cannot read");
}
