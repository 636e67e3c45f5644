use std::borrow::Cow;

use crate::entity::Entity;
use crate::error::Result;
use crate::storage::bits::{Ones, index_at};
use crate::storage::{ChangeKind, ComponentId, Storage, SystemNumber};

/// What a filter matches, as data: for hooks, and for reasoning about pairs of filters.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Has(ComponentId),
    Since(ChangeKind, ComponentId),
    Not(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
}

impl Expr {
    pub(crate) const ALWAYS: Self = Self::All(Vec::new());

    /// Joins terms with "and", keeping the tree flat.
    pub(crate) fn all(terms: Vec<Expr>) -> Self {
        let mut flat = Vec::new();
        for term in terms {
            match term {
                Self::All(inner) => flat.extend(inner),
                other => flat.push(other),
            }
        }
        if flat.len() == 1 {
            flat.remove(0)
        } else {
            Self::All(flat)
        }
    }

    /// Which of 64 entities match, given which of them have each component. For filters with hooks,
    /// which cannot ask for changes.
    #[inline]
    pub(crate) fn word(&self, present: &impl Fn(ComponentId) -> u64) -> u64 {
        self.evaluate(present, &|_, _| 0)
    }

    #[inline]
    pub(crate) fn evaluate(
        &self,
        present: &impl Fn(ComponentId) -> u64,
        marked: &impl Fn(ChangeKind, ComponentId) -> u64,
    ) -> u64 {
        match self {
            Self::Has(id) => present(*id),
            compound => compound.evaluate_compound(present, marked),
        }
    }

    fn evaluate_compound(
        &self,
        present: &impl Fn(ComponentId) -> u64,
        marked: &impl Fn(ChangeKind, ComponentId) -> u64,
    ) -> u64 {
        let evaluate = |term: &Self| term.evaluate(present, marked);
        match self {
            Self::Has(id) => present(*id),
            Self::Since(kind, id) => present(*id) & marked(*kind, *id),
            Self::Not(inner) => !evaluate(inner),
            Self::All(terms) => terms.iter().fold(!0, |bits, term| bits & evaluate(term)),
            Self::Any(terms) => terms.iter().fold(0, |bits, term| bits | evaluate(term)),
        }
    }

    /// The words of the residents of one half, each with those that match now.
    pub(crate) fn matches(&self, storage: &Storage) -> impl Iterator<Item = (usize, u64)> {
        let matching = |word| self.word(&|id| storage.set(id).index().word(word));
        let residents = storage.records().residents().words();
        residents.map(move |(word, bits)| (word, bits & matching(word)))
    }

    /// The matches that a system sees.
    pub(crate) fn entities(
        &self,
        storage: &Storage,
        system: SystemNumber,
    ) -> impl Iterator<Item = Entity> {
        storage.halves(system).flat_map(|half| {
            let indices = |(word, bits)| Ones(bits).map(move |bit| index_at(word, bit));
            (self.matches(half).flat_map(indices)).map(|index| half.records().entity_at(index))
        })
    }

    /// Whether it has a leaf for `Disabled`.
    pub(crate) fn names_disabled(&self, storage: &Storage) -> bool {
        let mut names = false;
        self.visit_leaves(false, &mut |leaf, _| {
            names |= storage.disabled_id().map(Self::Has).as_ref() == Some(leaf)
        });
        names
    }

    /// What a filter matches that `hides` disabled entities.
    pub(crate) fn hiding(&self, hides: bool, storage: &Storage) -> Cow<'_, Self> {
        match storage.disabled_id().filter(|_| hides) {
            Some(id) => Cow::Owned(Self::all(vec![
                self.clone(),
                Self::Not(Self::Has(id).into()),
            ])),
            None => Cow::Borrowed(self),
        }
    }

    /// A condition on presence alone that holds wherever this one could, whatever has changed.
    pub(crate) fn ignoring_changes(&self, negated: bool) -> Self {
        let each = |terms: &[Self]| {
            terms
                .iter()
                .map(|it| it.ignoring_changes(negated))
                .collect()
        };
        match self {
            Self::Since(..) if negated => Self::Any(Vec::new()),
            Self::Has(id) | Self::Since(_, id) => Self::Has(*id),
            Self::Not(inner) => Self::Not(Box::new(inner.ignoring_changes(!negated))),
            Self::All(terms) => Self::All(each(terms)),
            Self::Any(terms) => Self::Any(each(terms)),
        }
    }

    /// Visits each `Has` and `Since`, and tells whether it stands under an odd number of `Not`s.
    pub(crate) fn visit_leaves<'a>(&'a self, negated: bool, visit: &mut dyn FnMut(&'a Expr, bool)) {
        match self {
            Self::Has(_) | Self::Since(..) => visit(self, negated),
            Self::Not(inner) => inner.visit_leaves(!negated, visit),
            Self::All(terms) | Self::Any(terms) => {
                terms.iter().for_each(|it| it.visit_leaves(negated, visit));
            }
        }
    }

    /// Whether no entity can match both.
    pub(crate) fn excludes(&self, other: &Self) -> bool {
        !Self::All(vec![self.clone(), other.clone()]).can_hold(&mut Vec::new())
    }

    /// Whether the undecided leaves can be given values that make this true.
    fn can_hold<'a>(&'a self, assumed: &mut Vec<(&'a Expr, bool)>) -> bool {
        let undecided = match self.decide(assumed) {
            Ok(holds) => return holds,
            Err(leaf) => leaf,
        };
        [true, false].into_iter().any(|value| {
            assumed.push((undecided, value));
            let holds = self.can_hold(assumed);
            assumed.pop();
            holds
        })
    }

    /// The value under the assumptions, or else a leaf that it still depends on.
    fn decide<'a>(&'a self, assumed: &[(&Expr, bool)]) -> Result<bool, &'a Expr> {
        let (terms, decisive) = match self {
            Self::Has(_) | Self::Since(..) => {
                let known = assumed.iter().find(|(leaf, _)| *leaf == self);
                return known.map(|&(_, value)| value).ok_or(self);
            }
            Self::Not(inner) => return inner.decide(assumed).map(|value| !value),
            Self::All(terms) => (terms, false),
            Self::Any(terms) => (terms, true),
        };
        let mut outcome = Ok(!decisive);
        for term in terms {
            match term.decide(assumed) {
                Ok(value) if value == decisive => return Ok(decisive),
                undecided => outcome = outcome.and(undecided),
            }
        }
        outcome
    }
}
