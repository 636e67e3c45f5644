//! The rules, played with the keys and watched through the world and its picture.

use ecs_core::prelude::*;
use ecs_examples::pong::{self, *};
use ecs_examples::shell::{Game, Key};
use glam::{Vec2, vec2};

use crate::TICK;

struct Table(Game);

impl Table {
    /// A match that has just begun, for the number of players on this key.
    fn for_players(key: char) -> Self {
        let mut table = Self(pong::new(1).unwrap());
        table.hold(&[Key::Char(key)], 1);
        table
    }

    fn wait(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.0.frame(TICK).unwrap());
    }

    fn wait_until(&mut self, done: impl Fn(&Self) -> bool) {
        for _ in 0..30_000 {
            if done(self) {
                return;
            }
            self.wait(1);
        }
        panic!("it never happened; the score is {:?}", self.score());
    }

    fn hold(&mut self, keys: &[Key], ticks: u32) {
        keys.iter()
            .for_each(|&key| self.0.controls().unwrap().press(key));
        self.wait(ticks);
        keys.iter()
            .for_each(|&key| self.0.controls().unwrap().release(key));
    }

    /// Waits for the serve, and puts the ball on another course.
    fn shoot(&mut self, from: Vec2, velocity: Vec2) -> Entity {
        self.wait_until(|table| table.phase() == Phase::Rally);
        let world = &mut self.0.world;
        let ball = world.query::<(Entity, &Ball)>().single().unwrap().0;
        world
            .insert(ball, (Position::at(from), Velocity(velocity)))
            .unwrap();
        ball
    }

    fn velocity(&self, ball: Entity) -> Vec2 {
        self.0.world.get::<Velocity>(ball).unwrap().0
    }

    fn heights(&self) -> [f32; 2] {
        let mut heights = [f32::NAN; 2];
        for (paddle, position) in self.0.world.query::<(&Paddle, &Position)>().iter() {
            heights[paddle.side.index()] = position.now.y;
        }
        heights
    }

    fn phase(&self) -> Phase {
        *self.0.world.resource().unwrap()
    }

    fn score(&self) -> Score {
        *self.0.world.resource().unwrap()
    }

    fn shows(&self, text: &str) -> bool {
        self.0.draw_list().unwrap().texts().any(|it| it == text)
    }
}

#[test]
fn two_players_move_their_own_paddles_as_far_as_the_walls() {
    let mut table = Table::for_players('2');
    table.hold(&[Key::Char('w'), Key::Down], 60);
    let [left, right] = table.heights();
    assert!((left - Paddle::HALF.y).abs() < 0.01, "{left}");
    assert!((right - (FIELD.y - Paddle::HALF.y)).abs() < 0.01, "{right}");

    table.hold(&[Key::Up], 10);
    table.wait(10);
    let at_rest = table.heights();
    assert!(at_rest[1] < right - 50.0);
    table.wait(10);
    assert_eq!(table.heights(), at_rest);
}

#[test]
fn without_releases_two_paddles_keep_going_until_each_is_stopped() {
    let mut table = Table::for_players('2');
    table.0.controls().unwrap().one_key_at_a_time = true;
    table.hold(&[Key::Char('w')], 1);
    table.hold(&[Key::Down], 1);
    table.wait(6);
    table.hold(&[Key::Char('d')], 1);
    table.wait(6);
    let [left, right] = table.heights();
    assert!((150.0..250.0).contains(&left), "{left}");

    table.wait(6);
    assert_eq!(table.heights()[0], left);
    assert!(table.heights()[1] > right + 50.0);
}

#[test]
fn a_lone_player_may_use_the_arrows_or_the_pointer() {
    let mut table = Table::for_players('1');
    table.hold(&[Key::Up], 20);
    assert!(table.heights()[0] < 150.0);
    table.0.controls().unwrap().pointer = Some(vec2(0.0, 450.0));
    table.hold(&[Key::Click], 80);
    assert!((table.heights()[0] - 450.0).abs() < 1.0);
    assert_eq!(table.heights()[1], 300.0);
}

#[test]
fn a_paddle_returns_a_ball_that_would_jump_over_it_in_one_tick() {
    let mut table = Table::for_players('2');
    let ball = table.shoot(vec2(90.0, 300.0), vec2(-4800.0, 0.0));
    table.wait(2);
    assert!(table.velocity(ball).x > 0.0);
    assert_eq!((table.score().rally, table.score().points), (1, [0, 0]));
}

#[test]
fn a_return_is_faster_and_leaves_toward_the_tip_that_it_hit() {
    for offset in [-40.0, 40.0] {
        let mut table = Table::for_players('2');
        let ball = table.shoot(vec2(850.0, 300.0 + offset), vec2(500.0, 0.0));
        table.wait(10);
        let velocity = table.velocity(ball);
        assert!(velocity.x < 0.0 && velocity.y * offset > 0.0, "{velocity}");
        assert!(velocity.length() > 510.0, "{velocity}");
    }
}

#[test]
fn a_moving_paddle_curves_the_ball() {
    let mut table = Table::for_players('2');
    let ball = table.shoot(vec2(100.0, 340.0), vec2(-450.0, 0.0));
    table.hold(&[Key::Char('s')], 8);
    let early = table.velocity(ball);
    table.wait(20);
    assert!(early.x > 0.0 && table.velocity(ball).y > early.y + 50.0);
}

#[test]
fn a_wall_turns_the_ball() {
    let mut table = Table::for_players('2');
    let ball = table.shoot(vec2(480.0, 30.0), vec2(100.0, -400.0));
    table.wait(10);
    assert_eq!(table.velocity(ball), vec2(100.0, 400.0));
}

#[test]
fn seven_misses_lose_the_match_and_another_begins() {
    let mut table = Table::for_players('2');
    for point in 1..=Score::TO_WIN {
        let ball = table.shoot(vec2(100.0, 50.0), vec2(-600.0, 0.0));
        table.wait(15);
        assert!(!table.0.world.is_alive(ball));
        assert_eq!(table.score().points, [0, point]);
    }
    assert!(table.shows("RIGHT WINS"));
    table.wait_until(|table| table.phase() == Phase::Rally);
    assert_eq!(table.score().points, [0, 0]);
}

#[test]
fn the_computer_reads_a_slow_ball_off_the_wall() {
    let mut table = Table::for_players('1');
    table.shoot(vec2(480.0, 200.0), vec2(300.0, -250.0));
    table.wait(100);
    assert_eq!((table.score().rally, table.score().points), (1, [0, 0]));
}

#[test]
fn the_computer_keeps_up_a_rally_and_can_be_beaten() {
    let mut table = Table::for_players('1');
    table.0.set_autopilot(true).unwrap();
    table.wait_until(|table| table.score().points[0] > 0 && table.score().longest_rally >= 5);
}

#[test]
fn a_pause_stops_the_ticks() {
    let mut table = Table::for_players('1');
    table.hold(&[Key::Char('p')], 1);
    let tick = table.0.world.time().tick;
    table.wait(5);
    assert!(table.shows("PAUSED") && table.0.world.time().tick == tick);
    table.hold(&[Key::Char('p')], 5);
    assert!(!table.shows("PAUSED") && table.0.world.time().tick > tick);
}
