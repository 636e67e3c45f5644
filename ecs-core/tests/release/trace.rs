//! Sums up what a play sees. Each test has a thread, and so a trace, of its own.

use std::cell::RefCell;
use std::fmt::{Debug, Write as _};
use std::fs::{self, File};
use std::io::{BufWriter, Write as _};
use std::path::PathBuf;
use std::{env, mem};

use ecs_core::{Entity, Error, Result};

use crate::dice::mix;

#[derive(Clone, Copy, Debug)]
pub enum Aspect {
    Ids,
    /// What calls and lookups return.
    Values,
    Loops,
    Hooks,
    Events,
    Changes,
    Errors,
    Drops,
    /// Updates, deferred commands and factories, and their order among the hooks and events.
    Calls,
    Checksum,
    Saves,
}

const NAMES: [&str; 11] = [
    "ids", "values", "loops", "hooks", "events", "changes", "errors", "drops", "calls", "checksum",
    "saves",
];

#[derive(Default)]
struct Trace {
    digests: [u64; NAMES.len()],
    dropped: Vec<u32>,
    file: Option<BufWriter<File>>,
}

thread_local! {
    static TRACE: RefCell<Trace> = RefCell::default();
}

pub fn start(name: &str) {
    let file = env::var_os("ECS_TRACE_DIR")
        .map(PathBuf::from)
        .map(|folder| {
            fs::create_dir_all(&folder).unwrap();
            BufWriter::new(File::create(folder.join(format!("{name}.txt"))).unwrap())
        });
    TRACE.set(Trace {
        file,
        ..Trace::default()
    });
}

pub fn is_written() -> bool {
    TRACE.with_borrow(|trace| trace.file.is_some())
}

pub fn note(aspect: Aspect, label: &str, fact: impl Fact) {
    let digest = fact.add_to(label.add_to(0));
    TRACE.with_borrow_mut(|trace| {
        let mut add = |aspect: Aspect| {
            trace.digests[aspect as usize] = mix(trace.digests[aspect as usize], digest);
        };
        add(aspect);
        if matches!(aspect, Aspect::Hooks | Aspect::Events) {
            add(Aspect::Calls);
        }
        if let Some(file) = &mut trace.file {
            writeln!(file, "{} {label} {fact:?}", NAMES[aspect as usize]).unwrap();
        }
    });
}

/// Notes success, or each error's variant and those fields that are not prose.
pub fn outcome<T>(label: &str, result: Result<T>) -> Option<T> {
    let Err(errors) = &result else {
        note(Aspect::Errors, label, "ok");
        return result.ok();
    };
    for error in errors.iter() {
        let (variant, entities, text) = match error {
            Error::NoSuchEntity { entity, .. } => ("NoSuchEntity", vec![*entity], ""),
            Error::MissingComponent {
                entity, component, ..
            } => ("MissingComponent", vec![*entity], &**component),
            Error::DuplicateEntity { entity, .. } => ("DuplicateEntity", vec![*entity], ""),
            Error::NoParent { entity, .. } => ("NoParent", vec![*entity], ""),
            Error::Cycle { chain, .. } => ("Cycle", chain.clone(), ""),
            Error::DuplicateKey { key, holder, .. } => ("DuplicateKey", vec![*holder], &**key),
            Error::MissingResource { resource, .. } => ("MissingResource", vec![], &**resource),
            Error::Runaway { limit, .. } => ("Runaway", vec![], *limit),
            Error::DuplicateSystem { .. } => ("DuplicateSystem", vec![], ""),
            Error::NoSuchSystem { .. } => ("NoSuchSystem", vec![], ""),
            Error::NoSuchBuffer { .. } => ("NoSuchBuffer", vec![], ""),
            Error::InvalidValue { .. } => ("InvalidValue", vec![], ""),
            Error::OutsideHistory { .. } => ("OutsideHistory", vec![], ""),
            // Its text is the play's own.
            Error::Custom(_) => ("Custom", vec![], &*error.to_string()),
            _ => {
                note(Aspect::Errors, label, "another variant");
                continue;
            }
        };
        note(Aspect::Errors, label, (variant, entities, text));
    }
    None
}

pub fn dropped(value: u32) {
    TRACE.with_borrow_mut(|trace| trace.dropped.push(value));
}

pub fn take_dropped() -> Vec<u32> {
    TRACE.with_borrow_mut(|trace| mem::take(&mut trace.dropped))
}

/// The line of `digests.txt` for all that was noted since the last one.
pub fn end_stage(title: &str) -> String {
    TRACE.with_borrow_mut(|trace| {
        let mut line = title.to_owned();
        for (name, digest) in NAMES.iter().zip(mem::take(&mut trace.digests)) {
            write!(line, " {name}={:08x}", digest >> 32).unwrap();
        }
        if let Some(file) = &mut trace.file {
            writeln!(file, "= {line}")
                .and_then(|()| file.flush())
                .unwrap();
        }
        line
    })
}

/// Like `Hash`, but the same with every compiler. `Debug` serves only the written trace.
pub trait Fact: Debug {
    fn add_to(&self, digest: u64) -> u64;
}

macro_rules! number_facts {
    ($($Number:ty),*) => {$(
        impl Fact for $Number {
            fn add_to(&self, digest: u64) -> u64 {
                mix(digest, *self as u64)
            }
        }
    )*};
}
number_facts!(bool, u8, u32, u64, usize);

macro_rules! tuple_facts {
    ($(($($T:ident $position:tt),*))*) => {$(
        impl<$($T: Fact),*> Fact for ($($T,)*) {
            fn add_to(&self, mut digest: u64) -> u64 {
                $(digest = self.$position.add_to(digest);)*
                digest
            }
        }
    )*};
}
tuple_facts!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3));

impl Fact for Entity {
    fn add_to(&self, digest: u64) -> u64 {
        mix(digest, self.to_bits())
    }
}

impl Fact for str {
    fn add_to(&self, digest: u64) -> u64 {
        self.as_bytes().add_to(digest)
    }
}

impl<T: Fact> Fact for [T] {
    fn add_to(&self, mut digest: u64) -> u64 {
        for item in self {
            digest = item.add_to(digest);
        }
        self.len().add_to(digest)
    }
}

impl<T: Fact> Fact for Vec<T> {
    fn add_to(&self, digest: u64) -> u64 {
        self.as_slice().add_to(digest)
    }
}

impl<T: Fact> Fact for Option<T> {
    fn add_to(&self, digest: u64) -> u64 {
        self.as_slice().add_to(digest)
    }
}

impl<T: Fact + ?Sized> Fact for &T {
    fn add_to(&self, digest: u64) -> u64 {
        (**self).add_to(digest)
    }
}
