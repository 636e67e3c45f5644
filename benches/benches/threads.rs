//! The speed-up on two threads: of one heavy parallel loop, and of four independent heavy systems.

mod support;

use ecs_core::prelude::*;
use support::Pair;

const ENTITIES: usize = 10_000;

#[derive(Component)]
struct Pendulum<const KIND: usize> {
    angle: f32,
    speed: f32,
}

impl<const KIND: usize> Pendulum<KIND> {
    fn swing(&mut self, substeps: u32) {
        for _ in 0..substeps {
            self.speed -= self.angle.sin() * 0.01;
            self.angle += self.speed * 0.01;
        }
    }
}

#[derive(System)]
#[filter(pendulums: &mut Pendulum<0>)]
struct ParallelLoop;

impl Behavior for ParallelLoop {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools.pendulums().par_for_each(|it| it.swing(32));
    }
}

#[derive(System)]
#[system(parallel)]
#[filter(pendulums: &mut Pendulum<KIND>)]
struct Independent<const KIND: usize>;

impl<const KIND: usize> Behavior for Independent<KIND> {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools.pendulums().iter_mut().for_each(|it| it.swing(8));
    }
}

fn populate<const KIND: usize>(world: &mut World, system: impl Behavior + Send) {
    world.add_system(system).unwrap();
    world.spawn_batch((1..=ENTITIES).map(|number| Pendulum::<KIND> {
        angle: number as f32 / ENTITIES as f32,
        speed: 0.0,
    }));
}

fn speed_up(name: &'static str, build: fn(&mut World)) -> Pair {
    let sides = [("one_thread", 1), ("two_threads", 2)].map(|(side, threads)| {
        let mut world = World::new();
        world.set_threads(threads).unwrap();
        build(&mut world);
        (side, Box::new(move || world.tick().unwrap()) as _)
    });
    Pair { name, sides }
}

fn main() {
    support::run([
        speed_up("parallel_loop", |world| populate::<0>(world, ParallelLoop)),
        speed_up("independent_systems", |world| {
            populate::<0>(world, Independent::<0>);
            populate::<1>(world, Independent::<1>);
            populate::<2>(world, Independent::<2>);
            populate::<3>(world, Independent::<3>);
        }),
    ]);
}
