//! Over generated settings files and hooks: two installs equal one, and uninstall restores every byte.

use fastrand::Rng;
use serde::Serialize;
use serde_json::{Value, json};

use super::{ALL_AGENTS, LOCAL};
use crate::support::Sandbox;

const CASES: u64 = 24;

fn pick<T: Clone>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())].clone()
}

fn settings(rng: &mut Rng, file: &str) -> Value {
    let event = if file.contains("gemini") { "BeforeTool" } else { "PreToolUse" };
    let theirs = json!({"matcher": "Bash", "hooks": [{"type": "command", "command": "echo \"é, ] }\""}]});
    let hooks = [
        json!({}),
        json!({event: []}),
        json!({"Stop": [theirs]}),
        json!({event: [theirs, theirs], "Stop": []}),
    ];
    let mut members = vec![("description", json!("z")), ("hooks", pick(rng, &hooks))];
    if !file.contains("codex") {
        members.extend([("permissions", json!({"allow": ["Bash(ls:*)"]})), ("zeta", json!([1.5, null, {}]))]);
    }
    rng.shuffle(&mut members);
    members.truncate(rng.usize(..=members.len()));
    Value::from_iter(members)
}

fn saved(rng: &mut Rng, file: &str, value: &Value) -> String {
    let mut pretty = Vec::new();
    let indent =
        serde_json::ser::PrettyFormatter::with_indent(pick(rng, &["", "  ", "    ", "\t"]).as_bytes());
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut pretty, indent)).unwrap();
    let mut text = if rng.u8(..4) == 0 { value.to_string() } else { String::from_utf8(pretty).unwrap() };
    text = text
        .replace("{}", pick(rng, &["{}", "{ }", "{\n}"]))
        .replace("[]", pick(rng, &["[]", "[ ]", "[\n\n]"]));
    if file.contains("gemini") && rng.bool() {
        text = format!("// mine\n{}", text.replace('\n', pick(rng, &[" // why, }\n", " /* [ */\n"])));
    }
    if value == &json!({}) && rng.bool() {
        text.clear();
    }
    let bom = if file.contains("claude") { pick(rng, &["", "\u{feff}"]) } else { "" };
    let start = pick(rng, &["", "", "\n "]);
    let end = pick(rng, &["", "\n", "\n\n"]);
    format!("{bom}{start}{text}{end}").replace('\n', pick(rng, &["\n", "\r\n"]))
}

/// Writes a file, perhaps behind a link, with one of `modes`.
fn place(rng: &mut Rng, sandbox: &Sandbox, file: &str, content: impl AsRef<[u8]>, modes: &[&str]) {
    sandbox.write(file, content);
    let elsewhere = format!("'{}/{}'", sandbox.home.display(), file.replace('/', "-"));
    let link = if rng.u8(..5) == 0 {
        format!("mv {file} {elsewhere} && ln -s {elsewhere} {file}")
    } else {
        ":".into()
    };
    sandbox.sh(&format!("chmod {} {file} && {link}", pick(rng, modes))).expect(0);
}

fn parsed(sandbox: &Sandbox, file: &str) -> Value {
    let text = sandbox.read(file);
    jsonc_parser::parse_to_serde_value(text.trim_start_matches('\u{feff}'), &Default::default()).unwrap()
}

#[test]
#[expect(clippy::print_stdout, reason = "a failure should show its seed")]
fn two_installs_equal_one_and_uninstall_restores_every_byte() {
    for seed in 0..CASES {
        let rng = &mut Rng::with_seed(seed);
        let sandbox = Sandbox::new();
        let mut originals = Vec::new();
        for file in [LOCAL, ".claude/settings.json", ".codex/hooks.json", ".gemini/settings.json"] {
            if rng.u8(..6) > 0 {
                let value = settings(rng, file);
                let text = saved(rng, file, &value);
                place(rng, &sandbox, file, text, &["644", "600", "664", "444", "755"]);
                originals.push((file, value));
            }
        }
        let lines: [&[u8]; 6] = [b"", b"*.o", b"*.o\n", b"a\r\nb", b"\xef\xbb\xbfa\r\n", b"# caf\xe9\n\n"];
        let toml =
            ["", "quorum = 2", "\u{feff}egress = 'cloud+scrub' # mine\r\n", "[reviewer.a]\nlocal = true\n"];
        let hooks =
            ["#!/bin/sh", "#!/bin/sh\n", "#!/usr/bin/env bash\nexit 0", "#!/usr/bin/env python3\n", "true\n"];
        let others = [
            (".git/info/exclude", pick(rng, &lines), ["644", "600"]),
            ("CLAUDE.md", pick(rng, &lines), ["644", "600"]),
            (".gainsay.toml", pick(rng, &toml[..3]).as_bytes(), ["644", "600"]),
            (".git/gainsay/config.toml", pick(rng, &toml).as_bytes(), ["644", "600"]),
            (".git/hooks/pre-push", pick(rng, &hooks).as_bytes(), ["755", pick(rng, &["700", "644", "555"])]),
        ];
        for (file, content, modes) in others {
            if rng.u8(..3) > 0 {
                place(rng, &sandbox, file, content, &modes);
            }
        }
        if rng.u8(..5) == 0 {
            sandbox.git("config core.hooksPath .githooks");
        }
        let optional = ["--team", "--design-skill", "--egress=local-only", "--ungated=wip/**"];
        let args: Vec<_> = optional.into_iter().filter(|_| rng.bool()).chain([ALL_AGENTS]).collect();
        println!("seed {seed}: {args:?}");

        let before = sandbox.everything();
        sandbox.install(&args).never_says("failed its test").never_says("never reached");
        for (file, original) in
            originals.iter().filter(|(file, _)| args.contains(&"--team") || *file != ".claude/settings.json")
        {
            let event = if file.contains("gemini") { "BeforeTool" } else { "PreToolUse" };
            let mut now = parsed(&sandbox, file);
            let ours = now["hooks"][event].as_array_mut().unwrap().pop().unwrap();
            assert!(ours.to_string().contains("gainsay gate --hook agent"));
            let mut expected = original.clone();
            expected["hooks"][event] =
                original["hooks"][event].as_array().cloned().unwrap_or_default().into();
            assert_eq!(now.to_string(), expected.to_string(), "{file}");
        }
        let once = sandbox.everything();
        sandbox.install(&args).says("Already up to date");
        sandbox.assert_is(&once);
        sandbox.uninstall();
        sandbox.assert_is(&before);
    }
}
