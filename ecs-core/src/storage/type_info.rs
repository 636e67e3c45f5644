//! What a type has said, at its definition, about snapshots and saves.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::slice;
use std::sync::Arc;

use super::component::Component;
use super::index::SparseIndex;
use super::set::SparseSet;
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
    /// Run-time components share one Rust type, and are told apart by name.
    pub(crate) is_runtime: bool,
    /// What the reflection layer knows, which this layer does not look into.
    pub(crate) reflection: Option<AnyBox>,
    type_id: TypeId,
    copier: Option<Copier>,
    pub(super) eraser: Option<Eraser>,
}

opaque_debug!(TypeInfo);

#[derive(Clone, Copy)]
pub(crate) struct Copier {
    /// Reuses the target's memory, if it holds a value.
    pub clone_into: fn(&dyn Any, &mut Option<AnyBox>),
    pub swap: fn(&mut dyn Any, &mut dyn Any),
    pub(super) clone_column: unsafe fn(&SparseIndex, *const u8, *mut u8),
}

/// Moves between a set's slots and `dyn Any`.
#[derive(Clone, Copy)]
pub(super) struct Eraser {
    pub as_any: fn(*mut u8) -> *mut dyn Any,
    pub insert: fn(&mut SparseSet, u32, AnyBox),
}

impl TypeInfo {
    pub(crate) fn rust_type(&self) -> TypeId {
        self.type_id
    }

    pub(crate) fn copier(&self) -> Option<Copier> {
        self.copier
    }

    pub(crate) fn is_transient(&self) -> bool {
        self.persistence == Persistence::Transient
    }

    pub(crate) fn is_same_type(&self, other: &Self) -> bool {
        self.type_id == other.type_id && (!self.is_runtime || self.name == other.name)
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
        let info = TypeInfo {
            name: Cow::default(),
            persistence: Persistence::Undeclared,
            is_runtime: false,
            reflection: None,
            type_id: TypeId::of::<T>(),
            copier: None,
            eraser: None,
        };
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
            clone_column: clone_column::<T>,
        });
        self
    }

    pub(crate) fn finish(mut self, name: Cow<'static, str>) -> Arc<TypeInfo> {
        self.info.name = name;
        Arc::new(self.info)
    }
}

impl<T: Component> Description<T> {
    /// Lets the set of `T` hand out and take values as `dyn Any`.
    pub(crate) fn erasable(mut self) -> Self {
        self.info.eraser = Some(Eraser {
            as_any: |value| value.cast::<T>(),
            insert: |set, index, value| {
                if let Ok(value) = value.downcast::<T>() {
                    set.insert_checked(index, *value);
                }
            },
        });
        self
    }
}

fn clone_into<T: Any + Clone + Send + Sync>(source: &dyn Any, target: &mut Option<AnyBox>) {
    let source: &T = source
        .downcast_ref()
        .expect("a type is copied by its own copier");
    match target
        .as_mut()
        .and_then(|target| target.downcast_mut::<T>())
    {
        Some(target) => target.clone_from(source),
        None => *target = Some(Box::new(source.clone())),
    }
}

pub(crate) fn swap_any<T: Any>(first: &mut dyn Any, second: &mut dyn Any) {
    if let (Some(first), Some(second)) = (first.downcast_mut::<T>(), second.downcast_mut()) {
        std::mem::swap(first, second);
    }
}

/// Clones each value into the same slot of another column.
///
/// # Safety
/// `source` is the column of `T` that `index` describes. `target` has the same slots, all empty.
unsafe fn clone_column<T: Clone>(index: &SparseIndex, source: *const u8, target: *mut u8) {
    let (source, target) = (source.cast::<T>(), target.cast::<MaybeUninit<T>>());
    index.for_each_run(|run| {
        // SAFETY: the caller's promise.
        let (source, target) = unsafe {
            (
                slice::from_raw_parts(source.add(run.start), run.len()),
                slice::from_raw_parts_mut(target.add(run.start), run.len()),
            )
        };
        // For a `Copy` type, this is one `memcpy`.
        target.write_clone_of_slice(source);
    });
}
