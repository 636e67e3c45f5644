//! The writes to fields that a recipe makes for each instance.
//!
//! They get the component as a `dyn Any`, so none of this is compiled for each type.

use std::any::Any;
use std::sync::Arc;

use ecs_core::{Resources, Result};

use crate::link::Targets;
use crate::origin::Entry;
use crate::spot::Spot;

type Edit = dyn Fn(&mut dyn Any) -> Result + Send + Sync;
type MakeField = dyn Fn(&mut dyn Any, Option<&mut Resources>) -> Result + Send + Sync;
type EditWithIds = dyn Fn(&mut dyn Any, &Targets) -> Result + Send + Sync;

/// Writes fields. Only a value from a file can fail to fit.
#[derive(Clone)]
pub(crate) enum Step {
    Value(Arc<Edit>),
    Factory(Arc<MakeField>),
    /// A value with links, which becomes a plain one for each instance.
    Link(Arc<EditWithIds>),
}

/// The component that a step has been given.
#[inline]
pub(crate) fn typed<T: Any>(component: &mut dyn Any) -> &mut T {
    (component.downcast_mut()).expect("a step is in a recipe for its own type")
}

/// Positions of steps. The first 64 are bits, so that a spawn need not allocate.
#[derive(Default)]
pub(crate) struct Skipped {
    first: u64,
    further: Vec<usize>,
}

impl Skipped {
    #[inline]
    fn contains(&self, position: usize) -> bool {
        match position {
            ..64 => self.first >> position & 1 == 1,
            _ => self.further.contains(&position),
        }
    }
}

/// The value of a recipe's base, if that is one. It takes the steps that no factory comes before.
pub(crate) type BaseValue<'a> = Option<&'a mut dyn Any>;

/// Each with a spot that holds all that it writes.
#[derive(Default)]
pub(crate) struct Steps(Vec<(Arc<Spot>, Step)>);

impl Steps {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// These with one more on top, which makes these writes.
    pub fn then(&self, writes: &[Arc<Entry>], step: &Step, mut base: BaseValue<'_>) -> Self {
        let mut next = Self::default();
        for (earlier, step) in &self.0 {
            if !writes.iter().any(|it| it.spot.covers(earlier)) {
                next.push(earlier.clone(), step.clone(), &mut base);
            }
        }
        let spot = match writes {
            [only] => only.spot.clone(),
            _ => Spot::whole().into(),
        };
        next.push(spot, step.clone(), &mut base);
        next
    }

    /// These with ids in place of their links.
    pub fn bind(&self, targets: &Arc<Targets>, mut base: BaseValue<'_>) -> Self {
        let mut bound = Self::default();
        for (spot, step) in self.0.iter().cloned() {
            let targets = targets.clone();
            let step = match step {
                Step::Link(edit) => Step::Value(Arc::new(move |value| edit(value, &targets))),
                other => other,
            };
            bound.push(spot, step, &mut base);
        }
        bound
    }

    fn push(&mut self, spot: Arc<Spot>, step: Step, base: &mut BaseValue<'_>) {
        // An edit that fails changes nothing. It stays a step, so that a spawn reports it.
        if self.is_empty()
            && let (Some(value), Step::Value(edit)) = (base, &step)
            && edit(*value).is_ok()
        {
            return;
        }
        self.0.push((spot, step));
    }

    /// Those whose spots are `overridden`.
    #[inline]
    pub fn skipped(&self, overridden: impl Fn(&Spot) -> bool) -> Skipped {
        let mut skipped = Skipped::default();
        let spots = self.0.iter().map(|(spot, _)| spot);
        for (position, _) in spots.enumerate().filter(|(_, spot)| overridden(spot)) {
            match position {
                ..64 => skipped.first |= 1 << position,
                _ => skipped.further.push(position),
            }
        }
        skipped
    }

    /// Runs all but the factories. Each link is its stand-in.
    pub fn run_values(&self, value: &mut dyn Any) -> Option<()> {
        self.0.iter().try_for_each(|(_, step)| match step {
            Step::Value(edit) => edit(value).ok(),
            Step::Link(edit) => edit(value, &Targets::default()).ok(),
            Step::Factory(_) => Some(()),
        })
    }

    pub fn run(
        &self,
        value: &mut dyn Any,
        skipped: &Skipped,
        mut resources: Option<&mut Resources>,
    ) -> Result {
        for (position, (_, step)) in self.0.iter().enumerate() {
            match step {
                _ if skipped.contains(position) => {}
                Step::Value(edit) => edit(value)?,
                Step::Factory(edit) => edit(value, resources.as_deref_mut())?,
                // Later writes have overridden all of it, or else it would have been bound.
                Step::Link(edit) => edit(value, &Targets::default())?,
            }
        }
        Ok(())
    }
}
