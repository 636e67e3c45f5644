//! `spawn_columns`, and what it shares with `spawn_batch`: hooks, changes and many types.

use std::sync::Arc;

use ecs_core::Columns;
use ecs_core::prelude::*;

use crate::support::*;

fn number_rows(columns: &mut Columns<'_>) {
    columns.insert(|row| A(row as i32));
    columns.insert(|row| (B(-(row as i32)), (row % 2 == 0).then_some(Tag)));
}

#[track_caller]
fn assert_numbered(world: &World, entities: &[Entity]) {
    for (row, &entity) in (0..).zip(entities) {
        let expected = (&A(row), &B(-row), (row % 2 == 0).then_some(&Tag));
        assert_eq!(world.fetch::<(&A, &B, Option<&Tag>)>(entity), Ok(expected));
    }
}

#[test]
fn each_row_goes_to_its_entity() {
    let mut world = World::new();
    for count in [0, 1, 62, 64, 65, 5000] {
        let mut seen = Vec::new();
        let entities = world.spawn_columns(count, |columns| {
            seen = columns.entities().to_vec();
            number_rows(columns);
        });
        assert_eq!((entities.len(), &entities), (count, &seen));
        assert_numbered(&world, &entities);
    }
    assert_eq!(world.query::<&A>().len(), world.len());
}

#[test]
fn ids_are_reused_as_single_spawns_would() {
    let churned = || {
        let mut world = World::new();
        let old = world.spawn_batch([(A(7), C(7)); 1000]);
        // The free list gets ascending, descending and scattered stretches.
        let scattered = old[600..].iter().step_by(3);
        for &entity in old[..200]
            .iter()
            .rev()
            .chain(&old[300..500])
            .chain(scattered)
        {
            world.despawn(entity).unwrap();
        }
        world
    };
    let (mut world, mut twin) = (churned(), churned());
    let survivors = world.len();
    let entities = world.spawn_columns(700, number_rows);
    assert!(entities.iter().all(|&entity| entity == twin.spawn(())));
    assert_numbered(&world, &entities);
    let old = Vec::from_iter(world.query::<(&A, &C, Option<&B>)>());
    assert_eq!(old, vec![(&A(7), &C(7), None); survivors]);
}

#[derive(System)]
#[filter(pairs: (&A, &B), enter = enter, exit = exit)]
#[filter(halves: &A if !B, enter = half)]
#[resource(log: &Log)]
struct Pairs;

impl Behavior for Pairs {}

impl Pairs {
    fn enter(&mut self, entity: Entity, cx: &mut Context<Self>) {
        let (a, _) = cx.pools.pairs().get(entity).unwrap();
        (cx.res.log).push(format!("enter {} of {}", a.0, cx.pools.pairs().len()));
    }
    fn exit(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res.log.push("exit");
    }
    fn half(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res.log.push("half");
    }
}

#[test]
fn hooks_run_once_for_each_row_when_all_columns_are_there() {
    for is_busy in [false, true] {
        let (mut world, log) = logged_world();
        world.add_system(Pairs).unwrap();
        if is_busy {
            world.commands().spawn(C(0));
        }
        world.spawn_columns(200, number_rows);
        let expected = Vec::from_iter((0..200).map(|row| format!("enter {row} of 200")));
        assert_eq!(log.take(), expected);
        world.clear();
        log.expect(&["exit"; 200]);
    }
}

#[test]
fn rows_with_no_columns_enter_a_filter_of_negations() {
    #[derive(System)]
    #[filter(bare: Entity if !A, enter = count)]
    struct Bare(usize);
    impl Behavior for Bare {}
    impl Bare {
        fn count(&mut self, _: Entity, _: &mut Context<Self>) {
            self.0 += 1;
        }
    }

    let mut world = World::new();
    world.add_system(Bare(0)).unwrap();
    world.spawn_columns(100, |_| {});
    world.spawn_columns(100, number_rows);
    world.spawn_batch([B(0); 100]);
    assert_eq!(world.system::<Bare>().unwrap().0, 200);
}

#[test]
fn what_was_queued_before_is_applied_with_the_columns() {
    let mut world = World::new();
    let doomed = world.spawn((A(-1), C(0)));
    world.commands().despawn(doomed);
    let queued = world.commands().spawn(A(-2));
    let entities = world.spawn_columns(100, number_rows);
    assert_numbered(&world, &entities);
    assert_eq!(world.get(queued), Some(&A(-2)));
    assert!(world.query::<&C>().is_empty());
    assert_eq!((world.len(), world.query::<&A>().len()), (101, 101));
}

#[test]
fn a_column_may_link_the_rows() {
    let mut world = World::new();
    let root = world.spawn(());
    let entities = world.spawn_columns(100, |columns| {
        let parents = [&[root], columns.entities()].concat();
        columns.insert(|row| ChildOf(parents[row]));
        number_rows(columns);
    });
    assert!(world.hierarchy().descendants(root).eq(entities));
    world.despawn(root).unwrap();
    assert!(world.query::<&A>().is_empty());
}

#[test]
fn new_rows_are_added_and_changed_and_their_neighbours_are_not() {
    #[derive(Component, Clone, Copy)]
    #[component(track)]
    struct Heat(u8);

    let routes: [fn(&mut World) -> Vec<Entity>; 2] = [
        |world| world.spawn_columns(5000, |columns| columns.insert(|_| Heat(0))),
        |world| world.spawn_batch([Heat(0); 5000]),
    ];
    let mut world = World::new();
    world.spawn(Heat(0));
    world.take_added::<Heat>();
    world.take_changed::<Heat>();
    for route in routes {
        let entities = route(&mut world);
        assert_eq!(world.take_added::<Heat>(), entities);
        assert_eq!(world.take_changed::<Heat>(), entities);
        world.get_mut::<Heat>(entities[4999]).unwrap().0 += 1;
        assert_eq!(world.take_changed::<Heat>(), [entities[4999]]);
    }
}

#[test]
fn a_later_column_replaces_an_earlier_and_each_value_is_dropped_once() {
    let (first, second) = (Arc::new(()), Arc::new(()));
    let counts = || [&first, &second].map(|owner| Arc::strong_count(owner) - 1);
    let mut world = World::new();
    let entities = world.spawn_columns(300, |columns| {
        columns.insert(|_| Share(first.clone()));
        columns.insert(|_| A(-1));
        columns.insert(|_| Share(second.clone()));
        number_rows(columns);
    });
    assert_numbered(&world, &entities);
    assert_eq!(counts(), [0, 300]);
    drop(world);
    assert_eq!(counts(), [0, 0]);
}

#[test]
fn after_a_panic_the_entities_stay_with_no_value_that_was_not_made() {
    for failing in [0, 1, 62, 63, 64, 199] {
        let (mut world, log) = logged_world();
        world.add_system(Pairs).unwrap();
        assert_panics(|| {
            world.spawn_columns(200, |columns| {
                columns.insert(|row| B(row as i32));
                columns.insert(|row| {
                    assert_ne!(row, failing);
                    A(row as i32)
                });
            })
        });
        world.flush().unwrap();
        assert_eq!((world.len(), world.query::<&B>().len()), (200, 200));
        let pairs = world.query::<(&A, &B)>();
        assert!(pairs.len() <= failing && pairs.iter().all(|(a, b)| a.0 == b.0));
        assert_eq!(log.take().len(), pairs.len());
    }
}

#[test]
fn more_than_32_and_64_types_are_stored_and_despawned() {
    #[derive(Component)]
    #[component(name = "Cell<{ROW},{COLUMN}>")]
    struct Cell<const ROW: usize, const COLUMN: usize>(usize);

    macro_rules! grid {
        ($make:ident $with:tt) => { grid!($make $with [0 1 2 3 4 5 6 7 8] 0 1 2 3 4 5 6 7) };
        ($make:ident $with:tt $columns:tt $($row:literal)*) => { ($($make!($with $row $columns),)*) };
    }
    macro_rules! values {
        ($n:tt $row:literal [$($column:literal)*]) => { ($(Cell::<$row, $column>($n),)*) };
    }
    macro_rules! columns {
        ($to:tt $row:literal [$($column:literal)*]) => { ($($to.insert(Cell::<$row, $column>),)*) };
    }

    let routes: [fn(&mut World) -> Vec<Entity>; 2] = [
        |world| world.spawn_columns(1100, |to| _ = grid!(columns to)),
        |world| world.spawn_batch((0..1100).map(|n| grid!(values n))),
    ];
    let mut world = World::new();
    for route in [routes, routes].concat() {
        let entities = route(&mut world);
        for (n, &entity) in entities.iter().enumerate() {
            let row = world.fetch::<(&Cell<0, 0>, &Cell<4, 0>, &Cell<7, 8>)>(entity);
            assert_eq!(row.map(|(a, b, c)| [a.0, b.0, c.0]), Ok([n; 3]));
        }
        assert_eq!(world.components_of(entities[1099]).unwrap().len(), 72);
        world.clear();
        assert!(world.components().iter().all(|info| info.count() == 0));
    }
}
