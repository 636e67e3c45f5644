//! What the tables need to know of each kind of replicated state.

use std::sync::Arc;

use ecs_core::{Entity, EntityKind, World};

use super::ids::Ids;
use crate::encoding::Reader;
use crate::error::{Malformed, Result};

/// In the order of their names, which both sides share.
pub(crate) type Columns = Arc<[Arc<dyn Column>]>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Component,
    Resource,
    Key,
    Links,
}

/// Is shown an entity and its cell, and replaces the contents of a buffer with the present value, or
/// with nothing if there is none.
pub(crate) type Encode<'a> = &'a dyn Fn(Entity, &[u8], &mut Vec<u8>) -> Result;

/// Is given the entities whose cells may have changed.
pub(crate) type Record<'a> = &'a mut dyn FnMut(&[Entity], Encode<'_>);

/// Follows one column of one world from capture to capture.
pub(crate) type Watcher = Box<dyn FnMut(&mut World, Record<'_>) + Send>;

/// A cell is an encoded value, or empty. The methods that change a world only queue commands.
pub(crate) trait Column: Send + Sync {
    fn role(&self) -> Role;

    fn register(&self, _: &mut World) {}

    fn watcher(&self) -> Watcher;

    /// Checks a value, and passes over it.
    fn skip(&self, form: u8, reader: &mut Reader<'_>) -> Result<(), Malformed>;

    /// What a value adds to the kind of a new entity.
    fn entity_kind(&self) -> EntityKind {
        EntityKind::default()
    }

    /// Gives up what `cell` no longer has and another entity may be about to get. All calls of this
    /// come before any `store`.
    fn release(&self, _: &mut World, _: Entity, _cell: &[u8], _: &mut Ids) {}

    /// Keeps the despawn of `leaving` from taking along entities that stay.
    fn isolate(&self, _: &mut World, _leaving: Entity, _: &Ids) {}

    fn store(&self, _: &mut World, _: Entity, cell: &[u8], _: &mut Ids) -> Result<(), Malformed>;
}
