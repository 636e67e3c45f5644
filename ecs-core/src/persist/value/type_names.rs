//! What serde does not tell about a type, and its name does.

use std::any::type_name;

/// Whether a collection is walked by an iterator of std's or hashbrown's hash tables.
///
/// serde does not tell a hash set from a list. The collection's own name cannot either, since a
/// `LinkedHashSet` has an order. Should these paths stop matching, only the order becomes arbitrary.
pub(super) fn has_arbitrary_order<I: IntoIterator>() -> bool {
    let iterator = type_name::<I::IntoIter>();
    iterator.starts_with("std::collections::hash::") || iterator.starts_with("hashbrown::")
}

/// Checksums ignore the order of any collection of this name, whatever its iterator. Saves keep it.
pub(super) fn is_named_hash_set<I>() -> bool {
    let outer = type_name::<I>().split('<').next().unwrap_or_default();
    outer.ends_with("::HashSet") && !outer.contains(['[', '('])
}

/// Whether this is serde's private copy of a value, as of the fields of a flattened variant.
pub(super) fn is_buffered<T: ?Sized>() -> bool {
    let name = type_name::<T>();
    name.ends_with("::Content") && name.trim_start_matches('&').starts_with("serde")
}
