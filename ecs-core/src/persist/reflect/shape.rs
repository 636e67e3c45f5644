//! What a type could hold, as opposed to what a value of it does hold.
//!
//! Each part is learnt when it is first asked for, and then kept, so a type may contain itself.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::de::DeserializeOwned;

use super::declared::{Declared, DeclaredField, Prober};
use super::learn::Route;
use super::runtime_value::{FieldDefinition, FieldType};
use crate::entity::Entity;
use crate::persist::value::{Names, Request, Turn, Value};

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
#[derive(Clone, Default)]
pub struct Shape(Arc<Node>);

#[derive(Default)]
struct Node {
    route: Option<Route>,
    declared: Option<fn() -> Declared>,
    facts: OnceLock<Facts>,
    is_plain: OnceLock<bool>,
}

#[derive(Default)]
struct Facts {
    kind: ShapeKind,
    doc: &'static str,
    blank: Option<Value>,
    variants: Names,
    members: Vec<ShapeMember>,
    /// The contents of an option, a newtype or a list, the items of a tuple, or a map's value and key.
    items: Vec<Shape>,
    rest: Rest,
    is_flattened: bool,
    is_recursive: bool,
}

/// What a struct does with the keys that are not among its members.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Rest {
    #[default]
    None,
    /// They make up one flattened enum, in the field that has this name in Rust.
    Enum(&'static str),
    /// They go to a flattened map, or to fields that it does not list.
    Open,
}

/// What a [`Shape`] is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ShapeKind {
    /// It does not tell serde what it expects, as an enum with `tag` or `untagged` does not.
    #[default]
    Unknown,
    /// `()`, a struct with no fields, or the contents of a variant that has none.
    Unit,
    /// A `bool`.
    Bool,
    /// An integer.
    Int {
        /// The least value of its type.
        min: i128,
        /// The greatest.
        max: u128,
    },
    /// An `f32` or an `f64`.
    Float,
    /// A `char`.
    Char,
    /// Text.
    String,
    /// What serialises as bytes.
    Bytes,
    /// An [`Entity`].
    Entity,
    /// An `Option` of its [item](Shape::item).
    Option,
    /// Any number of [items](Shape::item).
    List,
    /// [Keys](Shape::key) and [items](Shape::item).
    Map,
    /// A tuple struct of one [item](Shape::item).
    Newtype,
    /// A tuple, an array or a tuple struct of so many [items](Shape::item).
    Tuple(usize),
    /// Named fields, which are its [members](Shape::members).
    Struct,
    /// Variants, which are its [members](Shape::members).
    Enum,
}

/// A field of a struct, or a variant of an enum.
#[derive(Clone, Debug)]
pub struct ShapeMember {
    /// The aliases come last.
    names: Vec<Cow<'static, str>>,
    /// The way to it in Rust, which is longer for one that is flattened.
    pub(super) rust_path: String,
    doc: &'static str,
    shape: Shape,
}

impl ShapeMember {
    fn new(names: &[&'static str], shape: Shape) -> Self {
        Self {
            names: names.iter().map(|&name| name.into()).collect(),
            rust_path: names[0].into(),
            doc: "",
            shape,
        }
    }

    /// The name that serde gives it.
    pub fn name(&self) -> &str {
        &self.names[0]
    }

    /// That name, and then the aliases of a field.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(|name| &**name)
    }

    /// Its doc comment, if it is a member of the component or the resource itself.
    pub fn doc(&self) -> &str {
        self.doc
    }

    /// What it holds.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    pub(super) fn is_named(&self, name: &str) -> bool {
        self.names().any(|it| it == name)
    }
}

impl Shape {
    /// What it is.
    pub fn kind(&self) -> ShapeKind {
        self.facts().kind
    }

    /// The doc comment of a component or a resource. Its parts have none.
    pub fn doc(&self) -> &str {
        self.facts().doc
    }

    /// The fields of a struct, with the flattened ones in their places, or the variants of an enum.
    pub fn members(&self) -> &[ShapeMember] {
        &self.facts().members
    }

    /// Whether it is a struct that takes further keys than its members, for a flattened field.
    pub fn is_open(&self) -> bool {
        self.rest() != Rest::None
    }

    /// Whether the way here has passed through the same type. A walk over all parts stops at it.
    pub fn is_recursive(&self) -> bool {
        self.facts().is_recursive
    }

    /// A field of a [`Value::Struct`].
    #[must_use]
    pub fn field(&self, name: &str) -> Self {
        match (self.kind(), self.member(name), &self.0.route) {
            (ShapeKind::Struct, Some(member), _) => member.shape.clone(),
            (ShapeKind::Struct, None, Some(route)) if self.is_open() => {
                Self::at(route.then("", Turn::Field(name.into())), None)
            }
            _ => self.item(name.parse().unwrap_or(usize::MAX)),
        }
    }

    /// The contents of one of an enum's variants.
    #[must_use]
    pub fn variant(&self, name: &str) -> Self {
        let member = self.member(name).filter(|_| self.kind() == ShapeKind::Enum);
        member.map(|it| it.shape.clone()).unwrap_or_default()
    }

    /// An item of a [`Value::List`], the contents of an option, or the values of a map. The position
    /// matters only in a tuple.
    #[must_use]
    pub fn item(&self, position: usize) -> Self {
        let is_tuple = matches!(self.kind(), ShapeKind::Tuple(_));
        let item = self.facts().items.get(if is_tuple { position } else { 0 });
        item.cloned().unwrap_or_default()
    }

    /// The keys of a map.
    #[must_use]
    pub fn key(&self) -> Self {
        let items = &self.facts().items;
        let key = items.get(1).filter(|_| self.kind() == ShapeKind::Map);
        key.cloned().unwrap_or_default()
    }

    /// The names of the variants, if it is an enum.
    pub fn variants(&self) -> &'static [&'static str] {
        self.facts().variants
    }

    /// Whether it is a list of any length, unlike an array or a tuple.
    pub fn is_growable(&self) -> bool {
        self.kind() == ShapeKind::List
    }

    /// A plain value to start from: zeros (or ones, if zero is refused), empty strings and lists,
    /// `None`, first variants and [`Entity::DANGLING`].
    pub fn blank(&self) -> Option<Value> {
        self.facts().blank.clone()
    }

    /// The shape of any type, as far as its `Deserialize` shows it.
    pub fn of<T: DeserializeOwned>() -> Self {
        Self::at(Route::new(Prober::of::<T>()), None)
    }

    /// The same type, with what its derive knows.
    pub(super) fn declared(&self, declared: fn() -> Declared) -> Self {
        let route = self.0.route.clone();
        route
            .map(|it| Self::at(it, Some(declared)))
            .unwrap_or_default()
    }

    /// That of a run-time component.
    pub(super) fn of_fields(fields: &[FieldDefinition]) -> Self {
        let member = |field: &FieldDefinition| ShapeMember {
            names: vec![field.name.clone().into()],
            rust_path: field.name.clone(),
            doc: "",
            shape: Self::of_field(&field.ty),
        };
        let members: Vec<_> = fields.iter().map(member).collect();
        let blank = |it: &ShapeMember| Some((it.name().to_owned(), it.shape.blank()?));
        Self::known(Facts {
            kind: ShapeKind::Struct,
            blank: Some(Value::fields(members.iter().filter_map(blank))),
            members,
            ..Facts::default()
        })
    }

    fn of_field(ty: &FieldType) -> Self {
        match ty {
            FieldType::Bool => Self::of::<bool>(),
            FieldType::Int => Self::of::<i64>(),
            FieldType::Float => Self::of::<f64>(),
            FieldType::String => Self::of::<String>(),
            FieldType::Entity => Self::of::<Option<Entity>>(),
            FieldType::List(item) => Self::known(Facts {
                kind: ShapeKind::List,
                blank: Some(Value::List(Vec::new())),
                items: vec![Self::of_field(item)],
                ..Facts::default()
            }),
        }
    }

    pub(super) fn member(&self, name: &str) -> Option<&ShapeMember> {
        self.members().iter().find(|member| member.is_named(name))
    }

    pub(super) fn rest(&self) -> Rest {
        self.facts().rest
    }

    /// Whether it is a struct that serde writes as a map.
    pub(super) fn is_flattened(&self) -> bool {
        self.facts().is_flattened
    }

    /// Whether each of its parts asks for what it expects, so that none can be misread or ignored.
    pub(super) fn is_plain(&self) -> bool {
        *self.0.is_plain.get_or_init(|| {
            let facts = self.facts();
            let mut parts = facts
                .members
                .iter()
                .map(ShapeMember::shape)
                .chain(&facts.items);
            let is_known = facts.kind != ShapeKind::Unknown && !facts.is_flattened;
            facts.is_recursive || is_known && !self.is_open() && parts.all(Self::is_plain)
        })
    }

    /// Whether each struct in a value has just the fields of its type, in their order.
    pub(super) fn is_filled_by(&self, value: &Value) -> bool {
        let Facts {
            kind,
            members,
            items,
            ..
        } = self.facts();
        let is_item = |position: usize, value| {
            let item = items.get(if matches!(kind, ShapeKind::Tuple(_)) {
                position
            } else {
                0
            });
            item.is_some_and(|it| it.is_filled_by(value))
        };
        match value {
            Value::Struct(fields) if *kind == ShapeKind::Struct => {
                let is_member = |(member, (name, value)): (&ShapeMember, &(Cow<'_, str>, _))| {
                    member.name() == name && member.shape.is_filled_by(value)
                };
                fields.len() == members.len() && members.iter().zip(fields).all(is_member)
            }
            Value::Struct(fields) => fields.iter().enumerate().all(|(at, it)| is_item(at, &it.1)),
            Value::List(items) => items.iter().enumerate().all(|(at, it)| is_item(at, it)),
            Value::Map(entries) => entries.iter().all(|it| is_item(0, &it.1)),
            Value::Option(Some(inner)) => is_item(0, inner),
            Value::Variant(name, inner) => self
                .member(name)
                .is_some_and(|it| it.shape.is_filled_by(inner)),
            _ => true,
        }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    fn at(route: Route, declared: Option<fn() -> Declared>) -> Self {
        let route = Some(route);
        Self(Arc::new(Node {
            route,
            declared,
            ..Node::default()
        }))
    }

    fn known(facts: Facts) -> Self {
        let facts = facts.into();
        Self(Arc::new(Node {
            facts,
            ..Node::default()
        }))
    }

    fn facts(&self) -> &Facts {
        let Node {
            route,
            declared,
            facts,
            ..
        } = &*self.0;
        let learn = |route| Facts::learn(route, declared.map(|it| it()).unwrap_or_default());
        facts.get_or_init(|| route.as_ref().map(learn).unwrap_or_default())
    }
}

impl Facts {
    fn learn(route: &Route, declared: Declared) -> Self {
        let findings = route.findings();
        let part = |turn| Shape::at(route.then(findings.visitor, turn), None);
        let field =
            |names: &[&'static str]| ShapeMember::new(names, part(Turn::Field(names[0].into())));
        let mut facts = Self {
            doc: declared.doc,
            blank: findings.blank,
            is_recursive: route.repeats(findings.visitor),
            ..Self::default()
        };
        let mut items = 1;
        facts.kind = match findings.request {
            Request::Struct(among) => {
                facts.members = route.fields(among).iter().map(|it| field(it)).collect();
                ShapeKind::Struct
            }
            Request::Map if route.is_flattened() => {
                facts.is_flattened = true;
                facts.flatten(&declared, field);
                ShapeKind::Struct
            }
            // It reads itself by hand, and its definition says that it is no enum.
            Request::Unknown if declared.is_struct => {
                facts.rest = Rest::Open;
                ShapeKind::Struct
            }
            Request::Enum(variants) => {
                let variant =
                    |&name: &_| ShapeMember::new(&[name], part(Turn::Variant(name.into())));
                (facts.variants, facts.members) =
                    (variants, variants.iter().map(variant).collect());
                ShapeKind::Enum
            }
            Request::Tuple(len) => {
                items = len;
                ShapeKind::Tuple(len)
            }
            Request::Unknown | Request::Identifier => ShapeKind::Unknown,
            Request::Unit => ShapeKind::Unit,
            Request::Bool => ShapeKind::Bool,
            Request::Int(min, max) => ShapeKind::Int { min, max },
            Request::Float => ShapeKind::Float,
            Request::Char => ShapeKind::Char,
            Request::String => ShapeKind::String,
            Request::Bytes => ShapeKind::Bytes,
            Request::Entity => ShapeKind::Entity,
            Request::Option => ShapeKind::Option,
            Request::List => ShapeKind::List,
            Request::Map => ShapeKind::Map,
            Request::Newtype => ShapeKind::Newtype,
        };
        use ShapeKind::{List, Map, Newtype, Tuple};
        if matches!(
            facts.kind,
            ShapeKind::Option | List | Map | Newtype | Tuple(_)
        ) {
            facts.items.extend((0..items).map(Turn::Item).map(part));
            facts
                .items
                .extend((facts.kind == Map).then(|| part(Turn::Key)));
        }
        declared.fields.iter().for_each(|it| facts.describe(it));
        facts
    }

    /// serde lists no field of a struct in which one is flattened, so only the derive can.
    fn flatten(&mut self, declared: &Declared, field: impl Fn(&[&'static str]) -> ShapeMember) {
        if declared.fields.iter().all(|it| !it.names.is_empty()) {
            return self.rest = Rest::Open;
        }
        for DeclaredField {
            rust_name,
            names,
            flattened,
            ..
        } in &declared.fields
        {
            if !names.is_empty() {
                self.members.push(field(names));
                continue;
            }
            let mut shape = flattened.map(|it| Shape::at(Route::new(it), None));
            while let Some(outer) = shape.take_if(|it| it.kind() == ShapeKind::Newtype) {
                shape = Some(outer.item(0));
            }
            let rest = match shape.as_ref().map(|it| (it, it.kind())) {
                Some((_, ShapeKind::Unit)) => continue,
                Some((shape, ShapeKind::Struct)) if !shape.is_open() => {
                    self.members
                        .extend(shape.members().iter().map(|member| ShapeMember {
                            rust_path: format!("{rust_name}.{}", member.rust_path),
                            ..member.clone()
                        }));
                    continue;
                }
                Some((_, ShapeKind::Enum | ShapeKind::Unknown)) => Rest::Enum(rust_name),
                _ => Rest::Open,
            };
            self.rest = if self.rest == Rest::None {
                rest
            } else {
                Rest::Open
            };
        }
    }

    fn describe(&mut self, declared: &DeclaredField) {
        if let Some(&name) = declared.names.first()
            && let Some(member) = self.members.iter_mut().find(|it| it.is_named(name))
        {
            member.names.sort_by_key(|it| it != name);
            (member.rust_path, member.doc) = (declared.rust_name.into(), declared.doc);
        }
    }
}

impl fmt::Debug for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Shape").field(&self.kind()).finish()
    }
}
