//! One number for the simulation's state, at the cost of what has changed.
//!
//! Each page keeps its digest, and each branch the sum of those below it. A digest depends on entity
//! indices and never on where a page ends or how a set is laid out.

use std::any::Any;
use std::convert::Infallible;

use super::format::saved_by_name;
use super::owners::labels;
use super::value::{Digest, Print};
use crate::entity::{IdCopy, KindContents, Plan};
use crate::error::Result;
use crate::links::{LinkCopy, RelationCopy};
use crate::owner::Owner;
use crate::pages::{Page, Pages};
use crate::resource::{ResourceCopies, Stored};
use crate::simulation::Simulation;
use crate::state::Snapshot;
use crate::storage::{Paged, SetCopies, TypeInfo};
use crate::system::{SystemCopies, SystemCopy};
use crate::time::{Clock, ClockContents};
use crate::world::World;

/// Takes a part of the state: what kind of thing it is, its name, and its number.
pub(super) type AddPart<'a> = &'a mut dyn FnMut(&'static str, &str, u64);

impl Snapshot {
    /// See [`World::fingerprint`].
    ///
    /// # Errors
    /// As for [`checksum`](Self::checksum).
    pub fn fingerprint(&self) -> Result<u64> {
        let mut all = Print::new(0);
        self.print_parts(&mut |kind, name, part| {
            all = all.bytes(kind.as_bytes()).bytes(name.as_bytes()).word(part);
        })?;
        Ok(all.finish())
    }

    pub(super) fn print_parts(&self, add: AddPart<'_>) -> Result {
        self.require_whole()?;
        let Simulation {
            clock,
            entities,
            links,
            components,
            resources,
            buffers,
            // Peers may have different input waiting.
            input: _,
            systems,
        } = &self.sim;
        add("state", "clock", print_clock(clock));
        add(
            "state",
            "ids",
            print_ids(entities).word(buffers.contents()).finish(),
        );
        add("state", "links", print_links(links));
        print_relations(&links.relations, add)?;
        print_components(components, add)?;
        print_resources(resources, add)?;
        print_systems(systems, add)
    }
}

impl World {
    /// Flushes, and sums up the simulation's state in a number for peers to compare in every tick.
    ///
    /// It covers what the [checksum](Self::checksum) does, and is as much the same in every process and on
    /// every platform, whatever way a world came to its state. It costs about as much as a
    /// [snapshot](Self::snapshot), since what has not been written is not read again.
    ///
    /// Unlike a checksum, its numbers may differ between releases of this library. Do not store them.
    ///
    /// ```
    /// # use ecs_core::World;
    /// let (mut host, mut guest) = (World::new(), World::new());
    /// host.spawn(());
    /// assert_ne!(host.fingerprint()?, guest.fingerprint()?);
    /// guest.restore(&host.snapshot()?)?;
    /// assert_eq!(host.fingerprint()?, guest.fingerprint()?);
    /// # Ok::<(), ecs_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for `checksum`.
    pub fn fingerprint(&mut self) -> Result<u64> {
        self.with_snapshot(Snapshot::fingerprint)
    }
}

fn print_clock(clock: &Clock) -> u64 {
    let ClockContents {
        tick,
        process_time,
        tick_rate,
        // Peers at different frame rates must agree.
        frame_time: _,
        backlog: _,
        time_scale: _,
        max_catch_up: _,
        paused: _,
    } = clock.contents();
    let print = Print::new(tick).word(process_time.to_bits());
    print.word(tick_rate.to_bits()).finish()
}

fn sum<P: Page>(pages: &Pages<P>, of: impl Fn(usize, &P) -> Print) -> u64 {
    let Ok(sum) = pages.digest::<Infallible>(&mut |number, page| Ok(of(number, page).finish()));
    sum
}

fn words(print: Print, words: impl IntoIterator<Item = u64>) -> Print {
    words.into_iter().fold(print, Print::word)
}

fn print_ids(ids: &IdCopy) -> Print {
    let IdCopy {
        pages,
        stack,
        plan,
        unused,
        alive: _,
    } = ids;
    let versions = sum(pages, |number, page| {
        // In four lanes, which the processor works on side by side.
        let mut lanes = [0, 1, 2, 3].map(Print::new);
        for versions in page.versions.as_chunks::<8>().0 {
            for (lane, [low, high]) in lanes.iter_mut().zip(versions.as_chunks().0) {
                *lane = lane.word(u64::from(low.0) | u64::from(high.0) << 32);
            }
        }
        let lanes = lanes.into_iter().map(Print::finish);
        words(Print::new(number as u64), lanes.chain(page.ready))
    });
    let stack = sum(&stack.pages, |number, ids| {
        words(Print::new(number as u64), ids.iter().map(|it| it.to_bits()))
    });
    let plan = plan.as_deref().map(|Plan { kinds, digest }| {
        let add = |print: Print,
                   KindContents {
                       hash,
                       common_spawns,
                       groups,
                   }: &KindContents| {
            let print = print
                .word(*hash)
                .word((*common_spawns).into())
                .word(groups.len() as u64);
            words(print, groups.iter().map(|&group| group.into()))
        };
        *digest.get_or_init(|| kinds.iter().fold(Print::new(0), add).finish())
    });
    words(
        Print::new((*unused).into()),
        [versions, stack].into_iter().chain(plan),
    )
}

fn print_links(links: &LinkCopy) -> u64 {
    let LinkCopy {
        nodes,
        names,
        keys_generated,
        // Each is a part of its own.
        relations: _,
    } = links;
    // The rest of a node follows from these two.
    let nodes = sum(nodes, |number, page| {
        let links =
            Paged::used_in(number, page).flat_map(|(index, it)| [index, it.parent, it.previous]);
        words(Print::new(0), links.map(u64::from))
    });
    let names = sum(names, |number, page| {
        let names = page.iter().flatten();
        names.fold(Print::new(number as u64), |print, (entity, key)| {
            print.word(entity.to_bits()).bytes(key.as_bytes())
        })
    });
    Print::new(*keys_generated).word(nodes).word(names).finish()
}

fn slow(kind: &'static str, info: &TypeInfo) -> impl Fn(&dyn Any) -> Result<u64> {
    move |value| {
        let mut digest = Digest::default();
        info.add_to_digest(kind, value, &mut digest)?;
        Ok(digest.0)
    }
}

fn print_value(kind: &'static str, (info, value): (&TypeInfo, &dyn Any)) -> Result<u64> {
    (info.require_saved(kind)?.prints.value)(value, &slow(kind, info))
}

fn print_relations(relations: &[RelationCopy], add: AddPart<'_>) -> Result {
    const KIND: &str = "relation";
    let used = relations.iter().filter(|it| it.len() > 0);
    for (info, relation) in saved_by_name(KIND, used.map(|it| (&it.kind.info, it)))? {
        let (print, slow) = (info.require_saved(KIND)?.prints.value, slow(KIND, info));
        let digest = relation.digest(|ends, value| {
            let ends = ends.map(|[end, after]| u64::from(end) << 32 | u64::from(after));
            print(value, &slow).map(|value| words(Print::new(value), ends).finish())
        });
        add(KIND, &info.name, digest?);
    }
    Ok(())
}

fn print_components(sets: &SetCopies, add: AddPart<'_>) -> Result {
    const KIND: &str = "component";
    let used = sets.contents().iter().filter(|it| it.pages.len() > 0);
    for (info, pages) in saved_by_name(KIND, used.map(|it| (&it.info, &it.pages)))? {
        let (print, slow) = (info.require_saved(KIND)?.prints.page, slow(KIND, info));
        add(
            KIND,
            &info.name,
            pages.digest(&mut |_, page| print(page, &slow))?,
        );
    }
    Ok(())
}

fn print_resources(resources: &ResourceCopies, add: AddPart<'_>) -> Result {
    const KIND: &str = "resource";
    let (values, buffers) = resources.contents();
    let buffers = buffers.iter().map(|it| (&it.info, &*it.copies as &dyn Any));
    for (info, value) in
        saved_by_name(KIND, values.iter().filter_map(Stored::entry).chain(buffers))?
    {
        let part = match info.paging {
            Some(_) => (info.require_saved(KIND)?.prints.buffers)(value, &slow(KIND, info)),
            None => print_value(KIND, (info, value)),
        };
        add(KIND, &info.name, part?);
    }
    Ok(())
}

fn print_systems(copies: &SystemCopies, add: AddPart<'_>) -> Result {
    // As in a checksum, the lists of `take_changed` are left out.
    let (systems, _lists) = copies.contents();
    let systems = systems.iter().filter(|it| it.is_simulation);
    // Adding a system that has nothing to tell changes nothing.
    let is_telling = |it: &SystemCopy| !it.enabled || it.state.is_some() || !it.changes.is_empty();
    if !systems.clone().any(is_telling) {
        return Ok(());
    }
    let labels = labels(systems.clone().map(|it| (&it.id, true)));
    for (label, system) in labels.iter().zip(systems).filter(|it| is_telling(it.1)) {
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
        let mut print = Print::new((*enabled).into());
        if let Some((info, value)) = state.as_ref().and_then(Stored::entry) {
            print = print.word(print_value("system", (info, value))?);
        }
        for unseen in changes {
            print = print
                .bytes(unseen.component.name.as_bytes())
                .word(unseen.kind as u64);
            (unseen.entities)
                .for_each_word(|word, bits| print = print.word(word as u64).word(bits));
        }
        add("system", label, print.finish());
    }
    Ok(())
}
