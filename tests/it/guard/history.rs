//! Each commit and message on the way.

use super::secrets::Maker;
use super::{Bench, places};

#[test]
fn a_secret_that_a_later_commit_removes_is_still_refused() {
    let bench = Bench::new();
    bench.sandbox.write(".env", "A=1\n");
    bench.sandbox.commit("a.txt", &format!("one\n{}\n", Maker::new(40).token()));
    let first = bench.id("HEAD").to_string();
    bench.sandbox.git("rm -q .env");
    bench.sandbox.commit("a.txt", "one\n");
    assert!(bench.screen().1.refusals.is_empty());
    let refusals = bench.history();
    assert_eq!(places(&refusals), [".env (secret-file)", "a.txt:2 (github-token)"]);
    assert!(refusals.iter().all(|refusal| refusal.commit.as_ref() == Some(&first)));
    assert_eq!(bench.history(), refusals, "a refusal is never remembered as clean");
}

#[test]
fn a_secret_in_a_message_is_refused_under_one_id_across_amends() {
    let bench = Bench::new();
    let token = Maker::new(41).token();
    bench.sandbox.git(&format!("commit -q --allow-empty -m subject -m 'use {token}'"));
    let before = bench.history();
    assert_eq!(places(&before), ["(commit message):3 (github-token)"]);
    bench.sandbox.git(&format!("commit -q --amend --allow-empty -m 'now {token}'"));
    assert_eq!(bench.history()[0].id, before[0].id);
}

#[test]
fn a_secret_in_a_tags_message_is_refused() {
    let bench = Bench::new();
    bench.sandbox.git(&format!("tag -a v1 -m 'use {}'", Maker::new(46).token()));
    let refusals = bench.guard.history(&bench.repo(), &[bench.id("origin/main")], &[bench.id("v1")]).unwrap();
    assert_eq!(places(&refusals), ["(tag message):1 (github-token)"]);
}

#[test]
fn a_tag_of_a_tag_publishes_both_messages() {
    let bench = Bench::new();
    bench.sandbox.git(&format!("tag -a inner -m 'use {}'", Maker::new(47).token()));
    bench.sandbox.git("tag -a outer -m release inner");
    let tips = [bench.id("outer")];
    let refusals = bench.guard.history(&bench.repo(), &[bench.id("origin/main")], &tips).unwrap();
    assert_eq!(places(&refusals), ["(tag message):1 (github-token)"]);
}

#[test]
fn a_merge_answers_only_for_what_it_adds_itself() {
    let bench = Bench::new();
    let mut maker = Maker::new(42);
    let middle = "1\n2\n3\n4\n5\n6\n7\n";
    bench.sandbox.commit("a.txt", middle);
    bench.sandbox.git("branch work");
    bench.sandbox.write(".env", "A=1\n");
    bench.sandbox.commit("a.txt", &format!("{}\n{middle}", maker.token()));
    bench.sandbox.git("push -q && git switch -q work");
    bench.sandbox.commit("a.txt", &format!("{middle}end\n"));
    bench.sandbox.git("merge -q main");
    assert_eq!(bench.history(), []);

    bench.sandbox.write("a.txt", bench.sandbox.read("a.txt") + &maker.token());
    bench.sandbox.git("commit -qa --amend");
    assert_eq!(places(&bench.history()), ["a.txt:10 (github-token)"]);
}

#[test]
fn moving_a_file_adds_none_of_its_secrets() {
    let bench = Bench::new();
    bench.sandbox.commit("a.txt", &Maker::new(43).token());
    bench.sandbox.git("push -q && git mv a.txt b.txt && git commit -qm move");
    assert_eq!(bench.history(), []);
}

#[test]
fn a_mark_spares_the_scan_only_from_its_own_base_and_under_its_own_policy() {
    let bench = Bench::new();
    bench.sandbox.commit("a.txt", &Maker::new(44).token());
    let base = bench.id("origin/main^{tree}");
    let tree = bench.id("HEAD^{tree}");
    // A review against a base that already holds the secret says nothing about this push.
    bench.guard.note_scanned(tree, tree);
    assert_eq!(bench.history().len(), 1);
    // No real review would leave this mark. That it is believed shows that the scan was spared.
    bench.guard.note_scanned(base, tree);
    assert_eq!(bench.history(), []);
    assert_eq!(bench.with_settings("secret_files = ['*.vault']").history().len(), 1);
}

#[test]
fn a_commit_that_was_clean_as_a_fixture_is_scanned_again_without_that_setting() {
    let bench = Bench::new().with_settings("fixtures = ['a.txt']");
    bench.sandbox.commit("a.txt", &Maker::new(45).token());
    assert_eq!(bench.history(), []);
    assert_eq!(bench.with_settings("").history().len(), 1);
}

#[test]
fn a_file_too_large_to_review_is_scanned_when_it_is_committed() {
    let bench = Bench::new();
    let filler = "\0".repeat(gainsay::change::MAX_FILE_BYTES as usize);
    bench.sandbox.commit("dump", &format!("{filler}{}", Maker::new(47).token()));
    assert_eq!(places(&bench.history()), ["dump (github-token)"]);
}

#[test]
fn a_commit_too_large_to_hold_at_once_is_still_scanned() {
    let bench = Bench::new();
    let mut maker = Maker::new(48);
    bench.sandbox.write("large0", vec![0; 15 << 20]);
    bench.sandbox.sh("for n in 1 2 3 4 5 6; do ln large0 large$n; done").expect(0);
    bench.sandbox.commit("old.txt", &maker.token());
    bench.sandbox.git("push -q && git rm -q large* && git mv old.txt moved.txt");
    bench.sandbox.commit("new.txt", &maker.token());
    assert!(bench.repo().changes(bench.id("origin/main"), bench.id("HEAD")).is_err());
    assert_eq!(places(&bench.history()), ["new.txt:1 (github-token)"]);
}

#[test]
fn a_long_history_leaves_one_small_record_and_only_new_commits_are_scanned_again() {
    let bench = Bench::new();
    let token = Maker::new(49).token();
    let commit = |n: usize| {
        let line = if n == 70 { token.clone() } else { format!("line {n}") };
        let from = if n == 0 { "from origin/main^0\n" } else { "" };
        let file = format!("M 644 inline d{}/f{}.txt\ndata <<END\n{line}\nEND\n", n % 3, n % 7);
        format!(
            "commit refs/heads/long\ncommitter T <t@example.invalid> {} +0000\ndata 1\nm\n{from}{file}",
            2_000_000_000 + n
        )
    };
    bench.sandbox.write("../import", (0..300).map(commit).collect::<String>());
    bench.sandbox.git("fast-import --quiet <../import && git switch -q long");
    let push = || {
        let due = std::sync::Mutex::new(0);
        let refusals = bench
            .guard
            .push(&bench.repo(), &[], &[bench.id("HEAD")], &|progress| *due.lock().unwrap() = progress.total);
        (places(&refusals.unwrap()), due.into_inner().unwrap())
    };
    let refused = vec!["d1/f0.txt:1 (github-token)".to_owned()];
    assert_eq!(push(), (refused.clone(), 301));
    assert_eq!(push(), (refused.clone(), 1));
    bench.sandbox.commit("a.txt", "more\n");
    assert_eq!(push(), (refused.clone(), 2));
    let [record] = &bench.sandbox.files_holding(".git/gainsay/scanned", "")[..] else {
        panic!("not one record")
    };
    assert!(record.metadata().unwrap().len() < 1000);

    std::fs::write(record, "{").unwrap();
    assert_eq!(push(), (refused, 302));
}

#[test]
fn a_record_of_later_commits_says_nothing_of_earlier_ones() {
    let bench = Bench::new();
    bench.sandbox.commit("a.txt", &Maker::new(53).token());
    bench.sandbox.git("push -q");
    bench.sandbox.commit("b.txt", "clean\n");
    assert_eq!(bench.history(), []);
    assert_eq!(bench.guard.push(&bench.repo(), &[], &[bench.id("HEAD")], &|_| ()).unwrap().len(), 1);
}

#[test]
fn a_secret_is_found_in_the_middle_of_a_long_file_and_in_a_folder_that_was_a_file() {
    let bench = Bench::new();
    let mut maker = Maker::new(54);
    let filler: String = (0..500).map(|n| format!("line {n}\n")).collect();
    bench.sandbox.write("conf", "text\n");
    bench.sandbox.commit("a.yml", &format!("{filler}- name: DB_PASSWORD\n  value: none\n{filler}"));
    bench.sandbox.git("push -q && git rm -q conf");
    bench.sandbox.write("conf/b.txt", maker.token());
    bench.sandbox.commit("a.yml", &bench.sandbox.read("a.yml").replace("none", &maker.fill("{a24}").text));
    assert_eq!(places(&bench.history()), ["a.yml:502 (secret-assignment)", "conf/b.txt:1 (github-token)"]);
}

#[test]
fn a_review_of_a_whole_branch_spares_its_last_commit_and_no_other() {
    let bench = Bench::new();
    let mut maker = Maker::new(55);
    bench.sandbox.commit("a.txt", &maker.token());
    bench.sandbox.commit("b.txt", &maker.token());
    bench.guard.note_scanned(bench.id("origin/main^{tree}"), bench.id("HEAD^{tree}"));
    assert_eq!(places(&bench.history()), ["a.txt:1 (github-token)"]);
}
