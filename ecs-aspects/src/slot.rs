//! One component of an aspect, with its type erased.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::Arc;

use ecs_core::{Columns, Component, Inserter};

use crate::field::Path;
#[cfg(feature = "files")]
use crate::files::Reflected;
use crate::kind::{Kind, RustType};
use crate::origin::{Entry, Origin};
use crate::recipe::{Base, Deferred, Recipe, Stamp, Step};

#[derive(Clone)]
pub struct Slot {
    /// `rust.id`, kept at hand because each override scans for it.
    pub id: TypeId,
    /// The type that the recipe makes.
    pub rust: &'static RustType,
    pub(crate) stamp: Arc<dyn Stamp>,
    recipe: Arc<dyn Any + Send + Sync>,
    /// The writes that no later one covers, innermost first.
    pub writes: Arc<[Entry]>,
    #[cfg(feature = "files")]
    pub(crate) reflected: Arc<Reflected>,
}

impl Slot {
    pub(crate) fn new<T: Component>(base: Base<T>, write: Entry) -> Self {
        Self::from_recipe(Recipe::new(base), Arc::new([write]))
    }

    /// This slot, which holds a `T`, with one more step on top, which makes these writes.
    pub(crate) fn then<T: Component>(&self, step: Step<T>, writes: &[Entry]) -> Self {
        let is_covered = |earlier: &Entry| writes.iter().any(|it| it.path().covers(earlier.path()));
        let all = (self.writes.iter().filter(|it| !is_covered(it))).chain(writes);
        Self::from_recipe(self.recipe().then(writes, step), all.cloned().collect())
    }

    fn from_recipe<T: Component>(recipe: Recipe<T>, writes: Arc<[Entry]>) -> Self {
        let recipe = Arc::new(recipe);
        Self {
            id: TypeId::of::<T>(),
            rust: RustType::of::<T>(),
            stamp: match recipe.template() {
                Some(template) => template.to_stamp(),
                None => Arc::new(Deferred(recipe.clone())),
            },
            recipe,
            writes,
            #[cfg(feature = "files")]
            reflected: Arc::default(),
        }
    }

    #[inline]
    pub fn kind(&self) -> Kind<'_> {
        #[cfg(feature = "files")]
        if let Some(ty) = &self.reflected.runtime {
            return Kind::Runtime(ty);
        }
        Kind::Rust(self.rust)
    }

    #[inline]
    pub fn is(&self, kind: Kind<'_>) -> bool {
        match kind {
            Kind::Rust(rust) => self.id == rust.id,
            #[cfg(feature = "files")]
            Kind::Runtime(_) => self.kind().id() == kind.id(),
        }
    }

    /// The slot holds a `T`.
    #[inline]
    pub(crate) fn recipe<T: Component>(&self) -> &Recipe<T> {
        let recipe = self.recipe.downcast_ref();
        recipe.expect("slots are looked up by their type")
    }

    /// Like [`recipe`](Self::recipe), to keep.
    pub(crate) fn shared_recipe<T: Component>(&self) -> Arc<Recipe<T>> {
        let recipe = self.recipe.clone().downcast().ok();
        recipe.expect("slots are looked up by their type")
    }

    /// Gives the entity the component, with no overrides.
    #[inline]
    pub fn stamp(&self, entity: &mut Inserter<'_>) {
        self.stamp.stamp(entity);
    }

    /// The same for each row. The slot is from a columnar aspect.
    pub fn stamp_all(&self, columns: &mut Columns<'_>) {
        let stamp = self.stamp.as_column();
        stamp.expect("the slot has no factory").stamp_all(columns);
    }

    pub fn factories(&self) -> impl Iterator<Item = &Entry> {
        self.writes.iter().filter(|write| write.is_factory)
    }

    pub fn origin(&self, path: Path<'_>) -> Option<Origin<'_>> {
        let write = self.writes.iter().rfind(|it| it.path().overlaps(path))?;
        Some(write.origin())
    }
}

impl fmt::Debug for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kind().name())
    }
}
