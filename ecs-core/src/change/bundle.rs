//! Components that are given to an entity together.
//!
//! Invariant: `fill_row` writes the sets that `list_sets` has listed. No other crate can override
//! either, since none can name their parameters' types. An `AsTuple` takes both from one tuple.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::sync::Arc;

use super::bypass::Route;
use super::factory::Factory;
use super::hooks::Hooks;
use super::rules::{apply_rules, insert_with_rules, register_with_rules};
use crate::entity::{Entity, EntityKind};
use crate::error::Result;
use crate::links::{ChildOf, Key, LinkChange};
use crate::resource::Resources;
use crate::storage::{Component, Plain, Row, SetList, Storage, TypeInfo};
use crate::util::{for_tuples, opaque_debug};

/// Components that are given to an entity together: one component, an `Option` or a tuple of
/// bundles, or a type of your own. If a type comes twice, the later value wins.
///
/// A struct of bundles can use [the derive](macro@crate::Bundle). Implement it by hand to work the
/// components out:
///
/// ```
/// # use ecs_core::{Bundle, Component, EntityKind, Inserter, World};
/// # #[derive(Component)] struct Health(u32);
/// # #[derive(Component)] struct Boss;
/// struct Monster { level: u32 }
///
/// impl Bundle for Monster {
///     fn insert_into(self, entity: &mut Inserter) {
///         entity.insert((Health(10 * self.level), (self.level > 9).then_some(Boss)));
///     }
///
///     fn entity_kind_of(_: &Self) -> EntityKind {
///         EntityKind::of::<Health>()
///     }
/// }
///
/// let mut world = World::new();
/// let dragon = world.spawn(Monster { level: 12 });
/// assert!(world.has::<Boss>(dragon));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a component nor a bundle of them",
    label = "this is no component",
    note = "if the type is yours, add `#[derive(Component)]` to its definition",
    note = "a type from another crate needs a wrapper, as in `#[derive(Component)] struct Wrapper({Self});`"
)]
pub trait Bundle: Sized {
    /// Hands over the components.
    fn insert_into(self, entity: &mut Inserter<'_>);

    /// The kind of an entity that is spawned with this bundle. The id is issued before `insert_into`
    /// runs, so a type of your own should say, or all such types share one kind.
    #[inline(always)]
    fn entity_kind_of(_bundle: &Self) -> EntityKind {
        EntityKind::NONE
    }

    /// Whether it is certain that inserting this makes no entity leave a filter with hooks.
    #[doc(hidden)]
    #[inline(always)]
    fn never_exits(storage: &Storage, hooks: &Hooks) -> bool {
        Self::__AS_TUPLE.is_some_and(|it| (it.never_exits)(storage, hooks))
    }

    #[doc(hidden)]
    fn reserve(storage: &mut Storage, additional: usize) {
        if let Some(tuple) = Self::__AS_TUPLE {
            (tuple.reserve)(storage, additional);
        }
    }

    /// Lists the set of each component, if the bundle always has the same ones and runs no code.
    #[doc(hidden)]
    #[inline(always)]
    fn list_sets(storage: &mut Storage, sets: &mut SetList) -> Option<()> {
        (Self::__AS_TUPLE?.list_sets)(storage, sets)
    }

    /// # Safety
    /// The next sets of the row are those that `list_sets` gave.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn fill_row(self, row: &mut Row<'_>) {
        let tuple = Self::__AS_TUPLE.expect("the bundle has a list of sets");
        // SAFETY: the sets are those that the same tuple has listed.
        unsafe { (tuple.fill_row)(self, row) }
    }

    #[doc(hidden)]
    const __AS_TUPLE: Option<AsTuple<Self>> = None;
}

#[doc(hidden)]
pub trait IntoTuple<T> {
    fn into_tuple(self) -> T;
}

/// Lends a derived bundle the fast paths of the tuple of its fields.
#[doc(hidden)]
pub struct AsTuple<B> {
    never_exits: fn(&Storage, &Hooks) -> bool,
    reserve: fn(&mut Storage, usize),
    list_sets: fn(&mut Storage, &mut SetList) -> Option<()>,
    fill_row: unsafe fn(B, &mut Row<'_>),
}

opaque_debug!(AsTuple<B> where [B]);

impl<B> AsTuple<B> {
    pub const fn of<T: Bundle>() -> Self
    where
        B: IntoTuple<T>,
    {
        /// # Safety
        /// As for `Bundle::fill_row` of `T`.
        #[inline(always)]
        unsafe fn fill_row<B: IntoTuple<T>, T: Bundle>(bundle: B, row: &mut Row<'_>) {
            // SAFETY: the caller's promise. Should the conversion panic, the row is never marked
            // present, and what it has so far only leaks.
            unsafe { bundle.into_tuple().fill_row(row) }
        }

        Self {
            never_exits: T::never_exits,
            reserve: T::reserve,
            list_sets: <T as Bundle>::list_sets,
            fill_row: fill_row::<B, T>,
        }
    }
}

/// Takes the components of a [`Bundle`], for one entity.
pub struct Inserter<'a> {
    pub(crate) entity: Entity,
    pub(crate) route: Route<'a>,
}

opaque_debug!(Inserter<'_>);

impl Inserter<'_> {
    /// The entity that gets the components.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Adds components.
    #[inline(always)]
    pub fn insert(&mut self, bundle: impl Bundle) {
        bundle.insert_into(self);
    }

    /// Spawns a further entity as part of the same change. With [`ChildOf`](crate::ChildOf), a
    /// bundle can bring a whole tree, whose enter hooks run when all of it is there. Those of a view entity
    /// are view entities too.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        match self.entity.is_view() {
            true => self.route.spawn_view(bundle),
            false => self.route.spawn_with(bundle),
        }
    }

    /// Adds a component that is made from the world's resources, before any enter hook sees the
    /// entity. Factories run in the order in which they were given.
    ///
    /// If `factory` fails, the component is left out and the error is reported.
    #[inline]
    pub fn insert_with<T: Component>(
        &mut self,
        factory: impl FnOnce(&mut Resources) -> Result<T> + Send + 'static,
    ) {
        self.insert_made(None, factory);
    }

    /// `runtime` is the type, if it is a run-time one whose values are all a `T`.
    #[inline]
    pub(crate) fn insert_made<T: Component>(
        &mut self,
        runtime: Option<&Arc<TypeInfo>>,
        factory: impl FnOnce(&mut Resources) -> Result<T> + Send + 'static,
    ) {
        let Some(resources) = self.route.resources() else {
            (self.route.queue).insert_with::<T>(runtime, self.entity, Factory::new(factory));
            return apply_rules::<T>(&mut self.route, self.entity);
        };
        match factory(resources) {
            Ok(value) => self.insert_as(runtime, value),
            Err(error) => self.route.queue.errors.report(error),
        }
    }

    #[inline(always)]
    pub(crate) fn insert_as<T: Component>(&mut self, runtime: Option<&Arc<TypeInfo>>, value: T) {
        if runtime.is_none() {
            return self.insert_out_of_line(value);
        }
        self.route.queue.insert(runtime, self.entity, value);
    }

    /// One copy serves reflection and all the factories of a type.
    #[inline(never)]
    fn insert_out_of_line<T: Component>(&mut self, value: T) {
        self.insert(value);
    }
}

/// A component, an `Option` or a tuple, whatever those hold.
///
/// If each had its own `impl Bundle`, the one for all components would be a second candidate for a tuple.
/// The compiler then blames the whole tuple. With one candidate at each step, it gets to the wrong member.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a component nor a bundle of them",
    label = "this is no component",
    note = "if the type is yours, add `#[derive(Component)]` to its definition",
    note = "a type from another crate needs a wrapper, as in `#[derive(Component)] struct Wrapper({Self});`"
)]
pub trait ComponentOrTuple {
    type Form;
}

#[derive(Debug)]
pub enum Single {}

#[derive(Debug)]
pub enum Compound {}

/// The methods of [`Bundle`], for the types of one form.
pub trait BundleOfForm<Form>: Sized {
    fn insert_into(self, entity: &mut Inserter<'_>);
    fn entity_kind_of(bundle: &Self) -> EntityKind;
    fn never_exits(storage: &Storage, hooks: &Hooks) -> bool;
    fn reserve(storage: &mut Storage, additional: usize);
    fn list_sets(storage: &mut Storage, sets: &mut SetList) -> Option<()>;

    /// # Safety
    /// As for `Bundle::fill_row`.
    unsafe fn fill_row(self, row: &mut Row<'_>);
}

/// Each component, each `Option` of a bundle, and each tuple of up to 16 bundles.
impl<T: ComponentOrTuple + BundleOfForm<T::Form>> Bundle for T {
    #[inline(always)]
    fn insert_into(self, entity: &mut Inserter<'_>) {
        BundleOfForm::insert_into(self, entity);
    }

    #[inline(always)]
    fn entity_kind_of(bundle: &Self) -> EntityKind {
        BundleOfForm::entity_kind_of(bundle)
    }

    #[inline(always)]
    fn never_exits(storage: &Storage, hooks: &Hooks) -> bool {
        <T as BundleOfForm<_>>::never_exits(storage, hooks)
    }

    #[inline(always)]
    fn reserve(storage: &mut Storage, additional: usize) {
        <T as BundleOfForm<_>>::reserve(storage, additional);
    }

    #[inline(always)]
    fn list_sets(storage: &mut Storage, sets: &mut SetList) -> Option<()> {
        <T as BundleOfForm<_>>::list_sets(storage, sets)
    }

    #[inline(always)]
    unsafe fn fill_row(self, row: &mut Row<'_>) {
        // SAFETY: the caller's promise, since the same impl has listed the sets.
        unsafe { BundleOfForm::fill_row(self, row) }
    }
}

#[diagnostic::do_not_recommend]
impl<T: Component> ComponentOrTuple for T {
    type Form = Single;
}

impl<T: Component> BundleOfForm<Single> for T {
    #[inline(always)]
    fn insert_into(self, entity: &mut Inserter<'_>) {
        if T::__HAS_RULES {
            return insert_with_rules(&mut entity.route, entity.entity, self);
        }
        entity.route.insert(entity.entity, self);
    }

    #[inline(always)]
    fn entity_kind_of(_: &Self) -> EntityKind {
        EntityKind::of::<T>()
    }

    #[inline(always)]
    fn never_exits(storage: &Storage, hooks: &Hooks) -> bool {
        !T::__HAS_RULES && (!hooks.negates_any() || !hooks.negates(storage.id::<T>()))
    }

    fn reserve(storage: &mut Storage, additional: usize) {
        if T::__HAS_RULES {
            register_with_rules::<T>(storage);
        }
        storage.reserve::<T>(additional);
    }

    #[inline(always)]
    fn list_sets(storage: &mut Storage, sets: &mut SetList) -> Option<()> {
        (!T::__HAS_RULES).then(|| sets.push(storage.register::<T>()))?
    }

    #[inline(always)]
    unsafe fn fill_row(self, row: &mut Row<'_>) {
        // SAFETY: the caller's promise.
        unsafe { row.put(self) }
    }
}

impl<B> ComponentOrTuple for Option<B> {
    type Form = Compound;
}

impl<B: Bundle> BundleOfForm<Compound> for Option<B> {
    #[inline(always)]
    fn insert_into(self, entity: &mut Inserter<'_>) {
        if let Some(bundle) = self {
            bundle.insert_into(entity);
        }
    }

    #[inline(always)]
    fn never_exits(storage: &Storage, hooks: &Hooks) -> bool {
        B::never_exits(storage, hooks)
    }

    #[inline(always)]
    fn entity_kind_of(_: &Self) -> EntityKind {
        EntityKind::NONE
    }

    fn reserve(_: &mut Storage, _: usize) {}

    #[inline(always)]
    fn list_sets(_: &mut Storage, _: &mut SetList) -> Option<()> {
        None
    }

    unsafe fn fill_row(self, _: &mut Row<'_>) {
        unreachable!("an option lists no sets");
    }
}

macro_rules! bundle_tuple {
    ($($B:ident $b:ident),*) => {
        impl<$($B),*> ComponentOrTuple for ($($B,)*) {
            type Form = Compound;
        }

        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($B: Bundle),*> BundleOfForm<Compound> for ($($B,)*) {
            #[inline(always)]
            fn insert_into(self, entity: &mut Inserter<'_>) {
                let ($($b,)*) = self;
                $($b.insert_into(entity);)*
            }

            #[inline(always)]
            fn entity_kind_of(($($b,)*): &Self) -> EntityKind {
                EntityKind::NONE $(+ $B::entity_kind_of($b))*
            }

            #[inline(always)]
            fn never_exits(storage: &Storage, hooks: &Hooks) -> bool {
                true $(&& $B::never_exits(storage, hooks))*
            }

            fn reserve(storage: &mut Storage, additional: usize) {
                $($B::reserve(storage, additional);)*
            }

            #[inline(always)]
            fn list_sets(storage: &mut Storage, sets: &mut SetList) -> Option<()> {
                $(<$B as Bundle>::list_sets(storage, sets)?;)*
                Some(())
            }

            #[inline(always)]
            unsafe fn fill_row(self, row: &mut Row<'_>) {
                let ($($b,)*) = self;
                // SAFETY: each field takes as many sets as it has listed, in the same order.
                $(unsafe { $b.fill_row(row) };)*
            }
        }
    };
}
for_tuples!(bundle_tuple);

impl Route<'_> {
    #[inline(always)]
    pub fn spawn_with<B: Bundle>(&mut self, bundle: B) -> Entity {
        let entity = self.spawn(|| B::entity_kind_of(&bundle));
        self.insert_bundle(entity, bundle);
        entity
    }

    /// The route must be through the queue, as it is for every change to a view entity.
    pub fn spawn_view(&mut self, bundle: impl Bundle) -> Entity {
        let entity = self.entities.allocate_view();
        self.queue.spawn(entity);
        self.insert_bundle(entity, bundle);
        entity
    }

    /// The entity must be alive.
    #[inline(always)]
    pub fn insert_bundle(&mut self, entity: Entity, bundle: impl Bundle) {
        let route = self.reborrow();
        bundle.insert_into(&mut Inserter { entity, route });
    }
}

// SAFETY: the invariant of this file.
unsafe impl<B: Bundle> Plain for B {
    #[inline(always)]
    fn list_sets(storage: &mut Storage, sets: &mut SetList) -> Option<()> {
        <B as Bundle>::list_sets(storage, sets)
    }

    #[inline(always)]
    unsafe fn put(self, row: &mut Row<'_>) {
        // SAFETY: the caller's promise.
        unsafe { self.fill_row(row) }
    }
}

impl Bundle for ChildOf {
    fn insert_into(
        self,
        &mut Inserter {
            entity,
            ref mut route,
        }: &mut Inserter<'_>,
    ) {
        let Self(parent) = self;
        if route.entities.is_alive(parent) {
            route.queue.link(LinkChange::Parent(entity, parent));
        } else {
            log::warn!(
                "`ChildOf` was skipped for entity {entity}, because the parent {parent} is dead"
            );
        }
    }
}

impl Bundle for Key {
    fn insert_into(self, Inserter { entity, route }: &mut Inserter<'_>) {
        route.queue.link(LinkChange::Key(*entity, self));
    }
}

/// Names the kind of the entity that is spawned with it. Later, it does nothing.
impl Bundle for EntityKind {
    #[inline(always)]
    fn insert_into(self, _: &mut Inserter<'_>) {}

    #[inline(always)]
    fn entity_kind_of(kind: &Self) -> Self {
        *kind
    }

    fn never_exits(_: &Storage, _: &Hooks) -> bool {
        true
    }
}
