//! Fills the fields of [`Context::res`](crate::Context::res).

use std::marker::PhantomData;

use crate::error::Result;
use crate::filter::Access;
use crate::util::Sealed;
use crate::world::local::{ThreadBound, Unavailable};
use crate::world::resources::{Brand, Optional, Res, ResMut, Resource, Resources};

/// The resources, for one callback.
#[derive(Clone, Copy, Debug)]
pub struct Lender<'w>(&'w Resources, Brand<'w>);

impl<'w> Lender<'w> {
    #[inline(always)]
    pub(crate) fn new(resources: &'w Resources) -> Self {
        Self(resources, PhantomData)
    }

    pub(crate) fn pointer<R: Resource>(self) -> Option<std::ptr::NonNull<R>> {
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
pub trait Loan<'w, Kind>: Sealed<Unavailable> + Sized {
    fn access() -> Access;

    fn provide(_: &mut Resources) {}

    /// # Safety
    /// The result goes straight into a declared field of the running system's resources.
    unsafe fn borrow(lender: Lender<'w>) -> Result<Self, Unavailable>;
}

macro_rules! loan {
    ($Name:ident, writes: $writes:literal) => {
        impl<R> Sealed<Unavailable> for $Name<'_, R> {}

        impl<'w, R: Resource> Loan<'w, AsResource> for $Name<'w, R> {
            fn access() -> Access {
                Access::new::<R>(R::name, $writes)
            }

            fn provide(resources: &mut Resources) {
                resources.provide::<R>();
            }

            #[inline(always)]
            unsafe fn borrow(lender: Lender<'w>) -> Result<Self, Unavailable> {
                let value = lender.0.pointer().ok_or(Unavailable::Missing(R::name))?;
                // SAFETY: the declared fields clash neither with each other, nor with those of a
                // system that can run while this one's context is borrowed.
                Ok(unsafe { Self::new(value) })
            }
        }

        impl<'w, T: 'static> Loan<'w, AsLocal> for $Name<'w, T> {
            fn access() -> Access {
                Access::new::<ThreadBound<T>>(ThreadBound::<T>::name, $writes)
            }

            unsafe fn borrow(lender: Lender<'w>) -> Result<Self, Unavailable> {
                let value = lender.0.local_pointer()?;
                // SAFETY: as above. This is the value's thread, and the result can leave it only if
                // `T` can.
                Ok(unsafe { Self::new(value) })
            }
        }
    };
}
loan!(Res, writes: false);
loan!(ResMut, writes: true);

impl<L> Sealed<Unavailable> for Optional<L> {}

impl<'w, Kind, L: Loan<'w, Kind>> Loan<'w, Kind> for Optional<L> {
    fn access() -> Access {
        L::access()
    }

    fn provide(resources: &mut Resources) {
        L::provide(resources);
    }

    #[inline(always)]
    unsafe fn borrow(lender: Lender<'w>) -> Result<Self, Unavailable> {
        // SAFETY: the caller's promise.
        match unsafe { L::borrow(lender) } {
            Err(Unavailable::Missing(_) | Unavailable::MissingLocal(_)) => Ok(Optional(None)),
            other => other.map(|loan| Optional(Some(loan))),
        }
    }
}
