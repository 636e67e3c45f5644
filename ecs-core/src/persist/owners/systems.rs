//! Systems in checksums and saves.

use std::collections::HashSet;

use super::fact::Fact;
use super::persistent::{Listing, Loading, Persistent, Saving};
use super::system_names::{Meaning, labels, meanings, saved_names};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::persist::format::{SavedSystem, Skipped, inconsistent};
use crate::persist::subject::Subject;
use crate::persist::value::Value;
use crate::resource::Stored;
use crate::storage::bits::Bits;
use crate::storage::{ChangeKind, ListCopy};
use crate::system::{SystemCopies, SystemCopy, SystemInfo, Unseen};
use crate::time::Step;
use crate::util::sort_by_name;

/// The lists of `take_added` and `take_changed` are saved as the unseen changes of a system of this
/// name. A build that does not know it passes over it, as over any system that has no state.
const LISTS: &str = "(taken changes)";

impl Persistent for SystemCopies {
    /// The lists are not summed, since released checksums do not have them.
    fn facts((systems, _lists): Self::Contents<'_>, out: &mut Listing<'_>) -> Result {
        // A view system must not change the number in a namesake's label.
        let systems = systems.iter().filter(|it| it.is_simulation);
        let labels = labels(systems.clone().map(|it| (&it.id, true)));
        for (label, system) in labels.into_iter().zip(systems) {
            let SystemCopy {
                id: _,
                is_simulation: _,
                is_left_out: _,
                enabled,
                initialized: _,
                not_entered: _,
                changes,
                state,
            } = system;
            let state = state.as_ref().and_then(Stored::entry);
            // Adding a system that has nothing to tell does not change the checksum.
            if *enabled && state.is_none() && changes.is_empty() {
                continue;
            }
            if let Some((info, _)) = state {
                info.require_saved("system")?;
            }
            let state = state.map(|(info, value)| Fact::Instance("system", info, value));
            let unseen = changes.iter().map(|it| {
                let name = format!("{:?}<{}>", it.kind, it.component.name);
                (name, out.ids.of(&it.entities))
            });
            let (enabled, unseen) = (Value::from(*enabled), Value::fields(unseen));
            let fields = [
                ("enabled", Fact::Tree(&enabled)),
                ("state", Fact::Option(state.as_ref())),
                ("unseen", Fact::Tree(&unseen)),
            ];
            (out.add)(&Subject::System(label.into()), Fact::Struct(&fields))?;
        }
        Ok(())
    }

    fn save((systems, lists): Self::Contents<'_>, out: &mut Saving) -> Result {
        let names = saved_names(systems.iter().map(|it| (&it.id, it.is_simulation)));
        for (name, system) in names.into_iter().zip(systems) {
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
            let state = state.map(|it| out.encoding.single("system", it));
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
        save_lists(lists, out);
        Ok(())
    }

    fn load(from: &mut Loading<'_>) -> Result<Self> {
        let known: Vec<_> = from.live.systems.infos(&from.live.components).collect();
        let mut names = HashSet::new();
        if let Some(saved) = from.whole.systems.iter().find(|it| !names.insert(&it.name)) {
            let place = format_args!("the system `{}`", saved.name);
            return Err(inconsistent(place, "it comes twice"));
        }
        let meanings = meanings(from.whole.systems.iter().map(|it| &*it.name), &known);
        let mut systems: Vec<SystemCopy> = Vec::new();
        for (saved, meaning) in from.whole.systems.iter().zip(meanings) {
            let system = match meaning {
                Meaning::System(position) => Some(&known[position]),
                Meaning::Gone => None,
                Meaning::Unsure => {
                    let (kind, name, count) = ("system", saved.name.clone(), 1);
                    from.decoder.skipped.push(Skipped { kind, name, count });
                    continue;
                }
            };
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
        let lists = load_lists(from)?;
        Ok(Self { systems, lists })
    }
}

fn load_system(
    system: SystemInfo<'_>,
    saved: &SavedSystem<'_>,
    state: Option<Stored>,
    from: &Loading<'_>,
) -> Result<SystemCopy> {
    let bits = |entities: &Vec<Entity>| bits_of(entities, saved, from);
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

fn bits_of(entities: &[Entity], saved: &SavedSystem<'_>, from: &Loading<'_>) -> Result<Bits> {
    let place = format_args!("the system `{}`", saved.name);
    let mut bits = Bits::default();
    for &entity in entities {
        from.decoder.position(entity, &place)?;
        bits.insert(entity.index());
    }
    Ok(bits)
}

fn save_lists(lists: &[ListCopy], out: &mut Saving) {
    let mut lists: Vec<_> = lists.iter().filter(|it| it.is_simulation).collect();
    if lists.is_empty() {
        return;
    }
    sort_by_name(&mut lists, |&it| &it.component.name);
    let named = |it: &&ListCopy| (it.component.name.to_string(), out.ids.of(&it.entities));
    let unseen = |kind| lists.iter().filter(move |it| it.kind == kind).map(named);
    let saved = SavedSystem {
        name: LISTS.into(),
        enabled: true,
        initialized: true,
        owed: None,
        unseen_added: unseen(ChangeKind::Added).collect(),
        unseen_changed: unseen(ChangeKind::Changed).collect(),
        state: None,
    };
    out.document.whole().systems.push(saved);
}

fn load_lists(from: &Loading<'_>) -> Result<Vec<ListCopy>> {
    let (storage, mut lists) = (&from.live.components, Vec::<ListCopy>::new());
    let Some(saved) = from.whole.systems.iter().find(|it| it.name == LISTS) else {
        return Ok(lists);
    };
    let added = saved.unseen_added.iter().map(|it| (ChangeKind::Added, it));
    let changed = saved
        .unseen_changed
        .iter()
        .map(|it| (ChangeKind::Changed, it));
    for (kind, (name, entities)) in added.chain(changed) {
        // No values of an unknown type are loaded, so its list would be empty.
        let Ok(id) = storage.lookup(name) else {
            continue;
        };
        let component = storage.set(id).type_info();
        if lists
            .iter()
            .any(|it| it.kind == kind && it.component.is_same_type(component))
        {
            return Err(inconsistent(
                format_args!("the changes of `{name}`"),
                "they come twice",
            ));
        }
        let mut list = ListCopy::new(component, kind);
        list.entities = bits_of(entities, saved, from)?;
        lists.push(list);
    }
    Ok(lists)
}
