//! What snapshots and saves allocate.

use std::alloc::{GlobalAlloc, Layout, System as SystemAllocator};
use std::cell::Cell;

use crate::support::*;

thread_local! {
    static IN_USE: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged. The default `realloc` and
// `alloc_zeroed` call `alloc`, so they are counted too.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        IN_USE.set(IN_USE.get().wrapping_add_unsigned(layout.size()));
        PEAK.set(PEAK.get().max(IN_USE.get()));
        // SAFETY: the caller's promise.
        unsafe { SystemAllocator.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        IN_USE.set(IN_USE.get().wrapping_sub_unsigned(layout.size()));
        // SAFETY: the caller's promise.
        unsafe { SystemAllocator.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The most that this thread held at once, beyond what it started with.
pub fn peak_bytes_in<R>(body: impl FnOnce() -> R) -> (R, usize) {
    let before = IN_USE.get();
    PEAK.set(before);
    (body(), PEAK.get().abs_diff(before))
}

#[derive(System, Clone)]
#[system(copy)]
#[filter(all: &mut Heat)]
#[filter(changed: Entity if Changed<Heat>)]
struct Warm(i32);

impl Behavior for Warm {
    fn update(&mut self, cx: &mut Context<Self>) {
        self.0 += 1;
        for mut heat in cx.pools.all() {
            heat.0 = self.0;
        }
    }
}

fn busy_world() -> Result<World> {
    let mut world = new_world();
    let root = world.spawn(Key::new("root"));
    let rows = (0..5_000).map(|now| {
        (
            health(now),
            Heat(0),
            Tag,
            ChildOf(root),
            Key::generated("it"),
        )
    });
    for entity in world.spawn_batch(rows).into_iter().step_by(50) {
        world.despawn(entity)?;
    }
    world.insert_resource(Score(0));
    world.create_buffer(vec![0u8; 100]);
    world.add_system(Warm(0))?;
    Ok(world)
}

#[test]
fn retaking_a_snapshot_allocates_nothing() -> Result {
    let mut world = busy_world()?;
    world.queue_input(Press(0));
    let mut snapshot = world.snapshot()?;
    let mut retake = |mut copy: Option<&mut Snapshot>| -> Result<_> {
        world.tick()?;
        world.queue_input(Press(1));
        let before = ALLOCATIONS.get();
        world.snapshot_into(&mut snapshot)?;
        copy.iter_mut().for_each(|it| it.clone_from(&snapshot));
        Ok((
            ALLOCATIONS.get() - before,
            copy.unwrap_or(&mut snapshot).tick(),
        ))
    };
    for tick in 1..4 {
        assert_eq!(retake(None)?, (0, tick));
    }
    // A clone shares the pages at first, and has its own once the two have parted.
    let mut copy = Snapshot::default();
    retake(Some(&mut copy))?;
    retake(Some(&mut copy))?;
    for tick in 6..9 {
        assert_eq!(retake(Some(&mut copy))?, (0, tick));
    }
    Ok(())
}

#[test]
fn a_full_history_allocates_nothing() -> Result {
    let mut world = busy_world()?;
    world.keep_history(4, 2)?;
    let mut play = || {
        (0..12).try_for_each(|_| {
            world.queue_input(Press(1));
            world.tick()
        })
    };
    play()?;
    let before = ALLOCATIONS.get();
    play()?;
    assert_eq!(ALLOCATIONS.get(), before);
    Ok(())
}

#[test]
fn a_checksum_allocates_nothing_for_a_value() -> Result {
    let allocations = |count: i32| -> Result<u64> {
        let mut world = new_world();
        let root = world.spawn(());
        let row = |now| (health(now), Target(root), Key::generated("it"));
        world.spawn_batch((0..count).map(row));
        world.create_buffer(vec![1u16; count as usize]);
        let (snapshot, before) = (world.snapshot()?, ALLOCATIONS.get());
        snapshot.checksum()?;
        Ok(ALLOCATIONS.get() - before)
    };
    // The lists of ids grow by doubling, and the keys take a page for 256.
    assert!(allocations(8_000)? < allocations(1_000)? + 20 + 7_000 / 256);
    Ok(())
}

#[test]
fn the_memory_of_saving_and_loading_grows_linearly() -> Result {
    for encoding in ENCODINGS {
        let peak = |count| -> Result<usize> {
            let mut source = new_world();
            source.spawn_batch((0..count).map(health));
            let (loaded, peak) = peak_bytes_in(|| new_world().load(&source.save(encoding)?));
            loaded.map(|_| peak)
        };
        assert!(peak(8_000)? < 10 * peak(1_000)?);
    }
    Ok(())
}

/// Owns memory, so that a value that is cloned from a hole or dropped twice does not go unnoticed.
#[derive(Component, Clone, Debug, PartialEq)]
#[component(copy)]
struct Body<const N: usize>(Box<usize>, [u64; N]);

fn snapshot_of_survivors<const N: usize>(ids: Ids, gap: usize) -> Result {
    let body = |number| Body(Box::new(number), [number as u64; N]);
    let mut world = World::new();
    world.set_ids(ids);
    let crowd = world.spawn_batch((0..6_000).map(|_| ()));
    // With a gap the set is packed, and otherwise direct.
    let holders = Vec::from_iter(crowd.into_iter().enumerate().step_by(gap));
    holders
        .iter()
        .try_for_each(|&(at, it)| world.insert(it, body(at)))?;
    let survivors = [0, 1, 70, holders.len() - 1].map(|it| holders[it]);
    let lost = Vec::from_iter(holders.iter().filter(|it| !survivors.contains(it)));
    world.apply(|commands| lost.iter().for_each(|it| commands.despawn(it.1)));

    let (snapshot, peak) = peak_bytes_in(|| world.snapshot());
    assert!(
        peak < 200_000,
        "{peak} bytes with {ids:?} and a gap of {gap}"
    );
    world.restore(&snapshot?)?;
    let added = world.spawn_batch((0..300).map(body));
    for (at, entity) in survivors.into_iter().chain(added.into_iter().enumerate()) {
        assert_eq!(world.get(entity), Some(&body(at)));
    }
    Ok(())
}

#[test]
fn a_snapshot_leaves_out_the_holes_of_a_set() -> Result {
    for ids in [Ids::BySpawn, Ids::ByKind] {
        snapshot_of_survivors::<15>(ids, 1)?;
        snapshot_of_survivors::<127>(ids, 1)?;
        snapshot_of_survivors::<127>(ids, 10)?;
    }
    Ok(())
}
