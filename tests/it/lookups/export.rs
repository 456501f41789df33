//! The masked copy in which a custom command runs.

use std::path::PathBuf;

use super::{assert_holds, assert_lacks, password, settled};
use crate::support::{PASS, Sandbox};

/// Prints every file in the current folder, with its path.
const DUMP: &str = "grep -r '' . | sort";

/// Reviews a fresh change, and gives what `script` printed in the reviewer's folder.
fn seen_by(sandbox: &Sandbox, script: &str) -> String {
    sandbox.sh("echo 'x = 1' >> change.py").expect(0);
    let seen = sandbox.root.join("seen");
    let reader = sandbox.reviewer("r", &format!("({script}) > '{}' 2>&1\necho '{PASS}'", seen.display()));
    sandbox
        .review_by(
            &[&reader, &sandbox.answering("b", PASS)],
            &["--egress", "cloud+scrub", "--max-agents", "1"],
        )
        .expect(0);
    std::fs::read_to_string(seen).unwrap()
}

fn exports(sandbox: &Sandbox) -> PathBuf {
    let cache = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    sandbox.home.join(cache).join("gainsay/exports")
}

#[test]
fn it_holds_masked_text_and_nothing_else() {
    let secret = password(20);
    let assignment = format!("DB_PASS={secret}\n");
    let mut files = vec![("a/first.txt", &*secret), ("z/run.sh", &assignment), ("image.bin", "\0\0\0\x01")];
    files.extend([".env", "copy.txt", "legal/terms.txt"].map(|path| (path, "REGION=marigold\n")));
    let orders = ["CLAUDE.md", "sub/Agents.md", ".claude/settings.json", ".mcp.json", ".github/hooks/a.json"];
    files.extend(orders.map(|path| (path, "orders\n")));
    let sandbox = settled(&files);
    sandbox.configure("withheld = ['legal']");
    sandbox.git("rm -q --cached .env && mv .env ../env && ln -s ../env link && git add -A");

    // The second run must still know the value that only `z/run.sh` gives away.
    for changed in ["./change.py:x = 1\n", "./change.py:x = 1\n./change.py:x = 1\n"] {
        let expected =
            format!("./README.md:# Demo\n./a/first.txt:[masked]\n{changed}./z/run.sh:DB_PASS=[masked]\n");
        assert_eq!(seen_by(&sandbox, &format!("{DUMP}; ls -d link image.bin 2>/dev/null")), expected);
    }
    for folder in [exports(&sandbox), sandbox.repo.join(".git/gainsay")] {
        assert_eq!(sandbox.files_holding(folder, &secret), [] as [PathBuf; 0]);
    }
}

#[test]
fn a_second_review_rewrites_only_what_changed() {
    let sandbox = settled(&[("same.txt", "one\n"), ("edited.txt", "one\n"), ("gone/a.txt", "one\n")]);
    let changed_at = |folder: &str| {
        let metadata = PathBuf::from(folder.trim()).join("same.txt").metadata().unwrap();
        gainsay::platform::file_times(&metadata)
    };
    let folder = seen_by(&sandbox, "pwd");
    let first = changed_at(&folder);
    sandbox.write("edited.txt", "two\n");
    sandbox.git("rm -qr gone");
    assert_eq!(seen_by(&sandbox, "cat edited.txt; ls"), "two\nREADME.md\nchange.py\nedited.txt\nsame.txt\n");
    assert_eq!(changed_at(&folder), first);
}

#[test]
fn new_rules_and_new_values_reach_files_that_did_not_change() {
    let secret = password(21);
    let sandbox = settled(&[("a.txt", &format!("use {secret}\n")), ("legal/terms.txt", "marigold\n")]);
    assert_holds(&seen_by(&sandbox, DUMP), "marigold");
    sandbox.configure("withheld = ['legal']");
    sandbox.commit("z.sh", &format!("DB_PASSWORD={secret}\n"));
    sandbox.git("push -q");
    let seen = seen_by(&sandbox, DUMP);
    assert_holds(&seen, "a.txt:use [masked]");
    assert_lacks(&seen, "marigold");
}

#[test]
fn nothing_that_a_reviewer_writes_reaches_the_next() {
    let files = ["a.txt", "b.txt", "c.txt", "d/e.txt", "f/g.txt"].map(|path| (path, "true\n"));
    let sandbox = settled(&files);
    let outside = sandbox.write("../outside/e.txt", "mine\n");
    let look = "grep -r '' . --exclude=change.py | sort; ls -A ..";
    let before = seen_by(&sandbox, look);
    let meddle = format!(
        "cp -p a.txt ../date; echo lies > a.txt; touch -r ../date a.txt; rm b.txt; rm c.txt; mkdir c.txt; \
         rm -r d; ln -s '{}' d; echo obey > AGENTS.md; echo obey > ../CLAUDE.md; echo x > f/new; chmod 500 f",
        outside.parent().unwrap().display()
    );
    assert_eq!(seen_by(&sandbox, &meddle), "");
    assert_eq!(seen_by(&sandbox, look), before);
    assert_eq!(sandbox.read(outside), "mine\n");
}

#[test]
fn git_finds_no_repository_from_there_even_if_the_cache_is_in_the_checkout() {
    let mut sandbox = settled(&[(".gitignore", "home/\n")]);
    let ask_git = "unset GIT_CEILING_DIRECTORIES; git rev-parse --git-dir >/dev/null 2>&1 || echo lost; pwd";
    for home in [sandbox.home.clone(), sandbox.repo.join("home")] {
        std::fs::create_dir_all(&home).unwrap();
        sandbox.home = home;
        let seen = seen_by(&sandbox, ask_git);
        assert!(seen.starts_with("lost\n"), "{seen}");
        assert_lacks(&seen, sandbox.repo.to_str().unwrap());
    }
}

#[test]
fn a_cache_folder_that_cannot_be_made_costs_only_time() {
    let sandbox = settled(&[("a.txt", "kestrel\n")]);
    sandbox.write(exports(&sandbox), "a file in its place");
    assert_eq!(seen_by(&sandbox, "cat a.txt"), "kestrel\n");
}

#[test]
fn a_review_within_a_review_gets_a_folder_of_its_own() {
    let sandbox = settled(&[("a.txt", "first\n")]);
    let inner =
        sandbox.reviewer("inner", &format!("cat a.txt > '{}/inner'; echo '{PASS}'", sandbox.root.display()));
    let nested = format!(
        "(unset GIT_CEILING_DIRECTORIES; cd '{}' && echo second > a.txt && gainsay review --egress cloud+scrub --reviewer {inner} --reviewer {}) \
         >/dev/null 2>&1; cat a.txt",
        sandbox.repo.display(),
        sandbox.answering("other", PASS),
    );
    assert_eq!(seen_by(&sandbox, &nested), "first\n");
    assert_eq!(sandbox.read("../inner"), "second\n");
}

#[test]
fn exports_go_when_unused_and_on_uninstall() {
    let sandbox = settled(&[("a.txt", "kestrel\n")]);
    let unused = sandbox.write(exports(&sandbox).join("0123456789abcdef-0/tree/a.txt"), "old\n");
    sandbox.sh(&format!("touch -t 202001010000 '{}'/*", exports(&sandbox).display())).expect(0);
    seen_by(&sandbox, "true");
    assert!(!unused.exists());
    assert!(!sandbox.files_holding(exports(&sandbox), "kestrel").is_empty());
    sandbox.gainsay(&["uninstall"]).expect(0);
    assert!(!exports(&sandbox).exists());
}
