//! Finding the ids inside a value.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;
use std::mem;

use super::audit::IdAudit;
use super::id::Entity;
use crate::util::for_tuples;

/// A type whose ids can be replaced, when a [`EntityGroup`](crate::EntityGroup) is cloned or moved.
///
/// A component or a relation needs it only if its ids lie in a type of your own, such as a `Vec<Step>`.
/// Then use [the derive](macro@crate::MapEntities) on both. Implement it by hand for a collection from
/// another crate, to leave an id as it is, or to say that a type has none.
#[diagnostic::on_unimplemented(
    message = "the ids in `{Self}` cannot be replaced",
    note = "derive `MapEntities` for the types of your own in it, or implement `MapEntities` by hand"
)]
pub trait MapEntities {
    /// Replaces each id by what `map` gives for it.
    fn map_entities(&mut self, map: &mut dyn FnMut(Entity) -> Entity);

    /// Whether it is certain to hold no id.
    #[doc(hidden)]
    const __IS_PLAIN: bool = false;

    /// A derived implementation passes over the fields that have none, so it may miss an id.
    #[doc(hidden)]
    const __IS_DERIVED: bool = false;

    /// Shows the audit those fields.
    #[doc(hidden)]
    fn __audit(&self, _: &IdAudit) {}
}

pub(crate) type Map<'a> = &'a mut dyn FnMut(Entity) -> Entity;

impl MapEntities for Entity {
    fn map_entities(&mut self, map: Map<'_>) {
        *self = map(*self);
    }
}

// These hold no id, but may be the other half of a tuple or a map that does.
macro_rules! plain {
    ($($(<$T:ident>)? $name:ident),*) => {$(
        impl$(<$T: ?Sized>)? MapEntities for $name$(<$T>)? {
            const __IS_PLAIN: bool = true;

            fn map_entities(&mut self, _: Map<'_>) {}
        }
    )*};
}
plain!(bool, char, f32, f64, String, <T> PhantomData);
plain!(
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize
);

macro_rules! in_place {
    ($([$($N:ident)?] $ty:ty),*) => {$(
        impl<T: MapEntities $(, const $N: usize)?> MapEntities for $ty {
            const __IS_PLAIN: bool = T::__IS_PLAIN;

            fn map_entities(&mut self, map: Map<'_>) {
                self.iter_mut().for_each(|item| item.map_entities(map));
            }

            fn __audit(&self, audit: &IdAudit) {
                self.iter().for_each(|item| item.__audit(audit));
            }
        }
    )*};
}
in_place!([] Option<T>, [] Vec<T>, [] VecDeque<T>, [] [T], [N] [T; N]);

impl<T: MapEntities + ?Sized> MapEntities for Box<T> {
    const __IS_PLAIN: bool = T::__IS_PLAIN;

    fn map_entities(&mut self, map: Map<'_>) {
        T::map_entities(self, map);
    }

    fn __audit(&self, audit: &IdAudit) {
        T::__audit(self, audit);
    }
}

macro_rules! rebuilt {
    ($([$($generics:tt)*] $ty:ty: $item:ty, $entry:pat => [$($part:ident),*];)*) => {$(
        /// Keys that become equal become one entry.
        impl<$($generics)*> MapEntities for $ty {
            const __IS_PLAIN: bool = <$item>::__IS_PLAIN;

            fn map_entities(&mut self, map: Map<'_>) {
                let mut items = Vec::from_iter(mem::take(self));
                items.map_entities(map);
                self.extend(items);
            }

            fn __audit(&self, audit: &IdAudit) {
                for $entry in self {
                    $($part.__audit(audit);)*
                }
            }
        }
    )*};
}
rebuilt! {
    [K: MapEntities + Ord] BTreeSet<K>: K, key => [key];
    [K: MapEntities + Ord, V: MapEntities] BTreeMap<K, V>: (K, V), (key, value) => [key, value];
    [K: MapEntities + Eq + Hash, S: BuildHasher + Default] HashSet<K, S>: K, key => [key];
}

/// Keys that become equal become one entry, with the value of the highest of them.
impl<K, V, S> MapEntities for HashMap<K, V, S>
where
    K: MapEntities + Ord + Hash,
    V: MapEntities,
    S: BuildHasher,
{
    const __IS_PLAIN: bool = <(K, V)>::__IS_PLAIN;

    fn map_entities(&mut self, map: Map<'_>) {
        let mut items = Vec::from_iter(self.drain());
        // Which value is kept must not depend on the order of the hashes.
        items.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        items.map_entities(map);
        self.extend(items);
    }

    fn __audit(&self, audit: &IdAudit) {
        for (key, value) in self {
            key.__audit(audit);
            value.__audit(audit);
        }
    }
}

macro_rules! map_tuple {
    ($($T:ident $t:ident),*) => {
        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($T: MapEntities),*> MapEntities for ($($T,)*) {
            const __IS_PLAIN: bool = true $(&& $T::__IS_PLAIN)*;

            fn map_entities(&mut self, map: Map<'_>) {
                let ($($t,)*) = self;
                $($t.map_entities(map);)*
            }

            fn __audit(&self, audit: &IdAudit) {
                let ($($t,)*) = self;
                $($t.__audit(audit);)*
            }
        }
    };
}
for_tuples!(map_tuple);
