//! How time and memory grow with lines, findings and commits, and what happens at the limits.

use crate::harness::{Bench, Row};

pub fn measure() {
    let bench = Bench::new(None);
    let write = |path: &str, text: String| std::fs::write(bench.repo.join(path), text).unwrap();
    let code =
        |lines: usize| (0..lines).map(|n| format!("total_{n} = compute(rows, {n})\n")).collect::<String>();

    for (name, lines) in [("review of 2,000 new lines", 2_000), ("review of 20,000 new lines", 20_000)] {
        write("new.py", code(lines));
        bench.compare(&[bench.review(name, "--yes")]);
    }

    write("new.py", code(2_000));
    for (name, count) in
        [("review with 20 findings from each", 20), ("review with 200 findings from each", 200)]
    {
        let finding = |n| serde_json::json!({"file": "new.py", "line": n * 10 + 1, "severity": "high", "claim": format!("total_{n} overflows")});
        write(
            "../answer",
            serde_json::json!({"verdict": "fail", "findings": (0..count).map(finding).collect::<Vec<_>>()})
                .to_string(),
        );
        let answer = bench.repo.join("../answer");
        let panel = format!("review --reviewer 'a=cat {0}' --reviewer 'b=cat {0}'", answer.display());
        bench.compare(&[Row { exit: 1, before: "rm -rf .git/gainsay/*/", ..bench.gainsay(name, &panel) }]);
    }
    bench.sh("rm new.py");

    for (name, more) in [("review of 20 commits", 20), ("review of 200 commits", 180)] {
        bench.sh(&format!("for n in $(seq {more}); do echo \"step = $n\" >> log.py; git add log.py; git commit -qm \"Step $n\"; done"));
        bench.compare(&[bench.review(name, "")]);
    }
    bench.sh("git reset -q --hard origin/main");

    write("wide.txt", "some words, 12; ".repeat(10 << 16));
    bench.compare(&[bench.review("review of a 10 MB line", "--yes")]);
    write("wide.txt", "select 1 from t;\n".repeat(12 << 20));
    bench.compare(&[
        Row { exit: 3, ..bench.review("review beside a 200 MB file", "") },
        Row { exit: 2, ..bench.gainsay("bare gate beside a 200 MB file", "gate") },
    ]);
    bench.sh("rm wide.txt; echo more >> part0/module0.py");
    bench.compare(&[Row {
        exit: 3,
        ..bench.gainsay("review by two that print without end", "review --reviewer a=yes --reviewer b=yes")
    }]);
}
