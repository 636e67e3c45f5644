//! A slot seen as a tree of values, whether a file or code made it.

use std::sync::OnceLock;

use ecs_core::{AnyComponent, Component, ComponentType, Value};

use super::tree;
use crate::field::Path;
use crate::origin::Entry;
use crate::slot::Slot;

/// What only a Rust type's own code can tell.
#[derive(Debug)]
pub struct Reflector {
    component_type: fn() -> ComponentType,
    sample: fn(&Slot) -> Option<Value>,
}

impl Reflector {
    pub const fn of<T: Component>() -> Self {
        Self {
            component_type: ComponentType::of::<T>,
            sample: |slot| {
                let default = || ComponentType::of::<T>().make(()).ok()?.downcast().ok();
                let sample = slot.recipe::<T>().sample(default)?;
                AnyComponent::new(sample).ok()?.value().ok()
            },
        }
    }
}

/// Shared by all the aspects that inherit a slot unchanged.
#[derive(Default)]
pub(crate) struct Reflected {
    /// The type, if a file defines it.
    pub runtime: Option<ComponentType>,
    pub sample: OnceLock<Option<Value>>,
    /// The slot's line in a [`Baseline`](super::Baseline).
    pub line: OnceLock<String>,
}

impl Slot {
    pub(super) fn component_type(&self) -> ComponentType {
        (self.reflected.runtime.clone()).unwrap_or_else(self.rust.reflector.component_type)
    }

    /// The component with stand-ins for what its factories make. It is `None` if the type is not
    /// reflected, or if a factory makes it whole and it has no default.
    pub(super) fn sample(&self) -> Option<&Value> {
        let sample = || (self.rust.reflector.sample)(self);
        self.reflected.sample.get_or_init(sample).as_ref()
    }

    /// The writes that reach any part of a canonical path, from the outermost to the first that
    /// covers it.
    pub(super) fn writes_at(&self, path: &str) -> Vec<&Entry> {
        let mut found = Vec::new();
        for write in self.writes.iter().rev() {
            let written = match self.sample() {
                Some(sample) => &tree::canonical(sample, &write.path),
                None => &*write.path,
            };
            if Path(written).overlaps(Path(path)) {
                found.push(write);
            }
            // A write into a leaf has the leaf's canonical path, but does not cover it.
            let depth = |path: &str| path.split('.').filter(|name| !name.is_empty()).count();
            if Path(written).covers(Path(path)) && depth(written) >= depth(&write.path) {
                break;
            }
        }
        found
    }

    /// Whether a factory makes any part of a canonical path.
    pub(super) fn is_made_at(&self, path: &str) -> bool {
        self.factories().next().is_some() && self.writes_at(path).iter().any(|it| it.is_factory)
    }
}
