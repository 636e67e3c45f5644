//! One library, put together by several plugins.

use std::ptr;

use ecs_core::{Setup, World};

use crate::error::{Error, Result};
use crate::files::builder::LibraryBuilder;
use crate::files::library::Library;

impl Library {
    /// Adds a [plugin's](ecs_core::Plugin) types, files and aspects to the world's library, or starts that.
    /// `add` gets all that the library is made of so far. The result is [applied](Self::apply) with the plugin.
    ///
    /// # Errors
    /// As for [`LibraryBuilder::build`], and if the sync test is on. Return the error from the plugin.
    pub fn extend(
        setup: &mut Setup<'_>,
        add: impl FnOnce(LibraryBuilder) -> LibraryBuilder,
    ) -> Result {
        if setup.world().is_sync_test() {
            return Err(Error::SyncTest);
        }
        let (old, so_far) = (setup.world().resource::<Self>(), setup.resource::<Self>());
        let is_first = old.map(ptr::from_ref) == so_far.map(ptr::from_ref);
        let library = add(so_far.map_or_else(Self::builder, Self::to_builder)).build()?;
        setup
            .insert_resource(library.clone())
            .register_with(move |world| {
                library.register_types(world).map_err(ecs_core::Error::from)
            });
        if is_first {
            let old = old.cloned();
            setup.defer(|world| apply_in_place_of(old, world));
        }
        Ok(())
    }
}

/// The world has its new library already, for the `init` of systems. A reload must start from the old one.
fn apply_in_place_of(old: Option<Library>, world: &mut World) -> ecs_core::Result {
    let new = match old {
        Some(old) => world.insert_resource(old),
        None => world.resource().cloned(),
    };
    if let Some(new) = new {
        new.apply(world)?;
    }
    Ok(())
}
