//! The links of relations in a document.

use std::any::Any;
use std::sync::Arc;

use super::bytes::Encoding;
use super::decode::Decoder;
use super::document::{SavedLinks, Section, inconsistent};
use super::encode::section;
use crate::entity::Entity;
use crate::error::Result;
use crate::links::{Graph, LinkBatch, RelationKind, Relations};
use crate::storage::{AnyBox, TypeInfo};

const KIND: &str = "relation";

impl Encoding {
    /// `links` are from `Graph::linking_order`.
    pub(crate) fn links<'a>(
        self,
        info: &TypeInfo,
        links: &[(u32, [Entity; 2])],
        value_of: impl Fn(u32) -> &'a dyn Any,
    ) -> Result<Section<SavedLinks<'static>>> {
        let values = || (links.iter()).map(|&(link, [_, target])| (target, value_of(link)));
        let saved = SavedLinks {
            sources: links.iter().map(|&(_, [source, _])| source).collect(),
            targets: self.components(info, values)?.data,
        };
        section(KIND, info, saved)
    }
}

/// The links of one relation in a save, which keep its rules.
pub(crate) struct DecodedLinks {
    pub kind: Arc<RelationKind>,
    ends: Vec<[Entity; 2]>,
    pub values: Vec<AnyBox>,
}

impl DecodedLinks {
    pub fn into_batch(self) -> LinkBatch {
        let mut batch = LinkBatch::new(&self.kind);
        for (ends, value) in self.ends.into_iter().zip(self.values) {
            batch.push(ends, value);
        }
        batch
    }
}

impl Decoder<'_> {
    pub fn relations(&mut self, known: &Relations) -> Result<Vec<DecodedLinks>> {
        let mut all: Vec<DecodedLinks> = Vec::new();
        for section in &self.document.relations {
            let kind = known.by_name(&section.name).map(|it| &it.0.kind);
            let (found, count) = (kind.clone().map(|it| &it.info), section.data.sources.len());
            if self.accept(KIND, section, count, found)?.is_some() {
                let links = self.links(kind?, section)?;
                if all.iter().any(|it| Arc::ptr_eq(&it.kind, &links.kind)) {
                    return Err(inconsistent(place_of(section), "it comes twice"));
                }
                all.push(links);
            }
        }
        Ok(all)
    }

    fn links(
        &self,
        kind: &Arc<RelationKind>,
        section: &Section<SavedLinks<'_>>,
    ) -> Result<DecodedLinks> {
        let (place, SavedLinks { sources, targets }) = (&place_of(section), &section.data);
        let uneven = || inconsistent(place, "it has not as many targets as sources");
        // A save's ids may be huge, so the rules are checked on their positions.
        let stand_in = |it| {
            self.position(it, place)
                .map(|at| Entity::from_parts(at + 1, 1))
        };
        let (mut graph, mut ends, mut values) = (Graph::new(kind.rules), Vec::new(), Vec::new());
        let check = |target| {
            let source = *sources.get(ends.len()).ok_or_else(uneven)?;
            let [from, to] = [stand_in(source)?, stand_in(target)?];
            let problem = if graph.find(from, to).is_some() {
                "comes twice"
            } else if from == to && kind.rules.symmetric {
                "joins an entity to itself, and the relation is `symmetric`"
            } else if !graph.has_room_for([from, to]) {
                "is one too many for `one_target` or `one_source`"
            } else {
                graph.insert(from, to);
                ends.push([source, target]);
                return Ok(());
            };
            Err(inconsistent(
                place,
                format!("the link from {source} to {target} {problem}"),
            ))
        };
        let info = (&*kind.info, section.version);
        self.column(info, targets, place, check, |_, it| values.push(it.boxed()))?;
        if ends.len() < sources.len() {
            return Err(uneven());
        }
        if kind.rules.acyclic && graph.has_cycle() {
            return Err(inconsistent(
                place,
                "its links form a cycle, and it is `acyclic`",
            ));
        }
        let kind = kind.clone();
        Ok(DecodedLinks { kind, ends, values })
    }
}

fn place_of<T>(section: &Section<T>) -> String {
    format!("the {KIND} `{}`", section.name)
}
