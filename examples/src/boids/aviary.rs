//! The species, as layers of aspects. Each says only what is different about it.
//!
//! ```text
//! bird -+- songbird -+- starling
//!       |            +- swift
//!       |            +- finch --- bullfinch
//!       +- hawk
//! ```

use ecs_aspects::{Aspect, Result, field};
use ecs_core::prelude::*;

use super::components::{Flocking, Hunter, Plumage, Position, Species, Velocity, Wings};
use super::resources::Dice;
use crate::shell::Color;

/// The aspect of each species. It never changes, so snapshots and saves can leave it out.
#[derive(Resource, Clone, Debug)]
#[resource(transient)]
pub struct Aviary {
    starling: Aspect,
    swift: Aspect,
    finch: Aspect,
    bullfinch: Aspect,
    hawk: Aspect,
}

impl Aviary {
    pub(super) fn new() -> Result<Self> {
        let bird = Aspect::builder("bird")
            .with_default::<Position>()
            .with_factory(|dice: &mut Dice| Velocity(dice.direction() * 60.0))
            .with(Wings {
                cruise: 70.0,
                agility: 420.0,
            })
            .with(Plumage {
                color: Color::WHITE,
                length: 9.0,
            })
            .build()?;
        let songbird = bird
            .extend("songbird")
            .with(Flocking {
                cohesion: 7.0,
                alignment: 5.0,
                separation: 500.0,
                fear: 900.0,
            })
            .build()?;

        let starling = songbird
            .extend("starling")
            .with(Species::Starling)
            .set_with(field!(Wings.cruise), about(75.0))
            .set(field!(Plumage.color), Color::hex(0x4d_d8_ff))
            .build()?;
        let swift = songbird
            .extend("swift")
            .with(Species::Swift)
            .set_with(field!(Wings.cruise), about(105.0))
            .set(field!(Flocking.alignment), 8.0)
            .set(field!(Flocking.separation), 700.0)
            .set(field!(Plumage.color), Color::hex(0xb0_8c_ff))
            .set(field!(Plumage.length), 12.0)
            .build()?;
        let finch = songbird
            .extend("finch")
            .with(Species::Finch)
            .set_with(field!(Wings.cruise), about(55.0))
            .set(field!(Flocking.cohesion), 12.0)
            .set(field!(Plumage.color), Color::hex(0xff_d7_5c))
            .set(field!(Plumage.length), 7.5)
            .build()?;
        let bullfinch = finch
            .extend("bullfinch")
            .replace(Species::Bullfinch)
            .set(field!(Flocking.fear), 350.0)
            .set(field!(Plumage.color), Color::hex(0x62_f5_a8))
            .build()?;

        let hawk = bird
            .extend("hawk")
            .with(Species::Hawk)
            .with_factory(|dice: &mut Dice| Hunter {
                sated_for: dice.between(0.0, 3.0),
            })
            .set(field!(Wings.cruise), 115.0)
            .set(field!(Wings.agility), 300.0)
            .set(field!(Plumage.color), Color::hex(0xff_4d_6a))
            .set(field!(Plumage.length), 22.0)
            .build()?;

        Ok(Self {
            starling,
            swift,
            finch,
            bullfinch,
            hawk,
        })
    }

    /// The aspect from which to spawn a bird of this species.
    pub fn aspect(&self, species: Species) -> &Aspect {
        match species {
            Species::Starling => &self.starling,
            Species::Swift => &self.swift,
            Species::Finch => &self.finch,
            Species::Bullfinch => &self.bullfinch,
            Species::Hawk => &self.hawk,
        }
    }
}

/// A factory that gives each bird its own value, so that a flock never sets into a lattice.
fn about(value: f32) -> impl Fn(&mut Dice) -> f32 {
    move |dice| value * dice.between(0.85, 1.15)
}
