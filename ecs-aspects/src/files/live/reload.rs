//! Bringing live entities up to date with a library.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap, HashSet};

use ecs_core::{Bundle, Commands, ComponentType, Entity, Inserter, MaybeDisabled, World};

use super::offspring::Regrowth;
use super::provenance::Provenance;
use super::update::{Change, Reload};
use crate::error::{Error, Result};
use crate::files::library::Library;
use crate::kind::Kind;
use crate::link::Targets;
use crate::slot::Slot;

/// What [`Library::apply`] did.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Applied {
    /// The entities whose components or links changed, in ascending index.
    pub updated: Vec<Entity>,
    /// The children that their aspects have gained, each before its own.
    pub spawned: Vec<Entity>,
    /// The children that their aspects have lost, likewise.
    pub despawned: Vec<Entity>,
    /// The components that stayed as they were, because the new values do not fit with those that
    /// the entity keeps. Also each new link that leads nowhere, and so gives [`Entity::DANGLING`].
    pub skipped: Vec<(Entity, ecs_core::Error)>,
}

impl Library {
    /// Makes this the world's library: registers its types and its factories' resources, stores
    /// it as a resource, and brings the instances of its aspects up to date. Call it at the start,
    /// and between frames for a reload.
    ///
    /// An instance keeps its own overrides, what factories made, and the fields that have changed
    /// since its spawn. Components are added and removed through the normal hooks, all in one
    /// change, and in format 2 children too. The history is cleared, since a replay would not repeat the reload. If a factory
    /// of an added component lacks its resource, that is left out and the next flush says so.
    ///
    /// # Errors
    /// If the sync test is on and this is not the world's first library, or if the world knows
    /// another type by the name of one of its types. Nothing has changed then.
    pub fn apply(&self, world: &mut World) -> Result<Applied> {
        let has_instances = world
            .query::<&Provenance>()
            .when::<MaybeDisabled>()
            .into_iter()
            .next()
            .is_some();
        if world.is_sync_test() && (has_instances || world.has_resource::<Self>()) {
            return Err(Error::SyncTest);
        }
        self.register_types(world)?;
        let previous = world.insert_resource(self.clone());
        // What is queued may be instances too.
        world.apply(|_| {});

        let mut regrowth = Regrowth::plan(self, previous.as_ref(), world);
        regrowth.reserve(&mut world.commands());
        let lost = regrowth
            .lost
            .iter()
            .flat_map(|&it| [it].into_iter().chain(world.hierarchy().descendants(it)));
        let despawned: Vec<_> = lost.collect();
        let gone = HashSet::from_iter(despawned.iter().copied());
        regrowth.index(world, &gone);

        let mut reload = Reload {
            library: self,
            world,
            regrowth: &regrowth,
            given: HashMap::new(),
            skipped: Vec::new(),
        };
        let instances = world
            .query::<(Entity, &Provenance)>()
            .when::<MaybeDisabled>()
            .into_iter()
            .filter(|it| !gone.contains(&it.0));
        let mut updates: Vec<_> = instances
            .filter_map(|(entity, old)| reload.plan(entity, old))
            .collect();
        let newcomers = || {
            regrowth
                .trees
                .iter()
                .flat_map(|tree| (0..tree.0.len()).map(move |it| (tree, it)))
        };
        let nodes = newcomers().map(|(tree, position)| &tree.0[position]);
        let targets = Vec::from_iter(
            nodes
                .clone()
                .map(|it| reload.targets(it.entity, it.aspect, &Targets::default())),
        );
        let changed = updates.iter().filter(|it| !it.changes.is_empty());
        let applied = Applied {
            updated: changed.map(|it| it.entity).collect(),
            spawned: nodes.map(|it| it.entity).collect(),
            despawned,
            skipped: reload.skipped,
        };
        let kinds = known_kinds([Some(self), previous.as_ref()].into_iter().flatten());
        world.apply(|commands| {
            // First, or a lost child could take an entity along by a link that is lost too.
            for update in &mut updates {
                let unlinks =
                    (update.changes).extract_if(.., |it| matches!(it, Change::Unlink(..)));
                unlinks.for_each(|it| it.queue(commands, update.entity, &kinds));
            }
            regrowth.lost.iter().for_each(|&it| commands.despawn(it));
            for update in updates {
                commands.insert(update.entity, update.provenance);
                (update.changes.into_iter())
                    .for_each(|it| it.queue(commands, update.entity, &kinds));
            }
            for ((tree, position), targets) in newcomers().zip(targets) {
                tree.fill(position, targets, commands);
            }
        });
        world.clear_history();
        Ok(applied)
    }

    pub(super) fn register_types(&self, world: &mut World) -> Result {
        let conflict = |ty: &ComponentType| Error::TypeConflict {
            component: ty.name().into(),
        };
        for known in world.components() {
            let ours = self
                .0
                .types
                .find(known.name())
                .map(|it| it.component_type());
            if let Some(ty) =
                ours.filter(|ty| ty.name() == known.name() && **ty != known.component_type())
            {
                return Err(conflict(ty));
            }
        }
        let provenance = ComponentType::of::<Provenance>();
        (self.component_types().chain([&provenance]))
            .try_for_each(|ty| world.register_type(ty).map_err(|_| conflict(ty)))?;

        let aspects = || self.aspects().chain(self.0.layers.values());
        let in_code = aspects()
            .flat_map(|it| it.bonds())
            .filter_map(|it| it.value.as_ref());
        let registered = self.0.builder.relations.iter().map(|it| it.ty.clone());
        for ty in registered.chain(in_code.map(|it| it.relation_type())) {
            world.relations_mut().register_type(&ty);
        }

        // No system need declare what factories draw on, and a save that holds it must load.
        let named = self.0.builder.factories.iter().map(|it| it.resource);
        let writes = aspects()
            .flat_map(|it| it.slots())
            .flat_map(|it| &*it.writes);
        for resource in named.chain(writes.map(|it| it.resource)).flatten() {
            (resource.register)(world);
        }
        Ok(())
    }
}

/// The Rust types in these libraries' aspects. One that is not reflected can be removed only so.
fn known_kinds<'a>(
    libraries: impl Iterator<Item = &'a Library>,
) -> BTreeMap<Cow<'static, str>, Kind<'a>> {
    let aspects = libraries.flat_map(|it| it.aspects().chain(it.0.layers.values()));
    let kinds = aspects
        .flat_map(|aspect| aspect.all_slots())
        .map(Slot::kind);
    kinds
        .filter(|kind| matches!(kind, Kind::Rust(_)))
        .map(|kind| (kind.name(), kind))
        .collect()
}

impl Change {
    fn queue(
        self,
        commands: &mut Commands<'_>,
        entity: Entity,
        kinds: &BTreeMap<Cow<'_, str>, Kind<'_>>,
    ) {
        match self {
            Self::Add(slot) => commands.insert(entity, Stamped(&slot)),
            Self::Replace(component) => commands.insert(entity, component),
            Self::Link(bond, targets) => bond.queue(entity, &targets, commands),
            Self::Unlink(name, [source, target]) => commands
                .unlink_by_name(source, &name, target)
                .unwrap_or_else(|error| commands.report(error)),
            Self::Remove(name) => match kinds.get(&*name) {
                Some(kind) => kind.remove(commands, entity),
                None => commands
                    .remove_by_name(entity, &name)
                    .unwrap_or_else(|error| commands.report(error)),
            },
        }
    }
}

struct Stamped<'a>(&'a Slot);

impl Bundle for Stamped<'_> {
    fn insert_into(self, entity: &mut Inserter<'_>) {
        self.0.stamp(entity);
    }
}
