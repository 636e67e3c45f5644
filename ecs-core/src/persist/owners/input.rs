//! Waiting input in saves.

use super::persistent::{Listing, Loading, Persistent, Saving};
use crate::error::Result;
use crate::persist::format::{saved_by_name, section};
use crate::persist::reflect::type_named;
use crate::resource::{InputList, Inputs};

impl Persistent for Inputs {
    /// Peers may have different input waiting.
    fn facts(_: &[Box<dyn InputList>], _: &mut Listing<'_>) -> Result {
        Ok(())
    }

    fn save(lists: &[Box<dyn InputList>], out: &mut Saving) -> Result {
        let waiting: Vec<_> = lists.iter().map(|it| (it.info(), it.values())).collect();
        let waiting = waiting.iter().filter(|(_, values)| !values.is_empty());
        let waiting = waiting.map(|(info, values)| (info, values.iter()));
        for (info, values) in saved_by_name("input", waiting)? {
            let values = values.map(|&it| out.encoding.value("input", info, it));
            let section = section("input", info, values.collect::<Result<_>>()?)?;
            out.document.whole().inputs.push(section);
        }
        Ok(())
    }

    fn load(from: &mut Loading<'_>) -> Result<Self> {
        let (lists, decoder) = (from.live.input.lists(), &mut from.decoder);
        let known: Vec<_> = lists.map(|list| (list.info(), list)).collect();
        let mut inputs = Inputs::default();
        for section in &from.whole.inputs {
            let found = type_named("input", &section.name, known.iter().map(|(info, _)| info));
            let Some(info) = decoder.accept("input", section, section.data.len(), found)? else {
                continue;
            };
            for (_, list) in known.iter().filter(|(other, _)| other.is_same_type(info)) {
                for payload in &section.data {
                    let value = decoder.value(info, section.version, payload, &"waiting input")?;
                    inputs.list_like(*list).push_any(value);
                }
            }
        }
        Ok(inputs)
    }
}
