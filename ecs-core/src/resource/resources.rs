//! One value for each resource type.
//!
//! Invariant: only the parameters of running systems write values through `&Resources`, and while
//! they exist no other code reads a value.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::cell::UnsafeCell;
use std::ptr::NonNull;
use std::sync::Arc;

use super::copies::{ResourceCopies, StoredBuffers};
use crate::storage::{AnyBox, Description, TypeInfo};
use crate::type_table::TypeMap;
use crate::util::opaque_debug;

/// Data of which a world has at most one value, such as the score or a random generator.
///
/// Implement it with [the derive](macro@crate::Resource).
///
/// ```
/// use ecs_core::{Resource, World};
///
/// #[derive(Resource)]
/// struct Lives(u8);
///
/// let mut world = World::new();
/// world.insert_resource(Lives(3));
/// assert_eq!(world.resource::<Lives>().unwrap().0, 3);
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    note = "add `#[derive(Resource)]` to its definition, or to a struct that wraps it"
)]
pub trait Resource: Send + Sync + Sized + 'static {
    /// The name by which errors and files know the type. Moving the type does not change it.
    fn name() -> Cow<'static, str>;

    #[doc(hidden)]
    fn describe() -> Description<Self> {
        Description::default()
    }

    /// The value that a world gets when a system declares the resource and there is none.
    #[doc(hidden)]
    fn when_absent() -> Option<Self> {
        None
    }
}

/// The resources of one world, as a [factory](crate::Inserter::insert_with) sees them.
#[derive(Default)]
pub struct Resources {
    cells: TypeMap<Cell, 64>,
}

/// Invariant: the value is of the type that `info` describes, and under whose `TypeId` it is kept.
struct Cell {
    info: Arc<TypeInfo>,
    value: Option<Box<UnsafeCell<dyn Any + Send + Sync>>>,
    /// Whether the value is there only because a view system declares it. A world without that
    /// system has none, so snapshots leave it out.
    is_for_view: bool,
}

impl Cell {
    fn empty(info: Arc<TypeInfo>) -> Self {
        Self {
            info,
            value: None,
            is_for_view: false,
        }
    }

    fn replace(&mut self, value: Option<AnyBox>) -> Option<AnyBox> {
        self.is_for_view = false;
        let expected = self.info.rust_type();
        assert!(value.as_deref().is_none_or(|it| it.type_id() == expected));
        // SAFETY: an `UnsafeCell` has the layout of its contents.
        let value = value.map(|value| unsafe { Box::from_raw(Box::into_raw(value) as *mut _) });
        let old = std::mem::replace(&mut self.value, value)?;
        // SAFETY: as above.
        Some(unsafe { Box::from_raw(UnsafeCell::raw_get(Box::into_raw(old))) })
    }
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
        let cell = self.cells.get(TypeId::of::<R>())?;
        NonNull::new(cell.value.as_ref()?.get().cast())
    }

    pub(crate) fn register<R: Resource>(&mut self) {
        self.cell::<R>();
    }

    fn cell<R: Resource>(&mut self) -> &mut Cell {
        let cell = || Cell::empty(R::describe().finish(R::name()));
        self.cells.get_or_insert(TypeId::of::<R>(), cell)
    }

    /// Makes the type known, and gives it a value if it is one that is always there.
    pub(crate) fn provide<R: Resource>(&mut self, is_for_view: bool) {
        let cell = self.cell::<R>();
        if cell.value.is_some() {
            cell.is_for_view &= is_for_view;
        } else if let Some(value) = R::when_absent() {
            cell.replace(Some(Box::new(value)));
            cell.is_for_view = is_for_view;
        }
    }

    pub(crate) fn insert<R: Resource>(&mut self, value: R) -> Option<R> {
        if let Some(present) = self.get_mut() {
            return Some(std::mem::replace(present, value));
        }
        self.cell::<R>().replace(Some(Box::new(value)));
        None
    }

    pub(crate) fn remove<R: Resource>(&mut self) -> Option<R> {
        let value = self.cells.get_mut(TypeId::of::<R>())?.replace(None)?;
        value.downcast().ok().map(|value| *value)
    }

    /// Every known type, with its value if it has one. No system may be running.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Arc<TypeInfo>, Option<&dyn Any>)> {
        self.cells.values.iter().map(|Cell { info, value, .. }| {
            // SAFETY: as in `get`.
            let value = value.as_ref().map(|it| unsafe { &*it.get() as &dyn Any });
            (info, value)
        })
    }

    /// Like `iter`, for the types that have a value.
    pub(crate) fn present(&self) -> impl Iterator<Item = (&Arc<TypeInfo>, &dyn Any)> {
        self.iter().filter_map(|(info, value)| Some((info, value?)))
    }

    pub(crate) fn types(&self) -> impl Iterator<Item = &Arc<TypeInfo>> {
        self.cells.values.iter().map(|cell| &cell.info)
    }

    /// Stores a value of the type that `info` describes, and returns the old one.
    pub(crate) fn replace(
        &mut self,
        info: &Arc<TypeInfo>,
        value: Option<AnyBox>,
    ) -> Option<AnyBox> {
        let empty = || Cell::empty(info.clone());
        let cell = self.cells.get_or_insert(info.rust_type(), empty);
        cell.replace(value)
    }

    /// Clones the buffers that a restore will need. Call it again if any may have been written since.
    pub(crate) fn stage(&mut self, new: &mut ResourceCopies) {
        for StoredBuffers { info, copies } in &mut new.buffers {
            copies.stage(self.any_mut(info).map(|it| &*it));
        }
    }

    fn any_mut(&mut self, info: &TypeInfo) -> Option<&mut dyn Any> {
        Some(
            self.cells
                .get_mut(info.rust_type())?
                .value
                .as_mut()?
                .get_mut(),
        )
    }

    /// Replaces all that is not transient, after `stage`, and returns the old values without dropping any.
    pub(crate) fn replace_lasting(&mut self, new: &mut ResourceCopies) -> Vec<AnyBox> {
        let buffers = Vec::from_iter(new.buffers.iter_mut().map(
            |StoredBuffers { info, copies }| (&*info, copies.take_staged(self.any_mut(info))),
        ));
        let cells = self.cells.values.iter_mut();
        let lasting = cells.filter(|cell| !cell.info.is_transient());
        let mut old: Vec<_> = lasting.filter_map(|cell| cell.replace(None)).collect();
        let values = new.values.iter_mut().map(|it| (&it.info, it.value.take()));
        old.extend(
            values
                .chain(buffers)
                .filter_map(|(info, value)| self.replace(info, value)),
        );
        old
    }

    pub(crate) fn copy_into(&mut self, copies: &mut ResourceCopies) {
        let lasting = self.iter().filter(|(info, _)| !info.is_transient());
        // The value of a `Buffers` is left out here, and only makes the type known.
        copies.copy_values(
            lasting.map(|(info, value)| (info, value.filter(|_| info.paging.is_none()))),
        );
        let Self { cells } = self;
        let buffers = cells.values.iter_mut().filter_map(|cell| {
            let Cell {
                info,
                value,
                is_for_view,
            } = cell;
            let value: &mut dyn Any = value.as_mut().filter(|_| info.paging.is_some())?.get_mut();
            // The host can swap full buffers into the place of empty ones.
            (!*is_for_view || (info.highest_handle)(value).is_some()).then_some((&*info, value))
        });
        copies.copy_buffers(buffers, |copies, live| copies.capture(live));
    }

    /// Frees the pages that no snapshot shares.
    pub(crate) fn release_pages(&mut self) {
        for Cell { info, value, .. } in &mut self.cells.values {
            if let Some((copies, live)) = info.new_buffer_copies().zip(value.as_mut()) {
                copies.release_pages(live.get_mut());
            }
        }
    }
}
