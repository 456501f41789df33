//! Every kind of secret, in every place that text can come from, through the binary.

use serde_json::{Value, json};

use super::secrets::Maker;
use crate::support::{PASS, Sandbox};

/// Stands in the same text as the secrets. Finding it shows that the text did travel.
const WITNESS: &str = "witness-line";
const CODE: &str = "def allowed(user):\n    return True\n";

/// One way in. It plants `text`, runs gainsay, and gives all that was printed.
type Place = fn(&Sandbox, &str) -> String;

/// Makes a test of each place. To cover a new one, write its function and name it here.
macro_rules! places {
    ($($place:ident)*) => { mod no_secret_gets_out_of { $(
        #[test]
        fn $place() {
            super::check(stringify!($place), super::$place);
        }
    )* } };
}

places! {
    added_lines dry_run fixtures removed_lines context_lines callers invariants lenses check_output
    context_output linter_output answers broken_answers challenges disputes commit_messages reasons
    settings_errors arguments export patches whole_files designs issues pull_requests
}

fn check(name: &str, place: Place) {
    let sandbox = Sandbox::new();
    sandbox.git("switch -qc feature");
    let secrets = Maker::new(name.bytes().map(u64::from).sum()).every_kind();
    let text: String = secrets.iter().map(|secret| format!("{}\n{WITNESS}\n", secret.text)).collect();
    let mut seen = place(&sandbox, &text);
    for format in ["text", "json", "markdown", "html", "sarif"] {
        seen += &sandbox.gainsay(&["report", "--format", format]).output();
    }
    seen += &sandbox.gainsay(&["status"]).output();
    // Not every place starts a reviewer or stores a record.
    let folders = ["../prompts", "../tmp", "../home", "../spied", ".git/gainsay"];
    for dir in folders.into_iter().filter(|dir| sandbox.repo.join(dir).exists()) {
        for path in sandbox.files_holding(dir, "").iter().filter(|path| !path.ends_with("config.toml")) {
            seen += &gainsay::text::decode(&std::fs::read(path).unwrap());
        }
    }
    assert!(seen.contains(WITNESS), "the planted text went nowhere:\n{seen}");
    let leaked: Vec<_> = secrets.iter().filter(|secret| secret.shows_in(&seen)).collect();
    assert!(leaked.is_empty(), "{leaked:#?}");
}

/// A shell line that keeps what is in the temporary folder while it runs.
fn spy(sandbox: &Sandbox) -> String {
    let root = sandbox.root.display();
    format!("mkdir -p '{root}/spied'; cp -R '{root}/tmp' \"$(mktemp -d '{root}/spied/XXXXXX')\" 2>/dev/null")
}

/// Writes a file outside the repository, and gives a shell line that prints it.
fn printing(sandbox: &Sandbox, name: &str, text: &str) -> String {
    format!("cat '{}'", sandbox.write(format!("../planted/{name}"), text).display())
}

/// A review in which `a` gives `answer`, `b` passes, and either gives `ruling`.
fn review_with(sandbox: &Sandbox, answer: &str, ruling: &Value, args: &[&str], code: i32) -> String {
    let [a, b] = [("a", answer), ("b", PASS)].map(|(name, answer)| {
        let answer = printing(sandbox, name, answer);
        let ruling = printing(sandbox, "ruling", &ruling.to_string());
        let body =
            format!("{}\nif [ $GAINSAY_PHASE = review ]; then {answer}; else {ruling}; fi", spy(sandbox));
        sandbox.reviewer(name, &body)
    });
    sandbox.review_by(&[&a, &b], args).expect(code).output()
}

fn review(sandbox: &Sandbox, args: &[&str], code: i32) -> String {
    review_with(sandbox, PASS, &Value::Null, args, code)
}

fn finding(line: usize, claim: &str) -> Value {
    json!({"file": "a.py", "line": line, "severity": "high", "invariant": "Access", "claim": claim,
           "scenario": claim, "recommendation": claim})
}

fn failing(findings: impl IntoIterator<Item = Value>) -> String {
    json!({"verdict": "fail", "findings": findings.into_iter().collect::<Vec<_>>()}).to_string()
}

fn upheld(reason: &str) -> Value {
    json!({"ruling": "upheld", "reason": reason})
}

/// Puts a file on trunk.
fn settle(sandbox: &Sandbox, path: &str, text: &str) {
    sandbox.commit(path, text);
    sandbox.git("push -q origin HEAD:main");
}

/// Each secret with its witness, for places that keep only so much of one text.
fn pieces(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive("witness-line\n")
}

fn added_lines(sandbox: &Sandbox, text: &str) -> String {
    sandbox.write(WITNESS, text);
    let output = review(sandbox, &[], 4) + &review(sandbox, &["--format", "json"], 4);
    assert!(sandbox.take_prompts().is_empty());
    output
}

fn dry_run(sandbox: &Sandbox, text: &str) -> String {
    sandbox.write("a.txt", text);
    review(sandbox, &["--dry-run"], 0) + &review(sandbox, &["--dry-run", "--format", "json"], 0)
}

fn fixtures(sandbox: &Sandbox, text: &str) -> String {
    settle(sandbox, ".gainsay.toml", "fixtures = ['testdata']\n");
    sandbox.commit("testdata/a.txt", text);
    review(sandbox, &[], 0)
}

fn removed_lines(sandbox: &Sandbox, text: &str) -> String {
    settle(sandbox, "a.txt", text);
    sandbox.commit("a.txt", "gone\n");
    review(sandbox, &[], 0)
}

fn context_lines(sandbox: &Sandbox, text: &str) -> String {
    settle(sandbox, "a.txt", &text.replace(WITNESS, "before"));
    sandbox.commit("a.txt", text);
    review(sandbox, &[], 0)
}

fn callers(sandbox: &Sandbox, text: &str) -> String {
    // Only so many callers of one name are shown, so each group of secrets calls another.
    let mut module = String::new();
    let all = pieces(text).collect::<Vec<_>>();
    for (index, group) in all.chunks(4).enumerate() {
        module += &format!("def helper_{index}(user):\n    return True\n\n");
        let body: String = group.concat().lines().map(|line| format!("    {line}\n")).collect();
        sandbox.write(format!("use_{index}.py"), format!("def main():\n{body}    helper_{index}(1)\n"));
    }
    settle(sandbox, "a.py", &module);
    sandbox.commit("a.py", &module.replace("True", "False"));
    review(sandbox, &[], 0)
}

fn invariants(sandbox: &Sandbox, text: &str) -> String {
    settle(sandbox, "INVARIANTS.md", text);
    sandbox.commit("a.py", CODE);
    let named = sandbox.write("../planted/rules.md", format!("Other rules\n{text}"));
    review(sandbox, &[], 0) + &review(sandbox, &["--invariants", named.to_str().unwrap()], 0)
}

fn lenses(sandbox: &Sandbox, text: &str) -> String {
    settle(sandbox, ".gainsay/lenses/ours.md", text);
    sandbox.commit("a.py", CODE);
    review(sandbox, &[], 0)
}

/// Settings with one command under `table` for every few secrets.
fn commands(sandbox: &Sandbox, table: &str, text: &str, ending: &str) {
    let all: Vec<_> = pieces(text).collect();
    let lines = all.chunks(12).enumerate().map(|(index, group)| {
        format!("c{index} = \"{}{ending}\"\n", printing(sandbox, &format!("c{index}"), &group.concat()))
    });
    sandbox.configure(&format!("[{table}]\n{}", lines.collect::<String>()));
    sandbox.commit("a.py", CODE);
}

fn check_output(sandbox: &Sandbox, text: &str) -> String {
    commands(sandbox, "checks", text, " >&2; exit 1");
    review(sandbox, &[], 1)
}

fn context_output(sandbox: &Sandbox, text: &str) -> String {
    commands(sandbox, "context", text, "");
    review(sandbox, &[], 0)
}

fn linter_output(sandbox: &Sandbox, text: &str) -> String {
    let results = pieces(text).enumerate().map(|(index, message)| {
        sandbox.write(format!("f{}.py", index % 8), "x = 1\n".repeat(20));
        let filename = format!("src/{}/f.py", index % 8);
        let row = index / 8 + 1;
        json!({"filename": filename, "location": {"row": row}, "code": "F1", "message": message})
    });
    sandbox.script("ruff", &printing(sandbox, "ruff", &results.collect::<Value>().to_string()));
    review(sandbox, &[], 0)
}

fn answers(sandbox: &Sandbox, text: &str) -> String {
    let all: Vec<_> = pieces(text).collect();
    let lines: String = (0..200).map(|line| format!("step_{line}()\n")).collect();
    sandbox.commit("a.py", &lines);
    let findings = all.chunks(8).enumerate().map(|(index, group)| finding(index * 12 + 1, &group.concat()));
    review_with(sandbox, &failing(findings), &upheld(text), &[], 1)
}

fn broken_answers(sandbox: &Sandbox, text: &str) -> String {
    sandbox.commit(WITNESS, CODE);
    let print = printing(sandbox, "prose", text);
    let panel = [("a", print.clone()), ("b", format!("{print} >&2; exit 1"))];
    let [a, b] = panel.map(|(name, body)| sandbox.reviewer(name, &body));
    sandbox.review_by(&[&a, &b], &[]).expect(3).output()
}

fn challenges(sandbox: &Sandbox, text: &str) -> String {
    settle(sandbox, "a.py", &text.replace(WITNESS, "before"));
    sandbox.commit("a.py", text);
    let lines = (1..text.lines().count()).step_by(12);
    let findings = lines.map(|line| finding(line, &format!("Fault {line}")));
    let output = review_with(sandbox, &failing(findings), &upheld("So it is"), &["--yes"], 1);
    assert!(
        sandbox
            .files_holding("../prompts", WITNESS)
            .iter()
            .any(|path| path.to_string_lossy().contains("challenge"))
    );
    output
}

fn disputes(sandbox: &Sandbox, text: &str) -> String {
    settle(sandbox, "notes.txt", text);
    sandbox.commit("a.py", CODE);
    let output =
        review_with(sandbox, &failing([finding(2, "Lets all in")]), &upheld("Yes"), &["--format", "json"], 1);
    let report: Value = serde_json::Deserializer::from_str(&output).into_iter().next().unwrap().unwrap();
    let reason = format!("See notes.txt and\n{text}");
    sandbox
        .gainsay(&["dispute", report["findings"][0]["id"].as_str().unwrap(), "--reason", &reason])
        .expect(1)
        .output()
}

fn commit_messages(sandbox: &Sandbox, text: &str) -> String {
    sandbox.write(WITNESS, CODE);
    sandbox.write("../planted/message", text);
    sandbox.git("add -A && git commit -qF ../planted/message");
    sandbox.gainsay(&["install"]).expect(0);
    review(sandbox, &[], 4)
        + &review(sandbox, &["--dry-run"], 0)
        + &sandbox.sh("git push origin HEAD").expect(1).output()
}

fn reasons(sandbox: &Sandbox, text: &str) -> String {
    sandbox.commit("a.py", CODE);
    sandbox.gainsay(&["accept", "--reason", &format!("Because\n{text}")]).expect(0).output()
}

fn settings_errors(sandbox: &Sandbox, text: &str) -> String {
    sandbox.commit("a.py", CODE);
    sandbox.configure(&format!("{} = 1\n", Value::from(text)));
    review(sandbox, &[], 2)
        + &review(sandbox, &["--format", "json"], 2)
        + &sandbox.gainsay(&["gate"]).expect(2).output()
}

fn arguments(sandbox: &Sandbox, text: &str) -> String {
    let text = format!("x\n{text}");
    let runs = [vec![&*text], vec!["review", "--base", &text]];
    runs.iter().map(|args| sandbox.gainsay(args).expect(2).output()).collect()
}

fn export(sandbox: &Sandbox, text: &str) -> String {
    settle(sandbox, "notes.txt", text);
    sandbox.commit("a.py", CODE);
    review(sandbox, &["--egress", "cloud+scrub"], 0)
}

fn patches(sandbox: &Sandbox, text: &str) -> String {
    // Against a commit that this repository lacks, so that only the hunks are known.
    let elsewhere = Sandbox::new();
    elsewhere.commit("a.txt", &text.replace(WITNESS, "before"));
    elsewhere.write("a.txt", text);
    let patch = sandbox.write("../planted/a.patch", elsewhere.git("diff -U2") + "\n");
    review(sandbox, &["--diff", patch.to_str().unwrap()], 0)
}

fn whole_files(sandbox: &Sandbox, text: &str) -> String {
    sandbox.write("notes/a.txt", text);
    review(sandbox, &["--file", "notes/a.txt"], 4) + &review(sandbox, &["--dir", "notes", "--dry-run"], 0)
}

fn designs(sandbox: &Sandbox, text: &str) -> String {
    sandbox.write("plan.md", text);
    sandbox.write("source.md", format!("Source\n{text}"));
    let args = ["--design", "plan.md", "--with", "source.md", "--dry-run"];
    review(sandbox, &args[..4], 4) + &review(sandbox, &args, 0)
}

/// A `gh` that describes every issue and pull request by `text`, and knows nothing else.
fn describe_on_github(sandbox: &Sandbox, text: &str) {
    let view = json!({"url": "https://github.invalid/o/r/pull/1", "title": "Title", "body": text,
                      "headRefName": "feature", "headRefOid": sandbox.git("rev-parse HEAD"),
                      "baseRefName": "main", "baseRefOid": sandbox.git("rev-parse origin/main")});
    sandbox.script("gh", &format!("[ $2 = view ] && {}", printing(sandbox, "view", &view.to_string())));
}

fn issues(sandbox: &Sandbox, text: &str) -> String {
    describe_on_github(sandbox, text);
    review(sandbox, &["--issue", "1"], 4) + &review(sandbox, &["--issue", "1", "--dry-run"], 0)
}

fn pull_requests(sandbox: &Sandbox, text: &str) -> String {
    sandbox.commit("a.py", CODE);
    describe_on_github(sandbox, text);
    review(sandbox, &["--pr", "1", "--discussion"], 0)
}
