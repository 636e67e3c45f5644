//! The processor time of one frame of the inspector, on a world of 100,000 entities.

use std::hint::black_box;
use std::time::Instant;

use ecs_core::prelude::*;
use ecs_inspector::Inspector;
use egui::{Event, Modifiers, MouseWheelSource, MouseWheelUnit, TouchPhase, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use serde::{Deserialize, Serialize};

const FRAMES: usize = 300;

#[derive(Component, Serialize, Deserialize)]
#[component(reflect)]
struct Position([f32; 2]);

#[derive(Component)]
struct Leader;

type App = Harness<'static, (World, Inspector)>;

fn main() -> ecs_core::Result {
    let mut world = World::new();
    let mut inspector = Inspector::new();
    for squad in 0..10_000 {
        let leader = world.spawn((Position([0.0; 2]), Leader));
        let others = world.spawn_batch((0..9).map(|_| Position([1.0; 2])));
        world.set_parent(others[0], leader)?;
        world.set_key(leader, format!("leader {squad}"))?;
        for (number, &other) in others.iter().enumerate() {
            world.set_key(other, format!("unit {squad}.{number}"))?;
        }
        inspector.select(leader);
    }
    let builder = Harness::builder().with_size([1600.0, 900.0]);
    let builder = builder
        .with_step_dt(1.0 / 60.0)
        .with_accessibility_check(false);
    let mut app = builder.build_ui_state(
        |ui, (world, inspector)| inspector.show(ui, world),
        (world, inspector),
    );

    println!("{:<28}{:>10}{:>10}{:>10}", "ms", "median", "99%", "worst");
    measure(&mut app, "scrolling the tree");
    for search in ["unit 7", "Position & !Leader"] {
        app.get_by_label("Search").click();
        app.key_press_modifiers(Modifiers::COMMAND, egui::Key::A);
        app.event(Event::Text(search.into()));
        app.run_steps(2);
        measure(&mut app, search);
    }
    Ok(())
}

/// Lays out and tessellates frames, while the wheel turns over the tree.
fn measure(app: &mut App, name: &str) {
    app.hover_at(app.get_by_label("Search").rect().center() + vec2(0.0, 200.0));
    app.step();
    let frame = |number: usize| {
        app.event(Event::MouseWheel {
            unit: MouseWheelUnit::Point,
            delta: vec2(0.0, if number < FRAMES / 2 { 60.0 } else { -60.0 }),
            phase: TouchPhase::Move,
            source: MouseWheelSource::Wheel,
            modifiers: Modifiers::NONE,
        });
        let start = Instant::now();
        app.step();
        black_box(app.ctx.tessellate(app.output().shapes.clone(), 1.0));
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = (0..FRAMES).map(frame).collect();
    times.sort_by(f64::total_cmp);
    let [median, high, worst] = [FRAMES / 2, FRAMES * 99 / 100, FRAMES - 1].map(|rank| times[rank]);
    println!("{name:<28}{median:>10.2}{high:>10.2}{worst:>10.2}");
}
