//! Shared bases, removals, named children and links, for components that are not reflected.

use std::ops::{Deref, DerefMut};

use ecs_aspects::{Aspect, Error, Layer, Link, Result, field};
use ecs_core::prelude::*;

#[derive(Clone, Debug, Default, PartialEq)]
struct Numbers {
    speed: u32,
    range: u32,
}

#[derive(Component, Clone, Debug, Default, PartialEq)]
struct Stats(Numbers);

impl Deref for Stats {
    type Target = Numbers;

    fn deref(&self) -> &Numbers {
        &self.0
    }
}

impl DerefMut for Stats {
    fn deref_mut(&mut self) -> &mut Numbers {
        &mut self.0
    }
}

#[derive(Component, Clone, Default)]
struct Target(Option<Entity>);

fn stats(speed: u32, range: u32) -> Stats {
    Stats(Numbers { speed, range })
}

fn unit() -> Result<Aspect> {
    let unit = Aspect::builder("unit").with_default::<Stats>().shared();
    unit.child_as("eye", |eye| eye.with_default::<Stats>())
        .build()
}

#[test]
fn a_shared_base_arrives_once_with_the_overrides_of_every_side() -> Result {
    let unit = unit()?;
    let flyer = (unit.extend("flyer").set(field!(Stats.speed), 9))
        .child_as("eye", |eye| eye.set(field!(Stats.speed), 1))
        .build()?;
    let archer = (unit
        .extend("archer")
        .set(field!(Stats.0.speed), 9)
        .set(field!(Stats.range), 7))
    .child_as("eye", |eye| eye.set(field!(Stats.range), 2))
    .build()?;
    for [first, second] in [[&flyer, &archer], [&archer, &flyer]] {
        let harpy = first
            .extend("harpy")
            .include(second)
            .include(&unit)
            .build()?;
        assert_eq!(harpy.get(), Some(&stats(9, 7)));
        assert_eq!(
            Vec::from_iter(harpy.children().map(Aspect::get)),
            [Some(&stats(1, 2))]
        );
    }
    Ok(())
}

#[test]
fn a_conflict_stands_until_the_outer_aspect_sets_the_field() -> Result {
    let unit = unit()?;
    let flyer = unit.extend("flyer").set(field!(Stats.speed), 9).build()?;
    for slow in [
        unit.extend("slow").set(field!(Stats.0.speed), 1),
        unit.extend("slow").set_with(field!(Stats.speed), || 9),
        unit.extend("slow").replace(stats(1, 0)),
    ] {
        let both = flyer.extend("both").include(&slow.build()?);
        let error = both
            .clone()
            .set(field!(Stats.range), 5)
            .build()
            .unwrap_err();
        assert!(
            matches!(&error, Error::Conflict { field, .. } if field.ends_with(".speed")),
            "{error}"
        );
        assert_eq!(
            both.set(field!(Stats.speed), 5).build()?.get(),
            Some(&stats(5, 0))
        );
    }
    Ok(())
}

#[test]
fn a_removal_holds_against_a_side_that_changes_nothing() -> Result {
    let unit = unit()?;
    let ghost = unit
        .extend("ghost")
        .remove::<Stats>()
        .remove_child("eye")
        .build()?;
    let both = unit.extend("both").include(&ghost).build()?;
    assert_eq!((both.has::<Stats>(), both.entity_count()), (false, 1));
    let reborn = unit
        .extend("reborn")
        .remove::<Stats>()
        .with(stats(1, 1))
        .build()?;
    assert_eq!(
        unit.extend("both").include(&reborn).build()?.get(),
        Some(&stats(1, 1))
    );

    let again = ghost.extend("again");
    assert!(matches!(
        again.clone().remove::<Stats>().build(),
        Err(Error::NotInherited { .. })
    ));
    assert!(matches!(
        again.remove_child("eye").build(),
        Err(Error::NotInherited { .. })
    ));
    Ok(())
}

#[test]
fn links_lead_up_and_down_in_each_instance() -> Result {
    let aiming = |link| {
        move |it: ecs_aspects::AspectBuilder| {
            it.with_default::<Target>().link(field!(Target.0), link)
        }
    };
    let tower = aiming(Link::this().child("b").child("c"))(Aspect::builder("tower"))
        .child_as("a", aiming(Link::parent().child("b")))
        .child_as("b", |b| {
            aiming(Link::root())(b).child_as("c", aiming(Link::ancestor(2).child("a")))
        });
    let mut world = World::new();
    for root in tower.clone().build()?.spawn_many(&mut world, 2)? {
        let [a, b, c] = Vec::from_iter(world.hierarchy().descendants(root))[..] else {
            unreachable!()
        };
        let targets = [root, a, b, c].map(|it| world.get::<Target>(it).unwrap().0);
        assert_eq!(targets, [c, b, root, a].map(Some));
    }
    let broken = tower.build()?.extend("broken").remove_child("a").build();
    assert!(matches!(broken, Err(Error::BrokenLink { .. })));
    Ok(())
}

#[test]
fn deref_does_not_make_two_fields_of_one() -> Result {
    let rolled = (Aspect::builder("rolled").with_default::<Stats>())
        .set_with(field!(Stats.speed), || unreachable!())
        .build()?;
    let fixed = rolled
        .extend("fixed")
        .set(field!(Stats.0.speed), 3)
        .build()?;
    assert_eq!(fixed.get(), Some(&stats(3, 0)));
    assert_eq!(
        fixed.origin(field!(Stats.speed)).unwrap().layer,
        Layer::Aspect("fixed")
    );

    let (mut world, instance) = (
        World::new(),
        rolled.instance().set(field!(Stats.0.speed), 4),
    );
    assert_eq!(
        instance.origin(field!(Stats.speed)).unwrap().layer,
        Layer::Spawn
    );
    let entity = instance.spawn(&mut world)?;
    assert_eq!(world.get(entity), Some(&stats(4, 0)));
    Ok(())
}
