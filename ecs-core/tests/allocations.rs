//! A warm frame of steady churn allocates nothing. The counting allocator needs its own binary.

use std::alloc::{GlobalAlloc, Layout, System as SystemAllocator};
use std::cell::Cell;
use std::hint::black_box;

use ecs_core::prelude::*;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request goes to the system's allocator unchanged. The default `realloc` and
// `alloc_zeroed` call `alloc`, so they are counted too.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { SystemAllocator.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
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
}

#[test]
fn a_warm_frame_allocates_nothing() {
    let mut world = World::new();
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
