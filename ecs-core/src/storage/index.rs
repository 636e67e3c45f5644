//! The sparse half of a set: which entity indices are present, and where their values lie.
//!
//! An index keeps its dense slot after a removal, for its next insertion. A word whose slots
//! follow its bits one for one is *linear* and needs only a base; any other word gets a table.
//!
//! ```text
//! slot of bit b = base + table[b]      linear words share the table 0, 1, 2, ...
//! ```

use super::bits::{self, Bits, Ones, WORD_BITS, locate};

type Table = [u32; WORD_BITS as usize];

static LINEAR: Table = {
    let mut table = [0; WORD_BITS as usize];
    let mut bit = 0;
    while bit < WORD_BITS {
        table[bit as usize] = bit;
        bit += 1;
    }
    table
};

const NO_TABLE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub present: u64,
    /// The indices that own a slot: the present ones, and the holes.
    slotted: u64,
    base: isize,
    table: u32,
}

impl bits::Word for Word {
    const EMPTY: &'static Self = &Self {
        present: 0,
        slotted: 0,
        base: 0,
        table: NO_TABLE,
    };

    #[inline(always)]
    fn bits(&self) -> u64 {
        self.present
    }

    #[inline(always)]
    fn bits_mut(&mut self) -> &mut u64 {
        &mut self.present
    }
}

impl Word {
    #[inline(always)]
    fn slots<'a>(&self, tables: &'a [Table]) -> Slots<'a> {
        Slots {
            base: self.base,
            table: tables.get(self.table as usize).unwrap_or(&LINEAR),
        }
    }

    /// Gives `slot` to a bit that has none.
    #[inline(always)]
    fn assign(&mut self, bit: u32, slot: usize, tables: &mut Vec<Table>) {
        let base = slot as isize - bit as isize;
        if let Some(table) = tables.get_mut(self.table as usize) {
            table[bit as usize] = slot as u32;
        } else if self.slotted == 0 {
            self.base = base;
        } else if self.base != base {
            self.tabulate(tables)[bit as usize] = slot as u32;
        }
        self.slotted |= 1 << bit;
    }

    #[inline(never)]
    fn tabulate<'a>(&mut self, tables: &'a mut Vec<Table>) -> &'a mut Table {
        let position = tables.len();
        tables.push(LINEAR.map(|bit| bit.wrapping_add(self.base as u32)));
        (self.base, self.table) = (0, position as u32);
        &mut tables[position]
    }
}

/// The slots of one word. Only those of present bits mean anything.
#[derive(Clone, Copy, Debug)]
pub struct Slots<'a> {
    pub base: isize,
    table: &'a Table,
}

impl Slots<'_> {
    #[inline(always)]
    pub fn offset(self, bit: u32) -> usize {
        self.table[(bit % WORD_BITS) as usize] as usize
    }

    #[inline(always)]
    pub(super) fn of(self, bit: u32) -> usize {
        self.offset(bit).wrapping_add_signed(self.base)
    }

    /// How many of the `len` present bits from `bit` upwards have consecutive slots.
    #[inline(always)]
    pub fn consecutive(self, bit: u32, len: u32) -> u32 {
        if std::ptr::eq(self.table, &LINEAR) {
            return len;
        }
        let first = self.of(bit);
        (1..len)
            .find(|&step| self.of(bit + step) != first + step as usize)
            .unwrap_or(len)
    }
}

#[derive(Debug, Default)]
pub struct SparseIndex {
    words: Bits<Word>,
    tables: Vec<Table>,
    len: usize,
    /// Dense slots handed out, holes included.
    slots: usize,
    highest_slotted: u32,
    /// Slots that were appended behind the slot of a higher index.
    disorder: usize,
}

/// What [`SparseIndex::insert`] found.
pub(super) enum Claim {
    Present(usize),
    Vacant(usize),
}

impl SparseIndex {
    #[inline(always)]
    pub fn bits(&self) -> &Bits<Word> {
        &self.words
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub(super) fn slot_count(&self) -> usize {
        self.slots
    }

    #[inline(always)]
    pub fn slots(&self, word: usize) -> Slots<'_> {
        self.words.word(word).slots(&self.tables)
    }

    /// Marks an index present. With `needs_slot` false, as for a tag, every slot is 0.
    #[inline(always)]
    pub(super) fn insert(&mut self, index: u32, needs_slot: bool) -> Claim {
        let (word, bit) = locate(index);
        let word = self.words.occupy(word);
        let known_slot = |word: &Word| {
            if needs_slot {
                word.slots(&self.tables).of(bit)
            } else {
                0
            }
        };
        if word.present >> bit & 1 != 0 {
            return Claim::Present(known_slot(word));
        }
        let claim = if !needs_slot || word.slotted >> bit & 1 != 0 {
            Claim::Vacant(known_slot(word))
        } else {
            word.assign(bit, self.slots, &mut self.tables);
            self.slots += 1;
            self.disorder += usize::from(index < self.highest_slotted);
            self.highest_slotted = self.highest_slotted.max(index);
            Claim::Vacant(self.slots - 1)
        };
        word.present |= 1 << bit;
        self.len += 1;
        claim
    }

    /// Whether this index and all above it have no slot.
    #[inline(always)]
    pub(super) fn ends_before(&self, index: u32) -> bool {
        self.highest_slotted < index
    }

    /// Marks `len` indices from `first` upwards present, and gives them the next slots. The set
    /// [ends before](Self::ends_before) them.
    pub(super) fn append(&mut self, first: u32, len: u32) {
        for (number, bit, len) in bits::spans(first, len) {
            let word = self.words.occupy(number);
            word.assign(bit, self.slots, &mut self.tables);
            if let Some(table) = self.tables.get_mut(word.table as usize) {
                (0..len).for_each(|step| table[(bit + step) as usize] = self.slots as u32 + step);
            }
            word.slotted |= bits::span_mask(bit, len);
            word.present |= bits::span_mask(bit, len);
            self.slots += len as usize;
            self.len += len as usize;
            self.highest_slotted = bits::index_at(number, bit + len - 1);
        }
    }

    /// Marks an index absent. Returns the slot that it keeps, if it was present.
    #[inline(always)]
    pub(super) fn remove(&mut self, index: u32) -> Option<usize> {
        let word = self.words.remove(index)?;
        self.len -= 1;
        Some(word.slots(&self.tables).of(locate(index).1))
    }

    /// Marks absent some indices of one word, all of which are present.
    #[inline(always)]
    pub(super) fn remove_word(&mut self, word: usize, bits: u64) {
        self.words.remove_word(word, bits);
        self.len -= bits.count_ones() as usize;
    }

    /// Untidiness that is not worth a compaction, which visits every page whatever it holds.
    #[inline(always)]
    fn slack(&self) -> usize {
        32 + 8 * self.words.page_count()
    }

    /// If not, present indices that are neighbours always have neighbouring slots.
    #[inline(always)]
    pub fn has_disorder(&self) -> bool {
        self.disorder != 0
    }

    /// Whether more than one slot in `one_in` is out of order.
    #[inline(always)]
    pub(super) fn is_disordered(&self, one_in: usize) -> bool {
        self.disorder > self.len / one_in + self.slack()
    }

    /// Whether more than half of the slots are holes.
    #[inline(always)]
    pub(super) fn is_hollow(&self) -> bool {
        self.slots > 2 * self.len + self.slack()
    }

    /// The slot of each present index, in index order.
    #[inline]
    pub(super) fn for_each_slot(&self, mut visit: impl FnMut(usize)) {
        self.words.words().for_each(|(_, word)| {
            let slots = word.slots(&self.tables);
            Ones(word.present).for_each(|bit| visit(slots.of(bit)));
        });
    }

    /// Gives the present indices the slots 0, 1, 2, ... and forgets the holes.
    pub(super) fn renumber(&mut self) {
        self.tables.clear();
        let mut next = 0;
        for word in self.words.allocated_words_mut() {
            let present = word.present;
            *word = Word {
                present,
                slotted: present,
                base: 0,
                table: NO_TABLE,
            };
            if present == 0 {
                continue;
            }
            let first = present.trailing_zeros();
            let count = present.count_ones();
            if (present >> first).trailing_ones() == count {
                word.base = next as isize - first as isize;
            } else {
                let table = word.tabulate(&mut self.tables);
                Ones(present)
                    .zip(next..)
                    .for_each(|(bit, slot)| table[bit as usize] = slot);
            }
            next += count;
        }
        self.slots = next as usize;
        self.disorder = 0;
        let last_word = self.words.words().last();
        self.highest_slotted = last_word.map_or(0, |(number, word)| {
            bits::index_at(number, word.present.ilog2())
        });
    }

    pub(super) fn copy_from(&mut self, source: &Self) {
        let Self {
            words,
            tables,
            len,
            slots,
            highest_slotted,
            disorder,
        } = source;
        self.words.clone_from(words);
        self.tables.clone_from(tables);
        (self.len, self.slots) = (*len, *slots);
        (self.highest_slotted, self.disorder) = (*highest_slotted, *disorder);
    }

    /// Frees spare memory. There must be no holes.
    pub(super) fn shrink_to_fit(&mut self) {
        self.words.shrink_to_fit();
        self.tables.shrink_to_fit();
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.words.heap_bytes() + self.tables.capacity() * size_of::<Table>()
    }
}
