//! The pools that can lend an index.
//!
//! An index reads the component of every entity. A pool of that component with no condition overlaps every
//! filter that could write it, so while such a pool is borrowed, none does.

use super::condition::MaybeDisabled;
use super::pool::Pool;
use crate::links::{Index, Indexed};

macro_rules! index {
    ($($Q:ty, $C:ty, $names:literal, $doc:literal;)*) => {$(
        impl<T: Indexed> Pool<$Q, $C> {
            #[doc = $doc]
            pub fn index(&self) -> Index<'_, T> {
                Index::new(self.view().storage, self.view().view_half(), $names)
            }
        }
    )*};
}

index! {
    &T, (), false, "Finds entities by the key of their `T`. In a loop, get it from a [`Peek<&T>`](crate::Peek).";
    &mut T, (), false, "Finds entities by the key of their `T`, with all that this pool has written.";
    &T, MaybeDisabled, true, "Finds entities by the key of their `T`, disabled ones too.";
}
