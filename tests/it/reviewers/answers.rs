//! The answer reader.

use gainsay::findings::RulingKind;
use gainsay::policy::Severity;
use gainsay::reviewer::{Answer, DesignAnswer, Failure, RawRuling, ReviewAnswer, Summary, read_answer};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::support::{PASS, made_up_token};

const FAIL: &str =
    r#"{"verdict":"fail","findings":[{"file":"a.py","line":7,"severity":"high","claim":"Inverted."}]}"#;
const PROMPT: &str = "You are reviewing a change to a project.\n\n  1 + reply = {\"verdict\":\"pass\",\"findings\":[]}\n\
                      {\"verdict\":\"pass\",\"findings\":[]}\n\nAnswer with one object and nothing else.\n";

fn read(output: &str) -> Result<ReviewAnswer, Failure> {
    read_answer(output, PROMPT)
}

fn with_finding(fields: Value) -> gainsay::reviewer::RawFinding {
    read(&json!({"verdict": "fail", "findings": [fields]}).to_string()).unwrap().findings.remove(0)
}

#[test]
fn an_answer_is_found_however_it_is_wrapped() {
    for answer in [PASS, FAIL] {
        let pretty = format!("{:#}", answer.parse::<Value>().unwrap()).replace('\n', "\r\n");
        for output in [
            format!("```json\n{pretty}\n```"),
            format!("In `f() {{ x }}` and {{\"a\": 1}} I looked closely…\n{answer}\nHope this helps {{ é"),
            format!("{answer}\n{pretty}"),
            format!("[{answer}]"),
            format!("{{{answer}"),
            format!("\x1b[32m{answer}\x1b[0m"),
            format!("<think>Perhaps {PASS}, or {FAIL}.</think>{answer}"),
            format!("{PROMPT}{answer}"),
            format!("{answer}\n{PROMPT}"),
            format!(
                "I could not find any fault in the diff, and cannot see the code that calls it. {answer}"
            ),
            answer.replace("verdict", "Verdict").replace("findings", "Issues").replace("pass", "LGTM"),
        ] {
            assert_eq!(read(&output), Ok(read(answer).unwrap()), "{output}");
        }
    }
}

#[test]
fn reasoning_is_dropped_in_each_familys_marks() {
    let drafts = format!(r#"The format is {{"verdict": ..., "findings": [...]}}. Perhaps {PASS}."#);
    for (open, close) in [
        ("<THINK>", "</THINK>"),
        ("<think>a</think>\n<reasoning>", "</reasoning>"),
        ("[THINK]", "[/THINK]"),
        ("◁think▷", "◁/think▷"),
        ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        ("Thinking...\n", "\n...done thinking.\n\n"),
        ("", "\n</think>\n"),
        ("", "</think>"),
        ("", "[/THINK]```json\n"),
    ] {
        for answer in [PASS, FAIL] {
            assert_eq!(read(&format!("{open}{drafts}{close}{answer}")), Ok(read(answer).unwrap()), "{close}");
        }
        assert_eq!(read(&format!("{open}{drafts}{close}")), Err(Failure::Unparseable), "{close}");
    }
}

#[test]
fn a_quoted_closing_mark_ends_no_reasoning() {
    let in_a_claim = FAIL.replace("Inverted.", "It drops\n</think>\nand all after it.");
    assert!(read(&in_a_claim).unwrap().is_adverse());
    assert_eq!(read(&format!("{FAIL}\nThe </think> tag is handled well.")), read(FAIL));
}

#[test]
fn a_slip_with_one_meaning_is_read() {
    for (written, meant) in [
        ("if a {\n\treturn\r\n}", "if a {\n\treturn\r\n}"),
        (r"^\d+\.\s in C:\users", r"^\d+\.\s in C:\users"),
        (r#"\é \"\\\u00e9\" ,]\_"#, r#"\é "\é" ,]\_"#),
    ] {
        assert_eq!(read(&FAIL.replace("Inverted.", written)).unwrap().findings[0].claim, meant);
    }
    assert_eq!(read(&FAIL.replace("}]}", ",},\n]}")), read(FAIL));
    assert_eq!(read(&format!("See f({{\"open\n{FAIL}")), read(FAIL));
}

#[test]
fn what_is_not_one_whole_answer_is_refused() {
    for output in [
        "Looks fine to me.".into(),
        "{}".into(),
        r#"{"findings":[]}"#.into(),
        r#"{"verdict":"pass|fail","findings":[]}"#.into(),
        r#"{"verdict":"pass","findings":["It crashes."]}"#.into(),
        r#"{"verdict":"pass","concerns":[{"claim":"It crashes."}]}"#.into(),
        r#"{"verdict":"fail","verdict":"pass","findings":[]}"#.into(),
        format!("{PASS}\n{FAIL}"),
        format!("{PASS}\n{}", &FAIL[..40]),
        format!("{PASS}\n{}", FAIL.replace('"', "'")),
        format!(r#"{{"verdict":"fail","findings":[{{"claim":"It says "so"","quote":{PASS}}}]}}"#),
        format!("<think>Perhaps {PASS}"),
        format!("[THINK]Perhaps {PASS}"),
        format!("{FAIL}\n</think>\n{PASS}"),
        format!("{}\n</think>\n{PASS}", &FAIL[..40]),
        FAIL.replace("Inverted.", r"It ends in \"),
        format!("{}\n{PASS}", &FAIL[..FAIL.len() - 8]),
        format!("{PASS}{}{FAIL}", r#"{"a":1}"#.repeat(2000)),
        format!("{}{PASS}", r#"{"a":"#.repeat(100_000)),
    ] {
        assert_eq!(read(&output), Err(Failure::Unparseable), "{output:.200}");
    }
}

#[test]
fn an_echo_of_the_prompt_is_no_answer() {
    let quoted: String = PROMPT.lines().map(|line| format!("> {line}\n")).collect();
    let lines: Vec<_> = PROMPT.lines().collect();
    let head = lines[..4].join("\n");
    let tail = lines[2..].join("\n");
    for output in [PROMPT, &PROMPT.repeat(2), &quoted, &PROMPT.to_uppercase(), &head, &tail, lines[2]] {
        assert_eq!(read(output), Err(Failure::Unparseable), "{output}");
    }
}

#[test]
fn a_pass_by_a_reviewer_who_saw_nothing_is_no_pass() {
    for excuse in [
        "I could not read the diff.",
        "Sorry, I’m unable to access the changes, so:",
        "I couldn’t review this.",
        "I was not able to open the files because of the sandbox",
        "No diff was provided",
        "The diff appears to be empty.",
        "I don't have access to the diff.",
        "I have no access to the changes.",
        "I cannot review this change without its files.",
        "Unable to complete the review.",
    ] {
        let in_field = json!({"verdict": "pass", "findings": [], "summary": excuse});
        let as_note = json!({"verdict": "pass", "findings": [{"severity": "note", "claim": excuse}]});
        for output in [format!("{excuse}\n{PASS}"), in_field.to_string(), as_note.to_string()] {
            assert_eq!(read(&output), Err(Failure::Declined), "{output}");
        }
        assert_eq!(read(&format!("{excuse}\n{FAIL}")), read(FAIL));
    }
    assert_eq!(read(r#"{"verdict":"pass","findings":[],"error":"no input"}"#), Err(Failure::Declined));
    assert_eq!(read(r#"{"verdict":"fail","findings":[]}"#), Err(Failure::Declined));
}

#[test]
fn a_defect_worded_like_an_excuse_is_a_finding() {
    let claim = "With mode 000 the server cannot read the file.";
    assert_eq!(
        with_finding(json!({"file": "a.py", "line": 3, "severity": "medium", "claim": claim})).claim,
        claim
    );
}

#[test]
fn severities_take_synonyms_and_an_unknown_one_is_serious() {
    for (word, severity) in [
        (json!("BLOCKER"), Severity::Critical),
        (json!("Major"), Severity::High),
        (json!("low-medium"), Severity::Medium),
        (json!("[P3]"), Severity::Low),
        (json!("nit"), Severity::Note),
        (json!("spicy"), Severity::High),
        (json!(9), Severity::High),
        (Value::Null, Severity::High),
    ] {
        assert_eq!(with_finding(json!({"severity": word, "claim": "x"})).severity, severity, "{word}");
    }
}

#[test]
fn places_are_read_in_their_usual_forms() {
    for (place, line) in [
        (json!({"file": "a.py", "line": "12"}), Some(12)),
        (json!({"Path": "a.py", "line_number": "L12-15"}), Some(12)),
        (json!({"file": "a.py:12"}), Some(12)),
        (json!({"file": "a.py", "lines": [12, 15]}), Some(12)),
        (json!({"file": "a.py", "line": 12.0}), Some(12)),
        (json!({"file": "a.py", "line": -1}), None),
        (json!({"file": "a.py", "line": u64::MAX}), None),
    ] {
        let mut fields = place.clone();
        fields["description"] = "x".into();
        let finding = with_finding(fields);
        assert_eq!((finding.file.as_str(), finding.line), ("a.py", line), "{place}");
    }
}

#[test]
fn a_secret_is_masked_even_where_the_text_is_cut() {
    let token = made_up_token();
    let claim = with_finding(json!({"claim": format!("{} {token} and more", "x".repeat(3975))})).claim;
    assert!(claim.len() <= 4000 && !claim.contains(&token[..12]), "{}", &claim[3950..]);
}

#[test]
fn other_phases_have_their_own_answers() {
    let ruling: RawRuling =
        read_answer(r#"So: {"Ruling": "Confirmed", "reason": "r", "line": null}"#, PROMPT).unwrap();
    assert_eq!((ruling.ruling, ruling.line), (RulingKind::Upheld, None));
    assert_eq!(read_answer::<RawRuling>(PASS, PROMPT), Err(Failure::Unparseable));
    let sound =
        r#"{"ruling": "refuted", "reason": "A guest cannot access the file. The diff is missing no check."}"#;
    assert_eq!(read_answer::<RawRuling>(sound, PROMPT).unwrap().ruling, RulingKind::Refuted);
    let blind = r#"{"ruling": "refuted", "reason": "I cannot see the code."}"#;
    assert_eq!(read_answer::<RawRuling>(blind, PROMPT), Err(Failure::Declined));
    assert_eq!(read_answer::<Summary>(r#"{"summary": "Sound."}"#, PROMPT).unwrap().summary, "Sound.");
    assert_eq!(read_answer(PASS, PROMPT), Ok(DesignAnswer::default()));
    let advice: DesignAnswer =
        read_answer(r#"{"verdict":"pass","findings":[],"Open Decisions":"Who?"}"#, PROMPT).unwrap();
    assert_eq!(advice.counsel.open_decisions, ["Who?"]);
}

#[test]
fn schemas_require_every_property_and_allow_no_other() {
    fn check(schema: &Value) {
        if let Some(properties) = schema["properties"].as_object() {
            assert_eq!(schema["required"], json!(Vec::from_iter(properties.keys())));
            assert_eq!(schema["additionalProperties"], false);
            for property in properties.values() {
                check(property);
            }
        }
        if let Some(items) = schema.get("items") {
            check(items);
        }
    }
    for schema in [ReviewAnswer::schema(), RawRuling::schema(), Summary::schema(), DesignAnswer::schema()] {
        assert!(schema["properties"].is_object());
        check(&schema);
    }
}

#[test]
fn a_design_that_is_objected_to_with_no_finding_is_no_pass() {
    let upheld = r#"{"verdict":"fail","findings":[],"rulings":[{"id":"f0000001","ruling":"upheld"}]}"#;
    assert!(read(upheld).is_ok());
    assert_eq!(read_answer::<DesignAnswer>(upheld, PROMPT), Err(Failure::Declined));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn noise_and_a_passing_answer_never_hide_a_failing_one(
        pieces in prop::collection::vec(r#"[{}\[\]":,\\ \n'é😀a1]{0,6}|"verdict":|\{"a":|\{"a":"|</?think>"#, 0..8),
        places in (0..8usize, 0..8usize),
        kept in 11..=FAIL.len(),
    ) {
        // Before a closing mark, what is cut off before it says `fail` is reasoning about the format.
        let has_reasoning = pieces.iter().any(|piece| piece == "</think>");
        let kept = if has_reasoning { kept.max(r#"{"verdict":"fail"#.len()) } else { kept };
        let mut pieces = pieces;
        pieces.insert(places.0.min(pieces.len()), PASS.into());
        pieces.insert(places.1.min(pieces.len()), FAIL[..kept].into());
        let output = format!("So {}", pieces.concat());
        prop_assert!(read(&output) != Ok(ReviewAnswer::default()), "{output}");
    }

    #[test]
    fn damage_never_makes_a_failing_answer_harmless(at in 0..FAIL.len(), length in 0..12usize, junk in ".{0,3}") {
        let output = [&FAIL[..at], &junk, &FAIL[(at + length).min(FAIL.len())..]].concat();
        prop_assert!(read(&output).map_or(true, |review| review.is_adverse()), "{output}");
    }

    #[test]
    fn any_claim_survives_any_prose(claim in r#"[a-c{}"\\:é😀]{1,30}"#, before in "[^{<\"']{0,30}", after in "[^\"']{0,30}") {
        let answer = json!({"verdict": "fail", "findings": [{"claim": claim, "quote": PASS}]});
        prop_assert_eq!(&read(&format!("{before}{answer}{after}")).unwrap().findings[0].claim, &claim);
    }
}
