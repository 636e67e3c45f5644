//! The overrides of an instance, as nested pairs: `(((), first), second)`.
//!
//! Their types are known where the spawn is written, so they need no allocation, and the
//! comparisons of types below fold away.

use std::any::{Any, TypeId};
use std::sync::Arc;

use ecs_core::{Columns, Component, Inserter, Resources, Result};

use super::batch::fill_from;
use super::parts::{Part, PartList};
use crate::field::{Addresses, Path, Pointer};
use crate::kind::{Kind, RustType};
use crate::origin::Write;
use crate::recipe::Recipe;
use crate::slot::Slot;
use crate::spot::{Located, Spot};

/// The overrides of an [`Instance`](crate::Instance). Write `impl Overrides` to pass one around.
pub trait Overrides: OverrideList {}

impl<O: OverrideList> Overrides for O {}

/// The private side of [`Overrides`].
pub trait OverrideList: Send + Sized + 'static {
    /// The overridden components of a batch, except the loose ones.
    type Values;

    /// The last `Some` that `visit` gives for an override.
    fn last<R>(&self, visit: &impl Fn(&'static RustType, Write) -> Option<R>) -> Option<R>;

    /// The same for the overrides of the slot's component, each with where its field is.
    fn last_of<R>(&self, slot: &Slot, visit: &impl Fn(Write, &Located) -> Option<R>) -> Option<R>;

    /// Drops the overrides that a write to `path` covers.
    fn cancel<T: Component>(&mut self, path: Path);

    /// Moves the overrides of `T` into a list of their own.
    fn split_off<T: Component>(&mut self) -> Self;

    /// Uses up the overrides of `T`. The value is `None` only if the first of them is a whole one.
    fn apply<T: Component>(
        &mut self,
        value: &mut Option<T>,
        resources: Option<&mut Resources>,
    ) -> Result;

    /// Inserts the slot's component with the overrides in `all`, if this list knows its type.
    fn intercept(all: &mut impl OverrideList, slot: &Slot, entity: &mut Inserter<'_>) -> bool;

    /// Whether it has a place for an override of `T`, used or not.
    fn mentions<T: Component>() -> bool;

    /// Starts a batch. `None` if the parts lack a component that it mentions.
    fn values(&self, parts: &impl PartList, capacity: usize) -> Option<Self::Values>;

    /// Whether it writes to the same places as the list that started the batch.
    #[cfg(feature = "files")]
    fn has_paths_of(&self, values: &Self::Values) -> bool;

    /// Adds a row with the overrides in `all`, none of which is a factory.
    fn push(all: &mut impl OverrideList, values: &mut Self::Values);

    /// Gives the rows the slot's component, if this list knows its type.
    fn fill(values: &mut Self::Values, slot: &Slot, columns: &mut Columns<'_>) -> bool;

    /// Whether one override replaces all that is at `path`.
    #[inline]
    fn covers(&self, id: TypeId, path: Path) -> bool {
        self.last(&|of, write| (of.id == id && write.path.covers(path)).then_some(()))
            .is_some()
    }

    /// The same for a part of a slot, by whatever name the override has for it.
    #[inline]
    fn covers_spot(&self, slot: &Slot, spot: &Spot) -> bool {
        self.last_of(slot, &|_, located| located.spot.covers(spot).then_some(()))
            .is_some()
    }

    fn writes_to(&self, slot: &Slot) -> bool {
        self.last(&|of, _| (of.id == slot.id).then_some(()))
            .is_some()
    }

    #[inline]
    fn has_factory(&self, id: TypeId) -> bool {
        self.last(&|of, write| (of.id == id && write.is_factory).then_some(()))
            .is_some()
    }
}

impl OverrideList for () {
    type Values = ();

    #[inline]
    fn last<R>(&self, _: &impl Fn(&'static RustType, Write) -> Option<R>) -> Option<R> {
        None
    }

    #[inline]
    fn last_of<R>(&self, _: &Slot, _: &impl Fn(Write, &Located) -> Option<R>) -> Option<R> {
        None
    }

    #[inline]
    fn cancel<T>(&mut self, _: Path) {}

    #[inline]
    fn split_off<T>(&mut self) {}

    #[inline]
    fn apply<T>(&mut self, _: &mut Option<T>, _: Option<&mut Resources>) -> Result {
        Ok(())
    }

    #[inline]
    fn intercept(_: &mut impl OverrideList, _: &Slot, _: &mut Inserter<'_>) -> bool {
        false
    }

    #[inline]
    fn mentions<T>() -> bool {
        false
    }

    fn values(&self, _: &impl PartList, _: usize) -> Option<()> {
        Some(())
    }

    #[cfg(feature = "files")]
    #[inline]
    fn has_paths_of(&self, (): &()) -> bool {
        true
    }

    #[inline]
    fn push(_: &mut impl OverrideList, (): &mut ()) {}

    fn fill((): &mut (), _: &Slot, _: &mut Columns<'_>) -> bool {
        false
    }
}

/// What a batch keeps for one override.
#[expect(missing_debug_implementations, reason = "no other crate can name it")]
pub struct Overridden<C> {
    #[cfg(feature = "files")]
    path: Option<&'static str>,
    /// Only for the first override of a component of an aspect.
    column: Option<(Arc<Recipe<C>>, Vec<C>)>,
}

/// One write to a `C`.
#[derive(Debug)]
pub struct Override<C, F> {
    write: Write,
    /// `None` if it was left out, cancelled or used.
    run: Option<F>,
    addresses: Option<Addresses<C>>,
}

impl<C, F> Override<C, F>
where
    F: FnOnce(&mut Option<C>, Option<&mut Resources>) -> Result,
{
    #[inline]
    pub fn new(field: Pointer<C>, write: Write, run: Option<F>) -> Self {
        Self {
            write,
            run,
            addresses: field.addresses,
        }
    }

    #[inline]
    fn field(&self) -> Pointer<C> {
        let (path, addresses) = (self.write.path, self.addresses);
        Pointer { path, addresses }
    }

    #[cfg(feature = "files")]
    #[inline]
    fn path(&self) -> Option<&'static str> {
        self.run.as_ref().map(|_| self.write.path.0)
    }
}

impl<Earlier: OverrideList, C: Component, F> OverrideList for (Earlier, Override<C, F>)
where
    F: FnOnce(&mut Option<C>, Option<&mut Resources>) -> Result + Send + 'static,
{
    type Values = (Earlier::Values, Overridden<C>);

    #[inline]
    fn last<R>(&self, visit: &impl Fn(&'static RustType, Write) -> Option<R>) -> Option<R> {
        let (earlier, this) = self;
        (this.run.as_ref())
            .and_then(|_| visit(RustType::of::<C>(), this.write))
            .or_else(|| earlier.last(visit))
    }

    #[inline]
    fn last_of<R>(&self, slot: &Slot, visit: &impl Fn(Write, &Located) -> Option<R>) -> Option<R> {
        let (earlier, this) = self;
        (this.run.as_ref().filter(|_| slot.id == TypeId::of::<C>()))
            .and_then(|_| visit(this.write, slot.locate(this.field())))
            .or_else(|| earlier.last_of(slot, visit))
    }

    #[inline]
    fn cancel<T: Component>(&mut self, path: Path) {
        let (earlier, this) = self;
        earlier.cancel::<T>(path);
        if same::<C, T>() && path.covers(this.write.path) {
            this.run = None;
        }
    }

    #[inline]
    fn split_off<T: Component>(&mut self) -> Self {
        let (earlier, this) = self;
        let run = this.run.take_if(|_| same::<C, T>());
        (
            earlier.split_off::<T>(),
            Override::new(this.field(), this.write, run),
        )
    }

    #[inline(always)]
    fn apply<T: Component>(
        &mut self,
        value: &mut Option<T>,
        mut resources: Option<&mut Resources>,
    ) -> Result {
        let (earlier, this) = self;
        earlier.apply(value, resources.as_deref_mut())?;
        if let Some(value) = (value as &mut dyn Any).downcast_mut()
            && let Some(run) = this.run.take()
        {
            run(value, resources)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn intercept(all: &mut impl OverrideList, slot: &Slot, entity: &mut Inserter<'_>) -> bool {
        if slot.id != TypeId::of::<C>() {
            return Earlier::intercept(all, slot, entity);
        }
        insert_slot::<C>(slot, all, entity);
        true
    }

    #[inline]
    fn mentions<T: Component>() -> bool {
        same::<C, T>() || Earlier::mentions::<T>()
    }

    fn values(&self, parts: &impl PartList, capacity: usize) -> Option<Self::Values> {
        let slot = match parts.find(Kind::of::<C>())? {
            Part::Aspect(aspect) if !Earlier::mentions::<C>() => aspect.slot(Kind::of::<C>()),
            _ => None,
        };
        let own = Overridden {
            #[cfg(feature = "files")]
            path: self.1.path(),
            column: slot.map(|slot| (slot.shared_recipe(), Vec::with_capacity(capacity))),
        };
        Some((self.0.values(parts, capacity)?, own))
    }

    #[cfg(feature = "files")]
    #[inline(always)]
    fn has_paths_of(&self, (earlier, own): &Self::Values) -> bool {
        self.1.path() == own.path && self.0.has_paths_of(earlier)
    }

    #[inline(always)]
    fn push(all: &mut impl OverrideList, (earlier, own): &mut Self::Values) {
        Earlier::push(all, earlier);
        if !Earlier::mentions::<C>()
            && let Some((recipe, values)) = &mut own.column
        {
            let template =
                (recipe.template()).filter(|_| !all.covers(TypeId::of::<C>(), Path::WHOLE));
            push_value(template.map(|it| it.copy()), all, values);
        }
    }

    fn fill((earlier, own): &mut Self::Values, slot: &Slot, columns: &mut Columns<'_>) -> bool {
        match own.column.take_if(|_| slot.id == TypeId::of::<C>()) {
            Some((_, values)) => fill_from(values, columns),
            None => return Earlier::fill(earlier, slot, columns),
        }
        true
    }
}

#[inline]
fn same<A: 'static, B: 'static>() -> bool {
    TypeId::of::<A>() == TypeId::of::<B>()
}

/// Inserts the `T` of an aspect, under these overrides.
#[inline(always)]
fn insert_slot<T: Component>(
    slot: &Slot,
    overrides: &mut impl OverrideList,
    entity: &mut Inserter<'_>,
) {
    let value = if overrides.covers(TypeId::of::<T>(), Path::WHOLE) {
        None
    } else if let Some(template) = slot.recipe::<T>().template() {
        Some(template.copy())
    } else {
        return insert_with_factories::<T>(slot, overrides.split_off::<T>(), entity);
    };
    insert_value(value, overrides, entity);
}

#[inline(never)]
fn insert_with_factories<T: Component>(
    slot: &Slot,
    mut overrides: impl OverrideList,
    entity: &mut Inserter<'_>,
) {
    let overridden = |spot: &Spot| overrides.covers_spot(slot, spot);
    let recipe = slot.recipe::<T>();
    let skipped = recipe.skipped(overridden);
    if slot.factories().all(|write| overridden(&write.spot))
        && let Ok(value) = recipe.make(&skipped, None)
    {
        return insert_value(Some(value), &mut overrides, entity);
    }
    let recipe = slot.shared_recipe::<T>();
    entity.insert_with(move |resources| {
        let value = recipe.make(&skipped, Some(resources))?;
        finish(Some(value), overrides, resources)
    });
}

/// Inserts a value under these overrides. It may be `None` if one of them replaces it whole.
#[inline(always)]
pub fn insert_value<T: Component>(
    mut value: Option<T>,
    overrides: &mut impl OverrideList,
    entity: &mut Inserter<'_>,
) {
    if overrides.has_factory(TypeId::of::<T>()) {
        let overrides = overrides.split_off::<T>();
        entity.insert_with(move |resources| finish(value, overrides, resources));
    } else {
        let applied = overrides.apply(&mut value, None);
        debug_assert!(applied.is_ok(), "only factories can fail");
        entity.insert(value);
    }
}

/// Like [`insert_value`] for a row of a batch, whose overrides have no factories.
#[inline(always)]
pub fn push_value<T: Component>(
    mut value: Option<T>,
    overrides: &mut impl OverrideList,
    values: &mut Vec<T>,
) {
    (overrides.apply(&mut value, None)).expect("only factories can fail");
    values.push(value.expect("either the aspect or an override gives the whole value"));
}

fn finish<T: Component>(
    mut value: Option<T>,
    mut overrides: impl OverrideList,
    resources: &mut Resources,
) -> Result<T> {
    overrides.apply(&mut value, Some(resources))?;
    Ok(value.expect("either the aspect or an override gives the whole value"))
}
