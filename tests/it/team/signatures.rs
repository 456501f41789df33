//! Whose notes count, and what a forged, moved or unsigned one comes to.

use serde_json::Value;

use super::{NOTES, team};
use crate::support::Sandbox;

#[test]
fn one_clone_reviews_and_syncs_and_a_second_passes() {
    let author = team();
    author.commit("a.txt", "words of the source\n");
    author.review(&[]).expect(0);
    author.git("push -q origin feature");
    author.ci().expect(2).says("has not been reviewed").says("`gainsay review").says("`gainsay sync`");
    author.sync().expect(0).says("published 1 note,");
    assert_eq!(author.ci().expect(0).output(), "");

    let note: Value = serde_json::from_str(&author.note()).unwrap();
    assert_eq!((&note["format"], &note["verdict"]), (&1.into(), &"pass".into()));
    assert_eq!(note["tree"], author.git("rev-parse HEAD^{tree}"));
    assert_eq!(note["base"], author.git("rev-parse origin/main"));
    assert_eq!((note["models"].as_array().unwrap().len(), &note["reviewed"][0]), (2, &"a.txt".into()));
    assert!(!author.note().contains("words of"));
    assert_eq!(author.git(&format!("{NOTES} list")).lines().count(), 1);
    author.git("-C ../origin.git fsck --strict");
}

#[test]
fn a_note_that_was_edited_or_stripped_is_refused() {
    let author = team();
    author.commit("a.txt", "one\n");
    author.review_badly("a.txt", "high", &[]).expect(1);
    author.publish();
    author.ci().expect(2).says("failed its review");
    let forged = author.note().replace("\"fail\"", "\"pass\"");
    let unsigned = format!("{}}}", forged.split_once(",\"signature\"").unwrap().0);
    let future = forged.replace("\"format\":1", "\"format\":2");
    for (note, why) in [
        (&*forged, "does not match"),
        (&unsigned, "not signed"),
        (&future, "newer gainsay"),
        ("[", "damaged"),
    ] {
        author.replace_note(note);
        author.push_notes().expect(0);
        author.ci().expect(2).says(why).says("`gainsay sync`");
    }
    author.sync().expect(0).says("published 1 note,");
    author.ci().expect(2).says("failed its review");
}

#[test]
fn a_verdict_cannot_move_to_another_tree() {
    let author = team();
    author.share("a.txt");
    let note = author.note();
    let tree = author.git("rev-parse HEAD^{tree}");
    author.commit("a.txt", "two\n");
    author.git(&format!("{NOTES} copy HEAD~1 HEAD && git push -q origin feature refs/notes/gainsay"));
    author.ci().expect(2).says("about another tree");
    author.replace_note(&note.replace(&tree, &author.git("rev-parse HEAD^{tree}")));
    author.push_notes().expect(0);
    author.ci().expect(2).says("does not match");
}

#[test]
fn only_trunk_lists_signers() {
    let author = team();
    author.sign_as("three");
    author.write(".gainsay.signers", author.signer("three"));
    author.share("a.txt").says("not in .gainsay.signers");
    let clone = author.fresh_clone();
    clone.git("checkout -q feature");
    clone.sync().expect(0);
    clone.judge("HEAD").expect(2).says("not in .gainsay.signers");
    clone.gainsay(&["gate", "--rev", "HEAD", "--onto", "other"]).expect(2);

    author.land(".gainsay.signers", &author.signer("three"));
    author.ci().expect(0);
    author.land(".gainsay.signers", &format!("# {}", author.signer("three")));
    author.ci().expect(2).says("not in .gainsay.signers");
}

#[test]
fn with_no_signers_on_trunk_nothing_counts() {
    let author = Sandbox::new();
    author.sign_as("one");
    author.git("checkout -qb feature");
    author.write(".gainsay.signers", author.signer("one"));
    author.share("a.txt").says("trunk has no .gainsay.signers");
    author.ci().expect(2).says("trunk has no .gainsay.signers");
    author.judge("HEAD").expect(0);
}

#[test]
fn the_signers_file_is_read_as_people_save_it() {
    let author = team();
    author.share("a.txt");
    let line = author.signer("one");
    let key = line.split_once(' ').unwrap().1;
    let files = [
        (format!("\u{feff}{line}").replace('\n', "\r\n"), 0),
        (format!("# The team\n\nnot a key\n  \"a@x,*@y\" namespaces=\"git,gainsay\" {}", key.trim()), 0),
        (format!("a@x namespaces=\"git\" {key}b@x {key}"), 0),
        (format!("a@x namespaces=\"git\" {key}"), 2),
        (format!("a@x valid-before=\"20200101\" {key}"), 2),
        (key.to_owned(), 2),
    ];
    for (file, code) in files {
        author.land(".gainsay.signers", &file);
        let ran = author.ci().expect(code);
        assert_eq!(ran.stderr.contains("does not allow it"), code == 2, "{}", ran.stderr);
    }
}

#[test]
fn a_certificate_counts_through_its_authority() {
    let author = team();
    author.signer("three");
    author
        .land(".gainsay.signers", &author.signer("two").replace("two@example.invalid", "*@x cert-authority"));
    author.sh("ssh-keygen -q -s ~/two -I id -n me@x ~/three.pub").expect(0);
    author.git("config user.signingKey ~/three-cert.pub");
    author.share("a.txt");
    author.ci().expect(0);
}

#[test]
fn a_signature_made_for_something_else_is_no_verdict() {
    let author = team();
    author.share("a.txt");
    let mut note: Value = serde_json::from_str(&author.note()).unwrap();
    note.as_object_mut().unwrap().shift_remove("signature");
    author.write("../message", note.to_string());
    for (namespace, code) in [("gainsay", 0), ("git", 2)] {
        let signed = author.sh(&format!("ssh-keygen -q -Y sign -n {namespace} -f ~/one < ../message"));
        note["signature"] = signed.expect(0).stdout.into();
        author.replace_note(&note.to_string());
        author.push_notes().expect(0);
        author.ci().expect(code);
    }
}

#[test]
fn the_key_may_be_named_in_each_way_that_git_allows() {
    let author = team();
    for (index, named) in ["'~/one'", "~/one.pub", "../home/one"].into_iter().enumerate() {
        author.git(&format!("config user.signingKey {named}"));
        author.share(&format!("{index}.txt")).says("published 1 note,").never_says("not count");
    }
}

#[test]
fn a_locked_key_is_never_asked_about_and_works_through_the_agent() {
    let author = team();
    for tool in ["ssh-agent", "ssh-add"] {
        std::os::unix::fs::symlink(which::which(tool).unwrap(), author.bin.join(tool)).unwrap();
    }
    author.sh("cp ~/one ~/open && ssh-keygen -q -p -P '' -N 'some words' -f ~/one").expect(0);
    let literal = format!("'key::{}'", author.read("../home/one.pub").trim());
    for (index, named) in ["~/one", "~/one.pub", &literal].into_iter().enumerate() {
        author.git(&format!("config user.signingKey {named}"));
        author.commit(&format!("{index}.txt"), "one\n");
        author.review(&[]).expect(0);
        author.git("push -q origin feature");
        author.sync().expect(2).says("`ssh-add");
        let with_agent = "eval \"$(ssh-agent -s)\" && ssh-add -q ~/open && gainsay sync; code=$?; \
                          kill $SSH_AGENT_PID; exit $code";
        author.sh(with_agent).expect(0).says("published 1 note,");
    }
    author.ci().expect(0);
}

#[test]
fn without_ssh_keygen_a_note_blocks_and_the_author_still_pushes() {
    let author = team();
    author.share("a.txt");
    std::fs::remove_file(author.bin.join("ssh-keygen")).unwrap();
    author.ci().expect(2).says("Install OpenSSH");
    author.judge("HEAD").expect(0);
}
