//! Ids by kind in snapshots, saves and merges.

use ecs_core::{ComponentType, EntityKind, FieldDefinition, FieldType};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::SeedableRng;

use crate::game::below;
use crate::memory::peak_bytes_in;
use crate::support::*;

fn world_by_kind() -> World {
    let mut world = new_world();
    world.set_ids(Ids::ByKind);
    world
}

fn kinds_in(world: &mut World) -> String {
    let text = text_of(world);
    text[text.find("kinds:").unwrap()..]
        .split_whitespace()
        .collect()
}

/// Spawns, despawns and now and then switches. Returns the new ids, and the checksum.
fn churn(world: &mut World, seed: u64, steps: usize) -> Result<(Vec<Entity>, u64)> {
    let (dice, mut spawned) = (&mut Pcg32::seed_from_u64(seed), Vec::new());
    for _ in 0..steps {
        let count = below(dice, 40);
        match below(dice, 30) {
            0 => world.set_ids(Ids::BySpawn),
            1..5 => world.set_ids(Ids::ByKind),
            5..10 => spawned.extend(world.spawn_batch(vec![Heat(0); count])),
            10..15 => spawned.extend((0..count).map(|_| world.spawn((health(0), Tag)))),
            15..20 => spawned.push(world.spawn(EntityKind::named(&count.to_string()))),
            _ => {
                let doomed = world.query::<Entity>().into_iter().skip(count).step_by(4);
                Vec::from_iter(doomed)
                    .into_iter()
                    .try_for_each(|it| world.despawn(it))?;
            }
        }
    }
    Ok((spawned, world.checksum()?))
}

#[test]
fn the_same_ids_follow_in_any_world_across_switches() -> Result {
    for (seed, way) in (0..12).zip(Kept::WAYS.into_iter().cycle()) {
        let mut world = world_by_kind();
        let (_, checksum) = churn(&mut world, seed, 50)?;
        let (ids, kept) = (world.ids(), Kept::take(&mut world, way)?);
        let future = churn(&mut world, !seed, 50)?;

        let mut used = world_by_kind();
        churn(&mut used, seed + 1000, 30)?;
        for mut world in [world, new_world(), used] {
            kept.put_into(&mut world)?;
            assert_eq!((world.ids(), world.checksum()?), (ids, checksum));
            assert!(churn(&mut world, !seed, 50)? == future, "seed {seed}");
        }
    }
    Ok(())
}

#[test]
fn the_setting_comes_from_what_was_kept() -> Result {
    for way in Kept::WAYS {
        for (kept, other) in [(Ids::ByKind, Ids::BySpawn), (Ids::BySpawn, Ids::ByKind)] {
            let mut world = new_world();
            world.set_ids(kept);
            let (checksum, state) = (world.checksum()?, Kept::take(&mut world, way)?);
            world.set_ids(other);
            assert_ne!(world.checksum()?, checksum);
            state.put_into(&mut world)?;
            assert_eq!((world.ids(), world.checksum()?), (kept, checksum));
        }
    }
    Ok(())
}

#[test]
fn the_order_in_which_kinds_first_came_leaves_no_trace() -> Result {
    let [mut first, mut second] = [["a", "b", "c"], ["c", "a", "b"]].map(|names| {
        let mut world = world_by_kind();
        world.spawn_batch(names.map(EntityKind::named));
        world.spawn_batch([EntityKind::named("a"); 100]);
        world
    });
    for encoding in ENCODINGS {
        assert_eq!(
            first.save(encoding)?.as_bytes(),
            second.save(encoding)?.as_bytes()
        );
    }
    assert_eq!(churn(&mut first, 0, 50)?, churn(&mut second, 0, 50)?);
    Ok(())
}

#[test]
fn the_checksum_covers_what_decides_later_ids() -> Result {
    let [a, b] = ["a", "b"].map(|name| {
        let mut world = world_by_kind();
        world.spawn(EntityKind::named(name));
        world.checksum()
    });
    assert_ne!(a?, b?);
    Ok(())
}

#[derive(Component)]
#[component(transient, name = "Trail<{T}>")]
struct Trail<T>(T);

/// Saves hold these numbers, so they must never change.
#[test]
fn the_hashes_of_kinds_are_fixed() {
    for (kind, hash) in [
        (EntityKind::default(), 0_u64),
        (EntityKind::of::<Health>(), 6_195_662_668_240_774_437),
        (
            EntityKind::of::<Health>() + EntityKind::of::<Heat>(),
            11_216_664_192_689_957_304,
        ),
        (EntityKind::of::<Trail<f32>>(), 18_433_230_056_800_656_871),
        (EntityKind::named("orc"), 4_939_127_952_373_708_643),
        (EntityKind::named("Grüße"), 16_054_613_953_725_353_334),
    ] {
        let mut world = world_by_kind();
        world.spawn_batch([kind; 100]);
        let kinds = kinds_in(&mut world);
        let expected = format!("hash:{hash},common_spawns:32,groups:[1,2");
        assert!(kinds.contains(&expected), "{kinds}");
    }
}

#[test]
fn every_save_has_format_2_and_only_ids_by_kind_fill_its_kinds() -> Result {
    let format = |save: Save| save.as_bytes()[8];
    let mut world = world_by_kind();
    let entity = world.spawn(Tag);
    assert_eq!(format(world.save(Encoding::Binary)?), 2);
    assert_eq!(format(world.save_subtree(entity, Encoding::Binary)?), 2);
    assert!(text_of(&mut world).contains("kinds: Some("));
    world.set_ids(Ids::BySpawn);
    assert_eq!(format(world.save(Encoding::Binary)?), 2);
    assert!(text_of(&mut world).contains("kinds: None"));
    Ok(())
}

#[test]
fn an_id_that_was_freed_by_editing_a_save_waits_its_turn() -> Result {
    let mut world = world_by_kind();
    world.spawn_batch([(); 32 + 64]);
    let text: String = text_of(&mut world).split_whitespace().collect();
    let edited = text
        .replace(r#""70v1","#, "")
        .replace(r#""63v1""#, r#""63v1","70v1""#);
    world.load(&Save::from_bytes(edited))?;
    world.despawn("100v1".parse().unwrap())?;
    let next = [(); 2].map(|()| world.spawn(()));
    assert_eq!(format!("{next:?}"), "[70v1, 100v3]");
    Ok(())
}

#[test]
fn a_merge_gives_the_ids_that_spawning_would() -> Result {
    let spawn = |world: &mut World| {
        let pairs = (0..100).map(|n| [world.spawn(Heat(n)), world.spawn((health(n), Tag))]);
        Vec::from_iter(pairs.flatten())
    };
    let mut source = new_world();
    let old = spawn(&mut source);
    for encoding in ENCODINGS {
        let (mut merged, mut spawned) = (world_by_kind(), world_by_kind());
        for _ in 0..2 {
            let ids = merged.merge(&source.save(encoding)?)?.ids;
            let new = Vec::from_iter(old.iter().map(|it| ids[it]));
            assert_eq!(new, spawn(&mut spawned));
            assert_eq!(new[198].index(), new[196].index() + 1);
        }
        assert_eq!(kinds_in(&mut merged), kinds_in(&mut spawned));

        let mut plain = new_world();
        let ids = plain.merge(&merged.save(encoding)?)?.ids;
        assert!(ids.values().map(|it| it.index()).eq(1..=400));
        assert_eq!(plain.ids(), Ids::BySpawn);
    }
    Ok(())
}

#[test]
fn run_time_components_make_kinds_by_their_names() -> Result {
    let define = |name| ComponentType::define(name, [FieldDefinition::new("n", FieldType::Int, 0)]);
    let (age, luck, mut world) = (define("Age")?, define("Luck")?, world_by_kind());
    assert_eq!(age.entity_kind(), define("Age")?.entity_kind());
    let mut last = Vec::new();
    for _ in 0..40 {
        last = vec![
            world.spawn(age.make(())?),
            world.spawn(luck.make(())?),
            world.spawn(health(0)),
        ];
    }
    let by_name = ComponentType::of::<Health>().make(Value::fields([("now", 1), ("max", 1)]))?;
    let next = [
        world.spawn(age.entity_kind()),
        world.spawn((Tag, luck.make(())?)),
        world.spawn(by_name),
    ];
    assert_eq!(
        Vec::from_iter(last.iter().map(|it| it.index())),
        [135, 199, 263]
    );
    assert_eq!(next.map(Entity::index), [136, 200, 264]);
    Ok(())
}

#[test]
fn thousands_of_kinds_with_one_entity_each_cost_little() {
    let [by_spawn, by_kind] = [Ids::BySpawn, Ids::ByKind].map(|ids| {
        let mut world = new_world();
        world.set_ids(ids);
        let spawn = |n: i32| world.spawn((health(n), EntityKind::named(&n.to_string())));
        let (last, peak) = peak_bytes_in(|| (0..5000).map(spawn).max());
        assert_eq!(last.unwrap().index(), 5000);
        peak
    });
    // A block for each would take over 1,500 bytes.
    assert!(by_kind < by_spawn + 5000 * 150, "{by_kind} and {by_spawn}");
}
