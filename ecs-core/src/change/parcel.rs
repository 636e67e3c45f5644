//! A group of entities outside any world: clones, or the entities themselves on their way to another.

use std::any::Any;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::members::HookRunner;
use super::parts::Parts;
use crate::entity::{Entity, EntityKind};
use crate::error::{Error, Origin, Result};
use crate::links::{Family, LinkBatch, LinkChange, Links, Table};
use crate::storage::bits::locate;
use crate::storage::{ComponentId, SparseSet, Storage};

const COMPONENT: &str = "component";
const RELATION: &str = "relation";

/// Entities of one world, each once.
#[derive(Clone, Debug, Default)]
pub(crate) struct Members {
    pub order: Vec<Entity>,
    set: HashSet<Entity>,
}

impl Members {
    pub fn add(&mut self, entity: Entity) {
        self.order.extend(self.set.insert(entity).then_some(entity));
    }

    fn contains(&self, entity: Entity) -> bool {
        self.set.contains(&entity)
    }

    /// Each member's components, without flags.
    fn components(&self, storage: &Storage) -> Vec<(ComponentId, Entity)> {
        let of = |&entity: &Entity| storage.sets_of(entity.index()).map(move |id| (id, entity));
        let all = self.order.iter().flat_map(of);
        all.filter(|&(id, _)| !storage.set(id).is_flag()).collect()
    }

    /// Refuses to bring a key into a world that has it.
    pub fn require_free_keys(&self, ours: &Links, theirs: &Links) -> Result {
        let mut keys = self.order.iter().filter_map(|&it| ours.keys().of(it));
        match keys.find_map(|key| Some((key, theirs.keys().find(key)?))) {
            Some((key, holder)) => Err(Error::DuplicateKey {
                key: key.into(),
                holder,
                origin: Origin::NONE,
            }),
            None => Ok(()),
        }
    }
}

/// Where a parcel is to be unpacked.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Destination {
    /// Ids and links that point outside the group stay good, and keys are taken.
    SameWorld,
    OtherWorld,
}

/// All ids in it are those of the world that it came from.
pub(crate) struct Parcel {
    destination: Destination,
    /// Or else it has the entities themselves.
    is_cloned: bool,
    entities: Vec<Entity>,
    /// Each child with its parent, and siblings in their order.
    parents: Vec<(Entity, Entity)>,
    keys: Vec<(Entity, String)>,
    /// By the number that the type had.
    components: BTreeMap<usize, Values>,
    links: Vec<LinkBatch>,
}

struct Values {
    /// An empty set of their type.
    blank: SparseSet,
    values: Vec<(Entity, Box<dyn Any>)>,
}

impl Parcel {
    /// With no components and no relations yet.
    fn new(members: &Members, links: &Links, destination: Destination) -> Self {
        let (hierarchy, mut parents, mut keys) = (links.hierarchy(), Vec::new(), Vec::new());
        for &entity in &members.order {
            let children = hierarchy
                .children(entity)
                .filter(|&it| members.contains(it));
            parents.extend(children.map(|child| (child, entity)));
            if destination == Destination::OtherWorld {
                keys.extend(links.keys().of(entity).map(|key| (entity, key.into())));
            } else if let Some(parent) =
                hierarchy.parent(entity).filter(|&it| !members.contains(it))
            {
                parents.push((entity, parent));
            }
        }
        Self {
            destination,
            is_cloned: false,
            entities: members.order.clone(),
            parents,
            keys,
            components: BTreeMap::new(),
            links: Vec::new(),
        }
    }

    fn add(&mut self, storage: &Storage, (id, entity): (ComponentId, Entity), value: Box<dyn Any>) {
        let values = self.components.entry(id.index()).or_insert_with(|| Values {
            blank: storage.set(id).empty_like(),
            values: Vec::new(),
        });
        values.values.push((entity, value));
    }

    /// Leaves out what is transient, as a save does.
    pub fn of_clones(
        members: &Members,
        storage: &Storage,
        links: &Links,
        destination: Destination,
    ) -> Result<Self> {
        let mut parcel = Self::new(members, links, destination);
        parcel.is_cloned = true;
        for (id, entity) in members.components(storage) {
            let (set, info) = (storage.set(id), storage.set(id).type_info());
            if let Some(value) = set.any(entity.index()).filter(|_| !info.is_transient()) {
                let mut clone = info.clone_value(COMPONENT, value)?;
                info.require_mapped(COMPONENT, &mut *clone)?;
                parcel.add(storage, (id, entity), clone);
            }
        }
        let is_member = |entity| members.contains(entity);
        for table in links.relations().tables() {
            let (kind, info) = (&table.kind, &table.kind.info);
            let wanted = |[source, target]: [Entity; 2]| match destination {
                Destination::SameWorld => is_member(source) || kind.rules.symmetric,
                Destination::OtherWorld => is_member(source) && is_member(target),
            };
            let found = (table.graph).linking_order(
                &mut members.order.iter().copied(),
                &is_member,
                &wanted,
            );
            if found.is_empty() || info.is_transient() {
                continue;
            }
            let mut batch = LinkBatch::new(kind);
            for (link, ends) in found {
                let mut clone = info.clone_value(RELATION, table.value(link))?;
                info.require_mapped(RELATION, &mut *clone)?;
                batch.push(ends, clone);
            }
            parcel.links.push(batch);
        }
        Ok(parcel)
    }

    fn kinds(&self) -> HashMap<Entity, EntityKind> {
        let mut kinds = HashMap::<_, EntityKind>::new();
        for Values { blank, values } in self.components.values() {
            // What is transient must not decide the simulation's ids.
            for (entity, _) in values.iter().filter(|_| !blank.type_info().is_transient()) {
                let kind = kinds.entry(*entity).or_default();
                *kind = *kind + blank.type_info().kind;
            }
        }
        kinds
    }

    fn map_ids(&mut self, mut map: impl FnMut(Entity) -> Entity) {
        for Values { blank, values } in self.components.values_mut() {
            let map_ids = blank.type_info().ids.map;
            (values.iter_mut()).for_each(|(_, value)| map_ids(&mut **value, &mut map));
        }
        for LinkBatch { kind, ends, values } in &mut self.links {
            for position in 0..ends.len() {
                if let Some(value) = values.get_mut(position) {
                    (kind.info.ids.map)(value, &mut map);
                }
            }
        }
    }
}

/// Nothing may be queued before either call, and the rest of the flush is left to the caller.
impl<S: HookRunner> Parts<'_, S> {
    /// Despawns just these entities, and takes all that they have after the exit hooks.
    pub fn pack(&mut self, members: &Members) -> Result<Parcel> {
        let is_member = |entity| members.contains(entity);
        let inner_links = |table: &Table| {
            let is_inner = |ends: [Entity; 2]| ends.into_iter().all(is_member);
            (table.graph).linking_order(&mut members.order.iter().copied(), &is_member, &is_inner)
        };
        let (storage, links) = (&mut self.sim.components, &mut self.sim.links);
        for (id, entity) in members.components(storage) {
            let info = storage.set(id).type_info().clone();
            if let Some(value) = storage.any_mut(id, entity.index()) {
                info.require_mapped(COMPONENT, value)?;
            }
        }
        for table in links.relations_mut().tables_mut() {
            for (link, _) in inner_links(table) {
                if let Some(value) = table.values.get_mut(link as usize) {
                    table.kind.info.require_mapped(RELATION, value)?;
                }
            }
        }

        self.cut_off_dependants(members);
        for &entity in &members.order {
            (self.queue).despawn(entity, &mut self.sim.entities, &self.sim.links);
        }
        self.begin_removal();
        let (storage, links) = (&mut self.sim.components, &mut self.sim.links);
        let mut parcel = Parcel::new(members, links, Destination::OtherWorld);
        for (id, entity) in members.components(storage) {
            if let Some(value) = storage.take_boxed(id, entity.index()) {
                parcel.add(storage, (id, entity), value);
            }
        }
        for table in links.relations_mut().tables_mut() {
            let found = inner_links(table);
            (parcel.links).extend((!found.is_empty()).then(|| table.take_values(&found)));
        }
        self.queue.drop_removed(storage, links);
        self.drop_link_values();
        Ok(parcel)
    }

    /// Removes the links by which the despawn of a member would take others along.
    fn cut_off_dependants(&mut self, members: &Members) {
        let links = &mut self.sim.links;
        for &entity in &members.order {
            for child in links
                .hierarchy()
                .children(entity)
                .filter(|&it| !members.contains(it))
            {
                self.queue.link(LinkChange::NoParent(child));
            }
            for table in links.relations_mut().tables_mut() {
                table.unlink_dependants(entity, |it| !members.contains(it));
            }
        }
        self.queue_flags();
    }

    /// Returns the new id of each entity. A parcel's keys must be free.
    pub fn unpack(&mut self, parcel: &mut Parcel) -> Result<BTreeMap<Entity, Entity>> {
        let (sim, hooks) = (&mut *self.sim, &mut *self.hooks);
        let (kinds, keeps_outside) = (parcel.kinds(), parcel.destination == Destination::SameWorld);
        let old = parcel.entities.iter();
        let kinds = Vec::from_iter(old.map(|it| kinds.get(it).copied().unwrap_or_default()));
        let rename = |ids: &BTreeMap<Entity, Entity>, old| {
            ids.get(&old).copied().or(keeps_outside.then_some(old))
        };
        let ids = sim.entities.with_new_ids(kinds.into_iter(), |new| {
            let ids = BTreeMap::from_iter(parcel.entities.iter().copied().zip(new.iter().copied()));
            parcel.map_ids(|old| rename(&ids, old).unwrap_or(Entity::DANGLING));
            Ok(ids)
        })?;

        // No user code runs from here on.
        self.queue.busy = true;
        for entity in ids.values() {
            sim.components.admit(*entity);
            hooks.touch(ComponentId::NONE, locate(entity.index()).0);
        }
        let mut copied = Vec::new();
        for Values { blank, values } in parcel.components.values_mut() {
            let id = sim.components.register_like(blank);
            if parcel.is_cloned && blank.type_info().requirements.is_some() {
                copied.extend(values.iter().map(|(old, _)| (id, ids[old])));
            }
            for (old, value) in values.drain(..) {
                let index = ids[&old].index();
                sim.components.insert_boxed(id, index, value);
                hooks.touch(id, locate(index).0);
            }
        }
        hooks.notice_disabled(&sim.components);
        for batch in &mut parcel.links {
            let relations = sim.links.relations_mut();
            relations.add_batch(batch, &mut sim.components, false, |old| rename(&ids, old));
        }
        let parents = parcel.parents.iter().filter_map(|&(child, parent)| {
            Some(LinkChange::Parent(ids[&child], rename(&ids, parent)?))
        });
        let keys = (parcel.keys.drain(..)).map(|(old, key)| LinkChange::Key(ids[&old], key.into()));
        let has_flags = Family::has_flags(&sim.components);
        for change in parents.chain(keys) {
            (sim.links).apply(change, has_flags, &mut sim.entities, &mut Vec::new())?;
        }
        self.queue_flags();
        for (id, entity) in copied {
            self.queue_transient_requirements(id, entity);
        }
        Ok(ids)
    }
}
