//! Random games give the same bits at any number of threads, and with plain loops.

use ecs_core::prelude::*;
use ecs_core::{Ids, Key, ParallelCommands};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::support::{under_both_ids, world_with};

#[derive(Component)]
#[component(track)]
struct Heat(f32);

#[derive(Component)]
struct Mass(f32);

#[derive(Component)]
struct Red;

/// Every callback that ran alone, in order.
#[derive(Resource, Default)]
struct Trace(Vec<(&'static str, Entity)>);

/// A sum of floats, which would show any change of order.
#[derive(Resource, Default)]
struct Total(f32);

struct Split(Entity);

/// Changes a value, and returns a number from 0 to 199 that depends on all its bits.
fn stir(value: &mut f32, by: f32) -> u32 {
    *value = (*value * 1.37 + by + 0.11).fract();
    (value.to_bits().wrapping_mul(0x9e37_79b9) >> 8) % 200
}

/// The same text works with both kinds of commands.
macro_rules! queue_by_chance {
    ($commands:expr, $entity:expr, $roll:expr, $value:expr) => {
        match $roll {
            0 | 1 => $commands.despawn($entity),
            2..5 => {
                let child = $commands.spawn((Heat($value), Key::generated("spark")));
                $commands.insert(child, Mass($value / 3.0));
                if $roll == 2 {
                    $commands.set_parent(child, $entity);
                }
            }
            5..9 => $commands.insert($entity, Red),
            9..13 => $commands.remove::<Red>($entity),
            13 => $commands.insert($entity, Heat(0.5)),
            14 | 15 => $commands.send(Split($entity)),
            _ => {}
        }
    };
}

fn act(commands: &mut ParallelCommands, entity: Entity, value: &mut f32, by: f32) {
    let roll = stir(value, by);
    queue_by_chance!(commands, entity, roll, *value);
}

/// Defines a parallel system that visits its rows in a plain loop, or in a parallel one.
macro_rules! parallel_system {
    ($Name:ident, [$($filter:tt)*], |$row:pat_param, $commands:ident| $body:expr) => {
        #[derive(System)]
        #[system(parallel)]
        #[filter(rows: $($filter)*)]
        struct $Name {
            plain: bool,
        }

        impl Behavior for $Name {
            fn update(&mut self, cx: &mut Context<Self>) {
                if self.plain {
                    let $commands = &mut cx.commands;
                    cx.pools.rows().iter_mut().for_each(|$row| $body);
                } else {
                    let recorded = cx.pools.rows().par_for_each_with(|$row, $commands| $body);
                    cx.commands.append(recorded);
                }
            }
        }
    };
}

parallel_system!(
    WarmRed,
    [(Entity, &mut Heat, &Mass) if Red],
    |(entity, mut heat, mass), commands| act(commands, entity, &mut heat.0, mass.0)
);
parallel_system!(
    WarmOthers,
    [(Entity, &mut Heat) if !Red],
    |(entity, mut heat), commands| if heat.0 < 0.7 {
        act(commands, entity, &mut heat.0, 0.3);
    }
);
parallel_system!(Erode, [(Entity, &mut Mass)], |(entity, mass), commands| {
    act(commands, entity, &mut mass.0, 0.7)
});
parallel_system!(
    Melt,
    [(Entity, &mut Mass) if Changed<Heat> & !Red],
    |(entity, mass), commands| act(commands, entity, &mut mass.0, 0.2)
);

#[derive(System)]
#[system(parallel)]
#[filter(rows: &Heat)]
#[on_change(Heat => add)]
#[resource(total: &mut Total)]
struct Sum;

impl Behavior for Sum {}

impl Sum {
    fn add(&mut self, entity: Entity, cx: &mut Context<Self>) {
        cx.res.total.0 += cx.pools.rows().get(entity).unwrap().0;
    }
}

/// A serial system, whose plain loop uses the ordinary commands.
#[derive(System)]
#[filter(rows: (Entity, &mut Mass))]
struct Serial {
    plain: bool,
}

impl Behavior for Serial {
    fn update(&mut self, cx: &mut Context<Self>) {
        if self.plain {
            for (entity, mass) in cx.pools.rows() {
                let roll = stir(&mut mass.0, 0.9);
                queue_by_chance!(cx.commands, entity, roll, mass.0);
            }
        } else {
            let recorded = cx
                .pools
                .rows()
                .par_for_each_with(|(entity, mass), commands| {
                    act(commands, entity, &mut mass.0, 0.9);
                });
            cx.commands.append(recorded);
        }
    }
}

#[derive(System)]
#[filter(red: Entity if Red & Heat, enter = enter, exit = exit)]
#[listen(Split)]
#[resource(trace: &mut Trace)]
struct Witness;

impl Behavior for Witness {}

impl Witness {
    fn enter(&mut self, entity: Entity, cx: &mut Context<Self>) {
        cx.res.trace.0.push(("enter", entity));
    }

    fn exit(&mut self, entity: Entity, cx: &mut Context<Self>) {
        cx.res.trace.0.push(("exit", entity));
    }
}

impl Listen<Split> for Witness {
    fn on(&mut self, &Split(entity): &Split, cx: &mut Context<Self>) {
        let half = cx.commands.spawn((Heat(0.25), Mass(0.5)));
        cx.res.trace.0.extend([("split", entity), ("half", half)]);
    }
}

/// Plays a game, and describes each tick.
fn play(seed: u64, ids: Ids, threads: usize, plain: bool) -> Vec<String> {
    let (mut world, mut rng) = (world_with(ids), Pcg32::seed_from_u64(seed));
    world.set_threads(threads).unwrap();
    world.insert_resource(Trace::default());
    world.insert_resource(Total::default());
    world.add_system(Witness.with_order(-1)).unwrap();
    for number in 0..8 {
        let system = match rng.next_u32() % 11 {
            0 | 1 => WarmRed { plain }.into_config(),
            2 | 3 => WarmOthers { plain }.into_config(),
            4 | 5 => Erode { plain }.into_config(),
            6 | 7 => Melt { plain }.into_config(),
            8 | 9 => Sum.into_config(),
            _ => Serial { plain }.into_config(),
        };
        let order = (rng.next_u32() % 5) as i32;
        world
            .add_system(system.named(&number.to_string()).with_order(order))
            .unwrap();
    }
    for _ in 0..[100, 600, 4500][seed as usize % 3] {
        let [heat, mass, red] = [(); 3].map(|()| rng.next_u32() as f32 / 4.3e9);
        world.spawn((Heat(heat), Mass(mass), (red < 0.3).then_some(Red)));
    }
    let ticks = (0..4).map(|_| {
        world.tick().unwrap();
        describe(&mut world)
    });
    ticks.collect()
}

fn describe(world: &mut World) -> String {
    let changed = world.take_changed::<Heat>();
    let rows = world.query::<(Entity, &Heat, &Mass, Option<&Red>)>();
    let rows = Vec::from_iter(rows.iter().map(|(entity, heat, mass, red)| {
        let links = (world.hierarchy().parent(entity), world.keys().of(entity));
        (
            entity,
            heat.0.to_bits(),
            mass.0.to_bits(),
            red.is_some(),
            links,
        )
    }));
    let total = world.resource::<Total>().unwrap().0.to_bits();
    let trace = &world.resource::<Trace>().unwrap().0;
    format!("{rows:?} {changed:?} {total} {trace:?}")
}

#[test]
fn neither_threads_nor_parallel_loops_change_a_bit() {
    for (seed, ids) in under_both_ids(0..12) {
        let serial = play(seed, ids, 1, true);
        for sign_of_life in ["spark#", "split", "exit"] {
            assert!(serial[3].contains(sign_of_life), "seed {seed}");
        }
        for (threads, plain) in [(1, false), (2, false), (3, false), (8, false), (3, true)] {
            let same = play(seed, ids, threads, plain) == serial;
            assert!(same, "seed {seed} differs at {threads} threads");
        }
    }
}

/// Arithmetic that does not commute, so that any two systems that swap places are found out.
#[test]
fn waves_give_the_result_of_running_the_systems_in_order() {
    #[derive(Component)]
    struct Lane<const N: usize>(u32);

    #[derive(System)]
    #[system(parallel)]
    #[filter(rows: (&Lane<FROM>, &mut Lane<TO>))]
    struct Mix<const FROM: usize, const TO: usize>;

    impl<const FROM: usize, const TO: usize> Behavior for Mix<FROM, TO> {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.pools
                .rows()
                .par_for_each(|(from, to)| to.0 = mix(from.0, to.0));
        }
    }

    fn mix(from: u32, to: u32) -> u32 {
        (to ^ from.rotate_left(5)).wrapping_mul(0x9e37_79b9)
    }

    for (seed, ids) in under_both_ids(0..40) {
        let (mut world, mut rng) = (world_with(ids), Pcg32::seed_from_u64(seed));
        world.set_threads([1, 2, 3, 8][seed as usize % 4]).unwrap();
        world
            .spawn_batch((0..50).map(|_| (Lane::<0>(1), Lane::<1>(2), Lane::<2>(3), Lane::<3>(4))));
        let mut systems = Vec::new();
        for number in 0..12 {
            let (from, to, system) = match rng.next_u32() % 6 {
                0 => (0, 1, Mix::<0, 1>.into_config()),
                1 => (1, 0, Mix::<1, 0>.into_config()),
                2 => (2, 3, Mix::<2, 3>.into_config()),
                3 => (3, 2, Mix::<3, 2>.into_config()),
                4 => (0, 2, Mix::<0, 2>.into_config()),
                _ => (3, 1, Mix::<3, 1>.into_config()),
            };
            let order = (rng.next_u32() % 100) as i32;
            let id = world.add_system(system.named(&number.to_string()).with_order(order));
            systems.push((order, from, to, id.unwrap()));
        }
        world.remove_system(systems.remove(3).3).unwrap();
        world.disable_system(systems.remove(3).3).unwrap();
        world.tick().unwrap();

        systems.sort_by_key(|system| system.0);
        let mut expected = [1, 2, 3, 4];
        for (_, from, to, _) in systems {
            expected[to] = mix(expected[from], expected[to]);
        }
        for (a, b, c, d) in world.query::<(&Lane<0>, &Lane<1>, &Lane<2>, &Lane<3>)>() {
            assert_eq!([a.0, b.0, c.0, d.0], expected, "seed {seed}");
        }
    }
}
