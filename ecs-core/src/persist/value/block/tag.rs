//! What a layout is made of.

use serde::Deserialize;

/// The reader of a block follows at most this many bytes of layout for each byte of the block, so a
/// small file cannot ask for much time or memory. The writer pads a block that is too small for that.
pub(super) const LAYOUT_PER_BYTE: usize = 64;

/// One byte of a layout, and the data that it calls for. The order is part of the format.
///
/// A *number* is a varint, as in postcard. Layouts are numbered from 1.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[repr(u8)]
pub(crate) enum Tag {
    Unit,
    Bool,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    /// A number.
    U64,
    /// A number, in zigzag form.
    I64,
    U128,
    I128,
    F32,
    F64,
    /// A number of bytes, and those.
    String,
    Bytes,
    /// Two numbers: the index and the version.
    Entity,
    /// Zero for `None`, or the number of the contents' layout.
    Option,
    /// The number of a layout that has a `Field`, with the variant's name, and its contents.
    Variant,
    /// A number of items, and runs of them: the number of a layout, a count in one byte, the items.
    List,
    /// Like a list. The layout of an entry has a key and then a value.
    Map,
    /// The layouts of its parts follow, up to `End`.
    Tuple,
    TupleStruct,
    Newtype,
    /// As for a tuple, with a `Field` before each part.
    Struct,
    /// The layout goes on with a name, in the form of a string.
    Field,
    End,
    /// No file has this. A reader puts it behind each layout, and never takes it.
    #[serde(skip)]
    Stop,
}

impl Tag {
    /// A tuple or an array of this many parts is written as a list, whose layout does not grow with it.
    pub(super) const LONG_TUPLE: usize = 16;
}
