//! The lines in other files that use a definition which the change edits or removes.
//!
//! They tell a reviewer where to look, so each is one line. A use is the name as a whole word, in code
//! and not in a comment or an import, in a file of the same language that does not define that name itself.

use std::collections::{BTreeMap, BTreeSet};

use super::PreparedChange;
use super::symbols::Finder;
use crate::change::{FileChange, Version};
use crate::error::Result;
use crate::review::context::Review;
use crate::review::lookup::FileRole;
use crate::review::outcome::Caller;
use crate::review::sources::Sources;
use crate::source::{Code, TextScope, is_word_char};
use crate::{parallel, text};

/// How many files that hold one name are read, nearest first.
const FILES_PER_NAME: usize = 6;
const USES_PER_FILE: usize = 2;
/// Each file that is shown must be masked whole, which is the slowest step of a review.
const MAX_FILES: usize = 12;
const MAX_LINE_BYTES: usize = 160;

/// Extensions of languages that call each other.
const FAMILIES: [&[&str]; 6] = [
    &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "vue", "svelte"],
    &["c", "h", "cc", "cpp", "cxx", "hpp", "hh", "m", "mm"],
    &["java", "kt", "scala", "groovy"],
    &["py", "pyi", "pyx"],
    &["rb", "erb", "rake"],
    &["sh", "bash", "zsh"],
];
const IMPORTS: [&str; 6] = ["import ", "import{", "from ", "use ", "pub use ", "export{"];

/// Best first: each name's first use, then each name's second, and so on.
pub struct Uses(Vec<Use>);

struct Use {
    name: String,
    path: String,
    /// Counted from 0.
    line: usize,
}

impl Uses {
    pub(in crate::review) fn find(review: &Review, prepared: &PreparedChange) -> Result<Self> {
        let mut homes = BTreeMap::new();
        for item in &prepared.items {
            homes.extend(
                item.symbols
                    .iter()
                    .filter(|symbol| symbol.existed)
                    .map(|symbol| (&*symbol.name, &*item.paths[0])),
            );
        }
        let Some(range) = &review.subject.range else { return Ok(Self(Vec::new())) };
        if homes.is_empty() {
            return Ok(Self(Vec::new()));
        }
        let extensions: BTreeSet<_> = homes.values().flat_map(|home| family(home)).collect();
        let finder = Finder::new(homes.keys().map(|&name| name.into()));
        let found = review.workspace.repo()?.search(
            range.tree(),
            |path| extensions.contains(extension(path)),
            |content| finder.uses(content).map(|(name, _)| name.to_owned()).collect(),
        )?;
        let nearest = |(name, home): (&&str, &&str)| {
            let holders = found.iter().filter(|(_, names)| names.contains(*name));
            let mut paths: Vec<_> = holders.map(|(path, _)| path.as_str()).collect();
            paths.retain(|path| path != home && family(home).contains(&extension(path)));
            paths.sort_by_key(|path| distance(home, path));
            paths.truncate(FILES_PER_NAME);
            paths
        };
        let candidates: Vec<_> = homes.iter().map(nearest).collect();
        let files = Files::read(candidates.iter().flatten().copied().collect(), review.sources, &finder)?;
        let mut ranked = Vec::new();
        for ((name, home), paths) in homes.iter().zip(&candidates) {
            ranked.extend(files.uses_of(name, home, paths).into_iter().enumerate());
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        Ok(Self(ranked.into_iter().map(|(_, found)| found).collect()))
    }

    /// The uses of `names` as lines of a prompt, within `budget` bytes, and the files that they are from.
    pub(super) fn lines(
        &self,
        names: &BTreeSet<&str>,
        mut budget: usize,
        sources: &Sources,
    ) -> Result<(String, BTreeSet<String>)> {
        let mut chosen = BTreeSet::new();
        let mut paths = BTreeSet::new();
        for found in self.0.iter().filter(|found| names.contains(&*found.name)) {
            // The line is not masked yet, so its length is taken to be the usual one.
            let bytes = found.path.len() + MAX_LINE_BYTES / 2;
            if bytes <= budget && (paths.len() < MAX_FILES || paths.contains(&found.path)) {
                budget -= bytes;
                chosen.insert((&found.path, found.line));
                paths.insert(found.path.clone());
            }
        }
        sources.load(paths.iter().map(String::as_str))?;
        let mut lines = String::new();
        for (path, number) in chosen {
            if let Some(source) = sources.get(path, Version::New)? {
                let line = source.line(number).unwrap_or_default().trim();
                lines += &format!(
                    "{path}:{}: {}\n",
                    number + 1,
                    text::inert(&line[..line.floor_char_boundary(MAX_LINE_BYTES)])
                );
            }
        }
        Ok((lines, paths))
    }

    pub fn callers(&self) -> Vec<Caller> {
        let caller = |found: &Use| Caller {
            symbol: found.name.clone(),
            file: found.path.clone(),
            line: found.line + 1,
        };
        self.0.iter().take(50).map(caller).collect()
    }
}

/// The files that may use a name, each read once for all names.
struct Files<'a>(BTreeMap<&'a str, FileUses>);

struct FileUses {
    text: String,
    defined: BTreeSet<String>,
    /// Line numbers, by name.
    used: BTreeMap<String, Vec<usize>>,
}

impl<'a> Files<'a> {
    fn read(paths: BTreeSet<&'a str>, sources: &Sources, finder: &Finder) -> Result<Self> {
        let mut texts = Vec::new();
        for path in paths {
            let changed = sources.changed(path);
            let text = match changed {
                Some(file) => file.new_text().to_owned(),
                None => sources.unmasked(path)?.unwrap_or_default(),
            };
            texts.push((path, text, changed));
        }
        let threads = texts.len() / 2;
        let files = parallel::map(texts.into_iter(), threads, |(path, text, changed)| {
            (path, FileUses::of(path, text, changed, finder))
        });
        Ok(Self(files.into_iter().collect()))
    }

    fn uses_of(&self, name: &str, home: &str, paths: &[&str]) -> Vec<Use> {
        // Where several files define a name, a user of the changed one names its file or its folder.
        let is_ambiguous = paths.iter().any(|path| self.0[path].defined.contains(name));
        let home_words: Vec<_> = home.rsplit(['/', '.']).skip(1).take(2).collect();
        let mut uses = Vec::new();
        for &path in paths {
            let file = &self.0[path];
            if !file.defined.contains(name)
                && (!is_ambiguous || home_words.iter().any(|word| file.text.contains(word)))
            {
                let lines = file.used.get(name).into_iter().flatten().take(USES_PER_FILE);
                uses.extend(lines.map(|&line| Use { name: name.into(), path: path.into(), line }));
            }
        }
        uses
    }
}

impl FileUses {
    /// The lines that a change adds are in its diff already.
    fn of(path: &str, text: String, changed: Option<&FileChange>, finder: &Finder) -> Self {
        let code = Code::of(path, &text, TextScope::CodeOnly);
        let mut used = BTreeMap::<String, Vec<usize>>::new();
        for line in &code.lines {
            let names: BTreeSet<_> = finder.uses(line.text.as_bytes()).map(|(name, _)| name).collect();
            let is_import = || IMPORTS.iter().any(|start| line.text.starts_with(start));
            let is_bare_name = || line.text.trim_end_matches(',').chars().all(is_word_char);
            let is_added = || changed.is_some_and(|file| file.adds_line(line.number));
            if !(names.is_empty() || is_import() || is_bare_name() || is_added()) {
                for name in names {
                    used.entry(name.into()).or_default().push(line.number);
                }
            }
        }
        let defined = code.outline().definitions().iter().map(|definition| definition.name.clone()).collect();
        Self { text, defined, used }
    }
}

/// Code before tests, then by how many folders apart.
fn distance(home: &str, other: &str) -> (FileRole, usize) {
    let shared = home.split('/').zip(other.split('/')).take_while(|(a, b)| a == b).count();
    (FileRole::of(other), home.split('/').count() + other.split('/').count() - 2 * shared)
}

fn extension(path: &str) -> &str {
    path.rsplit(['/', '.']).next().unwrap_or(path)
}

fn family(path: &str) -> Vec<&str> {
    let own = extension(path);
    FAMILIES.iter().find(|family| family.contains(&own)).map_or(vec![own], |family| family.to_vec())
}
