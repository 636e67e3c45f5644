//! The links of relations that an aspect gives its entity. Each is a *bond*.

use std::any::TypeId;
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use ecs_core::{Commands, Entity, Relation};

use crate::aspect::Aspect;
use crate::budget::Budget;
use crate::error::{Error, Result, Route};
use crate::link::{Link, Targets};

/// Whether the aspect's entity is the source or the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Direction {
    To,
    From,
}

impl Direction {
    /// The source and the target.
    pub fn ends(self, entity: Entity, other: Entity) -> [Entity; 2] {
        match self {
            Self::To => [entity, other],
            Self::From => [other, entity],
        }
    }

    /// As files and messages say it.
    pub fn word(self) -> &'static str {
        match self {
            Self::To => "to",
            Self::From => "from",
        }
    }
}

/// The value of a link, with its type erased.
pub(crate) trait LinkValue: Send + Sync {
    fn link(&self, commands: &mut Commands<'_>, ends: [Entity; 2]);
    fn is_empty(&self) -> bool;

    #[cfg(feature = "files")]
    fn relation_type(&self) -> ecs_core::RelationType;

    /// `None` unless the type is reflected.
    #[cfg(feature = "files")]
    fn tree(&self) -> Option<ecs_core::Value>;
}

impl<R: Relation + Clone> LinkValue for R {
    fn link(&self, commands: &mut Commands<'_>, [source, target]: [Entity; 2]) {
        commands.link(source, self.clone(), target);
    }

    fn is_empty(&self) -> bool {
        size_of::<R>() == 0
    }

    #[cfg(feature = "files")]
    fn relation_type(&self) -> ecs_core::RelationType {
        ecs_core::RelationType::of::<R>()
    }

    #[cfg(feature = "files")]
    fn tree(&self) -> Option<ecs_core::Value> {
        Some(self.relation_type().field_tree(self).ok()?.value().clone())
    }
}

#[derive(Clone)]
pub(crate) struct Bond {
    relation: TypeId,
    pub name: Cow<'static, str>,
    /// Whether the entity can have only one such link, so that a later bond takes its place.
    is_only: bool,
    pub direction: Direction,
    pub link: Link,
    /// `None` for a removal. That is kept, so that it can win where the removed bond arrives again.
    pub value: Option<Arc<dyn LinkValue>>,
    /// The names of the aspect that has said it, and of those whose bonds it has replaced. Each build
    /// has a copy of its own, so they are told apart by address.
    authors: Vec<Arc<str>>,
}

impl Bond {
    pub fn new<R: Relation>(
        direction: Direction,
        link: Link,
        value: Option<Arc<dyn LinkValue>>,
    ) -> Self {
        let rules = R::RULES;
        Self {
            relation: TypeId::of::<R>(),
            name: R::name(),
            is_only: match direction {
                _ if rules.symmetric => rules.one_target || rules.one_source,
                Direction::To => rules.one_target,
                Direction::From => rules.one_source,
            },
            direction: if rules.symmetric {
                Direction::To
            } else {
                direction
            },
            link,
            value,
            authors: Vec::new(),
        }
    }

    /// Queues the link of an entity whose links lead to `targets`.
    pub fn queue(&self, entity: Entity, targets: &Targets, commands: &mut Commands<'_>) {
        let other = targets.get(self.link.stand_in());
        if let Some(value) = self.value.as_ref().filter(|_| other != Entity::DANGLING) {
            value.link(commands, self.direction.ends(entity, other));
        }
    }

    /// An aspect has one bond for each.
    fn place(&self) -> (TypeId, Direction, Option<Link>) {
        let link = (!self.is_only).then(|| self.link.clone());
        (self.relation, self.direction, link)
    }

    fn has_replaced(&self, other: &Self) -> bool {
        (self.authors.iter()).any(|it| Arc::ptr_eq(it, &other.authors[0]))
    }

    /// Values that cannot be compared count as different.
    pub fn says_the_same_as(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (None, None) => true,
            (Some(ours), Some(theirs)) if self.link == other.link => {
                #[cfg(feature = "files")]
                if ours.tree().is_some_and(|tree| Some(tree) == theirs.tree()) {
                    return true;
                }
                ours.is_empty() || Arc::ptr_eq(ours, theirs)
            }
            _ => false,
        }
    }

    fn title(&self) -> String {
        format!("{} {} {}", self.name, self.direction.word(), self.link)
    }
}

/// The bonds of the includes, in their order, with the aspect's `own` on top.
pub(crate) fn gather<'a>(
    name: &Arc<str>,
    includes: impl Iterator<Item = &'a Aspect>,
    own: &[Bond],
    budget: &mut Budget,
) -> Result<Vec<Bond>> {
    // For each place, the bonds that no other has replaced, each with its include.
    let (mut places, mut rivals) = (BTreeMap::new(), Vec::<Vec<(Bond, Option<&Aspect>)>>::new());
    let mut position_of = |bond: &Bond, rivals: &mut Vec<_>| {
        *places.entry(bond.place()).or_insert_with(|| {
            rivals.push(Vec::new());
            rivals.len() - 1
        })
    };
    for include in includes {
        for bond in &include.0.bonds {
            let position = position_of(bond, &mut rivals);
            let rivals = &mut rivals[position];
            let names = bond
                .link
                .names
                .iter()
                .map(|it| 32 + it.len())
                .sum::<usize>();
            if budget.spend(1 + rivals.len(), 256 + 2 * names + 16 * bond.authors.len())
                && !rivals.iter().any(|it| it.0.has_replaced(bond))
            {
                rivals.retain(|it| !bond.has_replaced(&it.0));
                rivals.push((bond.clone(), Some(include)));
            }
        }
    }
    for bond in own {
        let position = position_of(bond, &mut rivals);
        let replaced = std::mem::take(&mut rivals[position]);
        let is_there = |it: &(Bond, _)| it.0.value.is_some() && it.0.link == bond.link;
        if bond.value.is_none() && !replaced.iter().any(is_there) {
            let (aspect, name) = (name.to_string(), bond.title());
            return Err(Error::NotInherited { aspect, name });
        }
        let earlier = replaced.into_iter().flat_map(|it| it.0.authors);
        let authors = [name.clone()].into_iter().chain(earlier).collect();
        rivals[position].push((
            Bond {
                authors,
                ..bond.clone()
            },
            None,
        ));
    }
    let settle = |mut rivals: Vec<(Bond, Option<&Aspect>)>| {
        if let Some(second) = rivals[1..]
            .iter()
            .find(|it| !it.0.says_the_same_as(&rivals[0].0))
        {
            let route = |(_, include): &(_, Option<&Aspect>)| {
                Route(include.iter().map(|it| it.name().into()).collect())
            };
            return Err(Error::Conflict {
                aspect: name.to_string(),
                field: second.0.title(),
                sides: [&rivals[0], second].map(route),
            });
        }
        let others = Vec::from_iter(rivals.drain(1..).flat_map(|it| it.0.authors));
        let (mut bond, _) = rivals.remove(0);
        bond.authors.extend(others);
        Ok(bond)
    };
    rivals
        .into_iter()
        .filter(|it| !it.is_empty())
        .map(settle)
        .collect()
}
