//! Entity ids in checksums and saves.

use std::mem;

use super::persistent::{Listing, Loading, Persistent, Saving};
use crate::entity::{Allocator, Entity, IdContents, KindContents, Life};
use crate::error::Result;
use crate::persist::format::{Encoder, Payloads, Save, inconsistent, require_at_most};
use crate::persist::value::Value;

impl Persistent for Allocator {
    fn facts(ids: IdContents, out: &mut Listing<'_>) -> Result {
        // `Links` adds the fact for each living entity, and no later id depends on the retired.
        let IdContents {
            alive: _,
            next,
            retired: _,
            kinds,
        } = ids;
        out.next_ids.push(("entities", next.into()));
        let kind = |KindContents {
                        hash,
                        common_spawns,
                        groups,
                    }| {
            let fields = [
                ("hash", Value::from(hash)),
                ("common_spawns", common_spawns.into()),
                ("groups", groups.into()),
            ];
            Value::fields(fields)
        };
        let kinds = kinds.map(|kinds| Value::List(kinds.into_iter().map(kind).collect()));
        out.next_ids.extend(kinds.map(|kinds| ("kinds", kinds)));
        Ok(())
    }

    fn save(ids: IdContents, out: &mut Saving<'_, impl Encoder>) -> Result {
        let IdContents {
            alive,
            next,
            retired,
            kinds,
        } = ids;
        out.document.set_kinds(kinds);
        out.document.entities = alive;
        let whole = out.document.whole();
        (whole.next_ids, whole.retired_ids) = (next, retired);
        Ok(())
    }

    fn load<P>(from: &mut Loading<'_, P, impl Payloads<P>>) -> Result<Self> {
        let (alive, whole) = (&from.decoder.document.entities, from.whole);
        let count = alive.len() + whole.next_ids.len() + whole.retired_ids.len();
        require_at_most(count, Save::MAX_ENTITIES, "ids")?;
        rebuild_allocator(
            alive,
            &whole.next_ids,
            &whole.retired_ids,
            from.decoder.document.kinds.as_deref(),
        )
        .map_err(|problem| inconsistent("its entities", problem))
    }
}

pub(crate) fn rebuild_allocator(
    alive: &[Entity],
    next: &[Entity],
    retired: &[Entity],
    kinds: Option<&[KindContents]>,
) -> Result<Allocator, String> {
    let count = alive.len() + next.len() + retired.len();
    // slotmap's serde form, which is the only way to set a version. Slot 0 is its own.
    let mut slots = vec![(None, 0); count + 1];
    let mut occupy = |entity: Entity, life: Life, version: Option<u32>| {
        let slot = slots
            .get_mut(entity.index() as usize)
            .filter(|_| entity.index() != 0);
        let slot = slot.ok_or_else(|| {
            format!("the index of {entity} is not from 1 to {count}, the number of ids")
        })?;
        let version = version.ok_or_else(|| format!("{entity} cannot have this version"))?;
        match mem::replace(slot, (Some(life), version)) {
            (None, _) => Ok(()),
            _ => Err(format!("the index of {entity} comes twice")),
        }
    };
    for &it in alive {
        occupy(it, Life::Alive, Some(it.version()))?;
    }
    for &it in retired {
        occupy(
            it,
            Life::Dead,
            (it.version() == u32::MAX).then_some(u32::MAX),
        )?;
    }
    // By spawn, a free slot starts with its previous version, which `from_slots` advances.
    for &it in next {
        match kinds {
            Some(_) => occupy(it, Life::Ready, Some(it.version()))?,
            None => occupy(it, Life::Dead, it.version().checked_sub(2))?,
        }
    }

    let slots = postcard::to_allocvec(&slots).and_then(|bytes| postcard::from_bytes(&bytes));
    Allocator::from_slots(slots.map_err(|error| error.to_string())?, next, kinds)
}
