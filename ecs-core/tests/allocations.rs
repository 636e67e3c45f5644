//! A warm frame of steady churn allocates nothing, and memory follows the values. The counting
//! allocator needs its own binary.

use std::alloc::{GlobalAlloc, Layout, System as SystemAllocator};
use std::cell::Cell;
use std::hint::black_box;

use ecs_core::prelude::*;
use ecs_core::{Ids, Result};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
    static IN_USE: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged. The default `realloc` and
// `alloc_zeroed` call `alloc`, so they are counted too.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        IN_USE.set(IN_USE.get().wrapping_add_unsigned(layout.size()));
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

fn allocations_in(body: impl FnOnce()) -> u64 {
    let before = ALLOCATIONS.get();
    body();
    ALLOCATIONS.get() - before
}

/// What this thread holds after `body`, beyond what it held before.
fn bytes_kept_by(body: impl FnOnce()) -> usize {
    let before = IN_USE.get();
    body();
    usize::try_from(IN_USE.get() - before).unwrap_or(0)
}

#[derive(Component)]
struct Fuse(u32);

#[derive(Component)]
struct Smoke(u32);

#[derive(Component)]
struct Lit;

#[derive(Input, Clone)]
struct Launch(u32);

#[derive(Resource, Default)]
struct Tally {
    hooks: u32,
    bursts: u32,
    frames: u32,
}

struct Burst(Entity);
struct Frame;

#[derive(System)]
#[filter(rockets: (Entity, &mut Fuse, Option<&mut Smoke>))]
struct Fireworks;

impl Behavior for Fireworks {
    fn update(&mut self, cx: &mut Context<Self>) {
        for &Launch(count) in cx.inputs.get() {
            (0..count).for_each(|n| _ = cx.commands.spawn(Fuse(10 + n % 20)));
        }
        cx.pools
            .rockets()
            .iter_mut()
            .for_each(|(rocket, fuse, smoke)| {
                fuse.0 -= 1;
                smoke.into_iter().for_each(|smoke| smoke.0 += 1);
                match fuse.0 {
                    8 => cx.commands.insert(rocket, (Lit, Smoke(0))),
                    4 => cx.commands.remove::<Lit>(rocket),
                    0 => cx.commands.send(Burst(rocket)),
                    _ => {}
                }
            });
        cx.emit(Frame);
    }
}

#[derive(System)]
#[filter(dark: &Fuse if !Lit, enter = count, exit = count)]
#[filter(bright: Entity if Lit | Smoke, enter = count, exit = count)]
#[resource(tally: &mut Tally)]
#[listen(Burst, Frame)]
struct Audience;

impl Behavior for Audience {}

impl Audience {
    fn count(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res.tally.hooks += 1;
    }
}

impl Listen<Burst> for Audience {
    fn on(&mut self, burst: &Burst, cx: &mut Context<Self>) {
        cx.res.tally.bursts += 1;
        cx.commands.despawn(burst.0);
    }
}

impl Listen<Frame> for Audience {
    fn on(&mut self, _: &Frame, cx: &mut Context<Self>) {
        cx.res.tally.frames += 1;
    }
}

#[test]
fn the_counter_counts() {
    assert_eq!(allocations_in(|| drop(black_box(Box::new(1)))), 1);
    let mut kept = Vec::<u8>::new();
    assert_eq!(bytes_kept_by(|| kept.reserve_exact(100)), 100);
}

#[test]
fn a_warm_frame_allocates_nothing() {
    play_warm_frames(Ids::BySpawn);
    play_warm_frames(Ids::ByKind);
}

fn play_warm_frames(ids: Ids) {
    let mut world = World::new();
    world.set_ids(ids);
    world.insert_resource(Tally::default());
    world.add_system(Fireworks).unwrap();
    world.add_system(Audience).unwrap();
    let flash = |world: &mut World| {
        let spark = world.spawn((Lit, Smoke(0)));
        world.remove::<Lit>(spark);
        world.despawn(spark)
    };
    world.add_system(flash.in_step(Step::Render)).unwrap();

    let play = |world: &mut World, frames| {
        for _ in 0..frames {
            world.queue_input(Launch(100));
            world.update(1.0 / 60.0).unwrap();
        }
    };
    play(&mut world, 300);
    world.insert_resource(Tally::default());
    assert_eq!(allocations_in(|| play(&mut world, 100)), 0);

    let tally = world.resource::<Tally>().unwrap();
    assert_eq!((tally.frames, tally.bursts), (100, 100 * 100));
    assert_eq!(tally.hooks, 6 * tally.bursts + 2 * tally.frames);
}

const KIB: usize = 1024;

#[derive(Component, Clone)]
#[component(copy)]
struct Bytes<const N: usize>([u8; N]);

fn bytes_of<T: Component>(world: &World) -> usize {
    let mut components = world.components().into_iter();
    components.find(|info| info.is::<T>()).unwrap().bytes()
}

#[test]
fn a_component_that_only_newborns_have_stays_small_by_every_route() {
    fn check<const N: usize>(ids: Ids) {
        let routes: [fn(&mut World) -> Vec<Entity>; 4] = [
            |world| Vec::from_iter((0..100).map(|_| world.spawn(Bytes([1; N])))),
            |world| Vec::from_iter((0..100).map(|_| world.commands().spawn(Bytes([1; N])))),
            |world| world.spawn_batch((0..100).map(|_| Bytes([1; N]))),
            |world| world.spawn_columns(100, |columns| columns.insert(|_| Bytes([1; N]))),
        ];
        for (route, spawn) in routes.into_iter().enumerate() {
            let (mut world, mut previous) = (World::new(), Vec::new());
            world.set_ids(ids);
            for _ in 0..150 {
                for entity in std::mem::replace(&mut previous, spawn(&mut world)) {
                    assert_eq!(world.remove(entity).map(|it: Bytes<N>| it.0), Some([1; N]));
                }
                world.tick().unwrap();
            }
            let bytes = bytes_of::<Bytes<N>>(&world);
            assert!(bytes < 10 * 200 * N, "{N}, {ids:?}, route {route}: {bytes}");
        }
    }
    for ids in [Ids::BySpawn, Ids::ByKind] {
        check::<128>(ids);
        check::<1024>(ids);
    }
}

/// Every tenth of 30,000 entities has a value.
struct Wanderers<const N: usize> {
    world: World,
    holders: Vec<Entity>,
    others: Vec<Entity>,
    rng: Pcg32,
}

impl<const N: usize> Wanderers<N> {
    fn new() -> Self {
        let mut world = World::new();
        let all = world.spawn_columns(30_000, |_| {}).into_iter();
        let (holders, others): (Vec<_>, _) = all.partition(|it| it.index().is_multiple_of(10));
        world.insert_column(&holders, |_| Bytes([1; N])).unwrap();
        Self {
            world,
            holders,
            others,
            rng: Pcg32::seed_from_u64(1),
        }
    }

    /// Hands 100 values to other entities, but never that of the first holder.
    fn tick(&mut self) {
        for _ in 0..100 {
            let from = 1 + self.rng.next_u32() as usize % (self.holders.len() - 1);
            let to = self.rng.next_u32() as usize % self.others.len();
            let value: Bytes<N> = self.world.remove(self.holders[from]).unwrap();
            self.world.insert(self.others[to], value).unwrap();
            std::mem::swap(&mut self.holders[from], &mut self.others[to]);
        }
        self.world.tick().unwrap();
    }
}

#[test]
fn large_values_stay_where_they_are_while_others_come_and_go() {
    let mut game = Wanderers::<256>::new();
    let places = |game: &Wanderers<256>| {
        let place = |&it| std::ptr::from_ref(game.world.get::<Bytes<256>>(it).unwrap());
        Vec::from_iter(game.holders.iter().map(place))
    };
    // Each new value takes the slot of the one that it follows, and no other moves.
    let before = places(&game);
    for _ in 0..40 {
        game.tick();
        assert!(places(&game) == before);
    }
}

#[test]
fn a_restored_set_of_large_values_reuses_its_vacant_slots() -> Result {
    let mut game = Wanderers::<256>::new();
    let mut copy = World::new();
    copy.restore(&game.world.snapshot()?)?;
    copy.shrink_to_fit();
    (game.world).remove_column(&game.holders[..2000], |_, _: Bytes<256>| {});
    copy.restore(&game.world.snapshot()?)?;
    let before = bytes_of::<Bytes<256>>(&copy);
    copy.insert_column(&game.holders[..2000], |_| Bytes([2; 256]))?;
    let growth = bytes_of::<Bytes<256>>(&copy) - before;
    assert!(growth < 2000 * 256 / 2, "{growth}");
    Ok(())
}

#[test]
fn tidying_keeps_little_memory_that_no_set_owns_up_to() {
    fn check<const N: usize>() {
        let mut game = Wanderers::<N>::new();
        let before = bytes_of::<Bytes<N>>(&game.world);
        let kept = bytes_kept_by(|| (0..40).for_each(|_| game.tick()));
        let after = bytes_of::<Bytes<N>>(&game.world);
        assert!(after < 3 * 3000 * N, "{N}: {after}");
        let hidden = kept.saturating_sub(after.saturating_sub(before));
        assert!(hidden < 256 * KIB, "{N}: {hidden}");
    }
    check::<250>();
    check::<1024>();
}

#[test]
fn a_rare_component_takes_a_few_times_its_values() {
    let mut world = World::new();
    let all = world.spawn_columns(200_000, |_| {});
    world.register::<Bytes<32>>();
    let kept = bytes_kept_by(|| {
        for &entity in all.iter().step_by(1000) {
            world.insert(entity, Bytes([1; 32])).unwrap();
        }
    });
    let bytes = bytes_of::<Bytes<32>>(&world);
    assert!(bytes < 6 * 200 * 32, "{bytes}");
    // The world also notes which sets each 64 entities are in.
    assert!(kept <= bytes + all.len() / 8 + KIB, "{kept}");
}

const BURST: usize = 20_000;

/// The memory that `burst` takes must nearly all come back.
#[track_caller]
fn check_shrinking(world: &mut World, burst: impl FnOnce(&mut World) -> Result) {
    let mut taken = 0;
    let left = bytes_kept_by(|| {
        taken = bytes_kept_by(|| burst(world).unwrap());
        world.shrink_to_fit();
    });
    assert!(taken > 8 * BURST && left < taken / 20, "{left} of {taken}");
}

struct Shout;

/// Raises a burst of events when it hears `Frame`.
#[derive(System)]
#[listen(Frame, Shout)]
struct Echo(usize);

impl Behavior for Echo {}

impl Listen<Frame> for Echo {
    fn on(&mut self, _: &Frame, cx: &mut Context<Self>) {
        // They wait in this system's inbox until it has returned.
        (0..BURST).for_each(|_| cx.emit(Shout));
    }
}

impl Listen<Shout> for Echo {
    fn on(&mut self, _: &Shout, _: &mut Context<Self>) {
        self.0 += 1;
    }
}

#[derive(System)]
#[system(parallel)]
struct Douse(Entity);

impl Behavior for Douse {
    fn update(&mut self, cx: &mut Context<Self>) {
        (0..BURST).for_each(|_| cx.commands.remove::<Lit>(self.0));
    }
}

#[test]
fn shrinking_gives_back_the_queues_of_events_and_commands() -> Result {
    let mut world = World::new();
    let entity = world.spawn(Lit);
    world.add_system(Echo(0))?;
    world.add_system(Douse(entity))?;
    check_shrinking(&mut world, |world| {
        (0..BURST).for_each(|_| world.commands().send(Burst(entity)));
        world.flush()
    });
    check_shrinking(&mut world, |world| world.emit(Frame));
    check_shrinking(&mut world, World::tick);
    check_shrinking(&mut world, |world| {
        (0..BURST).for_each(|_| world.commands().defer(|_| {}));
        world.flush()
    });

    world.commands().send(Shout);
    world.shrink_to_fit();
    world.flush()?;
    assert_eq!(world.system::<Echo>().unwrap().0, BURST + 1);
    Ok(())
}

#[test]
fn shrinking_gives_back_the_spare_memory_of_a_history() -> Result {
    let mut world = World::new();
    let entities = world.spawn_columns(1000, |_| {});
    world.insert(entities[0], Bytes([7; 1024]))?;
    world.keep_history(3, 1)?;
    let ticks = |world: &mut World| (0..6).try_for_each(|_| world.tick());
    ticks(&mut world)?;
    check_shrinking(&mut world, |world| {
        world.insert_column(&entities[1..], |_| Bytes([1; 1024]))?;
        ticks(world)?;
        world.remove_column(&entities[1..], |_, _: Bytes<1024>| {});
        ticks(world)
    });

    world.clear();
    world.rewind_to(*world.history().unwrap().start())?;
    let value = world.query::<&Bytes<1024>>().single();
    assert_eq!(value.map(|it| it.0), Some([7; 1024]));
    Ok(())
}

#[test]
fn removed_buffers_give_back_their_places() {
    let mut world = World::new();
    let kept = bytes_kept_by(|| {
        let buffers = Vec::from_iter((0..BURST).map(|_| world.create_buffer(vec![0u8])));
        for &buffer in &buffers[10..] {
            world.remove_buffer(buffer);
        }
    });
    assert!(kept < 8 * KIB, "{kept}");
}

#[test]
fn a_warm_sorted_loop_allocates_nothing() {
    let mut world = World::new();
    world.spawn_batch((0..3000).map(|n| Fuse(n * 7919 % 1000)));
    let mut fuses = world.query_mut::<&mut Fuse>().unwrap();
    let mut frame = || {
        (fuses.sorted_by_key_mut(|it| it.0)).for_each(|it| it.0 = it.0 * 31 % 1000);
        assert!(fuses.sorted_by_key(|it| it.0).is_sorted_by_key(|it| it.0));
        assert!(
            fuses
                .sorted_by(|a, b| a.0.cmp(&b.0))
                .is_sorted_by_key(|it| it.0)
        );
    };
    frame();
    assert_eq!(allocations_in(frame), 0);
}

#[test]
fn warm_links_and_their_snapshots_allocate_nothing() {
    #[derive(ecs_core::Relation, Clone, Copy)]
    #[relation(copy, one_target)]
    struct Follows(#[expect(dead_code, reason = "only stored")] usize);

    let (mut world, mut snapshot) = (World::new(), ecs_core::Snapshot::default());
    let ids = world.spawn_batch((0..300).map(|_| ()));
    let mut frames = |count: usize| {
        for frame in 0..count {
            for (position, &entity) in ids.iter().enumerate() {
                match (position + frame) % 3 {
                    0 => world.commands().unlink_targets::<Follows>(entity),
                    _ => world
                        .commands()
                        .link(entity, Follows(frame), ids[frame % 6]),
                }
            }
            world.snapshot_into(&mut snapshot).unwrap();
        }
    };
    frames(12);
    assert_eq!(allocations_in(|| frames(6)), 0);
}
