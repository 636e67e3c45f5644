//! One component of an aspect, with its type erased.

use std::any::{Any, TypeId};
use std::fmt;
use std::sync::Arc;

use ecs_core::{Columns, Component, Inserter};

use crate::field::Pointer;
#[cfg(feature = "files")]
use crate::files::Reflected;
use crate::kind::{Kind, RustType};
use crate::link::{Link, Targets};
use crate::origin::{Entry, Origin};
use crate::recipe::{Base, Deferred, Recipe, Stamp};
use crate::spot::{Located, LocatedFields, Spot};
use crate::steps::Step;

#[derive(Clone)]
pub struct Slot {
    /// `rust.id`, kept at hand because each override scans for it.
    pub id: TypeId,
    /// The type that the recipe makes.
    pub rust: &'static RustType,
    pub(crate) stamp: Arc<dyn Stamp>,
    recipe: Arc<dyn Any + Send + Sync>,
    /// The writes that no later one covers, innermost first.
    pub writes: Arc<[Arc<Entry>]>,
    pub(crate) family: Arc<Family>,
    #[cfg(feature = "files")]
    pub(crate) reflected: Arc<Reflected>,
}

/// Shared by the slot that adds a component and all that are made from it by overrides.
#[derive(Default)]
pub(crate) struct Family {
    fields: LocatedFields,
    #[cfg(feature = "files")]
    pub ty: std::sync::OnceLock<ecs_core::ComponentType>,
}

impl Slot {
    pub(crate) fn new<T: Component>(base: Base<T>, write: Entry) -> Self {
        Self::from_recipe(Recipe::new(base), Arc::new([write.into()]), Arc::default())
    }

    /// This slot with more writes on top, which one layer makes together.
    pub(crate) fn write(&self, writes: &[Arc<Entry>]) -> Self {
        let apply = writes[0].apply.as_ref();
        apply.expect("only the write that adds a component cannot be applied")(self, writes)
    }

    /// This slot, which holds a `T`, with one more step on top, which makes these writes.
    pub(crate) fn then<T: Component>(&self, step: &Step, writes: &[Arc<Entry>]) -> Self {
        let recipe = self.recipe::<T>().then(writes, step);
        Self::from_recipe(recipe, self.writes_after(writes), self.family.clone())
    }

    fn writes_after(&self, writes: &[Arc<Entry>]) -> Arc<[Arc<Entry>]> {
        let is_covered = |earlier: &Entry| writes.iter().any(|it| it.spot.covers(&earlier.spot));
        let earlier = self.writes.iter().filter(|it| !is_covered(it));
        earlier.chain(writes).cloned().collect()
    }

    /// This slot with all of it overridden by `new`, which has just been made.
    pub(crate) fn replaced(&self, new: Self, author: &Arc<str>) -> Self {
        let write = Entry {
            author: Some(author.clone()),
            ..Entry::clone(&new.writes[0])
        };
        let write = write.applied_by(move |old, writes| Self {
            writes: writes.into(),
            family: old.family.clone(),
            ..new.clone()
        });
        self.write(&[write])
    }

    /// This slot, which holds a `T` and has no steps, with another way to the same value.
    #[cfg(feature = "files")]
    pub(crate) fn starting_from<T: Component>(self, base: Base<T>) -> Self {
        Self::from_recipe(Recipe::new(base), self.writes, self.family)
    }

    /// For a slot that holds a `T`, what [`bind`](Self::bind) gives.
    pub(crate) fn bind_as<T: Component>(&self, targets: &Arc<Targets>) -> Self {
        let recipe = self.recipe::<T>().bind(targets);
        Self::from_recipe(recipe, self.writes.clone(), self.family.clone())
    }

    /// This slot for one instance, with ids in place of its links. `None` if it has none.
    pub(crate) fn bind(&self, targets: &Arc<Targets>) -> Option<Self> {
        self.links().next()?;
        let bound = (self.rust.bind)(self, targets);
        #[cfg(feature = "files")]
        let bound = bound.of_runtime_type(self.reflected.runtime.as_ref());
        Some(bound)
    }

    #[inline(never)]
    fn from_recipe<T: Component>(
        recipe: Recipe<T>,
        writes: Arc<[Arc<Entry>]>,
        family: Arc<Family>,
    ) -> Self {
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
            family,
            #[cfg(feature = "files")]
            reflected: Arc::default(),
        }
    }

    /// Where a field of its `T` is.
    #[inline]
    pub(crate) fn locate<T: Component>(&self, field: Pointer<T>) -> &Located {
        self.family.fields.get(field.path.0, || self.find(field))
    }

    #[cold]
    fn find<T: Component>(&self, field: Pointer<T>) -> Located {
        let mut located = Located {
            spot: Spot::at(field.path.0.replace("r#", "")),
            #[cfg(feature = "files")]
            is_evident: true,
        };
        let sample = || self.recipe::<T>().sample(|| self.blank());
        if let Some((addresses, mut sample)) = field.addresses.and_then(|it| Some((it, sample()?)))
        {
            let (start, addresses) = (std::ptr::from_ref(&sample).addr(), addresses(&mut sample));
            let bytes = addresses.start.wrapping_sub(start)..addresses.end.wrapping_sub(start);
            located.spot.bytes =
                Some(bytes).filter(|it| !it.is_empty() && it.end <= size_of::<T>());
            #[cfg(feature = "files")]
            self.name_as_files_do(&mut located, &sample, addresses);
        }
        located
    }

    /// A `T` to look at in place of one that a factory makes.
    #[cfg(not(feature = "files"))]
    fn blank<T>(&self) -> Option<T> {
        None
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
        self.writes
            .iter()
            .map(|it| &**it)
            .filter(|it| it.is_factory)
    }

    pub fn links(&self) -> impl Iterator<Item = &Link> {
        self.writes.iter().flat_map(|write| &write.links)
    }

    pub fn origin(&self, spot: &Spot) -> Option<Origin<'_>> {
        let write = self.writes.iter().rfind(|it| it.spot.overlaps(spot))?;
        Some(write.origin())
    }
}

impl fmt::Debug for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kind().name())
    }
}
