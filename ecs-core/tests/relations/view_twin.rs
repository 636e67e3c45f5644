//! Random play in two worlds, of which only one has a view. Their simulations must not differ, and the view
//! entities must agree with a plain model.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use ecs_core::prelude::*;
use ecs_core::{
    Disabled, Encoding, HasChildren, HasParent, HasSource, HasTarget, Ids, LinkTo, MaybeDisabled,
    Query, Relation,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, ordered_index(u32 = |it| it.0 % 4))]
struct Cell(u32);

#[derive(Relation, Clone, Copy, Serialize, Deserialize)]
#[relation(save, one_target, despawn_sources)]
struct Follows;

#[derive(Resource, Clone, Serialize, Deserialize)]
#[resource(save)]
struct Dice(u64);

impl Dice {
    fn roll(&mut self, below: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1);
        (self.0 >> 33) as usize % below
    }

    fn pick(&mut self, among: &[Entity]) -> Option<Entity> {
        among.get(self.roll(among.len().max(1))).copied()
    }
}

/// All that the simulation has noticed.
#[derive(Resource, Default)]
#[resource(transient)]
struct Seen(Vec<String>);

#[derive(System)]
#[resource(dice: &mut Dice)]
#[resource(seen: &mut Seen)]
#[filter(all: Entity, enter = came, exit = went)]
#[filter(tied: Entity if HasChildren | HasSource<Likes>, enter = came, exit = went)]
#[filter(cells: &Cell)]
#[filter(changed: Entity if Changed<Cell>)]
struct Simulate;

impl Simulate {
    fn came(&mut self, entity: Entity, cx: &mut Context<Self>) {
        cx.res.seen.0.push(format!("+{entity}"));
    }

    fn went(&mut self, entity: Entity, cx: &mut Context<Self>) {
        cx.res.seen.0.push(format!("-{entity}"));
        if cx.res.dice.roll(8) == 0 {
            cx.commands.spawn(Cell(1));
        }
    }
}

impl Behavior for Simulate {
    fn update(&mut self, cx: &mut Context<Self>) {
        let all = Vec::from_iter(cx.pools.all());
        let ties = all.iter().map(|&it| {
            let children = cx.hierarchy.descendants(it);
            Vec::from_iter(children.chain(cx.relations.walk_sources::<Likes>(it)))
        });
        let (ties, changed) = (Vec::from_iter(ties), Vec::from_iter(cx.pools.changed()));
        let found = Vec::from_iter(cx.pools.cells().index().range(1..3));
        (cx.res.seen.0).push(format!("{all:?} {ties:?} {changed:?} {found:?}"));

        let (dice, commands) = (&mut *cx.res.dice, &mut cx.commands);
        for _ in 0..12 {
            let number = dice.roll(100);
            let (Some(a), Some(b), 3..) = (dice.pick(&all), dice.pick(&all), number % 10) else {
                commands.spawn((Cell(number as u32), (number > 50).then_some(Health(1))));
                continue;
            };
            match number % 10 {
                3 => commands.despawn(a),
                4 if a > b => commands.set_parent(a, b),
                5 => commands.link(a, Likes(1), b),
                6 => commands.link(a, Follows, b),
                7 => commands.insert(a, Cell(number as u32)),
                _ => commands.remove::<Health>(a),
            }
        }
        commands.defer(census);
    }
}

fn census(world: &mut World) {
    let found = (world.len(), world.find("Health").unwrap());
    let changed = world.take_changed::<Cell>();
    let line = format!("{found:?} {changed:?}");
    world.resource_mut::<Seen>().unwrap().0.push(line);
}

/// What a view entity should be like.
#[derive(Clone, Copy, Default)]
struct Expected {
    cell: Option<Cell>,
    parent: Option<Entity>,
    followed: Option<Entity>,
    liked: Option<Entity>,
    is_disabled: bool,
}

#[derive(System)]
#[system(step = Render, transient)]
#[filter(all: Entity if MaybeDisabled)]
#[filter(cells: &Cell, enter = came, exit = went)]
#[filter(children: Entity if HasParent & MaybeDisabled)]
struct Show {
    dice: Dice,
    model: BTreeMap<Entity, Expected>,
    members: BTreeSet<Entity>,
}

impl Show {
    fn spawn(&mut self, other: Entity, commands: &mut Commands) {
        let other = Some(other).filter(|&it| commands.is_alive(it));
        let mut maybe = || other.filter(|_| self.dice.roll(3) == 0);
        let expected = Expected {
            parent: maybe(),
            followed: maybe(),
            liked: maybe(),
            cell: Some(Cell(self.dice.roll(100) as u32)),
            is_disabled: false,
        };
        let links = (
            expected.followed.map(|it| LinkTo(Follows, it)),
            expected.liked.map(|it| LinkTo(Likes(2), it)),
        );
        let bundle = (
            expected.cell,
            Health(2),
            expected.parent.map(ChildOf),
            links,
        );
        self.model.insert(commands.spawn_view(bundle), expected);
    }

    fn came(&mut self, entity: Entity, cx: &mut Context<Self>) {
        assert!(self.members.insert(entity));
        if self.dice.roll(4) == 0 {
            self.spawn(entity, &mut cx.commands);
        }
    }

    /// In a restore, this ties view entities to some that are about to go.
    fn went(&mut self, entity: Entity, cx: &mut Context<Self>) {
        assert!(self.members.remove(&entity) && cx.pools.cells().contains(entity));
        if self.dice.roll(4) == 0 {
            self.spawn(entity, &mut cx.commands);
        }
    }
}

impl Behavior for Show {
    fn update(&mut self, cx: &mut Context<Self>) {
        let all = Vec::from_iter(cx.pools.all());
        for other in [(); 10]
            .map(|()| self.dice.pick(&all))
            .into_iter()
            .flatten()
        {
            self.spawn(other, &mut cx.commands);
        }
        let own = Vec::from_iter(all.into_iter().filter(|it| it.is_view()));
        for entity in [(); 5].map(|()| self.dice.pick(&own)).into_iter().flatten() {
            let Some(expected) = self.model.get_mut(&entity) else {
                continue;
            };
            match self.dice.roll(5) {
                0 => {
                    cx.commands.despawn(entity);
                    self.model.remove(&entity);
                }
                1 => {
                    cx.commands.remove::<Cell>(entity);
                    expected.cell = None;
                }
                2 => {
                    cx.commands.insert(entity, Disabled);
                    expected.is_disabled = true;
                }
                3 => {
                    cx.commands.unlink_targets::<Likes>(entity);
                    expected.liked = None;
                }
                _ => {
                    expected.cell = Some(Cell(7));
                    cx.commands.insert(entity, Cell(7));
                }
            }
        }
        cx.commands.defer(check);
    }

    /// An id may go in one restore and come back in the next, so the model has to follow each.
    fn on_restored(&mut self, cx: &mut Context<Self>) {
        self.prune(|it| cx.commands.is_alive(it));
    }
}

impl Show {
    /// Applies the despawns of the simulation to the model.
    fn prune(&mut self, is_alive: impl Fn(Entity) -> bool) {
        loop {
            let known = BTreeSet::from_iter(self.model.keys().copied());
            let stays = |it: &Entity| known.contains(it) || !it.is_view() && is_alive(*it);
            self.model.retain(|_, it| {
                it.liked = it.liked.filter(stays);
                it.parent.iter().chain(&it.followed).all(stays)
            });
            if self.model.len() == known.len() {
                return;
            }
        }
    }
}

fn check(world: &mut World) {
    let alive = BTreeSet::from_iter(matching::<MaybeDisabled>(world));
    let show = world.system_mut::<Show>().unwrap();
    show.prune(|it| alive.contains(&it));
    let (model, members) = (show.model.clone(), show.members.clone());
    assert!(alive.iter().filter(|it| it.is_view()).eq(model.keys()));
    assert_eq!(world.len(), alive.len());

    let has_parent = matching::<(HasParent, MaybeDisabled)>(world);
    let likes = matching::<(HasTarget<Likes>, MaybeDisabled)>(world);
    let (hierarchy, relations) = (world.hierarchy(), world.relations());
    for (&entity, expected) in &model {
        assert_eq!(world.get(entity), expected.cell.as_ref());
        assert_eq!(world.has::<Disabled>(entity), expected.is_disabled);
        assert_eq!(hierarchy.parent(entity), expected.parent);
        assert_eq!(relations.target::<Follows>(entity), expected.followed);
        assert_eq!(relations.target::<Likes>(entity), expected.liked);
        assert_eq!(has_parent.contains(&entity), expected.parent.is_some());
        assert_eq!(likes.contains(&entity), expected.liked.is_some());
    }
    let children = alive.iter().flat_map(|&it| hierarchy.view_children(it));
    assert_eq!(
        children.count(),
        model.values().flat_map(|it| it.parent).count()
    );
    let sources = alive
        .iter()
        .flat_map(|&it| relations.view_sources::<Likes>(it));
    assert_eq!(
        sources.count(),
        model.values().flat_map(|it| it.liked).count()
    );

    let enabled = alive.iter().filter(|&&it| !world.has::<Disabled>(it));
    let rows = Vec::from_iter(enabled.filter_map(|&it| Some((it, *world.get::<Cell>(it)?))));
    assert!(rows.iter().map(|it| &it.0).eq(&members));
    check_loops(world.query(), &rows);
    let mut by_key = rows.clone();
    by_key.sort_by_key(|(_, cell)| cell.0 % 4);
    let index = world.index::<Cell>();
    assert!(index.range(..).eq(by_key.iter().map(|it| it.0)));
    assert!((0..4).flat_map(|key| index.get(key)).eq(index.range(..)));
}

fn check_loops(mut query: Query<(Entity, &Cell)>, rows: &[(Entity, Cell)]) {
    let (mut folded, mut each, sum) = (Vec::new(), Vec::new(), AtomicI64::new(0));
    query.for_each(|(entity, cell)| folded.push((entity, *cell)));
    query.each(|(entity, cell), others| {
        assert!(others.get(entity).is_none());
        each.push((entity, *cell));
    });
    query.par_for_each(|(_, cell)| _ = sum.fetch_add(cell.0.into(), Relaxed));
    let slices = query.slices();
    let sliced = slices.flat_map(|(ids, cells)| ids.iter().zip(cells.iter().copied()));
    let stepped = query.iter().map(|(entity, cell)| (entity, *cell));
    assert_eq!(
        [folded, each, sliced.collect(), stepped.collect()],
        [rows; 4]
    );
    assert_eq!(
        sum.into_inner(),
        rows.iter().map(|it| i64::from(it.1.0)).sum::<i64>()
    );
    assert_eq!(query.len(), rows.len());
}

fn play(seed: u64) {
    let mut worlds = [false, true].map(|has_view| {
        let mut world = World::new();
        world.set_ids([Ids::BySpawn, Ids::ByKind][seed as usize % 2]);
        world.insert_resource(Dice(seed));
        world.insert_resource(Seen::default());
        world.register::<Health>();
        world.add_system(Simulate).unwrap();
        world.add_system(census).unwrap();
        if has_view {
            let (dice, model, members) = (Dice(!seed), BTreeMap::new(), BTreeSet::new());
            world
                .add_system(Show {
                    dice,
                    model,
                    members,
                })
                .unwrap();
            world.set_threads(1 + usize::from(seed % 3 == 1)).unwrap();
        }
        world.set_sync_test(seed % 3 == 2).unwrap();
        world.keep_history(8, 2).unwrap();
        world
    });
    let (mut dice, mut kept) = (Dice(seed + 99), Vec::new());
    for _ in 0..40 {
        let (choice, place) = (dice.roll(12), dice.roll(kept.len().max(1)));
        let [plain, shown] = worlds.each_mut().map(|world| {
            match (choice, kept.get(place)) {
                (0, Some((snapshot, _))) => world.restore(snapshot).unwrap(),
                (1, Some((_, save))) => _ = world.load(save).unwrap(),
                (2, _) if world.history().is_some() => {
                    world.rewind_to(*world.history().unwrap().start()).unwrap()
                }
                (3, _) => world.shrink_to_fit(),
                _ => world.tick().unwrap(),
            }
            world.run_step(Step::Render).unwrap();
            let seen = mem::take(&mut world.resource_mut::<Seen>().unwrap().0);
            let sums = [world.checksum().unwrap(), world.fingerprint().unwrap()];
            (seen, sums, world.save(Encoding::Binary).unwrap())
        });
        assert_eq!((&plain.0, plain.1), (&shown.0, shown.1), "seed {seed}");
        assert!(plain.2.as_bytes() == shown.2.as_bytes(), "seed {seed}");
        kept.push((worlds[1].snapshot().unwrap(), shown.2));
    }
    assert!(worlds[1].len() > worlds[0].len());
}

#[test]
fn a_view_changes_nothing_in_the_simulation() {
    (0..6).for_each(play);
}
