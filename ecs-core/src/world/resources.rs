use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::cell::UnsafeCell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use super::World;
use crate::type_table::TypeMap;
use crate::util::{Invariant, opaque_debug};

/// Data of which a world has at most one value, such as the score or a random generator.
///
/// Implement it with [the derive](macro@crate::Resource).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    note = "add `#[derive(Resource)]` to its definition, or to a struct that wraps it"
)]
pub trait Resource: Send + Sync + Sized + 'static {
    /// The name by which errors and files know the type. Moving the type does not change it.
    fn name() -> Cow<'static, str>;

    /// The value that a world gets when a system declares the resource and there is none.
    #[doc(hidden)]
    fn when_absent() -> Option<Self> {
        None
    }
}

/// The resources of one world, as a [factory](crate::Inserter::insert_with) sees them.
#[derive(Default)]
pub struct Resources {
    /// Holds a `T` under the `TypeId` of `T`.
    cells: TypeMap<Option<Box<UnsafeCell<dyn Any + Send + Sync>>>>,
}

// SAFETY: the values are `Sync`. They are written through `&Resources` only by a running system,
// and while one runs, user code can reach no `&Resources`.
unsafe impl Sync for Resources {}

opaque_debug!(Resources);

impl Resources {
    /// Whether there is an `R`.
    #[inline]
    pub fn contains<R: Resource>(&self) -> bool {
        self.pointer::<R>().is_some()
    }

    /// The `R`, if there is one.
    #[inline]
    pub fn get<R: Resource>(&self) -> Option<&R> {
        // SAFETY: no system is running (see `Sync` above), so `&self` keeps out every writer.
        self.pointer().map(|value| unsafe { value.as_ref() })
    }

    /// The `R` for writing, if there is one.
    #[inline]
    pub fn get_mut<R: Resource>(&mut self) -> Option<&mut R> {
        // SAFETY: `&mut self` keeps out everything else.
        self.pointer().map(|mut value| unsafe { value.as_mut() })
    }

    #[inline]
    pub(super) fn pointer<R: Resource>(&self) -> Option<NonNull<R>> {
        NonNull::new(self.cells.get(TypeId::of::<R>())?.as_ref()?.get().cast())
    }

    pub(super) fn provide<R: Resource>(&mut self) {
        if !self.contains::<R>()
            && let Some(value) = R::when_absent()
        {
            self.insert(value);
        }
    }

    fn insert<R: Resource>(&mut self, value: R) -> Option<R> {
        if let Some(present) = self.get_mut() {
            return Some(std::mem::replace(present, value));
        }
        *self.cells.get_or_insert(TypeId::of::<R>(), || None) =
            Some(Box::new(UnsafeCell::new(value)));
        None
    }

    fn remove<R: Resource>(&mut self) -> Option<R> {
        let cell = self.cells.get_mut(TypeId::of::<R>())?.take()?;
        // SAFETY: the box was made from an `UnsafeCell<R>`, which has the layout of `R`.
        Some(*unsafe { Box::from_raw(Box::into_raw(cell).cast::<R>()) })
    }
}

impl World {
    /// Stores a resource, and returns the one that it replaces.
    ///
    /// A system that was waiting for it gets its `init` and its enter hooks now.
    pub fn insert_resource<R: Resource>(&mut self, value: R) -> Option<R> {
        let replaced = self.resources.insert(value);
        if replaced.is_none() {
            self.start_waiting_systems();
        }
        replaced
    }

    /// Takes a resource out of the world.
    pub fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        self.resources.remove()
    }

    /// Whether the world has an `R`.
    #[inline]
    pub fn has_resource<R: Resource>(&self) -> bool {
        self.resources.contains::<R>()
    }

    /// The resource `R`, if the world has one.
    #[inline]
    pub fn resource<R: Resource>(&self) -> Option<&R> {
        self.resources.get()
    }

    /// The resource `R` for writing, if the world has one.
    #[inline]
    pub fn resource_mut<R: Resource>(&mut self) -> Option<&mut R> {
        self.resources.get_mut()
    }
}

/// Ties a value to one callback: no value from anywhere else has the same `'w` to be swapped in.
pub(super) type Brand<'w> = Invariant<&'w ()>;

macro_rules! borrowed_resource {
    ($(#[$doc:meta])* $Name:ident) => {
        $(#[$doc])*
        ///
        /// Unlike a reference it cannot be moved out of the context, so it cannot be in use during
        /// an [`emit`](crate::Context::emit), whose listeners may write the same resource.
        pub struct $Name<'w, R> {
            value: NonNull<R>,
            brand: Invariant<(&'w (), *const R)>,
        }

        // SAFETY: it acts as a reference to an `R`.
        unsafe impl<R: Send + Sync> Send for $Name<'_, R> {}
        // SAFETY: as above.
        unsafe impl<R: Sync> Sync for $Name<'_, R> {}

        impl<R> $Name<'_, R> {
            /// # Safety
            /// Whenever the result is borrowed, `value` may be borrowed in the same way.
            #[inline(always)]
            pub(super) unsafe fn new(value: NonNull<R>) -> Self {
                Self { value, brand: PhantomData }
            }
        }

        impl<R> Deref for $Name<'_, R> {
            type Target = R;

            #[inline(always)]
            fn deref(&self) -> &R {
                // SAFETY: promised to `new`.
                unsafe { self.value.as_ref() }
            }
        }

        impl<R: fmt::Debug> fmt::Debug for $Name<'_, R> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                (**self).fmt(f)
            }
        }
    };
}

borrowed_resource! {
    /// A resource that a system declared as `&R`.
    Res
}

borrowed_resource! {
    /// A resource that a system declared as `&mut R`.
    ResMut
}

impl<R> DerefMut for ResMut<'_, R> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut R {
        // SAFETY: promised to `new`.
        unsafe { self.value.as_mut() }
    }
}

/// A resource that a system declared as `Option<&R>` or `Option<&mut R>`. Read it with `as_deref`,
/// and write it with [`as_deref_mut`](Self::as_deref_mut).
///
/// It dereferences to an `Option` but never mutably, since `take` would move the borrow out of the
/// context.
#[derive(Debug)]
pub struct Optional<L>(pub(super) Option<L>);

impl<L> Deref for Optional<L> {
    type Target = Option<L>;

    #[inline(always)]
    fn deref(&self) -> &Option<L> {
        &self.0
    }
}

impl<R> Optional<ResMut<'_, R>> {
    /// The resource for writing, if the world has it.
    #[inline(always)]
    pub fn as_deref_mut(&mut self) -> Option<&mut R> {
        self.0.as_deref_mut()
    }
}
