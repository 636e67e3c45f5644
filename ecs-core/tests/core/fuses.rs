//! Each operation is run again and again, with a panic at each of its calls into user code in turn.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};

use ecs_core::prelude::*;
use ecs_core::{Ids, Snapshot};

use crate::support::world_with;

thread_local! {
    /// How many more calls succeed before one panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
    /// By serial number: how often the value has been dropped.
    static DROPS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

fn burn() {
    let fuse = FUSE.take();
    FUSE.set(fuse.and_then(|left| left.checked_sub(1)));
    if fuse == Some(0) {
        // Unlike `panic!`, this prints nothing.
        panic::resume_unwind(Box::new(()));
    }
}

/// Burns when it is made, cloned or dropped. It owns no memory, since a panic may leak it.
struct Serial(usize);

impl Serial {
    fn is_live(&self) -> bool {
        DROPS.with_borrow(|drops| drops[self.0] == 0)
    }
}

impl Default for Serial {
    fn default() -> Self {
        burn();
        DROPS.with_borrow_mut(|drops| drops.push(0));
        Self(DROPS.with_borrow(Vec::len) - 1)
    }
}

impl Clone for Serial {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Drop for Serial {
    fn drop(&mut self) {
        DROPS.with_borrow_mut(|drops| drops[self.0] += 1);
        burn();
    }
}

#[derive(Component, Clone, Default)]
#[component(copy)]
struct Watched(Serial);

#[derive(Component, Clone, Default)]
#[component(copy)]
struct Plain(Serial);

#[derive(Component, Default)]
#[component(transient)]
struct Handle(Serial);

/// Each one spawns another, for ever.
#[derive(Component, Clone)]
#[component(copy)]
struct Weed;

/// Has one filter, so its hooks run a word at a time. Each exit spawns and despawns.
#[derive(System, Default)]
#[system(step = Render, transient)]
#[filter(watched: &Watched, enter = enter, exit = exit)]
struct Viewer {
    members: BTreeSet<Entity>,
    mistakes: u32,
}

impl Behavior for Viewer {}

impl Viewer {
    fn enter(&mut self, entity: Entity, cx: &mut Context<Self>) {
        self.mistakes += u32::from(!self.members.insert(entity));
        cx.commands.insert(entity, Handle::default());
    }

    fn exit(&mut self, entity: Entity, cx: &mut Context<Self>) {
        self.mistakes += u32::from(!self.members.remove(&entity));
        self.mistakes += u32::from(!cx.pools.watched().contains(entity));
        cx.commands.despawn(entity);
        cx.commands.spawn(Plain::default());
    }
}

#[derive(System)]
#[filter(weeds: Entity if Weed, enter = spread)]
#[filter(bare: Entity if Weed & !Handle, exit = notice)]
struct Gardener;

impl Behavior for Gardener {}

impl Gardener {
    fn spread(&mut self, entity: Entity, cx: &mut Context<Self>) {
        cx.commands
            .spawn((Weed, Plain::default(), Handle::default(), Made));
        cx.commands.remove::<Plain>(entity);
    }

    fn notice(&mut self, _: Entity, _: &mut Context<Self>) {
        burn();
    }
}

/// A `Watched` from a factory.
struct Made;

impl Bundle for Made {
    fn insert_into(self, entity: &mut ecs_core::Inserter<'_>) {
        entity.insert_with(|_| Ok(Watched::default()));
    }
}

struct Scene {
    world: World,
    entities: Vec<Entity>,
    /// Taken before half of the entities were there.
    earlier: Snapshot,
}

fn scene(ids: Ids) -> Scene {
    let mut world = world_with(ids);
    world.limits_mut().cascade_depth = 4;
    world.add_system(Viewer::default()).unwrap();
    world.add_system(Gardener).unwrap();
    let pair = |_| (Watched::default(), Plain::default());
    let mut entities = world.spawn_batch((0..2).map(pair));
    let earlier = world.snapshot().unwrap();
    entities.extend(world.spawn_batch((0..2).map(pair)));
    world.set_parent(entities[3], entities[2]).unwrap();
    Scene {
        world,
        entities,
        earlier,
    }
}

#[track_caller]
fn assert_whole(world: &mut World) {
    // A cascade of weeds ends in an error.
    _ = world.flush();
    world.shrink_to_fit();
    let residents = Vec::from_iter(world.query::<Entity>());
    assert!(residents.iter().all(|&entity| world.is_alive(entity)));
    assert_eq!(residents.len(), world.len());

    let rows = world.query::<(Option<&Watched>, Option<&Plain>, Option<&Handle>)>();
    let serials = rows.iter().flat_map(|(watched, plain, handle)| {
        [
            watched.map(|it| &it.0),
            plain.map(|it| &it.0),
            handle.map(|it| &it.0),
        ]
    });
    let serials = Vec::from_iter(serials.flatten());
    assert!(serials.iter().all(|serial| serial.is_live()));
    let stored = world.components().into_iter().filter(|it| !it.is::<Weed>());
    assert_eq!(stored.map(|it| it.count()).sum::<usize>(), serials.len());

    let viewer = world.system::<Viewer>().unwrap();
    assert_eq!(viewer.mistakes, 0);
    assert!((viewer.members.iter().copied()).eq(world.query::<&Watched>().entities()));

    // The queue of each type still works, in both directions.
    let probe = world.apply(|commands| commands.spawn((Plain::default(), Made)));
    assert!(world.fetch::<(&Plain, &Watched, &Handle)>(probe).is_ok());
    world.apply(|commands| commands.remove::<Plain>(probe));
    assert!(!world.has::<Plain>(probe));
}

#[track_caller]
fn panic_at_each_call(operation: fn(&mut Scene)) {
    panic_at_each_call_with(Ids::BySpawn, operation);
    panic_at_each_call_with(Ids::ByKind, operation);
}

#[track_caller]
fn panic_at_each_call_with(ids: Ids, operation: fn(&mut Scene)) {
    for fuse in 0.. {
        let mut scene = scene(ids);
        FUSE.set(Some(fuse));
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| operation(&mut scene)));
        let has_burnt = FUSE.take().is_none();
        assert_eq!(outcome.is_err(), has_burnt);

        assert_whole(&mut scene.world);
        drop(scene);
        assert!(DROPS.take().iter().all(|&drops| drops <= 1));
        if !has_burnt {
            return assert!(fuse > 0, "the operation calls no user code");
        }
    }
}

#[test]
fn in_direct_changes() {
    panic_at_each_call(
        |Scene {
             world, entities, ..
         }| {
            let loner = world.spawn((Plain::default(), Handle::default()));
            world.insert(loner, Plain::default()).unwrap();
            world.despawn(loner).unwrap();
            world.insert(entities[0], (Plain::default(), Made)).unwrap();
            world.remove::<Watched>(entities[1]);
            world.despawn(entities[2]).unwrap();
            world.clear();
        },
    );
}

#[test]
fn in_a_flush() {
    panic_at_each_call(
        |Scene {
             world, entities, ..
         }| {
            world.apply(|commands| {
                commands.spawn((Plain::default(), Made, ChildOf(entities[2])));
                commands.spawn((Made, Plain::default(), Plain::default()));
                commands.insert(entities[0], (Plain::default(), Made));
                commands.remove::<Plain>(entities[0]);
                commands.remove::<Watched>(entities[1]);
                commands.despawn(entities[2]);
                commands.defer(|world| _ = world.spawn(Watched::default()));
            });
        },
    );
}

#[test]
fn in_a_batch() {
    panic_at_each_call(|Scene { world, .. }| {
        world.spawn_batch((0..70).map(|_| Plain::default()));
        world.spawn_batch((0..20).map(|_| (Plain::default(), Watched::default())));
    });
}

#[test]
fn in_columns() {
    panic_at_each_call(|Scene { world, .. }| {
        for is_busy in [false, true] {
            if is_busy {
                world.commands().spawn(());
            }
            world.spawn_columns(3, |columns| {
                columns.insert(|_| Watched::default());
                columns.insert(|_| (Plain::default(), Made));
                columns.insert(|_| Plain::default());
            });
        }
    });
}

#[test]
fn in_a_column_of_old_entities() {
    panic_at_each_call(
        |Scene {
             world, entities, ..
         }| {
            (world.insert_column(&entities[..], |_| Plain::default())).unwrap();
            (world.insert_column(&entities[..], |_| (Watched::default(), Made))).unwrap();
            world.remove_column::<Plain>(&entities[..], |_, value| drop(value));
            world.remove_column::<Watched>(&entities[..], |_, value| drop(value));
        },
    );
}

#[test]
fn in_many_despawns() {
    panic_at_each_call(|Scene { world, .. }| {
        world.spawn_batch((0..100).map(|n| (n % 20 == 0).then(Plain::default)));
        world.clear();
    });
}

#[test]
fn in_a_cascade_that_is_cut_off() {
    panic_at_each_call(|Scene { world, .. }| _ = world.spawn(Weed));
}

#[test]
fn in_a_snapshot_or_a_restore() {
    panic_at_each_call(|Scene { world, earlier, .. }| {
        let later = world.snapshot().unwrap();
        world.restore(earlier).unwrap();
        world.restore(&later).unwrap();
    });
}
