//! Buffers, through the world and through commands.

use super::World;
use crate::change::Commands;
use crate::error::{Error, Origin};
use crate::resource::{Buffer, Buffers, Element, no_such_buffer};

impl World {
    /// Makes these elements a buffer. There may be any number of buffers for each element type.
    pub fn create_buffer<T: Element>(&mut self, elements: Vec<T>) -> Buffer<T> {
        let buffer = self.sim.buffers.next();
        self.store_buffer(buffer, elements);
        buffer
    }

    fn store_buffer<T: Element>(&mut self, buffer: Buffer<T>, elements: Vec<T>) {
        self.sim.resources.provide::<Buffers<T>>(false);
        if let Some(buffers) = self.resource_mut::<Buffers<T>>() {
            buffers.insert(buffer, elements);
        }
    }

    /// Takes a buffer out of the world.
    pub fn remove_buffer<T: Element>(&mut self, buffer: Buffer<T>) -> Option<Vec<T>> {
        self.settle();
        self.resource_mut::<Buffers<T>>()?.remove(buffer)
    }

    /// One buffer's elements.
    pub fn buffer<T: Element>(&self, buffer: Buffer<T>) -> Option<&[T]> {
        self.resource::<Buffers<T>>()?.get(buffer)
    }

    /// One buffer, to write or to resize.
    pub fn buffer_mut<T: Element>(&mut self, buffer: Buffer<T>) -> Option<&mut Vec<T>> {
        self.resource_mut::<Buffers<T>>()?.get_mut(buffer)
    }
}

impl Commands<'_> {
    /// [Defers](Self::defer) [`World::create_buffer`]. The handle finds it after the flush.
    pub fn create_buffer<T: Element>(&mut self, elements: Vec<T>) -> Buffer<T> {
        let buffer = self.exclusive.buffers.next();
        self.defer(move |world| world.store_buffer(buffer, elements));
        buffer
    }

    /// [Defers](Self::defer) cutting a buffer to `len`, or filling it up with `fill`.
    pub fn resize_buffer<T: Element + Clone>(&mut self, buffer: Buffer<T>, len: usize, fill: T) {
        self.defer(move |world| {
            let elements = world.buffer_mut(buffer).ok_or_else(no_such_buffer::<T>)?;
            let additional = len.saturating_sub(elements.len());
            if elements.try_reserve(additional).is_err() {
                let element = T::name().into();
                return Err(Error::BufferTooLarge {
                    element,
                    len,
                    origin: Origin::NONE,
                });
            }
            elements.resize(len, fill);
            Ok(())
        });
    }

    /// [Defers](Self::defer) [`World::remove_buffer`].
    pub fn remove_buffer<T: Element>(&mut self, buffer: Buffer<T>) {
        self.defer(move |world| drop(world.remove_buffer(buffer)));
    }
}
