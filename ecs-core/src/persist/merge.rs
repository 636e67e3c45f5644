//! From a document to new entities in a live world.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::format::{Decoder, Save, Skipped};
use super::reflect::{AnyComponent, Source};
use super::value::{Run, ValueError, Values, Writer};
use crate::entity::{Entity, EntityKind};
use crate::error::{Error, Origin, Result};
use crate::storage::{AnyBox, TypeInfo};
use crate::world::World;

/// What [`World::merge`] has added.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Merged {
    /// From each id in the save to the new one.
    pub ids: BTreeMap<Entity, Entity>,
    /// The new entities that have no parent. For a subtree, that is its root.
    pub roots: Vec<Entity>,
    /// The ids that components held and whose entities are not in the save. Each has become
    /// [`Entity::DANGLING`], so two of them in one set, or as keys of one map, have become one entry.
    pub outside: BTreeSet<Entity>,
    /// Types that have become transient, and with [`Save::skip_unknown`] those that are unknown.
    pub skipped: Vec<Skipped>,
}

impl World {
    /// Adds the entities of a save to this world, with their components, links and keys. Resources,
    /// systems and the clock are left alone.
    ///
    /// They get fresh ids, and enter hooks run once all are there. Each id inside a component is
    /// replaced by the new one, or by [`Entity::DANGLING`] if its entity is not in the save.
    ///
    /// # Errors
    /// [`Error::BadSave`] if the save cannot be read, or if one of its keys is taken; see
    /// [`Save::without_keys`]. Nothing has been added then.
    pub fn merge(&mut self, save: &Save) -> Result<Merged> {
        self.settle();
        save.decode(|decoder| self.merge_decoded(decoder))
    }

    fn merge_decoded(&mut self, mut decoder: Decoder<'_>) -> Result<Merged> {
        self.register_builtin_types(&decoder);
        let document = decoder.document;
        let stand_in = |position: u32| Entity::from_parts(position + 1, 1);
        let links = decoder.hierarchy(|_, position| stand_in(position))?;
        let keys = match decoder.save.without_keys {
            true => &[],
            false => &document.keys[..],
        };
        for (_, key) in keys {
            if let Some(holder) = self.keys().find(key) {
                let key = key.clone();
                return Err(Error::DuplicateKey {
                    key,
                    holder,
                    origin: Origin::NONE,
                });
            }
        }

        let (storage, mut components) = (&self.sim().components, Vec::new());
        decoder.components(storage, |set, values| {
            let ty = set.info().component_type();
            values.read(|entity, value| {
                let (ty, value) = (ty.clone(), value.boxed());
                components.push((entity, AnyComponent { ty, value }));
            })
        })?;
        let mut relations = decoder.relations(self.relations())?;
        let mut kinds = HashMap::<_, EntityKind>::new();
        for (old, component) in &components {
            let kind = kinds.entry(*old).or_default();
            *kind = *kind + component.ty.entity_kind();
        }
        let kind_of = |old: &Entity| kinds.get(old).copied().unwrap_or_default();
        let mut outside = BTreeSet::new();
        let kinds = document.entities.iter().map(kind_of);
        let ids = self.parts().sim.entities.with_new_ids(kinds, |new| {
            let ids = document
                .entities
                .iter()
                .copied()
                .zip(new.iter().copied())
                .collect();
            for (_, component) in &mut components {
                remap(&component.ty.0, &mut component.value, &ids, &mut outside)?;
            }
            for links in &mut relations {
                for value in &mut links.values {
                    remap(&links.kind.info, value, &ids, &mut outside)?;
                }
            }
            Ok::<_, Error>(ids)
        })?;

        for old in &document.entities {
            self.parts().queue.spawn(ids[old]);
        }
        let mut parts = self.parts();
        for links in relations {
            let (sim, new_id) = (&mut *parts.sim, |old| ids.get(&old).copied());
            (sim.links.relations_mut()).add_batch(
                &mut links.into_batch(),
                &mut sim.components,
                false,
                new_id,
            );
        }
        parts.queue_flags();
        self.apply(|commands| {
            for (old, component) in components {
                commands.insert(ids[&old], component);
            }
            for (parent, children) in &document.children {
                for child in children {
                    commands.set_parent(ids[child], ids[parent]);
                }
            }
            keys.iter()
                .for_each(|(old, key)| commands.set_key(ids[old], key.as_str()));
        });
        let numbered = (0..).zip(&document.entities);
        let roots = numbered.filter(|&(position, _)| links.parent(stand_in(position)).is_none());
        Ok(Merged {
            roots: roots.map(|(_, old)| ids[old]).collect(),
            ids,
            outside,
            skipped: decoder.skipped,
        })
    }
}

/// Writes a value, and if it has ids reads it back with the new ones.
fn remap(
    info: &TypeInfo,
    value: &mut AnyBox,
    ids: &BTreeMap<Entity, Entity>,
    outside: &mut BTreeSet<Entity>,
) -> Result {
    let (reflection, mut writer) = (info.require_reflection("type")?, Writer::default());
    let named = |error: ValueError| error.in_type(&info.name);
    let start = writer.begin_item();
    reflection
        .write_binary(&**value, &mut writer)
        .map_err(named)?;
    if !writer.has_ids() {
        return Ok(());
    }
    writer.end_item(start, &mut Run::default());
    let (block, outside) = (writer.finish(), RefCell::new(outside));
    let new_id = |old| {
        ids.get(&old).copied().unwrap_or_else(|| {
            outside
                .borrow_mut()
                .extend((old != Entity::DANGLING).then_some(old));
            Entity::DANGLING
        })
    };
    let values = Values::open(&block).map_err(named)?.with_ids(&new_id);
    *value = reflection
        .read(reflection.version, Source::Binary(&values))
        .map_err(named)?;
    Ok(())
}
