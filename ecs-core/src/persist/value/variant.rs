//! Which variant a Rust value is. serde does not say that of an untagged enum.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::mem::discriminant;

/// The same for all values of one variant, within one run. Any other type has one variant.
pub(super) fn variant_hash<T>(value: &T) -> u64 {
    hash_of(&|mut hasher| discriminant(value).hash(&mut hasher))
}

/// Behind a `dyn`, the hasher is not compiled again for each type.
fn hash_of(write: &dyn Fn(&mut dyn Hasher)) -> u64 {
    let mut hasher = DefaultHasher::new();
    write(&mut hasher);
    hasher.finish()
}
