//! Taking what an instance was given through its type's migrations, as a load took the instance.
//!
//! Where the two results agree, the game has not changed the field. A baseline has no version, so
//! this is tried only for one that the present type cannot have written.

use std::collections::BTreeMap;

use ecs_core::{ComponentType, Error, FieldTree, Value};

use super::baseline;
use super::print::{parse, print};
use crate::field::Path;
use crate::files::tree;

pub(super) struct Upgrade {
    /// The migrated value of each leaf.
    leaves: BTreeMap<String, Value>,
    sources: Vec<Source>,
}

/// One part of the earlier value.
struct Source {
    path: String,
    /// Its print, if that does not tell its value.
    hash: Option<String>,
    /// The leaves that depend on it.
    heirs: Vec<String>,
}

/// The parts of the earlier value, each with the values that it may have had, the likeliest last.
type Guesses = Vec<(String, Vec<Value>)>;

impl Upgrade {
    /// One for each migration that reads the line.
    pub fn all(line: &str, ty: &ComponentType, has_other_fields: bool) -> Vec<Self> {
        let prints: Vec<_> = baseline::prints(line).collect();
        let guesses = prints.iter().map(|(path, print)| {
            (
                path.to_string(),
                parse(print).map_or_else(stand_ins, |it| vec![it]),
            )
        });
        let mut guesses: Guesses = guesses.collect();
        let is_whole = guesses.iter().all(|it| it.1.len() == 1);
        if !has_other_fields && (!is_whole || ty.make_whole(&assemble(&guesses)).is_ok()) {
            return Vec::new();
        }
        let migrated = |guesses: &Guesses| {
            let earlier = assemble(guesses);
            let all = ty.migrations(&earlier);
            Vec::from_iter(all.map(|it| it.and_then(|it| it.field_tree())))
        };
        let mut upgrades = Vec::new();
        for number in 0..migrated(&guesses).len() {
            let run = |guesses: &Guesses| migrated(guesses).swap_remove(number);
            let first = guesses.clone();
            if let Some(result) = settle(&mut guesses, run) {
                let leaves = leaves(&result);
                let source = |position: usize| Source {
                    path: guesses[position].0.clone(),
                    hash: (first[position].1.len() > 1).then(|| prints[position].1.into()),
                    heirs: heirs(&guesses, position, &leaves, run),
                };
                let sources = (0..guesses.len()).map(source).collect();
                upgrades.push(Self { leaves, sources });
            }
            guesses = first;
        }
        upgrades
    }

    /// Whether the migration is known to give a leaf this value.
    pub fn gives(&self, leaf: &str, value: &Value) -> bool {
        let is_source = |it: &&Source| it.heirs.iter().any(|heir| heir == leaf);
        match self
            .sources
            .iter()
            .filter(is_source)
            .find_map(|it| it.hash.as_ref())
        {
            // It may have been moved unchanged.
            Some(hash) => *hash == print(value),
            None => self.leaves.get(leaf) == Some(value),
        }
    }

    pub fn heirs_of<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a String> {
        let sources = self
            .sources
            .iter()
            .filter(move |it| Path(&it.path).overlaps(Path(path)));
        sources.flat_map(|it| &it.heirs)
    }
}

/// For a long value, a link or a factory's result.
fn stand_ins() -> Vec<Value> {
    let dangling = ecs_core::Entity::DANGLING.into();
    let vectors = (0..=4).rev().map(|len| Value::from(vec![0; len]));
    let others = [
        dangling,
        Value::Map(Vec::new()),
        Value::Option(None),
        false.into(),
        "".into(),
        0.into(),
    ];
    vectors.chain(others).collect()
}

/// Tries the next stand-in of each part that the migration refuses.
fn settle(
    guesses: &mut Guesses,
    run: impl Fn(&Guesses) -> ecs_core::Result<FieldTree>,
) -> Option<FieldTree> {
    loop {
        let field = match run(guesses) {
            Ok(result) => return Some(result),
            Err(Error::InvalidValue { field, .. }) => field,
            Err(_) => return None,
        };
        let is_refused =
            |it: &&mut (String, Vec<Value>)| it.1.len() > 1 && Path(&it.0).overlaps(Path(&field));
        guesses.iter_mut().find(is_refused)?.1.pop();
    }
}

/// The leaves that change with one part. If it cannot be varied, those that are equal to it.
fn heirs(
    guesses: &Guesses,
    position: usize,
    result: &BTreeMap<String, Value>,
    run: impl Fn(&Guesses) -> ecs_core::Result<FieldTree>,
) -> Vec<String> {
    let value = guesses[position].1.last();
    let others = match value {
        Some(&Value::Int(number)) => vec![
            number.saturating_add(100).into(),
            number.saturating_sub(100).into(),
        ],
        Some(Value::F64(number)) => vec![(number * 2.0 + 100.5).into()],
        Some(Value::Bool(flag)) => vec![(!flag).into()],
        Some(Value::String(text)) => vec![format!("{text}?").into()],
        _ => Vec::new(),
    };
    let varied = others.into_iter().find_map(|other| {
        let mut guesses = guesses.clone();
        guesses[position].1 = vec![other];
        Some(leaves(&run(&guesses).ok()?))
    });
    let depends = |(leaf, made): &(&String, &Value)| match &varied {
        Some(varied) => varied.get(*leaf) != Some(made),
        None => value.map(print) == Some(print(made)),
    };
    result
        .iter()
        .filter(depends)
        .map(|it| it.0.clone())
        .collect()
}

fn leaves(tree: &FieldTree) -> BTreeMap<String, Value> {
    let leaf = |path: String| tree.get(&path).ok().map(|value| (path, value));
    tree.leaves().into_iter().filter_map(leaf).collect()
}

fn assemble(guesses: &Guesses) -> Value {
    let mut whole = Value::Struct(Vec::new());
    // A save may hold any path, and no value is deeper than this.
    let parts = guesses
        .iter()
        .filter(|it| tree::names(&it.0).count() <= crate::Library::MAX_DEPTH);
    for (path, values) in parts {
        let value = values.last().cloned().unwrap_or(Value::Unit);
        insert(
            &mut whole,
            &mut tree::names(path).map(|it| it.into_owned()),
            value,
        );
    }
    whole
}

fn insert(whole: &mut Value, names: &mut dyn Iterator<Item = String>, value: Value) {
    match (names.next(), whole, value) {
        (None, whole, value) => *whole = value,
        (Some(name), Value::Struct(fields), Value::Map(entries))
            if name == FieldTree::FLATTENED =>
        {
            let field =
                |(key, value): (Value, Value)| Some((key.to::<String>().ok()?.into(), value));
            fields.extend(entries.into_iter().filter_map(field));
        }
        (Some(name), Value::Struct(fields), value) => {
            if fields.last().is_none_or(|it| it.0 != name) {
                fields.push((name.into(), Value::Struct(Vec::new())));
            }
            fields
                .last_mut()
                .into_iter()
                .zip([value])
                .for_each(|(it, value)| insert(&mut it.1, names, value));
        }
        _ => {}
    }
}
