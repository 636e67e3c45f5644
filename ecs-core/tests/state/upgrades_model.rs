//! A binary save of one type loads as another exactly if the `Value` of the first converts to it.

use std::collections::BTreeMap;
use std::fmt::{self, Debug};

use serde::Deserializer;
use serde::de::{DeserializeOwned, MapAccess, Visitor};

use crate::format_1::subtree_of_format_1;
use crate::support::*;

/// The number after the value shows whether the reader has kept its place.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, name = "Holder")]
struct Holder<T>(Vec<(T, u8)>);

trait Shape: Clone + Debug + PartialEq + Send + Sync + Serialize + DeserializeOwned + 'static {}
impl<T> Shape for T where
    T: Clone + Debug + PartialEq + Send + Sync + Serialize + DeserializeOwned + 'static
{
}

/// A value as a tree, and in both formats.
struct Old(Value, [Save; 2]);

fn old<T: Shape>(value: T) -> Old {
    let holder = Holder(vec![(value.clone(), 1), (value, 2)]);
    let (tree, mut world) = (Value::of(&holder).unwrap(), World::new());
    world.spawn(holder);
    world.spawn(());
    let saves = [
        subtree_of_format_1("Holder", &tree),
        world.save(Encoding::Binary).unwrap(),
    ];
    Old(tree, saves)
}

/// Returns how many of them convert.
fn read_as<T: Shape>(olds: &[Old]) -> usize {
    for Old(tree, saves) in olds {
        for save in saves {
            let mut world = World::new();
            world.register::<Holder<T>>();
            let merged = world.merge(save);
            let new = merged
                .clone()
                .ok()
                .and_then(|it| world.remove::<Holder<T>>(it.roots[0]));
            let name = std::any::type_name::<T>();
            assert_eq!(new, tree.to().ok(), "{tree} as {name}: {merged:?}");
        }
    }
    olds.iter()
        .filter(|it| it.0.to::<Holder<T>>().is_ok())
        .count()
}

macro_rules! shapes {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

shapes! {
    struct Empty {}
    struct Bare();
    struct Wrapped(i32);
    struct Around<T>(T);
    struct Marker;
    struct Pair(i32, i32);
    struct Cached(i32, #[serde(skip)] u8);
    struct Point { x: i32, y: i32 }
    struct Flipped { y: f64, x: f64 }
    struct Single { #[serde(rename = "Go")] go: (i32, i32) }
    struct Defaulted { #[serde(default)] x: i32, #[serde(default, alias = "0")] z: i32 }
    struct Flat { #[serde(flatten)] point: Point }
    enum Order { Wait, Go(i32, i32), At { x: i32, y: i32 }, Heat(i32) }
    enum Reordered { Heat(Option<i64>), At(i32, i32), Go([i32; 2]), Wait {} }
    #[derive(Eq, PartialOrd, Ord)]
    #[serde(rename_all = "lowercase")]
    enum Axis { X, Y }
    #[serde(tag = "kind")]
    enum Tagged { Wait, At { x: i32, y: i32 } }
    #[serde(tag = "x", content = "y")]
    enum Adjacent { Wait, Heat(i32) }
    #[serde(untagged)]
    enum Loose { Whole(i64), Real(f64), Text(String), Point(Point), List(Vec<i32>), Order(Order) }
    struct Forgiving(#[serde(deserialize_with = "or_nothing")] Option<Pair>);
    struct Blind(#[serde(deserialize_with = "unseen")] ());
    struct FirstKey(#[serde(deserialize_with = "first_key")] Option<String>);
}

fn or_nothing<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Pair>, D::Error> {
    Ok(Pair::deserialize(from).ok())
}

fn unseen<'de, D: Deserializer<'de>>(_: D) -> Result<(), D::Error> {
    Ok(())
}

fn first_key<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    struct Hasty;
    impl<'de> Visitor<'de> for Hasty {
        type Value = Option<String>;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a map")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            map.next_key()
        }
    }
    from.deserialize_map(Hasty)
}

#[test]
fn every_kind_of_value_as_every_other() {
    let by_name = BTreeMap::from([("x".to_owned(), 1), ("y".to_owned(), 2)]);
    let olds = [
        old(()),
        old(true),
        old(200u8),
        old(-5i16),
        old(7u128),
        old(u64::MAX),
        old(0.5f32),
        old(1e300),
        old('x'),
        old("Wait".to_owned()),
        old(c"ab".to_owned()),
        old("2v1".parse::<Entity>().unwrap()),
        old(Some(3)),
        old(None::<i32>),
        old(Some(None::<i32>)),
        old((1,)),
        old((1, 2)),
        old((1, "two".to_owned(), vec![3])),
        old([7; 20]),
        old(vec![1, 2]),
        old(vec![vec![1], vec![2, 3]]),
        old(by_name),
        old(BTreeMap::<String, i32>::new()),
        old(BTreeMap::from([("Heat".to_owned(), 4)])),
        old(Empty {}),
        old(Bare()),
        old(Wrapped(1)),
        old(Around(())),
        old(Around(Empty {})),
        old(Around("Wait".to_owned())),
        old(Around(Order::Heat(4))),
        old(Around(Point { x: 1, y: 2 })),
        old(Around((1, 2))),
        old(Around(vec![1, 2])),
        old(Around(Some(3))),
        old(Some(Order::Wait)),
        old(Some(Point { x: 1, y: 2 })),
        old(BTreeMap::from([(0u8, 1), (1, 2)])),
        old(BTreeMap::from([(2u8, 4)])),
        old(BTreeMap::from([(-1, 4)])),
        old(BTreeMap::from([('x', 1), ('y', 2)])),
        old(BTreeMap::from([(Axis::X, 1), (Axis::Y, 2)])),
        old(Pair(1, 2)),
        old(Cached(1, 0)),
        old(Point { x: 1, y: 2 }),
        old(Flipped { y: 1.0, x: 2.0 }),
        old(Single { go: (1, 2) }),
        old(Order::Wait),
        old(Order::Go(1, 2)),
        old(Order::At { x: 1, y: 2 }),
        old(Order::Heat(1)),
        old(Tagged::Wait),
        old(Tagged::At { x: 1, y: 2 }),
        old(Adjacent::Wait),
        old(Adjacent::Heat(1)),
        old(Flat {
            point: Point { x: 1, y: 2 },
        }),
    ];
    macro_rules! read_as_each {
        ($($New:ty),*) => {$(
            assert_ne!(read_as::<$New>(&olds), 0, stringify!($New));
        )*};
    }
    read_as_each!(
        (),
        bool,
        u8,
        i64,
        u128,
        f32,
        f64,
        char,
        String,
        Entity,
        Option<i32>
    );
    read_as_each!((i32, i32), (f64, f64), [i32; 20], Vec<i32>, BTreeMap<String, i32>);
    read_as_each!(
        Empty, Bare, Wrapped, Pair, Cached, Point, Flipped, Single, Defaulted, Flat
    );
    read_as_each!(Marker, Around<()>, Around<Order>, BTreeMap<u8, i32>, BTreeMap<Axis, i32>);
    read_as_each!(
        Tagged,
        Adjacent,
        Option<Option<i32>>,
        Option<Point>,
        Vec<u8>,
        (i32,)
    );
    read_as_each!(Order, Reordered, Loose, Forgiving, Blind, FirstKey);
}

#[test]
fn numbers_for_keys_are_the_positions_of_fields_and_none_is_lost() -> Result {
    let map = |entries: &[(u8, i32)]| Value::of(&BTreeMap::from_iter(entries.iter().copied()));
    assert_eq!(map(&[(0, 7), (1, 8)])?.to::<Point>()?, Point { x: 7, y: 8 });
    // serde lists three names for these two fields.
    error_naming(map(&[(2, 9)])?.to::<Defaulted>(), &["no field `2`"]);
    Ok(())
}
