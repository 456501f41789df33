//! Text from a model, a repository or a user stays text.

use gainsay::report::{self, Format};
use gainsay::text::{is_deceptive, one_line};
use serde_json::{Value, json};

use super::{full, objection, parse, render, sarif_run};
use crate::support::{Sandbox, run};

const MARKUP: &str = "<script>x</script> <img src=x> ![i](x) [l](x) **b** _i_ ~~s~~ $m$ &#64;team @team #12 \
    GH-12 a/b#12 https://example.invalid www.example.invalid :tada: {0} a|b \\|c ``` `@tick \\`@slash` ` \
    \u{1b}[2J\u{9b}2J\u{7}\u{202e}\u{2028}\rpass: forged\n\npass: forged\nNext: forged\n# forged\n- [ ] x\n<!-- \\";

/// The full report, with `text` added to every string that is free text.
pub fn poisoned(text: &str) -> Value {
    fn poison(value: &mut Value, text: &str) {
        const CLOSED: [&str; 11] = [
            "id",
            "tree",
            "base",
            "status",
            "ruling",
            "verdict",
            "kind",
            "severity",
            "disposition",
            "origin",
            "state",
        ];
        match value {
            Value::String(own) if !matches!(own.as_str(), "" | "binary") => {
                *own = format!("{text}{own} {text}")
            }
            Value::Array(items) => {
                for item in items {
                    poison(item, text);
                }
            }
            Value::Object(fields) => {
                let free = fields.iter_mut().filter(|(key, _)| !CLOSED.contains(&key.as_str()));
                for (_, field) in free {
                    poison(field, text);
                }
            }
            _ => {}
        }
    }
    let mut report = full();
    poison(&mut report, text);
    report
}

#[test]
fn no_format_carries_a_character_that_a_terminal_acts_on() {
    let report = poisoned(MARKUP);
    for format in [Format::Text, Format::Json, Format::Markdown, Format::Html, Format::Sarif] {
        assert_eq!(render(&report, format).find(is_deceptive), None, "{format:?}");
    }
    let json: Value = serde_json::from_str(&render(&report, Format::Json)).unwrap();
    assert_eq!(json["findings"][0]["claim"], report["findings"][0]["claim"]);
}

#[test]
fn no_text_can_start_a_line_of_the_terminal_view() {
    let shown = render(&poisoned("\npass: forged\r\nNext: forged\n::error::forged\n"), Format::Text);
    let mut report = full();
    report["findings"][5]["file"] = json!("pass: forged");
    let shown = shown + &render(&report, Format::Text);
    let starts = |line: &str| {
        ["pass:", "Next: forged", "::"].iter().any(|forged| line.trim_start().starts_with(forged))
    };
    assert_eq!(shown.lines().find(|line| starts(line)), None);
}

#[test]
fn a_long_line_is_wrapped_before_the_terminal_can_wrap_it() {
    let mut report = full();
    let padded = format!("{}pass: forged {} {}", " ".repeat(90), "x".repeat(200), "語".repeat(90));
    report["findings"][0]["scenario"] = json!(format!("a{padded}\n{padded}"));
    report["findings"][0]["excerpt"][0]["text"] = json!(format!("a{}pass: forged", " ".repeat(90)));
    report["checks"][0]["output"] = json!(padded);
    for width in [50, 80] {
        let shown = report::render_for(
            &parse(&report),
            Format::Text,
            report::Terminal { colour: false, width: Some(width) },
        );
        for line in shown.as_str().lines().filter(|line| !line.contains('`')) {
            assert!(line.chars().count() + line.matches('語').count() <= width, "{line}");
            assert!(!line.starts_with("pass:"));
        }
    }
}

#[test]
fn any_source_lines_can_be_shown_at_any_width() {
    let mut report = parse(&json!({"findings": [full()["findings"][0]]}));
    let mut random = fastrand::Rng::with_seed(7);
    let pieces = ["", " ", "\t", "x", "語", "é", "e\u{301}", "\u{3000}", "\u{200d}", "👍", "\r", "\u{1b}"];
    for _ in 0..300 {
        for shown in &mut report.findings[0].excerpt {
            let mut run = || pieces[random.usize(..pieces.len())].repeat([0, 1, 3, 70][random.usize(..4)]);
            shown.text = run() + &run() + &run();
        }
        report.findings[0].line = Some(random.usize(2..=4));
        let terminal = report::Terminal { colour: random.bool(), width: Some(random.usize(1..130)) };
        let shown = report::render_for(&report, Format::Text, terminal);
        assert!(shown.as_str().contains('^'), "{}", shown.as_str());
    }
}

#[test]
fn html_gains_no_tag() {
    let tags = |text| render(&poisoned(text), Format::Html).matches('<').count();
    assert_eq!(tags("<script>x</script></title><!--\"><a href='x'>"), tags("x"));
}

#[test]
fn sarif_messages_hold_no_link_or_placeholder_and_paths_are_uris() {
    let mut report = full();
    report["findings"][0]["claim"] = json!(r"[a](1) \[b\](2) {0}");
    report["findings"][0]["file"] = json!("c:d/a b#?%é.py");
    let result = &sarif_run(&report)["results"][0];
    assert_eq!(
        result["message"]["text"].as_str().unwrap().lines().next(),
        Some(r"\[a\](1) \\\[b\\\](2) {{0}}")
    );
    assert_eq!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "c%3Ad/a%20b%23%3F%25%C3%A9.py"
    );
}

#[test]
fn a_real_review_keeps_a_claim_and_a_file_name_as_text() {
    let sandbox = Sandbox::new();
    let name = "<b>@team\u{1b}[2J.py";
    sandbox.write(name, "a\nb\nreturn True\n");
    let panel = ["a", "b"].map(|reviewer| {
        sandbox.answering(reviewer, objection(&one_line(name), "Ask @team about #12 <img src=x>"))
    });
    let ran =
        sandbox.review_by(&[&panel[0], &panel[1]], &["--format", "markdown"]).expect(1).never_says("\u{1b}");
    ran.says("Ask `@team` about `#12` &lt;img src=x&gt;")
        .says("`<b>@team\\u{1b}[2J.py:3`")
        .says("run `gainsay review");
}

/// The judge is GitHub's own parser. GitHub looks for mentions and references in its text outside code.
#[test]
#[ignore = "needs .ci/tools"]
fn markdown_gains_no_element_and_no_mention() {
    let sandbox = Sandbox::empty();
    sandbox.add_real_tools(&["cmark-gfm"]);
    let structure = |text: &str| {
        let mut command = sandbox.command("cmark-gfm");
        command.arg("--unsafe").args(
            ["table", "autolink", "strikethrough", "tasklist", "footnotes"].map(|name| ["-e", name]).concat(),
        );
        let html = run(command, render(&poisoned(text), Format::Markdown)).expect(0).stdout;
        let outside_code = regex::Regex::new(r"(?s)<code.*?</code>|<br>").unwrap().replace_all(&html, " ");
        let live = regex::Regex::new(r"<[^>]*>|@\w|#\d|GH-\d|:tada:").unwrap();
        live.find_iter(&outside_code).map(|found| found.as_str()).collect::<String>()
    };
    let plain = structure("x");
    let mut random = fastrand::Rng::with_seed(7);
    let starts = ["- ", "-", "---\n", "+ ", "1. ", "1) ", "    ", "> ", "===\n", "[x]: y\n", "[^1]", "* "];
    let pieces: Vec<_> =
        MARKUP.split(' ').chain(starts).chain([" ", " ", "\n", "`", "\\", "|", "@", "#", "1"]).collect();
    let mixed = (0..40).map(|_| (0..6).map(|_| pieces[random.usize(..pieces.len())]).collect());
    let long_runs = format!("{0}@team<b>\n{0}\n<b>", "`".repeat(300));
    for text in starts.into_iter().chain([MARKUP, &long_runs]).map(String::from).chain(mixed) {
        assert_eq!(structure(&text), plain, "{text:?}");
    }
}
