//! The libraries that are compared, each in its fastest documented idiom.

#[cfg(feature = "peers")]
mod bevy;
#[cfg(feature = "peers")]
mod hecs;
pub(crate) mod ours;
#[cfg(feature = "peers")]
mod shipyard;
#[cfg(feature = "peers")]
mod sparsey;
#[cfg(feature = "peers")]
mod specs;
mod vec;

use crate::components::Value;
use crate::trial::Trial;
use crate::workloads::mixed::Scene;
use crate::workloads::parts::Parts;
use crate::workloads::rules::Counter;
use crate::workloads::{Setup, Workload, trial};

/// One column of the comparison.
#[derive(Debug)]
pub struct Contender {
    /// Its name in tables, in JSON and in criterion's reports.
    pub name: &'static str,
    /// What its figures are used for.
    pub role: Role,
    takes_part: fn(Workload) -> bool,
    trial: fn(Setup) -> Trial,
}

/// What a contender's figures are used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// `ecs-core`, with ids by kind.
    Ours,
    /// `ecs-core`, with the default ids. It never counts as a peer.
    OursBySpawn,
    /// Another library. Our ratio is to the fastest one.
    Peer,
    /// Plain vectors, which show what the work costs with no library at all.
    Limit,
}

/// The contenders of this build. The feature `peers` adds the other libraries.
pub const CONTENDERS: &[Contender] = &[
    Contender::of::<ecs_core::World>("ours", Role::Ours),
    Contender::new("ours_by_spawn", Role::OursBySpawn, |setup| {
        trial(setup, |_| ours::new_world(false))
    }),
    #[cfg(feature = "peers")]
    Contender::of::<bevy_ecs::world::World>("bevy", Role::Peer),
    #[cfg(feature = "peers")]
    Contender {
        takes_part: bevy::toggles,
        ..Contender::new("bevy_sparse", Role::Peer, |setup| {
            trial(setup, bevy::sparse_world)
        })
    },
    #[cfg(feature = "peers")]
    Contender::of::<::hecs::World>("hecs", Role::Peer),
    #[cfg(feature = "peers")]
    Contender::of::<::shipyard::World>("shipyard", Role::Peer),
    #[cfg(feature = "peers")]
    Contender::of::<sparsey::Sparsey<false>>("sparsey", Role::Peer),
    #[cfg(feature = "peers")]
    Contender::of::<sparsey::Sparsey<true>>("sparsey_grouped", Role::Peer),
    #[cfg(feature = "peers")]
    Contender::of::<::specs::World>("specs", Role::Peer),
    Contender::of::<vec::Vectors>("vec", Role::Limit),
];

impl Contender {
    pub(crate) const fn new(name: &'static str, role: Role, trial: fn(Setup) -> Trial) -> Self {
        Self {
            name,
            role,
            takes_part: |_| true,
            trial,
        }
    }

    const fn of<L: Library>(name: &'static str, role: Role) -> Self {
        Self {
            takes_part: |workload| !L::SKIPS.contains(&workload),
            ..Self::new(name, role, |setup| trial(setup, L::new))
        }
    }

    /// Whether the library has the feature that a workload is about.
    pub fn takes_part_in(&self, workload: Workload) -> bool {
        (self.takes_part)(workload)
    }

    /// Builds a new world for a workload.
    ///
    /// # Panics
    /// If the contender takes no part in it.
    pub fn trial(&self, setup: impl Into<Setup>) -> Trial {
        (self.trial)(setup.into())
    }
}

/// The timed part of a workload, with whatever it keeps from one call to the next.
pub(crate) type Step<L> = Box<dyn FnMut(&mut L)>;

/// Runs the eight queries of the mixed frame, then applies the scene's changes.
pub(crate) type Frame<L> = Box<dyn FnMut(&mut L, &mut Scene<<L as Library>::Id>)>;

/// Copies a world of bodies, lets a function change it, and restores the copy.
pub(crate) type Rollback<L> = Box<dyn FnMut(&mut L, fn(&mut L))>;

/// One library's world. The methods up to `digest` set up and check, and are never timed.
pub(crate) trait Library: Sized + 'static {
    type Id: Copy;

    /// The workloads that are about a feature which the library lacks.
    const SKIPS: &[Workload] = &[];

    /// An empty world, with whatever must be declared in advance for the workload.
    fn new(workload: Workload) -> Self;
    fn spawn<T: Value>(&mut self, value: T) -> Self::Id;
    /// For a library whose layout depends on what an entity is spawned with.
    fn spawn_whole(&mut self, parts: impl Parts) -> Self::Id {
        parts.assemble(self)
    }
    fn insert<T: Value>(&mut self, id: Self::Id, value: T);
    fn remove<T: Value>(&mut self, id: Self::Id);
    fn despawn(&mut self, id: Self::Id);
    /// The [digest](crate::components::digest) of every `T`.
    fn digest<T: Value>(&mut self) -> u64;

    /// Spawns the [bodies](crate::components::body) with the seeds `0..count`, all at once.
    fn spawn_batch(&mut self, count: u32);
    /// Spawns the same bodies with one call each.
    fn spawn_single(&mut self, count: u32);
    /// Gives each entity a `B` seeded with its position in `ids`, then takes and tallies them all.
    fn add_remove(&mut self, ids: &[Self::Id]) -> u64;
    /// The same, with calls that change many entities at once, if `add_remove` leaves any unused.
    fn add_remove_column(&mut self, ids: &[Self::Id]) -> u64 {
        self.add_remove(ids)
    }
    /// Tallies the `Position` of each entity.
    fn random_get(&mut self, ids: &[Self::Id]) -> u64;
    fn despawn_all(&mut self, ids: &[Self::Id]);

    /// Translates everything with a `Position` and a `Velocity`.
    fn iter2(&mut self) -> Step<Self>;
    /// The same, except for what is `Frozen`.
    fn iter_churned(&mut self) -> Step<Self>;
    /// Scales every `Health`.
    fn frag_iter(&mut self) -> Step<Self>;
    /// Swaps `A` with `B`, `C` with `D`, and `C` with `E`.
    fn schedule(&mut self) -> Step<Self>;
    fn mixed_frame(&mut self) -> Frame<Self>;

    fn snapshot(&mut self) -> Rollback<Self> {
        panic!("the library cannot copy a world")
    }

    /// Runs `count` systems that each count their call in one resource.
    fn empty_systems(&mut self, _count: usize) -> Step<Self> {
        panic!("the library has no schedule")
    }

    /// What those systems have counted.
    fn calls(&mut self) -> u64 {
        panic!("the library has no schedule")
    }

    /// Has callbacks count each `B` that comes or goes.
    fn watch(&mut self, _enters: &Counter, _exits: &Counter) {
        panic!("the library has no callbacks")
    }

    /// Gives each entity a `B` and removes it again, so that the callbacks run.
    fn toggle(&mut self, ids: &[Self::Id]) {
        self.add_remove(ids);
    }

    /// The same, with calls that change many entities at once, if `toggle` leaves any unused.
    fn toggle_column(&mut self, ids: &[Self::Id]) {
        self.toggle(ids);
    }
}
