//! A panic must block as any other error does, and must not print what it was working on.

use crate::error::{Error, Result};
use crate::ui::Ui;

/// Turns a panic into an error.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|_| {
        Err(Error::new("stopped by a fault in gainsay itself")
            .hint("Please report it. A person can let work land with `gainsay accept --reason TEXT`."))
    })
}

/// A panic's message may quote the content that caused it, so only its place is shown.
pub fn hide_messages() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        Ui.note(format_args!("gainsay: internal error at {place}"));
    }));
}
