//! From a snapshot or a subtree to a document.

use super::format::{BinaryEncoder, Document, Encoder, Encoding, Save, TextEncoder, saved_by_name};
use super::owners::{ByIndex, Saving, visit_owners};
use crate::entity::Entity;
use crate::error::{Result, in_range};
use crate::state::Snapshot;
use crate::world::World;

/// What a document can be made of.
trait Savable {
    fn document<E: Encoder>(&self, encoder: &mut E) -> Result<Document<E::Payload>>;

    fn encode(&self, encoding: Encoding) -> Result<Save> {
        match encoding {
            Encoding::Binary => self.encode_with(BinaryEncoder::default()),
            Encoding::Text => self.encode_with(TextEncoder),
        }
    }

    /// Refuses to write a save that is over the limits of a load.
    fn encode_with(&self, mut encoder: impl Encoder) -> Result<Save> {
        let document = self.document(&mut encoder)?;
        let at_most =
            |what, count: usize, limit: usize| in_range(what, count as f64, 0.0, limit as f64);
        let whole = document.world.as_ref();
        let unused = whole.map_or(0, |it| it.next_ids.len() + it.retired_ids.len());
        let ids = document.entities.len() + unused;
        at_most("number of entities in a save", ids, Save::MAX_ENTITIES)?;
        let bytes = encoder.finish(&document)?;
        at_most("number of bytes in a save", bytes.len(), Save::MAX_BYTES)?;
        Ok(Save::from_bytes(bytes))
    }
}

impl Savable for Snapshot {
    fn document<E: Encoder>(&self, encoder: &mut E) -> Result<Document<E::Payload>> {
        self.require_whole()?;
        let mut saving = Saving {
            document: Document::of(Vec::new()),
            encoder,
            ids: ByIndex::new(&self.sim.entities),
        };
        visit_owners(&self.sim, &mut saving)?;
        Ok(saving.document)
    }
}

struct Subtree<'w>(&'w World, Entity);

impl Savable for Subtree<'_> {
    fn document<E: Encoder>(&self, encoder: &mut E) -> Result<Document<E::Payload>> {
        let Self(world, root) = *self;
        let mut entities = vec![root];
        entities.extend(world.hierarchy().descendants(root));
        let mut document = Document::of(entities);
        document.add_links(world.hierarchy(), world.keys());
        let entities = || document.entities.iter();
        let sets = world.sim().components.lasting_sets();
        let used = sets.filter(|set| entities().any(|it| set.index().bits().contains(it.index())));
        for (info, set) in saved_by_name("component", used.map(|set| (set.type_info(), set)))? {
            let values = entities().filter_map(|&it| Some((it, set.any(it.index())?)));
            document.components.push(encoder.components(info, values)?);
        }
        Ok(document)
    }
}

impl Snapshot {
    /// This state as a save. It needs no world, so it can run on another thread.
    ///
    /// # Errors
    /// If it holds a type that is not `save`, two types of one name, a value that would not load
    /// again, or more than a save's limits.
    pub fn save(&self, encoding: Encoding) -> Result<Save> {
        self.encode(encoding)
    }
}

impl World {
    /// Flushes, and saves all that a [`Snapshot`] holds.
    ///
    /// # Errors
    /// As for [`snapshot`](Self::snapshot) and [`Snapshot::save`].
    pub fn save(&mut self, encoding: Encoding) -> Result<Save> {
        self.with_snapshot(|snapshot| snapshot.save(encoding))
    }

    /// Flushes, and saves an entity and all below it, to be [merged](Self::merge) into a world.
    ///
    /// # Errors
    /// If the entity is not alive, or the subtree has a component that is neither `save` nor
    /// `transient`.
    pub fn save_subtree(&mut self, root: Entity, encoding: Encoding) -> Result<Save> {
        self.settle();
        self.require_alive(root)?;
        Subtree(self, root).encode(encoding)
    }
}
