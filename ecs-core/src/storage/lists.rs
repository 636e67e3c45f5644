//! The lists behind `World::take_changed` and `World::take_added`, in a snapshot.

use std::sync::Arc;

use super::bits::Bits;
use super::changes::{ChangeKind, SystemNumber};
use super::set::SparseSet;
use super::sets::Storage;
use super::type_info::TypeInfo;
use crate::util::refill;

const KINDS: [ChangeKind; 2] = [ChangeKind::Added, ChangeKind::Changed];

/// What the next call will return for one component.
pub(crate) struct ListCopy {
    pub component: Arc<TypeInfo>,
    pub kind: ChangeKind,
    /// Whether it had been taken during a tick. Other lists are copied because they may be later.
    pub is_simulation: bool,
    pub entities: Bits,
}

impl ListCopy {
    pub fn new(component: &Arc<TypeInfo>, kind: ChangeKind) -> Self {
        Self {
            component: component.clone(),
            kind,
            is_simulation: true,
            entities: Bits::default(),
        }
    }

    pub fn copy_from(&mut self, source: &Self) {
        let Self {
            component,
            kind,
            is_simulation,
            entities,
        } = source;
        self.component.clone_from(component);
        (self.kind, self.is_simulation) = (*kind, *is_simulation);
        self.entities.clone_from(entities);
    }
}

impl Storage {
    pub(crate) fn copy_lists_into(&self, copies: &mut Vec<ListCopy>) {
        let all = self
            .lasting_sets()
            .flat_map(|set| KINDS.map(|kind| (set, kind)));
        let lists =
            all.filter_map(|(set, kind)| Some((set, kind, set.changes.is_of_simulation(kind)?)));
        let new = |(set, kind, _): &(&SparseSet, _, _)| ListCopy::new(set.type_info(), *kind);
        refill(copies, lists, new, |copy, (set, kind, is_simulation)| {
            copy.component.clone_from(set.type_info());
            (copy.kind, copy.is_simulation) = (kind, is_simulation);
            set.copy_unseen(SystemNumber::host(kind), kind, &mut copy.entities);
        });
    }

    /// Puts back the lists that belong to the simulation, after the sets have been replaced.
    pub(crate) fn restore_lists(&mut self, copies: &[ListCopy]) {
        let lasting = self.sets[1..].iter_mut();
        for set in lasting.filter(|set| !set.type_info().is_transient()) {
            for kind in KINDS {
                let is_it =
                    |it: &&ListCopy| it.kind == kind && it.component.is_same_type(set.type_info());
                let copy = copies.iter().find(is_it);
                if copy.is_some_and(|it| it.is_simulation)
                    || set.changes.is_of_simulation(kind) == Some(true)
                {
                    set.restore_list(kind, copy.map(|it| &it.entities));
                }
            }
        }
    }
}
