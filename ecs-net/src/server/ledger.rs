//! What one client has of each entity, and so what its next update holds.
//!
//! An update has every change that the client has not acknowledged, so any one that arrives gives it a
//! whole tick, and nothing is ever resent as such. If that is over the budget, whole entities wait.
//! Those whose key or links have changed never wait: the client's links are then always a part of the
//! server's at one tick, and cannot clash or form a cycle.

use std::cmp::Reverse;

use ecs_core::Entity;

use super::interest::{Sight, URGENT};
use crate::delta::{Cutoff, DeltaSize, DeltaWriter, Head, PREFETCH_BATCH, Sink, Stamp, Table};
use crate::error::Malformed;
use crate::message::Acks;

/// How many updates back an acknowledgement still counts.
const WINDOW: usize = u32::BITS as usize;

#[derive(Default)]
pub(super) struct Ledger {
    /// By ascending index.
    entries: Vec<Entry>,
    /// That of the latest update.
    sequence: u32,
    /// The capture of each recent update, by its sequence number modulo the window.
    stamps: [Stamp; WINDOW],
    acks: Acks,
}

/// An index at which the client has an entity, may have one, or is to get one.
#[derive(Clone, Copy)]
struct Entry {
    entity: Entity,
    /// The client has all its changes up to here.
    acked: Stamp,
    /// When it was first sent, or 0.
    first_sent: Stamp,
    /// When a link that had been left out came into sight.
    revealed: Stamp,
    /// Bit `n` says that it was in the update `sequence - n`, or that its removal was.
    sends: u32,
    /// The sum of its priorities over the updates that it has waited for, up to `URGENT`.
    claim: u32,
    is_shown: bool,
    /// The client may still have an earlier entity at this index.
    is_successor: bool,
    has_withheld_links: bool,
}

/// Memory that the clients of a server use in turn.
#[derive(Default)]
pub(super) struct Workspace {
    pub sight: Sight,
    pub writer: DeltaWriter,
    /// The entities that have just come into sight, in order.
    newcomers: Vec<Entity>,
    /// The positions of the entries that have something to send.
    due: Vec<usize>,
}

impl Entry {
    fn new(entity: Entity) -> Self {
        Self {
            entity,
            acked: 0,
            first_sent: 0,
            revealed: 0,
            sends: 0,
            claim: 0,
            is_shown: true,
            is_successor: false,
            has_withheld_links: false,
        }
    }

    /// The entry for `entity` being shown, where this one stood for another entity or for a removal.
    fn followed_by(self, entity: Entity) -> Self {
        let is_successor = self.first_sent != 0 && (self.is_successor || self.entity != entity);
        Self {
            first_sent: self.first_sent,
            is_successor,
            ..Self::new(entity)
        }
    }

    fn is_urgent(&self, table: &Table) -> bool {
        let relinked = table.relinked(self.entity).max(self.revealed);
        let has_stale_links = self.first_sent != 0 && relinked > self.acked.max(self.first_sent);
        !self.is_shown || self.is_successor || has_stale_links || self.claim == URGENT
    }

    #[inline]
    fn write(&mut self, table: &Table, sight: &Sight, sink: &mut impl Sink) {
        if !self.is_shown {
            return sink.remove(self.entity.index());
        }
        let links = if self.revealed > self.acked {
            0
        } else {
            self.acked
        };
        let cutoff = Cutoff {
            values: self.acked,
            links,
        };
        // The table's links lead only to the living, so an index is enough.
        self.has_withheld_links |=
            table.write(self.entity, cutoff, |it| sight.has(it.index()), sink);
    }
}

impl Ledger {
    pub fn sequence(&self) -> u32 {
        self.sequence
    }

    pub fn acknowledge(&mut self, acks: Acks) -> Result<(), Malformed> {
        if acks.newest > self.sequence {
            return Err(Malformed::new(
                "it acknowledges an update that was never sent",
            ));
        }
        self.acks.merge(acks);
        Ok(())
    }

    pub fn shows(&self, entity: Entity) -> bool {
        let position = self.entries.binary_search_by_key(&entity, |it| it.entity);
        position.is_ok_and(|it| self.entries[it].is_shown)
    }

    /// Writes the next update into the workspace, for the entities that are in sight there. It ends
    /// with the entity that reaches `budget`, or after the first one that could have waited.
    pub fn write_update(&mut self, table: &Table, budget: usize, workspace: &mut Workspace) {
        self.follow_sight(table.heads(), workspace);
        self.sequence += 1;
        self.stamps[self.sequence as usize % WINDOW] = table.stamp();
        self.find_due(table, workspace);
        if !self.fits(table, budget, workspace) {
            self.keep_most_important(table, budget, workspace);
        }
        for &position in &workspace.due {
            let entry = &mut self.entries[position];
            entry.write(table, &workspace.sight, &mut workspace.writer);
            (entry.sends, entry.claim) = (entry.sends | 1, 0);
            if entry.first_sent == 0 {
                entry.first_sent = table.stamp();
            }
        }
    }

    /// Settles what has been acknowledged, and makes the entries those of what is in sight or leaving it.
    fn follow_sight(&mut self, heads: &[Head], workspace: &mut Workspace) {
        let Workspace {
            sight, newcomers, ..
        } = workspace;
        let acks = self.acks.bits_from(self.sequence);
        newcomers.clear();
        self.entries.retain_mut(|entry| {
            let (index, acked) = (entry.entity.index(), entry.sends & acks);
            entry.sends <<= 1;
            if !sight.has(index) {
                let was_shown = std::mem::take(&mut entry.is_shown);
                if was_shown {
                    entry.sends = 0;
                }
                return if was_shown {
                    entry.first_sent != 0
                } else {
                    acked == 0
                };
            }
            sight.mark_known(index);
            let head = heads[index as usize];
            if !(entry.is_shown && head.is(entry.entity)) {
                *entry =
                    entry.followed_by(head.entity(index).expect("only the living are in sight"));
                newcomers.push(entry.entity);
            } else if acked != 0 {
                let sequence = self.sequence - acked.trailing_zeros();
                (entry.acked, entry.is_successor) =
                    (self.stamps[sequence as usize % WINDOW], false);
                // Only the later updates still matter.
                entry.sends &= (2u32 << acked.trailing_zeros()).wrapping_sub(1);
            }
            true
        });
        let known = newcomers.len();
        newcomers.extend(sight.unknown());
        if newcomers.len() > known {
            newcomers[known..].sort_unstable();
            merge(&mut self.entries, &newcomers[known..]);
            newcomers.sort_unstable();
        }
    }

    fn find_due(&mut self, table: &Table, workspace: &mut Workspace) {
        let Workspace {
            sight,
            newcomers,
            due,
            ..
        } = workspace;
        let is_new = |target| newcomers.binary_search(&target).is_ok();
        due.resize(self.entries.len(), 0);
        let mut count = 0;
        for (position, entry) in self.entries.iter_mut().enumerate() {
            let may_reveal = entry.has_withheld_links && entry.is_shown && !newcomers.is_empty();
            if may_reveal && table.targets(entry.entity).any(is_new) {
                entry.revealed = table.stamp();
            }
            let changed = table.heads()[entry.entity.index() as usize].changed;
            // With no branch, since nobody can predict it.
            due[count] = position;
            count += usize::from((changed.max(entry.revealed) > entry.acked) | !entry.is_shown);
        }
        due.truncate(count);
        for &position in &*due {
            let entry = &mut self.entries[position];
            entry.claim = entry
                .claim
                .saturating_add(sight.priority(entry.entity.index()));
        }
    }

    fn fits(&mut self, table: &Table, budget: usize, workspace: &Workspace) -> bool {
        let mut size = DeltaSize::default();
        workspace.due.chunks(PREFETCH_BATCH).all(|batch| {
            table.prefetch(batch.iter().map(|&it| self.entries[it].entity));
            batch
                .iter()
                .for_each(|&it| self.entries[it].write(table, &workspace.sight, &mut size));
            size.0 <= budget
        })
    }

    /// A claim grows for as long as its entity waits, and one entity always goes, so none starves.
    fn keep_most_important(&mut self, table: &Table, budget: usize, workspace: &mut Workspace) {
        let Workspace { sight, due, .. } = workspace;
        let rank = |&position: &usize| {
            let entry = &self.entries[position];
            (!entry.is_urgent(table), Reverse(entry.claim), position)
        };
        let mut ranked: Vec<_> = due.iter().map(rank).collect();
        ranked.sort_unstable();
        let (mut size, mut has_ordinary) = (DeltaSize::default(), false);
        due.clear();
        for (is_ordinary, _, position) in ranked {
            if has_ordinary && size.0 >= budget {
                break;
            }
            has_ordinary |= is_ordinary;
            self.entries[position].write(table, sight, &mut size);
            due.push(position);
        }
        due.sort_unstable();
    }
}

/// Adds entries for `entities`, which are in order, and moves no entry twice.
fn merge(entries: &mut Vec<Entry>, entities: &[Entity]) {
    let mut unmoved = entries.len();
    entries.extend(entities.iter().copied().map(Entry::new));
    for (earlier, &entity) in entities.iter().enumerate().rev() {
        let place = entries[..unmoved].partition_point(|it| it.entity < entity);
        entries.copy_within(place..unmoved, place + earlier + 1);
        entries[place + earlier] = Entry::new(entity);
        unmoved = place;
    }
}
