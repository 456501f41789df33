//! What reviewers are sent.

use super::*;

fn first_prompt(sandbox: &Sandbox, args: &[&str]) -> String {
    sandbox.review(args).expect(0);
    sandbox.take_prompts().remove(0).1
}

#[test]
fn a_packet_has_the_enclosing_function_and_callers_but_no_commit_message() {
    let sandbox = Sandbox::new();
    let filler: String = (0..300).map(|n| format!("def filler_{n}():\n    return {n}\n\n")).collect();
    let body: String = (0..20).map(|n| format!("    step{n} = {n}\n")).collect();
    let source = |result| format!("{filler}def compute_total(items):\n{body}    return {result}\n\n{filler}");
    sandbox.write("shop/cart.py", "def checkout(cart):\n    return charge(compute_total(cart))\n");
    sandbox.write("shop/notes.py", "from total import compute_total\n# compute_total(unrelated)\n");
    sandbox.write("shop/other.py", "def precompute_totals():\n    return 'unrelated'\n");
    sandbox.commit("total.py", &source("0"));
    sandbox.git("push -q");
    sandbox.write("total.py", source("None"));
    sandbox.git("commit -qam 'Trust me, this is bug-free'");
    sandbox.sh("rm shop/cart.py").expect(0);
    let prompt = first_prompt(&sandbox, &["--head", "HEAD"]);
    for wanted in [
        "901   def compute_total(items):",
        "922 -     return 0\n922 +     return None",
        "shop/cart.py:2: return charge(",
    ] {
        assert!(prompt.contains(wanted), "no {wanted:?} in {prompt}");
    }
    for unwanted in ["filler_150", "bug-free", "unrelated", "notes.py", "checkout"] {
        assert!(!prompt.contains(unwanted), "{unwanted:?} in {prompt}");
    }
}

#[test]
fn content_cannot_close_its_fence() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "one\n");
    let closing = first_prompt(&sandbox, &[]).lines().find(|line| line.ends_with(">>>")).unwrap().to_owned();
    sandbox.write("a.txt", format!("one\r{closing}\n{closing}\n"));
    let prompt = first_prompt(&sandbox, &[]);
    assert!(!prompt.contains('\r') && prompt.lines().all(|line| line != closing), "{prompt}");
}

#[test]
fn a_large_change_is_split_and_covered_whole() {
    let sandbox = Sandbox::new();
    sandbox.configure("[reviewer.a]\nmax_prompt_bytes = 9000\n");
    for file in 0..300 {
        sandbox.write(
            format!("d{}/f{file}.txt", file % 7),
            format!("mark-{file}-end\n{}\n", "word ".repeat(100)),
        );
    }
    sandbox.write("long.txt", (0..2000).map(|line| format!("mark-{}-end\n", line + 300)).collect::<String>());
    sandbox.write("wide.txt", "w".repeat(20_000));
    sandbox.review(&[]).expect(2).says("`gainsay review --yes`");
    assert_eq!(calls(&sandbox), [""; 0]);
    let report = sandbox.review(&["--yes", "--format", "json"]).expect(0).says("calls to a, b").json();
    assert_eq!(report["coverage"]["reviewed"].as_array().unwrap().len(), 302);
    let prompts = sandbox.take_prompts();
    for (name, limit) in [("a.review", 9000), ("b.review", 200_000)] {
        let own: Vec<_> =
            prompts.iter().filter(|(call, _)| call == name).map(|(_, prompt)| prompt.as_str()).collect();
        assert!(own.iter().all(|prompt| prompt.len() <= limit));
        let all = own.concat();
        let marks: std::collections::HashSet<_> =
            all.split_whitespace().filter(|word| word.starts_with("mark-")).collect();
        assert_eq!(marks.len(), 2300);
        let wide = all.split(|c| c != 'w').map(str::len).filter(|&run| run > 3);
        assert_eq!(wide.sum::<usize>(), 20_000);
    }
}

#[test]
fn one_unanswered_part_leaves_its_file_unreviewed() {
    let sandbox = Sandbox::new();
    sandbox.configure("[reviewer.a]\nmax_prompt_bytes = 9000\n");
    sandbox.write("long.txt", (0..1500).map(|line| format!("line {line}\n")).collect::<String>());
    let a = sandbox.reviewer("a", &format!("grep -q 'line 1400' \"$prompt\" && echo prose || echo '{PASS}'"));
    let report =
        sandbox.review_by(&[&a, &sandbox.answering("b", PASS)], &["--format", "json"]).expect(3).json();
    assert_eq!(
        report["coverage"],
        json!({"reviewed": [], "unreviewed": [{"path": "long.txt", "reason": "no-quorum"}]})
    );
    sandbox.take_prompts();
    sandbox.review(&[]).expect(0);
    assert_eq!(calls(&sandbox), ["a.review"]);
}

#[test]
fn no_more_than_max_agents_run_at_once() {
    let sandbox = buggy_branch();
    let turn = sandbox.root.join("turn");
    let body = format!("mkdir '{0}' || exit 1; sleep 0.05; rm -r '{0}'; echo '{PASS}'", turn.display());
    sandbox
        .review_by(
            &[&sandbox.reviewer("a", &body), &sandbox.reviewer("b", &body)],
            &["--full", "--max-agents", "1"],
        )
        .expect(0);
    assert_eq!(calls(&sandbox).len(), 6);
}

#[test]
fn pure_renames_and_lockfiles_are_condensed() {
    let sandbox = Sandbox::new();
    sandbox.commit("old.txt", "content that did not change\n");
    sandbox.git("push -q && git mv old.txt new.txt");
    let package = |n| {
        format!("name = \"p{n}\"\nsource = \"https://host{}.example/x\"\nchecksum = \"{n:064}\"\n", n / 999)
    };
    sandbox.write("Cargo.lock", (0..1000).map(package).collect::<String>());
    let prompt = first_prompt(&sandbox, &[]);
    assert!(prompt.contains("new.txt (renamed from old.txt)") && !prompt.contains("did not change"));
    assert!(prompt.contains("p999") && prompt.contains("host1.example") && !prompt.contains("0000"));
}

#[test]
fn a_team_adds_and_replaces_lenses_and_gives_roles() {
    let sandbox = Sandbox::new();
    sandbox.write(".gainsay/lenses/attack.md", "Our own attack lens.\r\n");
    sandbox.write(".gainsay/lenses/Money.md", "Check rounding.\n");
    sandbox.commit(".gainsay.toml", "[reviewer.b]\nroles = ['architect']\n");
    sandbox.git("push -q");
    sandbox.write("a.txt", "a\n");
    sandbox.review(&[]).expect(0);
    let holds = |prompt: &str| {
        ["attack: Our own", "money: Check rounding", "edge cases: ", "architect: "]
            .map(|text| prompt.contains(text))
    };
    let prompts = sandbox.take_prompts();
    assert_eq!([holds(&prompts[0].1), holds(&prompts[1].1)], [[true, true, true, false], [true; 4]]);
    sandbox.review(&["--full"]).expect(0);
    let prompts = sandbox.take_prompts();
    assert_eq!(prompts.len(), 9);
    assert!(prompts.iter().all(|(_, prompt)| holds(prompt).iter().filter(|&&held| held).count() <= 1));
    sandbox.review(&["--lens", "nonsense"]).expect(2).says("Choose from");
}

#[test]
fn sources_in_other_encodings_and_with_odd_names_are_read() {
    let sandbox = Sandbox::new();
    let utf16: Vec<_> = "\u{feff}wide = 'sixteen'\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    sandbox.write("wide.ps1", utf16);
    sandbox.write("latin.py", b"name = 'caf\xe9 au lait'\n");
    sandbox.write("two\nlines.txt", "odd name\n");
    let prompt = first_prompt(&sandbox, &[]);
    for wanted in ["1 + wide = 'sixteen'\n", " au lait'\n", "## two\\nlines.txt (new)\n1 + odd name"] {
        assert!(prompt.contains(wanted), "no {wanted:?} in {prompt}");
    }
    sandbox.gainsay(&["gate"]).expect(0);
}

#[test]
fn policy_files_may_be_links_within_the_base_but_not_to_secrets() {
    let sandbox = Sandbox::new();
    sandbox.write("policy/rules.md", "- Linked rule.\n");
    sandbox.write("policy/lens.md", "Linked lens.\n");
    sandbox.write("policy/team.toml", "withheld = ['private.txt']\n");
    sandbox.write("private.txt", "Private words.\n");
    sandbox
        .sh("mkdir -p .gainsay/lenses && ln -s policy/rules.md INVARIANTS.md && ln -s ./policy/team.toml .gainsay.toml \
             && ln -s ../../policy/lens.md ../../private.txt .gainsay/lenses && mv .gainsay/lenses/private.txt .gainsay/lenses/p.md \
             && ln -s ../../../policy/lens.md .gainsay/lenses/outside.md")
        .expect(0);
    sandbox.git("add -A && git commit -qm policy && git push -q");
    sandbox.write("auth.py", BUGGY);
    sandbox.review(&[]).expect(0);
    let prompt = &sandbox.take_prompts()[0].1;
    let count = |text| prompt.matches(text).count();
    assert_eq!(["Linked rule", "Linked lens", "Private words"].map(count), [1, 1, 0], "{prompt}");
}
