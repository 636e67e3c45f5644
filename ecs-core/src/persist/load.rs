//! From a document to a snapshot, and into the world.

use super::format::{Decoder, Save, Skipped, bad_save};
use super::owners::{Loading, load_owners};
use crate::error::{Error, Result, SaveFault};
use crate::state::{Pace, Snapshot};
use crate::storage::{Component, Disabled, Persistence};
use crate::world::World;

/// What [`World::load`] has to report.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loaded {
    /// Types that have become transient, and with [`Save::skip_unknown`] those that are unknown.
    /// Also each saved system that could not be told from others of its name, and so reached none.
    pub skipped: Vec<Skipped>,
}

impl World {
    /// Puts the world into the state of a save, as [`restore`](Self::restore) does for a snapshot.
    ///
    /// The world must have the game's systems, and know each type in the save: from a system that
    /// declares it, from having held one, or from [`register`](Self::register) and its like. A
    /// resource that is not transient and not in the save is removed.
    ///
    /// # Errors
    /// [`Error::BadSave`] if the save cannot be read, and otherwise as for [`save`](Self::save).
    /// Nothing has changed then.
    pub fn load(&mut self, save: &Save) -> Result<Loaded> {
        // No save holds a `copy` resource or system, so a load would silently drop or keep its value.
        let resources = self.sim().resources.present();
        let resources = resources.map(|(info, _)| ("resource", info));
        let states = self.systems().filter_map(|it| it.meta().state.as_ref());
        let types = resources.chain(states.map(|info| ("system", info)));
        let copied = types.filter(|(_, info)| info.persistence == Persistence::Copied);
        Error::all(copied.filter_map(|(kind, info)| info.require_saved(kind).err()))?;

        let (mut snapshot, skipped) = save.decode(|decoder| {
            self.register_builtin_types(&decoder);
            self.snapshot_of(decoder)
        })?;
        self.swap_state(&mut snapshot, Pace::OfSnapshot)?;
        // A game that only loads should not go on paying for a second copy of its world.
        drop(snapshot);
        self.parts().sim.release_pages();
        Ok(Loaded { skipped })
    }

    /// Only if the save has them: a world that knows `Disabled` checks for it in every filter.
    pub(super) fn register_builtin_types(&mut self, decoder: &Decoder<'_>) {
        let sections = &decoder.document.components;
        if sections.iter().any(|it| it.name == Disabled::name()) {
            self.register::<Disabled>();
        }
    }

    fn snapshot_of(&self, decoder: Decoder<'_>) -> Result<(Snapshot, Vec<Skipped>)> {
        let problem = "it holds a subtree, not a world";
        let partial = || bad_save(SaveFault::Partial, "its contents", problem);
        let mut loading = Loading {
            whole: decoder.document.world.as_ref().ok_or_else(partial)?,
            live: self.sim(),
            decoder,
        };
        let (sim, is_torn) = (load_owners(&mut loading)?, false);
        Ok((Snapshot { sim, is_torn }, loading.decoder.skipped))
    }
}
