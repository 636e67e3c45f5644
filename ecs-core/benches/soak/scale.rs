//! 1,000,000 entities, 1,000 component types and 500 systems in one world.

use ecs_core::prelude::*;
use ecs_core::{Result, SystemId};

use crate::heap::bytes_in_use;

const ENTITIES: usize = 1_000_000;
const TYPES: usize = 1000;
const SYSTEMS: usize = 500;
const TICKS: u64 = 10;

/// Each entity has one. It starts as the entity's row.
#[derive(Component, Clone)]
#[component(copy, name = "Cell<{GROUP},{MEMBER}>")]
struct Cell<const GROUP: usize, const MEMBER: usize>(u64);

#[derive(Component, Clone)]
#[component(copy)]
struct Visits(u64);

#[derive(Resource, Clone, Default)]
#[resource(copy)]
struct Members(usize);

/// Works on the first type of a group.
#[derive(System)]
#[filter(cells: (&mut Cell<GROUP, 0>, &mut Visits), enter = enter, exit = exit)]
#[resource(members: &mut Members)]
struct Visit<const GROUP: usize>;

impl<const GROUP: usize> Behavior for Visit<GROUP> {
    fn update(&mut self, cx: &mut Context<Self>) {
        for (cell, visits) in cx.pools.cells() {
            cell.0 += 1;
            visits.0 += 1;
        }
    }
}

impl<const GROUP: usize> Visit<GROUP> {
    fn enter(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res.members.0 += 1;
    }

    fn exit(&mut self, _: Entity, cx: &mut Context<Self>) {
        cx.res.members.0 -= 1;
    }
}

/// One `Cell` type, erased.
struct Kind {
    insert: fn(&mut World, Entity, u64),
    get: fn(&World, Entity) -> Option<u64>,
}

impl Kind {
    const fn of<const GROUP: usize, const MEMBER: usize>() -> Self {
        Self {
            insert: |world, entity, value| {
                world
                    .commands()
                    .insert(entity, Cell::<GROUP, MEMBER>(value));
            },
            get: |world, entity| Some(world.get::<Cell<GROUP, MEMBER>>(entity)?.0),
        }
    }
}

struct Group {
    kinds: [Kind; 20],
    add_system: fn(&mut World, &str) -> Result<SystemId>,
}

impl Group {
    const fn of<const GROUP: usize>() -> Self {
        macro_rules! kinds {
            ($($member:literal)*) => { [$(Kind::of::<GROUP, $member>()),*] };
        }
        Self {
            kinds: kinds!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19),
            add_system: |world, name| world.add_system(Visit::<GROUP>.named(name)),
        }
    }
}

macro_rules! groups {
    ($($group:literal)*) => { [$(Group::of::<$group>()),*] };
}

static GROUPS: [Group; 50] = groups!(
    0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24
    25 26 27 28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49
);

const SYSTEMS_PER_GROUP: usize = SYSTEMS / GROUPS.len();

/// Which of the types a row has.
type Spread = fn(usize) -> usize;

/// The row's type, and how many systems visit it.
fn kind_of(row: usize, spread: Spread) -> (&'static Kind, usize) {
    let (group, member) = (spread(row) % GROUPS.len(), spread(row) / GROUPS.len());
    let systems = if member == 0 { SYSTEMS_PER_GROUP } else { 0 };
    (&GROUPS[group].kinds[member], systems)
}

/// The world has exactly these rows, as so many ticks leave them.
fn check(world: &World, rows: &[(usize, Entity)], spread: Spread, ticks: u64) {
    let mut members = 0;
    for &(row, entity) in rows {
        let (kind, systems) = kind_of(row, spread);
        let visits = ticks * systems as u64;
        assert_eq!((kind.get)(world, entity), Some(row as u64 + visits));
        assert_eq!(world.get::<Visits>(entity).map(|it| it.0), Some(visits));
        members += systems;
    }
    let stored: usize = world.components().iter().map(|it| it.count()).sum();
    assert_eq!((world.len(), stored), (rows.len(), 2 * rows.len()));
    assert_eq!(world.resource::<Members>().map(|it| it.0), Some(members));
}

fn run_with(label: &str, spread: Spread) -> Result {
    let before = bytes_in_use();
    let mut world = World::new();
    world.insert_resource(Members::default());
    for number in 0..SYSTEMS {
        (GROUPS[number % GROUPS.len()].add_system)(&mut world, &format!("visit {number}"))?;
    }
    let entities = world.spawn_columns(ENTITIES, |columns| columns.insert(|_| Visits(0)));
    for (row, &entity) in entities.iter().enumerate() {
        (kind_of(row, spread).0.insert)(&mut world, entity, row as u64);
    }
    world.flush()?;
    assert_eq!(world.components().len(), TYPES + 1);
    let built = bytes_in_use() - before - size_of_val(&*entities);
    world.shrink_to_fit();
    let shrunk = bytes_in_use() - before - size_of_val(&*entities);

    let rows = Vec::from_iter(entities.into_iter().enumerate());
    let start = world.snapshot()?;
    (0..TICKS).try_for_each(|_| world.tick())?;
    check(&world, &rows, spread, TICKS);

    let (doomed, spared): (Vec<_>, Vec<_>) = rows.iter().partition(|(row, _)| row % 3 == 0);
    world.apply(|commands| {
        doomed
            .iter()
            .for_each(|&(_, entity)| commands.despawn(entity))
    });
    world.tick()?;
    check(&world, &spared, spread, TICKS + 1);

    world.restore(&start)?;
    world.tick()?;
    check(&world, &rows, spread, 1);
    world.clear();
    check(&world, &[], spread, 0);

    let [built, shrunk] = [built, shrunk].map(|bytes| bytes >> 20);
    println!("  types {label}: {built} MiB, and {shrunk} MiB after `shrink_to_fit`");
    Ok(())
}

pub fn run() -> Result {
    println!("{ENTITIES} entities, {TYPES} component types, {SYSTEMS} systems");
    run_with("in blocks", |row| row / (ENTITIES / TYPES))?;
    // The worst case for memory: every set needs every page.
    run_with("interleaved", |row| row % TYPES)
}
