//! Finding the hash sets that serde has hidden, for checksums and diffs.
//!
//! serde copies the fields of a flattened variant into a buffer before it writes them, and a hash set
//! then looks like any list. Only the type knows, so it is asked: it reads a changed tree and writes
//! it again, which is called an *echo* here. A set drops an item that comes twice, and a hash set
//! does not keep the order that it was given.

use std::mem;

use super::ser::BUFFERED;
use super::tree::Value;

/// A randomly seeded set of two items gives one order this often in a row once in 2^39 times.
const ECHOES: usize = 40;

#[derive(Clone)]
enum Step {
    Position(usize),
    Field(usize),
    Key(Value),
    Inner,
}

type Path = Vec<Step>;

/// Removes the marks from a tree, and gives each hash set among the marked lists an order that
/// depends only on its items. `echo` fails if the type refuses a tree.
pub(crate) fn settle_buffered_sets(tree: &mut Value, echo: impl Fn(&Value) -> Option<Value>) {
    if !has_marks(tree) {
        return;
    }
    let mut levels = Vec::new();
    unmark(tree, &mut Vec::new(), 0, &mut levels);
    // The lists of one level are not inside each other, so one echo serves them all.
    for paths in levels {
        settle(tree, paths, &echo);
    }
}

fn has_marks(value: &Value) -> bool {
    match value {
        Value::Variant(name, inner) => name == BUFFERED || has_marks(inner),
        Value::Option(Some(inner)) => has_marks(inner),
        Value::List(items) => items.iter().any(has_marks),
        Value::Struct(fields) => fields.iter().any(|(_, it)| has_marks(it)),
        Value::Map(entries) => entries
            .iter()
            .any(|(key, it)| has_marks(key) || has_marks(it)),
        _ => false,
    }
}

/// Adds the path of each marked list to `levels`, by the number of marked lists around it.
fn unmark(value: &mut Value, path: &mut Path, mut level: usize, levels: &mut Vec<Vec<Path>>) {
    if let Value::Variant(name, list) = value
        && name == BUFFERED
    {
        *value = mem::replace(list, Value::Unit);
        levels.resize(levels.len().max(level + 1), Vec::new());
        levels[level].push(path.clone());
        level += 1;
    }
    let mut descend = |step, part: &mut Value| {
        path.push(step);
        unmark(part, path, level, levels);
        path.pop();
    };
    match value {
        Value::Option(Some(inner)) | Value::Variant(_, inner) => descend(Step::Inner, inner),
        Value::List(items) => {
            (items.iter_mut().enumerate()).for_each(|(at, it)| descend(Step::Position(at), it));
        }
        Value::Struct(fields) => {
            (fields.iter_mut().enumerate())
                .for_each(|(at, it)| descend(Step::Field(at), &mut it.1));
        }
        Value::Map(entries) => {
            for (key, part) in entries {
                // A hash set cannot be hashed or ordered, so no key has one.
                unmark(key, &mut Vec::new(), 0, &mut Vec::new());
                descend(Step::Key(key.clone()), part);
            }
        }
        _ => {}
    }
}

fn list_at<'a>(tree: &'a mut Value, path: &[Step]) -> Option<&'a mut Vec<Value>> {
    let found = path
        .iter()
        .try_fold(tree, |value, step| match (value, step) {
            (Value::Option(Some(inner)) | Value::Variant(_, inner), Step::Inner) => {
                Some(&mut **inner)
            }
            (Value::List(items), Step::Position(at)) => items.get_mut(*at),
            (Value::Struct(fields), Step::Field(at)) => Some(&mut fields.get_mut(*at)?.1),
            (Value::Map(entries), Step::Key(key)) => {
                Some(&mut entries.iter_mut().find(|it| it.0 == *key)?.1)
            }
            _ => None,
        });
    match found? {
        Value::List(items) => Some(items),
        _ => None,
    }
}

fn sort(items: &mut [Value]) {
    items.sort_by_cached_key(Value::to_string);
}

fn settle(
    tree: &mut Value,
    mut paths: Vec<Path>,
    echo: &impl Fn(&Value) -> Option<Value>,
) -> Option<()> {
    let changed = |paths: &[Path], change: fn(&mut [Value])| {
        let mut copy = tree.clone();
        for path in paths {
            list_at(&mut copy, path)
                .into_iter()
                .for_each(|items| change(items));
        }
        copy
    };
    let mut doubled = changed(&paths, |items| {
        if let [first, .., last] = items {
            last.clone_from(first);
        }
    });
    let Some(mut answer) = echo(&doubled) else {
        // A list that refuses a repeated item is no set, and must not hide those that are.
        if paths.len() > 1 {
            let rest = paths.split_off(paths.len() / 2);
            settle(tree, paths, echo);
            settle(tree, rest, echo);
        }
        return None;
    };
    paths.retain(|path| {
        let lists = list_at(&mut answer, path).zip(list_at(&mut doubled, path));
        lists.is_some_and(|(answer, given)| answer.len() < given.len())
    });
    if paths.is_empty() {
        return Some(());
    }

    let mut sorted = changed(&paths, sort);
    let mut reversed = changed(&paths, |items| {
        sort(items);
        items.reverse();
    });
    let (mut first, mut of_reversed) = (echo(&sorted)?, echo(&reversed)?);
    for _ in 1..ECHOES {
        let mut again = echo(&sorted)?;
        paths.retain(|path| {
            let is_steady = list_at(&mut again, path) == list_at(&mut first, path);
            if !is_steady && let Some(items) = list_at(tree, path) {
                sort(items);
            }
            is_steady
        });
        if paths.is_empty() {
            return Some(());
        }
    }
    // What is left keeps the order of insertion, or has its own: by comparison, or by a fixed hash.
    for path in &paths {
        let (own, given) = (list_at(&mut first, path)?, list_at(&mut sorted, path)?);
        let keeps_order =
            own == given && list_at(&mut of_reversed, path) == list_at(&mut reversed, path);
        let mut items = own.clone();
        sort(&mut items);
        if !keeps_order && items == *given {
            mem::swap(list_at(tree, path)?, own);
        }
    }
    Some(())
}
