//! What a review sends: the edit and not the file, mechanical changes in few words, and nothing unasked.

use super::*;

fn module(name: usize, functions: usize) -> String {
    let function =
        |n| format!("function step_{name}_{n}(rows) {{\n  return rows.filter((r) => r.size > {n});\n}}\n");
    (0..functions).map(function).collect()
}

/// Lands these files on trunk.
fn start_from(files: impl IntoIterator<Item = (String, String)>) -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, text) in files {
        sandbox.write(path, text);
    }
    sandbox.git("add -A && git commit -qm start && git push -q");
    sandbox
}

/// The one prompt that each reviewer gets.
#[track_caller]
fn prompt(sandbox: &Sandbox) -> String {
    sandbox.review(&[]).expect(0);
    let mut prompts = sandbox.take_prompts();
    assert_eq!(prompts.len(), 2);
    prompts.remove(0).1
}

#[test]
fn an_edit_to_a_large_passed_file_sends_that_edit() {
    let sandbox = Sandbox::new();
    let mut text = module(0, 1000) + "helper_value(1);\n";
    sandbox.write("big.js", &text);
    sandbox.write("helper.js", "function helper_value(x) {\n  return x;\n}\n");
    let minor = json!({"file": "big.js", "severity": "low", "claim": "Odd limit", "quote": "r.size > 500)"});
    review(&sandbox, &failing(&[minor]), "", 0);
    let whole = sandbox.take_prompts()[0].1.len();
    for (from, to) in [("> 7)", ">= 7)"), ("  return rows.filter((r) => r.size > 9);\n", "")] {
        text = text.replace(from, to);
        sandbox.write("big.js", &text);
        let sent = prompt(&sandbox);
        assert!(sent.len() * 10 < whole && sent.contains(from.trim_end()) && sent.contains(to), "{sent}");
    }
    sandbox.write("helper.js", "function helper_value(x, y) {\n  return x + y;\n}\n");
    let sent = prompt(&sandbox);
    assert!(sent.len() * 10 < whole && sent.contains("   helper_value(1);"), "{sent}");
    sandbox.review(&[]).expect(0).says("Odd limit");
    assert_eq!(calls(&sandbox), [""; 0]);

    sandbox.review_by(&[&sandbox.answering("a", PASS), &sandbox.answering("c", PASS)], &[]).expect(0);
    assert!(sandbox.take_prompts()[0].1.contains("step_0_400"));
}

#[test]
fn a_reindent_is_a_remark_and_a_real_edit_among_it_is_a_row() {
    let python = |indent: &str, last: &str| {
        let functions = (0..20).map(|n| format!("def f{n}():\n{indent}return {n}\n"));
        functions.collect::<String>()
            + &format!("def g():\n{indent}if a:\n{indent}{indent}x()\n{last}always()\n")
    };
    let script =
        |indent: &str| format!("{}{indent}run(`a\n{indent}b`);\n", module(1, 20).replace("  ", indent));
    let yaml = |indent: &str| (0..20).map(|n| format!("key{n}:\n{indent}value: {n}\n")).collect::<String>();
    let files = [
        ("a.js", module(0, 60)),
        ("b.js", script("  ")),
        ("c.py", python("    ", "    ")),
        ("d.yml", yaml("  ")),
    ];
    let sandbox = start_from(files.map(|(path, text)| (path.into(), text)));
    sandbox.write("a.js", module(0, 60).replace("  ", "\t").replace('\n', " \r\n").replace("> 7)", "< 7)"));
    sandbox.write("b.js", script("    "));
    sandbox.write("c.py", python("  ", "    "));
    sandbox.write("d.yml", yaml("    "));
    let sent = prompt(&sandbox);
    for wanted in ["r.size < 7", "+     b`);", "+     always()", "+     value: 19", "only white space"] {
        assert!(sent.contains(wanted), "no {wanted:?} in {sent}");
    }
    for unwanted in ["step_0_30", "step_1_5", "+   return 5"] {
        assert!(!sent.contains(unwanted), "{unwanted:?} in {sent}");
    }
}

#[test]
fn moved_code_is_named_and_an_edit_in_it_is_shown() {
    let sandbox = start_from([("old.js".into(), module(0, 300) + &module(1, 400))]);
    sandbox.write("old.js", module(1, 400));
    sandbox.write("new.js", module(0, 300).replace("> 150)", "< 150)"));
    let sent = prompt(&sandbox);
    for wanted in [
        "452 +   return rows.filter((r) => r.size < 150);",
        "452 -   return",
        "from old lines 1-451 of old.js",
    ] {
        assert!(sent.contains(wanted), "no {wanted:?} in {sent}");
    }
    assert!(sent.len() < 8_000, "{sent}");
}

#[test]
fn a_repeated_edit_is_stated_once_and_the_odd_one_out_is_shown() {
    let sandbox = start_from((0..40).map(|n| (format!("m{n:02}.js"), module(n, 40))));
    for n in 0..40 {
        let mut text = format!("// Licensed to all.\n\n{}", module(n, 40).replace("r.size", "r.length"));
        if n == 31 {
            text = text.replace("r.length > 20", "r.length < 20");
        }
        sandbox.write(format!("m{n:02}.js"), text);
    }
    let sent = prompt(&sandbox);
    assert!(
        sent.contains("each \"size\" in the line becomes \"length\"") && sent.contains("r.length < 20"),
        "{sent}"
    );
    assert!(sent.len() < 16_000 && sent.matches("Licensed to all").count() == 4, "{sent}");
}

#[test]
fn no_mix_of_mechanical_changes_hides_a_real_edit() {
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut texts: Vec<_> = (0..6).map(|n| module(n, 60).replace("> ", &format!("> {n}0"))).collect();
        let path = |n: usize| format!("m{n}.js");
        let sandbox = start_from(texts.iter().enumerate().map(|(n, text)| (path(n), text.clone())));
        let whole: usize = texts.iter().map(String::len).sum();

        let mut wanted = Vec::new();
        for (n, text) in texts.iter_mut().enumerate() {
            let limit = format!("> {n}0{})", random.usize(..60));
            let edited = match random.usize(..3) {
                0 => format!("{limit}.slice({n})"),
                1 => limit.replace('>', "<"),
                _ => format!("{limit};\n  forget({n})"),
            };
            *text = text.replace(&limit, &edited);
            wanted.extend(edited.lines().last().map(|line| line.trim().to_owned()));
        }
        for _ in 0..random.usize(1..4) {
            match random.usize(..4) {
                0 => {
                    for text in &mut texts {
                        *text = text.replace("  ", "\t");
                    }
                }
                1 => {
                    for text in &mut texts {
                        *text = text.replace("rows.filter", "rows.some");
                    }
                }
                2 => {
                    for text in &mut texts {
                        *text = text.replace('\n', "\r\n").replace("\r\r", "\r");
                    }
                }
                _ => {
                    let from = &mut texts[random.usize(..3)];
                    let moved =
                        from.split_off(from.len() / 2 + from[from.len() / 2..].find("function").unwrap());
                    texts[random.usize(3..6)] += &moved;
                }
            }
        }
        for (n, text) in texts.iter().enumerate() {
            sandbox.write(path(n), text);
        }

        let sent = prompt(&sandbox);
        for edit in wanted {
            let is_shown = sent.lines().any(|row| row.split(' ').nth(1) == Some("+") && row.contains(&edit));
            assert!(is_shown, "seed {seed}: no added row has {edit:?} in {sent}");
        }
        assert!(sent.len() < 2 * whole, "seed {seed}: nothing was condensed in {sent}");
    }
}

#[test]
fn a_notebooks_outputs_are_left_out_and_its_source_is_not() {
    let printed: Vec<_> = (0..500).map(|n| format!("row {n}\n")).collect();
    let outputs = [json!({"text": printed}), json!({"data": {"image/png": "AAAA".repeat(20_000)}})];
    let notebook = json!({"cells": [{"outputs": outputs, "source": ["plot(kestrel)"]}]});
    let sandbox = Sandbox::new();
    sandbox.write("study.ipynb", format!("{notebook:#}"));
    let sent = prompt(&sandbox);
    assert!(sent.contains("plot(kestrel)") && sent.len() < 6_000, "{sent}");
    let hiding = format!("{notebook:#}")
        .replace("\"row 250\\n\",", "\"\"]}], \"source\": [\"heron()\"], \"x\": [{\"y\": [");
    sandbox.write("study.ipynb", hiding);
    assert!(prompt(&sandbox).contains("heron()"));
}

#[test]
fn a_large_change_to_what_trunk_marks_as_generated_is_described() {
    let header = "// Code generated by a tool. DO NOT EDIT.\n";
    let attributes =
        "gen/** linguist-generated\ngen/ours.js -linguist-generated\n*.lock linguist-generated=true\n";
    let files =
        [(".gitattributes", attributes), ("marked.js", header), ("small.js", header), ("plain.js", "\n")];
    let sandbox = start_from(files.map(|(path, text)| (path.into(), text.into())));
    for (n, path) in
        ["gen/api.js", "gen/ours.js", "marked.js", "plain.js", "Cargo.lock"].into_iter().enumerate()
    {
        sandbox.write(path, format!("{header}{}", module(n, 400)));
    }
    sandbox.write("small.js", format!("{header}edited();\n"));
    let coverage = sandbox.review(&["--format", "json"]).expect(0).json()["coverage"].clone();
    assert_eq!(coverage["reviewed"], json!(["Cargo.lock", "gen/ours.js", "plain.js", "small.js"]));
    assert_eq!(coverage["unreviewed"].as_array().unwrap().len(), 2);
}

#[test]
fn more_tokens_than_the_budget_need_a_yes() {
    let sandbox = Sandbox::new();
    sandbox.configure("token_budget = 10000\n");
    sandbox.write("a.js", module(0, 400));
    sandbox.review(&[]).expect(2).says("10000 tokens").says("`gainsay review --yes`");
    assert_eq!(calls(&sandbox), [""; 0]);
    sandbox.review(&["--yes"]).expect(0);
}
