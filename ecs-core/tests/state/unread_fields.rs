//! A field that a type writes and does not read is passed over. No other is.

use crate::support::*;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
#[serde(tag = "type")]
struct Path {
    goal: Entity,
    #[serde(skip_deserializing)]
    steps: Vec<u32>,
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    cost: Option<u32>,
    legs: Vec<Leg>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Leg {
    Walk {
        #[serde(default)]
        length: u32,
        #[serde(skip_deserializing)]
        time: u32,
    },
    Wait {
        time: Span,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Span {
    Ticks(u32),
    Until(String),
}

/// As it is saved, or as it comes back.
fn path(goal: Entity, is_worked_out: bool) -> Path {
    let (length, time) = (3, u32::from(is_worked_out));
    let wait = Leg::Wait {
        time: Span::Ticks(4),
    };
    Path {
        goal,
        steps: vec![1; is_worked_out.into()],
        cost: is_worked_out.then_some(9),
        legs: vec![Leg::Walk { length, time }, wait],
    }
}

fn world_with_path() -> (World, Entity) {
    let mut world = World::new();
    let entity = world.spawn(());
    world.insert(entity, path(entity, true)).unwrap();
    (world, entity)
}

#[test]
fn tags_and_fields_that_are_only_written_are_saved_loaded_and_merged() -> Result {
    for encoding in ENCODINGS {
        let (mut world, entity) = world_with_path();
        let save = world.save(encoding)?;
        world.load(&save)?;
        assert_eq!(world.get(entity), Some(&path(entity, false)));
        let twin = world.merge(&save)?.ids[&entity];
        assert_eq!(world.get(twin), Some(&path(twin, false)));
    }
    Ok(())
}

#[test]
fn any_other_field_beside_them_is_refused() {
    let (mut world, _) = world_with_path();
    let text = text_of(&mut world);
    for (from, to, word) in [
        ("length:", "lenght:", "lenght"),
        ("goal:", "gaol:", "gaol"),
        ("goal:", "extra: 1, goal:", "extra"),
        // Only another struct writes one of this name.
        ("goal:", "time: 1, goal:", "time"),
        ("Wait(", "Wait(length: 1, ", "length"),
        ("goal: \"1v1\", ", "", "goal"),
    ] {
        assert!(text.contains(from), "{from}");
        let save = Save::from_bytes(text.replace(from, to));
        error_naming(world.load(&save), &["Path", word]);
    }
}

#[test]
fn a_removed_field_is_refused_with_its_path() -> Result {
    #[derive(Clone, Serialize, Deserialize)]
    #[serde(rename = "Health")]
    struct Shrunk {
        now: i32,
    }
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save, name = "Boss")]
    struct Boss<T> {
        phases: Vec<T>,
        max: i32,
    }
    let (mut old, mut new) = (World::new(), World::new());
    old.spawn(Boss {
        phases: vec![health(1)],
        max: 1,
    });
    new.register::<Boss<Shrunk>>();
    error_naming(
        new.load(&old.save(Encoding::Binary)?),
        &["Boss.phases.0.max", "only `now`"],
    );
    error_naming(
        new.load(&old.save(Encoding::Text)?),
        &["Boss", "max", "no such field"],
    );
    Ok(())
}

#[test]
fn an_old_type_must_read_all_that_its_version_wrote() -> Result {
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save, name = "Path", version = 2, migrate(1 = Path))]
    struct Hasty;
    impl From<Path> for Hasty {
        fn from(_: Path) -> Self {
            Self
        }
    }
    for encoding in ENCODINGS {
        let mut world = World::new();
        world.register::<Hasty>();
        error_naming(
            world.load(&world_with_path().0.save(encoding)?),
            &["Path.type"],
        );
    }
    Ok(())
}

#[test]
fn an_entry_of_a_map_is_no_more_lost_than_a_field() -> Result {
    #[derive(Clone, Default, Serialize, Deserialize)]
    struct Extra {
        note: u32,
    }
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save, name = "Sign")]
    struct Annotated {
        width: u32,
        #[serde(flatten, skip_deserializing)]
        extra: Extra,
    }
    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save)]
    struct Sign {
        width: u32,
    }

    let (mut world, mut later) = (World::new(), World::new());
    let extra = Extra { note: 1 };
    let entity = world.spawn(Annotated { width: 3, extra });
    let save = world.save(Encoding::Binary)?;
    world.load(&save)?;
    assert_eq!(world.get::<Annotated>(entity).map(|it| it.width), Some(3));
    later.register::<Sign>();
    error_naming(later.load(&save), &["Sign", "note"]);
    Ok(())
}
