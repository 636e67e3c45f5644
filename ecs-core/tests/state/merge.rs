use std::collections::BTreeMap;

use crate::memory::peak_bytes_in;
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

#[test]
fn a_merge_allocates_for_what_it_adds() -> Result {
    for ids in [Ids::BySpawn, Ids::ByKind] {
        let mut world = new_world();
        world.set_ids(ids);
        let crowd = world.spawn_batch((0..50_000).map(|_| ()));
        world.apply(|commands| crowd.iter().step_by(2).for_each(|&it| commands.despawn(it)));
        let root = world.spawn(Tag);
        world.spawn((ChildOf(root), Target(root)));
        let save = world.save_subtree(root, Encoding::Binary)?;
        // Now and then a merge makes a vector grow.
        let peaks = (0..5).map(|_| peak_bytes_in(|| world.merge(&save).unwrap()).1);
        let least = peaks.min().unwrap();
        assert!(least < 20_000, "{least} bytes with {ids:?}");
    }
    Ok(())
}

/// Reads back only the id `1v1`. For others it fails, or panics if its flag is set.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
#[serde(try_from = "(Entity, bool)")]
struct Picky(Entity, bool);

impl TryFrom<(Entity, bool)> for Picky {
    type Error = &'static str;

    fn try_from((entity, panics): (Entity, bool)) -> std::result::Result<Self, Self::Error> {
        let is_first = entity.to_string() == "1v1";
        assert!(is_first || !panics);
        is_first
            .then_some(Self(entity, panics))
            .ok_or("not the first")
    }
}

#[test]
fn a_merge_that_fails_on_its_new_ids_gives_them_back() -> Result {
    for (seed, ids) in [Ids::BySpawn, Ids::ByKind]
        .into_iter()
        .flat_map(|ids| (0..8).map(move |it| (it, ids)))
    {
        let (mut source, should_panic) = (new_world(), seed % 2 == 1);
        let first = source.spawn(());
        source.insert(first, Picky(first, should_panic))?;
        source.spawn_batch((0..seed * 30).flat_map(|it| [health(it); 2]));
        source.spawn_batch((0..40).map(Heat));
        let save = source.save(Encoding::Binary)?;

        let [mut world, mut twin] = [(); 2].map(|()| {
            let mut world = new_world();
            world.register::<Picky>();
            world.spawn_batch((0..=seed).map(|_| Tag));
            world.set_ids(ids);
            let crowd = world.spawn_batch((0..seed * 20).map(health));
            world.apply(|commands| crowd.iter().step_by(3).for_each(|&it| commands.despawn(it)));
            world
        });
        assert_eq!(panics(|| world.merge(&save).unwrap_err()), should_panic);
        assert_eq!(text_of(&mut world), text_of(&mut twin));
        for it in 0..200 {
            assert_eq!(world.spawn(health(it)), twin.spawn(health(it)));
            assert_eq!(world.spawn(Heat(it)), twin.spawn(Heat(it)));
        }
    }
    Ok(())
}
