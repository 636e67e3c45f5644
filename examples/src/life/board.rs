//! The cells, packed 64 to a word, and Conway's rule on whole words at once.
//!
//! A board is [`SIDE`] rows, and bit `x % 64` of a row's word `x / 64` is its cell `x`. So a
//! million cells are 128 KB to copy into a snapshot. Opposite edges are joined.

use glam::IVec2;

/// The number of cells along each edge of the board.
pub const SIDE: usize = 1024;
const WORDS: usize = SIDE / 64;

type Row = [u64; WORDS];
const EMPTY: Row = [0; WORDS];

/// One generation's cells, as a view of a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board<Words>(Words);

/// The words of a board on which nothing lives.
pub fn blank() -> Vec<u64> {
    vec![0; SIDE * WORDS]
}

impl<Words: AsRef<[u64]>> Board<Words> {
    /// Refuses a buffer of another length, which an edited save could bring.
    pub(super) fn new(words: Words) -> ecs_core::Result<Self> {
        match words.as_ref().len() {
            len if len == SIDE * WORDS => Ok(Self(words)),
            len => Err(ecs_core::Error::custom(format!(
                "a board has {len} words and needs {}; load a save of this game",
                SIDE * WORDS
            ))),
        }
    }

    /// Whether a cell is alive. Coordinates wrap around.
    pub fn is_alive(&self, cell: IVec2) -> bool {
        let (word, bit) = locate(cell);
        self.0.as_ref()[word] & bit != 0
    }

    /// The number of live cells.
    pub fn population(&self) -> u32 {
        self.0.as_ref().iter().map(|word| word.count_ones()).sum()
    }

    /// The live cells, row by row.
    pub fn live_cells(&self) -> impl Iterator<Item = IVec2> {
        let words = self.0.as_ref().iter().enumerate();
        words
            .filter(|&(_, &word)| word != 0)
            .flat_map(|(index, word)| {
                let bits = (0..64).filter(move |bit| word >> bit & 1 == 1);
                bits.map(move |bit| {
                    IVec2::new((index % WORDS * 64 + bit) as i32, (index / WORDS) as i32)
                })
            })
    }

    fn rows(&self) -> &[Row] {
        self.0.as_ref().as_chunks().0
    }
}

impl Board<&mut Vec<u64>> {
    pub(super) fn set(&mut self, cell: IVec2, alive: bool) {
        let (word, bit) = locate(cell);
        self.0[word] = self.0[word] & !bit | if alive { bit } else { 0 };
    }

    /// Sets all cells, 64 at a time.
    pub(super) fn fill_with(&mut self, word: impl FnMut() -> u64) {
        self.0.fill_with(word);
    }

    /// Moves on by one generation, and leaves the old one in `before`.
    pub(super) fn advance(&mut self, before: &mut Self) {
        std::mem::swap(self.0, before.0);
        let old = before.rows();
        for (y, row) in self.0.as_chunks_mut().0.iter_mut().enumerate() {
            let around = [&old[(y + SIDE - 1) % SIDE], &old[y], &old[(y + 1) % SIDE]];
            *row = if around == [&EMPTY; 3] {
                EMPTY
            } else {
                next_row(around)
            };
        }
    }
}

/// The word that holds a cell, and the cell's bit in it.
fn locate(cell: IVec2) -> (usize, u64) {
    let (x, y) = (cell.x as usize % SIDE, cell.y as usize % SIDE);
    (y * WORDS + x / 64, 1 << (x % 64))
}

/// A cell lives if it has three live neighbours, or has two and is alive already.
fn next_row([above, row, below]: [&Row; 3]) -> Row {
    std::array::from_fn(|x| {
        // Each bit position holds its own cell's count of neighbours, spread over several words.
        let (above_ones, above_twos) = add(west(above, x), above[x], east(above, x));
        let (beside_ones, beside_twos) = add(west(row, x), 0, east(row, x));
        let (below_ones, below_twos) = add(west(below, x), below[x], east(below, x));
        let (ones, carry) = add(above_ones, beside_ones, below_ones);
        let (twos, fours) = add(above_twos, beside_twos, below_twos);
        let two_or_three = (twos ^ carry) & !fours;
        two_or_three & (ones | row[x])
    })
}

/// Adds three bits in each of 64 places, and returns the ones and the twos of the sums.
fn add(a: u64, b: u64, c: u64) -> (u64, u64) {
    (a ^ b ^ c, a & b | c & (a ^ b))
}

/// The western neighbour of each cell in word `x`.
fn west(row: &Row, x: usize) -> u64 {
    row[x] << 1 | row[(x + WORDS - 1) % WORDS] >> 63
}

/// The eastern neighbour of each cell in word `x`.
fn east(row: &Row, x: usize) -> u64 {
    row[x] >> 1 | row[(x + 1) % WORDS] << 63
}
