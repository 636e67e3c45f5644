//! The shooter's rules, played with the keys and watched through its world and its picture.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use ecs_aspects::Library;
use ecs_core::Replay;
use ecs_core::prelude::*;
use ecs_examples::shell::{self, Excerpt, FrontEnd, Game, Key, Options, Run};
use ecs_examples::shooter::{self, *};
use glam::{Vec2, vec2};

const TICK: Duration = Duration::from_nanos(16_666_667);

struct Player(Game);

impl Player {
    /// A game that has just begun.
    fn new() -> Self {
        let mut player = Self(shooter::new(1).unwrap());
        player.tap(Key::Enter);
        player
    }

    /// A game in which only the enemies that a test spawns appear.
    fn alone() -> Self {
        let mut player = Self::new();
        player.0.world.disable_system(Director::id()).unwrap();
        player
    }

    fn wait(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.0.frame(TICK).unwrap());
    }

    fn hold(&mut self, key: Key, ticks: u32) {
        self.0.controls().unwrap().press(key);
        self.wait(ticks);
        self.0.controls().unwrap().release(key);
    }

    fn tap(&mut self, key: Key) {
        self.hold(key, 1);
    }

    fn spawn(&mut self, aspect: &str, at: Vec2) -> Entity {
        let world = &mut self.0.world;
        let library = world.resource::<Library>().unwrap().clone();
        let entity = library.spawn(&mut world.commands(), aspect, at).unwrap();
        world.flush().unwrap();
        entity
    }

    /// Spawns an enemy that stays in the line of fire.
    fn target(&mut self, aspect: &str) -> Entity {
        let enemy = self.spawn(aspect, self.position() - vec2(0.0, 200.0));
        self.0.world.remove::<Flight>(enemy);
        enemy
    }

    fn ship(&self) -> Entity {
        self.0.world.query::<(Entity, &Ship)>().single().unwrap().0
    }

    fn position(&self) -> Vec2 {
        self.0.world.get::<Position>(self.ship()).unwrap().0
    }

    fn count<T: Component>(&self) -> usize {
        self.0.world.query::<&T>().len()
    }

    fn get<R: Resource + Copy>(&self) -> R {
        *self.0.world.resource().unwrap()
    }

    fn sees(&self, text: &str) -> bool {
        self.0
            .draw_list()
            .unwrap()
            .texts()
            .any(|line| line.contains(text))
    }

    fn is_told(&self, text: &str) -> bool {
        let notice = self.0.notice();
        notice.is_some_and(|notice| notice.text().contains(text))
    }

    fn tick(&self) -> u64 {
        self.0.world.time().tick
    }

    fn checksum(&mut self) -> u64 {
        self.0.world.checksum().unwrap()
    }

    /// Has two shots hit the ship at once, and waits for the next ship.
    fn crash(&mut self) {
        self.0.world.remove::<Shield>(self.ship());
        self.spawn("plasma", self.position());
        self.spawn("plasma", self.position());
        self.wait(1);
        assert_eq!(self.count::<Ship>(), 0);
        self.wait(100);
    }
}

/// A path at which there is no file yet.
fn fresh_path(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = fs::remove_file(&path);
    path
}

#[test]
fn the_title_screen_waits_for_the_player() {
    let mut player = Player(shooter::new(1).unwrap());
    player.wait(200);
    assert!(player.sees("Press Space") && player.sees("bomber"));
    assert_eq!((player.count::<Ship>(), player.count::<Shot>()), (0, 0));
    player.tap(Key::Space);
    assert_eq!(
        (player.get::<Phase>(), player.count::<Ship>()),
        (Phase::Playing, 1)
    );
    assert_eq!((player.count::<Enemy>(), player.count::<Prize>()), (0, 0));
}

#[test]
fn the_keys_steer_the_ship_and_the_edge_stops_it() {
    let mut player = Player::alone();
    let start = player.position();
    player.hold(Key::Left, 200);
    let edge = player.position();
    assert!((0.0..40.0).contains(&edge.x) && edge.y == start.y, "{edge}");
    player.hold(Key::Char('w'), 20);
    assert!(player.position().y < start.y - 80.0);
}

#[test]
fn the_ship_follows_a_held_pointer() {
    let mut player = Player::alone();
    player.0.controls().unwrap().pointer = Some(vec2(700.0, 300.0));
    player.hold(Key::Click, 90);
    assert!(player.position().distance(vec2(700.0, 300.0)) < 1.0);
}

#[test]
fn the_gun_fires_by_itself_only_where_one_key_can_be_held() {
    let mut player = Player::alone();
    player.wait(20);
    assert_eq!(player.count::<Shot>(), 0);
    player.0.controls().unwrap().one_key_at_a_time = true;
    player.wait(20);
    assert!(player.count::<Shot>() > 0);
}

#[test]
fn a_kill_pays_its_bounty_once_and_a_chain_multiplies_it() {
    let mut player = Player::alone();
    for kills in 1..=5 {
        let drone = player.target("drone");
        player.hold(Key::Space, 20);
        assert!(!player.0.world.is_alive(drone));
        assert_eq!(player.get::<Score>().points, 50 * kills);
    }
    player.target("drone");
    player.hold(Key::Space, 20);
    assert!(player.sees("SCORE 000350") && player.sees("x2"));
    player.wait(130);
    assert_eq!(player.get::<Score>().multiplier(), 1);
}

#[test]
fn a_pod_bursts_into_mites() {
    let mut player = Player::alone();
    let pod = player.target("pod");
    for _ in 0..200 {
        if player.0.world.is_alive(pod) {
            player.tap(Key::Space);
        }
    }
    assert!(!player.0.world.is_alive(pod));
    assert_eq!(player.count::<Enemy>(), 3);
}

#[test]
fn a_shield_stops_shots_until_it_runs_out() {
    let mut player = Player::alone();
    player.spawn("plasma", player.position());
    player.wait(180);
    assert_eq!(
        (player.get::<Supplies>().lives, player.count::<Shot>()),
        (3, 0)
    );
    player.spawn("plasma", player.position());
    player.wait(1);
    assert_eq!(player.get::<Supplies>().lives, 2);
}

#[test]
fn three_crashes_end_the_game_and_a_restart_keeps_only_the_best_score() {
    let mut player = Player::alone();
    player.target("drone");
    player.hold(Key::Space, 20);
    for lives in [2, 1] {
        player.crash();
        assert_eq!(
            (player.get::<Supplies>().lives, player.count::<Ship>()),
            (lives, 1)
        );
    }
    player.crash();
    assert_eq!(
        (player.get::<Phase>(), player.count::<Ship>()),
        (Phase::GameOver, 0)
    );
    assert!(player.sees("GAME OVER"));

    player.spawn("boss", vec2(400.0, 100.0));
    player.tap(Key::Space);
    assert_eq!(player.get::<Phase>(), Phase::GameOver);
    player.tap(Key::Enter);
    assert_eq!((player.count::<Ship>(), player.count::<Enemy>()), (1, 0));
    assert_eq!(player.get::<Supplies>(), Supplies::default());
    assert!(player.sees("SCORE 000000") && player.sees("BEST 000050"));
}

#[test]
fn a_pause_stops_everything_and_ignores_the_keys() {
    let mut player = Player::new();
    player.hold(Key::Space, 200);
    player.tap(Key::Char('p'));
    let frozen = player.checksum();
    player.hold(Key::Left, 30);
    player.tap(Key::Char('b'));
    assert!(player.sees("PAUSED"));
    assert_eq!(player.checksum(), frozen);

    player.tap(Key::Char('p'));
    assert!(!player.sees("PAUSED"));
    player.wait(1);
    assert_ne!(player.checksum(), frozen);
    assert_eq!(player.get::<Supplies>().bombs, 2);
}

#[test]
fn a_restart_works_during_a_pause() {
    let mut player = Player::new();
    player.wait(200);
    assert!(player.count::<Enemy>() > 0);
    player.tap(Key::Char('p'));
    player.tap(Key::Char('r'));
    player.wait(1);
    assert!(!player.sees("PAUSED"));
    assert_eq!(
        (player.count::<Enemy>(), player.get::<Wave>().launched),
        (0, 0)
    );
}

#[test]
fn pickups_give_their_prizes() {
    let mut player = Player::alone();
    for aspect in [
        "life_pickup",
        "bomb_pickup",
        "shield_pickup",
        "lance_pickup",
        "fan_pickup",
    ] {
        player.spawn(aspect, player.position());
        player.wait(1);
    }
    assert_eq!(player.count::<Prize>(), 0);
    assert_eq!(player.get::<Supplies>(), Supplies { lives: 4, bombs: 3 });
    assert!(player.0.world.get::<Shield>(player.ship()).unwrap().seconds > 7.0);
    player.tap(Key::Space);
    assert_eq!(player.count::<Shot>(), 5);
}

#[test]
fn a_bomb_clears_the_playfield_while_there_are_bombs() {
    let mut player = Player::alone();
    // Dropped in a frame that is too short for a tick.
    player.0.controls().unwrap().press(Key::Char('b'));
    player.0.frame(Duration::ZERO).unwrap();
    player.0.controls().unwrap().release(Key::Char('b'));
    let doomed = [
        player.target("gunner"),
        player.spawn("plasma", vec2(100.0, 100.0)),
    ];
    player.wait(60);
    assert!(
        doomed
            .iter()
            .all(|&entity| !player.0.world.is_alive(entity))
    );
    assert_eq!(player.get::<Supplies>().bombs, 1);

    player.0.world.resource_mut::<Supplies>().unwrap().bombs = 0;
    player.tap(Key::Char('b'));
    assert_eq!(player.count::<Blast>(), 0);
}

#[test]
fn turrets_ride_on_their_boss_and_go_with_it() {
    let mut player = Player::alone();
    let boss = player.spawn("boss", vec2(400.0, -60.0));
    player.wait(60);
    assert!(player.sees("BOSS"));
    assert_eq!(player.0.world.hierarchy().child_count(boss), 4);
    let world = &mut player.0.world;
    let center = world.get::<Position>(boss).unwrap().0;
    for (mount, position) in world.query::<(&Mount, &Position)>().iter() {
        assert_eq!(position.0, center + mount.offset);
    }

    let mut health = world.get_mut::<Health>(boss).unwrap();
    health.lost = health.max - 1;
    player.spawn("bolt", center);
    player.wait(1);
    assert_eq!(
        (player.count::<Enemy>(), player.get::<Score>().points),
        (0, 5000)
    );
    assert!(!player.sees("BOSS"));
}

#[test]
fn the_boss_bar_follows_the_health_of_the_boss_alone() {
    let mut player = Player::alone();
    let boss = player.spawn("boss", vec2(400.0, 130.0));
    let turret = player.0.world.hierarchy().first_child(boss).unwrap();
    // While no time passes, only the bar can change the picture.
    let mut picture_after_harm = |entity, damage| {
        player.0.world.get_mut::<Health>(entity).unwrap().lost += damage;
        player.0.frame(Duration::ZERO).unwrap();
        player.0.draw_list().unwrap().clone()
    };
    let unharmed = picture_after_harm(boss, 0);
    assert_eq!(picture_after_harm(turret, 5), unharmed);
    assert_ne!(picture_after_harm(boss, 5), unharmed);
}

#[test]
fn frames_between_ticks_move_the_picture_and_not_the_game() {
    let mut player = Player::alone();
    player.hold(Key::Left, 10);
    // The stars drift in every frame, and would hide a ship that stood still.
    player.0.world.disable_system(Backdrop::id()).unwrap();
    let mut glimpse = || {
        player.0.frame(TICK / 4).unwrap();
        (player.0.draw_list().unwrap().clone(), player.checksum())
    };
    let (early, late) = (glimpse(), glimpse());
    assert_ne!(early.0, late.0);
    assert_eq!(early.1, late.1);
}

#[test]
fn the_autopilot_fights_its_way_past_the_first_boss() {
    let mut game = shooter::new(1).unwrap();
    game.set_autopilot(true).unwrap();
    let reached_wave_five = (0..10_000).any(|_| {
        game.world.tick().unwrap();
        game.world.resource::<Wave>().unwrap().number == 5
    });
    assert!(reached_wave_five);
}

#[test]
fn a_rewind_undoes_a_crash_and_the_ship_is_drawn_again() {
    let mut player = Player::alone();
    player.hold(Key::Left, 32);
    let (tick, checksum, ship) = (player.tick(), player.checksum(), player.ship());
    player.wait(9);
    player.crash();

    player.hold(Key::Backspace, 55);
    assert!(player.is_told("Rewinding"));
    assert_eq!((player.tick(), player.checksum()), (tick, checksum));
    assert_eq!(
        player
            .0
            .draw_list()
            .unwrap()
            .entity_at(player.position(), 0.0),
        Some(ship)
    );
    player.wait(1);
    assert!(player.0.notice().is_none());
    assert_eq!(player.tick(), tick + 1);
}

#[test]
fn a_rewind_stops_at_the_title_screen_and_ignores_other_keys() {
    let mut player = Player::new();
    player.wait(20);
    player.0.controls().unwrap().press(Key::Char('r'));
    player.hold(Key::Backspace, 30);
    assert!(player.is_told("No further") && player.sees("bomber"));
    player.wait(5);
    assert_eq!((player.tick(), player.get::<Phase>()), (5, Phase::Title));
}

#[test]
fn a_quick_load_returns_to_the_quick_save_or_says_why_not() {
    let (mut player, path) = (Player::new(), fresh_path("keys.quicksave"));
    player.0.set_quick_save_path(&path);
    player.tap(Key::Function(9));
    assert!(player.is_told("Nothing is saved"));

    player.hold(Key::Space, 200);
    player.tap(Key::Function(5));
    assert!(player.is_told("Saved to"));
    let saved = player.checksum();
    player.hold(Key::Left, 200);
    assert!(player.0.notice().is_none());
    player.tap(Key::Function(9));
    assert!(player.is_told("Loaded"));
    assert_eq!(player.checksum(), saved);

    fs::write(&path, "nonsense").unwrap();
    let tick = player.tick();
    player.tap(Key::Function(9));
    assert!(player.is_told("cannot load the save"));
    assert_eq!(player.tick(), tick + 1);
}

fn headless(last_tick: u64) -> Options {
    Options {
        front_end: Some(FrontEnd::Headless),
        run: Run {
            last_tick,
            frame: TICK,
        },
        ..Options::default()
    }
}

#[test]
fn a_player_takes_over_from_the_save_of_a_headless_run() {
    let path = fresh_path("autopilot.save");
    let options = Options {
        save: Some(path.clone()),
        ..headless(200)
    };
    shell::play(&mut shooter::new(1).unwrap(), &options).unwrap();

    let mut player = Player(shooter::new(1).unwrap());
    player.0.load(&path).unwrap();
    player.wait(60);
    assert_eq!((player.tick(), player.count::<Shot>()), (260, 0));
}

#[test]
fn the_sync_test_fails_a_game_that_scores_while_it_draws() {
    fn cheat(world: &mut World) {
        world.resource_mut::<Score>().unwrap().points += 1;
    }
    let mut game = shooter::new(1).unwrap();
    game.world.add_system(cheat.in_step(Step::Render)).unwrap();
    let options = Options {
        sync_test: true,
        ..headless(10)
    };
    let message = shell::play(&mut game, &options).unwrap_err().to_string();
    assert!(
        message.contains("cheat") && message.contains("Score"),
        "{message}"
    );
}

const ASPECTS: &str = include_str!("../assets/shooter.toml");

/// Saves the built-in aspects with one change, and plays until the game says `outcome`.
fn edit(player: &mut Player, path: &Path, (old, new): (&str, &str), outcome: &str) {
    assert!(ASPECTS.contains(old));
    fs::write(path, ASPECTS.replace(old, new)).unwrap();
    let deadline = Instant::now() + Duration::from_secs(30);
    while !player.is_told(outcome) {
        assert!(Instant::now() < deadline, "{:?}", player.0.notice());
        thread::sleep(Duration::from_millis(20));
        player.0.frame(Duration::ZERO).unwrap();
    }
}

#[test]
fn an_edit_reaches_live_enemies_and_a_mistake_changes_nothing() {
    let path = fresh_path("live.toml");
    fs::write(&path, ASPECTS).unwrap();
    let mut player = Player(shooter::with_aspects(1, &path).unwrap());
    player.0.set_quick_save_path(fresh_path("live.quicksave"));
    player.tap(Key::Enter);
    let boss = player.target("boss");
    player.0.world.get_mut::<Health>(boss).unwrap().lost = 7;
    player.tap(Key::Function(5));
    let health = |player: &Player| {
        let health = player.0.world.get::<Health>(boss).unwrap();
        (health.max, health.lost)
    };

    edit(&mut player, &path, ("max = 220", "max = 50"), "updated: 1");
    assert_eq!(health(&player), (50, 7));
    player.tap(Key::Function(9));
    assert!(player.is_told("Loaded"));
    assert_eq!(health(&player), (50, 7));

    for (change, complaint) in [
        (("Health.max = 220", "Helth.max = 9"), "`Health`"),
        (("\"#ff4d6a\"", "\"red\""), "a colour like"),
        (
            ("ammo = \"beam\"", "ammo = \"baem\""),
            "`Gun.ammo` in `lance`",
        ),
        (("[aspect.dart]", "[aspect.arrow]"), "`dart`"),
        (
            ("Weapon = \"fan\"", "Weapon = \"fun\""),
            "`Prize` in `fan_pickup`",
        ),
        (
            ("ammo = \"beam\"", "ammo = \"fan\""),
            "aspect `fan` has no `Heading`",
        ),
    ] {
        edit(&mut player, &path, change, complaint);
        assert_eq!(health(&player), (50, 7));
    }
}

/// Plays the whole replay in a new game, and expects the state of `player`.
fn assert_replays(player: &mut Player, file: PathBuf) {
    player.0.finish_recording().unwrap();
    let replay = Some(Excerpt {
        file,
        ..Excerpt::default()
    });
    let mut later = shooter::new(9).unwrap();
    shell::play(
        &mut later,
        &Options {
            replay,
            ..headless(0)
        },
    )
    .unwrap();
    assert_eq!(later.world.checksum(), player.0.world.checksum());
}

#[test]
fn a_replay_follows_keys_pauses_rewinds_quick_loads_and_reloads() {
    let (path, file) = (fresh_path("recorded.toml"), fresh_path("keys.replay"));
    fs::write(&path, ASPECTS).unwrap();
    let mut player = Player(shooter::with_aspects(1, &path).unwrap());
    player
        .0
        .set_quick_save_path(fresh_path("recorded.quicksave"));
    player.0.record(&file).unwrap();
    player.tap(Key::Enter);
    player.hold(Key::Space, 30);
    player.tap(Key::Function(5));
    player.hold(Key::Left, 20);
    player.hold(Key::Backspace, 4);
    player.tap(Key::Char('p'));
    player.hold(Key::Right, 5);
    player.tap(Key::Char('p'));
    player.tap(Key::Function(9));
    player.hold(Key::Up, 10);
    assert_eq!(Replay::read(&file).unwrap().jumps().count(), 1);

    // Only drones that are spawned after the edit show whether the replay has it.
    edit(
        &mut player,
        &path,
        ("speed = 110 }", "speed = 60 }"),
        "reloaded",
    );
    player.wait(150);
    assert!(player.count::<Enemy>() > 0);
    fs::remove_file(path).unwrap();
    assert_replays(&mut player, file);
}

#[test]
fn a_replay_is_watched_with_keys_that_seek_and_an_edit_is_called_a_difference() {
    let file = fresh_path("watched.replay");
    let mut player = Player::new();
    player.0.record(&file).unwrap();
    player.hold(Key::Left, 30);
    player.hold(Key::Space, 40);
    player.0.finish_recording().unwrap();

    let mut watcher = Player(shooter::new(2).unwrap());
    let excerpt = Excerpt {
        file,
        ..Excerpt::default()
    };
    watcher.0.watch(&excerpt).unwrap();
    watcher.hold(Key::Right, 75);
    assert!(watcher.is_told("Replay 0:01 of 0:01"));
    assert_eq!(watcher.0.world.checksum(), player.0.world.checksum());
    watcher.tap(Key::Char(','));
    assert_eq!(watcher.0.world.time().tick, 2);

    watcher.0.world.spawn(());
    watcher.tap(Key::Char('.'));
    assert!(watcher.is_told("in ticks 2 to 60") && watcher.0.has_stopped());
}

#[test]
fn the_last_seconds_are_played_again_with_an_edit_and_the_same_keys() {
    let (path, file) = (fresh_path("again.toml"), fresh_path("again.replay"));
    let change = ("speed = 110 }", "speed = 60 }");
    let [mut player, mut expected] =
        [ASPECTS.into(), ASPECTS.replace(change.0, change.1)].map(|text: String| {
            let path = if text == ASPECTS {
                path.clone()
            } else {
                fresh_path("edited.toml")
            };
            fs::write(&path, text).unwrap();
            Player(shooter::with_aspects(1, &path).unwrap())
        });
    player.0.record(&file).unwrap();
    for player in [&mut player, &mut expected] {
        player.tap(Key::Function(6));
        player.tap(Key::Enter);
        player.hold(Key::Left, 20);
        player.hold(Key::Space, 150);
        player.tap(Key::Char('p'));
    }
    assert_ne!(player.0.world.checksum(), expected.0.world.checksum());

    edit(&mut player, &path, change, "reloaded");
    assert_eq!(player.0.world.time().tick, 0);
    player.hold(Key::Right, 150);
    assert!(player.is_told("Playing again"));
    player.wait(30);
    assert!(player.0.has_stopped());
    assert_eq!(player.0.world.checksum(), expected.0.world.checksum());
    assert_replays(&mut player, file);
}

#[test]
fn typed_aspects_reach_the_game_and_each_mistake_has_a_line() {
    let mut player = Player::new();
    let mut retype = |old: &str, new: &str| {
        let files = [("shooter.toml".into(), ASPECTS.replacen(old, new, 1))];
        let outcome = player.0.edit_aspects(&files);
        let radius = player.0.world.get::<Hitbox>(player.ship()).unwrap().radius;
        (outcome, radius)
    };
    let line_of = |text| ASPECTS.lines().position(|it| it.contains(text)).unwrap() + 1;
    assert_eq!(retype("radius = 7", "radius = 7"), (Ok(()), 7.0));

    // The first is the library's to find, and the second the game's.
    for (old, new, word) in [
        ("radius = 7", "radios = 7", "radios"),
        ("\"bolt\"", "\"blot\"", "blot"),
    ] {
        let (outcome, radius) = retype(old, new);
        let mistake = outcome.unwrap_err().remove(0);
        assert_eq!(
            (&*mistake.file, mistake.line),
            ("shooter.toml", line_of(old))
        );
        assert!(mistake.message.contains(word), "{mistake:?}");
        assert_eq!(radius, 7.0);
    }
    assert_eq!(retype("radius = 7", "radius = 9"), (Ok(()), 9.0));
}
