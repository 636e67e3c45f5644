//! What can be seen of the storage: runs, compaction, memory, alignment and the vector path.

use ecs_core::prelude::*;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::support::*;

const COUNT: usize = 10_000;

fn run_lengths(world: &World) -> Vec<usize> {
    world.query::<&A>().slices().map(<[A]>::len).collect()
}

/// Entities whose `A` arrived in descending order, which is the worst for runs.
fn insert_backwards(world: &mut World, mut insert: impl FnMut(&mut World, Entity, A)) {
    for entity in world.spawn_batch([(); COUNT]).into_iter().rev() {
        insert(world, entity, A(entity.index() as i32));
    }
}

fn assert_values_follow_their_entities(world: &World) {
    assert!(
        world
            .query::<(Entity, &A)>()
            .iter()
            .all(|(id, a)| a.0 == id.index() as i32)
    );
}

#[test]
fn neighbours_form_one_run_across_words_and_pages() {
    let mut world = World::new();
    world.spawn_batch([B(0); 10]);
    world.spawn_batch([(A(0), B(0), Tag); COUNT]);
    let query = world.query::<(Entity, &A, &B, &Tag, Option<&C>)>();
    let runs = query
        .slices()
        .map(|(ids, a, b, tags, c)| (ids.len(), a.len(), b.len(), tags.len(), c));
    assert_eq!(Vec::from_iter(runs), [(COUNT, COUNT, COUNT, COUNT, None)]);
}

#[test]
fn a_removal_leaves_a_hole_that_the_next_insertion_fills() {
    let mut world = World::new();
    let ids = world.spawn_batch([A(0); 100]);
    let addresses =
        |world: &World| [40, 99].map(|n| world.get::<A>(ids[n]).map(std::ptr::from_ref));
    let before = addresses(&world);

    world.remove::<A>(ids[40]);
    assert_eq!(run_lengths(&world), [40, 59]);
    world.insert(ids[40], A(1)).unwrap();
    assert_eq!(run_lengths(&world), [100]);
    assert_eq!(addresses(&world), before);
}

#[test]
fn disorder_is_compacted_by_a_flush() {
    let mut world = World::new();
    insert_backwards(&mut world, |world, id, a| world.commands().insert(id, a));
    world.flush().unwrap();
    // A tenth may stay out of order, and each such value is a run.
    assert!(run_lengths(&world).len() < COUNT / 8);
    assert_values_follow_their_entities(&world);
}

#[test]
fn disorder_is_compacted_with_no_schedule_and_no_flush() {
    let mut world = World::new();
    insert_backwards(&mut world, |world, id, a| world.insert(id, a).unwrap());
    assert!(run_lengths(&world).len() < COUNT / 2);
    assert!(world.query_mut::<&mut A>().unwrap().slices_mut().count() < COUNT / 8);
    world.shrink_to_fit();
    assert_eq!(run_lengths(&world), [COUNT]);
    assert_values_follow_their_entities(&world);
}

#[test]
fn holes_are_compacted_so_that_a_wandering_component_stays_small() {
    #[derive(Component)]
    struct Big([u32; 64]);

    for flushes in [true, false] {
        let mut world = World::new();
        let ids = world.spawn_batch([(); COUNT]);
        for (position, &id) in ids.iter().enumerate() {
            world.insert(id, Big([id.index(); 64])).unwrap();
            if let Some(&old) = ids.get(position.wrapping_sub(100)) {
                assert_eq!(world.remove::<Big>(old).unwrap().0, [old.index(); 64]);
            }
            if flushes {
                world.flush().unwrap();
            }
        }
        let bytes = bytes_of::<Big>(&world);
        assert!(
            bytes < 1000 * size_of::<Big>(),
            "{bytes} bytes, flushes: {flushes}"
        );
    }
}

#[test]
fn a_tag_takes_no_value_storage() {
    let mut world = World::new();
    world.spawn_batch((0..100_000).map(|_| Tag));
    assert!(bytes_of::<Tag>(&world) < 100_000);
}

#[test]
fn a_rare_component_at_a_high_index_stays_small() {
    let mut world = World::new();
    let last = *world
        .spawn_batch((0..1_000_000).map(|_| ()))
        .last()
        .unwrap();
    world.insert(last, A(1)).unwrap();
    assert!(bytes_of::<A>(&world) < 8 * 1024);
    assert_eq!(world.query::<(Entity, &A)>().single(), Some((last, &A(1))));
}

#[test]
fn components_are_aligned_to_64_bytes_with_or_without_a_size() {
    #[derive(Component)]
    #[repr(align(64))]
    struct Wide(u32);

    #[derive(Component)]
    #[repr(align(64))]
    struct WideTag;

    fn assert_aligned<T>(value: &T) {
        // Without the black box, the compiler would take the alignment on trust.
        assert_eq!(
            std::hint::black_box(std::ptr::from_ref(value)).addr() % 64,
            0
        );
    }
    impl Drop for Wide {
        fn drop(&mut self) {
            assert_aligned(self);
        }
    }
    impl Drop for WideTag {
        fn drop(&mut self) {
            assert_aligned(self);
        }
    }

    let mut world = World::new();
    let ids = world.spawn_batch([(); 300]);
    for &id in ids.iter().rev() {
        world.insert(id, (Wide(0), WideTag)).unwrap();
        world.commands().insert(id, (Wide(id.index()), WideTag));
    }
    ids.iter()
        .step_by(7)
        .for_each(|&id| world.despawn(id).unwrap());
    for _ in 0..2 {
        let query = world.query::<(Entity, &Wide, &WideTag)>();
        assert_eq!(query.len(), 257);
        query.iter().for_each(|(id, wide, tag)| {
            assert_eq!(wide.0, id.index());
            assert_aligned(wide);
            assert_aligned(tag);
        });
        world.shrink_to_fit();
    }
}

#[test]
fn there_is_no_limit_on_the_number_of_types() {
    #[derive(Component, Debug, PartialEq)]
    #[component(name = "Cell<{ROW},{COLUMN}>")]
    struct Cell<const ROW: usize, const COLUMN: usize>;

    macro_rules! grid {
        (row $row:literal [$($column:literal)*]) => { ($(Cell::<$row, $column>,)*) };
        ($($n:literal)*) => { grid!([$($n)*] $($n)*) };
        ($columns:tt $($row:literal)*) => { ($(grid!(row $row $columns),)*) };
    }

    #[derive(System)]
    #[filter(last: Entity if Cell<8, 8>, exit = count)]
    struct Exits(u32);
    impl Behavior for Exits {}
    impl Exits {
        fn count(&mut self, _: Entity, _: &mut Context<Self>) {
            self.0 += 1;
        }
    }

    let mut world = World::new();
    world.spawn_batch([(); 2000]);
    let cells = || grid!(0 1 2 3 4 5 6 7 8);
    let (doomed, kept) = (world.spawn(cells()), world.spawn(cells()));
    world.add_system(Exits(0)).unwrap();
    assert_eq!(world.remove(kept), Some(Cell::<7, 7>));
    assert_eq!(world.components_of(doomed).unwrap().len(), 81);

    world.despawn(doomed).unwrap();
    world.shrink_to_fit();
    let heir = world.spawn(());
    assert_eq!(world.system::<Exits>().unwrap().0, 1);
    assert_eq!(world.components_of(heir).unwrap().len(), 0);
    assert_eq!(world.components_of(kept).unwrap().len(), 80);
    assert_eq!(
        world
            .components()
            .iter()
            .map(|info| info.count())
            .sum::<usize>(),
        80
    );
}

#[test]
fn the_vector_path_and_the_portable_path_give_the_same_bits() {
    #[derive(Component)]
    struct Position(f32);
    #[derive(Component)]
    struct Velocity(f32);

    let mut rng = Pcg32::seed_from_u64(1);
    let mut number = || rng.next_u32() as f32 / 1e7 - 200.0;
    let start: Vec<_> = (0..5000).map(|_| (number(), number())).collect();
    // A fused multiply-add would round this differently, and a reordered sum the total.
    let advance = |position: f32, velocity: f32| position * 0.999 + velocity * 0.016;
    let expected: Vec<_> = start
        .iter()
        .map(|&(p, v)| (0..8).fold(p, |p, _| advance(p, v)))
        .collect();

    for simd in [true, false] {
        let mut world = World::new();
        world.set_simd(simd);
        for (n, &(position, velocity)) in start.iter().enumerate() {
            world.spawn((Position(position), Velocity(velocity)));
            if n % 333 == 0 {
                world.spawn(Tag);
            }
        }
        for _ in 0..8 {
            let rows = world
                .query_mut::<(&mut Position, &Velocity)>()
                .unwrap()
                .into_iter();
            rows.for_each(|(position, velocity)| position.0 = advance(position.0, velocity.0));
        }
        let positions = world.query::<&Position>();
        assert!(
            positions
                .iter()
                .map(|it| it.0.to_bits())
                .eq(expected.iter().map(|it| it.to_bits()))
        );
        let total = positions.iter().fold(0.0, |total, it| total + it.0);
        assert_eq!(total.to_bits(), expected.iter().sum::<f32>().to_bits());
    }
}

#[test]
fn a_large_batch_leaves_the_same_world_as_single_spawns() {
    let bundle = |n: i32| (A(-n), (B(n), Tag), A(n));
    let build = |spawn: &dyn Fn(&mut World) -> Vec<Entity>| {
        let mut world = World::new();
        // The first batch starts inside a word with gaps. The later ones reuse ids that have slots,
        // in ascending and in descending order, before they reach new ones.
        for n in 0..10 {
            world.spawn((n % 3 == 0).then_some(B(n)));
        }
        let mut ids = spawn(&mut world);
        ids[..300]
            .iter()
            .rev()
            .for_each(|&id| world.despawn(id).unwrap());
        ids.extend(spawn(&mut world));
        ids[400..700]
            .iter()
            .for_each(|&id| world.despawn(id).unwrap());
        ids.extend(spawn(&mut world));
        let contents = ids.into_iter().map(|id| {
            let values = world.fetch::<(&A, &B, &Tag)>(id).ok();
            (
                id,
                values.map(|(a, b, _)| (a.0, b.0)),
                world.components_of(id).map(|all| all.len()),
            )
        });
        (Vec::from_iter(contents), world.query::<&B>().len())
    };
    assert_eq!(
        build(&|world| world.spawn_batch((0..1000).map(bundle))),
        build(&|world| (0..1000).map(|n| world.spawn(bundle(n))).collect()),
    );
}

#[test]
fn a_large_batch_drops_each_value_once() {
    let owner = std::sync::Arc::new(());
    let mut world = World::new();
    world.spawn_batch((0..1000).map(|n| (A(n), Share(owner.clone()))));
    assert_eq!(std::sync::Arc::strong_count(&owner), 1001);
    drop(world);
    assert_eq!(std::sync::Arc::strong_count(&owner), 1);
}

#[test]
fn a_run_ends_at_a_gap_wherever_it_lies_in_a_word_or_a_page() {
    for gap in [63, 64, 65, 127, 128, 4095, 4096, 4097, 8191] {
        let mut world = World::new();
        let entities = world.spawn_batch((1..=COUNT as i32).map(A));
        world.despawn(entities[gap - 1]).unwrap();
        assert_eq!(run_lengths(&world), [gap - 1, COUNT - gap]);
        assert_values_follow_their_entities(&world);
    }
}
