//! Where things are, and how to find what is near.
//!
//! Lengths are in tiles, and y points down. The land is a grid of plots, each with room for a village.

use ecs_aspects::{Instance, Library, Overrides, Parts};
use ecs_core::prelude::*;
use ecs_core::{Index, Result, Setup};
use glam::{IVec2, Vec2, ivec2, vec2};
use serde::{Deserialize, Serialize};

/// The size of a plot.
pub const PLOT: Vec2 = vec2(44.0, 24.0);
/// The most settlers that found one village.
const FOUNDERS: u32 = 25;
/// The side of a cell of the index. Most searches end within the nine cells around their start.
const CELL: f32 = 6.0;
/// No search goes further, whatever an aspect file says.
const FARTHEST: f32 = 30.0;

/// Where something stands. It is indexed by the cell that it is in.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(save, index(IVec2 = |position| cell_of(position.0)))]
pub struct Position(pub Vec2);

/// The radius of the ground that something takes up. Nothing is built there.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
#[component(save)]
pub struct Footprint(pub f32);

/// The island, whose size follows from the number of settlers that come to it.
#[derive(Resource, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[resource(save)]
pub struct Land {
    settlers: u32,
}

impl Land {
    pub(super) fn new(settlers: u32) -> Self {
        Self { settlers }
    }

    /// The plot of each village, and the number of its founders.
    pub fn villages(self) -> impl Iterator<Item = (IVec2, u32)> {
        let (count, columns) = (self.village_count(), self.plots().x);
        (0..count).map(move |number| {
            let plot = ivec2(number as i32 % columns, number as i32 / columns);
            let founders = self.settlers / count + u32::from(number < self.settlers % count);
            (plot, founders)
        })
    }

    /// Its width and height.
    pub fn size(self) -> Vec2 {
        self.plots().as_vec2() * PLOT
    }

    /// The plot that a point is in.
    pub fn plot_at(point: Vec2) -> IVec2 {
        (point / PLOT).floor().as_ivec2()
    }

    /// The middle of a plot, where its hearth stands.
    pub fn middle_of(plot: IVec2) -> Vec2 {
        (plot.as_vec2() + 0.5) * PLOT
    }

    fn village_count(self) -> u32 {
        self.settlers.div_ceil(FOUNDERS).max(1)
    }

    fn plots(self) -> IVec2 {
        let count = self.village_count();
        let columns = (count - 1).isqrt() + 1;
        ivec2(columns as i32, count.div_ceil(columns) as i32)
    }
}

pub fn types(setup: &mut Setup) -> Result {
    setup.insert_resource(Land::new(0));
    Ok(Library::extend(setup, |it| {
        it.register::<(Position, Footprint)>()
    })?)
}

fn cell_of(point: Vec2) -> IVec2 {
    (point / CELL).floor().as_ivec2()
}

/// All that is in a rectangle, and some of what is around it.
pub fn within(map: &Index<Position>, min: Vec2, max: Vec2) -> impl Iterator<Item = Entity> {
    let (min, max) = (cell_of(min), cell_of(max));
    let cells = (min.y..=max.y).flat_map(move |y| (min.x..=max.x).map(move |x| ivec2(x, y)));
    cells.flat_map(|cell| map.get(cell))
}

/// The nearest entity in `range` that will do, and where it is. `place_of` gives the position of
/// each that will.
pub fn nearest(
    map: &Index<Position>,
    from: Vec2,
    range: f32,
    place_of: impl Fn(Entity) -> Option<Vec2>,
) -> Option<(Entity, Vec2)> {
    let range = range.min(FARTHEST);
    // What is close by spares the search of a wide area.
    let close = (range > 2.0 * CELL).then_some(CELL);
    close.into_iter().chain([range]).find_map(|reach| {
        let (mut found, mut least) = (None, reach * reach);
        within(map, from - reach, from + reach).for_each(|entity| {
            if let Some(at) = place_of(entity)
                && at.distance_squared(from) < least
            {
                (found, least) = (Some((entity, at)), at.distance_squared(from));
            }
        });
        found
    })
}

/// The place of the `rank`th in a crowd around the origin. They lie as the seeds of a sunflower do.
pub fn place_in_crowd(rank: usize) -> Vec2 {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    Vec2::from_angle(rank as f32 * GOLDEN_ANGLE) * (rank as f32 + 1.0).sqrt() * 0.65
}

/// An instance of the named aspect that stands `at` a place. Looking it up each time follows a reload.
pub fn place<'a>(
    library: &'a Library,
    name: &str,
    at: Vec2,
) -> Result<Instance<impl Parts + use<'a>, impl Overrides + use<'a>>> {
    Ok(library.aspect(name)?.instance().replace(Position(at)))
}
