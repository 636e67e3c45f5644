//! How an aspect makes one component, with all its layers flattened.
//!
//! ```text
//! layers   Health::default()   max = 10   current = roll()   armor = 2
//! recipe   base: Health { max: 10, .. }   steps: [current = roll(), armor = 2]
//! ```
//!
//! Values are written into the base as long as no factory comes before them, so a component without
//! factories costs one clone however many layers it has. A write that a later one covers is
//! forgotten, which is why an overridden factory never runs.

use std::sync::Arc;

use ecs_core::{Columns, Component, Inserter, Resources, Result};

use crate::link::Targets;
use crate::origin::Entry;
use crate::spot::Spot;
use crate::steps::{BaseValue, Skipped, Step, Steps};

/// Gives an entity one component.
pub(crate) trait Stamp: Send + Sync {
    fn stamp(&self, entity: &mut Inserter<'_>);

    /// Present if stamping only clones a value, so that it does not matter in which order.
    fn as_column(&self) -> Option<&dyn ColumnStamp> {
        None
    }
}

/// Gives many entities one component.
pub(crate) trait ColumnStamp {
    fn stamp_all(&self, columns: &mut Columns<'_>);
}

impl<T: Component + Clone> Stamp for T {
    fn stamp(&self, entity: &mut Inserter<'_>) {
        entity.insert(self.clone());
    }

    fn as_column(&self) -> Option<&dyn ColumnStamp> {
        Some(self)
    }
}

impl<T: Component + Clone> ColumnStamp for T {
    fn stamp_all(&self, columns: &mut Columns<'_>) {
        columns.insert(|_| self.clone());
    }
}

/// A value that remembers how to clone itself, since a `T` from a factory need not be `Clone`.
pub(crate) struct Template<T> {
    value: T,
    clone: fn(&T) -> T,
    to_stamp: fn(&T) -> Arc<dyn Stamp>,
}

impl<T: Component + Clone> Template<T> {
    pub fn new(value: T) -> Self {
        Self {
            value,
            clone: T::clone,
            to_stamp: |value| Arc::new(value.clone()),
        }
    }
}

impl<T> Template<T> {
    #[inline]
    pub fn copy(&self) -> T {
        (self.clone)(&self.value)
    }

    pub fn value(&self) -> &T {
        &self.value
    }

    pub fn to_stamp(&self) -> Arc<dyn Stamp> {
        (self.to_stamp)(&self.value)
    }
}

type MakeWhole<T> = dyn Fn(Option<&mut Resources>) -> Result<T> + Send + Sync;

/// Gives the whole component.
pub(crate) enum Base<T> {
    Value(Template<T>),
    Factory(Arc<MakeWhole<T>>),
    /// What another component requires. It is made each time, since the type need not be `Clone`.
    Required(fn() -> T),
}

impl<T> Clone for Base<T> {
    fn clone(&self) -> Self {
        match self {
            Self::Value(template) => Self::Value(Template {
                value: template.copy(),
                ..*template
            }),
            Self::Factory(make) => Self::Factory(make.clone()),
            Self::Required(make) => Self::Required(*make),
        }
    }
}

pub(crate) struct Recipe<T> {
    base: Base<T>,
    steps: Steps,
}

impl<T: Component> Recipe<T> {
    pub fn new(base: Base<T>) -> Self {
        let steps = Steps::default();
        Self { base, steps }
    }

    /// This recipe with one more step on top, which makes these writes.
    pub fn then(&self, writes: &[Arc<Entry>], step: &Step) -> Self {
        self.with_steps(&|base| self.steps.then(writes, step, base))
    }

    /// This recipe with ids in place of its links.
    pub fn bind(&self, targets: &Arc<Targets>) -> Self {
        self.with_steps(&|base| self.steps.bind(targets, base))
    }

    #[inline(never)]
    fn with_steps(&self, steps: &dyn Fn(BaseValue<'_>) -> Steps) -> Self {
        let mut base = self.base.clone();
        let steps = steps(match &mut base {
            Base::Value(template) => Some(&mut template.value),
            _ => None,
        });
        Self { base, steps }
    }

    /// The finished value, if there is no factory and no link.
    #[inline]
    pub fn template(&self) -> Option<&Template<T>> {
        match &self.base {
            Base::Value(value) if self.steps.is_empty() => Some(value),
            _ => None,
        }
    }

    /// The component as it is without its factories, starting from `blank` if one makes it whole.
    /// Each link is its stand-in.
    #[inline(never)]
    pub fn sample(&self, blank: impl FnOnce() -> Option<T>) -> Option<T> {
        let mut value = match &self.base {
            Base::Value(value) => value.copy(),
            Base::Factory(_) => blank()?,
            Base::Required(make) => make(),
        };
        self.steps.run_values(&mut value).map(|()| value)
    }

    /// The steps whose spots are `overridden`.
    #[inline]
    pub fn skipped(&self, overridden: impl Fn(&Spot) -> bool) -> Skipped {
        self.steps.skipped(overridden)
    }

    /// Makes the component, but leaves out the steps that are `skipped`.
    pub fn make(&self, skipped: &Skipped, mut resources: Option<&mut Resources>) -> Result<T> {
        let mut value = match &self.base {
            Base::Value(value) => value.copy(),
            Base::Factory(make) => make(resources.as_deref_mut())?,
            Base::Required(make) => make(),
        };
        self.steps.run(&mut value, skipped, resources)?;
        Ok(value)
    }
}

/// The stamp of a recipe with factories. They all wait for the world's resources, even those that
/// need none, so that they run in one order through the world and through commands.
pub(crate) struct Deferred<T>(pub Arc<Recipe<T>>);

impl<T: Component> Stamp for Deferred<T> {
    fn stamp(&self, entity: &mut Inserter<'_>) {
        let recipe = self.0.clone();
        entity.insert_with(move |resources| recipe.make(&Skipped::default(), Some(resources)));
    }
}
