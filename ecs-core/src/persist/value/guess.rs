//! Noticing that a type has guessed what it reads.
//!
//! Most types ask for what they expect. An untagged enum asks for anything, and takes the first
//! variant that fits, which need not be the one that was written. A flattened field is read likewise.

use std::any::type_name;
use std::cell::Cell;

thread_local! {
    /// Beside the readers and not in them, since there are three, and one of them is ron's.
    static HAS_GUESSED: Cell<bool> = const { Cell::new(false) };
}

/// A reader calls this when the visitor `V` asks for anything.
pub(crate) fn note_guess<V>() {
    // An id has one reading, and a `Value` is documented to come back as if written by hand.
    if !type_name::<V>().starts_with("ecs_core::") {
        HAS_GUESSED.set(true);
    }
}

#[inline]
pub(crate) fn forget_guesses() {
    HAS_GUESSED.set(false);
}

/// Whether a type has guessed since `forget_guesses`.
#[inline]
pub(crate) fn has_guessed() -> bool {
    HAS_GUESSED.get()
}

/// Runs `read`, and returns whether a type guessed.
pub(crate) fn with_guesses<R>(read: impl FnOnce() -> R) -> (R, bool) {
    forget_guesses();
    (read(), has_guessed())
}
