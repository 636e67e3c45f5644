//! Functions with typed parameters as systems.

use std::rc::Rc;

use ecs_core::prelude::*;
use ecs_core::{
    Error, Event, Hierarchy, Inputs, Key, Keys, Local, On, ParallelCommands, Peek, Query, Result,
    Row, SystemConfig, Time,
};

use crate::support::{A, B, Log, Score, Tag, error_naming, logged_world};

#[derive(Component)]
#[component(track)]
struct Heat(i32);

#[test]
fn a_function_gets_each_kind_of_parameter() -> Result {
    #[derive(Input, Clone)]
    struct Bonus(i32);

    fn add(
        mut sums: Query<(&mut A, &B), Not<Tag>>,
        score: &mut Score,
        inputs: &Inputs,
        time: Time,
    ) {
        for (a, b) in &mut sums {
            a.0 += b.0 * time.tick as i32;
        }
        score.0 = sums.len() as i32 + inputs.get::<Bonus>()[0].0;
    }

    fn prune(
        mut commands: Commands,
        keys: &Keys,
        hierarchy: &Hierarchy,
        Local(name): Local<&Rc<str>>,
    ) {
        let children = hierarchy.children(keys.find(name).unwrap());
        children.for_each(|child| commands.despawn(child));
    }

    let mut world = World::new();
    world.insert_resource(Score(0));
    world.insert_local(Rc::<str>::from("root"))?;
    world.add_system(add)?;
    world.add_system(prune)?;
    let root = world.spawn((A(1), B(2), Key::new("root")));
    let tagged = world.spawn((A(1), B(2), Tag));
    let child = world.spawn(ChildOf(root));
    world.queue_input(Bonus(10));
    world.tick()?;
    assert_eq!(
        [root, tagged].map(|it| world.get::<A>(it).unwrap().0),
        [3, 1]
    );
    assert_eq!(world.resource(), Some(&Score(11)));
    assert!(!world.is_alive(child));
    Ok(())
}

#[test]
fn a_missing_resource_skips_it_unless_it_is_optional() -> Result {
    let (mut world, log) = logged_world();
    world.add_system((|log: &Log, _: &Score| log.push("needy")).named("needy"))?;
    world.add_system(|log: &Log, score: Option<&mut Score>| log.push(format!("{score:?}")))?;
    error_naming(world.tick(), &["`needy` was skipped", "`Score`"]);
    log.expect(&["None"]);
    world.insert_resource(Score(4));
    world.tick()?;
    log.expect(&["needy", "Some(Score(4))"]);
    Ok(())
}

#[test]
fn it_sees_what_others_have_changed_since_its_last_run() -> Result {
    fn cool(hot: Query<&mut Heat, Changed<Heat>>, log: &Log) {
        for mut heat in hot {
            log.push(heat.0.to_string());
            heat.0 = 0;
        }
    }

    let (mut world, log) = logged_world();
    world.add_system(cool)?;
    let entities = world.spawn_batch([Heat(1), Heat(2)]);
    world.tick()?;
    world.tick()?;
    log.expect(&["1", "2"]);
    world.get_mut::<Heat>(entities[1]).unwrap().0 = 7;
    world.tick()?;
    log.expect(&["7"]);
    Ok(())
}

#[test]
fn a_listener_runs_for_each_event_and_not_with_its_step() -> Result {
    let mut world = World::new();
    world.add_system(|goal: Event<u8>, score: &mut Score| score.0 += i32::from(*goal))?;
    world.tick()?;
    world.insert_resource(Score(0));
    world.add_system(|mut commands: Commands| (1..=3_u8).for_each(|it| commands.send(it)))?;
    world.tick()?;
    assert_eq!(world.resource(), Some(&Score(6)));
    Ok(())
}

#[test]
fn parameters_that_do_not_go_together_are_refused_by_name() {
    let cases: [(SystemConfig, &[&str]); 10] = [
        (
            (|_: Query<(&mut A, &A)>| {}).into_config(),
            &["`parameter 1`", "`A` twice"],
        ),
        (
            (|_: Query<&mut A>, _: Time, _: Query<&A>| {}).into_config(),
            &["`parameter 1` and `parameter 3`", "`A`"],
        ),
        (
            (|_: Query<&mut A, Tag>, _: Query<Peek<&A>, Not<Tag>>| {}).into_config(),
            &["both reach `A`"],
        ),
        (
            (|_: On<u8>, _: Row<&mut A>, _: Query<&A>| {}).into_config(),
            &["both reach `A`"],
        ),
        (
            (|_: &mut Score, _: Option<&Score>| {}).into_config(),
            &["`Score`", "declare it once"],
        ),
        (
            (|_: Commands, _: ParallelCommands| {}).into_config(),
            &["commands twice"],
        ),
        (
            (|_: Event<u8>, _: On<u8>| {}).into_config(),
            &["more than one event"],
        ),
        ((|_: Row<&A>| {}).into_config(), &["add an `On`"]),
        (
            (|_: Event<u8>, _: Query<&A, Added<Heat>>| {}).into_config(),
            &["in a listener"],
        ),
        ((|_: Commands| {}).parallel(), &["`ParallelCommands`"]),
    ];
    let mut world = World::new();
    for (system, words) in cases {
        error_naming(
            world.add_system(system.named("culprit")),
            &[words, &["`culprit`"]].concat(),
        );
    }
    error_naming(
        world.add_system((|_: &mut World| {}).parallel()),
        &["parallel"],
    );
    error_naming(
        world.add_system((|_: Local<&u8>| {}).parallel()),
        &["parallel"],
    );
    assert_eq!(world.systems().len(), 0);
    world
        .add_system(|_: Query<&mut A, Tag>, _: Query<&mut A, Not<Tag>>| {})
        .unwrap();
}

#[test]
fn parallel_ones_share_a_wave_and_keep_their_order_of_commands_and_errors() -> Result {
    fn raise<const TAGGED: bool, C: ecs_core::Condition>(
        all: Query<&mut A, C>,
        mut commands: ParallelCommands,
    ) -> Result {
        all.into_iter().for_each(|a| a.0 += 1);
        commands.spawn(B(TAGGED.into()));
        Err(Error::custom(TAGGED.to_string()))
    }

    for threads in [1, 3] {
        let mut world = World::new();
        world.set_threads(threads)?;
        world.spawn((A(0), Tag));
        world.spawn(A(10));
        world.add_system(raise::<true, Tag>.parallel().named("tagged"))?;
        world.add_system(raise::<false, Not<Tag>>.parallel().named("others"))?;
        assert_eq!(world.why_not_together("tagged", "others")?, None);
        error_naming(
            world.tick(),
            &["`tagged`: true\n- in system `others`: false"],
        );
        assert!(world.query::<&A>().into_iter().eq(&[A(1), A(11)]));
        assert!(world.query::<&B>().into_iter().eq(&[B(1), B(0)]));
    }
    Ok(())
}

#[test]
fn a_closure_that_captures_must_say_that_it_is_stateless() -> Result {
    let (mut world, step) = (World::new(), 2);
    let count = move |time: Time| assert_ne!(time.tick, step);
    world.add_system(count.stateless().named("said"))?;
    world.snapshot()?;
    world.add_system(count.named("silent"))?;
    error_naming(world.snapshot(), &["`silent`", "stateless"]);
    Ok(())
}
