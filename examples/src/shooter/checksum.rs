//! A digest of the simulation, by which two runs can be compared.

use std::fmt::Debug;

use ecs_core::prelude::*;

use super::components::*;
use super::referee::Referee;
use super::resources::{Dice, Helm, Phase, Score, Supplies, Wave};

pub fn of(world: &World) -> u64 {
    let mut digest = Digest {
        world,
        hash: 0xcbf2_9ce4_8422_2325,
    };
    digest.add(world.time().tick).add(world.system::<Referee>());
    // A generator hides its state from `Debug`, but its next number gives it away.
    digest.add(
        world
            .resource::<Dice>()
            .map(|dice| dice.clone().between(0.0, 1.0)),
    );
    digest.resource::<Helm>().resource::<Phase>();
    digest
        .resource::<Score>()
        .resource::<Supplies>()
        .resource::<Wave>();
    digest
        .all::<Position>()
        .all::<Velocity>()
        .all::<Heading>()
        .all::<Drag>();
    digest
        .all::<Age>()
        .all::<Lifetime>()
        .all::<Hitbox>()
        .all::<Health>();
    digest
        .all::<Ship>()
        .all::<Enemy>()
        .all::<Boss>()
        .all::<Hostile>();
    digest
        .all::<Shot>()
        .all::<Homing>()
        .all::<Blast>()
        .all::<Shield>();
    digest
        .all::<Gun>()
        .all::<Cooldown>()
        .all::<Flight>()
        .all::<Mount>();
    digest.all::<Bounty>().all::<Brood>().all::<Prize>();
    for (turret, _) in world.query::<(Entity, &Mount)>().iter() {
        digest.add(world.hierarchy().parent(turret));
    }
    digest.hash
}

/// FNV-1a over `Debug` text, which spells out every field and tells any two numbers apart.
struct Digest<'w> {
    world: &'w World,
    hash: u64,
}

impl Digest<'_> {
    fn add(&mut self, value: impl Debug) -> &mut Self {
        for byte in format!("{value:?}").bytes() {
            self.hash = (self.hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
        self
    }

    fn resource<R: Resource + Debug>(&mut self) -> &mut Self {
        self.add(self.world.resource::<R>())
    }

    fn all<T: Component + Debug>(&mut self) -> &mut Self {
        for row in self.world.query::<(Entity, &T)>().iter() {
            self.add(row);
        }
        self
    }
}
