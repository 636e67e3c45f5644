//! What can be done with a component type without naming it.

use std::any::TypeId;
use std::borrow::Cow;
use std::sync::Arc;

use ecs_core::{Commands, Component, Entity, EntityKind, World};

use crate::build::Requirements;
#[cfg(feature = "files")]
use crate::files::Reflector;
use crate::link::Targets;
use crate::slot::Slot;

/// A component type that is written in Rust.
#[derive(Debug)]
pub struct RustType {
    pub id: TypeId,
    pub name: fn() -> Cow<'static, str>,
    entity_kind: fn() -> EntityKind,
    has: fn(&World, Entity) -> bool,
    will_have: fn(&Commands<'_>, Entity) -> bool,
    remove: fn(&mut Commands<'_>, Entity),
    pub add_to: fn(&mut Requirements),
    pub bind: fn(&Slot, &Arc<Targets>) -> Slot,
    #[cfg(feature = "files")]
    pub reflector: Reflector,
}

impl RustType {
    #[inline]
    pub fn of<T: Component>() -> &'static Self {
        const {
            &Self {
                id: TypeId::of::<T>(),
                name: T::name,
                entity_kind: EntityKind::of::<T>,
                has: World::has::<T>,
                will_have: |commands, entity| commands.will_have::<T>(entity),
                remove: |commands, entity| commands.remove::<T>(entity),
                add_to: Requirements::add::<T>,
                bind: Slot::bind_as::<T>,
                #[cfg(feature = "files")]
                reflector: Reflector::of::<T>(),
            }
        }
    }
}

/// Any component type.
#[derive(Clone, Copy, Debug)]
pub enum Kind<'a> {
    Rust(&'a RustType),
    #[cfg(feature = "files")]
    Runtime(&'a ecs_core::ComponentType),
}

/// Equal for two kinds if they are the same type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KindId<'a>(Option<TypeId>, Option<&'a str>);

impl<'a> Kind<'a> {
    #[inline]
    pub fn of<T: Component>() -> Self {
        Self::Rust(RustType::of::<T>())
    }

    #[inline]
    pub fn id(self) -> KindId<'a> {
        match self {
            Self::Rust(rust) => KindId(Some(rust.id), None),
            #[cfg(feature = "files")]
            Self::Runtime(ty) => KindId(None, Some(ty.name())),
        }
    }

    pub fn name(self) -> Cow<'static, str> {
        match self {
            Self::Rust(rust) => (rust.name)(),
            #[cfg(feature = "files")]
            Self::Runtime(ty) => ty.name().to_owned().into(),
        }
    }

    #[inline]
    pub fn entity_kind(self) -> EntityKind {
        match self {
            Self::Rust(rust) => (rust.entity_kind)(),
            #[cfg(feature = "files")]
            Self::Runtime(ty) => ty.entity_kind(),
        }
    }

    pub fn is_on(self, world: &World, entity: Entity) -> bool {
        match self {
            Self::Rust(rust) => (rust.has)(world, entity),
            #[cfg(feature = "files")]
            Self::Runtime(ty) => world.has_by_name(entity, ty.name()),
        }
    }

    pub fn will_be_on(self, commands: &Commands<'_>, entity: Entity) -> bool {
        match self {
            Self::Rust(rust) => (rust.will_have)(commands, entity),
            #[cfg(feature = "files")]
            Self::Runtime(ty) => commands.will_have_type(entity, ty).unwrap_or(false),
        }
    }

    pub fn remove(self, commands: &mut Commands<'_>, entity: Entity) {
        match self {
            Self::Rust(rust) => (rust.remove)(commands, entity),
            #[cfg(feature = "files")]
            Self::Runtime(ty) => {
                (commands.remove_type(entity, ty)).unwrap_or_else(|error| commands.report(error));
            }
        }
    }
}
