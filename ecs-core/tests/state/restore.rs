//! What a snapshot or a save brings back.

use crate::support::*;

#[test]
fn every_part_of_a_world_comes_back() -> Result {
    let both = |way| [(way, Ids::BySpawn), (way, Ids::ByKind)];
    for (way, ids) in Kept::WAYS.into_iter().flat_map(both) {
        let mut world = new_world();
        world.set_ids(ids);
        world.add_system(Keypad::default())?;
        world.add_system((|_: &mut World| {}).named("idle"))?;
        let [root, a, b, x, y] = [1, 2, 3, 4, 5].map(|now| world.spawn((health(now), Tag)));
        world.despawn(y)?;
        world.despawn(x)?;
        world.set_parent(b, root)?;
        world.set_parent(a, root)?;
        world.set_key(root, Key::generated("root"))?;
        let buffer = world.create_buffer(vec![1u8, 2]);
        world.insert_resource(Score(7));
        world.clock_mut().set_tick_rate(8.0)?;
        world.queue_input(Press(1));
        world.update(2.5 / 8.0)?;
        world.queue_input(Press(2));
        world.queue_input(Press(3));
        world.disable_system("idle")?;
        let kept = Kept::take(&mut world, way)?;

        let go_on = |world: &mut World| {
            let ids = [(); 3].map(|()| world.spawn(Key::generated("new")));
            let key = world.keys().of(ids[0]).map(str::to_owned);
            world.update(0.5 / 8.0).unwrap();
            (ids, key, world.create_buffer(vec![0u8]), world.time())
        };
        let future = go_on(&mut world);
        world.clear();
        world.remove_buffer(buffer);
        world.remove_resource::<Score>();
        world.enable_system("idle")?;
        world.queue_input(Press(9));
        world.clock_mut().set_tick_rate(50.0)?;

        kept.put_into(&mut world)?;
        assert_eq!(world.len(), 3);
        assert_eq!(world.get(b), Some(&health(3)));
        assert!(world.has::<Tag>(a) && !world.is_alive(x));
        assert!(world.hierarchy().children(root).eq([b, a]));
        assert_eq!(world.keys().find("root#1"), Some(root));
        assert_eq!(world.buffer(buffer), Some(&[1, 2][..]));
        assert_eq!(world.resource(), Some(&Score(7)));
        assert!(!world.is_system_enabled("idle"));
        assert_eq!((world.time().tick, world.time().alpha), (2, 0.5));
        assert_eq!(digits(&world), "1");
        assert_eq!(go_on(&mut world), future);
        assert_eq!(digits(&world), "123");
    }
    Ok(())
}

#[test]
fn what_came_later_goes() -> Result {
    for way in Kept::WAYS {
        let mut world = World::new();
        let entity = world.spawn(());
        let kept = Kept::take(&mut world, way)?;
        world.insert(entity, (Tag, Key::new("late")))?;
        let child = world.spawn(ChildOf(entity));
        world.insert_resource(Score(1));
        world.commands().spawn(Heat(1));

        kept.put_into(&mut world)?;
        assert!(!world.is_alive(child) && !world.has_resource::<Score>());
        assert!(world.components_of(entity).unwrap().is_empty());
        assert_eq!(world.hierarchy().child_count(entity), 0);
        assert_eq!((world.keys().find("late"), world.len()), (None, 1));
    }
    Ok(())
}

#[test]
fn the_simulation_gets_no_hooks_and_sees_only_what_it_had_not_seen() -> Result {
    for way in Kept::WAYS {
        let (mut world, log) = watched_world(Step::Process);
        let [seen, unseen] = [1, 2].map(|heat| world.spawn(Heat(heat)));
        world.tick()?;
        world.get_mut::<Heat>(unseen).unwrap().0 = 3;
        let kept = Kept::take(&mut world, way)?;
        world.tick()?;
        world.despawn(seen)?;
        world.spawn(Heat(4));

        for (mut world, log) in [(world, log), watched_world(Step::Process)] {
            log.take();
            kept.put_into(&mut world)?;
            ticks(&mut world, 2)?;
            log.expect(&["changed 2v1"]);
            world.despawn(seen)?;
            log.expect(&["exit 1v1 1"]);
        }
    }
    Ok(())
}

#[derive(System)]
#[filter(warm: Entity if Heat, enter = enter)]
#[resource(score: &mut Score)]
struct Patient;

impl Patient {
    fn enter(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res.score.0 += 1;
    }
}

impl Behavior for Patient {
    fn init(&mut self, cx: &mut Context<Self>) {
        cx.res.score.0 += 100;
    }
}

#[test]
fn a_waiting_system_is_still_owed_its_init_and_its_hooks() -> Result {
    for way in Kept::WAYS {
        let mut world = new_world();
        world.add_system(Patient)?;
        world.spawn(Heat(0));
        let unstarted = Kept::take(&mut world, way)?;
        world.insert_resource(Score(0));
        let started = Kept::take(&mut world, way)?;
        world.remove_resource::<Score>();
        world.spawn_batch([Heat(0); 2]);
        let interrupted = Kept::take(&mut world, way)?;

        let mut fresh = new_world();
        fresh.add_system(Patient)?;
        for world in [&mut world, &mut fresh] {
            for (kept, score) in [(&interrupted, 2), (&unstarted, 101), (&interrupted, 2)] {
                kept.put_into(world)?;
                world.insert_resource(Score(0));
                assert_eq!(world.resource(), Some(&Score(score)));
            }
            unstarted.put_into(world)?;
            started.put_into(world)?;
            assert_eq!(world.resource(), Some(&Score(101)));
        }
    }
    Ok(())
}

#[test]
fn a_snapshot_is_a_value_that_outlives_its_world() -> Result {
    let mut source = new_world();
    let entity = source.spawn((health(1), Tag));
    let snapshot = source.snapshot()?.clone();
    drop(source);
    let save = std::thread::scope(|scope| scope.spawn(|| snapshot.save(Encoding::Binary)).join());
    new_world().load(&save.unwrap()?)?;

    let mut world = World::new();
    for _ in 0..2 {
        world.restore(&snapshot)?;
        assert_eq!(world.remove(entity), Some(health(1)));
    }
    world.restore(&Snapshot::default())?;
    assert_eq!(world.checksum()?, World::new().checksum()?);
    Ok(())
}

#[test]
fn a_snapshot_can_be_retaken_from_a_world_of_other_types() -> Result {
    let mut first = new_world();
    first.spawn((health(1), Heat(1), Key::new("first")));
    first.insert_resource(Score(1));
    first.add_system(Keypad::default())?;
    let mut second = World::new();
    second.spawn((Tag, Heat(2)));
    second.create_buffer(vec![1u8]);

    let mut snapshot = first.snapshot()?;
    second.snapshot_into(&mut snapshot)?;
    assert_eq!(snapshot.diff(&second.snapshot()?)?, []);
    first.snapshot_into(&mut snapshot)?;
    assert_eq!(snapshot.diff(&first.snapshot()?)?, []);
    Ok(())
}

#[test]
fn only_systems_outside_a_tick_can_restore() -> Result {
    let mut world = new_world();
    let empty = world.snapshot()?;
    let reset = move |world: &mut World| world.restore(&empty);
    world.add_system(reset.clone().named("inside").stateless())?;
    world.add_system(reset.named("outside").in_step(Step::ProcessIn).stateless())?;
    world.spawn(Tag);
    assert_eq!(world.tick(), Err(Error::InsideTick));
    assert_eq!(world.len(), 1);
    world.run_step(Step::ProcessIn)?;
    assert!(world.is_empty());
    Ok(())
}

#[test]
fn a_deep_chain_and_a_wide_family_need_no_recursion() -> Result {
    let mut source = World::new();
    let root = source.spawn(());
    let leaf = (0..20_000).fold(root, |parent, _| source.spawn(ChildOf(parent)));
    source.spawn_batch((0..5_000).map(|_| ChildOf(leaf)));
    let mut world = World::new();
    world.load(&source.save(Encoding::Binary)?)?;
    assert_eq!(world.hierarchy().ancestors(leaf).count(), 20_000);
    let merged = world.merge(&source.save_subtree(root, Encoding::Binary)?)?;
    assert_eq!(world.hierarchy().child_count(merged.ids[&leaf]), 5_000);
    Ok(())
}

#[test]
fn changes_taken_in_a_tick_come_back_as_they_were() -> Result {
    fn count(world: &mut World) {
        let seen = 100 * world.take_added::<Heat>().len() + world.take_changed::<Heat>().len();
        world.insert_resource(Score(seen as i32));
    }
    let game = || {
        let mut world = new_world();
        world.add_system(count).unwrap();
        world
    };
    let next = |world: &mut World| world.tick().map(|()| world.resource::<Score>().unwrap().0);

    for way in Kept::WAYS {
        let mut world = game();
        let ids = world.spawn_batch((0..10).map(Heat));
        let start = Kept::take(&mut world, way)?;
        assert_eq!(next(&mut world)?, 1010);
        world.insert(ids[3], Heat(0))?;
        world.spawn(Heat(1));
        let later = Kept::take(&mut world, way)?;
        assert_eq!(next(&mut world)?, 102);

        for world in [&mut world, &mut game()] {
            for (kept, seen) in [(&later, 102), (&start, 1010)] {
                kept.put_into(world)?;
                assert_eq!([next(world)?, next(world)?], [seen, 0]);
            }
        }
    }

    // The host may empty the lists before the first tick.
    let mut world = game();
    world.spawn(Heat(1));
    world.take_changed::<Heat>();
    world.set_sync_test(true)?;
    assert_eq!([next(&mut world)?, next(&mut world)?], [100, 0]);
    Ok(())
}

#[test]
fn changes_taken_by_the_host_list_all_that_is_restored() -> Result {
    for way in Kept::WAYS {
        let mut world = new_world();
        let entity = world.spawn(Heat(1));
        world.take_changed::<Heat>();
        Kept::take(&mut world, way)?.put_into(&mut world)?;
        assert_eq!(world.take_changed::<Heat>(), [entity]);
    }
    Ok(())
}
