use super::columns::Columns;
use super::commands::Queue;
use super::hooks::Hooks;
use super::resources::Resources;
use crate::entity::Entity;
use crate::error::Result;
use crate::storage::bits::locate;
use crate::storage::{Component, ComponentId, Row, Storage, TypeInfo};
use crate::util::{for_tuples, opaque_debug};

/// Components that are given to an entity together: one component, an `Option` or a tuple of
/// bundles, or a type of your own. If a type comes twice, the later value wins.
///
/// ```
/// # use ecs_core::{Bundle, Component, Inserter, World};
/// # #[derive(Component)] struct Health(u32);
/// # #[derive(Component)] struct Boss;
/// struct Monster { level: u32 }
///
/// impl Bundle for Monster {
///     fn insert_into(self, entity: &mut Inserter) {
///         entity.insert((Health(10 * self.level), (self.level > 9).then_some(Boss)));
///     }
/// }
///
/// let mut world = World::new();
/// let dragon = world.spawn(Monster { level: 12 });
/// assert!(world.has::<Boss>(dragon));
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is neither a component nor a bundle of them",
    note = "add `#[derive(Component)]` to its definition"
)]
pub trait Bundle: Sized {
    /// Hands over the components.
    fn insert_into(self, entity: &mut Inserter<'_>);

    /// Whether it is certain that inserting this makes no entity leave a filter with hooks.
    #[doc(hidden)]
    fn never_exits(_: &Storage, _: &Hooks) -> bool {
        false
    }

    #[doc(hidden)]
    fn reserve(_: &mut Storage, _additional: usize) {}

    #[doc(hidden)]
    #[inline]
    fn insert_column(columns: &mut Columns<'_>, make: impl FnMut(usize) -> Self) {
        columns.insert_rows(make);
    }

    /// Lists the set of each component, if the bundle always has the same ones and runs no code.
    // Unsafe code trusts the list. Other crates cannot override this: they cannot name `Storage`.
    #[doc(hidden)]
    fn list_sets(_: &mut Storage, _: &mut Vec<ComponentId>) -> Option<()> {
        None
    }

    /// # Safety
    /// The next sets of the row are those that `list_sets` gave.
    #[doc(hidden)]
    unsafe fn fill_row(self, _: &mut Row<'_>) {
        unreachable!("the bundle has no list of sets");
    }
}

/// Takes the components of a [`Bundle`], for one entity.
pub struct Inserter<'a> {
    pub(crate) entity: Entity,
    pub(crate) queue: &'a mut Queue,
    /// Present when no hook could tell that the queue was bypassed.
    pub(super) direct: Option<Direct<'a>>,
}

pub(super) struct Direct<'a> {
    pub storage: &'a mut Storage,
    pub resources: &'a mut Resources,
    pub hooks: &'a mut Hooks,
}

opaque_debug!(Inserter<'_>);

impl Inserter<'_> {
    /// The entity that gets the components.
    pub fn entity(&self) -> Entity {
        self.entity
    }

    /// Adds components.
    #[inline(always)]
    pub fn insert(&mut self, bundle: impl Bundle) {
        bundle.insert_into(self);
    }

    /// Spawns a further entity as part of the same change. With [`ChildOf`](crate::ChildOf), a
    /// bundle can bring a whole tree, whose enter hooks run when all of it is there.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let direct = self.direct.as_mut();
        let direct = direct.map(
            |Direct {
                 storage,
                 resources,
                 hooks,
             }| Direct {
                storage,
                resources,
                hooks,
            },
        );
        Inserter::spawn_into(self.queue, direct, bundle)
    }

    #[inline(always)]
    pub(super) fn spawn_into<'a>(
        queue: &'a mut Queue,
        mut direct: Option<Direct<'a>>,
        bundle: impl Bundle,
    ) -> Entity {
        let entity = match &mut direct {
            None => queue.spawn(),
            Some(Direct { storage, hooks, .. }) => {
                let entity = queue.entities.allocate();
                storage.admit(entity);
                if hooks.watches(ComponentId::NONE) {
                    hooks.touch(ComponentId::NONE, locate(entity.index()).0);
                    queue.busy = true;
                }
                entity
            }
        };
        bundle.insert_into(&mut Inserter {
            entity,
            queue,
            direct,
        });
        entity
    }

    /// Adds a component that is made from the world's resources, before any enter hook sees the
    /// entity. Factories run in the order in which they were given.
    ///
    /// If `factory` fails, the component is left out and the error is reported.
    #[inline]
    pub fn insert_with<T: Component>(
        &mut self,
        factory: impl FnOnce(&mut Resources) -> Result<T> + Send + 'static,
    ) {
        let Some(direct) = &mut self.direct else {
            return self.queue.insert_with(self.entity, Box::new(factory));
        };
        match factory(direct.resources) {
            Ok(value) => self.put(value),
            Err(error) => self.queue.errors.report(error),
        }
    }

    /// As `insert_with`, for a run-time type whose values are all a `T`.
    pub(crate) fn insert_runtime_with<T: Component>(
        &mut self,
        info: &std::sync::Arc<TypeInfo>,
        factory: impl FnOnce(&mut Resources) -> Result<T> + Send + 'static,
    ) {
        let Some(direct) = &mut self.direct else {
            return (self.queue).insert_runtime_with(self.entity, info, Box::new(factory));
        };
        match factory(direct.resources) {
            Ok(value) => self.queue.insert_runtime(self.entity, info, value),
            Err(error) => self.queue.errors.report(error),
        }
    }

    #[inline(always)]
    fn put<T: Component>(&mut self, value: T) {
        let Some(Direct { storage, hooks, .. }) = &mut self.direct else {
            return self.queue.insert(self.entity, value);
        };
        let mut set = storage.writer::<T>();
        if hooks.watches(set.id()) {
            hooks.touch(set.id(), locate(self.entity.index()).0);
            self.queue.busy = true;
        }
        set.insert(self.entity.index(), value);
    }
}

#[diagnostic::do_not_recommend]
impl<T: Component> Bundle for T {
    #[inline(always)]
    fn insert_into(self, entity: &mut Inserter<'_>) {
        entity.put(self);
    }

    #[inline(always)]
    fn never_exits(storage: &Storage, hooks: &Hooks) -> bool {
        !hooks.negates_any() || !hooks.negates(storage.id::<T>())
    }

    fn reserve(storage: &mut Storage, additional: usize) {
        storage.reserve::<T>(additional);
    }

    #[inline]
    fn insert_column(columns: &mut Columns<'_>, make: impl FnMut(usize) -> Self) {
        columns.insert_values(make);
    }

    fn list_sets(storage: &mut Storage, sets: &mut Vec<ComponentId>) -> Option<()> {
        let id = storage.register::<T>();
        (!sets.contains(&id)).then(|| sets.push(id))
    }

    #[inline(always)]
    unsafe fn fill_row(self, row: &mut Row<'_>) {
        // SAFETY: the caller's promise.
        unsafe { row.put(self) }
    }
}

impl<B: Bundle> Bundle for Option<B> {
    #[inline(always)]
    fn insert_into(self, entity: &mut Inserter<'_>) {
        if let Some(bundle) = self {
            bundle.insert_into(entity);
        }
    }

    #[inline(always)]
    fn never_exits(storage: &Storage, hooks: &Hooks) -> bool {
        B::never_exits(storage, hooks)
    }
}

macro_rules! bundle_tuple {
    ($($B:ident $b:ident),*) => {
        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($B: Bundle),*> Bundle for ($($B,)*) {
            #[inline(always)]
            fn insert_into(self, entity: &mut Inserter<'_>) {
                let ($($b,)*) = self;
                $($b.insert_into(entity);)*
            }

            #[inline(always)]
            fn never_exits(storage: &Storage, hooks: &Hooks) -> bool {
                true $(&& $B::never_exits(storage, hooks))*
            }

            fn reserve(storage: &mut Storage, additional: usize) {
                $($B::reserve(storage, additional);)*
            }

            fn list_sets(storage: &mut Storage, sets: &mut Vec<ComponentId>) -> Option<()> {
                $($B::list_sets(storage, sets)?;)*
                Some(())
            }

            #[inline(always)]
            unsafe fn fill_row(self, row: &mut Row<'_>) {
                let ($($b,)*) = self;
                // SAFETY: each field takes as many sets as it has listed, in the same order.
                $(unsafe { $b.fill_row(row) };)*
            }
        }
    };
}
for_tuples!(bundle_tuple);
