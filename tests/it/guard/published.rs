//! Only a sure secret that the work is the first to publish is refused.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::refusals::branch;
use super::secrets::Maker;
use super::{Bench, places};
use crate::support::Sandbox;

#[test]
fn ciphertext_checksums_browser_keys_and_translations_are_not_refused() {
    let bench = Bench::new();
    let mut maker = Maker::new(70);
    for (path, form) in [
        ("db.yaml", "kind: SealedSecret\nspec:\n  encryptedData:\n    password: AgB{b536}\n"),
        ("values.yaml", "password: ENC[AES256_GCM,data:{b32},iv:{b43}=,tag:{b22}==,type:str]\n"),
        ("app.properties", "db.password=ENC({b43}=)\napi.secret={cipher}{h64}\n"),
        ("app.py", "encrypted_password = \"{b43}=\"\ntoken = \"vault:v1:{b60}\"\n"),
        ("seed.sql", "password = '$2b$12${a53}'"),
        (
            "a.txt",
            "-----BEGIN ENCRYPTED PRIVATE{-} KEY-----\n{b64}\n{b64}\n-----END ENCRYPTED PRIVATE{-} KEY-----\n",
        ),
        ("Podfile.lock", "SPEC CHECKSUMS:\n  AppAuth: {h40}\n  JWTToken: {h40}\n  OnePassword: {h40}\n"),
        ("manifest.json", "\"src/auth/token.js\": \"{h64}\""),
        ("pod.yaml", "checksum/db-password: {h64}\n"),
        ("assets.json", "{\n \"js/app.js\": \"{h32}\",\n \"new-password\": \"{h32}\"\n}"),
        ("servers.xml", "<passphrase>{{b43}=}</passphrase>"),
        ("prod.ejson", "\"api_key\": \"EJ[1:{b43}=:{b32}:{b40}]\""),
        ("roles.sql", "ALTER ROLE ann PASSWORD 'SCRAM-SHA-256$4096:{b22}==${b43}=:{b43}=';"),
        ("users.yml", "password: '*5D869DA34E18E7287C1DAAD50E0B8EA0F506CE69'"),
        ("logs.ts", "const clientToken = 'pub{h32}';"),
        ("firebase.js", "const config = { apiKey: 'AIzaSy{a33}' };"),
        ("site.js", "algolia: {\n  appId: '{u10}',\n  apiKey: '{h32}',\n  indexName: 'docs',\n}"),
        ("a.sh", "NEXT_PUBLIC_MAPS_KEY={a32}\n"),
        ("locales/pl.json", "\"password\": \"Szczegolyuwierzytelniania\""),
        ("texts.json", "\"password\": \"Szczegolyuwierzytelniania\""),
        ("bench.log", "21225780:Everyimportantchangeinthestoryofthetownhall\n"),
        (
            "a.py",
            "auth = 'Basic dGVzdHVzZXI6dGVzdHBhc3M='\nurl = 'postgres://app:sup3rsecretpw@db.internal/app'",
        ),
    ] {
        let text = maker.fill(form).text;
        assert_eq!(bench.add(path, &text).1.refusals, [], "{text}");
    }
}

#[test]
fn a_jwt_is_refused_only_while_it_opens_something() {
    let bench = Bench::new();
    let mut maker = Maker::new(71);
    for (claims, refusals) in [
        (r#"{"sub":"7","exp":99999999999}"#, 1),
        (r#"{"sub":"7","exp":1500000000}"#, 0),
        (r#"{"role":"anon"}"#, 0),
        (r#"{"foo":"bar"}"#, 0),
    ] {
        let [header, claims] = [r#"{"alg":"HS256"}"#, claims].map(|part| URL_SAFE_NO_PAD.encode(part));
        let signature = maker.fill("{a43}").text;
        let (shown, screening) = bench.add("a.py", &format!("token = '{header}.{claims}.{signature}'"));
        assert_eq!((&*shown, screening.refusals.len()), ("token = '[masked]'", refusals));
    }
}

#[test]
fn a_secret_name_on_a_harmless_file_withholds_it_and_refuses_only_a_sure_secret() {
    let mut maker = Maker::new(72);
    let bench = Bench::new();
    for (path, form) in [
        (".env", ""),
        ("a/.env", "# set these\nHOST=\nexport PORT=\"\"\n"),
        ("b/.env", "DB_PASSWORD=ENC[AES256_GCM,data:{b32},type:str]\nsops_version=3.9.0\n"),
        ("c/.env", "DOTENV_PUBLIC_KEY=\"{h66}\"\nDB=\"encrypted:{b90}\"\n"),
        ("d/.env", "source venv/bin/activate\n"),
        ("e/.env", "HOST=$HOST\nPASSWORD=\"${APP_PASSWORD}\"\n"),
        ("i18n/fr/credentials.json", "{\"title\":\"Identifiants\"}\n"),
        ("prod.env", "$ANSIBLE_VAULT;1.1;AES256\n{d80}\n"),
        (
            "locales/de/credentials.json",
            "{ \"title\": \"Zugangsdaten ändern\", \"password\": \"Passwort\" }\n",
        ),
        ("game.p8", "pico-8 cartridge\nx=1\n"),
        ("talk.key", "PK\x03\x04 slides"),
    ] {
        let text = maker.fill(form).text;
        let (shown, screening) = bench.add(path, &text);
        assert_eq!((&*shown, screening.refusals), ("", Vec::new()), "{path}");
        assert_eq!(bench.add(path, &format!("{text}# {}\n", maker.token())).1.refusals.len(), 1, "{path}");
    }
    for (path, form) in [
        (".env", "A=ENC[AES256_GCM,data:{b32}]\nB=plain\n"),
        (".env", "A=${B:-plum}\n"),
        ("master.key", "{h32}"),
        (".pgpass", "db:5432:app:ann:plum"),
    ] {
        assert_eq!(
            places(&bench.add(path, &maker.fill(form).text).1.refusals),
            [format!("{path} (secret-file)")]
        );
    }
}

/// What a review of the working tree refuses, which a push of the same must too.
fn refused(bench: &Bench) -> Vec<String> {
    let in_change = places(&bench.screen().1.refusals);
    bench.sandbox.git("add -A && git commit -qm work");
    let pushed = bench.guard.push(&bench.repo(), &[bench.id("origin/main")], &[bench.id("HEAD")], &|_| ());
    assert_eq!(places(&pushed.unwrap()), in_change);
    in_change
}

fn with_published(path: &str, text: &str) -> Bench {
    let bench = Bench::new();
    bench.sandbox.commit(path, text);
    bench.sandbox.git("push -q");
    bench
}

#[test]
fn a_tracked_secret_file_can_be_edited_and_moved_but_not_given_a_sure_secret() {
    let bench = with_published(".env", "OWNER=marigold\nREGION=north\nPORT=1\n");
    bench.sandbox.sh("mkdir app && git mv .env app/.env").expect(0);
    bench.sandbox.write("app/.env", "OWNER=marigold\nREGION=north\nPORT=2\n");
    assert!(!format!("{:?}", bench.screen().0).contains("marigold"));
    assert_eq!(refused(&bench), [""; 0]);
    bench.sandbox.git("push -q");
    bench.sandbox.write("app/.env", format!("OWNER=marigold\nGH={}\n", Maker::new(73).token()));
    assert_eq!(refused(&bench), ["app/.env:2 (github-token)"]);
}

#[test]
fn a_tracked_file_that_was_encrypted_is_refused_as_plain_text() {
    let bench = with_published(".env", "OWNER=ENC[AES256_GCM,data:abcd,type:str]\n");
    bench.sandbox.write(".env", "OWNER=marigold\n");
    assert_eq!(refused(&bench), [".env (secret-file)"]);
}

#[test]
fn a_published_value_can_be_moved_copied_and_brought_back() {
    let mut maker = Maker::new(74);
    let key = maker.fill("-----BEGIN PRIVATE{-} KEY-----\n{b64}\n{b64}\n-----END PRIVATE{-} KEY-----\n");
    let [kept, deleted] = [(); 2].map(|()| maker.token());
    let bench = with_published("old.py", &deleted);
    bench.sandbox.git("rm -q old.py");
    bench.sandbox.commit("t.py", &format!("T = '{kept}'\n{}", key.text));
    bench.sandbox.git("push -q");
    bench.sandbox.write("old.py", &deleted);
    bench.sandbox.write("other.json", format!("[\"{kept}\", {:?}]\n{}\n", key.text, maker.token()));
    assert_eq!(refused(&bench), ["other.json:2 (github-token)"]);
}

#[test]
fn a_value_that_gets_its_telling_name_in_a_later_commit_is_refused() {
    let bench = Bench::new();
    let value = Maker::new(75).fill("{a24}").text;
    bench.sandbox.commit("a.py", &format!("x = '{value}'\n"));
    bench.sandbox.commit("a.py", &format!("password = '{value}'\n"));
    assert_eq!(places(&bench.history()), ["a.py:1 (secret-assignment)"]);
}

#[test]
fn text_in_lfs_is_scanned() {
    let bench = Bench::new();
    let oid = "ab".repeat(32);
    let text = format!("{}{}\n", "filler\n".repeat(2000), Maker::new(76).token());
    bench.sandbox.write(format!(".git/lfs/objects/ab/ab/{oid}"), &text);
    let pointer = |oid: &str| {
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {}\n", text.len())
    };
    bench.sandbox.write("study.ipynb", pointer(&oid));
    bench.sandbox.write("never-fetched.csv", pointer(&"cd".repeat(32)));
    assert_eq!(refused(&bench), ["study.ipynb (github-token)"]);
}

/// A gated clone whose origin has a token on trunk, with a fork and an empty repository beside it.
fn with_three_remotes(seed: u64) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.commit("conf.py", &Maker::new(seed).token());
    sandbox
        .git("push -q && git clone -q --bare ../origin.git ../fork.git && git init -q --bare ../public.git");
    sandbox.git("remote add fork ../fork.git && git remote add public ../public.git");
    sandbox.gainsay(&["install"]).expect(0);
    sandbox
}

#[test]
fn a_new_remote_is_asked_what_it_has() {
    let sandbox = with_three_remotes(77);
    for remote in ["public", "../public.git"] {
        sandbox.sh(&format!("git push {remote} main")).expect(1).says("conf.py");
        sandbox.hook(&format!("git push --no-verify {remote} main")).expect(2).says("conf.py");
    }
    sandbox.hook("git push --no-verify fork main:topic").expect(0);
    sandbox.git("push -q ../fork.git main:by-url && git push -q fork main:topic");
}

#[test]
fn a_fork_that_has_moved_on_is_not_scanned_from_the_start() {
    let sandbox = with_three_remotes(78);
    sandbox.git("clone -q ../fork.git ../other && cd ../other && git commit -q --allow-empty -m theirs && git push -q");
    sandbox.git("push -q fork main:topic");
}

#[test]
fn tracking_refs_are_not_believed_of_another_server() {
    let sandbox = with_three_remotes(79);
    sandbox.git("push -q origin main:first && git remote set-url origin ../public.git");
    // The second time round, the answer comes from the record.
    for branch in ["second", "third", "main"] {
        sandbox.sh(&format!("git push origin main:{branch}")).expect(1).says("conf.py");
    }
}

#[test]
fn a_value_that_only_one_remote_has_passes_review_and_not_a_push_to_another() {
    let sandbox = branch();
    sandbox.git("clone -q --bare ../origin.git ../public.git && git remote add public ../public.git && git fetch -q public");
    let token = Maker::new(80).token();
    sandbox.git("switch -qc private");
    sandbox.commit("a.py", &token);
    sandbox.git("push -q origin private && git switch -q feature");
    sandbox.commit("b.py", &token);
    sandbox.gainsay(&["install"]).expect(0);
    sandbox.review(&[]).expect(0);
    sandbox.sh("git push public feature").expect(1).says("b.py");
    sandbox.git("push -q origin feature");
}

#[test]
fn filling_in_a_tracked_file_that_held_no_value_makes_a_new_secret_file() {
    for before in ["", "OWNER=\n", "OWNER=${OWNER}\n", "fill this in\n"] {
        let bench = with_published(".env", before);
        bench.sandbox.write(".env", "OWNER=marigold\n");
        assert_eq!(refused(&bench), [".env (secret-file)"], "{before}");
        bench.sandbox.git("rm -q .env && git commit -qm gone");
        assert_eq!(places(&bench.history()), [".env (secret-file)"], "{before}");
    }
}

#[test]
fn public_keys_on_one_line_are_no_secret_files() {
    let mut maker = Maker::new(79);
    for form in
        ["; zone key\nshop.test. 3600 IN DNSKEY 256 3 15 {b43}=\n", "ssh-ed25519 AAAAC3Nza{b59} ann\n"]
    {
        let (shown, screening) = Bench::new().add("zone.key", &maker.fill(form).text);
        assert!(!shown.is_empty() && screening.refusals.is_empty(), "{form}");
    }
}

#[test]
fn a_key_beside_a_checksum_is_still_refused() {
    let text = Maker::new(78).fill("checksum/config: {h64}\napi_key: {h64}\n").text;
    assert_eq!(places(&Bench::new().add("a.yml", &text).1.refusals), ["a.yml:2 (secret-assignment)"]);
}
