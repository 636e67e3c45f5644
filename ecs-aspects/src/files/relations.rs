//! The relations that files can name.

use std::sync::Arc;

use ecs_core::{Relation, RelationType, Result, Value};

use crate::bond::{Bond, Direction};
use crate::link::Link;

/// With no value, it makes a removal.
type MakeBond = fn(&RelationType, Direction, Link, Option<Value>) -> Result<Bond>;

#[derive(Clone)]
pub(super) struct BondMaker {
    pub ty: RelationType,
    make: MakeBond,
}

impl BondMaker {
    pub fn of<R: Relation + Clone>() -> Self {
        Self {
            ty: RelationType::of::<R>(),
            make: |ty, direction, link, value| {
                let value = value.map(|value| ty.make::<R>(value)).transpose()?;
                Ok(Bond::new::<R>(
                    direction,
                    link,
                    value.map(|it| Arc::new(it) as _),
                ))
            },
        }
    }

    pub fn make(&self, direction: Direction, link: Link, value: Option<Value>) -> Result<Bond> {
        (self.make)(&self.ty, direction, link, value)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        [self.ty.name()].into_iter().chain(self.ty.aliases())
    }

    /// The one with this stable name or alias.
    pub fn find<'a>(makers: &'a [Self], name: &str) -> Option<&'a Self> {
        makers.iter().find(|it| it.names().any(|it| it == name))
    }
}
