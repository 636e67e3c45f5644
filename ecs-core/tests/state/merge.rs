use std::collections::BTreeMap;

use crate::support::*;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
enum Plan {
    Escort {
        ranks: BTreeMap<Entity, Vec<Option<Entity>>>,
        motto: String,
    },
}

fn plan(leader: Entity, follower: Entity) -> Plan {
    let ranks = [(leader, vec![None, Some(follower)])].into();
    Plan::Escort {
        ranks,
        motto: "1v1".into(),
    }
}

#[test]
fn a_merge_adds_entities_with_fresh_ids_and_leaves_the_rest() -> Result {
    let mut source = new_world();
    let [a, b] = [1, 2].map(|heat| source.spawn(Heat(heat)));
    source.insert(a, (Target(b), plan(b, a), Key::new("a")))?;
    source.insert_resource(Score(1));
    source.add_system(Keypad::default())?;
    ticks(&mut source, 3)?;
    for encoding in ENCODINGS {
        let (mut world, log) = watched_world(Step::Process);
        world.register::<Plan>();
        let native = world.spawn(Target(b));
        world.insert_resource(Score(2));

        let merged = world.merge(&source.save(encoding)?)?;
        let (new_a, new_b) = (merged.ids[&a], merged.ids[&b]);
        log.expect(&["enter 2v1 1", "enter 3v1 2"]);
        assert_eq!(merged.roots, [new_a, new_b]);
        assert_eq!(world.get(new_a), Some(&Target(new_b)));
        assert_eq!(world.get(new_a), Some(&plan(new_b, new_a)));
        assert_eq!(world.keys().find("a"), Some(new_a));
        assert_eq!(world.get(native), Some(&Target(b)));
        assert_eq!((world.resource(), world.time().tick), (Some(&Score(2)), 0));
    }
    Ok(())
}

#[test]
fn a_subtree_keeps_its_order_and_lets_go_of_outsiders() -> Result {
    for encoding in ENCODINGS {
        let mut world = new_world();
        let outsider = world.spawn(Tag);
        let root = world.spawn((ChildOf(outsider), Target(outsider), Sound(1)));
        let [a, b] = [(); 2].map(|()| world.spawn((ChildOf(root), Target(root))));
        world.move_before(b, a)?;
        let save = world.save_subtree(root, encoding)?;
        error_naming(world.load(&save), &["subtree", "merge"]);
        for _ in 0..2 {
            let merged = world.merge(&save)?;
            let [root, a, b] = [root, a, b].map(|old| merged.ids[&old]);
            assert_eq!((merged.roots, merged.ids.len()), (vec![root], 3));
            assert!(world.hierarchy().children(root).eq([b, a]));
            assert_eq!(world.get(a), Some(&Target(root)));
            assert_eq!(world.get(root), Some(&Target(Entity::DANGLING)));
            assert!(!world.has::<Sound>(root));
        }
        world.despawn(root)?;
        error_naming(world.save_subtree(root, encoding), &["2v1"]);
    }
    Ok(())
}

#[test]
fn a_taken_key_stops_a_merge_unless_keys_are_left_out() -> Result {
    let mut world = new_world();
    let hero = world.spawn((Tag, Key::new("hero")));
    let (save, before) = (world.save(Encoding::Binary)?, world.checksum()?);
    error_naming(world.merge(&save), &["hero", "1v1", "without_keys"]);
    assert_eq!(world.checksum()?, before);
    world.merge(&save.without_keys())?;
    assert_eq!((world.len(), world.keys().find("hero")), (2, Some(hero)));
    Ok(())
}

#[test]
fn a_system_can_merge_within_a_tick_and_be_replayed() -> Result {
    let mut world = new_world();
    let root = world.spawn(Tag);
    world.spawn((ChildOf(root), Target(root)));
    let save = world.save_subtree(root, Encoding::Binary)?;
    world.add_system((move |world: &mut World| world.merge(&save).map(drop)).stateless())?;
    world.set_sync_test(true)?;
    ticks(&mut world, 3)?;
    assert_eq!(world.len(), 8);
    Ok(())
}

#[test]
fn a_merge_reports_the_ids_that_are_not_in_the_save() -> Result {
    let mut source = new_world();
    let [root, a, b] = [(); 3].map(|()| source.spawn(()));
    let ranks = [a, b, root, Entity::DANGLING]
        .map(|it| (it, vec![Some(a)]))
        .into();
    let motto = String::new();
    source.insert(root, Plan::Escort { ranks, motto })?;
    for encoding in ENCODINGS {
        let (part, whole) = (source.save_subtree(root, encoding)?, source.save(encoding)?);
        let mut world = new_world();
        world.register::<Plan>();
        assert_eq!(world.merge(&part)?.outside, [a, b].into());
        assert_eq!(world.merge(&whole)?.outside, [].into());
    }
    Ok(())
}
