//! Changing many entities at once: hooks, changes and many types.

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

    let routes: [fn(&mut World) -> Vec<Entity>; 3] = [
        |world| world.spawn_columns(5000, |columns| columns.insert(|_| Heat(0))),
        |world| {
            let entities = world.spawn_batch([Tag; 5000]);
            world.insert_column(&entities, |_| Heat(0)).unwrap();
            entities
        },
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
        let heir = world.spawn(Cell::<7, 8>(0));
        assert_eq!(world.components_of(heir).unwrap().len(), 1);
        world.despawn(heir).unwrap();
    }
}

/// Entities with an `A`, of which the one in row 70 is dead, or only queued to die.
fn rows_with_one_dead(world: &mut World, is_queued: bool) -> Vec<Entity> {
    let entities = world.spawn_batch((0..200).map(A));
    if is_queued {
        world.commands().despawn(entities[70]);
    } else {
        world.despawn(entities[70]).unwrap();
        assert_eq!(world.spawn(A(-1)).index(), entities[70].index());
    }
    entities
}

#[test]
fn a_column_with_a_dead_entity_is_refused_whole() {
    for is_queued in [false, true] {
        let mut world = World::new();
        let entities = rows_with_one_dead(&mut world, is_queued);
        let result = world.insert_column(&entities, |_| B(0));
        error_naming(result, &[&entities[70].to_string()]);
        world.flush().unwrap();
        assert!(world.query::<&B>().is_empty());
    }
}

#[test]
fn removing_a_column_skips_the_dead_the_foreign_and_the_repeated() {
    let foreign = World::new().spawn_batch([Tag; 5000]);
    for (is_queued, is_watched) in [(false, false), (false, true), (true, false), (true, true)] {
        let (mut world, _) = logged_world();
        if is_watched {
            world.add_system(Pairs).unwrap();
        }
        let entities = rows_with_one_dead(&mut world, is_queued);
        let mut taken = Vec::new();
        let asked = [&entities, &foreign[201..], &entities].concat();
        world.remove_column(&asked, |entity, A(row)| taken.push((entity, row)));
        let expected = entities.into_iter().zip(0..).filter(|&(_, row)| row != 70);
        assert_eq!(taken, Vec::from_iter(expected));
        assert_eq!(world.query::<&A>().len(), usize::from(!is_queued));
        world.remove_column(&asked, |_, _: C| panic!("no entity has one"));
    }
}

#[test]
fn an_entity_that_comes_twice_keeps_the_later_value() {
    let mut world = World::new();
    let entities = world.spawn_batch([Tag; 100]);
    (world.insert_column(&entities.repeat(2), |row| A(row as i32))).unwrap();
    assert!(world.query::<&A>().iter().map(|a| a.0).eq(100..200));
}

#[test]
fn columns_run_the_hooks_that_commands_would() {
    let run = |in_columns: bool| {
        let (mut world, log) = logged_world();
        world.add_system(Pairs).unwrap();
        let entities = world.spawn_batch([Tag; 300]);
        let (some, others) = (&entities[20..250], &entities[100..]);
        if in_columns {
            world.insert_column(some, |row| A(row as i32)).unwrap();
            world.insert_column(others, |_| B(0)).unwrap();
            world.remove_column(some, |_, _: B| {});
        } else {
            let rows = (0..).zip(some);
            world.apply(|commands| rows.for_each(|(row, &id)| commands.insert(id, A(row))));
            world.apply(|commands| others.iter().for_each(|&id| commands.insert(id, B(0))));
            world.apply(|commands| some.iter().for_each(|&id| commands.remove::<B>(id)));
        }
        log.take()
    };
    assert_eq!(run(true).len(), 230 + 3 * 150);
    assert_eq!(run(true), run(false));
}

#[test]
fn exit_hooks_see_the_values_before_they_are_taken() {
    #[derive(System)]
    #[filter(rows: &A, exit = look)]
    #[resource(log: &Log)]
    struct Witness;
    impl Behavior for Witness {}
    impl Witness {
        fn look(&mut self, entity: Entity, cx: &mut Context<Self>) {
            (cx.res.log).push(format!("saw {:?}", cx.pools.rows().get(entity).unwrap()));
        }
    }

    let (mut world, log) = logged_world();
    world.add_system(Witness).unwrap();
    let entities = world.spawn_batch([A(1), A(2)]);
    world.remove_column(&entities, |_, a: A| log.push(format!("took {a:?}")));
    log.expect(&["saw A(1)", "saw A(2)", "took A(1)", "took A(2)"]);
}

#[test]
fn removing_a_column_cancels_its_queued_insertions() {
    let mut world = World::new();
    let entities = world.spawn_batch([Tag; 100]);
    for &entity in &entities {
        world.commands().insert(entity, A(0));
    }
    world.remove_column(&entities[1..], |_, _: A| panic!("none was stored"));
    assert!(
        world
            .query::<(Entity, &A)>()
            .iter()
            .eq([(entities[0], &A(0))])
    );
}

#[test]
fn many_despawns_drop_values_and_free_ids_and_keys_in_the_order_queued() {
    #[derive(Component)]
    struct Noisy(Log, usize);
    impl Drop for Noisy {
        fn drop(&mut self) {
            self.0.push(self.1.to_string());
        }
    }

    let run = |is_queued: bool| {
        let (mut world, log) = logged_world();
        let noisy = |row| (row % 7 == 0).then(|| Noisy(log.clone(), row));
        let entities = world.spawn_batch((0..500).map(|row| (A(row as i32), noisy(row))));
        world.set_key(entities[37], "chief").unwrap();
        for entity in (0..400).map(|step| entities[step * 37 % 500]) {
            if is_queued {
                world.commands().despawn(entity);
            } else {
                world.despawn(entity).unwrap();
            }
        }
        world.flush().unwrap();
        assert_eq!(world.keys().find("chief"), None);
        let left = Vec::from_iter(world.query::<&A>().iter().copied());
        assert_eq!((left.len(), world.query::<Entity>().len()), (100, 100));
        (log.take(), left, world.spawn_batch([Tag; 400]))
    };
    assert_eq!(run(true), run(false));
}

#[test]
fn many_despawns_of_plain_data_free_a_key_and_leave_a_parent() {
    let mut world = World::new();
    let despawn_all = |world: &mut World, crowd: &[Entity]| {
        world.apply(|commands| crowd.iter().for_each(|&entity| commands.despawn(entity)));
    };
    let crowd = world.spawn_batch([A(0); 100]);
    world.set_key(crowd[70], "chief").unwrap();
    despawn_all(&mut world, &crowd);
    assert_eq!(world.keys().find("chief"), None);

    let hall = world.spawn(Tag);
    let crowd = world.spawn_batch([A(0); 100]);
    world.set_parent(crowd[70], hall).unwrap();
    despawn_all(&mut world, &crowd);
    assert_eq!(world.hierarchy().children(hall).count(), 0);
}
