//! What a type has said, at its definition, about snapshots and saves.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::marker::PhantomData;
use std::sync::Arc;

use crate::entity::{Entity, EntityKind, IdAudit, Map};
use crate::util::{Invariant, opaque_debug};

pub(crate) type AnyBox = Box<dyn Any + Send + Sync>;

/// What snapshots and saves do with a component, a resource, or a system's fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Persistence {
    /// The type has not said. Snapshots and saves refuse a world that holds one.
    #[default]
    Undeclared,
    /// `transient`, or `config` for a system: no part of the simulation, and left out.
    Transient,
    /// `copy`: in snapshots. Saves and checksums refuse it.
    Copied,
    /// `save`: in snapshots, saves and checksums.
    Saved,
}

/// A type, erased. Invariant: every function in it was made for the type `type_id`.
pub struct TypeInfo {
    pub(crate) name: Cow<'static, str>,
    pub(crate) persistence: Persistence,
    /// What a component of this type adds to the kind of its entity.
    pub(crate) kind: EntityKind,
    /// Run-time components share one Rust type, and are told apart by name.
    pub(crate) is_runtime: bool,
    /// Whether this is `Disabled`.
    pub(super) is_disabled: bool,
    /// What the reflection layer knows, which this layer does not look into.
    pub(crate) reflection: Option<AnyBox>,
    /// For components and buffers that snapshots copy: how they are put into pages.
    pub(crate) paging: Option<AnyBox>,
    /// The highest handle that a value owns. A save must not claim one that was never issued.
    pub(crate) highest_handle: fn(&dyn Any) -> Option<u64>,
    pub(crate) flag: Option<FlagInfo>,
    /// For a type that is `Clone` and has no `copier`.
    pub(crate) cloner: Option<fn(&dyn Any) -> AnyBox>,
    pub(crate) ids: IdAccess,
    /// For a component that requires others: how to queue those that are transient.
    pub(crate) requirements: Option<AnyBox>,
    type_id: TypeId,
    copier: Option<Copier>,
}

opaque_debug!(TypeInfo);

// Nothing in it changes once it is made. Without this, no query could be passed to `catch_unwind`.
impl std::panic::RefUnwindSafe for TypeInfo {}

/// How the ids inside a value are reached.
#[derive(Clone, Copy)]
pub(crate) struct IdAccess {
    pub map: fn(&mut dyn Any, Map<'_>),
    /// A field whose ids `map` does not reach.
    pub missed: Option<&'static str>,
    /// Looks into the fields that `map` passes over.
    pub audit: fn(&dyn Any, &IdAudit),
    /// Whether the user has written `map`, and so means to leave out what it does.
    pub is_trusted: bool,
    /// For a reflected type: the ids that serde writes, in ascending order.
    pub written: Option<ListIds>,
}

type ListIds = fn(&TypeInfo, &dyn Any) -> Vec<Entity>;

/// Flags share one Rust type, and are told apart by a key.
pub(crate) struct FlagInfo {
    pub key: TypeId,
    /// What the flag follows from, which this layer does not look into.
    pub subject: AnyBox,
}

#[derive(Clone, Copy)]
pub(crate) struct Copier {
    /// Reuses the target's memory, if it holds a value.
    pub clone_into: fn(&dyn Any, &mut Option<AnyBox>),
    pub swap: fn(&mut dyn Any, &mut dyn Any),
}

impl TypeInfo {
    fn blank(type_id: TypeId, audit: fn(&dyn Any, &IdAudit)) -> Self {
        Self {
            name: Cow::default(),
            persistence: Persistence::Undeclared,
            kind: EntityKind::NONE,
            is_runtime: false,
            is_disabled: false,
            reflection: None,
            paging: None,
            highest_handle: |_| None,
            flag: None,
            cloner: None,
            requirements: None,
            ids: IdAccess {
                audit,
                map: |_, _| {},
                missed: None,
                is_trusted: false,
                written: None,
            },
            type_id,
            copier: None,
        }
    }

    fn named(mut self, name: Cow<'static, str>, size: usize) -> Arc<Self> {
        self.kind = EntityKind::of_component(&name, size);
        self.name = name;
        Arc::new(self)
    }

    pub(crate) fn rust_type(&self) -> TypeId {
        self.type_id
    }

    /// What its set is found by, unless it is a run-time type.
    pub(crate) fn key(&self) -> TypeId {
        self.flag.as_ref().map_or(self.type_id, |flag| flag.key)
    }

    pub(crate) fn copier(&self) -> Option<Copier> {
        self.copier
    }

    pub(crate) fn is_transient(&self) -> bool {
        self.persistence == Persistence::Transient
    }

    pub(crate) fn is_same_type(&self, other: &Self) -> bool {
        self.key() == other.key() && (!self.is_runtime || self.name == other.name)
    }
}

/// Builds the `TypeInfo` of `T`. Each method asks for the traits that it needs, so that generic
/// types work and nothing has to be guessed.
pub struct Description<T> {
    pub(crate) info: TypeInfo,
    marker: Invariant<T>,
}

opaque_debug!(Description<T> where [T]);

impl<T: 'static> Default for Description<T> {
    fn default() -> Self {
        let info = TypeInfo::blank(TypeId::of::<T>(), |_, audit| audit.opaque::<T>(None, false));
        Self {
            info,
            marker: PhantomData,
        }
    }
}

#[doc(hidden)]
impl<T: 'static> Description<T> {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn transient(mut self) -> Self {
        self.info.persistence = Persistence::Transient;
        self
    }

    pub fn copy(mut self) -> Self
    where
        T: Clone + Send + Sync,
    {
        self.info.persistence = Persistence::Copied;
        self.info.copier = Some(Copier {
            clone_into: clone_into::<T>,
            swap: swap_any::<T>,
        });
        self
    }

    pub(crate) fn finish(self, name: Cow<'static, str>) -> Arc<TypeInfo> {
        self.info.named(name, size_of::<T>())
    }
}

fn clone_into<T: Any + Clone + Send + Sync>(source: &dyn Any, target: &mut Option<AnyBox>) {
    let source: &T = source.downcast_ref().expect("a copier gets its own type");
    match target.as_mut().and_then(|it| it.downcast_mut::<T>()) {
        Some(target) => target.clone_from(source),
        None => *target = Some(Box::new(source.clone())),
    }
}

pub(crate) fn swap_any<T: Any>(first: &mut dyn Any, second: &mut dyn Any) {
    if let (Some(first), Some(second)) = (first.downcast_mut::<T>(), second.downcast_mut()) {
        std::mem::swap(first, second);
    }
}
