//! Equality, differences and a digest, all blind to which NaN a float is and how a map is ordered.

use std::ops::ControlFlow;

use super::tree::Value;

/// A 64-bit hash that is the same on every platform. It finds accidents, not forgeries.
#[derive(Clone, Copy, Default)]
pub(crate) struct Digest(pub u64);

impl Digest {
    /// For each `word` the step is one to one, so one differing word always changes the result.
    pub fn word(&mut self, word: u64) {
        const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = (self.0 ^ word).wrapping_add(GOLDEN_RATIO);
        let mixed = mixed.wrapping_mul(GOLDEN_RATIO);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(GOLDEN_RATIO);
        self.0 = mixed ^ mixed >> 29;
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.word(bytes.len() as u64);
        let append = |word: u64, &byte: &u8| word << 8 | u64::from(byte);
        for chunk in bytes.chunks(8) {
            self.word(chunk.iter().fold(0, append));
        }
    }

    fn tagged(&mut self, tag: u64, word: u64) {
        self.word(tag);
        self.word(word);
    }

    fn wide(&mut self, tag: u64, value: u128) {
        self.tagged(tag, value as u64);
        self.word((value >> 64) as u64);
    }

    pub fn value(&mut self, value: &Value) {
        match value {
            Value::Unit => self.word(0),
            Value::Bool(value) => self.tagged(1, u64::from(*value)),
            Value::Int(value) => self.wide(2, *value as u128),
            Value::HugeInt(value) => self.wide(3, *value),
            Value::F32(value) => self.tagged(4, float_bits((*value).into())),
            Value::F64(value) => self.tagged(5, float_bits(*value)),
            Value::String(text) => {
                self.word(6);
                self.bytes(text.as_bytes());
            }
            Value::Bytes(bytes) => {
                self.word(7);
                self.bytes(bytes);
            }
            Value::Entity(entity) => self.tagged(8, entity.to_bits()),
            Value::Option(inner) => {
                self.tagged(9, inner.is_some().into());
                inner.iter().for_each(|inner| self.value(inner));
            }
            Value::List(items) => {
                self.tagged(10, items.len() as u64);
                items.iter().for_each(|item| self.value(item));
            }
            Value::Map(entries) => {
                let entries = entries.iter().map(|(key, value)| Self::of([key, value]));
                self.tagged(11, entries.fold(0, u64::wrapping_add));
            }
            Value::Struct(fields) => {
                self.tagged(12, fields.len() as u64);
                for (name, field) in fields {
                    // `skip_serializing_if` lets one type have different fields in one position.
                    self.bytes(name.as_bytes());
                    self.value(field);
                }
            }
            Value::Variant(name, inner) => {
                self.word(13);
                self.bytes(name.as_bytes());
                self.value(inner);
            }
        }
    }

    fn of<const N: usize>(values: [&Value; N]) -> u64 {
        let mut digest = Self::default();
        values.iter().for_each(|value| digest.value(value));
        digest.0
    }
}

fn float_bits(value: f64) -> u64 {
    if value.is_nan() {
        u64::MAX
    } else {
        value.to_bits()
    }
}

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
