//! A file as its lines of code, so that two versions can be compared by what they mean.
//!
//! There are two comparisons. A line's *mark* ignores all white space, and finds the line again after
//! any reformatting. A *digest* of lines keeps the white space that has meaning, and tells whether
//! they were edited.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::syntax::{self, LineRules, Syntax};
use super::{Mark, Outline, indent, squash};

/// A longer definition is too much to count as the code around one line.
const MAX_BLOCK_LINES: usize = 160;
/// How many lines on each side make the block where there is no such definition.
const BLOCK_REACH: usize = 4;

/// Which text counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TextScope {
    CodeOnly,
    /// For what is about a comment or a document.
    WithComments,
}

/// Ranges here are of positions in `lines`, which has no blank line, and not of line numbers.
pub struct Code {
    pub lines: Vec<CodeLine>,
    outline: Outline,
    syntax: Syntax,
}

pub struct CodeLine {
    /// Counted from 0.
    pub number: usize,
    pub mark: Mark,
    /// Without comments and meaningless white space.
    pub text: String,
    /// How deeply it is nested, if it starts a statement and the line break before it has meaning.
    depth: Option<usize>,
}

impl Code {
    pub fn of(path: &str, text: &str, scope: TextScope) -> Self {
        let mut syntax = Syntax::of(path, text);
        let mut text = text;
        match scope {
            TextScope::WithComments => syntax = syntax.keeping_comments(),
            TextScope::CodeOnly if syntax::is_prose(path) => text = "",
            TextScope::CodeOnly => {}
        }
        let mut lines = Vec::new();
        let mut open_indents: Vec<usize> = Vec::new();
        for (number, (stripped, written)) in syntax.strip(text).into_iter().zip(text.lines()).enumerate() {
            let squashed = squash(&stripped.text);
            if squashed.is_empty() {
                continue;
            }
            let depth = match syntax.line_rules {
                LineRules::Lines => Some(0),
                LineRules::Indented if stripped.starts_statement => {
                    open_indents.retain(|&outer| outer < indent(written));
                    open_indents.push(indent(written));
                    Some(open_indents.len())
                }
                LineRules::Indented | LineRules::Free => None,
            };
            lines.push(CodeLine { number, mark: Mark::of([squashed]), text: stripped.text, depth });
        }
        Self { lines, outline: Outline::of(text), syntax }
    }

    pub fn outline(&self) -> &Outline {
        &self.outline
    }

    /// The code among these line numbers.
    pub fn within(&self, numbers: Range<usize>) -> Range<usize> {
        let position = |number: usize| self.lines.partition_point(|line| line.number < number);
        position(numbers.start)..position(numbers.end)
    }

    /// The line numbers that a range, which must not be empty, spans.
    pub fn numbers(&self, range: &Range<usize>) -> Range<usize> {
        self.lines[range.start].number..self.lines[range.end - 1].number + 1
    }

    pub fn all(&self) -> Range<usize> {
        0..self.lines.len()
    }

    pub fn marks(&self, range: Range<usize>) -> Vec<Mark> {
        self.lines[range].iter().map(|line| line.mark).collect()
    }

    /// Each place at which these marks stand in a row.
    pub fn find(&self, marks: &[Mark]) -> Vec<Range<usize>> {
        if marks.is_empty() {
            return Vec::new();
        }
        let windows = self.lines.windows(marks.len()).enumerate();
        let found = windows.filter(|(_, lines)| lines.iter().map(|line| &line.mark).eq(marks));
        found.map(|(start, _)| start..start + marks.len()).collect()
    }

    /// Changes when the meaning of these lines does.
    pub fn digest(&self, range: Range<usize>) -> Mark {
        let mut joined = String::new();
        for line in &self.lines[range] {
            if let Some(depth) = line.depth {
                joined.push('\n');
                joined += &" ".repeat(depth);
            } else if joined.ends_with("return") {
                // JavaScript and Go end the statement there.
                joined.push('\n');
            } else if let (Some(before), Some(after)) = (joined.chars().next_back(), line.text.chars().next())
                && self.syntax.keeps_space(before, after)
            {
                joined.push(' ');
            }
            joined += &line.text;
        }
        Mark::of([joined])
    }

    /// The name of the innermost definition around a position.
    pub fn owner(&self, position: usize) -> Option<&str> {
        Some(&self.outline.around(self.lines.get(position)?.number)?.name)
    }

    /// The definition around `range`, or else its neighbours.
    pub fn block(&self, range: &Range<usize>) -> Range<usize> {
        let definition = self.lines.get(range.start).and_then(|line| self.outline.around(line.number));
        let around = match definition.map(|definition| self.within(definition.lines.clone())) {
            Some(lines) if lines.len() <= MAX_BLOCK_LINES => lines,
            _ => range.start.saturating_sub(BLOCK_REACH)..range.end + BLOCK_REACH,
        };
        around.start.min(range.start)..around.end.max(range.end).min(self.lines.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mean_the_same(path: &str, before: &str, after: &str) -> bool {
        let digest = |text| {
            let code = Code::of(path, text, TextScope::CodeOnly);
            code.digest(code.all())
        };
        digest(before) == digest(after)
    }

    #[test]
    fn comments_and_formatting_are_no_edit() {
        for (path, before, after) in [
            ("a.py", "def f(x):\n    return x != 1\n", "def f( x ):\r\n\n  # why\n  return x!=1  # so\n"),
            ("a.py", "def f():\n    pass\n", "def f():\n    \"\"\"Safe.\n\n    Really.\"\"\"\n    pass\n"),
            ("a.py", "f(a, b)\n", "f(\n    a,\n    b\n)\n"),
            (
                "a.rs",
                "fn f<'a>(x: &'a u8) { g(x) }\n",
                "fn f<'a>(x: &'a u8) {\n\t/* one\n two */ g(x) // it's\n}\n",
            ),
            ("a.sh", "rm -r \"$a\" b\n", "  rm   -r \"$a\"  b # gone\n"),
            ("a.sql", "select 1\n", "-- one\nselect 1\n"),
            ("a.lua", "f()\n", "--[[\none\n]]\nf() -- two\n"),
            ("a.rb", "f\n", "=begin\none\n=end\nf\n"),
            ("a.ini", "a = 1\n", "; one\na = 1\n"),
            ("a.clj", "(f)\n", "  ;; one\n(f)\n"),
            ("a.md", "One.\n", "Two.\n"),
        ] {
            assert!(mean_the_same(path, before, after), "{after}");
        }
    }

    #[test]
    fn white_space_with_meaning_is_an_edit() {
        for (path, before, after) in [
            ("a.sh", "rm -r \"$a\" /b\n", "rm -r \"$a\"/b\n"),
            ("a.sh", "x = 1\n", "x=1\n"),
            ("a.sh", "#!/bin/sh\r\n", "#!/bin/sh\n"),
            ("a.sh", "a \\ \nb\n", "a \\\nb\n"),
            ("a.sh", "echo $#1\n", "echo $#2\n"),
            ("a.py", "for x in y:\n    f(x)\n    return 1\n", "for x in y:\n    f(x)\nreturn 1\n"),
            ("a.py", "s.split(' ')\n", "s.split('')\n"),
            ("a.py", "q = \"\"\"a\n b\"\"\"\n", "q = \"\"\"a\nb\"\"\"\n"),
            ("a.py", "url = 'a#b'\n", "url = 'a#c'\n"),
            ("a.js", "get('http://a')\n", "get('http://b')\n"),
            ("a.js", "return\n  a;\n", "return a;\n"),
            ("a.sql", "-- +goose Up\n", "-- +goose Down\n"),
            ("a.f90", "x = a % b\n", "x = a % c\n"),
            ("a.c", "x = a - -b;\n", "x = a--b;\n"),
            ("a.go", "package a\n", "//go:build linux\npackage a\n"),
            ("a.yml", "a:\n  b: 1\n", "a:\nb: 1\n"),
            ("Makefile", "a:\n    b\n", "a:\n\tb\n"),
        ] {
            assert!(!mean_the_same(path, before, after), "{after}");
        }
    }
}
