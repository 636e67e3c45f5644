//! Sets of bits that follow from other state, such as "has a parent".
//!
//! To filters, hooks and snapshots a flag is a tag like any other. No user can insert one, and no list
//! of components, save or checksum shows it.

use std::any::TypeId;
use std::borrow::Cow;
use std::sync::Arc;

use super::bits::Bits;
use super::component::{Component, Untracked};
use super::copies::SetCopy;
use super::id::ComponentId;
use super::paging::{CopyProbe, IsCopy};
use super::set::SparseSet;
use super::sets::Storage;
use super::type_info::{AnyBox, Description, FlagInfo, TypeInfo};
use crate::entity::Entity;

/// The value in the set of every flag.
#[derive(Clone, Copy)]
pub(crate) struct Flag;

impl Component for Flag {
    type Tracking = Untracked;

    fn name() -> Cow<'static, str> {
        Cow::Borrowed("")
    }
}

impl Storage {
    /// `ComponentId::NONE`, whose set is empty, if there is no flag with this key.
    #[inline(always)]
    pub(crate) fn flag(&self, key: TypeId) -> ComponentId {
        ComponentId(self.ids.get_or_zero(key))
    }

    /// `key` must not be the id of a component.
    pub(crate) fn register_flag(
        &mut self,
        key: TypeId,
        name: String,
        is_transient: bool,
        subject: AnyBox,
    ) -> ComponentId {
        if let Some(id) = self.ids.get(key) {
            return ComponentId(id);
        }
        let (description, bitwise) = (Description::new(), CopyProbe::<Flag>::NEW.bitwise());
        let mut description = match is_transient {
            true => description.transient(),
            false => description.copy().in_pages(bitwise, true),
        };
        description.info.flag = Some(FlagInfo { key, subject });
        self.add_set(|| SparseSet::described::<Flag>(description.finish(name.into())))
    }

    pub(crate) fn flags(&self) -> impl Iterator<Item = (&Arc<TypeInfo>, &FlagInfo)> {
        let infos = self.sets.iter().map(SparseSet::type_info);
        infos.filter_map(|info| Some((info, info.flag.as_ref()?)))
    }

    /// Sets or clears the flag of a resident of either half.
    #[inline]
    pub(crate) fn set_flag(&mut self, id: ComponentId, entity: Entity, is_set: bool) {
        self.change_half(entity, |half, entity| match is_set {
            true => half.writer_of(id).insert(entity.index(), Flag),
            false => half.sets[id.index()].discard(entity.index()),
        });
    }
}

impl SetCopy {
    /// What a snapshot would hold of a flag that these indices have.
    pub fn of_flag(info: &Arc<TypeInfo>, indices: &Bits) -> Option<Self> {
        let mut set = SparseSet::described::<Flag>(info.clone());
        (indices.indices()).for_each(|index| set.insert_checked(index, Flag));
        set.copy()
    }
}
