//! A game in parts, which order their systems against each other through sets.

use ecs_core::prelude::*;
use ecs_core::{On, Plugin, Query, Result, Row, Setup, SystemSet, Time};

const MOTION: SystemSet = SystemSet::new("motion");

#[derive(Component)]
struct Body {
    height: f32,
    speed: f32,
}

#[derive(Component)]
struct Health(f32);

#[derive(Resource)]
struct Gravity(f32);

struct Landed {
    speed: f32,
}

/// A plugin with a setting.
struct Physics {
    gravity: f32,
}

impl Plugin for Physics {
    fn build(self, setup: &mut Setup) -> Result {
        setup
            .insert_resource(Gravity(self.gravity))
            .add_system(fall.in_set(MOTION));
        Ok(())
    }
}

fn fall(bodies: Query<&mut Body>, gravity: &Gravity, time: Time) {
    for body in bodies.into_iter().filter(|body| body.height > 0.0) {
        body.speed += gravity.0 * time.delta;
        body.height -= body.speed * time.delta;
    }
}

/// A plugin that needs another.
fn fall_damage(setup: &mut Setup) {
    setup
        .require(Physics { gravity: 9.8 })
        .add_system(land.after(MOTION))
        .add_system(bruise);
}

fn land(bodies: Query<(Entity, &mut Body)>, mut commands: Commands) {
    for (entity, body) in bodies {
        if body.height < 0.0 {
            commands.send_to(entity, Landed { speed: body.speed });
            (body.height, body.speed) = (0.0, 0.0);
        }
    }
}

fn bruise(landed: On<Landed>, mut health: Row<&mut Health>) {
    health.0 -= landed.speed;
    println!("{} lands with {:.0} health", landed.entity(), health.0);
}

/// A plugin with a mistake: its system cannot run both before and after the motion.
fn wind(setup: &mut Setup) {
    let blow = (|| {}).named("blow");
    setup
        .insert_resource(Gravity(0.0))
        .add_system(blow.after(land).before(MOTION));
}

fn main() -> Result {
    let mut world = World::new();
    world.add_plugin(Physics { gravity: 1.6 })?;
    world.add_plugin(fall_damage)?;
    if let Err(error) = world.add_plugin(wind) {
        println!("{error}\n");
    }
    println!("{}", world.schedule());

    let (height, speed) = (10.0, 0.0);
    world.spawn((Body { height, speed }, Health(100.0)));
    (0..300).try_for_each(|_| world.tick())
}
