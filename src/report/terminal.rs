//! The terminal view. Only gainsay's own words start at the margin, a dry run's prompts aside.
//!
//! An agent takes a line that starts with `pass:` or `Next:` for ours. So a model's text is indented,
//! and is wrapped here before a terminal could wrap it to the margin.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::page::{Block, Entry, FEW, Line, Page, Section, Source, Span, Tone};

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const CODE: Style = AnsiColor::Cyan.on_default();
/// Marks a line that goes on with what someone else wrote.
const GOES_ON: &str = "│ ";
/// How much of a list of names is shown after the first.
const NAMES_BYTES: usize = 160;
const LIST_ITEMS: usize = 3 * FEW;
/// Lines longer than this are hard to read, however wide the terminal.
const MAX_WIDTH: usize = 120;
const MIN_WIDTH: usize = 30;

/// What the place that shows the text can do.
#[derive(Clone, Copy, Default)]
pub struct Terminal {
    pub colour: bool,
    /// In columns. Without one, no line is wrapped.
    pub width: Option<usize>,
}

/// The text so far, and where on its last line the next word goes.
#[derive(Default)]
struct Screen {
    out: String,
    colour: bool,
    width: Option<usize>,
    indent: usize,
    column: usize,
}

pub fn page(page: &Page, Terminal { colour, width }: Terminal) -> String {
    let width = width.map(|width| width.clamp(MIN_WIDTH, MAX_WIDTH));
    let mut screen = Screen { colour, width, ..Screen::default() };
    for section in &page.sections {
        screen.section(section);
        screen.start(0);
    }
    for fact in &page.facts {
        screen.block(fact, 0);
    }
    // Last, since the end is what stays on a screen, and what an agent keeps of a long output.
    screen.start(0).put(&format!("{}: ", page.word), page.tone.style()).line(&page.reason, BOLD);
    for step in &page.next {
        screen.start(0).put("Next: ", BOLD).line(step, PLAIN);
    }
    screen.out + "\n"
}

/// An entry as plain text, for a viewer that shows the source itself.
pub fn message(entry: &Entry) -> String {
    let mut screen = Screen::default();
    screen.line(&entry.title, PLAIN).start(0).line(&entry.facts, PLAIN);
    for block in &entry.blocks {
        screen.block(block, 0);
    }
    screen.out
}

impl Tone {
    fn style(self) -> Style {
        let colour = match self {
            Self::Good => AnsiColor::Green,
            Self::Bad => AnsiColor::Red,
            Self::Warning => AnsiColor::Yellow,
            Self::Quiet => AnsiColor::Blue,
        };
        colour.on_default().bold()
    }
}

impl Screen {
    fn section(&mut self, section: &Section) {
        self.start(0).put(section.title, BOLD).put(":", BOLD);
        if !section.gist.is_empty() {
            self.put(" ", PLAIN).line(&section.gist, PLAIN);
        }
        for block in &section.blocks {
            self.block(block, 2);
        }
        let is_list = section.entries.iter().all(|entry| entry.blocks.is_empty() && entry.source.is_none());
        for entry in &section.entries {
            if !is_list {
                self.start(0);
            }
            self.entry(entry);
        }
    }

    fn entry(&mut self, entry: &Entry) {
        self.start(2).put(entry.label, entry.tone.style());
        if !entry.facts.is_empty() {
            self.put(" ", PLAIN).line(&entry.facts, PLAIN);
        }
        self.keep_together(":", PLAIN).flow(" ", PLAIN).line(&entry.title, BOLD);
        if let Some(source) = &entry.source {
            self.source(source, entry.tone);
        }
        for block in &entry.blocks {
            self.block(block, 4);
        }
    }

    fn source(&mut self, source: &Source, tone: Tone) {
        let (before, from_marked) = source.lines.split_at(source.marked);
        let end = before.iter().map(|line| line.len() + 1).sum::<usize>() + from_marked[0].len();
        let mark = AnnotationKind::Primary.span(end - from_marked[0].trim_start().len()..end);
        let snippet = Snippet::source(source.lines.join("\n"))
            .line_start(source.first_line)
            .fold(false)
            .annotation(mark);
        let renderer = if self.colour {
            Renderer::styled().error(tone.style()).line_num(DIM)
        } else {
            Renderer::plain()
        };
        let renderer = renderer.term_width(self.width.unwrap_or(2 * MAX_WIDTH) - 4);
        for row in renderer.render(&[Group::with_level(Level::ERROR).element(snippet)]).lines() {
            self.start(4).put(row, PLAIN);
        }
    }

    fn block(&mut self, block: &Block, indent: usize) {
        match block {
            Block::Field(label, value) => {
                self.label(label, indent).put(" ", PLAIN).line(value, PLAIN);
            }
            Block::List(label, items) => {
                self.label(label, indent);
                for item in items.iter().take(LIST_ITEMS) {
                    self.start(indent + 2).put("- ", DIM).line(item, PLAIN);
                }
                if items.len() > LIST_ITEMS {
                    let more = items.len() - LIST_ITEMS;
                    self.start(indent + 2)
                        .flow(&format!("and {more} more, in `gainsay report --format markdown`"), DIM);
                }
            }
            Block::Names(label, names) => {
                let shown = names_that_fit(names);
                self.label(label, indent).flow(&format!(" {}", names[..shown].join(", ")), PLAIN);
                if shown < names.len() {
                    self.flow(&format!(" and {} more", names.len() - shown), DIM);
                }
            }
            // Only the full report has one.
            Block::Table(_) => {}
            Block::Output(text) => {
                for row in text.lines() {
                    self.start(indent + 2).put(GOES_ON, DIM).flow(row, PLAIN);
                }
            }
            Block::Verbatim(text) => {
                self.start(0).put(text.strip_suffix('\n').unwrap_or(text), PLAIN);
            }
        }
    }

    fn label(&mut self, label: &Line, indent: usize) -> &mut Self {
        self.start(indent).line(label, BOLD).put(":", BOLD)
    }

    fn line(&mut self, line: &Line, style: Style) -> &mut Self {
        for span in &line.0 {
            match span {
                Span::Words(text) => self.flow(text, style),
                Span::Code(text) => self.flow(text, CODE),
                // A command that was wrapped could not be pasted.
                Span::Command(text) => self.keep_together(&format!("`{text}`"), CODE),
                Span::Break => self.wrap().put(GOES_ON, DIM),
            };
        }
        self
    }

    /// Wraps between words, and inside one that no line can hold.
    fn flow(&mut self, text: &str, style: Style) -> &mut Self {
        let Some(width) = self.width else { return self.put(text, style) };
        for (at, word) in text.split(' ').enumerate() {
            let characters: Vec<_> = word.chars().collect();
            if at > 0 && self.column < width {
                self.put(" ", PLAIN);
            }
            let room = width - self.indent - 2;
            // A character can take two columns.
            let most = if columns(word) > room { room / 2 } else { room };
            for piece in characters.chunks(most) {
                self.keep_together(&String::from_iter(piece), style);
            }
        }
        self
    }

    fn keep_together(&mut self, text: &str, style: Style) -> &mut Self {
        let overflows = self.width.is_some_and(|width| self.column + columns(text) > width);
        if overflows {
            self.wrap();
        }
        self.put(text, style)
    }

    /// Goes on with this item on a new line, indented further.
    fn wrap(&mut self) -> &mut Self {
        let indent = self.indent;
        self.start(indent + 2);
        self.indent = indent;
        self
    }

    /// Begins an item on a new line.
    fn start(&mut self, indent: usize) -> &mut Self {
        if !self.out.is_empty() {
            self.out.push('\n');
        }
        self.indent = indent;
        self.column = 0;
        self.put(&" ".repeat(indent), PLAIN)
    }

    fn put(&mut self, text: &str, style: Style) -> &mut Self {
        let style = if self.colour { style } else { PLAIN };
        self.out.push_str(&format!("{style}{text}{style:#}"));
        self.column += columns(text);
        self
    }
}

/// Never fewer than a terminal takes, so that it has no line of ours to wrap.
fn columns(text: &str) -> usize {
    text.chars().map(|c| if c < '\u{1100}' { 1 } else { 2 }).sum()
}

/// The first, and as many more as [`NAMES_BYTES`] hold.
fn names_that_fit(names: &[String]) -> usize {
    let mut bytes = 0;
    for (at, name) in names.iter().enumerate().skip(1) {
        bytes += name.len() + ", ".len();
        if bytes > NAMES_BYTES {
            return at;
        }
    }
    names.len()
}
