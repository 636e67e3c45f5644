//! From a snapshot or a subtree to a document.

use std::collections::HashSet;

use super::format::{Document, Encoding, Save, saved_by_name};
use super::owners::{ByIndex, Saving, visit_owners};
use crate::entity::Entity;
use crate::error::Result;
use crate::state::Snapshot;
use crate::world::World;

impl Snapshot {
    /// This state as a save. It needs no world, so it can run on another thread.
    ///
    /// # Errors
    /// If it holds a type that is not `save`, two types of one name, a value that would not load
    /// again, or more than a save's limits.
    pub fn save(&self, encoding: Encoding) -> Result<Save> {
        self.require_whole()?;
        let mut saving = Saving {
            document: Document::of(Vec::new()),
            encoding,
            ids: ByIndex::new(&self.sim.entities),
        };
        visit_owners(&self.sim, &mut saving)?;
        encoding.finish(&saving.document)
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

    /// Flushes, and saves an entity and all below it, to be [merged](Self::merge) into a world. It has
    /// the links of relations that lie within the subtree.
    ///
    /// # Errors
    /// If the entity is not alive, or the subtree has a component or a link that is neither `save` nor
    /// `transient`.
    pub fn save_subtree(&mut self, root: Entity, encoding: Encoding) -> Result<Save> {
        self.settle();
        self.require_simulated(root, "be saved; spawn it with `spawn`")?;
        let mut entities = vec![root];
        entities.extend(self.hierarchy().descendants(root));
        let mut document = Document::of(entities);
        document.add_links(self.hierarchy(), self.keys());
        let entities = || document.entities.iter();
        let sets = self.sim().components.lasting_sets();
        let used = sets.filter(|set| entities().any(|it| set.index().bits().contains(it.index())));
        for (info, set) in saved_by_name("component", used.map(|set| (set.type_info(), set)))? {
            let values = || entities().filter_map(|&it| Some((it, set.any(it.index())?)));
            document.components.push(encoding.components(info, values)?);
        }
        let members: HashSet<_> = entities().copied().collect();
        let is_member = |entity| members.contains(&entity);
        let tables = self.relations().tables().iter();
        let linked = tables
            .filter(|it| !it.kind.info.is_transient())
            .filter_map(|table| {
                let is_inner = |ends: [Entity; 2]| ends.into_iter().all(is_member);
                let links =
                    (table.graph).linking_order(&mut entities().copied(), &is_member, &is_inner);
                (!links.is_empty()).then_some((&table.kind.info, (table, links)))
            });
        for (info, (table, links)) in saved_by_name("relation", linked)? {
            let section = encoding.links(info, &links, |link| table.value(link))?;
            document.relations.push(section);
        }
        encoding.finish(&document)
    }
}
