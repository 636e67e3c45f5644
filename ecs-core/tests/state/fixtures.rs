//! Saves of format 1, which every later version must load. Never write these files again, and never
//! change what the types below have in them.

use std::collections::BTreeMap;
use std::ffi::CString;

use ecs_core::{Buffers, ComponentType, FieldDefinition, FieldType};

use crate::support::{
    Added, Behavior, Changed, Component, Context, Deserialize, Entity, Input, Key, Resource,
    Result, Save, Serialize, System, World,
};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures");

pub fn binary_fixture() -> Vec<u8> {
    std::fs::read(format!("{FOLDER}/format-1.sav")).unwrap()
}

pub fn text_fixture() -> String {
    std::fs::read_to_string(format!("{FOLDER}/format-1.ron")).unwrap()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Order {
    Wait,
    Follow(Entity),
    Go(i8, i8),
    Say { text: String },
}

/// It has every kind of value.
#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(save, name = "game.Sample", version = 3)]
struct Sample {
    flags: (bool, bool, ()),
    integers: (i128, u128),
    floats: (f32, f32, f64, f64),
    bytes: CString,
    options: [Option<char>; 2],
    orders: BTreeMap<u8, Order>,
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, track)]
struct Fuel(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Marked;

#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Level(String);

#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
struct Guests(Vec<Entity>);

#[derive(Input, Clone, Serialize, Deserialize)]
#[input(save)]
struct Steer(i8);

#[derive(System, Clone, Default, Serialize, Deserialize)]
#[system(save)]
#[filter(added: Entity if Added<Fuel>)]
#[filter(changed: Entity if Changed<Fuel>)]
#[resource(grids: &Buffers<u16>)]
struct Diary(Vec<String>);

impl Behavior for Diary {
    fn update(&mut self, cx: &mut Context<Self>) {
        let added = Vec::from_iter(cx.pools.added());
        let changed = Vec::from_iter(cx.pools.changed());
        let steering = Vec::from_iter(cx.inputs.get().iter().map(|Steer(by)| by));
        self.0.push(format!("{added:?} {changed:?} {steering:?}"));
    }
}

/// It is disabled in the saves, and waits for its resource.
#[derive(System)]
#[filter(marked: Entity if Marked, enter = greet)]
#[resource(guests: &mut Guests)]
struct Host;

impl Host {
    fn greet(&mut self, entity: Entity, cx: &mut Context<Self>) {
        cx.res.guests.0.push(entity);
    }
}

impl Behavior for Host {}

pub fn fixture_world() -> Result<World> {
    let mut world = World::new();
    world.register::<Sample>();
    world.register_resource::<Level>();
    world.register_input::<Steer>();
    let caster = FieldDefinition::new("caster", FieldType::Entity, None::<Entity>);
    let power = FieldDefinition::new("power", FieldType::Float, 1);
    world.register_type(&ComponentType::define("Curse", [caster, power])?)?;
    world.add_system(Diary::default())?;
    world.add_system(Host)?;
    Ok(world)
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

fn sample(leader: Entity) -> Sample {
    let text = "\"Grüße\"\r\n".to_owned();
    let orders = [
        Order::Wait,
        Order::Follow(leader),
        Order::Go(-1, 1),
        Order::Say { text },
    ];
    Sample {
        flags: (false, true, ()),
        integers: (i128::MIN, u128::MAX),
        floats: (0.1, f32::NAN, -0.0, f64::NEG_INFINITY),
        bytes: c"\x01\xff".into(),
        options: [None, Some('é')],
        orders: (0..).zip(orders).collect(),
    }
}

#[test]
fn the_binary_fixture_loads() -> Result {
    check(binary_fixture())
}

#[test]
fn the_text_fixture_loads() -> Result {
    check(text_fixture())
}

#[test]
fn text_loads_as_editors_leave_it() -> Result {
    let text = text_fixture();
    check(text.replace('\n', "\r\n"))?;
    check(format!("\u{feff}{text}"))?;
    check(format!("\u{feff}{}", text.replace('\n', "\r\n").trim_end()))?;
    check(format!(
        "// Before the boss.\n\n{}",
        text.replace('\n', " \t// note\n")
    ))
}
