//! Systems in checksums and saves.

use std::collections::HashMap;

use super::persistent::{Listing, Loading, Persistent, Saving};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::persist::format::{Encoder, Payloads, SavedSystem, inconsistent};
use crate::persist::subject::Subject;
use crate::persist::value::Value;
use crate::resource::Stored;
use crate::storage::ChangeKind;
use crate::storage::bits::Bits;
use crate::system::{SystemCopies, SystemCopy, SystemId, SystemInfo, Unseen};
use crate::time::Step;

impl Persistent for SystemCopies {
    fn facts(systems: &[SystemCopy], out: &mut Listing<'_>) -> Result {
        for (label, system) in labelled(systems) {
            let SystemCopy {
                id: _,
                is_simulation,
                is_left_out: _,
                enabled,
                initialized: _,
                not_entered: _,
                changes,
                state,
            } = system;
            let state = state.as_ref().and_then(Stored::entry);
            // Adding a system that has nothing to tell does not change the checksum.
            if !is_simulation || *enabled && state.is_none() && changes.is_empty() {
                continue;
            }
            let state = state.map(|(info, value)| {
                info.require_saved("system")?;
                info.value_of("system", value)
            });
            let unseen = changes.iter().map(|it| {
                let name = format!("{:?}<{}>", it.kind, it.component.name);
                (name, out.ids.of(&it.entities))
            });
            let fields = [
                ("enabled", Value::from(*enabled)),
                ("state", state.transpose()?.into()),
                ("unseen", Value::fields(unseen)),
            ];
            (out.add)(Subject::System(label.into()), Value::fields(fields));
        }
        Ok(())
    }

    fn save(systems: &[SystemCopy], out: &mut Saving<'_, impl Encoder>) -> Result {
        for (name, system) in labelled(systems) {
            let SystemCopy {
                id: _,
                is_simulation: _,
                is_left_out,
                enabled,
                initialized,
                not_entered,
                changes,
                state,
            } = system;
            if *is_left_out {
                continue;
            }
            let ids = |indices| out.ids.of(indices);
            let named = |it: &Unseen| (it.component.name.to_string(), out.ids.of(&it.entities));
            let unseen = |kind| changes.iter().filter(move |it| it.kind == kind).map(named);
            let state = state.as_ref().and_then(Stored::entry);
            let state = state.map(|it| out.encoder.single("system", it));
            let saved = SavedSystem {
                name,
                enabled: *enabled,
                initialized: *initialized,
                owed: not_entered.as_ref().map(|it| it.iter().map(ids).collect()),
                unseen_added: unseen(ChangeKind::Added).collect(),
                unseen_changed: unseen(ChangeKind::Changed).collect(),
                state: state.transpose()?,
            };
            out.document.whole().systems.push(saved);
        }
        Ok(())
    }

    fn load<P>(from: &mut Loading<'_, P, impl Payloads<P>>) -> Result<Self> {
        let known: Vec<_> = from.live.systems.infos(&from.live.components).collect();
        let labels = system_labels(known.iter().map(|it| (it.id(), it.step() == Step::Process)));
        let by_label: HashMap<_, _> = labels.iter().zip(&known).collect();
        let mut systems: Vec<SystemCopy> = Vec::new();
        for saved in &from.whole.systems {
            let has_alias = |it: &&SystemInfo| {
                let state = it.meta().state.as_ref();
                state.is_some_and(|info| info.has_alias(&saved.name))
            };
            let named = by_label.get(&saved.name).copied();
            let system = named.or_else(|| known.iter().find(has_alias));
            let place = format_args!("the system `{}`", saved.name);
            let mut state = None;
            if let Some(section) = &saved.state {
                let found = system.and_then(|it| it.meta().state.as_ref());
                let found = found.ok_or_else(|| Error::no_such_system(&saved.name));
                let decoder = &mut from.decoder;
                if let Some(info) = decoder.accept("system", section, 1, found)? {
                    let value = decoder.value(info, section.version, &section.data, &place)?;
                    state = Some(Stored::new(info, Some(value)));
                }
            }
            // A system that the game no longer has is skipped; any state was reported above.
            let Some(&system) = system else { continue };
            if systems.iter().any(|earlier| earlier.id == *system.id()) {
                return Err(inconsistent(place, "it comes twice"));
            }
            systems.push(load_system(system, saved, state, from)?);
        }
        Ok(Self(systems))
    }
}

fn load_system<P>(
    system: SystemInfo<'_>,
    saved: &SavedSystem<P>,
    state: Option<Stored>,
    from: &Loading<'_, P, impl Payloads<P>>,
) -> Result<SystemCopy> {
    let place = format_args!("the system `{}`", saved.name);
    let bits = |entities: &Vec<Entity>| {
        let mut bits = Bits::default();
        for &entity in entities {
            from.decoder.position(entity, &place)?;
            bits.insert(entity.index());
        }
        Ok(bits)
    };
    let (meta, is_simulation) = (system.meta(), system.step() == Step::Process);
    let not_entered = match &saved.owed {
        Some(lists) => {
            let lists = lists.iter().take(meta.filters.len());
            Some(lists.map(bits).collect::<Result<_>>()?)
        }
        None => (!saved.initialized).then(Vec::new),
    };
    let mut changes = Vec::new();
    // Driven by what the system observes now, which an upgrade may have changed.
    for observed in meta.observed.iter().filter(|_| is_simulation) {
        let (kind, set) = (observed.kind, from.live.components.set(observed.component));
        let component = set.type_info();
        let unseen = match kind {
            ChangeKind::Added => &saved.unseen_added,
            ChangeKind::Changed => &saved.unseen_changed,
        };
        let is_it = |name: &str| component.name == name || component.has_alias(name);
        if let Some((_, entities)) = unseen.iter().find(|(name, _)| is_it(name)) {
            changes.push(Unseen::new(component, kind, bits(entities)?));
        }
    }
    Ok(SystemCopy {
        id: system.id().clone(),
        is_simulation,
        is_left_out: false,
        enabled: saved.enabled,
        initialized: saved.initialized,
        not_entered,
        changes,
        state,
    })
}

fn labelled(systems: &[SystemCopy]) -> impl Iterator<Item = (String, &SystemCopy)> {
    let labels = system_labels(systems.iter().map(|it| (&it.id, it.is_simulation)));
    labels.into_iter().zip(systems)
}

/// A name for each system that is the same in every build, for systems in running order.
///
/// A function that was given no name has only its place. Namesakes, such as two instances of a
/// generic system, are numbered.
fn system_labels<'a>(systems: impl Iterator<Item = (&'a SystemId, bool)>) -> Vec<String> {
    let mut seen = HashMap::new();
    let labels = systems.map(|(id, is_simulation)| {
        let name = match id.stable_name() {
            Some(name) => name,
            None if is_simulation => "(simulation function)",
            None => "(view function)",
        };
        match *seen.entry(name).and_modify(|it| *it += 1).or_insert(1) {
            1 => name.to_owned(),
            count => format!("{name}#{count}"),
        }
    });
    labels.collect()
}
