//! The fields of [`Context::res`](crate::Context::res).
//!
//! Invariant: a parameter exists only inside the context of a system that has declared it, so no two
//! that are in use clash.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;

use super::local::{ThreadBound, Unavailable};
use super::resources::{Resource, Resources};
use crate::error::Result;
use crate::filter::Access;
use crate::util::{Brand, Invariant, Sealed};

/// The resources, for one callback.
#[derive(Clone, Copy, Debug)]
pub struct ResourceView<'w>(&'w Resources, Brand<'w>);

impl<'w> ResourceView<'w> {
    #[inline(always)]
    pub(crate) fn new(resources: &'w Resources) -> Self {
        Self(resources, PhantomData)
    }

    pub(crate) fn pointer<R: Resource>(self) -> Option<NonNull<R>> {
        self.0.pointer()
    }
}

/// A field that `#[resource]` declares.
#[derive(Debug)]
pub enum AsResource {}

/// A field that `#[local]` declares.
#[derive(Debug)]
pub enum AsLocal {}

/// The type of one field.
#[doc(hidden)]
pub trait ResourceParam<'w, Kind>: Sealed<Unavailable> + Sized {
    fn access() -> Access;

    fn provide(_: &mut Resources, _is_for_view: bool) {}

    /// # Safety
    /// The result goes straight into a declared field of the running system's resources.
    unsafe fn borrow(resources: ResourceView<'w>) -> Result<Self, Unavailable>;
}

macro_rules! param {
    ($Name:ident, writes: $writes:literal) => {
        impl<R> Sealed<Unavailable> for $Name<'_, R> {}

        impl<'w, R: Resource> ResourceParam<'w, AsResource> for $Name<'w, R> {
            fn access() -> Access {
                Access::new::<R>(R::name, $writes)
            }

            fn provide(resources: &mut Resources, is_for_view: bool) {
                resources.provide::<R>(is_for_view);
            }

            #[inline(always)]
            unsafe fn borrow(resources: ResourceView<'w>) -> Result<Self, Unavailable> {
                let value = resources.0.pointer().ok_or(Unavailable::Missing(R::name))?;
                // SAFETY: the declared fields clash neither with each other, nor with those of a
                // system that can run while this one's context is borrowed.
                Ok(unsafe { Self::new(value) })
            }
        }

        impl<'w, T: 'static> ResourceParam<'w, AsLocal> for $Name<'w, T> {
            fn access() -> Access {
                Access::new::<ThreadBound<T>>(ThreadBound::<T>::name, $writes)
            }

            unsafe fn borrow(resources: ResourceView<'w>) -> Result<Self, Unavailable> {
                let value = resources.0.local_pointer()?;
                // SAFETY: as above. This is the value's thread, and the result can leave it only if
                // `T` can.
                Ok(unsafe { Self::new(value) })
            }
        }
    };
}
param!(Res, writes: false);
param!(ResMut, writes: true);

impl<L> Sealed<Unavailable> for Optional<L> {}

impl<'w, Kind, L: ResourceParam<'w, Kind>> ResourceParam<'w, Kind> for Optional<L> {
    fn access() -> Access {
        L::access()
    }

    fn provide(resources: &mut Resources, is_for_view: bool) {
        L::provide(resources, is_for_view);
    }

    #[inline(always)]
    unsafe fn borrow(resources: ResourceView<'w>) -> Result<Self, Unavailable> {
        // SAFETY: the caller's promise.
        match unsafe { L::borrow(resources) } {
            Err(Unavailable::Missing(_) | Unavailable::MissingLocal(_)) => Ok(Optional(None)),
            other => other.map(|param| Optional(Some(param))),
        }
    }
}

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
            unsafe fn new(value: NonNull<R>) -> Self {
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
pub struct Optional<L>(Option<L>);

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
