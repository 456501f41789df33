//! What a report is made of, whatever its format: a page of sections, which hold blocks and entries,
//! which hold lines.
//!
//! Every constructor makes its text safe for a terminal, and a line keeps words apart from code. So a
//! format need only escape each span, and cannot let a model's text become markup.

use std::fmt;

use crate::text;

/// A list of more names than this is folded away.
pub const FEW: usize = 8;
/// Stands in for a tab, whose width could not be known.
pub const TAB: &str = "    ";

pub struct Page {
    pub tone: Tone,
    /// The verdict, or the word that stands in its place.
    pub word: &'static str,
    pub reason: Line,
    pub next: Vec<Line>,
    pub facts: Vec<Block>,
    pub sections: Vec<Section>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tone {
    Good,
    Bad,
    Warning,
    #[default]
    Quiet,
}

#[derive(Default)]
pub struct Section {
    pub title: &'static str,
    /// What stands beside the title.
    pub gist: Line,
    pub blocks: Vec<Block>,
    pub entries: Vec<Entry>,
}

/// A finding, a refusal, or one reviewer's advice.
pub struct Entry {
    pub tone: Tone,
    pub label: &'static str,
    pub title: Line,
    pub facts: Line,
    pub source: Option<Source>,
    pub blocks: Vec<Block>,
}

pub struct Source {
    pub first_line: usize,
    pub lines: Vec<String>,
    /// Which of `lines` is meant.
    pub marked: usize,
}

#[derive(Clone)]
pub enum Block {
    /// A label, and what it says.
    Field(Line, Line),
    List(Line, Vec<Line>),
    /// Paths or places, of which a format may show only the first.
    Names(Line, Vec<String>),
    /// Its first row is the heading.
    Table(Vec<Vec<Line>>),
    /// What a program printed.
    Output(String),
    /// Shown exactly as it is, from the margin.
    Verbatim(String),
}

#[derive(Clone, Default)]
pub struct Line(pub Vec<Span>);

#[derive(Clone)]
pub enum Span {
    Words(String),
    Code(String),
    /// Code that keeps its backticks in a terminal.
    Command(String),
    Break,
}

pub fn words(text: impl AsRef<str>) -> Line {
    Line::default().words(text)
}

pub fn code(text: impl AsRef<str>) -> Line {
    Line::default().code(text)
}

/// One of gainsay's own sentences, in which backticks mark commands.
pub fn sentence(text: &str) -> Line {
    let mut spans = Vec::new();
    let mut rest = &*text::one_line(text);
    while let Some((before, from_command)) = rest.split_once('`')
        && let Some((command, after)) = from_command.split_once('`')
    {
        spans.extend([Span::Words(before.into()), Span::Command(command.into())]);
        rest = after;
    }
    spans.push(Span::Words(rest.into()));
    Line(spans)
}

/// What a model or a person wrote. It keeps its line breaks.
pub fn prose(text: &str) -> Line {
    let mut spans = Vec::new();
    for line in text.trim().lines().map(str::trim_end).filter(|line| !line.is_empty()) {
        if !spans.is_empty() {
            spans.push(Span::Break);
        }
        spans.push(Span::Words(text::inert(&line.replace('\t', TAB)).into()));
    }
    Line(spans)
}

/// The same on one line, for a heading.
pub fn phrase(text: &str) -> Line {
    words(text.split_whitespace().collect::<Vec<_>>().join(" "))
}

impl Line {
    pub fn words(self, text: impl AsRef<str>) -> Self {
        self.then(Self(vec![Span::Words(text::one_line(text.as_ref()).into())]))
    }

    pub fn code(self, text: impl AsRef<str>) -> Self {
        self.then(Self(vec![Span::Code(text::one_line(text.as_ref()).into())]))
    }

    /// Neighbouring words are joined, so that no markup can hide in the seam between them.
    pub fn then(mut self, other: Self) -> Self {
        for span in other.0 {
            match (self.0.last_mut(), span) {
                (_, Span::Words(text) | Span::Code(text)) if text.is_empty() => {}
                (Some(Span::Words(last)), Span::Words(more)) => last.push_str(&more),
                (_, span) => self.0.push(span),
            }
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|span| match span {
            Span::Words(text) | Span::Code(text) => f.write_str(text),
            Span::Command(text) => write!(f, "`{text}`"),
            Span::Break => f.write_str(" "),
        })
    }
}

impl Block {
    /// A field, unless it has nothing to say.
    pub fn field(label: impl AsRef<str>, value: Line) -> Option<Self> {
        if value.is_empty() { None } else { Some(Self::Field(words(label), value)) }
    }

    pub fn list(label: impl AsRef<str>, items: impl IntoIterator<Item = Line>) -> Option<Self> {
        let items = Vec::from_iter(items);
        if items.is_empty() { None } else { Some(Self::List(words(label), items)) }
    }

    pub fn names(label: impl AsRef<str>, names: impl IntoIterator<Item: AsRef<str>>) -> Option<Self> {
        let names: Vec<_> = names.into_iter().map(|name| text::one_line(name.as_ref()).into()).collect();
        if names.is_empty() { None } else { Some(Self::Names(words(label), names)) }
    }

    pub fn output(text: &str) -> Option<Self> {
        let text = text.trim_end().replace("\r\n", "\n").replace('\t', TAB);
        if text.is_empty() { None } else { Some(Self::Output(text::inert(&text).into())) }
    }

    pub fn verbatim(text: &str) -> Self {
        Self::Verbatim(text::inert(text).into())
    }
}

impl Section {
    pub fn of_blocks(title: &'static str, blocks: impl IntoIterator<Item = Option<Block>>) -> Self {
        Self { title, blocks: blocks.into_iter().flatten().collect(), ..Self::default() }
    }

    pub fn of_entries(title: &'static str, entries: impl IntoIterator<Item = Entry>) -> Self {
        Self { title, entries: entries.into_iter().collect(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.gist.is_empty() && self.blocks.is_empty() && self.entries.is_empty()
    }
}

impl Source {
    /// Each line with its number, and whether it is the one that is meant.
    pub fn rows(&self) -> impl Iterator<Item = (usize, bool, &str)> {
        self.lines.iter().enumerate().map(|(at, line)| (self.first_line + at, at == self.marked, &**line))
    }
}
