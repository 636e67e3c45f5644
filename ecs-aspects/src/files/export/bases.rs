//! Which aspects an export includes, and what becomes of their children.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::subject::{Offspring, Subject, has_all};
use crate::aspect::Aspect;
use crate::budget::Budget;
use crate::build::{Draft, Planned};
use crate::files::library::Library;
use crate::slot::Slot;

/// What a section has before it says anything.
pub struct Start {
    pub draft: Draft,
    /// For each of the subject's first children, the inherited one that it is.
    pub inherited: Vec<Inherited>,
    /// The names of the inherited children that it lacks.
    pub removed: Vec<Arc<str>>,
}

pub enum Inherited {
    Unchanged,
    Named {
        versions: Vec<Aspect>,
        /// Whether one base removes it and another overrides it.
        is_disputed: bool,
    },
}

#[derive(Clone, Copy)]
pub struct Chooser<'a> {
    pub library: &'a Library,
    /// The name of the export.
    pub name: &'a str,
    pub is_format_2: bool,
}

impl<'a> Chooser<'a> {
    /// Whether the file can refer to it. It cannot if it takes that aspect's name.
    fn can_name(self, aspect: &Aspect) -> bool {
        let is_same = |ours: &Aspect| {
            let same = |(a, b): (&Slot, &Slot)| Arc::ptr_eq(&a.writes, &b.writes);
            ours.slots().len() == aspect.slots().len()
                && ours.slots().iter().zip(aspect.slots()).all(same)
        };
        aspect.name() != self.name && self.library.get(aspect.name()).is_some_and(is_same)
    }

    /// The library's aspect that gives just this child.
    pub fn name_for(self, child: Subject<'a>) -> Option<&'a str> {
        let aspect = match child {
            Subject::Aspect(aspect) => aspect,
            Subject::Entity(..) => *child.bases(self.library).first()?,
        };
        (self.can_name(aspect) && child.is_just(aspect, 0)).then(|| aspect.name())
    }

    /// The outermost aspects from which the file can get to the subject.
    pub fn bases(self, subject: Subject<'a>) -> Vec<Aspect> {
        let (mut chosen, mut open) = (Vec::new(), subject.bases(self.library));
        let (parts, mut seen) = (subject.parts(), HashSet::new());
        open.reverse();
        while let Some(base) = open.pop() {
            if !seen.insert(Arc::as_ptr(&base.0)) {
                continue;
            }
            chosen.push(base.clone());
            let is_usable = self.can_name(base)
                && (self.is_format_2 || has_all(&parts, base))
                && self.start(subject, &chosen, Vec::new(), 0).is_some();
            if !is_usable {
                chosen.pop();
                open.extend(base.includes().iter().rev());
            }
        }
        chosen
    }

    /// With these includes, on top of the `versions` of an inherited child. `None` if they give
    /// something twice, or a child that the subject lacks and the file cannot remove.
    pub fn start(
        self,
        subject: Subject<'a>,
        includes: &[Aspect],
        versions: Vec<Aspect>,
        depth: usize,
    ) -> Option<Start> {
        let builder = includes
            .iter()
            .fold(Aspect::builder("export"), |it, base| it.include(base));
        let draft = Draft::new(builder.over(versions), &mut { Budget::UNLIMITED }).ok()?;
        let (plan, children) = (
            draft
                .children()
                .ok()
                .filter(|_| depth <= Library::MAX_DEPTH)?,
            subject.children(),
        );
        let mut counts: HashMap<_, usize> = HashMap::new();
        plan.iter()
            .filter_map(Planned::name)
            .for_each(|it| *counts.entry(it.clone()).or_default() += 1);

        let mut start = Start {
            draft,
            inherited: Vec::new(),
            removed: Vec::new(),
        };
        for planned in &plan {
            let Planned::One {
                versions, dispute, ..
            } = planned
            else {
                continue;
            };
            let versions = Vec::from_iter(versions.iter().map(|it| it.1.aspect.clone()));
            let next: Option<&Offspring<'_>> = children.get(start.inherited.len());
            match planned
                .name()
                .filter(|it| self.is_format_2 && counts[*it] == 1)
            {
                Some(name) => {
                    let is_it = |it: &Offspring<'a>| {
                        it.name.as_ref() == Some(name)
                            && self
                                .start(it.subject, &[], versions.clone(), depth + 1)
                                .is_some()
                    };
                    match next.is_some_and(is_it) {
                        true => start.inherited.push(Inherited::Named {
                            versions,
                            is_disputed: dispute.is_some(),
                        }),
                        false => start.removed.push(name.clone()),
                    }
                }
                None => {
                    let [only] = &versions[..] else { return None };
                    next.filter(|it| it.can_be_named(None) && it.subject.is_just(only, depth))?;
                    start.inherited.push(Inherited::Unchanged);
                }
            }
        }
        // A later child must not take the name of one that stays, or it would override that one.
        let stays = |name: &Arc<str>| counts.contains_key(name) && !start.removed.contains(name);
        let mut own = children[start.inherited.len()..]
            .iter()
            .filter_map(|it| it.name.as_ref());
        (!self.is_format_2 || !own.any(stays)).then_some(start)
    }
}
