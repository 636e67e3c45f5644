//! Worlds for the benchmarks of snapshots, fingerprints, checksums and saves.

use std::fmt;

use ecs_core::prelude::*;

use crate::components::*;
use crate::contenders::ours::new_world;
use crate::contenders::{Frame, Library};
use crate::workloads::mixed::{Scene, Script};
use crate::workloads::{Setup, Workload, rules};

/// The world of `mixed_frame`, warmed up.
pub struct MixedWorld {
    /// With its systems.
    pub world: World,
    frame: Frame<World>,
    script: Script,
    scene: Scene<Entity>,
}

impl MixedWorld {
    /// With ids by kind, or by spawn.
    pub fn new(by_kind: bool) -> Self {
        let mut world = new_world(by_kind);
        let mut frame = world.mixed_frame();
        let (script, changes) = Script::new(Setup::from(Workload::MixedFrame).crowd());
        let seats = Vec::new();
        let mut scene = Scene { seats, changes };
        frame(&mut world, &mut scene);
        let mut mixed = Self {
            world,
            frame,
            script,
            scene,
        };
        (0..200).for_each(|_| mixed.advance());
        mixed
    }

    /// Plays the next frame.
    pub fn advance(&mut self) {
        self.advance_twice(None::<fn(&mut World)>);
    }

    /// Plays the next frame. If there is a way to `undo` that, it then does, and plays it again.
    pub fn advance_twice(&mut self, undo: Option<impl FnOnce(&mut World)>) {
        self.script.next_frame(&mut self.scene.changes);
        if let Some(undo) = undo {
            let seats = self.scene.seats.clone();
            (self.frame)(&mut self.world, &mut self.scene);
            undo(&mut self.world);
            self.scene.seats = seats;
        }
        (self.frame)(&mut self.world, &mut self.scene);
    }
}

impl fmt::Debug for MixedWorld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.world.fmt(f)
    }
}

#[derive(System)]
#[filter(movers: (&mut Position, &Velocity))]
struct Move;

impl Behavior for Move {
    fn update(&mut self, cx: &mut Context<Self>) {
        let movers = cx.pools.movers();
        movers.for_each(|(position, velocity)| rules::translate(position, velocity));
    }
}

/// A world in which each tick moves some entities. They were spawned in turn with the `still` ones.
pub fn movers_among(movers: u32, still: u32) -> World {
    let mut world = new_world(true);
    world.add_system(Move).unwrap();
    for seed in 0..movers {
        world.spawn((Position::new(seed), Velocity::new(seed), Sprite::new(seed)));
        for _ in 0..still / movers {
            world.spawn((Position::new(seed), Sprite::new(seed)));
        }
    }
    world
}
