//! How the components of a snapshot take the place of those in a storage.
//!
//! Only the pages that may differ are touched. Whatever runs user code comes first, and changes nothing.

use std::sync::Arc;

use super::bits::{Bits, Ones, index_at, locate};
use super::changes::{ChangeKind, SystemNumber};
use super::copies::SetCopies;
use super::id::ComponentId;
use super::page::{ValuePage, Values};
use super::paging::Paging;
use super::set::SparseSet;
use super::sets::Storage;
use super::type_info::TypeInfo;
use crate::entity::{Entity, Turnover};
use crate::pages::Pages;

pub(crate) struct Replacement {
    /// By component. Transient sets have none, nor do those that no snapshot can hold.
    sets: Vec<Option<SetReplacement>>,
    /// The residents that are not alive in the snapshot.
    pub lost: Bits,
    /// The words in which an entity or a component comes or goes, in ascending order.
    pub changing_words: Vec<usize>,
    /// Afterwards, the components that entities have gained and that require others.
    pub requiring: Vec<(ComponentId, Entity)>,
}

struct SetReplacement {
    paging: Paging,
    target: Pages<ValuePage>,
    /// Whether the set, once replaced, can go on sharing the target's pages.
    is_adopted: bool,
    /// The pages to replace.
    numbers: Vec<usize>,
    /// Clones of their values, unless those are `Copy`. Afterwards, the old values.
    staged: Option<Box<dyn Values>>,
    /// Afterwards, the pages that the set had shared. Letting go of them may run destructors.
    former: Pages<ValuePage>,
}

impl SetReplacement {
    fn stage(&mut self, set: &SparseSet) {
        let numbers = set
            .mirror
            .differences(set.extent(&self.paging), &self.target);
        if numbers == self.numbers {
            return;
        }
        if self.paging.copy_in.is_none() {
            let pages = || numbers.iter().filter_map(|&it| self.target.get(it));
            let mut staged = (self.paging.new_values)(pages().map(ValuePage::len).sum());
            pages().for_each(|page| (self.paging.append)(&mut *staged, &*page.values));
            self.staged = Some(staged);
        }
        self.numbers = numbers;
    }

    /// Each word of one page, with who will have a value.
    fn words_in(&self, number: usize) -> impl Iterator<Item = (usize, u64)> + use<> {
        let bits = self
            .target
            .get(number)
            .map(|it| it.bits)
            .unwrap_or_default();
        let words = self.paging.words_per_page;
        (number * words..(number + 1) * words).zip(bits)
    }

    fn words(&self) -> impl Iterator<Item = (usize, u64)> {
        self.numbers.iter().flat_map(|&it| self.words_in(it))
    }
}

impl Replacement {
    /// Which of 64 indices will have a component, if they hold the same entities as now.
    pub fn future_word(&self, storage: &Storage, id: ComponentId, word: usize) -> u64 {
        let Some(Some(SetReplacement { paging, target, .. })) = self.sets.get(id.index()) else {
            return storage.set(id).index().word(word);
        };
        let page = target.get(word / paging.words_per_page);
        page.map_or(0, |page| page.bits[word - page.first_word])
    }

    /// Clones the values that will be needed. Call it again if any may have been written since.
    pub fn stage(&mut self, storage: &Storage) {
        for (replacement, set) in self.sets.iter_mut().zip(&storage.sets) {
            replacement.iter_mut().for_each(|it| it.stage(set));
        }
    }
}

impl Storage {
    /// Changes nothing that can be observed, except that the types become known.
    pub(crate) fn prepare_replacement(
        &mut self,
        copies: &SetCopies,
        turnover: &Turnover,
    ) -> Replacement {
        let mut targets = vec![None; self.sets.len() + copies.0.len()];
        for copy in &copies.0 {
            let Some(paging) = copy.info.set_paging() else {
                continue;
            };
            let id = self.find(&copy.info);
            let id = id.unwrap_or_else(|| self.add_set(|| (paging.new_set)(copy.info.clone())));
            targets[id.index()] = Some(copy);
        }
        let sets = self.sets.iter().zip(targets).map(|(set, copy)| {
            let (info, paging) = (set.type_info(), *set.type_info().set_paging()?);
            // A page's digest depends on the definition of a run-time type.
            let is_redefined =
                info.is_runtime && copy.is_some_and(|it| !Arc::ptr_eq(info, &it.info));
            Some(SetReplacement {
                paging,
                target: copy.map(|it| it.pages.clone()).unwrap_or_default(),
                is_adopted: paging.is_shareable && !is_redefined,
                numbers: Vec::new(),
                staged: None,
                former: Pages::default(),
            })
        });
        let mut replacement = Replacement {
            sets: sets.collect(),
            lost: Bits::default(),
            changing_words: Vec::new(),
            requiring: Vec::new(),
        };
        replacement.stage(self);

        // The bits of this set stand for words.
        let mut changing = Bits::<u64>::default();
        for entity in turnover.gone.iter().chain(&turnover.new) {
            changing.insert(locate(entity.index()).0 as u32);
        }
        for (new, set) in replacement.sets.iter().zip(&self.sets) {
            let words = new.iter().flat_map(SetReplacement::words);
            let differing = words.filter(|&(word, bits)| bits != set.index().word(word));
            differing.for_each(|(word, _)| _ = changing.insert(word as u32));
        }
        replacement.changing_words = changing.indices().map(|it| it as usize).collect();
        (turnover.gone.iter()).for_each(|it| _ = replacement.lost.insert(it.index()));
        replacement
    }

    /// Drops the transient components of the entities that will not survive.
    pub(crate) fn drop_lost_transients(&mut self, replacement: &Replacement) {
        if !self.sets.iter().any(|it| it.type_info().is_transient()) {
            return;
        }
        for index in replacement.lost.indices() {
            for id in self.records.sets_in(locate(index).0) {
                if self.set(id).type_info().is_transient() {
                    self.sets[id.index()].discard(index);
                }
            }
        }
    }

    /// Replaces the values, after `drop_lost_transients`, and leaves the old ones in the replacement. It
    /// runs no user code, so it is never left half done. `pending` gives the changes that a system had
    /// not seen yet; where it gives none, all that is restored counts as changed.
    pub(crate) fn replace<'p>(
        &mut self,
        replacement: &mut Replacement,
        turnover: &Turnover,
        pending: impl Fn(&TypeInfo, SystemNumber, ChangeKind) -> Option<&'p Bits>,
    ) {
        let Self {
            sets,
            records,
            tidying,
            is_mirrored,
            ..
        } = self;
        *is_mirrored = true;
        let lost = &replacement.lost;
        lost.for_each_word(|word, bits| records.dismiss_word(word, bits));
        turnover
            .new
            .iter()
            .for_each(|&entity| records.admit(entity));

        for ((new, set), id) in replacement.sets.iter_mut().zip(sets).zip(0..) {
            let Some(new) = new else { continue };
            for (word, bits) in new.words().filter(|&(_, bits)| bits != 0) {
                records.join(word, ComponentId(id));
                let gained = |set: &SparseSet| bits & !(set.index().word(word) & !lost.word(word));
                if set.type_info().requirements.is_some() {
                    let entities =
                        Ones(gained(set)).map(|bit| records.entity_at(index_at(word, bit)));
                    (replacement.requiring).extend(entities.map(|it| (ComponentId(id), it)));
                }
                if set.changes.is_observed() {
                    set.changes.record_insertion(word, gained(set), true);
                    set.changes.record_for_index(word, bits);
                }
            }
            if let Some(copy_in) = new.paging.copy_in {
                let nothing = (new.paging.new_values)(0);
                for &number in &new.numbers {
                    let values = new.target.get(number).map_or(&nothing, |it| &it.values);
                    copy_in(&**values, set, &mut new.words_in(number), tidying);
                }
            } else if let Some(mut staged) = new.staged.take() {
                (new.paging.move_in)(&mut *staged, set, &mut new.words(), tidying);
                new.staged = Some(staged);
            }
            let chunks = set.index().bits().page_count();
            new.former = match new.is_adopted {
                true => set.mirror.adopt(&new.target, chunks),
                false => set.mirror.forget(),
            };
            let info = set.type_info().clone();
            set.restore_changes(|system, kind| pending(&info, system, kind));
        }
    }
}
