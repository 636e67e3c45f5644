//! The columns that hold one value: components, resources and keys.

use ecs_core::{ChangeCursor, Component, Entity, EntityKind, Key, Resource, World};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::column::{Column, Role, Watcher};
use super::ids::Ids;
use super::table::RESOURCES;
use crate::encoding::{COMPACT, Codec, Reader, put};
use crate::error::{Malformed, Result};
use crate::game::{ControlledBy, Mine};

impl<T: Serialize + DeserializeOwned> Codec<T> {
    fn encode_cell(self, value: Option<&T>, earlier: &[u8], out: &mut Vec<u8>) -> Result {
        out.clear();
        value.map_or(Ok(()), |value| self.encode(value, earlier, out))
    }

    fn decode_cell(self, cell: &[u8], ids: &mut Ids) -> Result<Option<T>, Malformed> {
        (!cell.is_empty())
            .then(|| self.decode(cell, &mut |id| ids.resolve(id)))
            .transpose()
    }
}

pub(crate) struct ComponentColumn<T>(pub Codec<T>);

impl<T: Component + Serialize + DeserializeOwned> Column for ComponentColumn<T> {
    fn role(&self) -> Role {
        Role::Component
    }

    fn register(&self, world: &mut World) {
        world.register::<T>();
    }

    fn watcher(&self) -> Watcher {
        let (codec, mut cursor) = (self.0, ChangeCursor::<T>::default());
        Box::new(move |world, record| {
            record(
                &world.changed_since(&mut cursor),
                &|entity, earlier, out| codec.encode_cell(world.get(entity), earlier, out),
            );
        })
    }

    fn skip(&self, form: u8, reader: &mut Reader<'_>) -> Result<(), Malformed> {
        self.0.read(form, reader).map(drop)
    }

    fn entity_kind(&self) -> EntityKind {
        EntityKind::of::<T>()
    }

    fn store(
        &self,
        world: &mut World,
        entity: Entity,
        cell: &[u8],
        ids: &mut Ids,
    ) -> Result<(), Malformed> {
        let mut commands = world.commands();
        match self.0.decode_cell(cell, ids)? {
            Some(value) => commands.insert(entity, value),
            None if commands.will_have::<T>(entity) => commands.remove::<T>(entity),
            None => {}
        }
        Ok(())
    }
}

/// [`ControlledBy`], which brings [`Mine`] along in the same flush.
pub(crate) struct ControlColumn(pub ComponentColumn<ControlledBy>);

impl Column for ControlColumn {
    fn role(&self) -> Role {
        Role::Component
    }

    fn register(&self, world: &mut World) {
        world.register::<(ControlledBy, Mine)>();
    }

    fn watcher(&self) -> Watcher {
        self.0.watcher()
    }

    fn skip(&self, form: u8, reader: &mut Reader<'_>) -> Result<(), Malformed> {
        self.0.skip(form, reader)
    }

    fn store(
        &self,
        world: &mut World,
        entity: Entity,
        cell: &[u8],
        ids: &mut Ids,
    ) -> Result<(), Malformed> {
        let (owner, mut commands) = (self.0.0.decode_cell(cell, ids)?, world.commands());
        if owner.is_some_and(|ControlledBy(client)| Some(client) == ids.client) {
            commands.insert(entity, Mine);
        } else if commands.will_have::<Mine>(entity) {
            commands.remove::<Mine>(entity);
        }
        self.0.store(world, entity, cell, ids)
    }
}

pub(crate) struct ResourceColumn<R>(pub Codec<R>);

impl<R: Resource + Serialize + DeserializeOwned> Column for ResourceColumn<R> {
    fn role(&self) -> Role {
        Role::Resource
    }

    fn register(&self, world: &mut World) {
        world.register_resource::<R>();
    }

    fn watcher(&self) -> Watcher {
        let codec = self.0;
        Box::new(move |world, record| {
            record(&[*RESOURCES], &|_, earlier, out| {
                codec.encode_cell(world.resource(), earlier, out)
            });
        })
    }

    fn skip(&self, form: u8, reader: &mut Reader<'_>) -> Result<(), Malformed> {
        self.0.read(form, reader).map(drop)
    }

    fn store(
        &self,
        world: &mut World,
        _: Entity,
        cell: &[u8],
        ids: &mut Ids,
    ) -> Result<(), Malformed> {
        match (self.0.decode_cell(cell, ids)?, world.resource_mut::<R>()) {
            // At once, so that the hooks of this delta see it.
            (Some(value), Some(resource)) => *resource = value,
            // Later, since a resource that arrives starts the systems that have waited for it.
            (Some(value), None) => world.commands().insert_resource(value),
            (None, _) => world.commands().remove_resource::<R>(),
        }
        Ok(())
    }
}

pub(crate) struct KeyColumn;

fn key_in(cell: &[u8]) -> Option<&str> {
    Reader::whole(cell.get(1..)?).ok()
}

impl Column for KeyColumn {
    fn role(&self) -> Role {
        Role::Key
    }

    fn watcher(&self) -> Watcher {
        let mut holders = Vec::new();
        Box::new(move |world, record| {
            let keys = world.keys();
            let mut entities =
                std::mem::replace(&mut holders, keys.iter().map(|it| it.0).collect());
            entities.retain(|&former| keys.of(former).is_none());
            entities.extend(&holders);
            record(&entities, &|entity, _, out| {
                out.clear();
                keys.of(entity)
                    .iter()
                    .for_each(|key| put(out, &(COMPACT, key)));
                Ok(())
            });
        })
    }

    fn skip(&self, _: u8, reader: &mut Reader<'_>) -> Result<(), Malformed> {
        reader.read::<&str>().map(drop)
    }

    fn release(&self, world: &mut World, entity: Entity, cell: &[u8], _: &mut Ids) {
        if world
            .keys()
            .of(entity)
            .is_some_and(|key| Some(key) != key_in(cell))
        {
            world.commands().clear_key(entity);
        }
    }

    fn store(
        &self,
        world: &mut World,
        entity: Entity,
        cell: &[u8],
        _: &mut Ids,
    ) -> Result<(), Malformed> {
        if let Some(key) = key_in(cell).filter(|&key| world.keys().of(entity) != Some(key)) {
            world.commands().set_key(entity, Key::new(key));
        }
        Ok(())
    }
}
