//! Plugins.

use ecs_core::prelude::*;
use ecs_core::{
    Error, Plugin, Query, Result, RuntimeFilter, RuntimeSystem, Setup, State, SystemSet,
};

use crate::support::{A, B, Log, Score, error_naming, logged_world};

const RULES: SystemSet = SystemSet::new("rules");

#[derive(State, Clone, Copy, Debug, PartialEq)]
enum Screen {
    Playing,
}

#[derive(System)]
#[resource(log: &Log, score: &Score)]
struct Announcer;

impl Behavior for Announcer {
    fn init(&mut self, cx: &mut Context<Self>) {
        cx.res.log.push(format!("init with {}", cx.res.score.0));
    }
}

struct Scoring(i32);

impl Plugin for Scoring {
    fn build(self, setup: &mut Setup) -> Result {
        setup
            .add_system(Announcer.in_set(RULES))
            .insert_resource(Score(self.0))
            .register::<B>()
            .add_state(Screen::Playing)
            .configure_set(RULES.before("host"))
            .defer(|world| _ = world.spawn(A(0)));
        Ok(())
    }
}

fn counting(setup: &mut Setup) {
    let count = |all: Query<&A>, score: &mut Score| score.0 += all.len() as i32;
    setup
        .require(Scoring(100))
        .add_system(count.run_if(Screen::Playing));
}

fn hosted() -> Result<(World, Log)> {
    let (mut world, log) = logged_world();
    world.add_system((|| {}).named("host"))?;
    Ok((world, log))
}

#[test]
fn it_adds_everything_and_what_it_requires_once() -> Result {
    let (mut world, log) = hosted()?;
    world.add_plugin(counting)?;
    log.expect(&["init with 100"]);
    world.tick()?;
    assert_eq!(world.resource(), Some(&Score(101)));
    assert_eq!(world.systems().next().unwrap().name(), "Announcer");
    assert!(world.has_plugin::<Scoring>() && world.component_type("B").is_ok());
    error_naming(
        world.add_plugin(Scoring(5)),
        &["Scoring", "before any plugin that requires it"],
    );
    error_naming(world.add_plugin(counting), &["counting"]);

    let (mut world, log) = hosted()?;
    world.add_plugin(Scoring(5))?;
    world.add_plugin(counting)?;
    log.expect(&["init with 5"]);
    Ok(())
}

#[test]
fn plugins_may_require_each_other() -> Result {
    fn ping(setup: &mut Setup) {
        setup.require(pong).add_system((|| {}).named("ping"));
    }

    fn pong(setup: &mut Setup) {
        setup.require(ping).add_system((|| {}).named("pong"));
    }

    let mut world = World::new();
    world.add_plugin(ping)?;
    assert!(world.systems().map(|it| it.name()).eq(["pong", "ping"]));
    Ok(())
}

#[test]
fn a_run_time_system_may_name_the_types_of_the_world_and_of_the_plugin() -> Result {
    let (mut world, _) = hosted()?;
    world.register::<A>();
    world.add_plugin(|setup: &mut Setup| {
        let filter = RuntimeFilter::new("all", "A & B");
        setup
            .require(Scoring(0))
            .add_system(RuntimeSystem::new("mod").filter(filter));
        assert_eq!(setup.resource(), Some(&Score(0)));
        assert!(!setup.world().has_resource::<Score>());
    })?;
    assert!(world.has_system("mod"));
    Ok(())
}

#[test]
fn one_that_fails_leaves_nothing_behind() -> Result {
    struct Absent;

    impl Plugin for Absent {
        fn build(self, _: &mut Setup) -> Result {
            Ok(())
        }
    }

    type Mistake = fn(&mut Setup) -> Result;

    struct Faulty(Mistake);

    impl Plugin for Faulty {
        fn build(self, setup: &mut Setup) -> Result {
            self.0(setup.require(counting))
        }
    }

    fn done(_: &mut Setup) -> Result {
        Ok(())
    }

    let mistakes: [(Mistake, &str); 10] = [
        (|_| Err(Error::custom("no map")), "no map"),
        (
            |it| done(it.add_system(Announcer)),
            "already has the system",
        ),
        (
            |it| done(it.add_system((|| {}).named("host"))),
            "already has the system",
        ),
        (
            |it| done(it.add_system(|_: Query<(&mut A, &A)>| {})),
            "twice",
        ),
        (
            |it| done(it.add_system((|_: Commands| {}).parallel())),
            "parallel",
        ),
        (
            |it| done(it.configure_set(RULES.after("host"))),
            "must come before",
        ),
        (|it| done(it.add_state(Screen::Playing)), "has it already"),
        (|it| done(it.require_added::<Absent>()), "Absent"),
        (
            |it| done(it.require(|_: &mut Setup| Err(Error::custom("inner")))),
            "inner",
        ),
        (
            |it| {
                done(it.add_system(
                    RuntimeSystem::new("mod").filter(RuntimeFilter::new("all", "Typo")),
                ))
            },
            "Typo",
        ),
    ];
    let (mut world, log) = hosted()?;
    world.insert_resource(Score(7));
    let facts = |world: &World| {
        let types = (world.components().len(), world.resources().len());
        format!(
            "{types:?} {world:?} {} {:?}",
            world.schedule(),
            world.resource::<Score>()
        )
    };
    let before = facts(&world);
    for (mistake, words) in mistakes {
        let error = error_naming(
            world.add_plugin(Faulty(mistake)),
            &["Faulty` was not added", words],
        );
        assert!(matches!(error, Error::PluginFailed { .. }));
        world.flush()?;
        assert_eq!(facts(&world), before);
        assert!(!world.has_plugin::<Scoring>());
    }
    log.expect(&[]);
    world.add_plugin(Faulty(done))?;
    world.tick()?;
    assert_eq!(world.resource(), Some(&Score(101)));
    Ok(())
}
