//! Components and resources by name, and component types and systems made at run time.

mod access;
mod buffers;
mod component_type;
mod filter_text;
mod ops;
mod reflection;
mod resources;
mod runtime_system;
mod runtime_type;
mod runtime_value;
mod shape;
mod source;
mod strict;

pub use component_type::{AnyComponent, ComponentType};
pub use resources::ResourceInfo;
pub use runtime_system::{RuntimeFilter, RuntimeResources, RuntimeSystem};
pub use runtime_value::{FieldDefinition, FieldType};
pub use shape::Shape;

pub(crate) use resources::type_named;
pub(crate) use source::{Source, ron_options};
