//! Large arrays that belong to no entity.

use std::any::Any;
use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use super::resources::Resource;
use crate::error::{Error, Origin, Result};
use crate::owner::Owner;
use crate::pages::{Pages, Spare};
use crate::storage::Description;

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

/// The handle of one buffer. Once the buffer is removed it finds nothing, for ever.
pub struct Buffer<T> {
    pub(crate) number: u64,
    element: PhantomData<fn() -> T>,
}

impl<T> Buffer<T> {
    pub(crate) fn new(number: u64) -> Self {
        let element = PhantomData;
        Self { number, element }
    }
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
    /// Sorted by number. A removed buffer leaves `None` until half of them are.
    pub(super) entries: Vec<Entry<T>>,
    removed: usize,
    pub(super) spare: Spare<Vec<T>>,
}

pub(super) struct Entry<T> {
    pub number: u64,
    pub elements: Option<Vec<T>>,
    /// The elements as of the latest snapshot or restore.
    pub pages: Pages<Vec<T>>,
    /// Whether they may have changed since.
    pub is_written: bool,
}

impl<T> Entry<T> {
    fn new(number: u64, elements: Vec<T>) -> Self {
        Self {
            number,
            elements: Some(elements),
            pages: Pages::default(),
            is_written: true,
        }
    }

    fn lend(&mut self) -> Option<&mut Vec<T>> {
        self.is_written = true;
        self.elements.as_mut()
    }
}

impl<T: Element> Resource for Buffers<T> {
    fn name() -> Cow<'static, str> {
        format!("Buffers<{}>", T::name()).into()
    }

    fn describe() -> Description<Self> {
        let mut description = T::describe();
        description.info.highest_handle =
            |it| Some(it.downcast_ref::<Self>()?.iter().last()?.0.number);
        description
    }

    fn when_absent() -> Option<Self> {
        Some(Self::from_sorted([]))
    }
}

impl<T: Clone> Clone for Buffers<T> {
    fn clone(&self) -> Self {
        Self::from_sorted(self.iter().map(|(buffer, it)| (buffer.number, it.to_vec())))
    }
}

impl<T> Buffers<T> {
    pub(crate) fn from_sorted(entries: impl IntoIterator<Item = (u64, Vec<T>)>) -> Self {
        let entries = entries
            .into_iter()
            .map(|(number, it)| Entry::new(number, it));
        Self {
            entries: entries.collect(),
            removed: 0,
            spare: Spare::default(),
        }
    }

    pub(crate) fn into_sorted(self) -> impl Iterator<Item = (u64, Vec<T>)> {
        (self.entries.into_iter()).filter_map(|it| Some((it.number, it.elements?)))
    }

    pub(super) fn position(&self, buffer: Buffer<T>) -> Result<usize, usize> {
        self.entries
            .binary_search_by_key(&buffer.number, |it| it.number)
    }

    pub(crate) fn insert(&mut self, buffer: Buffer<T>, elements: Vec<T>) {
        match self.position(buffer) {
            Err(position) => (self.entries).insert(position, Entry::new(buffer.number, elements)),
            Ok(position) if self.entries[position].elements.is_none() => {
                self.entries[position] = Entry::new(buffer.number, elements);
                self.removed -= 1;
            }
            Ok(_) => {}
        }
    }

    pub(crate) fn remove(&mut self, buffer: Buffer<T>) -> Option<Vec<T>> {
        let position = self.position(buffer).ok()?;
        let elements = self.entries[position].elements.take()?;
        self.entries[position].pages = Pages::default();
        self.removed += 1;
        if self.removed > self.entries.len() / 2 {
            self.entries.retain(|it| it.elements.is_some());
            // Steady churn needs twice the length, so it never comes to shrink and grow in turn.
            self.entries.shrink_to(4 * self.entries.len().max(4));
            self.removed = 0;
        }
        Some(elements)
    }

    /// One buffer's elements.
    pub fn get(&self, buffer: Buffer<T>) -> Option<&[T]> {
        self.entries[self.position(buffer).ok()?]
            .elements
            .as_deref()
    }

    /// One buffer, to write or to resize.
    pub fn get_mut(&mut self, buffer: Buffer<T>) -> Option<&mut Vec<T>> {
        let position = self.position(buffer).ok()?;
        self.entries[position].lend()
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
            let found = self.get(buffer).and(self.position(buffer).ok());
            *position = found.ok_or_else(no_such_buffer::<T>)?;
        }
        let entries = self.entries.get_disjoint_mut(positions);
        let entries = entries.map_err(|_| Error::DuplicateBuffer {
            element: T::name().into(),
            origin: Origin::NONE,
        })?;
        Ok(entries.map(|it| it.lend().expect("it was there just now")))
    }

    /// Every buffer, oldest first.
    pub fn iter(&self) -> impl Iterator<Item = (Buffer<T>, &[T])> {
        (self.entries.iter())
            .filter_map(|it| Some((Buffer::new(it.number), it.elements.as_deref()?)))
    }
}

pub(crate) fn no_such_buffer<T: Element>() -> Error {
    let element = T::name().into();
    Error::NoSuchBuffer {
        element,
        origin: Origin::NONE,
    }
}

impl<T> fmt::Debug for Buffers<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lengths = self.iter().map(|(buffer, it)| (buffer, it.len()));
        f.debug_map().entries(lengths).finish()
    }
}

/// How many buffers have been created, of all element types.
#[derive(Default)]
pub(crate) struct BufferNumbers(pub u64);

impl BufferNumbers {
    pub fn next<T>(&mut self) -> Buffer<T> {
        self.0 += 1;
        Buffer::new(self.0)
    }
}

impl Owner for BufferNumbers {
    type Contents<'a> = u64;

    fn copy_from(&mut self, &Self(created): &Self) {
        self.0 = created;
    }

    fn contents(&self) -> u64 {
        let Self(created) = *self;
        created
    }
}
