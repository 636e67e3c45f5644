//! After a caught panic the world is usable, no system is lost, and nothing is dropped twice.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ecs_core::prelude::*;

use crate::support::*;

struct Ping;

/// Logs its callbacks, and panics once, in the one that is named.
#[derive(System)]
#[filter(members: &A, enter = enter, exit = exit)]
#[resource(log: &Log)]
#[listen(Ping)]
struct Fragile(&'static str);

impl Fragile {
    fn call(&mut self, name: String, cx: &mut Context<Self>) {
        cx.res.log.push(&name);
        if self.0 == name {
            self.0 = "";
            cx.commands.spawn(Tag);
            panic!("{name}");
        }
    }
    fn enter(&mut self, entity: Entity, cx: &mut Context<Self>) {
        self.call(format!("enter {}", entity.index()), cx);
    }
    fn exit(&mut self, entity: Entity, cx: &mut Context<Self>) {
        assert!(cx.pools.members().contains(entity));
        self.call(format!("exit {}", entity.index()), cx);
    }
}

impl Behavior for Fragile {
    fn update(&mut self, cx: &mut Context<Self>) {
        self.call("update".into(), cx);
    }
}

impl Listen<Ping> for Fragile {
    fn on(&mut self, _: &Ping, cx: &mut Context<Self>) {
        self.call("ping".into(), cx);
    }
}

fn fragile(callback: &'static str) -> (World, Log) {
    let (mut world, log) = logged_world();
    world.add_system(Fragile(callback)).unwrap();
    (world, log)
}

#[test]
fn a_system_that_panics_runs_again_and_keeps_what_it_queued() {
    let (mut world, log) = fragile("update");
    assert_panics(|| world.tick());
    assert_eq!(world.tick(), Ok(()));
    log.expect(&["update", "update"]);
    assert_eq!(world.query::<&Tag>().len(), 1);
}

#[test]
fn a_closure_that_panics_keeps_its_state() {
    let mut world = World::new();
    let mut runs = 0;
    let system = move |world: &mut World| {
        runs += 1;
        assert_ne!(runs, 1);
        world.insert_resource(Score(runs));
    };
    world.add_system(system).unwrap();
    assert_panics(|| world.tick());
    assert_eq!(world.tick(), Ok(()));
    assert_eq!(world.resource(), Some(&Score(2)));
}

#[test]
fn the_next_flush_finishes_the_hooks_that_a_panic_broke_off() {
    let (mut world, log) = fragile("enter 2");
    assert_panics(|| world.spawn_batch([A(0); 3]));
    world.flush().unwrap();
    log.expect(&["enter 1", "enter 2", "enter 3"]);

    world.system_mut::<Fragile>().unwrap().0 = "exit 2";
    assert_panics(|| world.clear());
    world.flush().unwrap();
    log.expect(&["exit 1", "exit 2", "exit 3"]);
    assert_eq!(
        (
            world.query::<&A>().len(),
            world.query::<&Tag>().len(),
            world.len()
        ),
        (0, 1, 1)
    );
}

#[test]
fn a_hook_that_panics_while_its_system_is_added_loses_nothing() {
    let (mut world, log) = logged_world();
    world.spawn_batch([A(0); 2]);
    assert_panics(|| world.add_system(Fragile("enter 1")));
    world.tick().unwrap();
    log.expect(&["enter 1", "enter 2", "update"]);
}

#[test]
fn a_hook_that_panics_while_its_system_is_removed_still_alternates() {
    let (mut world, log) = fragile("exit 1");
    world.spawn_batch([A(0); 2]);
    log.take();
    assert_panics(|| world.remove_system(Fragile::id()));
    world.flush().unwrap();
    world.remove_system(Fragile::id()).unwrap();
    log.expect(&["exit 1", "enter 1", "exit 1", "exit 2"]);
}

#[test]
fn a_panic_in_a_nested_listener_loses_neither_system() {
    #[derive(System)]
    struct Pinger;
    impl Behavior for Pinger {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.emit(Ping);
        }
    }

    let (mut world, log) = fragile("ping");
    world.add_system(Pinger.with_order(0)).unwrap();
    assert_panics(|| world.tick());
    assert_eq!(world.tick(), Ok(()));
    log.expect(&["ping", "ping", "update"]);
}

#[test]
fn the_commands_behind_one_that_panics_still_run() {
    let mut world = World::new();
    world.commands().defer::<()>(|_| panic!("command"));
    world.commands().insert_resource(Score(1));
    assert_panics(|| world.flush());
    assert_eq!(world.tick(), Ok(()));
    assert!(world.has_resource::<Score>());
}

/// Logs its number when dropped. Number 1 then panics.
#[derive(Component)]
struct Bomb(u32, Log);

impl Drop for Bomb {
    fn drop(&mut self) {
        self.1.push(self.0.to_string());
        assert_ne!(self.0, 1);
    }
}

/// Runs `detonate` on three entities with bombs 0 to 2. It may use the bombs 3 and 4.
#[track_caller]
fn assert_each_dropped_once(detonate: fn(&mut World, &[Entity], [Bomb; 2])) {
    for hooked in [false, true] {
        let (mut world, log) = if hooked { fragile("") } else { logged_world() };
        let drops = Log::default();
        let bomb = |number| Bomb(number, drops.clone());
        let ids = world.spawn_batch((0..3).map(|n| (A(0), bomb(n), B(0))));
        assert_panics(|| detonate(&mut world, &ids, [bomb(3), bomb(4)]));

        world.flush().unwrap();
        world.shrink_to_fit();
        assert!(world.query::<&Bomb>().iter().all(|bomb| bomb.0 != 1));
        assert_eq!(world.query::<Entity>().len(), world.len());
        world.clear();
        assert!(world.components().iter().all(|info| info.count() == 0));
        drop(world);

        let mut dropped = drops.take();
        dropped.sort();
        assert_eq!(dropped, ["0", "1", "2", "3", "4"]);
        assert_eq!(
            log.take().len(),
            if hooked { 6 } else { 0 },
            "three enters and three exits"
        );
    }
}

#[test]
fn a_destructor_may_panic_in_a_replacement() {
    assert_each_dropped_once(|world, ids, [new, _]| world.insert(ids[1], new).unwrap());
    assert_each_dropped_once(|world, ids, [first, second]| {
        world.commands().insert(ids[1], first);
        world.commands().insert(ids[2], second);
        world.flush().unwrap();
    });
}

#[test]
fn a_destructor_may_panic_in_a_removal() {
    assert_each_dropped_once(|world, ids, _| drop(world.remove::<Bomb>(ids[1])));
    assert_each_dropped_once(|world, ids, _| {
        world.apply(|commands| ids.iter().for_each(|&id| commands.remove::<Bomb>(id)));
    });
}

#[test]
fn a_destructor_may_panic_in_a_despawn() {
    assert_each_dropped_once(|world, ids, _| world.despawn(ids[1]).unwrap());
    assert_each_dropped_once(|world, _, _| world.clear());
}

#[test]
fn a_despawn_that_a_destructor_broke_off_is_finished_by_the_next_flush() {
    let mut world = World::new();
    let entity = world.spawn((A(0), Bomb(1, Log::default()), B(0)));
    assert_panics(|| world.despawn(entity));
    world.flush().unwrap();
    assert!(!world.is_alive(entity) && world.query::<Entity>().is_empty());
}

#[test]
fn a_destructor_may_panic_in_a_cancelled_insertion() {
    assert_each_dropped_once(|world, ids, [spare, _]| {
        let armed = world.remove::<Bomb>(ids[1]).unwrap();
        world.commands().insert(ids[0], armed);
        world.commands().remove::<Bomb>(ids[0]);
        world.insert(ids[1], spare).unwrap();
    });
}

#[test]
fn a_destructor_that_panics_while_the_world_is_dropped_causes_no_second_drop() {
    // The values behind the one that panics are forgotten. A static log keeps a leak checker quiet.
    static DROPS: LazyLock<Log> = LazyLock::new(Log::default);

    let mut world = World::new();
    world.spawn_batch((0..3).map(|n| Bomb(n, DROPS.clone())));
    assert_panics(|| drop(world));
    let dropped = DROPS.take();
    assert!(
        dropped.is_sorted_by(|a, b| a < b) && dropped.len() >= 2,
        "{dropped:?}"
    );
}

#[test]
fn compaction_runs_no_destructor_and_the_world_drops_what_is_left() {
    let (mut world, drops) = logged_world();
    let ids = world.spawn_batch([(); 500]);
    for &id in ids.iter().rev() {
        world
            .insert(id, Bomb(id.index() + 1, drops.clone()))
            .unwrap();
    }
    world.shrink_to_fit();
    world.commands().spawn(Bomb(502, drops.clone()));
    drops.expect(&[]);

    drop(world);
    let mut dropped: Vec<u32> = drops.take().iter().map(|n| n.parse().unwrap()).collect();
    dropped.sort();
    assert_eq!(dropped, Vec::from_iter(2..=502));
}

#[test]
fn a_tag_with_a_destructor_is_dropped_once_by_every_route() {
    static DROPS: AtomicUsize = AtomicUsize::new(0);

    #[derive(Component)]
    struct Token;
    impl Drop for Token {
        fn drop(&mut self) {
            DROPS.fetch_add(1, Relaxed);
        }
    }
    let drops = || DROPS.swap(0, Relaxed);

    let mut world = World::new();
    let ids = world.spawn_batch((0..100).map(|_| Token));
    world.shrink_to_fit();
    let taken = world.remove::<Token>(ids[0]);
    assert_eq!(drops(), 0);
    drop(taken);
    world.insert(ids[1], Token).unwrap();
    world.despawn(ids[2]).unwrap();
    assert_eq!(drops(), 3);
    world.apply(|commands| {
        commands.insert(ids[2], Token);
        commands.insert(ids[3], Token);
        commands.remove::<Token>(ids[3]);
    });
    assert_eq!(drops(), 3);
    world.commands().spawn(Token);
    drop(world);
    assert_eq!(drops(), 97 + 1);
}
