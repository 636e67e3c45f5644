//! What the derive sees of a type, and serde does not tell: doc comments, the names that fields have
//! in Rust, and the types of those that are flattened.

use std::marker::PhantomData;

use serde::de::DeserializeOwned;

use crate::persist::value::Probe;
use crate::util::opaque_debug;

/// Lets one type deserialise itself from a probe.
#[derive(Clone, Copy)]
pub struct Prober(pub(super) fn(Probe<'_>));

opaque_debug!(Prober);

impl Prober {
    pub(super) fn of<T: DeserializeOwned>() -> Self {
        Self(|probe| _ = T::deserialize(probe))
    }
}

/// A type's definition.
#[derive(Debug, Default)]
pub struct Declared {
    pub doc: &'static str,
    /// Whether serde writes its named fields as they are, with no conversion in between.
    pub is_struct: bool,
    /// Those fields, or the variants of an enum.
    pub fields: Vec<DeclaredField>,
}

#[derive(Debug)]
pub struct DeclaredField {
    pub rust_name: &'static str,
    /// Its name in files, and then its aliases. A flattened field has none.
    pub names: &'static [&'static str],
    pub doc: &'static str,
    /// For a flattened field, if its type's own `Deserialize` reads it.
    pub flattened: Option<Prober>,
}

/// Finds a field's `Deserialize` in the way of `DefaultProbe`, since a generic type need not have one.
#[derive(Debug)]
pub struct ReadsProbe<T>(PhantomData<T>);

impl<T> ReadsProbe<T> {
    pub const NEW: Self = Self(PhantomData);
}

pub trait Reads {
    fn prober(&self) -> Option<Prober>;
}

impl<T: DeserializeOwned> Reads for ReadsProbe<T> {
    fn prober(&self) -> Option<Prober> {
        Some(Prober::of::<T>())
    }
}

pub trait ReadsUnknown {
    fn prober(&self) -> Option<Prober> {
        None
    }
}

impl<T> ReadsUnknown for &ReadsProbe<T> {}
