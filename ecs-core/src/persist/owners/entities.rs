use serde::{Deserialize, Deserializer};

use super::persistent::{Listing, Loading, Persistent, Saving};
use crate::entity::{Allocator, Entity, IdContents, Life};
use crate::error::Result;
use crate::persist::format::{Encoder, Payloads, Save, inconsistent, require_at_most};

impl Persistent for Allocator {
    fn facts(ids: IdContents, out: &mut Listing<'_>) -> Result {
        // The links list the living, and no later id depends on the retired.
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
        let (alive, whole) = (&from.document.entities, from.whole);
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
        let slot = slots
            .get_mut(entity.index() as usize)
            .filter(|_| entity.index() != 0);
        let slot = slot.ok_or_else(|| {
            format!("the index of {entity} is not from 1 to {count}, the number of ids")
        })?;
        let version = version.ok_or_else(|| format!("{entity} cannot have this version"))?;
        match std::mem::replace(slot, (Some(is_alive), version)) {
            (None, _) => Ok(()),
            _ => Err(format!("the index of {entity} comes twice")),
        }
    };
    alive
        .iter()
        .try_for_each(|&it| occupy(it, true, Some(it.version())))?;
    retired.iter().try_for_each(|&it| {
        occupy(
            it,
            false,
            Some(it.version()).filter(|&last| last == u32::MAX),
        )
    })?;
    // Each free id starts as the one before it, which the allocator releases.
    next.iter()
        .try_for_each(|&it| occupy(it, false, it.version().checked_sub(2)))?;

    let slots = postcard::to_allocvec(&slots).and_then(|bytes| postcard::from_bytes(&bytes));
    Ok(Allocator::from_slots(
        slots.map_err(|error| error.to_string())?,
        next,
    ))
}

impl<'de> Deserialize<'de> for Life {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        bool::deserialize(from).map(|is_alive| if is_alive { Self::Alive } else { Self::Dead })
    }
}
