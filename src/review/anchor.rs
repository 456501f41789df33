//! Ties what a reviewer cites to real text. The quote is trusted over the line and the path.

use std::ops::Range;
use std::rc::Rc;

use super::sources::{Source, Sources, squash};
use crate::error::Result;

/// A shorter quote could be anywhere, so it cannot move a finding to another file.
const MIN_TELLING_QUOTE: usize = 8;
/// How alike a misquoted line must be to the real one, from 0 to 1.
const MIN_LIKENESS: f64 = 0.8;

#[derive(Clone)]
pub struct Place {
    pub source: Rc<Source>,
    /// Counted from 0, like `cited`, which holds it.
    pub line: usize,
    pub cited: Range<usize>,
}

pub struct Citation<'a> {
    pub file: &'a str,
    /// Counted from 1.
    pub line: Option<usize>,
    pub quote: &'a str,
}

impl Place {
    pub fn at(source: Rc<Source>, line: usize) -> Self {
        Self { source, line, cited: line..line + 1 }
    }

    /// The definition around the cited lines, or else their neighbours.
    pub fn block(&self) -> Range<usize> {
        let around = self.source.outline().context(self.line);
        around.start.min(self.cited.start)..around.end.max(self.cited.end)
    }

    pub fn describe(&self) -> String {
        format!("{}:{}", self.source.path, self.line + 1)
    }
}

pub fn locate(sources: &Sources, citation: &Citation) -> Result<Option<Place>> {
    let (path, own_line) = split_line_suffix(citation.file);
    let line = citation.line.or(own_line).and_then(|line| line.checked_sub(1));
    let path = real_path(sources, path)?;
    let sides =
        |path: &str| Ok::<_, crate::error::Error>([sources.get(path, false)?, sources.get(path, true)?]);
    let named: Vec<_> = path.as_deref().map(sides).transpose()?.into_iter().flatten().flatten().collect();
    let quote = Quote::new(citation.quote);
    if quote.whole.is_empty() {
        let has_line = |source: &Rc<Source>| line.filter(|&line| source.line(line).is_some());
        return Ok(named.iter().find_map(|source| Some(Place::at(source.clone(), has_line(source)?))));
    }
    // Of several matches, the nearest to the cited line; with none cited, one that the change wrote.
    let best = |source: &Rc<Source>| {
        let is_added = |at| sources.changed(&source.path).is_some_and(|file| file.adds_line(at));
        let cited = quote.matches(source).into_iter().min_by_key(|lines| {
            (
                line.map(|line| lines.start.saturating_sub(line).max(line.saturating_sub(lines.end - 1))),
                !is_added(lines.start),
            )
        })?;
        Some(Place {
            source: source.clone(),
            line: line
                .filter(|&line| cited.contains(&line) && source.line(line).is_some())
                .unwrap_or(cited.start),
            cited,
        })
    };
    let mut found: Vec<_> = named.iter().filter_map(best).collect();
    // A removed line that is cited exactly beats its twin elsewhere on the new side.
    let is_removed = |place: &Place| {
        let mut hunks = sources.changed(&place.source.path).into_iter().flat_map(|file| &file.hunks);
        place.source.is_old && hunks.any(|hunk| hunk.old.contains(&place.line))
    };
    found.sort_by_key(|place| {
        (Some(place.line) != line || (place.source.is_old && !is_removed(place)), place.source.is_old)
    });
    if let Some(place) = found.into_iter().next() {
        return Ok(Some(place));
    }
    for file in sources.files.iter().filter(|_| quote.whole.len() >= MIN_TELLING_QUOTE) {
        if let Some(place) = sides(&file.path)?.iter().flatten().find_map(best) {
            return Ok(Some(place));
        }
    }
    Ok(line.and_then(|line| named.iter().find_map(|source| quote.misquoted_near(source, line))))
}

/// A finding about a changed file as a whole stands at that file's first edit.
pub fn first_edit(sources: &Sources, path: &str) -> Result<Option<Place>> {
    let Some(file) = real_path(sources, path)?.and_then(|path| sources.changed(&path)) else {
        return Ok(None);
    };
    let (is_old, line) = match file.hunks.first() {
        Some(hunk) if hunk.new.is_empty() => (true, hunk.old.start),
        hunk => (false, hunk.map_or(0, |hunk| hunk.new.start)),
    };
    Ok(sources.get(&file.path, is_old)?.map(|source| Place::at(source, line)))
}

/// The path that a reviewer means, whatever prefix it added or left out.
pub fn real_path(sources: &Sources, cited: &str) -> Result<Option<String>> {
    let cited = cited.trim().trim_matches(['`', '"']);
    let slashed = cited.replace('\\', "/");
    let bare =
        ["./", "a/", "b/", "/"].iter().find_map(|prefix| slashed.strip_prefix(prefix)).unwrap_or(&slashed);
    if let Some(file) = [cited, &slashed, bare].into_iter().find_map(|path| sources.changed(path)) {
        return Ok(Some(file.path.clone()));
    }
    if bare.is_empty() || sources.get(bare, false)?.is_some() {
        return Ok(Some(bare.into()).filter(|path: &String| !path.is_empty()));
    }
    let rooted = |path: &str| format!("/{}", path.to_lowercase());
    let mut alike = (sources.files.iter().map(|file| &file.path))
        .filter(|path| rooted(path).ends_with(&rooted(bare)) || rooted(bare).ends_with(&rooted(path)));
    Ok(alike.next().filter(|_| alike.next().is_none()).cloned())
}

fn split_line_suffix(cited: &str) -> (&str, Option<usize>) {
    match cited.rsplit_once(':').and_then(|(path, line)| Some((path, line.parse().ok()?))) {
        Some((path, line)) => (path, Some(line)),
        None => (cited, None),
    }
}

struct Quote {
    /// Squashed, as given.
    whole: String,
    /// Squashed, without line numbers, diff signs, fences and ellipses.
    pieces: Vec<String>,
}

impl Quote {
    fn new(quote: &str) -> Self {
        let lines = quote.lines().filter(|line| !line.trim_start().starts_with("```")).map(without_gutter);
        let pieces = lines.flat_map(|line| line.split("...")).flat_map(|piece| piece.split('…'));
        let pieces =
            pieces.map(|piece| squash(piece.trim().trim_matches('`'))).filter(|piece| !piece.is_empty());
        Self { whole: squash(quote), pieces: pieces.collect() }
    }

    /// Where the whole quote is; failing that, where its longest piece is, with most of the rest nearby.
    fn matches(&self, source: &Source) -> Vec<Range<usize>> {
        for whole in [&self.whole, &self.pieces.concat()].into_iter().filter(|whole| !whole.is_empty()) {
            let found: Vec<_> = source.find(whole).collect();
            if !found.is_empty() {
                return found;
            }
        }
        let present: Vec<_> =
            self.pieces.iter().filter(|piece| source.find(piece).next().is_some()).collect();
        let is_most =
            present.iter().map(|piece| piece.len()).sum::<usize>() * 2 >= self.pieces.concat().len();
        let longest = present.into_iter().max_by_key(|piece| piece.len());
        let telling = longest.filter(|piece| is_most && piece.len() >= MIN_TELLING_QUOTE);
        telling.map(|piece| source.find(piece).collect()).unwrap_or_default()
    }

    fn misquoted_near(&self, source: &Rc<Source>, line: usize) -> Option<Place> {
        let quoted = self.pieces.iter().max_by_key(|piece| piece.len())?;
        let likeness = |at: usize| {
            let real = squash(source.line(at)?);
            (real.len() <= 2 * quoted.len()).then(|| (strsim::normalized_levenshtein(&real, quoted), at))
        };
        let nearby = (line.saturating_sub(2)..line.saturating_add(3)).filter_map(likeness);
        let (_, at) =
            nearby.filter(|(likeness, _)| *likeness >= MIN_LIKENESS).max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Place::at(source.clone(), at))
    }
}

/// A line without the `12 + ` that a prompt put before it, or a diff's `+`.
fn without_gutter(line: &str) -> &str {
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = unnumbered.len() < line.len() && unnumbered.starts_with([' ', ':', '|', '\t']);
    let line = if is_numbered { unnumbered.trim_start_matches([' ', ':', '|', '\t']) } else { line };
    line.strip_prefix(['+', '-']).unwrap_or(line)
}
