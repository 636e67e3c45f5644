//! Fields that a save has and their struct does not read.
//!
//! That is right if the struct writes them all the same, as with `skip_deserializing` or a `tag`.
//! Otherwise a value would be lost. Only the value that has been read can show which it is, so a
//! reader passes over such a field and notes it here.

use std::cell::RefCell;

use super::tree::Names;

/// More than any type has. It keeps the search among them short.
const MOST_FIELDS: usize = 256;

#[derive(Default)]
pub(crate) struct Unread {
    fields: RefCell<Vec<UnreadField>>,
    /// Whether any further field is refused.
    is_closed: bool,
}

pub(crate) struct UnreadField {
    /// The name of the struct or the variant.
    pub owner: String,
    pub name: String,
    /// The fields that are read.
    pub known: Names,
    /// Whether it came as an entry of a map.
    pub is_entry: bool,
    /// Whether the type has been seen to write it.
    pub is_written: bool,
}

impl Unread {
    /// For a reader that passes over these fields and refuses any other.
    pub fn only(fields: Vec<UnreadField>) -> Self {
        Self {
            fields: fields.into(),
            is_closed: true,
        }
    }

    /// Whether a reader may pass over a field of a struct that reads only those that are `known`.
    pub fn admit(&self, owner: &str, name: &str, known: Names) -> bool {
        self.admit_as(false, (owner, known), name)
    }

    /// Like `admit`, for a field that `is_entry` of a map or not.
    pub fn admit_as(&self, is_entry: bool, (owner, known): (&str, Names), name: &str) -> bool {
        let mut fields = self.fields.borrow_mut();
        if fields.iter().any(|it| it.is(owner, name)) {
            return true;
        }
        if self.is_closed || fields.len() == MOST_FIELDS {
            return false;
        }
        fields.push(UnreadField {
            owner: owner.into(),
            name: name.into(),
            known,
            is_entry,
            is_written: false,
        });
        true
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.fields.borrow().is_empty()
    }

    pub fn take(&self) -> Vec<UnreadField> {
        self.fields.take()
    }
}

impl UnreadField {
    pub(super) fn is(&self, owner: &str, name: &str) -> bool {
        self.name == name && self.owner == owner
    }
}
