use std::any::{Any, TypeId};
use std::borrow::Cow;

use super::World;
use crate::type_table::TypeMap;
use crate::util::opaque_debug;

/// What the outside tells the simulation: a key press, a stick position, a remote player's move.
///
/// Implement it with [the derive](macro@crate::Input). Each value that is
/// [queued](World::queue_input) reaches exactly one tick, the next one, however many ticks the frame
/// has.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an input type",
    note = "add `#[derive(Clone, Input)]` to its definition"
)]
pub trait Input: Clone + Send + Sync + 'static {
    /// The name by which errors and files know the type. Moving the type does not change it.
    fn name() -> Cow<'static, str>;
}

/// The input of one tick. Outside a tick it is empty.
#[derive(Default)]
pub struct Inputs {
    lists: TypeMap<Box<dyn List>>,
}

opaque_debug!(Inputs);

trait List: Any + Send + Sync {
    fn clear(&mut self);
}

impl<I: Input> List for Vec<I> {
    fn clear(&mut self) {
        Vec::clear(self);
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

    pub(super) fn push<I: Input>(&mut self, input: I) {
        let list = self
            .lists
            .get_or_insert(TypeId::of::<I>(), || Box::new(Vec::<I>::new()));
        let list = (&mut **list as &mut dyn Any).downcast_mut::<Vec<I>>();
        list.expect("lists are keyed by their type").push(input);
    }

    pub(crate) fn clear(&mut self) {
        self.lists.values.iter_mut().for_each(|list| list.clear());
    }
}

impl World {
    /// Queues input for the next tick.
    pub fn queue_input(&mut self, input: impl Input) {
        self.queue.inputs.push(input);
    }

    /// The input of the running tick, for a system that is a function on `&mut World`.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }
}
