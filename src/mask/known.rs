//! Values that this process knows to be secret. They are masked wherever they turn up, even with
//! nothing around them to give them away. They are held in memory only.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Once, PoisonError};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::detect;

/// This many values are searched for one by one. Building the matcher anew for each would cost more.
const MOST_RECENT: usize = 16;

#[derive(Default)]
struct Known {
    values: HashSet<Arc<str>>,
    matcher: Option<AhoCorasick>,
    /// The values that the matcher lacks.
    recent: Vec<Arc<str>>,
}

fn known() -> MutexGuard<'static, Known> {
    static KNOWN: LazyLock<Mutex<Known>> = LazyLock::new(Mutex::default);
    // The notice of a panic is masked too, so a poisoned lock must still open.
    KNOWN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn remember_environment_once() {
    static ENVIRONMENT: Once = Once::new();
    // The notice of a panic in there must not wait for it to finish.
    if !std::thread::panicking() {
        ENVIRONMENT.call_once_force(|_| remember_environment());
    }
}

fn remember_environment() {
    for (name, value) in std::env::vars_os().filter(|(name, _)| name != "PWD") {
        if let (Some(name), Some(value)) = (name.to_str(), value.to_str()) {
            remember_setting(name, value);
        }
    }
}

/// Keeps what is secret in the value of a setting or variable.
pub fn remember_setting(name: &str, value: &str) {
    remember(detect::secrets_of_setting(name, value));
}

pub(super) fn remember<'a>(values: impl Iterator<Item = &'a str>) {
    for value in values {
        let mut known = known();
        let value = Arc::<str>::from(value);
        if known.values.insert(value.clone()) {
            known.recent.push(value);
        }
    }
}

/// Changes when the set of remembered values does. The salt keeps them from being guessed from it.
pub fn known_digest(salt: &str) -> String {
    remember_environment_once();
    let known = known();
    let mut values: Vec<_> = known.values.iter().map(|value| &**value).collect();
    values.sort_unstable();
    crate::text::digest([salt].into_iter().chain(values))
}

/// Where remembered values stand in `text`. The spans may overlap.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    remember_environment_once();
    let (matcher, recent) = known().searchers();
    let mut spans = Vec::new();
    if let Some(matcher) = matcher {
        spans.extend(matcher.find_overlapping_iter(text).map(|found| found.range()));
    }
    for value in recent.iter().filter(|value| value.len() <= text.len()) {
        spans.extend(
            memchr::memmem::find_iter(text.as_bytes(), value.as_bytes()).map(|at| at..at + value.len()),
        );
    }
    spans
}

impl Known {
    /// Copies, so that no search holds the lock.
    fn searchers(&mut self) -> (Option<AhoCorasick>, Vec<Arc<str>>) {
        if self.recent.len() > MOST_RECENT {
            let values = self.values.iter().map(|value| value.as_bytes());
            let built = AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(values);
            self.matcher = Some(built.expect("a change is too small to overflow it"));
            self.recent.clear();
        }
        (self.matcher.clone(), self.recent.clone())
    }
}
