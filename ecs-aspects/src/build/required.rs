//! The components that an aspect does not list, and that its instances get because others require them.
//!
//! A world adds those by itself, so their slots are not stamped. Such a slot is what an override starts from,
//! and with that it becomes one like any other.

use std::any::TypeId;
use std::borrow::Cow;
use std::collections::HashSet;

use ecs_core::{Component, RuleVisitor};

use crate::field::Path;
use crate::kind::RustType;
use crate::origin::{Entry, Write};
use crate::recipe::Base;
use crate::slot::Slot;
use crate::spot::Spot;

/// Follows the rules of components as a world does, while they are added one by one.
#[derive(Debug)]
pub struct Requirements {
    present: HashSet<TypeId>,
    slots: Vec<Slot>,
    /// The type whose rules are being visited, with its name.
    cause: (TypeId, fn() -> Cow<'static, str>),
}

/// What these types bring along, if they are added in this order. Each slot of `inherited` is kept if it is
/// still brought by the same type, since the sides of a shared base know it by its family.
pub(crate) fn required_by(
    types: impl Iterator<Item = &'static RustType>,
    inherited: &[Slot],
) -> Vec<Slot> {
    let mut found = Requirements {
        present: HashSet::new(),
        slots: Vec::new(),
        cause: (TypeId::of::<()>(), Cow::default),
    };
    for rust in types {
        found.slots.retain(|slot| slot.id != rust.id);
        (rust.add_to)(&mut found);
    }
    let or_inherited = |slot: Slot| {
        let is_same =
            |it: &&Slot| it.id == slot.id && it.writes[0].required_by == slot.writes[0].required_by;
        inherited.iter().find(is_same).cloned().unwrap_or(slot)
    };
    found.slots.into_iter().map(or_inherited).collect()
}

impl Requirements {
    pub fn add<T: Component>(&mut self) {
        self.present.insert(TypeId::of::<T>());
        let outer = std::mem::replace(&mut self.cause, (TypeId::of::<T>(), T::name));
        self.visit::<T>();
        self.cause = outer;
    }
}

impl RuleVisitor for Requirements {
    fn require<R: Component>(&mut self, make: fn() -> R) {
        let mut rivals = Rivals(&self.present, false);
        rivals.visit::<R>();
        if rivals.1 || self.present.contains(&TypeId::of::<R>()) {
            return;
        }
        let write = Entry {
            required_by: Some(self.cause.1().into()),
            ..Entry::new(Write::value(Path::WHOLE), Spot::whole(), None)
        };
        self.slots.push(Slot::new(Base::Required(make), write));
        self.add::<R>();
    }

    fn exclude<X: Component>(&mut self) {
        let id = TypeId::of::<X>();
        if id != self.cause.0 && self.present.remove(&id) {
            self.slots.retain(|slot| slot.id != id);
        }
    }
}

/// Finds out whether any member of a group is present. That meets a requirement for another.
struct Rivals<'a>(&'a HashSet<TypeId>, bool);

impl RuleVisitor for Rivals<'_> {
    fn require<R: Component>(&mut self, _: fn() -> R) {}

    fn exclude<X: Component>(&mut self) {
        self.1 |= self.0.contains(&TypeId::of::<X>());
    }
}
