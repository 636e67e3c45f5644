//! Entity ids in checksums and saves.

use serde::{Deserialize, Deserializer};

use super::persistent::{Listing, Loading, Persistent, Saving};
use crate::entity::{Allocator, Entity, IdContents, Life};
use crate::error::Result;
use crate::persist::format::{Encoder, Payloads, Save, inconsistent, require_at_most};

impl Persistent for Allocator {
    fn facts(ids: IdContents, out: &mut Listing<'_>) -> Result {
        // `Links` adds the fact for each living entity, and no later id depends on the retired.
        let IdContents {
            alive: _,
            next,
            retired: _,
        } = ids;
        out.next_ids.push(("entities", next.into()));
        Ok(())
    }

    fn save(ids: IdContents, out: &mut Saving<'_, impl Encoder>) -> Result {
        let IdContents {
            alive,
            next,
            retired,
        } = ids;
        out.document.entities = alive;
        let whole = out.document.whole();
        (whole.next_ids, whole.retired_ids) = (next, retired);
        Ok(())
    }

    fn load<P>(from: &mut Loading<'_, P, impl Payloads<P>>) -> Result<Self> {
        let (alive, whole) = (&from.decoder.document.entities, from.whole);
        let count = alive.len() + whole.next_ids.len() + whole.retired_ids.len();
        require_at_most(count, Save::MAX_ENTITIES, "ids")?;
        rebuild(alive, &whole.next_ids, &whole.retired_ids)
            .map_err(|problem| inconsistent("its entities", problem))
    }
}

fn rebuild(alive: &[Entity], next: &[Entity], retired: &[Entity]) -> Result<Allocator, String> {
    let count = alive.len() + next.len() + retired.len();
    // slotmap's serde form, which is the only way to set a version. Slot 0 is its own.
    let mut slots = vec![(None, 0); count + 1];
    let mut occupy = |entity: Entity, is_alive, version: Option<u32>| {
        let index = entity.index() as usize;
        let outside =
            || format!("the index of {entity} is not from 1 to {count}, the number of ids");
        let slot = slots.get_mut(index).filter(|_| index != 0);
        let slot = slot.ok_or_else(outside)?;
        let version = version.ok_or_else(|| format!("{entity} cannot have this version"))?;
        match std::mem::replace(slot, (Some(is_alive), version)) {
            (None, _) => Ok(()),
            _ => Err(format!("the index of {entity} comes twice")),
        }
    };
    for &id in alive {
        occupy(id, true, Some(id.version()))?;
    }
    for &id in retired {
        occupy(id, false, (id.version() == u32::MAX).then_some(u32::MAX))?;
    }
    // A free slot starts with its previous version, which `from_slots` advances by releasing it.
    for &id in next {
        occupy(id, false, id.version().checked_sub(2))?;
    }

    let slots = postcard::to_allocvec(&slots).and_then(|bytes| postcard::from_bytes(&bytes));
    let slots = slots.map_err(|error| error.to_string())?;
    Ok(Allocator::from_slots(slots, next))
}

impl<'de> Deserialize<'de> for Life {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        bool::deserialize(from).map(|is_alive| if is_alive { Self::Alive } else { Self::Dead })
    }
}
