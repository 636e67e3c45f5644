//! Parallel loops and parallel systems.

use std::sync::{Arc, Condvar, Mutex};
use std::thread;
use std::time::Duration;

use ecs_core::Key;
use ecs_core::prelude::*;

use crate::support::{A, B, Log, Score, Tag, assert_panics, error_naming, logged_world};

/// Lets callers through only once two are there at the same time.
#[derive(Default)]
struct Meeting(Mutex<u32>, Condvar);

impl Meeting {
    fn attend(&self) {
        let mut arrived = self.0.lock().unwrap();
        *arrived += 1;
        self.1.notify_all();
        let patience = Duration::from_secs(60);
        let wait = self
            .1
            .wait_timeout_while(arrived, patience, |count| *count < 2);
        assert!(!wait.unwrap().1.timed_out(), "nothing ran alongside");
    }
}

type Update<S> = Box<dyn FnMut(&mut Context<S>) + Send>;

#[derive(System)]
#[system(parallel)]
#[filter(tagged: &mut A if Tag)]
struct Tagged(Update<Self>);

impl Behavior for Tagged {
    fn update(&mut self, cx: &mut Context<Self>) {
        self.0(cx);
    }
}

#[derive(System)]
#[system(parallel)]
#[filter(untagged: &mut A if !Tag)]
struct Untagged(Update<Self>);

impl Behavior for Untagged {
    fn update(&mut self, cx: &mut Context<Self>) {
        self.0(cx);
    }
}

/// Adds two systems that may run side by side, at 1 thread and then at 3.
fn with_pair(
    first: fn(&mut Context<Tagged>),
    second: fn(&mut Context<Untagged>),
    test: impl Fn(World, Log),
) {
    for threads in [1, 3] {
        let (mut world, log) = logged_world();
        world.set_threads(threads).unwrap();
        world.add_system(Tagged(Box::new(first))).unwrap();
        world.add_system(Untagged(Box::new(second))).unwrap();
        test(world, log);
    }
}

#[test]
fn threads_are_off_until_asked_for() {
    let mut world = World::new();
    world.spawn_batch((0..1000).map(A));
    let here = thread::current().id();
    for _ in 0..2 {
        assert_eq!(world.threads(), 1);
        let mut query = world.query::<&A>();
        query.par_for_each(|_| assert_eq!(thread::current().id(), here));
        world.set_threads(2).unwrap();
        error_naming(world.set_threads(0), &["number of threads", "1 to 1024"]);
        error_naming(world.set_threads(usize::MAX), &["number of threads"]);
        assert_eq!(world.threads(), 2);
        world.set_threads(1).unwrap();
    }
}

#[test]
fn even_two_rows_are_visited_at_the_same_time() {
    let (mut world, meeting) = (World::new(), Meeting::default());
    world.set_threads(2).unwrap();
    world.spawn_batch([A(0), A(1)]);
    world.query::<&A>().par_for_each(|_| meeting.attend());
}

#[test]
fn systems_that_write_different_entities_run_at_the_same_time() {
    let (mut world, meeting) = (World::new(), Arc::new(Meeting::default()));
    world.set_threads(2).unwrap();
    world.spawn_batch((0..200).map(|row| (A(0), (row % 2 == 0).then_some(Tag))));
    let same_meeting = meeting.clone();
    let first = Tagged(Box::new(move |cx| {
        let rows = cx.pools.tagged().iter_mut();
        meeting.attend();
        rows.for_each(|a| a.0 += 1);
    }));
    let second = Untagged(Box::new(move |cx| {
        let rows = cx.pools.untagged().iter_mut();
        same_meeting.attend();
        rows.for_each(|a| a.0 += 2);
    }));
    world.add_system(first).unwrap();
    world.add_system(second).unwrap();
    world.tick().unwrap();
    let values = Vec::from_iter(world.query::<&A>().iter().map(|a| a.0));
    assert_eq!(values, [1, 2].repeat(100));
}

#[test]
fn a_parallel_loop_visits_each_match_once() {
    let mut world = World::new();
    world.set_threads(3).unwrap();
    for count in [0, 1, 63, 64, 65, 3000, 10_000] {
        world.clear();
        let skipped = |row: i32| row % 500 > 300 && row % 3 == 0;
        world.spawn_batch((0..count).map(|row| (A(row), B(0), skipped(row).then_some(Tag))));
        let query = world.query_mut::<&mut B>().unwrap();
        query
            .when::<Not<Tag>>()
            .par_for_each(|visits| visits.0 += 1);
        for (row, visits) in world.query::<(&A, &B)>() {
            assert_eq!(visits.0, i32::from(!skipped(row.0)));
        }
    }
}

#[test]
fn a_placeholder_can_be_built_on() {
    with_pair(
        |cx| _ = cx.commands.spawn(A(1)),
        |cx| {
            let ship = cx.commands.spawn((A(2), Tag));
            let [turret, dud] = [A(3), A(4)].map(|part| cx.commands.spawn(part));
            cx.commands.insert(ship, B(5));
            cx.commands.remove::<Tag>(ship);
            cx.commands.set_parent(turret, ship);
            cx.commands.despawn(dud);
            cx.commands.with(turret, |commands, id| {
                commands.set_key(id, Key::new("turret"))
            });
        },
        |mut world, _| {
            world.tick().unwrap();
            assert!(world.query::<&A>().iter().eq(&[A(1), A(2), A(3)]));
            let turret = world.keys().find("turret").unwrap();
            let ship = world.hierarchy().parent(turret).unwrap();
            assert_eq!(
                world.fetch::<(&A, &B, Option<&Tag>)>(ship),
                Ok((&A(2), &B(5), None))
            );
        },
    );
}

#[test]
fn nothing_is_flushed_between_parallel_systems() {
    with_pair(
        |cx| _ = cx.commands.spawn(A(0)),
        |cx| {
            let seen = cx.pools.untagged().len();
            let note = move |world: &mut World| {
                world
                    .resource::<Log>()
                    .unwrap()
                    .push(format!("{seen} of {}", world.len()));
            };
            cx.commands.defer(note);
        },
        |mut world, log| {
            world.tick().unwrap();
            world.tick().unwrap();
            log.expect(&["0 of 1", "1 of 2"]);
        },
    );
}

#[test]
fn errors_come_in_system_order_and_the_rest_still_runs() {
    #[derive(System)]
    #[system(parallel, order = 0)]
    #[resource(score: &Score)]
    struct Needy;

    impl Behavior for Needy {}

    with_pair(
        |cx| cx.commands.report(ecs_core::Error::custom("first")),
        |cx| cx.commands.report(ecs_core::Error::custom("second")),
        |mut world, _| {
            world.add_system(Needy).unwrap();
            let errors = Vec::from_iter(world.tick().unwrap_err().iter().map(ToString::to_string));
            assert!(errors[0].contains("`Needy`") && errors[0].contains("`Score`"));
            assert_eq!(errors[1..], ["first", "second"]);
        },
    );
}

#[test]
fn a_panic_on_a_worker_reaches_the_caller_and_loses_no_system() {
    with_pair(
        |cx| _ = cx.commands.spawn(B(cx.time.tick as i32)),
        |cx| {
            let fails = cx.time.tick == 1;
            cx.pools.untagged().par_for_each(|a| {
                assert!(!fails, "a bug in the game");
                a.0 += 1;
            });
        },
        |mut world, _| {
            world.spawn_batch([A(0); 100]);
            assert_panics(|| world.tick());
            world.tick().unwrap();
            assert!(world.query::<&A>().iter().all(|a| a.0 == 1));
            assert_eq!(world.query::<&B>().iter().last(), Some(&B(2)));
        },
    );
}

#[test]
fn a_parallel_system_has_hooks_and_listeners_too() {
    #[derive(System)]
    #[system(parallel)]
    #[filter(all: &A, enter = adopt)]
    #[listen(i32)]
    struct Helper;

    impl Behavior for Helper {}

    impl Helper {
        fn adopt(&mut self, entity: Entity, cx: &mut Context<Self>) {
            cx.commands.insert(entity, Tag);
        }
    }

    impl Listen<i32> for Helper {
        fn on(&mut self, &value: &i32, cx: &mut Context<Self>) {
            cx.commands.spawn(A(value));
        }
    }

    let mut world = World::new();
    world.set_threads(2).unwrap();
    world.add_system(Helper).unwrap();
    world.emit(7).unwrap();
    assert_eq!(world.query::<(&A, &Tag)>().single(), Some((&A(7), &Tag)));
}
