//! Runs the library at its largest and for a long time, and checks the results. It times nothing;
//! it is a bench target so that `cargo test` does not build its thousand types.
//!
//! ```text
//! cargo bench --package ecs-core --bench soak
//! ```

mod churn;
mod heap;
mod scale;

fn main() -> ecs_core::Result {
    scale::run()?;
    churn::run()
}
