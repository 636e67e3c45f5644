//! [`Save`]: the bytes, and the options for reading them.

use std::fmt;
use std::path::{Path, PathBuf};

/// How a save is written. Reading tells the two apart by itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// Compact, with an integrity check.
    #[default]
    Binary,
    /// RON, which people can read and edit. It keeps that a float is NaN, but not which NaN.
    Text,
}

impl Encoding {
    /// Text for a path that ends in `.ron`, in any letter case, and binary for any other.
    pub fn for_path(path: impl AsRef<Path>) -> Self {
        let extension = path.as_ref().extension();
        let is_ron = extension.is_some_and(|it| it.eq_ignore_ascii_case("ron"));
        if is_ron { Self::Text } else { Self::Binary }
    }
}

/// The bytes of a save, and how to read them.
///
/// ```
/// use ecs_core::{Component, Encoding, Save, World};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
/// #[component(save)]
/// struct Gold(u32);
///
/// let mut world = World::new();
/// let hero = world.spawn(Gold(10));
/// let bytes = world.save(Encoding::Binary)?.into_bytes();
///
/// let mut later = World::new();
/// later.register::<Gold>();
/// later.load(&Save::from_bytes(bytes))?;
/// assert_eq!(later.get(hero), Some(&Gold(10)));
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Save {
    pub(crate) bytes: Vec<u8>,
    pub(crate) path: Option<PathBuf>,
    pub(crate) skip_unknown: bool,
    pub(crate) without_keys: bool,
}

impl Save {
    /// The most bytes in a save: 1 GiB.
    pub const MAX_BYTES: usize = 1 << 30;

    /// The most entities in a save, counting ids that wait to be reused: 16,777,216.
    pub const MAX_ENTITIES: usize = 1 << 24;

    /// Wraps bytes. They are checked when they are loaded or merged.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            bytes: bytes.into(),
            path: None,
            skip_unknown: false,
            without_keys: false,
        }
    }

    /// The bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bytes.
    pub fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// Has loading and merging pass over the types and systems that the world does not know, and
    /// list them, where they would fail.
    #[must_use]
    pub fn skip_unknown(mut self) -> Self {
        self.skip_unknown = true;
        self
    }

    /// Has merging leave out the keys, so that one save can be merged many times.
    #[must_use]
    pub fn without_keys(mut self) -> Self {
        self.without_keys = true;
        self
    }
}

impl fmt::Debug for Save {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Save")
            .field("bytes", &self.bytes.len())
            .field("path", &self.path)
            .finish_non_exhaustive()
    }
}
