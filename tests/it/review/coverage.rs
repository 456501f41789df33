//! The four classes of file, and that nothing counts as read which was not shown.

use std::collections::BTreeMap;

use super::*;

const PROGRAM: &[u8] = b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0";
const DATA: &[u8] = b"PK\x03\x04\0\0\0\0\0\0\0\0";

/// A line of text in one of the ways that real files have them.
fn line(random: &mut fastrand::Rng, is_lockfile: bool) -> Vec<u8> {
    let number = random.u32(..40);
    let text: Vec<u8> = match random.u8(..if is_lockfile { 3 } else { 12 }) {
        0 if is_lockfile => format!("checksum = \"{}\"", format!("{number:02}").repeat(32)).into(),
        0..3 => format!("name = \"object-hash-{number}\"").into(),
        3 => [b"caf", &[0x80 + number as u8][..], b" = 1"].concat(),
        4 => format!("def step_{number}():").into(),
        5 => format!("\tvalue =  {number} ").into(),
        6 => format!("red = '\x1b[3{number}m\0'").into(),
        7 => format!("{} é\u{fffd}", "long ".repeat(200 + number as usize)).into(),
        8 => "\u{b}".into(),
        9 => Vec::new(),
        _ => format!("    total += {number}").into(),
    };
    [text, if random.u8(..12) == 0 { b"\r\n".into() } else { b"\n".into() }].concat()
}

/// A file before and after a few edits.
fn text_file(random: &mut fastrand::Rng, is_lockfile: bool) -> [Vec<u8>; 2] {
    let old: Vec<_> = (0..random.usize(1..150)).map(|_| line(random, is_lockfile)).collect();
    let mut new = old.clone();
    for _ in 0..random.usize(1..8) {
        let at = random.usize(..new.len());
        let removed = at..new.len().min(at + random.usize(..3));
        new.splice(removed, (0..random.usize(1..3)).map(|_| line(random, is_lockfile)).collect::<Vec<_>>());
    }
    let mut new = [b"start\n".into(), new.concat()].concat();
    new.truncate(new.len() - usize::from(random.u8(..4) == 0));
    [[b"start\n".into(), old.concat()].concat(), new]
}

/// The bytes that a row of a prompt stands for, by the rules that the docs name.
fn unspelled(row: &str) -> Vec<u8> {
    let row = row.trim_end_matches(" ⟨differs in what is masked, escaped or left out⟩");
    let ends = [(" ⟨CRLF⟩", "\r\n"), (" ⟨no line end⟩", ""), ("", "\n")];
    let (text, end) =
        ends.into_iter().find_map(|(remark, end)| Some((row.strip_suffix(remark)?, end))).unwrap();
    let escapes = [("\\u{1b}", "\x1b"), ("\\u{0}", "\0"), ("\\u{b}", "\u{b}"), ("\\r", "\r")];
    let text = escapes.iter().fold(text.to_owned(), |text, (spelled, real)| text.replace(spelled, real));
    let mut pieces = text.split('\u{fffd}');
    let mut bytes: Vec<u8> = pieces.next().unwrap().into();
    for piece in pieces {
        bytes.push(u8::from_str_radix(&piece[..2], 16).unwrap());
        bytes.extend(piece[2..].bytes());
    }
    [bytes, end.into()].concat()
}

fn without_checksum(line: &[u8]) -> Vec<u8> {
    match line.strip_prefix(b"checksum = \"") {
        Some(rest) if rest.len() > 64 => ["checksum = \"…".as_bytes(), &rest[64..]].concat(),
        _ => line.into(),
    }
}

/// What a reader who has the old file and these prompts would take the new file to be.
fn rebuilt(path: &str, old: &[u8], prompts: &[String]) -> Vec<Vec<u8>> {
    let mut old: BTreeMap<_, _> =
        (1..).zip(old.split_inclusive(|&byte| byte == b'\n').map(without_checksum)).collect();
    let mut added = BTreeMap::new();
    let sections = prompts.iter().flat_map(|prompt| prompt.split("\n## "));
    for section in sections.filter(|section| section.starts_with(path)) {
        for row in section.split('\n').take_while(|row| !row.starts_with("UNTRUSTED")) {
            let Some((Ok(number), rest)) =
                row.split_once(' ').map(|(number, rest)| (number.parse::<usize>(), rest))
            else {
                continue;
            };
            match rest.split_at(2) {
                ("- ", text) => assert_eq!(old.remove(&number), Some(unspelled(text)), "{path}:{number}"),
                ("+ ", text) => drop(added.insert(number, unspelled(text))),
                _ => {}
            }
        }
    }
    let mut kept = old.into_values();
    (1..).map_while(|number| added.remove(&number).or_else(|| kept.next())).collect()
}

#[test]
fn each_changed_byte_of_a_reviewed_file_is_in_a_prompt_or_left_out_by_a_named_rule() {
    for seed in 0..6 {
        let mut random = fastrand::Rng::with_seed(seed);
        let sandbox = Sandbox::new();
        sandbox
            .configure("withheld = ['private.*']\nprescan = false\n[reviewer.a]\nmax_prompt_bytes = 12000\n");
        let mut texts = BTreeMap::new();
        for (folder, name) in ["a.py", "b.c", "c.txt", "small.min.js", "text.png", "Cargo.lock"]
            .repeat(3)
            .into_iter()
            .enumerate()
        {
            let mut sides = text_file(&mut random, name == "Cargo.lock");
            if name == "small.min.js" {
                for side in &mut sides {
                    side.truncate(2000);
                }
            }
            texts.insert(format!("d{folder:02}/{name}"), sides);
        }
        let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:ab12\nsize 9\n";
        let large = "a();".repeat(5000);
        let others: [(&str, &[u8], &str); 6] = [
            ("app.min.js", large.as_bytes(), "generated"),
            ("data.zip", DATA, "binary"),
            ("logo.png", DATA, "exempt"),
            ("model.bin", pointer.as_bytes(), "lfs-pointer"),
            ("private.txt", b"kestrel\n", "withheld"),
            ("tool", PROGRAM, "program"),
        ];
        for (path, [old, _]) in &texts {
            sandbox.write(path, old);
        }
        sandbox.git("add -A && git commit -qm old && git push -q");
        for (path, [_, new]) in &texts {
            sandbox.write(path, new);
        }
        for (path, content, _) in &others {
            sandbox.write(path, content);
        }

        let coverage = sandbox.review(&["--yes", "--format", "json"]).expect(3).json()["coverage"].clone();
        texts.retain(|_, [old, new]| old != new);
        assert_eq!(coverage["reviewed"], json!(texts.keys().collect::<Vec<_>>()));
        let unreviewed = coverage["unreviewed"]
            .as_array()
            .unwrap()
            .iter()
            .map(|file| json!([file["path"], file["reason"]]));
        assert_eq!(unreviewed.collect::<Value>(), json!(others.map(|(path, _, reason)| [path, reason])));
        let prompts = sandbox.take_prompts();
        for name in ["a.review", "b.review"] {
            let own: Vec<_> =
                prompts.iter().filter(|(call, _)| call == name).map(|(_, prompt)| prompt.clone()).collect();
            for (path, [old, new]) in &texts {
                let lines: Vec<_> =
                    new.split_inclusive(|&byte| byte == b'\n').map(without_checksum).collect();
                assert!(rebuilt(path, old, &own) == lines, "seed {seed}: {name} was not shown all of {path}");
            }
            for (path, _, reason) in others {
                assert_eq!(own.concat().contains(path), reason != "exempt", "{path}");
            }
            assert!(!own.concat().contains("kestrel"));
        }
    }
}

#[test]
fn a_file_has_the_same_verdict_alone_or_beside_a_text_edit() {
    let padded = [b"import os\n", DATA].concat();
    for (path, content, verdict) in [
        ("data.zip", DATA, "pass"),
        ("tool", PROGRAM, "inconclusive"),
        ("tool.png", PROGRAM, "inconclusive"),
        ("lib/z.so.1", DATA, "inconclusive"),
        ("plugin.jar", DATA, "inconclusive"),
        ("padded.py", &padded[..], "inconclusive"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(path, content);
        assert_eq!(sandbox.review(&["--format", "json"]).json()["verdict"], verdict, "{path}");
        sandbox.write("README.md", "# Demo.\n");
        assert_eq!(sandbox.review(&["--format", "json"]).json()["verdict"], verdict, "{path}");
    }
}

#[test]
fn a_program_passes_when_a_person_waives_that_content() {
    let sandbox = Sandbox::new();
    sandbox.write("tool", PROGRAM);
    let report = sandbox.review(&["--format", "json"]).expect(3).json();
    assert_eq!(calls(&sandbox), [""; 0]);
    let id = report["coverage"]["unreviewed"][0]["id"].as_str().unwrap();
    assert!(report["next"].to_string().contains(&format!("`gainsay waive {id} --reason TEXT`")));
    sandbox.gainsay(&["waive", id, "--reason", "built by us"]).expect(0).says("now pass");
    sandbox.gainsay(&["gate"]).expect(0);
    sandbox.write("README.md", "# Demo.\n");
    sandbox.review(&[]).expect(0).says("built by us");
    sandbox.write("tool", [PROGRAM, b"more"].concat());
    sandbox.review(&[]).expect(3);
}

#[test]
fn a_finding_on_a_described_file_blocks_until_that_file_is_replaced_or_gone() {
    let sandbox = buggy_branch();
    sandbox.write("data.zip", DATA);
    let finding =
        json!({"file": "data.zip", "severity": "high", "claim": "An archive of unknown origin is added"});
    review(&sandbox, &failing(&[finding]), &ruling("upheld"), 1);
    let rebuilt = fixed("data.zip", "binary data");
    sandbox.write("notes.txt", "more\n");
    review(&sandbox, PASS, &rebuilt, 1);
    sandbox.write("data.zip", [DATA, b"ours"].concat());
    review(&sandbox, PASS, &rebuilt, 0);
    sandbox.write("data.zip", DATA);
    review(&sandbox, PASS, &rebuilt, 1);
    sandbox.sh("rm data.zip").expect(0);
    review(&sandbox, PASS, &ruling("upheld"), 0);
}

#[test]
fn an_edit_that_the_eye_would_miss_is_spelled_out() {
    let sandbox = Sandbox::new();
    let entry = |digit: &str| {
        format!("[[package]]\nname = \"kestrel\"\nversion = \"1\"\nchecksum = \"{}\"\n", digit.repeat(64))
    };
    sandbox.write("Cargo.lock", entry("1"));
    sandbox.commit("run.sh", "#!/bin/sh\n");
    sandbox.git("push -q");
    sandbox.write("Cargo.lock", entry("2"));
    sandbox.write("run.sh", "\u{feff}#!/bin/sh\n");
    sandbox.review(&[]).expect(0);
    let prompt = &sandbox.take_prompts()[0].1;
    for wanted in ["kestrel", "checksum = \"…\" ⟨differs in", "run.sh (now in UTF-8 with a byte order mark)"]
    {
        assert!(prompt.contains(wanted), "no {wanted:?} in {prompt}");
    }
}
