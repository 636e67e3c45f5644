//! Commands that get the whole world. They are why this layer has to name it.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::storage::SystemNumber;
use crate::util::Sealed;
use crate::world::World;

pub(crate) struct Deferred {
    pub author: Arc<str>,
    pub system: SystemNumber,
    pub run: Box<dyn FnOnce(&mut World) -> Result + Send>,
}

/// What a system, a callback or a deferred command may return: nothing, or a [`Result`] whose error is
/// reported.
#[diagnostic::on_unimplemented(
    message = "a system, a callback or a deferred command cannot return `{Self}`",
    note = "return `()` or `ecs_core::Result`"
)]
pub trait Outcome: Sealed<Error> + 'static {
    #[doc(hidden)]
    fn success() -> Self
    where
        Self: Sized;

    #[doc(hidden)]
    fn into_result(self) -> Result;
}

impl Sealed<Error> for () {}

impl Sealed<Error> for Result {}

impl Outcome for () {
    #[inline(always)]
    fn success() {}

    #[inline(always)]
    fn into_result(self) -> Result {
        Ok(())
    }
}

impl Outcome for Result {
    #[inline(always)]
    fn success() -> Self {
        Ok(())
    }

    #[inline(always)]
    fn into_result(self) -> Result {
        self
    }
}
