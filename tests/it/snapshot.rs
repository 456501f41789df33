//! The stamp is the id that git itself would write.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use gainsay::git::Repo;

use crate::support::Sandbox;

const NAMES: [&[u8]; 14] = [
    b"a",
    b"a.txt",
    b"a/b",
    b"a/b/c.txt",
    b"a-b",
    b"sp ace.txt",
    b"new\nline",
    b"caf\xc3\xa9.txt",
    b"-dash",
    b"build/out.log",
    b"d/e/f",
    b"d/.gitignore",
    b"keep.log",
    b"crlf.bat",
];
const CONTENTS: [&[u8]; 7] =
    [b"", b"one\n", b"one\r\ntwo\r\n", b"mixed\r\nends\n", b"\0\x01\x02", b"f\n", b"$Id$\n"];

/// git's own answer, from a copy of the index.
fn by_git(sandbox: &Sandbox, add: &str) -> String {
    let script =
        format!("cp -p .git/index ../copy; export GIT_INDEX_FILE=\"$PWD/../copy\"; {add} git write-tree");
    sandbox.sh(&script).expect(0).stdout.trim().into()
}

#[track_caller]
fn assert_same_as_git(sandbox: &Sandbox, label: &str) {
    let listing = "cat .git/index; ls -R .git/objects";
    let before = sandbox.sh(listing).stdout;
    let repo = Repo::discover(&sandbox.repo).unwrap();
    let ours = [repo.staged_tree(), repo.working_tree(), repo.capture_working_tree()]
        .map(|id| id.unwrap().to_string());
    assert!(before == sandbox.sh(listing).stdout, "{label}: the index or the objects changed");
    let working = by_git(sandbox, "git add -A &&");
    assert_eq!(
        ours,
        [by_git(sandbox, ""), working.clone(), working],
        "{label}\n{}",
        sandbox.git("status -s")
    );
}

/// Makes room for a file at `path`, whatever is in the way.
fn clear(root: &Path, path: &Path) {
    for dir in path.ancestors().skip(1).take_while(|dir| *dir != root).collect::<Vec<_>>().into_iter().rev() {
        let _ = std::fs::remove_file(dir);
    }
    let _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
}

fn disturb(sandbox: &Sandbox, random: &mut fastrand::Rng) {
    // macOS refuses names that are not UTF-8.
    let names: Vec<_> =
        NAMES.into_iter().chain(cfg!(target_os = "linux").then_some(&b"bad\xff"[..])).collect();
    let [path, other] =
        [(); 2].map(|()| sandbox.repo.join(OsStr::from_bytes(random.choice(&names).unwrap())));
    match random.u8(..12) {
        0..=4 => {
            clear(&sandbox.repo, &path);
            std::fs::write(&path, random.choice(CONTENTS).unwrap()).unwrap();
        }
        5 => clear(&sandbox.repo, &path),
        6 if path.file_name() != Some(".gitignore".as_ref()) => {
            clear(&sandbox.repo, &path);
            symlink(random.choice(["d", "nowhere", "a.txt"]).unwrap(), &path).unwrap();
        }
        7 if path.is_file() => {
            std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap()
        }
        8 if !path.is_symlink() => drop(std::fs::rename(&path, &other)),
        9 => drop(sandbox.sh(random.choice(["git add -A", "git add -N .", "git add -f keep.log"]).unwrap())),
        10 => drop(sandbox.sh("git add -A && git commit -qm step")),
        _ => drop(sandbox.sh("git rm -q --cached a.txt")),
    }
}

#[test]
fn stamp_equals_git_over_random_working_trees() {
    let setups = [
        "true",
        "git config core.autocrlf true",
        "git config core.autocrlf input",
        "git config core.fileMode false",
        "printf '* text=auto\\n*.bat text eol=crlf\\n*.txt ident\\n' > .gitattributes",
        "git config filter.up.clean 'tr a-z A-Z'; git config filter.up.smudge cat; echo '*.txt filter=up' > .gitattributes",
        "git config status.showUntrackedFiles no; git config index.version 4",
        "git update-index --split-index",
    ];
    for seed in 0..24 {
        let sandbox = Sandbox::new();
        let mut random = fastrand::Rng::with_seed(seed);
        sandbox.write(".gitignore", "*.log\n");
        sandbox.sh(setups[seed as usize % setups.len()]).expect(0);
        for round in 0..4 {
            for _ in 0..10 {
                disturb(&sandbox, &mut random);
            }
            assert_same_as_git(&sandbox, &format!("seed {seed}, round {round}"));
            // An index that is newer than its files is believed without reading them.
            sandbox.sh("git status && touch -t 209901010000 .git/index").expect(0);
            assert_same_as_git(&sandbox, &format!("seed {seed}, round {round}, refreshed"));
            sandbox.sh("touch .git/index").expect(0);
        }
    }
}

#[test]
fn stamp_equals_git_in_unusual_repositories() {
    let files = "mkdir in out; echo 1 > in/a; echo 2 > out/b; git add -A; git commit -qm files";
    let submodule =
        "git -c protocol.file.allow=always submodule add -q ../origin.git sub; git commit -qm sub";
    for setup in [
        format!("{files}; git sparse-checkout set in; echo 3 > in/a"),
        format!(
            "{files}; git sparse-checkout set --sparse-index in; echo 3 > in/c; git add in; echo 4 > in/d"
        ),
        format!("{files}; git update-index --assume-unchanged in/a; echo edited > in/a"),
        format!("{files}; git update-index --skip-worktree in/a; rm in/a"),
        format!("{files}; echo 5 > in/a; touch .git/index.lock"),
        format!(
            "{submodule}; git config diff.ignoreSubmodules all; git -C sub commit -q --allow-empty -m bump"
        ),
        format!("{submodule}; git submodule deinit -q sub"),
        format!("{submodule}; rm -rf sub"),
        "git clone -q ../origin.git nested".into(),
        "mkdir -p fake/.git && echo 1 > fake/a".into(),
        format!("{files}; git config core.ignoreCase true; echo 7 > in/A; echo 8 > in/new"),
        format!("{files}; mv in elsewhere; ln -s elsewhere in; echo 9 > elsewhere/new"),
        format!("{files}; echo out > .gitignore; echo 10 > out/b; echo 11 > out/new"),
        format!(
            "{files}; touch -t 200001010000 in/a; git status; sleep 1; echo 0 > in/a; touch -t 200001010000 in/a"
        ),
        format!("rm -rf .git; git init -q --object-format=sha256; {files}; echo 6 > in/a"),
        format!("echo '*.c text' > .gitattributes; {files}; rm .gitattributes; printf 'a\\r\\n' > new.c"),
        "git config core.excludesFile ignored; echo '*.o' > ignored; echo 1 > a.o".into(),
        "git config core.attributesFile kinds; echo '*.c text' > kinds; printf 'a\\r\\n' > a.c".into(),
        "head -c 17000000 /dev/zero > large".into(),
    ] {
        let sandbox = Sandbox::new();
        sandbox.sh(&format!("set -e; {setup}")).expect(0);
        assert_same_as_git(&sandbox, &setup);
    }
}
