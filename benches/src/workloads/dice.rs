use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

/// The same random numbers for every contender.
pub struct Dice(Pcg32);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Pcg32::seed_from_u64(seed))
    }

    pub fn below(&mut self, bound: usize) -> usize {
        ((u64::from(self.0.next_u32()) * bound as u64) >> 32) as usize
    }

    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    /// A seed for [`Value::new`](crate::components::Value::new).
    pub fn seed(&mut self) -> u32 {
        self.0.next_u32() >> 8
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}
