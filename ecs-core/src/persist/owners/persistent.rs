//! What each owner implements, and what it is given to work with.

use super::fact::Fact;
use crate::entity::{Entity, IdCopy};
use crate::error::Result;
use crate::owner::Owner;
use crate::persist::format::{Decoder, Document, Encoding, Whole};
use crate::persist::subject::Subject;
use crate::persist::value::Value;
use crate::simulation::Live;
use crate::storage::bits::Bits;
use crate::system::Systems;

pub(crate) trait Persistent: Owner {
    /// Lists the facts that checksums and diffs cover, in an order that depends on nothing else.
    fn facts(contents: Self::Contents<'_>, out: &mut Listing<'_>) -> Result;

    fn save(contents: Self::Contents<'_>, out: &mut Saving) -> Result;

    fn load(from: &mut Loading<'_>) -> Result<Self>;
}

pub(crate) type AddFact<'a> = &'a mut dyn FnMut(&Subject, Fact<'_>) -> Result;

pub(crate) struct Listing<'a> {
    pub add: AddFact<'a>,
    pub ids: ByIndex,
    /// The fields of the last fact, `Subject::NextIds`, to which several owners add.
    pub next_ids: Vec<(&'static str, Value)>,
}

pub(crate) struct Saving {
    pub document: Document<'static>,
    pub encoding: Encoding,
    pub ids: ByIndex,
}

pub(crate) struct Loading<'a> {
    pub whole: &'a Whole<'a>,
    pub decoder: Decoder<'a>,
    /// The world's own state, which knows the types and the systems.
    pub live: &'a Live<Systems>,
}

/// The living entities, by index.
pub(crate) struct ByIndex(Vec<Entity>);

impl ByIndex {
    pub fn new(ids: &IdCopy) -> Self {
        let mut entities = Vec::new();
        for entity in ids.iter() {
            entities.resize(entity.index() as usize, Entity::DANGLING);
            entities.push(entity);
        }
        Self(entities)
    }

    #[inline]
    pub fn at(&self, index: u32) -> Entity {
        *self.0.get(index as usize).unwrap_or(&Entity::DANGLING)
    }

    pub fn of(&self, indices: &Bits) -> Vec<Entity> {
        indices.indices().map(|index| self.at(index)).collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        self.0.iter().copied().filter(|&it| it != Entity::DANGLING)
    }
}
