//! 100 changes among 1,000,000 entities, against a full pass.
//!
//! A step writes 100 entities, picked at random each time, and runs a tick. The full pass has an
//! untracked component and takes the vectorised path, so the other side pays for all of tracking.

mod support;

use std::hint::black_box;

use ecs_core::prelude::*;
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use support::{Pair, Work};

const ENTITIES: usize = 1_000_000;
const CHANGES: usize = 100;

#[derive(Component)]
struct Position([f32; 3]);

#[derive(Component)]
#[component(track)]
struct TrackedPosition([f32; 3]);

#[derive(Component)]
struct Pixel([f32; 3]);

fn project(position: [f32; 3], pixel: &mut Pixel) {
    pixel.0 = position.map(|coordinate| coordinate * 32.0);
}

#[derive(System)]
#[filter(rows: (&Position, &mut Pixel))]
struct ProjectAll;

impl Behavior for ProjectAll {
    fn update(&mut self, cx: &mut Context<Self>) {
        let rows = cx.pools.rows().iter_mut();
        rows.for_each(|(position, pixel)| project(position.0, pixel));
    }
}

#[derive(System)]
#[filter(rows: (&TrackedPosition, &mut Pixel) if Changed<TrackedPosition>)]
struct ProjectChanged;

impl Behavior for ProjectChanged {
    fn update(&mut self, cx: &mut Context<Self>) {
        let rows = cx.pools.rows().iter_mut();
        rows.for_each(|(position, pixel)| project(position.0, pixel));
    }
}

#[derive(System)]
#[filter(rows: (&TrackedPosition, &mut Pixel))]
#[on_change(TrackedPosition => moved)]
struct ProjectByCallback;

impl Behavior for ProjectByCallback {}

impl ProjectByCallback {
    fn moved(&mut self, entity: Entity, cx: &mut Context<Self>) {
        if let Some((position, pixel)) = cx.pools.rows().get_mut(entity) {
            project(position.0, pixel);
        }
    }
}

fn step<P: Component>(
    system: impl Behavior + Send,
    new: fn([f32; 3]) -> P,
    coordinates: impl Fn(&mut P) -> &mut [f32; 3] + 'static,
) -> Work {
    let mut world = World::new();
    world.add_system(system).unwrap();
    let ids = world.spawn_batch((0..ENTITIES).map(|_| (new([0.0; 3]), Pixel([0.0; 3]))));
    let mut rng = Pcg32::seed_from_u64(1);
    let mut step = move || {
        let moved = [(); CHANGES].map(|()| ids[rng.next_u32() as usize % ENTITIES]);
        for entity in moved {
            coordinates(&mut world.get_mut::<P>(entity).unwrap())[0] += 1.0;
        }
        world.tick().unwrap();
        assert!(black_box(world.get::<Pixel>(moved[0])).unwrap().0[0] >= 32.0);
    };
    // To the first tick, everything is new.
    step();
    Box::new(step)
}

fn against_a_full_pass(name: &'static str, system: impl Behavior + Send) -> Pair {
    Pair {
        name,
        sides: [
            ("full_pass", step(ProjectAll, Position, |it| &mut it.0)),
            ("changed", step(system, TrackedPosition, |it| &mut it.0)),
        ],
    }
}

fn main() {
    support::run([
        against_a_full_pass("filter", ProjectChanged),
        against_a_full_pass("callback", ProjectByCallback),
    ]);
}
