//! The links of one relation, and the rules for changing them.

use std::any::Any;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::column::Column;
use super::graph::Graph;
use super::kind::{RelationKind, Side};
use crate::entity::{Allocator, Entity};
use crate::error::{Error, Origin, Result};
use crate::storage::{AnyBox, SplitBits};

/// No method but `drop_spent` runs user code, so a change is never left half done.
pub(crate) struct Table {
    pub kind: Arc<RelationKind>,
    pub graph: Graph,
    /// By link number.
    pub values: Box<dyn Column>,
    /// The values of links that are gone.
    spent: Box<dyn Column>,
    /// The lists whose flag may be out of date.
    stale: Vec<(Entity, Side)>,
    /// The links whose source is a view entity.
    pub view: Option<Box<Table>>,
}

// Without these, no query could be passed to `catch_unwind`. Components are treated alike.
impl RefUnwindSafe for Table {}
impl UnwindSafe for Table {}

impl Table {
    pub fn new(kind: &Arc<RelationKind>) -> Self {
        Self {
            kind: kind.clone(),
            graph: Graph::new(kind.rules),
            values: (kind.new_column)(),
            spent: (kind.new_column)(),
            stale: Vec::new(),
            view: None,
        }
    }

    /// The table that has an entity's lists, and the links of which it is the source.
    #[inline(always)]
    pub fn of(&self, entity: Entity) -> &Self {
        match &self.view {
            Some(view) if entity.is_view() => view,
            _ => self,
        }
    }

    /// Like `of`. The methods that take an entity or a link are for what this returns.
    #[inline(always)]
    pub fn of_mut(&mut self, entity: Entity) -> &mut Self {
        match entity.is_view() {
            true => self.view_mut(),
            false => self,
        }
    }

    #[cold]
    fn view_mut(&mut self) -> &mut Self {
        (self.view).get_or_insert_with(|| Self::new(&self.kind).into())
    }

    /// Visits this table, and then that of the view.
    #[inline(always)]
    pub fn for_both(&mut self, mut visit: impl FnMut(&mut Self)) {
        let mut next = Some(self);
        while let Some(table) = next {
            visit(table);
            next = table.view.as_deref_mut();
        }
    }

    /// Refuses a link by which the simulation would depend on a view entity.
    #[cold]
    pub(super) fn allow_across(&self, [source, target]: [Entity; 2]) -> Result {
        let (name, rules) = (&self.kind.info.name, self.kind.rules);
        let why = if rules.symmetric {
            "it is `symmetric`; use a relation that is not"
        } else if target.is_view() {
            "the view entity must be the source; turn the link around"
        } else if rules.despawn_targets {
            "it has `despawn_targets`; use a relation without that"
        } else {
            return Ok(());
        };
        Err(Error::view_entity(format!(
            "the relation `{name}` cannot link {source} to {target}, of which only one is a view entity: {why}"
        )))
    }

    /// Finds or makes a link, and returns its number. The caller must store a value for it.
    #[inline]
    pub(super) fn link(
        &mut self,
        [source, target]: [Entity; 2],
        doomed: &SplitBits,
    ) -> Result<u32> {
        if let Some(link) = self.graph.find(source, target) {
            self.graph.mark(link);
            return Ok(link);
        }
        let rules = self.graph.rules;
        if source == target && (rules.symmetric || rules.acyclic)
            || rules.acyclic && self.graph.leads(target, source, doomed)
        {
            return Err(self.cycle(source, target));
        }
        for (entity, side) in [(source, Side::Targets), (target, Side::Sources)] {
            if rules.has_one(side) {
                self.unlink_all(entity, side);
            }
        }
        Ok(self.link_unchecked([source, target]))
    }

    /// Like `link`, for a new link that is known to keep the rules.
    #[inline]
    pub fn link_unchecked(&mut self, ends @ [source, target]: [Entity; 2]) -> u32 {
        let capacity = self.graph.capacity();
        let link = self.graph.insert(source, target);
        if self.graph.capacity() != capacity {
            self.values.resize(self.graph.capacity());
        }
        self.note_stale(ends);
        link
    }

    #[cold]
    fn cycle(&self, source: Entity, target: Entity) -> Error {
        Error::LinkCycle {
            relation: self.kind.info.name.to_string(),
            source,
            target,
            origin: Origin::NONE,
        }
    }

    #[inline]
    pub fn unlink(&mut self, link: u32) {
        self.note_stale(self.graph.ends(link));
        self.remove(link);
    }

    #[inline]
    pub fn unlink_all(&mut self, entity: Entity, side: Side) {
        while let Some((link, _)) = self.graph.list(entity, side).next() {
            self.unlink(link);
        }
    }

    /// Removes the links by which the entity's despawn would take along one that `is_spared`.
    pub fn unlink_dependants(&mut self, entity: Entity, is_spared: impl Fn(Entity) -> bool) {
        let rules = self.graph.rules;
        for &side in rules.sides().iter().filter(|&&side| rules.despawns(side)) {
            let spared = self
                .graph
                .list(entity, side)
                .filter(|&(_, it)| is_spared(it));
            Vec::from_iter(spared)
                .into_iter()
                .for_each(|(link, _)| self.unlink(link));
        }
    }

    /// Drops the links of an entity that `doom` has seen.
    #[inline]
    pub(super) fn forget(&mut self, entity: Entity) {
        for &side in self.graph.rules.sides() {
            while let Some((link, _)) = self.graph.list(entity, side).next() {
                self.remove(link);
            }
        }
    }

    #[inline]
    fn remove(&mut self, link: u32) {
        self.graph.remove(link);
        self.values.retire(link as usize, &mut *self.spent);
    }

    /// For an entity that has been despawned: adds those that must follow it to `dependants`. Its links
    /// stay until it is evicted, so that exit hooks can read them.
    #[inline]
    pub(super) fn doom(
        &mut self,
        entity: Entity,
        doomed: &SplitBits,
        dependants: &mut Vec<Entity>,
    ) {
        for &side in self.graph.rules.sides() {
            let others = self.graph.list(entity, side).entities();
            let others = others.filter(|it| !doomed.contains(it.index()));
            match self.graph.rules.despawns(side) {
                true => dependants.extend(others),
                false => self.stale.extend(others.map(|it| (it, side.opposite()))),
            }
        }
    }

    #[inline(always)]
    pub fn note_stale(&mut self, [source, target]: [Entity; 2]) {
        (self.stale).extend([(source, Side::Targets), (target, Side::Sources)]);
    }

    /// Tells `update` whether each list that has changed has a link to a living entity.
    #[inline]
    pub fn take_stale(
        &mut self,
        entities: &Allocator,
        any_doomed: bool,
        mut update: impl FnMut(Entity, Side, bool),
    ) {
        let mut is_view = false;
        self.for_both(|Self { stale, graph, .. }| {
            // A list may start with many links to the dead, and must be searched only once.
            if any_doomed {
                stale.retain(|&(it, _)| entities.is_alive(it));
                stale.sort_unstable();
                stale.dedup();
            }
            // The flags of the simulation's entities say nothing of the view's links.
            let is_flagged = |it: Entity| it.is_view() == is_view && entities.is_alive(it);
            for &(entity, side) in stale.iter().filter(|it| is_flagged(it.0)) {
                let mut others = graph.list(entity, side).entities();
                let is_linked = match any_doomed {
                    true => others.any(|it| entities.is_alive(it)),
                    false => others.len() > 0,
                };
                update(entity, side, is_linked);
            }
            stale.clear();
            is_view = true;
        });
    }

    #[inline]
    pub fn drop_spent(&mut self) {
        self.for_both(|table| table.spent.clear());
    }

    pub fn value(&self, link: u32) -> &dyn Any {
        (self.values.get(link as usize)).expect("each link has a value")
    }

    /// The value of a link, for writing.
    #[inline]
    pub fn value_mut<R: 'static>(&mut self, link: u32) -> &mut Option<R> {
        self.graph.mark(link);
        &mut self.values.typed_mut()[link as usize]
    }

    /// Stores the value of a link. Dropping what it returns drops the old one.
    pub fn replace_boxed(&mut self, link: u32, value: AnyBox) -> Box<dyn Column> {
        let mut holder = (self.kind.new_column)();
        holder.push_boxed(value);
        self.graph.mark(link);
        self.values.swap(link as usize, &mut *holder, 0, 1);
        holder
    }

    pub(super) fn shrink_to_fit(&mut self) {
        if self.graph.len() == 0 {
            *self = Self {
                view: self.view.take(),
                ..Self::new(&self.kind)
            };
        }
        self.view.iter_mut().for_each(|view| view.shrink_to_fit());
        self.graph.halves.shrink_to_fit();
        self.graph.lists.shrink_to_fit();
        self.graph.hashed.shrink_to_fit();
        self.values.shrink_to_fit();
        self.spent.shrink_to_fit();
        self.stale.shrink_to_fit();
    }
}
