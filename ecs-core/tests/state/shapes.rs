//! Every shape that serde has survives a save, a merge and a trip through a `Value`.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::fmt::Debug;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use serde::de::DeserializeOwned;

use crate::support::*;

#[derive(Component, Clone, Debug, Serialize, Deserialize)]
#[component(save)]
struct Holder<T> {
    value: T,
}

trait Shape: Clone + Debug + Send + Sync + Serialize + DeserializeOwned + 'static {}
impl<T: Clone + Debug + Send + Sync + Serialize + DeserializeOwned + 'static> Shape for T {}

#[track_caller]
fn copies<T: Shape>(value: T) -> Vec<T> {
    let mut source = World::new();
    let entity = source.spawn(Holder {
        value: value.clone(),
    });
    let mut copies = vec![Value::of(&value).unwrap().to().unwrap()];
    for encoding in ENCODINGS {
        let save = source.save(encoding).unwrap();
        let mut world = World::new();
        world.register::<Holder<T>>();
        world.load(&save).unwrap();
        assert_eq!(world.checksum(), source.checksum(), "{encoding:?}");
        copies.push(world.remove::<Holder<T>>(entity).unwrap().value);
    }
    copies
}

#[track_caller]
fn survives<T: Shape + PartialEq>(value: T) {
    assert_eq!(copies(value.clone()), [(); 3].map(|()| value.clone()));
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Order {
    Wait,
    Follow(Entity),
    Go(i32, i32),
    Say { text: String },
    Wrap(Option<Box<Order>>),
    Nothing(()),
    Empty {},
    Bare(),
}

fn orders() -> Vec<Order> {
    vec![
        Order::Wait,
        Order::Follow("7v3".parse().unwrap()),
        Order::Go(-1, 1),
        Order::Say { text: "hi".into() },
        Order::Wrap(Some(Box::new(Order::Wrap(None)))),
    ]
}

#[test]
fn numbers() {
    survives((
        u128::MAX,
        i128::MIN,
        u64::MAX,
        i64::MIN,
        u8::MAX,
        usize::MAX,
    ));
    survives([f32::INFINITY, f32::NEG_INFINITY, f32::MAX, 1e-45, 0.1]);
    survives([f64::INFINITY, f64::NEG_INFINITY, f64::MAX, 5e-324, 0.1]);
    for (single, double, zero) in copies((f32::NAN, f64::NAN, -0.0f32)) {
        assert!(single.is_nan() && double.is_nan() && zero.is_sign_negative());
    }
    let mut dice = Pcg32::seed_from_u64(1);
    let floats = (0..500).map(|_| {
        (
            f32::from_bits(dice.next_u32()),
            f64::from_bits(dice.next_u64()),
        )
    });
    survives(Vec::from_iter(
        floats.filter(|(a, b)| !a.is_nan() && !b.is_nan()),
    ));
}

#[test]
fn text() {
    survives("\"), // \\ \r\n\t\0 \u{1b}[31m \u{feff} é 🦀 r#\"".to_owned());
    survives(['\'', '"', '\\', '\n', ')', ',', '🦀']);
    survives((')', '(', String::new()));
    survives(std::ffi::CString::new([1, 200, b'"']).unwrap());
}

#[test]
fn structs_and_options() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Pair(u8, Heat);
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Nothing {}
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(rename_all = "kebab-case")]
    struct Odd {
        two_words: u8,
        r#type: u8,
        #[serde(skip)]
        cache: u8,
    }
    survives(((), Tag, Pair(1, Heat(2)), Nothing {}, (1,), [0u8; 0]));
    survives([None, Some(None), Some(Some(()))]);
    survives(Odd {
        two_words: 1,
        r#type: 2,
        cache: 0,
    });
    survives((
        1..5,
        std::time::Duration::from_millis(1500),
        Ok::<u8, u8>(1),
    ));
    survives(Entity::DANGLING);
}

#[test]
fn enums_and_collections() {
    survives(orders());
    survives([Order::Nothing(()), Order::Empty {}, Order::Bare()]);
    survives(HashSet::<_>::from_iter(orders()));
    survives(HashMap::<_, _>::from_iter(orders().into_iter().zip(0..)));
    survives(BTreeMap::from([
        ((1, 2), VecDeque::from([3])),
        ((0, 0), [].into()),
    ]));
    survives(HashMap::from([("0".to_owned(), 1), ("a.b".to_owned(), 2)]));
}

#[test]
fn flattened_fields() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Inner {
        target: Entity,
        orders: Vec<Order>,
        speed: f32,
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Flat {
        #[serde(flatten)]
        inner: Inner,
        level: u8,
        #[serde(flatten)]
        rest: HashMap<String, i32>,
    }
    survives(Flat {
        inner: Inner {
            target: "1v1".parse().unwrap(),
            orders: orders(),
            speed: 0.1,
        },
        level: 2,
        rest: [("luck".into(), 7), ("wit".into(), -1)].into(),
    });
}

#[test]
fn untagged_and_tagged_enums() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Loose {
        Whole(i64),
        Real(f64),
        Who(Entity),
        Text(String),
        Point { x: f32, y: f32 },
        Pair(u8, bool),
        Nothing,
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Inside {
        Rest,
        Chase { target: Entity, heat: Heat },
        Heal(Health),
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind", content = "with")]
    enum Beside {
        Rest,
        Go(u8, u8),
    }
    let target = "3v5".parse().unwrap();
    survives([
        Loose::Whole(-1),
        Loose::Real(0.1),
        Loose::Real(2.0),
        Loose::Who(target),
    ]);
    survives([
        Loose::Text("a".into()),
        Loose::Point { x: 0.1, y: 2.0 },
        Loose::Pair(1, true),
        Loose::Nothing,
    ]);
    survives([
        Inside::Rest,
        Inside::Chase {
            target,
            heat: Heat(1),
        },
        Inside::Heal(health(1)),
    ]);
    survives([Beside::Rest, Beside::Go(1, 2)]);
}

#[test]
fn vectors_and_generators_of_other_crates() {
    let turn = glam::Quat::from_rotation_z(0.3);
    survives((
        glam::vec2(0.1, -2.0),
        glam::Vec3A::X,
        turn,
        glam::Mat4::from_quat(turn),
    ));
    let mut dice = rand_pcg::Pcg64::seed_from_u64(5);
    dice.next_u64();
    let copies = copies(dice.clone());
    let next = dice.next_u64();
    assert!(copies.into_iter().all(|mut copy| copy.next_u64() == next));
}

#[test]
fn nesting_up_to_the_limit_loads_and_more_is_not_saved() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[serde(transparent)]
    struct Nest(Vec<Nest>);
    let nest = |depth| (0..depth).fold(Nest(vec![]), |inner, _| Nest(vec![inner]));
    survives(nest(60));
    let mut world = World::new();
    world.spawn(Holder { value: nest(63) });
    let deepest = world.save(Encoding::Binary).unwrap();
    world.load(&deepest).unwrap();
    error_naming(world.save(Encoding::Text), &["Holder", "save in binary"]);
    world.clear();
    world.spawn(Holder { value: nest(64) });
    for encoding in ENCODINGS {
        error_naming(world.save(encoding), &["Holder", "64 deep"]);
    }
}

#[test]
fn what_would_not_load_is_not_saved() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Lopsided {
        #[serde(skip_serializing)]
        _secret: u8,
    }
    let mut world = World::new();
    world.spawn(Holder {
        value: Lopsided { _secret: 1 },
    });
    for encoding in ENCODINGS {
        error_naming(
            world.save(encoding),
            &["Holder", "_secret", "would not load"],
        );
    }
}

#[test]
fn text_advises_binary_only_if_that_works() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Class {
        #[serde(rename = "dark knight")]
        Knight,
        #[serde(rename = "lost soul", skip_deserializing)]
        Soul,
        #[serde(skip_deserializing)]
        Ghost,
    }
    let mut world = World::new();
    let entity = world.spawn(Holder {
        value: Class::Knight,
    });
    let words = ["Holder", "dark knight", "save in binary"];
    error_naming(world.save(Encoding::Text), &words);
    let save = world.save(Encoding::Binary).unwrap();
    world.load(&save).unwrap();
    assert_eq!(
        world.get::<Holder<Class>>(entity).unwrap().value,
        Class::Knight
    );

    for value in [Class::Soul, Class::Ghost] {
        world.insert(entity, Holder { value }).unwrap();
        let [binary, text] = ENCODINGS.map(|it| error_naming(world.save(it), &["`Deserialize`"]));
        assert_eq!(binary, text);
    }
}

#[test]
fn long_lists_and_many_layouts() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Bits<T> {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        low: Option<u8>,
        high: T,
    }
    fn bits<T>(number: u32, bit: u32, high: T) -> Bits<T> {
        let low = (number >> bit & 1 == 1).then_some(1);
        Bits { low, high }
    }
    for len in [127, 128, 255, 256, 511, 16_384] {
        survives(Vec::from_iter(0..len));
    }
    // Each of 256 numbers has a layout of its own.
    let nibble = |n, bit, high| {
        bits(
            n,
            bit,
            bits(n, bit + 1, bits(n, bit + 2, bits(n, bit + 3, high))),
        )
    };
    let byte = |n| bits(n, 4, bits(n, 5, bits(n, 6, bits(n, 7, nibble(n, 0, n)))));
    survives(Vec::from_iter((0..300).map(|n| (byte(n), Some(byte(n))))));
}

#[test]
fn equal_hash_tables_give_equal_bytes_in_binary() {
    let saves = (0..5).map(|_| {
        let entries = (0..20).map(|it| (it.to_string(), HashSet::<_>::from_iter(0..it)));
        let (value, mut world) = (HashMap::<_, _>::from_iter(entries), World::new());
        world.spawn(Holder { value });
        world.save(Encoding::Binary).unwrap().into_bytes()
    });
    assert_eq!(HashSet::<_>::from_iter(saves).len(), 1);
}

#[test]
fn no_sequence_is_reordered() {
    /// A list with the name of a set.
    #[derive(Clone, Debug, PartialEq, Deserialize)]
    #[serde(transparent)]
    struct LinkedHashSet(Vec<u8>);

    impl<'a> IntoIterator for &'a LinkedHashSet {
        type Item = &'a u8;
        type IntoIter = std::slice::Iter<'a, u8>;

        fn into_iter(self) -> Self::IntoIter {
            self.0.iter()
        }
    }

    impl Serialize for LinkedHashSet {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(self)
        }
    }

    let bags = ["sword", "apple"].map(|item| HashMap::from([(item.to_owned(), 1)]));
    let sets = [9, 1].map(|item| HashSet::from([item]));
    survives(Box::<[_]>::from(bags.clone()));
    survives(Box::<[_]>::from(sets.clone()));
    survives(Box::<[_]>::from([
        (9, bags[0].clone()),
        (1, bags[1].clone()),
    ]));
    survives((Vec::from(bags.clone()), VecDeque::from(sets), bags.clone()));
    survives(LinkedHashSet(vec![3, 1, 2]));

    let sum = |value: Box<[_]>| {
        let mut world = World::new();
        world.spawn(Holder { value });
        world.checksum().unwrap()
    };
    let swapped = [bags[1].clone(), bags[0].clone()];
    assert_ne!(sum(bags.into()), sum(swapped.into()));
}

#[test]
fn what_would_load_as_another_variant_is_not_saved() {
    macro_rules! second_is_refused {
        ($First:ty = $first:expr, $Second:ty = $second:expr) => {{
            #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
            #[serde(untagged)]
            enum Either {
                First($First),
                Second($Second),
            }
            survives(Either::First($first));
            let mut world = World::new();
            let value = vec![Either::First($first), Either::Second($second)];
            world.spawn(Holder { value });
            for encoding in ENCODINGS {
                error_naming(world.save(encoding), &["Holder", "another variant"]);
            }
        }};
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Wounded {
        now: i32,
    }
    let id: Entity = "1v1".parse().unwrap();
    second_is_refused!(String = "1v1".into(), Entity = id);
    second_is_refused!(Entity = id, String = "1v1".into());
    second_is_refused!(u8 = 1, u32 = 1);
    second_is_refused!(f32 = 0.5, f64 = 0.1);
    second_is_refused!(f64 = 0.5, i32 = 1);
    second_is_refused!(Wounded = Wounded { now: 1 }, Health = health(1));
    second_is_refused!(Vec<u8> = vec![1], (u8, u8) = (1, 2));

    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save)]
    #[serde(untagged)]
    enum Length {
        Metres(f32),
        Feet(f32),
    }
    let mut world = World::new();
    world.spawn_batch([Length::Metres(1.0), Length::Metres(2.0)]);
    world.save(Encoding::Binary).unwrap();
    world.spawn(Length::Feet(1.0));
    for encoding in ENCODINGS {
        error_naming(world.save(encoding), &["Length", "another variant"]);
    }
}

#[test]
fn a_type_may_drop_a_part_on_purpose() {
    fn forget<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<Entity>, D::Error> {
        Vec::<Entity>::deserialize(from).map(|_| Vec::new())
    }
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Cache(#[serde(deserialize_with = "forget")] Vec<Entity>);

    let mut world = World::new();
    let value = (Cache(vec![Entity::DANGLING]), Value::F64(0.5));
    world.spawn(Holder { value });
    for encoding in ENCODINGS {
        world.save(encoding).unwrap();
    }
}

#[test]
fn a_set_named_hash_set_is_summed_without_its_order_and_saved_with_it() {
    #[derive(Clone, Debug, PartialEq, Deserialize)]
    #[serde(transparent)]
    struct HashSet([u8; 2]);

    impl IntoIterator for &HashSet {
        type Item = u8;
        type IntoIter = std::array::IntoIter<u8, 2>;

        fn into_iter(self) -> Self::IntoIter {
            self.0.into_iter()
        }
    }

    impl Serialize for HashSet {
        fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq(self)
        }
    }

    let value = Value::of(&HashSet([2, 1])).unwrap();
    assert_eq!(value.to::<HashSet>(), Ok(HashSet([2, 1])));
    let [first, second] = [[1, 2], [2, 1]].map(|items| {
        let mut world = World::new();
        world.spawn(Holder {
            value: HashSet(items),
        });
        world.checksum()
    });
    assert_eq!(first, second);
}

#[test]
fn only_the_order_of_a_hash_set_is_ignored_in_a_flattened_variant() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    enum Mode<T> {
        Hunt { seen: T, route: Vec<u8> },
        Flee(u8, Vec<T>),
    }
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Brain<T> {
        #[serde(flatten)]
        mode: Mode<T>,
    }
    fn sum<T: Shape>(seen: impl Fn() -> T, route: [u8; 2]) -> u64 {
        let hunt = Mode::Hunt {
            seen: seen(),
            route: route.into(),
        };
        let value = [hunt, Mode::Flee(1, vec![seen(), seen()])].map(|mode| Brain { mode });
        let mut world = World::new();
        world.spawn(Holder { value });
        world.checksum().unwrap()
    }
    for len in [2, 20] {
        let sums = (0..10).map(|_| sum(|| HashSet::<_>::from_iter(0..len), [1, 2]));
        assert_eq!(HashSet::<_>::from_iter(sums).len(), 1);
    }
    let set = || HashSet::from([1, 2]);
    assert_ne!(sum(set, [1, 2]), sum(set, [2, 1]));
    assert_ne!(sum(set, [1, 2]), sum(|| HashSet::from([1, 3]), [1, 2]));
    assert_ne!(sum(|| vec![1, 2], [1, 2]), sum(|| vec![2, 1], [1, 2]));
    // An ordered set sums as the list that it writes.
    let ordered = || std::collections::BTreeSet::from([9, 10, 11]);
    assert_eq!(sum(ordered, [1, 2]), sum(|| vec![9, 10, 11], [1, 2]));

    type Fixed = std::hash::BuildHasherDefault<std::hash::DefaultHasher>;
    let roomy = |capacity| {
        let mut set = HashSet::with_capacity_and_hasher(capacity, Fixed::default());
        set.extend(0..20);
        set
    };
    assert_eq!(sum(|| roomy(0), [1, 2]), sum(|| roomy(500), [1, 2]));
}
