//! Where a value sits within its component or resource.

use ecs_core::{Shape, Value};
use egui::Id;

#[derive(Clone)]
pub struct Place {
    pub id: Id,
    /// For people, such as `Body.size.x`.
    pub name: String,
    /// For [`Value::get`], such as `size.x`.
    pub path: String,
    pub shape: Shape,
    /// How far its line is indented.
    pub depth: u8,
}

impl Place {
    /// A field or an item, which has a name of its own.
    pub fn part(&self, segment: &str, shape: Shape) -> Self {
        Self {
            id: self.id.with(segment),
            name: format!("{}.{segment}", self.name),
            path: self.path_to(segment),
            shape,
            depth: self.depth + 1,
        }
    }

    /// What a `Some`, a variant or a newtype holds, and where. It shares the line of its wrapper.
    pub fn contents<'v>(&self, value: &'v mut Value) -> Option<(&'v mut Value, Self)> {
        let within = |shape, path| Self {
            id: self.id.with(()),
            name: self.name.clone(),
            path,
            shape,
            depth: self.depth,
        };
        match value {
            Value::Option(Some(inner)) => {
                Some((inner, within(self.shape.item(0), self.path.clone())))
            }
            Value::Variant(name, inner) => {
                Some((inner, within(self.shape.variant(name), self.path.clone())))
            }
            // Left out of the path, its `0` could be taken for the first item of a list inside.
            Value::Struct(fields) => match &mut fields[..] {
                [(name, inner)] if name == "0" => {
                    Some((inner, within(self.shape.field("0"), self.path_to("0"))))
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn path_to(&self, segment: &str) -> String {
        let dot = if self.path.is_empty() { "" } else { "." };
        format!("{}{dot}{segment}", self.path)
    }

    /// The numbers of a short tuple or tuple struct that has nothing else, and so fits on one line.
    pub fn vector<'v>(&self, value: &'v mut Value) -> Option<Vec<&'v mut Value>> {
        let items: Vec<_> = match value {
            Value::List(items) if items.len() <= 4 && !self.shape.is_growable() => {
                items.iter_mut().collect()
            }
            Value::Struct(fields) if fields.first().is_some_and(|(name, _)| name == "0") => {
                fields.iter_mut().map(|(_, field)| field).collect()
            }
            _ => return None,
        };
        let are_numbers = items.iter().all(|item| item.as_f64().is_some());
        (are_numbers && (2..=4).contains(&items.len())).then_some(items)
    }

    /// How many lines of its own go under the line of this value.
    pub fn part_count(&self, value: &mut Value) -> usize {
        if let Some((inner, place)) = self.contents(value) {
            return place.part_count(inner);
        }
        if self.vector(value).is_some() {
            return 0;
        }
        match value {
            Value::Struct(fields) => fields.len(),
            Value::List(items) => items.len(),
            Value::Map(entries) => entries.len(),
            _ => 0,
        }
    }
}
