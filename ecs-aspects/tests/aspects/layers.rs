//! Which layer gives a field its value.

use ecs_aspects::{Aspect, Layer, field};
use ecs_core::prelude::*;

use crate::support::*;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
struct Stats {
    a: i32,
    b: i32,
    c: i32,
    d: i32,
}

#[derive(Component, Clone, Debug, Default, PartialEq)]
struct Body {
    at: Position,
    at_rest: bool,
    span: (i32, (i32, i32)),
    r#type: String,
}

#[derive(Component, Clone, Debug, Default, PartialEq)]
struct Wrapper<T>(T);

fn value<T: Component + Clone>(aspect: &Aspect) -> T {
    let mut world = World::new();
    let entity = aspect.spawn(&mut world).unwrap();
    world.get::<T>(entity).unwrap().clone()
}

#[test]
fn spawn_beats_outer_beats_inner_beats_default() {
    let inner = Aspect::builder("inner")
        .with_default::<Stats>()
        .set(field!(Stats.b), 1)
        .set(field!(Stats.c), 1)
        .set(field!(Stats.d), 1)
        .build()
        .unwrap();
    let outer = (inner.extend("outer"))
        .set(field!(Stats.c), 2)
        .set(field!(Stats.d), 2)
        .build()
        .unwrap();
    for way in WAYS {
        let instance = outer.instance().set(field!(Stats.d), 3);
        let layers = [
            field!(Stats.a),
            field!(Stats.b),
            field!(Stats.c),
            field!(Stats.d),
        ]
        .map(|field| instance.origin(field).unwrap().layer);
        assert_eq!(
            layers,
            [
                Layer::Default,
                Layer::Aspect("inner"),
                Layer::Aspect("outer"),
                Layer::Spawn
            ]
        );

        let mut world = World::new();
        let entity = through!(way, world, |target| instance.spawn(target)).unwrap();
        assert_eq!(
            world.get(entity),
            Some(&Stats {
                a: 0,
                b: 1,
                c: 2,
                d: 3
            })
        );
    }
    assert_eq!(
        value::<Stats>(&inner),
        Stats {
            a: 0,
            b: 1,
            c: 1,
            d: 1
        }
    );
    assert_eq!(
        value::<Stats>(&outer),
        Stats {
            a: 0,
            b: 1,
            c: 2,
            d: 2
        }
    );
}

#[test]
fn nested_tuple_raw_and_generic_fields() {
    let aspect = Aspect::builder("thing")
        .with_default::<Body>()
        .with_default::<Wrapper<Position>>()
        .with_default::<Wrapper<[u8; 2]>>()
        .set(field!(Body.at.y), 1)
        .set(field!(Body.span.1.0), 2)
        .set(field!(self::Body.r#type), "rock".into())
        .set(field!(Wrapper<Position>.0.x), 3)
        .set(field!(<Wrapper<[u8; 2]>>.0), [4, 5])
        .build()
        .unwrap();
    let body = value::<Body>(&aspect);
    assert_eq!(
        (body.at.y, body.span, &*body.r#type),
        (1, (0, (2, 0)), "rock")
    );
    assert_eq!(value::<Wrapper<Position>>(&aspect).0.x, 3);
    assert_eq!(value::<Wrapper<[u8; 2]>>(&aspect).0, [4, 5]);

    assert!(field!(Body.span.1.0).path().eq(["span", "1", "0"]));
    assert_eq!(format!("{:?}", field!(Body.r#type)), "Body.type");
}

#[test]
fn origins_follow_nesting_and_not_spelling() {
    let inner = Aspect::builder("inner")
        .with_default::<Body>()
        .set(field!(Body.at), Position { x: 1, y: 1 })
        .build()
        .unwrap();
    let outer = inner
        .extend("outer")
        .set(field!(Body.at.x), 2)
        .build()
        .unwrap();

    assert_eq!(told(outer.origin(field!(Body.at.x))), "aspect `outer`");
    assert_eq!(told(outer.origin(field!(Body.at.y))), "aspect `inner`");
    assert_eq!(told(outer.origin(field!(Body.at))), "aspect `outer`");
    assert_eq!(told(outer.origin_of::<Body>()), "aspect `outer`");
    assert_eq!(
        told(outer.origin(field!(Body.at_rest))),
        "the component's default"
    );
    assert_eq!(outer.origin(field!(Health.max)), None);
    assert_eq!(outer.instance().origin_of::<Health>(), None);
    assert_eq!(
        told(outer.instance().with(Wings).origin_of::<Wings>()),
        "the spawn"
    );
}

#[test]
fn a_whole_value_hides_inner_fields_and_yields_to_later_ones() {
    let tough = creature()
        .extend("tough")
        .set(field!(Health.max), 50)
        .build()
        .unwrap();
    let frail = (tough.extend("frail"))
        .replace(Health { current: 1, max: 2 })
        .set(field!(Health.current), 0)
        .build()
        .unwrap();
    assert_eq!(value::<Health>(&frail), Health { current: 0, max: 2 });
    assert_eq!(told(frail.origin(field!(Health.max))), "aspect `frail`");

    let mut world = World::new();
    let entity = (frail.instance())
        .set(field!(Health.max), 99)
        .replace(Health { current: 3, max: 4 })
        .set(field!(Health.current), 5)
        .spawn(&mut world)
        .unwrap();
    assert_eq!(world.get(entity), Some(&Health { current: 5, max: 4 }));
}

#[test]
fn an_override_may_come_before_its_component() {
    let aspect = Aspect::builder("early")
        .set(field!(Health.max), 7)
        .include(&creature())
        .build()
        .unwrap();
    assert_eq!(
        value::<Health>(&aspect),
        Health {
            current: 10,
            max: 7
        }
    );

    let mut world = World::new();
    let entity = (aspect.instance())
        .set(field!(Serial.0), 2)
        .with(Serial(1))
        .spawn(&mut world)
        .unwrap();
    assert_eq!(world.get(entity), Some(&Serial(2)));
}

#[test]
fn none_is_no_override_and_no_component() {
    let mut world = World::new();
    let entity = (creature().instance())
        .set(field!(Health.max), 3)
        .maybe_set(field!(Health.max), None)
        .maybe_set(field!(Serial.0), None)
        .maybe_with(None::<Position>)
        .maybe_with(Some(Wings))
        .spawn(&mut world)
        .unwrap();
    assert_eq!(
        world.get(entity),
        Some(&Health {
            current: 10,
            max: 3
        })
    );
    assert_eq!(names(&world, entity), ["Health", "Position", "Wings"]);
}

#[test]
fn an_aspect_describes_itself_and_crosses_threads() {
    let bird = flying()
        .extend("bird")
        .include(&creature())
        .build()
        .unwrap();
    assert!(bird.components().eq(["Wings", "Position", "Health"]));
    assert!(
        bird.includes()
            .iter()
            .map(Aspect::name)
            .eq(["flying", "creature"])
    );
    assert!(bird.has::<Wings>() && !bird.has::<Serial>());

    let elsewhere = std::thread::scope(|scope| scope.spawn(|| value::<Health>(&bird)).join());
    assert_eq!(elsewhere.unwrap().max, 10);
}

#[test]
fn a_chain_of_100_000_includes_needs_no_stack() {
    on_small_stack(|| {
        let mut aspect = creature();
        for level in 1..=100_000 {
            let next = aspect.extend(format!("level {level}"));
            aspect = next.set(field!(Health.max), level).build().unwrap();
        }
        assert_eq!(
            value::<Health>(&aspect),
            Health {
                current: 10,
                max: 100_000
            }
        );
        assert_eq!(
            told(aspect.origin(field!(Health.current))),
            "aspect `creature`"
        );
        assert!(format!("{aspect:?}").contains("level 100000"));

        let error = aspect.extend("top").with_default::<Health>().build();
        let message = error.unwrap_err().to_string();
        assert!(
            message.contains("(99986 more)") && message.len() < 500,
            "{message}"
        );
    });
}
