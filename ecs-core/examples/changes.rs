//! Change detection: a health bar that is redrawn only when needed, and a reaction to damage.

use ecs_core::prelude::*;

#[derive(Component)]
#[component(track)]
struct Health(usize);

#[derive(Component)]
struct Poisoned;

#[derive(System)]
#[filter(victims: &mut Health if Poisoned)]
struct Poison;

impl Behavior for Poison {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools.victims().for_each(|mut health| {
            // Only the ticks that write count as a change.
            if cx.time.tick.is_multiple_of(2) {
                health.0 = health.0.saturating_sub(3);
            }
        });
    }
}

#[derive(System)]
#[system(order = 60)]
#[filter(stale: (Entity, &Health) if Changed<Health>)]
struct HealthBars;

impl Behavior for HealthBars {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.pools.stale().for_each(|(entity, health)| {
            let bar = "#".repeat(health.0);
            println!("tick {}: {entity} [{bar:6}]", cx.time.tick);
        });
    }
}

#[derive(System)]
#[system(order = 70)]
#[on_change(Health => check)]
struct Reaper;

impl Reaper {
    fn check(&mut self, entity: Entity, cx: &mut Context<Self>) {
        if let Some(Health(0)) = cx.pools.get(entity) {
            println!("tick {}: {entity} dies", cx.time.tick);
            cx.commands.despawn(entity);
        }
    }
}

fn main() -> ecs_core::Result {
    let mut world = World::new();
    world.add_system(Poison)?;
    world.add_system(HealthBars)?;
    world.add_system(Reaper)?;
    world.spawn(Health(6));
    world.spawn((Health(6), Poisoned));
    (0..6).try_for_each(|_| world.tick())
}
