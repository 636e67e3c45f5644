//! Commands from code that may run on several threads.
//!
//! They are only written down. One thread then replays the journals in a fixed order, so ids and
//! the order of events never depend on timing.

use std::any::Any;
use std::marker::PhantomData;

use super::bundle::Bundle;
use super::commands::Commands;
use crate::entity::Entity;
use crate::error::Error;
use crate::filter::{Condition, Fetch, Pool};
use crate::links::Relation;
use crate::storage::Component;
use crate::util::{Brand, Sealed, opaque_debug};

/// Queues changes from a `#[system(parallel)]`, or from a [parallel loop](Pool::par_for_each_with).
///
/// They take effect at the flush, in system order and then in entity order, whatever the number of
/// threads. So [`spawn`](Self::spawn) cannot give a real id yet. For whatever has no method here,
/// [`queue`](Self::queue) and [`with`](Self::with) lead to the ordinary [`Commands`].
///
/// ```
/// use ecs_core::prelude::*;
///
/// #[derive(Component)]
/// struct Nest;
///
/// #[derive(System)]
/// #[system(parallel)]
/// #[filter(nests: Entity if Nest)]
/// struct Lay;
///
/// impl Behavior for Lay {
///     fn update(&mut self, cx: &mut Context<Self>) {
///         for nest in cx.pools.nests() {
///             let egg = cx.commands.spawn(());
///             cx.commands.set_parent(egg, nest);
///         }
///     }
/// }
/// ```
pub struct ParallelCommands<'w> {
    journal: &'w mut Journal,
    brand: Brand<'w>,
}

opaque_debug!(ParallelCommands<'_>);

/// Stands for an entity that [`ParallelCommands::spawn`] will create. It works only with the
/// commands that it came from.
#[derive(Clone, Copy, Debug)]
pub struct Placeholder<'w> {
    number: usize,
    brand: Brand<'w>,
}

/// An [`Entity`] or a [`Placeholder`].
pub trait ParallelTarget<'w>: Sealed<Journal> {
    #[doc(hidden)]
    fn subject(self) -> Subject;
}

#[derive(Clone, Copy, Debug)]
pub enum Subject {
    Existing(Entity),
    Spawned(usize),
}

impl Sealed<Journal> for Entity {}
impl Sealed<Journal> for Placeholder<'_> {}

impl ParallelTarget<'_> for Entity {
    fn subject(self) -> Subject {
        Subject::Existing(self)
    }
}

impl<'w> ParallelTarget<'w> for Placeholder<'w> {
    fn subject(self) -> Subject {
        Subject::Spawned(self.number)
    }
}

type Replay = Box<dyn FnOnce(&mut Commands<'_>, &mut Vec<Entity>) + Send>;

enum Entry {
    /// Needs no allocation.
    Plain(Subject, fn(&mut Commands<'_>, Entity)),
    Boxed(Replay),
}

#[derive(Default)]
pub struct Journal {
    entries: Vec<Entry>,
    spawns: usize,
}

opaque_debug!(Journal);

impl Subject {
    fn entity(self, spawned: &[Entity]) -> Entity {
        match self {
            Self::Existing(entity) => entity,
            Self::Spawned(number) => spawned[number],
        }
    }
}

impl Journal {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub(crate) fn commands(&mut self) -> ParallelCommands<'_> {
        ParallelCommands {
            journal: self,
            brand: PhantomData,
        }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
    }

    pub(crate) fn replay(&mut self, commands: &mut Commands<'_>) {
        let mut spawned = Vec::with_capacity(std::mem::take(&mut self.spawns));
        for entry in self.entries.drain(..) {
            match entry {
                Entry::Plain(subject, command) => command(commands, subject.entity(&spawned)),
                Entry::Boxed(replay) => replay(commands, &mut spawned),
            }
        }
    }
}

impl<'w> ParallelCommands<'w> {
    fn record(
        &mut self,
        replay: impl FnOnce(&mut Commands<'_>, &mut Vec<Entity>) + Send + 'static,
    ) {
        self.journal.entries.push(Entry::Boxed(Box::new(replay)));
    }

    fn record_plain(
        &mut self,
        target: impl ParallelTarget<'w>,
        command: fn(&mut Commands, Entity),
    ) {
        (self.journal.entries).push(Entry::Plain(target.subject(), command));
    }

    /// Calls `command` with the ordinary commands, when its turn comes.
    pub fn queue(&mut self, command: impl FnOnce(&mut Commands<'_>) + Send + 'static) {
        self.record(|commands, _| command(commands));
    }

    /// Like [`queue`](Self::queue), with the real id of `target`: to store it in a component, send
    /// it in an event or give it a key.
    pub fn with(
        &mut self,
        target: impl ParallelTarget<'w>,
        command: impl FnOnce(&mut Commands<'_>, Entity) + Send + 'static,
    ) {
        let subject = target.subject();
        self.record(move |commands, spawned| command(commands, subject.entity(spawned)));
    }

    /// As [`Commands::spawn`].
    pub fn spawn(&mut self, bundle: impl Bundle + Send + 'static) -> Placeholder<'w> {
        self.record(|commands, spawned| spawned.push(commands.spawn(bundle)));
        self.placeholder()
    }

    /// As [`Commands::spawn_view`].
    pub fn spawn_view(&mut self, bundle: impl Bundle + Send + 'static) -> Placeholder<'w> {
        self.record(|commands, spawned| spawned.push(commands.spawn_view(bundle)));
        self.placeholder()
    }

    fn placeholder(&mut self) -> Placeholder<'w> {
        self.journal.spawns += 1;
        Placeholder {
            number: self.journal.spawns - 1,
            brand: PhantomData,
        }
    }

    /// As [`Commands::insert`].
    pub fn insert(
        &mut self,
        target: impl ParallelTarget<'w>,
        bundle: impl Bundle + Send + 'static,
    ) {
        self.with(target, |commands, entity| commands.insert(entity, bundle));
    }

    /// As [`Commands::remove`].
    pub fn remove<T: Component>(&mut self, target: impl ParallelTarget<'w>) {
        self.record_plain(target, |commands, entity| commands.remove::<T>(entity));
    }

    /// As [`Commands::despawn`].
    pub fn despawn(&mut self, target: impl ParallelTarget<'w>) {
        self.record_plain(target, |commands, entity| commands.despawn(entity));
    }

    /// As [`Commands::set_parent`].
    pub fn set_parent(&mut self, child: impl ParallelTarget<'w>, parent: impl ParallelTarget<'w>) {
        let (child, parent) = (child.subject(), parent.subject());
        self.record(move |commands, spawned| {
            commands.set_parent(child.entity(spawned), parent.entity(spawned));
        });
    }

    /// As [`Commands::link`].
    pub fn link<R: Relation>(
        &mut self,
        source: impl ParallelTarget<'w>,
        value: R,
        target: impl ParallelTarget<'w>,
    ) {
        let (source, target) = (source.subject(), target.subject());
        self.record(move |commands, spawned| {
            commands.link(source.entity(spawned), value, target.entity(spawned));
        });
    }

    /// As [`Commands::unlink`].
    pub fn unlink<R: Relation>(
        &mut self,
        source: impl ParallelTarget<'w>,
        target: impl ParallelTarget<'w>,
    ) {
        let (source, target) = (source.subject(), target.subject());
        self.record(move |commands, spawned| {
            commands.unlink::<R>(source.entity(spawned), target.entity(spawned));
        });
    }

    /// As [`Commands::unlink_targets`].
    pub fn unlink_targets<R: Relation>(&mut self, source: impl ParallelTarget<'w>) {
        self.record_plain(source, |commands, entity| {
            commands.unlink_targets::<R>(entity)
        });
    }

    /// As [`Commands::unlink_sources`].
    pub fn unlink_sources<R: Relation>(&mut self, target: impl ParallelTarget<'w>) {
        self.record_plain(target, |commands, entity| {
            commands.unlink_sources::<R>(entity)
        });
    }

    /// As [`Commands::send`].
    pub fn send<E: Any + Send + Sync>(&mut self, event: E) {
        self.queue(|commands| commands.send(event));
    }

    /// As [`Commands::report`].
    pub fn report(&mut self, error: impl Into<Error>) {
        let error = error.into();
        self.queue(|commands| commands.report(error));
    }
}

/// Changes that a [parallel loop](Pool::par_for_each_with) has queued, in entity order. Hand them
/// to [`Commands::append`] or [`ParallelCommands::append`].
#[must_use = "the changes are lost unless they are passed to `append`"]
pub struct Recorded(Vec<Journal>);

opaque_debug!(Recorded);

impl Commands<'_> {
    /// Queues what a parallel loop has recorded.
    pub fn append(&mut self, recorded: Recorded) {
        for mut journal in recorded.0 {
            journal.replay(self);
        }
    }
}

impl ParallelCommands<'_> {
    /// Queues what a parallel loop has recorded.
    pub fn append(&mut self, recorded: Recorded) {
        if !recorded.0.is_empty() {
            self.queue(|commands| commands.append(recorded));
        }
    }
}

impl<Q: Fetch, C: Condition> Pool<Q, C> {
    /// Like [`par_for_each`](Self::par_for_each), with commands. Once they are appended, the result
    /// is that of a plain loop, spawned ids included.
    ///
    /// ```
    /// # use ecs_core::{Component, Entity, World};
    /// #[derive(Component)] struct Fuse(u32);
    /// #[derive(Component)] struct Blast;
    ///
    /// let mut world = World::new();
    /// world.spawn_batch((1..=100).map(Fuse));
    ///
    /// let recorded = world.query_mut::<(Entity, &mut Fuse)>()?.par_for_each_with(|(bomb, fuse), commands| {
    ///     fuse.0 -= 1;
    ///     if fuse.0 == 0 {
    ///         commands.despawn(bomb);
    ///         commands.spawn(Blast);
    ///     }
    /// });
    /// world.apply(|commands| commands.append(recorded));
    /// assert_eq!(world.query::<&Blast>().len(), 1);
    /// # Ok::<(), ecs_core::Error>(())
    /// ```
    pub fn par_for_each_with<'a>(
        &'a mut self,
        visit: impl Fn(Q::Item<'a>, &mut ParallelCommands<'_>) + Sync,
    ) -> Recorded {
        let (workers, chunks) = self.chunks();
        let with_journal = |chunk| (chunk, Journal::default());
        let mut jobs: Vec<_> = chunks.into_iter().map(with_journal).collect();
        workers.run(&mut jobs, |(chunk, journal)| {
            let commands = &mut journal.commands();
            chunk.drain(|row| visit(row, commands));
        });
        let journals = jobs.into_iter().map(|(_, journal)| journal);
        Recorded(journals.filter(|journal| !journal.is_empty()).collect())
    }
}
