//! Sharing verdicts, with real git and the real ssh-keygen.

mod failures;
mod histories;
mod log;
mod paying;
mod policy;
mod pushing;
mod server;
mod signatures;
mod syncing;
mod workflows;

use serde_json::json;

use crate::support::{Ran, Sandbox};

const NOTES: &str = "notes --ref gainsay";

/// A clone that signs with the key `one`, on a new branch. Trunk lists the keys `one` and `two`.
fn team() -> Sandbox {
    let author = Sandbox::new();
    author.sign_as("one");
    author.land(".gainsay.signers", &(author.signer("one") + &author.signer("two")));
    author.git("checkout -qb feature");
    author
}

impl Sandbox {
    /// A line of the signers file, for a key that is made on first use.
    fn signer(&self, key: &str) -> String {
        let make =
            format!("[ -e ~/{key} ] || ssh-keygen -q -t ed25519 -N '' -C '' -f ~/{key}; cat ~/{key}.pub");
        format!("{key}@example.invalid {}", self.sh(&make).expect(0).stdout)
    }

    fn sign_as(&self, key: &str) {
        self.signer(key);
        self.git(&format!("config gpg.format ssh && git config user.signingKey ~/{key}"));
    }

    /// A clone with no key, as CI has.
    fn fresh_clone(&self) -> Self {
        let name = format!("../clone-{}", fastrand::u32(..));
        self.git(&format!("clone -q --template= file://{}/origin.git {name}", self.root.display()));
        self.at(name)
    }

    fn teammate(&self, key: &str) -> Self {
        let clone = self.fresh_clone();
        clone.sign_as(key);
        clone
    }

    /// Puts a file on trunk, past any hook, and fetches it.
    fn land(&self, path: &str, content: &str) {
        let clone = self.fresh_clone();
        clone.write(path, content);
        clone.git("add -A && git commit -qm landed");
        clone.git("-C ../origin.git fetch -q \"$PWD\" main:main");
        self.git("fetch -q");
        if self.git("branch --show-current") == "main" {
            self.git("merge -q origin/main");
        }
    }

    fn sync(&self) -> Ran {
        self.gainsay(&["sync"])
    }

    fn publish(&self) -> Ran {
        self.git("push -qf origin HEAD:refs/heads/feature");
        self.sync().expect(0)
    }

    /// Commits a file, has it pass, and publishes the verdict.
    fn share(&self, path: &str) -> Ran {
        self.commit(path, "one\n");
        self.review(&[]).expect(0);
        self.publish()
    }

    /// What a fresh clone makes of `feature`.
    fn ci(&self) -> Ran {
        let clone = self.fresh_clone();
        clone.sync().expect(0);
        clone.judge("origin/feature")
    }

    fn judge(&self, rev: &str) -> Ran {
        self.gainsay(&["gate", "--rev", rev, "--onto", "origin/main"])
    }

    /// A review in which two other models agree on a finding about the line `one`.
    fn review_badly(&self, path: &str, severity: &str, args: &[&str]) -> Ran {
        let finding =
            json!({"file": path, "line": 1, "severity": severity, "claim": "It is wrong", "quote": "one"});
        let answer = json!({"verdict": "fail", "findings": [finding]});
        self.review_by(&[&self.answering("c", &answer), &self.answering("d", &answer)], args)
    }

    /// A teammate who has checked out `feature`, and fetched the notes.
    fn colleague(&self) -> Self {
        let colleague = self.teammate("two");
        colleague.git("checkout -q feature");
        colleague.sync().expect(0);
        colleague
    }

    fn note(&self) -> String {
        self.git(&format!("{NOTES} show HEAD"))
    }

    fn replace_note(&self, text: &str) {
        self.write("../note", text);
        self.git(&format!("{NOTES} add -f -F ../note HEAD"));
    }

    fn push_notes(&self) -> Ran {
        self.sh("git push -qf origin refs/notes/gainsay")
    }

    fn remote_notes(&self) -> String {
        self.git("ls-remote origin 'refs/notes/*'")
    }
}
