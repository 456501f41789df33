//! Ties what a reviewer cites to real text. The quote is trusted over the line and the path.
//!
//! A finding gets the benefit of the doubt: a near miss or a bare line number anchors it. A ruling's
//! evidence gets none, since a near miss of the faulty line may be just its fix.

use std::ops::Range;
use std::rc::Rc;

use crate::change::Version;
use crate::error::Result;
use crate::findings::{Citation, Cited};
use crate::review::sources::{SourceFile, Sources};
use crate::reviewer::{RawFinding, RawRuling};
use crate::source::{is_word_char, squash};

/// A shorter quote could be anywhere, so it cannot move a finding to another file.
const MIN_TELLING_QUOTE: usize = 8;
/// How alike a misquoted line must be to the real one, from 0 to 1.
const MIN_LIKENESS: f64 = 0.8;

/// Lines are counted from 0.
struct Anchor {
    source: Rc<SourceFile>,
    lines: Range<usize>,
}

/// What a reviewer wrote, made ready for the search.
struct AnchorSearch<'a> {
    sources: &'a Sources<'a>,
    /// The file that it means, if there is one.
    path: Option<String>,
    line: Option<usize>,
    quote: Quote,
}

/// Where a finding points, and the line there that it names.
pub fn of_finding(sources: &Sources, finding: &RawFinding) -> Result<(Citation, Option<usize>)> {
    let search = AnchorSearch::new(sources, &finding.file, finding.line, &finding.quote)?;
    let place = if search.quote.whole.is_empty() {
        search.by_number()?
    } else {
        match search.by_quote(Quote::roughly_in)? {
            None => search.by_near_miss()?,
            found => found,
        }
    };
    if let Some(place) = place {
        let line =
            search.line.filter(|line| place.lines.contains(line) && place.source.line(*line).is_some());
        let line = line.unwrap_or(place.lines.start);
        return Ok((place.citation(), Some(line)));
    }
    let names_no_place = search.line.is_none() && search.quote.whole.is_empty();
    let cited = match search.path.as_deref().and_then(|path| sources.changed(path)) {
        Some(file) if names_no_place || file.hunks.is_empty() || !file.is_text() => Cited::WholeFile,
        _ => Cited::Nothing,
    };
    Ok((Citation { path: search.path.unwrap_or_else(|| finding.file.clone()), cited }, None))
}

/// The real text that a ruling quotes. `own_path` is the finding's file.
pub fn of_ruling(sources: &Sources, ruling: &RawRuling, own_path: &str) -> Result<Option<Citation>> {
    let file = if ruling.file.is_empty() { own_path } else { &ruling.file };
    let search = AnchorSearch::new(sources, file, ruling.line, &ruling.quote)?;
    if search.quote.whole.len() < 2 || !search.quote.whole.contains(is_word_char) {
        return Ok(None);
    }
    if let Some(place) = search.by_quote(Quote::exactly_in)? {
        return Ok(Some(place.citation()));
    }
    // All that a judge can quote of a file with no lines to show is its description.
    let described = search.path.as_deref().and_then(|path| sources.changed(path));
    let described = described.filter(|file| file.hunks.is_empty() || !file.is_text());
    Ok(described.map(|file| Citation { path: file.path.clone(), cited: Cited::WholeFile }))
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
    if bare.is_empty() {
        return Ok(None);
    }
    if sources.get(bare, Version::New)?.is_some() {
        return Ok(Some(bare.into()));
    }
    let rooted = |path: &str| format!("/{}", path.to_lowercase());
    let is_alike =
        |path: &&String| rooted(path).ends_with(&rooted(bare)) || rooted(bare).ends_with(&rooted(path));
    let alike: Vec<_> = sources.files.iter().map(|file| &file.path).filter(is_alike).collect();
    Ok(if let [only] = alike[..] { Some(only.clone()) } else { None })
}

impl Anchor {
    fn citation(&self) -> Citation {
        Citation {
            path: self.source.path.clone(),
            cited: Cited::Lines(self.source.version, self.lines.clone()),
        }
    }
}

impl<'a> AnchorSearch<'a> {
    fn new(sources: &'a Sources<'a>, file: &str, line: Option<usize>, quote: &str) -> Result<Self> {
        let path = real_path(sources, file)?;
        Ok(Self { sources, path, line: line.and_then(|line| line.checked_sub(1)), quote: Quote::new(quote) })
    }

    /// The new side first.
    fn sides(&self, path: Option<&str>) -> Result<Vec<Rc<SourceFile>>> {
        let Some(path) = path else { return Ok(Vec::new()) };
        Ok([self.sources.get(path, Version::New)?, self.sources.get(path, Version::Old)?]
            .into_iter()
            .flatten()
            .collect())
    }

    /// A blank line stands for the next one that is not.
    fn by_number(&self) -> Result<Option<Anchor>> {
        let Some(line) = self.line else { return Ok(None) };
        let at_line = |source: Rc<SourceFile>| {
            source.line(line)?;
            let mut near = (line..line + 4).chain((line.saturating_sub(3)..line).rev());
            let line = near.find(|&line| source.line(line).is_some_and(|text| !text.trim().is_empty()))?;
            Some(Anchor { source, lines: line..line + 1 })
        };
        Ok(self.sides(self.path.as_deref())?.into_iter().find_map(at_line))
    }

    fn by_quote(&self, matches: fn(&Quote, &SourceFile) -> Vec<Range<usize>>) -> Result<Option<Anchor>> {
        let best = |source: Rc<SourceFile>| self.nearest(matches(&self.quote, &source), source);
        let named: Vec<_> = self.sides(self.path.as_deref())?.into_iter().filter_map(best).collect();
        // A removed line that is cited exactly beats its twin elsewhere on the new side.
        let is_cited_exactly = |place: &Anchor| {
            self.line.is_some_and(|line| place.lines.contains(&line))
                && (place.source.version == Version::New || self.is_edited(&place.source, place.lines.start))
        };
        if let Some(place) = named.into_iter().min_by_key(|place| !is_cited_exactly(place)) {
            return Ok(Some(place));
        }
        if self.quote.whole.len() >= MIN_TELLING_QUOTE {
            for file in self.sources.files {
                if let Some(place) = self.sides(Some(&file.path))?.into_iter().find_map(best) {
                    return Ok(Some(place));
                }
            }
        }
        Ok(None)
    }

    /// Of several matches, the nearest to the cited line; with none cited, one that the change edits.
    fn nearest(&self, matches: Vec<Range<usize>>, source: Rc<SourceFile>) -> Option<Anchor> {
        let distance = |lines: &Range<usize>| {
            self.line.map(|line| lines.start.saturating_sub(line).max(line.saturating_sub(lines.end - 1)))
        };
        let lines = matches
            .into_iter()
            .min_by_key(|lines| (distance(lines), !self.is_edited(&source, lines.start)))?;
        Some(Anchor { source, lines })
    }

    fn is_edited(&self, source: &SourceFile, line: usize) -> bool {
        let mut hunks = self.sources.changed(&source.path).into_iter().flat_map(|file| &file.hunks);
        hunks.any(|hunk| hunk.lines(source.version).contains(&line))
    }

    fn by_near_miss(&self) -> Result<Option<Anchor>> {
        let (Some(line), Some(quoted)) =
            (self.line, self.quote.pieces.iter().max_by_key(|piece| piece.len()))
        else {
            return Ok(None);
        };
        let in_source = |source: Rc<SourceFile>| {
            let likeness = |number: usize| {
                let real = squash(source.line(number)?);
                if real.len() > 2 * quoted.len() {
                    return None;
                }
                Some((strsim::normalized_levenshtein(&real, quoted), number))
            };
            let nearby = (line.saturating_sub(2)..line.saturating_add(3)).filter_map(likeness);
            let (likeness, number) = nearby.max_by(|a, b| a.0.total_cmp(&b.0))?;
            if likeness >= MIN_LIKENESS { Some(Anchor { source, lines: number..number + 1 }) } else { None }
        };
        Ok(self.sides(self.path.as_deref())?.into_iter().find_map(in_source))
    }
}

struct Quote {
    /// Without white space, and otherwise as given.
    whole: String,
    /// Also without line numbers, diff signs, our remarks, fences and ellipses.
    pieces: Vec<String>,
}

impl Quote {
    fn new(quote: &str) -> Self {
        let lines = quote.lines().filter(|line| !line.trim_start().starts_with("```")).map(without_gutter);
        let lines = lines.map(|line| line.split_once(" ⟨").map_or(line, |(code, _)| code));
        let pieces = lines.flat_map(|line| line.split("...")).flat_map(|piece| piece.split('…'));
        let pieces =
            pieces.map(|piece| squash(piece.trim().trim_matches('`'))).filter(|piece| !piece.is_empty());
        Self { whole: squash(quote), pieces: pieces.collect() }
    }

    /// Where the quote is in one piece; failing that, where its longest piece is, if all are real.
    fn exactly_in(&self, source: &SourceFile) -> Vec<Range<usize>> {
        self.with_share_in(source, 1.0)
    }

    /// As [`Self::exactly_in`], if half of it is real.
    fn roughly_in(&self, source: &SourceFile) -> Vec<Range<usize>> {
        self.with_share_in(source, 0.5)
    }

    fn with_share_in(&self, source: &SourceFile, share: f64) -> Vec<Range<usize>> {
        let joined = self.pieces.concat();
        for whole in [&self.whole, &joined].into_iter().filter(|whole| !whole.is_empty()) {
            let found: Vec<_> = source.find(whole).collect();
            if !found.is_empty() {
                return found;
            }
        }
        let real: Vec<_> = self.pieces.iter().filter(|piece| source.find(piece).next().is_some()).collect();
        let real_bytes: usize = real.iter().map(|piece| piece.len()).sum();
        match real.into_iter().max_by_key(|piece| piece.len()) {
            Some(longest)
                if real_bytes as f64 >= share * joined.len() as f64 && longest.len() >= MIN_TELLING_QUOTE =>
            {
                source.find(longest).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// A line without the `12 + ` that a prompt or a look-up put before it, or a diff's `+`.
fn without_gutter(line: &str) -> &str {
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = unnumbered.len() < line.len() && unnumbered.starts_with([' ', ':', '|', '\t']);
    let line = if is_numbered { unnumbered.trim_start_matches([' ', ':', '|', '\t']) } else { line };
    line.strip_prefix(['+', '-']).unwrap_or(line)
}
