//! Shows on the land what the player has selected.

use std::iter::repeat;

use ecs_core::prelude::*;
use ecs_core::{Query, Relation, Relations, Setup};
use glam::Vec2;

use super::input::{self, Selection};
use super::pen::Pen;
use super::{BAD, Camera, GOLD, GOOD, MARKS, TEXT, drawing, figures};
use crate::colony::building::{self, Blueprint};
use crate::colony::combat::Attacks;
use crate::colony::jobs::WorksOn;
use crate::colony::land::{Footprint, Land, Position};
use crate::colony::look::{Figure, Look};
use crate::colony::orders::{middle_of, tile_at};
use crate::colony::squads::MemberOf;
use crate::colony::village::Owns;
use crate::shell::{Controls, DrawList};

pub fn plugin(setup: &mut Setup) {
    setup
        .add_system(drawing(MARKS, draw_ties))
        .add_system(drawing(MARKS, draw_blueprint));
}

/// Rings the selected entity, and draws a line for each of its links.
fn draw_ties(
    selection: &Selection,
    places: Query<&Position>,
    relations: &Relations,
    camera: &Camera,
    list: &mut DrawList,
) {
    let place_of = |entity| Some(camera.to_field(places.get(entity)?.0));
    let Selection::Entity(entity) = *selection else {
        return;
    };
    let Some(from) = place_of(entity) else {
        return;
    };
    list.ring(
        from - Vec2::Y * camera.zoom * 0.5,
        camera.zoom * 1.2,
        1.5,
        TEXT,
    );
    let ties = (linked::<Owns>(relations, entity).zip(repeat(GOLD)))
        .chain(linked::<WorksOn>(relations, entity).zip(repeat(GOOD)))
        .chain(linked::<MemberOf>(relations, entity).zip(repeat(TEXT)))
        .chain(linked::<Attacks>(relations, entity).zip(repeat(BAD)));
    for (to, color) in ties.filter_map(|(other, color)| Some((place_of(other)?, color))) {
        list.line(from, to, 1.2, color.faded(0.6));
    }
}

fn linked<R: Relation>(relations: &Relations, entity: Entity) -> impl Iterator<Item = Entity> {
    (relations.targets::<R>(entity)).chain(relations.sources::<R>(entity))
}

fn draw_blueprint(
    selection: &Selection,
    controls: &Controls,
    grounds: Query<(&Position, &Footprint)>,
    places: Query<&Position>,
    land: &Land,
    camera: &Camera,
    list: &mut DrawList,
) {
    let Selection::Blueprint(blueprint) = *selection else {
        return;
    };
    let at = middle_of(tile_at(input::aim(controls, camera)));
    let ground_of = |it| grounds.get(it).map(|(&at, &size)| (at, size));
    let fits = at == at.clamp(Vec2::ZERO, land.size())
        && building::has_room(&places.index(), at, ground_of);
    let color = if fits { GOOD } else { BAD };
    let figure = match blueprint {
        Blueprint::Hut => Figure::Hut,
        Blueprint::Farm => Figure::Farm,
        Blueprint::Tower => Figure::Tower,
    };
    list.ring(
        camera.to_field(at),
        building::ROOM * camera.zoom,
        1.5,
        color,
    );
    let mut pen = Pen::new(list, camera.to_field(at), camera.zoom);
    (pen.shade, pen.opacity) = (color.faded(0.5), 0.7);
    let size = 1.0;
    figures::draw(
        &mut pen,
        &Look {
            figure,
            color,
            size,
        },
        figures::Pose::STILL,
    );
}
