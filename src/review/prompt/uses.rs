//! The lines in other files that use a definition which the change edits or removes.
//!
//! They tell a reviewer where to look, so each is one line. A use is the name as a whole word, in code
//! and not in a comment or an import, in a file of the same language that does not define that name itself.

use std::collections::{BTreeMap, BTreeSet};

use super::Material;
use super::symbols::Finder;
use crate::change::Version;
use crate::error::Result;
use crate::review::Review;
use crate::review::outcome::Caller;
use crate::review::sources::Sources;
use crate::source::{Code, Outline, Reading};
use crate::text;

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
    pub(in crate::review) fn find(review: &Review, material: &Material) -> Result<Self> {
        let mut homes = BTreeMap::new();
        for item in &material.items {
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
        let mut reader = Reader { sources: review.sources, finder: &finder, files: BTreeMap::new() };
        let mut ranked = Vec::new();
        for (name, home) in homes {
            let mut paths: Vec<_> =
                found.iter().filter(|(_, names)| names.contains(name)).map(|(path, _)| path).collect();
            paths.retain(|path| *path != home && family(home).contains(&extension(path)));
            paths.sort_by_key(|path| distance(home, path));
            paths.truncate(FILES_PER_NAME);
            ranked.extend(reader.uses_of(name, home, &paths)?.into_iter().enumerate());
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

/// Reads each file once, for all names.
struct Reader<'a> {
    sources: &'a Sources<'a>,
    finder: &'a Finder,
    files: BTreeMap<String, FileUses>,
}

#[derive(Default)]
struct FileUses {
    text: String,
    defined: BTreeSet<String>,
    /// Line numbers, by name.
    used: BTreeMap<String, Vec<usize>>,
}

impl Reader<'_> {
    fn uses_of(&mut self, name: &str, home: &str, paths: &[&String]) -> Result<Vec<Use>> {
        for path in paths {
            if !self.files.contains_key(*path) {
                self.files.insert((*path).clone(), self.read(path)?);
            }
        }
        // Where several files define a name, a user of the changed one names its file or its folder.
        let is_ambiguous = paths.iter().any(|path| self.files[*path].defined.contains(name));
        let home_words: Vec<_> = home.rsplit(['/', '.']).skip(1).take(2).collect();
        let mut uses = Vec::new();
        for path in paths {
            let file = &self.files[*path];
            if !file.defined.contains(name)
                && (!is_ambiguous || home_words.iter().any(|word| file.text.contains(word)))
            {
                let lines = file.used.get(name).into_iter().flatten().take(USES_PER_FILE);
                uses.extend(lines.map(|&line| Use { name: name.into(), path: (*path).clone(), line }));
            }
        }
        Ok(uses)
    }

    /// The lines that a change adds are in its diff already.
    fn read(&self, path: &str) -> Result<FileUses> {
        let changed = self.sources.changed(path);
        let text = match changed {
            Some(file) => file.new_text().to_owned(),
            None => self.sources.unmasked(path)?.unwrap_or_default(),
        };
        let mut file = FileUses::default();
        file.defined
            .extend(Outline::of(&text).definitions().iter().map(|definition| definition.name.clone()));
        for line in Code::of(path, &text, Reading::CodeOnly).lines {
            let is_import = IMPORTS.iter().any(|start| line.text.starts_with(start));
            let is_bare_name = line.text.trim_end_matches(',').chars().all(crate::source::is_word_char);
            if !is_import && !is_bare_name && !changed.is_some_and(|file| file.adds_line(line.number)) {
                let names: BTreeSet<_> =
                    self.finder.uses(line.text.as_bytes()).map(|(name, _)| name).collect();
                names
                    .into_iter()
                    .for_each(|name| file.used.entry(name.into()).or_default().push(line.number));
            }
        }
        Ok(FileUses { text, ..file })
    }
}

/// Code before tests, then by how many folders apart.
fn distance(home: &str, other: &str) -> (bool, usize) {
    let shared = home.split('/').zip(other.split('/')).take_while(|(a, b)| a == b).count();
    let is_test = other.to_lowercase().contains("test") || other.contains("spec");
    (is_test, home.split('/').count() + other.split('/').count() - 2 * shared)
}

fn extension(path: &str) -> &str {
    path.rsplit(['/', '.']).next().unwrap_or(path)
}

fn family(path: &str) -> Vec<&str> {
    let own = extension(path);
    FAMILIES.iter().find(|family| family.contains(&own)).map_or(vec![own], |family| family.to_vec())
}
