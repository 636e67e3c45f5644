//! A value together with its type, which says where one field ends and the next begins.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use super::inquiry::{Answer, Hop, entries, named, position_of, retain};
use super::shape::{Rest, Shape, ShapeKind};
use super::verify::for_each_part;
use crate::error::Result;
use crate::persist::value::{
    Value, ValueError, is_positional, is_within, join, position_named, segments,
};
use crate::storage::TypeInfo;

/// A component or a resource, divided into the fields that can be set apart.
///
/// A [`Value`] alone does not tell that: in it a struct with a flattened field looks like a map, a
/// tagged enum looks like a struct, and a field that serde skips while it is empty is not there.
///
/// A *leaf* is a part that is set and compared whole: anything but a struct. So an enum, an option, a
/// list or a map is one leaf, whatever it holds.
///
/// ```
/// use ecs_core::{Component, ComponentType};
/// use serde::{Deserialize, Serialize};
///
/// #[derive(Serialize, Deserialize)]
/// struct Look { #[serde(alias = "size")] scale: u32 }
///
/// #[derive(Component, Serialize, Deserialize)]
/// #[component(reflect)]
/// struct Body { mass: u32, #[serde(flatten)] look: Look }
///
/// let body = ComponentType::of::<Body>().field_tree(&Body { mass: 5, look: Look { scale: 1 } })?;
/// assert_eq!(body.leaves(), ["mass", "scale"]);
/// assert_eq!(body.resolve("size")?, "scale");
///
/// let mut edit = body.edit();
/// edit.set("scale", 3)?;
/// assert_eq!(edit.finish()?.downcast_ref::<Body>().unwrap().look.scale, 3);
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[derive(Clone)]
pub struct FieldTree {
    pub(super) info: Arc<TypeInfo>,
    pub(super) kind: &'static str,
    pub(super) value: Value,
    /// The paths of the parts that the type would not read back as they are.
    pub(super) ambiguous: Vec<String>,
    /// Whether the value looks just as its type is, so that a path in it needs no check.
    pub(super) is_evident: bool,
}

/// How a part is made of further ones.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Division {
    Fields,
    Newtype,
    /// It is a leaf, whose items can be set by position too.
    Items,
    Whole,
}

/// One part of a tree.
#[derive(Clone)]
pub(super) struct Cursor<'t> {
    pub path: String,
    pub place: Vec<Hop>,
    pub shape: Shape,
    /// `None` for a field that serde has left out, or that the type may not have.
    pub value: Option<&'t Value>,
    /// Whether it is the flattened enum of the struct at `place`, and not all of that.
    pub is_rest: bool,
    /// The length of the path of the leaf that it lies inside of.
    leaf: Option<usize>,
}

impl FieldTree {
    /// In a path, the name of a flattened enum, which has none in files. Its value is a map of the
    /// keys that it adds to its struct.
    pub const FLATTENED: &str = "*";

    pub(super) fn new(info: &Arc<TypeInfo>, kind: &'static str, value: &dyn Any) -> Result<Self> {
        let mut tree = info.value_of(kind, value)?;
        let shape = &info.require_reflection(kind)?.shape;
        let is_evident = shape.is_plain() && shape.is_filled_by(&tree);
        if !is_evident {
            complete(&mut tree, info);
        }
        Ok(Self {
            is_evident,
            ambiguous: info.ambiguous_parts(value, &tree),
            info: info.clone(),
            kind,
            value: tree,
        })
    }

    /// The whole, with the fields that serde leaves out while they are empty.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The one spelling of a [path](Value::get): with each newtype as `0`, positions as numbers, and
    /// aliases replaced by names.
    ///
    /// # Errors
    /// If the type has no such field.
    pub fn resolve(&self, path: &str) -> Result<String> {
        Ok(self.find(path)?.path)
    }

    /// Like [`resolve`](Self::resolve), for a path that may have the Rust names of the type's own
    /// fields. A flattened field gives each of its own, and an unknown one gives nothing.
    #[doc(hidden)]
    pub fn resolve_rust(&self, path: &str) -> Vec<String> {
        if let Ok(path) = self.resolve(path) {
            return vec![path];
        }
        let (path, shape) = (path.replace("r#", ""), self.info.shape());
        if matches!(shape.rest(), Rest::Enum(name) if is_within(&path, name)) {
            return vec![Self::FLATTENED.into()];
        }
        let members = shape.members().iter().filter_map(|member| {
            let inside = match () {
                () if is_within(&member.rust_path, &path) => "",
                () if is_within(&path, &member.rust_path) => &path[member.rust_path.len()..],
                () => return None,
            };
            self.resolve(&(join("", member.name()) + inside)).ok()
        });
        members.collect()
    }

    /// The part at a path.
    ///
    /// # Errors
    /// If the type has no such field, or serde has left it out with a value that cannot be known.
    pub fn get(&self, path: &str) -> Result<Value> {
        let part = self.find(path)?;
        let Some(mut value) = part.value.cloned() else {
            let error = ValueError::new("serde leaves this field out, so its value is unknown");
            return Err(error.within(path).in_type(&self.info.name));
        };
        if part.is_rest {
            retain(&mut value, |name| part.shape.member(name).is_none());
        }
        Ok(value)
    }

    /// The paths of the leaves, in the order of the type's definition.
    pub fn leaves(&self) -> Vec<String> {
        let (mut leaves, mut open) = (Vec::new(), vec![self.root()]);
        while let Some(part) = open.pop() {
            let (Division::Fields | Division::Newtype, Some(value)) =
                (self.division(&part), part.value)
            else {
                leaves.push(part.path);
                continue;
            };
            let rest = matches!(part.shape.rest(), Rest::Enum(_)).then_some(Self::FLATTENED);
            let is_own = |name: &&str| rest.is_none() || part.shape.member(name).is_some();
            let mut names = Vec::from_iter(named(value).map(|it| it.0).filter(is_own).chain(rest));
            let members = part.shape.members();
            names.sort_by_cached_key(|name| {
                members.iter().take_while(|it| !it.is_named(name)).count()
            });
            let names = names.into_iter();
            let inner: Vec<_> = names.filter_map(|it| self.step(&part, it).ok()).collect();
            open.extend(inner.into_iter().rev());
        }
        leaves
    }

    /// The path of the leaf that a path leads to or into. If it ends at a struct, that of the struct.
    ///
    /// # Errors
    /// If the type has no such field on the way to the leaf.
    pub fn leaf_at(&self, path: &str) -> Result<String> {
        let mut part = self.root();
        for name in segments(path) {
            part = self.through_newtypes(part, &name);
            if !matches!(self.division(&part), Division::Fields | Division::Newtype) {
                break;
            }
            let inner = self.step(&part, &name);
            part = inner.map_err(|error| error.within(path).in_type(&self.info.name))?;
        }
        part.path.truncate(part.leaf.unwrap_or(usize::MAX));
        Ok(part.path)
    }

    /// Whether the part at a path is a struct, a tuple or a list, or a newtype of one, so that a
    /// table of names sets parts of it and keeps the others.
    pub fn has_parts(&self, path: &str) -> bool {
        let part = self.find(path).map(|part| self.through_newtypes(part, ""));
        part.is_ok_and(|part| self.division(&part) != Division::Whole)
    }

    pub(super) fn root(&self) -> Cursor<'_> {
        Cursor {
            path: String::new(),
            place: Vec::new(),
            shape: self.info.shape(),
            value: Some(&self.value),
            is_rest: false,
            leaf: None,
        }
    }

    pub(super) fn find(&self, path: &str) -> Result<Cursor<'_>> {
        let part = segments(path).try_fold(self.root(), |part, name| self.step(&part, &name));
        part.map_err(|error| error.within(path).in_type(&self.info.name))
    }

    pub(super) fn division(&self, part: &Cursor<'_>) -> Division {
        let ask = || self.info.ask(&self.value, &part.place);
        let is_known = part.shape.kind() != ShapeKind::Unknown;
        match part.value {
            _ if part.is_rest => Division::Whole,
            None if part.shape.kind() == ShapeKind::Struct => Division::Fields,
            Some(Value::Struct(fields)) if fields.len() == 1 && is_positional(fields) => {
                Division::Newtype
            }
            Some(Value::Struct(_)) if is_known => Division::Fields,
            Some(Value::Struct(_)) if matches!(ask(), Answer::Struct | Answer::Items) => {
                Division::Fields
            }
            Some(map @ Value::Map(_))
                if (part.shape.is_flattened() || !is_known && ask() == Answer::Struct)
                    && entries(map).all(|(name, _)| name.is_some_and(|it| !it.is_empty())) =>
            {
                Division::Fields
            }
            Some(Value::List(_)) if is_known || ask() == Answer::Items => Division::Items,
            _ => Division::Whole,
        }
    }

    /// A path need not name a newtype.
    fn through_newtypes<'t>(&'t self, mut part: Cursor<'t>, next: &str) -> Cursor<'t> {
        while let Some(Value::Struct(fields)) = part.value
            && let [(name, inner)] = &fields[..]
            && name == "0"
            && next != "0"
        {
            part = part.child("0", Hop::At(0), part.shape.item(0), Some(inner));
        }
        part
    }

    pub(super) fn step<'t>(
        &'t self,
        part: &Cursor<'t>,
        name: &str,
    ) -> Result<Cursor<'t>, ValueError> {
        let mut part = self.through_newtypes(part.clone(), name);
        if let Some(contents) = part.contents() {
            return self.step(&contents, name);
        }
        let division = self.division(&part);
        if matches!(division, Division::Items | Division::Whole) {
            part.leaf.get_or_insert(part.path.len());
        }
        let (shape, position) = (&part.shape, position_named(name));
        match part.value {
            Some(Value::List(items)) => {
                let Some(position) = position.filter(|&it| it < items.len()) else {
                    let problem = format!("the list has {} items, counted from 0", items.len());
                    return Err(ValueError::new(problem));
                };
                let (name, item) = (position.to_string(), Some(&items[position]));
                Ok(part.child(&name, Hop::At(position), shape.item(position), item))
            }
            Some(Value::Struct(fields)) if is_positional(fields) => {
                let field = position.and_then(|it| Some((it, fields.get(it)?)));
                let (position, (name, field)) = field.ok_or_else(|| part.unknown(name))?;
                Ok(part.child(name, Hop::At(position), shape.item(position), Some(field)))
            }
            Some(Value::Map(entries)) if division == Division::Whole && !part.is_rest => {
                let position = entries.iter().position(|(key, _)| key.as_segment() == name);
                let position =
                    position.ok_or_else(|| ValueError::new("the map has no such key"))?;
                let value = Some(&entries[position].1);
                Ok(part.child(name, Hop::At(position), shape.field(name), value))
            }
            Some(Value::Struct(_) | Value::Map(_)) | None => self.field(&part, name),
            Some(other) => Err(ValueError::new(format_args!(
                "the value {other} has no fields"
            ))),
        }
    }

    fn field<'t>(&'t self, part: &Cursor<'t>, name: &str) -> Result<Cursor<'t>, ValueError> {
        let present = |name: &str| {
            part.value
                .into_iter()
                .flat_map(named)
                .find(|it| it.0 == name)
        };
        let child =
            |name: &str, shape, value| part.child(name, Hop::Named(name.into()), shape, value);
        if let Some(member) = part.shape.member(name) {
            let found = member.names().find_map(present);
            let name = found.map_or(member.name(), |it| it.0);
            return Ok(child(name, member.shape().clone(), found.map(|it| it.1)));
        }
        if part.shape.kind() == ShapeKind::Struct && !part.shape.is_open() {
            return Err(match present(name) {
                Some(_) => ValueError::new("serde writes this field but never reads it"),
                None => part.unknown(name),
            });
        }
        if matches!(part.shape.rest(), Rest::Enum(_)) && !part.is_rest {
            let rest = Cursor {
                path: join(&part.path, Self::FLATTENED),
                is_rest: true,
                ..part.clone()
            };
            return match name {
                Self::FLATTENED => Ok(rest),
                _ => self.step(&rest, name),
            };
        }
        if let Some((_, value)) = present(name) {
            return Ok(child(name, part.shape.field(name), Some(value)));
        }
        let absent = child(name, part.shape.field(name), None);
        match self.info.ask(&self.value, &absent.place) {
            Answer::AliasOf(name) if present(&name).is_some() => self.field(part, &name),
            // It may belong to another variant, which only the finished edit shows.
            Answer::Ignored if part.leaf.is_some() || part.value.is_none() => {
                Err(part.unknown(name))
            }
            _ => Ok(absent),
        }
    }
}

impl<'t> Cursor<'t> {
    fn child(&self, name: &str, hop: Hop, shape: Shape, value: Option<&'t Value>) -> Self {
        Self {
            path: join(&self.path, name),
            place: [&self.place[..], &[hop]].concat(),
            shape,
            value,
            is_rest: false,
            leaf: self.leaf,
        }
    }

    /// What a `Some` or a variant holds, which has the same path.
    pub fn contents(&self) -> Option<Self> {
        let (shape, inner) = match self.value? {
            Value::Option(Some(inner)) => (self.shape.item(0), inner),
            Value::Variant(name, inner) => (self.shape.variant(name), inner),
            _ => return None,
        };
        Some(Self {
            path: self.path.clone(),
            leaf: self.leaf.or(Some(self.path.len())),
            ..self.child("", Hop::Inside, shape, Some(inner))
        })
    }

    fn unknown(&self, name: &str) -> ValueError {
        let members = self.shape.members().iter().map(|it| it.name());
        let present = self.value.into_iter().flat_map(named).map(|it| it.0);
        let others = present.filter(|it| self.shape.member(it).is_none());
        ValueError::unknown(
            "field",
            name,
            Vec::from_iter(members.chain(others)).into_iter(),
        )
    }
}

/// Adds the fields that serde has left out, where a blank is what it leaves out. Without them, a
/// `#[serde(default)]` that is not blank would take their place.
fn complete(tree: &mut Value, info: &TypeInfo) {
    let (shape, mut absent) = (info.shape(), Vec::<(Shape, usize)>::new());
    for_each_absent(tree, &shape, &mut |_, shape, position| {
        if !absent
            .iter()
            .any(|it| it.0.is_same(shape) && it.1 == position)
        {
            absent.push((shape.clone(), position));
        }
    });
    for (owner, wanted) in absent {
        let member = &owner.members()[wanted];
        let Some(blank) = member.shape().blank() else {
            continue;
        };
        let mut fuller = tree.clone();
        for_each_absent(&mut fuller, &shape, &mut |table, shape, position| {
            let (name, blank) = (member.name().to_owned(), blank.clone());
            match table {
                _ if !shape.is_same(&owner) || position != wanted => {}
                Value::Struct(fields) => {
                    fields.insert(wanted.min(fields.len()), (name.into(), blank))
                }
                Value::Map(entries) => {
                    entries.insert(wanted.min(entries.len()), (name.into(), blank))
                }
                _ => {}
            }
        });
        let count = |tree: &mut Value| {
            let mut count = 0;
            for_each_absent(tree, &shape, &mut |_, shape, position| {
                count += usize::from(shape.is_same(&owner) && position == wanted);
            });
            count
        };
        let again = info.checked_instance("type", &fuller);
        let again = again.and_then(|it| info.value_of("type", &*it));
        if again.is_ok_and(|mut again| count(&mut again) >= count(tree)) {
            *tree = fuller;
        }
    }
}

/// Visits each struct once for each member that it lacks.
fn for_each_absent(
    value: &mut Value,
    shape: &Shape,
    visit: &mut dyn FnMut(&mut Value, &Shape, usize),
) {
    for_each_part(value, shape, |_, part, shape| {
        for_each_absent(part, shape, visit)
    });
    let is_table = match value {
        Value::Struct(fields) => !is_positional(fields),
        Value::Map(_) => shape.is_flattened(),
        _ => false,
    };
    if is_table && shape.kind() == ShapeKind::Struct {
        for (position, member) in shape.members().iter().enumerate() {
            if member
                .names()
                .all(|name| position_of(value, name).is_none())
            {
                visit(value, shape, position);
            }
        }
    }
}

impl fmt::Debug for FieldTree {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.info.name, self.value)
    }
}
