//! Adding, finding, switching and removing systems; their callbacks, resources and errors.

use ecs_core::Error;
use ecs_core::prelude::*;

use crate::support::*;

#[derive(System, Default)]
#[filter(members: &A, enter = enter)]
#[resource(log: &Log)]
struct Chatty {
    updates: u32,
}

impl Chatty {
    fn enter(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res.log.push("enter");
    }
}

impl Behavior for Chatty {
    fn init(&mut self, cx: &mut Context<Self>) {
        cx.res.log.push("init");
    }
    fn before_update(&mut self, cx: &mut Context<Self>) {
        cx.res.log.push("before");
    }
    fn update(&mut self, cx: &mut Context<Self>) {
        self.updates += 1;
        cx.res.log.push("update");
    }
    fn on_enabled(&mut self, cx: &mut Context<Self>) {
        cx.res.log.push("enabled");
    }
    fn on_disabled(&mut self, cx: &mut Context<Self>) {
        cx.res.log.push("disabled");
    }
}

/// Runs a function as its update.
#[derive(System)]
struct Script(fn(&mut Context<Script>));

impl Behavior for Script {
    fn update(&mut self, cx: &mut Context<Self>) {
        self.0(cx);
    }
}

#[test]
fn callbacks_run_in_their_order() {
    let (mut world, log) = logged_world();
    world.spawn(A(0));
    world.add_system(Chatty::default()).unwrap();
    log.expect(&["init", "enter"]);
    world.tick().unwrap();
    world.tick().unwrap();
    log.expect(&["before", "update", "before", "update"]);
}

#[test]
fn switching_calls_back_on_transitions_only() {
    let (mut world, log) = logged_world();
    let id = world.add_system(Chatty::default().disabled()).unwrap();
    world.disable_system(&id).unwrap();
    world.tick().unwrap();
    assert!(world.has_system(&id) && !world.is_system_enabled(&id));
    log.expect(&["init"]);

    world.enable_system(&id).unwrap();
    world.enable_system(&id).unwrap();
    world.tick().unwrap();
    world.disable_system(&id).unwrap();
    world.tick().unwrap();
    log.expect(&["enabled", "before", "update", "disabled"]);
}

#[test]
fn the_world_flushes_between_systems_and_not_after_before_update() {
    #[derive(System, Default)]
    #[filter(all: &A)]
    struct Spawner(Vec<usize>);

    impl Behavior for Spawner {
        fn before_update(&mut self, cx: &mut Context<Self>) {
            self.0.push(cx.pools.all().len());
            cx.commands.spawn(A(0));
        }
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.commands.spawn(A(0));
            self.0.push(cx.pools.all().len());
        }
    }

    let mut world = World::new();
    world.add_system(Spawner::default()).unwrap();
    world
        .add_system(Spawner::default().named("second"))
        .unwrap();
    world.commands().spawn(A(0));
    world.tick().unwrap();
    assert_eq!(world.system::<Spawner>().unwrap().0, [1, 1]);
    assert_eq!(world.system_by_id::<Spawner>("second").unwrap().0, [3, 3]);
    assert_eq!(world.query::<&A>().len(), 5);
}

#[test]
fn each_world_has_its_own_system_state() {
    let mut worlds = [0, 10].map(|updates| {
        let (mut world, _) = logged_world();
        world.add_system(Chatty { updates }).unwrap();
        world
    });
    worlds[0].tick().unwrap();
    worlds[1].system_mut::<Chatty>().unwrap().updates += 5;
    assert_eq!(
        worlds.map(|world| world.system::<Chatty>().unwrap().updates),
        [1, 15]
    );
}

#[test]
fn a_duplicate_system_is_refused_and_the_first_stays() {
    let (mut world, log) = logged_world();
    world.add_system(Chatty { updates: 1 }).unwrap();
    let error = error_naming(world.add_system(Chatty { updates: 2 }), &["`Chatty`"]);
    assert!(matches!(error, Error::DuplicateSystem { .. }));
    assert_eq!(world.system::<Chatty>().unwrap().updates, 1);
    log.expect(&["init"]);

    world.add_system(log.system("twin")).unwrap();
    error_naming(
        world.add_system(Chatty::default().named("twin")),
        &["`twin`"],
    );
    world.remove_system(Chatty::id()).unwrap();
    world.add_system(Chatty::default()).unwrap();
}

#[test]
fn an_absent_system_is_named() {
    let mut world = World::new();
    assert!(world.system::<Chatty>().is_none() && !world.is_system_enabled(Chatty::id()));
    let error = error_naming(world.remove_system(Chatty::id()), &["`Chatty`"]);
    assert!(matches!(error, Error::NoSuchSystem { .. }));
    error_naming(world.enable_system("ghost"), &["`ghost`"]);
    world.commands().disable_system("ghost");
    error_naming(world.flush(), &["`ghost`"]);
}

#[test]
fn functions_and_closures_are_systems() {
    fn breed(world: &mut World) {
        world.spawn(A(0));
    }

    let mut world = World::new();
    world.add_system(breed).unwrap();
    let mut total = 0;
    let count = move |world: &mut World| {
        total += world.query::<&A>().len() as i32;
        world.insert_resource(Score(total));
    };
    world.add_system(count).unwrap();
    error_naming(world.add_system(breed), &["breed"]);
    (0..3).for_each(|_| world.tick().unwrap());
    assert_eq!(world.resource(), Some(&Score(1 + 2 + 3)));
}

#[test]
fn a_system_manages_other_systems_through_commands() {
    let (mut world, log) = logged_world();
    let script = Script(|cx| match cx.time.tick {
        1 => cx.commands.add_system(Chatty::default()),
        2 => cx.commands.disable_system(Chatty::id()),
        3 => {
            assert!(cx.has_system(Chatty::id()) && !cx.is_system_enabled(Chatty::id()));
            assert!(cx.system::<Script>().is_none(), "it is running");
            cx.system_mut::<Chatty>().unwrap().updates += 10;
            cx.commands.enable_system(Chatty::id());
        }
        _ => {
            assert_eq!(cx.system::<Chatty>().unwrap().updates, 12);
            cx.commands.remove_system(Chatty::id());
            cx.commands.remove_system(Script::id());
        }
    });
    world.add_system(script).unwrap();
    for lines in [
        &["init", "before", "update"][..],
        &["disabled"],
        &["enabled", "before", "update"],
        &[],
    ] {
        world.tick().unwrap();
        log.expect(lines);
    }
    assert!(!world.has_system(Script::id()) && !world.has_system(Chatty::id()));
}

#[test]
fn reshaping_the_schedule_in_a_step_skips_and_repeats_nothing() {
    let (mut world, log) = logged_world();
    let (early, late) = (
        log.system("early").with_order(0),
        log.system("late").with_order(99),
    );
    let mut newcomers = vec![early, late];
    let reshape = move |world: &mut World| {
        world.remove_system("before")?;
        world.remove_system("reshape")?;
        world.remove_system("doomed")?;
        newcomers
            .drain(..)
            .try_for_each(|system| world.add_system(system).map(drop))
    };
    for system in [
        log.system("before"),
        reshape.named("reshape"),
        log.system("after"),
        log.system("doomed"),
    ] {
        world.add_system(system).unwrap();
    }
    world.tick().unwrap();
    log.expect(&["before", "after", "late"]);
    world.tick().unwrap();
    log.expect(&["early", "after", "late"]);
}

#[test]
fn a_system_without_its_resource_is_skipped_and_the_frame_goes_on() {
    let (mut world, log) = (World::new(), Log::default());
    world.spawn(A(0));
    world.add_system(Chatty::default()).unwrap();
    world
        .add_system(log.system("render").in_step(Step::Render))
        .unwrap();

    // Three ticks, and one report.
    let error = error_naming(world.update(0.05), &["`Chatty`", "`Log`"]);
    assert!(matches!(error, Error::MissingResource { .. }));
    log.expect(&["render"]);

    world.insert_resource(log.clone());
    assert_eq!(world.tick(), Ok(()));
    log.expect(&["init", "enter", "before", "update"]);
}

#[test]
fn an_optional_resource_may_be_missing() {
    #[derive(System, Default)]
    #[resource(score: Option<&mut Score>, log: Option<&Log>)]
    struct Bonus(Vec<(bool, bool)>);

    impl Behavior for Bonus {
        fn update(&mut self, cx: &mut Context<Self>) {
            self.0
                .push((cx.res.score.is_some(), cx.res.log.as_deref().is_some()));
            if let Some(score) = cx.res.score.as_deref_mut() {
                score.0 += 1;
            }
        }
    }

    let mut world = World::new();
    world.add_system(Bonus::default()).unwrap();
    world.tick().unwrap();
    world.insert_resource(Score(1));
    world.tick().unwrap();
    assert_eq!(
        world.system::<Bonus>().unwrap().0,
        [(false, false), (true, false)]
    );
    assert_eq!(world.resource(), Some(&Score(2)));
}

#[test]
fn all_errors_of_a_frame_come_back_once_in_order() {
    let mut world = World::new();
    world
        .add_system(|_: &mut World| Err(Error::custom(std::fmt::Error)))
        .unwrap();
    world
        .add_system(Script(|cx| cx.commands.report(Error::custom("second"))))
        .unwrap();
    // It must not swallow the errors of the systems before it.
    world
        .add_system(|world: &mut World| assert_eq!(world.flush(), Ok(())))
        .unwrap();

    let error = error_naming(world.tick(), &["2 errors", "second"]);
    let [Error::Custom(first), second] = Vec::from_iter(error.iter())[..] else {
        panic!("{error:?}")
    };
    assert!(first.downcast_ref::<std::fmt::Error>().is_some());
    assert_eq!(second.to_string(), "second");
    assert_eq!(world.flush(), Ok(()));
}

#[test]
fn deferred_commands_run_in_order_after_the_changes_to_entities() {
    let mut world = World::new();
    let mut commands = world.commands();
    commands.defer(|world| {
        let count = world.query::<&A>().len() as i32;
        world.insert_resource(Score(count));
        world.commands().spawn(A(0));
    });
    commands.defer(|world| world.resource_mut::<Score>().unwrap().0 *= 10);
    commands.defer(|world| assert_eq!(world.query::<&A>().len(), 2));
    commands.spawn(A(0));
    world.flush().unwrap();
    assert_eq!(world.resource(), Some(&Score(10)));
}
