//! Spawning entities that know one another. Each gets its id before any gets its components.

use std::sync::Arc;

use ecs_core::{Bundle, ChildOf, Commands, Entity, Inserter};

use crate::aspect::Aspect;
use crate::link::{Link, Targets};

/// The entities of one instance of one aspect, each before its children.
pub(crate) struct Tree<'a>(pub(crate) Vec<Node<'a>>);

pub(crate) struct Node<'a> {
    pub aspect: &'a Aspect,
    pub entity: Entity,
    /// The position of its parent in the tree.
    parent: Option<usize>,
    /// That parent, and the key by which it knows this child.
    #[cfg(feature = "files")]
    pub role: Option<crate::files::Role>,
}

impl<'a> Tree<'a> {
    /// Spawns the descendants of `root`, with no components so far.
    pub(crate) fn reserve(aspect: &'a Aspect, root: Entity, commands: &mut Commands<'_>) -> Self {
        let mut nodes = vec![Node {
            aspect,
            entity: root,
            parent: None,
            #[cfg(feature = "files")]
            role: None,
        }];
        let mut path = vec![(0, aspect.0.children.iter().enumerate())];
        while let Some((parent, siblings)) = path.last_mut() {
            let (parent, Some((_position, child))) = (*parent, siblings.next()) else {
                path.pop();
                continue;
            };
            let (holder, aspect) = (&nodes[parent], &child.aspect);
            let node = Node {
                aspect,
                entity: Self::spawn_child(holder.entity, aspect, commands),
                parent: Some(parent),
                #[cfg(feature = "files")]
                role: (holder.aspect.0.baseline.as_ref())
                    .and_then(|it| it.key_of_child(_position))
                    .or(child.birth.name.as_ref())
                    .map(|key| (holder.entity, key.clone())),
            };
            path.push((nodes.len(), aspect.0.children.iter().enumerate()));
            nodes.push(node);
        }
        Self(nodes)
    }

    /// A child with no components so far. That of a view entity is one too.
    pub(crate) fn spawn_child(
        parent: Entity,
        aspect: &Aspect,
        commands: &mut Commands<'_>,
    ) -> Entity {
        match parent.is_view() {
            true => commands.spawn_view(ChildOf(parent)),
            false => commands.spawn((ChildOf(parent), aspect.0.entity_kind)),
        }
    }

    /// Where the links of one of its entities lead. `outside` is the parent of the root.
    pub(crate) fn targets(&self, position: usize, outside: Option<Entity>) -> Targets {
        let follow = |link: &Link| {
            let mut line = std::iter::successors(Some(position), |&it| self.0[it].parent);
            let Some(start) = link.up.map_or(Some(0), |up| line.nth(up)) else {
                return outside;
            };
            Some(self.0[start + self.0[start].aspect.descendant(&link.names)?].entity)
        };
        Targets::of(self.0[position].aspect.own_links(), follow)
    }

    /// Gives one of its entities the links of relations that its aspect has.
    pub(crate) fn link(&self, position: usize, targets: &Targets, commands: &mut Commands<'_>) {
        let Node { aspect, entity, .. } = self.0[position];
        (aspect.bonds()).for_each(|bond| bond.queue(entity, targets, commands));
    }

    /// Gives one of its entities the components and the links of its aspect.
    pub(crate) fn fill(&self, position: usize, targets: Targets, commands: &mut Commands<'_>) {
        self.link(position, &targets, commands);
        let node = &self.0[position];
        commands.insert(node.entity, Filled(node, Arc::new(targets)));
    }
}

struct Filled<'a>(&'a Node<'a>, Arc<Targets>);

impl Bundle for Filled<'_> {
    fn insert_into(self, entity: &mut Inserter<'_>) {
        let Self(node, targets) = self;
        #[cfg(feature = "files")]
        if let Some(provenance) = crate::files::Provenance::of(node.aspect.0.baseline.clone()) {
            entity.insert(provenance.tied(node.role.clone(), Targets::clone(&targets)));
        }
        for slot in node.aspect.slots() {
            slot.bind(&targets).as_ref().unwrap_or(slot).stamp(entity);
        }
    }
}
