//! Random numbers that no update of another crate can change.

use serde::{Deserialize, Serialize};

/// Lets each bit of `word` reach all bits of `state`. No two states give the same result.
#[inline(always)]
pub fn mix(state: u64, word: u64) -> u64 {
    let product = (state ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let product = (product ^ product >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    (product ^ product >> 29).wrapping_add(1)
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = mix(self.0, 0);
        (self.0 >> 32) as usize % bound
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    /// A value for a component.
    pub fn value(&mut self) -> u32 {
        self.below(1000) as u32
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Dice for a closure that runs later.
    pub fn fork(&mut self) -> Self {
        Self(self.below(1 << 31) as u64)
    }
}
