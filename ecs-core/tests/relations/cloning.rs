//! Cloning a group, and moving one to another world.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use ecs_core::prelude::*;
use ecs_core::{
    ComponentType, FieldDefinition, FieldType, HasParent, HasTarget, Ids, Key, MapEntities,
    Relation, Value,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Component, Clone, Debug, PartialEq)]
enum Memory {
    Blank,
    Of {
        seen: Vec<(Entity, f32)>,
        best: Option<Entity>,
        grudges: HashMap<Entity, u8>,
        friends: BTreeSet<Entity>,
    },
}

fn memory(inside: Entity, outside: Entity) -> Memory {
    Memory::Of {
        seen: vec![(outside, 0.5), (inside, 1.5)],
        best: Some(inside),
        grudges: [(inside, 1), (outside, 2)].into(),
        friends: [inside, outside].into(),
    }
}

#[derive(Relation, Clone, Debug, PartialEq)]
struct Met {
    through: Entity,
}

#[derive(Component)]
#[component(transient)]
struct Sprite(#[expect(dead_code, reason = "held for its count")] Arc<()>);

/// A dock with a ship that has two parts, and a rock.
fn harbour() -> (World, [Entity; 5], Arc<()>) {
    let (mut world, ids @ [dock, ship, left, right, rock]) = world_of();
    let sprites = Arc::new(());
    for (child, parent) in [(ship, dock), (right, ship), (left, ship)] {
        world.set_parent(child, parent).unwrap();
    }
    let parts = (Health(7), Key::new("ship"), Sprite(sprites.clone()));
    world.insert(ship, (memory(left, rock), parts)).unwrap();
    world.insert(left, Memory::Blank).unwrap();
    for (source, target) in [(right, left), (ship, rock), (ship, left), (rock, ship)] {
        link(&mut world, source, Met { through: right }, target);
    }
    link(&mut world, ship, Owns, rock);
    link(&mut world, rock, Near(1), ship);
    (world, ids, sprites)
}

#[test]
fn a_clone_maps_what_points_inside_and_keeps_what_points_outside() {
    let (mut world, [dock, ship, left, right, rock], sprites) = harbour();
    let ids = world
        .group([ship])
        .with_descendants()
        .spawn_clones()
        .unwrap();
    let [twin, new_left, new_right] = [ship, left, right].map(|it| ids[&it]);

    assert_eq!(world.get(twin), Some(&memory(new_left, rock)));
    assert_eq!(world.get(ship), Some(&memory(left, rock)));
    assert_eq!(
        (world.get(twin), world.get(new_left)),
        (Some(&Health(7)), Some(&Memory::Blank))
    );
    assert!(world.hierarchy().children(dock).eq([ship, twin]));
    assert!(world.hierarchy().children(twin).eq([new_right, new_left]));
    assert_eq!(targets::<Met>(&world, twin), [rock, new_left]);
    assert_eq!(sources::<Met>(&world, new_left), [new_right, twin]);
    assert_eq!(
        world.relations().get(twin, rock),
        Some(&Met { through: new_right })
    );
    assert_eq!(targets::<Met>(&world, rock), [ship]);
    assert_eq!(targets::<Near>(&world, rock), [ship, twin]);
    assert_eq!(matching::<HasTarget<Owns>>(&world), [ship]);
    assert_eq!(
        (world.keys().of(twin), Arc::strong_count(&sprites)),
        (None, 2)
    );

    let alone = world.group([ship, ship]).spawn_clones().unwrap();
    assert_eq!(
        (alone.len(), world.hierarchy().child_count(alone[&ship])),
        (1, 0)
    );
}

#[test]
fn another_world_gets_the_group_and_nothing_that_points_outside() {
    for moves in [false, true] {
        let (mut world, [dock, ship, left, right, rock], sprites) = harbour();
        let (mut other, _) = world_of::<9>();
        let mut group = world.group([ship, left]);
        let ids = match moves {
            true => group.move_to(&mut other),
            false => group.clone_to(&mut other),
        };
        let [twin, part] = [ship, left].map(|it| ids.as_ref().unwrap()[&it]);

        assert_eq!(other.get(twin), Some(&memory(part, Entity::DANGLING)));
        assert_eq!(matching::<HasParent>(&other), [part]);
        assert_eq!(matching::<HasTarget<Met>>(&other), [twin]);
        assert_eq!(
            other.relations().get::<Met>(twin, part).unwrap().through,
            Entity::DANGLING
        );
        assert_eq!(
            (other.keys().find("ship"), other.has::<Sprite>(twin)),
            (Some(twin), moves)
        );
        if moves {
            assert_eq!(matching::<Not<HasParent>>(&world), [dock, right, rock]);
            assert_eq!(
                (world.len(), matching::<HasTarget<Met>>(&world)),
                (3, vec![])
            );
        }
        assert_eq!(Arc::strong_count(&sprites), 2);
        drop((world, other));
        assert_eq!(Arc::strong_count(&sprites), 1);
    }
}

#[derive(System)]
#[filter(all: &mut Health, enter = enter, exit = exit)]
struct Border(Log);

impl Behavior for Border {}

impl Border {
    fn enter(&mut self, entity: Entity, cx: &mut Context<Self>) {
        let (all, owned) = (cx.pools.all(), cx.relations.targets::<Owns>(entity));
        self.0.push(format!(
            "{:?} of {} owns {owned:?}",
            all.get(entity).unwrap(),
            all.len()
        ));
    }

    fn exit(&mut self, entity: Entity, cx: &mut Context<Self>) {
        cx.pools.all().get_mut(entity).unwrap().0 -= 1;
    }
}

#[test]
fn hooks_run_on_both_sides_and_find_the_whole_group() {
    let (mut worlds, log) = ([World::new(), World::new()], Log::default());
    let [world, other] = &mut worlds;
    let [hero, pet] = [9, 5].map(|it| world.spawn(Health(it)));
    link(world, hero, Owns, pet);
    for world in [&mut *world, &mut *other] {
        world.add_system(Border(log.clone())).unwrap();
    }
    log.expect(&["Health(9) of 2 owns [2v1]", "Health(5) of 2 owns []"]);

    world
        .group([pet])
        .with_sources::<Owns>()
        .spawn_clones()
        .unwrap();
    log.expect(&["Health(5) of 4 owns []", "Health(9) of 4 owns [3v1]"]);
    world
        .group([hero])
        .with_targets::<Owns>()
        .move_to(other)
        .unwrap();
    log.expect(&["Health(8) of 2 owns [2v1]", "Health(4) of 2 owns []"]);
}

#[derive(Clone, Debug, PartialEq, MapEntities)]
struct Step<T>(T, &'static str);

#[derive(Component, Clone, Debug, PartialEq, MapEntities)]
struct Plan(Vec<Step<Entity>>, Box<Step<u8>>);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
struct Original(Entity);

impl MapEntities for Original {
    fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {}
}

#[test]
fn own_types_and_run_time_types_say_where_their_ids_are() {
    let (mut world, [a]) = world_of();
    let plan = |it| Plan(vec![Step(it, "go")], Step(1, "wait").into());
    let field = FieldDefinition::new("by", FieldType::Entity, None::<Entity>);
    let curse = ComponentType::define("Curse", [field]).unwrap();
    let curse = curse.make(Value::fields([("by", Some(a))])).unwrap();
    world.insert(a, (plan(a), Original(a), curse)).unwrap();

    let b = world.group([a]).spawn_clones().unwrap()[&a];
    assert_eq!(
        world.fetch::<(&Plan, &Original)>(b).unwrap(),
        (&plan(b), &Original(a))
    );
    assert_eq!(world.get_field(b, "Curse", "by").unwrap(), Some(b).into());
}

#[test]
fn what_would_go_wrong_is_refused_and_nothing_changes() {
    type Id = Entity;

    #[derive(Component)]
    struct Unique;

    #[derive(Component, Clone)]
    struct Shared(
        #[expect(dead_code, reason = "only stored")] Arc<[Id]>,
        Arc<[Entity]>,
    );

    #[derive(Component, Clone)]
    struct Aliased {
        #[expect(dead_code, reason = "only stored")]
        by: Id,
    }

    #[derive(Clone, Serialize, Deserialize)]
    struct Inner(Entity);

    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save)]
    struct Nested(Entity, Inner);

    let (mut world, mut other) = (World::new(), World::new());
    let (rock, ghost) = (world.spawn(Key::new("rock")), world.spawn(()));
    other.spawn(Key::new("rock"));
    let cases = [
        (
            world.spawn(Shared([].into(), [].into())),
            "the field `1` of the component `Shared`",
        ),
        (
            world.spawn(Aliased { by: rock }),
            "the field `by` of the component `Aliased`",
        ),
        (
            world.spawn(Nested(rock, Inner(rock))),
            "the component `Nested`",
        ),
    ];
    let unique = world.spawn(Unique);
    world.despawn(ghost).unwrap();
    for (entity, culprit) in cases {
        error_naming(
            world.group([entity]).spawn_clones(),
            &[culprit, "`MapEntities`"],
        );
        error_naming(
            world.group([unique, entity]).move_to(&mut other),
            &[culprit],
        );
    }
    error_naming(
        world.group([unique]).spawn_clones(),
        &["`Unique`", "`Clone`"],
    );
    error_naming(world.group([rock]).move_to(&mut other), &["\"rock\""]);
    error_naming(world.group([unique, ghost]).move_to(&mut other), &["2v1"]);
    assert_eq!((world.len(), other.len()), (5, 1));
    assert_eq!(world.group([unique]).move_to(&mut other).unwrap().len(), 1);
}

#[test]
fn a_panic_in_user_code_leaves_the_world_as_it_was() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save)]
    struct Fragile;

    impl MapEntities for Fragile {
        fn map_entities(&mut self, _: &mut dyn FnMut(Entity) -> Entity) {
            std::panic::resume_unwind(Box::new(()));
        }
    }

    let mut world = World::new();
    world.set_ids(Ids::ByKind);
    let vase = world.spawn((Health(1), Fragile));
    let before = world.checksum().unwrap();
    assert!(panics(|| world.group([vase]).spawn_clones()));
    assert_eq!(world.checksum().unwrap(), before);
}

#[test]
fn large_and_aligned_values_arrive_whole() {
    #[derive(Component, Clone, Debug, PartialEq)]
    #[repr(align(128))]
    struct Chunk([u16; 300], String);

    #[derive(Component, Clone)]
    #[repr(align(64))]
    struct Wide;

    let (mut world, mut other) = (World::new(), World::new());
    let chunk = |n: u16| Chunk([n; 300], n.to_string());
    let all = world.spawn_batch((0..200).map(|n| (chunk(n), Wide)));
    let some = world
        .group(all.iter().copied().step_by(7))
        .spawn_clones()
        .unwrap();
    world.group(some.into_values()).move_to(&mut other).unwrap();
    assert!(
        world
            .query::<&Chunk>()
            .iter()
            .cloned()
            .eq((0..200).map(chunk))
    );
    assert!(
        other
            .query::<&Chunk>()
            .when::<Wide>()
            .iter()
            .cloned()
            .eq((0..200).step_by(7).map(chunk))
    );
}

#[test]
fn indexes_follow_clones_and_moves_and_what_is_disabled_stays_so() {
    #[derive(Component, Clone, PartialEq, Eq, Hash)]
    #[component(index)]
    struct Side(u8);

    let on_side = |world: &World| Vec::from_iter(world.index::<Side>().get(Side(1)));
    let (mut here, mut there) = (World::new(), World::new());
    let (awake, native) = (here.spawn(Side(1)), there.spawn(Side(1)));
    let asleep = here.spawn((Side(1), ecs_core::Disabled));
    assert_eq!([on_side(&here), on_side(&there)], [[awake], [native]]);

    let clone = here.group([awake, asleep]).spawn_clones().unwrap()[&awake];
    assert_eq!(on_side(&here), [awake, clone]);
    let moved = here.group([awake, asleep]).move_to(&mut there).unwrap();
    assert_eq!(on_side(&here), [clone]);
    assert_eq!(on_side(&there), [native, moved[&awake]]);
    assert!(there.has::<ecs_core::Disabled>(moved[&asleep]));
}

#[test]
fn an_id_in_a_type_with_no_derive_is_found_or_feared() {
    #[derive(Clone, Debug)]
    enum Job {
        Rest,
        Haul(#[expect(dead_code, reason = "only stored")] Box<Entity>),
    }

    #[derive(Clone)]
    struct Sealed(#[expect(dead_code, reason = "only stored")] Entity);

    #[derive(Clone)]
    struct Small(#[expect(dead_code, reason = "only stored")] u32);

    #[derive(Component, Clone)]
    struct Jobs<const N: usize> {
        #[expect(dead_code, reason = "the audit must not count as a read")]
        queue: Vec<Job>,
        _more: [u8; N],
    }

    #[derive(Clone, MapEntities)]
    struct Step(Entity, Job);

    #[derive(Component, Clone, MapEntities)]
    struct Plan(Vec<Step>);

    #[derive(Component, Clone)]
    enum Secret {
        Wide { _inner: Sealed },
        Narrow { _inner: Small, _place: glam::Vec2 },
    }

    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save)]
    struct Cached {
        #[serde(skip)]
        _last: Option<Sealed>,
    }

    let (mut world, [rock]) = world_of();
    let haul = || Job::Haul(rock.into());
    let jobs = |job| Jobs {
        queue: vec![Job::Rest, job],
        _more: [0; 9],
    };
    let (_inner, _place) = (Small(1), glam::Vec2::ONE);
    let harmless = (
        jobs(Job::Rest),
        Plan(vec![Step(rock, Job::Rest)]),
        Secret::Narrow { _inner, _place },
    );
    let harmless = world.spawn(harmless);
    world.group([harmless]).spawn_clones().unwrap();

    let cases = [
        (
            world.spawn(jobs(haul())),
            ["field `queue` of the component `Jobs", "holds an id"],
        ),
        (
            world.spawn(Plan(vec![Step(rock, haul())])),
            ["`Step.1` of the component `Plan`", "holds an id"],
        ),
        (
            world.spawn(Secret::Wide {
                _inner: Sealed(rock),
            }),
            ["`_inner` of the component `Secret`", "`Debug`"],
        ),
        (
            world.spawn(Cached {
                _last: Some(Sealed(rock)),
            }),
            ["`_last` of the component `Cached`", "might hold"],
        ),
    ];
    for (entity, words) in cases {
        error_naming(world.group([rock, entity]).spawn_clones(), &words);
        error_naming(
            world.group([rock, entity]).move_to(&mut World::new()),
            &words,
        );
    }
}
