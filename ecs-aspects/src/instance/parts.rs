//! The aspects and loose components of an instance, as nested pairs: `((&aspect, second), third)`.

use std::sync::Arc;

use ecs_core::{Columns, Component, EntityKind, Inserter};

use super::batch::fill_from;
use super::overrides::{OverrideList, insert_value, push_value};
use crate::aspect::Aspect;
use crate::error::{Error, Result, Route};
use crate::kind::Kind;
use crate::link::Targets;
use crate::slot::Slot;

/// The aspects and loose components of an [`Instance`](crate::Instance). Write `impl Parts` to pass
/// one around.
pub trait Parts: PartList {}

impl<P: PartList> Parts for P {}

/// One aspect or one loose component.
#[derive(Clone, Copy, Debug)]
pub enum Part<'a> {
    Aspect(&'a Aspect),
    Loose(Kind<'a>),
}

impl<'a> Part<'a> {
    #[inline]
    pub fn components(self) -> impl Iterator<Item = Kind<'a>> {
        let (slots, loose) = match self {
            Self::Aspect(aspect) => (aspect.slots(), None),
            Self::Loose(component) => (&[][..], Some(component)),
        };
        slots.iter().map(|slot| slot.kind()).chain(loose)
    }

    #[inline]
    fn has(self, component: Kind<'_>) -> bool {
        match self {
            Self::Aspect(aspect) => aspect.slot(component).is_some(),
            Self::Loose(loose) => loose.id() == component.id(),
        }
    }

    fn route(self, component: Kind<'_>) -> Route {
        match self {
            Self::Aspect(aspect) => aspect.route(component),
            Self::Loose(_) => Route::default(),
        }
    }
}

/// One part, or a list of them.
pub trait Piece: Sized {
    /// What a batch keeps: the aspects, and the values of the loose components.
    type Values;

    fn entity_kind(&self) -> EntityKind;

    /// `targets` says where the links lead, if there are any.
    fn insert<O: OverrideList>(
        &mut self,
        overrides: &mut O,
        targets: Option<&Arc<Targets>>,
        entity: &mut Inserter<'_>,
    );

    /// Starts a batch.
    fn values(&self, capacity: usize) -> Self::Values;

    /// Whether it has the same aspects and loose types as what started the batch.
    fn fits(&self, values: &Self::Values) -> bool;

    /// Adds a row.
    fn push(&mut self, overrides: &mut impl OverrideList, values: &mut Self::Values);

    /// Gives the rows their components, in the order of `insert`.
    fn fill<O: OverrideList>(
        values: Self::Values,
        overridden: &mut O::Values,
        columns: &mut Columns<'_>,
    );
}

/// The private side of [`Parts`].
pub trait PartList: Piece {
    /// The aspect that the instance was started from.
    fn first(&self) -> &Aspect;

    fn iter(&self) -> impl Iterator<Item = Part<'_>>;

    fn check_duplicates(&self) -> Result;

    /// The part that has this component.
    #[inline]
    fn find(&self, component: Kind<'_>) -> Option<Part<'_>> {
        self.iter().find(|part| part.has(component))
    }

    /// The components that its aspects require, and that no part has.
    fn required(&self) -> impl Iterator<Item = &Slot> {
        let required = self.iter().flat_map(|part| match part {
            Part::Aspect(aspect) => &aspect.0.required[..],
            Part::Loose(_) => &[],
        });
        required.filter(|slot| self.find(slot.kind()).is_none())
    }

    /// Checks that `next` can join these parts.
    #[inline]
    fn admit(&self, next: Part<'_>) -> Result {
        next.components()
            .try_for_each(|component| match self.find(component) {
                Some(first) => Err(duplicate(component, [first, next])),
                None => Ok(()),
            })
    }
}

#[cold]
fn duplicate(component: Kind<'_>, parts: [Part<'_>; 2]) -> Error {
    Error::DuplicateComponent {
        component: component.name().into(),
        routes: parts.map(|part| part.route(component)),
    }
}

impl PartList for &Aspect {
    #[inline]
    fn first(&self) -> &Aspect {
        self
    }

    #[inline]
    fn iter(&self) -> impl Iterator<Item = Part<'_>> {
        std::iter::once(Part::Aspect(self))
    }

    #[inline]
    fn check_duplicates(&self) -> Result {
        Ok(())
    }
}

impl Piece for &Aspect {
    type Values = Aspect;

    #[inline]
    fn entity_kind(&self) -> EntityKind {
        self.0.entity_kind
    }

    #[inline(always)]
    fn insert<O: OverrideList>(
        &mut self,
        overrides: &mut O,
        targets: Option<&Arc<Targets>>,
        entity: &mut Inserter<'_>,
    ) {
        for slot in self.slots() {
            let bound = targets.and_then(|targets| slot.bind(targets));
            let slot = bound.as_ref().unwrap_or(slot);
            if !O::intercept(overrides, slot, entity) {
                slot.stamp(entity);
            }
        }
    }

    fn values(&self, _: usize) -> Aspect {
        Aspect::clone(self)
    }

    #[inline]
    fn fits(&self, first: &Aspect) -> bool {
        Arc::ptr_eq(&self.0, &first.0)
    }

    #[inline]
    fn push(&mut self, _: &mut impl OverrideList, _: &mut Aspect) {}

    fn fill<O: OverrideList>(
        aspect: Aspect,
        overridden: &mut O::Values,
        columns: &mut Columns<'_>,
    ) {
        for slot in aspect.slots() {
            if !O::fill(overridden, slot, columns) {
                slot.stamp_all(columns);
            }
        }
    }
}

/// A part that can follow the first.
pub trait Further: Piece {
    fn part(&self) -> Option<Part<'_>>;
}

impl Further for &Aspect {
    #[inline]
    fn part(&self) -> Option<Part<'_>> {
        Some(Part::Aspect(self))
    }
}

/// A loose component, which counts towards the entity's kind unless it is optional.
#[derive(Debug)]
pub struct Loose<T, const IS_REQUIRED: bool>(pub Option<T>);

impl<T: Component, const IS_REQUIRED: bool> Further for Loose<T, IS_REQUIRED> {
    #[inline]
    fn part(&self) -> Option<Part<'_>> {
        self.0.as_ref().map(|_| Part::Loose(Kind::of::<T>()))
    }
}

impl<T: Component, const IS_REQUIRED: bool> Piece for Loose<T, IS_REQUIRED> {
    type Values = Option<Vec<T>>;

    #[inline]
    fn entity_kind(&self) -> EntityKind {
        if IS_REQUIRED {
            EntityKind::of::<T>()
        } else {
            EntityKind::default()
        }
    }

    #[inline]
    fn insert<O: OverrideList>(
        &mut self,
        overrides: &mut O,
        _: Option<&Arc<Targets>>,
        entity: &mut Inserter<'_>,
    ) {
        if self.0.is_some() {
            insert_value(self.0.take(), overrides, entity);
        }
    }

    fn values(&self, capacity: usize) -> Self::Values {
        self.0.as_ref().map(|_| Vec::with_capacity(capacity))
    }

    #[inline]
    fn fits(&self, values: &Self::Values) -> bool {
        self.0.is_some() == values.is_some()
    }

    #[inline(always)]
    fn push(&mut self, overrides: &mut impl OverrideList, values: &mut Self::Values) {
        if let Some(values) = values {
            push_value(self.0.take(), overrides, values);
        }
    }

    fn fill<O: OverrideList>(values: Self::Values, _: &mut O::Values, columns: &mut Columns<'_>) {
        if let Some(values) = values {
            fill_from(values, columns);
        }
    }
}

impl<Earlier: PartList, Last: Further> PartList for (Earlier, Last) {
    #[inline]
    fn first(&self) -> &Aspect {
        self.0.first()
    }

    #[inline]
    fn iter(&self) -> impl Iterator<Item = Part<'_>> {
        self.0.iter().chain(self.1.part())
    }

    #[inline]
    fn check_duplicates(&self) -> Result {
        self.0.check_duplicates()?;
        self.1.part().map_or(Ok(()), |last| self.0.admit(last))
    }
}

impl<Earlier: Piece, Last: Piece> Piece for (Earlier, Last) {
    type Values = (Earlier::Values, Last::Values);

    #[inline]
    fn entity_kind(&self) -> EntityKind {
        self.0.entity_kind() + self.1.entity_kind()
    }

    #[inline(always)]
    fn insert<O: OverrideList>(
        &mut self,
        overrides: &mut O,
        targets: Option<&Arc<Targets>>,
        entity: &mut Inserter<'_>,
    ) {
        self.0.insert(overrides, targets, entity);
        self.1.insert(overrides, targets, entity);
    }

    fn values(&self, capacity: usize) -> Self::Values {
        (self.0.values(capacity), self.1.values(capacity))
    }

    #[inline(always)]
    fn fits(&self, (earlier, last): &Self::Values) -> bool {
        self.0.fits(earlier) && self.1.fits(last)
    }

    #[inline(always)]
    fn push(&mut self, overrides: &mut impl OverrideList, (earlier, last): &mut Self::Values) {
        self.0.push(overrides, earlier);
        self.1.push(overrides, last);
    }

    fn fill<O: OverrideList>(
        (earlier, last): Self::Values,
        overridden: &mut O::Values,
        columns: &mut Columns<'_>,
    ) {
        Earlier::fill::<O>(earlier, overridden, columns);
        Last::fill::<O>(last, overridden, columns);
    }
}
