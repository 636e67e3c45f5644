use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;

use super::graph::Cursor;
use super::kind::{Relation, Side};
use super::table::Table;
use crate::entity::Entity;

/// The targets or the sources of one entity, in the order in which they were linked. It knows its `len`
/// without counting.
#[must_use = "iterators are lazy"]
pub struct Linked<'w, R> {
    cursor: Cursor<'w>,
    table: Option<&'w Table>,
    relation: PhantomData<fn() -> R>,
}

impl<'w, R: Relation> Linked<'w, R> {
    /// `table` is that of `R`, if the world has one.
    #[inline(always)]
    pub(crate) fn new(table: Option<&'w Table>, entity: Entity, side: Side) -> Self {
        Self::within(table.map(|it| it.of(entity)), entity, side)
    }

    /// The list that an entity has in just this table.
    #[inline(always)]
    pub(super) fn within(table: Option<&'w Table>, entity: Entity, side: Side) -> Self {
        Self {
            cursor: table.map_or_else(Cursor::default, |it| it.graph.list(entity, side)),
            table,
            relation: PhantomData,
        }
    }

    /// Each entity with the value of its link.
    #[inline]
    pub fn with_values(
        self,
    ) -> impl DoubleEndedIterator<Item = (Entity, &'w R)> + ExactSizeIterator + use<'w, R> {
        let values = self.table.map_or(&[][..], |it| it.values.typed::<R>());
        self.cursor.map(|(link, entity)| {
            let value = values[link as usize].as_ref();
            (entity, value.expect("each link has a value"))
        })
    }
}

impl<R> Iterator for Linked<'_, R> {
    type Item = Entity;

    #[inline(always)]
    fn next(&mut self) -> Option<Entity> {
        self.cursor.next().map(|(_, entity)| entity)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.cursor.size_hint()
    }

    #[inline]
    fn fold<B, F: FnMut(B, Entity) -> B>(self, init: B, fold: F) -> B {
        self.cursor.entities().fold(init, fold)
    }

    fn count(self) -> usize {
        self.len()
    }
}

impl<R> DoubleEndedIterator for Linked<'_, R> {
    #[inline]
    fn next_back(&mut self) -> Option<Entity> {
        self.cursor.next_back().map(|(_, entity)| entity)
    }
}

impl<R> ExactSizeIterator for Linked<'_, R> {}
impl<R> FusedIterator for Linked<'_, R> {}

impl<R> Clone for Linked<'_, R> {
    fn clone(&self) -> Self {
        Self {
            cursor: self.cursor.clone(),
            ..*self
        }
    }
}

impl<R> fmt::Debug for Linked<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}
