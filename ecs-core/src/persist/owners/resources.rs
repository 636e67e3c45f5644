//! Resources and buffers in checksums and saves.

use super::fact::Fact;
use super::persistent::{Listing, Loading, Persistent, Saving};
use crate::error::{Result, in_range};
use crate::persist::format::{inconsistent, saved_by_name};
use crate::persist::reflect::type_named;
use crate::persist::subject::Subject;
use crate::resource::{BufferNumbers, ResourceCopies, Stored, StoredBuffers};
use crate::time::MAX_COUNTER;

impl Persistent for ResourceCopies {
    fn facts((values, buffers): Self::Contents<'_>, out: &mut Listing<'_>) -> Result {
        let buffers = assemble(buffers);
        for (info, value) in saved_by_name(
            "resource",
            values.iter().chain(&buffers).filter_map(Stored::entry),
        )? {
            let subject = Subject::Resource(info.name.as_ref().into());
            (out.add)(&subject, Fact::Instance("resource", info, value))?;
        }
        Ok(())
    }

    fn save((values, buffers): Self::Contents<'_>, out: &mut Saving) -> Result {
        let buffers = assemble(buffers);
        for entry in saved_by_name(
            "resource",
            values.iter().chain(&buffers).filter_map(Stored::entry),
        )? {
            let section = out.encoding.single("resource", entry)?;
            out.document.whole().resources.push(section);
        }
        Ok(())
    }

    fn load(from: &mut Loading<'_>) -> Result<Self> {
        let (whole, decoder) = (from.whole, &mut from.decoder);
        let mut resources: Vec<Stored> = Vec::new();
        for section in &whole.resources {
            let found = type_named("resource", &section.name, from.live.resources.types());
            let Some(info) = decoder.accept("resource", section, 1, found)? else {
                continue;
            };
            let place = format_args!("the resource `{}`", section.name);
            if resources.iter().any(|it| it.info.is_same_type(info)) {
                return Err(inconsistent(place, "it comes twice"));
            }
            let value = decoder.value(info, section.version, &section.data, &place)?;
            let last_buffer = (info.highest_handle)(&*value);
            if let Some(number) = last_buffer.filter(|&number| number > whole.buffers_created) {
                let problem = format!("buffer {number} is past the count of buffers created");
                return Err(inconsistent(place, problem));
            }
            resources.push(Stored::new(info, Some(value)));
        }
        Ok(Self {
            values: resources,
            buffers: Vec::new(),
        })
    }
}

fn assemble(buffers: &[StoredBuffers]) -> Vec<Stored> {
    Vec::from_iter(
        buffers
            .iter()
            .map(|it| Stored::new(&it.info, Some(it.copies.assemble()))),
    )
}

impl Persistent for BufferNumbers {
    fn facts(created: u64, out: &mut Listing<'_>) -> Result {
        out.next_ids.push(("buffers", created.into()));
        Ok(())
    }

    fn save(created: u64, out: &mut Saving) -> Result {
        out.document.whole().buffers_created = created;
        Ok(())
    }

    fn load(from: &mut Loading<'_>) -> Result<Self> {
        let created = from.whole.buffers_created;
        in_range("number of buffers", created as f64, 0.0, MAX_COUNTER)
            .map_err(|error| inconsistent("its buffers", error))?;
        Ok(Self(created))
    }
}
