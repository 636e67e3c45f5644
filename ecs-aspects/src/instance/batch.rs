//! Spawning many instances, by column for as long as they are alike.
//!
//! Nothing may be spawned before the last instance is checked, so the batch has to wait somewhere.
//! Alike instances wait as the finished values of the components in which they can differ.

use ecs_core::{Bundle, Columns, Entity, EntityKind, Inserter, World};

use super::spawn::Checked;
use super::{Instance, Overrides, Parts};
use crate::error::Result;
use crate::target::Target;

/// Creates an entity for each instance, and then runs the hooks for all of them. It is fastest in a
/// world, for instances of the same aspects that have no factories and no children. If a batch
/// starts with such instances and goes on with links or children of format 2, the hooks run for each
/// part in turn.
///
/// ```
/// # use ecs_aspects::{Aspect, field, spawn_batch};
/// # use ecs_core::{Component, World};
/// # #[derive(Component, Clone, Default)] struct Position { x: f32 }
/// # let invader = Aspect::builder("invader").with_default::<Position>().build()?;
/// # let mut world = World::new();
/// let row = [10.0, 20.0, 30.0].map(|x| invader.instance().set(field!(Position.x), x));
/// assert_eq!(spawn_batch(&mut world, row)?.len(), 3);
/// # Ok::<(), ecs_aspects::Error>(())
/// ```
///
/// # Errors
/// The first that [`Instance::spawn`] would give. Then none of them is spawned.
pub fn spawn_batch<P: Parts, O: Overrides>(
    target: &mut impl Target,
    instances: impl IntoIterator<Item = Instance<P, O>>,
) -> Result<Vec<Entity>> {
    let mut instances = instances.into_iter().fuse();
    let (promised, mut next) = (instances.size_hint().0, instances.next());
    if let Some(world) = target.as_world()
        && let Some(mut table) = (next.as_ref()).and_then(|it| Table::like(it, world, promised))
    {
        next.take().into_iter().for_each(|first| table.push(first));
        for instance in &mut instances {
            if !table.fits(&instance) {
                next = Some(instance);
                break;
            }
            table.push(instance);
        }
        let mut others = checked(world, next, instances)?;
        if others.iter().any(Instance::is_wired) {
            return Ok([table.spawn(world, &mut []), spawn_wired(world, &mut others)].concat());
        }
        return Ok(table.spawn(world, &mut others));
    }
    let mut all = checked(target, next, instances)?;
    if all.iter().any(Instance::is_wired) {
        return Ok(spawn_wired(target, &mut all));
    }
    Ok(target.spawn_all(all.iter_mut().map(Checked)))
}

#[cold]
fn spawn_wired<P: Parts, O: Overrides>(
    target: &mut impl Target,
    all: &mut [Instance<P, O>],
) -> Vec<Entity> {
    target.change(|commands| {
        all.iter_mut()
            .map(|it| it.queue_wired(commands, None))
            .collect()
    })
}

fn checked<P: Parts, O: Overrides>(
    target: &mut impl Target,
    first: Option<Instance<P, O>>,
    rest: impl Iterator<Item = Instance<P, O>>,
) -> Result<Vec<Instance<P, O>>> {
    let all = Vec::from_iter(first.into_iter().chain(rest));
    all.iter()
        .try_for_each(|it| it.check(target).and_then(|_| it.check_links(false)))?;
    Ok(all)
}

/// Instances that pass their checks because the first of them has.
struct Table<P: Parts, O: Overrides> {
    kind: EntityKind,
    len: usize,
    parts: P::Values,
    overridden: O::Values,
    #[cfg(feature = "files")]
    provenance: Option<crate::files::Provenance>,
}

impl<P: Parts, O: Overrides> Table<P, O> {
    /// `None` if the order of the work would show, as it does with factories and children.
    fn like(first: &Instance<P, O>, world: &mut World, capacity: usize) -> Option<Self> {
        let is_plain = first.aspects().all(|it| it.is_columnar()) && !first.overrides_by_factory();
        (is_plain && first.check(world).is_ok()).then_some(())?;
        Some(Self {
            kind: first.parts.entity_kind(),
            len: 0,
            overridden: first.overrides.values(&first.parts, capacity)?,
            parts: first.parts.values(capacity),
            #[cfg(feature = "files")]
            provenance: first.provenance(),
        })
    }

    #[inline(always)]
    fn fits(&self, instance: &Instance<P, O>) -> bool {
        // A provenance lists the overridden fields.
        #[cfg(feature = "files")]
        if self.provenance.is_some() && !instance.overrides.has_paths_of(&self.overridden) {
            return false;
        }
        instance.parts.fits(&self.parts) && !instance.overrides_by_factory()
    }

    #[inline(always)]
    fn push(&mut self, mut instance: Instance<P, O>) {
        O::push(&mut instance.overrides, &mut self.overridden);
        (instance.parts).push(&mut instance.overrides, &mut self.parts);
        self.len += 1;
    }

    /// Spawns its own rows, and then `others` as part of the same change.
    fn spawn(mut self, world: &mut World, others: &mut [Instance<P, O>]) -> Vec<Entity> {
        let mut later = Vec::with_capacity(others.len());
        let mut entities = world.spawn_columns_as(self.kind, self.len, |columns| {
            #[cfg(feature = "files")]
            if let Some(provenance) = &self.provenance {
                columns.insert(|_| provenance.clone());
            }
            P::fill::<O>(self.parts, &mut self.overridden, columns);
            if !others.is_empty() {
                let mut others = Some(Others(others, &mut later));
                columns.insert(|_| others.take());
            }
        });
        entities.append(&mut later);
        entities
    }
}

/// Spawns checked instances and notes their ids. Only a bundle can do that before the hooks run.
struct Others<'a, P, O>(&'a mut [Instance<P, O>], &'a mut Vec<Entity>);

impl<P: Parts, O: Overrides> Bundle for Others<'_, P, O> {
    fn insert_into(self, entity: &mut Inserter<'_>) {
        let Self(instances, ids) = self;
        ids.extend(instances.iter_mut().map(|it| entity.spawn(Checked(it))));
    }
}

/// Moves one value to each row.
pub(super) fn fill_from<B: Bundle>(values: Vec<B>, columns: &mut Columns<'_>) {
    let mut values = values.into_iter();
    columns.insert(move |_| values.next().expect("each row has a value"));
}
