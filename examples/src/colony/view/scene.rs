//! Draws what stands on the land, from the back to the front.

use ecs_core::prelude::*;
use ecs_core::{Current, Query, Relations, Setup, Time};
use ecs_net::Interpolated;
use glam::{Vec2, vec2};

use super::figures::{self, Pose};
use super::light::{FIRELIGHT, Light};
use super::pen::Pen;
use super::{BAD, Camera, GOOD, PANEL, SCENE, TEXT, drawing, scatter};
use crate::colony::building::Site;
use crate::colony::combat::{Attacks, Health, Hurt, Weapon};
use crate::colony::gathering::{Load, Source};
use crate::colony::jobs::{Errand, Gathering, Hammering};
use crate::colony::land::{self, Position};
use crate::colony::look::{Figure, Look};
use crate::colony::states::Play;
use crate::colony::village::Owns;
use crate::colony::walking::Legs;
use crate::shell::{Color, DrawList};

/// A weapon with more reach than this shoots.
const ARMS_LENGTH: f32 = 3.0;
/// How much larger than the rest creatures are drawn.
const STATURE: f32 = 1.15;

/// The entities that the camera shows, from the back to the front, and where they are in this frame.
#[derive(Resource, Debug, Default)]
#[resource(transient)]
pub struct InSight(pub Vec<(Entity, Vec2)>);

pub fn plugin(setup: &mut Setup) {
    let is_far = |camera: &Camera| camera.is_far();
    let is_near = |camera: &Camera| !camera.is_far();
    setup
        .insert_resource(InSight::default())
        .add_system(cull.in_step(Step::Transform))
        .add_system(
            drawing(SCENE, draw_lights)
                .before(draw_dots)
                .before(draw_figures),
        )
        .add_system(drawing(SCENE, draw_dots).run_if(is_far))
        .add_system(drawing(SCENE, draw_figures).run_if(is_near))
        .add_system(drawing(SCENE, draw_arrows).after(draw_figures))
        .add_system(
            drawing(SCENE, draw_health)
                .after(draw_figures)
                .run_if(is_near),
        );
}

type Place<'a> = (
    &'a Position,
    Option<&'a Legs>,
    Option<&'a Interpolated<Position>>,
);

fn cull(
    in_sight: &mut InSight,
    places: Query<&Position>,
    things: Query<Place, Look>,
    looks: Query<&Look>,
    camera: &Camera,
    play: &Current<Play>,
    time: Time,
) {
    // A frame between two ticks shows a part of the latest step.
    let ahead = if play.is(Play::Running) {
        1.0 - time.alpha
    } else {
        0.0
    };
    let ((min, max), map) = (camera.bounds(), places.index());
    in_sight.0.clear();
    in_sight
        .0
        .extend(land::within(&map, min, max).filter_map(|entity| {
            let (position, legs, from_server) = things.get(entity)?;
            let own = || position.0 - legs.map_or(Vec2::ZERO, |it| it.step) * ahead;
            Some((entity, from_server.map_or_else(own, |it| it.0)))
        }));
    in_sight.0.sort_by_cached_key(|&(entity, at)| {
        let layer = match looks.get(entity).map(|it| it.figure) {
            Some(Figure::Farm) => 0,
            // No tree may hide where the raiders will come from.
            Some(Figure::Tent) => 2,
            _ => 1,
        };
        (layer, (at.y * 64.0) as i32)
    });
}

fn draw_lights(
    in_sight: &InSight,
    looks: Query<&Look>,
    camera: &Camera,
    light: &Light,
    list: &mut DrawList,
) {
    const FIRE: Color = Color::hex(0xff_8c_3a);
    for &(entity, at) in &in_sight.0 {
        let (radius, by_day) = match looks.get(entity).map(|it| it.figure) {
            Some(Figure::Hearth) => (FIRELIGHT * 1.5, 0.15),
            Some(Figure::Hut | Figure::Tower | Figure::Tent) => (3.5, 0.0),
            _ => continue,
        };
        let color = FIRE.faded(light.darkness.max(by_day) * 0.6);
        list.light(camera.to_field(at), radius * camera.zoom, color);
    }
}

fn draw_dots(
    in_sight: &InSight,
    looks: Query<&Look>,
    camera: &Camera,
    light: &Light,
    list: &mut DrawList,
) {
    for &(entity, at) in &in_sight.0 {
        let Some(look) = looks.get(entity) else {
            continue;
        };
        let radius = match look.figure {
            Figure::Hearth | Figure::Hut | Figure::Farm | Figure::Tower | Figure::Tent => 1.0,
            Figure::Pine | Figure::Oak => 0.7,
            _ => 0.4 * look.size,
        };
        let (center, radius) = (camera.to_field(at), radius * camera.zoom);
        list.rect(
            center - radius,
            center + radius,
            look.color.under(light.shade_at(at)),
        );
        list.entity(entity, center, radius);
    }
}

type Body<'a> = (
    &'a Look,
    Option<&'a Legs>,
    Option<&'a Hurt>,
    Option<&'a Load>,
);

fn draw_figures(
    in_sight: &InSight,
    bodies: Query<Body>,
    stocks: Query<(Option<&Source>, Option<&Site>), Look>,
    toils: Query<&Errand, Or<(Gathering, Hammering)>>,
    items: Query<(&Look, Option<&Weapon>), Not<Position>>,
    camera: &Camera,
    light: &Light,
    play: &Current<Play>,
    time: Time,
    list: &mut DrawList,
) {
    for &(entity, at) in &in_sight.0 {
        let Some((look, legs, hurt, load)) = bodies.get(entity) else {
            continue;
        };
        let pose = Pose {
            clock: (time.frame_time % 3600.0) as f32 + scatter(entity.index()) * 10.0,
            is_walking: play.is(Play::Running) && legs.is_some_and(|it| it.step != Vec2::ZERO),
            fullness: stocks.get(entity).map_or(1.0, fullness),
        };
        let size = look.size * if legs.is_some() { STATURE } else { 1.0 } * camera.zoom;
        list.entity(
            entity,
            camera.to_field(at) - Vec2::Y * size * 0.5,
            size * 0.7,
        );

        let mut pen = Pen::new(list, camera.to_field(at), size);
        // At night the player must still tell friend from foe.
        pen.shade = light
            .shade_at(at)
            .faded(if legs.is_some() { 0.3 } else { 1.0 });
        if hurt.is_some_and(|it| (it.tick..it.tick.saturating_add(4)).contains(&time.tick)) {
            pen.shade = Color::WHITE.faded(0.7);
        }
        if legs.is_some_and(|it| it.faces_left) {
            pen.face_left();
        }
        // Whoever works bows to it, twice a second.
        let toil = toils.get(entity).map_or(0, |it| it.work.elapsed());
        pen.shift((lunge((toil % 30) as f32 / 30.0) * 0.18, 0.0));
        // The latest thing that they got is the one in their hand.
        let item = items
            .linked_from::<Owns>(entity)
            .last()
            .filter(|_| legs.is_some());
        let melee = item
            .and_then(|(_, weapon)| weapon)
            .filter(|it| it.reach <= ARMS_LENGTH);
        pen.shift((
            melee.map_or(0.0, |it| lunge(it.swing.fraction(time))) * 0.35,
            0.0,
        ));

        if let Some((item, _)) = item {
            figures::draw(&mut pen, item, pose);
        }
        figures::draw(&mut pen, look, pose);
        if let Some(load) = load {
            figures::load(&mut pen, load.good);
        }
    }
}

fn fullness(stock: (Option<&Source>, Option<&Site>)) -> f32 {
    match stock {
        (Some(source), _) => source.left() as f32 / source.most.max(1) as f32,
        (_, Some(site)) => 1.0 - site.missing as f32 / site.cost.max(1) as f32,
        _ => 1.0,
    }
}

/// From 0 to 1, in the last quarter of a swing.
fn lunge(swing: f32) -> f32 {
    (swing * 4.0 - 3.0).max(0.0)
}

/// An arrow is only a picture of its bow's timer: it arrives when that finishes.
fn draw_arrows(
    in_sight: &InSight,
    weapons: Query<&Weapon>,
    walkers: Query<&Legs>,
    places: Query<&Position>,
    relations: &Relations,
    camera: &Camera,
    time: Time,
    list: &mut DrawList,
) {
    for &(shooter, at) in &in_sight.0 {
        if let Some(enemy) = relations
            .target::<Attacks>(shooter)
            .and_then(|it| places.get(it))
            && let Some(weapon) = weapons.linked_from::<Owns>(shooter).next()
            && weapon.reach > ARMS_LENGTH
            && let flown @ 0.01.. = lunge(weapon.swing.fraction(time))
        {
            let height = if walkers.contains(shooter) { 0.7 } else { 2.0 };
            let (from, to) = (at - Vec2::Y * height, enemy.0 - Vec2::Y * 0.6);
            let tip = from.lerp(to, flown);
            let tail = tip - (to - from).normalize_or_zero() * 0.7;
            list.line(
                camera.to_field(tail),
                camera.to_field(tip),
                camera.zoom * 0.08,
                TEXT,
            );
        }
    }
}

fn draw_health(
    in_sight: &InSight,
    bodies: Query<(&Health, &Look, &Hurt)>,
    camera: &Camera,
    time: Time,
    list: &mut DrawList,
) {
    /// For how many ticks after a hit the bar shows.
    const SHOWN: u64 = 240;
    for &(entity, at) in &in_sight.0 {
        if let Some((health, look, hurt)) = bodies.get(entity)
            && time.tick.saturating_sub(hurt.tick) < SHOWN
        {
            let share = health.left() as f32 / health.most.max(1) as f32;
            let width = look.size * camera.zoom;
            let left = camera.to_field(at + vec2(0.0, 0.45)) - Vec2::X * width / 2.0;
            let color = if share > 0.4 { GOOD } else { BAD };
            list.line(left, left + Vec2::X * width, 3.5, PANEL);
            list.line(left, left + Vec2::X * width * share, 2.0, color);
        }
    }
}
