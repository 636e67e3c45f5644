//! Input, which waits for the next tick.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::sync::Arc;

use crate::owner::Owner;
use crate::storage::{AnyBox, Description, TypeInfo};
use crate::type_table::TypeMap;
use crate::util::opaque_debug;

/// What the outside tells the simulation: a key press, a stick position, a remote player's move.
///
/// Implement it with [the derive](macro@crate::Input). Each value that is
/// [queued](crate::World::queue_input) reaches exactly one tick, the next one, however many ticks the frame
/// has.
///
/// ```
/// use ecs_core::{Input, World};
///
/// #[derive(Input, Clone)]
/// struct Fire;
///
/// let mut world = World::new();
/// world.add_system(|world: &mut World| {
///     for Fire in world.inputs().get::<Fire>().to_vec() {
///         world.spawn(());
///     }
/// })?;
/// world.queue_input(Fire);
/// world.update(0.1)?;
/// assert_eq!((world.time().tick, world.len()), (6, 1));
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an input type",
    note = "add `#[derive(Clone, Input)]` to its definition"
)]
pub trait Input: Clone + Send + Sync + 'static {
    /// The name by which errors and files know the type. Moving the type does not change it.
    fn name() -> Cow<'static, str>;

    #[doc(hidden)]
    fn describe() -> Description<Self> {
        Description::default()
    }
}

/// The input of one tick. Outside a tick it is empty.
#[derive(Default)]
pub struct Inputs {
    lists: TypeMap<Box<dyn InputList>>,
}

opaque_debug!(Inputs);

/// A `Vec` of one input type.
pub(crate) trait InputList: Any + Send + Sync {
    fn input_type(&self) -> TypeId;
    fn empty_like(&self) -> Box<dyn InputList>;
    fn clear(&mut self);
    fn copy_from(&mut self, source: &dyn Any);
    fn info(&self) -> Arc<TypeInfo>;
    fn values(&self) -> Vec<&dyn Any>;
    fn push_any(&mut self, input: AnyBox);
}

impl<I: Input> InputList for Vec<I> {
    fn input_type(&self) -> TypeId {
        TypeId::of::<I>()
    }

    fn empty_like(&self) -> Box<dyn InputList> {
        Box::new(Self::new())
    }

    fn clear(&mut self) {
        Vec::clear(self);
    }

    fn copy_from(&mut self, source: &dyn Any) {
        let source = source.downcast_ref();
        self.clone_from(source.expect("lists are keyed by their type"));
    }

    fn info(&self) -> Arc<TypeInfo> {
        I::describe().finish(I::name())
    }

    fn values(&self) -> Vec<&dyn Any> {
        self.iter().map(|input| input as &dyn Any).collect()
    }

    fn push_any(&mut self, input: AnyBox) {
        self.extend(input.downcast().ok().map(|input| *input));
    }
}

impl Inputs {
    /// The values of one type, in the order in which they were queued.
    #[inline]
    pub fn get<I: Input>(&self) -> &[I] {
        let list = self.lists.get(TypeId::of::<I>());
        list.and_then(|list| (&**list as &dyn Any).downcast_ref::<Vec<I>>())
            .map_or(&[], Vec::as_slice)
    }

    pub(crate) fn push<I: Input>(&mut self, input: I) {
        self.list::<I>().push(input);
    }

    pub(crate) fn list<I: Input>(&mut self) -> &mut Vec<I> {
        let empty = || Box::new(Vec::<I>::new()) as _;
        let list: &mut dyn Any = &mut **self.lists.get_or_insert(TypeId::of::<I>(), empty);
        list.downcast_mut().expect("lists are keyed by their type")
    }

    pub(crate) fn lists(&self) -> impl Iterator<Item = &dyn InputList> {
        self.lists.values.iter().map(|list| &**list)
    }

    pub(crate) fn list_like(&mut self, other: &dyn InputList) -> &mut dyn InputList {
        let empty = || other.empty_like();
        &mut **self.lists.get_or_insert(other.input_type(), empty)
    }

    /// Takes the other's input, and gives it this one's. Both go on knowing every type.
    pub(crate) fn swap(&mut self, other: &mut Self) {
        std::mem::swap(self, other);
        other.lists().for_each(|list| _ = self.list_like(list));
        self.lists().for_each(|list| _ = other.list_like(list));
    }

    pub(crate) fn clear(&mut self) {
        self.lists.values.iter_mut().for_each(|list| list.clear());
    }
}

impl Owner for Inputs {
    type Contents<'a> = &'a [Box<dyn InputList>];

    fn copy_from(&mut self, source: &Self) {
        self.clear();
        for list in source.contents() {
            self.list_like(&**list).copy_from(&**list);
        }
    }

    fn contents(&self) -> Self::Contents<'_> {
        let Self { lists } = self;
        &lists.values
    }
}
