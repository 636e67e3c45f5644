//! What a new world can load without being told of it.

use ecs_core::{Component, ComponentType, Disabled, Encoding, Result, World};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, requires(Idle))]
struct Machine;

type Status = (Idle, Working);

#[derive(Component, Clone, Default, Serialize, Deserialize)]
#[component(save, exclusive = Status)]
struct Idle;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, exclusive = Status)]
struct Working;

#[test]
fn a_type_makes_known_what_it_requires_and_what_can_replace_that() -> Result {
    let mut world = World::new();
    let (idle, busy) = (world.spawn(Machine), world.spawn((Machine, Working)));
    let save = world.save(Encoding::Binary)?;

    let (mut by_type, mut by_value) = (World::new(), World::new());
    by_type.register::<Machine>();
    by_value.register_type(&ComponentType::of::<Machine>())?;
    for mut new in [by_type, by_value] {
        new.load(&save)?;
        assert!(new.has::<Idle>(idle) && new.has::<Working>(busy));
    }
    Ok(())
}

#[test]
fn disabled_entities_load_and_merge_into_any_world() -> Result {
    let mut world = World::new();
    let (asleep, _awake) = (world.spawn((Idle, Disabled)), world.spawn(Idle));
    let save = world.save(Encoding::Text)?;

    let (mut loaded, mut merged) = (World::new(), World::new());
    loaded.register::<Idle>();
    loaded.load(&save)?;
    merged.register::<Idle>();
    let twin = merged.merge(&save)?.ids[&asleep];
    assert!(loaded.has::<Disabled>(asleep) && merged.has::<Disabled>(twin));
    assert_eq!([loaded, merged].map(|it| it.query::<&Idle>().len()), [1, 1]);
    Ok(())
}
