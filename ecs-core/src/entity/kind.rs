//! What decides the block that an id comes from.

use std::ops::Add;

/// The order in which a world issues ids. See [`World::set_ids`](crate::World::set_ids).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Ids {
    /// One after another, and the index that was freed last is reused first.
    #[default]
    BySpawn,
    /// Entities of one [kind](EntityKind) get neighbouring ids, which makes loops over them faster.
    ByKind,
}

/// Which entities belong side by side, under [`Ids::ByKind`].
///
/// A spawn infers it from the stable names of its components, leaving out tags and `Option`s. To
/// name it instead, as for an entity that is put together later, add it to the bundle:
///
/// ```
/// use ecs_core::{EntityKind, Ids, World};
///
/// let mut world = World::new();
/// world.set_ids(Ids::ByKind);
/// let mut spawn = |name| world.spawn(EntityKind::named(name));
/// let pairs: Vec<_> = (0..50).map(|_| [spawn("orc"), spawn("arrow")]).collect();
/// assert_eq!(pairs[49][0].index(), pairs[48][0].index() + 1);
/// ```
///
/// Kinds add up, in any order, to the kind of an entity with all those parts. A named kind overrides
/// inferred ones, and any named before it. The default is the kind of an entity with no components.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct EntityKind {
    /// Saves hold it, so it must never change. If two kinds collide, they only share their blocks.
    hash: u64,
    is_named: bool,
}

impl EntityKind {
    pub(crate) const NONE: Self = Self {
        hash: 0,
        is_named: false,
    };

    /// A kind of your own.
    pub const fn named(name: &str) -> Self {
        Self {
            hash: !hash(name),
            is_named: true,
        }
    }

    /// What a component of this name and size adds to a kind.
    pub(crate) const fn of_component(name: &str, size: usize) -> Self {
        let hash = if size == 0 { 0 } else { hash(name) };
        Self { hash, ..Self::NONE }
    }

    #[inline(always)]
    pub(super) fn hash(self) -> u64 {
        self.hash
    }
}

impl Add for EntityKind {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        match (self.is_named, other.is_named) {
            (_, true) => other,
            (true, false) => self,
            (false, false) => Self {
                hash: self.hash.wrapping_add(other.hash),
                ..self
            },
        }
    }
}

/// FNV-1a, mixed once more so that sums of similar names differ.
const fn hash(name: &str) -> u64 {
    let (mut hash, mut rest) = (0xcbf2_9ce4_8422_2325_u64, name.as_bytes());
    while let [byte, others @ ..] = rest {
        (hash, rest) = ((hash ^ *byte as u64).wrapping_mul(0x100_0000_01b3), others);
    }
    hash = (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    hash ^ hash >> 29
}
