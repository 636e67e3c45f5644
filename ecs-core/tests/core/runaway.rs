//! Callbacks that feed each other for ever are cut off and named.

use ecs_core::Error;
use ecs_core::prelude::*;

use crate::support::*;

#[track_caller]
fn assert_runaway(result: ecs_core::Result, words: &[&str]) {
    let error = error_naming(result, words);
    assert!(matches!(error, Error::Runaway { .. }), "{error}");
}

/// Each `A` above zero spawns `litter` entities with one less.
#[derive(System)]
#[filter(parents: &A, enter = breed)]
struct Breeder {
    litter: u32,
    calls: u32,
}

impl Behavior for Breeder {}

impl Breeder {
    fn breed(&mut self, entity: Entity, cx: &mut Context<Self>) {
        self.calls += 1;
        if let Some(&A(generations @ 1..)) = cx.pools.parents().get(entity) {
            (0..self.litter).for_each(|_| _ = cx.commands.spawn(A(generations - 1)));
        }
    }
}

fn breeding(litter: u32) -> World {
    let mut world = World::new();
    world.add_system(Breeder { litter, calls: 0 }).unwrap();
    world
}

struct Echo(u32);

/// Answers each echo above zero with `answers` that are one less.
#[derive(System)]
#[listen(Echo)]
struct Canyon {
    answers: u32,
    emits: bool,
    calls: u32,
}

impl Behavior for Canyon {}

impl Listen<Echo> for Canyon {
    fn on(&mut self, echo: &Echo, cx: &mut Context<Self>) {
        self.calls += 1;
        let Some(less) = echo.0.checked_sub(1) else {
            return;
        };
        for _ in 0..self.answers {
            if self.emits {
                cx.emit(Echo(less))
            } else {
                cx.commands.send(Echo(less))
            }
        }
    }
}

fn echoing(answers: u32, emits: bool) -> World {
    let mut world = World::new();
    world
        .add_system(Canyon {
            answers,
            emits,
            calls: 0,
        })
        .unwrap();
    world
}

#[test]
fn hooks_that_undo_each_other_are_named_and_still_alternate() {
    #[derive(System)]
    #[filter(lit: &Tag, enter = douse, exit = relight)]
    struct Flicker(bool);
    impl Behavior for Flicker {}
    impl Flicker {
        fn douse(&mut self, entity: Entity, cx: &mut Context<Self>) {
            assert!(!std::mem::replace(&mut self.0, true));
            cx.commands.remove::<Tag>(entity);
        }
        fn relight(&mut self, entity: Entity, cx: &mut Context<Self>) {
            assert!(std::mem::replace(&mut self.0, false));
            cx.commands.insert(entity, Tag);
        }
    }

    for depth in [1000, 7, 8] {
        let mut world = breeding(0);
        world.limits_mut().cascade_depth = depth;
        world.add_system(Flicker(false)).unwrap();
        let entity = world.spawn(Tag);
        let words = [
            "enter hook",
            "exit hook",
            "`lit`",
            "`Flicker`",
            "cascade_depth",
            &depth.to_string(),
        ];
        assert_runaway(world.flush(), &words);
        assert_eq!(
            world.has::<Tag>(entity),
            world.system::<Flicker>().unwrap().0
        );

        world.commands().spawn(A(0));
        assert_eq!(world.tick(), Ok(()));
        assert_eq!(world.system::<Breeder>().unwrap().calls, 1);
    }
}

#[test]
fn a_long_chain_of_hooks_ends_once_the_limit_is_raised() {
    let mut world = breeding(1);
    world.spawn(A(999));
    assert_eq!((world.flush(), world.len()), (Ok(()), 1000));

    world.spawn(A(1500));
    assert_runaway(world.flush(), &["`Breeder`", "`parents`", "1000"]);
    assert_eq!(
        world.len(),
        world.query::<&A>().len(),
        "no id is left without its components"
    );

    world.clear();
    world.limits_mut().cascade_depth = 2000;
    world.spawn(A(1500));
    assert_eq!((world.flush(), world.len()), (Ok(()), 1501));
}

#[test]
fn hooks_that_multiply_are_stopped_near_the_limit() {
    for litter in [2, 9, 12] {
        let mut world = breeding(litter);
        world.limits_mut().cascade_calls = 10_000;
        world.spawn(A(i32::MAX));
        assert_runaway(world.flush(), &["`Breeder`", "cascade_calls", "10000"]);
        assert_eq!(world.len(), world.query::<&A>().len());

        let calls = world.system::<Breeder>().unwrap().calls;
        let in_first_four_rounds = 1 + litter + litter.pow(2) + litter.pow(3);
        assert!(calls <= in_first_four_rounds + 10_000, "{calls} calls");
    }
}

#[test]
fn a_wide_flush_is_no_runaway() {
    let mut world = breeding(1);
    world.limits_mut().cascade_calls = 10;
    world.spawn_batch([A(2); 1000]);
    assert_eq!((world.flush(), world.len()), (Ok(()), 3000));
}

#[test]
fn an_event_cycle_is_named() {
    for emits in [true, false] {
        let mut world = echoing(1, emits);
        assert_runaway(
            world.emit(Echo(u32::MAX)),
            &["`Canyon`", "Echo", "cascade_depth", "1000"],
        );
        assert_eq!(world.system::<Canyon>().unwrap().calls, 1000);
        assert_eq!(world.emit(Echo(999)), Ok(()));
        assert_eq!(world.system::<Canyon>().unwrap().calls, 2000);
    }
}

#[test]
fn events_that_multiply_are_stopped_near_the_limit() {
    for emits in [true, false] {
        let mut world = echoing(2, emits);
        world.limits_mut().cascade_calls = 10_000;
        assert_runaway(
            world.emit(Echo(u32::MAX)),
            &["`Canyon`", "Echo", "cascade_calls"],
        );
        assert!(world.system::<Canyon>().unwrap().calls < 10_100);
        assert_eq!(world.emit(Echo(8)), Ok(()));
    }
}

#[test]
fn a_cycle_through_hooks_and_events_is_named() {
    #[derive(System)]
    #[filter(born: &Tag, enter = announce)]
    #[listen(Echo)]
    struct Loop;
    impl Behavior for Loop {}
    impl Loop {
        fn announce(&mut self, _: Entity, cx: &mut Context<Self>) {
            cx.emit(Echo(0));
        }
    }
    impl Listen<Echo> for Loop {
        fn on(&mut self, _: &Echo, cx: &mut Context<Self>) {
            cx.commands.spawn(Tag);
        }
    }

    let mut world = World::new();
    world.add_system(Loop).unwrap();
    assert_runaway(world.emit(Echo(0)), &["`Loop`", "`born`"]);
    assert_eq!(world.flush(), Ok(()));
}

#[test]
fn deferred_commands_that_defer_for_ever_are_named() {
    fn again(world: &mut World) {
        world.commands().defer(again);
    }

    let mut world = World::new();
    world.add_system(again.named("procrastinator")).unwrap();
    assert_runaway(world.tick(), &["deferred", "`procrastinator`"]);
    assert_eq!(world.flush(), Ok(()));
}
