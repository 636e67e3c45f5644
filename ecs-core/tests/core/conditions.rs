//! Run conditions.

use ecs_core::prelude::*;
use ecs_core::{Event, On, Query, Result, SystemSet, Time, When};

use crate::support::{A, Log, Score, error_naming, logged_world};

const OUTER: SystemSet = SystemSet::new("outer");
const INNER: SystemSet = SystemSet::new("inner");

/// The ticks out of the first six in which a system runs, while the score is the tick's number.
fn ticks_of<Kind>(condition: impl ecs_core::IntoWhen<Kind>) -> Result<String> {
    let (mut world, log) = logged_world();
    world.insert_resource(Score(0));
    world.add_system(|score: &mut Score, mut commands: Commands| {
        score.0 += 1;
        commands.spawn(A(0));
    })?;
    world
        .add_system((|log: &Log, time: Time| log.push(time.tick.to_string())).run_if(condition))?;
    world.update(0.1)?;
    Ok(log.take().concat())
}

#[test]
fn each_kind_holds_when_it_should() -> Result {
    assert_eq!(ticks_of(When::every(3))?, "36");
    assert_eq!(ticks_of(When::resource(Score(2)))?, "2");
    assert_eq!(ticks_of(When::has_resource::<Score>())?, "123456");
    assert_eq!(
        ticks_of(|all: Query<&A>, score: &Score| all.len() > 2 && score.0 < 5)?,
        "34"
    );
    assert_eq!(ticks_of(!When::every(2) & !When::resource(Score(3)))?, "15");
    assert_eq!(
        ticks_of(When::every(3) | When::holds(|time: Time| time.tick == 1))?,
        "136"
    );
    Ok(())
}

#[test]
fn a_missing_resource_is_reported_unless_the_left_side_decides() -> Result {
    let (mut world, log) = logged_world();
    let guarded = When::has_resource::<Score>() & When::resource(Score(0));
    world.add_system(log.system("guarded").run_if(guarded))?;
    world.tick()?;
    world.add_system(log.system("bold").run_if(!When::resource(Score(0))))?;
    error_naming(world.tick(), &["`bold` was skipped", "`Score`"]);
    log.expect(&[]);
    Ok(())
}

#[test]
fn a_set_is_asked_once_in_a_step_and_its_conditions_reach_nested_and_earlier_members() -> Result {
    let (mut world, log) = logged_world();
    world.insert_resource(Score(1));
    world.add_system((|score: &mut Score| score.0 = 0).in_set(INNER))?;
    world.add_system(log.system("member").in_set(OUTER))?;
    world.add_system(log.system("own").run_if(When::resource(Score(1))))?;
    world.configure_set(OUTER.run_if(When::resource(Score(1))))?;
    world.configure_set(INNER.in_set(OUTER))?;
    world.tick()?;
    log.expect(&["member"]);
    world.insert_resource(Score(2));
    world.tick()?;
    log.expect(&[]);
    assert_eq!(world.resource(), Some(&Score(2)));
    Ok(())
}

#[test]
fn a_system_that_is_held_back_keeps_its_changes_and_its_hooks() -> Result {
    #[derive(Component)]
    #[component(track)]
    struct Heat;

    #[derive(System)]
    #[system(run_if = When::every(2))]
    #[filter(all: &Heat, enter = enter)]
    #[filter(new: Entity if Added<Heat>)]
    #[resource(log: &Log)]
    struct Slow;

    impl Slow {
        fn enter(&mut self, _: Entity, cx: &mut Context<Self>) {
            cx.res.log.push("enter");
        }
    }

    impl Behavior for Slow {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.res.log.push(cx.pools.new().len().to_string());
        }
    }

    let (mut world, log) = logged_world();
    world.add_system(Slow)?;
    for _ in 0..2 {
        world.spawn(Heat);
        world.tick()?;
    }
    log.expect(&["enter", "enter", "2"]);
    Ok(())
}

#[test]
fn events_obey_every_condition_but_the_count_of_ticks() -> Result {
    let (mut world, log) = logged_world();
    world.configure_set(OUTER.run_if(When::has_resource::<Score>() & When::every(100)))?;
    world.add_system((|_: Event<u8>, log: &Log| log.push("all")).in_set(OUTER))?;
    world.add_system((|_: On<u8>, log: &Log| log.push("one")).in_set(OUTER))?;
    let entity = world.spawn(());
    world.tick()?;
    for expected in [&[][..], &["all", "one"]] {
        world.emit(0_u8)?;
        world.emit_to(entity, 0_u8)?;
        log.expect(expected);
        world.insert_resource(Score(0));
    }
    Ok(())
}

#[test]
fn a_parallel_systems_condition_sees_what_those_before_it_did() -> Result {
    let (mut world, log) = logged_world();
    world.set_threads(2)?;
    world.insert_resource(Score(0));
    let note = |log: &Log, time: Time| log.push(time.tick.to_string());
    world.add_system((|score: &mut Score| score.0 += 1).parallel().named("count"))?;
    world.add_system(note.parallel().named("even").run_if(When::every(2)))?;
    world.add_system(
        note.parallel()
            .named("third")
            .run_if(When::resource(Score(3))),
    )?;
    world.update(4.0 / 60.0)?;
    log.expect(&["2", "3", "4"]);
    assert_eq!(world.why_not_together("count", "even")?, None);
    Ok(())
}

#[test]
fn ticks_that_cannot_be_counted_are_reported() -> Result {
    let (mut world, log) = logged_world();
    world.add_system(log.system("never").run_if(When::every(0)))?;
    world.add_system(log.system("draw").in_step(Step::Render).in_set(OUTER))?;
    world.configure_set(OUTER.run_if(When::every(2)))?;
    error_naming(
        world.tick(),
        &[
            "`never`",
            "every 0 ticks",
            "`draw`",
            "only for the step Process",
        ],
    );
    Ok(())
}
