//! Safe code that goes out of its way to get around a check.

use std::borrow::Cow;
use std::mem;
use std::sync::atomic::{AtomicPtr, Ordering};

use ecs_core::prelude::*;
use ecs_core::{Inserter, Untracked};

use crate::support::*;

#[test]
fn a_return_inside_an_option_skips_no_check() {
    type AlsoA = A;
    macro_rules! leave {
        () => {
            if std::hint::black_box(true) {
                return;
            } else {
                0
            }
        };
    }

    #[derive(System)]
    #[system(order = leave!())]
    #[filter(twice: (&mut A, &mut AlsoA))]
    struct Hasty;
    impl Behavior for Hasty {}

    error_naming(World::new().add_system(Hasty), &["`A`", "twice"]);
}

#[test]
fn a_component_whose_name_panics_leaves_the_others_alone() {
    struct Nameless;
    impl Component for Nameless {
        type Tracking = Untracked;

        fn name() -> Cow<'static, str> {
            panic!("no name")
        }
    }

    let mut world = World::new();
    let entity = world.spawn(B(0));
    assert_panics(|| world.insert(entity, Nameless));
    assert_panics(|| world.spawn_batch((0..100).map(|_| (B(0), Nameless))));
    assert_panics(|| world.apply(|commands| commands.insert(entity, (Nameless, A(0)))));
    assert_panics(|| {
        world.apply(|commands| {
            commands.remove::<Nameless>(entity);
            commands.remove::<B>(entity);
        })
    });
    world.apply(|commands| {
        commands.insert(entity, A(1));
        commands.remove::<B>(entity);
    });
    let rows = world.query::<(Option<&A>, Option<&B>)>();
    assert_eq!(rows.single(), Some((Some(&A(1)), None)));
}

#[test]
fn a_context_may_be_given_the_commands_of_another_world() {
    struct Ping;

    #[derive(System)]
    struct Smuggler(Option<&'static mut World>);
    impl Behavior for Smuggler {
        fn update(&mut self, cx: &mut Context<Self>) {
            let foreign = self.0.take().unwrap().commands();
            let mut own = mem::replace(&mut cx.commands, foreign);
            cx.emit(Ping);
            own.spawn(B(2));
        }
    }

    #[derive(System)]
    #[filter(all: (Entity, &mut A))]
    #[listen(Ping)]
    struct Listener;
    impl Behavior for Listener {}
    impl Listen<Ping> for Listener {
        fn on(&mut self, _: &Ping, cx: &mut Context<Self>) {
            for (entity, a) in cx.pools.all() {
                a.0 += 1;
                cx.commands.despawn(entity);
                cx.commands.spawn(A(9));
            }
        }
    }

    let foreign = Box::leak(Box::new(World::new()));
    // With its address in a static, a leak checker counts it as reachable.
    static FOREIGN: AtomicPtr<World> = AtomicPtr::new(std::ptr::null_mut());
    FOREIGN.store(foreign, Ordering::Relaxed);
    foreign.spawn_batch([C(0); 100]);

    let mut world = World::new();
    world.add_system(Smuggler(Some(foreign))).unwrap();
    world.add_system(Listener).unwrap();
    world.spawn(A(0));
    world.tick().unwrap();
    let rows = Vec::from_iter(world.query::<(Option<&A>, Option<&B>)>());
    assert_eq!(rows, [(Some(&A(1)), None), (None, Some(&B(2)))]);
}

#[test]
fn a_system_or_a_command_may_replace_the_whole_world() {
    #[derive(System)]
    #[system(parallel)]
    #[filter(all: &mut A)]
    struct Count;
    impl Behavior for Count {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.pools.all().iter_mut().for_each(|a| a.0 += 1);
        }
    }

    fn replace(world: &mut World) {
        let mut new = World::new();
        new.spawn(B(7));
        let mut old = mem::replace(world, new);
        old.spawn(A(0));
        assert_eq!(old.query::<&A>().len(), 101);
    }

    let by_command = |world: &mut World| world.commands().defer(replace);
    for system in [replace, by_command] {
        let mut world = World::new();
        world.spawn_batch([A(0); 100]);
        world.add_system(Count.named("before")).unwrap();
        world.add_system(system.named("replace")).unwrap();
        world.add_system(Count.named("after")).unwrap();
        for _ in 0..2 {
            world.update(0.1).unwrap();
            assert_eq!(world.query::<&B>().single(), Some(&B(7)));
            assert_eq!(world.len(), 1);
        }
    }
}

#[test]
fn a_factory_may_take_all_the_resources() {
    struct Thief;
    impl Bundle for Thief {
        fn insert_into(self, entity: &mut Inserter<'_>) {
            entity.insert_with(|resources| Ok(A(mem::take(resources).get::<Score>().unwrap().0)));
        }
    }

    #[derive(System)]
    #[resource(score: &mut Score)]
    struct Scorer;
    impl Behavior for Scorer {}

    let mut world = World::new();
    world.insert_resource(Score(3));
    world.add_system(Scorer).unwrap();
    let entity = world.spawn(Thief);
    assert_eq!(world.get(entity), Some(&A(3)));
    error_naming(world.tick(), &["`Score`"]);
}

#[test]
fn the_ids_of_a_larger_world_find_nothing() {
    let foreign = World::new().spawn_batch([(); 10_000]);
    let mut world = World::new();
    world.spawn_batch([(A(0), Tag); 100]);
    world.shrink_to_fit();
    for entity in [100, 127, 128, 4095, 9999].map(|row| foreign[row]) {
        assert!(world.get::<A>(entity).is_none() && world.get_mut::<Tag>(entity).is_none());
        assert!(world.fetch::<(Entity, Option<&A>)>(entity).is_err());
        assert!(
            world
                .fetch_many_mut::<Entity, 2>([foreign[0], entity])
                .is_err()
        );
        assert!(world.insert(entity, A(1)).is_err() && world.despawn(entity).is_err());
        assert!(world.remove::<A>(entity).is_none());
        world.apply(|commands| {
            commands.insert(entity, (A(1), ChildOf(foreign[0])));
            commands.remove::<A>(entity);
            commands.despawn(entity);
        });
    }
    assert_eq!(Vec::from_iter(world.query::<&A>()), [&A(0); 100]);
}

#[test]
fn a_loop_may_be_forgotten_halfway() {
    let mut world = World::new();
    world.spawn_batch([A(0); 100]);
    let mut rows = world.query_mut::<&mut A>().unwrap().into_iter();
    rows.next().unwrap().0 = 1;
    #[expect(clippy::forget_non_drop, reason = "it must stay safe to forget")]
    mem::forget(rows);
    world.spawn_batch([A(1); 1000]);
    let rows = world.query_mut::<&mut A>().unwrap().into_iter();
    assert_eq!(rows.map(|a| a.0).sum::<i32>(), 1001);
}
