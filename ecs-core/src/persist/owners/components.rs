//! Components in checksums and saves.

use std::sync::Arc;

use super::fact::Fact;
use super::persistent::{Listing, Loading, Persistent, Saving};
use crate::error::Result;
use crate::persist::format::saved_by_name;
use crate::persist::subject::Subject;
use crate::storage::{SetCopies, SetCopy, TypeInfo};

impl Persistent for SetCopies {
    fn facts(sets: &[SetCopy], out: &mut Listing<'_>) -> Result {
        for (info, set) in saved(sets)? {
            let name: Arc<str> = info.name.as_ref().into();
            for (index, value) in set.any_values() {
                let subject = Subject::Component(out.ids.at(index), name.clone());
                (out.add)(&subject, Fact::Instance("component", info, value))?;
            }
        }
        Ok(())
    }

    fn save(sets: &[SetCopy], out: &mut Saving) -> Result {
        for (_, set) in saved(sets)? {
            let section = out.encoding.set(set, |index| out.ids.at(index))?;
            out.document.components.push(section);
        }
        Ok(())
    }

    fn load(from: &mut Loading<'_>) -> Result<Self> {
        let mut copies = Vec::new();
        (from.decoder).components(&from.live.components, |live, components| {
            if let Some(copy) = components.read_pages() {
                copies.push(copy);
                return Ok(());
            }
            let mut set = live.empty_like();
            if let Some(load) = live.type_info().loader() {
                components.read(|entity, value| load(&mut set, entity.index(), value))?;
            }
            copies.extend(set.copy());
            Ok(())
        })?;
        Ok(Self(copies))
    }
}

fn saved(sets: &[SetCopy]) -> Result<Vec<(&Arc<TypeInfo>, &SetCopy)>> {
    let used = sets.iter().filter(|set| set.pages.len() > 0);
    saved_by_name("component", used.map(|set| (&set.info, set)))
}
