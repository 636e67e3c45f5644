//! Equality and differences, both blind to which NaN a float is and how a map is ordered.

use std::ops::ControlFlow;

use super::digest::{Digest, float_bits};
use super::tree::Value;

/// One step of the path to a difference.
enum Step<'a> {
    Field(&'a str),
    Position(usize),
    Key(&'a Value),
}

impl Step<'_> {
    pub fn join(path: &[Self]) -> String {
        let steps = path.iter().map(|step| match step {
            Self::Field(name) => (*name).to_owned(),
            Self::Position(position) => position.to_string(),
            Self::Key(key) => key.as_segment(),
        });
        steps.collect::<Vec<_>>().join(".")
    }
}

type Visit<'a, 'v> = &'v mut dyn FnMut(&[Step<'a>], &'a Value, &'a Value) -> ControlFlow<()>;

impl Value {
    /// The smallest parts in which two values differ, each with its [path](Self::get) and both sides.
    pub fn differences<'a>(&'a self, other: &'a Self) -> Vec<(String, &'a Self, &'a Self)> {
        let mut found = Vec::new();
        _ = self.compare(other, &mut Vec::new(), &mut |path, this, that| {
            found.push((Step::join(path), this, that));
            ControlFlow::Continue(())
        });
        found
    }

    fn compare<'a>(
        &'a self,
        other: &'a Self,
        path: &mut Vec<Step<'a>>,
        visit: Visit<'a, '_>,
    ) -> ControlFlow<()> {
        let mut descend = |step, this: &'a Self, that| {
            path.push(step);
            let flow = this.compare(that, path, visit);
            path.pop();
            flow
        };
        let same = match (self, other) {
            (Self::Unit, Self::Unit) | (Self::Option(None), Self::Option(None)) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::HugeInt(a), Self::HugeInt(b)) => a == b,
            (Self::F32(a), Self::F32(b)) => float_bits((*a).into()) == float_bits((*b).into()),
            (Self::F64(a), Self::F64(b)) => float_bits(*a) == float_bits(*b),
            (Self::String(a), Self::String(b)) => a == b,
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::Entity(a), Self::Entity(b)) => a == b,
            (Self::Option(Some(a)), Self::Option(Some(b))) => return a.compare(b, path, visit),
            (Self::Variant(name, a), Self::Variant(other, b)) if name == other => {
                return a.compare(b, path, visit);
            }
            (Self::List(a), Self::List(b)) if a.len() == b.len() => {
                let mut pairs = a.iter().zip(b).enumerate();
                return pairs
                    .try_for_each(|(position, (a, b))| descend(Step::Position(position), a, b));
            }
            (Self::Struct(a), Self::Struct(b))
                if a.iter().map(|it| &it.0).eq(b.iter().map(|it| &it.0)) =>
            {
                let mut pairs = a.iter().zip(b);
                return pairs.try_for_each(|((name, a), (_, b))| descend(Step::Field(name), a, b));
            }
            (Self::Map(a), Self::Map(b)) => {
                let (a, b) = (by_key(a), by_key(b));
                if a.iter().map(|it| &it.0).eq(b.iter().map(|it| &it.0)) {
                    let mut pairs = a.into_iter().zip(b);
                    return pairs.try_for_each(|((key, a), (_, b))| descend(Step::Key(key), a, b));
                }
                false
            }
            _ => false,
        };
        if same {
            ControlFlow::Continue(())
        } else {
            visit(path, self, other)
        }
    }
}

fn by_key(entries: &[(Value, Value)]) -> Vec<&(Value, Value)> {
    let mut sorted: Vec<_> = entries.iter().collect();
    sorted.sort_by_cached_key(|(key, _)| Digest::of([key]));
    sorted
}

impl Eq for Value {}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        let stop: Visit = &mut |_, _, _| ControlFlow::Break(());
        self.compare(other, &mut Vec::new(), stop).is_continue()
    }
}
