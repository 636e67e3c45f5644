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

/// Copies of the resources that are not transient.
#[derive(Default)]
pub(crate) struct ResourceCopies(pub Vec<Stored>);

impl ResourceCopies {
    pub(super) fn copy<'a>(
        &mut self,
        resources: impl Iterator<Item = (&'a Arc<TypeInfo>, Option<&'a dyn Any>)>,
    ) {
        let copy = |stored: &mut Stored, (info, value)| stored.copy(info, value);
        refill(&mut self.0, resources, |it| Stored::new(it.0, None), copy);
    }
}

impl Owner for ResourceCopies {
    type Contents<'a> = &'a [Stored];

    fn copy_from(&mut self, Self(values): &Self) {
        self.copy(values.iter().map(|it| (&it.info, it.get())));
    }

    fn contents(&self) -> &[Stored] {
        let Self(values) = self;
        values
    }
}
