//! Required and exclusive components.

use ecs_core::prelude::*;
use ecs_core::{Inserter, Result};

use crate::support::*;

#[derive(Component, Debug, Default, PartialEq)]
#[component(requires(Body))]
struct Speed(i32);

/// With `Speed`, a circle.
#[derive(Component, Default)]
#[component(requires(Speed, A = A(7)))]
struct Body;

#[derive(Component)]
#[component(requires(Body, Idle))]
struct Settler;

type Activity = (Idle, Walking, Fighting);

#[derive(Component, Default)]
#[component(exclusive = Activity)]
struct Idle;

#[derive(Component)]
#[component(exclusive = Activity, requires(Speed))]
struct Walking(#[expect(dead_code, reason = "it is no tag")] u8);

#[derive(Component)]
#[component(exclusive = Activity)]
struct Fighting;

fn names(world: &World, entity: Entity) -> String {
    let components = world.components_of(entity).unwrap();
    Vec::from_iter(components.iter().map(|it| it.name())).join(" ")
}

/// Each way to give a new entity a bundle.
fn by_every_route<T: Bundle>(make: impl Fn() -> T, check: impl Fn(&World, Entity)) {
    let mut world = World::new();
    let blank = world.spawn_batch((0..42).map(|_| ()));
    let mut entities = vec![world.spawn(make()), world.apply(|it| it.spawn(make()))];
    entities.extend(world.spawn_batch((0..40).map(|_| make())));
    entities.extend(world.spawn_columns(40, |columns| columns.insert(|_| make())));
    world.insert(blank[0], make()).unwrap();
    world.apply(|commands| commands.insert(blank[1], make()));
    world.insert_column(&blank[2..], |_| make()).unwrap();
    entities
        .into_iter()
        .chain(blank)
        .for_each(|it| check(&world, it));
}

#[test]
fn a_component_brings_all_that_it_requires() {
    struct Made;

    impl Bundle for Made {
        fn insert_into(self, entity: &mut Inserter<'_>) {
            entity.insert_with(|_| Ok(Settler));
        }
    }

    let check = |world: &World, entity| {
        assert_eq!(names(world, entity), "A Body Idle Settler Speed");
        assert_eq!(world.get(entity), Some(&A(7)));
    };
    by_every_route(|| Settler, check);
    by_every_route(|| Made, check);
}

#[test]
fn a_given_value_wins_over_a_required_one_in_either_order() {
    let check = |world: &World, entity| {
        assert_eq!(
            world.fetch::<(&A, &Speed)>(entity).unwrap(),
            (&A(1), &Speed(2))
        );
    };
    by_every_route(|| (Settler, A(1), Speed(2)), check);
    by_every_route(|| (A(1), Speed(2), Settler), check);
}

#[test]
fn a_requirement_neither_replaces_a_value_nor_overrules_a_later_removal() -> Result {
    let mut world = World::new();
    let entity = world.spawn(A(1));
    world.apply(|commands| {
        commands.insert(entity, Body);
        assert!(commands.will_have::<Speed>(entity));
        commands.remove::<Speed>(entity);
    });
    assert_eq!(
        (names(&world, entity), world.get(entity)),
        ("A Body".into(), Some(&A(1)))
    );
    world.apply(|commands| {
        commands.remove::<A>(entity);
        commands.insert(entity, Body);
    });
    assert_eq!(world.get(entity), Some(&A(7)));
    Ok(())
}

#[test]
fn registering_a_component_makes_its_requirements_and_their_groups_known() {
    let mut world = World::new();
    world.register::<Settler>();
    let mut known = Vec::from_iter(world.components().iter().map(|it| it.name().to_owned()));
    known.sort();
    assert_eq!(
        known.join(" "),
        "A Body Fighting Idle Settler Speed Walking"
    );
}

#[test]
fn the_last_of_a_group_stays() {
    by_every_route(
        || (Idle, Fighting, Idle),
        |world, it| assert_eq!(names(world, it), "Idle"),
    );
    by_every_route(
        || (Idle, Fighting),
        |world, it| assert_eq!(names(world, it), "Fighting"),
    );
}

#[test]
fn a_required_member_of_a_group_yields_to_one_that_is_there() {
    let check = |world: &World, it| assert_eq!(names(world, it), "A Body Fighting Settler Speed");
    by_every_route(|| (Settler, Fighting), check);
    by_every_route(|| (Fighting, Settler), check);
}

#[derive(System)]
#[filter(idle: Entity if Idle, exit = wake)]
#[filter(walking: Entity if Walking, enter = walk)]
#[resource(log: &Log)]
struct Watch;

impl Behavior for Watch {}

impl Watch {
    fn wake(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res
            .log
            .push(format!("exit, {} walking", cx.pools.walking().len()));
    }

    fn walk(&mut self, entity: Entity, cx: &mut Context<Self>) {
        let (idle, speed) = (cx.pools.idle().len(), cx.pools.has::<Speed>(entity));
        cx.res.log.push(format!("enter, {idle} idle, {speed}"));
    }
}

#[test]
fn no_hook_sees_two_of_a_group_or_a_missing_requirement() -> Result {
    let (mut world, log) = (World::new(), Log::default());
    world.insert_resource(log.clone());
    world.add_system(Watch)?;
    let entity = world.spawn(Idle);
    world.insert(entity, Walking(0))?;
    log.expect(&["exit, 0 walking", "enter, 0 idle, true"]);
    Ok(())
}
