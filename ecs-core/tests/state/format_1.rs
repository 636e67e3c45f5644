//! Values in binary saves of format 1, written here as the release wrote them.

use crate::memory::peak_bytes_in;
use crate::shapes_model::{Node, world_with};
use crate::support::*;

#[derive(Default)]
struct Tokens {
    bytes: Vec<u8>,
    shapes: Vec<Vec<String>>,
}

impl Tokens {
    fn token(&mut self, tag: u8, contents: impl Serialize) {
        self.bytes
            .extend(postcard::to_allocvec(&(tag, contents)).unwrap());
    }

    fn shaped(&mut self, tag: u8, names: Vec<String>) {
        if !self.shapes.contains(&names) {
            self.shapes.push(names.clone());
        }
        self.token(tag, self.shapes.iter().position(|it| *it == names).unwrap());
    }

    fn write(&mut self, value: &Value) {
        match value {
            Value::Unit => self.token(0, ()),
            Value::Bool(it) => self.token(1 + u8::from(*it), ()),
            Value::Int(it) => self.token(3, it),
            Value::HugeInt(it) => self.token(4, it),
            Value::F32(it) => self.token(5, it),
            Value::F64(it) => self.token(6, it),
            Value::String(it) => self.token(7, it),
            Value::Bytes(it) => self.token(8, it),
            Value::Entity(it) => self.token(9, it),
            Value::Option(it) => {
                self.token(10 + u8::from(it.is_some()), ());
                it.iter().for_each(|it| self.write(it));
            }
            Value::List(items) => {
                self.token(12, items.len());
                items.iter().for_each(|it| self.write(it));
            }
            Value::Map(entries) => {
                self.token(13, entries.len());
                let parts = entries.iter().flat_map(|(key, value)| [key, value]);
                parts.for_each(|it| self.write(it));
            }
            Value::Struct(fields) => {
                self.shaped(14, fields.iter().map(|it| it.0.to_string()).collect());
                fields.iter().for_each(|it| self.write(&it.1));
            }
            Value::Variant(name, contents) => {
                self.shaped(15, vec![name.to_string()]);
                self.write(contents);
            }
            other => panic!("format 1 lacks {other:?}"),
        }
    }
}

/// The entities `1v1` and `2v1`, of which the first has a component of this name.
pub fn subtree_of_format_1(name: &str, value: &Value) -> Save {
    let mut tokens = Tokens::default();
    tokens.write(value);
    let components = vec![(name, 1u32, vec![((1u32, 1u32), tokens.bytes)])];
    let (none, entities) = (Vec::<u8>::new(), vec![(1u32, 1u32), (2, 1)]);
    let document = (1u32, entities, &none, &none, components, None::<u8>);
    sealed(&postcard::to_allocvec(&(document, tokens.shapes)).unwrap())
}

#[test]
fn random_values_are_read_as_their_trees_are() -> Result {
    let mut read = 0;
    for seed in 0..400 {
        let (source, ids) = world_with(seed);
        let tree = Value::of(source.get::<Node>(ids[0]).unwrap())?;
        let mut world = World::new();
        world.register::<Node>();
        let merged = world.merge(&subtree_of_format_1("Node", &tree));
        let node = merged.ok().and_then(|_| world.remove::<Node>(ids[0]));
        read += u32::from(node.is_some());
        assert_eq!(node, tree.to().ok(), "seed {seed}");
    }
    assert!(read > 300, "{read}");
    Ok(())
}

#[test]
fn a_large_value_needs_no_tree() -> Result {
    #[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
    #[component(save)]
    struct Army(Vec<Health>);

    let army = Army((0..50_000).map(health).collect());
    let save = subtree_of_format_1("Army", &Value::of(&army)?);
    let mut world = World::new();
    world.register::<Army>();
    let (merged, peak) = peak_bytes_in(|| world.merge(&save));
    assert_eq!(world.get(merged?.roots[0]), Some(&army));
    assert!(peak <= 6 * size_of_val(&*army.0), "{peak}");
    Ok(())
}
