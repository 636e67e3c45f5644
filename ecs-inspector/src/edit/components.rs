//! Adding and removing components, whose rules may bring others along or displace them.

use std::collections::BTreeMap;

use ecs_core::{Entity, Value, World};

use super::{Edit, Fallible};

/// Makes a change, and returns what takes back all that came and went with it.
pub fn changing(
    world: &mut World,
    entity: Entity,
    change: impl FnOnce(&mut World) -> Fallible<()>,
) -> Fallible<Edit> {
    let before = values(world, entity);
    change(world)?;
    let after = values(world, entity);
    let come = after.keys().filter(|it| !before.contains_key(*it));
    let mut inverse = Vec::from_iter(come.map(|name| (name.clone(), None)));
    let gone = before.into_iter().filter(|it| !after.contains_key(&it.0));
    inverse.extend(gone.map(|(name, value)| (name, Some(value))));
    Ok(Edit::Compose(entity, inverse))
}

pub fn add(world: &mut World, entity: Entity, name: &str) -> Fallible<()> {
    require_absent(world, entity, name)?;
    let ty = world.component_type(name)?;
    let value = ty.default_value().or_else(|| ty.shape().blank());
    let value =
        value.ok_or_else(|| format!("`{name}` has no value to start from; give it a `Default`"))?;
    Ok(world.insert(entity, ty.make_whole(&value)?)?)
}

/// See [`Edit::Compose`].
pub fn compose(
    world: &mut World,
    entity: Entity,
    changes: Vec<(String, Option<Value>)>,
) -> Fallible<()> {
    let (mut wanted, mut added) = (values(world, entity), Vec::new());
    for (name, value) in changes {
        let Some(value) = value else {
            wanted
                .remove(&name)
                .ok_or_else(|| format!("{entity} has no `{name}`"))?;
            continue;
        };
        require_absent(world, entity, &name)?;
        added.push(world.component_type(&name)?.make_whole(&value)?);
        wanted.insert(name, value);
    }
    if !world.is_alive(entity) {
        return Err(format!("{entity} is gone").into());
    }
    // One that it has, and whose value cannot be read, stays.
    let is_unreadable =
        |name: &str| world.has_by_name(entity, name) && world.field_tree(entity, name).is_err();
    let known = world.components().into_iter().map(|it| it.component_type());
    let unwanted = Vec::from_iter(known.filter(|it| {
        it.is_reflected() && !wanted.contains_key(it.name()) && !is_unreadable(it.name())
    }));
    // In one change, so that no hook sees a requirement that is taken back at once.
    Ok(world.apply(|commands| {
        added.into_iter().for_each(|it| commands.insert(entity, it));
        unwanted
            .iter()
            .try_for_each(|ty| commands.remove_type(entity, ty))
    })?)
}

fn require_absent(world: &World, entity: Entity, name: &str) -> Fallible<()> {
    match world.has_by_name(entity, name) {
        true => Err(format!("{entity} has a `{name}` already").into()),
        false => Ok(()),
    }
}

/// Those of its components that can be read.
fn values(world: &World, entity: Entity) -> BTreeMap<String, Value> {
    let components = world.components_of(entity).unwrap_or_default();
    let read = |name: &str| {
        Some((
            name.into(),
            world.field_tree(entity, name).ok()?.value().clone(),
        ))
    };
    components.iter().filter_map(|it| read(it.name())).collect()
}
