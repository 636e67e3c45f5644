//! The two ways in which a derived system can run.

use super::definition::System;
use super::env::{Env, Shared};
use super::table::Systems;
use crate::util::{Sealed, opaque_debug};
use crate::world::commands::{Commands, Journal, ParallelCommands};

/// Whether a system has the world to itself while it runs.
pub trait Mode: Sealed<Serial> + 'static {
    /// The type of [`Context::commands`](crate::Context::commands).
    type Commands<'w>;

    #[doc(hidden)]
    type Reach<'w>;

    #[doc(hidden)]
    const PARALLEL: bool;

    /// `None` if a serial system is asked to run beside others.
    #[doc(hidden)]
    fn open<'w>(
        stage: Stage<'w, '_>,
        journal: &'w mut Journal,
        name: &'w str,
    ) -> Option<(Self::Commands<'w>, Self::Reach<'w>)>;
}

/// What a callback is given to build its context from.
pub struct Stage<'w, 'env> {
    pub(crate) shared: Shared<'w>,
    /// Absent while other systems run too.
    pub(crate) exclusive: Option<&'w mut Env<'env>>,
}

opaque_debug!(Stage<'_, '_>);

/// What a serial system needs to emit events and to find other systems.
pub struct Reach<'w> {
    pub(super) shared: Shared<'w>,
    pub(super) systems: &'w mut Systems,
}

opaque_debug!(Reach<'_>);

/// The [`Mode`] of an ordinary system.
#[derive(Debug)]
pub enum Serial {}

/// The [`Mode`] of a `#[system(parallel)]`.
#[derive(Debug)]
pub enum Parallel {}

impl Sealed<Serial> for Serial {}
impl Sealed<Serial> for Parallel {}

impl Mode for Serial {
    type Commands<'w> = Commands<'w>;
    type Reach<'w> = Reach<'w>;

    const PARALLEL: bool = false;

    #[inline(always)]
    fn open<'w>(
        stage: Stage<'w, '_>,
        _: &'w mut Journal,
        name: &'w str,
    ) -> Option<(Commands<'w>, Reach<'w>)> {
        let (Env { systems, queue, .. }, shared) = (stage.exclusive?, stage.shared);
        Some((shared.commands(queue, name), Reach { shared, systems }))
    }
}

impl Mode for Parallel {
    type Commands<'w> = ParallelCommands<'w>;
    type Reach<'w> = ();

    const PARALLEL: bool = true;

    #[inline(always)]
    fn open<'w>(
        _: Stage<'w, '_>,
        journal: &'w mut Journal,
        _: &'w str,
    ) -> Option<(ParallelCommands<'w>, ())> {
        Some((journal.commands(), ()))
    }
}

/// A system that is not `parallel`, and so may reach beyond what it declares.
#[diagnostic::on_unimplemented(
    message = "the parallel system `{Self}` can reach only what it declares",
    note = "declare a filter, use `cx.commands.send` for `emit`, or remove `parallel`"
)]
pub trait SerialSystem: System<Mode = Serial> {}

#[diagnostic::do_not_recommend]
impl<S: System<Mode = Serial>> SerialSystem for S {}
