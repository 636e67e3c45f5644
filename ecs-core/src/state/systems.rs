//! What a snapshot keeps of each system.

use std::sync::Arc;

use super::snapshot::Stored;
use crate::error::{Error, Result};
use crate::storage::bits::Bits;
use crate::storage::{ChangeKind, Persistence, SparseSet, TypeInfo};
use crate::util::refill;
use crate::world::{Slot, SystemId, Unavailable, World};

pub(crate) struct SystemState {
    pub id: SystemId,
    pub is_simulation: bool,
    pub enabled: bool,
    pub initialized: bool,
    /// If the system waits for a resource: for each filter with hooks, who matches and has not
    /// entered. Otherwise the members are exactly the matches, and need not be kept.
    pub owed: Option<Vec<Bits>>,
    pub changes: Vec<PendingChanges>,
    pub state: Option<Stored>,
}

/// What a simulation system will see as added, or as changed, in its next update.
pub(crate) struct PendingChanges {
    pub component: Arc<TypeInfo>,
    pub kind: ChangeKind,
    pub entities: Bits,
}

impl PendingChanges {
    fn new(component: &Arc<TypeInfo>, kind: ChangeKind) -> Self {
        Self {
            component: component.clone(),
            kind,
            entities: Bits::default(),
        }
    }
}

impl SystemState {
    pub fn new(id: &SystemId) -> Self {
        Self {
            id: id.clone(),
            is_simulation: true,
            enabled: true,
            initialized: true,
            owed: None,
            changes: Vec::new(),
            state: None,
        }
    }

    pub(super) fn capture(&mut self, world: &World, position: usize) {
        let slot = &world.systems.slots[position];
        self.id.clone_from(&slot.id);
        self.is_simulation = slot.is_simulation();
        self.enabled = slot.enabled;
        self.initialized = slot.initialized;
        self.owed = slot
            .waiting
            .then(|| world.hooks.owed(position, &world.storage));

        let observed = slot
            .outline
            .observed
            .iter()
            .map(|it| (world.storage.set(it.component), it.kind));
        let observed =
            observed.filter(|(set, _)| slot.is_simulation() && !set.type_info().is_transient());
        let new = |(set, kind): &(&SparseSet, _)| PendingChanges::new(set.type_info(), *kind);
        refill(&mut self.changes, observed, new, |changes, (set, kind)| {
            changes.component.clone_from(set.type_info());
            changes.kind = kind;
            changes
                .entities
                .fill(set.index().bits().words().map(|(word, found)| {
                    (
                        word,
                        found & set.changes.upcoming(slot.rank.number, kind, word),
                    )
                }));
        });
        self.copy_state(
            slot.outline
                .state
                .as_ref()
                .filter(|info| info.copier().is_some())
                .zip(slot.value()),
        );
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        self.id.clone_from(&source.id);
        self.is_simulation = source.is_simulation;
        self.enabled = source.enabled;
        self.initialized = source.initialized;
        self.owed.clone_from(&source.owed);
        let new = |it: &&PendingChanges| PendingChanges::new(&it.component, it.kind);
        refill(
            &mut self.changes,
            source.changes.iter(),
            new,
            |changes, source| {
                changes.component.clone_from(&source.component);
                changes.kind = source.kind;
                changes.entities.clone_from(&source.entities);
            },
        );
        self.copy_state(
            source
                .state
                .as_ref()
                .and_then(|state| Some((&state.info, state.get()?))),
        );
    }

    fn copy_state(&mut self, source: Option<(&Arc<TypeInfo>, &dyn std::any::Any)>) {
        match source {
            Some((info, value)) => self
                .state
                .get_or_insert_with(|| Stored::empty(info))
                .copy(info, Some(value)),
            None => self.state = None,
        }
    }
}

impl Slot {
    /// Whether a snapshot can take or restore this system.
    pub(super) fn check_state(&self) -> Result {
        let Some(info) = &self.outline.state else {
            return Ok(());
        };
        if info.persistence == Persistence::Undeclared {
            let kind = if self.outline.has_closures {
                "closure"
            } else {
                "system"
            };
            return Err(Error::Undeclared {
                kind,
                name: self.name.to_string(),
            });
        }
        if info.copier().is_some() && self.value().is_none() {
            let local = Unavailable::OnOtherThread(|| "system".into());
            return Err(local.into_error(Some(&self.name)));
        }
        Ok(())
    }
}

/// A name for each system that is the same in every build, for systems in running order.
///
/// A function that was given no name has only its place. Namesakes, such as two instances of a
/// generic system, are numbered.
pub(crate) fn system_labels<'a>(
    systems: impl Iterator<Item = (&'a SystemId, bool)>,
) -> Vec<String> {
    let mut seen = std::collections::HashMap::new();
    let labels = systems.map(|(id, is_simulation)| {
        let unnamed = if is_simulation {
            "(simulation function)"
        } else {
            "(view function)"
        };
        let name = id.stable_name().unwrap_or(unnamed);
        let count = seen.entry(name).or_insert(0);
        *count += 1;
        if *count == 1 {
            name.to_owned()
        } else {
            format!("{name}#{count}")
        }
    });
    labels.collect()
}
