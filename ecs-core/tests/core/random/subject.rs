//! The real side: the components and systems that the model describes.

use std::collections::{BTreeMap, VecDeque};

use ecs_core::prelude::*;
use ecs_core::{Bundle, EntityKind, Transition};

use super::model::{Calls, Change, Values};
use crate::support::{A, B, Tag};

/// Owns memory, so that a sanitizer notices a lost or doubled value.
#[derive(Component)]
pub struct Boxed(pub Box<i32>);

pub type Everything<'a> = (
    Option<&'a A>,
    Option<&'a B>,
    Option<&'a Boxed>,
    Option<&'a Tag>,
);

pub fn values((a, b, boxed, tag): Everything) -> Values {
    [
        a.map(|a| a.0),
        b.map(|b| b.0),
        boxed.map(|it| *it.0),
        tag.map(|_| 0),
    ]
}

pub fn bundle([a, b, boxed, tag]: Values) -> impl Bundle {
    (
        // Options alone would all be of one kind.
        EntityKind::named(if b.is_some() { "with b" } else { "without" }),
        a.map(A),
        b.map(B),
        boxed.map(|n| Boxed(n.into())),
        tag.map(|_| Tag),
    )
}

/// Returns the id that a spawn gives.
pub fn queue(commands: &mut Commands, entity: Entity, change: Change) -> Option<Entity> {
    match change {
        Change::Spawn(values) => return Some(commands.spawn(bundle(values))),
        Change::Insert(0, n) => commands.insert(entity, A(n)),
        Change::Insert(1, n) => commands.insert(entity, B(n)),
        Change::Insert(2, n) => commands.insert(entity, Boxed(n.into())),
        Change::Insert(..) => commands.insert(entity, Tag),
        Change::Remove(0) => commands.remove::<A>(entity),
        Change::Remove(1) => commands.remove::<B>(entity),
        Change::Remove(2) => commands.remove::<Boxed>(entity),
        Change::Remove(_) => commands.remove::<Tag>(entity),
        Change::Despawn => commands.despawn(entity),
    }
    None
}

pub fn insert(world: &mut World, entity: Entity, kind: usize, n: i32) -> ecs_core::Result {
    match kind {
        0 => world.insert(entity, A(n)),
        1 => world.insert(entity, B(n)),
        2 => world.insert(entity, Boxed(n.into())),
        _ => world.insert(entity, Tag),
    }
}

pub fn remove(world: &mut World, entity: Entity, kind: usize) -> Option<i32> {
    match kind {
        0 => world.remove::<A>(entity).map(|a| a.0),
        1 => world.remove::<B>(entity).map(|b| b.0),
        2 => world.remove::<Boxed>(entity).map(|it| *it.0),
        _ => world.remove::<Tag>(entity).map(|_| 0),
    }
}

#[derive(Resource, Default)]
pub struct Journal {
    pub calls: Calls,
    pub offspring: BTreeMap<Entity, VecDeque<Entity>>,
}

#[derive(System)]
#[system(order = 1)]
#[filter(f0: &A if !B, enter = Self::hook::<0, true>, exit = Self::hook::<0, false>)]
#[filter(f1: Entity if A | Tag, enter = Self::hook::<1, true>, exit = Self::hook::<1, false>)]
#[filter(f2: Option<&Tag> if !(A | B), enter = Self::hook::<2, true>, exit = Self::hook::<2, false>)]
#[resource(journal: &mut Journal)]
pub struct First;

#[derive(System)]
#[system(order = 2)]
#[filter(f3: () if A & Boxed | !Boxed & Tag, enter = Self::hook::<3, true>, exit = Self::hook::<3, false>)]
#[filter(f4: &mut B, enter = Self::hook::<4, true>, exit = Self::hook::<4, false>)]
#[resource(journal: &mut Journal)]
pub struct Second;

macro_rules! hooks {
    ($($System:ident)*) => {$(
        impl Behavior for $System {}

        impl $System {
            fn hook<const FILTER: usize, const ENTERS: bool>(
                &mut self,
                entity: Entity,
                cx: &mut Context<Self>,
            ) {
                let transition = if ENTERS { Transition::Enter } else { Transition::Exit };
                let values = values(cx.pools.fetch::<Everything>(entity).unwrap());
                let change = cx.res.journal.calls.record(entity, (FILTER, transition, values));
                if let Some(child) = change.and_then(|it| queue(&mut cx.commands, entity, it)) {
                    cx.res.journal.offspring.entry(entity).or_default().push_back(child);
                }
            }
        }
    )*};
}

hooks!(First Second);
