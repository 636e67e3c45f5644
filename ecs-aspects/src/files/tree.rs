//! Paths in trees of values.
//!
//! A *leaf* is a part that is set and compared whole: anything but a struct. So an enum, an option,
//! a list or a map is one leaf, whatever it holds.

use ecs_core::Value;

pub(super) const AXES: [&str; 4] = ["x", "y", "z", "w"];

pub(super) fn join(path: &str, name: &str) -> String {
    if path.is_empty() {
        name.into()
    } else {
        format!("{path}.{name}")
    }
}

/// What a newtype holds.
pub(super) fn newtype(value: &Value) -> Option<&Value> {
    match value {
        Value::Struct(fields)
            if let [(name, inner)] = &fields[..]
                && name == "0" =>
        {
            Some(inner)
        }
        _ => None,
    }
}

/// The leaves, each with its [canonical] path.
pub(super) fn leaves(value: &Value) -> Vec<(String, &Value)> {
    let (mut found, mut open) = (Vec::new(), vec![(String::new(), value)]);
    while let Some((path, value)) = open.pop() {
        match value {
            Value::Struct(fields) => {
                open.extend(
                    fields
                        .iter()
                        .rev()
                        .map(|(name, it)| (join(&path, name), it)),
                );
            }
            leaf => found.push((path, leaf)),
        }
    }
    found
}

/// The one spelling of a path, with the names that `value` itself has. It ends at a leaf.
pub(super) fn canonical(mut value: &Value, path: &str) -> String {
    let mut spelled = String::new();
    let names = path.split('.').filter(|name| !name.is_empty());
    for name in names.map(|name| name.trim_start_matches("r#")) {
        while let Some(inner) = newtype(value).filter(|_| name != "0") {
            (value, spelled) = (inner, join(&spelled, "0"));
        }
        let Value::Struct(fields) = value else { break };
        let part = value.get(name);
        let is_part = |field: &Value| part.is_some_and(|part| std::ptr::eq(field, part));
        match fields.iter().find(|(_, field)| is_part(field)) {
            Some((name, field)) => (value, spelled) = (field, join(&spelled, name)),
            None => return join(&spelled, name),
        }
    }
    spelled
}

/// Replaces the part at `path`. A field that is not there is added to its struct, since serde may
/// have skipped it. Reading the tree into its type tells whether there is such a field.
pub(super) fn set(tree: &mut Value, path: &str, value: Value) -> ecs_core::Result {
    let (parent, name) = path.rsplit_once('.').unwrap_or(("", path));
    if let Some(part) = tree.get_mut(path) {
        *part = value;
    } else if let Some(Value::Struct(fields)) = tree.get_mut(parent) {
        fields.push((name.to_owned().into(), value));
    } else {
        return Err(ecs_core::Error::custom(format!(
            "there is no field {path:?}"
        )));
    }
    Ok(())
}

/// Takes a field out of its struct.
pub(super) fn remove(tree: &mut Value, path: &str) {
    let (parent, name) = path.rsplit_once('.').unwrap_or(("", path));
    if let Some(Value::Struct(fields)) = tree.get_mut(parent) {
        fields.retain(|(field, _)| field != name);
    }
}
