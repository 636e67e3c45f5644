//! Changing some fields of a value, and no others.

use std::any::Any;
use std::sync::Arc;

use super::field_tree::{Cursor, Division, FieldTree};
use super::inquiry::{Answer, Hop, named, reach, retain};
use super::shape::{Rest, ShapeKind};
use super::verify::AMBIGUOUS;
use crate::error::{Error, Result};
use crate::persist::value::{Value, ValueError, is_positional, is_within, join};
use crate::storage::{AnyBox, TypeInfo};

/// Changes to a [`FieldTree`]. The type sees them together, so it may check one field against
/// another. Paths mean what they mean in the tree, before any of the changes.
#[derive(Clone, Debug)]
#[must_use = "call `finish` to get the component"]
pub struct FieldEdit<'t> {
    tree: &'t FieldTree,
    value: Value,
    /// The paths and the places of the parts that have been replaced.
    written: Vec<(String, Vec<Hop>)>,
    /// The paths of the tags that have changed.
    retagged: Vec<String>,
}

impl FieldTree {
    /// Starts a changed copy.
    pub fn edit(&self) -> FieldEdit<'_> {
        FieldEdit {
            tree: self,
            value: self.value.clone(),
            written: Vec::new(),
            retagged: Vec::new(),
        }
    }
}

impl TypeInfo {
    /// A copy of `old` with the part at `field` overridden.
    pub(super) fn patched(
        self: &Arc<Self>,
        kind: &'static str,
        old: &dyn Any,
        field: &str,
        patch: Value,
    ) -> Result<AnyBox> {
        let tree = FieldTree::new(self, kind, old)?;
        let mut edit = tree.edit();
        edit.merge(field, patch)?;
        edit.instance()
    }
}

impl<'t> FieldEdit<'t> {
    /// Replaces the part at a path.
    ///
    /// # Errors
    /// If the type has no such field.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result {
        match self.put_scalar(path, value.into()) {
            Some(value) => self.put(self.tree.find(path)?, value),
            None => Ok(()),
        }
    }

    /// Overrides the part at a path. A [`Value::Struct`] overrides the fields that it has, at any
    /// depth, and keeps the rest. It replaces a map or a tagged or untagged enum, as any other value
    /// replaces what was there.
    ///
    /// # Errors
    /// If the type lacks any of the fields.
    pub fn merge(&mut self, path: &str, patch: impl Into<Value>) -> Result {
        match self.put_scalar(path, patch.into()) {
            Some(patch) => self.merge_at(self.tree.find(path)?, patch),
            None => Ok(()),
        }
    }

    /// Leaves a field out, so that it gets what serde gives a missing one.
    ///
    /// # Errors
    /// If the type has no such field.
    pub fn unset(&mut self, path: &str) -> Result {
        let part = self.tree.find(path)?;
        if let Some((Hop::Named(name), table)) = part.place.split_last() {
            self.check_apart(&part)?;
            retain(reach(&mut self.value, table), |it| it != name);
            self.written.push((part.path, part.place));
        }
        Ok(())
    }

    /// The short way for the common case, which scripts and factories take for each entity. It gives
    /// the value back if it does not apply.
    fn put_scalar(&mut self, path: &str, value: Value) -> Option<Value> {
        use Value::{Bool, Entity, F32, F64, Int};
        let is_scalar = |it: &Value| {
            matches!(
                it,
                Bool(_) | Int(_) | F32(_) | F64(_) | Entity(_) | Value::String(_)
            )
        };
        if self.tree.is_evident
            && self.written.is_empty()
            && is_scalar(&value)
            && let Some(old) = self.value.get_mut(path).filter(|it| is_scalar(it))
        {
            *old = value;
            return None;
        }
        Some(value)
    }

    fn merge_at(&mut self, part: Cursor<'t>, patch: Value) -> Result {
        let tree = self.tree;
        let is_wrapped = matches!(&patch, Value::Struct(fields) if is_positional(fields));
        match (tree.division(&part), part.value, part.contents(), patch) {
            (Division::Newtype, _, _, patch) if !is_wrapped => self.merge_field(&part, "0", patch),
            (Division::Fields | Division::Newtype, _, _, Value::Struct(mut fields)) => {
                if let Rest::Enum(_) = part.shape.rest() {
                    let rest = fields.extract_if(.., |it| part.shape.member(&it.0).is_none());
                    let rest: Vec<_> = rest.collect();
                    if !rest.is_empty() {
                        self.merge_field(&part, FieldTree::FLATTENED, Value::Struct(rest))?;
                    }
                }
                let mut fields = fields.into_iter();
                fields.try_for_each(|(name, patch)| self.merge_field(&part, &name, patch))
            }
            (_, Some(Value::Variant(name, _)), Some(contents), Value::Variant(new, patch))
                if *name == new =>
            {
                self.merge_at(contents, *patch)
            }
            (_, Some(Value::Option(_)), Some(contents), patch @ Value::Struct(_)) => {
                self.merge_at(contents, patch)
            }
            (.., patch) => self.put(part, patch),
        }
    }

    fn merge_field(&mut self, part: &Cursor<'t>, name: &str, patch: Value) -> Result {
        let is_unchanged = |patch| {
            part.value
                .into_iter()
                .flat_map(named)
                .any(|it| it == (name, patch))
        };
        match self.tree.step(part, name) {
            Ok(field) => self.merge_at(field, patch),
            // A whole value has the fields that serde writes but never reads.
            Err(_) if is_unchanged(&patch) => Ok(()),
            Err(error) => Err(self.error(&join(&part.path, name), error)),
        }
    }

    fn put(&mut self, part: Cursor<'t>, value: Value) -> Result {
        self.check_apart(&part)?;
        let FieldTree {
            info, value: old, ..
        } = self.tree;
        let is_name = matches!(part.value, Some(Value::String(_) | Value::Variant(..)));
        if is_name
            && part.shape.kind() == ShapeKind::Unknown
            && part.value != Some(&value)
            && info.ask(old, &part.place) == Answer::Tag
        {
            self.retagged.push(part.path.clone());
        }
        let target = reach(&mut self.value, &part.place);
        if part.is_rest {
            if !matches!(value, Value::Struct(_) | Value::Map(_)) {
                let problem = format!("expected the keys of a flattened enum, found {value}");
                return Err(self.error(&part.path, ValueError::new(problem)));
            }
            retain(target, |name| part.shape.member(name).is_some());
            for (name, value) in named(&value) {
                *reach(target, &[Hop::Named(name.into())]) = value.clone();
            }
        } else {
            *target = value;
        }
        self.written.push((part.path, part.place));
        Ok(())
    }

    /// A path into a part that has been replaced would no longer lead where it did.
    fn check_apart(&self, part: &Cursor<'_>) -> Result {
        let is_around =
            |it: &&(String, Vec<Hop>)| is_within(&part.path, &it.0) && it.1 != part.place;
        match self.written.iter().find(is_around) {
            Some(_) => Err(self.error(
                &part.path,
                ValueError::new("what holds this field is set too; set one of them"),
            )),
            None => Ok(()),
        }
    }

    pub(super) fn type_info(&self) -> &Arc<TypeInfo> {
        &self.tree.info
    }

    pub(super) fn instance(mut self) -> Result<AnyBox> {
        let tree = self.tree;
        let is_replaced = |path: &String| self.written.iter().any(|it| is_within(path, &it.0));
        let mut ambiguous = tree.ambiguous.iter().filter_map(|it| tree.resolve(it).ok());
        if let Some(path) = ambiguous.find(|path| !is_replaced(path)) {
            return Err(self.error(&path, ValueError::new(AMBIGUOUS)));
        }
        let dropped = self.drop_old_variants()?;
        let instance = tree.info.checked_instance(tree.kind, &self.value)?;
        // Where a tag shares its table with other fields, only the type can tell which those are.
        for (tag, name, place) in dropped {
            if tree.info.ask(&self.value, &place) != Answer::Ignored {
                let problem = format!(
                    "a new variant takes nothing from the old one; set `{name}` with it, or set the whole"
                );
                return Err(self.error(&tag, ValueError::new(problem)));
            }
        }
        Ok(instance)
    }

    /// Takes out the keys beside each changed tag that the edit does not set. Lists those that
    /// may not be the old variant's.
    fn drop_old_variants(&mut self) -> Result<Vec<(String, String, Vec<Hop>)>> {
        let mut dropped = Vec::new();
        for tag in &self.retagged {
            let mut place = self.tree.find(tag)?.place;
            place.pop();
            let outer = tag.rsplit_once('.').map_or("", |it| it.0);
            let Cursor { shape, is_rest, .. } = self.tree.find(outer)?;
            let table = reach(&mut self.value, &place);
            let is_flattened = matches!(table, Value::Map(_)) && !is_rest;
            retain(table, |name| {
                let place = [&place[..], &[Hop::Named(name.into())]].concat();
                let stays = shape.field(name).kind() != ShapeKind::Unknown
                    || self.written.iter().any(|it| it.1 == place);
                dropped.extend(
                    (!stays && is_flattened).then(|| (tag.clone(), name.to_owned(), place)),
                );
                stays
            });
        }
        Ok(dropped)
    }

    fn error(&self, path: &str, error: ValueError) -> Error {
        match path {
            "" => error.in_type(&self.tree.info.name),
            _ => error.within(path).in_type(&self.tree.info.name),
        }
    }
}
