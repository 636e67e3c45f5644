//! All links and keys in checksums and saves.

use super::fact::Fact;
use super::persistent::{Listing, Loading, Persistent, Saving};
use crate::error::Result;
use crate::links::{LinkContents, LinkCopy, Links};
use crate::persist::subject::Subject;

impl Persistent for LinkCopy {
    fn facts(links: LinkContents<'_>, out: &mut Listing<'_>) -> Result {
        let LinkContents {
            hierarchy,
            keys,
            keys_generated,
            relations,
        } = links;
        let mut children = Vec::new();
        for entity in out.ids.iter() {
            let key = keys.of(entity).map(Fact::String);
            children.clear();
            children.extend(hierarchy.children(entity));
            let fields = [
                ("key", Fact::Option(key.as_ref())),
                ("children", Fact::Ids(&children)),
            ];
            (out.add)(&Subject::Entity(entity), Fact::Struct(&fields))?;
        }
        out.next_ids.push(("keys", keys_generated.into()));
        super::relations::facts(relations, out)
    }

    fn save(links: LinkContents<'_>, out: &mut Saving) -> Result {
        let LinkContents {
            hierarchy,
            keys,
            keys_generated,
            relations,
        } = links;
        super::relations::save(relations, out)?;
        out.document.add_links(&hierarchy, &keys);
        out.document.whole().keys_generated = keys_generated;
        Ok(())
    }

    fn load(from: &mut Loading<'_>) -> Result<Self> {
        let hierarchy = from.decoder.hierarchy(|entity, _| entity)?;
        let generated = from.whole.keys_generated;
        let mut copy = Self::default();
        Links::new(hierarchy, &from.decoder.document.keys, generated).copy_into(&mut copy);
        copy.relations = super::relations::load(from)?;
        Ok(copy)
    }
}
