//! One component of a shared base, with the overrides of every side.

use std::any::Any;
use std::collections::HashSet;
use std::sync::Arc;

use super::sharing::{Sharing, identity};
use crate::budget::Budget;
use crate::error::{Error, Route};
use crate::origin::Entry;
use crate::slot::Slot;
use crate::spot::Spot;

/// Two sides disagree, and the aspect that includes both has to settle it.
pub(crate) struct Conflict {
    /// The position of the slot in the draft.
    pub slot: usize,
    pub about: About,
    pub sides: [Route; 2],
}

pub(crate) enum About {
    /// They give it different values.
    Field(Spot),
    /// The first removes the component, and the second overrides it.
    Removal,
    /// The type refuses their values together.
    #[cfg(feature = "files")]
    Fit,
}

impl Conflict {
    /// `None` if the aspect's own writes to the slot settle it.
    pub fn error(&self, aspect: &Arc<str>, slot: &Slot) -> Option<Error> {
        let is_own =
            |it: &&Arc<Entry>| it.author.as_ref().is_some_and(|it| Arc::ptr_eq(it, aspect));
        let mut own = slot.writes.iter().filter(is_own);
        let (aspect, mut name, sides) = (
            aspect.to_string(),
            slot.kind().name().into_owned(),
            self.sides.clone(),
        );
        match &self.about {
            About::Field(spot) if own.any(|it| it.spot.covers(spot)) => return None,
            About::Field(spot) => name = crate::field::shown(&name, &spot.paths[0]),
            About::Removal => {
                return own.next().is_none().then_some(Error::RemovedAndChanged {
                    aspect,
                    name,
                    sides,
                });
            }
            #[cfg(feature = "files")]
            About::Fit if slot.sample().is_some() => return None,
            #[cfg(feature = "files")]
            About::Fit => {}
        }
        Some(Error::Conflict {
            aspect,
            field: name,
            sides,
        })
    }
}

/// The slots of one family, each with its side.
pub(super) struct Versions<'a> {
    pub sharing: &'a Sharing,
    pub slots: Vec<(usize, &'a Slot)>,
}

impl Versions<'_> {
    /// `None` if a side has removed it. `position` is where it will be in the draft.
    pub fn merge(
        mut self,
        position: usize,
        conflicts: &mut Vec<Conflict>,
        budget: &mut Budget,
    ) -> Option<Slot> {
        let (sharing, family) = (self.sharing, identity(&self.slots[0].1.family));
        let mut conflict = |about, sides| {
            conflicts.push(Conflict {
                slot: position,
                about,
                sides,
            })
        };
        let holders: Vec<_> = self.slots.iter().map(|it| it.0).collect();
        let removers = sharing.removers(family, &holders);
        // By name, so that the order of the includes does not even decide the order of factories.
        self.slots.sort_by_key(|&(side, _)| sharing.name(side));
        if !removers.is_empty() {
            let is_news = |write: &Entry| !removers.iter().any(|&it| self.has_seen(it, write));
            let (side, write) = self.writes().find(|(_, write)| is_news(write))?;
            let remover = sharing.route(removers[0], sharing.name(removers[0]));
            conflict(About::Removal, [remover, self.route(side, write)]);
        }
        let (first, count) = (self.slots[0].1, self.writes().count());
        let are_alike = self
            .slots
            .iter()
            .all(|it| Arc::ptr_eq(&it.1.writes, &first.writes));
        if are_alike || !budget.spend(count, 2 * count) {
            return Some(first.clone());
        }
        let (standing, mut disputed) = (self.standing(), HashSet::new());
        for (number, &(a, e)) in standing.iter().enumerate() {
            for &(b, f) in standing[..number]
                .iter()
                .filter(|it| it.0 != a && it.1.spot.overlaps(&e.spot))
            {
                for spot in self.disputes((b, f), (a, e)) {
                    let covered = [e, f].into_iter().filter(|it| spot.covers(&it.spot));
                    disputed.extend(covered.map(identity));
                    conflict(About::Field(spot), [self.route(b, f), self.route(a, e)]);
                }
            }
        }
        // What is wholly in dispute will be overridden, and until then might not fit.
        let is_new = |it: &&(usize, &Arc<Entry>)| {
            it.0 != self.slots[0].0 && !disputed.contains(&identity(it.1))
        };
        let new: Vec<_> = standing
            .iter()
            .filter(is_new)
            .map(|it| it.1.clone())
            .collect();
        let made_together =
            new.chunk_by(|a, b| a.apply.as_ref().map(identity) == b.apply.as_ref().map(identity));
        let merged = made_together.fold(first.clone(), |slot, writes| slot.write(writes));
        #[cfg(feature = "files")]
        if let Some(&(side, write)) = standing.last()
            && first.sample().is_some()
            && merged.sample().is_none()
        {
            let first = self.slots[0].0;
            conflict(
                About::Fit,
                [
                    sharing.route(first, sharing.name(first)),
                    self.route(side, write),
                ],
            );
        }
        Some(merged)
    }

    fn writes(&self) -> impl Iterator<Item = (usize, &Arc<Entry>)> {
        let slots = self.slots.iter();
        slots.flat_map(|&(side, slot)| slot.writes.iter().map(move |write| (side, write)))
    }

    fn has_seen(&self, side: usize, write: &Entry) -> bool {
        let author = write.author.as_ref().filter(|_| write.apply.is_some());
        author.is_none_or(|author| self.sharing.has_seen(side, author))
    }

    /// The writes that no side has overridden, each once, with the first side that has it.
    fn standing(&self) -> Vec<(usize, &Arc<Entry>)> {
        let held: HashSet<_> = self
            .writes()
            .map(|(side, it)| (side, identity(it)))
            .collect();
        let stands = |write: &Arc<Entry>| {
            let mut sides = self.slots.iter().map(|it| it.0);
            sides.all(|side| !self.has_seen(side, write) || held.contains(&(side, identity(write))))
        };
        let mut listed = HashSet::new();
        self.writes()
            .filter(|(_, it)| listed.insert(identity(it)) && stands(it))
            .collect()
    }

    /// Where two overlapping writes from different sides give different values.
    fn disputes(&self, (a, e): (usize, &Arc<Entry>), (b, f): (usize, &Arc<Entry>)) -> Vec<Spot> {
        let slot = |side| self.slots.iter().find(|it| it.0 == side).map(|it| it.1);
        let (Some(one), Some(other)) = (slot(a), slot(b)) else {
            return Vec::new();
        };
        let mut spots = differences((one, e), (other, f));
        let is_ordered = |side| self.has_seen(side, e) && self.has_seen(side, f);
        if !spots.is_empty() && self.slots.iter().any(|it| is_ordered(it.0)) {
            return Vec::new();
        }
        // A later write of either side has the last word on its part, and is compared by itself.
        let is_overridden = |write: &Arc<Entry>, spot: &Spot| {
            self.slots.iter().any(|(_, slot)| {
                let mut later = slot
                    .writes
                    .iter()
                    .skip_while(|it| !Arc::ptr_eq(it, write))
                    .skip(1);
                later.any(|it| it.spot.covers(spot))
            })
        };
        spots.retain(|spot| !is_overridden(e, spot) && !is_overridden(f, spot));
        spots
    }

    fn route(&self, side: usize, write: &Entry) -> Route {
        self.sharing
            .route(side, write.author.as_deref().unwrap_or_default())
    }
}

/// The parts of their overlap that are not known to be equal.
#[cfg_attr(
    not(feature = "files"),
    expect(unused_variables, reason = "only reflection reads a slot")
)]
fn differences((one, e): (&Slot, &Entry), (other, f): (&Slot, &Entry)) -> Vec<Spot> {
    let is_same_spot = e.spot.covers(&f.spot) && f.spot.covers(&e.spot);
    let overlap = if e.spot.covers(&f.spot) {
        &f.spot
    } else {
        &e.spot
    };
    let is_same_value = e
        .value
        .as_ref()
        .zip(f.value.as_ref())
        .is_some_and(|(a, b)| are_equal(&**a, &**b));
    #[cfg(feature = "files")]
    let is_same_value =
        is_same_value || e.factory_name.is_some() && e.factory_name == f.factory_name;
    if is_same_spot && is_same_value {
        return Vec::new();
    }
    #[cfg(feature = "files")]
    if let Some(paths) = one.differences(other, overlap, e.is_factory || f.is_factory) {
        return paths.into_iter().map(Spot::at).collect();
    }
    vec![Spot::clone(overlap)]
}

/// `set` asks for no `PartialEq`, so without reflection only these types can be compared.
fn are_equal(a: &dyn Any, b: &dyn Any) -> bool {
    macro_rules! any_of {
        ($($ty:ty),*) => {
            $(a.downcast_ref::<$ty>().is_some_and(|a| Some(a) == b.downcast_ref()))||*
        };
    }
    any_of!(
        i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64
    ) || any_of!(bool, char, String, &'static str, crate::Link)
}
