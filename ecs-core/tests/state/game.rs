//! A small game that uses every kind of state, and random things to do to it.

use std::collections::BTreeSet;

use ecs_core::{Buffers, ComponentType, FieldDefinition, FieldType, RuntimeFilter, RuntimeSystem};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::support::*;

pub fn below(dice: &mut Pcg32, bound: usize) -> usize {
    dice.next_u32() as usize % bound
}

/// Spawns, wounds and despawns, by its own dice and by the input.
#[derive(System, Clone, Serialize, Deserialize)]
#[system(save, order = 10)]
#[filter(living: (Entity, &mut Health, Option<&mut Heat>))]
#[resource(trail: &mut Buffers<u32>)]
struct Life {
    dice: Pcg32,
}

impl Behavior for Life {
    fn update(&mut self, cx: &mut Context<Self>) {
        for &Press(now) in cx.inputs.get() {
            let parent = cx
                .commands
                .spawn((health(now), Heat(0), Key::generated("pressed")));
            cx.commands
                .spawn((ChildOf(parent), Target(parent), Heat(now)));
        }
        let trail = cx.res.trail.iter().map(|(buffer, _)| buffer).last();
        for (entity, health, heat) in cx.pools.living() {
            health.now -= 1;
            match (below(&mut self.dice, 8), heat) {
                _ if health.now < 0 => {
                    cx.commands.despawn(entity);
                    if let Some(trail) = trail {
                        cx.res.trail.get_mut(trail).unwrap().push(entity.index());
                    }
                }
                (0, Some(mut heat)) => heat.0 += 1,
                (1, Some(_)) => cx.commands.remove::<Heat>(entity),
                (2, None) => cx.commands.insert(entity, (Heat(health.now), Tag)),
                _ => {}
            }
        }
    }
}

/// Runs before `Life`, so changes wait for it from one tick to the next.
#[derive(System, Clone, Default, Serialize, Deserialize)]
#[system(save, order = 5)]
#[filter(plain: Entity if Heat & !Tag, enter = join, exit = leave)]
#[filter(added: Entity if Added<Heat>)]
#[filter(changed: Entity if Changed<Heat>)]
#[resource(log: &Log, score: Option<&mut Score>)]
struct Census {
    members: BTreeSet<Entity>,
}

impl Census {
    fn join(&mut self, entity: Entity, cx: &mut Context<Self>) {
        assert!(self.members.insert(entity));
        cx.res.log.push(format!("join {entity}"));
    }

    fn leave(&mut self, entity: Entity, cx: &mut Context<Self>) {
        assert!(self.members.remove(&entity));
        if entity.index().is_multiple_of(3) {
            cx.commands.spawn(health(2));
        }
    }
}

impl Behavior for Census {
    fn update(&mut self, cx: &mut Context<Self>) {
        let added = Vec::from_iter(cx.pools.added());
        let changed = Vec::from_iter(cx.pools.changed());
        cx.res
            .log
            .push(format!("added {added:?} changed {changed:?}"));
        if let Some(score) = cx.res.score.as_deref_mut() {
            score.0 += changed.len() as i32;
        }
    }
}

/// The view, which must own a `Sound` for exactly the entities with `Health`.
#[derive(System, Default)]
#[system(step = Render, transient)]
#[filter(living: Entity if Health, enter = show, exit = hide)]
struct Screen {
    shown: BTreeSet<Entity>,
}

impl Screen {
    fn show(&mut self, entity: Entity, cx: &mut Context<Self>) {
        assert!(self.shown.insert(entity));
        cx.commands.insert(entity, Sound(0));
    }

    fn hide(&mut self, entity: Entity, cx: &mut Context<Self>) {
        assert!(self.shown.remove(&entity));
        cx.commands.remove::<Sound>(entity);
    }
}

impl Behavior for Screen {}

pub struct Game {
    pub world: World,
    log: Log,
}

impl Game {
    /// With `reversed`, the world meets its types and its systems in another order.
    pub fn new(ids: Ids, reversed: bool) -> Self {
        let mut world = World::new();
        world.set_ids(ids);
        let log = Log::add_to(&mut world);
        let mut steps: [fn(&mut World) -> Result; 7] = [
            |world| {
                world
                    .add_system(Life {
                        dice: Pcg32::seed_from_u64(0),
                    })
                    .map(drop)
            },
            |world| world.add_system(Census::default()).map(drop),
            |world| world.add_system(Screen::default()).map(drop),
            |world| {
                world.register::<Target>();
                world.register_input::<Press>();
                Ok(())
            },
            |world| {
                let count = FieldDefinition::new("count", FieldType::Int, 0);
                world.register_type(&ComponentType::define("Age", [count])?)?;
                let aging = RuntimeFilter::new("aging", "Age").each(|entity, cx| {
                    let count: i64 = cx.pools.get_field(entity, "Age", "count")?.to()?;
                    cx.pools.set_field(entity, "Age", "count", count + 1)
                });
                world
                    .add_system(RuntimeSystem::new("aging").filter(aging))
                    .map(drop)
            },
            |world| world.clock_mut().set_tick_rate(30.0),
            |world| {
                world.register::<(Sound, Tag, Heat)>();
                Ok(())
            },
        ];
        if reversed {
            steps.reverse();
        }
        steps.iter().try_for_each(|step| step(&mut world)).unwrap();
        Self { world, log }
    }

    /// Does random things, and returns what could be seen after each.
    pub fn play(&mut self, seed: u64, steps: usize) -> Vec<String> {
        let dice = &mut Pcg32::seed_from_u64(seed);
        self.log.take();
        let mut seen = vec![self.observe()];
        for step in 0..steps {
            let outcome = self.act(dice);
            seen.push(format!(
                "{outcome:?} {:?} {:?}",
                self.log.take(),
                self.world.len()
            ));
            if step % 10 == 9 {
                seen.push(self.observe());
            }
        }
        seen.push(format!("{:?}", self.world.checksum().unwrap()));
        seen
    }

    fn act(&mut self, dice: &mut Pcg32) -> Result {
        let world = &mut self.world;
        let all = Vec::from_iter(world.query::<Entity>());
        let mut pick = || {
            *all.get(below(dice, all.len() + 1))
                .unwrap_or(&Entity::DANGLING)
        };
        let (a, b, number) = (pick(), pick(), below(dice, 20) as i32);
        match below(dice, 24) {
            0 | 1 => _ = world.spawn((health(number), Target(a))),
            2 => _ = world.spawn_batch((0..number).map(Heat)),
            3 | 4 => world.despawn(a)?,
            5 => world.despawn_keeping_children(a)?,
            6 => world.insert(a, Heat(number))?,
            7 => world.insert(a, (Tag, health(number)))?,
            8 => _ = (world.remove::<Tag>(a), world.remove::<Health>(b)),
            9 | 10 => world.set_parent(a, b)?,
            11 => world.move_before(a, b)?,
            12 => _ = world.set_key(a, format!("key {number}").as_str())?,
            13 => world.insert_by_name(a, "Age", ())?,
            14 => _ = world.create_buffer(vec![number as u32]),
            15 if number < 5 => _ = world.remove_resource::<Score>(),
            15 => _ = world.insert_resource(Score(number)),
            16 if number < 7 => world.disable_system(Census::id())?,
            16 => world.enable_system(Census::id())?,
            17 | 18 => world.queue_input(Press(number)),
            19 => world.shrink_to_fit(),
            20 => world.tick()?,
            _ => world.update(f64::from(number) / 250.0)?,
        }
        Ok(())
    }

    /// The simulation as the ordinary API shows it. It also checks the view.
    pub fn observe(&self) -> String {
        let world = &self.world;
        let living = world.find("Health").unwrap();
        assert!(
            world
                .system::<Screen>()
                .unwrap()
                .shown
                .iter()
                .eq(&BTreeSet::from_iter(living.clone()))
        );
        assert_eq!(world.find("Sound").unwrap(), living);

        let rows = world.query::<(Entity, Option<&Health>, Option<&Heat>, Option<&Target>)>();
        let rows = rows.into_iter().map(|row| {
            let names = world.components_of(row.0).unwrap();
            let names = Vec::from_iter(names.iter().map(|info| info.name()));
            let children = Vec::from_iter(world.hierarchy().children(row.0));
            let (key, age) = (world.keys().of(row.0), world.get_by_name(row.0, "Age").ok());
            format!("{row:?} {names:?} {children:?} {key:?} {age:?}")
        });
        let buffers = Vec::from_iter(world.resource::<Buffers<u32>>().unwrap().iter());
        let (score, time) = (world.resource::<Score>(), world.time());
        let members = &world.system::<Census>().unwrap().members;
        let rows = Vec::from_iter(rows);
        format!(
            "{rows:?} {buffers:?} {score:?} {} {} {members:?}",
            time.tick, time.process_time
        )
    }
}
