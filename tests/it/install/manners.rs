//! Help, completions, the man page, and the generated documents.

use std::path::Path;
use std::process::Stdio;

use crate::support::Sandbox;

const GENERATED: [(&str, &str); 4] = [
    ("settings", "docs/settings.md"),
    ("schema", "docs/settings.schema.json"),
    ("commands", "docs/commands.md"),
    ("report-schema", "docs/report.schema.json"),
];

fn commands(sandbox: &Sandbox) -> Vec<String> {
    let reference = sandbox.gainsay(&["generate", "commands"]).expect(0).stdout;
    reference.lines().filter_map(|line| line.strip_prefix("## gainsay ")).map(Into::into).collect()
}

#[test]
fn generated_documents_are_current() {
    let sandbox = Sandbox::empty();
    for (what, file) in GENERATED {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
        let fresh = sandbox.gainsay(&["generate", what]).expect(0).stdout;
        if std::env::var_os("GAINSAY_REGENERATE").is_some() {
            std::fs::write(&path, &fresh).unwrap();
        }
        assert!(
            std::fs::read_to_string(path).is_ok_and(|saved| saved == fresh),
            "{file} is stale. Run `GAINSAY_REGENERATE=1 cargo test --test it generated_documents`."
        );
    }
}

#[test]
fn every_command_has_examples_completions_and_a_place_in_the_man_page() {
    let sandbox = Sandbox::empty();
    let man = sandbox.gainsay(&["generate", "man"]).expect(0).says("\\-\\-skill\\-only").stdout;
    let scripts = ["bash", "zsh", "fish"]
        .map(|shell| sandbox.gainsay(&["generate", "completions", shell]).expect(0).stdout);
    assert!(commands(&sandbox).contains(&"review".into()));
    for command in commands(&sandbox) {
        sandbox.gainsay(&[&command, "--help"]).expect(0).says(&format!("  gainsay {command}"));
        assert!(man.contains(&format!(".SH \"GAINSAY {}\"", command.to_uppercase())), "{command}");
        assert!(scripts.iter().all(|script| script.contains(&command)), "{command}");
    }
    sandbox.write("completions", &scripts[0]);
    let complete = ". ./completions; COMP_WORDS=(gainsay install --sk); COMP_CWORD=2; _gainsay gainsay --sk install; echo $COMPREPLY";
    assert_eq!(sandbox.sh(&format!("bash -c '{complete}'")).stdout, "--skill-only\n");
}

#[test]
fn version_and_no_color() {
    let sandbox = Sandbox::new();
    assert_eq!(
        sandbox.gainsay(&["--version"]).expect(0).stdout,
        format!("gainsay {}\n", env!("CARGO_PKG_VERSION"))
    );
    sandbox
        .sh("export NO_COLOR=1 CLICOLOR_FORCE=1; gainsay --help; gainsay instal; gainsay doctor")
        .says("'install'")
        .never_says("\x1b");
}

#[test]
fn a_closed_pipe_is_quiet() {
    let sandbox = Sandbox::new();
    for args in [&["--help"][..], &["generate", "man"], &["install", "--dry-run"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            sandbox.command("gainsay").args(args).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success(), "{args:?}");
        assert_eq!(output.stderr, sandbox.gainsay(args).stderr.as_bytes());
    }
}

#[test]
fn an_unknown_setting_gets_a_suggestion() {
    let sandbox = Sandbox::new();
    for (typed, meant) in [
        ("Reviewers = []", "reviewers"),
        ("strict-egress = true", "strict_egress"),
        ("[reviewer.a]\ntoolfree = true", "tool_free"),
    ] {
        sandbox.configure(typed);
        sandbox.gainsay(&["install"]).expect(2).says(&format!("did you mean `{meant}`?"));
    }
}

#[test]
#[ignore = "needs .ci/tools"]
fn a_real_validator_agrees_with_the_schema() {
    let sandbox = Sandbox::empty();
    sandbox.add_real_tools(&["check-jsonschema"]);
    let check = |toml: &str| {
        sandbox.write("c.toml", toml);
        sandbox.sh("gainsay generate schema > s.json && check-jsonschema --schemafile s.json c.toml")
    };
    check("egress = 'cloud+scrub'\nungated = ['wip/**']\n[reviewer.a]\nlocal = true\n").expect(0);
    for wrong in ["egress = 'open'", "quorom = 2", "ungated = 'wip/**'"] {
        check(wrong).expect(1).says("validation errors");
    }
}

#[test]
fn reviews_help_has_the_usual_flags_first_and_the_rare_ones_last() {
    let sandbox = Sandbox::empty();
    sandbox.gainsay(&["review", "-h"]).expect(0).says("--intent").never_says("--synthesize");
    let help = sandbox.gainsay(&["review", "--help"]).expect(0).stdout;
    let places =
        ["--intent", "--format", "--pr", "--design", "--synthesize"].map(|flag| help.find(flag).unwrap());
    assert!(places.is_sorted(), "{help}");
}
