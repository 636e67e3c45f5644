//! The names of the villages, for whoever looks from afar. Each is a view entity below its hearth, and
//! goes with it.

use ecs_core::prelude::*;
use ecs_core::{Hierarchy, Query, Setup};
use glam::Vec2;

use super::{Camera, MARKS, TEXT, drawing};
use crate::colony::land::Position;
use crate::colony::village::Village;
use crate::shell::{Align, DrawList};

#[derive(Component, Clone, Debug)]
struct Signpost(String);

pub fn plugin(setup: &mut Setup) {
    setup
        .add_system(put_up.in_step(Step::ProcessOut))
        .add_system(drawing(MARKS, draw_signposts).run_if(|camera: &Camera| camera.is_far()));
}

/// A village also counts as changed after a load, which may give its id to another.
fn put_up(
    villages: Query<(Entity, &Village), Changed<Village>>,
    hierarchy: &Hierarchy,
    mut commands: Commands,
) {
    for (hearth, village) in villages {
        for old in hierarchy.view_children(hearth) {
            commands.despawn(old);
        }
        commands.spawn_view((Signpost(village.name.clone()), ChildOf(hearth)));
    }
}

fn draw_signposts(
    signposts: Query<(Entity, &Signpost)>,
    places: Query<&Position>,
    hierarchy: &Hierarchy,
    camera: &Camera,
    list: &mut DrawList,
) {
    for (entity, Signpost(name)) in signposts {
        let hearth = hierarchy.parent(entity).and_then(|it| places.get(it));
        if let Some(hearth) = hearth.filter(|it| camera.shows(it.0)) {
            let at = camera.to_field(hearth.0 + Vec2::Y * 7.0);
            list.text(at, Align::Center, 13.0, TEXT, name);
        }
    }
}
