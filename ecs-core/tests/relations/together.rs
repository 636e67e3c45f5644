//! Rules, indexes, disabling, links and view entities in one world, by every way in which it is copied.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use ecs_core::prelude::*;
use ecs_core::{
    Disabled, Encoding, LinkTo, MaybeDisabled, ParallelCommands, Query, Recorder, Value,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(save, requires(Health = Health(10), Team, Idle, Pose))]
struct Settler;

#[derive(Component, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(save, index)]
struct Team(u8);

type Activity = (Idle, Walking);

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(save, exclusive = Activity)]
struct Idle;

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(save, exclusive = Activity)]
struct Walking;

#[derive(Component, Default)]
#[component(transient, requires(Shadow))]
struct Pose;

#[derive(Component, Default)]
#[component(transient)]
struct Shadow;

fn empty() -> World {
    let mut world = World::new();
    world.register::<(Settler, Walking, Disabled)>();
    world.register_relation::<Likes>();
    world
}

/// A walking leader who has lost a required component, with a disabled child.
fn family() -> (World, Entity) {
    let mut world = empty();
    let leader = world.spawn((Settler, Team(1)));
    world
        .insert_by_name(leader, "Walking", Value::Unit)
        .unwrap();
    world.remove::<Health>(leader);
    let child = world.spawn((Settler, ChildOf(leader), LinkTo(Likes(3), leader)));
    world.set_field(child, "Team", "0", 1).unwrap();
    world
        .insert_by_name(child, "ecs.Disabled", Value::Unit)
        .unwrap();
    (world, leader)
}

#[track_caller]
fn check(world: &World, leader: Entity, has_health: bool) {
    let names = |entity| {
        let components = world.components_of(entity).unwrap();
        Vec::from_iter(
            components
                .iter()
                .map(|it| it.name())
                .filter(|&it| it != "Health"),
        )
        .join(" ")
    };
    let child = world.hierarchy().first_child(leader).unwrap();
    assert_eq!(names(leader), "Pose Settler Shadow Team Walking");
    assert_eq!(names(child), "Idle Pose Settler Shadow Team ecs.Disabled");
    assert_eq!(world.has::<Health>(leader), has_health);
    assert_eq!(targets::<Likes>(world, child), [leader]);
    let found = Vec::from_iter(world.index::<Team>().get(Team(1)));
    assert!(found.contains(&leader) && !found.contains(&child));
}

#[test]
fn every_copy_has_what_the_original_had() {
    let (mut world, leader) = family();
    check(&world, leader, false);
    let (snapshot, checksum) = (world.snapshot().unwrap(), world.checksum().unwrap());
    for encoding in [Encoding::Binary, Encoding::Text] {
        let mut other = empty();
        other.load(&world.save(encoding).unwrap()).unwrap();
        check(&other, leader, false);
        assert_eq!(other.checksum().unwrap(), checksum);

        let merged = other.merge(&world.save_subtree(leader, encoding).unwrap());
        check(&other, merged.unwrap().roots[0], true);
    }

    let clones = world.group([leader]).with_descendants().spawn_clones();
    check(&world, clones.unwrap()[&leader], false);
    let mut other = World::new();
    let moved = world.group([leader]).with_descendants().move_to(&mut other);
    check(&other, moved.unwrap()[&leader], false);
    world.restore(&snapshot).unwrap();
    check(&world, leader, false);
    assert_eq!(world.checksum().unwrap(), checksum);
}

#[derive(Clone, Default)]
struct Tape(Arc<Mutex<Vec<u8>>>);

impl Write for Tape {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn live(
    settlers: Query<(Entity, &Team, Option<&Idle>), MaybeDisabled>,
    mut commands: ParallelCommands,
) {
    for (settler, team, idle) in settlers {
        match (idle, team.0 % 3) {
            (Some(_), _) => commands.insert(settler, Walking),
            (None, 0) => commands.insert(settler, (Disabled, Idle, Team(team.0 + 1))),
            (None, 1) => {
                commands.remove::<Disabled>(settler);
                commands.insert(settler, Team(team.0 + 1));
                commands.spawn((Settler, LinkTo(Likes(1), settler)));
            }
            (None, _) => commands.despawn(settler),
        }
    }
}

#[derive(Resource)]
#[resource(transient)]
struct HasGhosts(bool);

fn haunt(settlers: Query<Entity, Walking>, has_ghosts: &HasGhosts, mut commands: Commands) {
    for settler in settlers.iter().filter(|_| has_ghosts.0) {
        commands.spawn_view((Settler, ChildOf(settler)));
    }
}

#[test]
fn threads_the_sync_test_and_a_view_leave_a_recording_as_it_is() {
    let record = |is_plain: bool| {
        let (mut world, tape) = (family().0, Tape::default());
        world.add_system(live.parallel()).unwrap();
        world.insert_resource(HasGhosts(!is_plain));
        world.add_system(haunt.in_step(Step::Render)).unwrap();
        if !is_plain {
            world.set_threads(2).unwrap();
            world.set_sync_test(true).unwrap();
        }
        let recorder = Recorder::to_writer(tape.clone())
            .check_every(1)
            .save_every(4);
        world.record(recorder).unwrap();
        (0..12).for_each(|_| world.update(1.0 / 60.0).unwrap());
        world.finish_recording().unwrap();
        assert!(!matching::<(Pose, MaybeDisabled)>(&world).is_empty());
        tape.0.lock().unwrap().clone()
    };
    assert!(record(true) == record(false));
}
