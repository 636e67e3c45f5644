//! Unique names for entities.

use ecs_core::prelude::*;
use ecs_core::{Error, Key};

use crate::support::{Log, Tag, error_naming, logged_world};

#[test]
fn a_key_finds_its_entity_until_it_is_replaced_or_cleared() {
    let mut world = World::new();
    let hero = world.spawn(Key::new("hero"));
    assert_eq!(world.keys().find("hero"), Some(hero));
    assert_eq!(world.set_key(hero, "hero"), Ok("hero"));
    assert_eq!(world.set_key(hero, "König"), Ok("König"));
    assert_eq!(world.keys().find("hero"), None);
    assert_eq!(world.keys().of(hero), Some("König"));
    world.clear_key(hero).unwrap();
    assert_eq!(world.keys().find("König"), None);
    assert_eq!(world.keys().of(hero), None);
}

#[test]
fn a_duplicate_is_an_error_and_both_keep_what_they_had() {
    let mut world = World::new();
    let [hero, rat] = ["hero", "rat"].map(|name| world.spawn(Key::new(name)));
    let error = error_naming(world.set_key(rat, "hero"), &["\"hero\""]);
    assert!(matches!(error, Error::DuplicateKey { holder, .. } if holder == hero));
    world.commands().set_key(rat, "hero");
    assert_eq!(world.flush(), Err(error.clone()));
    let impostor = world.spawn(Key::new("hero"));
    assert_eq!(world.flush(), Err(error));
    assert!(world.is_alive(impostor));
    assert!(world.keys().iter().eq([(hero, "hero"), (rat, "rat")]));
}

#[test]
fn a_key_stays_text_in_an_error() {
    let mut world = World::new();
    let [_, second] = [(); 2].map(|()| world.spawn(Key::new("\x1b[2J\n")));
    assert_eq!(world.keys().of(second), None);
    let message = world.flush().unwrap_err().to_string();
    assert!(!message.contains(char::is_control), "{message:?}");
}

#[test]
fn generated_keys_avoid_those_in_use() {
    let mut world = World::new();
    world.spawn(Key::new("rat#2"));
    let rats = [(); 2].map(|()| world.spawn(Key::generated("rat")));
    let names = rats.map(|rat| world.keys().of(rat));
    assert_eq!(names, [Some("rat#1"), Some("rat#3")]);
}

#[test]
fn a_despawn_frees_the_keys_of_the_whole_subtree() {
    let mut world = World::new();
    let ship = world.spawn(Key::new("ship"));
    let turret = world.spawn((Key::new("turret"), ChildOf(ship)));
    let loner = world.spawn(Key::new("loner"));
    world.despawn(ship).unwrap();
    world.despawn(loner).unwrap();
    assert_eq!(world.keys().iter().count(), 0);
    let heirs = world.spawn_batch(["ship", "turret", "loner"].map(Key::new));
    assert_eq!(world.flush(), Ok(()));
    assert_eq!(world.keys().find("turret"), Some(heirs[1]));
    assert_eq!(world.keys().of(turret), None);
    assert!(world.set_key(turret, "ghost").is_err());
}

#[test]
fn a_system_can_hand_a_key_to_a_successor_and_hooks_know_both_by_it() {
    #[derive(System)]
    #[filter(players: Entity if Tag, enter = greet, exit = greet)]
    #[resource(log: &Log)]
    struct Respawn;

    impl Respawn {
        fn greet(&mut self, player: Entity, cx: &mut Context<Self>) {
            let key = cx.keys.of(player).unwrap();
            cx.res.log.push(format!("{key} {player}"));
        }
    }

    impl Behavior for Respawn {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.commands.despawn(cx.keys.find("player").unwrap());
            cx.commands.spawn((Tag, Key::new("player")));
        }
    }

    let (mut world, log) = logged_world();
    world.add_system(Respawn).unwrap();
    let old = world.spawn((Tag, Key::new("player")));
    world.tick().unwrap();
    let new = world.keys().find("player").unwrap();
    assert_ne!(new, old);
    assert_eq!(log.take(), [old, old, new].map(|id| format!("player {id}")));
}

#[test]
fn a_borrowed_string_makes_a_key() {
    let (mut world, name) = (World::new(), String::from("rat"));
    let keys = [Key::new(&name), Key::generated(&name)];
    let rats = keys.map(|key| world.spawn(key));
    assert_eq!(
        rats.map(|it| world.keys().of(it)),
        [Some("rat"), Some("rat#1")]
    );
    assert_eq!(Key::from(&name), Key::new(name));
}
