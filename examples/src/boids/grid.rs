//! Finds the birds near a point, without a look at all the others.

use ecs_core::prelude::*;
use glam::{UVec2, Vec2};

use super::components::{Flocking, Hunter, Position, Species, Velocity};
use super::resources::Sky;

/// How far a bird sees its flock.
pub const SIGHT: f32 = 20.0;
/// How far away it notices a hawk.
pub const ALARM: f32 = 64.0;

/// A copy of what others can see of a bird. They read this while the bird itself is written.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub entity: Entity,
    pub position: Vec2,
    pub velocity: Vec2,
    pub species: Species,
}

/// Where everyone is. Each tick fills it before it is read, so snapshots can leave it out.
#[derive(Resource, Debug, Default)]
#[resource(transient)]
pub struct Grids {
    pub prey: Grid,
    pub hawks: Grid,
}

/// Birds sorted into square cells, row by row, so that cells side by side are one slice.
#[derive(Debug, Default)]
pub struct Grid {
    cell_size: f32,
    last_cell: UVec2,
    /// Where each cell begins in `birds`, and where the last one ends.
    starts: Vec<usize>,
    birds: Vec<Sighting>,
}

impl Grid {
    /// Bounds the memory, whatever size the sky is given.
    const MAX_SIDE: u32 = 1024;

    /// A counting sort. The order in a cell follows from that of `birds`, so sums over neighbours
    /// round alike in every run.
    fn fill(&mut self, sky: Sky, cell_size: f32, birds: &[Sighting]) {
        self.cell_size = cell_size;
        let last_cell = (sky.size() / cell_size).as_uvec2();
        self.last_cell = last_cell.min(UVec2::splat(Self::MAX_SIDE));
        self.starts.clear();
        self.starts.resize(self.index(self.last_cell) + 2, 0);
        for bird in birds {
            let cell = self.index(self.cell(bird.position));
            self.starts[cell] += 1;
        }

        // Each entry becomes the end of its cell, and moves to the start as the cell is filled.
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        birds.clone_into(&mut self.birds);
        for bird in birds {
            let cell = self.index(self.cell(bird.position));
            self.starts[cell] -= 1;
            self.birds[self.starts[cell]] = *bird;
        }
    }

    /// All birds within `reach` of `point` and some beyond, as one slice for each row of cells.
    pub fn around(&self, point: Vec2, reach: f32) -> impl Iterator<Item = &[Sighting]> + Clone {
        let (min, max) = (self.cell(point - reach), self.cell(point + reach));
        (min.y..max.y + 1).map(move |row| {
            let (first, last) = (self.index(min.with_y(row)), self.index(max.with_y(row)));
            &self.birds[self.starts[first]..self.starts[last + 1]]
        })
    }

    /// The bird closest to `point`, if there is one within `reach`.
    pub fn nearest(&self, point: Vec2, reach: f32) -> Option<&Sighting> {
        self.around(point, reach)
            .flatten()
            .map(|bird| (bird, bird.position.distance_squared(point)))
            .filter(|&(_, squared)| squared <= reach * reach)
            .min_by(|(_, a), (_, b)| a.total_cmp(b))
            .map(|(bird, _)| bird)
    }

    /// A point outside the sky belongs to the nearest cell.
    fn cell(&self, point: Vec2) -> UVec2 {
        let cell = (point / self.cell_size).as_uvec2();
        cell.min(self.last_cell)
    }

    fn index(&self, cell: UVec2) -> usize {
        (cell.y * (self.last_cell.x + 1) + cell.x) as usize
    }
}

/// Fills the grids.
#[derive(System, Debug, Default)]
#[system(transient)]
#[filter(prey: (Entity, &Position, &Velocity, &Species) if Flocking)]
#[filter(hawks: (Entity, &Position, &Velocity, &Species) if Hunter)]
#[resource(sky: &Sky, grids: &mut Grids)]
pub struct Survey {
    /// Kept for its memory.
    seen: Vec<Sighting>,
}

impl Behavior for Survey {
    fn update(&mut self, cx: &mut Context<Self>) {
        self.seen.clear();
        self.seen.extend(cx.pools.prey().iter().map(sighting));
        cx.res.grids.prey.fill(*cx.res.sky, SIGHT, &self.seen);

        self.seen.clear();
        self.seen.extend(cx.pools.hawks().iter().map(sighting));
        cx.res.grids.hawks.fill(*cx.res.sky, ALARM, &self.seen);
    }
}

fn sighting(
    (entity, position, velocity, &species): (Entity, &Position, &Velocity, &Species),
) -> Sighting {
    Sighting {
        entity,
        position: position.0,
        velocity: velocity.0,
        species,
    }
}
