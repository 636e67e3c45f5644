//! The finished, flattened template.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use ecs_core::{Commands, Component, Entity, EntityKind};

use crate::bond::Bond;
use crate::build::AspectBuilder;
use crate::children::Children;
use crate::error::{Error, Result, Route};
use crate::field::Field;
use crate::instance::{Instance, spawn_many};
use crate::kind::Kind;
use crate::link::Link;
use crate::origin::Origin;
use crate::slot::Slot;
use crate::spot::Spot;
use crate::target::Target;

/// A named set of components with values, from which entities are made.
///
/// An aspect never changes and belongs to no world. A clone shares its data, so keep it wherever it
/// is handy: in a system, a resource or a component.
///
/// ```
/// use ecs_aspects::Aspect;
/// use ecs_core::{Component, World};
///
/// #[derive(Component, Clone)]
/// struct Value(u32);
///
/// let coin = Aspect::builder("coin").with(Value(5)).build()?;
/// let mut world = World::new();
/// coin.spawn_many(&mut world, 3)?;
/// assert_eq!(world.query::<&Value>().iter().map(|it| it.0).sum::<u32>(), 15);
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Aspect(pub(crate) Arc<Definition>);

#[derive(Clone)]
pub(crate) struct Definition {
    pub name: Arc<str>,
    pub includes: Vec<Aspect>,
    /// Its own components and the included ones, in the order given.
    pub slots: Vec<Slot>,
    /// What those require, and no layer overrides.
    pub required: Vec<Slot>,
    pub children: Children,
    /// With the removals.
    pub bonds: Vec<Bond>,
    /// Whether a spawn has more to check than its own parts: it is wired, or a factory here or in a
    /// descendant draws on a resource. One flag, so that any other spawn takes one branch.
    pub needs_checks: bool,
    /// Whether its entities have to know one another: it has links, here or in a descendant, or
    /// children that a reload may add to.
    pub is_wired: bool,
    pub is_shared: bool,
    /// Whether it is shared, or includes an aspect that is, at any depth.
    pub has_shared_base: bool,
    /// Whether it is, or includes, one from a file of format 2 or one that makes the calls for those.
    pub is_format_2: bool,
    pub entity_kind: EntityKind,
    /// What its instances remember, if it belongs to a library.
    #[cfg(feature = "files")]
    pub baseline: Option<Arc<crate::files::Baseline>>,
}

impl Drop for Definition {
    /// Empties each aspect that only this one keeps alive, so that no chain of drops recurses.
    fn drop(&mut self) {
        let mut held = std::mem::take(&mut self.includes);
        held.extend(self.children.drain());
        while let Some(Aspect(shared)) = held.pop() {
            if let Some(mut orphan) = Arc::into_inner(shared) {
                held.append(&mut orphan.includes);
                held.extend(orphan.children.drain());
            }
        }
    }
}

impl Aspect {
    /// The most entities that one aspect may expand to, counting its own and all its descendants.
    pub const MAX_ENTITIES: usize = 100_000;

    /// Starts an aspect with no components. Errors and [origins](Self::origin) call it by `name`.
    pub fn builder(name: impl Into<String>) -> AspectBuilder {
        AspectBuilder::new(name.into())
    }

    /// Starts an aspect that [includes](AspectBuilder::include) this one.
    pub fn extend(&self, name: impl Into<String>) -> AspectBuilder {
        Self::builder(name).include(self)
    }

    /// Starts an entity that has overrides, further aspects or loose components.
    #[inline]
    pub fn instance(&self) -> Instance<&Self> {
        Instance::new(self)
    }

    /// Creates an entity with the aspect's values, and its children.
    ///
    /// # Errors
    /// If a factory's resource is missing.
    #[inline]
    pub fn spawn(&self, target: &mut impl Target) -> Result<Entity> {
        self.instance().spawn(target)
    }

    /// Like [`spawn`](Self::spawn), for a system: the running `update` returns the error.
    #[inline]
    pub fn spawn_or_report(&self, commands: &mut Commands<'_>) -> Option<Entity> {
        self.instance().spawn_or_report(commands)
    }

    /// Like [`spawn`](Self::spawn), as a [view entity](Commands::spawn_view). So are its children.
    ///
    /// # Errors
    /// As for `spawn`.
    pub fn spawn_view(&self, target: &mut impl Target) -> Result<Entity> {
        self.instance().spawn_view(target)
    }

    /// Creates `count` entities, and then runs the hooks for all of them. For overrides that differ
    /// between them, use [`spawn_batch`](crate::spawn_batch).
    ///
    /// # Errors
    /// If a factory's resource is missing.
    pub fn spawn_many(&self, target: &mut impl Target, count: usize) -> Result<Vec<Entity>> {
        spawn_many(self, target, count)
    }

    /// Like [`spawn`](Self::spawn), as the last child of `parent`.
    ///
    /// # Errors
    /// Also if `parent` is not alive.
    pub fn spawn_under(&self, target: &mut impl Target, parent: Entity) -> Result<Entity> {
        self.instance().spawn_under(target, parent)
    }

    /// Gives the aspect's components to an entity, and its children after any that it has.
    ///
    /// # Errors
    /// If the entity is not alive or already has one of them, or a factory's resource is missing.
    pub fn add_to(&self, target: &mut impl Target, entity: Entity) -> Result {
        self.instance().add_to(target, entity)
    }

    /// Like [`add_to`](Self::add_to), for a system: the running `update` returns the error. Tells
    /// whether it worked.
    pub fn add_to_or_report(&self, commands: &mut Commands<'_>, entity: Entity) -> bool {
        self.instance().add_to_or_report(commands, entity)
    }

    /// Takes from an entity whichever of the aspect's components it has, all in one round. Its
    /// children and links stay.
    ///
    /// # Errors
    /// If the entity is not alive.
    pub fn remove_from(&self, target: &mut impl Target, entity: Entity) -> Result {
        self.require_alive(target, entity)?;
        target.change(|commands| {
            for slot in self.slots() {
                slot.kind().remove(commands, entity);
            }
            #[cfg(feature = "files")]
            crate::files::Provenance::remove_from(self, commands, entity);
        });
        Ok(())
    }

    /// Whether the entity is alive and has every component of the aspect, whatever their values and
    /// however it got them. A world answers for now, and commands for after the next flush.
    pub fn is_satisfied_by(&self, target: &impl Target, entity: Entity) -> bool {
        target.has_entity(entity)
            && (self.slots().iter()).all(|slot| target.has_component(entity, slot.kind()))
    }

    /// The name that it was built with.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The aspects that it includes directly, in the order given.
    pub fn includes(&self) -> &[Aspect] {
        &self.0.includes
    }

    /// Its direct children, inherited ones too, in the order given.
    pub fn children(&self) -> impl Iterator<Item = &Aspect> {
        self.0.children.iter().map(|child| &child.aspect)
    }

    /// The direct child of this [name](AspectBuilder::child_as), with all its overrides, if there is
    /// just one.
    pub fn child(&self, name: &str) -> Option<&Aspect> {
        Some(self.0.children.find(name)?.1)
    }

    /// Whether it is a [shared](AspectBuilder::shared) base.
    pub fn is_shared(&self) -> bool {
        self.0.is_shared
    }

    /// How many entities one spawn creates: its own and all its descendants.
    pub fn entity_count(&self) -> usize {
        self.0.children.descendants.saturating_add(1)
    }

    /// The names of its components, included ones too, in the order given. One that is only required is not
    /// among them.
    pub fn components(&self) -> impl ExactSizeIterator<Item = Cow<'static, str>> {
        self.slots().iter().map(|slot| slot.kind().name())
    }

    /// Whether it has a `T`, or a component that requires one.
    pub fn has<T: Component>(&self) -> bool {
        self.any_slot(Kind::of::<T>()).is_some()
    }

    /// The `T` that each instance gets. It is `None` if the aspect lacks one, or if a factory, a
    /// link or, in code, a requirement gives any part of it.
    pub fn get<T: Component>(&self) -> Option<&T> {
        let template = self.slot(Kind::of::<T>())?.recipe::<T>().template()?;
        Some(template.value())
    }

    /// Which layer sets a field, or `None` if the aspect lacks the component.
    pub fn origin<C: Component, V>(&self, field: Field<C, V>) -> Option<Origin<'_>> {
        let slot = self.any_slot(Kind::of::<C>())?;
        slot.origin(&slot.locate(field.pointer).spot)
    }

    /// The outermost layer that sets any part of a `T`, or `None` if the aspect lacks it.
    pub fn origin_of<T: Component>(&self) -> Option<Origin<'_>> {
        self.any_slot(Kind::of::<T>())?.origin(&Spot::whole())
    }

    #[inline]
    pub(crate) fn slots(&self) -> &[Slot] {
        &self.0.slots
    }

    #[inline]
    pub(crate) fn slot(&self, component: Kind<'_>) -> Option<&Slot> {
        (self.slots().iter()).find(|slot| slot.is(component))
    }

    /// Its slots, and then those of the components that are only required.
    pub(crate) fn all_slots(&self) -> impl Iterator<Item = &Slot> {
        self.slots().iter().chain(&self.0.required)
    }

    pub(crate) fn any_slot(&self, component: Kind<'_>) -> Option<&Slot> {
        self.all_slots().find(|slot| slot.is(component))
    }

    /// Whether instances can be made one component type at a time, with nobody able to tell.
    pub(crate) fn is_columnar(&self) -> bool {
        self.entity_count() == 1
            && self.bonds().next().is_none()
            && (self.slots().iter()).all(|it| it.stamp.as_column().is_some())
    }

    /// How a component that it has gets here.
    pub(crate) fn route(&self, component: Kind<'_>) -> Route {
        let chain = std::iter::successors(Some(self), |aspect| {
            let family = &aspect.slot(component)?.family;
            let gives = |inner: &&Self| {
                inner
                    .slot(component)
                    .is_some_and(|it| Arc::ptr_eq(&it.family, family))
            };
            aspect.includes().iter().find(gives)
        });
        Route(chain.map(|aspect| aspect.name().into()).collect())
    }

    /// The position of a descendant among the entities of an instance, each before its children.
    pub(crate) fn descendant(&self, names: &[String]) -> Option<usize> {
        let (mut position, mut aspect) = (0, self);
        for name in names {
            let (offset, child) = aspect.0.children.find(name)?;
            (position, aspect) = (position + offset, child);
        }
        Some(position)
    }

    /// The links of relations that it gives.
    pub(crate) fn bonds(&self) -> impl Iterator<Item = &Bond> {
        self.0.bonds.iter().filter(|bond| bond.value.is_some())
    }

    /// The entities that its components and its bonds name.
    pub(crate) fn own_links(&self) -> impl Iterator<Item = &Link> {
        let in_fields = self.slots().iter().flat_map(Slot::links);
        in_fields.chain(self.bonds().map(|bond| &bond.link))
    }

    /// Its own links and those that reach it from below, each with the aspect that has it.
    pub(crate) fn links(&self) -> impl Iterator<Item = (&Link, &str)> {
        self.own_links()
            .map(|link| (link, self.name()))
            .chain(self.0.children.links())
    }

    /// Whether these links all lead somewhere, if it is the root of an instance.
    pub(crate) fn check_links<'a>(
        &self,
        mut links: impl Iterator<Item = (&'a Link, &'a str)>,
        has_parent: bool,
    ) -> Result {
        let leads_on = |link: &Link| match link.up {
            None | Some(0) => self.descendant(&link.names).is_some(),
            Some(up) => up == 1 && has_parent && link.names.is_empty(),
        };
        links
            .find(|it| !leads_on(it.0))
            .map_or(Ok(()), |(link, holder)| {
                let (aspect, holder, link) = (self.name().into(), holder.into(), link.clone());
                Err(Error::BrokenLink {
                    aspect,
                    holder,
                    link,
                })
            })
    }

    pub(crate) fn require_alive(&self, target: &impl Target, entity: Entity) -> Result {
        if target.has_entity(entity) {
            return Ok(());
        }
        Err(Error::NoSuchEntity {
            aspect: self.name().into(),
            entity,
        })
    }
}

impl fmt::Debug for Aspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Aspect")
            .field("name", &self.name())
            .field("components", &self.components().collect::<Vec<_>>())
            .finish_non_exhaustive()
    }
}
