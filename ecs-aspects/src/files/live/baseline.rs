//! What an aspect gave its instances, by which a reload tells what has changed since.
//!
//! An instance cannot be compared with the library's previous version, because it may be older: from
//! a save, or from an `Aspect` that somebody kept. So it holds on to this, which all the instances
//! of one aspect share. It is text, so that it costs a save or a checksum one string:
//!
//! ```text
//! Health|max=20|lost=0;Cooldown|0=@;Enemy|=()
//! ```
//!
//! `@` stands for a factory's result, and a long value is replaced by its hash.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use ecs_core::Value;
use serde::{Deserialize, Serialize};

use crate::aspect::Aspect;
use crate::files::tree;
use crate::slot::Slot;

pub(super) const MADE: &str = "@";

/// The print of each leaf of a component, by path.
pub(super) type Prints<'a> = BTreeMap<Cow<'a, str>, &'a str>;

#[derive(Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Baseline {
    pub aspect: String,
    given: String,
}

impl Baseline {
    pub fn new(name: &str, aspect: &Aspect) -> Arc<Self> {
        let lines: Vec<_> = aspect.slots().iter().map(line).collect();
        Arc::new(Self {
            aspect: name.into(),
            given: lines.join(";"),
        })
    }

    pub fn components(&self) -> impl Iterator<Item = Cow<'_, str>> {
        self.lines()
            .map(|line| unescape(line.split('|').next().unwrap_or_default()))
    }

    pub(super) fn prints(&self) -> impl Iterator<Item = (Cow<'_, str>, Prints<'_>)> {
        self.components().zip(self.lines().map(prints))
    }

    fn lines(&self) -> impl Iterator<Item = &str> {
        self.given.split(';').filter(|line| !line.is_empty())
    }
}

pub(super) fn line(slot: &Slot) -> &str {
    slot.reflected.line.get_or_init(|| {
        let mut line = escape(&slot.kind().name());
        let Some(sample) = slot.sample() else {
            return format!("{line}|={MADE}");
        };
        for (path, value) in tree::leaves(sample) {
            let print = if slot.is_made_at(&path) {
                MADE.into()
            } else {
                print(value)
            };
            line.extend(["|", &escape(&path), "=", &print]);
        }
        line
    })
}

pub(super) fn prints(line: &str) -> Prints<'_> {
    let leaves = line.split('|').filter_map(|leaf| leaf.split_once('='));
    leaves
        .map(|(path, print)| (unescape(path), print))
        .collect()
}

/// Short text that is equal for equal values.
pub(super) fn print(value: &Value) -> String {
    const LONGEST: usize = 24;
    const FNV_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const FNV_PRIME: u64 = 0x100_0000_01b3;

    let text = value.to_string();
    if text.len() <= LONGEST {
        return escape(&text);
    }
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
    format!("#{:x}", text.bytes().fold(FNV_BASIS, step))
}

const ESCAPES: [(&str, &str); 4] = [("%", "%25"), (";", "%3b"), ("|", "%7c"), ("=", "%3d")];

fn escape(text: &str) -> String {
    (ESCAPES.iter()).fold(text.into(), |text: String, (plain, coded)| {
        text.replace(plain, coded)
    })
}

fn unescape(text: &str) -> Cow<'_, str> {
    if !text.contains('%') {
        return text.into();
    }
    (ESCAPES.iter().rev()).fold(text.into(), |text: Cow<'_, str>, (plain, coded)| {
        text.replace(coded, plain).into()
    })
}
