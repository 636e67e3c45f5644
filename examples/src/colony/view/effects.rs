//! Sparks, smoke and floating words. They are view entities, so the simulation never knows of them.

use std::f32::consts::TAU;

use ecs_core::prelude::*;
use ecs_core::{Current, Query, Setup, Time, When};
use glam::{Vec2, vec2};

use super::scene::InSight;
use super::{Camera, EFFECTS, FOOD, GOLD, MUTED, TEXT, WOOD, drawing, scatter};
use crate::colony::building::Building;
use crate::colony::combat::{Health, Hurt};
use crate::colony::gathering::Load;
use crate::colony::jobs::{Errand, Hauling, Sleeping};
use crate::colony::land::Position;
use crate::colony::look::{Figure, Label, Look};
use crate::colony::states::Play;
use crate::colony::village::Good;
use crate::shell::{Align, Color, DrawList};

const SMOKE: Color = Color::hex(0xd8_d8_e0).faded(0.22);

/// Something that drifts and fades. It is a [`Speck`] or a [`Word`].
#[derive(Component, Clone, Copy, Debug)]
struct Particle {
    at: Vec2,
    velocity: Vec2,
    color: Color,
    age: f32,
    lifetime: f32,
}

#[derive(Component, Clone, Copy, Debug)]
struct Speck {
    radius: f32,
    /// What is added to the radius in a second.
    growth: f32,
}

#[derive(Component, Clone, Debug)]
struct Word(String);

impl Particle {
    fn new(at: Vec2, velocity: Vec2, color: Color, lifetime: f32) -> Self {
        Self {
            at,
            velocity,
            color,
            age: 0.0,
            lifetime,
        }
    }

    fn ink(&self) -> Color {
        self.color.faded(2.0 * (1.0 - self.age / self.lifetime))
    }
}

/// Marks comings and goings.
#[derive(System, Debug)]
#[system(step = ProcessOut)]
#[filter(mortals: (&Position, &Look) if Health, exit = burst_apart)]
#[filter(buildings: (&Position, &Label) if Building, enter = celebrate)]
#[filter(haulers: (&Position, &Load, &Errand) if Hauling, exit = count_goods)]
#[filter(particles: Entity if Particle)]
#[resource(camera: &Camera, play: &Current<Play>)]
struct Occasions;

pub fn plugin(setup: &mut Setup) {
    let unpaused = || !When::state(Play::Paused);
    setup
        .add_system(Occasions)
        .add_system(strike_sparks.in_step(Step::ProcessOut))
        .add_system(give_off.in_step(Step::ProcessOut).run_if(unpaused()))
        .add_system(drift.in_step(Step::Transform).run_if(unpaused()))
        .add_system(drawing(EFFECTS, draw_particles));
}

impl Occasions {
    fn is_watched(at: Vec2, cx: &Context<Self>) -> bool {
        cx.res.play.is(Play::Running) && !cx.time.replaying && cx.res.camera.shows_closely(at)
    }

    fn burst_apart(&mut self, entity: Entity, cx: &mut Context<Self>) {
        if let Some((&Position(at), &look)) = cx.pools.mortals().get(entity)
            && Self::is_watched(at, cx)
        {
            burst(&mut cx.commands, at, look.color, 12, cx.time);
        }
    }

    fn celebrate(&mut self, entity: Entity, cx: &mut Context<Self>) {
        let building = cx
            .pools
            .buildings()
            .get(entity)
            .map(|(at, label)| (at.0, label.0.clone()));
        if let Some((at, label)) = building
            && Self::is_watched(at, cx)
        {
            burst(&mut cx.commands, at, GOLD, 18, cx.time);
            say(&mut cx.commands, at - Vec2::Y * 1.5, TEXT, label);
        }
    }

    fn count_goods(&mut self, entity: Entity, cx: &mut Context<Self>) {
        if let Some((&Position(at), &load, &errand)) = cx.pools.haulers().get(entity)
            && errand.work.is_finished()
            && Self::is_watched(at, cx)
        {
            let color = if load.good == Good::Food { FOOD } else { WOOD };
            say(&mut cx.commands, at, color, format!("+{}", load.amount));
        }
    }
}

impl Behavior for Occasions {
    /// What a rewind or a load took away did not die.
    fn on_restored(&mut self, cx: &mut Context<Self>) {
        for particle in cx.pools.particles() {
            cx.commands.despawn(particle);
        }
    }
}

fn burst(commands: &mut Commands, at: Vec2, color: Color, count: u32, time: Time) {
    for number in 0..count {
        let seed = (at.x.to_bits() ^ time.tick as u32).wrapping_add(number * 2);
        let velocity = Vec2::from_angle(scatter(seed) * TAU) * (1.0 + scatter(!seed) * 2.5);
        let (radius, growth) = (0.11, -0.15);
        let particle = Particle::new(at - Vec2::Y * 0.6, velocity, color, 0.5);
        commands.spawn_view((particle, Speck { radius, growth }));
    }
}

fn say(commands: &mut Commands, at: Vec2, color: Color, text: String) {
    let particle = Particle::new(at - Vec2::Y * 1.7, vec2(0.15, -0.9), color, 1.3);
    commands.spawn_view((particle, Word(text)));
}

fn strike_sparks(
    hurt: Query<(&Position, &Hurt), Changed<Hurt>>,
    camera: &Camera,
    time: Time,
    mut commands: Commands,
) {
    for (position, hurt) in hurt {
        // After a rewind or a load, old hits count as changes too.
        if time.tick.saturating_sub(hurt.tick) < 8 && camera.shows_closely(position.0) {
            burst(&mut commands, position.0, GOLD, 3, time);
        }
    }
}

/// Fires and chimneys smoke, and sleepers snore.
fn give_off(
    in_sight: &InSight,
    looks: Query<&Look>,
    sleepers: Query<&Errand, Sleeping>,
    camera: &Camera,
    time: Time,
    mut commands: Commands,
) {
    for &(entity, at) in in_sight.0.iter().filter(|_| !camera.is_far()) {
        let seed = entity.index().wrapping_mul(977) ^ (time.frame_time * 1000.0) as u32;
        let is_due = |per_second: f32| scatter(seed) < per_second * time.delta;
        let vent = match looks.get(entity).map(|it| it.figure) {
            Some(Figure::Hearth) if is_due(7.0) => Some(vec2(0.0, -1.5)),
            Some(Figure::Hut) if is_due(2.5) => Some(vec2(0.64, -1.8)),
            _ => None,
        };
        if let Some(vent) = vent {
            let velocity = vec2(0.15 + scatter(!seed) * 0.35, -0.9);
            let (radius, growth) = (0.12, 0.16);
            let particle = Particle::new(at + vent, velocity, SMOKE, 2.6);
            commands.spawn_view((particle, Speck { radius, growth }));
        }
        if is_due(0.3) && sleepers.get(entity).is_some_and(|it| it.work.elapsed() > 0) {
            say(&mut commands, at, MUTED, "z".into());
        }
    }
}

fn drift(mut particles: Query<(Entity, &mut Particle)>, time: Time, mut commands: Commands) {
    particles.for_each(|(entity, particle)| {
        particle.at += particle.velocity * time.delta;
        particle.age += time.delta;
        if particle.age >= particle.lifetime {
            commands.despawn(entity);
        }
    });
}

fn draw_particles(
    specks: Query<(&Particle, &Speck)>,
    words: Query<(&Particle, &Word)>,
    camera: &Camera,
    list: &mut DrawList,
) {
    for (particle, speck) in specks {
        let radius = (speck.radius + speck.growth * particle.age) * camera.zoom;
        list.disc(
            camera.to_field(particle.at),
            radius,
            particle.ink().faded(0.99),
        );
    }
    for (particle, Word(text)) in words {
        list.text(
            camera.to_field(particle.at),
            Align::Center,
            13.0,
            particle.ink(),
            text,
        );
    }
}
