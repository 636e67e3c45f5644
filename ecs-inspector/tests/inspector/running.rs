use ecs_core::prelude::*;
use egui_kittest::kittest::Queryable;

use crate::support::{Desk, Frozen, Position};

#[derive(System)]
#[filter(movers: &mut Position if !Frozen)]
struct Walk;

impl Behavior for Walk {
    fn update(&mut self, cx: &mut Context<Self>) {
        for position in cx.pools.movers() {
            position.0[0] += 1.0;
        }
    }
}

#[derive(System)]
#[system(step = Render)]
struct Draw;

impl Behavior for Draw {}

fn walkers() -> (Desk, Entity) {
    let mut world = World::new();
    world.add_system(Draw).unwrap();
    world.add_system(Walk).unwrap();
    let walkers = world.spawn_batch([Position::default(); 1234]);
    (Desk::new(world), walkers[0])
}

fn play(desk: &mut Desk, frames: usize) {
    for _ in 0..frames {
        desk.world().update(1.0 / 60.0).unwrap();
        desk.0.step();
    }
}

#[test]
fn systems_are_listed_in_order_and_switched() {
    let (mut desk, walker) = walkers();
    desk.click("Systems");
    assert!(desk.place_of("Walk").y < desk.place_of("Draw").y);
    desk.click("Walk");
    play(&mut desk, 3);
    desk.click("Walk");
    play(&mut desk, 2);
    assert_eq!(desk.get::<Position>(walker).0[0], 2.0);
}

#[test]
fn a_filter_tells_its_size_and_why_the_selection_is_left_out() {
    let (mut desk, walker) = walkers();
    let statue = desk.world().spawn((Position::default(), Frozen));
    desk.click("Systems");
    assert!(desk.has("1,234") && desk.has("Position & !Frozen"));
    desk.select(statue);
    assert!(desk.has("it has `Frozen`") && !desk.has("matches"));
    desk.select(walker);
    assert!(desk.has("matches"));
}

#[test]
fn systems_are_timed_once_their_tab_is_opened() {
    let (mut desk, _) = walkers();
    assert!(!desk.world().is_timing());
    desk.click("Systems");
    play(&mut desk, 3);
    assert!(desk.has("Plot of system times"));
    desk.assert_says("s a frame");
    desk.click("Measure");
    assert!(!desk.world().is_timing() && !desk.has("Plot of system times"));
}

#[test]
fn memory_is_listed_largest_first() {
    let (mut desk, _) = walkers();
    desk.click("Memory");
    assert!(desk.place_of("Position").y < desk.place_of("Frozen").y);
    let bytes = desk.world().components()[1].bytes();
    desk.assert_says(&format!("{:.1} KiB", bytes as f64 / 1024.0));
}

#[test]
fn the_game_is_paused_stepped_and_resumed() {
    let (mut desk, walker) = walkers();
    desk.click("Pause");
    play(&mut desk, 5);
    desk.click("Step");
    assert_eq!(desk.get::<Position>(walker).0[0], 1.0);
    desk.click("Resume");
    play(&mut desk, 5);
    assert!(desk.has("tick 6"));
}

#[test]
fn a_cleared_history_is_not_offered_anew() {
    let (mut desk, _) = walkers();
    desk.click("Keep a history");
    play(&mut desk, 5);
    desk.world().clear_history();
    desk.click("History");
    assert!(desk.0.query_by_label("Keep a history").is_none());
    assert!(desk.world().is_keeping_history());
}

#[test]
fn the_slider_travels_through_the_history() {
    let (mut desk, walker) = walkers();
    desk.click("Keep a history");
    play(&mut desk, 40);
    desk.click("History");
    assert!(desk.world().clock().is_paused());
    assert_eq!(desk.get::<Position>(walker).0[0], 20.0);

    desk.click("Step back");
    desk.click("Step back");
    desk.click("Step");
    assert_eq!(desk.get::<Position>(walker).0[0], 19.0);

    let end = desk.0.get_by_label("History").rect().right_center();
    desk.drag(desk.place_of("History"), |_| end);
    assert_eq!(desk.get::<Position>(walker).0[0], 40.0);
}
