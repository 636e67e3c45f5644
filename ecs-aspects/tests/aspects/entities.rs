//! Spawning, adding, removing and testing, and what hooks see of it.

use ecs_aspects::{Aspect, Instance, Overrides, Parts, field, spawn_batch};
use ecs_core::prelude::*;

use crate::support::*;

#[derive(Resource, Default)]
struct Seen(Vec<String>);

#[derive(System)]
#[filter(all: (&Position, Option<&Health>), enter = enter, exit = exit)]
#[filter(incomplete: Entity if Position & !Health, enter = partial)]
#[resource(seen: &mut Seen)]
struct Watcher;

impl Behavior for Watcher {}

impl Watcher {
    fn enter(&mut self, entity: Entity, cx: &mut Context<Self>) {
        let (Position { x, y }, health) = cx.pools.all().get(entity).unwrap();
        let (max, count) = (health.unwrap().max, cx.pools.all().len());
        cx.res
            .seen
            .0
            .push(format!("enter {x},{y} max {max} of {count}"));
    }

    fn exit(&mut self, entity: Entity, cx: &mut Context<Self>) {
        let whole = cx.pools.has::<Health>(entity);
        cx.res.seen.0.push(format!("exit whole {whole}"));
    }

    fn partial(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res.seen.0.push("incomplete".into());
    }
}

fn watched_world() -> World {
    let mut world = world_with_dice();
    world.insert_resource(Seen::default());
    world.add_system(Watcher).unwrap();
    world
}

fn seen(world: &World) -> &[String] {
    &world.resource::<Seen>().unwrap().0
}

fn at(aspect: &Aspect, y: i32) -> Instance<impl Parts, impl Overrides> {
    aspect.instance().set(field!(Position.y), y)
}

#[test]
fn hooks_see_final_values_and_the_whole_batch() {
    let aspect = (creature().extend("tough"))
        .set_with(field!(Position.x), Dice::roll)
        .set(field!(Health.max), 50)
        .build()
        .unwrap();
    for way in WAYS {
        let mut world = watched_world();
        through!(way, world, |target| at(&aspect, 7).spawn(target)).unwrap();
        let batch = [8, 9].map(|y| at(&aspect, y));
        let entities = through!(way, world, |target| spawn_batch(target, batch)).unwrap();
        assert_eq!(
            seen(&world),
            [
                "enter 1,7 max 50 of 1",
                "enter 2,8 max 50 of 3",
                "enter 3,9 max 50 of 3"
            ]
        );
        assert_eq!(world.get(entities[1]), Some(&Position { x: 3, y: 9 }));
    }
}

#[test]
fn adding_and_removing_are_each_one_change() {
    for way in WAYS {
        let (mut world, creature) = (watched_world(), creature());
        let entity = world.spawn(Wings);
        through!(way, world, |target| at(&creature, 4).add_to(target, entity)).unwrap();
        assert_eq!(names(&world, entity), ["Health", "Position", "Wings"]);

        through!(way, world, |target| creature.remove_from(target, entity)).unwrap();
        assert_eq!(names(&world, entity), ["Wings"]);
        assert_eq!(seen(&world), ["enter 0,4 max 10 of 1", "exit whole true"]);
    }
}

#[test]
fn removing_takes_whatever_is_there() {
    let mut world = World::new();
    let entity = world.spawn((Wings, Position::default()));
    creature().remove_from(&mut world, entity).unwrap();
    assert_eq!(names(&world, entity), ["Wings"]);
}

#[test]
fn one_spawn_joins_aspects_and_loose_components() {
    for way in WAYS {
        let (mut world, flying, creature) = (World::new(), flying(), creature());
        let instance = (flying.instance())
            .with(Serial(1))
            .include(&creature)
            .set(field!(Health.current), 2);
        assert_eq!(
            told(instance.origin(field!(Health.max))),
            "aspect `creature`"
        );
        let entity = through!(way, world, |target| instance.spawn(target)).unwrap();
        assert_eq!(
            names(&world, entity),
            ["Health", "Position", "Serial", "Wings"]
        );
        assert_eq!(
            world.get(entity),
            Some(&Health {
                current: 2,
                max: 10
            })
        );
    }
}

#[test]
fn satisfying_needs_a_living_entity_with_every_type() {
    let (creature, empty) = (creature(), Aspect::builder("empty").build().unwrap());
    let mut world = World::new();
    let entity = world.spawn(Position { x: 5, y: 5 });
    assert!(!creature.is_satisfied_by(&world, entity));
    assert!(empty.is_satisfied_by(&world, entity));

    world.commands().insert(entity, Health::default());
    assert!(creature.is_satisfied_by(&world.commands(), entity));
    assert!(!creature.is_satisfied_by(&world, entity));
    world.flush().unwrap();
    assert!(creature.is_satisfied_by(&world, entity));

    world.despawn(entity).unwrap();
    assert!(!empty.is_satisfied_by(&world, entity));
}

#[test]
fn commands_can_swap_aspects_that_share_components() {
    let (mut world, creature) = (watched_world(), creature());
    let entity = creature.spawn(&mut world).unwrap();
    world.apply(|commands| {
        creature.remove_from(commands, entity).unwrap();
        at(&creature, 1).add_to(commands, entity).unwrap();
    });
    assert_eq!(
        seen(&world),
        [
            "enter 0,0 max 10 of 1",
            "exit whole true",
            "enter 0,1 max 10 of 1"
        ]
    );
}

#[derive(System)]
#[system(step = ProcessIn)]
struct Spawner(Aspect);

impl Behavior for Spawner {
    fn update(&mut self, cx: &mut Context<Self>) {
        assert!(self.0.spawn_or_report(&mut cx.commands).is_some());
        let mistake = self.0.instance().replace(Wings);
        assert_eq!(mistake.spawn_or_report(&mut cx.commands), None);
    }
}

#[test]
fn a_system_reports_its_mistake_through_update() {
    let mut world = World::new();
    world.add_system(Spawner(creature())).unwrap();
    let Err(ecs_core::Error::Custom(error)) = world.update(0.0) else {
        panic!("the mistake was not reported");
    };
    assert!(matches!(
        error.downcast_ref(),
        Some(ecs_aspects::Error::NotInAspect { .. })
    ));
    assert_eq!(world.query::<&Health>().len(), 1);
    assert_eq!(world.len(), 1);
}
