//! Alignment, drops, clones and allocations.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use ecs_aspects::{Aspect, field};
use ecs_core::prelude::*;

use crate::support::*;

thread_local! {
    static CLONES: Cell<usize> = const { Cell::new(0) };
    static DROPS: Cell<usize> = const { Cell::new(0) };
}

/// Checks its own address, and counts its clones and drops.
#[derive(Component, Default)]
#[repr(align(64))]
struct Aligned<T: Clone>(T);

impl<T: Clone> Aligned<T> {
    fn count(&self, counter: &'static std::thread::LocalKey<Cell<usize>>) {
        assert_eq!(
            std::hint::black_box(std::ptr::from_ref(self)).addr() % 64,
            0
        );
        counter.set(counter.get() + 1);
    }
}

impl<T: Clone> Clone for Aligned<T> {
    fn clone(&self) -> Self {
        self.count(&CLONES);
        Self(self.0.clone())
    }
}

impl<T: Clone> Drop for Aligned<T> {
    fn drop(&mut self) {
        self.count(&DROPS);
    }
}

fn clones_and_drops() -> (usize, usize) {
    (CLONES.take(), DROPS.take())
}

#[test]
fn aligned_values_and_tags_are_cloned_once_and_dropped_once() {
    for way in WAYS {
        let mut aspect = Aspect::builder("aligned")
            .with_default::<Aligned<u8>>()
            .with_default::<Aligned<()>>()
            .build()
            .unwrap();
        for layer in 0..10 {
            aspect = aspect
                .extend("layer")
                .set(field!(Aligned<u8>.0), layer)
                .build()
                .unwrap();
        }
        let (clones, drops) = clones_and_drops();
        let held_by_aspect = 2 + clones - drops;

        let mut world = world_with_dice();
        let instance = || aspect.instance();
        through!(way, world, |target| {
            instance().spawn(target).unwrap();
            instance()
                .set(field!(Aligned<u8>.0), 1)
                .spawn(target)
                .unwrap();
            instance()
                .set_with(field!(Aligned<u8>.0), || 2)
                .spawn(target)
                .unwrap();
        });
        assert_eq!(clones_and_drops(), (6, 0));
        assert!(
            world
                .query::<&Aligned<u8>>()
                .into_iter()
                .map(|it| it.0)
                .eq([9, 1, 2])
        );

        drop(world);
        assert_eq!(clones_and_drops(), (0, 6));
        drop(aspect);
        assert_eq!(clones_and_drops(), (0, held_by_aspect));
    }
}

#[test]
fn many_at_once_are_aligned_and_cloned_once_and_dropped_once() {
    for way in WAYS {
        let aspect = (creature().extend("aligned"))
            .with(Aligned(7_u8))
            .with_default::<Aligned<()>>()
            .build()
            .unwrap();
        let mut world = World::new();
        let old = world.spawn_batch([Wings; 100]);
        (old.iter().step_by(3)).for_each(|&entity| world.despawn(entity).unwrap());
        clones_and_drops();

        let entities = through!(way, world, |target| aspect.spawn_many(target, 300)).unwrap();
        assert_eq!(clones_and_drops(), (600, 0));
        for entity in entities {
            let row = world.fetch::<(&Aligned<u8>, &Health, Option<&Wings>)>(entity);
            let row = row.map(|(aligned, health, wings)| (aligned.0, health.max, wings));
            assert_eq!(row, Ok((7, 10, None)));
        }
        drop(world);
        assert_eq!(clones_and_drops(), (0, 600));
    }
}

#[test]
fn a_panic_in_a_clone_among_many_leaks_nothing_and_leaves_the_world_usable() {
    #[derive(Component)]
    struct Scarce(Arc<()>);
    impl Clone for Scarce {
        fn clone(&self) -> Self {
            assert!(Arc::strong_count(&self.0) < 100);
            Self(self.0.clone())
        }
    }

    for way in WAYS {
        let token = Arc::new(());
        let aspect = creature().extend("scarce").with(Scarce(token.clone()));
        let (aspect, mut world) = (aspect.build().unwrap(), World::new());
        let spawn = || through!(way, world, |target| aspect.spawn_many(target, 200));
        assert!(catch_unwind(AssertUnwindSafe(spawn)).is_err());

        world.flush().unwrap();
        assert_eq!(world.query::<Entity>().len(), world.len());
        world.clear();
        drop(aspect);
        assert_eq!(Arc::strong_count(&token), 1);
    }
}

#[derive(Component, Clone)]
struct Holder(Arc<()>);

#[test]
fn unused_overrides_are_dropped() {
    let token = Arc::new(());
    let aspect = Aspect::builder("holder")
        .with(Holder(Arc::default()))
        .build()
        .unwrap();
    let held = || aspect.instance().set(field!(Holder.0), token.clone());
    let mut world = World::new();

    held()
        .replace(Holder(Arc::default()))
        .spawn(&mut world)
        .unwrap();
    held().replace(Wings).spawn(&mut world).unwrap_err();
    assert_eq!(Arc::strong_count(&token), 1);

    held().spawn(&mut world.commands()).unwrap();
    assert_eq!(Arc::strong_count(&token), 2);
    drop(world);
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn a_panic_in_a_factory_leaks_nothing_and_leaves_the_world_usable() {
    for way in WAYS {
        let token = Arc::new(());
        let aspect = (creature().extend("faulty"))
            .with(Holder(token.clone()))
            .with_factory(|| -> Serial { panic!("out of serials") })
            .build()
            .unwrap();
        let mut world = World::new();
        let spawn = || through!(way, world, |target| aspect.spawn(target));
        catch_unwind(AssertUnwindSafe(spawn)).unwrap_err();

        let entity = aspect
            .instance()
            .replace(Serial(1))
            .spawn(&mut world)
            .unwrap();
        assert!(aspect.is_satisfied_by(&world, entity));
        drop((world, aspect));
        assert_eq!(Arc::strong_count(&token), 1);
    }
}

#[test]
fn a_spawn_with_overrides_allocates_nothing() {
    let (creature, flying) = (creature(), flying());
    for way in WAYS {
        let mut world = World::new();
        let mut cycle = || {
            let instance = (creature.instance())
                .include(&flying)
                .with(Serial(1))
                .set(field!(Health.max), 3)
                .replace(Position { x: 1, y: 2 });
            let entity = through!(way, world, |target| instance.spawn(target)).unwrap();
            world.despawn(entity).unwrap();
        };
        // The world's own buffers grow at first.
        (0..4).for_each(|_| cycle());
        assert_eq!(allocation_counter::measure(cycle).count_total, 0, "{way:?}");
    }
}
