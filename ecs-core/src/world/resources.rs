use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::cell::UnsafeCell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::ptr::NonNull;
use std::sync::Arc;

use super::World;
use crate::error::{Error, Result};
use crate::storage::{AnyBox, Description, TypeInfo};
use crate::type_table::TypeMap;
use crate::util::{Invariant, finally, opaque_debug};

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
    cells: TypeMap<Cell>,
}

/// Invariant: the value is of the type that `info` describes, and under whose `TypeId` it is kept.
struct Cell {
    info: Arc<TypeInfo>,
    value: Option<Box<UnsafeCell<dyn Any + Send + Sync>>>,
}

impl Cell {
    fn replace(&mut self, value: Option<AnyBox>) -> Option<AnyBox> {
        assert!(
            value
                .as_deref()
                .is_none_or(|value| value.type_id() == self.info.rust_type())
        );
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
        NonNull::new(
            self.cells
                .get(TypeId::of::<R>())?
                .value
                .as_ref()?
                .get()
                .cast(),
        )
    }

    fn register<R: Resource>(&mut self) -> &mut Cell {
        let cell = || Cell {
            info: R::describe().finish(R::name()),
            value: None,
        };
        self.cells.get_or_insert(TypeId::of::<R>(), cell)
    }

    /// Makes the type known, and gives it a value if it is one that is always there.
    pub(super) fn provide<R: Resource>(&mut self) {
        if self.register::<R>().value.is_none()
            && let Some(value) = R::when_absent()
        {
            self.insert(value);
        }
    }

    fn insert<R: Resource>(&mut self, value: R) -> Option<R> {
        if let Some(present) = self.get_mut() {
            return Some(std::mem::replace(present, value));
        }
        self.register::<R>().replace(Some(Box::new(value)));
        None
    }

    fn remove<R: Resource>(&mut self) -> Option<R> {
        let value = self.cells.get_mut(TypeId::of::<R>())?.replace(None)?;
        value.downcast().ok().map(|value| *value)
    }

    /// Every known type, with its value if it has one. No system is running.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (&Arc<TypeInfo>, Option<&dyn Any>)> {
        self.cells.values.iter().map(|Cell { info, value }| {
            // SAFETY: as in `get`.
            (
                info,
                value
                    .as_ref()
                    .map(|value| unsafe { &*value.get() as &dyn Any }),
            )
        })
    }

    /// Stores a value of the type that `info` describes, and returns the old one.
    pub(crate) fn replace(
        &mut self,
        info: &Arc<TypeInfo>,
        value: Option<AnyBox>,
    ) -> Option<AnyBox> {
        let cell = || Cell {
            info: info.clone(),
            value: None,
        };
        self.cells
            .get_or_insert(info.rust_type(), cell)
            .replace(value)
    }

    /// Replaces all that is not transient, and returns the old values without dropping any.
    pub(crate) fn replace_lasting<'a>(
        &mut self,
        new: impl Iterator<Item = (&'a Arc<TypeInfo>, Option<AnyBox>)>,
    ) -> Vec<AnyBox> {
        let lasting = self
            .cells
            .values
            .iter_mut()
            .filter(|cell| !cell.info.is_transient());
        let mut old: Vec<_> = lasting.filter_map(|cell| cell.replace(None)).collect();
        old.extend(new.filter_map(|(info, value)| self.replace(info, value)));
        old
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

    /// Makes a resource type known, so that a save that has one can be loaded. A type is also known
    /// once it has been inserted, or a system has declared it.
    pub fn register_resource<R: Resource>(&mut self) {
        self.resources.register::<R>();
    }

    /// Takes a resource out of the world.
    pub fn remove_resource<R: Resource>(&mut self) -> Option<R> {
        self.resources.remove()
    }

    /// Lends out a resource together with the rest of the world, from which it is absent meanwhile.
    ///
    /// # Errors
    /// If the world has no `R`.
    pub fn with_resource<R: Resource, T>(
        &mut self,
        body: impl FnOnce(&mut Self, &mut R) -> T,
    ) -> Result<T> {
        let mut lent = (self.remove_resource::<R>(), self);
        finally(
            &mut lent,
            |(value, world)| value.as_mut().map(|value| body(world, value)),
            |(value, world)| drop(value.take().map(|value| world.insert_resource(value))),
        )
        .ok_or_else(|| Error::missing_resource(R::name()))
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
