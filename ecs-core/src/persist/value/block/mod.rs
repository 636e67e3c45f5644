//! Values in binary, written and read with no tree in between.
//!
//! A *block* holds any number of values of one type. It keeps what they are made of, their
//! *layouts*, apart from their data:
//!
//! ```text
//! layouts   1: Struct  Field "kind" U8  Field "height" U8  End
//! data      (layout 1, 3 values)  07 00  07 01  09 04
//! ```
//!
//! So a value costs only its data, and still describes itself: a changed type is noticed or migrated
//! and never misread. Whatever may differ between two values of a type, such as an option, a variant
//! or the items of a list, has a layout of its own, whose number is in the data.

mod cursor;
mod de;
mod exact;
mod parts;
mod reader;
mod ser;
mod tag;
mod values;
mod writer;

pub(crate) use ser::{write_fields, write_value};
pub(crate) use tag::Tag;
pub(crate) use values::Values;
pub(crate) use writer::{Run, Writer, push_number};
