//! Child aspects.

use ecs_aspects::{Aspect, Error, field};
use ecs_core::prelude::*;

use crate::support::*;

#[derive(Component, Clone)]
struct Label(&'static str);

fn labelled(label: &'static str) -> ecs_aspects::AspectBuilder {
    Aspect::builder(label).with(Label(label))
}

fn leaf(label: &'static str) -> Aspect {
    labelled(label).build().unwrap()
}

/// Draws a tree as `parent(child child)`.
fn tree(world: &World, entity: Entity) -> String {
    let label = world.get::<Label>(entity).map_or("?", |label| label.0);
    let children = world.hierarchy().children(entity);
    let children: Vec<_> = children.map(|child| tree(world, child)).collect();
    match children.is_empty() {
        true => label.into(),
        false => format!("{label}({})", children.join(" ")),
    }
}

/// `boss(flag left(barrel) right(barrel) core)`, whose turrets come from an include.
fn boss() -> Aspect {
    let turret = labelled("turret").child(&leaf("barrel")).build().unwrap();
    let armed = Aspect::builder("armed")
        .child_with(&turret, |left| left.set(field!(Label.0), "left"))
        .child_with(&turret, |right| right.replace(Label("right")))
        .build()
        .unwrap();
    let boss = labelled("boss")
        .child(&leaf("flag"))
        .include(&armed)
        .child(&leaf("core"));
    boss.build().unwrap()
}

#[test]
fn children_are_ordered_inherited_and_overridden() {
    let elite = boss()
        .extend("elite")
        .set(field!(Label.0), "elite")
        .build()
        .unwrap();
    let children = ["flag", "armed/turret", "armed/turret", "core"];
    assert!(elite.children().map(Aspect::name).eq(children));
    assert_eq!(elite.entity_count(), 7);

    for way in WAYS {
        let mut world = World::new();
        for root in through!(way, world, |target| elite.spawn_many(target, 2)).unwrap() {
            assert_eq!(
                tree(&world, root),
                "elite(flag left(barrel) right(barrel) core)"
            );
            world.despawn(root).unwrap();
        }
        assert!(world.is_empty());
    }
}

#[test]
fn a_spawn_overrides_only_the_root_and_joins_the_children_of_its_aspects() {
    let escorted = Aspect::builder("escorted")
        .child(&leaf("escort"))
        .build()
        .unwrap();
    let (mut world, boss) = (World::new(), boss());
    let instance = escorted.instance().include(&boss).replace(Label("mine"));
    let root = instance.spawn(&mut world).unwrap();
    assert_eq!(
        tree(&world, root),
        "mine(escort flag left(barrel) right(barrel) core)"
    );
}

#[test]
fn adding_appends_children_and_removing_keeps_them() {
    let winged = flying()
        .extend("winged")
        .child(&leaf("wing"))
        .build()
        .unwrap();
    let tail = leaf("tail");
    for way in WAYS {
        let mut world = World::new();
        let bird = world.spawn(Label("bird"));
        through!(way, world, |target| {
            tail.spawn_under(target, bird).unwrap();
            winged.add_to(target, bird).unwrap();
            winged.add_to(target, bird).unwrap_err();
        });
        assert_eq!(tree(&world, bird), "bird(tail wing)");

        through!(way, world, |target| winged.remove_from(target, bird)).unwrap();
        assert_eq!(tree(&world, bird), "bird(tail wing)");

        world.despawn(bird).unwrap();
        let orphan = through!(way, world, |target| tail
            .instance()
            .spawn_under(target, bird));
        assert!(matches!(orphan, Err(Error::NoSuchEntity { .. })) && world.is_empty());
    }
}

#[derive(System, Default)]
#[filter(labels: &Label, enter = enter)]
struct Census(Vec<String>);

impl Behavior for Census {}

impl Census {
    fn enter(&mut self, entity: Entity, cx: &mut Context<Self>) {
        let label = |entity| cx.pools.get::<Label>(entity).unwrap().0;
        let parent = cx.hierarchy.parent(entity).map_or("nothing", label);
        let children = cx.hierarchy.children(entity).count();
        self.0
            .push(format!("{} in {parent} with {children}", label(entity)));
    }
}

#[test]
fn enter_hooks_see_the_whole_tree() {
    for way in WAYS {
        let (mut world, boss) = (World::new(), boss());
        world.add_system(Census::default()).unwrap();
        let level = world.spawn(Label("level"));
        through!(way, world, |target| boss
            .instance()
            .spawn_under(target, level))
        .unwrap();
        assert_eq!(
            world.system::<Census>().unwrap().0[1..],
            [
                "boss in level with 4",
                "flag in boss with 0",
                "left in boss with 1",
                "barrel in left with 0",
                "right in boss with 1",
                "barrel in right with 0",
                "core in boss with 0",
            ]
        );
    }
}

#[test]
fn factories_run_parents_first_and_need_their_resource_up_front() {
    let numbered = Aspect::builder("numbered").with_factory(|dice: &mut Dice| Serial(dice.roll()));
    let numbered = numbered.build().unwrap();
    let pair = numbered.extend("pair").child(&numbered).build().unwrap();
    let holder = Aspect::builder("holder")
        .child(&pair)
        .child(&numbered)
        .build()
        .unwrap();
    let outer = holder.extend("outer").build().unwrap();
    for way in WAYS {
        let mut world = World::new();
        let refused = through!(way, world, |target| outer.spawn(target));
        assert!(matches!(refused, Err(Error::MissingResource { aspect, .. }) if aspect == "pair"));
        assert!(world.is_empty());

        world.insert_resource(Dice::default());
        let root = through!(way, world, |target| outer.spawn(target)).unwrap();
        let below = world.hierarchy().descendants(root);
        assert!(
            below
                .map(|it| world.get::<Serial>(it).unwrap().0)
                .eq([1, 2, 3])
        );
    }
}

#[test]
fn a_mistake_in_a_child_fails_the_parent() {
    let ship = Aspect::builder("ship").child_with(&leaf("gun"), |gun| gun.replace(Wings));
    assert_eq!(
        ship.build().unwrap_err().to_string(),
        "aspect `ship/gun` has no `Wings` to override; add one with `with`"
    );
}

#[test]
fn doubling_is_refused_at_the_limit() {
    let error = (0..64).try_fold(flying(), |half, _| {
        Aspect::builder("bomb").child(&half).child(&half).build()
    });
    assert_eq!(
        error.unwrap_err().to_string(),
        "aspect `bomb` expands to 131071 entities, and the limit is 100000; give it fewer \
         children, and spawn the rest with `spawn_under`"
    );
}

#[test]
fn the_deepest_and_the_widest_tree_need_no_stack() {
    on_small_stack(|| {
        let (mut deep, mut wide, leaf) = (flying(), flying(), flying());
        for _ in 1..Aspect::MAX_ENTITIES {
            deep = leaf.extend("deep").child(&deep).build().unwrap();
            wide = wide.extend("wide").child(&leaf).build().unwrap();
        }
        let one_more = wide.extend("wider").child(&leaf).build();
        assert!(matches!(
            one_more,
            Err(Error::TooManyEntities {
                entities: 100_001,
                ..
            })
        ));

        for (aspect, way, children) in [(deep, Way::World, 1), (wide, Way::Commands, 99_999)] {
            let mut world = World::new();
            let root = through!(way, world, |target| aspect.spawn(target)).unwrap();
            assert_eq!(world.hierarchy().children(root).count(), children);
            assert_eq!(world.hierarchy().descendants(root).count(), 99_999);
            assert_eq!(world.query::<&Wings>().len(), 100_000);
        }
    });
}
