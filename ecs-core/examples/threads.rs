//! Threads: parallel systems, a parallel loop with commands, and a value that stays on the main
//! thread. It prints the same line for any number of threads.

use std::cell::RefCell;
use std::rc::Rc;

use ecs_core::prelude::*;

#[derive(Component)]
struct Fuse(u32);

#[derive(Component)]
struct Height(f32);

#[derive(Component)]
struct Spark;

#[derive(System)]
#[system(parallel)]
#[filter(rockets: &mut Height)]
struct Climb;

impl Behavior for Climb {
    fn update(&mut self, cx: &mut Context<Self>) {
        let rise = 30.0 * cx.time.delta;
        cx.pools.rockets().par_for_each(|height| height.0 += rise);
    }
}

#[derive(System)]
#[system(parallel)]
#[filter(rockets: (Entity, &mut Fuse))]
struct Burn;

impl Behavior for Burn {
    fn update(&mut self, cx: &mut Context<Self>) {
        let recorded = cx
            .pools
            .rockets()
            .par_for_each_with(|(rocket, fuse), commands| {
                fuse.0 -= 1;
                if fuse.0 == 0 {
                    commands.remove::<Fuse>(rocket);
                    commands.spawn((Spark, ChildOf(rocket)));
                }
            });
        cx.commands.append(recorded);
    }
}

/// Like a real window, it cannot be sent to another thread.
struct Window(Rc<RefCell<String>>);

#[derive(System)]
#[system(step = Render)]
#[filter(sparks: Entity if Spark)]
#[local(window: &Window)]
struct Draw;

impl Behavior for Draw {
    fn update(&mut self, cx: &mut Context<Self>) {
        let sparks = cx.pools.sparks();
        let last = sparks.iter().last();
        let rocket = last.and_then(|spark| cx.hierarchy.parent(spark));
        let text = format!(
            "{} sparks; the last is {last:?}, from {rocket:?}",
            sparks.len()
        );
        cx.res.window.0.replace(text);
    }
}

fn main() -> ecs_core::Result {
    for threads in [1, 2, 8] {
        let screen = Rc::default();
        let mut world = World::new();
        world.set_threads(threads)?;
        world.insert_local(Window(Rc::clone(&screen)))?;
        world.add_system(Climb)?;
        world.add_system(Burn)?;
        world.add_system(Draw)?;
        world.spawn_batch((0..10_000).map(|n| (Fuse(1 + n % 37), Height(0.0))));
        for _ in 0..20 {
            world.update(1.0 / 60.0)?;
        }
        println!("threads = {threads}: {}", screen.borrow());
    }
    Ok(())
}
