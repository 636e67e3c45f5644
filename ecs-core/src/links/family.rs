//! The flags "has a parent" and "has children". They exist only once a system names one, so other games
//! do not pay for their upkeep.

use std::any::TypeId;

use super::hierarchy::Hierarchy;
use crate::entity::Entity;
use crate::storage::bits::{Ones, index_at};
use crate::storage::{ComponentId, Storage, VIEW_WORD};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Family {
    Parent,
    Children,
}

impl Family {
    pub const BOTH: [Self; 2] = [Self::Parent, Self::Children];

    #[inline(always)]
    pub fn flag_key(self) -> TypeId {
        struct Key<const FAMILY: usize>;

        match self {
            Self::Parent => TypeId::of::<Key<0>>(),
            Self::Children => TypeId::of::<Key<1>>(),
        }
    }

    pub fn flag_name(self) -> &'static str {
        match self {
            Self::Parent => "HasParent",
            Self::Children => "HasChildren",
        }
    }

    /// Makes both flags, and returns this one. Call it within `Parts::declaring_flags`.
    pub fn register_flags(self, storage: &mut Storage) -> ComponentId {
        let register = |it: Self| {
            storage.register_flag(it.flag_key(), it.flag_name().into(), false, Box::new(it))
        };
        Self::BOTH.map(register)[self as usize]
    }

    #[inline]
    pub fn has_flags(storage: &Storage) -> bool {
        storage.flag(Self::Parent.flag_key()) != ComponentId::NONE
    }
}

impl Hierarchy {
    /// Whether an entity that is not doomed has a parent, or a child that is not doomed.
    pub(crate) fn has(&self, family: Family, entity: Entity) -> bool {
        match family {
            Family::Parent => self.parent(entity).is_some(),
            Family::Children => self.children(entity).any(|it| !self.is_doomed(it)),
        }
    }

    /// Which of 64 indices have a parent, or children.
    pub(crate) fn word_with(&self, family: Family, word: usize) -> u64 {
        let tree = self
            .view
            .as_deref()
            .filter(|_| word >= VIEW_WORD)
            .unwrap_or(self);
        let has = |bit: &u32| {
            let entity = tree.linked_entity(index_at(word, *bit));
            match family {
                Family::Parent => self.parent(entity).is_some(),
                Family::Children => self.child_count(entity) > 0,
            }
        };
        (Ones(tree.linked.word(word)).filter(has)).fold(0, |all, bit| all | 1 << bit)
    }

    /// At least the words of a page in which `word_with` finds any.
    pub(crate) fn summary(&self, page: usize) -> u64 {
        self.linked.simulation.summary(page)
    }

    /// The entities that have a parent or a child. Some may come twice.
    pub(crate) fn linked_entities(&self) -> impl Iterator<Item = Entity> {
        let trees = [Some(self), self.view.as_deref()].into_iter().flatten();
        trees.flat_map(|tree| tree.linked.indices().map(|it| tree.linked_entity(it)))
    }
}
