//! Entities that are switched off.

use std::collections::BTreeSet;

use ecs_core::prelude::*;
use ecs_core::{Disabled, Encoding, MaybeDisabled, Result};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Component, Clone, Copy, Serialize, Deserialize)]
#[component(save)]
struct Fuel(u32);

#[derive(System, Default)]
#[system(transient)]
#[filter(on: &Fuel, enter = enter, exit = exit)]
#[filter(bare: Entity if !Fuel)]
struct Roll(BTreeSet<Entity>);

impl Behavior for Roll {}

impl Roll {
    fn enter(&mut self, entity: Entity, cx: &mut Context<Self>) {
        assert!(self.0.insert(entity) && cx.pools.on().contains(entity));
    }

    fn exit(&mut self, entity: Entity, cx: &mut Context<Self>) {
        assert!(self.0.remove(&entity) && cx.pools.on().get(entity).is_some());
    }
}

fn watched() -> Result<World> {
    let mut world = World::new();
    world.add_system(Roll::default().in_step(Step::Render))?;
    Ok(world)
}

/// Every way to ask agrees with what `has` says of each entity.
fn check(world: &mut World, entities: &[Entity]) -> Result {
    let fuelled = entities.iter().copied().filter(|&it| world.has::<Fuel>(it));
    let (off, on): (BTreeSet<_>, BTreeSet<_>) = fuelled.partition(|&it| world.has::<Disabled>(it));
    assert_eq!(world.system::<Roll>().unwrap().0, on);
    assert!(
        world
            .query::<Entity>()
            .when::<Fuel>()
            .iter()
            .eq(on.iter().copied())
    );
    assert!(
        world
            .query::<Entity>()
            .when::<(Fuel, Disabled)>()
            .iter()
            .eq(off.iter().copied())
    );
    assert!(world.find("Fuel")?.iter().eq(&on));
    assert_eq!(
        world.query::<(&Fuel, Option<&Disabled>)>().len(),
        on.len() + off.len()
    );
    assert_eq!(
        world.query::<&Fuel>().when::<MaybeDisabled>().len(),
        on.len() + off.len()
    );
    let mut rows = 0;
    world.query_mut::<&mut Fuel>()?.for_each(|_| rows += 1);
    let filter = world.systems().next().unwrap().filter("on").unwrap();
    assert_eq!([rows, filter.count()], [on.len(); 2]);
    for &entity in off.iter().take(2) {
        assert!(world.find("Fuel & ecs.Disabled")?.iter().eq(&off));
        assert_eq!(filter.explain(entity).reasons, ["it has `ecs.Disabled`"]);
        assert!(
            world.query::<&Fuel>().get(entity).is_none() && world.fetch::<&Fuel>(entity).is_ok()
        );
    }
    assert!(off.iter().all(|&it| world.get_mut::<Fuel>(it).is_some()));
    Ok(())
}

#[test]
fn filters_and_hooks_leave_out_just_the_disabled() -> Result {
    for (seed, ids) in under_both_ids(0..6) {
        let (mut world, mut rng) = (watched()?, Pcg32::seed_from_u64(seed));
        world.set_ids(ids);
        let mut entities = world.spawn_batch((0..150).map(Fuel));
        let mut kept = world.snapshot()?;
        for _ in 0..60 {
            let [a, b] = [(); 2].map(|()| entities[rng.next_u32() as usize % entities.len()]);
            match rng.next_u32() % 11 {
                0 => _ = world.insert(a, Disabled),
                1 => world.apply(|commands| commands.insert(a, (Disabled, Fuel(1)))),
                2 => entities.push(world.spawn((Fuel(2), Disabled))),
                3 => entities
                    .iter()
                    .step_by(2)
                    .for_each(|&it| _ = world.remove::<Disabled>(it)),
                4 => _ = world.set_parent(a, b),
                5 => _ = world.set_subtree_disabled(a, true),
                6 => world.apply(|commands| commands.set_subtree_disabled(a, false)),
                7 => _ = (world.despawn(a), world.remove::<Fuel>(b)),
                8 => kept = world.snapshot()?,
                9 => world.restore(&kept)?,
                _ => {
                    // This world has not heard of `Disabled` before.
                    let mut other = watched()?;
                    other.restore(&kept)?;
                    check(&mut other, &entities)?;
                    other.register::<Disabled>();
                    other.load(&world.save(Encoding::Binary)?)?;
                    check(&mut other, &entities)?;
                }
            }
            check(&mut world, &entities)?;
        }
    }
    Ok(())
}

#[test]
fn a_subtree_goes_off_and_on_together() -> Result {
    let mut world = watched()?;
    let fleet = world.spawn(Fuel(0));
    let ship = world.spawn((Fuel(1), ChildOf(fleet)));
    let boat = world.apply(|commands| {
        commands.set_subtree_disabled(ship, true);
        commands.spawn((Fuel(2), ChildOf(ship)))
    });
    assert_eq!(world.system::<Roll>().unwrap().0, [fleet].into());
    assert_eq!(
        (world.len(), world.hierarchy().parent(boat)),
        (3, Some(ship))
    );
    world.set_subtree_disabled(fleet, false)?;
    assert_eq!(
        world.system::<Roll>().unwrap().0,
        [fleet, ship, boat].into()
    );
    Ok(())
}

#[test]
fn they_stay_hidden_in_a_world_that_has_not_heard_of_the_tag() -> Result {
    let mut home = World::new();
    let entities = [home.spawn(Fuel(0)), home.spawn((Fuel(1), Disabled))];

    let mut other = watched()?;
    let clones = home.group(entities).clone_to(&mut other)?;
    check(&mut other, &entities.map(|it| clones[&it]))?;

    // The same id is retired here, so the entity can be revived.
    let mut other = watched()?;
    assert_eq!([other.spawn(Fuel(0)), other.spawn(())], entities);
    drop(other.despawn_reversibly(entities[1])?);
    let mut despawned = home.despawn_reversibly(entities[1])?;
    other.revive(&mut despawned)?;
    assert!(other.has::<Disabled>(entities[1]));
    check(&mut other, &entities)?;

    let mut other = watched()?;
    let sleeper = home.spawn((Fuel(2), Disabled));
    let moved = home.group([sleeper]).move_to(&mut other)?;
    check(&mut other, &[moved[&sleeper]])
}

#[test]
fn a_system_that_comes_later_hides_them_too() -> Result {
    let mut world = World::new();
    let entities = [
        world.spawn(Fuel(0)),
        world.spawn((Fuel(1), Disabled)),
        world.spawn(Disabled),
    ];
    world.add_system(Roll::default())?;
    assert_eq!(
        world
            .systems()
            .next()
            .unwrap()
            .filter("bare")
            .unwrap()
            .count(),
        0
    );
    check(&mut world, &entities)
}
