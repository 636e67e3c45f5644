use std::cell::Cell;
use std::fmt;

use slotmap::{DefaultKey, KeyData};

/// The id of an entity: an index, and a version that tells apart the entities that have used it.
///
/// An id is 8 bytes, and so is an `Option<Entity>`. Once its entity is despawned it finds nothing,
/// for ever. Ids sort by index first, which is the order in which every loop visits them. They
/// print as `7v3`, for index 7 and version 3.
///
/// ```
/// use ecs_core::{Entity, World};
///
/// let mut world = World::new();
/// let old = world.spawn(());
/// world.despawn(old)?;
/// let new = world.spawn(());
/// assert!(world.is_alive(new) && !world.is_alive(old));
/// assert_eq!(Entity::from_bits(new.to_bits()), Some(new));
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entity(pub(super) KeyData);

/// The first index of the view entities. It starts a page, and is easy to spot in print.
pub(crate) const VIEW_START: u32 = 4_096_000_000;

impl Entity {
    /// An id that no entity ever has.
    pub const DANGLING: Self = Self(KeyData::from_ffi(1 << 32 | u32::MAX as u64));

    /// The index, which is unique among the living entities of one world. It is small, except that those of
    /// [view entities](Self::is_view) count up from 4,096,000,000.
    #[inline]
    pub fn index(self) -> u32 {
        self.to_bits() as u32
    }

    /// Whether it is the id of a [view entity](crate::Commands::spawn_view).
    #[inline]
    pub fn is_view(self) -> bool {
        (VIEW_START..u32::MAX).contains(&self.index())
    }

    /// The id as one integer, for a script, a network message or a physics engine's user data.
    #[inline]
    pub fn to_bits(self) -> u64 {
        self.0.as_ffi()
    }

    /// The id that [`to_bits`](Self::to_bits) made `bits` from, or `None` if no id gives `bits`.
    #[inline]
    pub fn from_bits(bits: u64) -> Option<Self> {
        let entity = Self::from_parts(bits as u32, (bits >> 32) as u32);
        (entity.to_bits() == bits).then_some(entity)
    }

    /// Always odd, so zero can stand for "no entity".
    #[inline]
    pub(crate) fn version(self) -> u32 {
        (self.to_bits() >> 32) as u32
    }

    #[inline]
    pub(super) fn key(self) -> DefaultKey {
        self.0.into()
    }

    #[inline]
    pub(crate) fn from_parts(index: u32, version: u32) -> Self {
        Self(KeyData::from_ffi(
            u64::from(version) << 32 | u64::from(index),
        ))
    }
}

/// The version of the entity at some index, or zero if there is none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Version(pub(crate) u32);

thread_local! {
    /// Set whenever an id is printed. That is how `audit` finds those inside other types.
    pub(super) static PRINTED: Cell<bool> = const { Cell::new(false) };
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        PRINTED.set(true);
        write!(f, "{}v{}", self.index(), self.version())
    }
}

/// Reads an id as it prints.
impl std::str::FromStr for Entity {
    type Err = ParseEntityError;

    fn from_str(text: &str) -> Result<Self, ParseEntityError> {
        let parts = text.split_once('v').and_then(|(index, version)| {
            index.parse::<u32>().ok().zip(version.parse::<u32>().ok())
        });
        let bits = parts.map(|(index, version)| u64::from(version) << 32 | u64::from(index));
        bits.and_then(Self::from_bits).ok_or(ParseEntityError)
    }
}

/// Some text is not an [`Entity`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseEntityError;

impl fmt::Display for ParseEntityError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an entity id is an index, `v` and an odd version, such as `7v3`")
    }
}

impl std::error::Error for ParseEntityError {}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
