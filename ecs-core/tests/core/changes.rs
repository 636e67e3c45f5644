//! Change detection: `Added`, `Changed`, `#[on_change]` and the host's lists.

use ecs_core::prelude::*;

use crate::support::{A, Log, Score, Tag, bytes_of, logged_world};

#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[component(track)]
struct Health(i32);

#[derive(System, Default)]
#[system(order = 90)]
#[filter(added: Entity if Added<Health>)]
#[filter(changed: Entity if Changed<Health>)]
struct Watch {
    added: Vec<Entity>,
    changed: Vec<Entity>,
}

impl Behavior for Watch {
    fn update(&mut self, cx: &mut Context<Self>) {
        self.added = cx.pools.added().iter().collect();
        self.changed = cx.pools.changed().iter().collect();
    }
}

/// Runs a tick, and returns what `Watch` saw as changed.
fn tick(world: &mut World) -> Vec<Entity> {
    world.tick().unwrap();
    world.system::<Watch>().unwrap().changed.clone()
}

fn added(world: &World) -> &[Entity] {
    &world.system::<Watch>().unwrap().added
}

/// A world in which `Watch` has seen all there is.
fn watched(count: i32) -> (World, Vec<Entity>) {
    let mut world = World::new();
    let ids = world.spawn_batch((0..count).map(Health));
    world.add_system(Watch::default()).unwrap();
    assert_eq!(tick(&mut world), ids, "at first, everything is new");
    assert_eq!(added(&world), ids);
    (world, ids)
}

fn hurt(world: &mut World, entity: Entity) {
    world.get_mut::<Health>(entity).unwrap().0 -= 1;
}

#[test]
fn a_write_is_seen_once_and_for_that_entity_alone() {
    let (mut world, ids) = watched(10_000);
    let hit = [0, 62, 63, 4094, 4095, 9999].map(|row| ids[row]);
    hit.iter().rev().for_each(|&id| hurt(&mut world, id));
    assert_eq!(tick(&mut world), hit);
    assert_eq!(added(&world), []);
    assert_eq!(tick(&mut world), []);
}

#[test]
fn a_visit_without_a_write_does_not_count() {
    let (mut world, ids) = watched(300);
    let mut query = world.query_mut::<&mut Health>().unwrap();
    assert_eq!(query.iter_mut().map(|health| health.0).max(), Some(299));
    query.each(|health, _| assert!(health.0 >= 0));
    query.par_for_each(|health| assert!(health.0 >= 0));
    assert_eq!(query.slices().map(<[_]>::len).sum::<usize>(), 300);
    assert!(!query.get_mut(ids[5]).unwrap().set_if_different(Health(5)));
    assert_eq!(tick(&mut world), []);
}

#[test]
fn every_way_to_write_counts() {
    fn at(row: i32) -> impl Fn(ecs_core::Mut<Health>) + Sync {
        move |mut health| {
            if health.0 == row {
                health.0 = -1;
            }
        }
    }
    let (mut world, ids) = watched(300);
    let mut query = world.query_mut::<&mut Health>().unwrap();
    for health in query.iter_mut() {
        at(1)(health);
    }
    query.iter_mut().for_each(at(200));
    query.par_for_each(at(130));
    query.each(|health, _| at(2)(health));
    query.each_pair(|_, second| at(3)(second));
    query.each_parents_first(|health, _| at(4)(health));
    assert!(query.get_mut(ids[5]).unwrap().set_if_different(Health(-1)));
    query.get_mut(ids[6]).unwrap().into_inner();
    let [_, mut second] = query.get_many_mut([ids[0], ids[7]]).unwrap();
    second.0 = -1;
    let optional = world.fetch_mut::<Option<&mut Health>>(ids[8]).unwrap();
    optional.unwrap().0 = -1;
    let written = [1, 2, 3, 4, 5, 6, 7, 8, 130, 200].map(|row| ids[row]);
    assert_eq!(tick(&mut world), written);
}

#[test]
fn a_mutable_slice_marks_its_whole_run() {
    let (mut world, ids) = watched(300);
    for &id in ids[50..200].iter().chain(&ids[250..260]) {
        world.insert(id, Tag).unwrap();
    }
    let mut query = world.query_mut::<&mut Health>().unwrap().when::<Tag>();
    assert_eq!(query.slices_mut().next().unwrap().len(), 150);
    assert_eq!(tick(&mut world), ids[50..200]);
}

#[test]
fn replacing_changes_and_only_a_new_component_is_added() {
    let (mut world, ids) = watched(4);
    let mut commands = world.commands();
    commands.insert(ids[0], Health(0));
    commands.remove::<Health>(ids[1]);
    commands.insert(ids[1], Health(1));
    commands.insert(ids[2], Tag);
    let new = commands.spawn(Health(4));
    assert_eq!(tick(&mut world), [ids[0], ids[1], new]);
    assert_eq!(added(&world), [ids[1], new]);
}

#[test]
fn a_change_does_not_outlive_its_component() {
    let (mut world, ids) = watched(2);
    ids.iter().for_each(|&id| hurt(&mut world, id));
    world.remove::<Health>(ids[0]);
    world.despawn(ids[1]).unwrap();
    assert_eq!(world.spawn(Tag).index(), ids[1].index());
    assert_eq!(tick(&mut world), []);
}

#[test]
fn compaction_neither_makes_nor_loses_a_change() {
    let (mut world, ids) = watched(5000);
    hurt(&mut world, ids[4500]);
    for &id in &ids[..4400] {
        world.despawn(id).unwrap();
    }
    world.shrink_to_fit();
    hurt(&mut world, ids[4999]);
    assert_eq!(tick(&mut world), [ids[4500], ids[4999]]);
}

#[test]
fn a_system_does_not_see_its_own_writes_but_others_do() {
    #[derive(System)]
    #[filter(changed: &mut Health if Changed<Health>)]
    struct Double;

    impl Behavior for Double {
        fn update(&mut self, cx: &mut Context<Self>) {
            let rows = cx.pools.changed().iter_mut();
            rows.for_each(|mut health| health.0 *= 2);
        }
    }

    let (mut world, ids) = watched(4);
    world.add_system(Double).unwrap();
    assert_eq!(tick(&mut world), ids);
    assert_eq!(tick(&mut world), []);
    assert_eq!(world.get(ids[3]), Some(&Health(6)));
}

#[test]
fn changes_combine_with_other_conditions() {
    #[derive(System)]
    #[filter(calm: &Health if !Changed<Health>)]
    #[filter(old_and_changed: &Health if Changed<Health> & !Added<Health>)]
    #[filter(either: &Health if Added<Health> | Tag)]
    #[resource(log: &Log)]
    struct Combine;

    impl Behavior for Combine {
        fn update(&mut self, cx: &mut Context<Self>) {
            let (pools, value) = (&cx.pools, |health: &Health| health.0);
            let seen: [Vec<_>; 3] = [
                pools.calm().iter().map(value).collect(),
                pools.old_and_changed().iter().map(value).collect(),
                pools.either().iter().map(value).collect(),
            ];
            cx.res.log.push(format!("{seen:?}"));
        }
    }

    let (mut world, log) = logged_world();
    world.add_system(Combine).unwrap();
    world.spawn((Health(1), Tag));
    let second = world.spawn(Health(3));
    world.tick().unwrap();
    hurt(&mut world, second);
    world.spawn(Health(3));
    world.tick().unwrap();
    log.expect(&["[[], [], [1, 3]]", "[[1], [2], [1, 3]]"]);
}

#[test]
fn after_a_long_sleep_a_system_sees_exactly_what_it_missed() {
    let (mut world, ids) = watched(3);
    world.disable_system(Watch::id()).unwrap();
    hurt(&mut world, ids[0]);
    // More runs than a 16-bit counter holds.
    for _ in 0..70_000 {
        hurt(&mut world, ids[2]);
        world.tick().unwrap();
    }
    world.enable_system(Watch::id()).unwrap();
    assert_eq!(tick(&mut world), [ids[0], ids[2]]);
    for _ in 0..70_000 {
        assert_eq!(tick(&mut world), []);
    }
}

#[test]
fn a_render_system_sees_the_changes_of_all_ticks_of_its_frame() {
    let mut world = World::new();
    let ids = world.spawn_batch((0..5).map(Health));
    let watch = Watch::default().in_step(Step::Render);
    world.add_system(watch).unwrap();
    world.update(0.0).unwrap();
    let victims = ids.clone();
    let attack = move |world: &mut World| hurt(world, victims[world.time().tick as usize]);
    world.add_system(attack).unwrap();
    world.update(3.0 / 60.0).unwrap();
    assert_eq!(world.system::<Watch>().unwrap().changed, ids[1..4]);
}

#[derive(System)]
#[on_change(Health => flinch)]
#[resource(log: &Log, score: &Score)]
struct Flinch;

impl Flinch {
    fn flinch(&mut self, entity: Entity, cx: &mut Context<Self>) {
        let mut health = cx.pools.get_mut::<Health>(entity).unwrap();
        cx.res.log.push(format!("flinch at {}", health.0));
        health.0 += 10;
    }
}

impl Behavior for Flinch {
    fn before_update(&mut self, cx: &mut Context<Self>) {
        cx.res.log.push("before update");
    }
}

#[test]
fn a_callback_runs_once_for_each_changed_entity_before_the_update() {
    let (mut world, log) = logged_world();
    world.insert_resource(Score(0));
    world.add_system(Flinch).unwrap();
    let ids = world.spawn_batch([1, 2].map(Health));
    world.tick().unwrap();
    log.expect(&["flinch at 1", "flinch at 2", "before update"]);
    hurt(&mut world, ids[1]);
    hurt(&mut world, ids[1]);
    world.tick().unwrap();
    world.tick().unwrap();
    log.expect(&["flinch at 10", "before update", "before update"]);
}

#[test]
fn a_skipped_system_keeps_its_changes_for_its_next_run() {
    let (mut world, log) = logged_world();
    world.add_system(Flinch).unwrap();
    world.spawn(Health(1));
    assert!(world.tick().is_err());
    world.insert_resource(Score(0));
    world.spawn(Health(2));
    world.tick().unwrap();
    log.expect(&["flinch at 1", "flinch at 2", "before update"]);
}

#[test]
fn the_host_has_lists_of_its_own() {
    let (mut world, ids) = watched(3);
    assert_eq!(world.take_changed::<Health>(), ids);
    assert_eq!(world.take_added::<Health>(), ids);
    hurt(&mut world, ids[1]);
    let new = world.spawn(Health(9));
    assert_eq!(world.take_changed::<Health>(), [ids[1], new]);
    assert_eq!(world.take_changed::<Health>(), []);
    assert_eq!(tick(&mut world), [ids[1], new]);
    assert_eq!(world.take_added::<Health>(), [new]);
}

#[test]
fn tracking_takes_memory_only_while_a_system_asks() {
    let mut world = World::new();
    let ids = world.spawn_batch((0..10_000).map(|value| (Health(value), A(value))));
    let _untracked_is_a_plain_reference: &mut A = world.get_mut::<A>(ids[0]).unwrap();
    assert_eq!(bytes_of::<Health>(&world), bytes_of::<A>(&world));
    world.add_system(Watch::default()).unwrap();
    assert!(bytes_of::<Health>(&world) > bytes_of::<A>(&world));
    world.remove_system(Watch::id()).unwrap();
    assert_eq!(bytes_of::<Health>(&world), bytes_of::<A>(&world));
}

#[test]
fn cursors_follow_a_type_apart_from_each_other() {
    let mut world = World::new();
    let [mut first, mut second] = [(); 2].map(|()| ecs_core::ChangeCursor::<Health>::default());
    let [kept, stripped, gone] = [1, 2, 3].map(|it| world.spawn(Health(it)));
    assert_eq!(world.changed_since(&mut first), [kept, stripped, gone]);
    assert_eq!(world.changed_since(&mut first), []);

    world.remove::<Health>(stripped);
    world.despawn(gone).unwrap();
    assert_eq!(world.take_changed::<Health>(), [kept]);
    assert_eq!(world.changed_since(&mut second), [kept]);
    assert_eq!(world.changed_since(&mut first), [stripped]);

    // What it saw in another world says nothing about this one.
    assert_eq!(World::new().changed_since(&mut first), []);
    assert_eq!(world.changed_since(&mut first), [kept]);
}

#[test]
fn a_cursor_lists_every_holder_of_an_untracked_type() {
    let (mut world, mut cursor) = (World::new(), ecs_core::ChangeCursor::<Tag>::default());
    let [kept, stripped] = [(); 2].map(|()| world.spawn(Tag));
    world.changed_since(&mut cursor);
    world.remove::<Tag>(stripped);
    assert_eq!(world.changed_since(&mut cursor), [kept, stripped]);
    assert_eq!(world.changed_since(&mut cursor), [kept]);
}
