//! Finds definitions and their extent from keywords and indentation, in any language. A parser for
//! each language would cost megabytes and start-up time, and a wrong guess costs only context.

use std::ops::Range;

/// A definition longer than this is too long to show whole.
const MAX_BLOCK_LINES: usize = 160;
/// No language puts a definition's name further into its line.
const MAX_HEAD_BYTES: usize = 300;

const DEFINES: [&str; 20] = [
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
    "interface",
    "type",
    "module",
    "record",
    "object",
    "protocol",
    "macro_rules",
    "define",
    "union",
];
const DECLARES: [&str; 5] = ["const", "static", "let", "var", "val"];
const MODIFIES: [&str; 23] = [
    "pub",
    "crate",
    "super",
    "export",
    "default",
    "async",
    "unsafe",
    "extern",
    "public",
    "private",
    "protected",
    "internal",
    "abstract",
    "final",
    "override",
    "open",
    "data",
    "sealed",
    "suspend",
    "local",
    "typedef",
    "self",
    "mut",
];
const STATEMENTS: [&str; 28] = [
    "try",
    "when",
    "guard",
    "lock",
    "synchronized",
    "select",
    "if",
    "else",
    "elif",
    "for",
    "foreach",
    "while",
    "switch",
    "match",
    "case",
    "catch",
    "return",
    "throw",
    "new",
    "await",
    "yield",
    "with",
    "using",
    "do",
    "defer",
    "go",
    "impl",
    "import",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    pub name: String,
    /// Counted from 0.
    pub lines: Range<usize>,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// By first line, so an inner one follows the one around it.
    definitions: Vec<Definition>,
    /// For each line, the innermost definition around it.
    owners: Vec<Option<u32>>,
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let lines: Vec<_> = text.lines().collect();
        let mut outline = Self::default();
        // The definitions that have not ended yet: the index of each, and its indentation.
        let mut open: Vec<(usize, usize)> = Vec::new();
        for (at, line) in lines.iter().enumerate() {
            let code = line.trim();
            let indent = indent(line);
            let is_label = code.ends_with(':') && words(code).count() == 1;
            if !code.is_empty() && !is_label && !is_directive(code) {
                let continues = code.starts_with(['{', '}', ')', ']']) || matches!(code, "end" | "where");
                while open.pop_if(|(_, depth)| *depth > indent || (*depth == indent && !continues)).is_some()
                {
                }
                let next = lines.get(at + 1).map_or("", |next| next.trim_start());
                if let Some(name) = defined_name(code, indent, next) {
                    open.push((outline.definitions.len(), indent));
                    outline.definitions.push(Definition { name: name.into(), lines: at..at });
                }
                for &(index, _) in &open {
                    outline.definitions[index].lines.end = at + 1;
                }
            }
            outline.owners.push(open.last().map(|&(index, _)| index as u32));
        }
        outline
    }

    /// The innermost definition that holds this line.
    pub fn around(&self, line: usize) -> Option<&Definition> {
        let owner = &self.definitions[(*self.owners.get(line)?)? as usize];
        if owner.lines.contains(&line) { Some(owner) } else { None }
    }

    /// The lines that a reader needs to make sense of this one.
    pub fn context(&self, line: usize) -> Range<usize> {
        let near = |reach: usize| line.saturating_sub(reach)..line + reach + 1;
        match self.around(line) {
            Some(Definition { lines, .. }) if lines.len() <= MAX_BLOCK_LINES => {
                lines.start.min(near(3).start)..lines.end.max(near(3).end)
            }
            Some(_) => near(30),
            None => near(6),
        }
    }

    pub fn definitions(&self) -> &[Definition] {
        &self.definitions
    }
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

pub fn is_word_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty())
}

/// Comments and preprocessor lines ignore the indentation around them.
fn is_directive(code: &str) -> bool {
    code.starts_with("//")
        || code.starts_with("/*")
        || (code.starts_with('#') && !code.starts_with("#define"))
}

/// The name that a line defines, if it does. `next` is the line after it.
fn defined_name<'a>(code: &'a str, indent: usize, next: &str) -> Option<&'a str> {
    let head = &code[..code.floor_char_boundary(MAX_HEAD_BYTES)];
    if !head.starts_with(|c: char| is_word_char(c) || c == '#') {
        return None;
    }
    // A Go method names its receiver first.
    if let Some((_, method)) = head.strip_prefix("func (").and_then(|rest| rest.split_once(')')) {
        return words(method).next();
    }
    let mut rest = words(head).skip_while(|word| MODIFIES.contains(word));
    let first = rest.next()?;
    let second = rest.next();
    let opens = code.ends_with('{') || next.starts_with('{') || (indent == 0 && code.ends_with(','));
    // `let Some(row) = ... else {` binds a pattern.
    let may_be_callable = opens && !STATEMENTS.contains(&first) && !matches!(first, "let" | "var" | "val");
    let callable = if may_be_callable { called_name(head) } else { None };
    if DEFINES.contains(&first)
        && (head.contains(&format!("{first} ")) || first == "macro_rules")
        && !(first == "struct" && indent > 0 && code.ends_with(';'))
    {
        // `fun String.shout(` and `function M.shout(` are used as `shout`.
        let name = head.split_once('(').and_then(|(before, _)| before.rsplit_once('.')).map(|(_, name)| name);
        if let Some(name) = name.filter(|name| first.starts_with("fun") && words(name).eq([*name])) {
            return Some(name);
        }
        let returns_struct = matches!(first, "struct" | "enum") && indent == 0;
        if returns_struct && callable.is_some() {
            return callable;
        }
        return second.into_iter().chain(rest).find(|word| *word != "self");
    }
    if DECLARES.contains(&first) && callable.is_none() {
        let is_function = head.contains("=>") || head.contains("= function") || second == Some("fn");
        let is_local_variable = indent > 0 && !(is_function && code.ends_with('{'));
        if is_local_variable {
            return None;
        }
        return second.filter(|word| !matches!(*word, "fn" | "mut" | "ref")).or(rest.next());
    }
    if callable.is_some() {
        return callable;
    }
    let after_name = head.strip_prefix(first)?.trim_start();
    let is_global_assignment = indent == 0 && after_name.starts_with('=') && !after_name.starts_with("==");
    if is_global_assignment { Some(first) } else { None }
}

/// The name before the parameters in `int name(...)` or `name(...)`, unless that is a call.
fn called_name(head: &str) -> Option<&str> {
    let (before, parameters) = head.split_once('(')?;
    let passes_code =
        parameters.contains("=>") || parameters.contains("function") || parameters.contains('|');
    // In `Ok(Config {`, the brace opens an argument and not a body.
    let is_in_arguments = parameters.ends_with('{') && head.matches('(').count() > head.matches(')').count();
    let is_call = passes_code
        || is_in_arguments
        || before.contains(['=', '.', '!'])
        || parameters.starts_with(['"', '\'']);
    let name = words(before).last()?;
    // `func() {` has no name.
    if is_call || DEFINES.contains(&name) || STATEMENTS.contains(&name) { None } else { Some(name) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_definition_around_a_line() {
        for (text, name, lines) in [
            ("class A:\n    def f(\n        x,\n    ):\n\n        HERE\n\n    def g(): pass\n", "f", 1..6),
            ("impl A {\n    pub(crate) async fn run(&self) {\n        if x {\n  // c\n HERE\n", "", 0..0),
            ("impl A {\n    pub fn run(&self) {\n        let y = 1;\n        HERE\n    }\n}\n", "run", 1..5),
            ("fun String.shout(): Int {\n  HERE\n}\n", "shout", 0..3),
            ("func (c *Client) Connect(x int) error {\n\tif x > 0 {\n\t\tHERE\n\t}\n}\n", "Connect", 0..5),
            ("static struct page *grab(int n)\n{\n#ifdef X\nout:\n\tHERE;\n}\nint other;\n", "grab", 0..6),
            ("class A {\n  public List<X> all(int n) throws E {\n    HERE;\n  }\n}\n", "all", 1..4),
            ("export const load = async (id) => {\n  it('x', () => {\n    HERE\n  })\n}\n", "load", 0..5),
            ("def self.build(x)\n  HERE\nend\nputs 1\n", "build", 0..3),
            ("LIMITS = {\n    HERE\n}\n", "LIMITS", 0..3),
            (
                "fn first() {\n    let Some(row) = rows.first() else {\n        HERE\n    };\n}\n",
                "first",
                0..5,
            ),
            ("fn load() {\n    Ok(Config {\n        HERE\n    })\n}\n", "load", 0..5),
            ("func Serve() {\n\trun(Hook{\n\t\tStart: func(c Ctx) {\n\t\t\tHERE\n}\n", "Serve", 0..5),
            ("deploy() {\n  HERE\n}\n", "deploy", 0..3),
        ] {
            let here = text.lines().position(|line| line.contains("HERE")).unwrap();
            let expected = if name.is_empty() { None } else { Some(Definition { name: name.into(), lines }) };
            assert_eq!(Outline::of(text).around(here), expected.as_ref(), "{text}");
        }
    }
}
