//! Checksums, diffs and the sync test.

use std::collections::{HashMap, HashSet};

use ecs_core::Subject;

use crate::support::*;

/// A checksum and a fingerprint. Comparing fails the test unless both give the same answer.
#[derive(Debug)]
struct Sums([u64; 2]);

impl PartialEq for Sums {
    fn eq(&self, other: &Self) -> bool {
        assert_eq!(self.0[0] == other.0[0], self.0[1] == other.0[1]);
        self.0 == other.0
    }
}

fn checksum_of(bundle: impl Bundle) -> Sums {
    let mut world = World::new();
    world.spawn(bundle);
    Sums([world.checksum().unwrap(), world.fingerprint().unwrap()])
}

#[test]
fn every_change_to_the_simulation_changes_the_checksum_and_shows_in_the_diff() -> Result {
    let (mut world, _) = watched_world(Step::Process);
    world.add_system(Keypad::default())?;
    let [root, a, b] = [1, 2, 3].map(|heat| world.spawn(Heat(heat)));
    let buffer = world.create_buffer(vec![0u8]);
    world.set_parent(a, root)?;
    world.set_parent(b, root)?;
    world.tick()?;
    let start = world.snapshot()?;
    type Change<'a> = &'a dyn Fn(&mut World);
    let changes: [(&str, Change); 11] = [
        ("clock", &|world| world.tick().unwrap()),
        ("Tag", &|world| world.insert(a, Tag).unwrap()),
        ("Heat", &|world| _ = world.remove::<Heat>(a)),
        ("unseen", &|world| world.insert(a, Heat(2)).unwrap()),
        ("children", &|world| world.move_before(b, a).unwrap()),
        ("key", &|world| _ = world.set_key(a, "a")),
        ("Score", &|world| _ = world.insert_resource(Score(0))),
        ("Buffers<u8>", &|world| {
            world.buffer_mut(buffer).unwrap()[0] = 1
        }),
        ("enabled", &|world| {
            world.disable_system(Watch::id()).unwrap()
        }),
        ("digits", &|world| {
            world.system_mut::<Keypad>().unwrap().digits.push('1')
        }),
        ("ids to come", &|world| {
            let brief = world.spawn(());
            world.despawn(brief).unwrap();
        }),
    ];
    let mut sums = HashSet::from([start.checksum()?, start.fingerprint()?]);
    for (word, change) in changes {
        world.restore(&start)?;
        change(&mut world);
        assert!(sums.insert(world.checksum()?), "{word}");
        assert!(sums.insert(world.fingerprint()?), "{word}");
        let first = start.diff(&world.snapshot()?)?[0].to_string();
        assert!(first.contains(word), "{word}: {first}");
    }
    Ok(())
}

#[test]
fn the_checksum_leaves_out_the_frame_rate_and_the_view() -> Result {
    let mut slow = new_world();
    let entity = slow.spawn(Heat(1));
    (0..10).try_for_each(|_| slow.update(0.1))?;

    let (mut fast, _) = watched_world(Step::Render);
    fast.spawn((Heat(1), Sound(1)));
    (0..145).try_for_each(|_| fast.update(1.0 / 144.0))?;
    fast.insert(entity, Sound(2))?;
    fast.queue_input(Press(1));
    fast.clock_mut().set_paused(true);
    assert_eq!(fast.checksum()?, slow.checksum()?);
    Ok(())
}

#[test]
fn nans_and_hash_orders_count_as_one_but_zeros_do_not() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save)]
    struct Mess(f32, HashMap<u8, u8>, HashSet<String>);

    let mess = |float| {
        let map = (0..50).map(|key| (key, key)).collect();
        checksum_of(Mess(float, map, (0..50).map(|it| it.to_string()).collect()))
    };
    assert_eq!(mess(f32::NAN), mess(f32::from_bits(0xffc0_0123)));
    assert_ne!(mess(0.0), mess(-0.0));
}

#[test]
fn fields_that_take_turns_in_one_position_are_told_apart() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save)]
    struct Hands {
        #[serde(skip_serializing_if = "Option::is_none")]
        left: Option<u8>,
        #[serde(skip_serializing_if = "Option::is_none")]
        right: Option<u8>,
    }
    let sum = |left, right| checksum_of(Hands { left, right });
    assert_ne!(sum(Some(1), None), sum(None, Some(1)));
}

#[test]
fn a_diff_names_the_entity_the_component_and_the_field() -> Result {
    let mut world = World::new();
    let entity = world.spawn(health(5));
    let before = world.snapshot()?;
    world.insert(entity, health(4))?;
    let [difference] = &before.diff(&world.snapshot()?)?[..] else {
        panic!("not one difference")
    };
    assert_eq!(
        difference.subject,
        Subject::Component(entity, "Health".into())
    );
    let sentence = "the field `now` of `Health` of entity 1v1 is 5 and then 4";
    assert_eq!(difference.to_string(), sentence);
    Ok(())
}

#[test]
fn the_sync_test_finds_state_that_was_called_configuration() -> Result {
    #[derive(System)]
    #[system(config)]
    #[filter(all: &mut Health)]
    struct Liar(i32);
    impl Behavior for Liar {
        fn update(&mut self, cx: &mut Context<Self>) {
            self.0 += i32::from(cx.time.tick == 3);
            for health in cx.pools.all() {
                health.now = self.0;
            }
        }
    }
    let mut world = World::new();
    world.add_system(Liar(0))?;
    world.spawn(health(0));
    world.set_sync_test(true)?;
    ticks(&mut world, 2)?;
    error_naming(world.tick(), &["tick 3", "`now`", "Health", "1v1"]);
    Ok(())
}

#[test]
fn the_sync_test_names_a_view_system_that_changes_the_simulation() -> Result {
    for step in [
        Step::ProcessIn,
        Step::ProcessOut,
        Step::Transform,
        Step::Render,
    ] {
        let mut world = new_world();
        let entity = world.spawn(());
        let honest = move |world: &mut World| {
            world.queue_input(Press(1));
            world.insert(entity, Sound(1))
        };
        world.add_system(honest.in_step(step).named("honest").stateless())?;
        world.set_sync_test(true)?;
        world.update(0.05)?;
        world.insert(entity, Tag)?;
        world.update(0.05)?;

        let sparks = |world: &mut World| _ = world.spawn(Sound(0));
        world.add_system(sparks.in_step(step).named("sparks"))?;
        error_naming(world.update(0.05), &["`sparks` changed the simulation"]);
        world.set_sync_test(false)?;
        world.update(0.05)?;
    }
    Ok(())
}

#[test]
fn a_diff_names_a_negative_zero() -> Result {
    #[derive(Resource, Clone, Serialize, Deserialize)]
    #[resource(save)]
    struct Wind {
        speed: f32,
    }
    let with = |speed| {
        let mut world = World::new();
        world.insert_resource(Wind { speed });
        world.snapshot()
    };
    assert_eq!(
        with(-0.0)?.diff(&with(0.0)?)?[0].to_string(),
        "the field `speed` of the resource `Wind` is -0.0 and then 0.0",
    );
    assert_eq!(with((-0.0f32).max(0.0) + 0.0)?.diff(&with(0.0)?)?, []);
    Ok(())
}
