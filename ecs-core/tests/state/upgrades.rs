//! Saves of one build, loaded by another.

use ecs_core::Element;

use crate::support::*;

#[derive(Component, Resource, Input, Element, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
#[resource(save)]
#[input(save)]
#[element(save)]
struct Coins(u8);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save, name = "Money", version = 2)]
struct MoneyV2 {
    gold: u32,
}

#[derive(Component, Resource, Input, Element, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, alias = "Coins", alias = "Money", version = 3, migrate(1 = Coins, 2 = MoneyV2))]
#[resource(save, alias = "Coins", version = 3, migrate(1 = Coins))]
#[input(save, alias = "Coins", version = 3, migrate(1 = Coins))]
#[element(save, alias = "Coins", version = 3, migrate(1 = Coins))]
struct Purse {
    cents: u64,
}

impl From<Coins> for Purse {
    fn from(Coins(coins): Coins) -> Self {
        Self {
            cents: coins.into(),
        }
    }
}

impl From<MoneyV2> for Purse {
    fn from(MoneyV2 { gold }: MoneyV2) -> Self {
        Self {
            cents: u64::from(gold) * 100,
        }
    }
}

/// Saves one entity, and loads it into a world that knows only `T`.
fn reload<T: Component>(old: impl Bundle, encoding: Encoding) -> Result<Option<T>> {
    let (mut source, mut world) = (World::new(), World::new());
    let entity = source.spawn(old);
    world.register::<T>();
    world.load(&source.save(encoding)?)?;
    Ok(world.remove(entity))
}

#[test]
fn a_component_migrates_from_each_earlier_name_and_version() -> Result {
    for encoding in ENCODINGS {
        assert_eq!(reload(Coins(5), encoding)?, Some(Purse { cents: 5 }));
        assert_eq!(
            reload(MoneyV2 { gold: 2 }, encoding)?,
            Some(Purse { cents: 200 })
        );
    }
    Ok(())
}

#[test]
fn resources_input_buffers_and_systems_migrate() -> Result {
    #[derive(System, Clone, Serialize, Deserialize)]
    #[system(save, alias = "Keypad", version = 2, migrate(1 = Keypad))]
    struct Till(u64);
    impl From<Keypad> for Till {
        fn from(old: Keypad) -> Self {
            Self(old.digits.parse().unwrap())
        }
    }
    impl Behavior for Till {
        fn update(&mut self, cx: &mut Context<Self>) {
            self.0 += cx.inputs.get::<Purse>()[0].cents;
        }
    }

    let mut source = World::new();
    source.insert_resource(Coins(1));
    source.queue_input(Coins(2));
    source.create_buffer(vec![Coins(3)]);
    source.add_system(Keypad {
        digits: "40".into(),
    })?;
    for encoding in ENCODINGS {
        let mut world = World::new();
        world.register_resource::<Purse>();
        world.register_input::<Purse>();
        let buffer = world.create_buffer(Vec::<Purse>::new());
        world.add_system(Till(0))?;
        world.load(&source.save(encoding)?)?;
        world.tick()?;
        assert_eq!(world.resource(), Some(&Purse { cents: 1 }));
        assert_eq!(world.buffer(buffer), Some(&[Purse { cents: 3 }][..]));
        assert_eq!(world.system::<Till>().unwrap().0, 42);
    }
    Ok(())
}

#[test]
fn a_moved_type_with_reordered_widened_and_defaulted_fields_needs_no_version() -> Result {
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[component(save)]
    struct Health {
        #[serde(alias = "max")]
        most: i64,
        #[serde(default)]
        shield: u8,
        now: f32,
    }
    for encoding in ENCODINGS {
        let expected = Health {
            most: 100,
            shield: 0,
            now: 5.0,
        };
        assert_eq!(reload(health(5), encoding)?, Some(expected));
    }
    Ok(())
}

#[test]
fn fields_are_matched_by_name_even_where_their_positions_would_fit() {
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[component(save, name = "Health")]
    struct Swapped {
        max: i32,
        now: i32,
    }
    /// The first two of the names that it lists are those of `Old`.
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save, name = "Swapped")]
    struct Aliased {
        #[serde(alias = "now")]
        max: i32,
        #[serde(default)]
        shield: i32,
    }
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save, name = "Swapped")]
    struct Old {
        max: i32,
        now: i32,
    }
    let expected = Swapped { max: 100, now: 5 };
    assert_eq!(reload(health(5), Encoding::Binary).unwrap(), Some(expected));
    let outcome = reload::<Aliased>(Old { max: 100, now: 5 }, Encoding::Binary);
    error_naming(outcome, &["max"]);
}

#[test]
fn a_field_that_falls_back_to_a_default_does_so_only_for_a_real_error() -> Result {
    fn or_default<'de, D: serde::Deserializer<'de>>(from: D) -> Result<(u8, u8), D::Error> {
        Ok(Deserialize::deserialize(from).unwrap_or_default())
    }
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save, name = "Reach")]
    struct Wide((u8, u32), u8);

    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[component(save)]
    struct Reach(#[serde(deserialize_with = "or_default")] (u8, u8), u8);

    for (far, expected) in [(2, (1, 2)), (300, (0, 0))] {
        let loaded = reload(Wide((1, far), 3), Encoding::Binary)?;
        assert_eq!(loaded, Some(Reach(expected, 3)));
    }
    Ok(())
}

#[test]
fn a_change_with_no_migration_is_never_misread() {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save, name = "Health")]
    struct Shrunk {
        now: i32,
    }
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save, name = "Health", version = 2)]
    struct Later {
        now: i32,
        max: i32,
    }
    for encoding in ENCODINGS {
        error_naming(
            reload::<Shrunk>(health(1), encoding),
            &["1v1", "Health.max"],
        );
        error_naming(
            reload::<Health>(Shrunk { now: 1 }, encoding),
            &["1v1", "Health", "max"],
        );
        error_naming(
            reload::<Later>(health(1), encoding),
            &["version 1", "no migration"],
        );
        let later = Later { now: 1, max: 1 };
        error_naming(reload::<Health>(later, encoding), &["version 2", "older"]);
    }
}

#[test]
fn unknown_types_are_skipped_on_request_with_a_report() -> Result {
    let mut source = World::new();
    let entities = source.spawn_batch([(Tag, Heat(1)); 2]);
    source.insert_resource(Score(1));
    source.queue_input(Press(1));
    source.add_system(Keypad::default())?;
    for encoding in ENCODINGS {
        let mut world = World::new();
        world.register::<Heat>();
        let save = source.save(encoding)?;
        error_naming(world.load(&save), &["`Tag`", "skip_unknown"]);
        let skipped = world.load(&save.skip_unknown())?.skipped;
        let skipped = skipped.iter().map(|it| (it.kind, &*it.name, it.count));
        let expected = [
            ("component", "Tag", 2),
            ("resource", "Score", 1),
            ("input", "Press", 1),
            ("system", "Keypad", 1),
        ];
        assert_eq!(Vec::from_iter(skipped), expected);
        assert_eq!(world.find("Heat")?, entities);
    }
    Ok(())
}

#[test]
fn a_type_that_has_become_transient_is_dropped() -> Result {
    #[derive(Component, Debug, PartialEq)]
    #[component(transient)]
    struct Heat;
    for encoding in ENCODINGS {
        assert_eq!(reload::<Heat>(crate::support::Heat(1), encoding)?, None);
    }
    Ok(())
}

#[test]
fn a_new_system_keeps_the_state_that_it_was_added_with() -> Result {
    let mut world = new_world();
    let save = world.save(Encoding::Binary)?;
    world.add_system(Keypad { digits: "0".into() })?;
    world.load(&save)?;
    assert_eq!(digits(&world), "0");
    Ok(())
}

#[test]
fn a_resource_that_the_save_lacks_can_be_inserted_after_the_load() -> Result {
    #[derive(System)]
    #[resource(score: &mut Score)]
    struct Count;
    impl Behavior for Count {
        fn update(&mut self, cx: &mut Context<Self>) {
            cx.res.score.0 += 1;
        }
    }

    let mut new = World::new();
    new.insert_resource(Score(5));
    new.add_system(Count)?;
    new.load(&World::new().save(Encoding::Binary)?)?;
    assert!(!new.has_resource::<Score>());
    new.insert_resource(Score::default());
    new.tick()?;
    assert_eq!(new.resource(), Some(&Score(1)));
    Ok(())
}
