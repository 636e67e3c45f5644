//! A file of each format, and a save of its instances, which every later version must load. Never
//! write them again.

use std::collections::BTreeMap;

use ecs_core::{Entity, Save, World};

use crate::support::*;

const FILE: &str = include_str!("../fixtures/format-1.toml");
const SAVE: &[u8] = include_bytes!("../fixtures/instances-1.sav");

fn check_boss(world: &World, boss: Entity) {
    let position = |entity| world.get::<Position>(entity).unwrap().0.clone();
    assert!(world.has::<Enemy>(boss));
    assert_eq!(position(boss), Vector(0.0, 95.0));
    assert_eq!(world.get::<Body>(boss).unwrap().size.width, 5.0);
    let (damage, aim, ammo) = (2, Aim::Spin(0.75), Some(6));
    assert_eq!(world.get(boss), Some(&Gun { damage, aim, ammo }));
    assert_eq!(
        world.get_by_name(boss, "Mana").unwrap().to_string(),
        r#"{points: 10, regen: 0.5, known: true, school: "fire", spells: ["spark", "@home"], reach: 3.0, familiar: None}"#
    );
    let below = Vec::from_iter(world.hierarchy().descendants(boss));
    let positions = Vec::from_iter(below.iter().copied().map(position));
    assert_eq!(
        positions,
        [Vector(-30.0, 0.0), Vector(8.0, 9.0), Vector(0.0, 0.0)]
    );
    assert_eq!(world.get::<Gun>(below[0]).unwrap().ammo, None);
    assert_eq!(health(world, below[2]), (10, 0));
}

#[test]
fn the_file_reads_as_it_always_has() {
    let mut world = world_of(&library(FILE));
    let [boss, chest] = ["boss", "chest"].map(|name| spawn(&mut world, name));
    check_boss(&world, boss);
    assert_eq!(health(&world, boss), (25, 100));
    let bag = Bag {
        text: "@gold\n".into(),
        note: Some(None),
        counts: BTreeMap::from([("coins".into(), u64::MAX), ("@keys".into(), 2)]),
        names: BTreeMap::from([(-1, 'é'), (2, 'b')]),
        aims: vec![Aim::Ahead, Aim::Arc { from: 1.0, to: 2.5 }],
        floats: (0.0, f64::NEG_INFINITY),
        ..Bag::default()
    };
    assert_eq!(world.get(chest), Some(&bag));
}

#[test]
fn saved_instances_still_follow_a_reload() -> ecs_core::Result {
    let mut world = world_of(&library(FILE));
    world.load(&Save::from_bytes(SAVE))?;
    let [plain, overridden] = ["plain", "overridden"].map(|key| world.keys().find(key).unwrap());
    // They remember just what a new instance would.
    let saved = world.checksum()?;
    reload(&mut world, FILE);
    assert_eq!(world.checksum()?, saved);
    library(&FILE.replace("max = 25", "max = 40")).apply(&mut world)?;
    check_boss(&world, plain);
    assert_eq!(health(&world, plain), (40, 100));
    assert_eq!(health(&world, overridden), (25, 101));
    Ok(())
}

const FILE_2: &str = include_str!("../fixtures/format-2.toml");
const SAVE_2: &[u8] = include_bytes!("../fixtures/instances-2.sav");

fn check_harpy(world: &World, harpy: Entity) {
    assert!(!world.has::<Enemy>(harpy));
    assert_eq!(health(world, harpy), (7, 100));
    assert_eq!(world.get(harpy), Some(&Position(Vector(0.0, 50.0))));
    let below = Vec::from_iter(world.hierarchy().descendants(harpy));
    let [left, right, bow, string] = below[..4] else {
        unreachable!()
    };
    let body = world.get::<Body>(left).unwrap();
    assert_eq!((body.mass, body.size.width), (0.5, 4.0));
    assert_eq!(
        world.get_field(harpy, "Crew", "leader").unwrap(),
        Some(bow).into()
    );
    assert_eq!(
        world.get(bow),
        Some(&Mount {
            on: harpy,
            others: vec![left, bow]
        })
    );
    assert_eq!(
        world.get(string),
        Some(&Mount {
            on: harpy,
            others: vec![right]
        })
    );
}

#[test]
fn format_2_reads_as_it_always_has() {
    let mut world = world_of(&library(FILE_2));
    let harpy = spawn(&mut world, "harpy");
    check_harpy(&world, harpy);
    assert_eq!(world.len(), 5);
}

#[test]
fn saved_instances_of_format_2_still_gain_children() -> ecs_core::Result {
    let mut world = world_of(&library(FILE_2));
    world.load(&Save::from_bytes(SAVE_2))?;
    let harpy = world.keys().find("harpy").unwrap();
    let applied = reload(
        &mut world,
        &format!("{FILE_2}children.quiver.Mount.on = '@parent/bow'"),
    );
    check_harpy(&world, harpy);
    let [.., bow, quiver] = children(&world, harpy)[..] else {
        unreachable!()
    };
    assert_eq!(
        (applied.spawned, world.get::<Mount>(quiver).unwrap().on),
        (vec![quiver], bow)
    );
    Ok(())
}
