//! The links in a snapshot.

use std::sync::Arc;

use super::family::Family;
use super::hierarchy::{Hierarchy, Node};
use super::keys::{Keys, Name};
use super::relations::{RelationCopy, RelationKind, StagedRelations};
use super::table::Links;
use crate::entity::Entity;
use crate::owner::Owner;
use crate::pages::Pages;
use crate::storage::bits::Bits;
use crate::storage::{SetCopies, SetCopy, Storage};

#[derive(Clone, Default)]
pub(crate) struct LinkCopy {
    pub nodes: Pages<Vec<Node>>,
    pub names: Pages<Vec<Name>>,
    pub keys_generated: u64,
    pub relations: Vec<RelationCopy>,
}

pub(crate) struct LinkContents<'a> {
    pub hierarchy: Hierarchy,
    /// They can be listed and asked for by entity, but not found by name.
    pub keys: Keys,
    pub keys_generated: u64,
    pub relations: &'a [RelationCopy],
}

impl Owner for LinkCopy {
    type Contents<'a> = LinkContents<'a>;

    fn copy_from(&mut self, source: &Self) {
        let Self {
            nodes,
            names,
            keys_generated,
            relations,
        } = source;
        (self.nodes, self.names) = (nodes.clone(), names.clone());
        self.keys_generated = *keys_generated;
        self.relations.clone_from(relations);
    }

    fn contents(&self) -> LinkContents<'_> {
        let Self {
            nodes,
            names,
            keys_generated,
            relations,
        } = self;
        let (mut hierarchy, mut keys) = (Hierarchy::default(), Keys::default());
        restore_nodes(&mut hierarchy, nodes);
        (keys.by_index).restore(names, |index, _, _| _ = keys.named.insert(index));
        LinkContents {
            hierarchy,
            keys,
            keys_generated: *keys_generated,
            relations,
        }
    }
}

impl LinkCopy {
    /// Lets go of all pages.
    pub fn clear(&mut self) {
        (self.nodes, self.names, self.keys_generated) = Default::default();
        self.relations.clear();
    }

    /// Adds the flags that the storage has and `sets` lacks: those are from a save, or from before the
    /// flag was asked for.
    fn add_flags(&self, storage: &Storage, sets: &mut SetCopies) {
        for (info, flag) in storage.flags() {
            if sets.0.iter().rev().any(|it| it.info.is_same_type(info)) {
                continue;
            }
            let mut flagged = Bits::default();
            if let Some(&family) = flag.subject.downcast_ref::<Family>() {
                let mut hierarchy = Hierarchy::default();
                restore_nodes(&mut hierarchy, &self.nodes);
                let words = hierarchy.linked.simulation.words();
                flagged.fill(words.map(|(word, _)| (word, hierarchy.word_with(family, word))));
            } else if let Some(kind) = flag.subject.downcast_ref::<Arc<RelationKind>>() {
                let copies = self.relations.iter();
                for copy in copies.filter(|it| it.kind.info.is_same_type(&kind.info)) {
                    for ends in copy.graph().all_ends() {
                        let ends = ends.into_iter().zip(kind.flag_keys);
                        (ends.filter(|&(_, key)| key == flag.key))
                            .for_each(|(end, _)| _ = flagged.insert(end.index()));
                    }
                }
            }
            sets.0.extend(SetCopy::of_flag(info, &flagged));
        }
    }
}

impl Links {
    pub fn copy_into(&mut self, copy: &mut LinkCopy) {
        let Self {
            hierarchy,
            keys,
            relations,
            stale: _,
            dependants: _,
        } = self;
        let Hierarchy {
            linked: _,
            nodes,
            view: _,
        } = hierarchy;
        let Keys {
            named: _,
            by_index,
            by_name: _,
            generated,
        } = keys;
        // First, so that the pages which only the old copy held are filled again.
        copy.clear();
        (copy.nodes, copy.names) = (nodes.copy(), by_index.copy());
        copy.keys_generated = *generated;
        relations.copy_into(&mut copy.relations);
    }

    /// Does all of a restore that runs user code, and completes the snapshot's `sets`.
    pub fn stage(
        &mut self,
        copy: &LinkCopy,
        storage: &mut Storage,
        sets: &mut SetCopies,
    ) -> StagedRelations {
        let staged = self.relations.stage(&copy.relations, storage);
        copy.add_flags(storage, sets);
        staged
    }

    /// `gone` are the entities that are not alive in the snapshot. View entities lose their links to them.
    pub fn restore(&mut self, copy: &LinkCopy, staged: &mut StagedRelations, gone: &[Entity]) {
        let LinkCopy {
            nodes,
            names,
            keys_generated,
            // They have been staged.
            relations: _,
        } = copy;
        self.relations.restore(staged, gone);
        restore_nodes(&mut self.hierarchy, nodes);
        if let Some(view) = &mut self.hierarchy.view {
            gone.iter().for_each(|&parent| view.unlink_children(parent));
        }
        let keys = &mut self.keys;
        keys.by_index.restore(names, |index, old, new| {
            // An earlier index may have taken the old key over already.
            if let Some((holder, key)) = old
                && keys.by_name.get(&key) == Some(&holder)
            {
                keys.by_name.remove(&key);
            }
            keys.named.remove(index);
            if let Some((holder, key)) = new {
                keys.by_name.insert(key.clone(), *holder);
                keys.named.insert(index);
            }
        });
        keys.generated = *keys_generated;
    }

    /// Frees the pages that no snapshot shares.
    pub fn release_pages(&mut self) {
        self.hierarchy.nodes.release_pages();
        self.keys.by_index.release_pages();
        self.relations.release_pages();
    }
}

fn restore_nodes(Hierarchy { linked, nodes, .. }: &mut Hierarchy, copy: &Pages<Vec<Node>>) {
    nodes.restore(copy, |index, _, node| match *node == Node::default() {
        true => _ = linked.remove(index),
        false => _ = linked.insert(index),
    });
}
