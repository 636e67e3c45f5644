//! Buffers: heat spreads through a grid of a million cells, with no entities.

use ecs_core::prelude::*;
use ecs_core::{Buffer, Buffers, Result};

const SIDE: usize = 1000;

#[derive(System)]
#[resource(grids: &mut Buffers<f32>)]
struct Diffuse {
    heat: Buffer<f32>,
    scratch: Buffer<f32>,
}

impl Behavior<Result> for Diffuse {
    fn update(&mut self, cx: &mut Context<Self>) -> Result {
        let [heat, next] = cx.res.grids.get_many_mut([self.heat, self.scratch])?;
        for (cell, new) in (SIDE..heat.len() - SIDE).zip(&mut next[SIDE..]) {
            let around = [cell - SIDE, cell - 1, cell, cell + 1, cell + SIDE];
            *new = around.map(|cell| heat[cell]).iter().sum::<f32>() / 5.0;
        }
        std::mem::swap(heat, next);
        Ok(())
    }
}

fn main() -> Result {
    let center = SIDE * SIDE / 2 + SIDE / 2;
    let mut cells = vec![0.0; SIDE * SIDE];
    cells[center] = 1000.0;

    let mut world = World::new();
    let heat = world.create_buffer(cells);
    let scratch = world.create_buffer(vec![0.0; SIDE * SIDE]);
    world.add_system(Diffuse { heat, scratch })?;
    for _ in 0..3 {
        world.tick()?;
        if let Some(cells) = world.buffer(heat) {
            println!("{:3.0?}", &cells[center - 3..=center + 3]);
        }
    }
    Ok(())
}
