//! Benchmarks of `ecs-core`, alone and beside other libraries.
//!
//! A [`Workload`] is defined once, with its sizes, its random operations and its checksum. A
//! [`Contender`] supplies only the part that is timed, in its own fastest idiom. Together they make
//! a [`Trial`], which the criterion suite and [`measure`] run.

#![forbid(unsafe_code)]

mod charts;
mod components;
mod contenders;
mod measure;
mod report;
pub mod scaling;
pub mod schedule;
pub mod state;
mod trial;
mod workloads;

pub use charts::{bar_chart, line_chart};
pub use contenders::ours::new_world;
pub use contenders::{CONTENDERS, Contender, Role};
pub use measure::{Mismatch, Row, measure, thread_time};
pub use report::{json, table};
pub use trial::Trial;
pub use workloads::{Plan, Setup, Statistic, Workload};
