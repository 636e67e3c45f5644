//! The parts in which two values differ.

use ecs_core::Value;

/// Undoing an edit to one field must leave the others as the running game has made them since.
#[derive(Debug)]
pub enum Patch {
    Whole(Value),
    /// Each with its position and its name.
    Parts(Vec<(usize, Value, Patch)>),
}

impl Patch {
    /// What turns `from` into `to`.
    pub fn between(from: &mut Value, to: &mut Value) -> Self {
        let is_same_kind = std::mem::discriminant(from) == std::mem::discriminant(to);
        if *from == *to {
            return Self::Parts(Vec::new());
        }
        let (old, new) = (parts(from), parts(to));
        let has_same_parts = old.iter().map(|it| &it.0).eq(new.iter().map(|it| &it.0));
        if !is_same_kind || !has_same_parts || old.is_empty() {
            return Self::Whole(to.clone());
        }
        let pairs = old.into_iter().zip(new).enumerate();
        let changed = pairs.filter(|(_, (old, new))| old.1 != new.1);
        let patches =
            changed.map(|(at, ((name, old), (_, new)))| (at, name, Self::between(old, new)));
        Self::Parts(patches.collect())
    }

    /// `None` if the value no longer has one of the parts.
    pub fn apply(self, value: &mut Value) -> Option<()> {
        match self {
            Self::Whole(whole) => *value = whole,
            Self::Parts(patches) => {
                let mut parts = parts(value);
                for (position, name, patch) in patches {
                    let is_there = parts.get(position).is_some_and(|it| it.0 == name);
                    let moved = || parts.iter().position(|it| it.0 == name);
                    let position = is_there.then_some(position).or_else(moved)?;
                    patch.apply(parts[position].1)?;
                }
            }
        }
        Some(())
    }
}

/// Each with its name, its key or its position.
fn parts(value: &mut Value) -> Vec<(Value, &mut Value)> {
    match value {
        Value::Option(Some(inner)) => vec![(Value::Unit, inner)],
        Value::Variant(name, inner) => vec![((**name).into(), inner)],
        Value::List(items) => (0_u64..).map(Value::from).zip(items).collect(),
        Value::Map(entries) => entries
            .iter_mut()
            .map(|(key, it)| (key.clone(), it))
            .collect(),
        Value::Struct(fields) => fields
            .iter_mut()
            .map(|(name, it)| ((**name).into(), it))
            .collect(),
        _ => Vec::new(),
    }
}
