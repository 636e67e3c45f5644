//! Large arrays that belong to no entity.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::World;
use super::commands::Commands;
use super::resources::Resource;
use crate::error::{Error, Result};
use crate::storage::Description;
use crate::util::refill;

/// What a buffer holds. The number types, `bool` and `char` are elements already; for your own type,
/// use [the derive](macro@crate::Element).
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the element of a buffer",
    note = "add `#[derive(Element)]` to its definition"
)]
pub trait Element: Any + Send + Sync + Sized {
    /// The name by which errors and files know the type. Moving the type does not change it.
    fn name() -> Cow<'static, str>;

    #[doc(hidden)]
    fn describe() -> Description<Buffers<Self>> {
        Description::default()
    }
}

macro_rules! elements {
    ($($ty:ty)*) => {$(
        impl Element for $ty {
            fn name() -> Cow<'static, str> {
                Cow::Borrowed(stringify!($ty))
            }

            fn describe() -> Description<Buffers<Self>> {
                #[cfg(feature = "serde")]
                return Description::default().save();
                #[cfg(not(feature = "serde"))]
                Description::default().copy()
            }
        }
    )*};
}
elements!(bool char f32 f64 i8 i16 i32 i64 u8 u16 u32 u64);

/// The handle of one buffer. Once the buffer is removed it finds nothing, for ever.
pub struct Buffer<T> {
    pub(crate) number: u64,
    pub(crate) element: PhantomData<fn() -> T>,
}

impl<T> Copy for Buffer<T> {}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Eq for Buffer<T> {}

impl<T> PartialEq for Buffer<T> {
    fn eq(&self, other: &Self) -> bool {
        self.number == other.number
    }
}

impl<T> Hash for Buffer<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number.hash(state);
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer({})", self.number)
    }
}

/// All buffers of one element type. It is a resource that is always there, so a system declares it
/// like any other.
///
/// ```
/// use ecs_core::{Behavior, Buffer, Buffers, Context, System, World};
///
/// #[derive(System)]
/// #[resource(heat: &mut Buffers<f32>)]
/// struct Cool { grid: Buffer<f32> }
///
/// impl Behavior for Cool {
///     fn update(&mut self, cx: &mut Context<Self>) {
///         for cell in cx.res.heat.get_mut(self.grid).into_iter().flatten() {
///             *cell /= 2.0;
///         }
///     }
/// }
///
/// let mut world = World::new();
/// let grid = world.create_buffer(vec![80.0; 1000 * 1000]);
/// world.add_system(Cool { grid })?;
/// world.tick()?;
/// assert_eq!(world.buffer(grid).unwrap()[0], 40.0);
/// # Ok::<(), ecs_core::Error>(())
/// ```
pub struct Buffers<T> {
    /// Sorted by number.
    pub(crate) entries: Vec<(u64, Vec<T>)>,
}

impl<T: Element> Resource for Buffers<T> {
    fn name() -> Cow<'static, str> {
        format!("Buffers<{}>", T::name()).into()
    }

    fn describe() -> Description<Self> {
        let description = T::describe();
        #[cfg(feature = "serde")]
        let description = description.numbered_buffers();
        description
    }

    fn when_absent() -> Option<Self> {
        Some(Self {
            entries: Vec::new(),
        })
    }
}

impl<T: Clone> Clone for Buffers<T> {
    fn clone(&self) -> Self {
        Self {
            entries: self.entries.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        refill(
            &mut self.entries,
            source.entries.iter(),
            |_| (0, Vec::new()),
            |target, source| {
                target.0 = source.0;
                target.1.clone_from(&source.1);
            },
        );
    }
}

impl<T> Buffers<T> {
    fn position(&self, buffer: Buffer<T>) -> Result<usize, usize> {
        self.entries
            .binary_search_by_key(&buffer.number, |(number, _)| *number)
    }

    /// One buffer's elements.
    pub fn get(&self, buffer: Buffer<T>) -> Option<&[T]> {
        Some(&self.entries[self.position(buffer).ok()?].1)
    }

    /// One buffer, to write or to resize.
    pub fn get_mut(&mut self, buffer: Buffer<T>) -> Option<&mut Vec<T>> {
        let position = self.position(buffer).ok()?;
        Some(&mut self.entries[position].1)
    }

    /// Several buffers at once, such as the one to read and the one to fill.
    ///
    /// # Errors
    /// If a buffer is gone, or is given twice.
    pub fn get_many_mut<const N: usize>(
        &mut self,
        buffers: [Buffer<T>; N],
    ) -> Result<[&mut Vec<T>; N]>
    where
        T: Element,
    {
        let mut positions = [0; N];
        for (position, buffer) in positions.iter_mut().zip(buffers) {
            *position = self.position(buffer).map_err(|_| no_such_buffer::<T>())?;
        }
        let entries = self.entries.get_disjoint_mut(positions);
        let entries = entries.map_err(|_| Error::DuplicateBuffer {
            element: T::name().into(),
        })?;
        Ok(entries.map(|(_, elements)| elements))
    }

    /// Every buffer, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (Buffer<T>, &[T])> {
        let entries = self.entries.iter();
        entries.map(|(number, elements)| {
            (
                Buffer {
                    number: *number,
                    element: PhantomData,
                },
                &**elements,
            )
        })
    }
}

fn no_such_buffer<T: Element>() -> Error {
    Error::NoSuchBuffer {
        element: T::name().into(),
    }
}

impl<T> fmt::Debug for Buffers<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(
                self.iter()
                    .map(|(buffer, elements)| (buffer, elements.len())),
            )
            .finish()
    }
}

impl World {
    /// Makes these elements a buffer. There may be any number of buffers for each element type.
    pub fn create_buffer<T: Element>(&mut self, elements: Vec<T>) -> Buffer<T> {
        let buffer = self.commands().next_buffer();
        self.store_buffer(buffer, elements);
        buffer
    }

    fn store_buffer<T: Element>(&mut self, buffer: Buffer<T>, elements: Vec<T>) {
        self.resources.provide::<Buffers<T>>();
        if let Some(buffers) = self.resource_mut::<Buffers<T>>()
            && let Err(position) = buffers.position(buffer)
        {
            buffers.entries.insert(position, (buffer.number, elements));
        }
    }

    /// Takes a buffer out of the world.
    pub fn remove_buffer<T: Element>(&mut self, buffer: Buffer<T>) -> Option<Vec<T>> {
        self.settle();
        let buffers = self.resource_mut::<Buffers<T>>()?;
        let position = buffers.position(buffer).ok()?;
        Some(buffers.entries.remove(position).1)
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
    fn next_buffer<T>(&mut self) -> Buffer<T> {
        self.queue.buffers_created += 1;
        Buffer {
            number: self.queue.buffers_created,
            element: PhantomData,
        }
    }

    /// [Defers](Self::defer) [`World::create_buffer`]. The handle finds it after the flush.
    pub fn create_buffer<T: Element>(&mut self, elements: Vec<T>) -> Buffer<T> {
        let buffer = self.next_buffer();
        self.defer(move |world| world.store_buffer(buffer, elements));
        buffer
    }

    /// [Defers](Self::defer) cutting a buffer to `len`, or filling it up with `fill`.
    pub fn resize_buffer<T: Element + Clone>(&mut self, buffer: Buffer<T>, len: usize, fill: T) {
        self.defer(move |world| {
            let elements = world.buffer_mut(buffer).ok_or_else(no_such_buffer::<T>)?;
            if elements
                .try_reserve(len.saturating_sub(elements.len()))
                .is_err()
            {
                let element = T::name().into();
                return Err(Error::BufferTooLarge { element, len });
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
