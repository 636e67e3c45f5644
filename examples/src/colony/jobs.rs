//! What everybody is doing.
//!
//! A job is a tag and an [`Errand`]: walk there, and work for a while. Then the worker gets the event
//! [`Done`], which only the listener for that tag hears. It does what the job was for, and makes the
//! worker [`Idle`] or hands out the next job.

use ecs_aspects::Library;
use ecs_core::prelude::*;
use ecs_core::{HasTarget, On, Query, Relation, Result, Row, Setup, Time, Timer};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::land::{Land, Position};
use super::schedule::{ACTING, DUTY, LEISURE};
use super::walking::Legs;
use crate::dice::Dice;

/// Declares the jobs as one exclusive group: taking one ends any other.
macro_rules! jobs {
    ($($(#[$doc:meta])* $job:ident,)*) => {
        type Job = ($($job,)*);
        $(
            $(#[$doc])*
            #[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
            #[component(save, exclusive = Job)]
            pub struct $job;
        )*
    };
}

jobs! {
    /// Waiting to be offered a job, which takes no longer than until the next tick.
    Idle,
    Strolling,
    Gathering,
    /// Bringing a load to the hearth.
    Hauling,
    Eating,
    Sleeping,
    /// Getting wood from the hearth for a building site.
    Fetching,
    Hammering,
    /// On the lookout for enemies. It is the only job with no errand.
    Fighting,
    Fleeing,
}

#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Errand {
    pub place: Vec2,
    /// It runs once the worker is at the place.
    pub work: Timer,
}

impl Errand {
    pub fn new(place: Vec2, seconds: f32) -> Self {
        let work = Timer::seconds(seconds);
        Self { place, work }
    }
}

/// From a worker to a plant or a building site, so that not everybody runs to the same one.
#[derive(Relation, Clone, Copy, Debug, Serialize, Deserialize)]
#[relation(save, one_target)]
pub struct WorksOn;

/// The event for a worker who has finished an errand.
pub struct Done;

pub fn types(setup: &mut Setup) -> Result {
    setup.register::<Errand>().register_relation::<WorksOn>();
    Ok(Library::extend(setup, |it| it.register::<Job>())?)
}

pub fn rules(setup: &mut Setup) {
    setup
        .add_system(let_go.in_set(DUTY))
        .add_system(go_stroll.in_set(LEISURE))
        .add_system(run_errands.in_set(ACTING))
        .add_system(end_stroll);
}

/// Frees what somebody was working on for the others.
fn let_go(
    workers: Query<Entity, (HasTarget<WorksOn>, Or<(Idle, Fighting)>)>,
    mut commands: Commands,
) {
    for worker in workers {
        commands.unlink_targets::<WorksOn>(worker);
    }
}

fn run_errands(
    mut workers: Query<(Entity, &Position, &mut Legs, &mut Errand)>,
    time: Time,
    mut commands: Commands,
) {
    workers.for_each(|(worker, position, legs, errand)| {
        if legs.reach(position.0, errand.place) && errand.work.tick(time) {
            commands.remove::<Errand>(worker);
            commands.send_to(worker, Done);
        }
    });
}

fn go_stroll(idle: Query<(Entity, &Position), Idle>, dice: &mut Dice, mut commands: Commands) {
    for (settler, position) in idle {
        let middle = Land::middle_of(Land::plot_at(position.0));
        let place = middle + dice.direction() * dice.between(3.0, 7.0);
        commands.insert(settler, (Strolling, Errand::new(place, 1.5)));
    }
}

fn end_stroll(done: On<Done>, _: Row<Entity, Strolling>, mut commands: Commands) {
    commands.insert(done.entity(), Idle);
}
