//! What belongs to no entity: resources, locals, buffers and input.

mod buffers;
mod copies;
mod input;
mod local;
mod param;
mod resources;

pub use buffers::{Buffer, Buffers, Element};
pub use input::{Input, Inputs};
pub use local::Unavailable;
pub use param::{AsLocal, AsResource, Optional, Res, ResMut, ResourceParam, ResourceView};
pub use resources::{Resource, Resources};

pub(crate) use buffers::{BufferNumbers, no_such_buffer};
pub(crate) use copies::{ResourceCopies, Stored};
pub(crate) use input::InputList;
pub(crate) use local::{ThreadBound, local_name};
