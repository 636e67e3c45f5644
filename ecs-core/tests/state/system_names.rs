//! A saved switch or state reaches its own system or none.

use std::marker::PhantomData;

use ecs_core::SystemConfig;

use crate::support::*;

fn weather(_: &mut World) {}
fn cheats(_: &mut World) {}
fn economy(_: &mut World) {}

macro_rules! plugins {
    ($($name:ident)*) => {$(
        mod $name {
            use super::*;

            #[derive(System, Clone, Serialize, Deserialize)]
            #[system(save)]
            pub struct Cleanup(pub u8);
            impl Behavior for Cleanup {}
        }
    )*};
}
plugins!(combat jobs menus);

mod moved {
    pub fn cheats(_: &mut super::World) {}
}

#[derive(System)]
struct Expire<T: Send + Sync + 'static>(PhantomData<T>);
impl<T: Send + Sync + 'static> Behavior for Expire<T> {}

fn world_of(systems: impl IntoIterator<Item = SystemConfig>) -> World {
    let mut world = World::new();
    for system in systems {
        world.add_system(system).unwrap();
    }
    world
}

/// Loads a save of `old` into `new`. Returns which systems are then on, and how many were skipped.
fn upgrade(old: &mut World, new: &mut World) -> (Vec<bool>, usize) {
    let [binary, text] = ENCODINGS.map(|encoding| {
        let loaded = new.load(&old.save(encoding).unwrap()).unwrap();
        let enabled = new.systems().map(|it| new.is_system_enabled(it.id()));
        (enabled.collect(), loaded.skipped.len())
    });
    assert_eq!(binary, text);
    text
}

#[test]
fn functions_are_found_wherever_they_stand() {
    let mut old = world_of([cheats.disabled(), economy.into_config()]);
    let mut new = world_of([
        weather.into_config(),
        economy.disabled(),
        cheats.into_config(),
    ]);
    assert_eq!(upgrade(&mut old, &mut new), (vec![true, true, false], 0));
    let mut new = world_of([economy.into_config(), moved::cheats.into_config()]);
    assert_eq!(upgrade(&mut old, &mut new), (vec![true, false], 0));
    let mut new = world_of([weather.into_config(), economy.into_config()]);
    assert_eq!(upgrade(&mut old, &mut new), (vec![true, true], 1));
}

#[test]
fn closures_are_matched_only_while_their_number_stays() {
    let build = |skip, is_on: bool| {
        let last = |_: &mut World| {};
        let last = if is_on {
            last.into_config()
        } else {
            last.disabled()
        };
        let others = [
            (|_: &mut World| {}).into_config(),
            (|_: &mut World| {}).into_config(),
        ];
        world_of(others.into_iter().skip(skip).chain([last]))
    };
    let mut old = build(1, false);
    assert_eq!(
        upgrade(&mut old, &mut build(1, true)),
        (vec![true, false], 0)
    );
    assert_eq!(upgrade(&mut old, &mut build(0, true)), (vec![true; 3], 2));
}

#[test]
fn namesakes_keep_their_own_switch_and_state() {
    let mut old = world_of([
        combat::Cleanup(1).disabled(),
        jobs::Cleanup(2).into_config(),
    ]);
    let mut new = world_of([
        menus::Cleanup(0).into_config(),
        jobs::Cleanup(0).into_config(),
        combat::Cleanup(0).into_config(),
    ]);
    assert_eq!(upgrade(&mut old, &mut new), (vec![true, true, false], 0));
    assert_eq!(new.system::<menus::Cleanup>().unwrap().0, 0);
    assert_eq!(new.system::<combat::Cleanup>().unwrap().0, 1);
    assert_eq!(new.system::<jobs::Cleanup>().unwrap().0, 2);

    let mut replaced = world_of([
        menus::Cleanup(0).into_config(),
        jobs::Cleanup(0).into_config(),
    ]);
    assert_eq!(upgrade(&mut old, &mut replaced), (vec![true, true], 1));
    let mut alone = world_of([jobs::Cleanup(7).disabled()]);
    assert_eq!(upgrade(&mut alone, &mut replaced), (vec![true, true], 1));
    assert_eq!(replaced.system::<menus::Cleanup>().unwrap().0, 0);
}

#[test]
fn instances_of_a_generic_system_are_told_apart() {
    let (heat, tag) = (
        || Expire::<Heat>(PhantomData),
        || Expire::<Tag>(PhantomData),
    );
    let mut old = world_of([heat().disabled()]);
    let mut new = world_of([tag().into_config(), heat().into_config()]);
    assert_eq!(upgrade(&mut old, &mut new), (vec![true, false], 0));
    let mut new = world_of([tag().into_config()]);
    assert_eq!(upgrade(&mut old, &mut new), (vec![true], 1));
}

#[test]
fn a_save_without_paths_is_matched_only_while_the_number_stays() -> Result {
    let text = text_of(&mut world_of([cheats.disabled(), economy.into_config()]));
    let without_path = |line: &str| match line.split_once(" @ ") {
        Some((label, _)) => format!("{label}\","),
        None => line.to_owned(),
    };
    let save = Save::from_bytes(String::from_iter(text.lines().map(without_path)));
    let mut same = world_of([cheats.into_config(), economy.into_config()]);
    assert_eq!(same.load(&save)?.skipped, []);
    assert!(!same.is_system_enabled(same.systems().next().unwrap().id()));

    let mut grown = world_of([
        weather.into_config(),
        cheats.into_config(),
        economy.into_config(),
    ]);
    assert_eq!(grown.load(&save)?.skipped.len(), 2);
    assert!(grown.systems().all(|it| grown.is_system_enabled(it.id())));
    Ok(())
}

#[test]
fn a_namesake_in_the_view_does_not_change_the_checksum() {
    let simulated = || jobs::Cleanup(1).into_config();
    let mut client = world_of([menus::Cleanup(0).in_step(Step::ProcessIn), simulated()]);
    assert_eq!(client.checksum(), world_of([simulated()]).checksum());
}
