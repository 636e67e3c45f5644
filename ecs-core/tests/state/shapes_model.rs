//! Random values of serde's shapes, nested in each other: each comes back equal, or is not saved.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};

use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::support::*;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub enum Node {
    Nothing,
    Number(i64),
    Real(f32),
    Text(String),
    Id(Entity),
    Maybe(Option<Option<Box<Node>>>),
    Pair(Box<Node>, char),
    List(VecDeque<Node>),
    Maps(Box<[HashMap<String, Node>]>),
    ById(BTreeMap<Entity, Node>),
    Sets {
        hashed: Box<[HashSet<u8>]>,
        ordered: BTreeSet<i64>,
    },
    Fields(Box<Fields>),
    Flat(Box<Flat>),
    Inside(Box<Inside>),
    Beside(Box<Beside>),
    Loose(Loose),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Fields {
    two_words: Node,
    #[serde(rename = "other", default, skip_serializing_if = "Option::is_none")]
    optional: Option<u8>,
    #[serde(skip)]
    cache: u8,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Flat {
    #[serde(flatten)]
    fields: Fields,
    #[serde(flatten)]
    mode: Mode,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    Newtype(Node),
    Tuple(HashSet<u8>, Node),
    Struct { seen: HashSet<u8>, route: Vec<Node> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
pub enum Inside {
    Unit,
    Newtype(Mode),
    Struct { node: Node },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "with")]
pub enum Beside {
    Unit,
    Newtype(Node),
    Tuple(u8, Node),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Loose {
    Small(u8),
    Large(i64),
    Text(String),
    Id(Entity),
    List(Vec<Node>),
    Named { node: Box<Node> },
}

/// Makes the same value from the same seed, with its hash tables in a new order each time.
struct Maker {
    dice: Pcg32,
    ids: [Entity; 2],
}

impl Maker {
    fn below(&mut self, limit: u32) -> u32 {
        self.dice.next_u32() % limit
    }

    fn many<T, C: FromIterator<T>>(&mut self, make: impl Fn(&mut Self) -> T) -> C {
        (0..self.below(4)).map(|_| make(self)).collect()
    }

    fn byte(&mut self) -> u8 {
        self.below(20) as u8
    }

    fn number(&mut self) -> i64 {
        self.dice.next_u64() as i64 >> self.below(64)
    }

    fn text(&mut self) -> String {
        ["", "1v1", "0", "Nothing", "a \"b\""][self.below(5) as usize].into()
    }

    fn id(&mut self) -> Entity {
        self.ids[self.below(2) as usize]
    }

    fn fields(&mut self, depth: u32) -> Fields {
        Fields {
            two_words: self.node(depth),
            optional: (self.below(2) == 0).then_some(1),
            cache: 0,
        }
    }

    fn mode(&mut self, depth: u32) -> Mode {
        match self.below(3) {
            0 => Mode::Newtype(self.node(depth)),
            1 => Mode::Tuple(self.many(Self::byte), self.node(depth)),
            _ => Mode::Struct {
                seen: self.many(Self::byte),
                route: self.many(|it| it.node(depth)),
            },
        }
    }

    fn node(&mut self, depth: u32) -> Node {
        let choice = if depth == 0 {
            self.below(5)
        } else {
            3 + self.below(13)
        };
        let depth = depth.saturating_sub(1);
        let node = |maker: &mut Self| maker.node(depth);
        match choice {
            0 => Node::Nothing,
            1 => Node::Number(self.number()),
            2 => Node::Real(self.number() as f32 / 10.0),
            3 => Node::Text(self.text()),
            4 => Node::Id(self.id()),
            5 => Node::Maybe(match self.below(3) {
                0 => None,
                1 => Some(None),
                _ => Some(Some(node(self).into())),
            }),
            6 => Node::Pair(node(self).into(), 'é'),
            7 => Node::List(self.many(node)),
            8 => Node::Maps(self.many(|it| it.many(|it| (it.text(), node(it))))),
            9 => Node::ById(self.many(|it| (it.id(), node(it)))),
            10 => Node::Sets {
                hashed: self.many(|it| it.many(Self::byte)),
                ordered: self.many(Self::number),
            },
            11 => Node::Fields(self.fields(depth).into()),
            12 => Node::Flat(Box::new(Flat {
                fields: self.fields(depth),
                mode: self.mode(depth),
            })),
            13 => Node::Inside(Box::new(match self.below(3) {
                0 => Inside::Unit,
                1 => Inside::Newtype(self.mode(depth)),
                _ => Inside::Struct { node: node(self) },
            })),
            14 => Node::Beside(Box::new(match self.below(3) {
                0 => Beside::Unit,
                1 => Beside::Newtype(node(self)),
                _ => Beside::Tuple(self.byte(), node(self)),
            })),
            _ => Node::Loose(match self.below(6) {
                0 => Loose::Small(self.byte()),
                1 => Loose::Large(self.number()),
                2 => Loose::Text(self.text()),
                3 => Loose::Id(self.id()),
                4 => Loose::List(self.many(node)),
                _ => Loose::Named {
                    node: node(self).into(),
                },
            }),
        }
    }
}

fn make(seed: u64, ids: [Entity; 2]) -> Node {
    let dice = Pcg32::seed_from_u64(seed);
    Maker { dice, ids }.node(3)
}

pub fn world_with(seed: u64) -> (World, [Entity; 2]) {
    let mut world = World::new();
    let ids = [(); 2].map(|()| world.spawn(()));
    world.insert(ids[0], make(seed, ids)).unwrap();
    (world, ids)
}

#[test]
fn a_value_comes_back_equal_or_is_refused_by_name() -> Result {
    const SEEDS: u64 = 600;
    let mut saved = 0;
    for seed in 0..SEEDS {
        let (mut source, ids) = world_with(seed);
        let (value, sum) = (make(seed, ids), source.checksum()?);
        println!("seed {seed}: {value:?}");
        assert_eq!(world_with(seed).0.checksum()?, sum);
        for encoding in ENCODINGS {
            let save = match source.save(encoding) {
                Ok(save) => save,
                refused => {
                    error_naming(refused, &["Node"]);
                    continue;
                }
            };
            saved += 1;
            let mut world = World::new();
            world.register::<Node>();
            world.load(&save)?;
            assert_eq!(world.get(ids[0]), Some(&value), "{encoding:?}");
            assert_eq!(world.checksum()?, sum, "{encoding:?}");

            let merged = world.merge(&save)?;
            let ids = ids.map(|old| merged.ids[&old]);
            assert_eq!(world.get(ids[0]), Some(&make(seed, ids)), "{encoding:?}");
        }
    }
    assert!(saved > SEEDS * 3 / 2, "only {saved} were saved");
    Ok(())
}
