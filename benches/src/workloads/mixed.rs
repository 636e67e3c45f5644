//! The entities of the mixed frame, and the script that changes them.

use super::dice::Dice;
use crate::components::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Scenery,
    Particle,
    Projectile,
    Npc,
    Building,
}

/// A value for every component. [`with_components`] picks those that the actor has.
#[derive(Clone, Copy, Debug)]
pub struct Actor {
    pub kind: Kind,
    pub is_stunned: bool,
    pub position: Position,
    pub velocity: Velocity,
    pub acceleration: Acceleration,
    pub sprite: Sprite,
    pub collider: Collider,
    pub team: Team,
    pub health: Health,
    pub regen: Regen,
    pub brain: Brain,
    pub stunned: Stunned,
}

/// Calls a macro with the names of the fields that an actor has as components.
macro_rules! with_components {
    ($actor:ident, $call:ident) => {{
        use $crate::workloads::mixed::Kind;
        match $actor.kind {
            Kind::Scenery => with_components!($actor, $call: position sprite collider),
            Kind::Particle => with_components!($actor, $call: position velocity acceleration sprite),
            Kind::Projectile => with_components!($actor, $call: position velocity collider team),
            Kind::Npc => with_components!(
                $actor, $call: position velocity health regen collider sprite team brain
            ),
            Kind::Building => with_components!(
                $actor, $call: position health regen collider sprite team
            ),
        }
    }};
    ($actor:ident, $call:ident: $($field:ident)*) => {
        if $actor.is_stunned { $call!($($field)* stunned) } else { $call!($($field)*) }
    };
}
pub(crate) use with_components;

/// What one frame changes after its queries. The script knows an entity by its *seat*, and names no
/// seat twice in a frame, except to fill one that it empties.
#[derive(Debug, Default)]
pub struct Changes {
    pub despawn: Vec<usize>,
    pub spawn: Vec<(usize, Actor)>,
    pub stun: Vec<usize>,
    pub recover: Vec<usize>,
}

/// What a contender needs for a frame.
#[derive(Debug)]
pub struct Scene<Id> {
    /// The entity in each seat.
    pub seats: Vec<Id>,
    pub changes: Changes,
}

impl<Id> Default for Scene<Id> {
    fn default() -> Self {
        Self {
            seats: Vec::new(),
            changes: Changes::default(),
        }
    }
}

/// Records who sits in a seat. New seats come in ascending order.
#[inline(always)]
pub fn sit<Id>(seats: &mut Vec<Id>, seat: usize, id: Id) {
    match seats.get_mut(seat) {
        Some(occupant) => *occupant = id,
        None => seats.push(id),
    }
}

/// The size of a frame.
#[derive(Clone, Copy, Debug)]
pub struct Crowd {
    pub actors: usize,
    /// Actors that each frame replaces. It stuns twice as many, and lets twice as many recover.
    pub replaced: usize,
    pub seed: u64,
}

pub(crate) struct Script {
    replaced: usize,
    dice: Dice,
    stunned: Vec<usize>,
    awake: Vec<usize>,
}

impl Script {
    /// The script, and the changes that fill an empty world.
    pub fn new(crowd: Crowd) -> (Self, Changes) {
        let mut script = Self {
            replaced: crowd.replaced,
            dice: Dice::new(crowd.seed),
            stunned: Vec::new(),
            awake: Vec::new(),
        };
        let mut changes = Changes::default();
        for seat in 0..crowd.actors {
            let is_stunned = script.dice.percent(10);
            changes.spawn.push((seat, script.actor(is_stunned)));
            script.seats(is_stunned).push(seat);
        }
        (script, changes)
    }

    /// Writes the next frame. A new actor is stunned if the one in its seat was, so a tenth stay so.
    pub fn next_frame(&mut self, changes: &mut Changes) {
        changes.despawn.clear();
        changes.spawn.clear();
        for _ in 0..self.replaced {
            let is_stunned = self.dice.percent(10);
            let seat = self.draw(is_stunned);
            changes.despawn.push(seat);
            changes.spawn.push((seat, self.actor(is_stunned)));
        }
        changes.stun.clear();
        changes
            .stun
            .extend((0..2 * self.replaced).map(|_| self.draw(false)));
        changes.recover.clear();
        changes
            .recover
            .extend((0..2 * self.replaced).map(|_| self.draw(true)));

        for (seat, actor) in &changes.spawn {
            self.seats(actor.is_stunned).push(*seat);
        }
        self.stunned.extend(&changes.stun);
        self.awake.extend(&changes.recover);
    }

    fn seats(&mut self, stunned: bool) -> &mut Vec<usize> {
        if stunned {
            &mut self.stunned
        } else {
            &mut self.awake
        }
    }

    fn draw(&mut self, stunned: bool) -> usize {
        let count = self.seats(stunned).len();
        let drawn = self.dice.below(count);
        self.seats(stunned).swap_remove(drawn)
    }

    fn actor(&mut self, is_stunned: bool) -> Actor {
        let dice = &mut self.dice;
        Actor {
            kind: match dice.below(100) {
                0..30 => Kind::Scenery,
                30..55 => Kind::Particle,
                55..70 => Kind::Projectile,
                70..90 => Kind::Npc,
                _ => Kind::Building,
            },
            is_stunned,
            position: Value::new(dice.seed()),
            velocity: Value::new(dice.seed()),
            acceleration: Value::new(dice.seed()),
            sprite: Value::new(dice.seed()),
            collider: Value::new(dice.seed()),
            team: Value::new(dice.seed()),
            health: Value::new(dice.seed()),
            regen: Value::new(dice.seed()),
            brain: Value::new(dice.seed()),
            stunned: Stunned,
        }
    }
}
