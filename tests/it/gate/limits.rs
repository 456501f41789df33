//! Input that is huge, deep or damaged ends as 0 or 2, and a landing in it never passes.

use super::corpus::{cases, fixture};
use super::on_feature;

#[test]
fn deep_nesting_is_judged_by_its_words() {
    let sandbox = on_feature();
    let shapes = [
        ("( ", " )"),
        ("$(", ")"),
        ("\"$(", ")\""),
        ("{ ", "; }"),
        ("<(", ")"),
        ("${a:-", "}"),
        ("$((1+", "))"),
        ("[[ ( ", " ) ]]"),
        ("if true; then ", "; fi"),
        ("eval ", ""),
        ("sudo ", ""),
        ("env ", ""),
        ("true && ", ""),
        ("cat | ", ""),
        ("! ", ""),
    ];
    for (open, close) in shapes {
        let nest = |inner: &str| format!("{}{inner}{}", open.repeat(30_000), close.repeat(30_000));
        assert_eq!(sandbox.hook(&nest("$(git push)")).code, 2, "{open}");
        assert_eq!(sandbox.hook(&nest("ls")).code, 0, "{open}");
    }
}

#[test]
fn what_the_parser_drops_at_moderate_depth_is_still_seen() {
    let sandbox = on_feature();
    for depth in [1, 5, 9, 20, 60] {
        for (open, close) in
            [("${a:-", "}"), ("\"${a:-", "}\""), ("$(echo ", ")"), ("${a/x/", "}"), ("$((1+", "))")]
        {
            let line = format!("echo {}$(git push){}", open.repeat(depth), close.repeat(depth));
            assert_eq!(sandbox.hook(&line).code, 2, "{depth} of {open}");
        }
    }
    sandbox.hook(r"echo `echo \`echo \\\`git push\\\`\``").expect(2);
}

#[test]
fn a_line_that_would_never_end_does() {
    let sandbox = on_feature();
    let doubling = format!("a=x; {}", "a=$a$a; ".repeat(60));
    let choices = "if a; then x=${x}1; else x=${x}2; fi; ".repeat(200);
    for endless in
        ["f() { f | f & }; f;", "while true; do :; done;", "a='eval $a'; eval $a;", &doubling, &choices]
    {
        sandbox.hook(&format!("{endless} ls")).expect(0);
        sandbox.hook(&format!("{endless} git push")).expect(2);
    }
}

#[test]
fn a_large_heredoc_is_still_read_as_one() {
    let sandbox = on_feature();
    let body = "then git push, it's $HOME (really\n".repeat(32_000);
    for delimiter in ["'EOF'", "EOF"] {
        let line = format!("cat > notes.md <<{delimiter}\n{body}EOF\n");
        sandbox.hook(&line).expect(0);
        sandbox.hook(&format!("{line}git push")).expect(2).says("has not been reviewed");
    }
}

#[test]
fn damaged_input_blocks_with_a_reason() {
    let sandbox = on_feature();
    let send = |input: &[u8]| sandbox.gainsay_with_input(&["gate", "--hook", "agent"], input);
    for input in
        [&b""[..], b"{\"tool_input\":{\"command\":\"git pu", b"\xff\xfe\x00", b"[]", &[b'['; 100_000]]
    {
        send(input).expect(2).says("JSON");
    }
    send(b"\xef\xbb\xbf{\"tool_input\":{\"command\":\"echo \xff\"}}\r\n").expect(0);
    send(b"{\"tool_input\":{\"command\":\"echo \xff; git push\"}}").expect(2).says("has not been reviewed");
    sandbox.sh("gainsay gate --hook agent <&-").expect(2).says("gainsay:");
    sandbox.sh("echo '{\"command\":\"git push\"}' | gainsay gate --hook agent >&- 2>&-").expect(2);
}

/// Lines of the corpus, cut and spliced. `GAINSAY_FUZZ_SECONDS` keeps it going with new seeds.
#[test]
fn mutated_lines_never_upset_the_gate() {
    const PIECES: &str = "$( ) ` \" ' \\ ${ } {  (( )) [[ ]] << <<< | & ; \n # $@ * ~ é \u{e000} \0 -- - : = .. @{ ^ eval shift";
    let seconds = std::env::var("GAINSAY_FUZZ_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let sandbox = fixture();
    let start = std::time::Instant::now();
    let lines: Vec<Vec<char>> =
        cases("commands.jsonl").iter().map(|case| case.command.chars().collect()).collect();
    let pieces: Vec<_> = PIECES.split(' ').collect();
    let mut faults = Vec::new();
    let mut seed = 0;
    while seed < 300 || start.elapsed().as_secs() < seconds {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut line = random.choice(&lines).unwrap().clone();
        for _ in 0..random.usize(1..5) {
            let at = random.usize(..=line.len());
            let other = random.choice(&lines).unwrap();
            let end = (at + random.usize(..4) * random.usize(..4)).min(line.len());
            let new: Vec<char> = match random.u8(..3) {
                0 => other[random.usize(..other.len())..].into(),
                _ => random.choice(&pieces).unwrap().chars().collect(),
            };
            line.splice(at..end, new);
        }
        let line = String::from_iter(line);
        let mut payload = serde_json::json!({"cwd": sandbox.repo, "tool_input": {"command": line}})
            .to_string()
            .into_bytes();
        if random.u8(..10) == 0 {
            payload.insert(random.usize(payload.len() / 2..payload.len()), random.u8(..));
        }
        let ran = sandbox.gainsay_with_input(&["gate", "--hook", "agent"], payload);
        let is_sound = (ran.code == 0 && ran.stderr.is_empty()) || (ran.code == 2 && !ran.stderr.is_empty());
        if !is_sound
            || !ran.stdout.is_empty()
            || ran.stderr.contains("internal error")
            || ran.stderr.contains("no answer")
        {
            faults.push((line, ran));
        }
        seed += 1;
    }
    assert!(faults.is_empty(), "in {seed} runs: {faults:#?}");
    std::io::Write::write_all(&mut std::io::stderr(), format!("{seed} mutated payloads\n").as_bytes())
        .unwrap();
}
