//! Saves of each format, which every later version must load. Never write these files again.

#[path = "../fixtures/game.rs"]
mod game;

use ecs_core::{Buffers, EntityKind, Ids, SystemId, World};
pub use game::fixture_world;
use game::{Diary, Fuel, Guests, Host, Level, SIZES, Sample, sample};

use crate::support::{Key, Result, Save, System};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

pub fn binary_fixture(format: u32) -> Vec<u8> {
    std::fs::read(format!("{FOLDER}/format-{format}.sav")).unwrap()
}

pub fn text_fixture(format: u32) -> String {
    std::fs::read_to_string(format!("{FOLDER}/format-{format}.ron")).unwrap()
}

fn idle_id(world: &World) -> SystemId {
    world.systems().last().unwrap().id().clone()
}

fn check(bytes: impl Into<Vec<u8>>) -> Result {
    let mut world = fixture_world()?;
    assert_eq!(world.load(&Save::from_bytes(bytes))?.skipped, []);
    assert_eq!(world.checksum()?, 0x63ba_4364_c8c6_98c6);
    let [ship, left, right] = ["2v1", "3v1", "4v3"].map(|id| id.parse().unwrap());
    assert_eq!(world.len(), 3);
    assert!(world.hierarchy().children(ship).eq([right, left]));
    assert_eq!(world.keys().find("ship"), Some(ship));
    assert_eq!(world.keys().of(left), Some("wing#1"));
    assert_eq!(
        format!("{:?}", world.get::<Sample>(ship).unwrap()),
        format!("{:?}", sample(left))
    );
    assert_eq!(
        world.get_by_name(left, "Curse")?.to_string(),
        "{caster: Some(2v1), power: 0.1}"
    );
    assert_eq!(world.get::<Fuel>(ship).unwrap().0, 9);
    assert_eq!(world.resource::<Level>().unwrap().0, "Caves");
    let grids = world.resource::<Buffers<u16>>().unwrap();
    assert!(grids.iter().map(|(_, cells)| cells).eq([[1, 2, 65535]]));
    let (clock, time) = (world.clock(), world.time());
    assert_eq!(
        (clock.tick_rate(), clock.time_scale(), clock.max_catch_up()),
        (8.0, 2.0, 0.5)
    );
    assert_eq!(
        (time.tick, time.process_time, time.frame_time),
        (1, 0.125, 0.1875)
    );
    assert!(time.alpha == 0.5 && time.paused && !world.is_system_enabled(Host::id()));

    let next = [(); 3].map(|()| world.spawn(Key::generated("wing")));
    assert_eq!(format!("{next:?}"), "[5v3, 6v3, 7v1]");
    assert_eq!(world.keys().of(next[0]), Some("wing#2"));
    world.insert_resource(Guests::default());
    assert_eq!(world.resource::<Guests>().unwrap().0, [right]);
    world.tick()?;
    let diary = ["[2v1] [2v1] []", "[4v3] [2v1, 4v3] [-1, 1]"];
    assert_eq!(world.system::<Diary>().unwrap().0, diary);
    Ok(())
}

#[test]
fn the_binary_fixture_loads() -> Result {
    check(binary_fixture(1))
}

#[test]
fn the_text_fixture_loads() -> Result {
    check(text_fixture(1))
}

#[test]
fn text_loads_as_editors_leave_it() -> Result {
    let text = text_fixture(1);
    check(text.replace('\n', "\r\n"))?;
    check(format!("\u{feff}{text}"))?;
    check(format!("\u{feff}{}", text.replace('\n', "\r\n").trim_end()))?;
    check(format!(
        "// Before the boss.\n\n{}",
        text.replace('\n', " \t// note\n")
    ))
}

/// They hold the world of format 1 after a switch, 34 spawns with `Fuel`, 33 of the kind "orc" and
/// the despawn of most of these. Then one has got `Sizes`, and `idle` has been disabled.
#[test]
fn the_fixtures_with_ids_by_kind_load() -> Result {
    for bytes in [binary_fixture(2), text_fixture(2).into()] {
        let mut world = fixture_world()?;
        assert_eq!(world.load(&Save::from_bytes(bytes))?.skipped, []);
        assert_eq!((world.ids(), world.len()), (Ids::ByKind, 6));
        assert_eq!(world.checksum()?, 0x931c_f69c_818e_d744);
        assert_eq!(world.get::<Fuel>("65v1".parse().unwrap()).unwrap().0, 33);
        assert_eq!(world.get("65v1".parse().unwrap()), Some(&SIZES));
        assert!(!world.is_system_enabled(idle_id(&world)));
        let next = [
            world.spawn(Fuel(0)),
            world.spawn(Fuel(0)),
            world.spawn(EntityKind::named("orc")),
            world.spawn(()),
        ];
        assert_eq!(format!("{next:?}"), "[64v3, 66v1, 193v1, 6v5]");
    }
    Ok(())
}

#[test]
fn the_fixtures_with_links_load() -> Result {
    let mut original = fixture_world()?;
    let [chief, scout, cook] = game::add_party(&mut original)?;
    for name in ["format-2-links.sav", "format-2-links.ron"] {
        let mut world = fixture_world()?;
        world.load(&Save::read(format!("{FOLDER}/{name}"))?)?;
        let debts = world.relations().sources::<game::Owes>(chief).with_values();
        assert!(debts.eq([(cook, &game::Owes(7)), (scout, &game::Owes(2))]));
        assert_eq!(world.checksum()?, original.checksum()?);
    }
    Ok(())
}
