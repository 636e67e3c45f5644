//! View entities: what they can do, and what is refused.

use ecs_core::prelude::*;
use ecs_core::{
    Disabled, Encoding, Error, HasChildren, HasParent, Inserter, Key, LinkTo, On, ParallelCommands,
    Peek, Query, Row, SourcesOf,
};

use crate::support::*;

#[derive(Component, Debug, PartialEq)]
#[component(track)]
struct Glow(u8);

#[test]
fn lookups_and_columns_work_as_for_any_entity() {
    let mut world = World::new();
    let (settler, spark) = (world.spawn(Health(1)), world.spawn_view(Health(2)));
    assert!(spark.is_view() && !settler.is_view() && !Entity::DANGLING.is_view());

    let [a, b] = world
        .fetch_many_mut::<&mut Health, 2>([settler, spark])
        .unwrap();
    std::mem::swap(a, b);
    world.set_field(spark, "Health", "0", 5).unwrap();
    assert_eq!(world.get_field(spark, "Health", "0").unwrap(), 5.into());
    assert_eq!(world.find("Health").unwrap(), [settler, spark]);
    assert_eq!(world.components_of(spark).unwrap().len(), 1);
    let peeks = world.query::<Peek<&Health>>().into_iter();
    assert!(peeks.map(|all| all.len()).eq([2, 2]));
    let mut pairs = Vec::new();
    (world.query::<Entity>()).each_pair(|a, b| pairs.push([a, b]));
    assert_eq!(pairs, [[settler, spark]]);

    world
        .insert_column(&[spark, settler], |row| Glow(row as u8))
        .unwrap();
    assert_eq!(world.take_changed::<Glow>(), [settler, spark]);
    let mut taken = Vec::new();
    world.remove_column(&[spark, settler], |_, glow: Glow| taken.push(glow.0));
    assert_eq!((taken, world.remove(spark)), (vec![0, 1], Some(Health(5))));

    world.clear();
    assert!(world.is_empty());
    assert_ne!(world.spawn_view(()), spark);
}

#[test]
fn only_other_steps_see_changes_conditions_and_events() {
    let (mut world, log) = (World::new(), Log::default());
    for step in [Step::Process, Step::Render] {
        let (first, second) = (log.clone(), log.clone());
        let changes = move |changed: Query<&Glow, Changed<Glow>>| {
            first.push(format!("{step:?} {:?}", Vec::from_iter(changed)));
        };
        let listen = move |_: On<u8>, _: Row<&Glow>| second.push(format!("{step:?} heard"));
        let any_glow = |all: Query<&Glow>| !all.is_empty();
        (world.add_system(
            changes
                .in_step(step)
                .run_if(any_glow)
                .named(&format!("a{step:?}")),
        ))
        .unwrap();
        (world.add_system(listen.in_step(step).named(&format!("b{step:?}")))).unwrap();
    }
    let sparks = [1, 2].map(|it| world.spawn_view(Glow(it)));
    world.update(1.0 / 60.0).unwrap();
    log.expect(&["Render [Glow(1), Glow(2)]"]);

    world.get_mut::<Glow>(sparks[1]).unwrap().0 = 3;
    world.spawn(Glow(0));
    world.update(1.0 / 60.0).unwrap();
    world.emit_to(sparks[0], 0u8).unwrap();
    log.expect(&[
        "Process [Glow(0)]",
        "Render [Glow(0), Glow(3)]",
        "Render heard",
    ]);
}

#[test]
fn links_lead_into_the_simulation_and_not_back() {
    let (mut world, [town, settler]) = world_of();
    world.set_parent(settler, town).unwrap();
    link(&mut world, settler, Likes(1), town);
    let label = world.spawn_view((ChildOf(settler), LinkTo(Likes(2), settler)));
    let shadow = world.spawn_view((ChildOf(label), LinkTo(Likes(3), label)));

    assert!(
        world
            .hierarchy()
            .ancestors(shadow)
            .eq([label, settler, town])
    );
    assert!(world.hierarchy().descendants(town).eq([settler]));
    assert!(
        world
            .relations()
            .walk_targets::<Likes>(shadow)
            .eq([label, settler, town])
    );
    assert!(world.relations().walk_sources::<Likes>(town).eq([settler]));
    assert!(
        world
            .query::<Entity>()
            .linked_to::<Likes>(settler)
            .eq([label])
    );
    assert_eq!(matching::<HasChildren>(&world), [town, label]);
    assert_eq!(matching::<HasParent>(&world), [settler, label, shadow]);
    assert!(
        world
            .query::<SourcesOf<Likes>>()
            .into_iter()
            .flatten()
            .eq([settler, shadow])
    );
    let mut parents = Vec::new();
    (world.query::<Entity>()).each_parents_first(|_, parent| parents.extend(parent));
    assert_eq!(parents, [town, settler, label]);

    world.set_subtree_disabled(town, true).unwrap();
    assert_eq!(matching::<Disabled>(&world), [town, settler, label, shadow]);
    let mut despawned = world.despawn_reversibly(town).unwrap();
    assert!(world.is_empty());
    world.revive(&mut despawned).unwrap();
    assert_eq!(matching::<Disabled>(&world), [town, settler]);
}

#[test]
fn an_exit_hook_still_finds_the_parent_that_a_restore_takes_away() {
    #[derive(System)]
    #[system(step = Render, transient)]
    #[filter(labels: Entity if Glow, exit = went)]
    struct Labels(Log);

    impl Behavior for Labels {}

    impl Labels {
        fn went(&mut self, label: Entity, cx: &mut Context<Self>) {
            let parent = cx.hierarchy.parent(label).unwrap();
            self.0.push(format!("{:?}", cx.pools.get::<Health>(parent)));
        }
    }

    let (mut world, log) = (World::new(), Log::default());
    world.add_system(Labels(log.clone())).unwrap();
    let before = world.snapshot().unwrap();
    let settler = world.spawn(Health(4));
    world.spawn_view((Glow(0), ChildOf(settler)));
    world.restore(&before).unwrap();
    log.expect(&["Some(Health(4))"]);
}

#[test]
fn bundles_and_parallel_systems_spawn_them() {
    struct Burst;

    impl Bundle for Burst {
        fn insert_into(self, entity: &mut Inserter) {
            entity.spawn(ChildOf(entity.entity()));
        }
    }

    let mut world = World::new();
    let emit = |mut commands: ParallelCommands| _ = commands.spawn_view(Burst);
    (world.add_system(emit.in_step(Step::Render).parallel())).unwrap();
    world.update(0.0).unwrap();
    assert_eq!(
        (world.len(), world.snapshot().unwrap().entity_count()),
        (2, 0)
    );
}

#[test]
fn the_simulation_can_neither_spawn_nor_fetch_one() {
    fn spawn(mut commands: Commands) {
        assert_eq!(commands.spawn_view(()), Entity::DANGLING);
    }

    let mut world = World::new();
    let spawner = world.add_system(spawn).unwrap();
    error_naming(world.tick(), &["spawn`", "`Process`", "view entity"]);
    world.remove_system(spawner).unwrap();

    let spark = world.spawn_view(Glow(0));
    (world.add_system(move |world: &mut World| world.fetch::<&Glow>(spark).map(drop))).unwrap();
    error_naming(world.tick(), &["4096000000v1", "view entity", "`Process`"]);
}

#[test]
fn ties_that_the_simulation_would_notice_are_refused() {
    let (mut world, [town, settler]) = world_of();
    world.set_parent(settler, town).unwrap();
    let label = world.spawn_view(());
    let refusals = [
        (world.set_parent(settler, label), "parent"),
        (world.move_before(label, settler), "set_parent"),
        (world.set_key(label, Key::new("sign")).map(drop), "`sign`"),
        (
            world.relations_mut().link(settler, Likes(0), label),
            "around",
        ),
        (
            world.relations_mut().link(label, Near(0), settler),
            "symmetric",
        ),
        (
            world.relations_mut().link(label, Owns, settler),
            "despawn_targets",
        ),
        (world.group([label]).spawn_clones().map(drop), "cloned"),
        (
            world.group([label]).move_to(&mut World::new()).map(drop),
            "moved",
        ),
        (world.save_subtree(label, Encoding::Text).map(drop), "saved"),
        (world.despawn_reversibly(label).map(drop), "`despawn`"),
    ];
    for (outcome, word) in refusals {
        let error = error_naming(outcome, &["4096000000v1", "view entity", word]);
        assert!(matches!(error, Error::ViewEntity { .. }));
    }
    assert_eq!(world.len(), 3);
}

#[test]
fn a_view_id_in_the_simulation_is_noticed() {
    #[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
    #[component(save)]
    struct Watches(Vec<Entity>);

    let mut world = World::new();
    let spark = world.spawn_view(());
    world.insert(spark, Watches(vec![spark])).unwrap();
    world.checksum().unwrap();

    world.spawn(Watches(vec![spark]));
    let words = ["Watches", "4096000000v1", "view entity", "transient"];
    error_naming(world.checksum(), &words);
    error_naming(world.save(Encoding::Binary), &words);
    error_naming(world.save(Encoding::Text), &words);
}

#[test]
fn a_restore_drops_the_factories_of_the_simulation_beside_those_of_the_view() {
    struct Made(i32, Log);
    impl Bundle for Made {
        fn insert_into(self, entity: &mut Inserter<'_>) {
            entity.insert_with(move |_| {
                self.1.push(format!("made {}", self.0));
                Ok(Health(self.0))
            });
        }
    }

    #[derive(System)]
    #[system(step = Render, transient)]
    #[filter(gone: Entity if Health, exit = queue_both)]
    struct Mourner([Entity; 2], Log);

    impl Mourner {
        fn queue_both(&mut self, _: Entity, cx: &mut Context<Self>) {
            cx.commands.insert(self.0[0], Made(1, self.1.clone()));
            cx.commands.insert(self.0[1], Made(2, self.1.clone()));
        }
    }

    impl Behavior for Mourner {
        fn on_restored(&mut self, cx: &mut Context<Self>) {
            cx.commands.insert(self.0[0], Made(3, self.1.clone()));
        }
    }

    let ((mut world, [settler]), log) = (world_of(), Log::default());
    let spark = world.spawn_view(());
    (world.add_system(Mourner([settler, spark], log.clone()))).unwrap();
    world.update(1.0 / 60.0).unwrap();
    let snapshot = world.snapshot().unwrap();
    world.spawn(Health(9));
    world.restore(&snapshot).unwrap();
    log.expect(&["made 2", "made 3"]);
    assert_eq!(world.get(settler), Some(&Health(3)));
    assert_eq!(world.get(spark), Some(&Health(2)));
}
