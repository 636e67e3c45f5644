//! Components and resources by name, and component types and systems made at run time.

mod access;
mod buffers;
mod component_type;
mod filter_text;
mod reflection;
mod resources;
mod runtime_system;
mod runtime_type;
mod shape;
mod strict;

pub use component_type::{AnyComponent, ComponentType};
pub(crate) use reflection::{Source, ron_options};
pub use resources::ResourceInfo;
pub(crate) use resources::type_named;
pub use runtime_system::{RuntimeFilter, RuntimeResources, RuntimeSystem};
pub use runtime_type::{FieldDefinition, FieldType};
pub use shape::Shape;
