//! What requirements will give the components of an export, when it is read.

use super::subject::Part;
use crate::build::{Draft, required_by};
use crate::files::library::Library;
use crate::kind::RustType;
use crate::slot::Slot;

pub struct Required {
    /// The types of the subject that the base has too, and then its others that a file can name.
    types: Vec<&'static RustType>,
    /// What those of the base bring along.
    by_base: Vec<Slot>,
    /// What all of them bring along, and the subject lacks.
    lacking: Vec<Slot>,
}

impl Required {
    pub fn new(library: &Library, base: &Draft, parts: &[Part<'_>]) -> Self {
        let is_part = |slot: &Slot| parts.iter().any(|it| it.ty == *slot.component_type());
        let mut types =
            Vec::from_iter(base.slots.iter().filter(|it| is_part(it)).map(|it| it.rust));
        let by_base = required_by(types.iter().copied(), &[]);
        let in_rust = parts.iter().filter(|it| it.ty.fields().is_none());
        for maker in in_rust.filter_map(|it| library.0.types.find(it.ty.name())) {
            let rust = maker.rust_type();
            types.extend(types.iter().all(|it| it.id != rust.id).then_some(rust));
        }
        let mut lacking = required_by(types.iter().copied(), &[]);
        lacking.retain(|it| !is_part(it));
        Self {
            types,
            by_base,
            lacking,
        }
    }

    pub fn by_base(&self, part: &Part<'_>) -> Option<&Slot> {
        self.by_base
            .iter()
            .find(|it| *it.component_type() == part.ty)
    }

    /// Whether another part requires it. Its value would then depend on the order of the lines, unless they
    /// give all of it.
    pub fn is_by_others(&self, part: &Part<'_>) -> bool {
        let others = self
            .types
            .iter()
            .copied()
            .filter(|it| (it.name)() != part.ty.name());
        let is_it = |slot: &Slot| *slot.component_type() == part.ty;
        part.ty.fields().is_none() && required_by(others, &[]).iter().any(is_it)
    }

    pub fn lacking(&self) -> &[Slot] {
        &self.lacking
    }
}
