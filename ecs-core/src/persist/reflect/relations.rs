//! Relations by name.

use std::any::TypeId;
use std::fmt;
use std::sync::Arc;

use super::field_tree::FieldTree;
use super::ops::unbox;
use super::resources::type_named;
use super::shape::Shape;
use crate::change::Commands;
use crate::entity::Entity;
use crate::error::{Error, Origin, Result};
use crate::links::{Relation, RelationInfo, RelationKind, RelationRules, Relations, Table};
use crate::persist::value::Value;
use crate::storage::AnyBox;
use crate::world::RelationsMut;

const KIND: &str = "relation";

/// A relation as a value. It belongs to no world, and is cheap to clone.
///
/// The values of its links can be read and written through it if it is `#[relation(save)]` or
/// `#[relation(reflect)]`.
#[derive(Clone)]
pub struct RelationType(Arc<RelationKind>);

impl RelationType {
    /// That of a Rust type.
    pub fn of<R: Relation>() -> Self {
        Self(RelationKind::of::<R>())
    }

    /// The stable name.
    pub fn name(&self) -> &str {
        &self.0.info.name
    }

    /// The earlier names by which files may know it.
    pub fn aliases(&self) -> impl Iterator<Item = &str> {
        let aliases = self
            .0
            .info
            .reflection()
            .into_iter()
            .flat_map(|it| &it.aliases);
        aliases.map(String::as_str)
    }

    /// Which links are allowed, and what a despawn does.
    pub fn rules(&self) -> RelationRules {
        self.0.rules
    }

    /// Whether its values can be read and written as a [`Value`].
    pub fn is_reflected(&self) -> bool {
        self.0.info.reflection().is_some()
    }

    /// What its values can hold.
    pub fn shape(&self) -> Shape {
        self.0.info.shape()
    }

    /// Its default, if it is reflected and has one.
    pub fn default_value(&self) -> Option<Value> {
        let default = self.0.info.reflection()?.default?();
        self.0.info.value_of(KIND, &*default).ok()
    }

    /// The value of a link, from a tree. If the type has a default, that fills in the fields that are
    /// left out.
    ///
    /// # Errors
    /// If the type is not reflected or is not `R`, or a field is missing, unknown or of the wrong kind.
    pub fn make<R: Relation>(&self, value: impl Into<Value>) -> Result<R> {
        self.require::<R>()?;
        make(&self.0, value.into()).map(unbox)
    }

    /// The value of a link, field by field.
    ///
    /// # Errors
    /// If the type is not reflected or is not `R`, or if its `Serialize` fails.
    pub fn field_tree<R: Relation>(&self, value: &R) -> Result<FieldTree> {
        self.require::<R>()?;
        FieldTree::new(&self.0.info, KIND, value)
    }

    fn require<R: Relation>(&self) -> Result {
        if self.0.info.rust_type() == TypeId::of::<R>() {
            return Ok(());
        }
        let (name, other) = (self.name(), R::name());
        Err(Error::custom(format!("a `{other}` is not a `{name}`")))
    }
}

impl Eq for RelationType {}

impl PartialEq for RelationType {
    fn eq(&self, other: &Self) -> bool {
        self.0.info.is_same_type(&other.0.info)
    }
}

impl fmt::Debug for RelationType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RelationType").field(&self.name()).finish()
    }
}

fn make(kind: &RelationKind, value: Value) -> Result<AnyBox> {
    match (kind.info.require_reflection(KIND)?.default, value) {
        (Some(default), Value::Unit) => Ok(default()),
        (Some(default), patch) => kind.info.patched(KIND, &*default(), "", patch),
        (None, whole) => kind.info.checked_instance(KIND, &whole),
    }
}

impl Relations {
    /// The relation with this stable name or alias.
    ///
    /// # Errors
    /// If the world knows none, or more than one.
    pub fn by_name(&self, name: &str) -> Result<RelationInfo<'_>> {
        Ok(RelationInfo(&self.tables()[self.lookup(name)?]))
    }

    pub(crate) fn lookup(&self, name: &str) -> Result<usize> {
        let info = type_named(KIND, name, self.tables().iter().map(|it| &it.kind.info))?;
        Ok(self
            .number(info.rust_type())
            .expect("each table is found by its own type"))
    }
}

impl Table {
    fn require_link(&self, source: Entity, target: Entity) -> Result<u32> {
        self.graph
            .find(source, target)
            .ok_or_else(|| Error::NoSuchLink {
                relation: self.kind.info.name.to_string(),
                source,
                target,
                origin: Origin::NONE,
            })
    }
}

impl RelationInfo<'_> {
    /// Its type, as a value.
    pub fn relation_type(self) -> RelationType {
        RelationType(self.0.kind.clone())
    }

    /// The value of the link from `source` to `target`, field by field.
    ///
    /// # Errors
    /// If there is no such link, or the type is not reflected.
    pub fn field_tree(self, source: Entity, target: Entity) -> Result<FieldTree> {
        let table = self.0.of(source);
        let value = table.value(table.require_link(source, target)?);
        FieldTree::new(&self.0.kind.info, KIND, value)
    }
}

impl RelationsMut<'_> {
    /// Like [`World::register_relation`](crate::World::register_relation), for a type that is known only at
    /// run time.
    pub fn register_type(&mut self, ty: &RelationType) {
        let sim = self.0.parts().sim;
        (sim.links.relations_mut()).register(&ty.0, &mut sim.components);
    }

    /// Like [`link`](Self::link), by the relation's stable name. See [`RelationType::make`] for the value.
    ///
    /// # Errors
    /// Also if the type is unknown or not reflected, or the value does not fit.
    pub fn link_by_name(
        &mut self,
        source: Entity,
        relation: &str,
        value: impl Into<Value>,
        target: Entity,
    ) -> Result {
        self.0.settle();
        let table = self.0.relations().lookup(relation)?;
        let value = make(&self.table(table).kind, value.into())?;
        self.0.require_alive(source)?;
        self.0.require_alive(target)?;
        let link = (self.0.parts().sim.links.relations_mut()).link(table, [source, target])?;
        let _replaced = self.table(table).of_mut(source).replace_boxed(link, value);
        self.finish(table);
        Ok(())
    }

    /// Like [`unlink`](Self::unlink), by the relation's stable name. Returns whether there was a link.
    ///
    /// # Errors
    /// If the type is unknown.
    pub fn unlink_by_name(
        &mut self,
        source: Entity,
        relation: &str,
        target: Entity,
    ) -> Result<bool> {
        self.0.settle();
        let table = self.0.relations().lookup(relation)?;
        let Some(link) = self.table(table).of(source).graph.find(source, target) else {
            return Ok(false);
        };
        self.table(table).of_mut(source).unlink(link);
        self.finish(table);
        Ok(true)
    }

    /// As [`World::set_field`](crate::World::set_field), for the value of a link.
    ///
    /// # Errors
    /// If the type is unknown or not reflected, there is no such link or field, or the value does not fit.
    pub fn set_field(
        &mut self,
        source: Entity,
        relation: &str,
        target: Entity,
        field: &str,
        value: impl Into<Value>,
    ) -> Result {
        self.0.settle();
        let table = self.0.relations().lookup(relation)?;
        let table = self.table(table).of_mut(source);
        let link = table.require_link(source, target)?;
        let new = (table.kind.info).patched(KIND, table.value(link), field, value.into())?;
        table.replace_boxed(link, new);
        Ok(())
    }
}

impl Commands<'_> {
    /// Queues [`RelationsMut::link_by_name`].
    ///
    /// # Errors
    /// If the type is unknown or not reflected, or the value does not fit.
    pub fn link_by_name(
        &mut self,
        source: Entity,
        relation: &str,
        value: impl Into<Value>,
        target: Entity,
    ) -> Result {
        let kind = &self.links.relations().by_name(relation)?.0.kind;
        self.link_boxed(kind, [source, target], make(kind, value.into())?);
        Ok(())
    }

    /// Queues [`RelationsMut::unlink_by_name`].
    ///
    /// # Errors
    /// If the type is unknown.
    pub fn unlink_by_name(&mut self, source: Entity, relation: &str, target: Entity) -> Result {
        self.unlink_kind(
            &self.links.relations().by_name(relation)?.0.kind,
            [source, target],
        );
        Ok(())
    }
}
