//! Finding entities by what is typed into the search field.

use ecs_core::{Entity, World};

use crate::aspects;

/// The entities, in ascending index, that have `text` as their id or in the name of their key, their
/// aspect or a component, or that match it as a filter.
///
/// # Errors
/// If it finds nothing, and is written like a filter but is not one.
pub fn search(world: &World, text: &str) -> ecs_core::Result<Vec<Entity>> {
    let wanted = text.to_lowercase();
    let mentions = |name: &str| contains_ignoring_case(name, &wanted);

    let keyed = world.keys().iter().filter(|(_, key)| mentions(key));
    let mut found: Vec<Entity> = keyed.map(|(entity, _)| entity).collect();
    found.extend(text.parse().ok().filter(|&entity| world.is_alive(entity)));
    found.extend(aspects::instances(world, mentions));
    match world.find(text) {
        Ok(matches) => found.extend(matches),
        Err(error) if found.is_empty() && text.contains(['&', '|', '!', '(', ')']) => {
            return Err(error);
        }
        Err(_) => {
            for component in world.components().iter().filter(|it| mentions(it.name())) {
                found.extend(world.find(component.name()).unwrap_or_default());
            }
        }
    }
    // The stable sort merges the sorted runs that are there.
    found.sort();
    found.dedup();
    Ok(found)
}

/// It runs for every key, so the usual names allocate nothing.
fn contains_ignoring_case(name: &str, lower_case: &str) -> bool {
    if !name.is_ascii() {
        return name.to_lowercase().contains(lower_case);
    }
    let mut parts = name.as_bytes().windows(lower_case.len().max(1));
    parts.any(|part| part.eq_ignore_ascii_case(lower_case.as_bytes()))
}
