//! Settlers get hungry, eat at the hearth, and starve if there is nothing.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use ecs_core::{On, Query, Relations, Result, Row, Setup, When};
use serde::{Deserialize, Serialize};

use super::combat::Hit;
use super::jobs::{Done, Eating, Errand, Idle};
use super::land::Position;
use super::schedule::{MEALS, NATURE};
use super::squads::MemberOf;
use super::village::{BelongsTo, Good, Store};
use crate::dice::Dice;

/// The need for food.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Hunger {
    /// The seconds since the last meal.
    pub seconds: u32,
    /// After so many, it is time for the next.
    pub hungry_after: u32,
    /// After so many, each second hurts.
    pub starving_after: u32,
    /// How much food a meal takes. A guard eats twice as much.
    pub meal: u32,
}

impl Hunger {
    /// Whether it is time for a meal.
    pub fn is_hungry(&self) -> bool {
        self.seconds >= self.hungry_after
    }

    fn meal_of(&self, settler: Entity, relations: &Relations) -> u32 {
        let is_guard = relations.target::<MemberOf>(settler).is_some();
        self.meal.saturating_mul(1 + u32::from(is_guard))
    }
}

pub fn types(setup: &mut Setup) -> Result {
    Ok(Library::extend(setup, |it| {
        it.register::<Hunger>()
            .factory("stagger", |dice: &mut Dice| dice.between(0.0, 25.0) as u32)
    })?)
}

pub fn rules(setup: &mut Setup) {
    setup
        .add_system(get_hungry.in_set(NATURE).run_if(When::every(60)))
        .add_system(go_eat.in_set(MEALS))
        .add_system(eat);
}

fn get_hungry(mut settlers: Query<(Entity, &mut Hunger)>, mut commands: Commands) {
    settlers.for_each(|(settler, hunger)| {
        hunger.seconds = hunger.seconds.saturating_add(1);
        if hunger.seconds > hunger.starving_after {
            commands.send_to(
                settler,
                Hit {
                    damage: 1,
                    by: None,
                },
            );
        }
    });
}

fn go_eat(
    idle: Query<(Entity, &Hunger), Idle>,
    hearths: Query<(&Position, &Store)>,
    relations: &Relations,
    dice: &mut Dice,
    mut commands: Commands,
) {
    for (settler, hunger) in idle {
        if hunger.is_hungry()
            && let Some((hearth, store)) = hearths.linked_from::<BelongsTo>(settler).next()
            && store.food >= hunger.meal_of(settler, relations)
        {
            let errand = Errand::new(hearth.0 + dice.direction() * 2.0, 1.5);
            commands.insert(settler, (Eating, errand));
        }
    }
}

fn eat(
    done: On<Done>,
    mut hunger: Row<&mut Hunger, Eating>,
    mut stores: Query<&mut Store>,
    relations: &Relations,
    mut commands: Commands,
) {
    let settler = done.entity();
    for store in stores.linked_from_mut::<BelongsTo>(settler) {
        if store.take(Good::Food, hunger.meal_of(settler, relations)) {
            hunger.seconds = 0;
        }
    }
    commands.insert(settler, Idle);
}
