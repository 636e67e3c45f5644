//! Entities that remember their aspects.

mod baseline;
mod fields;
mod provenance;
mod reload;

pub(crate) use baseline::Baseline;
pub use fields::FieldInfo;
pub use provenance::Provenance;
pub(crate) use provenance::{Mark, Reason};
pub use reload::Applied;
