//! Which of an aspect's includes have a shared base in common. Each include is one *side*.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use crate::aspect::Aspect;
use crate::budget::Budget;

/// Tells apart things that may look alike. It is never ordered, nor kept beyond a build.
pub(super) fn identity<T: ?Sized>(shared: &Arc<T>) -> usize {
    Arc::as_ptr(shared).addr()
}

/// An aspect and all that it includes, at any depth, by the identity of their names. Each build
/// makes its own copy of the name, and signs its writes with that.
pub(crate) fn ancestry(aspect: &Aspect) -> HashMap<usize, &Aspect> {
    let (mut found, mut open) = (HashMap::new(), vec![aspect]);
    while let Some(aspect) = open.pop() {
        if found.insert(identity(&aspect.0.name), aspect).is_none() {
            open.extend(aspect.includes());
        }
    }
    found
}

#[derive(Default)]
pub(super) struct Sharing {
    /// For each side, its name and the identities of its ancestry.
    sides: Vec<(Arc<str>, BTreeSet<usize>)>,
    /// For each component's family and each child's birth, the sides that have it from a shared base.
    heirs: HashMap<usize, BTreeSet<usize>>,
}

impl Sharing {
    /// With `is_all_shared`, any common base counts, as it does for the versions of one child.
    pub fn new(sides: &[&Aspect], is_all_shared: bool, budget: &mut Budget) -> Self {
        let may_share = |side: &Aspect| is_all_shared || side.0.has_shared_base;
        let mut sharing = Self::default();
        if sides.iter().filter(|side| may_share(side)).count() < 2 {
            return sharing;
        }
        let mut bases: HashMap<usize, (&Aspect, Vec<usize>)> = HashMap::new();
        for (position, side) in sides.iter().enumerate() {
            let ancestry = ancestry(side);
            if !budget.spend(ancestry.len(), 64) {
                return Self::default();
            }
            for (&id, &base) in ancestry
                .iter()
                .filter(|it| is_all_shared || it.1.0.is_shared)
            {
                bases
                    .entry(id)
                    .or_insert((base, Vec::new()))
                    .1
                    .push(position);
            }
            sharing
                .sides
                .push((side.0.name.clone(), ancestry.into_keys().collect()));
        }
        for (base, heirs) in bases.values().filter(|it| it.1.len() > 1) {
            let families = base.all_slots().map(|slot| identity(&slot.family));
            for id in families.chain(base.0.children.iter().map(|it| identity(&it.birth))) {
                if !budget.spend(heirs.len(), 16) {
                    return Self::default();
                }
                sharing.heirs.entry(id).or_default().extend(heirs);
            }
        }
        sharing
    }

    pub fn is_empty(&self) -> bool {
        self.heirs.is_empty()
    }

    pub fn name(&self, side: usize) -> &str {
        &self.sides[side].0
    }

    /// Whether the side has a component or a child from a base that it shares with another.
    pub fn shares(&self, side: usize, id: usize) -> bool {
        self.heirs
            .get(&id)
            .is_some_and(|heirs| heirs.contains(&side))
    }

    /// Whether the side builds on the aspect that has this very name.
    pub fn has_seen(&self, side: usize, author: &Arc<str>) -> bool {
        self.sides[side].1.contains(&identity(author))
    }

    /// The sides that have taken it away, unless one of the `holders` has overruled that.
    pub fn removers(&self, id: usize, holders: &[usize]) -> Vec<usize> {
        let is_settled = |side: usize| {
            holders
                .iter()
                .any(|&it| self.has_seen(it, &self.sides[side].0))
        };
        let heirs = self.heirs.get(&id).into_iter().flatten().copied();
        let lacking = heirs.filter(|side| holders.binary_search(side).is_err());
        lacking.filter(|&side| !is_settled(side)).collect()
    }

    /// For a message: the side, and the aspect within it that made a change.
    pub fn route(&self, side: usize, author: &str) -> crate::Route {
        let mut names = vec![self.name(side).to_owned(), author.to_owned()];
        names.dedup();
        crate::Route(names)
    }
}
