//! The hierarchy and keys against a model, which applies each change at once and in order.

use std::collections::{BTreeMap, BTreeSet};

use ecs_core::prelude::*;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::support::{under_both_ids, world_with};

#[derive(Component)]
struct Node;

#[derive(Clone, Copy, Debug)]
enum Change {
    Spawn(Option<Entity>),
    SetParent(Entity, Entity),
    MoveBefore(Entity, Entity),
    ClearParent(Entity),
    Despawn(Entity),
    DespawnKeepingChildren(Entity),
    SetKey(Entity, &'static str),
    ClearKey(Entity),
}

#[derive(Resource)]
struct Model {
    rng: Pcg32,
    /// Has an entry for each living entity.
    children: BTreeMap<Entity, Vec<Entity>>,
    keys: BTreeMap<Entity, &'static str>,
    /// The dead ones too.
    spawned: Vec<Entity>,
    /// Those that have had `enter` and no `exit`.
    entered: BTreeSet<Entity>,
    /// How many more changes hooks may make in this flush.
    hook_budget: usize,
}

const KEYS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];

impl Model {
    fn below(&mut self, bound: usize) -> usize {
        self.rng.next_u32() as usize % bound
    }

    fn is_alive(&self, entity: Entity) -> bool {
        self.children.contains_key(&entity)
    }

    fn pick(&mut self) -> Option<Entity> {
        let living = Vec::from_iter(self.children.keys().copied());
        let position = self.rng.next_u32() as usize;
        let among = if self.below(8) == 0 {
            &self.spawned
        } else {
            &living
        };
        among.get(position % among.len().max(1)).copied()
    }

    fn choose(&mut self) -> Change {
        let (Some(a), Some(b)) = (self.pick(), self.pick()) else {
            return Change::Spawn(None);
        };
        match self.below(20) {
            0 => Change::Spawn(None),
            1..6 if self.is_alive(a) => Change::Spawn(Some(a)),
            1..10 => Change::SetParent(a, b),
            10..13 => Change::MoveBefore(a, b),
            13 => Change::ClearParent(a),
            14 => Change::Despawn(a),
            15 => Change::DespawnKeepingChildren(a),
            16 => Change::ClearKey(a),
            _ => Change::SetKey(a, KEYS[self.below(KEYS.len())]),
        }
    }

    fn parent(&self, child: Entity) -> Option<Entity> {
        let mut families = self.children.iter();
        families.find_map(|(&parent, children)| children.contains(&child).then_some(parent))
    }

    fn subtree(&self, root: Entity) -> Vec<Entity> {
        let below = self.children[&root].iter().flat_map(|&it| self.subtree(it));
        [root].into_iter().chain(below).collect()
    }

    fn unlink(&mut self, child: Entity) {
        for children in self.children.values_mut() {
            children.retain(|&it| it != child);
        }
    }

    fn link(&mut self, child: Entity, parent: Entity, before: Option<Entity>) -> Option<()> {
        if !self.is_alive(child) || !self.is_alive(parent) || self.subtree(child).contains(&parent)
        {
            return None;
        }
        if before != Some(child) && (before.is_some() || self.parent(child) != Some(parent)) {
            self.unlink(child);
            let children = self.children.get_mut(&parent)?;
            let place = children.iter().position(|&it| Some(it) == before);
            children.insert(place.unwrap_or(children.len()), child);
        }
        Some(())
    }

    fn admit(&mut self, entity: Entity, parent: Option<Entity>) {
        self.spawned.push(entity);
        self.children.insert(entity, Vec::new());
        parent.and_then(|parent| self.link(entity, parent, None));
    }

    fn holder(&self, key: &str) -> Option<Entity> {
        self.keys
            .iter()
            .find(|(_, it)| **it == key)
            .map(|(id, _)| *id)
    }

    /// `None` if the change is refused. Spawns go through `admit`.
    fn apply(&mut self, change: Change) -> Option<()> {
        let alive = |entity| self.is_alive(entity).then_some(entity);
        match change {
            Change::Spawn(_) => {}
            Change::SetParent(child, parent) => self.link(child, parent, None)?,
            Change::MoveBefore(a, b) => self.link(a, self.parent(b)?, Some(b))?,
            Change::ClearParent(child) => self.unlink(alive(child)?),
            Change::Despawn(root) => {
                self.unlink(alive(root)?);
                for entity in self.subtree(root) {
                    self.children.remove(&entity);
                    self.keys.remove(&entity);
                }
            }
            Change::DespawnKeepingChildren(parent) => {
                self.children.get_mut(&parent)?.clear();
                self.apply(Change::Despawn(parent))?;
            }
            Change::SetKey(entity, key) => {
                alive(entity).filter(|&it| self.holder(key).is_none_or(|holder| holder == it))?;
                self.keys.insert(entity, key);
            }
            Change::ClearKey(entity) => _ = self.keys.remove(&alive(entity)?),
        }
        Some(())
    }

    fn queue_something(&mut self, commands: &mut Commands) {
        let change = self.choose();
        let accepted = self.apply(change).is_some();
        match change {
            Change::Spawn(parent) => {
                self.admit(commands.spawn((Node, parent.map(ChildOf))), parent)
            }
            Change::SetParent(child, parent) => commands.set_parent(child, parent),
            Change::MoveBefore(entity, sibling) => commands.move_before(entity, sibling),
            Change::ClearParent(child) => commands.clear_parent(child),
            Change::Despawn(root) => commands.despawn(root),
            Change::DespawnKeepingChildren(parent) => commands.despawn_keeping_children(parent),
            // A duplicate is let through if its holder is despawned later in the same flush.
            Change::SetKey(..) if !accepted => {}
            Change::SetKey(entity, key) => commands.set_key(entity, key),
            Change::ClearKey(entity) => commands.clear_key(entity),
        }
    }
}

/// Queues changes in its update and in its hooks.
#[derive(System)]
#[filter(nodes: Entity if Node, enter = enter, exit = exit)]
#[resource(model: &mut Model)]
struct Meddle;

impl Meddle {
    fn enter(&mut self, entity: Entity, cx: &mut Context<Self>) {
        assert!(cx.res.model.entered.insert(entity));
        Self::meddle(entity, cx);
    }

    fn exit(&mut self, entity: Entity, cx: &mut Context<Self>) {
        assert!(cx.res.model.entered.remove(&entity));
        Self::meddle(entity, cx);
    }

    fn meddle(entity: Entity, cx: &mut Context<Self>) {
        let links = cx.hierarchy;
        if let Some(parent) = links.parent(entity) {
            assert!(links.children(parent).any(|child| child == entity));
        }
        assert!(
            links
                .children(entity)
                .all(|it| links.parent(it) == Some(entity))
        );
        if cx.res.model.hook_budget > 0 {
            cx.res.model.hook_budget -= 1;
            cx.res.model.queue_something(&mut cx.commands);
        }
    }
}

impl Behavior for Meddle {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.res.model.hook_budget = 4;
        for _ in 0..cx.res.model.below(12) {
            cx.res.model.queue_something(&mut cx.commands);
        }
    }
}

fn model(world: &mut World) -> &mut Model {
    world.resource_mut().unwrap()
}

fn change_at_once(world: &mut World) {
    let change = model(world).choose();
    let accepted = model(world).apply(change).is_some();
    model(world).hook_budget = if matches!(change, Change::Spawn(_)) {
        0
    } else {
        3
    };
    let outcome = match change {
        Change::Spawn(parent) => {
            let entity = world.spawn((Node, parent.map(ChildOf)));
            return model(world).admit(entity, parent);
        }
        Change::SetParent(child, parent) => world.set_parent(child, parent),
        Change::MoveBefore(entity, sibling) => world.move_before(entity, sibling),
        Change::ClearParent(child) => world.clear_parent(child),
        Change::Despawn(root) => world.despawn(root),
        Change::DespawnKeepingChildren(parent) => world.despawn_keeping_children(parent),
        Change::SetKey(entity, key) => world.set_key(entity, key).map(drop),
        Change::ClearKey(entity) => world.clear_key(entity),
    };
    assert_eq!(outcome.is_ok(), accepted, "{change:?}: {outcome:?}");
}

fn compare(world: &mut World) {
    let mut walked = Vec::new();
    let mut nodes = world.query_mut::<Entity>().unwrap();
    nodes.each_parents_first(|entity, parent| walked.push((entity, parent)));

    let (model, links) = (world.resource::<Model>().unwrap(), world.hierarchy());
    let roots = model
        .children
        .keys()
        .filter(|&&it| model.parent(it).is_none());
    let expected = roots.flat_map(|&root| model.subtree(root));
    assert_eq!(
        walked,
        Vec::from_iter(expected.map(|it| (it, model.parent(it))))
    );
    assert!(model.entered.iter().eq(model.children.keys()));
    for &entity in &model.spawned {
        let children = model.children.get(&entity).map_or(&[][..], Vec::as_slice);
        assert_eq!(world.is_alive(entity), model.is_alive(entity));
        assert_eq!(Vec::from_iter(links.children(entity)), children);
        assert_eq!(links.child_count(entity), children.len());
        assert_eq!(
            links.parent(entity).is_some(),
            walked.iter().any(|row| row.0 == entity && row.1.is_some())
        );
        assert_eq!(world.keys().of(entity), model.keys.get(&entity).copied());
    }
    assert_eq!(
        KEYS.map(|key| world.keys().find(key)),
        KEYS.map(|key| model.holder(key))
    );
}

#[test]
fn links_and_keys_follow_the_model() {
    let mut despawned = 0;
    for (seed, ids) in under_both_ids(0..40) {
        let mut world = world_with(ids);
        world.insert_resource(Model {
            rng: Pcg32::seed_from_u64(seed),
            children: BTreeMap::new(),
            keys: BTreeMap::new(),
            spawned: Vec::new(),
            entered: BTreeSet::new(),
            hook_budget: 0,
        });
        world.add_system(Meddle).unwrap();
        for _ in 0..100 {
            if model(&mut world).below(2) == 0 {
                change_at_once(&mut world);
            } else if let Err(error) = world.tick() {
                use ecs_core::Error::{Cycle, NoParent};
                assert!(
                    error
                        .iter()
                        .all(|it| matches!(it, Cycle { .. } | NoParent { .. })),
                    "{error}"
                );
            }
            compare(&mut world);
        }
        despawned += model(&mut world).spawned.len() - world.len();
    }
    assert!(despawned > 1350);
}
