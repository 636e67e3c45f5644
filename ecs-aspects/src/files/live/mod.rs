//! Entities that remember their aspects.

mod baseline;
mod bonds;
mod fields;
mod given;
mod offspring;
mod plugin;
mod print;
mod provenance;
mod reload;
mod update;
mod upgrade;

pub(crate) use baseline::Baseline;
pub use fields::FieldInfo;
pub use provenance::Provenance;
pub(crate) use provenance::{Mark, Reason, Role};
pub use reload::Applied;
