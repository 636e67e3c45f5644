//! Writing by name to types whose serde form is not a plain struct.

use std::collections::BTreeMap;

use ecs_core::{Component, ComponentType, Entity, Value, World};
use serde::{Deserialize, Serialize};

macro_rules! reflected {
    ($($item:item)*) => {$(
        #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[component(reflect)]
        $item
    )*};
}

reflected! {
    #[derive(Default)]
    #[serde(default)]
    struct Size { width: u32, height: u32 }

    #[derive(Default)]
    #[serde(default)]
    struct Look { #[serde(alias = "zoom")] scale: u32, size: Size }

    #[derive(Default)]
    struct Body { mass: u32, #[serde(flatten)] look: Look }

    #[serde(tag = "kind")]
    enum Attack { Shot { range: Option<u32> }, Beam { range: Option<u32> }, Bite }

    struct Gun { ammo: u32, #[serde(flatten)] attack: Attack }

    /// The derive sees neither of the flattened fields.
    struct Tank { body: Body, gun: Gun }

    #[serde(untagged)]
    enum Mark { Text(String), Id(Entity), Round { radius: u32 }, Square { side: u32 } }

    struct Sign { height: u32, mark: Mark }

    #[serde(default, tag = "type")]
    struct Torch {
        #[serde(alias = "a", alias = "z")]
        heat: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        fuel: Option<u32>,
        #[serde(skip_deserializing)]
        cost: u32,
    }

    struct Extras { #[serde(flatten)] all: BTreeMap<String, u32> }
}

impl Default for Torch {
    fn default() -> Self {
        Self {
            heat: 0,
            fuel: Some(100),
            cost: 0,
        }
    }
}

/// The component after a `set_field`, or the error, which must have changed nothing.
fn set<T: Component + Clone + PartialEq>(
    old: &T,
    path: &str,
    value: impl Into<Value>,
) -> Result<T, String> {
    let mut world = World::new();
    let entity = world.spawn(old.clone());
    let outcome = world.set_field(entity, &T::name(), path, value);
    let new = world.get::<T>(entity).unwrap().clone();
    assert!(outcome.is_ok() || new == *old);
    outcome.map(|()| new).map_err(|error| error.to_string())
}

#[track_caller]
fn refused<T: std::fmt::Debug>(outcome: Result<T, String>, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.contains(words), "{error}");
}

fn body(scale: u32, width: u32) -> Body {
    let size = Size { width, height: 4 };
    Body {
        mass: 1,
        look: Look { scale, size },
    }
}

fn gun(attack: Attack) -> Gun {
    Gun { ammo: 5, attack }
}

const SHOT: Attack = Attack::Shot { range: Some(9) };
const BEAM: Attack = Attack::Beam { range: None };

#[test]
fn flattened_fields_are_ordinary_ones_at_any_depth() {
    let tank = |body| Tank {
        body,
        gun: gun(SHOT),
    };
    let width = || Value::fields([("size", Value::fields([("width", 7)]))]);
    assert_eq!(set(&body(2, 3), "", width()), Ok(body(2, 7)));
    assert_eq!(set(&body(2, 3), "zoom", 7), Ok(body(7, 3)));
    refused(set(&body(2, 3), "scael", 7), "did you mean `scale`");

    let old = tank(body(2, 3));
    assert_eq!(set(&old, "body", width()), Ok(tank(body(2, 7))));
    assert_eq!(set(&old, "body.zoom", 7), Ok(tank(body(7, 3))));
    refused(set(&old, "body.scael", 7), "did you mean `scale`");
    refused(set(&old, "body.size.widht", 7), "did you mean `width`");

    let made = ComponentType::of::<Body>().make(Value::fields([("scale", 2)]));
    assert_eq!(made.unwrap().downcast::<Body>().unwrap().look.scale, 2);

    let extras = set(
        &Extras {
            all: [("a".into(), 1)].into(),
        },
        "",
        Value::fields([("b.c", 2)]),
    );
    assert_eq!(
        extras.unwrap().all,
        [("a".into(), 1), ("b.c".into(), 2)].into()
    );
}

#[test]
fn a_new_variant_takes_nothing_from_the_old_one() {
    let kind = |name| Value::fields([("kind", name)]);
    assert_eq!(set(&SHOT, "", kind("Beam")), Ok(BEAM));
    assert_eq!(set(&SHOT, "range", 2), Ok(Attack::Shot { range: Some(2) }));
    assert_eq!(set(&SHOT, "kind", "Bite"), Ok(Attack::Bite));
    assert_eq!(set(&SHOT, "kind", "Beam"), Ok(BEAM));
    assert_eq!(set(&gun(SHOT), "kind", "Beam"), Ok(gun(BEAM)));
    refused(
        set(&SHOT, "", Value::fields([("kind", "Beam"), ("rnage", "")])),
        "rnage",
    );
    assert_eq!(set(&gun(SHOT), "", kind("Beam")), Ok(gun(BEAM)));

    let tank = |attack| Tank {
        body: body(2, 3),
        gun: gun(attack),
    };
    assert_eq!(
        set(&tank(SHOT), "gun", kind("Bite")),
        Ok(tank(Attack::Bite))
    );
    refused(set(&tank(SHOT), "gun", kind("Beam")), "set `range` with it");
}

#[test]
fn an_untagged_variant_never_becomes_another() {
    let sign = |mark| Sign { height: 1, mark };
    let (round, id) = (sign(Mark::Round { radius: 1 }), World::new().spawn(()));
    let square = sign(Mark::Square { side: 4 });
    assert_eq!(
        set(&round, "mark", Value::fields([("side", 4)])),
        Ok(square.clone())
    );
    refused(set(&round, "mark.side", 4), "no field `side`");
    refused(
        set(&round, "mark", Value::fields([("radius", 1), ("side", 4)])),
        "`side`",
    );
    refused(set(&round, "mark", id), "another variant");
    refused(set(&sign(Mark::Id(id)), "height", 2), "Sign.mark");
    assert_eq!(
        set(&sign(Mark::Id(id)), "mark", Value::fields([("side", 4)])),
        Ok(square)
    );
}

#[test]
fn fields_that_serde_leaves_out_or_never_reads_are_no_obstacle() {
    let torch = |heat, fuel| Torch {
        heat,
        fuel,
        cost: 0,
    };
    assert_eq!(set(&torch(1, None), "fuel", 5), Ok(torch(1, Some(5))));
    for name in ["heat", "a", "z"] {
        assert_eq!(set(&torch(1, None), name, 2), Ok(torch(2, None)));
    }
    let whole = Value::of(&torch(3, Some(4))).unwrap();
    assert_eq!(set(&torch(1, None), "", whole), Ok(torch(3, Some(4))));
    refused(set(&torch(1, None), "cost", 2), "never reads");

    let ty = ComponentType::of::<Torch>();
    assert_eq!(
        ty.shape().blank().unwrap().to_string(),
        "{heat: 0, fuel: None}"
    );
    assert_eq!(
        ty.field_tree(&torch(1, None)).unwrap().leaves(),
        ["heat", "fuel"]
    );
}
