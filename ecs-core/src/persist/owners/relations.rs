//! Relations in checksums and saves.

use std::sync::Arc;

use super::fact::Fact;
use super::persistent::{Listing, Loading, Saving};
use crate::error::Result;
use crate::links::{RelationCopy, Side};
use crate::persist::format::saved_by_name;
use crate::persist::subject::Subject;
use crate::storage::TypeInfo;

const KIND: &str = "relation";

fn saved(relations: &[RelationCopy]) -> Result<Vec<(&Arc<TypeInfo>, &RelationCopy)>> {
    let used = relations.iter().filter(|it| it.len() > 0);
    saved_by_name(KIND, used.map(|it| (&it.kind.info, it)))
}

pub(super) fn facts(relations: &[RelationCopy], out: &mut Listing<'_>) -> Result {
    let mut lists = [Vec::new(), Vec::new()];
    for (info, relation) in saved(relations)? {
        let (graph, name) = (relation.graph(), Arc::<str>::from(&*info.name));
        for entity in out.ids.iter() {
            for (list, side) in lists.iter_mut().zip([Side::Targets, Side::Sources]) {
                list.clear();
                list.extend(graph.list(entity, side).entities());
            }
            if lists.iter().all(Vec::is_empty) {
                continue;
            }
            let fields = [
                ("targets", Fact::Ids(&lists[0])),
                ("sources", Fact::Ids(&lists[1])),
            ];
            let fields = &fields[..graph.rules.sides().len()];
            (out.add)(&Subject::Links(entity, name.clone()), Fact::Struct(fields))?;
            for (link, target) in graph.list(entity, Side::Targets) {
                if !graph.rules.symmetric || entity < target {
                    let value = Fact::Instance(KIND, info, relation.value(link));
                    (out.add)(&Subject::Link(entity, target, name.clone()), value)?;
                }
            }
        }
    }
    Ok(())
}

pub(super) fn save(relations: &[RelationCopy], out: &mut Saving) -> Result {
    for (info, relation) in saved(relations)? {
        let links = (relation.graph()).linking_order(&mut out.ids.iter(), &|_| true, &|_| true);
        let section = (out.encoding).links(info, &links, |link| relation.value(link))?;
        out.document.relations.push(section);
    }
    Ok(())
}

pub(super) fn load(from: &mut Loading<'_>) -> Result<Vec<RelationCopy>> {
    let all = from
        .decoder
        .relations(from.live.links.relations())?
        .into_iter();
    Ok(all
        .filter_map(|it| it.into_batch().into_table().copy())
        .collect())
}
