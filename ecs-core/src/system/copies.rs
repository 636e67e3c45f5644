//! What a snapshot keeps of each system.

use std::any::Any;
use std::collections::HashMap;
use std::mem;
use std::sync::Arc;

use super::id::SystemId;
use super::table::{Slot, Systems};
use crate::change::{Hooks, Parts};
use crate::error::{Error, Origin, Result};
use crate::filter::Expr;
use crate::owner::Owner;
use crate::resource::{Stored, Unavailable};
use crate::storage::bits::Bits;
use crate::storage::{
    ChangeKind, ListCopy, Persistence, Replacement, SparseSet, Storage, SystemNumber, TypeInfo,
    VIEW_WORD,
};
use crate::util::refill;

pub(crate) struct SystemCopy {
    pub id: SystemId,
    pub is_simulation: bool,
    /// A transient view system. Its copy is not saved, and only tells its namesakes apart.
    pub is_left_out: bool,
    pub enabled: bool,
    pub initialized: bool,
    /// If the system waits for a resource: for each filter with hooks, who matches and has not
    /// entered. Otherwise the members are exactly the matches, and need not be kept.
    pub not_entered: Option<Vec<Bits>>,
    pub changes: Vec<Unseen>,
    pub state: Option<Stored>,
}

/// What a simulation system will see as added, or as changed, in its next update.
pub(crate) struct Unseen {
    pub component: Arc<TypeInfo>,
    pub kind: ChangeKind,
    pub entities: Bits,
}

impl Unseen {
    pub fn new(component: &Arc<TypeInfo>, kind: ChangeKind, entities: Bits) -> Self {
        Self {
            component: component.clone(),
            kind,
            entities,
        }
    }
}

impl Slot {
    fn is_left_out(&self) -> bool {
        self.meta.is_transient && !self.is_simulation()
    }
}

impl SystemCopy {
    pub fn new(id: &SystemId) -> Self {
        Self {
            id: id.clone(),
            is_simulation: true,
            is_left_out: false,
            enabled: true,
            initialized: true,
            not_entered: None,
            changes: Vec::new(),
            state: None,
        }
    }

    fn capture(&mut self, slot: &Slot, storage: &Storage, not_entered: impl FnOnce() -> Vec<Bits>) {
        let Slot {
            id,
            rank,
            enabled,
            initialized,
            waiting,
            meta,
            // Its fields are reached through `value`.
            body: _,
            // Every restore sets it anew.
            is_stale: _,
            // The rest follows from the declaration, or means nothing between ticks.
            inbox: _,
            is_plain: _,
            // Only systems outside the simulation remember anything in it.
            gate: _,
            node: _,
            wave: _,
            skipped: _,
            timing: _,
            name: _,
        } = slot;
        self.id.clone_from(id);
        (self.is_simulation, self.is_left_out) = (slot.is_simulation(), slot.is_left_out());
        (self.enabled, self.initialized) = (*enabled, *initialized);
        self.not_entered = waiting.then(not_entered);

        let observed = meta.observed.iter().filter(|_| slot.is_simulation());
        let observed = observed.map(|it| (storage.set(it.component), it.kind));
        let lasting = observed.filter(|(set, _)| !set.type_info().is_transient());
        let new =
            |(set, kind): &(&SparseSet, _)| Unseen::new(set.type_info(), *kind, Bits::default());
        refill(&mut self.changes, lasting, new, |unseen, (set, kind)| {
            (unseen.component, unseen.kind) = (set.type_info().clone(), kind);
            set.copy_unseen(rank.number, kind, &mut unseen.entities);
        });
        let info = meta.state.as_ref().filter(|info| info.copier().is_some());
        self.copy_state(info.zip(slot.value()));
    }

    fn copy_from(&mut self, source: &Self) {
        let Self {
            id,
            is_simulation,
            is_left_out,
            enabled,
            initialized,
            not_entered,
            changes,
            state,
        } = source;
        self.id.clone_from(id);
        (self.is_simulation, self.is_left_out) = (*is_simulation, *is_left_out);
        (self.enabled, self.initialized) = (*enabled, *initialized);
        self.not_entered.clone_from(not_entered);
        let new = |it: &&Unseen| Unseen::new(&it.component, it.kind, Bits::default());
        refill(&mut self.changes, changes.iter(), new, |unseen, source| {
            (unseen.component, unseen.kind) = (source.component.clone(), source.kind);
            unseen.entities.clone_from(&source.entities);
        });
        self.copy_state(state.as_ref().and_then(Stored::entry));
    }

    fn copy_state(&mut self, source: Option<(&Arc<TypeInfo>, &dyn Any)>) {
        let Some((info, value)) = source else {
            self.state = None;
            return;
        };
        let state = self.state.get_or_insert_with(|| Stored::new(info, None));
        state.copy(info, Some(value));
    }
}

#[derive(Default)]
pub(crate) struct SystemCopies {
    pub systems: Vec<SystemCopy>,
    /// The unseen changes of function systems, which share them.
    pub lists: Vec<ListCopy>,
}

impl Owner for SystemCopies {
    type Contents<'a> = (&'a [SystemCopy], &'a [ListCopy]);

    fn copy_from(&mut self, Self { systems, lists }: &Self) {
        let new = |it: &&SystemCopy| SystemCopy::new(&it.id);
        refill(
            &mut self.systems,
            systems.iter(),
            new,
            SystemCopy::copy_from,
        );
        let new = |it: &&ListCopy| ListCopy::new(&it.component, it.kind);
        refill(&mut self.lists, lists.iter(), new, ListCopy::copy_from);
    }

    fn contents(&self) -> Self::Contents<'_> {
        let Self { systems, lists } = self;
        (systems, lists)
    }
}

impl Systems {
    pub fn copy_into(&self, copies: &mut SystemCopies, storage: &Storage, hooks: &Hooks) {
        let Self {
            slots,
            listeners: _,
            was_away: _,
            is_timing: _,
            last_number: _,
            plan: _,
        } = self;
        let new = |(_, slot): &(_, &Slot)| SystemCopy::new(&slot.id);
        let capture = |copy: &mut SystemCopy, (position, slot)| {
            copy.capture(slot, storage, || hooks.not_entered(position, storage));
        };
        refill(&mut copies.systems, slots.iter().enumerate(), new, capture);
        storage.copy_lists_into(&mut copies.lists);
    }

    /// Why a snapshot cannot take or restore some of the systems.
    pub fn obstacles(&self) -> impl Iterator<Item = Error> {
        self.slots.iter().filter_map(|slot| {
            let info = slot.meta.state.as_ref()?;
            if info.persistence == Persistence::Undeclared {
                let is_closure = slot.meta.has_closures;
                let kind = if is_closure { "closure" } else { "system" };
                let name = slot.name.to_string();
                return Some(Error::Undeclared {
                    kind,
                    name,
                    origin: Origin::NONE,
                });
            }
            let away = Unavailable::OnOtherThread(|| "system".into());
            (info.copier().is_some() && slot.value().is_none())
                .then(|| away.into_error(Some(&slot.name)))
        })
    }

    /// Where each copy's system is. It is an error if a system with state is missing.
    pub fn positions_of(&self, copies: &SystemCopies) -> Result<Vec<Option<usize>>> {
        let find = |(hint, copy): (usize, &SystemCopy)| {
            let is_at_hint = self.slots.get(hint).is_some_and(|slot| slot.id == copy.id);
            let hint = is_at_hint.then_some(hint);
            let position = hint.or_else(|| self.position(&copy.id));
            let Some(state) = &copy.state else {
                return Ok(position);
            };
            match position.and_then(|position| self.slots[position].meta.state.as_ref()) {
                Some(info) if info.is_same_type(&state.info) && info.copier().is_some() => {
                    Ok(position)
                }
                _ => Err(Error::no_such_system(&copy.id)),
            }
        };
        copies.systems.iter().enumerate().map(find).collect()
    }

    /// Looks up the changes to a component that the system of some number had not seen when it was copied.
    pub fn unseen<'a>(
        &self,
        copies: &'a SystemCopies,
        positions: &[Option<usize>],
    ) -> impl Fn(&TypeInfo, SystemNumber, ChangeKind) -> Option<&'a Bits> + use<'a> {
        let observers = copies
            .systems
            .iter()
            .zip(positions)
            .filter(|(copy, _)| !copy.changes.is_empty());
        let by_number = HashMap::<_, _>::from_iter(
            observers.filter_map(|(copy, &at)| Some((self.slots[at?].rank.number, &copy.changes))),
        );
        move |component, number, kind| {
            let mut changes = by_number.get(&number).copied()?.iter();
            let found = changes.find(|it| it.kind == kind && it.component.is_same_type(component));
            found.map(|unseen| &unseen.entities)
        }
    }
}

impl Parts<'_, Systems> {
    /// Runs the exit hooks of the systems outside the simulation, for whatever will not match. Returns
    /// whether any may have run.
    pub fn exit_view_filters(&mut self, replacement: &Replacement) -> bool {
        let staying = |storage: &Storage, expr: &Expr, word: usize| {
            if word >= VIEW_WORD {
                return !0;
            }
            expr.word(&|id| replacement.future_word(storage, id, word))
                & !replacement.lost.word(word)
        };
        for position in 0..self.sim.systems.slots.len() {
            if !self.sim.systems.slots[position].is_simulation() {
                self.hooks
                    .touch_words(position, &replacement.changing_words);
                self.exit_touched(position, &staying);
            }
        }
        self.hooks.any_due()
    }

    /// Returns the systems outside the simulation that have been switched on or off.
    pub fn swap_systems(
        &mut self,
        saved: &mut [SystemCopy],
        positions: &[Option<usize>],
        changing_words: &[usize],
    ) -> Vec<usize> {
        let (storage, mut switched) = (&self.sim.components, Vec::new());
        for (position, slot) in self.sim.systems.slots.iter().enumerate() {
            // A simulation system that has not started gets no members, unless its copy has some.
            if !slot.is_simulation() {
                self.hooks.touch_words(position, changing_words);
            } else if slot.initialized {
                self.hooks
                    .assume_entered_in(position, storage, changing_words);
            }
        }
        for (saved, &position) in saved.iter_mut().zip(positions) {
            let Some(position) = position else { continue };
            let slot = &mut self.sim.systems.slots[position];
            if slot.is_left_out() || saved.is_left_out {
                continue;
            }
            let was_enabled = mem::replace(&mut slot.enabled, saved.enabled);
            if was_enabled != saved.enabled && !slot.is_simulation() {
                switched.push(position);
            }
            if let Some(state) = &mut saved.state
                && let (Some(copier), Some(old), Some(new)) =
                    (state.info.copier(), slot.value_mut(), &mut state.value)
            {
                (copier.swap)(old, &mut **new);
            }
            if slot.is_simulation() {
                slot.initialized = saved.initialized;
                if mem::replace(&mut slot.waiting, saved.not_entered.is_some()) || slot.waiting {
                    let not_entered = saved.not_entered.as_deref().unwrap_or(&[]);
                    self.hooks.assume_entered(position, storage, not_entered);
                }
            }
        }
        for slot in &mut self.sim.systems.slots {
            slot.is_stale = slot.initialized;
        }
        switched
    }

    /// Gives the world the resources that its systems always have.
    pub fn provide_resources(&mut self) {
        for slot in &self.sim.systems.slots {
            slot.meta.provide(&mut self.sim.resources, slot.rank.step);
        }
    }
}
