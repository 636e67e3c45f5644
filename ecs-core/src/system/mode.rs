//! The two ways in which a derived system can run.

use super::call::{CallScope, Peers};
use crate::change::{Commands, Journal, Outcome, ParallelCommands, Shared};
use crate::storage::SystemNumber;
use crate::util::{Sealed, opaque_debug};

/// Whether a system has the world to itself while it runs.
pub trait Mode: Sealed<Serial> + 'static {
    /// The type of [`Context::commands`](crate::Context::commands).
    type Commands<'w>;

    #[doc(hidden)]
    type Reach<'w>;

    #[doc(hidden)]
    const PARALLEL: bool;

    /// Panics in a parallel system.
    #[doc(hidden)]
    fn serial<'a, 'w>(_: &'a Self::Commands<'w>) -> &'a Commands<'w> {
        unreachable!("a parallel system has only a journal")
    }

    /// Reports the error that a callback has returned, if any.
    #[doc(hidden)]
    fn finish(commands: &mut Self::Commands<'_>, outcome: impl Outcome);

    /// `None` if a serial system is asked to run beside others.
    #[doc(hidden)]
    fn open<'w>(
        scope: CallScope<'w>,
        journal: &'w mut Journal,
        name: &'w str,
        system: SystemNumber,
    ) -> Option<(Self::Commands<'w>, Self::Reach<'w>)>;
}

/// What a serial system needs to emit events and to find other systems.
pub struct Reach<'w> {
    pub(super) shared: &'w Shared<'w>,
    pub(super) peers: &'w mut dyn Peers,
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
    fn finish(commands: &mut Commands<'_>, outcome: impl Outcome) {
        if let Err(error) = outcome.into_result() {
            commands.fail(error);
        }
    }

    #[inline(always)]
    fn serial<'a, 'w>(commands: &'a Self::Commands<'w>) -> &'a Commands<'w> {
        commands
    }

    #[inline(always)]
    fn open<'w>(
        scope: CallScope<'w>,
        _: &'w mut Journal,
        name: &'w str,
        system: SystemNumber,
    ) -> Option<(Commands<'w>, Reach<'w>)> {
        let (shared, (exclusive, peers)) = (scope.shared, scope.alone?);
        let commands = Commands::new(shared, exclusive, name, system);
        Some((commands, Reach { shared, peers }))
    }
}

impl Mode for Parallel {
    type Commands<'w> = ParallelCommands<'w>;
    type Reach<'w> = ();

    const PARALLEL: bool = true;

    #[inline(always)]
    fn finish(commands: &mut ParallelCommands<'_>, outcome: impl Outcome) {
        if let Err(error) = outcome.into_result() {
            commands.queue(|commands| commands.fail(error));
        }
    }

    #[inline(always)]
    fn open<'w>(
        _: CallScope<'w>,
        journal: &'w mut Journal,
        _: &'w str,
        _: SystemNumber,
    ) -> Option<(ParallelCommands<'w>, ())> {
        Some((journal.commands(), ()))
    }
}
