//! All relations of a world.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use super::info::RelationInfo;
use super::kind::{Relation, RelationKind, Side};
use super::linked::Linked;
use super::table::Table;
use crate::entity::Entity;
use crate::error::Result;
use crate::storage::{SplitBits, Storage};
use crate::type_table::TypeMap;
use crate::util::sort_by_name;

/// Reads the links of every [`Relation`](trait@Relation). A world gives it through
/// [`relations`](crate::World::relations), and a system has `cx.relations`.
///
/// An entity that is gone has no links. Nothing here recurses. An entity of the simulation looks the same to
/// every system: its [view sources](Self::view_sources) are not among its sources.
///
/// ```
/// use ecs_core::{LinkTo, Relation, World};
///
/// #[derive(Relation)]
/// struct Likes(f32);
///
/// let mut world = World::new();
/// let (tea, rain) = (world.spawn(()), world.spawn(()));
/// let ada = world.spawn((LinkTo(Likes(0.9), tea), LinkTo(Likes(0.2), rain)));
///
/// let relations = world.relations();
/// assert!(relations.targets::<Likes>(ada).eq([tea, rain]));
/// assert!(relations.sources::<Likes>(tea).eq([ada]));
/// assert_eq!(relations.get::<Likes>(ada, rain).unwrap().0, 0.2);
/// ```
#[derive(Default)]
pub struct Relations {
    /// In the order of first use, on which nothing may depend.
    pub(super) tables: TypeMap<Table, 32>,
    /// At least the entities that have a link.
    pub(super) related: SplitBits,
    /// Despawned, and linked only so that exit hooks can still find their way around.
    doomed: SplitBits,
    doomed_count: usize,
}

impl Relations {
    /// What the entity is linked to, in the order in which the links were made.
    #[inline]
    pub fn targets<R: Relation>(&self, source: Entity) -> Linked<'_, R> {
        Linked::new(self.table::<R>(), source, Side::Targets)
    }

    /// What is linked to the entity, in the order in which the links were made.
    #[inline]
    pub fn sources<R: Relation>(&self, target: Entity) -> Linked<'_, R> {
        Linked::new(self.table::<R>(), target, Side::Sources)
    }

    /// The [view entities](crate::Commands::spawn_view) that are linked to the entity, in the order in which
    /// the links were made.
    pub fn view_sources<R: Relation>(&self, target: Entity) -> Linked<'_, R> {
        let table = self.table::<R>().and_then(|it| it.view.as_deref());
        Linked::within(table, target, Side::Sources)
    }

    /// The first of the entity's targets, which with `one_target` is the only one.
    #[inline]
    pub fn target<R: Relation>(&self, source: Entity) -> Option<Entity> {
        self.targets::<R>(source).next()
    }

    /// The first of the entity's sources, which with `one_source` is the only one.
    #[inline]
    pub fn source<R: Relation>(&self, target: Entity) -> Option<Entity> {
        self.sources::<R>(target).next()
    }

    /// Whether there is a link from `source` to `target`, in constant time.
    #[inline]
    pub fn contains<R: Relation>(&self, source: Entity, target: Entity) -> bool {
        (self.table::<R>()).is_some_and(|it| it.of(source).graph.find(source, target).is_some())
    }

    /// The value of the link from `source` to `target`, in constant time.
    #[inline]
    pub fn get<R: Relation>(&self, source: Entity, target: Entity) -> Option<&R> {
        let table = self.table::<R>()?.of(source);
        table.values.typed()[table.graph.find(source, target)? as usize].as_ref()
    }

    /// The entity's targets, then theirs, and so on, breadth first. Each comes once, and the entity
    /// itself never does.
    #[inline]
    pub fn walk_targets<R: Relation>(&self, source: Entity) -> impl Iterator<Item = Entity> {
        self.walk(self.table::<R>(), source, Side::Targets)
    }

    /// Like [`walk_targets`](Self::walk_targets), against the direction of the links.
    #[inline]
    pub fn walk_sources<R: Relation>(&self, target: Entity) -> impl Iterator<Item = Entity> {
        self.walk(self.table::<R>(), target, Side::Sources)
    }

    /// Every relation that this world has met, sorted by name.
    pub fn all(&self) -> Vec<RelationInfo<'_>> {
        let mut all: Vec<_> = self.tables().iter().map(RelationInfo).collect();
        sort_by_name(&mut all, |it| it.name());
        all
    }

    #[inline]
    fn walk<'w>(
        &self,
        table: Option<&'w Table>,
        start: Entity,
        side: Side,
    ) -> impl Iterator<Item = Entity> + use<'w> {
        let (mut walk, mut found) = match table {
            Some(table) if start.is_view() => (None, walk_across(table, start, side).into_iter()),
            _ => (
                table.map(|it| it.graph.walk(start, side)),
                Default::default(),
            ),
        };
        std::iter::from_fn(move || walk.as_mut().map_or_else(|| found.next(), Iterator::next))
    }
}

impl Relations {
    #[inline(always)]
    pub(crate) fn table<R: Relation>(&self) -> Option<&Table> {
        self.tables.get(TypeId::of::<R>())
    }

    #[inline(always)]
    pub(crate) fn number(&self, relation: TypeId) -> Option<usize> {
        self.tables.position(relation)
    }

    #[inline(always)]
    pub(crate) fn tables(&self) -> &[Table] {
        &self.tables.values
    }

    #[inline(always)]
    pub(crate) fn tables_mut(&mut self) -> &mut [Table] {
        &mut self.tables.values
    }

    /// Returns the number of the relation's table.
    #[inline]
    pub(crate) fn register(&mut self, kind: &Arc<RelationKind>, storage: &mut Storage) -> usize {
        self.tables.position_or_insert(kind.info.rust_type(), || {
            kind.register_flags(storage);
            Table::new(kind)
        })
    }

    /// As `Table::link`, in the table `of` the source. Both ends must be spared.
    #[inline]
    pub(crate) fn link(&mut self, table: usize, ends: [Entity; 2]) -> Result<u32> {
        self.note_related(ends);
        let table = &mut self.tables.values[table];
        if ends[0].is_view() != ends[1].is_view() {
            table.allow_across(ends)?;
        }
        table.of_mut(ends[0]).link(ends, &self.doomed)
    }

    #[inline(always)]
    pub(crate) fn note_related(&mut self, ends: [Entity; 2]) {
        for entity in ends {
            self.related.insert(entity.index());
        }
    }

    /// False only if the entity has no link.
    #[inline(always)]
    pub(crate) fn may_have_links(&self, entity: Entity) -> bool {
        !self.tables().is_empty() && self.related.contains(entity.index())
    }

    /// `may_have_links`, for the 64 entities in a word.
    #[inline]
    pub(crate) fn word(&self, word: usize) -> u64 {
        self.related.word(word)
    }

    #[inline]
    pub(crate) fn is_doomed(&self, entity: Entity) -> bool {
        self.any_doomed() && self.doomed.contains(entity.index())
    }

    #[inline]
    pub(crate) fn any_doomed(&self) -> bool {
        self.doomed_count > 0
    }

    /// The entity must not be doomed yet.
    #[inline]
    pub(crate) fn doom(&mut self, entity: Entity) {
        if self.may_have_links(entity) {
            self.doomed.insert(entity.index());
            self.doomed_count += 1;
        }
    }

    /// Who must be despawned with a doomed entity, in ascending index. Some may come twice.
    pub(crate) fn list_dependants(&mut self, entity: Entity, dependants: &mut Vec<Entity>) {
        for table in &mut self.tables.values {
            table.for_both(|it| it.doom(entity, &self.doomed, dependants));
        }
        dependants.sort_unstable();
    }

    /// Drops the links of an entity that is being evicted. After a panic it can be called again.
    #[inline(never)]
    pub(crate) fn forget(&mut self, entity: Entity) {
        for table in &mut self.tables.values {
            table.for_both(|it| it.forget(entity));
            table.drop_spent();
        }
        self.related.remove(entity.index());
        self.doomed_count -= usize::from(self.doomed.remove(entity.index()));
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.tables_mut().iter_mut().for_each(Table::shrink_to_fit);
        self.related.shrink_to_fit();
        self.doomed.shrink_to_fit();
    }
}

impl fmt::Debug for Relations {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.all()).finish()
    }
}

/// A walk from a view entity, which may lead on into the simulation's table.
#[cold]
fn walk_across(table: &Table, start: Entity, side: Side) -> Vec<Entity> {
    let (mut found, mut seen, mut next) = (vec![start], SplitBits::default(), 0);
    seen.insert(start.index());
    while let Some(&entity) = found.get(next) {
        let others = table.of(entity).graph.list(entity, side).entities();
        found.extend(others.filter(|it| seen.insert(it.index())));
        next += 1;
    }
    found.split_off(1)
}
