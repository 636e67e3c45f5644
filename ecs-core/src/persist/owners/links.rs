//! The hierarchy and keys in checksums and saves.

use super::persistent::{Listing, Loading, Persistent, Saving};
use crate::error::Result;
use crate::links::{LinkContents, Links};
use crate::persist::format::{Encoder, Payloads};
use crate::persist::subject::Subject;
use crate::persist::value::Value;

impl Persistent for Links {
    fn facts(links: LinkContents<'_>, out: &mut Listing<'_>) -> Result {
        let LinkContents {
            hierarchy,
            keys,
            keys_generated,
        } = links;
        for entity in out.ids.iter() {
            let key = Value::from(keys.of(entity));
            let children: Vec<_> = hierarchy.children(entity).collect();
            let fields = [("key", key), ("children", children.into())];
            (out.add)(Subject::Entity(entity), Value::fields(fields));
        }
        out.next_ids.push(("keys", keys_generated.into()));
        Ok(())
    }

    fn save(links: LinkContents<'_>, out: &mut Saving<'_, impl Encoder>) -> Result {
        let LinkContents {
            hierarchy,
            keys,
            keys_generated,
        } = links;
        out.document.add_links(hierarchy, keys);
        out.document.whole().keys_generated = keys_generated;
        Ok(())
    }

    fn load<P>(from: &mut Loading<'_, P, impl Payloads<P>>) -> Result<Self> {
        let hierarchy = from.decoder.hierarchy(|entity, _| entity)?;
        let generated = from.whole.keys_generated;
        Ok(Self::new(hierarchy, &from.decoder.document.keys, generated))
    }
}
