//! A pass counts for the team only if it meets trunk's policy, whatever its author's settings were.

use super::team;
use crate::support::PASS;

#[test]
fn weaker_settings_of_ones_own_do_not_count_for_the_team() {
    let cases = [
        ("quorum = 3", "quorum = 2", "a quorum of 3"),
        ("", "serious = 'critical'", "a high finding is serious"),
        ("", "exempt = ['*.txt']", "needs a review"),
        ("", "exempt = ['a.txt']", "a.txt needs a review"),
        ("", "generated = ['b.txt']", "b.txt needs a review"),
        ("", "withheld = ['a.txt']", "a.txt needs a review"),
        ("high_risk = ['a.txt']", "high_risk = []", "a.txt is high-risk"),
        ("invariants = 'README.md'", "invariants = 'b.txt'", "invariants were replaced"),
    ];
    let author = team();
    for (index, (trunk, own, why)) in cases.into_iter().enumerate() {
        author.land(".gainsay.toml", &format!("# {index}\n{trunk}\n"));
        author.git("reset -q --hard origin/main");
        author.configure(own);
        author.write("b.txt", format!("{index}\n").repeat(10_000));
        author.share("a.txt").says(why);
        author.ci().expect(2).says(why).says("`gainsay review`");
    }
}

#[test]
fn an_edit_to_the_team_file_blocks_only_what_it_concerns() {
    let author = team();
    author.land(".gainsay.toml", "exempt = ['*.md']\n");
    author.git("rebase -q origin/main");
    author.write("README.md", "edited\n");
    author.share("a.txt");
    author.land(".gainsay.toml", "exempt = ['*.md', '*.rst']\nhigh_risk = ['src/']\ntimeout = 5\n");
    author.ci().expect(0);
    author.land(".gainsay.toml", "");
    author.ci().expect(2).says("README.md needs a review");
}

#[test]
fn a_stricter_policy_is_met_by_the_steps_that_the_block_names() {
    for catching_up in ["rebase", "merge"] {
        let author = team();
        author.share("a.txt");
        author.land(".gainsay.toml", "quorum = 3\n");
        author.ci().expect(2).says("Rebase onto trunk");
        author.git(&format!("{catching_up} -q origin/main"));
        let panel = ["a", "b", "c"].map(|name| author.answering(name, PASS));
        author.review_by(&panel.each_ref().map(String::as_str), &[]).expect(0).never_says("carried over");
        author.publish();
        author.ci().expect(0);
    }
}

#[test]
fn a_branch_cannot_weaken_the_policy_for_its_later_commits() {
    let author = team();
    author.commit(".gainsay.toml", "exempt = ['*.txt']\n");
    author.review(&[]).expect(0);
    author.commit("a.txt", "one\n");
    author.review(&["--base", "HEAD~1"]).expect(0).says("reviewed 1 file");
    author.publish();
    author.ci().expect(0);
}

#[test]
fn invariants_may_be_added_to_but_not_replaced() {
    let author = team();
    author.land("INVARIANTS.md", "Nothing is lost.\n");
    author.git("rebase -q origin/main");
    author.commit("a.txt", "one\n");
    for (invariants, code) in [("Anything goes.\n", 2), ("Nothing is lost.\r\nNothing is slow.\r\n", 0)] {
        author.write("../rules.md", invariants);
        author.review(&["--invariants", "../rules.md"]).expect(0);
        author.publish();
        author.ci().expect(code);
    }
}

#[test]
fn a_file_is_classed_as_a_review_would_class_it() {
    let author = team();
    author.land("auth/rules.txt", &"a rule\n".repeat(20));
    author.land(".gainsay.toml", "high_risk = ['auth/']\n");
    let cases = [
        ("exempt = ['*.so']", r"printf '\177ELF\0\1' > tool.so", "tool.so needs a review"),
        (
            "high_risk = []",
            "git mv auth/rules.txt rules.txt && echo more >> rules.txt",
            "rules.txt is high-risk",
        ),
    ];
    for (own, edit, why) in cases {
        author.git(&format!("reset -q --hard origin/main && {edit}"));
        author.configure(own);
        author.share("a.txt");
        author.ci().expect(2).says(why);
    }
    author.configure("");
    author.git(r"reset -q --hard origin/main && printf '\211PNG\0\1' > logo.png");
    author.share("a.txt");
    author.ci().expect(0);
}
