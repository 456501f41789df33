//! Layer 0, the settings and waivers.

use gainsay::change::Content;
use gainsay::guard::recorded_refusal;
use gainsay::store::Store;

use super::secrets::Maker;
use super::{Bench, places};

/// Nothing that layer 1 would notice.
const PLAIN_ENV: &str = "# local\nREGION=lighthouse\nOWNER=marigold\n";

fn shows(files: &[gainsay::change::FileChange], word: &str) -> bool {
    format!("{files:?}").contains(word)
}

#[test]
fn secret_files_are_known_by_name_in_any_folder_and_case() {
    let secret = ".env .ENV a/b/.env.local .env.production.local .env-prod .env.bak .env~ prod.env .dev.vars \
                  .dev.vars.staging id_rsa ssh/ID_ED25519 id_rsa_work server.pem tls/server.key ca.key ca-key.pem \
                  a.p12 a.pfx release.keystore .netrc .pgpass .git-credentials home/.aws/credentials \
                  terraform.tfstate terraform.tfstate.backup credentials.json";
    let plain = ".env.example .ENV.SAMPLE .env.local.template example.env .dev.vars.example .env.d.ts .env.gpg \
                 .envrc .environment env.py id_rsa.pub id_rsa_test.go cert.pem fullchain.pem public.key \
                 debug.keystore credentials.py aws/credentials keyboard.rs .env/bin/activate";
    let bench = Bench::new();
    for path in secret.split_whitespace() {
        let (shown, screening) = bench.add(path, PLAIN_ENV);
        assert_eq!((&*shown, places(&screening.refusals)), ("", vec![format!("{path} (secret-file)")]));
        assert_eq!(bench.guard.source(path, PLAIN_ENV).unwrap(), None);
    }
    for path in plain.split_whitespace() {
        assert_eq!(bench.add(path, PLAIN_ENV).0, PLAIN_ENV, "{path}");
    }
}

#[test]
fn a_pem_file_that_holds_only_certificates_is_reviewed() {
    let certificate =
        Maker::new(30).fill("-----BEGIN CERTIFICATE-----\n{b64}\n-----END CERTIFICATE-----\n").text;
    assert_eq!(Bench::new().add("server.pem", &certificate).0, certificate);
}

/// A repository whose trunk has a `.env`.
fn with_tracked_env() -> Bench {
    let bench = Bench::new();
    bench.sandbox.commit(".env", PLAIN_ENV);
    bench.sandbox.git("push -q");
    bench
}

#[test]
fn a_deleted_secret_file_is_withheld_and_not_refused() {
    let bench = with_tracked_env();
    bench.sandbox.git("rm -q .env");
    let (files, screening) = bench.screen();
    assert_eq!(files[0].old.as_ref().unwrap().content, Content::Withheld);
    assert!(screening.refusals.is_empty() && files[0].hunks.is_empty());
}

#[test]
fn a_renamed_or_copied_secret_file_is_withheld_and_publishes_nothing_new() {
    for (step, path) in [
        ("git mv .env notes.txt", "notes.txt"),
        ("git mv .env notes.txt && echo MORE=1 >> notes.txt", "notes.txt"),
        ("git mv .env .env.example", ".env.example"),
        ("cp .env notes.txt", "notes.txt"),
        ("cp .env README.md", "README.md"),
        ("{ echo 'My setup:'; cat .env; } > notes.txt", "notes.txt"),
    ] {
        let bench = with_tracked_env();
        bench.sandbox.sh(step).expect(0);
        let (files, screening) = bench.screen();
        assert_eq!(screening.refusals, [], "{step}");
        assert!(!shows(&files, "marigold"), "{step}");
        assert_eq!(bench.guard.source(path, PLAIN_ENV).unwrap(), None);
        bench.sandbox.git("add -A && git commit -qm copy");
        assert_eq!(bench.history(), [], "{step}");
    }
}

#[test]
fn turning_a_secret_file_into_a_template_is_reviewed_without_its_old_values() {
    let bench = with_tracked_env();
    bench.sandbox.git("mv .env .env.example");
    bench.sandbox.write(".env.example", PLAIN_ENV.replace("marigold", ""));
    let (files, screening) = bench.screen();
    assert!(screening.refusals.is_empty() && !shows(&files, "marigold"));
    assert!(files[0].adds_line(2) && files[0].new_text().ends_with("OWNER=\n"));
}

#[test]
fn a_copy_of_an_ignored_env_is_known_by_its_size_and_form() {
    let bench = Bench::new();
    bench.sandbox.write(".gitignore", ".env\n");
    for path in [".env", ".env.example", "settings.txt"] {
        bench.sandbox.write(path, PLAIN_ENV);
    }
    bench.sandbox.write("same-size.txt", "x".repeat(PLAIN_ENV.len()));
    assert_eq!(places(&bench.screen().1.refusals), ["settings.txt (copy-of-secret-file)"]);
    bench.sandbox.git("add -A && git commit -qm copy");
    assert_eq!(places(&bench.history()), ["settings.txt (copy-of-secret-file)"]);
}

#[test]
fn the_wide_surface_goes_by_names_and_opens_nothing() {
    let bench = Bench::new().with_settings("secret_files = ['*.vault']\nfixtures = ['testdata']");
    for path in
        ["deep/.env", "a.vault", "node_modules/x/.env", "target/.env", "testdata/id_rsa", "../out/.env"]
    {
        bench.sandbox.write(path, PLAIN_ENV);
    }
    // Opening the link would fail, and following the other would find `out/.env`.
    bench.sandbox.sh("ln -s missing .env.local && ln -s ../out linked").expect(0);
    let refusals = bench.guard.working_directory(&bench.sandbox.repo).unwrap();
    let paths: Vec<_> = refusals.iter().map(|refusal| &refusal.path).collect();
    assert_eq!(paths, [".env.local", "a.vault", "deep/.env"]);
    bench.waive(&refusals[0]);
    assert_eq!(bench.guard.working_directory(&bench.sandbox.repo).unwrap(), refusals[1..]);
    assert_eq!(bench.guard.waivers_used()[0].id, refusals[0].id);
}

#[test]
fn only_added_lines_refuse_and_all_lines_are_masked() {
    let bench = Bench::new();
    let mut maker = Maker::new(31);
    let [kept, removed, added] = [(); 3].map(|()| maker.token());
    bench.sandbox.commit("a.txt", &format!("{kept}\n{removed}\nend\n"));
    bench.sandbox.git("push -q");
    bench.sandbox.write("a.txt", format!("{kept}\nend\n{added}\n"));
    let (files, screening) = bench.screen();
    assert_eq!(places(&screening.refusals), ["a.txt:3 (github-token)"]);
    assert_eq!(
        (files[0].old_text(), files[0].new_text()),
        ("[masked]\n[masked]\nend\n", "[masked]\nend\n[masked]\n")
    );
    assert_eq!(screening.masked["a.txt"], 4);
}

#[test]
fn a_value_found_in_one_file_is_masked_in_the_others() {
    let bench = Bench::new();
    let secret = Maker::new(32).fill("password = \"{a20}\"");
    bench.sandbox.write("a.py", format!("use({:?})\n", secret.parts[0]));
    bench.sandbox.write("z.py", &secret.text);
    assert_eq!(bench.screen().0[0].new_text(), "use(\"[masked]\")\n");
}

#[test]
fn fixtures_are_masked_and_withheld_paths_are_never_sent() {
    let bench = Bench::new().with_settings("fixtures = ['testdata']\nwithheld = ['legal']");
    let token = Maker::new(33).token();
    bench.sandbox.write("legal/terms.txt", "marigold\n");
    bench.sandbox.write("testdata/.env", PLAIN_ENV);
    bench.sandbox.write("testdata/token.txt", &token);
    let (files, screening) = bench.screen();
    assert!(screening.refusals.is_empty() && !shows(&files, "marigold"));
    assert_eq!(files[2].new_text(), "[masked]");
    assert_eq!(bench.guard.source("legal/old.txt", "text").unwrap(), None);
}

#[test]
fn what_no_model_sees_is_still_scanned_because_a_push_publishes_it() {
    let bench = Bench::new().with_settings("withheld = ['legal']");
    let mut maker = Maker::new(34);
    bench.sandbox.write("a.png", [&[0; 200], maker.token().as_bytes(), &[0; 200]].concat());
    bench.sandbox.write("legal/terms.txt", maker.token());
    bench.sandbox.write(format!("notes/{}", maker.token()), "text\n");
    let utf16 =
        format!("\u{feff}{}", maker.token()).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    bench.sandbox.write("wide-unmarked.txt", &utf16[2..]);
    bench.sandbox.write("wide.txt", utf16);
    let expected = ["a.png", "legal/terms.txt:1", "notes/[masked]", "wide-unmarked.txt:1", "wide.txt:1"];
    assert_eq!(places(&bench.screen().1.refusals), expected.map(|place| format!("{place} (github-token)")));
}

#[test]
fn one_waiver_serves_review_and_push_until_the_value_changes() {
    let bench = Bench::new();
    let mut maker = Maker::new(35);
    let token = maker.token();
    bench.sandbox.write("a.txt", &token);
    let refusal = bench.screen().1.refusals.remove(0);
    let store = Store::of(&bench.repo());
    assert_eq!(recorded_refusal(&store, &refusal.id).unwrap().as_ref(), Some(&refusal));
    assert_eq!(recorded_refusal(&store, "../salt").unwrap(), None);
    assert_ne!(Bench::new().add("a.txt", &token).1.refusals[0].id, refusal.id, "ids are salted");
    assert!(bench.sandbox.files_holding(".git/gainsay", &token[4..]).is_empty());

    bench.waive(&refusal);
    bench.sandbox.commit("a.txt", &format!("moved down\r\n  {token}\r\n"));
    let (files, screening) = bench.screen();
    assert_eq!((screening.refusals.len(), &screening.waived[0].id), (0, &refusal.id));
    assert!(!shows(&files, &token) && bench.history().is_empty());

    bench.sandbox.write("a.txt", maker.token());
    assert_eq!(bench.screen().1.refusals.len(), 1);
}
