//! The columns that hold an entity's children, or its targets in a relation.
//!
//! A cell is the list of them: a count, and for each link the target and the encoded value with its
//! length. So a link can be left out of a delta without a look at its type.

use std::collections::HashSet;

use ecs_core::{
    Commands, Entity, HasChildren, HasTarget, MaybeDisabled, Relation, RelationRules, World,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::column::{Column, Role, Watcher};
use super::ids::Ids;
use crate::encoding::{COMPACT, Codec, Reader, put, put_entity, put_number};
use crate::error::{Malformed, Result};

/// The hierarchy, or a relation.
pub(crate) trait LinkKind: Copy + Send + Sync + 'static {
    const RULES: RelationRules;

    fn register(self, _: &mut World) {}
    fn all_sources(self, world: &World) -> Vec<Entity>;
    fn targets(self, world: &World, source: Entity) -> Vec<Entity>;
    fn sources(self, world: &World, target: Entity) -> Vec<Entity>;
    fn encode(self, world: &World, source: Entity, target: Entity, out: &mut Vec<u8>) -> Result;
    fn check(self, value: &[u8]) -> Result<(), Malformed>;
    fn link(
        self,
        _: &mut Commands<'_>,
        ends: [Entity; 2],
        value: &[u8],
        _: &mut Ids,
    ) -> Result<(), Malformed>;
    fn unlink(self, commands: &mut Commands<'_>, ends: [Entity; 2]);
}

#[derive(Clone, Copy)]
pub(crate) struct Children;

impl LinkKind for Children {
    const RULES: RelationRules = {
        let mut rules = RelationRules::NONE;
        rules.despawn_targets = true;
        rules
    };

    fn all_sources(self, world: &World) -> Vec<Entity> {
        world
            .query::<Entity>()
            .when::<(HasChildren, MaybeDisabled)>()
            .iter()
            .collect()
    }

    fn targets(self, world: &World, parent: Entity) -> Vec<Entity> {
        world.hierarchy().children(parent).collect()
    }

    fn sources(self, world: &World, child: Entity) -> Vec<Entity> {
        world.hierarchy().parent(child).into_iter().collect()
    }

    fn encode(self, _: &World, _: Entity, _: Entity, _: &mut Vec<u8>) -> Result {
        Ok(())
    }

    fn check(self, value: &[u8]) -> Result<(), Malformed> {
        Reader(value).finish()
    }

    fn link(
        self,
        commands: &mut Commands<'_>,
        [parent, child]: [Entity; 2],
        _: &[u8],
        _: &mut Ids,
    ) -> Result<(), Malformed> {
        commands.set_parent(child, parent);
        Ok(())
    }

    fn unlink(self, commands: &mut Commands<'_>, [_, child]: [Entity; 2]) {
        commands.clear_parent(child);
    }
}

pub(crate) struct Targets<R>(pub Codec<R>);

impl<R> Clone for Targets<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Targets<R> {}

impl<R: Relation + Serialize + DeserializeOwned> LinkKind for Targets<R> {
    const RULES: RelationRules = R::RULES;

    fn register(self, world: &mut World) {
        world.register_relation::<R>();
    }

    fn all_sources(self, world: &World) -> Vec<Entity> {
        world
            .query::<Entity>()
            .when::<(HasTarget<R>, MaybeDisabled)>()
            .iter()
            .collect()
    }

    fn targets(self, world: &World, source: Entity) -> Vec<Entity> {
        world.relations().targets::<R>(source).collect()
    }

    fn sources(self, world: &World, target: Entity) -> Vec<Entity> {
        world.relations().sources::<R>(target).collect()
    }

    fn encode(self, world: &World, source: Entity, target: Entity, out: &mut Vec<u8>) -> Result {
        let value = world.relations().get(source, target);
        value.map_or(Ok(()), |value| self.0.encode(value, &[], out))
    }

    fn check(self, value: &[u8]) -> Result<(), Malformed> {
        self.0.decode(value, &mut |id| id).map(drop)
    }

    fn link(
        self,
        commands: &mut Commands<'_>,
        [source, target]: [Entity; 2],
        value: &[u8],
        ids: &mut Ids,
    ) -> Result<(), Malformed> {
        commands.link(
            source,
            self.0.decode(value, &mut |id| ids.resolve(id))?,
            target,
        );
        Ok(())
    }

    fn unlink(self, commands: &mut Commands<'_>, [source, target]: [Entity; 2]) {
        commands.unlink::<R>(source, target);
    }
}

/// The targets and values in a cell that has been checked.
pub(super) fn links_in(cell: &[u8]) -> impl Iterator<Item = (Entity, &[u8])> + Clone {
    let mut reader = Reader(cell.get(1..).unwrap_or_default());
    (0..reader.count().unwrap_or(0)).map_while(move |_| reader.read().ok())
}

/// Replaces the contents of `cell` with a list of links, or with nothing if there are none.
pub(super) fn put_links<'a>(
    cell: &mut Vec<u8>,
    links: impl Iterator<Item = (Entity, &'a [u8])> + Clone,
) {
    cell.clear();
    if let count @ 1.. = links.clone().count() {
        put(cell, &(COMPACT, count));
        links.for_each(|link| put_link(cell, link));
    }
}

fn put_link(cell: &mut Vec<u8>, (target, value): (Entity, &[u8])) {
    put_entity(cell, target);
    put_number(cell, value.len() as u64);
    cell.extend_from_slice(value);
}

pub(crate) struct Links<K>(pub K);

impl<K: LinkKind> Column for Links<K> {
    fn role(&self) -> Role {
        Role::Links
    }

    fn register(&self, world: &mut World) {
        self.0.register(world);
    }

    fn watcher(&self) -> Watcher {
        let (kind, mut sources) = (self.0, Vec::new());
        Box::new(move |world, record| {
            let mut entities = std::mem::replace(&mut sources, kind.all_sources(world));
            entities.retain(|former| sources.binary_search(former).is_err());
            entities.extend(&sources);
            record(&entities, &|source, _, cell| {
                let (targets, mut value) = (kind.targets(world, source), Vec::new());
                cell.clear();
                if !targets.is_empty() {
                    put(cell, &(COMPACT, targets.len()));
                }
                for target in targets {
                    kind.encode(world, source, target, &mut value)?;
                    put_link(cell, (target, &value));
                }
                Ok(())
            });
        })
    }

    fn skip(&self, _: u8, reader: &mut Reader<'_>) -> Result<(), Malformed> {
        (0..reader.count()?).try_for_each(|_| self.0.check(reader.read::<(Entity, &[u8])>()?.1))
    }

    /// A new link comes last. So to get the order right, this also takes away the links from the
    /// first that is out of place. Those to the replica's own entities stay.
    fn release(&self, world: &mut World, source: Entity, cell: &[u8], ids: &mut Ids) {
        let mut present = self.0.targets(world, source);
        present.retain(|&it| ids.is_replicated(it));
        let wanted = links_in(cell).filter_map(|(target, _)| ids.local(target));
        if K::RULES.symmetric {
            // Linking again would upset the order at the other end.
            let wanted: HashSet<_> = wanted.collect();
            present.retain(|it| !wanted.contains(it));
        } else {
            let mut wanted = wanted.peekable();
            present.retain(|it| wanted.next_if_eq(it).is_none());
        }
        for target in present {
            self.0.unlink(&mut world.commands(), [source, target]);
        }
    }

    fn isolate(&self, world: &mut World, leaving: Entity, ids: &Ids) {
        let RelationRules {
            symmetric,
            acyclic,
            despawn_targets,
            despawn_sources,
            ..
        } = K::RULES;
        let mut links = Vec::new();
        // The links of a despawned entity last until its hooks have run, and could close a cycle.
        if despawn_targets || acyclic || symmetric && despawn_sources {
            links.extend(
                self.0
                    .targets(world, leaving)
                    .into_iter()
                    .map(|it| [leaving, it]),
            );
        }
        if despawn_sources && !symmetric {
            links.extend(
                self.0
                    .sources(world, leaving)
                    .into_iter()
                    .map(|it| [it, leaving]),
            );
        }
        for ends in links
            .into_iter()
            .filter(|ends| ends.iter().any(|&it| ids.is_replicated(it)))
        {
            self.0.unlink(&mut world.commands(), ends);
        }
    }

    fn store(
        &self,
        world: &mut World,
        source: Entity,
        cell: &[u8],
        ids: &mut Ids,
    ) -> Result<(), Malformed> {
        for (target, value) in links_in(cell) {
            let target = ids.resolve(target);
            if world.is_alive(target) {
                self.0
                    .link(&mut world.commands(), [source, target], value, ids)?;
            }
        }
        Ok(())
    }
}
