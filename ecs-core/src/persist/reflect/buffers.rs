//! serde for buffers and their handles.

use std::fmt;

use serde::de::{DeserializeOwned, Error as _, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::prints::Prints;
use super::source::read_as;
use crate::error::Result;
use crate::resource::{Buffer, Buffers};
use crate::storage::Description;

impl<T> Serialize for Buffer<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.number.serialize(serializer)
    }
}

impl<'de, T> Deserialize<'de> for Buffer<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::deserialize(deserializer).map(Self::new)
    }
}

impl<T: Serialize> Serialize for Buffers<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let entries: Vec<_> = self.iter().collect();
        entries.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Buffers<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let entries = Vec::<(u64, Elements<T>)>::deserialize(deserializer)?;
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            let problem = "buffers must come in ascending order of their numbers";
            return Err(D::Error::custom(problem));
        }
        let entries = entries.into_iter().map(|(number, it)| (number, it.0));
        Ok(Self::from_sorted(entries))
    }
}

/// Reads like a `Vec`, and ends with no spare room. A buffer is large, and keeps its size for ever.
struct Elements<T>(Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Elements<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self(Vec::new()))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Elements<T> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(element) = items.next_element()? {
            if self.0.len() == self.0.capacity() {
                // A length in a file is not trusted, so the room at most doubles.
                let left = items.size_hint().unwrap_or(usize::MAX);
                self.0.reserve_exact(1 + left.min(self.0.len()));
            }
            self.0.push(element);
        }
        self.0.shrink_to_fit();
        Ok(self)
    }
}

#[doc(hidden)]
impl<T: Send + Sync + 'static> Description<Buffers<T>> {
    pub fn fingerprint_elements(self) -> Self
    where
        T: Serialize + Clone,
    {
        self.amend(|reflection| reflection.prints.buffers = Prints::of_buffers::<T>)
    }

    pub fn migrate_elements<Old: DeserializeOwned + Into<T>>(self, version: u32) -> Self {
        self.migrate_by(version, |source, unread, take| {
            let convert =
                |(number, old): (_, Vec<Old>)| (number, old.into_iter().map(Old::into).collect());
            let old = read_as::<Buffers<Old>>(source, unread)?.into_sorted();
            take(&mut Some(Buffers::<T>::from_sorted(old.map(convert))))
        })
    }
}
