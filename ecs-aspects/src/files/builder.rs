//! Saying what a library is made of.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use ecs_core::__private::ComponentVisitor;
use ecs_core::{Component, ComponentList, Relation};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::library::Library;
use super::problem::Problems;
use super::read;
use super::relations::BondMaker;
use super::types::{self, NamedFactory, SlotMaker};
use crate::aspect::Aspect;
use crate::build::{AspectBuilder, Member, Source};
use crate::factory::Factory;

/// The types, factories, files and code that a [`Library`] is made of. Their order does not matter.
#[derive(Clone, Default)]
#[must_use = "call `build` to get the library"]
pub struct LibraryBuilder {
    pub(super) types: Vec<Arc<SlotMaker>>,
    pub(super) relations: Vec<BondMaker>,
    pub(super) factories: Vec<NamedFactory>,
    pub(super) builders: Vec<AspectBuilder>,
    pub(super) finished: Vec<Aspect>,
    pub(super) texts: BTreeMap<PathBuf, Arc<str>>,
    pub(super) paths: Vec<PathBuf>,
    pub(super) is_frozen: bool,
}

impl LibraryBuilder {
    /// Lets files name a component, or each in a tuple, by its stable name or an alias. It must be
    /// `Clone`, and `#[component(save)]` or `#[component(reflect)]`.
    pub fn register<T: ComponentList>(mut self) -> Self {
        T::__visit(&mut Registrar(&mut self.types));
        self
    }

    /// Lets files name a relation by its stable name or an alias. It must be `#[relation(save)]` or
    /// `#[relation(reflect)]`.
    pub fn register_relation<R: Relation + Clone>(mut self) -> Self {
        let maker = BondMaker::of::<R>();
        self.relations.retain(|it| it.ty != maker.ty);
        self.relations.push(maker);
        self.relations.sort_by(|a, b| a.ty.name().cmp(b.ty.name()));
        self
    }

    /// Lets files write `"@name"` for a field or a component of type `V`, to have it made for each
    /// instance.
    pub fn factory<V: Serialize + DeserializeOwned, Shape>(
        mut self,
        name: &str,
        factory: impl Factory<V, Shape>,
    ) -> Self {
        self.factories.push(NamedFactory::new(name, factory));
        self
    }

    /// Adds an aspect that is written in code. It can build on the others through
    /// [`include_named`](AspectBuilder::include_named), and then follows them in a reload.
    pub fn aspect(mut self, aspect: AspectBuilder) -> Self {
        self.builders.push(aspect);
        self
    }

    /// Adds an aspect that is built already, so that others can name it. No reload changes it.
    pub fn built_aspect(mut self, aspect: &Aspect) -> Self {
        self.finished.push(aspect.clone());
        self
    }

    /// Adds the contents of an aspect file, in place of an earlier text of the same `name`.
    /// Problems give that name as their file.
    pub fn text(mut self, name: impl Into<PathBuf>, text: impl Into<Arc<str>>) -> Self {
        self.texts.insert(name.into(), text.into());
        self
    }

    /// Adds a file, or each `.toml` file in a folder and the folders inside it. Those whose names
    /// start with `.`, `#` or `~` are passed over, since editors leave them there.
    pub fn path(mut self, path: impl Into<PathBuf>) -> Self {
        self.paths.push(path.into());
        self
    }

    /// Leaves out the texts and paths that were given so far, and keeps all else. With
    /// [`to_builder`](Library::to_builder), it reads other files by the same types and factories.
    pub fn without_files(mut self) -> Self {
        self.texts.clear();
        self.paths.clear();
        self
    }

    /// Spawns entities without a [`Provenance`](crate::Provenance), so that they cost no more than
    /// those of plain aspects. A reload then reaches new entities only.
    pub fn without_provenance(mut self) -> Self {
        self.is_frozen = true;
        self
    }

    /// Reads the files, and builds each aspect.
    ///
    /// # Errors
    /// All the problems that can be found.
    pub fn build(self) -> Result<Library, Problems> {
        read::library(self)
    }
}

struct Registrar<'a>(&'a mut Vec<Arc<SlotMaker>>);

impl ComponentVisitor for Registrar<'_> {
    fn visit<T: Component + Clone + Serialize + DeserializeOwned>(&mut self) {
        self.0.push(types::rust_type::<T>());
    }
}

impl fmt::Debug for LibraryBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LibraryBuilder")
            .field("paths", &self.paths)
            .field("texts", &self.texts.keys())
            .finish_non_exhaustive()
    }
}

/// For a builder that goes to [`LibraryBuilder::aspect`].
impl AspectBuilder {
    /// Like [`include`](Self::include), for the library's aspect of this name.
    pub fn include_named(mut self, name: impl Into<String>) -> Self {
        self.members.push(Member::Named(name.into()));
        self
    }

    /// Like [`child`](Self::child), for the library's aspect of this name.
    pub fn child_named(self, name: impl Into<String>) -> Self {
        self.add_child(Source::Named(name.into()))
    }

    /// Like [`child_with`](Self::child_with), for the library's aspect of this name.
    pub fn child_named_with(self, name: &str, layer: impl FnOnce(Self) -> Self) -> Self {
        let child = Aspect::builder(format!("{}/{name}", self.name)).include_named(name);
        self.add_child(Source::Layer(layer(child)))
    }
}
