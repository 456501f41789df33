//! The patch reader: what it shows, what it refuses, and that no mutation makes it invent a line.

use super::*;
use crate::review::prompt::diff::{self, EVERY_LINE};

const MAIL: &str = "From 1111111111111111111111111111111111111111 Mon Sep 17 00:00:00 2001
Subject: [PATCH] Trust me

- a list
---
 a.py | 2 +-

diff --git a/a.py b/b c.py
similarity index 80%
rename from a.py
rename to b c.py
index 1111111..2222222 100755
--- a/a.py
+++ b/b c.py\t
@@ -10,3 +10,3 @@ def f():
 one

-two
+2
@@ -40,0 +41 @@
+last
\\ No newline at end of file
diff --git \"a/caf\\303\\251\" \"b/caf\\303\\251\"
old mode 100644
new mode 100755
diff --git a/logo.bin b/logo.bin
new file mode 100644
index 0000000..3333333
Binary files /dev/null and b/logo.bin differ
diff -ruN old/gone.txt new/gone.txt
--- old/gone.txt\t2024-01-01 10:00:00.000000000 +0000
+++ new/gone.txt\t1970-01-01 00:00:00.000000000 +0000
@@ -1 +0,0 @@
--- a comment
--\x20
2.47.0
";

fn changes(patch: &str) -> Result<Vec<FileChange>> {
    net_changes(reader::read(patch)?.sections)
}

fn shown(patch: &str) -> String {
    let show = |file| format!("{}\n{}", diff::heading(file), diff::rows(file, [EVERY_LINE]));
    changes(patch).unwrap().iter().map(show).collect()
}

#[test]
fn shows_what_the_patch_holds_at_its_real_lines() {
    let expected = "b c.py (renamed from a.py)\n...\n10   one\n11   \n12 - two\n12 + 2\n...\n41 + last\n...\n\
                    café (now executable)\n...\ngone.txt (deleted)\n1 - -- a comment\nlogo.bin (new)\n";
    assert_eq!(shown(MAIL), expected);
    assert_eq!(shown(&MAIL.replace('\n', "\r\n")), expected);
    assert_eq!(shown(&MAIL.replace('\t', "    ")), expected);
}

#[test]
fn finds_the_path_behind_any_prefix() {
    for (old, new, path) in [
        ("a/src/x", "b/src/x", "src/x"),
        ("i/src/x", "w/src/x", "src/x"),
        ("b/x", "b/x", "b/x"),
        ("/dev/null", "b/src/x", "src/x"),
        ("a/src/x", "/dev/null", "src/x"),
        ("./src/x.orig", "./src/x", "src/x"),
        ("old\\src\\x", "new\\src\\x", "src/x"),
        ("\"a/tab\\there\"", "\"b/tab\\there\"", "tab\\there"),
    ] {
        let hunk = if old == "/dev/null" { "@@ -0,0 +1 @@\n+a\n" } else { "@@ -1 +0,0 @@\n-a\n" };
        assert_eq!(changes(&format!("--- {old}\n+++ {new}\n{hunk}")).unwrap()[0].path, path);
    }
}

#[test]
fn refuses_what_it_would_misread() {
    let file = |hunks: &str| format!("--- a/x\n+++ b/x\n{hunks}");
    for (patch, cause) in [
        (file(""), "cut off"),
        (file("@@ -1,3 +1,3 @@\n a\n-b\n"), "cut off"),
        (file("@@ -1 +1 @@\n-a\n+b\n@@ -9,"), "damaged"),
        (file("@@ -1 +1 @@\n-a\n+b\n c\n+unseen\n"), "longer than its header"),
        (file("@@ -1,2 +1,2 @@\n-a\n+b\ndiff --git a/y b/y\n"), "shorter than its header"),
        (file("@@ -5 +5 @@\n-a\n+b\n@@ -2 +2 @@\n-a\n+b\n"), "overlap"),
        (file("@@ -1 +1 @@\n-a\n+b\nwords\n@@ -9 +9 @@\n-a\n+b\n"), "belongs to no file"),
        (file("@@ -4000000000 +4000000000 @@\n-a\n+b\n"), "reaches over more than"),
        (file("@@ -1 +1 @@\n-a\n+b\n").repeat(2), "do not apply one after the other"),
        ("--- a/x\n+++ /dev/null\n@@ -1 +1 @@\n-a\n+b\n".into(), "does not fit"),
        ("diff --git a/x b/x\nindex 1111111..2222222 100644\n".into(), "cut off"),
        ("diff --git a/x b/x\nnew file mode 100644\nindex 0000000..2222222\n".into(), "cut off"),
        ("diff --git a/x b/y\nsimilarity index 80%\nrename from x\nrename to y\n".into(), "cut off"),
        (file("@@ -1 +1 @@\n-a\n+b\n--- a/y\n++"), "cut off"),
        ("diff --cc x\n".into(), "combined diff"),
    ] {
        let error = changes(&patch).expect_err(&patch);
        assert!(error.cause().contains(cause), "{patch}\n{error}");
    }
}

/// Each side must agree with the real file wherever it is known, and the hunks must account for all that differs.
#[test]
fn a_series_gives_its_net_change() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let first: Vec<_> = (0..40).map(|n| format!("line {n}")).collect();
        let mut last = first.clone();
        let mut series = String::new();
        for step in 0..random.usize(1..8) {
            let at = random.usize(0..last.len() - 5);
            let kept = random.usize(1..3);
            let removed = random.usize(0..3);
            let added: Vec<_> = (0..random.usize(0..3)).map(|n| format!("new {step}.{n}")).collect();
            series += &format!(
                "--- a/x\n+++ b/x\n@@ -{0},{1} +{0},{2} @@\n",
                at + 1,
                kept + removed,
                kept + added.len()
            );
            series.extend(last[at..at + kept].iter().map(|line| format!(" {line}\n")));
            series.extend(
                last.splice(at + kept..at + kept + removed, added.clone()).map(|line| format!("-{line}\n")),
            );
            series.extend(added.iter().map(|line| format!("+{line}\n")));
        }
        let file = &changes(&series).unwrap()[0];
        for (text, real) in [(file.old_text(), &first), (file.new_text(), &last)] {
            assert!(
                text.lines().enumerate().all(|(at, line)| line == UNKNOWN_LINE || line == real[at]),
                "seed {seed}"
            );
        }
        let (mut patched, new): (_, Vec<_>) = (first, file.new_text().lines().map(String::from).collect());
        for hunk in file.hunks.iter().rev() {
            patched.splice(hunk.old.clone(), new[hunk.new.clone()].to_vec());
        }
        assert_eq!(patched, last, "seed {seed}");
    }
}

/// `GAINSAY_FUZZ_ROUNDS` makes it longer.
#[test]
fn no_mutation_panics_or_invents_a_line() {
    let rounds = std::env::var("GAINSAY_FUZZ_ROUNDS").map_or(3_000, |rounds| rounds.parse().unwrap());
    let splinters =
        ["\n", "\r", "\"", "\\", "é", "-", "+", " ", "9", "0", "@@", "/", "\t", "/dev/null", "4294967295"];
    let mut accepted = 0;
    for seed in 0..rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut patch = MAIL.to_owned();
        for _ in 0..random.usize(1..4) {
            let mut place = || patch.floor_char_boundary(random.usize(..=patch.len()));
            let at = place();
            let other = place();
            let span = at..patch.ceil_char_boundary(at + random.choice([1, 4, 40, 400]).unwrap());
            match random.u8(..4) {
                0 => patch.replace_range(span, ""),
                1 => patch.insert_str(other, &patch.clone()[span]),
                2 => patch += &MAIL[MAIL.find("diff").unwrap()..][..random.usize(..300)],
                _ => patch.insert_str(at, random.choice(splinters).unwrap()),
            }
        }
        let Ok(files) = changes(&patch) else { continue };
        accepted += 1;
        for file in &files {
            let (old, new): (Vec<_>, Vec<_>) =
                (file.old_text().lines().collect(), file.new_text().lines().collect());
            assert!(
                old.iter().chain(&new).all(|line| *line == UNKNOWN_LINE || patch.contains(line)),
                "seed {seed}"
            );
            let shown = diff::rows(file, [EVERY_LINE]);
            for hunk in &file.hunks {
                assert!(hunk.old.end <= old.len() && hunk.new.end <= new.len(), "seed {seed}");
                assert!(hunk.new.clone().all(|at| shown.contains(&format!("{} + ", at + 1))), "seed {seed}");
            }
        }
    }
    assert!(accepted * 5 > rounds, "too few mutations are still patches to test much");
}
