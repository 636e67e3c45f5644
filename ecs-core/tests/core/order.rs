//! Order by name, and sets.

use ecs_core::prelude::*;
use ecs_core::{Error, Event, ParallelCommands, Query, Result, SystemConfig, SystemSet, When};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::support::{A, Log, error_naming, logged_world};

const INPUT: SystemSet = SystemSet::new("input");
const PHYSICS: SystemSet = SystemSet::new("physics");
const GAME: SystemSet = SystemSet::new("game");

fn names(world: &World) -> Vec<&str> {
    world.systems().map(|it| it.name()).collect()
}

#[test]
fn rules_name_functions_types_strings_and_sets_before_or_after_they_are_added() -> Result {
    fn first(log: &Log) {
        log.push("first");
    }

    #[derive(System)]
    #[system(order = 0, after = first, before = "third", in_set = GAME)]
    #[resource(log: &Log)]
    struct Second;

    impl Behavior for Second {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.res.log.push("second");
        }
    }

    let (mut world, log) = logged_world();
    world.add_system(log.system("last").after(GAME).with_order(-5))?;
    world.add_system(log.system("third").in_set(PHYSICS).after(Second))?;
    world.configure_set(PHYSICS.in_set(GAME))?;
    world.add_system(Second)?;
    world.add_system(first.before(Second::id()).with_order(90))?;
    world.tick()?;
    log.expect(&["first", "second", "third", "last"]);
    Ok(())
}

#[test]
fn hooks_and_events_follow_the_order_when_it_changes() -> Result {
    #[derive(System)]
    #[filter(all: &A, enter = enter)]
    #[resource(log: &Log)]
    #[listen(u8)]
    struct Watcher(&'static str);

    impl Watcher {
        fn enter(&mut self, _: Entity, cx: &mut Context<Self>) {
            cx.res.log.push(self.0);
        }
    }

    impl Listen<u8> for Watcher {
        fn on(&mut self, _: &u8, cx: &mut Context<Self>) {
            cx.res.log.push(self.0);
        }
    }

    let (mut world, log) = logged_world();
    world.add_system(Watcher("a").named("a").in_set(PHYSICS))?;
    world.spawn(A(0));
    world.add_system(log.system("plain"))?;
    world.add_system(Watcher("b").named("b").in_set(INPUT))?;
    log.expect(&["a", "b"]);
    world.configure_set(INPUT.before(PHYSICS))?;
    world.spawn(A(1));
    world.emit(0_u8)?;
    log.expect(&["b", "a", "b", "a"]);
    Ok(())
}

#[test]
fn a_cycle_is_refused_with_its_chain_and_changes_nothing() -> Result {
    let (mut world, log) = logged_world();
    world.add_system(log.system("a").in_set(INPUT))?;
    world.add_system(log.system("b").after(INPUT))?;
    let chain = "`b` > `c` > `a`";
    let error = error_naming(
        world.add_system(log.system("c").after("b").before("a")),
        &[chain],
    );
    assert!(
        error
            .to_string()
            .contains("the end of the set `input` > `b`")
    );
    assert!(matches!(error, Error::OrderCycle { chain, .. } if chain.len() == 4));
    error_naming(
        world.configure_set(INPUT.after("b")),
        &["the start of the set `input`"],
    );
    error_naming(world.configure_set(GAME.in_set(GAME)), &["`game`"]);
    error_naming(
        world.add_system(log.system("own").after("own")),
        &["`own` > `own`"],
    );

    world.add_system(log.system("c").before("a").in_set(GAME))?;
    world.tick()?;
    log.expect(&["c", "a", "b"]);
    Ok(())
}

#[test]
fn a_rule_must_agree_with_the_steps() -> Result {
    let (mut world, log) = logged_world();
    world.add_system(log.system("draw").in_step(Step::Render).after("move"))?;
    world.add_system(log.system("move"))?;
    let late = world.add_system(log.system("late").after("draw"));
    error_naming(
        late,
        &["`draw` > `late` > the end of the step Process > `draw`"],
    );
    assert_eq!(names(&world), ["move", "draw"]);
    Ok(())
}

#[test]
fn a_system_that_was_never_added_is_reported_once_and_a_removed_one_is_not() -> Result {
    let (mut world, log) = logged_world();
    world.add_system(log.system("a").after("typo").after(GAME))?;
    error_naming(world.tick(), &["`a`", "`typo`", "add that system"]);
    world.tick()?;
    log.expect(&["a", "a"]);

    world.add_system(log.system("typo"))?;
    world.remove_system("typo")?;
    world.add_system(log.system("b").before("a"))?;
    world.tick()
}

#[test]
fn each_system_gets_one_turn_when_the_order_changes_within_its_step() -> Result {
    let (mut world, log) = logged_world();
    world.add_system(log.system("a").in_set(PHYSICS))?;
    let new = log.clone();
    let change = move |world: &mut World| {
        if world.time().tick == 1 {
            world.configure_set(INPUT.before(PHYSICS))?;
            world.add_system(new.system("early").before("b").with_order(0))?;
            world.add_system(new.system("late").after("a"))?;
        }
        Ok(())
    };
    world.add_system(change.named("change"))?;
    world.add_system(log.system("b").in_set(INPUT))?;
    world.tick()?;
    log.expect(&["a", "b", "late"]);
    assert_eq!(names(&world), ["early", "change", "b", "a", "late"]);
    world.tick()?;
    log.expect(&["early", "b", "a", "late"]);
    Ok(())
}

#[test]
fn a_rule_puts_a_flush_between_parallel_systems() -> Result {
    let (mut world, log) = logged_world();
    world.set_threads(2)?;
    let spawn = |mut commands: ParallelCommands| _ = commands.spawn(A(0));
    let count = |all: Query<&A>, log: &Log| log.push(all.len().to_string());
    world.add_system(spawn.parallel().named("spawn").in_set(INPUT))?;
    world.add_system(count.parallel().named("beside"))?;
    world.add_system(count.parallel().named("after").after(INPUT))?;
    world.tick()?;
    log.expect(&["0", "1"]);
    assert_eq!(world.why_not_together("spawn", "beside")?, None);
    let why = world.why_not_together("spawn", "after")?.unwrap();
    assert!(why.contains("`after` waits for a flush"), "{why}");
    Ok(())
}

#[test]
fn the_report_says_why_each_system_is_where_it_is() -> Result {
    let mut world = World::new();
    let system = |name| (|_: Event<u8>| {}).named(name);
    world.configure_set(PHYSICS.after(INPUT).in_set(GAME))?;
    world.configure_set(GAME.run_if(ecs_core::When::every(2)))?;
    world.add_system(
        system("collide")
            .with_order(10)
            .in_set(PHYSICS)
            .before("sound"),
    )?;
    world.add_system(system("steer").in_set(INPUT))?;
    let report = "\
Process
    50  steer     alone
          in the set input
    10  collide   alone
          held back until steer has run
          runs before sound (not in the world)
          in the set physics, which runs after the set input
          in the set game, which runs if the tick is a multiple of 2
";
    assert_eq!(world.schedule().to_string(), report);
    Ok(())
}

/// Systems and sets as numbers: the systems first. Each rule is kept with its author.
#[derive(Clone, Default)]
struct Model {
    /// Each system with its step and its order, as added.
    systems: Vec<(usize, Step, i32)>,
    /// Pairs of points in time. A system has one, and a set a start and an end.
    earlier: Vec<(usize, [usize; 2])>,
}

const SYSTEMS: usize = 10;
const NAMES: usize = SYSTEMS + 4;

impl Model {
    fn end(name: usize) -> usize {
        if name < SYSTEMS { name } else { name + NAMES }
    }

    /// `None` if the rules cannot hold.
    fn sequence(&self) -> Option<Vec<String>> {
        let mut is_before = [[false; 2 * NAMES]; 2 * NAMES];
        let sets = (SYSTEMS..NAMES).map(|set| [set, Self::end(set)]);
        for [a, b] in self.earlier.iter().map(|it| it.1).chain(sets) {
            is_before[a][b] = true;
        }
        for via in 0..2 * NAMES {
            let onward = is_before[via];
            for row in is_before.iter_mut().filter(|row| row[via]) {
                row.iter_mut()
                    .zip(onward)
                    .for_each(|(it, more)| *it |= more);
            }
        }
        if (0..2 * NAMES).any(|it| is_before[it][it]) {
            return None;
        }
        let (mut left, mut sequence) = (self.systems.clone(), Vec::new());
        while !left.is_empty() {
            let free =
                (0..left.len()).filter(|&at| !left.iter().any(|it| is_before[it.0][left[at].0]));
            sequence.push(left.remove(free.min_by_key(|&at| (left[at].1, left[at].2))?));
        }
        let names = sequence.iter().map(|it| it.0.to_string());
        sequence
            .is_sorted_by_key(|it| it.1)
            .then(|| names.collect())
    }
}

#[test]
fn random_rules_give_the_sequence_of_a_plain_model() {
    let set = |name: usize| SystemSet::from(name.to_string());
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..60 {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut below = |limit: usize| random.next_u32() as usize % limit;
        let (mut world, mut model) = (World::new(), Model::default());
        for _ in 0..30 {
            let (name, mut next) = (below(NAMES), model.clone());
            let rules = Vec::from_iter((0..below(3)).map(|_| (below(3), below(NAMES))));
            macro_rules! ruled {
                ($config:expr) => {
                    rules.iter().fold($config, |config, &(rule, other)| {
                        let (end, other_end) = (Model::end(name), Model::end(other));
                        let mut note = |pair| next.earlier.push((name, pair));
                        note(if rule == 0 {
                            [other_end, name]
                        } else if rule == 1 || other < SYSTEMS {
                            [end, other]
                        } else {
                            [other, name]
                        });
                        match (rule, other < SYSTEMS) {
                            (0, true) => config.after(&*other.to_string()),
                            (0, false) => config.after(set(other)),
                            (_, true) => config.before(&*other.to_string()),
                            (1, false) => config.before(set(other)),
                            (_, false) => {
                                note([end, other_end]);
                                config.in_set(set(other))
                            }
                        }
                    })
                };
            }
            let outcome = if name >= SYSTEMS {
                world.configure_set(ruled!(ecs_core::SetConfig::from(set(name))))
            } else if world.has_system(&*name.to_string()) {
                next.systems.retain(|it| it.0 != name);
                next.earlier.retain(|it| it.0 != name);
                world.remove_system(&*name.to_string())
            } else {
                let step = if below(6) == 0 {
                    Step::Render
                } else {
                    Step::Process
                };
                let order = below(3) as i32;
                next.systems.push((name, step, order));
                let config: SystemConfig = (|| {}).named(&name.to_string()).in_step(step);
                world.add_system(ruled!(config.with_order(order))).map(drop)
            };
            assert_eq!(
                outcome.is_ok(),
                next.sequence().is_some(),
                "seed {seed}: {outcome:?}"
            );
            match outcome {
                Ok(()) => (model, accepted) = (next, accepted + 1),
                Err(_) => refused += 1,
            }
            assert_eq!(names(&world), model.sequence().unwrap(), "seed {seed}");
        }
    }
    assert!(accepted > 600 && refused > 100, "{accepted} and {refused}");
}

#[test]
fn a_string_that_spells_a_function_is_told_what_strings_find() -> Result {
    fn craft() {}

    let mut world = World::new();
    world.add_system(craft)?;
    world.add_system((|| {}).after("craft"))?;
    error_naming(world.tick(), &["`craft`", "`named`", "the function"]);
    error_naming(world.disable_system("craft"), &["`craft`", "`named`"]);
    Ok(())
}

#[test]
fn sets_in_turn_are_ordered_and_share_the_condition_of_the_set_around_them() -> Result {
    let (mut world, log) = logged_world();
    let say = |word: &'static str| (move |log: &Log| log.push(word)).named(word);
    world.add_system(say("fall").in_set(PHYSICS))?;
    world.add_system(say("steer").in_set(INPUT))?;
    let unused = SystemSet::new("unused");
    world.configure_set(
        GAME.in_turn([INPUT, unused, PHYSICS])
            .run_if(When::every(2)),
    )?;
    world.tick()?;
    world.tick()?;
    log.expect(&["steer", "fall"]);
    Ok(())
}

#[test]
fn sets_in_turn_that_form_a_cycle_leave_no_rule_behind() -> Result {
    let mut world = World::new();
    world.add_system((|| {}).named("fall").in_set(PHYSICS))?;
    world.add_system((|| {}).named("steer").in_set(INPUT))?;
    let circle = world.configure_set(GAME.in_turn([INPUT, PHYSICS, INPUT]));
    assert!(matches!(circle, Err(Error::OrderCycle { .. })));
    assert_eq!(names(&world), ["fall", "steer"]);
    world.configure_set(INPUT.after(PHYSICS))
}
