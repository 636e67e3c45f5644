//! One library, put together by several plugins.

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
        let so_far = setup
            .resource()
            .map_or_else(Self::builder, Self::to_builder);
        let library = add(so_far).build()?;
        setup
            .insert_resource(library.clone())
            .register_with(move |world| {
                library.register_types(world).map_err(ecs_core::Error::from)
            })
            .defer(apply_latest);
        Ok(())
    }
}

/// Plugins that were added together with this one may have extended the library again.
fn apply_latest(world: &mut World) -> ecs_core::Result {
    if let Some(library) = world.resource::<Library>().cloned() {
        library.apply(world)?;
    }
    Ok(())
}
