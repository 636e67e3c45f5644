//! Components and resources by name, and component types and systems made at run time.

mod access;
mod batches;
mod buffers;
mod component_type;
#[doc(hidden)]
mod declared;
mod edit;
mod field_tree;
mod filter_text;
mod inquiry;
mod learn;
mod ops;
mod prints;
mod reading;
mod reflection;
mod relations;
mod resources;
mod runtime_system;
mod runtime_type;
mod runtime_value;
mod shape;
mod source;
mod strict;
mod type_list;
mod verify;

pub use component_type::{AnyComponent, ComponentType};
pub use declared::{Declared, DeclaredField, Reads, ReadsProbe, ReadsUnknown};
pub use edit::FieldEdit;
pub use field_tree::FieldTree;
pub use relations::RelationType;
pub use resources::ResourceInfo;
pub use runtime_system::{RuntimeFilter, RuntimeResources, RuntimeSystem};
pub use runtime_value::{FieldDefinition, FieldType};
pub use shape::{Shape, ShapeKind, ShapeMember};
pub use type_list::{ComponentList, ComponentVisitor};

pub(crate) use reflection::Reflection;
pub(crate) use resources::type_named;
pub(crate) use source::{Fresh, Source, ron_options};
