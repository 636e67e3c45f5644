//! Nothing is left out silently.

use std::fmt::Debug;

use ecs_core::{Element, StableName};

use crate::support::*;

#[derive(Component)]
struct Silent;

#[derive(Resource)]
struct Mute;

#[derive(System)]
struct Secretive(#[expect(dead_code, reason = "it only has to be there")] u32);

impl Behavior for Secretive {}

#[derive(Element)]
struct Grain;

#[test]
fn everything_that_has_not_said_is_named_at_once() -> Result {
    let mut world = new_world();
    let earlier = Kept::WAYS.map(|way| Kept::take(&mut world, way).unwrap());
    let entity = world.spawn(Silent);
    world.insert_resource(Mute);
    world.add_system(Secretive(1))?;
    world.create_buffer(vec![Grain]);
    let shared = std::sync::Arc::new(1);
    world.add_system((move |_: &mut World| assert_eq!(*shared, 1)).named("captor"))?;

    let names = ["Silent", "Mute", "Secretive", "Grain", "captor"];
    for way in Kept::WAYS {
        error_naming(Kept::take(&mut world, way), &names);
    }
    for kept in earlier {
        error_naming(kept.put_into(&mut world), &names);
    }
    error_naming(world.checksum(), &["#[element(save)]", "stateless"]);
    error_naming(world.keep_history(10, 1), &names);
    assert!(world.has::<Silent>(entity));
    world.tick()
}

#[test]
fn what_holds_no_state_need_not_say() -> Result {
    #[derive(System)]
    #[system(config)]
    struct Tuned(u32);
    impl Behavior for Tuned {}

    let (mut world, _) = watched_world(Step::Process);
    world.register::<Silent>();
    world.insert_local(std::rc::Rc::new(1))?;
    world.add_system(Tuned(1))?;
    world.add_system(|_: &mut World| {})?;
    let limit = 5;
    world.add_system((move |world: &mut World| assert!(world.len() < limit)).stateless())?;
    for way in Kept::WAYS {
        let kept = Kept::take(&mut world, way)?;
        world.system_mut::<Tuned>().unwrap().0 += 1;
        kept.put_into(&mut world)?;
    }
    assert_eq!(world.system::<Tuned>().unwrap().0, 4);
    assert_eq!(**world.local::<std::rc::Rc<i32>>()?, 1);
    Ok(())
}

#[test]
fn a_copied_type_is_in_snapshots_and_is_refused_by_saves() -> Result {
    #[derive(Component, Clone, Debug, PartialEq)]
    #[component(copy)]
    struct Route(u8);
    #[derive(Input, Clone)]
    struct Click;

    let mut world = new_world();
    let entity = world.spawn(Route(1));
    let snapshot = world.snapshot()?;
    world.remove::<Route>(entity);
    world.restore(&snapshot)?;
    assert_eq!(world.get(entity), Some(&Route(1)));
    error_naming(world.checksum(), &["Route", "#[component(save)]"]);
    for encoding in ENCODINGS {
        error_naming(world.save(encoding), &["Route"]);
        error_naming(world.save_subtree(entity, encoding), &["Route"]);
    }
    world.despawn(entity)?;
    world.queue_input(Click);
    world.snapshot()?;
    error_naming(world.save(Encoding::Binary), &["Click", "#[input(save)]"]);
    Ok(())
}

#[test]
fn a_world_that_lacks_a_stateful_system_refuses_and_stays() -> Result {
    let mut source = new_world();
    source.add_system(Keypad::default())?;
    for way in Kept::WAYS {
        let mut world = new_world();
        let entity = world.spawn(health(1));
        let kept = Kept::take(&mut source, way)?;
        error_naming(kept.put_into(&mut world), &["Keypad"]);
        assert_eq!(world.get(entity), Some(&health(1)));
    }
    Ok(())
}

#[derive(Component, Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, name = "Slot<{T}>")]
#[resource(save, name = "Slot<{T}>")]
struct Slot<T = u8, const N: usize = 1>(Vec<T>)
where
    T: Debug + StableName;

#[derive(System, Clone, Serialize, Deserialize)]
#[system(save)]
struct Keeper<T>(T)
where
    T: Debug + Send + 'static;

impl<T> Behavior for Keeper<T>
where
    T: Debug + Send + 'static,
    Self: ecs_core::System,
{
}

#[test]
fn generic_types_are_kept() -> Result {
    let setup = || -> Result<World> {
        let mut world = World::new();
        world.register::<(Slot, Slot<String>)>();
        world.register_resource::<Slot<f32>>();
        world.add_system(Keeper(0u8))?;
        world.add_system(Keeper('a'))?;
        Ok(world)
    };
    let mut source = setup()?;
    let entity = source.spawn((Slot::<u8>(vec![1]), Slot::<String>(vec!["two".into()])));
    source.insert_resource(Slot::<f32>(vec![3.0]));
    source.system_mut::<Keeper<char>>().unwrap().0 = 'z';
    for way in Kept::WAYS {
        let mut world = setup()?;
        Kept::take(&mut source, way)?.put_into(&mut world)?;
        assert_eq!(world.get::<Slot>(entity).unwrap().0, [1]);
        assert_eq!(world.get::<Slot<String>>(entity).unwrap().0, ["two"]);
        assert_eq!(world.resource::<Slot<f32>>().unwrap().0, [3.0]);
        assert_eq!(world.system::<Keeper<char>>().unwrap().0, 'z');
    }
    Ok(())
}

#[test]
fn two_types_of_one_name_cannot_be_saved() {
    let mut world = World::new();
    world.spawn((Slot::<u8, 1>(vec![]), Slot::<u8, 2>(vec![])));
    error_naming(world.save(Encoding::Binary), &["more than one", "Slot<u8>"]);
}

#[test]
fn a_component_written_by_hand_has_not_said() {
    struct Manual;
    impl Component for Manual {
        type Tracking = ecs_core::Untracked;

        fn name() -> std::borrow::Cow<'static, str> {
            "Manual".into()
        }
    }
    let mut world = World::new();
    world.spawn(Manual);
    error_naming(world.snapshot(), &["Manual"]);
}

#[test]
fn input_is_told_the_one_option_that_helps() {
    #[derive(ecs_core::Input, Clone)]
    struct Poke;

    let mut world = World::new();
    world.queue_input(Poke);
    let message = world
        .save(ecs_core::Encoding::Binary)
        .unwrap_err()
        .to_string();
    assert!(message.ends_with("mark it `#[input(save)]`"), "{message}");
}
