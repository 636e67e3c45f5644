//! What relations mean, in plain lists.

use std::collections::{BTreeMap, BTreeSet};

use ecs_core::{Entity, RelationRules};

#[derive(Clone, Default)]
pub struct Model {
    pub alive: BTreeSet<Entity>,
    pub parents: BTreeMap<Entity, Entity>,
    pub relations: Vec<Links>,
}

#[derive(Clone)]
pub struct Links {
    pub rules: RelationRules,
    /// A source, a target and a value, in the order of linking.
    pub all: Vec<(Entity, Entity, u32)>,
}

impl Links {
    /// The targets of an entity, or its sources.
    pub fn of(&self, entity: Entity, forwards: bool) -> Vec<(Entity, u32)> {
        let far = |&(source, target, value): &(Entity, Entity, u32)| {
            let out = source == entity && (forwards || self.rules.symmetric);
            let back = target == entity && (!forwards || self.rules.symmetric);
            (out || back).then_some((if out { target } else { source }, value))
        };
        self.all.iter().filter_map(far).collect()
    }

    pub fn walk(&self, start: Entity, forwards: bool) -> Vec<Entity> {
        let (mut found, mut next) = (vec![start], 0);
        while let Some(&entity) = found.get(next) {
            next += 1;
            for (other, _) in self.of(entity, forwards) {
                if !found.contains(&other) {
                    found.push(other);
                }
            }
        }
        found.split_off(1)
    }

    fn position(&self, a: Entity, b: Entity) -> Option<usize> {
        let joins = |s, t| (s, t) == (a, b) || self.rules.symmetric && (t, s) == (a, b);
        self.all.iter().position(|&(s, t, _)| joins(s, t))
    }

    /// Returns whether it is allowed.
    pub fn link(&mut self, source: Entity, target: Entity, value: u32) -> bool {
        let rules = self.rules;
        if let Some(position) = self.position(source, target) {
            self.all[position].2 = value;
            return true;
        }
        if source == target && (rules.symmetric || rules.acyclic)
            || rules.acyclic && self.walk(target, true).contains(&source)
        {
            return false;
        }
        if rules.one_target {
            self.unlink_all(source, true);
        }
        if rules.one_source {
            self.unlink_all(target, false);
        }
        self.all.push((source, target, value));
        true
    }

    pub fn unlink(&mut self, source: Entity, target: Entity) -> Option<u32> {
        Some(self.all.remove(self.position(source, target)?).2)
    }

    pub fn unlink_all(&mut self, entity: Entity, forwards: bool) {
        for (other, _) in self.of(entity, forwards) {
            match forwards {
                true => self.unlink(entity, other),
                false => self.unlink(other, entity),
            };
        }
    }
}

impl Model {
    pub fn set_parent(&mut self, child: Entity, parent: Entity) {
        let mut upwards = std::iter::successors(Some(parent), |it| self.parents.get(it).copied());
        if upwards.all(|it| it != child) {
            self.parents.insert(child, parent);
        }
    }

    pub fn despawn(&mut self, entity: Entity) {
        if !self.alive.remove(&entity) {
            return;
        }
        self.parents.remove(&entity);
        let children = self.parents.iter().filter(|it| *it.1 == entity);
        let mut dependants: Vec<_> = children.map(|it| *it.0).collect();
        for links in &mut self.relations {
            let rules = links.rules;
            for (forwards, despawns) in [
                (true, rules.despawn_targets),
                (false, rules.despawn_sources),
            ] {
                dependants.extend(
                    links
                        .of(entity, forwards)
                        .iter()
                        .filter(|_| despawns)
                        .map(|it| it.0),
                );
            }
            links
                .all
                .retain(|&(source, target, _)| source != entity && target != entity);
        }
        dependants.into_iter().for_each(|it| self.despawn(it));
    }
}
