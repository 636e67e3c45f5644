//! Noting, at the spawn, what a reload will need.

use std::cell::RefCell;

use ecs_core::Inserter;

use super::parts::Part;
use super::{Instance, Overrides, Parts};
use crate::files::{Mark, Provenance, Reason};

impl<P: Parts, O: Overrides> Instance<P, O> {
    /// `None` if none of its aspects is from a library.
    pub(super) fn provenance(&self) -> Option<Provenance> {
        let mut provenance = Provenance::of(self.aspects().filter_map(|it| it.0.baseline.clone()))?;
        let marks = RefCell::new(&mut provenance.marks);
        self.overrides.last(&|of, write| {
            let reason = if write.is_factory {
                Reason::Factory
            } else {
                Reason::Override
            };
            marks
                .borrow_mut()
                .push(Mark((of.name)(), write.path.0.into(), reason));
            None::<()>
        });
        for part in self.parts.iter() {
            if let Part::Loose(kind) = part {
                provenance
                    .marks
                    .push(Mark(kind.name(), "".into(), Reason::Loose));
            }
        }
        Some(provenance)
    }

    /// Out of line, so that plain aspects do not carry its weight.
    #[inline(never)]
    pub(super) fn insert_provenance(&self, entity: &mut Inserter<'_>) {
        entity.insert(self.provenance());
    }
}
