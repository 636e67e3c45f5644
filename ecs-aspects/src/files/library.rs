//! The finished set of named aspects.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use ecs_core::{ComponentType, Resource};

use super::builder::LibraryBuilder;
use super::problem::{Problems, Source, nearest};
use super::read::Types;
use crate::aspect::Aspect;
use crate::error::{Error, Result};

/// Aspects by name, from files and from code.
///
/// A library never changes and is cheap to clone. A reload is a new library, made by
/// [`reread`](Self::reread) and brought into a world by [`apply`](Self::apply), where it is a resource.
///
/// ```
/// use ecs_aspects::Library;
/// use ecs_core::{Component, World};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Component, Clone, Serialize, Deserialize)]
/// #[component(save)]
/// struct Health { max: u32 }
///
/// let library = Library::builder()
///     .register::<Health>()
///     .text("monsters", "[aspect.orc]\nHealth.max = 10")
///     .build()?;
/// let mut world = World::new();
/// library.apply(&mut world)?;
/// let orc = library.aspect("orc")?.spawn(&mut world)?;
///
/// let edited = library.to_builder().text("monsters", "[aspect.orc]\nHealth.max = 25").build()?;
/// edited.apply(&mut world)?;
/// assert_eq!(world.get::<Health>(orc).unwrap().max, 25);
/// # Ok::<(), ecs_aspects::Error>(())
/// ```
#[derive(Resource, Clone)]
#[resource(transient, name = "ecs_aspects.Library")]
pub struct Library(pub(super) Arc<Contents>);

pub(super) struct Contents {
    pub builder: LibraryBuilder,
    /// What its paths held.
    pub files: Vec<Source>,
    pub types: Types,
    pub aspects: BTreeMap<String, Aspect>,
    /// The children that have layers of their own, by the names that their instances remember.
    pub layers: BTreeMap<String, Aspect>,
}

impl Library {
    /// The newest version of the file format.
    pub const FORMAT: u32 = 2;
    /// The most bytes in one file.
    pub const MAX_FILE_BYTES: usize = 4 << 20;
    /// The most files in a library.
    pub const MAX_FILES: usize = 1000;
    /// The most aspects that a library's files may define, counting children with layers.
    pub const MAX_ASPECTS: usize = 10_000;
    /// The most component types that a library's files may define.
    pub const MAX_TYPES: usize = 1000;
    /// The most fields of one component that one aspect in a file may set.
    pub const MAX_FIELDS: usize = 1000;
    /// The most memory that the aspects in files may take once their includes are flattened, besides
    /// 100 bytes for each byte of the files.
    pub const MAX_EXPANDED_BYTES: usize = 128 << 20;
    /// How deep folders, tables and arrays may be nested, and how long a chain of includes and
    /// children may be.
    pub const MAX_DEPTH: usize = 64;

    /// Starts a library with nothing in it.
    pub fn builder() -> LibraryBuilder {
        LibraryBuilder::default()
    }

    /// Starts a library with all that this one is made of, to add to it or to replace a text.
    pub fn to_builder(&self) -> LibraryBuilder {
        self.0.builder.clone()
    }

    /// A library from the files as they are now. This one stays as it is.
    ///
    /// # Errors
    /// As for [`LibraryBuilder::build`].
    pub fn reread(&self) -> Result<Self, Problems> {
        self.to_builder().build()
    }

    /// The aspect of this name. Look it up for each use, since a kept clone misses a reload.
    ///
    /// # Errors
    /// If there is none. The error suggests the nearest name.
    pub fn aspect(&self, name: &str) -> Result<&Aspect> {
        self.get(name).ok_or_else(|| Error::UnknownAspect {
            name: name.into(),
            nearest: nearest(name, self.aspects().map(Aspect::name)).map(Into::into),
        })
    }

    /// The aspect of this name, if there is one.
    pub fn get(&self, name: &str) -> Option<&Aspect> {
        self.0.aspects.get(name)
    }

    /// The aspects, sorted by name.
    pub fn aspects(&self) -> impl ExactSizeIterator<Item = &Aspect> {
        self.0.aspects.values()
    }

    /// The component types that files can name, sorted by name.
    pub fn component_types(&self) -> impl Iterator<Item = &ComponentType> {
        self.0.types.iter()
    }

    /// The files and folders that it was given.
    pub fn paths(&self) -> &[PathBuf] {
        &self.0.builder.paths
    }

    /// The files that it found there.
    pub fn files(&self) -> impl ExactSizeIterator<Item = &std::path::Path> {
        self.0.files.iter().map(|source| &*source.file)
    }

    /// The name and the contents of each text and each file, as they were when it was built. Given to
    /// [`LibraryBuilder::text`], they make the same library anywhere, as a replay needs.
    pub fn sources(&self) -> impl Iterator<Item = (&std::path::Path, &str)> {
        let texts = self
            .0
            .builder
            .texts
            .iter()
            .map(|(name, text)| (&**name, &**text));
        texts.chain(self.0.files.iter().map(|it| (&*it.file, &*it.text)))
    }

    /// The aspect that an instance remembers by this name.
    pub(super) fn remembered(&self, name: &str) -> Option<&Aspect> {
        self.get(name).or_else(|| self.0.layers.get(name))
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Library")
            .field("aspects", &self.0.aspects.keys())
            .finish_non_exhaustive()
    }
}
