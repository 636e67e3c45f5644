//! What one client has of each entity, and so what its next update holds.
//!
//! An update has every change that the client has not acknowledged, so any one that arrives gives it a
//! whole tick, and nothing is ever resent as such. If that is over the budget, whole entities wait.
//! Those whose key or links have changed never wait: the client's links are then always a part of the
//! server's at one tick, and cannot clash or form a cycle.

use std::cmp::Reverse;
use std::mem;

use ecs_core::Entity;

use super::interest::Shown;
use crate::delta::{Cutoff, DeltaWriter, Head, Stamp, Table};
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
    /// The sum of its priorities over the updates that it has waited for.
    claim: u32,
    is_shown: bool,
    /// The client may still have an earlier entity at this index.
    is_successor: bool,
    has_withheld_links: bool,
}

/// An entry with something to send.
#[derive(Clone, Copy)]
struct Due {
    position: usize,
    is_urgent: bool,
    bytes: usize,
}

/// Memory that the clients of a server use in turn.
#[derive(Default)]
pub(super) struct Workspace {
    pub shown: Vec<Shown>,
    pub writer: DeltaWriter,
    entries: Vec<Entry>,
    due: Vec<Due>,
    /// The entities that have just come into sight, by ascending index.
    newcomers: Vec<Entity>,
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

    fn is_urgent(&self, head: &Head) -> bool {
        let relinked = head.relinked.max(self.revealed) > self.acked.max(self.first_sent);
        !self.is_shown || self.is_successor || relinked && self.first_sent != 0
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

    /// Writes the next update into the workspace, for the entities that are `shown` there. It ends
    /// with the entity that reaches `budget`, or after the first one that could have waited.
    pub fn write_update(&mut self, table: &Table, budget: usize, workspace: &mut Workspace) {
        self.follow_interest(table.heads(), workspace);
        self.sequence += 1;
        self.stamps[self.sequence as usize % WINDOW] = table.stamp();
        self.find_due(table, workspace);
        self.write_due(table, workspace);
        if workspace.writer.len() > budget {
            self.keep_most_important(budget, &mut workspace.due);
            self.write_due(table, workspace);
        }
        for due in &workspace.due {
            let entry = &mut self.entries[due.position];
            (entry.sends, entry.claim) = (entry.sends | 1, 0);
            if entry.first_sent == 0 {
                entry.first_sent = table.stamp();
            }
        }
    }

    /// Merges what is shown into the entries, and settles what has been acknowledged.
    fn follow_interest(&mut self, heads: &[Head], workspace: &mut Workspace) {
        let Workspace {
            shown,
            entries,
            newcomers,
            ..
        } = workspace;
        let acked = self.acks.bits_from(self.sequence);
        let hide = |entry: Entry| match entry.is_shown {
            true => (entry.first_sent != 0).then_some(Entry {
                is_shown: false,
                sends: 0,
                ..entry
            }),
            false => (entry.sends & acked == 0).then_some(entry),
        };
        entries.clear();
        newcomers.clear();
        let mut earlier = self.entries.iter().copied().peekable();
        for index in shown.iter().map(|it| it.index()) {
            while let Some(entry) = earlier.next_if(|it| it.entity.index() < index) {
                entries.extend(hide(entry));
            }
            let Some(entity) = heads[index as usize].entity else {
                continue;
            };
            entries.push(match earlier.next_if(|it| it.entity.index() == index) {
                Some(mut entry) if entry.is_shown && entry.entity == entity => {
                    if entry.sends & acked != 0 {
                        let sequence = self.sequence - (entry.sends & acked).trailing_zeros();
                        (entry.acked, entry.is_successor) =
                            (self.stamps[sequence as usize % WINDOW], false);
                    }
                    entry
                }
                other => {
                    newcomers.push(entity);
                    other.map_or(Entry::new(entity), |it| it.followed_by(entity))
                }
            });
        }
        entries.extend(earlier.filter_map(hide));
        mem::swap(&mut self.entries, entries);
    }

    fn find_due(&mut self, table: &Table, workspace: &mut Workspace) {
        let Workspace {
            shown,
            due,
            newcomers,
            ..
        } = workspace;
        let mut priorities = shown.iter().map(|it| it.priority());
        due.clear();
        for (position, entry) in self.entries.iter_mut().enumerate() {
            entry.sends <<= 1;
            let head = &table.heads()[entry.entity.index() as usize];
            let mut priority = 0;
            if entry.is_shown {
                priority = priorities.next().unwrap_or(1);
                let is_new = |target| newcomers.binary_search(&target).is_ok();
                if entry.has_withheld_links
                    && !newcomers.is_empty()
                    && table.targets(entry.entity).any(is_new)
                {
                    entry.revealed = table.stamp();
                }
                if head.changed.max(entry.revealed) <= entry.acked {
                    entry.claim = 0;
                    continue;
                }
            }
            entry.claim = entry.claim.saturating_add(priority);
            let is_urgent = priority == Shown::URGENT || entry.is_urgent(head);
            due.push(Due {
                position,
                is_urgent,
                bytes: 0,
            });
        }
    }

    fn write_due(&mut self, table: &Table, workspace: &mut Workspace) {
        let Workspace {
            shown, writer, due, ..
        } = workspace;
        // The table's links lead only to the living, so an index is enough.
        let may_see = |target: Entity| {
            shown
                .binary_search_by_key(&target.index(), |it| it.index())
                .is_ok()
        };
        writer.clear();
        for due in due {
            let (entry, before) = (&mut self.entries[due.position], writer.len());
            if entry.is_shown {
                let links = if entry.revealed > entry.acked {
                    0
                } else {
                    entry.acked
                };
                let cutoff = Cutoff {
                    values: entry.acked,
                    links,
                };
                entry.has_withheld_links |= table.write(entry.entity, cutoff, may_see, writer);
            } else {
                writer.remove(entry.entity.index());
            }
            due.bytes = writer.len() - before;
        }
    }

    /// A claim grows for as long as its entity waits, and one entity always goes, so none starves.
    fn keep_most_important(&self, budget: usize, due: &mut Vec<Due>) {
        due.sort_by_key(|it| (!it.is_urgent, Reverse(self.entries[it.position].claim)));
        let (mut bytes, mut has_ordinary) = (0, false);
        due.retain(|it| {
            let goes = it.is_urgent || !mem::replace(&mut has_ordinary, true) || bytes < budget;
            bytes += it.bytes;
            goes
        });
        due.sort_unstable_by_key(|it| it.position);
    }
}
