//! A workload, with the sizes and the seed for one run of it.

use std::fmt;

use super::Workload;
use super::mixed::Crowd;

/// A workload, and what may vary from one run of it to the next.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// What is timed.
    pub workload: Workload,
    /// The entities in a frame, if not the workload's own number.
    pub entities: Option<u32>,
    /// The percentage of entities that change in a frame, if not the workload's own.
    pub changing: Option<f64>,
    /// Decides every random choice.
    pub seed: u64,
}

impl Setup {
    /// The seed of the published figures.
    pub const SEED: u64 = 2024;

    /// With fewer entities, a frame could run out of stunned ones to recover.
    pub const FEWEST_ENTITIES: u32 = 1_000;

    /// The same frame with ever more of its entities changing, from none to a tenth.
    pub fn sweep(self) -> [Self; 8] {
        [0.0, 0.6, 1.2, 2.0, 4.0, 6.0, 8.0, 10.0].map(|percent| Self {
            changing: Some(percent),
            ..self
        })
    }

    /// The size of a frame.
    pub(crate) fn crowd(self) -> Crowd {
        let (actors, replaced) = match self.workload {
            Workload::CalmFrame => (50_000, 50),
            Workload::SmallFrame => (3_000, 10),
            Workload::LargeFrame => (400_000, 1_000),
            _ => (50_000, 500),
        };
        // For each entity replaced, one goes, one comes, two are stunned and two recover.
        let share = match self.changing {
            Some(percent) => percent / 100.0 / 6.0,
            None => f64::from(replaced) / f64::from(actors),
        };
        let actors = self.entities.unwrap_or(actors);
        Crowd {
            actors: actors as usize,
            replaced: (share * f64::from(actors)).round() as usize,
            seed: self.seed,
        }
    }
}

impl From<Workload> for Setup {
    fn from(workload: Workload) -> Self {
        Self {
            workload,
            entities: None,
            changing: None,
            seed: Self::SEED,
        }
    }
}

impl fmt::Display for Setup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.changing {
            Some(percent) => write!(f, "{percent}%"),
            None => self.workload.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sweep_passes_through_the_calm_and_the_mixed_frame() {
        let sweep = Setup::from(Workload::MixedFrame).sweep();
        let replaced = sweep.map(|setup| setup.crowd().replaced);
        assert_eq!(replaced, [0, 50, 100, 167, 333, 500, 667, 833]);
    }

    #[test]
    fn another_size_keeps_the_share_that_changes() {
        let mut setup = Setup::from(Workload::CalmFrame);
        assert_eq!((setup.crowd().actors, setup.crowd().replaced), (50_000, 50));
        setup.entities = Some(20_000);
        assert_eq!((setup.crowd().actors, setup.crowd().replaced), (20_000, 20));
    }
}
