//! From a document to a snapshot, and into the world.

use std::collections::HashMap;

use super::bytes::Save;
use super::codec::Payloads;
use super::decode::{Decoder, Purpose, Skipped, inconsistent};
use super::document::{Document, SavedClock, SavedSystem, Whole, bad_save, require_at_most};
use crate::entity::{Allocator, Entity};
use crate::error::{Error, Result, SaveFault, in_range};
use crate::persist::reflect::type_named;
use crate::state::{Pace, PendingChanges, Snapshot, Stored, SystemState, system_labels};
use crate::storage::bits::Bits;
use crate::storage::{ChangeKind, Persistence};
use crate::time::Clock;
use crate::world::{Inputs, Slot, World};

/// What [`World::load`] has to report.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loaded {
    /// Types that have become transient, and with [`Save::skip_unknown`] those that are unknown.
    pub skipped: Vec<Skipped>,
}

/// Far beyond any real count, and far from overflow.
const MAX_COUNTER: f64 = (1u64 << 60) as f64;

impl World {
    /// Puts the world into the state of a save, as [`restore`](Self::restore) does for a snapshot.
    ///
    /// The world must have the game's systems, and know each type in the save: from a system that
    /// declares it, from having held one, or from [`register`](Self::register) and its like. A
    /// resource that is not transient and not in the save is removed.
    ///
    /// # Errors
    /// [`Error::BadSave`] if the save cannot be read, and otherwise as for [`save`](Self::save).
    /// Nothing has changed then.
    pub fn load(&mut self, save: &Save) -> Result<Loaded> {
        // These would be lost, or be left behind, with no word.
        let resources = self
            .resources
            .iter()
            .filter(|(_, value)| value.is_some())
            .map(|(info, _)| ("resource", info));
        let systems = self
            .systems
            .slots
            .iter()
            .filter_map(|slot| Some(("system", slot.outline.state.as_ref()?)));
        let copied = resources
            .chain(systems)
            .filter(|(_, info)| info.persistence == Persistence::Copied);
        Error::all(copied.filter_map(|(kind, info)| info.require_saved(kind).err()))?;

        let (mut snapshot, skipped) = save.decode(Load(self))?;
        self.swap_state(&mut snapshot, Pace::OfSnapshot)?;
        Ok(Loaded { skipped })
    }
}

struct Load<'w>(&'w World);

impl Purpose for Load<'_> {
    type Output = (Snapshot, Vec<Skipped>);

    fn run<P>(
        self,
        document: &Document<P>,
        mut decoder: Decoder<'_, impl Payloads<P>>,
    ) -> Result<Self::Output> {
        let partial = || {
            bad_save(
                SaveFault::Partial,
                "its contents",
                "it holds a subtree, not a world",
            )
        };
        let whole = document.world.as_ref().ok_or_else(partial)?;
        let ids = document.entities.len() + whole.next_ids.len() + whole.retired_ids.len();
        require_at_most(ids, Save::MAX_ENTITIES, "ids")?;

        // From here on, every index is known to be within the number of ids.
        let entities = Allocator::rebuild(&document.entities, &whole.next_ids, &whole.retired_ids);
        let mut snapshot = Snapshot {
            entities: entities.map_err(|problem| inconsistent("its entities", problem))?,
            clock: clock(&whole.clock).map_err(|error| inconsistent("its clock", error))?,
            hierarchy: decoder.hierarchy(document, |entity, _| entity)?,
            buffers_created: whole.buffers_created,
            ..Snapshot::default()
        };
        in_range(
            "number of buffers",
            whole.buffers_created as f64,
            0.0,
            MAX_COUNTER,
        )
        .map_err(|error| inconsistent("its buffers", error))?;
        snapshot.keys.generated = whole.keys_generated;
        for (entity, key) in &document.keys {
            snapshot.keys.assign(*entity, key.as_str().into());
        }

        let mut current = None;
        decoder.components(document, self.0, |id, entity, value| {
            if current.replace(id) != Some(id) {
                snapshot.sets.push(self.0.storage.set(id).empty_like());
            }
            snapshot
                .sets
                .last_mut()
                .into_iter()
                .zip([value])
                .for_each(|(set, value)| set.load(entity.index(), value));
        })?;
        snapshot.resources = self.resources(whole, &mut decoder)?;
        snapshot.inputs = self.inputs(whole, &mut decoder)?;
        snapshot.systems = self.systems(whole, &mut decoder)?;
        Ok((snapshot, decoder.skipped))
    }
}

fn clock(saved: &SavedClock) -> Result<Clock> {
    let mut clock = Clock::default();
    clock.set_tick_rate(saved.tick_rate)?;
    clock.set_time_scale(saved.time_scale)?;
    clock.set_max_catch_up(saved.max_catch_up)?;
    clock.set_paused(saved.paused);
    in_range("tick number", saved.tick as f64, 0.0, MAX_COUNTER)?;
    clock.backlog = in_range("backlog", saved.backlog, 0.0, 1.0)?;
    clock.time.tick = saved.tick;
    clock.time.alpha = saved.backlog as f32;
    clock.time.process_time = in_range("process time", saved.process_time, 0.0, 1e60)?;
    clock.time.frame_time = in_range("frame time", saved.frame_time, 0.0, 1e60)?;
    Ok(clock)
}

impl Load<'_> {
    fn resources<P>(
        &self,
        whole: &Whole<P>,
        decoder: &mut Decoder<'_, impl Payloads<P>>,
    ) -> Result<Vec<Stored>> {
        let mut resources: Vec<Stored> = Vec::new();
        for section in &whole.resources {
            let found = type_named(
                "resource",
                &section.name,
                self.0.resources.iter().map(|(info, _)| info),
            );
            let Some(info) = decoder.accept("resource", section, 1, found)? else {
                continue;
            };
            let place = format_args!("the resource `{}`", section.name);
            if resources
                .iter()
                .any(|earlier| earlier.info.is_same_type(info))
            {
                return Err(inconsistent(place, "it comes twice"));
            }
            let value = decoder.value(info, section.version, &section.data, &place)?;
            let last_buffer = (info.require_reflection("resource")?.last_buffer)(&*value);
            if let Some(number) = last_buffer.filter(|&number| number > whole.buffers_created) {
                let problem = format!("buffer {number} is past the count of buffers created");
                return Err(inconsistent(place, problem));
            }
            resources.push(Stored {
                info: info.clone(),
                value: Some(value),
            });
        }
        Ok(resources)
    }

    fn inputs<P>(
        &self,
        whole: &Whole<P>,
        decoder: &mut Decoder<'_, impl Payloads<P>>,
    ) -> Result<Inputs> {
        let known: Vec<_> = self
            .0
            .queue
            .inputs
            .lists()
            .map(|list| (list.info(), list))
            .collect();
        let mut inputs = Inputs::default();
        for section in &whole.inputs {
            let found = type_named("input", &section.name, known.iter().map(|(info, _)| info));
            let Some(info) = decoder.accept("input", section, section.data.len(), found)? else {
                continue;
            };
            for (_, list) in known.iter().filter(|(other, _)| other.is_same_type(info)) {
                for payload in &section.data {
                    inputs.list_like(*list).push_any(decoder.value(
                        info,
                        section.version,
                        payload,
                        &"waiting input",
                    )?);
                }
            }
        }
        Ok(inputs)
    }

    fn systems<P>(
        &self,
        whole: &Whole<P>,
        decoder: &mut Decoder<'_, impl Payloads<P>>,
    ) -> Result<Vec<SystemState>> {
        let slots = &self.0.systems.slots;
        let labels = system_labels(slots.iter().map(|slot| (&slot.id, slot.is_simulation())));
        let by_label: HashMap<_, _> = labels.iter().map(String::as_str).zip(slots).collect();
        let mut systems: Vec<SystemState> = Vec::new();
        for saved in &whole.systems {
            let has_alias = |slot: &&Slot| {
                slot.outline
                    .state
                    .as_ref()
                    .is_some_and(|info| info.has_alias(&saved.name))
            };
            let slot = by_label
                .get(&*saved.name)
                .copied()
                .or_else(|| slots.iter().find(has_alias));
            let place = format_args!("the system `{}`", saved.name);
            let mut state = None;
            if let Some(section) = &saved.state {
                let found = slot.and_then(|slot| slot.outline.state.as_ref());
                let found = found.ok_or_else(|| Error::NoSuchSystem {
                    system: saved.name.clone(),
                });
                if let Some(info) = decoder.accept("system", section, 1, found)? {
                    let value = decoder.value(info, section.version, &section.data, &place)?;
                    state = Some(Stored {
                        info: info.clone(),
                        value: Some(value),
                    });
                }
            }
            // One with no state that the game no longer has leaves nothing behind.
            let Some(slot) = slot else { continue };
            if systems.iter().any(|earlier| earlier.id == slot.id) {
                return Err(inconsistent(place, "it comes twice"));
            }
            systems.push(SystemState {
                state,
                ..self.system(slot, saved, decoder)?
            });
        }
        Ok(systems)
    }

    fn system<P, D>(
        &self,
        slot: &Slot,
        saved: &SavedSystem<P>,
        decoder: &Decoder<'_, D>,
    ) -> Result<SystemState> {
        let bits = |entities: &Vec<Entity>| {
            let mut bits = Bits::default();
            for &entity in entities {
                decoder.position(entity, &format_args!("the system `{}`", saved.name))?;
                bits.insert(entity.index());
            }
            Ok(bits)
        };
        let mut system = SystemState::new(&slot.id);
        system.is_simulation = slot.is_simulation();
        system.enabled = saved.enabled;
        system.initialized = saved.initialized;
        let owed = saved.owed.as_ref().map(|owed| {
            owed.iter()
                .take(slot.outline.filters.len())
                .map(bits)
                .collect::<Result<_>>()
        });
        system.owed = owed
            .transpose()?
            .or_else(|| (!saved.initialized).then(Vec::new));
        // Driven by what the system observes now, which an upgrade may have changed.
        for observed in slot
            .outline
            .observed
            .iter()
            .filter(|_| slot.is_simulation())
        {
            let unseen = if observed.kind == ChangeKind::Added {
                &saved.unseen_added
            } else {
                &saved.unseen_changed
            };
            let component = self.0.storage.set(observed.component).type_info();
            if let Some((_, entities)) = unseen
                .iter()
                .find(|(name, _)| component.name == *name || component.has_alias(name))
            {
                system.changes.push(PendingChanges {
                    component: component.clone(),
                    kind: observed.kind,
                    entities: bits(entities)?,
                });
            }
        }
        Ok(system)
    }
}
