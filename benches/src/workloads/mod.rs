//! What is measured: the sizes, the seeds, the arithmetic and the checksums.

pub(crate) mod dice;
pub(crate) mod mixed;
pub(crate) mod parts;
pub(crate) mod rules;
mod setup;
pub(crate) mod worlds;

use std::fmt;

use clap::ValueEnum;

pub use setup::Setup;
pub(crate) use worlds::trial;

/// One row of the comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum Workload {
    /// Spawn 10,000 bodies into a new world; a body is a 64-byte matrix and three vectors
    SpawnBatch,
    /// The same, with one call for each
    SpawnSingle,
    /// Add velocity to position in 10,000 bodies
    Iter2,
    /// The same in 1,000,000
    #[value(name = "iter2_1m")]
    Iter2Million,
    /// Scale one float in 26 kinds of 20 entities
    FragIter,
    /// Move what is not frozen among 100,000 entities, after 20 rounds of random changes
    IterChurned,
    /// Add a component to 10,000 entities, then remove it, with a call for each
    AddRemove,
    /// The same with 8 more components, 320 bytes, on each
    AddRemoveWide,
    /// `add_remove` by column, beside the peers' batch calls
    AddRemoveColumn,
    /// `add_remove_wide` by column, beside the peers' batch calls
    AddRemoveWideColumn,
    /// Read one component of 100,000 entities in shuffled order
    RandomGet,
    /// Despawn 10,000 bodies in shuffled order, with a command for each and 64 types in use
    Despawn,
    /// Run three systems that swap components in 40,000 entities of four kinds
    Schedule,
    /// Run a frame of 100 systems that each count in a resource
    EmptySystems,
    /// Run eight queries over 50,000 entities of five kinds, then change 6% of them
    MixedFrame,
    /// The same frame, with 0.6% changing
    CalmFrame,
    /// The same frame over 3,000 entities, with 2% changing
    SmallFrame,
    /// The same frame over 400,000 entities, with 1.5% changing
    LargeFrame,
    /// The eight queries alone
    MixedQueries,
    /// Add and remove a component on 10,000 entities, with a command and a callback for each change
    Reactive,
    /// `reactive` by column, beside the peers' batch calls
    ReactiveColumn,
    /// Copy a world of 10,000 bodies, and restore it
    Snapshot,
}

/// How a workload is sampled.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// Steps in one sample, so that it is long enough for the clock. `None` if each step needs
    /// [preparation](crate::Trial::prepare).
    pub batch: Option<u64>,
    /// Samples that a contender takes in a row, before the next one has its turn.
    pub samples_per_turn: u32,
    /// How samples become one figure.
    pub statistic: Statistic,
}

/// How samples become one figure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Statistic {
    /// For steps that all do the same work, so that any excess is noise.
    Minimum,
    /// For work that is spread unevenly over the steps, such as compaction.
    Mean,
}

impl Workload {
    /// Every workload, in the order of the table.
    pub fn all() -> &'static [Self] {
        Self::value_variants()
    }

    /// Whether it runs the eight queries and then changes entities.
    pub fn is_frame(self) -> bool {
        matches!(
            self,
            Self::MixedFrame | Self::CalmFrame | Self::SmallFrame | Self::LargeFrame
        )
    }

    /// How it is sampled.
    pub fn plan(self) -> Plan {
        let (batch, samples_per_turn) = match self {
            Self::SpawnBatch => (None, 4),
            Self::SpawnSingle => (None, 4),
            Self::Iter2 => (Some(8), 8),
            Self::Iter2Million => (Some(1), 3),
            Self::FragIter => (Some(500), 8),
            Self::IterChurned => (Some(1), 8),
            Self::AddRemove
            | Self::AddRemoveWide
            | Self::AddRemoveColumn
            | Self::AddRemoveWideColumn => (Some(1), 4),
            Self::RandomGet => (Some(1), 4),
            Self::Despawn => (None, 2),
            Self::Schedule => (Some(3), 8),
            Self::EmptySystems => (Some(50), 8),
            Self::MixedFrame | Self::CalmFrame | Self::LargeFrame => (None, 20),
            Self::SmallFrame => (None, 100),
            Self::MixedQueries => (Some(1), 6),
            Self::Reactive | Self::ReactiveColumn => (Some(1), 4),
            Self::Snapshot => (None, 4),
        };
        let statistic = if self.is_frame() {
            Statistic::Mean
        } else {
            Statistic::Minimum
        };
        Plan {
            batch,
            samples_per_turn,
            statistic,
        }
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
