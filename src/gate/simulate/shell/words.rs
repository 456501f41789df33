//! What a word expands to, and the commands that expanding it would run.
//!
//! Quotes, variables, `$(...)`, defaults and one list in braces are worked out as bash does. Any other
//! expansion becomes a marker for unknown text, but the commands inside it are still walked.

use shuck_ast::{
    BourneParameterExpansion as Bourne, HeredocBody, HeredocBodyPart, LiteralText, ParameterExpansion,
    ParameterOp, Span, VarRef, Word, WordPart, WordPartNode,
};

use super::Walker;
use crate::gate::simulate::doubt::{Halt, Walked};
use crate::gate::simulate::state::LineState;
use crate::gate::simulate::unknown::{UNKNOWN, derived_from, known};

/// What parsing and keeping one word costs, counted in bytes of text.
const WORD_COST: usize = 400;

/// The fields of a word, as they are put together.
#[derive(Default)]
struct SplitWord {
    done: Vec<String>,
    open: Option<String>,
    /// Where unquoted values are split. With none, the word stays one field.
    separators: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Bare,
    Double,
}

impl SplitWord {
    fn push(&mut self, text: &str) {
        self.open.get_or_insert_default().push_str(text);
    }

    fn close(&mut self) {
        self.done.extend(self.open.take());
    }

    /// The value of an expansion. Each item of an array is a field of its own.
    fn push_value(&mut self, items: &[String], quoting: Quoting) {
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.close();
            }
            if quoting == Quoting::Double {
                self.push(item);
                continue;
            }
            let separators = self.separators.clone();
            for (index, piece) in item.split(|c| separators.contains(c)).enumerate() {
                if index > 0 {
                    self.close();
                }
                if !piece.is_empty() {
                    self.push(piece);
                }
            }
        }
    }

    fn finish(mut self) -> Vec<String> {
        self.close();
        self.done
    }
}

impl Walker<'_> {
    pub(super) fn fields(&mut self, words: &[Word], state: &mut LineState) -> Walked<Vec<String>> {
        let separators = state.shell.variables.get("IFS").map_or(" \t\n".into(), |items| items.concat());
        self.spend(words.len() * WORD_COST)?;
        let mut all = Vec::new();
        for word in words {
            let mut fields = SplitWord { separators: separators.clone(), ..SplitWord::default() };
            self.parts(&word.parts, Quoting::Bare, &mut fields, state)?;
            if word.has_active_brace_expansion() {
                all.extend(fields.finish().iter().flat_map(|field| braces(field)))
            } else {
                all.extend(fields.finish())
            }
        }
        Ok(all)
    }

    /// A word that is not split, as in an assignment.
    pub(super) fn text(&mut self, word: &Word, state: &mut LineState) -> Walked<String> {
        let mut fields = SplitWord::default();
        self.parts(&word.parts, Quoting::Bare, &mut fields, state)?;
        Ok(fields.finish().join(" "))
    }

    fn parts(
        &mut self,
        parts: &[WordPartNode],
        quoting: Quoting,
        fields: &mut SplitWord,
        state: &mut LineState,
    ) -> Walked<()> {
        let source = self.source.clone();
        for part in parts {
            let value = match &part.kind {
                WordPart::Literal(text) => {
                    let is_first = quoting == Quoting::Bare && fields.open.is_none();
                    let text = self.literal(text, part.span, quoting, state)?;
                    match text
                        .strip_prefix('~')
                        .filter(|rest| is_first && (rest.is_empty() || rest.starts_with('/')))
                    {
                        Some(rest) => fields.push(&(state.variable("HOME").unwrap_or(UNKNOWN.into()) + rest)),
                        None if text.is_empty() => {}
                        None => fields.push(&text),
                    }
                    continue;
                }
                WordPart::SingleQuoted { value, .. } => {
                    fields.push(value.slice(&source));
                    continue;
                }
                WordPart::DoubleQuoted { parts, .. } => {
                    if parts.is_empty() {
                        fields.push("");
                    }
                    self.parts(parts, Quoting::Double, fields, state)?;
                    continue;
                }
                WordPart::Variable(name) => variable(name, state).unwrap_or(vec![UNKNOWN.into()]),
                WordPart::Parameter(parameter) => self.parameter(parameter, state)?,
                WordPart::CommandSubstitution { .. } => vec![self.substitute(part.span, state)?],
                WordPart::ProcessSubstitution { body, .. } => {
                    let printed = self.capture(state, |walker, state| walker.sequence(body, state))?;
                    let name = format!("/dev/fd/{}", part.span.start.offset());
                    state.write(&name, &printed);
                    vec![name]
                }
                WordPart::ZshQualifiedGlob(_) => vec![part.span.slice(&source).into()],
                _ => vec![self.opaque(part.span.slice(&source), state)?],
            };
            self.spend(value.iter().map(|item| item.len() + 32).sum())?;
            fields.push_value(&value, quoting);
        }
        Ok(())
    }

    /// Removes backslashes. Past its own limits of depth, the parser leaves expansions in literal text.
    fn literal(
        &mut self,
        text: &LiteralText,
        span: Span,
        quoting: Quoting,
        state: &mut LineState,
    ) -> Walked<String> {
        let source = self.source.clone();
        let raw = text.syntax_str(&source, span);
        let mut plain = String::with_capacity(raw.len());
        let mut characters = raw.char_indices().peekable();
        while let Some((at, character)) = characters.next() {
            match (character, characters.peek().map(|(_, next)| *next)) {
                ('\\', Some(next))
                    if text.is_source_backed() && (quoting == Quoting::Bare || "$`\"\\\n".contains(next)) =>
                {
                    plain.extend(characters.next().map(|(_, next)| next).filter(|next| *next != '\n'));
                }
                ('`', _) | ('$', Some('(' | '{')) if text.is_source_backed() => {
                    return Ok(plain + &self.opaque(&raw[at..], state)?);
                }
                _ => plain.push(character),
            }
        }
        Ok(plain)
    }

    pub(super) fn heredoc(&mut self, body: &HeredocBody, state: &mut LineState) -> Walked<String> {
        let source = self.source.clone();
        let mut text = String::new();
        for part in &body.parts {
            let piece = match &part.kind {
                HeredocBodyPart::Literal(literal) => literal.as_str(&source, part.span).into(),
                HeredocBodyPart::Variable(name) => {
                    variable(name, state).map_or(UNKNOWN.into(), |items| items.join(" "))
                }
                HeredocBodyPart::Parameter(parameter) => self.parameter(parameter, state)?.join(" "),
                HeredocBodyPart::CommandSubstitution { .. } => self.substitute(part.span, state)?,
                HeredocBodyPart::ArithmeticExpansion { .. } => {
                    self.opaque(part.span.slice(&source), state)?
                }
            };
            self.spend(piece.len())?;
            text += &piece;
        }
        Ok(text)
    }

    /// `$(...)` or backticks. The text is read afresh, because the parser drops errors and escapes inside them.
    fn substitute(&mut self, span: Span, state: &mut LineState) -> Walked<String> {
        let source = self.source.clone();
        let raw = span.slice(&source);
        let inside = |open: &str, close: char| raw.strip_prefix(open)?.strip_suffix(close);
        let unescape = |script: &str| {
            script
                .split("\\\\")
                .map(|piece| piece.replace("\\`", "`").replace("\\$", "$"))
                .collect::<Vec<_>>()
                .join("\\")
        };
        let script = inside("$(", ')')
            .map(Into::into)
            .or_else(|| inside("`", '`').map(unescape))
            .ok_or(Halt::TooComplex)?;
        // `$(< file)` is short for `$(cat < file)`.
        let script = if script.trim_start().starts_with('<') { format!("cat {script}") } else { script };
        Ok(self.capture(state, |walker, state| walker.script(&script, state))?.trim_end_matches('\n').into())
    }

    fn parameter(&mut self, parameter: &ParameterExpansion, state: &mut LineState) -> Walked<Vec<String>> {
        let source = self.source.clone();
        let value = match parameter.bourne() {
            Some(Bourne::Access { reference }) => element(reference, &source, state),
            Some(Bourne::Operation {
                reference,
                operator,
                operand_word_ast: Some(operand),
                colon_variant,
                ..
            }) => {
                let value = element(reference, &source, state).filter(|items| !items.is_empty());
                let value = value.filter(|items| !(*colon_variant && items.concat().is_empty()));
                let is_known = value.iter().flatten().all(|item| known(item).is_some());
                match (&**operator, value) {
                    _ if !is_known => None,
                    (
                        ParameterOp::UseDefault | ParameterOp::AssignDefault | ParameterOp::Error,
                        Some(value),
                    ) => Some(value),
                    (ParameterOp::UseDefault | ParameterOp::AssignDefault, None)
                    | (ParameterOp::UseReplacement, Some(_)) => {
                        let text = self.deeper(|walker| walker.text(operand, state))?;
                        if matches!(**operator, ParameterOp::AssignDefault) {
                            state.set(&reference.name, &text);
                        }
                        Some(vec![text])
                    }
                    (ParameterOp::UseReplacement, None) => Some(vec![String::new()]),
                    _ => None,
                }
            }
            _ => None,
        };
        match value {
            Some(value) => Ok(value),
            None => Ok(vec![self.opaque(parameter.span.slice(&source), state)?]),
        }
    }

    /// `(( ... ))`, which may set any variable that it names.
    pub(super) fn arithmetic(&mut self, raw: &str, state: &mut LineState) -> Walked<()> {
        self.opaque(raw, state)?;
        for name in names(raw) {
            state.set(name, UNKNOWN);
        }
        Ok(())
    }

    /// An expansion whose value is not worked out. The commands inside it still run.
    fn opaque(&mut self, raw: &str, state: &mut LineState) -> Walked<String> {
        let inside = raw.strip_prefix('$').unwrap_or(raw);
        let mut printed = String::new();
        if inside.contains("$(") || inside.contains('`') || (raw.starts_with("$(") && !raw.starts_with("$(("))
        {
            // A heredoc expands them, and gives no meaning to what is around them.
            let text = if raw.starts_with("${") || raw.starts_with("$((") || raw.starts_with("$[") {
                inside
            } else {
                raw
            };
            let script = format!("cat <<END{0}\n{text}\nEND{0}\n", self.steps);
            printed = self.capture(state, |walker, state| walker.script(&script, state))?;
        }
        let values = names(raw).filter_map(|name| state.shell.variables.get(name)).flatten();
        Ok(derived_from(values.chain(&state.shell.arguments).map(String::as_str).chain([raw, &printed]))
            .into())
    }
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|name| name.starts_with(char::is_alphabetic))
}

/// Nothing, if neither the line nor the environment sets it.
fn variable(name: &str, state: &LineState) -> Option<Vec<String>> {
    let arguments = &state.shell.arguments;
    Some(match (name, name.parse::<usize>()) {
        ("@", _) => arguments[1..].into(),
        ("*", _) => vec![arguments[1..].join(" ")],
        (_, Ok(index)) => vec![arguments.get(index).cloned().unwrap_or_default()],
        // zsh gives a whole array here and bash its first item, which is less.
        _ => Some(state.items(name)?).filter(|items| !items.is_empty()).unwrap_or(vec![String::new()]),
    })
}

fn element(reference: &VarRef, source: &str, state: &LineState) -> Option<Vec<String>> {
    let Some(subscript) = &reference.subscript else { return variable(&reference.name, state) };
    let items = state.items(&reference.name)?;
    match subscript.text.slice(source) {
        "@" => Some(items),
        "*" => Some(vec![items.join(" ")]),
        index => Some(vec![items.get(index.parse::<usize>().ok()?)?.clone()]),
    }
}

/// One list in braces, such as `a{b,c}`. Anything more is unknown.
fn braces(field: &str) -> Vec<String> {
    let parts = field.split_once('{').and_then(|(before, rest)| Some((before, rest.split_once('}')?)));
    match parts {
        Some((before, (list, after)))
            if field.len() < 1000 && list.contains(',') && field.matches('{').count() == 1 =>
        {
            list.split(',').map(|item| format!("{before}{item}{after}")).collect()
        }
        _ => vec![derived_from([field]).into()],
    }
}
