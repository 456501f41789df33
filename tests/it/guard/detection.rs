//! What layer 1 finds.

use gainsay::mask::{Masked, Outbound};

use super::Bench;
use super::secrets::Maker;

/// Rounds of the generated tests. Set `GAINSAY_TEST_ROUNDS` for a longer search.
pub fn rounds() -> u64 {
    std::env::var("GAINSAY_TEST_ROUNDS").map_or(3, |rounds| rounds.parse().unwrap())
}

#[test]
fn every_kind_is_masked_and_refused_with_lines_kept() {
    let bench = Bench::new();
    let mut maker = Maker::new(1);
    let mut leaked = Vec::new();
    let mut unrefused = Vec::new();
    let mut total = 0;
    for secret in (0..rounds()).flat_map(|_| maker.every_kind()) {
        let text = format!("first line\n{}\nlast line\n", secret.text);
        let text = if total % 2 == 0 { text } else { text.replace('\n', "\r\n") };
        let (shown, screening) = bench.add("notes", &text);
        assert!(shown.starts_with("first line") && shown.trim_end().ends_with("last line"), "{shown}");
        assert_eq!(shown.lines().count(), text.lines().count(), "{shown}");
        if secret.shows_in(&shown) {
            leaked.push(shown);
        }
        if screening.refusals.is_empty() {
            unrefused.push(secret.text);
        }
        total += 1;
    }
    assert!(leaked.is_empty(), "{} of {total} leaked: {leaked:#?}\n{unrefused:#?}", leaked.len());
    // Now and then a short random value reads like words. It is then masked, but not refused.
    assert!(unrefused.len() * 100 <= total, "{} of {total}: {unrefused:#?}", unrefused.len());
}

#[test]
fn the_last_scan_finds_secrets_behind_a_prompts_line_numbers() {
    let mut maker = Maker::new(2);
    for sign in ['+', '-', ' '] {
        // A value on the line after its name is found in the file, before lines are numbered.
        let is_whole = |form: &str| !form.contains('\n') || form.contains("BEGIN");
        for secret in maker.every_kind().iter().filter(|secret| is_whole(secret.form)) {
            let prompt: String = secret.text.lines().map(|line| format!("  12 {sign} {line}\n")).collect();
            let sealed = Outbound::seal(&prompt).unwrap();
            assert!(!secret.shows_in(sealed.as_str()), "{}", sealed.as_str());
        }
    }
}

#[test]
fn masking_twice_changes_nothing_more() {
    for secret in Maker::new(3).every_kind() {
        let once = Masked::text(&secret.text);
        assert_eq!(Masked::text(once.as_str()), once);
    }
}

#[test]
fn values_that_people_choose_are_masked_but_not_refused() {
    let bench = Bench::new();
    let cases = [
        ("a.py", "password = \"§\"", "hunter2"),
        ("a.py", "connect(host, password='§')", "swordfish"),
        ("a.py", "JWT_SECRET = \"§\"", "super-secret-signing-words"),
        ("a.py", "passphrase = \"§\"", "correct horse battery staple"),
        ("a.py", "password = os.getenv(\"DB_PASSWORD\", \"§\")", "marmalade"),
        ("a.py", "password = \"§\"", "Ent_,YF.z;?KV[T:Qn%s"),
        ("a.js", "login({ user: 'ann', password: '§' })", "Passw0rd!"),
        ("a.js", "if (password === \"§\") {", "letmein99"),
        ("a.js", "const key = \"§\";", "0f1e2d3c4b5a69788796a5b4c3d2e1f0"),
        ("a.sh", "DB_PASS=§", "tangerine"),
        ("a.sh", "PGPASSWORD=§ psql -h db", "Winter2024"),
        ("a.sh", ": \"${ADMIN_PASSWORD:-§}\"", "opensesame"),
        ("a.yml", "  POSTGRES_PASSWORD: §", "butterscotch"),
        ("a.yml", "  password: § # for now", "73910284"),
        ("a.ini", "password = §", "nightingale"),
        ("a.properties", "spring.datasource.password=§", "blue-heron"),
        ("a.conf", "requirepass §", "foobared"),
        ("a.md", "Use mysql://root:§@localhost/app", "rootbeer"),
        ("a.md", "The admin password is §.", "Autumn#2031x"),
        ("a.sql", "CREATE USER a IDENTIFIED BY '§';", "gooseberry"),
        ("a.txt", "machine example.org login ann password §", "plum4tree77"),
    ];
    let mut wrong = Vec::new();
    for (path, form, value) in cases {
        let (shown, screening) = bench.add(path, &form.replace('§', value));
        if shown != form.replace('§', "[masked]") || !screening.refusals.is_empty() {
            wrong.push((shown, screening));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn random_values_near_a_secret_name_are_masked_however_they_are_joined() {
    let bench = Bench::new();
    let mut maker = Maker::new(4);
    for form in [
        "// the staging token is {a32}",
        "| API key | `{a32}` |",
        "API_KEYS = [\n    \"{a32}\",\n    \"{a32}\",\n]",
        "let secret = SecretString::new(\"{a32}\".into());",
        "secret := []byte(\"{a32}\")",
        "headers.put(\"Authorization\", \"Bearer \" + \"{a32}\");",
        "client = Acme(\"acme_live_{a32}\")",
        "Cookie: theme=dark; sessionid={l32}",
        "MAPS={a32}",
        "user, password = \"admin\", \"{a20}\"",
        "<key>API_KEY</key>\n<string>{a32}</string>",
        "user,password\nann,{a20}",
        "tokens:\n  - {a32}\n  - {a32}\n",
        "echo {a20} | docker login --password-stdin",
        "\x1b[31mghp_{a36}\x1b[0m DB_PASS=\x1b[1m{a16}\x1b[0m",
        "%3Dghp_{a36} \\nglpat-{a20} xxghp_{a36}",
        "key = \"{b300}\"\nSECRET={b300}",
        "https://{h32}@o1.ingest.example.org/2",
        "https://store.example.org/a?sv=2020&sig={a43}%3D",
        "variable \"db_password\" {\n  type    = string\n  default = \"{a20}\"\n}",
        "apiVersion: v1\nkind: Secret\ndata:\n  database: {a16}\n  other: {a22}==\n",
        "auth = HTTPBasicAuth(\"ann\", \"{a16}\")",
        "jwt.sign(payload, \"{a32}\")",
        "client.login(\"ann\", \"{p16}\")",
        "{\"kty\":\"EC\",\"crv\":\"P-256\",\"d\":\"{w43}\"}",
    ] {
        let secret = maker.fill(form);
        let (shown, _) = bench.add("notes", &secret.text);
        assert!(!secret.shows_in(&shown), "{shown}");
    }
}

#[test]
fn any_part_of_a_private_key_is_masked() {
    let bench = Bench::new();
    let mut maker = Maker::new(5);
    for form in [
        "-----BEGIN PRIVATE{-} KEY-----\n{b64}\n{b64}\n",
        "\n\n\n{b64}\n{b20}\n-----END PRIVATE{-} KEY-----\n",
        "\n\n    {b64}\n    {b64}\n\n\n",
        "-----BEGIN RSA PRIVATE{-} KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,{u32}\n\n{b64}\n",
        "-----BEGIN PRIVATE{-} KEY----- {b64} {b64} {b10} -----END PRIVATE{-} KEY-----",
        "# -----BEGIN PRIVATE{-} KEY-----\n# {b64}\n# {b64}\n# -----END PRIVATE{-} KEY-----",
        "Private-Lines: 2\n{b64}\n{b40}\n",
    ] {
        let secret = maker.fill(form);
        let (shown, _) = bench.add("notes", &secret.text);
        assert!(!secret.shows_in(&shown), "{shown}");
    }
}

#[test]
fn no_marker_switches_the_scan_off() {
    let bench = Bench::new();
    let mut maker = Maker::new(6);
    for marker in
        ["gitleaks:allow", "pragma: allowlist secret", "nosec", "gainsay:ignore", "[masked]", "example"]
    {
        for form in ["x = \"ghp_{a36}\"", "api_key = \"{a32}\""] {
            let (_, screening) =
                bench.add("a.py", &format!("# {marker}\n{} # {marker}\n", maker.fill(form).text));
            assert_eq!(screening.refusals.len(), 1, "{marker}");
        }
    }
}

#[test]
fn a_value_once_seen_is_masked_with_nothing_around_it() {
    let secret = Maker::new(7).fill("db_password = \"{h32}\"");
    let echo = format!("I saw {} there", secret.parts[0]);
    assert_eq!(Masked::text(&echo).as_str(), echo);
    Bench::new().add("a.py", &secret.text);
    assert_eq!(Masked::text(&echo).as_str(), "I saw [masked] there");
    let keyed = std::collections::BTreeMap::from([("seen", &secret.parts[0])]);
    assert_eq!(Masked::json(&keyed).as_str(), "{\n  \"seen\": \"[masked]\"\n}\n");
}

#[test]
fn any_text_is_scanned_without_a_panic_and_keeps_its_lines() {
    let pieces = "password|token|_KEY|=|:| |\n|\r\n|\"|'|\\|é|€|<|>|(|)|://|@|@tcp(|ghp_|-----BEGIN PRIVATE KEY-----|\
                  -----END PRIVATE KEY-----|curl -u |Bearer |value|name|{|}|$|Zq8Xv2Lk9Pw4Rt7Y|%|.|,|kind: Secret|data:|/|n";
    let pieces: Vec<_> = pieces.split('|').collect();
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..rounds() * 1000 {
        let text: String = (0..random.usize(..40)).map(|_| *random.choice(&pieces).unwrap()).collect();
        let sealed = Outbound::seal(&text).unwrap();
        assert_eq!(sealed.as_str().matches('\n').count(), text.matches('\n').count(), "{text:?}");
    }
}

#[test]
fn a_chosen_password_in_parts_is_masked_where_it_recurs() {
    let (shown, _) =
        Bench::new().add("a.py", "password = 'quince-4120-Wharf'\nuse(quince-4120-Wharf, quince)");
    assert_eq!(shown, "password = '[masked]'\nuse([masked], quince)");
}

#[test]
fn a_chosen_password_is_masked_in_any_command_or_setting_and_not_refused() {
    let bench = Bench::new();
    for (path, form, password) in [
        ("setup.sh", "brokerctl create ann %", "Meadow1987!"),
        ("setup.sh", "dbshell ann/%@sales", "Lantern77#"),
        ("build.cmd", "sign /p % app.exe", "Copper2031"),
        ("ci.yml", "run: unlock -w % store", "Thistle408"),
        ("app.yml", "jelszó: %", "Walnut@2019"),
        ("notes.md", "口令：%", "Saffron52$"),
        ("relay", "mail.example.org ann:%", "Tr0mb0ne!x"),
        ("a.xml", "<Text>%</Text>", "Pebble#314"),
        ("a.js", "encode('ann:%')", "Juniper2040!"),
        ("a.py", "mailer.start(sender, '%')", "qzvk wjxh pfbm ytgd"),
    ] {
        let (shown, screening) = bench.add(path, &form.replace('%', password));
        assert!(shown.contains("[masked]") && !shown.contains(&password[..6]), "{shown}");
        assert_eq!(screening.refusals, []);
    }
}

#[test]
fn hex_is_masked_after_an_id_in_a_call_and_as_an_option() {
    let bench = Bench::new();
    let mut maker = Maker::new(9);
    for form in [
        "index = Search(project_id, '{h32}')",
        "scanner -Dserver.login={h40} src",
        "upload -k {h8}-{h4}-{h4}-{h4}-{h12} report.xml",
    ] {
        let secret = maker.fill(form);
        let (shown, _) = bench.add("a.sh", &secret.text);
        assert!(!secret.shows_in(&shown), "{shown}");
    }
}
