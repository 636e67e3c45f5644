//! The aspects and loose components of an instance, as nested pairs: `((&aspect, second), third)`.

use ecs_core::{Component, Inserter};

use super::overrides::{OverrideList, insert_value};
use crate::aspect::Aspect;
use crate::error::{Error, Result, Route};
use crate::kind::Kind;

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

/// The private side of [`Parts`].
pub trait PartList: Sized {
    /// The aspect that the instance was started from.
    fn first(&self) -> &Aspect;

    fn iter(&self) -> impl Iterator<Item = Part<'_>>;

    fn check_duplicates(&self) -> Result;

    fn insert<O: OverrideList>(&mut self, overrides: &mut O, entity: &mut Inserter<'_>);

    /// The part that has this component.
    #[inline]
    fn find(&self, component: Kind<'_>) -> Option<Part<'_>> {
        self.iter().find(|part| part.has(component))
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

    #[inline(always)]
    fn insert<O: OverrideList>(&mut self, overrides: &mut O, entity: &mut Inserter<'_>) {
        for slot in self.slots() {
            if !O::intercept(overrides, slot, entity) {
                slot.stamp(entity);
            }
        }
    }
}

/// A part that can follow the first.
pub trait Further {
    fn part(&self) -> Option<Part<'_>>;
    fn insert_part(&mut self, overrides: &mut impl OverrideList, entity: &mut Inserter<'_>);
}

impl Further for &Aspect {
    #[inline]
    fn part(&self) -> Option<Part<'_>> {
        Some(Part::Aspect(self))
    }

    #[inline]
    fn insert_part(&mut self, overrides: &mut impl OverrideList, entity: &mut Inserter<'_>) {
        self.insert(overrides, entity);
    }
}

impl<T: Component> Further for Option<T> {
    #[inline]
    fn part(&self) -> Option<Part<'_>> {
        self.as_ref().map(|_| Part::Loose(Kind::of::<T>()))
    }

    #[inline]
    fn insert_part(&mut self, overrides: &mut impl OverrideList, entity: &mut Inserter<'_>) {
        if self.is_some() {
            insert_value(self.take(), overrides, entity);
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

    #[inline(always)]
    fn insert<O: OverrideList>(&mut self, overrides: &mut O, entity: &mut Inserter<'_>) {
        self.0.insert(overrides, entity);
        self.1.insert_part(overrides, entity);
    }
}
