//! All that needs serde: values, reflection, saves, checksums and diffs.

mod checksum;
mod diff;
mod facts;
mod ids;
mod reflect;
mod save;
mod sync_test;
mod value;

pub use diff::Difference;
pub use facts::Subject;
pub use reflect::{
    AnyComponent, ComponentType, FieldDefinition, FieldType, ResourceInfo, RuntimeFilter,
    RuntimeResources, RuntimeSystem, Shape,
};
pub use save::{Encoding, Loaded, Merged, Save, Skipped};
pub use value::Value;
