//! The links in a snapshot.

use super::hierarchy::{Hierarchy, Node};
use super::keys::{Keys, Name};
use super::table::Links;
use crate::owner::Owner;
use crate::pages::Pages;

#[derive(Clone, Default)]
pub(crate) struct LinkCopy {
    pub nodes: Pages<Vec<Node>>,
    pub names: Pages<Vec<Name>>,
    pub keys_generated: u64,
}

pub(crate) struct LinkContents {
    pub hierarchy: Hierarchy,
    /// They can be listed and asked for by entity, but not found by name.
    pub keys: Keys,
    pub keys_generated: u64,
}

impl Owner for LinkCopy {
    type Contents<'a> = LinkContents;

    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }

    fn contents(&self) -> LinkContents {
        let Self {
            nodes,
            names,
            keys_generated,
        } = self;
        let (mut hierarchy, mut keys) = (Hierarchy::default(), Keys::default());
        restore_nodes(&mut hierarchy, nodes);
        (keys.by_index).restore(names, |index, _, _| _ = keys.named.insert(index));
        LinkContents {
            hierarchy,
            keys,
            keys_generated: *keys_generated,
        }
    }
}

impl Links {
    pub fn copy_into(&mut self, copy: &mut LinkCopy) {
        let Self { hierarchy, keys } = self;
        let Hierarchy { linked: _, nodes } = hierarchy;
        let Keys {
            named: _,
            by_index,
            by_name: _,
            generated,
        } = keys;
        // First, so that the pages which only the old copy held are filled again.
        *copy = LinkCopy::default();
        *copy = LinkCopy {
            nodes: nodes.copy(),
            names: by_index.copy(),
            keys_generated: *generated,
        };
    }

    pub fn restore(&mut self, copy: &LinkCopy) {
        let LinkCopy {
            nodes,
            names,
            keys_generated,
        } = copy;
        restore_nodes(&mut self.hierarchy, nodes);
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
    }
}

fn restore_nodes(Hierarchy { linked, nodes }: &mut Hierarchy, copy: &Pages<Vec<Node>>) {
    nodes.restore(copy, |index, _, node| match *node == Node::default() {
        true => _ = linked.remove(index),
        false => _ = linked.insert(index),
    });
}
