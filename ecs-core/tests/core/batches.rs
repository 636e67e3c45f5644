//! `spawn_batch` with iterators that lie, stop or panic, and with awkward types.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use ecs_core::prelude::*;

use crate::support::*;

/// Claims a length that has nothing to do with its items.
struct Claiming<I>(usize, I);

impl<I: Iterator> Iterator for Claiming<I> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        self.1.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0, Some(self.0))
    }
}

impl<I: Iterator> std::iter::FusedIterator for Claiming<I> {}

#[track_caller]
fn assert_counts_up(world: &World, len: usize) {
    let rows = world.query::<(&A, &Share, &Tag)>();
    assert!(rows.iter().map(|(a, ..)| a.0).eq(0..len as i32));
    assert_eq!((world.len(), world.query::<Entity>().len()), (len, len));
}

#[test]
fn a_wrong_size_hint_changes_no_row() {
    for claimed in [0, 16, 63, 64, 100, 5000] {
        for len in [0, 1, 63, 64, 99, 100, 101, 300] {
            let (mut world, owner) = (World::new(), Arc::new(()));
            let row = |n| (A(n), Share(owner.clone()), Tag);
            let entities = world.spawn_batch(Claiming(claimed, (0..len).map(row)));
            assert_eq!(entities, Vec::from_iter(world.query::<Entity>()));
            // The indices that were not needed come next, in order.
            world.spawn_batch((len..len + 100).map(row));
            assert_counts_up(&world, len as usize + 100);
            drop(world);
            assert_eq!(Arc::strong_count(&owner), 1);
        }
    }
}

#[test]
fn an_iterator_that_panics_leaves_whole_rows_and_no_others() {
    for len in [0, 1, 62, 63, 64, 199] {
        let (mut world, owner) = (World::new(), Arc::new(()));
        let rows = (0..200).inspect(|&n| assert_ne!(n, len));
        assert_panics(|| world.spawn_batch(rows.map(|n| (A(n), Share(owner.clone()), Tag))));
        assert_counts_up(&world, len as usize);
        assert_eq!(Arc::strong_count(&owner), 1 + len as usize);
        world.clear();
        assert_eq!(Arc::strong_count(&owner), 1);
    }
}

#[test]
fn more_entities_than_ids_are_refused_by_every_route_and_change_nothing() {
    const TOO_MANY: usize = u32::MAX as usize;
    let routes: [fn(&mut World, usize); 3] = [
        |world, count| world.reserve::<A>(count),
        |world, count| _ = world.spawn_batch(std::iter::repeat_n(A(0), count)),
        |world, count| _ = world.spawn_columns(count, |_| {}),
    ];
    let mut world = World::new();
    for route in routes {
        for count in [TOO_MANY, usize::MAX] {
            let payload = panic::catch_unwind(AssertUnwindSafe(|| route(&mut world, count)));
            let message = *payload.unwrap_err().downcast::<&str>().unwrap();
            assert!(message.contains("run out of entity ids"), "{message}");
        }
    }
    assert_eq!(world.spawn(()), World::new().spawn(()));
}

#[test]
fn batches_and_columns_keep_64_byte_alignment() {
    #[derive(Component, Clone)]
    #[repr(align(64))]
    struct Wide(u8);

    #[derive(Component, Clone)]
    #[repr(align(64))]
    struct WideTag;

    let mut world = World::new();
    world.spawn_batch([(); 777]);
    world.spawn_batch(vec![(Wide(1), WideTag); 200]);
    world.spawn_columns(200, |columns| {
        columns.insert(|_| Wide(1));
        columns.insert(|_| WideTag);
    });
    let rows = world.query::<(&Wide, &WideTag)>().into_iter();
    let total = rows.fold(0, |total, (wide, tag)| {
        let addresses = [
            std::ptr::from_ref(wide).addr(),
            std::ptr::from_ref(tag).addr(),
        ];
        // Without the black box, the compiler would take the alignment on trust.
        assert_eq!(std::hint::black_box(addresses).map(|it| it % 64), [0, 0]);
        total + u32::from(wide.0)
    });
    assert_eq!(total, 400);
}
