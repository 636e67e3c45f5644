//! Parents and children, as linked lists of siblings.

use std::iter::successors;

use crate::entity::Entity;
use crate::error::{Error, Origin, Result};
use crate::storage::{Paged, SplitBits};
use crate::util::opaque_debug;

/// Which entity is whose parent. See [`World::set_parent`](crate::World::set_parent).
///
/// Nothing here recurses, and changing one link takes constant time, apart from the check for a
/// cycle. An entity that is gone, or was never linked, has no parent and no children.
///
/// An entity of the simulation looks the same to every system: its [view children](Self::view_children) are
/// not among its children or its descendants.
///
/// ```
/// # use ecs_core::{ChildOf, World};
/// let mut world = World::new();
/// let ship = world.spawn(());
/// let turret = world.spawn(ChildOf(ship));
/// let barrel = world.spawn(ChildOf(turret));
///
/// assert!(world.hierarchy().ancestors(barrel).eq([turret, ship]));
/// world.despawn(ship)?;
/// assert!(!world.is_alive(barrel));
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[derive(Default)]
pub struct Hierarchy {
    /// The entities that have a parent or a child.
    pub(super) linked: SplitBits,
    pub(super) nodes: Paged<Node>,
    /// The links whose child is a view entity. A parent from the simulation is a root there.
    pub(super) view: Option<Box<Hierarchy>>,
}

opaque_debug!(Hierarchy);

/// No entity has index 0.
const NOBODY: u32 = 0;

/// The children of a node form a doubly linked list of entity indices.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Node {
    version: u32,
    pub parent: u32,
    pub previous: u32,
    next: u32,
    first_child: u32,
    last_child: u32,
    children: u32,
    /// Despawned, and linked only so that exit hooks can still find their way around.
    doomed: bool,
}

/// The same as the default.
const UNLINKED: Node = Node {
    version: 0,
    parent: NOBODY,
    previous: NOBODY,
    next: NOBODY,
    first_child: NOBODY,
    last_child: NOBODY,
    children: 0,
    doomed: false,
};

impl Hierarchy {
    /// The entity's parent.
    #[inline]
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        let tree = self.of(entity);
        tree.entity_at(tree.node(entity).parent)
    }

    /// The entity's children, in their order.
    pub fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        successors(self.first_child(entity), |&child| self.next_sibling(child))
    }

    /// The [view entities](crate::Commands::spawn_view) whose parent it is, in their order.
    pub fn view_children(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let first = self.view.as_ref().and_then(|it| it.first_child(entity));
        successors(first, |&child| self.next_sibling(child))
    }

    /// How many children the entity has.
    pub fn child_count(&self, entity: Entity) -> usize {
        self.of(entity).node(entity).children as usize
    }

    /// The first of the entity's children.
    #[inline]
    pub fn first_child(&self, entity: Entity) -> Option<Entity> {
        let tree = self.of(entity);
        tree.entity_at(tree.node(entity).first_child)
    }

    /// The child of the same parent that comes after this one.
    #[inline]
    pub fn next_sibling(&self, entity: Entity) -> Option<Entity> {
        let tree = self.of(entity);
        tree.entity_at(tree.node(entity).next)
    }

    /// The entity's parent, that one's parent, and so on up to the root.
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        successors(self.parent(entity), |&ancestor| self.parent(ancestor))
    }

    /// Everything below the entity, depth first, each parent before its children.
    pub fn descendants(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        successors(self.first_child(entity), move |&current| {
            self.first_child(current)
                .or_else(|| self.after_subtree(current, entity))
        })
    }

    /// What a depth-first walk below `root` visits once it is done with `entity` and all below it.
    #[inline]
    pub(crate) fn after_subtree(&self, mut entity: Entity, root: Entity) -> Option<Entity> {
        while entity != root {
            match self.next_sibling(entity) {
                Some(sibling) => return Some(sibling),
                None => entity = self.parent(entity)?,
            }
        }
        None
    }

    /// The entity and everything below it that is not doomed, each child before its parent.
    pub(super) fn spared_children_first(&self, root: Entity) -> impl Iterator<Item = Entity> {
        let first_spared = |from: Option<Entity>| {
            successors(from, |&sibling| self.next_sibling(sibling)).find(|&it| !self.is_doomed(it))
        };
        let first_leaf =
            move |top| successors(Some(top), |&it| first_spared(self.first_child(it))).last();
        successors(first_leaf(root), move |&current| {
            if current == root {
                return None;
            }
            first_spared(self.next_sibling(current))
                .map_or_else(|| self.parent(current), first_leaf)
        })
    }

    /// The hierarchy that has an entity's parent and children.
    #[inline(always)]
    pub(super) fn of(&self, entity: Entity) -> &Self {
        match &self.view {
            Some(view) if entity.is_view() => view,
            _ => self,
        }
    }

    /// Like `of`. The methods that change links are for what this returns.
    #[inline(always)]
    pub(super) fn of_mut(&mut self, entity: Entity) -> &mut Self {
        match entity.is_view() {
            true => self.view.get_or_insert_default(),
            false => self,
        }
    }

    /// Whether it has a link here, not counting those in `view`.
    #[inline]
    pub(super) fn is_linked(&self, entity: Entity) -> bool {
        self.linked.contains(entity.index())
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.linked.shrink_to_fit();
        self.nodes.shrink_to_fit();
        self.view.iter_mut().for_each(|view| view.shrink_to_fit());
    }

    pub(super) fn is_doomed(&self, entity: Entity) -> bool {
        self.of(entity).node(entity).doomed
    }

    pub(super) fn doom(&mut self, entity: Entity) {
        if self.is_linked(entity) {
            self.node_mut(entity.index()).doomed = true;
        }
    }

    /// Makes `child` a child of `parent`: just before `before`, which is one already, or else last.
    pub(crate) fn link(&mut self, child: Entity, parent: Entity, before: Option<Entity>) -> Result {
        self.refuse_cycle(child, parent)?;
        if before == Some(child) || (before.is_none() && self.parent(child) == Some(parent)) {
            return Ok(());
        }
        self.unlink(child);
        for entity in [child, parent] {
            self.linked.insert(entity.index());
            self.node_mut(entity.index()).version = entity.version();
        }
        let (child, parent) = (child.index(), parent.index());
        let next = before.map_or(NOBODY, Entity::index);
        let previous = std::mem::replace(self.link_back_from(next, parent), child);
        *self.link_on_from(previous, parent) = child;
        self.node_mut(parent).children += 1;
        let node = self.node_mut(child);
        (node.parent, node.previous, node.next) = (parent, previous, next);
        Ok(())
    }

    fn refuse_cycle(&self, child: Entity, parent: Entity) -> Result {
        let upwards = || successors(Some(parent), |&entity| self.parent(entity));
        // A cycle cannot be longer than the child's subtree is large, so a small subtree cuts short
        // the walk up from a deep parent.
        let subtree = [child].into_iter().chain(self.descendants(child));
        let mut steps = upwards().zip(subtree);
        let Some(length) = steps.position(|(ancestor, _)| ancestor == child) else {
            return Ok(());
        };
        let mut chain: Vec<_> = upwards().take(length + 1).collect();
        chain.reverse();
        Err(Error::Cycle {
            chain,
            origin: Origin::NONE,
        })
    }

    /// Makes the entity a root.
    pub(super) fn unlink(&mut self, child: Entity) {
        let node = self.node(child);
        let (parent, previous, next) = (node.parent, node.previous, node.next);
        if parent == NOBODY {
            return;
        }
        *self.link_on_from(previous, parent) = next;
        *self.link_back_from(next, parent) = previous;
        self.node_mut(parent).children -= 1;
        let node = self.node_mut(child.index());
        (node.parent, node.previous, node.next) = (NOBODY, NOBODY, NOBODY);
        self.forget_if_alone(parent);
        self.forget_if_alone(child.index());
    }

    pub(super) fn unlink_children(&mut self, parent: Entity) {
        while let Some(child) = self.first_child(parent) {
            self.unlink(child);
        }
    }

    fn forget_if_alone(&mut self, index: u32) {
        let node = self.node_mut(index);
        if node.parent == NOBODY && node.children == 0 {
            *node = UNLINKED;
            self.linked.remove(index);
        }
    }

    /// The link to whatever follows `sibling`, or to the first child if that is nobody.
    fn link_on_from(&mut self, sibling: u32, parent: u32) -> &mut u32 {
        match sibling {
            NOBODY => &mut self.node_mut(parent).first_child,
            _ => &mut self.node_mut(sibling).next,
        }
    }

    /// The link to whatever precedes `sibling`, or to the last child if that is nobody.
    fn link_back_from(&mut self, sibling: u32, parent: u32) -> &mut u32 {
        match sibling {
            NOBODY => &mut self.node_mut(parent).last_child,
            _ => &mut self.node_mut(sibling).previous,
        }
    }

    #[inline]
    fn node_at(&self, index: u32) -> &Node {
        self.nodes.get(index).unwrap_or(&UNLINKED)
    }

    #[inline]
    fn node(&self, entity: Entity) -> &Node {
        let node = self.node_at(entity.index());
        if node.version == entity.version() {
            node
        } else {
            &UNLINKED
        }
    }

    #[inline]
    fn entity_at(&self, index: u32) -> Option<Entity> {
        (index != NOBODY).then(|| self.linked_entity(index))
    }

    #[inline]
    pub(super) fn linked_entity(&self, index: u32) -> Entity {
        Entity::from_parts(index, self.node_at(index).version)
    }

    fn node_mut(&mut self, index: u32) -> &mut Node {
        self.nodes.occupy(index)
    }
}

/// A [`Bundle`](crate::Bundle) that makes the entity the last child of another, as
/// [`set_parent`](crate::Commands::set_parent) does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChildOf(pub Entity);
