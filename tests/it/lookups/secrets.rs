//! No tool gives a secret away, in its text or by what it finds.

use serde_json::json;

use super::{ask, assert_holds, assert_lacks, password, settled, visiting};

/// Nothing that a scan would notice.
const PLAIN_ENV: &str = "REGION=marigold\nOWNER=lighthouse\nTIER=gold\n";

#[test]
fn hidden_files_give_nothing_on_either_side() {
    let sandbox = settled(&[
        (".env", PLAIN_ENV),
        ("copy.txt", PLAIN_ENV),
        ("notes.md", &format!("My setup:\n{PLAIN_ENV}")),
        ("old/.env.local", "OLD=marigold\n"),
        ("legal/terms.txt", "marigold terms\n"),
        ("terms-copy.txt", "marigold terms\n"),
        ("legal/moved.txt", "marigold\none\ntwo\nthree\n"),
        (".gitignore", "ignored.txt\n"),
    ]);
    sandbox.configure("withheld = ['legal']");
    sandbox.write("ignored.txt", "marigold\n");
    let outside = sandbox.write("../outside.txt", "marigold\n");
    sandbox.sh("ln -s ../outside.txt link && ln -s .env inner && ln -s .. up").expect(0);
    sandbox.git("add -A && git commit -qm links && git push -q && git rm -q old/.env.local");
    sandbox.git("mv legal/moved.txt moved.txt && echo four >> moved.txt");

    visiting(&sandbox, |visit| {
        let hidden = ".env copy.txt notes.md old/.env.local legal/terms.txt terms-copy.txt moved.txt legal \
                      ignored.txt link inner up/outside.txt ../outside.txt .git/config";
        for side in ["new", "old"] {
            let missing = ask(visit, "read", json!({"path": "missing.txt", "side": side}));
            for path in hidden.split(' ').chain([outside.to_str().unwrap()]) {
                let answer = ask(visit, "read", json!({"path": path, "side": side}));
                assert_eq!(answer.lines().next(), missing.lines().next(), "{path}");
                assert_lacks(
                    &ask(visit, "search", json!({"pattern": ".", "path": path, "side": side})),
                    "In ",
                );
            }
            assert_holds(
                &ask(visit, "search", json!({"pattern": "marigold", "side": side})),
                "No line matches",
            );
            assert!(
                ask(visit, "list", json!({"side": side})).ends_with(":\n.gitignore\nREADME.md\nnotes.md\n")
            );
        }
    });
}

#[test]
fn a_file_that_moves_into_a_withheld_folder_is_hidden_where_it_was_too() {
    let sandbox = settled(&[("terms.txt", "marigold\none\ntwo\nthree\n")]);
    sandbox.configure("withheld = ['legal']");
    sandbox.sh("mkdir legal && git mv terms.txt legal && echo four >> legal/terms.txt").expect(0);
    visiting(&sandbox, |visit| {
        assert_holds(&ask(visit, "read", json!({"path": "terms.txt", "side": "old"})), "no such file");
    });
}

#[test]
fn a_file_is_masked_whole_before_lines_are_cut_from_it() {
    let secret = password(1);
    let text = format!("DB_PASSWORD={secret}\n\n\nconnect({secret})\n");
    visiting(&settled(&[("a.sh", &text)]), |visit| {
        assert_holds(&ask(visit, "read", json!({"path": "a.sh", "start": 4})), "4: connect([masked])\n");
        assert_eq!(visit.look_ups()[0].masked, 1);
    });
}

#[test]
fn a_value_of_a_tracked_secret_file_is_masked_wherever_it_recurs() {
    let [env, deleted, json] = [2, 3, 4].map(password);
    let sandbox = settled(&[
        (".env", &format!("A=1\nB=2\nexport DB_PASSWORD=\"{env}\"\r\n")),
        ("old.env", &format!("A=1\nB=2\nAPI_TOKEN={deleted}\n")),
        ("credentials.json", &format!("{{\n  \"client_secret\": \"{json}\"\n}}\n")),
        ("a.txt", &format!("try {env} or {deleted} or {json}\n")),
        (&format!("dumps/{env}.txt"), "named after it\n"),
    ]);
    sandbox.git("rm -q old.env");
    visiting(&sandbox, |visit| {
        assert_holds(&ask(visit, "read", json!({"path": "a.txt"})), "try [masked] or [masked] or [masked]");
        assert_holds(&ask(visit, "list", json!({"path": format!("dumps/{}*", &env[..5])})), "no file");
        ask(visit, "search", json!({"pattern": env}));
        assert_lacks(&format!("{:?}", visit.look_ups()), &env);
    });
}

#[test]
fn so_is_one_that_has_no_name_or_no_digit() {
    let [netrc, plain_name] = ["netrc", "plain"].map(|seed| gainsay::text::digest([seed])[..40].to_owned());
    let pgpass = ["badger", "4471"].concat();
    let phrase = ["silver", "walrus", "staple", "river"].join("-");
    let sandbox = settled(&[
        (".netrc", &format!("machine db.internal\n  login deployer\n  password {netrc}\n")),
        (".pgpass", &format!("db.internal:5432:shop:deployer:{pgpass}\n")),
        (".env", &format!("STRIPE={plain_name}\n")),
        ("settings.py", &format!("PASSWORD = '{phrase}'\n")),
        ("a.txt", &format!("deployer: {netrc} {pgpass} {plain_name} {phrase}\n")),
    ]);
    visiting(&sandbox, |visit| {
        ask(visit, "read", json!({"path": "settings.py"}));
        let shown = ask(visit, "read", json!({"path": "a.txt"}));
        assert_holds(&shown, "deployer: [masked] [masked] [masked] [masked]");
    });
}

#[test]
fn a_search_answers_the_same_whatever_the_secret_is() {
    let secrets = [password(5), password(6).replace("quince", "Medlars")];
    let patterns = [
        "quince",
        "PASSWORD=q",
        r"PASSWORD=(\[masked\]|q)",
        r"PASSWORD=[\[q]",
        r"PASSWORD=.{15}$",
        r"PASSWORD=.$|PASSWORD=q",
        r"PASSWORD=\B|quince",
        r"sked|PASSWORD=q",
        r"PASSWORD=[^q]",
        &secrets[0][..11],
        "PASSWORD",
    ];
    let answers = secrets.each_ref().map(|secret| {
        let mut answers = Vec::new();
        visiting(&settled(&[("a.sh", &format!("DB_PASSWORD={secret}\n"))]), |visit| {
            answers.extend(patterns.map(|pattern| ask(visit, "search", json!({"pattern": pattern}))));
        });
        answers
    });
    assert_eq!(answers[0], answers[1]);
    assert_holds(&answers[0][0], "No line matches");
    assert_holds(answers[0].last().unwrap(), "1: DB_PASSWORD=[masked]");
}

#[test]
fn a_value_that_a_later_hit_gives_away_is_masked_in_an_earlier_one() {
    let secret = password(7);
    let files = [("a.txt", &*format!("use {secret}\n")), ("z.sh", &*format!("DB_PASSWORD={secret} # use\n"))];
    visiting(&settled(&files), |visit| {
        assert_holds(&ask(visit, "search", json!({"pattern": "use"})), "1: use [masked]");
    });
}
