//! The resources in a snapshot.

use std::any::Any;
use std::sync::Arc;

use crate::owner::Owner;
use crate::storage::{AnyBox, TypeInfo};
use crate::util::refill;

/// A resource, or the state of a system. The value is absent if the world had none.
pub(crate) struct Stored {
    pub info: Arc<TypeInfo>,
    pub value: Option<AnyBox>,
}

impl Stored {
    pub fn new(info: &Arc<TypeInfo>, value: Option<AnyBox>) -> Self {
        let info = info.clone();
        Self { info, value }
    }

    pub fn get(&self) -> Option<&dyn Any> {
        self.value.as_deref().map(|value| value as &dyn Any)
    }

    /// The type and the value, if there is one.
    pub fn entry(&self) -> Option<(&Arc<TypeInfo>, &dyn Any)> {
        Some((&self.info, self.get()?))
    }

    pub fn copy(&mut self, info: &Arc<TypeInfo>, value: Option<&dyn Any>) {
        self.info.clone_from(info);
        match value.zip(info.copier()) {
            Some((value, copier)) => (copier.clone_into)(value, &mut self.value),
            None => self.value = None,
        }
    }
}

pub(super) type NewCopies = Box<dyn Fn() -> Box<dyn AnyBufferCopies> + Send + Sync>;

impl TypeInfo {
    /// `None` unless this is a `Buffers` whose elements can be copied.
    pub(super) fn new_buffer_copies(&self) -> Option<Box<dyn AnyBufferCopies>> {
        Some(self.paging.as_ref()?.downcast_ref::<NewCopies>()?())
    }
}

/// Each `&dyn Any` here is the world's `Buffers` of the same type.
pub(crate) trait AnyBufferCopies: Any + Send + Sync {
    fn clear(&mut self);
    fn copy_from(&mut self, source: &dyn AnyBufferCopies);
    fn capture(&mut self, live: &mut dyn Any);

    /// Clones the buffers in which the world differs. Call it again if any may have been written since.
    fn stage(&mut self, live: Option<&dyn Any>);

    /// The new `Buffers`, which takes over from the world those that do not differ. It runs no user code.
    fn take_staged(&mut self, live: Option<&mut dyn Any>) -> Option<AnyBox>;

    /// A `Buffers` with clones of all elements.
    #[cfg(feature = "serde")]
    fn assemble(&self) -> AnyBox;

    /// Frees the world's pages that no snapshot shares.
    fn release_pages(&self, live: &mut dyn Any);
}

pub(crate) struct StoredBuffers {
    pub info: Arc<TypeInfo>,
    pub copies: Box<dyn AnyBufferCopies>,
}

/// Copies of the resources that are not transient.
#[derive(Default)]
pub(crate) struct ResourceCopies {
    pub values: Vec<Stored>,
    /// A load has its buffers among the `values` instead.
    pub buffers: Vec<StoredBuffers>,
}

impl ResourceCopies {
    pub(super) fn copy_values<'a>(
        &mut self,
        values: impl Iterator<Item = (&'a Arc<TypeInfo>, Option<&'a dyn Any>)>,
    ) {
        let copy = |stored: &mut Stored, (info, value)| stored.copy(info, value);
        refill(&mut self.values, values, |it| Stored::new(it.0, None), copy);
    }

    /// Has `copy` fill in the buffers of each type from its source, in the memory that there is.
    pub(super) fn copy_buffers<'a, S>(
        &mut self,
        sources: impl Iterator<Item = (&'a Arc<TypeInfo>, S)>,
        copy: impl Fn(&mut dyn AnyBufferCopies, S),
    ) {
        let new = |info: &Arc<TypeInfo>| StoredBuffers {
            info: info.clone(),
            copies: info.new_buffer_copies().expect("these are buffers"),
        };
        refill(
            &mut self.buffers,
            sources,
            |it| new(it.0),
            |stored, (info, source)| {
                if !stored.info.is_same_type(info) {
                    *stored = new(info);
                }
                copy(&mut *stored.copies, source);
            },
        );
    }

    /// Drops the users' values.
    pub fn clear(&mut self) {
        self.values.clear();
        self.buffers.iter_mut().for_each(|it| it.copies.clear());
    }
}

impl Owner for ResourceCopies {
    type Contents<'a> = (&'a [Stored], &'a [StoredBuffers]);

    fn copy_from(&mut self, Self { values, buffers }: &Self) {
        self.copy_values(values.iter().map(|it| (&it.info, it.get())));
        let sources = buffers.iter().map(|it| (&it.info, &*it.copies));
        self.copy_buffers(sources, |copies, source| copies.copy_from(source));
    }

    fn contents(&self) -> Self::Contents<'_> {
        let Self { values, buffers } = self;
        (values, buffers)
    }
}
