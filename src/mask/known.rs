//! Values that this process knows to be secret. They are masked wherever they turn up, even with
//! nothing around them to give them away. They are held in memory only.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::{LazyLock, Mutex, MutexGuard, Once, PoisonError};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::detect;

#[derive(Default)]
struct Known {
    values: HashSet<String>,
    /// Built on the first search after `values` grew.
    matcher: Option<AhoCorasick>,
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
        if known.values.insert(value.into()) {
            known.matcher = None;
        }
    }
}

/// Changes when the set of remembered values does. The salt keeps them from being guessed from it.
pub fn known_digest(salt: &str) -> String {
    remember_environment_once();
    let known = known();
    let mut values: Vec<_> = known.values.iter().map(String::as_str).collect();
    values.sort_unstable();
    crate::text::digest([salt].into_iter().chain(values))
}

/// Where remembered values stand in `text`. The spans may overlap.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    remember_environment_once();
    let matcher = {
        let Known { values, matcher } = &mut *known();
        if values.is_empty() {
            return Vec::new();
        }
        let build = || AhoCorasick::builder().kind(Some(AhoCorasickKind::NoncontiguousNFA)).build(&*values);
        matcher.get_or_insert_with(|| build().expect("a change is too small to overflow it")).clone()
    };
    matcher.find_overlapping_iter(text).map(|found| found.range()).collect()
}
