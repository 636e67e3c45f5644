//! What belongs to no entity: resources, locals, buffers and input.

mod buffer_copies;
mod buffers;
mod copies;
mod exact;
mod input;
mod local;
mod param;
mod resources;

pub use buffers::{Buffer, Buffers, Element};
pub use exact::{Exact, ExactProbe, IsExact, IsNotExact, all_same};
pub use input::{Input, Inputs};
pub use local::Unavailable;
pub use param::{AsLocal, AsResource, Optional, Res, ResMut, ResourceParam, ResourceView};
pub use resources::{Resource, Resources};

#[cfg(feature = "serde")]
pub(crate) use buffer_copies::BufferCopies;
pub(crate) use buffers::{BufferNumbers, no_such_buffer};
#[cfg(feature = "serde")]
pub(crate) use copies::StoredBuffers;
pub(crate) use copies::{ResourceCopies, Stored};
pub(crate) use input::InputList;
pub(crate) use local::{ThreadBound, local_name};
