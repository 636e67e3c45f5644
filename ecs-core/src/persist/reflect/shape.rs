//! What a type could hold, as opposed to what a value of it does hold.

use std::fmt;
use std::sync::Arc;

use super::component_type::ComponentType;
use super::resources::ResourceInfo;
use super::runtime_value::{FieldDefinition, FieldType};
use crate::entity::Entity;
use crate::persist::value::{Findings, Probe, Turn, Value};
use crate::storage::TypeInfo;

/// The type of a component, a resource or a part of one. It tells an editor what a [`Value`] cannot:
/// an enum's other variants, and what would go into a `None` or an empty list.
///
/// Its parts are nested as those of the `Value` are. A part that does not exist, or a type that
/// does not tell serde what it expects, such as an untagged enum, has no variants and no blank.
///
/// ```
/// use ecs_core::{Component, ComponentType};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Serialize, Deserialize)]
/// enum Spell { Heal, Bolt { range: f32 } }
///
/// #[derive(Component, Serialize, Deserialize)]
/// #[component(reflect)]
/// struct Wand { spell: Option<Spell> }
///
/// let spell = ComponentType::of::<Wand>().shape().field("spell").item(0);
/// assert_eq!(spell.variants(), ["Heal", "Bolt"]);
/// assert_eq!(spell.variant("Bolt").blank().unwrap().to_string(), "{range: 0.0}");
/// ```
#[derive(Clone)]
pub struct Shape {
    root: Arc<TypeInfo>,
    route: Vec<Turn>,
}

impl ComponentType {
    /// What its values can hold.
    pub fn shape(&self) -> Shape {
        Shape::of(&self.0)
    }
}

impl ResourceInfo<'_> {
    /// What it can hold.
    pub fn shape(self) -> Shape {
        Shape::of(self.info)
    }
}

impl Shape {
    fn of(root: &Arc<TypeInfo>) -> Self {
        let (root, route) = (root.clone(), Vec::new());
        Self { root, route }
    }

    /// A field of a [`Value::Struct`].
    #[must_use]
    pub fn field(&self, name: &str) -> Self {
        self.then(Turn::Field(name.into()))
    }

    /// The contents of one of an enum's variants.
    #[must_use]
    pub fn variant(&self, name: &str) -> Self {
        self.then(Turn::Variant(name.into()))
    }

    /// An item of a [`Value::List`], the contents of an option, or the values of a map. The position
    /// matters only in a tuple.
    #[must_use]
    pub fn item(&self, position: usize) -> Self {
        self.then(Turn::Item(position))
    }

    /// The keys of a map.
    #[must_use]
    pub fn key(&self) -> Self {
        self.then(Turn::Key)
    }

    /// The names of the variants, if it is an enum.
    pub fn variants(&self) -> &'static [&'static str] {
        self.findings().variants
    }

    /// Whether it is a list of any length, unlike an array or a tuple.
    pub fn is_growable(&self) -> bool {
        self.findings().is_list
    }

    /// A plain value to start from: zeros (or ones, if zero is refused), empty strings and lists,
    /// `None`, first variants and [`Entity::DANGLING`].
    pub fn blank(&self) -> Option<Value> {
        self.findings().blank
    }

    fn then(&self, turn: Turn) -> Self {
        let mut part = self.clone();
        part.route.push(turn);
        part
    }

    fn findings(&self) -> Findings {
        let mut findings = Findings::default();
        let Some(reflection) = self.root.reflection() else {
            return findings;
        };
        if let Some(fields) = &reflection.fields {
            findings.blank = runtime_blank(fields, &self.route);
            findings.is_list = matches!(findings.blank, Some(Value::List(_)));
            return findings;
        }
        for integer in [0, 1] {
            if findings.blank.is_none() {
                (reflection.probe)(Probe {
                    route: &self.route,
                    findings: &mut findings,
                    integer,
                    depth: 0,
                });
            }
        }
        findings
    }
}

fn runtime_blank(fields: &[FieldDefinition], route: &[Turn]) -> Option<Value> {
    fn within(ty: &FieldType, route: &[Turn]) -> Option<Value> {
        Some(match (ty, route) {
            (FieldType::Bool, []) => false.into(),
            (FieldType::Int, []) => 0.into(),
            (FieldType::Float, []) => 0.0.into(),
            (FieldType::String, []) => "".into(),
            (FieldType::Entity, []) => Value::Option(None),
            (FieldType::Entity, [Turn::Item(_)]) => Entity::DANGLING.into(),
            (FieldType::List(_), []) => Value::List(Vec::new()),
            (FieldType::List(item), [Turn::Item(_), rest @ ..]) => within(item, rest)?,
            _ => return None,
        })
    }
    match route {
        [] => {
            let blank =
                |field: &FieldDefinition| Some((field.name.clone(), within(&field.ty, &[])?));
            Some(Value::fields(fields.iter().filter_map(blank)))
        }
        [Turn::Field(name), rest @ ..] => {
            within(&fields.iter().find(|field| field.name == *name)?.ty, rest)
        }
        _ => None,
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tuple = f.debug_tuple("Shape");
        tuple.field(&self.root.name).field(&self.route).finish()
    }
}
