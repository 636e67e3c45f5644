//! An entity or an aspect, seen alike.

use ecs_core::{ComponentType, Entity, Persistence, Value, World};

use crate::aspect::Aspect;
use crate::field::Path;
use crate::files::library::Library;
use crate::files::live::Provenance;
use crate::files::tree;
use crate::slot::Slot;

#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Entity(&'a World, Entity),
    Aspect(&'a Aspect),
}

/// One of its components.
pub struct Part<'a> {
    pub ty: ComponentType,
    pub value: Option<Value>,
    /// Present for an aspect, where factories may stand behind the value.
    pub slot: Option<&'a Slot>,
}

impl<'a> Subject<'a> {
    /// The aspects that it is built on.
    pub fn bases(self, library: &'a Library) -> Vec<&'a Aspect> {
        match self {
            Self::Entity(world, entity) => library.aspects_of(world, entity),
            Self::Aspect(aspect) => aspect.includes().iter().collect(),
        }
    }

    pub fn parts(self) -> Vec<Part<'a>> {
        match self {
            Self::Entity(world, entity) => {
                let provenance = ComponentType::of::<Provenance>();
                let components = world.components_of(entity).unwrap_or_default();
                let types = components.into_iter().map(|it| it.component_type());
                let part = |ty: ComponentType| Part {
                    value: world.get_by_name(entity, ty.name()).ok(),
                    ty,
                    slot: None,
                };
                types.filter(|ty| *ty != provenance).map(part).collect()
            }
            Self::Aspect(aspect) => {
                let part = |slot: &'a Slot| Part {
                    ty: slot.component_type(),
                    value: slot.sample().cloned(),
                    slot: Some(slot),
                };
                aspect.slots().iter().map(part).collect()
            }
        }
    }

    pub fn children(self) -> Vec<Self> {
        match self {
            Self::Entity(world, entity) => world
                .hierarchy()
                .children(entity)
                .map(|it| Self::Entity(world, it))
                .collect(),
            Self::Aspect(aspect) => aspect.children().map(Self::Aspect).collect(),
        }
    }

    /// Whether spawning `aspect` gives just this, children included.
    pub fn is_just(self, aspect: &Aspect, depth: usize) -> bool {
        if let Self::Aspect(this) = self {
            return std::sync::Arc::ptr_eq(&this.0, &aspect.0);
        }
        let (parts, children) = (self.parts(), self.children());
        let is_same = |part: &Part<'_>| match aspect
            .slots()
            .iter()
            .find(|it| it.component_type() == part.ty)
        {
            Some(slot) => {
                part.value.is_none()
                    || slot.factories().next().is_none() && slot.sample() == part.value.as_ref()
            }
            None => part.is_passing(),
        };
        depth <= Library::MAX_DEPTH
            && has_all(&parts, aspect)
            && parts.iter().all(is_same)
            && children.len() == aspect.children().count()
            && children
                .iter()
                .zip(aspect.children())
                .all(|(child, aspect)| child.is_just(aspect, depth + 1))
    }
}

pub fn has_all(parts: &[Part<'_>], aspect: &Aspect) -> bool {
    aspect
        .components()
        .all(|name| parts.iter().any(|part| part.ty.name() == name))
}

impl Part<'_> {
    /// Whether it is something like a GPU handle, which a hook gives the entity and nobody would miss.
    pub fn is_passing(&self) -> bool {
        self.slot.is_none()
            && !self.ty.is_reflected()
            && self.ty.persistence() == Persistence::Transient
    }

    /// The leaves in which it differs from `base`, where `slot` gives that, leaving out those that
    /// its own factories make.
    pub fn differences(&self, base: &Value, slot: Option<&Slot>) -> Vec<(String, &Value)> {
        let mut leaves = self.value.as_ref().map(tree::leaves).unwrap_or_default();
        leaves.retain(|(path, value)| {
            let is_made = self.slot.is_some_and(|it| it.is_made_at(path));
            !is_made
                && (base.get(path) != Some(value) || slot.is_some_and(|it| it.is_made_at(path)))
        });
        leaves
    }

    /// The factories that it has and `base` has not: each with its path, and its name if it has one.
    pub fn factories(&self, base: Option<&Slot>) -> Vec<(&str, Option<&str>)> {
        let inherited = || base.into_iter().flat_map(Slot::factories);
        let own = (self.slot.into_iter().flat_map(Slot::factories))
            .filter(|it| !inherited().any(|base| base.path == it.path && base.author == it.author));
        own.map(|it| (&*it.path, it.factory_name.as_deref()))
            .collect()
    }

    /// Whether a write at `path` reaches one of these leaves.
    pub fn clashes(&self, path: &str, leaves: &[(String, &Value)]) -> bool {
        let path = self
            .value
            .as_ref()
            .map_or_else(|| path.into(), |it| tree::canonical(it, path));
        leaves
            .iter()
            .any(|(leaf, _)| Path(&path).overlaps(Path(leaf)))
    }
}
