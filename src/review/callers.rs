//! The blast radius: who uses what changed, and what may make a revert unsafe.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use super::material::Material;
use super::outcome::{BlastRadius, Caller};
use super::sources::{Source, Sources};
use super::symbols::Finder;
use super::{Subject, Workspace, excerpt, outline};
use crate::error::Result;

/// How many files that use one name are read, nearest first.
const FILES_PER_NAME: usize = 8;
const USES_PER_NAME: usize = 8;
const MAX_FILES: usize = 30;
/// In one prompt.
const MAX_SHOWN_FILES: usize = 12;
/// A caller's enclosing definition is shown whole up to this many lines.
const MAX_SHOWN_LINES: usize = 40;

/// Extensions of languages that call each other.
const FAMILIES: [&[&str]; 6] = [
    &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "vue", "svelte"],
    &["c", "h", "cc", "cpp", "cxx", "hpp", "hh", "m", "mm"],
    &["java", "kt", "scala", "groovy"],
    &["py", "pyi", "pyx"],
    &["rb", "erb", "rake"],
    &["sh", "bash", "zsh"],
];

struct Use {
    name: String,
    /// Not masked.
    source: Rc<Source>,
    line: usize,
}

/// Best first: each name's first use, then each name's second, and so on.
pub struct Callers(Vec<Use>);

impl Callers {
    pub fn find(
        workspace: &Workspace,
        subject: &Subject,
        material: &Material,
        sources: &Sources,
    ) -> Result<Self> {
        let symbols =
            || material.items.iter().flat_map(|item| item.symbols.iter().map(move |symbol| (item, symbol)));
        let homes: HashMap<_, _> = symbols().map(|(item, symbol)| (&*symbol.name, &*item.paths[0])).collect();
        let mut paths = Vec::new();
        let old_names: Vec<_> = symbols().filter(|(_, symbol)| symbol.existed).collect();
        if let Some(range) = subject.range.as_ref().filter(|_| !old_names.is_empty()) {
            let extensions: BTreeSet<_> =
                old_names.iter().flat_map(|(item, _)| family(&item.paths[0])).collect();
            let finder = Finder::new(old_names.iter().map(|(_, symbol)| symbol.name.clone()));
            let found = workspace.repo()?.search(
                range.tree(),
                |path| extensions.contains(extension(path)) && sources.changed(path).is_none(),
                |content| finder.uses(content).map(|(name, _)| name.to_owned()).collect::<BTreeSet<_>>(),
            )?;
            paths = nearest_files(found, &homes);
        }
        let shown = material.items.iter().filter(|item| !item.is_notice && !subject.is_prose());
        paths.extend(shown.map(|item| item.paths[0].clone()));

        let read: Vec<_> =
            paths.iter().filter_map(|path| sources.peek(path).transpose()).collect::<Result<_>>()?;
        Ok(Self(ranked_uses(&read, &homes)))
    }

    /// Uses of `names` outside `shown`, as (path, numbered lines), within `budget` bytes.
    pub fn excerpts(
        &self,
        names: &BTreeSet<&str>,
        shown: &BTreeSet<&str>,
        mut budget: usize,
        sources: &Sources,
    ) -> Result<Vec<(String, String)>> {
        let mut chosen = BTreeMap::<&str, (&Source, Vec<Range<usize>>)>::new();
        for found in
            self.0.iter().filter(|found| names.contains(&*found.name) && !shown.contains(&*found.source.path))
        {
            if chosen.len() == MAX_SHOWN_FILES && !chosen.contains_key(&*found.source.path) {
                continue;
            }
            let block = found.source.outline().context(found.line);
            let near = found.line.saturating_sub(4)..found.line + 5;
            let lines = if block.len() <= MAX_SHOWN_LINES { block } else { near };
            let bytes: usize =
                lines.clone().filter_map(|at| found.source.line(at)).map(|line| line.len() + 9).sum();
            if let Some(left) = budget.checked_sub(bytes + found.source.path.len() + 10) {
                budget = left;
                chosen.entry(&found.source.path).or_insert((&found.source, Vec::new())).1.push(lines);
            }
        }
        sources.scan_ahead(chosen.values().map(|(peeked, _)| *peeked))?;
        let mut excerpts = Vec::new();
        for (path, (_, lines)) in chosen {
            excerpts.extend(
                sources.get(path, false)?.map(|masked| (path.into(), excerpt::source(&masked.text, lines))),
            );
        }
        Ok(excerpts)
    }

    pub fn blast_radius(&self, subject: &Subject, sources: &Sources) -> BlastRadius {
        let outside = self.0.iter().filter(|found| sources.changed(&found.source.path).is_none());
        let callers = outside.take(50).map(|found| Caller {
            symbol: found.name.clone(),
            file: found.source.path.clone(),
            line: found.line + 1,
        });
        BlastRadius { callers: callers.collect(), revert_risks: revert_risks(subject) }
    }
}

/// `homes` has the file that defines each changed name.
fn ranked_uses(sources: &[Rc<Source>], homes: &HashMap<&str, &str>) -> Vec<Use> {
    let finder = Finder::new(homes.keys().map(|&name| name.into()));
    let (mut by_name, mut ambiguous) = (BTreeMap::<&str, Vec<Use>>::new(), BTreeSet::new());
    for source in sources {
        let mut lines = BTreeMap::<_, Vec<_>>::new();
        for (name, offset) in
            finder.uses(source.text.as_bytes()).filter(|(name, _)| homes[name] != source.path)
        {
            lines.entry(name).or_default().push(source.line_at_byte(offset));
        }
        for (name, mut lines) in lines {
            let text = |at: usize| source.line(at).unwrap_or_default();
            if lines.iter().any(|&at| outline::defines(text(at), text(at + 1), name)) {
                ambiguous.insert(name);
                continue;
            }
            lines.dedup();
            lines.sort_by_key(|&line| !is_code(text(line)));
            let uses =
                lines.into_iter().take(2).map(|line| Use { name: name.into(), source: source.clone(), line });
            by_name.entry(name).or_default().extend(uses);
        }
    }
    let mut ranked = Vec::new();
    for (name, mut uses) in by_name {
        uses.retain(|found| !ambiguous.contains(name) || may_mean(&found.source, homes[name]));
        uses.sort_by_key(|found| {
            (
                !is_code(found.source.line(found.line).unwrap_or_default()),
                distance(homes[name], &found.source.path),
            )
        });
        ranked.extend(uses.into_iter().take(USES_PER_NAME).enumerate());
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, found)| found).collect()
}

/// Where several files define a name, a user of the one in `home` is beside it or names it.
fn may_mean(user: &Source, home: &str) -> bool {
    let (home, path) = (Path::new(home), Path::new(&user.path));
    let names = [home.file_stem(), home.parent().and_then(Path::file_name)];
    home.parent() == path.parent()
        || names.into_iter().flatten().any(|name| user.text.contains(&*name.to_string_lossy()))
}

fn nearest_files(found: Vec<(String, BTreeSet<String>)>, homes: &HashMap<&str, &str>) -> Vec<String> {
    let mut by_name = BTreeMap::<_, Vec<_>>::new();
    for (path, name) in found.iter().flat_map(|(path, names)| names.iter().map(move |name| (path, name))) {
        by_name.entry(name).or_default().push((distance(homes[&**name], path), path));
    }
    let mut ranked = Vec::new();
    for mut paths in by_name.into_values() {
        paths.sort();
        ranked.extend(paths.into_iter().take(FILES_PER_NAME).map(|(_, path)| path).enumerate());
    }
    ranked.sort();
    let mut seen = BTreeSet::new();
    ranked
        .into_iter()
        .filter(|(_, path)| seen.insert(*path))
        .take(MAX_FILES)
        .map(|(_, path)| path.clone())
        .collect()
}

/// Code before tests, then by how many folders apart.
fn distance(home: &str, other: &str) -> (bool, usize) {
    let shared = home.split('/').zip(other.split('/')).take_while(|(a, b)| a == b).count();
    (
        other.contains("test") || other.contains("spec"),
        home.split('/').count() + other.split('/').count() - 2 * shared,
    )
}

/// Whether a line does something with a name, as imports and comments do not.
fn is_code(line: &str) -> bool {
    !["import ", "from ", "use ", "pub use ", "#", "//", "/*", "*"]
        .iter()
        .any(|start| line.trim_start().starts_with(start))
}

fn extension(path: &str) -> &str {
    path.rsplit(['/', '.']).next().expect("a split has a last part")
}

fn family(path: &str) -> Vec<&str> {
    let own = extension(path);
    FAMILIES.iter().find(|family| family.contains(&own)).map_or(vec![own], |family| family.to_vec())
}

fn revert_risks(subject: &Subject) -> Vec<String> {
    const DESTRUCTIVE: [&str; 5] =
        ["DROP TABLE", "DROP COLUMN", "ALTER TABLE", "DELETE FROM", "TRUNCATE TABLE"];
    let risks = subject.files.iter().filter(|_| !subject.is_prose()).filter_map(|file| {
        let added = file.new_text().lines().enumerate().filter(|(at, _)| file.adds_line(*at));
        let added = added.map(|(_, line)| line).collect::<Vec<_>>().join("\n").to_ascii_uppercase();
        let risk = match DESTRUCTIVE.iter().find(|statement| added.contains(**statement)) {
            Some(statement) => format!("adds {statement}; a revert does not bring data back"),
            None if file
                .path
                .split('/')
                .any(|folder| folder.starts_with("migrat") && folder != extension(&file.path)) =>
            {
                "is a migration; a revert does not undo one that has run".into()
            }
            None if matches!(
                extension(&file.path),
                "proto" | "graphql" | "avsc" | "thrift" | "prisma" | "tf"
            ) =>
            {
                "is a schema or infrastructure; others may come to rely on it before a revert".into()
            }
            None => return None,
        };
        Some(format!("{} {risk}", file.path))
    });
    risks.collect()
}
