use std::panic::{RefUnwindSafe, UnwindSafe};

use ecs_core::prelude::*;
use ecs_inspector::Inspector;
use egui::{Key, Modifiers};
use serde::{Deserialize, Serialize};

use crate::support::{Desk, Frozen, Health, Position};

#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Weather {
    wind: Option<u8>,
    towns: Vec<String>,
}

#[derive(System)]
struct Idle;

impl Behavior for Idle {}

/// The inspector can neither read nor copy it.
#[derive(Component, Debug, PartialEq)]
#[component(transient)]
struct Texture(u32);

fn town() -> (World, [Entity; 4]) {
    let mut world = World::new();
    let (wind, towns) = (Some(3), vec!["Ash".into(), "Elm".into()]);
    world.insert_resource(Weather { wind, towns });
    world.add_system(Idle).unwrap();
    world.register::<Frozen>();
    let road = world.spawn(ecs_core::Key::new("road"));
    let cart = world.spawn((ChildOf(road), Health::default(), Position([1.0, 2.0])));
    let wheel = world.spawn((ChildOf(cart), Texture(7), ecs_core::Key::new("wheel")));
    let sign = world.spawn(ChildOf(road));
    (world, [road, cart, wheel, sign])
}

#[test]
fn every_edit_is_undone_and_redone_in_order() {
    let (world, [_, cart, wheel, _]) = town();
    let mut desk = Desk::selecting(world, cart);
    let edits: [&dyn Fn(&mut Desk); 11] = [
        &|desk| desk.enter("Health.points", "3"),
        &|desk| desk.enter("Key", "cart"),
        &|desk| desk.click("Remove Position"),
        &|desk| {
            ["Add component", "Frozen"]
                .into_iter()
                .for_each(|it| desk.click(it))
        },
        &|desk| desk.enter("Parent", ""),
        &|desk| desk.enter("Parent", "road"),
        &|desk| desk.click("Despawn"),
        &|desk| {
            desk.click("Resources");
            desk.enter("Weather.wind", "9");
        },
        &|desk| desk.click("Remove Weather.towns.0"),
        &|desk| desk.enter("Weather.towns.0", "Oak"),
        &|desk| {
            ["Systems", "Idle"]
                .into_iter()
                .for_each(|it| desk.click(it))
        },
    ];
    let mut states = vec![desk.world().snapshot().unwrap()];
    for edit in edits {
        edit(&mut desk);
        let state = desk.world().snapshot().unwrap();
        assert_ne!(state.diff(&states[states.len() - 1]).unwrap(), []);
        states.push(state);
    }
    for state in states.iter().rev().skip(1) {
        desk.click("Undo");
        assert_eq!(desk.world().snapshot().unwrap().diff(state).unwrap(), []);
    }
    assert_eq!(desk.world().get(wheel), Some(&Texture(7)));
    for state in &states[1..] {
        desk.click("Redo");
        assert_eq!(desk.world().snapshot().unwrap().diff(state).unwrap(), []);
    }
}

#[test]
fn a_despawn_is_undone_with_the_same_ids_after_the_game_has_gone_on() {
    let (world, [road, cart, wheel, sign]) = town();
    let mut desk = Desk::selecting(world, cart);
    desk.click("Despawn");
    desk.world().spawn_batch([Frozen; 10]);
    desk.world().tick().unwrap();
    desk.click("Undo");
    assert_eq!(desk.selected(), Some(cart));
    let world = desk.world();
    assert!(world.hierarchy().descendants(road).eq([cart, wheel, sign]));
    assert_eq!((world.keys().find("wheel"), world.len()), (Some(wheel), 14));
}

#[test]
fn a_drag_is_one_step_and_its_undo_spares_what_the_game_has_changed() {
    let (world, [_, cart, ..]) = town();
    let mut desk = Desk::selecting(world, cart);
    let from = desk.place_of("Health.points");
    let mut points = vec![10];
    for _ in 0..2 {
        desk.drag(from, |_| from + egui::vec2(90.0, 0.0));
        points.push(desk.get::<Health>(cart).points);
    }
    assert!(points.is_sorted_by(|a, b| a + 1 < *b), "{points:?}");
    desk.world().get_mut::<Health>(cart).unwrap().armor = 4;

    let shift = Modifiers::COMMAND | Modifiers::SHIFT;
    let undo = (Modifiers::COMMAND, Key::Z);
    for (keys, step) in [
        (undo, 1),
        (undo, 0),
        ((shift, Key::Z), 1),
        ((Modifiers::COMMAND, Key::Y), 2),
    ] {
        desk.0.key_press_modifiers(keys.0, keys.1);
        desk.settle();
        let expected = Health {
            points: points[step],
            armor: 4,
        };
        assert_eq!(desk.get::<Health>(cart), expected);
    }
}

#[test]
fn a_new_edit_ends_the_redo_and_one_that_the_game_has_overtaken_is_passed() {
    let (world, [_, cart, wheel, _]) = town();
    let mut desk = Desk::selecting(world, cart);
    desk.enter("Health.points", "1");
    desk.click("Undo");
    desk.enter("Health.armor", "2");
    desk.click("Redo");
    assert_eq!(
        desk.get::<Health>(cart),
        Health {
            points: 10,
            armor: 2
        }
    );

    desk.select(wheel);
    desk.enter("Key", "rim");
    desk.world().despawn(wheel).unwrap();
    desk.click("Undo");
    desk.assert_says("cannot undo \"set the key of 3v1\"");
    desk.click("Undo");
    assert_eq!(desk.get::<Health>(cart), Health::default());
}

#[test]
fn an_undo_never_reaches_an_entity_that_got_the_id_after_a_rewind() {
    let mut world = World::new();
    world.keep_history(10, 1).unwrap();
    world.tick().unwrap();
    let mut desk = Desk::new(world);
    desk.click("New entity");
    let spawned = desk.selected().unwrap();
    desk.click("Undo");
    desk.click("Redo");
    assert!(desk.world().is_alive(spawned));

    desk.click("Step back");
    assert_eq!(desk.world().spawn(Frozen), spawned);
    desk.world().tick().unwrap();
    desk.click("Undo");
    assert!(desk.world().is_alive(spawned));
}

/// The steps hold components of any type, which must not cost the inspector these traits.
const _: fn() = || {
    fn require<T: Send + Sync + UnwindSafe + RefUnwindSafe>() {}
    require::<Inspector>();
};

#[test]
fn what_a_component_brings_and_displaces_is_undone_with_it() {
    type Activity = (Resting, Fighting);

    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save, exclusive = Activity, requires(Position))]
    struct Resting(u8);

    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save, exclusive = Activity, requires(Health))]
    struct Fighting;

    let mut world = World::new();
    world.register::<Fighting>();
    let guard = world.spawn(Resting(4));
    world.remove::<Position>(guard);
    let mut desk = Desk::selecting(world, guard);
    let before = desk.world().checksum().unwrap();
    desk.click("Add component");
    desk.click("Fighting");
    assert!(desk.world().has::<Health>(guard) && !desk.world().has::<Resting>(guard));
    let after = desk.world().checksum().unwrap();

    desk.click("Undo");
    assert_eq!(desk.world().checksum().unwrap(), before);
    desk.click("Redo");
    assert_eq!(desk.world().checksum().unwrap(), after);
}
