//! serde for buffers and their handles.

use serde::de::{DeserializeOwned, Error as _};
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
        let entries = Vec::<(u64, Vec<T>)>::deserialize(deserializer)?;
        if !entries.is_sorted_by(|a, b| a.0 < b.0) {
            let problem = "buffers must come in ascending order of their numbers";
            return Err(D::Error::custom(problem));
        }
        Ok(Self::from_sorted(entries))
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
        self.migrate_by(version, |source| {
            let convert =
                |(number, old): (_, Vec<Old>)| (number, old.into_iter().map(Old::into).collect());
            let old = read_as::<Buffers<Old>>(source)?.into_sorted();
            Ok(Box::new(Buffers::<T>::from_sorted(old.map(convert))))
        })
    }
}
