//! What checksums and saves call a system, and which system a saved name means.
//!
//! A *label* is the stable name, with a number from the second namesake on: `Cleanup#2`. It is the
//! same in every build, but only says where a system stands. So where the stable name does not
//! identify a system, a save adds the Rust path: `Cleanup#2 @ game::jobs::Cleanup`.

use std::collections::HashMap;

use crate::system::{SystemId, SystemInfo};
use crate::time::Step;

const BEFORE_PATH: &str = " @ ";

/// A system's id, and whether it is in the simulation.
type System<'a> = (&'a SystemId, bool);

fn name_of((id, is_simulation): System<'_>) -> &str {
    match id.stable_name() {
        Some(name) => name,
        None if is_simulation => "(simulation function)",
        None => "(view function)",
    }
}

fn path_of(id: &SystemId) -> &'static str {
    id.path().unwrap_or("(named)")
}

/// The label of each system. They must come in running order.
pub(crate) fn labels<'a>(systems: impl Iterator<Item = System<'a>>) -> Vec<String> {
    let mut seen = HashMap::new();
    let labels = systems.map(name_of).map(|name| {
        match *seen.entry(name).and_modify(|it| *it += 1).or_insert(1) {
            1 => name.to_owned(),
            count => format!("{name}#{count}"),
        }
    });
    labels.collect()
}

/// What a save calls each system. They must come in running order.
pub(super) fn saved_names<'a>(systems: impl Iterator<Item = System<'a>> + Clone) -> Vec<String> {
    let mut namesakes = HashMap::<_, usize>::new();
    for system in systems.clone() {
        *namesakes.entry(name_of(system)).or_default() += 1;
    }
    let mut names = labels(systems.clone());
    for (name, system @ (id, _)) in names.iter_mut().zip(systems) {
        let is_generic = path_of(id).contains('<');
        if id.stable_name().is_none() || is_generic || namesakes[name_of(system)] > 1 {
            name.extend([BEFORE_PATH, path_of(id)]);
        }
    }
    names
}

/// What a saved name means in the loading world.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Meaning {
    /// The system at this position.
    System(usize),
    /// The world has no system that it could be.
    Gone,
    /// It could be a system of the world, and nothing shows that it is.
    Unsure,
}

/// A saved name, taken apart.
struct Entry<'a> {
    position: usize,
    path: Option<&'a str>,
}

/// The meaning of each name in a save.
pub(super) fn meanings<'a>(
    saved: impl ExactSizeIterator<Item = &'a str>,
    known: &[SystemInfo<'_>],
) -> Vec<Meaning> {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for (position, system) in known.iter().enumerate() {
        let name = name_of((system.id(), system.step() == Step::Process));
        by_name.entry(name).or_default().push(position);
    }
    let mut meanings = vec![Meaning::Gone; saved.len()];
    let mut groups = HashMap::<_, Vec<_>>::new();
    for (position, name) in saved.enumerate() {
        // A name that the game has chosen may look like a label.
        let (name, path) = match by_name.contains_key(name) {
            true => (name, None),
            false => take_apart(name),
        };
        groups
            .entry(name)
            .or_default()
            .push(Entry { position, path });
    }
    for (name, entries) in groups {
        let has_alias = |&position: &usize| {
            let state = known[position].meta().state.as_ref();
            state.is_some_and(|info| info.has_alias(name))
        };
        let aliased = || (0..known.len()).filter(has_alias).collect();
        let candidates = by_name.get(name).cloned().unwrap_or_else(aliased);
        let candidates: Vec<_> = candidates.iter().map(|&it| (it, known[it].id())).collect();
        match_namesakes(&entries, &candidates, &mut meanings);
    }
    meanings
}

/// The stable name and the path.
fn take_apart(saved: &str) -> (&str, Option<&str>) {
    let (label, path) = match saved.rsplit_once(BEFORE_PATH) {
        Some((label, path)) => (label, Some(path)),
        None => (saved, None),
    };
    match label.rsplit_once('#') {
        Some((name, number)) if number.parse::<usize>().is_ok() => (name, path),
        _ => (label, path),
    }
}

/// Pairs the entries of one name with the systems that have it.
fn match_namesakes(entries: &[Entry], candidates: &[(usize, &SystemId)], meanings: &mut [Meaning]) {
    let mut claimed = Vec::new();
    // Pairs those that agree in `key`, in running order, if both sides have equally many.
    let mut pair = |key: fn(&str, &SystemId) -> String, is_unique: bool| {
        for &(_, id) in candidates {
            let wanted = key(path_of(id), id);
            let systems = candidates
                .iter()
                .filter(|it| key(path_of(it.1), it.1) == wanted);
            let fits = |it: &&Entry| it.path.is_some_and(|path| key(path, id) == wanted);
            let (count, entries) = (systems.clone().count(), entries.iter().filter(fits));
            if count != entries.clone().count() || is_unique && count > 1 {
                continue;
            }
            for (entry, &(system, _)) in entries.zip(systems) {
                if meanings[entry.position] == Meaning::Gone && !claimed.contains(&system) {
                    meanings[entry.position] = Meaning::System(system);
                    claimed.push(system);
                }
            }
        }
    };
    // Only the closures of one function share a path.
    pair(|path, _| path.to_owned(), false);
    pair(after_a_move, true);

    // Either the name was enough, or the save is from a build that wrote no paths.
    let has_only_places = entries.iter().all(|it| it.path.is_none());
    if has_only_places && entries.len() == candidates.len() {
        for (entry, &(system, _)) in entries.iter().zip(candidates) {
            meanings[entry.position] = Meaning::System(system);
        }
    } else if claimed.len() < candidates.len() {
        for entry in entries {
            if meanings[entry.position] == Meaning::Gone {
                meanings[entry.position] = Meaning::Unsure;
            }
        }
    }
}

/// What is left of a path when its item moves: a function's own name, and generic arguments without
/// their modules. A type has a stable name in place of its own.
fn after_a_move(path: &str, id: &SystemId) -> String {
    let start = match id.stable_name() {
        Some(_) => path.find('<').unwrap_or(path.len()),
        None => 0,
    };
    let mut short = String::new();
    for part in path[start..].split("::") {
        // A closure is known by the function that it is in.
        if !part.starts_with('{') {
            let module = |it: char| it.is_alphanumeric() || it == '_';
            short.truncate(short.trim_end_matches(module).len());
        }
        short.push_str(part);
    }
    short
}
