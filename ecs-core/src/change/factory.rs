//! A queued component that is yet to be made.

use std::any::Any;

use crate::error::Result;
use crate::resource::Resources;
use crate::storage::Component;

type Make = dyn FnOnce(&mut Resources, &mut dyn Any) -> Result + Send;

/// Makes a component. Its type is erased, so that the lists of factories are not compiled for each.
pub(crate) struct Factory(Box<Make>);

impl Factory {
    pub fn new<T: Component>(
        make: impl FnOnce(&mut Resources) -> Result<T> + Send + 'static,
    ) -> Self {
        Self(Box::new(|resources, made| {
            *made.downcast_mut().expect(OWN_TYPE) = Some(make(resources)?);
            Ok(())
        }))
    }

    pub(super) fn run<T: Component>(self, resources: &mut Resources) -> Result<T> {
        let mut made = None;
        (self.0)(resources, &mut made)?;
        Ok(made.expect(OWN_TYPE))
    }
}

const OWN_TYPE: &str = "a factory makes the type of its queue";
