//! Takes comments and meaningless white space out of source text.
//!
//! Languages are sorted into a few families by their file names. The rules are rough, and lean
//! towards keeping text: to keep too much costs one needless ruling, and to drop too much hides an edit.

use super::is_word_char;

#[derive(Clone, Copy)]
pub struct Syntax {
    line_comments: &'static [&'static str],
    /// What makes a comment only of a line that starts with it.
    whole_line_comments: &'static [&'static str],
    block_comment: Option<(&'static str, &'static str)>,
    /// Quotes that may stay open over several lines.
    long_quotes: &'static [&'static str],
    spacing: Spacing,
    pub line_rules: LineRules,
}

#[derive(Clone, Copy, PartialEq)]
enum Spacing {
    /// `a = b` is `a=b`.
    Free,
    /// `rm "$dir" /tmp` is not `rm "$dir"/tmp`.
    SplitsWords,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LineRules {
    /// Line breaks and indentation mean nothing.
    Free,
    Lines,
    Indented,
}

const BRACES: Syntax = Syntax {
    line_comments: &["//"],
    whole_line_comments: &[],
    block_comment: Some(("/*", "*/")),
    long_quotes: &["`", "\"\"\""],
    spacing: Spacing::Free,
    line_rules: LineRules::Free,
};
const PYTHON: Syntax = Syntax {
    line_comments: &["#"],
    whole_line_comments: &[],
    block_comment: None,
    long_quotes: &["\"\"\"", "'''"],
    spacing: Spacing::Free,
    line_rules: LineRules::Indented,
};
const WORDS: Syntax = Syntax {
    line_comments: &[],
    whole_line_comments: &[],
    block_comment: None,
    long_quotes: &[],
    spacing: Spacing::SplitsWords,
    line_rules: LineRules::Indented,
};
const UNKNOWN: Syntax = Syntax {
    whole_line_comments: &["# ", "// ", "-- ", "; ", ";;", "% ", "%% ", "' ", ":: ", "REM ", "rem ", "! "],
    ..WORDS
};
const SHELL: Syntax = Syntax { line_comments: &["#"], line_rules: LineRules::Lines, ..WORDS };
const MARKUP: Syntax = Syntax { block_comment: Some(("<!--", "-->")), line_rules: LineRules::Lines, ..WORDS };

const FAMILIES: [(&str, Syntax); 13] = [
    (
        "c h cc cpp cxx hh hpp m mm cs java kt kts scala groovy gradle swift go rs zig dart js jsx mjs cjs ts tsx \
         mts cts json jsonc proto sol",
        BRACES,
    ),
    ("php", Syntax { line_comments: &["//", "# "], ..BRACES }),
    ("py pyi pyx bzl", PYTHON),
    ("sh bash zsh fish ps1 pl pm r ex exs jl toml cmake dockerfile properties nix", SHELL),
    ("rb rake", Syntax { block_comment: Some(("=begin", "=end")), ..SHELL }),
    ("ini cfg conf", Syntax { whole_line_comments: &[";"], ..SHELL }),
    ("lua", Syntax { line_comments: &["--"], block_comment: Some(("--[[", "]]")), ..SHELL }),
    ("tf hcl", Syntax { line_comments: &["#", "//"], ..SHELL }),
    ("yml yaml mk makefile nim coffee", Syntax { line_rules: LineRules::Indented, ..SHELL }),
    ("sql", Syntax { line_comments: &["--"], block_comment: Some(("/*", "*/")), ..SHELL }),
    ("hs elm", Syntax { line_comments: &["-- "], block_comment: Some(("{- ", "-}")), ..WORDS }),
    ("css scss less", Syntax { block_comment: Some(("/*", "*/")), ..MARKUP }),
    ("html htm xml svg vue svelte", Syntax { line_comments: &["// "], ..MARKUP }),
];

/// Comments that the kernel, a compiler or a migration tool obeys.
const DIRECTIVES: [&str; 9] = [
    "#!",
    "//go:",
    "// +build",
    "/// <reference",
    "# syntax=",
    "# frozen_string",
    "-- +",
    "-- migrate:",
    "--changeset",
];

/// One line of what is left.
pub struct Stripped {
    pub text: String,
    /// False inside brackets or a string, where a line break ends nothing.
    pub starts_statement: bool,
    pub starts_in_string: bool,
    pub ends_in_string: bool,
}

/// What is still open at the end of a line.
#[derive(Default)]
struct Open {
    /// The text that closes it.
    comment: Option<&'static str>,
    string: Option<&'static str>,
    brackets: usize,
}

fn ending(path: &str) -> String {
    path.rsplit(['/', '.']).next().unwrap_or_default().to_lowercase()
}

/// Whether a file is written for people, so that all of it is as a comment.
pub fn is_prose(path: &str) -> bool {
    matches!(&*ending(path), "md" | "markdown" | "rst" | "adoc")
}

impl Syntax {
    pub fn of(path: &str, text: &str) -> Self {
        let ending = ending(path);
        match FAMILIES.iter().find(|(endings, _)| endings.split_whitespace().any(|known| known == ending)) {
            Some((_, syntax)) => *syntax,
            None if text.starts_with("#!") => Self { line_rules: LineRules::Indented, ..SHELL },
            None => UNKNOWN,
        }
    }

    /// For where text must not be lost: any quote may stay open to a later line. Nothing if indentation
    /// may have a meaning that these rules do not know, as in YAML, a here-document or `<pre>`.
    pub fn wary_of_strings(self, text: &str) -> Option<Self> {
        let has_any = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
        match (self.spacing, self.line_rules) {
            (Spacing::Free, LineRules::Indented) => Some(self),
            (Spacing::Free, _) if !has_any(&["<<<"]) => {
                Some(Self { long_quotes: &["`", "\"\"\"", "\""], ..self })
            }
            (Spacing::SplitsWords, LineRules::Lines)
                if !has_any(&["<<", "[[", "''", "<pre", "<textarea"]) =>
            {
                Some(Self { long_quotes: &["\"\"\"", "\"", "'"], ..self })
            }
            _ => None,
        }
    }

    pub fn ignores_line_ends(&self) -> bool {
        self.spacing == Spacing::Free
    }

    pub fn keeping_comments(self) -> Self {
        Self { line_comments: &[], whole_line_comments: &[], block_comment: None, long_quotes: &[], ..self }
    }

    /// One entry for each line of `text`. A blank line or a comment gives an empty one.
    pub fn strip(&self, text: &str) -> Vec<Stripped> {
        let mut open = Open::default();
        let strip = |line: &str| {
            let starts_in_string = open.string.is_some();
            let starts_statement = !starts_in_string && open.brackets == 0;
            let mut text = self.strip_line(line.trim_end_matches(['\n', '\r']), &mut open);
            if starts_in_string {
                text.insert(0, '\n');
            }
            // A shell takes the carriage return for part of the last word, and make needs its tab.
            if self.spacing == Spacing::SplitsWords && !text.is_empty() {
                if line.ends_with("\r\n") {
                    text.push('\r');
                }
                if self.line_rules == LineRules::Indented && line.starts_with('\t') {
                    text.insert(0, '\t');
                }
            }
            Stripped { text, starts_statement, starts_in_string, ends_in_string: open.string.is_some() }
        };
        text.split_inclusive('\n').map(strip).collect()
    }

    fn strip_line(&self, line: &str, open: &mut Open) -> String {
        let mut kept = String::with_capacity(line.len());
        let mut rest = line;
        let mut after_space = true;
        while let Some(next) = rest.chars().next() {
            if let Some(end) = open.comment {
                let Some((_, after)) = rest.split_once(end) else { break };
                open.comment = None;
                rest = after;
                after_space = true;
            } else if let Some(quote) = open.string {
                let length = closing(rest, quote);
                if length.is_some() {
                    open.string = None;
                }
                let (inside, after) = rest.split_at(length.unwrap_or(rest.len()));
                kept += inside;
                rest = after;
            } else if next.is_whitespace() {
                rest = &rest[next.len_utf8()..];
                after_space = true;
            } else if let Some((start, end)) =
                self.starts_block_comment(rest, kept.is_empty(), after_space, open)
            {
                open.comment = Some(end);
                rest = &rest[start.len()..];
            } else if self.starts_line_comment(rest, kept.is_empty(), after_space) {
                break;
            } else {
                if after_space && kept.chars().next_back().is_some_and(|last| self.keeps_space(last, next)) {
                    kept.push(' ');
                }
                let (token, after) = rest.split_at(self.token_length(rest, next, open));
                kept += token;
                rest = after;
                after_space = false;
            }
        }
        kept
    }

    /// Where words matter, so does the space before a comment: `$#` and `a--b` start none.
    fn starts_line_comment(&self, rest: &str, is_first: bool, after_space: bool) -> bool {
        let starts_with_any = |starts: &[&str]| starts.iter().any(|start| opens(rest, start));
        let may_start = after_space || self.spacing == Spacing::Free;
        ((may_start && starts_with_any(self.line_comments))
            || (is_first && starts_with_any(self.whole_line_comments)))
            && !starts_with_any(&DIRECTIVES)
    }

    fn starts_block_comment(
        &self,
        rest: &str,
        is_first: bool,
        after_space: bool,
        open: &Open,
    ) -> Option<(&'static str, &'static str)> {
        if self.line_rules == LineRules::Indented && is_first && open.brackets == 0 {
            // A string that stands as a statement is Python's docstring.
            if let Some(quote) = self.long_quotes.iter().find(|quote| rest.starts_with(**quote)) {
                return Some((quote, quote));
            }
        }
        // With no space before it, `/*` may be part of a glob or a regular expression.
        self.block_comment.filter(|(start, end)| opens(rest, start) && (after_space || rest.contains(end)))
    }

    /// Whether a space between these two characters can change what they mean.
    pub fn keeps_space(&self, before: char, after: char) -> bool {
        self.spacing == Spacing::SplitsWords
            || (is_word_char(before) && is_word_char(after))
            || (before == after && "+-&|<>=*/".contains(before))
    }

    /// The length of the word, string, escape or character that `rest` begins with.
    fn token_length(&self, rest: &str, first: char, open: &mut Open) -> usize {
        if is_word_char(first) {
            return rest.find(|c| !is_word_char(c)).unwrap_or(rest.len());
        }
        if let Some(quote) = self.long_quotes.iter().find(|quote| opens(rest, quote)) {
            open.string = Some(quote);
            return quote.len();
        }
        match first {
            // A quote that its line never closes is an apostrophe, or a Rust lifetime.
            '"' | '\'' => return 1 + closing(&rest[1..], &rest[..1]).unwrap_or(0),
            '\\' => return 1 + rest[1..].chars().next().map_or(0, char::len_utf8),
            '(' | '[' | '{' if self.spacing == Spacing::Free => open.brackets += 1,
            ')' | ']' | '}' => open.brackets = open.brackets.saturating_sub(1),
            _ => {}
        }
        first.len_utf8()
    }
}

/// `starts_with`, which is asked of every token and nearly always fails at the first byte.
fn opens(text: &str, start: &str) -> bool {
    text.as_bytes().first() == start.as_bytes().first() && text.starts_with(start)
}

/// The length of `text` up to and including the first `quote` that no backslash escapes.
fn closing(text: &str, quote: &str) -> Option<usize> {
    let is_escaped = |at: usize| text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
    text.match_indices(quote).find(|(at, _)| !is_escaped(*at)).map(|(at, _)| at + quote.len())
}
