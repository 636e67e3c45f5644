//! Component values, in one sparse set per type.
//!
//! Which entity has which component changes only through `&mut Storage`. Values are also written
//! through `&Storage`, by filters that have proved that nothing else can reach them.

#[cfg(feature = "serde")]
mod assembly;
pub(crate) mod bits;
mod bulk;
mod changes;
mod cloning;
mod column;
mod component;
mod copies;
mod cursor;
mod disabled;
mod flags;
mod group;
mod halves;
mod id;
mod index;
mod info;
mod layout;
mod lists;
mod packing;
mod page;
mod paged;
mod paging;
mod records;
mod replacement;
mod set;
mod sets;
mod shared_bits;
mod split_bits;
mod stretch;
mod type_info;
mod upkeep;

pub use changes::Mut;
pub use cloning::{
    AuditMapped, AuditOpaque, AuditPrintable, AuditedField, IsClone, IsMapped, IsNotClone,
    IsNotMapped, TraitProbe,
};
pub use component::RuleVisitor;
pub use component::{Component, ComponentMut, StableName, Tracked, Tracking, Untracked};
pub use cursor::ChangeCursor;
pub use disabled::Disabled;
pub use group::{ExclusiveIn, Group};
pub use info::ComponentInfo;
pub use paging::{CopyProbe, IsCopy, IsNotCopy};
pub use type_info::{Description, Persistence};

#[cfg(feature = "serde")]
pub(crate) use assembly::Assembly;
pub(crate) use bulk::{Plain, Row, SetList};
pub(crate) use changes::{ChangeKind, Mark, SystemNumber};
pub(crate) use column::prefetch;
pub(crate) use copies::{SetCopies, SetCopy};
pub(crate) use flags::Flag;
pub(crate) use id::ComponentId;
pub(crate) use lists::ListCopy;
pub(crate) use packing::Slots;
#[cfg(feature = "serde")]
pub(crate) use page::ValuePage;
pub(crate) use paged::Paged;
pub(crate) use records::Records;
pub(crate) use replacement::Replacement;
pub(crate) use set::SparseSet;
pub(crate) use sets::Storage;
pub(crate) use split_bits::{SplitBits, VIEW_WORD};
pub(crate) use stretch::Stretch;
pub(crate) use type_info::{AnyBox, TypeInfo, swap_any};
