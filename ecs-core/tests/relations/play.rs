//! Random play against the model, with restores, loads and panics.

use std::cell::Cell;
use std::collections::BTreeSet;

use ecs_core::prelude::*;
use ecs_core::{
    Encoding, HasChildren, HasParent, HasSource, HasTarget, Ids, LinkFrom, LinkTo, Relation,
    Snapshot,
};
use serde::{Deserialize, Serialize};

use crate::model::{Links, Model};
use crate::support::*;

thread_local! {
    /// How many calls into user code are left before one panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
    /// How many values exist.
    static VALUES: Cell<isize> = const { Cell::new(0) };
}

fn burn() {
    let left = FUSE.get();
    FUSE.set(left.and_then(|it| it.checked_sub(1)));
    if left == Some(0) {
        // Unlike `panic!`, this prints nothing.
        std::panic::resume_unwind(Box::new(()));
    }
}

#[derive(Serialize, Deserialize)]
#[serde(from = "u32")]
#[serde(into = "u32")]
struct Value(u32);

impl From<u32> for Value {
    fn from(number: u32) -> Self {
        VALUES.set(VALUES.get() + 1);
        Self(number)
    }
}

impl From<Value> for u32 {
    fn from(value: Value) -> Self {
        value.0
    }
}

impl Clone for Value {
    fn clone(&self) -> Self {
        burn();
        self.0.into()
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        VALUES.set(VALUES.get() - 1);
        burn();
    }
}

trait Kind: Relation {
    fn new(number: u32) -> Self;
    fn number(&self) -> u32;
}

/// The calls of one relation.
struct Calls {
    register: fn(&mut World) -> Links,
    link: fn(&mut World, Entity, u32, Entity) -> bool,
    unlink: fn(&mut World, Entity, Entity) -> Option<u32>,
    queue: fn(&mut Commands, Change),
    spawn: fn(&mut Commands, Entity, u32, bool) -> Entity,
    check: fn(&World, &Model, &Links, Entity),
}

#[derive(Clone, Copy)]
enum Change {
    Link(Entity, u32, Entity),
    Unlink(Entity, Entity),
    UnlinkAll(Entity, bool),
}

const fn calls<R: Kind>() -> Calls {
    Calls {
        register: |world| {
            world.register_relation::<R>();
            let info = world.relations().all().into_iter().find(|it| it.is::<R>());
            let (rules, all) = (info.unwrap().rules(), Vec::new());
            Links { rules, all }
        },
        link: |world, a, value, b| world.relations_mut().link(a, R::new(value), b).is_ok(),
        unlink: |world, a, b| Some(world.relations_mut().unlink::<R>(a, b)?.number()),
        queue: |commands, change| match change {
            Change::Link(a, value, b) => commands.link(a, R::new(value), b),
            Change::Unlink(a, b) => commands.unlink::<R>(a, b),
            Change::UnlinkAll(it, true) => commands.unlink_targets::<R>(it),
            Change::UnlinkAll(it, false) => commands.unlink_sources::<R>(it),
        },
        spawn: |commands, other, value, forwards| match forwards {
            true => commands.spawn(LinkTo(R::new(value), other)),
            false => commands.spawn(LinkFrom(R::new(value), other)),
        },
        check: check::<R>,
    }
}

fn check<R: Kind>(world: &World, model: &Model, links: &Links, start: Entity) {
    let (relations, mut linked) = (world.relations(), [Vec::new(), Vec::new()]);
    for &entity in &model.alive {
        let lists = [
            relations.targets::<R>(entity),
            relations.sources::<R>(entity),
        ];
        for (side, list) in lists.into_iter().enumerate() {
            let expected = links.of(entity, side == 0);
            assert!(list.clone().rev().eq(expected.iter().rev().map(|it| it.0)));
            let found = list.with_values().map(|(it, value)| (it, value.number()));
            assert_eq!(Vec::from_iter(found), expected, "{} of {entity}", R::name());
            linked[side].extend(expected.first().map(|_| entity));
        }
        let is_target = links.of(start, true).iter().any(|it| it.0 == entity);
        assert_eq!(relations.contains::<R>(start, entity), is_target);
    }
    for &(source, target, value) in &links.all {
        assert_eq!(relations.get(source, target).map(R::number), Some(value));
    }
    assert_eq!(
        [
            matching::<HasTarget<R>>(world),
            matching::<HasSource<R>>(world)
        ],
        linked
    );
    assert!(
        relations
            .walk_targets::<R>(start)
            .eq(links.walk(start, true))
    );
    assert!(
        relations
            .walk_sources::<R>(start)
            .eq(links.walk(start, false))
    );
}

macro_rules! kinds {
    ($($Name:ident: $($option:ident),*;)*) => {
        $(
            #[derive(Relation, Clone, Serialize, Deserialize)]
            #[relation(save, $($option),*)]
            struct $Name(Value);

            impl Kind for $Name {
                fn new(number: u32) -> Self {
                    Self(number.into())
                }

                fn number(&self) -> u32 {
                    self.0.0
                }
            }
        )*

        const KINDS: &[Calls] = &[$(calls::<$Name>()),*];
    };
}

kinds! {
    Many: no_interior_mutability;
    Mutual: symmetric, no_interior_mutability;
    Needs: acyclic;
    Aims: one_target, no_interior_mutability;
    Holds: one_source, acyclic, despawn_targets, no_interior_mutability;
    Bound: symmetric, one_source, despawn_sources;
    Feeds: despawn_sources;
}

/// Counts who has entered. Being outside the simulation, it gets hooks for a restore too.
#[derive(System, Default)]
#[system(step = Render, transient)]
#[filter(first: Entity if HasTarget<Aims> & !HasSource<Holds>, enter = enter_first, exit = exit_first)]
#[filter(second: Entity if HasParent | !HasChildren & HasTarget<Mutual>, enter = enter_second, exit = exit_second)]
struct Census([BTreeSet<Entity>; 2]);

impl Behavior for Census {}

impl Census {
    fn cross(&mut self, filter: usize, entity: Entity, enters: bool) {
        let members = &mut self.0[filter];
        assert!(if enters {
            members.insert(entity)
        } else {
            members.remove(&entity)
        });
        burn();
    }

    fn enter_first(&mut self, entity: Entity, _: &mut Context<Self>) {
        self.cross(0, entity, true);
    }

    fn exit_first(&mut self, entity: Entity, _: &mut Context<Self>) {
        self.cross(0, entity, false);
    }

    fn enter_second(&mut self, entity: Entity, _: &mut Context<Self>) {
        self.cross(1, entity, true);
    }

    fn exit_second(&mut self, entity: Entity, _: &mut Context<Self>) {
        self.cross(1, entity, false);
    }
}

struct Game {
    world: World,
    model: Model,
    kept: Vec<(Snapshot, Model, [u64; 2])>,
    dice: u64,
    /// The relations that it plays with. With few, lists grow long.
    kinds: std::ops::Range<usize>,
}

impl Game {
    fn roll(&mut self, sides: usize) -> usize {
        self.dice = self
            .dice
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (self.dice >> 33) as usize % sides
    }

    fn entity(&mut self) -> Entity {
        let position = self.roll(self.model.alive.len());
        *self.model.alive.iter().nth(position).unwrap()
    }

    fn kind(&mut self) -> usize {
        self.kinds.start + self.roll(self.kinds.len())
    }

    /// Runs `body`, sometimes with a panic in it, and lets the world finish. `None` after a panic.
    fn risk<T>(&mut self, body: impl FnOnce(&mut World) -> T) -> Option<T> {
        FUSE.set((self.roll(3) == 0).then(|| self.roll(4) as u32));
        let mut outcome = None;
        let has_panicked = panics(|| outcome = Some(body(&mut self.world)));
        assert!(!has_panicked || FUSE.get().is_none());
        FUSE.set(None);
        _ = self.world.flush();
        outcome
    }

    fn queue_one(&mut self) {
        let (a, b, kind, value) = (
            self.entity(),
            self.entity(),
            self.kind(),
            self.roll(99) as u32,
        );
        let (choice, forwards) = (self.roll(40), self.roll(2) == 0);
        let (model, commands) = (&mut self.model, &mut self.world.commands());
        let links = &mut model.relations[kind];
        match choice {
            0 if model.alive.len() > 12 => {
                model.despawn(a);
                commands.despawn(a);
            }
            1 | 2 => {
                let new = (KINDS[kind].spawn)(commands, a, value, forwards);
                model.alive.insert(new);
                let [source, target] = if forwards { [new, a] } else { [a, new] };
                links.link(source, target, value);
            }
            3 => {
                model.set_parent(a, b);
                commands.set_parent(a, b);
            }
            4 => {
                model.parents.remove(&a);
                commands.clear_parent(a);
            }
            5 => {
                links.unlink_all(a, forwards);
                (KINDS[kind].queue)(commands, Change::UnlinkAll(a, forwards));
            }
            6..14 => {
                links.unlink(a, b);
                (KINDS[kind].queue)(commands, Change::Unlink(a, b));
            }
            _ => {
                links.link(a, b, value);
                (KINDS[kind].queue)(commands, Change::Link(a, value, b));
            }
        }
    }

    fn populate(&mut self) {
        while self.model.alive.len() < 16 {
            self.model.alive.insert(self.world.spawn(Health(0)));
        }
    }

    fn sums(&mut self) -> [u64; 2] {
        [
            self.world.checksum().unwrap(),
            self.world.fingerprint().unwrap(),
        ]
    }

    fn step(&mut self) {
        self.populate();
        let (a, b, kind) = (self.entity(), self.entity(), self.kind());
        match self.roll(13) {
            0 => {
                let sums = self.sums();
                if let Some(snapshot) = self.risk(World::snapshot) {
                    self.kept
                        .push((snapshot.unwrap(), self.model.clone(), sums));
                }
            }
            1 if !self.kept.is_empty() => self.restore(),
            6 => self.save_and_load(),
            2 => {
                let allowed = self.model.relations[kind].link(a, b, 7);
                let outcome = self.risk(|world| (KINDS[kind].link)(world, a, 7, b));
                assert!(outcome.is_none_or(|it| it == allowed));
            }
            3 => {
                let value = self.model.relations[kind].unlink(a, b);
                let outcome = self.risk(|world| (KINDS[kind].unlink)(world, a, b));
                assert!(outcome.is_none_or(|it| it == value));
            }
            4 => {
                self.model.despawn(a);
                self.risk(|world| world.despawn(a).unwrap());
            }
            5 => {
                self.model.set_parent(a, b);
                self.risk(|world| world.set_parent(a, b));
                self.world.shrink_to_fit();
            }
            _ => {
                for _ in 0..self.roll(60) {
                    self.populate_queued();
                    self.queue_one();
                }
                self.risk(World::flush);
            }
        }
    }

    fn populate_queued(&mut self) {
        if self.model.alive.is_empty() {
            self.model.alive.insert(self.world.commands().spawn(()));
        }
    }

    fn restore(&mut self) {
        let position = self.roll(self.kept.len());
        let (snapshot, model, sums) = self.kept.swap_remove(position);
        if self.roll(4) == 0 {
            self.world = new_world().0;
        }
        // A panic leaves the world either as it was or as it is to be.
        let before = self.sums();
        if self
            .risk(|world| world.restore(&snapshot).unwrap())
            .is_none()
        {
            assert!([before, sums].contains(&self.sums()));
            self.world.restore(&snapshot).unwrap();
        }
        assert_eq!(self.sums(), sums);
        self.model = model.clone();
        self.kept.push((snapshot, model, sums));
    }

    fn save_and_load(&mut self) {
        let encoding = [Encoding::Binary, Encoding::Text][self.roll(2)];
        let (sums, save) = (self.sums(), self.world.save(encoding).unwrap());
        if self.roll(2) == 0 {
            self.world = new_world().0;
        }
        self.world.load(&save).unwrap();
        assert_eq!(self.sums(), sums);
        assert_eq!(
            self.world.save(encoding).unwrap().as_bytes(),
            save.as_bytes()
        );
    }

    fn check(&mut self) {
        self.populate();
        let start = self.entity();
        let Self { world, model, .. } = self;
        assert_eq!(matching::<()>(world), Vec::from_iter(model.alive.clone()));
        assert_eq!(world.len(), model.alive.len());
        for kind in self.kinds.clone() {
            (KINDS[kind].check)(world, model, &model.relations[kind], start);
        }
        assert!(matching::<HasParent>(world).iter().eq(model.parents.keys()));
        assert!(
            matching::<HasChildren>(world)
                .iter()
                .eq(BTreeSet::from_iter(model.parents.values()))
        );
        if let Some(Census([first, second])) = world.system() {
            assert!(
                first
                    .iter()
                    .eq(&matching::<(HasTarget<Aims>, Not<HasSource<Holds>>)>(world))
            );
            type Second = Or<(HasParent, (Not<HasChildren>, HasTarget<Mutual>))>;
            assert!(second.iter().eq(&matching::<Second>(world)));
        }
    }
}

fn new_world() -> (World, Vec<Links>) {
    let mut world = World::new();
    world.register::<Health>();
    let relations = KINDS.iter().map(|it| (it.register)(&mut world)).collect();
    (world, relations)
}

#[test]
fn random_play_agrees_with_the_model() {
    for seed in 0..12 {
        println!("seed {seed}");
        let (mut world, relations) = new_world();
        world.set_ids(if seed % 3 == 0 {
            Ids::ByKind
        } else {
            Ids::BySpawn
        });
        let mut game = Game {
            world,
            model: Model {
                relations,
                ..Model::default()
            },
            kept: Vec::new(),
            dice: seed,
            kinds: [0..1, 1..2, 0..5, 2..7][seed as usize % 4].clone(),
        };
        for _ in 0..70 {
            if game.roll(15) == 0 && !game.world.has_system(Census::id()) {
                game.world.add_system(Census::default()).unwrap();
            }
            game.step();
            game.check();
        }
        drop(game);
        assert_eq!(VALUES.get(), 0, "each value is dropped once");
    }
}
