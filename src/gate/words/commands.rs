//! The commands that clear one tree, as they must be typed where the caller stands.
//!
//! A block may be about another worktree, a branch that is not checked out, or what is staged. The `cd`
//! and the flags for that are chosen once, and then go into every command that the block prints.

pub struct Commands {
    /// Up to and with the flags that choose the subject.
    pub subject: String,
    /// As a shell word.
    pub base: Option<String>,
    /// What comes before `gainsay` in each, such as a `cd`.
    pub prefix: String,
    pub accept: String,
}

impl Commands {
    pub fn new(prefix: &str, review_args: &str, accept_args: &str) -> Self {
        Self {
            subject: format!("{prefix}gainsay review{review_args}"),
            base: None,
            prefix: prefix.into(),
            accept: format!("{prefix}gainsay accept{accept_args} --reason TEXT"),
        }
    }

    pub fn review(&self) -> String {
        match &self.base {
            Some(base) => format!("{} --base {base}", self.subject),
            None => self.subject.clone(),
        }
    }

    /// A stored review's next step. That review may have been run on another branch, or in another folder.
    pub fn redirect(&self, step: &str) -> String {
        let pieces = step.split('`').map(|piece| match piece.strip_prefix("gainsay review") {
            Some(flags) => self.with_flags(flags),
            None if piece.starts_with("gainsay ") => format!("{}{piece}", self.prefix),
            None => piece.into(),
        });
        pieces.collect::<Vec<_>>().join("`")
    }

    /// Our subject, with the other flags of that review.
    fn with_flags(&self, flags: &str) -> String {
        let mut words = shell_words::split(flags).unwrap_or_default().into_iter();
        let mut command = self.subject.clone();
        while let Some(word) = words.next() {
            match word.as_str() {
                "--staged" | "--discussion" => {}
                "--head" | "--pr" => {
                    words.next();
                }
                "--base" => {
                    words.next();
                    command.extend(self.base.iter().map(|base| format!(" --base {base}")));
                }
                _ => command += &format!(" {}", shell_words::quote(&word)),
            }
        }
        command
    }
}
