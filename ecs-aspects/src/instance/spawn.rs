//! Checking an instance, and only then changing the world.

use ecs_core::{Bundle, ChildOf, Commands, Entity, EntityKind, Inserter};

use super::parts::Part;
use super::{Instance, Overrides, Parts};
use crate::aspect::Aspect;
use crate::error::{Error, Result};
use crate::factory::ResourceType;
use crate::kind::{Kind, RustType};
use crate::target::Target;

/// How a checked instance gets into the world.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    Bundle,
    /// Its links have yet to be checked.
    Wired,
}

pub(crate) fn spawn_many(
    aspect: &Aspect,
    target: &mut impl Target,
    count: usize,
) -> Result<Vec<Entity>> {
    if aspect.instance().check(target)? == Way::Wired {
        aspect.instance().check_links(false)?;
        let spawn = |commands: &mut Commands<'_>| aspect.instance().queue_wired(commands, None);
        return Ok(target.change(|commands| (0..count).map(|_| spawn(commands)).collect()));
    }
    if let Some(world) = target.as_world()
        && aspect.is_columnar()
    {
        return Ok(
            world.spawn_columns_as(aspect.0.entity_kind, count, |columns| {
                #[cfg(feature = "files")]
                if let Some(provenance) = aspect.instance().provenance() {
                    columns.insert(|_| provenance.clone());
                }
                (aspect.slots().iter()).for_each(|slot| slot.stamp_all(columns));
            }),
        );
    }
    Ok(target.spawn_all(std::iter::repeat_n(Plain(aspect), count)))
}

impl<P: Parts, O: Overrides> Instance<P, O> {
    /// Creates the entity and its children. Enter hooks see the final values and the whole tree.
    ///
    /// # Errors
    /// If a component arrives twice, an override is for a component that is not there, a
    /// factory's resource is missing, or a link leads out of the instance.
    #[inline]
    pub fn spawn(mut self, target: &mut impl Target) -> Result<Entity> {
        if self.check(target)? == Way::Wired {
            return self.spawn_wired(target, None);
        }
        Ok(target.spawn_one(Checked(&mut self)))
    }

    /// Like [`spawn`](Self::spawn), for a system: the running `update` returns the error.
    #[inline]
    pub fn spawn_or_report(self, commands: &mut Commands<'_>) -> Option<Entity> {
        self.spawn(commands)
            .map_err(|error| commands.report(error))
            .ok()
    }

    /// Like [`spawn`](Self::spawn), as a [view entity](Commands::spawn_view). So are its children.
    ///
    /// # Errors
    /// As for `spawn`.
    pub fn spawn_view(mut self, target: &mut impl Target) -> Result<Entity> {
        self.spawn_in_view(target, None)
    }

    /// Like [`spawn_view`](Self::spawn_view), as the last view child of `parent`.
    ///
    /// # Errors
    /// Also if `parent` is not alive.
    pub fn spawn_view_under(mut self, target: &mut impl Target, parent: Entity) -> Result<Entity> {
        self.parts.first().require_alive(target, parent)?;
        self.spawn_in_view(target, Some(parent))
    }

    fn spawn_in_view(
        &mut self,
        target: &mut impl Target,
        parent: Option<Entity>,
    ) -> Result<Entity> {
        let way = self.check(target)?;
        self.check_links(parent.is_some())?;
        Ok(target.change(|commands| {
            let root = commands.spawn_view(parent.map(ChildOf));
            match way {
                // The commands have refused, and said why.
                _ if !root.is_view() => {}
                Way::Bundle => commands.insert(root, Checked(self)),
                Way::Wired => self.fill_wired(commands, root, parent),
            }
            root
        }))
    }

    /// Like [`spawn`](Self::spawn), as the last child of `parent`. Under a view entity, it is one too.
    ///
    /// # Errors
    /// Also if `parent` is not alive.
    pub fn spawn_under(mut self, target: &mut impl Target, parent: Entity) -> Result<Entity> {
        if parent.is_view() {
            return self.spawn_view_under(target, parent);
        }
        let way = self.check(target)?;
        self.parts.first().require_alive(target, parent)?;
        if way == Way::Wired {
            return self.spawn_wired(target, Some(parent));
        }
        Ok(target.spawn_one((ChildOf(parent), Checked(&mut self))))
    }

    /// Gives the components and the children to an entity that exists.
    ///
    /// # Errors
    /// As for [`spawn`](Self::spawn), and if the entity is not alive or already has one of the
    /// components, counting what is only queued.
    pub fn add_to(mut self, target: &mut impl Target, entity: Entity) -> Result {
        let way = self.check(target)?;
        self.parts.first().require_alive(target, entity)?;
        target.ask(|commands| self.check_vacant(commands, entity))?;
        if way == Way::Wired {
            return self.add_wired(target, entity);
        }
        target.change(|commands| {
            #[cfg(feature = "files")]
            if let Some(provenance) = self.provenance() {
                provenance.add_to(commands, entity);
            }
            commands.insert(entity, Contents(&mut self));
        });
        Ok(())
    }

    /// Like [`add_to`](Self::add_to), for a system: the running `update` returns the error. Tells
    /// whether it worked.
    pub fn add_to_or_report(self, commands: &mut Commands<'_>, entity: Entity) -> bool {
        self.add_to(commands, entity)
            .map_err(|error| commands.report(error))
            .is_ok()
    }

    #[inline]
    pub(super) fn check(&self, target: &mut impl Target) -> Result<Way> {
        self.parts.check_duplicates()?;
        let stray = |of: &'static RustType, _| {
            (self.parts.find(Kind::Rust(of)).is_none() && !self.requires(of)).then_some(of)
        };
        if let Some(component) = self.overrides.last(&stray) {
            return Err(not_in_aspect(self.parts.first(), component));
        }
        if self.needs_checks() {
            target.ask(|commands| self.check_resources(commands))?;
            if self.is_wired() {
                return Ok(Way::Wired);
            }
        }
        Ok(Way::Bundle)
    }

    #[cold]
    fn requires(&self, component: &RustType) -> bool {
        self.parts.required().any(|slot| slot.id == component.id)
    }

    #[inline]
    pub(super) fn aspects(&self) -> impl Iterator<Item = &Aspect> {
        self.parts.iter().filter_map(|part| match part {
            Part::Aspect(aspect) => Some(aspect),
            Part::Loose(_) => None,
        })
    }

    #[inline]
    pub(super) fn overrides_by_factory(&self) -> bool {
        (self
            .overrides
            .last(&|_, write| write.is_factory.then_some(())))
        .is_some()
    }

    #[inline]
    fn needs_checks(&self) -> bool {
        self.aspects().any(|aspect| aspect.0.needs_checks)
            || self.overrides.last(&|_, write| write.resource).is_some()
    }

    /// A factory that is overridden does not need its resource.
    fn check_resources(&self, commands: &Commands<'_>) -> Result {
        let missing = |resource: Option<&'static ResourceType>| {
            resource.filter(|it| !(it.is_present)(commands))
        };
        for aspect in self.aspects() {
            for slot in aspect.slots() {
                let mut running = (slot.factories())
                    .filter(|write| !self.overrides.covers_spot(slot, &write.spot));
                if let Some(resource) = running.find_map(|write| missing(write.resource)) {
                    return Err(missing_resource(aspect.name(), resource));
                }
            }
            for (resource, descendant) in &aspect.0.children.resources {
                if !(resource.is_present)(commands) {
                    return Err(missing_resource(descendant, resource));
                }
            }
        }
        match self.overrides.last(&|_, write| missing(write.resource)) {
            Some(resource) => Err(missing_resource(self.parts.first().name(), resource)),
            None => Ok(()),
        }
    }

    fn check_vacant(&self, commands: &Commands<'_>, entity: Entity) -> Result {
        for part in self.parts.iter() {
            if let Some(component) = part.components().find(|it| it.will_be_on(commands, entity)) {
                let aspect = match part {
                    Part::Aspect(aspect) => aspect,
                    Part::Loose(_) => self.parts.first(),
                };
                return Err(Error::AlreadyPresent {
                    aspect: aspect.name().into(),
                    component: component.name().into(),
                    entity,
                });
            }
        }
        // A requirement never replaces a value, so neither may an override that starts from one.
        let mut overridden = self
            .parts
            .required()
            .filter(|it| self.overrides.writes_to(it));
        match overridden.find(|it| it.kind().will_be_on(commands, entity)) {
            Some(slot) => Err(Error::AlreadyPresent {
                aspect: self.parts.first().name().into(),
                component: slot.kind().name().into(),
                entity,
            }),
            None => Ok(()),
        }
    }
}

#[cold]
fn not_in_aspect(aspect: &Aspect, component: &RustType) -> Error {
    Error::NotInAspect {
        aspect: aspect.name().into(),
        component: (component.name)().into(),
    }
}

#[cold]
fn missing_resource(aspect: &str, resource: &ResourceType) -> Error {
    Error::MissingResource {
        aspect: aspect.into(),
        resource: (resource.name)().into(),
    }
}

/// An instance that has passed its checks. Only this is a bundle, since a bundle cannot fail.
///
/// It borrows the instance, because reading a copy of freshly written overrides stalls the
/// processor.
pub(super) struct Checked<'a, P, O>(pub &'a mut Instance<P, O>);

impl<P: Parts, O: Overrides> Bundle for Checked<'_, P, O> {
    #[inline(always)]
    fn insert_into(self, entity: &mut Inserter<'_>) {
        #[cfg(feature = "files")]
        if self.0.aspects().any(|aspect| aspect.0.baseline.is_some()) {
            self.0.insert_provenance(entity);
        }
        entity.insert(Contents(self.0));
    }

    #[inline(always)]
    fn entity_kind_of(Self(instance): &Self) -> EntityKind {
        instance.parts.entity_kind()
    }
}

/// The components and children of a checked instance.
struct Contents<'a, P, O>(&'a mut Instance<P, O>);

impl<P: Parts, O: Overrides> Bundle for Contents<'_, P, O> {
    #[inline(always)]
    fn insert_into(self, entity: &mut Inserter<'_>) {
        self.0.insert(None, entity);
        for aspect in self.0.aspects() {
            aspect.0.children.spawn_below(entity);
        }
    }
}

/// A checked aspect with no overrides, of which there can be any number of copies.
#[derive(Clone)]
struct Plain<'a>(&'a Aspect);

impl Bundle for Plain<'_> {
    #[inline]
    fn insert_into(self, entity: &mut Inserter<'_>) {
        entity.insert(Checked(&mut self.0.instance()));
    }

    #[inline]
    fn entity_kind_of(Self(aspect): &Self) -> EntityKind {
        aspect.0.entity_kind
    }
}
