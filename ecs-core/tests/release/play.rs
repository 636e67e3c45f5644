//! One world, the stages that it goes through, and what is looked at along the way.

use ecs_core::prelude::*;

use crate::components::*;
use crate::dice::{Dice, mix};
use crate::hooks::Hooks;
use crate::trace::{self, Aspect, note, outcome};
use crate::{bulk, commands, frames, single, state, systems};

type Action = fn(&mut Play);

pub struct Stage {
    pub name: &'static str,
    /// How many actions it takes, in a small world and in a large one.
    steps: [usize; 2],
    actions: &'static [Action],
}

const fn stage(name: &'static str, steps: [usize; 2], actions: &'static [Action]) -> Stage {
    Stage {
        name,
        steps,
        actions,
    }
}

const CHANGES: &[Action] = &[
    single::act,
    single::link,
    single::by_name,
    commands::act,
    bulk::act,
    frames::signal,
    frames::visit,
    frames::use_resources,
];

pub const STAGES: &[Stage] = &[
    stage("single", [100, 40], &[single::act]),
    stage("commands", [80, 30], &[commands::act]),
    stage("bulk", [80, 50], &[bulk::act]),
    stage("links", [60, 30], &[single::link]),
    stage("by-name", [30, 15], &[single::by_name]),
    stage("events", [30, 10], &[frames::signal]),
    stage(
        "frames",
        [40, 12],
        &[frames::advance, frames::visit, single::act, bulk::act],
    ),
    stage(
        "systems",
        [40, 8],
        &[
            frames::switch_systems,
            frames::use_resources,
            frames::advance,
        ],
    ),
    stage("mixed", [80, 30], CHANGES),
    stage("merge", [10, 6], &[state::merge]),
    stage("snapshots", [3, 1], &[state::restore]),
    stage("history", [2, 1], &[state::rewind]),
    stage("saves", [3, 1], &[state::load]),
    stage("clear", [3, 1], &[bulk::clear]),
];

pub fn new_world(hooks: Hooks, threads: usize) -> World {
    let mut world = World::new();
    world.set_threads(threads).unwrap();
    // The order in which types are first used must not show, so it differs with the threads.
    if threads > 1 {
        KINDS
            .iter()
            .rev()
            .for_each(|kind| (kind.register)(&mut world));
    }
    single::define_age(&mut world, true);
    world.insert_resource(Score(0));
    world.insert_resource(Fate {
        dice: Dice(0),
        fuel: 0,
        last: Entity::DANGLING,
    });
    systems::add_to(&mut world).unwrap();
    for (_, system) in hooks.systems() {
        world.add_system(system).unwrap();
    }
    world
}

pub struct Play {
    pub world: World,
    pub dice: Dice,
    pub hooks: Hooks,
    /// About how many entities there should be.
    pub size: usize,
    /// Entities that were changed lately, alive or not.
    pub recent: Vec<Entity>,
    /// Off after a restore, which may keep the values that it replaces as spare memory.
    pub counts_drops: bool,
    /// The entities as of the start of the action.
    known: Vec<Entity>,
}

impl Play {
    pub fn new(hooks: Hooks, size: usize, seed: u64, threads: usize) -> Self {
        Self {
            world: new_world(hooks, threads),
            dice: Dice(mix(mix(seed, hooks as u64 * 100), size as u64)),
            hooks,
            size,
            recent: vec![Entity::DANGLING],
            counts_drops: true,
            known: Vec::new(),
        }
    }

    pub fn is_large(&self) -> bool {
        self.size > 1000
    }

    pub fn run(&mut self, stage: &Stage) {
        while self.world.len() < self.size {
            bulk::spawn(self, self.size / 12);
        }
        for _ in 0..stage.steps[usize::from(self.is_large())] {
            self.step(stage.actions);
            self.thin_out();
        }
        self.settle();
        self.look();
        note(Aspect::Checksum, "checksum", self.world.checksum().unwrap());
    }

    pub fn wander(&mut self, steps: usize) {
        (0..steps).for_each(|_| self.step(CHANGES));
    }

    fn step(&mut self, actions: &[Action]) {
        self.known.clear();
        self.world
            .query::<Entity>()
            .iter()
            .for_each(|entity| self.known.push(entity));
        note(Aspect::Ids, "living", (self.world.len(), &self.known));
        let fuel = self.dice.pick(&[0, 3, 12, 30]);
        let fate = self.world.resource_mut::<Fate>().unwrap();
        (fate.fuel, fate.dice) = (fuel, self.dice.fork());

        // Each call has one route for an empty queue, and another for a busy one.
        if self.dice.one_in(4) {
            commands::queue_few(self);
        }
        self.dice.pick(actions)(self);

        let entity = self.any_entity();
        self.look_at(entity);
        if self.dice.one_in(3) {
            self.settle();
        }
    }

    /// Keeps a small world small.
    fn thin_out(&mut self) {
        if self.world.len() > self.size + self.size / 4 + 100 {
            let Self { world, dice, .. } = self;
            let mut doomed = Vec::from_iter(world.query::<Entity>());
            doomed.retain(|_| dice.below(world.len()) >= self.size);
            for &entity in &doomed {
                self.look_at(entity);
            }
            self.world
                .apply(|commands| doomed.iter().for_each(|&entity| commands.despawn(entity)));
        }
    }

    /// Flushes, after which every value that was replaced, removed or cancelled has been dropped.
    pub fn settle(&mut self) {
        outcome("flush", self.world.flush());
        let mut dropped = trace::take_dropped();
        dropped.sort_unstable();
        if self.counts_drops {
            note(Aspect::Drops, "dropped", dropped);
        }
    }

    /// Mostly a living one.
    pub fn any_entity(&mut self) -> Entity {
        match self.dice.below(12) {
            0..=3 => self
                .dice
                .pick(&self.recent[self.recent.len().saturating_sub(3)..]),
            4 => self.dice.pick(&self.recent),
            _ if self.known.is_empty() => Entity::DANGLING,
            _ => self.dice.pick(&self.known),
        }
    }

    /// Neighbours or scattered ones, in some order, at times with a stranger or a repeat.
    pub fn some_entities(&mut self) -> Vec<Entity> {
        let Self { dice, known, .. } = self;
        let count = dice.pick(&[2, 20, 70, 200, self.size / 6]);
        let from = &known[dice.below(known.len() / 2 + 1) * dice.below(3)..];
        let mut some = Vec::from_iter(
            from.iter()
                .copied()
                .step_by(dice.pick(&[1, 1, 2, 9]))
                .take(count),
        );
        match dice.below(4) {
            0 => some.reverse(),
            1 => (1..some.len()).for_each(|last| some.swap(last, dice.below(last + 1))),
            _ => {}
        }
        if !some.is_empty() && dice.one_in(5) {
            some.push(dice.pick(&some));
        }
        if dice.one_in(5) {
            some.insert(dice.below(some.len() + 1), self.any_entity());
        }
        some
    }

    fn look_at(&self, entity: Entity) {
        let world = &self.world;
        let components = world.components_of(entity);
        let names = components
            .as_ref()
            .map(|all| Vec::from_iter(all.iter().map(|info| info.name())));
        let values = Vec::from_iter(KINDS[..6].iter().map(|kind| (kind.get)(world, entity)));
        note(
            Aspect::Values,
            "entity",
            (entity, world.is_alive(entity), names, values),
        );
        let above = Vec::from_iter(world.hierarchy().ancestors(entity));
        let below = Vec::from_iter(world.hierarchy().descendants(entity));
        note(
            Aspect::Values,
            "links",
            (above, below, world.keys().of(entity)),
        );
    }

    pub fn look(&self) {
        let world = &self.world;
        for kind in KINDS {
            note(Aspect::Loops, "rows", (kind.rows)(world));
        }
        let joined = world
            .query::<(Entity, &A, Option<&B>)>()
            .when::<(Or<(Heat, Mark)>, Not<Tag>)>();
        let joined = joined
            .iter()
            .map(|(entity, a, b)| (entity, a.0, b.map(B::value)));
        note(Aspect::Loops, "joined", Vec::from_iter(joined));
        note(
            Aspect::Loops,
            "sprites",
            Vec::from_iter(world.query::<Entity>().when::<Sprite>()),
        );
        note(Aspect::Values, "find", world.keys().find("key 3"));
    }
}
