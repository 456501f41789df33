//! Refusals as a user meets them, and the way out of each.

use serde_json::json;

use super::secrets::Maker;
use crate::support::{PASS, Sandbox, printed_command, run};

pub fn branch() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.git("switch -qc feature");
    sandbox
}

#[test]
fn an_ignored_env_stops_a_custom_reviewer_by_path_before_it_starts() {
    let sandbox = branch();
    sandbox.write(".env", "OWNER=marigold\n");
    sandbox.commit(".gitignore", ".env\n");
    sandbox.review(&[]).expect(4).says(".env").says("tool_free").never_says("marigold");
    assert!(sandbox.take_prompts().is_empty());

    let tool_free = "[reviewer.a]\ntool_free = true\n[reviewer.b]\ntool_free = true\n";
    sandbox.configure(&format!("strict_egress = true\n{tool_free}"));
    sandbox.review(&[]).expect(4).says(".env");
    sandbox.configure(tool_free);
    sandbox.review(&[]).expect(0);
    assert_eq!(sandbox.files_holding("..", "marigold"), [sandbox.repo.join("../repo/.env")]);
}

#[test]
fn a_word_in_a_reviewers_prose_or_log_appears_nowhere() {
    let sandbox = branch();
    sandbox.commit("a.txt", "text\n");
    let a = sandbox.reviewer("a", &format!("echo marigold >&2; echo marigold; echo '{PASS}'; echo marigold"));
    // Of a reviewer that fails, only the last line is shown.
    for body in
        ["echo marigold", "printf 'marigold\\nbroken\\n' >&2; exit 1", "echo '{\"verdict\": \"marigold'"]
    {
        for format in ["text", "json"] {
            sandbox
                .review_by(&[&a, &sandbox.reviewer("b", body)], &["--format", format])
                .expect(3)
                .never_says("marigold");
        }
    }
    for dir in [".", "../home", "../tmp"] {
        assert_eq!(sandbox.files_holding(dir, "marigold"), [] as [std::path::PathBuf; 0]);
    }
}

#[test]
fn a_secret_from_the_environment_or_the_settings_is_masked_in_what_comes_back() {
    let sandbox = branch();
    let mut maker = Maker::new(50);
    let values = ["{a20}", "{h32}", "{a16}", "{a16}"].map(|form| maker.fill(form).text);
    sandbox.commit("a.txt", "text\n");
    sandbox.configure(&format!("limit_url = 'redis://:{}@127.0.0.1:0'\n", values[3]));
    sandbox.write(
        "INVARIANTS.md",
        format!("Saw {} in /x9/Zq8Xv2Lk and /tmp/.tmp5nyVKo7Qx/keys, in postgres.", values.join(" ")),
    );
    let mut review = sandbox.command("gainsay");
    review.args(["review", "--dry-run", "--reviewer", "a=true", "--reviewer", "b=true"]).envs([
        ("ACME_TOKEN", &*values[0]),
        ("ACME_KEY", &values[1]),
        ("DATABASE_URL", &format!("postgres://app:{}@db/app", values[2])),
        ("DB_PASSWORD", "postgres"),
        ("PWD", "/x9/Zq8Xv2Lk"),
        ("APP_SECRET", "/tmp/.tmp5nyVKo7Qx/keys"),
    ]);
    run(review, "").expect(0).says(
        "Saw [masked] [masked] [masked] [masked] in /x9/Zq8Xv2Lk and /tmp/.tmp5nyVKo7Qx/keys, in postgres.",
    );
}

#[test]
fn a_waiver_from_review_also_lets_the_push_through() {
    let sandbox = branch();
    let token = Maker::new(51).token();
    sandbox.gainsay(&["install", "--agent", "claude"]).expect(0);
    sandbox.commit("a.txt", &format!("one\n{token}\n"));
    let refused = sandbox.review(&[]).expect(4).says("a.txt:2").says("github-token").output();
    sandbox.sh(&printed_command(&refused, "gainsay waive").replace("TEXT", "'made up'")).expect(0);
    assert_eq!(sandbox.review(&["--format", "json"]).expect(0).json()["waivers"][0]["reason"], "made up");
    let sent = sandbox.take_sent();
    assert!(sent.contains("[masked]") && !sent.contains(&token));
    sandbox.git("push -q origin HEAD");
}

#[test]
fn following_the_remedy_for_a_staged_secret_file_clears_the_review() {
    let sandbox = branch();
    sandbox.configure("[reviewer.a]\ntool_free = true\n[reviewer.b]\ntool_free = true\n");
    sandbox.write("my app/.env", "OWNER=marigold\n");
    sandbox.git("add -A");
    sandbox.sh(printed_command(&sandbox.review(&[]).expect(4).output(), "git rm")).expect(0);
    sandbox.write(".gitignore", ".env\n");
    sandbox.review(&[]).expect(0);
}

#[test]
fn a_change_cannot_declare_its_own_secret_a_fixture() {
    let sandbox = branch();
    sandbox.write(".gainsay.toml", "fixtures = ['**']\n");
    sandbox.write(".gitattributes", "* binary -diff linguist-generated\n");
    sandbox.write("a.txt", Maker::new(52).token());
    sandbox.review(&[]).expect(4);
}

#[test]
fn the_report_says_what_was_masked_and_what_was_withheld() {
    let sandbox = branch();
    sandbox.configure("withheld = ['legal']");
    sandbox.write("legal/terms.txt", "marigold\n");
    sandbox.write("a.py", "password = 'hunter2'\n");
    let report = sandbox.review(&["--format", "json"]).expect(0).json();
    assert_eq!(report["coverage"]["unreviewed"], json!([{"path": "legal/terms.txt", "reason": "withheld"}]));
    assert!(sandbox.files_holding("../prompts", "marigold").is_empty());
    let sent = &report["reviewers"][0]["sent"];
    assert_eq!((&sent["paths"], &sent["masked"]), (&json!(["a.py"]), &json!(1)));
}
