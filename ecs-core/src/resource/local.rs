//! Values that must stay on one thread, in a world that may move.
//!
//! Invariant: every way to such a value, its destructor included, first checks the thread.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::any::type_name;
use std::borrow::Cow;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;
use std::thread::{self, ThreadId};

use super::resources::{Resource, Resources};
use crate::error::{Error, Origin, Result};
use crate::storage::Description;

/// Owns a value, and lets only the thread that made it touch it.
pub(crate) struct ThreadBound<T> {
    value: ManuallyDrop<T>,
    owner: ThreadId,
}

// SAFETY: every way to the value, its destructor included, first checks the thread.
unsafe impl<T> Send for ThreadBound<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for ThreadBound<T> {}

impl<T> ThreadBound<T> {
    pub fn new(value: T) -> Self {
        Self {
            value: ManuallyDrop::new(value),
            owner: thread::current().id(),
        }
    }

    fn is_home(&self) -> bool {
        thread::current().id() == self.owner
    }

    pub fn get(&self) -> Option<&T> {
        self.is_home().then(|| &*self.value)
    }

    pub fn get_mut(&mut self) -> Option<&mut T> {
        self.is_home().then(|| &mut *self.value)
    }

    pub fn into_inner(self) -> Option<T> {
        let mut this = ManuallyDrop::new(self.is_home().then_some(self)?);
        // SAFETY: `this` is never used or dropped again.
        Some(unsafe { ManuallyDrop::take(&mut this.value) })
    }
}

impl<T> Drop for ThreadBound<T> {
    fn drop(&mut self) {
        if self.is_home() {
            // SAFETY: the value is not used again.
            unsafe { ManuallyDrop::drop(&mut self.value) }
        } else {
            log::warn!(
                "the local `{}` was leaked: its world was dropped on another thread",
                type_name::<T>()
            );
        }
    }
}

pub(crate) fn local_name<T>() -> Cow<'static, str> {
    type_name::<T>().into()
}

impl<T: 'static> Resource for ThreadBound<T> {
    fn name() -> Cow<'static, str> {
        local_name::<T>()
    }

    fn describe() -> Description<Self> {
        Description::default().transient()
    }
}

/// Why a callback cannot run, and the name of what is to blame.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub enum Unavailable {
    Missing(fn() -> Cow<'static, str>),
    MissingLocal(fn() -> Cow<'static, str>),
    OnOtherThread(fn() -> Cow<'static, str>),
}

impl Unavailable {
    pub(crate) fn into_error(self, system: Option<&str>) -> Error {
        let system = system.map(String::from);
        match self {
            Self::Missing(name) => Error::MissingResource {
                resource: name().into(),
                system,
                origin: Origin::NONE,
            },
            Self::MissingLocal(name) => Error::MissingLocal {
                local: name().into(),
                system,
                origin: Origin::NONE,
            },
            Self::OnOtherThread(name) => Error::WrongThread {
                local: name().into(),
                system,
                origin: Origin::NONE,
            },
        }
    }
}

impl Resources {
    pub(crate) fn local<T: 'static>(&self) -> Result<&T> {
        let value = self.local_pointer().map_err(|why| why.into_error(None))?;
        // SAFETY: this is the value's thread; the rest is as in `get`.
        Ok(unsafe { value.as_ref() })
    }

    pub(crate) fn local_mut<T: 'static>(&mut self) -> Result<&mut T> {
        let mut value = self.local_pointer().map_err(|why| why.into_error(None))?;
        // SAFETY: this is the value's thread, and `&mut self` keeps out everything else.
        Ok(unsafe { value.as_mut() })
    }

    /// The local `T`, if this is its thread.
    pub(crate) fn local_pointer<T: 'static>(&self) -> Result<NonNull<T>, Unavailable> {
        let missing = Unavailable::MissingLocal(local_name::<T>);
        let bound = self.pointer::<ThreadBound<T>>().ok_or(missing)?;
        // SAFETY: the pointer is valid, `owner` is never written, and no reference is made to the
        // value, which a system may be holding.
        let (owner, value) = unsafe { ((*bound.as_ptr()).owner, &raw mut (*bound.as_ptr()).value) };
        NonNull::new(value.cast::<T>())
            .filter(|_| thread::current().id() == owner)
            .ok_or(Unavailable::OnOtherThread(local_name::<T>))
    }
}
