//! Resources and locals.

use super::World;
use crate::error::{Error, Result};
use crate::resource::{Resource, ThreadBound, Unavailable, local_name};
use crate::util::finally;

impl World {
    /// Stores a resource, and returns the one that it replaces.
    ///
    /// A system that was waiting for it gets its `init` and its enter hooks now.
    pub fn insert_resource<R: Resource>(&mut self, value: R) -> Option<R> {
        let replaced = self.sim.resources.insert(value);
        if replaced.is_none() {
            self.parts().start_waiting_systems();
        }
        replaced
    }

    /// Makes a resource type known, so that a save that has one can be loaded. A type is also known
    /// once it has been inserted, or a system has declared it.
    pub fn register_resource<R: Resource>(&mut self) {
        self.sim.resources.register::<R>();
    }

    /// Takes a resource out of the world.
    pub fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        self.sim.resources.remove()
    }

    /// Lends out a resource together with the rest of the world, from which it is absent meanwhile.
    ///
    /// # Errors
    /// If the world has no `R`.
    pub fn with_resource<R: Resource, T>(
        &mut self,
        body: impl FnOnce(&mut Self, &mut R) -> T,
    ) -> Result<T> {
        finally(
            (self.remove_resource::<R>(), self),
            |(value, world)| value.as_mut().map(|value| body(world, value)),
            |(value, world)| drop(value.take().map(|value| world.insert_resource(value))),
        )
        .ok_or_else(|| Error::missing_resource(R::name()))
    }

    /// Whether the world has an `R`.
    #[inline]
    pub fn has_resource<R: Resource>(&self) -> bool {
        self.sim.resources.contains::<R>()
    }

    /// The resource `R`, if the world has one.
    #[inline]
    pub fn resource<R: Resource>(&self) -> Option<&R> {
        self.sim.resources.get()
    }

    /// The resource `R` for writing, if the world has one.
    #[inline]
    pub fn resource_mut<R: Resource>(&mut self) -> Option<&mut R> {
        self.sim.resources.get_mut()
    }
}

/// A *local* is a resource that stays on the thread that inserted it, such as a window or a GPU
/// handle. It can be of any type. A system declares it with `#[local(window: &mut Window)]`.
///
/// From another thread, each of these is an error. If the world is dropped there, the value leaks.
impl World {
    /// Stores a local, and returns the one that it replaces.
    ///
    /// # Errors
    /// If the one to replace belongs to another thread.
    pub fn insert_local<T: 'static>(&mut self, value: T) -> Result<Option<T>> {
        if self.has_resource::<ThreadBound<T>>() {
            return Ok(Some(std::mem::replace(self.local_mut()?, value)));
        }
        self.insert_resource(ThreadBound::new(value));
        Ok(None)
    }

    /// Takes a local out of the world.
    ///
    /// # Errors
    /// If there is none, or it belongs to another thread.
    pub fn remove_local<T: 'static>(&mut self) -> Result<T> {
        self.local::<T>()?;
        let bound = self.remove_resource::<ThreadBound<T>>();
        let value = bound.and_then(ThreadBound::into_inner);
        value.ok_or_else(|| Unavailable::MissingLocal(local_name::<T>).into_error(None))
    }

    /// The local `T`.
    ///
    /// # Errors
    /// If there is none, or it belongs to another thread.
    pub fn local<T: 'static>(&self) -> Result<&T> {
        self.sim.resources.local()
    }

    /// The local `T`, for writing.
    ///
    /// # Errors
    /// If there is none, or it belongs to another thread.
    pub fn local_mut<T: 'static>(&mut self) -> Result<&mut T> {
        self.sim.resources.local_mut()
    }
}
