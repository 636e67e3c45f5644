//! Noting, at the spawn, what a reload will need.

use std::cell::RefCell;

use ecs_core::Inserter;

use super::parts::Part;
use super::{Instance, Overrides, Parts};
use crate::files::{Mark, Provenance, Reason};
use crate::kind::Kind;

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
            let mark = |path| marks.borrow_mut().push(Mark((of.name)(), path, reason));
            // A save keeps only the name, so one that does not lead to the field gives way to one that does.
            let slot = self.slot(Kind::Rust(of));
            let renamed = slot.and_then(|slot| {
                self.overrides.last_of(slot, &|it, located| {
                    (!located.is_evident && it.path.0 == write.path.0)
                        .then(|| located.spot.paths.clone())
                })
            });
            match renamed {
                Some(paths) => paths.into_iter().map(Into::into).for_each(mark),
                None => mark(write.path.0.into()),
            }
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
