//! The simulation: edits to the board, and the passing of generations.

use ecs_core::prelude::*;
use ecs_core::{Buffer, Buffers, Result};
use glam::{IVec2, ivec2};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use super::board::{self, Board, SIDE};
use super::patterns::Pattern;

/// The handles of the two boards, whose cells are in the world's buffers.
#[derive(Resource, Clone, Copy, Debug, Serialize, Deserialize)]
#[resource(save)]
pub struct Colony {
    now: Buffer<u64>,
    before: Buffer<u64>,
    /// How many generations have passed since the board was cleared or sown.
    pub generation: u64,
}

impl Colony {
    pub(super) fn new(world: &mut World) -> Self {
        Self {
            now: world.create_buffer(board::blank()),
            before: world.create_buffer(board::blank()),
            generation: 0,
        }
    }

    /// The current generation and the one before it.
    pub fn boards(self, words: &Buffers<u64>) -> Result<[Board<&[u64]>; 2]> {
        let board = |buffer| Board::new(words.get(buffer).unwrap_or_default());
        Ok([board(self.now)?, board(self.before)?])
    }

    fn boards_mut(self, words: &mut Buffers<u64>) -> Result<[Board<&mut Vec<u64>>; 2]> {
        let [now, before] = words.get_many_mut([self.now, self.before])?;
        Ok([Board::new(now)?, Board::new(before)?])
    }
}

/// A change to the board. It is made at the end of the next tick.
#[derive(Input, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[input(save)]
pub enum Edit {
    /// Sets the cells on a straight line.
    Stroke {
        /// The first cell.
        from: IVec2,
        /// The last cell.
        to: IVec2,
        /// Whether they come to life or die.
        alive: bool,
    },
    /// Brings a pattern to life around a cell.
    Stamp(Pattern, IVec2),
    /// Kills every cell.
    Clear,
    /// Fills the board at random.
    Sow,
}

/// Keeps the next tick from bringing a new generation, so that a paused board can be edited.
#[derive(Input, Clone, Copy, Debug, Serialize, Deserialize)]
#[input(save)]
pub struct Hold;

/// The source of all chance.
#[derive(Resource, Clone, Debug, Serialize, Deserialize)]
#[resource(save)]
pub struct Dice(Pcg32);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }
}

/// Brings one generation in each tick.
#[derive(System, Debug)]
#[resource(colony: &mut Colony, words: &mut Buffers<u64>)]
pub struct Evolve;

impl Behavior for Evolve {
    fn update(&mut self, cx: &mut Context<Self>) {
        if !cx.inputs.get::<Hold>().is_empty() {
            return;
        }
        match cx.res.colony.boards_mut(&mut cx.res.words) {
            Ok([mut now, mut before]) => now.advance(&mut before),
            Err(error) => return cx.commands.report(error),
        }
        cx.res.colony.generation += 1;
    }
}

/// Makes the edits, which come from the player as input and from the autopilot as events.
#[derive(System, Debug)]
#[listen(Edit)]
#[resource(colony: &mut Colony, words: &mut Buffers<u64>, dice: &mut Dice)]
pub struct Editor;

impl Behavior for Editor {
    fn update(&mut self, cx: &mut Context<Self>) {
        for &edit in cx.inputs.get::<Edit>() {
            cx.commands.send(edit);
        }
    }
}

impl Listen<Edit> for Editor {
    fn on(&mut self, edit: &Edit, cx: &mut Context<Self>) {
        let [mut now, mut before] = match cx.res.colony.boards_mut(&mut cx.res.words) {
            Ok(boards) => boards,
            Err(error) => return cx.commands.report(error),
        };
        match *edit {
            Edit::Stroke { from, to, alive } => {
                for cell in line(from, to) {
                    now.set(cell, alive);
                    before.set(cell, alive);
                }
            }
            Edit::Stamp(pattern, at) => {
                for cell in pattern.cells() {
                    now.set(at.wrapping_add(cell), true);
                }
            }
            Edit::Clear => now.fill_with(|| 0),
            // One cell in four.
            Edit::Sow => {
                now.fill_with(|| cx.res.dice.0.random::<u64>() & cx.res.dice.0.random::<u64>())
            }
        }
        if matches!(edit, Edit::Clear | Edit::Sow) {
            before.fill_with(|| 0);
            cx.res.colony.generation = 0;
        }
    }
}

/// The cells from one to another, with no gaps on a line of up to twice the board's side.
fn line(from: IVec2, to: IVec2) -> impl Iterator<Item = IVec2> {
    let steps = from.chebyshev_distance(to).clamp(1, 2 * SIDE as u32);
    let (from, to) = (from.as_vec2(), to.as_vec2());
    (0..=steps).map(move |step| {
        let along = step as f32 / steps as f32;
        from.lerp(to, along).round().as_ivec2()
    })
}

/// Stamps a pattern near the middle twice a second, so that the board never settles.
#[derive(System, Debug)]
#[resource(colony: &Colony, dice: &mut Dice)]
pub struct Autopilot;

impl Behavior for Autopilot {
    fn update(&mut self, cx: &mut Context<Self>) {
        if cx.res.colony.generation % 30 == 29 && cx.inputs.get::<Hold>().is_empty() {
            let dice = &mut cx.res.dice.0;
            let pattern = Pattern::ALL[dice.random_range(0..Pattern::ALL.len())];
            let offset = ivec2(dice.random_range(-200..200), dice.random_range(-120..120));
            cx.commands
                .send(Edit::Stamp(pattern, offset + SIDE as i32 / 2));
        }
    }
}
