//! All that needs serde: values, reflection, saves, checksums and diffs.

mod builtin;
mod checksum;
mod diff;
mod fingerprint;
mod format;
mod load;
mod merge;
mod owners;
mod reflect;
mod replay;
mod save;
mod subject;
mod sync_test;
mod value;

pub use diff::Difference;
pub use format::{Encoding, Save, Skipped};
pub use load::Loaded;
pub use merge::Merged;
pub use reflect::{
    AnyComponent, ComponentList, ComponentType, ComponentVisitor, Declared, DeclaredField,
    FieldDefinition, FieldEdit, FieldTree, FieldType, Reads, ReadsProbe, ReadsUnknown,
    RelationType, ResourceInfo, RuntimeFilter, RuntimeResources, RuntimeSystem, Shape, ShapeKind,
    ShapeMember,
};
pub use replay::{Recorder, Recording, Replay};
pub use subject::Subject;
pub use value::Value;
