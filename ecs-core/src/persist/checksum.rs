//! One number for the whole simulation state.

use super::owners::visit_facts;
use super::subject::Subject;
use super::value::Digest;
use crate::error::Result;
use crate::state::Snapshot;
use crate::world::World;

impl Snapshot {
    /// See [`World::checksum`].
    ///
    /// # Errors
    /// If it holds a type that is `copy` and not `save`, or two that have the same name.
    pub fn checksum(&self) -> Result<u64> {
        let mut digest = Digest::default();
        visit_facts(self, &mut |subject, fact| {
            let (tag, entity, name) = match subject {
                Subject::Clock => (0, None, ""),
                Subject::Entity(entity) => (1, Some(entity), ""),
                Subject::Component(entity, name) => (2, Some(entity), &**name),
                Subject::Resource(name) => (3, None, &**name),
                Subject::System(name) => (4, None, &**name),
                Subject::NextIds => (5, None, ""),
                Subject::Links(entity, name) => (6, Some(entity), &**name),
                // The links before it have told the source.
                Subject::Link(_, target, name) => (7, Some(target), &**name),
            };
            digest.word(tag);
            digest.word(entity.map_or(0, |entity| entity.to_bits()));
            digest.bytes(name.as_bytes());
            fact.add_to(&mut digest)
        })?;
        Ok(digest.0)
    }
}

impl World {
    /// Flushes, and sums up the simulation's state in a number that is the same in every process, on
    /// every platform and at every frame rate.
    ///
    /// It leaves out transient types, the frame time, the pause, input that is waiting, and systems
    /// outside the Process step. All NaNs count as one, and the order of maps and hash sets does not
    /// count.
    ///
    /// # Errors
    /// As for [`snapshot`](Self::snapshot) and [`Snapshot::checksum`].
    pub fn checksum(&mut self) -> Result<u64> {
        self.with_snapshot(Snapshot::checksum)
    }

    pub(super) fn with_snapshot<R>(&mut self, read: impl Fn(&Snapshot) -> Result<R>) -> Result<R> {
        self.with_spare_snapshot(|world, spare| {
            world.snapshot_into(spare)?;
            read(spare)
        })
    }
}
