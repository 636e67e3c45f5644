//! Well-known arrangements of cells.

use glam::{IVec2, ivec2};
use serde::{Deserialize, Serialize};

/// Something to stamp on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pattern {
    /// Travels down and to the right, one cell in four generations.
    Glider,
    /// Five cells that take 1,103 generations to settle.
    RPentomino,
    /// Seven cells that take 5,206.
    Acorn,
    /// Gosper's gun, which sends out a glider every 30 generations.
    GliderGun,
}

impl Pattern {
    pub(super) const ALL: [Self; 4] =
        [Self::Glider, Self::RPentomino, Self::Acorn, Self::GliderGun];

    /// Its live cells, counted from its middle.
    pub fn cells(self) -> impl Iterator<Item = IVec2> {
        let rows = self.picture();
        let middle = ivec2(rows[0].len() as i32, rows.len() as i32) / 2;
        (0..).zip(rows).flat_map(move |(y, row)| {
            let live = (0..).zip(row.chars()).filter(|&(_, cell)| cell == '#');
            live.map(move |(x, _)| ivec2(x, y) - middle)
        })
    }

    #[rustfmt::skip]
    fn picture(self) -> &'static [&'static str] {
        match self {
            Self::Glider => &[
                ".#.",
                "..#",
                "###",
            ],
            Self::RPentomino => &[
                ".##",
                "##.",
                ".#.",
            ],
            Self::Acorn => &[
                ".#.....",
                "...#...",
                "##..###",
            ],
            Self::GliderGun => &[
                "........................#...........",
                "......................#.#...........",
                "............##......##............##",
                "...........#...#....##............##",
                "##........#.....#...##..............",
                "##........#...#.##....#.#...........",
                "..........#.....#.......#...........",
                "...........#...#....................",
                "............##......................",
            ],
        }
    }
}
