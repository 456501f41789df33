//! What the guard must leave alone.

use gainsay::mask::{Masked, Outbound};

use super::Bench;
use super::secrets::Maker;

const LINES: &str = include_str!("ordinary.txt");

#[test]
fn code_that_only_looks_secret_is_not_masked() {
    let bench = Bench::new();
    let changed: Vec<_> = LINES
        .lines()
        .map(|line| (line, bench.add("code", line).0))
        .filter(|(line, shown)| line != shown)
        .collect();
    assert!(changed.is_empty(), "{changed:#?}");
    assert_eq!(bench.add("code", LINES).0, LINES);
    let prompt: String = LINES.lines().map(|line| format!("  12 + {line}\n")).collect();
    let sealed = Outbound::seal(&prompt).unwrap();
    assert_eq!(sealed.as_str().lines().zip(prompt.lines()).find(|(sealed, line)| sealed != line), None);
}

#[test]
fn settings_that_refer_to_secrets_are_not_masked() {
    let text = "password:\n  type: string\n  description: The password\nsecret:\n  secretName: app-tls\n\
                token: ${{ secrets.TOKEN }}\napi_key: null\nexistingSecret: app-credentials\n\
                password: *shared_password\nsecrets:\n  - db_password\nrequire_password: always\n\
                password: Password\nreset_password: Reset password\nsecret_key: # set in production\n";
    assert_eq!(Bench::new().add("values.yml", text).0, text);
}

#[test]
fn certificates_and_public_keys_are_not_masked() {
    let mut maker = Maker::new(20);
    for form in [
        "-----BEGIN CERTIFICATE-----\n{b64}\n{b64}\n{b64}\n{b64}\n{b64}\n-----END CERTIFICATE-----\n",
        "-----BEGIN PUBLIC KEY-----\n{b64}\n{b64}\n-----END PUBLIC KEY-----\n",
        "host_key = \"ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI{b43}\"",
        "publicKey = \"{b43}=\"",
        "STRIPE_KEY = \"pk_live_{a24}\"",
    ] {
        let text = maker.fill(form).text;
        assert_eq!(Bench::new().add("server.txt", &text).0, text);
    }
}

#[test]
fn an_object_id_under_a_loose_name_is_not_masked_elsewhere() {
    let id = Maker::new(21).fill("{h64}").text;
    Bench::new().add("a.py", &format!("key = \"{id}\""));
    assert_eq!(Masked::text(&id).as_str(), id);
}

#[test]
fn ids_digests_paths_and_model_names_are_never_taken_for_random_secrets() {
    let mut maker = Maker::new(22);
    let forms = [
        "{h40}",
        "{h64}",
        "\"{h32}\"",
        "sha256:{h64}",
        "f{h8} s{h8} g{h8} v1.2-3-g{h12}",
        "the token was fixed in {h10}, see {h40}",
        "{h8}-{h4}-{h4}-{h4}-{h12}",
        "reports/{h32}.json",
        "/tmp/.tmp{a6}/gainsay-1234-{h8}-{a6}/repo",
        "/nix/store/{l32}-git-2.47/bin/git",
        "dist/index-{a20}.js",
        "{a24}.png",
        "fixtures/{a24}",
        "claude-3-5-sonnet-20241022 gpt-4o-2024-08-06 us.anthropic.claude-opus-4-1-20250805-v1:0",
        "\"Qwen3-235B-A22B-Instruct-2507-FP8\" ollama:hf.co/unsloth/Qwen2.5-Coder-32B-GGUF:IQ4_XS",
    ];
    for form in forms.repeat(20) {
        let text = maker.fill(form).text;
        assert_eq!(Masked::text(&text).as_str(), text);
    }
}
