//! The differences between two states.

use std::collections::BTreeMap;
use std::fmt;

use super::owners::visit_facts;
use super::subject::Subject;
use super::value::Value;
use crate::error::{Printable, Result};
use crate::state::Snapshot;

/// One way in which two states differ. It displays as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// What differs.
    pub subject: Subject,
    /// The [path](Value::get) to the part that differs. It is empty if the whole does.
    pub field: String,
    /// Its value in the first state, if it is there at all.
    pub first: Option<Value>,
    /// Its value in the second.
    pub second: Option<Value>,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.field.is_empty() {
            write!(f, "the field `{}` of ", Printable(&self.field))?;
        }
        match (&self.first, &self.second) {
            (Some(first), Some(second)) => {
                let (first, second) = (first.to_string(), second.to_string());
                let (first, second) = (Printable(&first), Printable(&second));
                write!(f, "{} is {first} and then {second}", self.subject)
            }
            (Some(_), None) => write!(f, "{} is only in the first state", self.subject),
            (None, _) => write!(f, "{} is only in the second state", self.subject),
        }
    }
}

/// A state in the form that is compared.
struct Facts(Vec<(Subject, Value)>);

impl Facts {
    pub fn of(snapshot: &Snapshot) -> Result<Self> {
        let mut facts = Vec::new();
        visit_facts(snapshot, &mut |subject, fact| {
            facts.push((subject.clone(), fact.to_value()?));
            Ok(())
        })?;
        Ok(Self(facts))
    }

    pub fn diff(&self, other: &Self) -> Vec<Difference> {
        if self.0 == other.0 {
            return Vec::new();
        }
        let mut sides = BTreeMap::<_, [Option<&Value>; 2]>::new();
        for (side, facts) in [self, other].into_iter().enumerate() {
            for (subject, value) in &facts.0 {
                sides.entry(subject).or_default()[side] = Some(value);
            }
        }
        let mut differences = Vec::new();
        for (subject, [first, second]) in sides {
            let mut add = |field, first: Option<&Value>, second: Option<&Value>| {
                differences.push(Difference {
                    subject: subject.clone(),
                    field,
                    first: first.cloned(),
                    second: second.cloned(),
                });
            };
            let Some((first, second)) = first.zip(second) else {
                add(String::new(), first, second);
                continue;
            };
            for (field, a, b) in first.differences(second) {
                add(field, Some(a), Some(b));
            }
        }
        differences
    }
}

impl Snapshot {
    /// Everything in which the simulation differs between this state and another: just what the
    /// [checksum](crate::World::checksum) covers. They come in the order of [`Subject`].
    ///
    /// # Errors
    /// As for [`checksum`](Self::checksum).
    pub fn diff(&self, other: &Self) -> Result<Vec<Difference>> {
        Ok(Facts::of(self)?.diff(&Facts::of(other)?))
    }
}
