//! The slots of a set whose values lie close together, however far apart their entities are.
//!
//! An index keeps its slot after a removal, for its next insertion. A word whose slots follow its
//! bits one for one is *linear* and needs only a base; any other word gets a table.
//!
//! ```text
//! slot of bit b = base + table[b]      linear words share the table 0, 1, 2, ...
//! ```

use super::bits::{Bits, Ones, WORD_BITS, index_at, locate};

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

#[derive(Debug, Default)]
struct Tables {
    all: Vec<Table>,
    /// The positions of those that no word uses.
    spare: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Word {
    /// The indices that own a slot: the present ones, and the holes.
    slotted: u64,
    base: isize,
    table: u32,
}

impl super::bits::Word for Word {
    const EMPTY: &'static Self = &Self {
        slotted: 0,
        base: 0,
        table: NO_TABLE,
    };

    #[inline(always)]
    fn bits(&self) -> u64 {
        self.slotted
    }

    #[inline(always)]
    fn bits_mut(&mut self) -> &mut u64 {
        &mut self.slotted
    }
}

impl Word {
    /// Gives `slot` to a bit that has none.
    #[inline(always)]
    fn assign(&mut self, bit: u32, slot: usize, tables: &mut Tables) {
        let base = slot as isize - bit as isize;
        if let Some(table) = tables.all.get_mut(self.table as usize) {
            table[bit as usize] = slot as u32;
        } else if self.slotted == 0 {
            self.base = base;
        } else if self.base != base {
            self.tabulate(tables)[bit as usize] = slot as u32;
        }
        self.slotted |= 1 << bit;
    }

    #[inline(never)]
    fn tabulate<'a>(&mut self, tables: &'a mut Tables) -> &'a mut Table {
        let position = tables.spare.pop().unwrap_or_else(|| {
            tables.all.push(LINEAR);
            tables.all.len() as u32 - 1
        });
        let table = &mut tables.all[position as usize];
        *table = std::array::from_fn(|bit| bit.wrapping_add_signed(self.base) as u32);
        (self.base, self.table) = (0, position);
        table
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
    pub(super) fn linear(base: isize) -> Self {
        let table = &LINEAR;
        Self { base, table }
    }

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
pub(super) struct Packing {
    words: Bits<Word>,
    tables: Tables,
    /// Slots that no index owns. Only large values give theirs up.
    vacant: Vec<u32>,
    /// Slots handed out, holes included.
    slot_count: usize,
    highest_slotted: u32,
    /// Slots that were appended behind the slot of a higher index.
    disorder: usize,
}

impl Packing {
    #[inline(always)]
    pub fn slot_count(&self) -> usize {
        self.slot_count
    }

    #[inline(always)]
    pub fn disorder(&self) -> usize {
        self.disorder
    }

    #[inline(always)]
    pub fn slots(&self, word: usize) -> Slots<'_> {
        let word = self.words.word(word);
        Slots {
            base: word.base,
            table: self.tables.all.get(word.table as usize).unwrap_or(&LINEAR),
        }
    }

    /// The slot that an index owns, filled or not.
    #[inline(always)]
    pub fn slot(&self, index: u32) -> Option<usize> {
        let (word, bit) = locate(index);
        self.words.contains(index).then(|| self.slots(word).of(bit))
    }

    /// Gives the next slot to an index that owns none.
    #[inline(always)]
    pub fn append(&mut self, index: u32) -> usize {
        let ((word, bit), slot) = (locate(index), self.slot_count);
        self.words.occupy(word).assign(bit, slot, &mut self.tables);
        self.slot_count += 1;
        self.disorder += usize::from(index < self.highest_slotted);
        self.highest_slotted = self.highest_slotted.max(index);
        slot
    }

    pub fn vacancies(&self) -> usize {
        self.vacant.len()
    }

    /// Takes an index's slot away, if it has one.
    pub fn vacate(&mut self, index: u32) {
        let Some(slot) = self.slot(index) else { return };
        self.vacant.push(slot as u32);
        let (number, bit) = locate(index);
        let word = self.words.occupy(number);
        word.slotted ^= 1 << bit;
        if word.slotted == 0 {
            // Otherwise the tables would grow with every word that was ever used.
            self.tables
                .spare
                .extend((word.table != NO_TABLE).then_some(word.table));
            *word = *<Word as super::bits::Word>::EMPTY;
            self.words.remove_word(number, 0);
        }
    }

    /// Gives a vacant slot, if there is one, to an index that owns none.
    #[inline(always)]
    pub fn reuse(&mut self, index: u32) -> Option<usize> {
        let ((word, bit), slot) = (locate(index), self.vacant.pop()? as usize);
        self.words.occupy(word).assign(bit, slot, &mut self.tables);
        self.disorder += 1;
        Some(slot)
    }

    /// Gives each present index the slot `index - origin`. The other `slots` become vacant.
    pub fn adopt(&mut self, present: &Bits, origin: u32, slots: usize) {
        for (number, &slotted) in present.words() {
            let base = index_at(number, 0) as isize - origin as isize;
            *self.words.occupy(number) = Word {
                slotted,
                base,
                table: NO_TABLE,
            };
            self.highest_slotted = index_at(number, slotted.ilog2());
        }
        self.vacant.extend(
            (0..slots as u32)
                .rev()
                .filter(|&slot| !present.contains(origin + slot)),
        );
        self.slot_count = slots;
    }

    /// Takes every slot back, and keeps the memory.
    pub fn clear(&mut self) {
        self.words.clear();
        self.tables.all.clear();
        self.tables.spare.clear();
        self.vacant.clear();
        (self.slot_count, self.highest_slotted, self.disorder) = (0, 0, 0);
    }

    /// Gives these indices the slots 0, 1, 2, ... and forgets all others.
    pub fn renumber(&mut self, present: &Bits) {
        self.clear();
        for (number, &bits) in present.words() {
            let word = self.words.occupy(number);
            let (first, count) = (bits.trailing_zeros(), bits.count_ones());
            if (bits >> first).trailing_ones() == count {
                word.base = self.slot_count as isize - first as isize;
            } else {
                let table = word.tabulate(&mut self.tables);
                Ones(bits)
                    .zip(self.slot_count..)
                    .for_each(|(bit, slot)| table[bit as usize] = slot as u32);
            }
            word.slotted = bits;
            self.slot_count += count as usize;
            self.highest_slotted = index_at(number, bits.ilog2());
        }
    }

    pub fn shrink_to_fit(&mut self) {
        self.words.shrink_to_fit();
        self.tables.all.shrink_to_fit();
        self.tables.spare.shrink_to_fit();
        self.vacant.shrink_to_fit();
    }

    pub fn heap_bytes(&self) -> usize {
        let lists = (self.vacant.capacity() + self.tables.spare.capacity()) * size_of::<u32>();
        self.words.heap_bytes() + self.tables.all.capacity() * size_of::<Table>() + lists
    }
}
