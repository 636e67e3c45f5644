//! `insert` and `remove` run hooks without a whole round of the flush. Seeded plays check that no
//! hook can tell, whatever it queues and whenever it panics.

use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};

use ecs_core::Structural;
use ecs_core::prelude::*;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::support::{A, B, Log, Score, Tag, logged_world};

/// Decides what hooks do.
#[derive(Resource)]
struct Fate {
    rng: Pcg32,
    /// How many more hooks may act, so that each cascade ends.
    fuel: u32,
    entities: Vec<Entity>,
}

/// Logs when it is made and dropped. Its destructor panics if the flag is set.
#[derive(Component)]
struct Fragile(Log, bool);

impl Fragile {
    fn new(log: Log, panics: bool) -> Self {
        log.push("make");
        Self(log, panics)
    }
}

impl Drop for Fragile {
    fn drop(&mut self) {
        self.0.push("drop");
        if self.1 && !std::thread::panicking() {
            panic::resume_unwind(Box::new(()));
        }
    }
}

struct Ping(Entity);

#[derive(System)]
#[filter(members: Entity if When, enter = enter, exit = exit)]
#[resource(log: &Log, fate: &mut Fate)]
struct Watch<When: Structural>(&'static str, PhantomData<fn() -> When>);

impl<When: Structural + 'static> Behavior for Watch<When> {}

impl<When: Structural + 'static> Watch<When> {
    fn add(world: &mut World, name: &'static str) {
        let system = Self(name, PhantomData).named(name);
        world.add_system(system).unwrap();
    }

    fn enter(&mut self, entity: Entity, cx: &mut Context<Self>) {
        self.react("enter", entity, cx);
    }

    fn exit(&mut self, entity: Entity, cx: &mut Context<Self>) {
        self.react("exit", entity, cx);
    }

    fn react(&self, hook: &str, entity: Entity, cx: &mut Context<Self>) {
        let stored = (cx.pools.get::<A>(entity), cx.pools.get::<B>(entity));
        let foreseen = [
            cx.commands.is_alive(entity),
            cx.commands.will_have::<A>(entity),
            cx.commands.will_have::<B>(entity),
        ];
        let (log, fate) = (cx.res.log.clone(), &mut *cx.res.fate);
        let name = self.0;
        log.push(format!("{hook} {name} {entity} {stored:?} {foreseen:?}"));
        let Some(fuel) = fate.fuel.checked_sub(1) else {
            return;
        };
        fate.fuel = fuel;
        let [action, choice] = [(); 2].map(|()| fate.rng.next_u32() as usize);
        let other = fate.entities[choice / 2 % fate.entities.len()];
        let target = [entity, other][choice % 2];
        match action % 12 {
            0 => cx.commands.insert(target, A(-1)),
            1 => cx.commands.insert(target, (B(-1), Tag)),
            2 => cx
                .commands
                .insert(target, Fragile::new(log, choice % 3 == 0)),
            3 => cx.commands.remove::<A>(target),
            4 => cx.commands.remove::<Tag>(target),
            5 => cx.commands.remove::<Fragile>(target),
            6 => cx.commands.despawn(target),
            7 => cx.commands.send(Ping(target)),
            8 => cx.emit(Ping(target)),
            9 => cx.commands.defer(move |world| {
                log.push(format!("deferred {:?}", world.remove::<A>(target)));
            }),
            10 => panic::resume_unwind(Box::new(())),
            _ => fate.entities.push(cx.commands.spawn((A(-2), B(-2)))),
        }
    }
}

/// Its hooks wait while there is no `Score`.
#[derive(System)]
#[filter(scored: Entity if A & B, enter = note, exit = note)]
#[resource(log: &Log, score: &Score)]
#[listen(Ping)]
struct Scoring;

impl Behavior for Scoring {}

impl Scoring {
    fn note(&mut self, entity: Entity, cx: &mut Context<Self>) {
        (cx.res.log).push(format!("score {} {entity}", cx.res.score.0));
    }
}

impl Listen<Ping> for Scoring {
    fn on(&mut self, &Ping(entity): &Ping, cx: &mut Context<Self>) {
        let foreseen = cx.commands.will_have::<A>(entity);
        cx.res.log.push(format!("ping {entity} {foreseen}"));
        cx.commands.remove::<B>(entity);
    }
}

#[derive(Clone, Copy)]
enum Way {
    Single,
    WholeRound,
}

impl Way {
    fn remove<T: Component>(self, world: &mut World, entity: Entity) -> Option<T> {
        let mut taken = None;
        match self {
            Self::Single => taken = world.remove(entity),
            Self::WholeRound => world.remove_column(&[entity], |_, value| taken = Some(value)),
        }
        taken
    }

    fn insert(self, world: &mut World, entity: Entity, bundle: impl Bundle) {
        match self {
            Self::Single => world.insert(entity, bundle).unwrap(),
            Self::WholeRound => {
                world.commands().insert(entity, bundle);
                // With something queued, this flushes and keeps the errors, as `insert` does.
                world.insert(entity, ()).unwrap();
            }
        }
    }
}

fn play(seed: u64, way: Way) -> Vec<String> {
    let ((mut world, log), mut rng) = (logged_world(), Pcg32::seed_from_u64(seed));
    let entities = world.spawn_batch((0..150).map(|n| (A(n), B(n))));
    world.insert_resource(Score(0));
    world.insert_resource(Fate {
        rng: Pcg32::seed_from_u64(!seed),
        fuel: 0,
        entities: entities.into_iter().step_by(15).collect(),
    });
    Watch::<A>::add(&mut world, "a");
    world.add_system(Scoring).unwrap();
    Watch::<Or<(B, Fragile)>>::add(&mut world, "either");
    if seed % 2 == 1 {
        Watch::<(B, Not<A>)>::add(&mut world, "lacking");
        Watch::<(A, Not<Tag>)>::add(&mut world, "untagged");
    }

    for step in 0..300 {
        let [action, choice, fuel] = [(); 3].map(|()| rng.next_u32());
        let fate = world.resource_mut::<Fate>().unwrap();
        fate.fuel = fuel % 4;
        let position = choice as usize % fate.entities.len();
        let entity = fate.entities[position];
        let act = |world: &mut World| match action % 16 {
            _ if !world.is_alive(entity) => {
                let heir = world.spawn(());
                world.resource_mut::<Fate>().unwrap().entities[position] = heir;
            }
            0..=2 => log.push(format!("took {:?}", way.remove::<A>(world, entity))),
            3 | 4 => log.push(format!("took {:?}", way.remove::<B>(world, entity))),
            5 => log.push(format!("took {:?}", way.remove::<Tag>(world, entity))),
            6 => drop(way.remove::<Fragile>(world, entity)),
            7 => log.push(format!("flushed {:?}", world.flush())),
            8 if fuel % 3 == 0 => drop(world.remove_resource::<Score>()),
            8 => drop(world.insert_resource(Score(step))),
            9..=11 => way.insert(world, entity, A(step)),
            12 => way.insert(world, entity, Tag),
            _ => way.insert(world, entity, (B(step), A(step))),
        };
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| act(&mut world)));
        let stored = (world.get::<A>(entity), world.get::<B>(entity));
        let ending = outcome.map_or("panicked", |()| "returned");
        log.push(format!("{ending} {step} {entity} {stored:?}"));
    }
    // A panic while the world is dropped would leak the rest of that set.
    while panic::catch_unwind(AssertUnwindSafe(|| world.flush())).is_err() {}
    (world.query_mut::<&mut Fragile>().unwrap()).for_each(|fragile| fragile.1 = false);
    drop(world);
    let lines = log.take();
    let count = |line| lines.iter().filter(|&it| it == line).count();
    assert_eq!(count("make"), count("drop"), "seed {seed}");
    lines
}

#[test]
fn hooks_cannot_tell_a_single_change_from_a_whole_round() {
    let mut seen = Vec::new();
    for seed in 0..20 {
        let [single, whole] = [Way::Single, Way::WholeRound].map(|way| play(seed, way));
        for (line, (single, whole)) in single.iter().zip(&whole).enumerate() {
            assert_eq!(single, whole, "seed {seed}, line {line}");
        }
        assert_eq!(single.len(), whole.len());
        seen.extend(single);
    }
    for start in ["enter lacking", "ping", "deferred", "drop", "panicked"] {
        let count = seen.iter().filter(|it| it.starts_with(start)).count();
        assert!(count >= 20, "{start}: {count}");
    }
}
