//! The owner of all links, and the changes that can be made to them.

use std::any::TypeId;

use super::family::Family;
use super::hierarchy::Hierarchy;
use super::keys::{Key, Keys};
use super::relations::{Relations, Side};
use crate::entity::{Allocator, Entity};
use crate::error::{Error, Origin, Result};

pub(crate) enum LinkChange {
    /// A child, and its parent.
    Parent(Entity, Entity),
    /// An entity, and the sibling that is to follow it.
    Before(Entity, Entity),
    NoParent(Entity),
    NoChildren(Entity),
    Key(Entity, Key),
    NoKey(Entity),
    /// The entity has been killed; this takes its subtree along.
    Despawn(Entity),
}

impl LinkChange {
    /// The entity that is changed, and the one that it is linked with, or else the same again.
    pub fn entities(&self) -> [Entity; 2] {
        match *self {
            Self::Parent(a, b) | Self::Before(a, b) => [a, b],
            Self::NoParent(it)
            | Self::NoChildren(it)
            | Self::Key(it, _)
            | Self::NoKey(it)
            | Self::Despawn(it) => [it; 2],
        }
    }

    /// An entity that the change needs, and that is not alive.
    pub fn first_dead(&self, entities: &Allocator) -> Option<Entity> {
        let dead = self
            .entities()
            .into_iter()
            .find(|&it| !entities.is_alive(it));
        dead.filter(|_| !matches!(self, Self::Despawn(_)))
    }
}

#[derive(Default)]
pub(crate) struct Links {
    pub(super) hierarchy: Hierarchy,
    pub(super) keys: Keys,
    pub(super) relations: Relations,
    /// The entities whose `Family` flags may be out of date.
    pub(super) stale: Vec<Entity>,
    /// Kept only for its memory.
    pub(super) dependants: Vec<Entity>,
}

impl Links {
    /// No key and no entity may come twice in `named`.
    pub fn new(hierarchy: Hierarchy, named: &[(Entity, String)], generated: u64) -> Self {
        let mut keys = Keys::default();
        for (entity, key) in named {
            keys.assign(*entity, key.as_str().into());
        }
        keys.generated = generated;
        Self {
            hierarchy,
            keys,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn hierarchy(&self) -> &Hierarchy {
        &self.hierarchy
    }

    #[inline(always)]
    pub fn keys(&self) -> &Keys {
        &self.keys
    }

    #[inline(always)]
    pub fn relations(&self) -> &Relations {
        &self.relations
    }

    #[inline(always)]
    pub fn relations_mut(&mut self) -> &mut Relations {
        &mut self.relations
    }

    /// Whether a despawn has been applied to an entity that has links, and it is not evicted yet.
    #[inline]
    pub fn is_doomed(&self, entity: Entity) -> bool {
        self.relations.is_doomed(entity) || self.hierarchy.is_doomed(entity)
    }

    /// Whether despawning the entity concerns others, and so has to be a `LinkChange`.
    #[inline(always)]
    pub fn has_relatives(&self, entity: Entity) -> bool {
        self.hierarchy.is_linked(entity)
            || self.relations.may_have_links(entity)
            || self.hierarchy.view.is_some() && self.has_view_relatives(entity)
    }

    #[cold]
    fn has_view_relatives(&self, entity: Entity) -> bool {
        (self.hierarchy.view.as_ref()).is_some_and(|it| it.is_linked(entity))
    }

    /// The view entities that the despawn of these entities of the simulation takes along first.
    pub fn view_dependants(&self, entities: &[Entity]) -> Vec<Entity> {
        let mut dependants = Vec::new();
        if self.hierarchy.view.is_some() {
            dependants.extend(
                entities
                    .iter()
                    .flat_map(|&it| self.hierarchy.view_children(it)),
            );
        }
        let tables = self
            .relations
            .tables()
            .iter()
            .filter_map(|it| it.view.as_deref());
        for graph in tables
            .map(|it| &it.graph)
            .filter(|it| it.rules.despawn_sources)
        {
            dependants.extend(
                entities
                    .iter()
                    .flat_map(|&it| graph.list(it, Side::Sources).entities()),
            );
        }
        dependants
    }

    /// The entities, of the 64 in this word, that have a link or a key for `forget` to drop.
    #[inline]
    pub fn word(&self, word: usize) -> u64 {
        let view = self
            .hierarchy
            .view
            .as_ref()
            .map_or(0, |it| it.linked.word(word));
        self.hierarchy.linked.word(word)
            | view
            | self.keys.named.word(word)
            | self.relations.word(word)
    }

    /// Drops the links of an entity that is being evicted.
    #[inline]
    pub fn forget(&mut self, entity: Entity) {
        if self.hierarchy.is_linked(entity) || entity.is_view() {
            self.hierarchy.of_mut(entity).unlink(entity);
        }
        self.keys.release(entity);
        if self.relations.may_have_links(entity) {
            self.relations.forget(entity);
        }
    }

    /// Whatever a despawn takes along is killed, and added to `despawned`. `has_flags` is
    /// `Family::has_flags`.
    pub fn apply(
        &mut self,
        change: LinkChange,
        has_flags: bool,
        entities: &mut Allocator,
        despawned: &mut Vec<Entity>,
    ) -> Result {
        use LinkChange::{Before, Despawn, NoChildren, NoKey, NoParent, Parent};
        if has_flags {
            self.note_family_of(&change);
        }
        let Self {
            hierarchy,
            keys,
            relations,
            ..
        } = self;
        let is_doomed = |it| relations.is_doomed(it) || hierarchy.is_doomed(it);
        match change {
            // An earlier despawn in the list has taken one of them along.
            Parent(a, b) | Before(a, b) if is_doomed(a) || is_doomed(b) => {
                log::warn!("{a} was not linked with {b}, because an ancestor was despawned first");
            }
            NoParent(it) | NoChildren(it) | Despawn(it) if is_doomed(it) => {}
            Parent(child, parent) if parent.is_view() && !child.is_view() => {
                return Err(Error::view_entity(format!(
                    "{child} belongs to the simulation, so the view entity {parent} cannot be its parent; \
                     spawn it with `spawn_view` too, or make it the parent"
                )));
            }
            Before(entity, sibling) if entity.is_view() != sibling.is_view() => {
                return Err(Error::view_entity(format!(
                    "{entity} cannot come before {sibling}, because only one of them is a view entity, and \
                     those have an order of their own; use `set_parent`"
                )));
            }
            LinkChange::Key(entity, Key { text, .. }) if entity.is_view() => {
                return Err(Error::view_entity(format!(
                    "the view entity {entity} cannot have the key `{text}`, because keys belong to the \
                     simulation; find it by a `#[component(index)]`"
                )));
            }
            Parent(child, parent) => hierarchy.of_mut(child).link(child, parent, None)?,
            Before(entity, sibling) => {
                let orphan = Error::NoParent {
                    entity: sibling,
                    origin: Origin::NONE,
                };
                let parent = hierarchy.parent(sibling).ok_or(orphan)?;
                hierarchy
                    .of_mut(entity)
                    .link(entity, parent, Some(sibling))?;
            }
            NoParent(child) => hierarchy.of_mut(child).unlink(child),
            NoChildren(parent) => hierarchy.of_mut(parent).unlink_children(parent),
            LinkChange::Key(entity, _) if !entities.is_alive(entity) => {}
            LinkChange::Key(entity, Key { text, is_prefix }) => {
                let key = match is_prefix {
                    true => keys.generate(&text),
                    false => text,
                };
                let is_other = |&holder: &Entity| holder != entity && entities.is_alive(holder);
                if let Some(holder) = keys.find(&key).filter(is_other) {
                    let key = key.to_string();
                    return Err(Error::DuplicateKey {
                        key,
                        holder,
                        origin: Origin::NONE,
                    });
                }
                keys.assign(entity, key);
            }
            NoKey(entity) => keys.release(entity),
            Despawn(root) => self.despawn(root, has_flags, entities, despawned),
        }
        Ok(())
    }

    /// Adds the subtree, each child before its parent. Then, for each entity that has been added, the
    /// subtrees of those that its relations take along.
    fn despawn(
        &mut self,
        root: Entity,
        has_flags: bool,
        entities: &mut Allocator,
        despawned: &mut Vec<Entity>,
    ) {
        let mut next = despawned.len();
        self.despawn_subtree(root, entities, despawned);
        if !self.relations.any_doomed() {
            return;
        }
        let mut dependants = std::mem::take(&mut self.dependants);
        while let Some(&entity) = despawned.get(next) {
            next += 1;
            if self.relations.may_have_links(entity) {
                self.relations.list_dependants(entity, &mut dependants);
            }
            for dependant in dependants.drain(..) {
                if !self.relations.is_doomed(dependant) {
                    if has_flags {
                        self.stale.extend(self.hierarchy.parent(dependant));
                    }
                    self.despawn_subtree(dependant, entities, despawned);
                }
            }
        }
        self.dependants = dependants;
    }

    #[inline]
    fn despawn_subtree(
        &mut self,
        root: Entity,
        entities: &mut Allocator,
        despawned: &mut Vec<Entity>,
    ) {
        let start = despawned.len();
        let tree = self.hierarchy.of(root);
        match tree.is_linked(root) {
            true => despawned.extend(tree.spared_children_first(root)),
            false => despawned.push(root),
        }
        if let Some(view) = self.hierarchy.view.as_ref().filter(|_| !root.is_view()) {
            for position in start..despawned.len() {
                let children = view
                    .children(despawned[position])
                    .filter(|&it| !view.is_doomed(it));
                despawned.extend(children.flat_map(|it| view.spared_children_first(it)));
            }
        }
        for &entity in &despawned[start..] {
            entities.kill(entity);
            self.hierarchy.of_mut(entity).doom(entity);
            self.relations.doom(entity);
        }
    }

    /// Notes whose `Family` flags a change that is about to be applied may affect.
    fn note_family_of(&mut self, change: &LinkChange) {
        use LinkChange::{Before, Despawn, Key, NoChildren, NoKey, NoParent, Parent};
        let Self {
            hierarchy, stale, ..
        } = self;
        match *change {
            Parent(child, parent) => {
                stale.extend([child, parent].into_iter().chain(hierarchy.parent(child)))
            }
            // A sibling's parent has a child already.
            Before(it, _) | NoParent(it) | Despawn(it) => {
                stale.extend([it].into_iter().chain(hierarchy.parent(it)))
            }
            NoChildren(parent) => stale.extend(hierarchy.children(parent).chain([parent])),
            Key(..) | NoKey(_) => {}
        }
    }

    pub fn note_stale(&mut self, entities: Vec<Entity>) {
        self.stale.extend(entities);
    }

    /// Tells `update` the key and the right state of each flag that may be out of date.
    pub fn take_stale(
        &mut self,
        entities: &Allocator,
        mut update: impl FnMut(TypeId, Entity, bool),
    ) {
        // A parent may have many doomed children, and must be searched only once.
        self.stale.sort_unstable();
        self.stale.dedup();
        for entity in self.stale.drain(..).filter(|&it| entities.is_alive(it)) {
            for family in Family::BOTH {
                update(
                    family.flag_key(),
                    entity,
                    self.hierarchy.has(family, entity),
                );
            }
        }
        let any_doomed = self.relations.any_doomed();
        for table in self.relations.tables_mut() {
            let keys = table.kind.flag_keys;
            table.take_stale(entities, any_doomed, |entity, side, is_linked| {
                update(keys[side as usize], entity, is_linked);
            });
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.hierarchy.shrink_to_fit();
        self.keys.named.shrink_to_fit();
        self.keys.by_index.shrink_to_fit();
        self.keys.by_name.shrink_to_fit();
        self.relations.shrink_to_fit();
        self.stale.shrink_to_fit();
        self.dependants.shrink_to_fit();
    }
}
