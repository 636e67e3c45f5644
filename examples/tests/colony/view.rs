//! The keys and the picture.

use std::path::Path;

use ecs_core::Encoding;
use ecs_examples::colony;
use ecs_examples::shell::{DrawList, Excerpt, Game, Key};

use super::*;

struct Player(Game);

impl Player {
    fn new() -> Self {
        let mut player = Self(colony::new(1, 4, None).unwrap());
        player.wait(1);
        player
    }

    fn wait(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.0.frame(TICK).unwrap());
    }

    fn tap(&mut self, key: Key) {
        self.0.controls().unwrap().press(key);
        self.wait(1);
        self.0.controls().unwrap().release(key);
        self.wait(1);
    }

    fn point_at(&mut self, place: Vec2) {
        let camera = *self.0.world.resource::<Camera>().unwrap();
        self.0.controls().unwrap().pointer = Some(camera.to_field(place));
    }

    fn reads(&self, words: &str) -> bool {
        self.0
            .draw_list()
            .unwrap()
            .texts()
            .any(|it| it.contains(words))
    }
}

#[test]
fn the_keys_start_build_enlist_pause_and_give_up() {
    let mut player = Player::new();
    assert!(player.reads("C O L O N Y") && player.reads("Warlord"));
    player.tap(Key::Enter);
    assert!(player.reads("Day 1/5") && player.reads("Settlers 4"));

    player.tap(Key::Char('2'));
    player.point_at(LOT.as_vec2());
    player.tap(Key::Click);
    player.tap(Key::Click);
    assert!(player.reads("The farm needs 12 wood"));
    player.tap(Key::Char('x'));
    assert_eq!(count::<Site>(&player.0.world), 0);

    player.tap(Key::Char('5'));
    assert!(player.reads("Guards 1") && player.reads("Wood 16"));

    player.tap(Key::Char('p'));
    assert!(player.reads("PAUSED"));
    player.tap(Key::Char('m'));
    assert!(player.reads("C O L O N Y"));
}

#[test]
fn looking_around_and_selecting_are_no_part_of_the_game() {
    let (mut player, mut idler) = (Player::new(), Player::new());
    player.tap(Key::Enter);
    idler.tap(Key::Enter);

    let settlers = player.0.world.query::<(&Position, &Settler)>();
    let (place, name) = settlers
        .iter()
        .map(|(at, it)| (at.0, it.name.clone()))
        .next()
        .unwrap();
    player.point_at(place - Vec2::Y * 0.5);
    for key in [Key::Click, Key::Left, Key::Char('+')] {
        player.tap(key);
        idler.wait(2);
    }
    assert!(player.reads(&format!("{name}, forager")) && player.reads("Owns: basket"));
    assert_ne!(player.0.world.resource(), Some(&Camera::default()));
    assert_eq!(
        player.0.world.checksum().unwrap(),
        idler.0.world.checksum().unwrap()
    );
}

#[test]
fn a_world_with_no_rules_and_no_aspect_files_draws_the_same_picture() {
    let mut colony = Colony::new(6);
    colony.order(Order::Enlist(Arms::Bow, HOME));
    colony.order(Order::Build(Blueprint::Hut, LOT));
    colony.skip_hour();
    colony.wait(300);
    colony.0.add_plugin(colony::view).unwrap();

    let mut client = World::new();
    client.add_plugin(colony::view).unwrap();
    client
        .load(&colony.0.save(Encoding::Binary).unwrap().skip_unknown())
        .unwrap();

    let [served, own] = [client, colony.0].map(|mut world| {
        world.update(0.0).unwrap();
        world.remove_resource::<DrawList>().unwrap()
    });
    assert!(served.texts().any(|it| it == "Night 1/5"));
    assert!(served == own);
}

#[test]
fn a_players_game_replays_and_p_then_pauses_the_replay() {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join("colony-keys.replay");
    let mut player = Player::new();
    player.0.record(&file).unwrap();
    player.point_at(LOT.as_vec2());
    let keys = [
        Key::Enter,
        Key::Char('1'),
        Key::Click,
        Key::Char('p'),
        Key::Char('4'),
    ];
    for key in keys.into_iter().chain([Key::Char('p'), Key::RightClick]) {
        player.tap(key);
    }
    player.0.finish_recording().unwrap();

    let mut watcher = Player::new();
    watcher
        .0
        .watch(&Excerpt {
            file,
            ..Excerpt::default()
        })
        .unwrap();
    watcher.tap(Key::Char('p'));
    assert_eq!(watcher.0.world.time().tick, 1);
    watcher.tap(Key::Char('p'));
    watcher.wait(20);
    assert_eq!(count::<Site>(&watcher.0.world), 1);
    assert_eq!(
        watcher.0.world.checksum().unwrap(),
        player.0.world.checksum().unwrap()
    );
}
