use std::collections::BTreeMap;
use std::ffi::CString;

use ecs_core::prelude::*;
use egui::{Key, vec2};
use egui_kittest::kittest::Queryable;
use serde::{Deserialize, Serialize};

use crate::support::{Desk, Health, Position};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
enum Order {
    #[default]
    Wait,
    Follow(Entity),
    Patrol {
        radius: f32,
    },
}

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(save)]
struct Unit {
    name: String,
    rank: char,
    is_elite: bool,
    seed: u128,
    mass: f64,
    code: CString,
    ammo: Option<u16>,
    order: Order,
    route: Vec<[f32; 2]>,
    stock: BTreeMap<String, i32>,
}

fn desk_with(bundle: impl Bundle) -> (Desk, Entity) {
    let mut world = World::new();
    let entity = world.spawn(bundle);
    (Desk::selecting(world, entity), entity)
}

fn unit() -> Unit {
    Unit {
        rank: 'c',
        ..Unit::default()
    }
}

#[test]
fn plain_values_are_typed_in() {
    let (mut desk, entity) = desk_with((unit(), Position::default()));
    desk.enter("Position.y", "-2.5");
    desk.enter("Unit.name", "Zoë \"Z\"");
    desk.enter("Unit.rank", "a");
    desk.click("Unit.is_elite");
    desk.enter("Unit.seed", &(u128::MAX - 1).to_string());
    desk.enter("Unit.mass", "5");
    desk.enter("Unit.code", "68 69");
    assert_eq!(desk.get::<Position>(entity), Position([0.0, -2.5]));
    let expected = Unit {
        name: "Zoë \"Z\"".into(),
        rank: 'a',
        is_elite: true,
        seed: u128::MAX - 1,
        mass: 5.0,
        code: c"hi".into(),
        ..unit()
    };
    assert_eq!(desk.get::<Unit>(entity), expected);
}

#[test]
fn numbers_are_dragged() {
    let (mut desk, entity) = desk_with((Position([300.0, 1.0]), Health::default()));
    for label in ["Position.x", "Position.y", "Health.points"] {
        let from = desk.place_of(label);
        desk.drag(from, |_| from + vec2(40.0, 0.0));
    }
    assert_eq!(desk.get::<Position>(entity), Position([340.0, 1.4]));
    assert_eq!(desk.get::<Health>(entity).points, 20);
}

#[test]
fn options_and_enums_change_their_kind() {
    let (mut desk, entity) = desk_with(unit());
    desk.click("Unit.ammo is set");
    desk.enter("Unit.ammo", "30");
    assert_eq!(desk.get::<Unit>(entity).ammo, Some(30));
    desk.click("Unit.ammo is set");
    assert_eq!(desk.get::<Unit>(entity).ammo, None);

    desk.click("Unit.order variant");
    desk.click("Patrol");
    desk.enter("Unit.order.radius", "8");
    assert_eq!(
        desk.get::<Unit>(entity).order,
        Order::Patrol { radius: 8.0 }
    );

    let leader = desk.world().spawn(());
    desk.click("Unit.order variant");
    desk.click("Follow");
    desk.enter("Unit.order", &leader.to_string());
    assert_eq!(desk.get::<Unit>(entity).order, Order::Follow(leader));
    desk.click("Go to Unit.order");
    assert_eq!(desk.selected(), Some(leader));
}

#[test]
fn lists_and_maps_grow_and_shrink() {
    let (mut desk, entity) = desk_with(unit());
    desk.click("Add to Unit.route");
    desk.click("Add to Unit.route");
    desk.enter("Unit.route.1.x", "4");
    desk.click("Remove Unit.route.0");
    assert_eq!(desk.get::<Unit>(entity).route, [[4.0, 0.0]]);

    desk.click("Add to Unit.stock");
    desk.enter("Key of Unit.stock.key0", "gold");
    desk.enter("Unit.stock.gold", "-3");
    desk.click("Add to Unit.stock");
    desk.enter("Key of Unit.stock.key0", "gold");
    desk.assert_says("already has the key");
    desk.click("Remove Unit.stock.key0");
    assert_eq!(desk.get::<Unit>(entity).stock, [("gold".into(), -3)].into());
}

#[test]
fn a_long_list_is_folded_and_paged() {
    let route = vec![[0.0; 2]; 120];
    let (mut desk, entity) = desk_with(Unit { route, ..unit() });
    assert!(!desk.has("Unit.route.0.x"));
    desk.click("Parts of Unit.route");
    assert!(desk.has("Unit.route.0.x") && !desk.has("Unit.route.50.x"));
    desk.enter("Page of Unit.route", "101");
    desk.enter("Unit.route.101.y", "6");
    assert_eq!(desk.get::<Unit>(entity).route[101], [0.0, 6.0]);
}

#[test]
fn a_bad_edit_says_why_and_changes_nothing() {
    let (mut desk, entity) = desk_with((unit(), Health::default(), Position::default()));
    let before = desk.world().checksum().unwrap();
    for (field, text, error) in [
        ("Health.points", "300", "expected u8"),
        ("Health.points", "1.5", "expected a whole number"),
        ("Health.armor", "-1", "expected u8"),
        ("Position.x", "far", "expected a number, found \"far\""),
        ("Position.x", "NaN", "expected a number, found \"NaN\""),
        ("Position.x", "1e99", "too large"),
        ("Unit.rank", "ab", "expected a character"),
        ("Unit.code", "zz", "expected a byte"),
        ("Unit.code", "00", "nul byte"),
    ] {
        desk.enter(field, text);
        desk.assert_says(error);
        assert_eq!(desk.world().checksum().unwrap(), before, "{field} = {text}");
        desk.click("Dismiss");
    }
    assert_eq!(desk.get::<Health>(entity), Health::default());
}

#[test]
fn typing_outlasts_changes_by_the_game_and_escape_drops_it() {
    let (mut desk, entity) = desk_with(Position::default());
    desk.write("Position.x", "12");
    *desk.world().get_mut::<Position>(entity).unwrap() = Position([1.0, 2.0]);
    desk.settle();
    desk.press(Key::Enter);
    assert_eq!(desk.get::<Position>(entity), Position([12.0, 2.0]));

    desk.write("Position.x", "99");
    desk.press(Key::Escape);
    assert_eq!(desk.get::<Position>(entity), Position([12.0, 2.0]));
}

#[test]
fn a_click_on_another_entity_ends_the_typing_on_the_first() {
    let (mut desk, first) = desk_with(Health::default());
    let second = desk.world().spawn(Health::default());
    desk.write("Health.points", "4");
    desk.click(&format!("Health {second}"));
    assert_eq!(desk.selected(), Some(second));
    assert_eq!(
        [first, second].map(|it| desk.get::<Health>(it).points),
        [4, 10]
    );
}

#[test]
fn resources_are_edited_and_opaque_types_are_listed() {
    #[derive(Resource, Serialize, Deserialize)]
    #[resource(reflect)]
    struct Gravity(f32);
    #[derive(Component)]
    struct Texture;

    let (mut desk, _) = desk_with(Texture);
    desk.assert_says("not reflected");
    desk.world().insert_resource(Gravity(9.8));
    desk.click("Resources");
    desk.0
        .get_by_role_and_label(egui::Role::SpinButton, "Gravity")
        .click();
    desk.settle();
    // The old text is selected, so typing replaces it.
    desk.0.event(egui::Event::Text("1.6".into()));
    desk.press(Key::Enter);
    assert_eq!(desk.world().resource::<Gravity>().unwrap().0, 1.6);
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Attack {
    Shot { range: Option<u32> },
    Beam { range: Option<u32> },
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
struct Gun {
    #[serde(skip_serializing_if = "Option::is_none")]
    ammo: Option<u32>,
    #[serde(flatten)]
    attack: Attack,
}

#[test]
fn a_field_that_serde_leaves_out_is_shown_and_a_typed_tag_starts_a_new_variant() {
    let attack = Attack::Shot { range: Some(9) };
    let (mut desk, entity) = desk_with(Gun { ammo: None, attack });
    desk.click("Gun.ammo is set");
    desk.enter("Gun.kind", "Beam");
    let attack = Attack::Beam { range: None };
    assert_eq!(
        desk.get::<Gun>(entity),
        Gun {
            ammo: Some(0),
            attack
        }
    );
}
