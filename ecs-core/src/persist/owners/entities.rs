//! Entity ids in checksums and saves.

use super::persistent::{Listing, Loading, Persistent, Saving};
use crate::entity::{Allocator, IdContents, IdCopy, KindContents};
use crate::error::Result;
use crate::persist::format::inconsistent;
use crate::persist::value::Value;

impl Persistent for IdCopy {
    fn facts(ids: &Self, out: &mut Listing<'_>) -> Result {
        // `Links` adds the fact for each living entity, and no later id depends on the retired.
        let IdContents {
            alive: _,
            next,
            retired: _,
            kinds,
        } = ids.lists();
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

    fn save(ids: &Self, out: &mut Saving) -> Result {
        let IdContents {
            alive,
            next,
            retired,
            kinds,
        } = ids.lists();
        out.document.kinds = kinds;
        out.document.entities = alive;
        let whole = out.document.whole();
        (whole.next_ids, whole.retired_ids) = (next, retired);
        Ok(())
    }

    fn load(from: &mut Loading<'_>) -> Result<Self> {
        let (alive, whole) = (&from.decoder.document.entities, from.whole);
        Allocator::from_lists(
            alive,
            &whole.next_ids,
            &whole.retired_ids,
            from.decoder.document.kinds.as_deref(),
        )
        .map(Allocator::into_copy)
        .map_err(|problem| inconsistent("its entities", problem))
    }
}
