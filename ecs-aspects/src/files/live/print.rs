//! A value as short text that is equal for equal values, and the way back where there is one.

use std::borrow::Cow;

use ecs_core::{Entity, Value};

use crate::link::{Targets, fnv};

/// In place of what a factory makes.
pub(super) const MADE: &str = "@";

/// Starts a value with links, which is kept in full so that each instance can put its ids in.
const LINKED: char = '&';

/// The most bytes of a value that are kept.
const LONGEST: usize = 24;

/// A long value is replaced by its hash.
pub(super) fn print(value: &Value) -> String {
    let text = value.to_string();
    if text.len() <= LONGEST {
        return escape(&text);
    }
    format!("#{:x}", fnv(&text))
}

pub(super) fn print_linked(value: &Value) -> String {
    format!("{LINKED}{}", escape(&value.to_string()))
}

/// Whether `given` was printed for this value, on an entity whose links lead to `targets`.
pub(super) fn is_print_of(given: &str, value: &Value, targets: &Targets) -> bool {
    if let Some(linked) = given.strip_prefix(LINKED) {
        let stand_ins = targets
            .0
            .iter()
            .filter_map(|(&bits, id)| Some((Entity::from_bits(bits)?, id)));
        let bind = |text: String, (stand_in, id): (Entity, &Entity)| {
            text.replace(&stand_in.to_string(), &id.to_string())
        };
        return stand_ins.fold(unescape(linked).into(), bind) == value.to_string();
    }
    // A field that was an integer may have become a float of the same value.
    let print = print(value);
    given == print || print.strip_suffix(".0") == Some(given)
}

/// The value that has this print, unless that is a hash, or has escapes in its text.
pub(super) fn parse(print: &str) -> Option<Value> {
    let text = unescape(print);
    let mut rest = Some(&*text).filter(|it| it.len() <= LONGEST && !it.contains('\\'))?;
    take_value(&mut rest).filter(|_| rest.is_empty())
}

fn take_value(rest: &mut &str) -> Option<Value> {
    if take(rest, "\"") {
        let (text, after) = rest.split_once('"')?;
        *rest = after;
        return Some(text.into());
    }
    if take(rest, "[") {
        return take_items(rest, "]", take_value).map(Value::List);
    }
    if take(rest, "(") {
        let items = take_items(rest, ")", take_value)?;
        let fields = (0..).map(|position: usize| position.to_string());
        return Some(if items.is_empty() {
            Value::Unit
        } else {
            Value::fields(fields.zip(items))
        });
    }
    if take(rest, "{") {
        let entry = |rest: &mut &str| {
            let key = match take_value(rest)? {
                Value::Variant(name, inner) if *inner == Value::Unit => name.into_owned().into(),
                key => key,
            };
            take(rest, ": ").then_some(())?;
            Some((key, take_value(rest)?))
        };
        return take_items(rest, "}", entry).map(Value::Map);
    }
    let is_word = |it: char| it.is_alphanumeric() || "_-.".contains(it);
    let (word, after) = rest.split_at(rest.find(|it| !is_word(it)).unwrap_or(rest.len()));
    *rest = after;
    let scalar = (word.parse::<i128>().ok().map(Value::from))
        .or_else(|| word.parse::<f64>().ok().map(Value::from))
        .or_else(|| word.parse::<bool>().ok().map(Value::from))
        .or_else(|| word.parse::<Entity>().ok().map(Value::from));
    let contents = match take(rest, "(") {
        true => take_items(rest, ")", take_value)?.pop(),
        false => None,
    };
    scalar.or_else(|| match word {
        "" => None,
        "Some" | "None" => Some(contents.into()),
        _ => Some(Value::Variant(
            word.to_owned().into(),
            Box::new(contents.unwrap_or(Value::Unit)),
        )),
    })
}

fn take_items<T>(
    rest: &mut &str,
    end: &str,
    item: impl Fn(&mut &str) -> Option<T>,
) -> Option<Vec<T>> {
    let mut items = Vec::new();
    while !take(rest, end) {
        (items.is_empty() || take(rest, ", ")).then_some(())?;
        items.push(item(rest)?);
    }
    Some(items)
}

fn take(rest: &mut &str, start: &str) -> bool {
    rest.strip_prefix(start)
        .map(|after| *rest = after)
        .is_some()
}

const ESCAPES: [(&str, &str); 4] = [("%", "%25"), (";", "%3b"), ("|", "%7c"), ("=", "%3d")];

pub(super) fn escape(text: &str) -> String {
    (ESCAPES.iter()).fold(text.into(), |text: String, (plain, coded)| {
        text.replace(plain, coded)
    })
}

pub(super) fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('%') {
        return text.into();
    }
    (ESCAPES.iter().rev()).fold(text.into(), |text: Cow<'_, str>, (plain, coded)| {
        text.replace(coded, plain).into()
    })
}
