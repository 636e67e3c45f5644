//! What a type's description says about cloning its values and replacing their ids.

use std::any::Any;
use std::fmt::Debug;
use std::marker::PhantomData;

use super::type_info::{AnyBox, Description, IdAccess, TypeInfo};
use crate::entity::{Entity, IdAudit, Map, MapEntities};
use crate::error::{Error, Origin, Result};
use crate::util::{Invariant, opaque_debug};

/// Finds out which traits a type has: each method of `&probe` prefers the trait that needs one reference
/// less. A generic type counts only if its bounds say so.
#[doc(hidden)]
pub struct TraitProbe<T>(PhantomData<T>);

opaque_debug!(TraitProbe<T> where [T]);

impl<T> TraitProbe<T> {
    pub const NEW: Self = Self(PhantomData);

    pub fn of(_: &T) -> Self {
        Self::NEW
    }
}

/// Proof that `T` is `Clone`.
pub struct Cloner<T>(fn(&dyn Any) -> AnyBox, Invariant<T>);

opaque_debug!(Cloner<T> where [T]);

#[doc(hidden)]
pub trait IsClone<T> {
    fn cloner(&self) -> Option<Cloner<T>>;
}

impl<T: Any + Clone + Send + Sync> IsClone<T> for TraitProbe<T> {
    fn cloner(&self) -> Option<Cloner<T>> {
        let clone = |value: &dyn Any| -> AnyBox {
            Box::new(T::clone(
                value.downcast_ref().expect("a type clones its own values"),
            ))
        };
        Some(Cloner(clone, PhantomData))
    }
}

#[doc(hidden)]
pub trait IsNotClone<T> {
    fn cloner(&self) -> Option<Cloner<T>> {
        None
    }
}

impl<T> IsNotClone<T> for &TraitProbe<T> {}

/// What a type's `MapEntities` is like.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mapping {
    Missing,
    Plain,
    Derived,
    ByHand,
}

impl Mapping {
    pub fn is_missing(self) -> bool {
        self == Self::Missing
    }

    pub fn has_ids(self) -> bool {
        matches!(self, Self::Derived | Self::ByHand)
    }
}

#[doc(hidden)]
pub trait IsMapped<T> {
    fn mapping(&self) -> Mapping;
    fn map_ids(&self, value: &mut T, map: &mut dyn FnMut(Entity) -> Entity);
}

impl<T: MapEntities> IsMapped<T> for TraitProbe<T> {
    fn mapping(&self) -> Mapping {
        match (T::__IS_PLAIN, T::__IS_DERIVED) {
            (true, _) => Mapping::Plain,
            (_, true) => Mapping::Derived,
            _ => Mapping::ByHand,
        }
    }

    fn map_ids(&self, value: &mut T, map: Map<'_>) {
        value.map_entities(map);
    }
}

#[doc(hidden)]
pub trait IsNotMapped<T> {
    fn mapping(&self) -> Mapping {
        Mapping::Missing
    }

    fn map_ids(&self, _: &mut T, _: &mut dyn FnMut(Entity) -> Entity) {}
}

impl<T> IsNotMapped<T> for &TraitProbe<T> {}

/// A field with its name, and whether serde skips it. `audit` on `&&&field` takes the first of three ways that
/// its type allows.
#[doc(hidden)]
pub struct AuditedField<'a, T>(pub &'a T, pub &'static str, pub bool);

opaque_debug!(AuditedField<'_, T> where [T]);

#[doc(hidden)]
pub trait AuditMapped {
    fn audit(&self, audit: &IdAudit);
}

impl<T: MapEntities> AuditMapped for &&AuditedField<'_, T> {
    fn audit(&self, audit: &IdAudit) {
        self.0.__audit(audit);
    }
}

#[doc(hidden)]
pub trait AuditPrintable {
    fn audit(&self, audit: &IdAudit);
}

impl<T: Debug> AuditPrintable for &AuditedField<'_, T> {
    fn audit(&self, audit: &IdAudit) {
        audit.printable(self.1, self.0);
    }
}

#[doc(hidden)]
pub trait AuditOpaque {
    fn audit(&self, audit: &IdAudit);
}

impl<T> AuditOpaque for AuditedField<'_, T> {
    fn audit(&self, audit: &IdAudit) {
        audit.opaque::<T>(Some(self.1), self.2);
    }
}

#[doc(hidden)]
impl<T: 'static> Description<T> {
    pub fn cloned_by(mut self, cloner: Option<Cloner<T>>) -> Self {
        self.info.cloner = cloner.map(|it| it.0);
        self
    }

    /// `map` goes through the type's own `MapEntities`, or else through the fields that name `Entity`.
    /// Without the first, it misses the ids in the field `missed`.
    pub fn ids(
        mut self,
        own: Mapping,
        missed: Option<&'static str>,
        map: fn(&mut dyn Any, &mut dyn FnMut(Entity) -> Entity),
        audit: fn(&dyn Any, &IdAudit),
    ) -> Self {
        self.info.ids = IdAccess {
            map,
            audit,
            missed: missed.filter(|_| own.is_missing()),
            is_trusted: own == Mapping::ByHand,
            ..self.info.ids
        };
        self
    }
}

impl TypeInfo {
    /// `kind` is what errors call the type.
    pub(crate) fn clone_value(&self, kind: &'static str, value: &dyn Any) -> Result<AnyBox> {
        let mut clone = self.cloner.map(|clone| clone(value));
        if let Some(copier) = self.copier() {
            (copier.clone_into)(value, &mut clone);
        }
        clone.ok_or_else(|| Error::NotCloned {
            kind,
            name: self.name.to_string(),
            origin: Origin::NONE,
        })
    }

    /// Refuses a value in which `ids.map` misses an id, or might. It leaves the value as it is.
    pub(crate) fn require_mapped(&self, kind: &'static str, value: &mut dyn Any) -> Result {
        let refusal = |field: Option<&str>, is_certain| Error::UnmappedId {
            kind,
            name: self.name.to_string(),
            field: field.map(Into::into),
            is_certain,
            origin: Origin::NONE,
        };
        if let Some(field) = self.ids.missed {
            return Err(refusal(Some(field), true));
        }
        if self.ids.is_trusted {
            return Ok(());
        }
        let audit = IdAudit {
            is_serialised: self.ids.written.is_some(),
            ..IdAudit::default()
        };
        (self.ids.audit)(value, &audit);
        if let Some(finding) = audit.finding.get() {
            return Err(refusal(finding.field, finding.is_certain));
        }
        let written = self
            .ids
            .written
            .map_or_else(Vec::new, |written| written(self, value));
        if written.is_empty() {
            return Ok(());
        }
        let mut mapped = Vec::new();
        (self.ids.map)(value, &mut |entity| {
            mapped.push(entity);
            entity
        });
        mapped.sort_unstable();
        let is_covered = |same: &[Entity]| {
            let start = mapped.partition_point(|it| *it < same[0]);
            mapped[start..].starts_with(same)
        };
        match written.chunk_by(Entity::eq).all(is_covered) {
            true => Ok(()),
            false => Err(refusal(None, true)),
        }
    }
}
