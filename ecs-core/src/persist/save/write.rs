//! From a snapshot or a subtree to a document.

use std::any::Any;

use super::binary::BinaryEncoder;
use super::bytes::{Encoding, Save};
use super::codec::Encoder;
use super::document::{
    ComponentSection, Document, FORMAT, SavedClock, SavedSystem, Section, Whole,
};
use super::text::TextEncoder;
use crate::entity::Entity;
use crate::error::{Result, in_range};
use crate::persist::facts::saved_by_name;
use crate::state::{Snapshot, SystemState};
use crate::storage::bits::Bits;
use crate::storage::{ChangeKind, Hierarchy, Keys, TypeInfo};
use crate::world::World;

/// What a document can be made of.
trait Contents {
    fn document<E: Encoder>(&self, encoder: &mut E) -> Result<Document<E::Payload>>;

    fn encode(&self, encoding: Encoding) -> Result<Save> {
        match encoding {
            Encoding::Binary => self.encode_with(BinaryEncoder::default()),
            Encoding::Text => self.encode_with(TextEncoder),
        }
    }

    /// What could not be loaded is not saved.
    fn encode_with(&self, mut encoder: impl Encoder) -> Result<Save> {
        let document = self.document(&mut encoder)?;
        let unused = document
            .world
            .as_ref()
            .map_or(0, |world| world.next_ids.len() + world.retired_ids.len());
        in_range(
            "number of entities in a save",
            (document.entities.len() + unused) as f64,
            0.0,
            Save::MAX_ENTITIES as f64,
        )?;
        let bytes = encoder.finish(&document)?;
        in_range(
            "number of bytes in a save",
            bytes.len() as f64,
            0.0,
            Save::MAX_BYTES as f64,
        )?;
        Ok(Save::from_bytes(bytes))
    }
}

fn section<T>(kind: &'static str, info: &TypeInfo, data: T) -> Result<Section<T>> {
    Ok(Section {
        name: info.name.to_string(),
        version: info.require_saved(kind)?.version,
        data,
    })
}

/// A document of these entities, with no components yet.
fn skeleton<P>(entities: Vec<Entity>, hierarchy: &Hierarchy, keys: &Keys) -> Document<P> {
    let parents = entities
        .iter()
        .filter(|&&entity| hierarchy.child_count(entity) > 0);
    Document {
        format: FORMAT,
        children: parents
            .map(|&parent| (parent, hierarchy.children(parent).collect()))
            .collect(),
        keys: entities
            .iter()
            .filter_map(|&entity| Some((entity, keys.of(entity)?.to_owned())))
            .collect(),
        entities,
        components: Vec::new(),
        world: None,
    }
}

fn components<'a, E: Encoder>(
    encoder: &mut E,
    info: &TypeInfo,
    values: impl Iterator<Item = (Entity, &'a dyn Any)>,
) -> Result<ComponentSection<E::Payload>> {
    let values =
        values.map(|(entity, value)| Ok((entity, encoder.value("component", info, value)?)));
    section("component", info, values.collect::<Result<_>>()?)
}

impl Contents for Snapshot {
    fn document<E: Encoder>(&self, encoder: &mut E) -> Result<Document<E::Payload>> {
        self.require_whole()?;
        let mut document = skeleton(self.entities.iter().collect(), &self.hierarchy, &self.keys);
        let entity_at = self.entities_by_index();
        for (info, set) in self.saved_sets()? {
            let values = set
                .any_values()
                .map(|(index, value)| (entity_at(index), value));
            document.components.push(components(encoder, info, values)?);
        }

        let mut resources = Vec::new();
        for (info, value) in self.saved_resources()? {
            resources.push(section(
                "resource",
                info,
                encoder.value("resource", info, value)?,
            )?);
        }
        let waiting: Vec<_> = self
            .inputs
            .lists()
            .map(|list| (list.info(), list.values()))
            .collect();
        let waiting = waiting
            .iter()
            .filter(|(_, values)| !values.is_empty())
            .map(|(info, values)| (info, values));
        let mut inputs = Vec::new();
        for (info, values) in saved_by_name("input", waiting)? {
            let values = values
                .iter()
                .map(|&value| encoder.value("input", info, value));
            inputs.push(section("input", info, values.collect::<Result<_>>()?)?);
        }
        let systems = self
            .labelled_systems()
            .map(|(name, system)| saved_system(encoder, name, system, &entity_at));

        let (clock, time) = (&self.clock, self.clock.time);
        document.world = Some(Whole {
            clock: SavedClock {
                tick: time.tick,
                process_time: time.process_time,
                frame_time: time.frame_time,
                backlog: clock.backlog,
                tick_rate: clock.tick_rate(),
                time_scale: clock.time_scale(),
                max_catch_up: clock.max_catch_up(),
                paused: clock.is_paused(),
            },
            next_ids: self.entities.next_ids(),
            retired_ids: self.entities.retired_ids(),
            keys_generated: self.keys.generated,
            buffers_created: self.buffers_created,
            resources,
            inputs,
            systems: systems.collect::<Result<_>>()?,
        });
        Ok(document)
    }
}

fn saved_system<E: Encoder>(
    encoder: &mut E,
    name: String,
    system: &SystemState,
    entity_at: &impl Fn(u32) -> Entity,
) -> Result<SavedSystem<E::Payload>> {
    let entities = |bits: &Bits| bits.indices().map(entity_at).collect();
    let unseen = |kind| {
        let changes = system.changes.iter().filter(|changes| changes.kind == kind);
        changes
            .map(|changes| {
                (
                    changes.component.name.to_string(),
                    entities(&changes.entities),
                )
            })
            .collect()
    };
    let state = system
        .state
        .as_ref()
        .and_then(|state| Some((&state.info, state.get()?)));
    let state = state.map(|(info, value)| {
        info.require_saved("system")?;
        section("system", info, encoder.value("system", info, value)?)
    });
    Ok(SavedSystem {
        name,
        enabled: system.enabled,
        initialized: system.initialized,
        owed: system
            .owed
            .as_ref()
            .map(|owed| owed.iter().map(entities).collect()),
        unseen_added: unseen(ChangeKind::Added),
        unseen_changed: unseen(ChangeKind::Changed),
        state: state.transpose()?,
    })
}

struct Subtree<'w>(&'w World, Entity);

impl Contents for Subtree<'_> {
    fn document<E: Encoder>(&self, encoder: &mut E) -> Result<Document<E::Payload>> {
        let Self(world, root) = *self;
        let entities = [root]
            .into_iter()
            .chain(world.hierarchy().descendants(root))
            .collect();
        let mut document = skeleton(entities, world.hierarchy(), world.keys());
        let entities = &document.entities;
        let used = world.storage.lasting_sets().filter(|set| {
            entities
                .iter()
                .any(|it| set.index().bits().contains(it.index()))
        });
        for (info, set) in saved_by_name("component", used.map(|set| (set.type_info(), set)))? {
            let values = entities
                .iter()
                .filter_map(|&it| Some((it, set.any(it.index())?)));
            document.components.push(components(encoder, info, values)?);
        }
        Ok(document)
    }
}

impl Snapshot {
    /// This state as a save. It needs no world, so it can run on another thread.
    ///
    /// # Errors
    /// If it holds a type that is not `save`, two types of one name, a value that would not load
    /// again, or more than a save's limits.
    pub fn save(&self, encoding: Encoding) -> Result<Save> {
        self.encode(encoding)
    }
}

impl World {
    /// Flushes, and saves all that a [`Snapshot`] holds.
    ///
    /// # Errors
    /// As for [`snapshot`](Self::snapshot) and [`Snapshot::save`].
    pub fn save(&mut self, encoding: Encoding) -> Result<Save> {
        self.with_snapshot(|snapshot| snapshot.save(encoding))
    }

    /// Flushes, and saves an entity and all below it, to be [merged](Self::merge) into a world.
    ///
    /// # Errors
    /// If the entity is not alive, or the subtree has a component that is neither `save` nor
    /// `transient`.
    pub fn save_subtree(&mut self, root: Entity, encoding: Encoding) -> Result<Save> {
        self.settle();
        self.require_alive(root)?;
        Subtree(self, root).encode(encoding)
    }
}
