//! A checksum builds no `Value`s, and must still be the released hash of them.

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap, HashSet};

use ecs_core::Subject;
use serde::Serializer;
use serde::ser::SerializeSeq;

use crate::shapes_model::world_with;
use crate::support::*;

fn hash(words: Vec<u64>) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    words.into_iter().fold(0, |hash, word| {
        let mixed = (hash ^ word).wrapping_add(GOLDEN_RATIO);
        let mixed = mixed.wrapping_mul(GOLDEN_RATIO);
        let mixed = (mixed ^ mixed >> 32).wrapping_mul(GOLDEN_RATIO);
        mixed ^ mixed >> 29
    })
}

fn bytes(bytes: impl AsRef<[u8]>) -> Vec<u64> {
    let word = |chunk: &[u8]| chunk.iter().fold(0, |word, &it| word << 8 | u64::from(it));
    let words = bytes.as_ref().chunks(8).map(word);
    [vec![bytes.as_ref().len() as u64], words.collect()].concat()
}

fn words(value: &Value) -> Vec<u64> {
    let float = |it: f64| vec![if it.is_nan() { u64::MAX } else { it.to_bits() }];
    let wide = |it: u128| vec![it as u64, (it >> 64) as u64];
    let counted = |parts: Vec<Vec<u64>>| [vec![parts.len() as u64], parts.concat()].concat();
    let named = |name: &str, part| [bytes(name), words(part)].concat();
    let entry = |(key, value): &(_, _)| hash([words(key), words(value)].concat());
    let (tag, rest) = match value {
        Value::Unit => (0, vec![]),
        Value::Bool(it) => (1, vec![u64::from(*it)]),
        Value::Int(it) => (2, wide(*it as u128)),
        Value::HugeInt(it) => (3, wide(*it)),
        Value::F32(it) => (4, float(f64::from(*it))),
        Value::F64(it) => (5, float(*it)),
        Value::String(it) => (6, bytes(it)),
        Value::Bytes(it) => (7, bytes(it)),
        Value::Entity(it) => (8, vec![it.to_bits()]),
        Value::Option(it) => (9, counted(it.as_deref().map(words).into_iter().collect())),
        Value::List(it) => (10, counted(it.iter().map(words).collect())),
        Value::Map(it) => (11, vec![it.iter().map(entry).fold(0, u64::wrapping_add)]),
        Value::Struct(it) => (
            12,
            counted(it.iter().map(|it| named(&it.0, &it.1)).collect()),
        ),
        Value::Variant(name, it) => (13, named(name, it)),
        other => panic!("the model lacks {other:?}"),
    };
    [vec![tag], rest].concat()
}

/// For a world that has only had spawns. A diff against an empty world shows each as a `Value`.
#[track_caller]
fn check(world: &mut World) -> Result {
    let fact = |tag, id, name: &str, value: &_| [vec![tag, id], bytes(name), words(value)].concat();
    let clock = Value::fields([
        ("tick", Value::Int(0)),
        ("process_time", Value::F64(0.0)),
        ("tick_rate", world.clock().tick_rate().into()),
    ]);
    let mut all = fact(0, 0, "", &clock);
    for difference in world.snapshot()?.diff(&Snapshot::default())? {
        let value = difference.first.unwrap();
        all.extend(match difference.subject {
            Subject::Entity(entity) => fact(1, entity.to_bits(), "", &value),
            Subject::Component(entity, name) => fact(2, entity.to_bits(), &name, &value),
            other => panic!("{other} has changed"),
        });
    }
    let next_ids = Value::fields([
        ("entities", Value::List(vec![])),
        ("keys", Value::Int(0)),
        ("buffers", Value::Int(0)),
    ]);
    all.extend(fact(5, 0, "", &next_ids));
    assert_eq!(world.checksum()?, hash(all));
    Ok(())
}

#[test]
fn random_values_of_every_shape() -> Result {
    (0..1_000).try_for_each(|seed| {
        println!("seed {seed}");
        check(&mut world_with(seed).0)
    })
}

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
struct Holder<T>(T);

#[track_caller]
fn check_value<T: Clone>(value: T) -> Result
where
    Holder<T>: Component,
{
    let mut world = World::new();
    let root = world.spawn((Holder(value), Key::new("a rather long key")));
    world.spawn_batch([ChildOf(root), ChildOf(root)]);
    check(&mut world)
}

#[test]
fn rare_values() -> Result {
    #[derive(Clone, Serialize, Deserialize)]
    struct Pair(u8, Tag);

    check_value((u128::MAX, 7u128, i128::MIN, u64::MAX, -1i8, true, ()))?;
    check_value((f32::NAN, -f64::NAN, -0.0f32, f64::INFINITY, '🦀'))?;
    check_value((c"\x01\xff".to_owned(), Pair(1, Tag), [0u8; 0]))?;
    check_value(HashSet::<_>::from_iter(
        (-20..20).map(|it| (it, format!("{it}\n"))),
    ))?;
    check_value(HashMap::from([(
        (1, 2),
        HashSet::from([Some(10), None, Some(9)]),
    )]))?;
    check_value(Value::fields([("list", vec![1, 2])]))
}

#[test]
fn lists_whose_length_is_unknown_or_wrong() -> Result {
    #[derive(Clone, Deserialize)]
    struct Listed(Option<usize>);
    impl Serialize for Listed {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let mut list = serializer.serialize_seq(self.0)?;
            list.serialize_element(&1)?;
            list.end()
        }
    }
    #[derive(Clone, Deserialize)]
    struct Filtered;
    impl Serialize for Filtered {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_seq((0..9).filter(|it| it % 2 == 0))
        }
    }
    for len in [None, Some(0), Some(1), Some(2)] {
        check_value((1, Listed(len), 2))?;
    }
    check_value(Filtered)
}

#[test]
fn only_a_list_in_a_flattened_variant_has_its_value_read_back() -> Result {
    thread_local!(static READS: Cell<u32> = const { Cell::new(0) });

    #[derive(Clone, Serialize, Deserialize)]
    #[serde(from = "()")]
    struct Counted;
    impl From<()> for Counted {
        fn from((): ()) -> Self {
            READS.set(READS.get() + 1);
            Self
        }
    }
    #[derive(Clone, Serialize, Deserialize)]
    enum Mode {
        Hunt { seen: BTreeSet<u8> },
    }
    #[derive(Clone, Serialize, Deserialize)]
    struct Brain {
        #[serde(flatten)]
        mode: Mode,
    }
    let brain = |len| {
        let seen = (0..len).collect();
        let mode = Mode::Hunt { seen };
        Brain { mode }
    };
    check_value((Counted, vec![1, 2], HashSet::from([1, 2]), brain(1)))?;
    assert_eq!(READS.get(), 0);
    check_value((Counted, brain(2)))?;
    assert_ne!(READS.get(), 0);
    Ok(())
}
