//! Finds the line that begins the definition around another, from indentation, in any language.
//! A wrong guess costs a reviewer one line of context. Unlike an outline, it reads only the lines above a hit.

use crate::source::{indent, words};

/// No definition is looked for further up than this.
const MAX_LINES_UP: usize = 2_000;

const DEFINING_WORDS: [&str; 17] = [
    "fn",
    "def",
    "defp",
    "function",
    "func",
    "fun",
    "sub",
    "class",
    "struct",
    "enum",
    "trait",
    "impl",
    "interface",
    "module",
    "public",
    "private",
    "protected",
];
const STATEMENT_WORDS: [&str; 20] = [
    "if", "else", "elif", "for", "foreach", "while", "loop", "switch", "match", "case", "try", "catch",
    "except", "finally", "return", "with", "using", "do", "await", "guard",
];

/// The innermost definition that holds `lines[at]`, or else the outermost block, such as a table's name.
pub fn definition(lines: &[&str], at: usize) -> Option<usize> {
    let mut depth = indent(lines[at]);
    let mut outermost = None;
    for above in (at.saturating_sub(MAX_LINES_UP)..at).rev() {
        if depth == 0 {
            break;
        }
        let code = lines[above].trim();
        if indent(lines[above]) >= depth || !can_begin_block(code) {
            continue;
        }
        depth = indent(lines[above]);
        if words(code).next().is_some_and(|first| STATEMENT_WORDS.contains(&first)) {
            continue;
        }
        if defines(code) {
            return Some(above);
        }
        outermost = Some(above);
    }
    outermost
}

/// Comments ignore indentation, and a bracket or `where` only continues a line further up.
fn can_begin_block(code: &str) -> bool {
    !(code.is_empty() || code.starts_with(['#', '/', '*', '{', '}', ')', ']']) || code == "where")
}

fn defines(code: &str) -> bool {
    if code.split([' ', '<']).take(4).any(|word| DEFINING_WORDS.contains(&word))
        && !code.starts_with(['"', '\''])
    {
        return true;
    }
    // A method with no keyword: `load(id) {`, but not the call `it("loads", () => {`.
    code.ends_with('{')
        && !code.contains("=>")
        && code.split_once('(').is_some_and(|(name, _)| !name.contains(['=', '.']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_definition_around_a_line() {
        for (text, expected) in [
            ("class A:\n    def f(\n        x,\n    ):\n        if x:\n            HERE\n", Some(1)),
            (
                "impl A {\n    pub(crate) async fn run(&self) {\n        call(\n// c\n            HERE\n",
                Some(1),
            ),
            ("func (c *Client) Connect() error {\n\tfor {\n\t\tHERE\n", Some(0)),
            ("static int grab(int n)\n{\n#ifdef X\n\tHERE;\n", Some(0)),
            ("class A {\n  load(id) {\n    if (id) {\n    } else {\n      HERE\n", Some(1)),
            ("export const load = async (id) => {\n  rows.map((row) => {\n    HERE\n", Some(0)),
            ("services:\n  web:\n    HERE\n", Some(0)),
            ("def f():\n    pass\nHERE\n", None),
        ] {
            let lines: Vec<_> = text.lines().collect();
            assert_eq!(definition(&lines, lines.len() - 1), expected, "{text}");
        }
    }
}
