//! Sets of entity indices, one bit each, on three levels:
//!
//! ```text
//! page     4096 indices; allocated when one of them is first used
//! summary  one per page; bit w is set if word w of the page is not empty
//! word     64 indices
//! ```

use std::ops::Range;

pub(crate) const WORD_BITS: u32 = 64;
pub(crate) const PAGE_WORDS: usize = 64;

/// The word that holds an entity index, and the bit within it.
#[inline(always)]
pub(crate) fn locate(index: u32) -> (usize, u32) {
    ((index / WORD_BITS) as usize, index % WORD_BITS)
}

/// The inverse of [`locate`].
#[inline(always)]
pub(crate) fn index_at(word: usize, bit: u32) -> u32 {
    word as u32 * WORD_BITS + bit
}

/// `len` ones from `bit` upwards. `len` is at least 1.
#[inline(always)]
pub(crate) fn span_mask(bit: u32, len: u32) -> u64 {
    (u64::MAX >> (WORD_BITS - len)) << bit
}

/// The positions of a word's ones, in ascending order.
pub(crate) struct Ones(pub u64);

impl Iterator for Ones {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        if self.0 == 0 {
            return None;
        }
        let bit = self.0.trailing_zeros();
        self.0 &= self.0 - 1;
        Some(bit)
    }
}

/// 64 bits, and whatever else is kept for the same 64 indices.
pub trait Word: Copy + 'static {
    const EMPTY: &'static Self;

    fn bits(&self) -> u64;
    fn bits_mut(&mut self) -> &mut u64;
}

impl Word for u64 {
    const EMPTY: &'static Self = &0;

    #[inline(always)]
    fn bits(&self) -> u64 {
        *self
    }

    #[inline(always)]
    fn bits_mut(&mut self) -> &mut u64 {
        self
    }
}

#[derive(Debug)]
pub struct Bits<W = u64> {
    pages: Vec<Page<W>>,
}

#[derive(Debug)]
struct Page<W> {
    summary: u64,
    words: Option<Box<[W; PAGE_WORDS]>>,
}

impl<W> Default for Bits<W> {
    fn default() -> Self {
        Self { pages: Vec::new() }
    }
}

impl<W: Word> Clone for Bits<W> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// Frees no page, so that copying back and forth stops allocating.
    fn clone_from(&mut self, source: &Self) {
        if source.pages.len() > self.pages.len() {
            self.grow(source.pages.len() - 1);
        }
        for (number, page) in self.pages.iter_mut().enumerate() {
            page.summary = source.summary(number);
            match (source.page(number), &mut page.words) {
                (Some(words), target) => **target.get_or_insert_with(Self::empty_page) = *words,
                (None, Some(target)) => target.fill(*W::EMPTY),
                (None, None) => {}
            }
        }
    }
}

impl<W: Word> Bits<W> {
    #[inline(always)]
    pub fn page_count(&self) -> usize {
        self.pages.len()
    }

    #[inline(always)]
    pub fn summary(&self, page: usize) -> u64 {
        self.pages.get(page).map_or(0, |page| page.summary)
    }

    #[inline(always)]
    fn page(&self, page: usize) -> Option<&[W; PAGE_WORDS]> {
        self.pages.get(page)?.words.as_deref()
    }

    #[inline(always)]
    pub fn word(&self, word: usize) -> &W {
        let words = self.page(word / PAGE_WORDS);
        words.map_or(W::EMPTY, |words| &words[word % PAGE_WORDS])
    }

    #[inline(always)]
    pub fn contains(&self, index: u32) -> bool {
        let (word, bit) = locate(index);
        self.word(word).bits() >> bit & 1 != 0
    }

    /// A word in which the caller is about to set a bit.
    #[inline(always)]
    pub fn occupy(&mut self, word: usize) -> &mut W {
        let page = word / PAGE_WORDS;
        let page = if page < self.pages.len() {
            &mut self.pages[page]
        } else {
            self.grow(page)
        };
        let words = page.words.get_or_insert_with(Self::empty_page);
        page.summary |= 1 << (word % PAGE_WORDS);
        &mut words[word % PAGE_WORDS]
    }

    #[cold]
    fn grow(&mut self, page: usize) -> &mut Page<W> {
        self.pages.resize_with(page + 1, || Page {
            summary: 0,
            words: None,
        });
        &mut self.pages[page]
    }

    #[cold]
    fn empty_page() -> Box<[W; PAGE_WORDS]> {
        Box::new([*W::EMPTY; PAGE_WORDS])
    }

    /// Sets a bit. Returns whether it was clear.
    #[inline(always)]
    pub fn insert(&mut self, index: u32) -> bool {
        let (word, bit) = locate(index);
        let bits = self.occupy(word).bits_mut();
        let was_clear = *bits >> bit & 1 == 0;
        *bits |= 1 << bit;
        was_clear
    }

    /// Clears a bit. Returns whether it was set.
    #[inline(always)]
    pub fn remove(&mut self, index: u32) -> bool {
        let (word, bit) = locate(index);
        self.remove_word(word, 1 << bit) != 0
    }

    /// Clears several bits of one word. Returns those that were set.
    #[inline(always)]
    pub fn remove_word(&mut self, word: usize, bits: u64) -> u64 {
        let Some(page) = self.pages.get_mut(word / PAGE_WORDS) else {
            return 0;
        };
        let Some(words) = &mut page.words else {
            return 0;
        };
        let left = words[word % PAGE_WORDS].bits_mut();
        let removed = *left & bits;
        *left ^= removed;
        if *left == 0 {
            page.summary &= !(1 << (word % PAGE_WORDS));
        }
        removed
    }

    /// The words that are not empty, with their numbers, in ascending order.
    pub fn words(&self) -> impl Iterator<Item = (usize, &W)> {
        let pages = self.pages.iter().enumerate();
        pages.flat_map(move |(number, page)| {
            Ones(page.summary).map(move |word| {
                let word = number * PAGE_WORDS + word as usize;
                (word, self.word(word))
            })
        })
    }

    pub fn indices(&self) -> impl Iterator<Item = u32> {
        self.words()
            .flat_map(|(word, found)| Ones(found.bits()).map(move |bit| index_at(word, bit)))
    }

    pub fn count(&self) -> usize {
        let counts = self.words().map(|(_, word)| word.bits().count_ones());
        counts.map(|count| count as usize).sum()
    }

    /// From the lowest index to the highest, unless there is none.
    pub fn span(&self) -> Option<Range<u32>> {
        let (first, lowest) = self.words().next()?;
        let page = self.pages.iter().rposition(|page| page.summary != 0)?;
        let last = page * PAGE_WORDS + self.summary(page).ilog2() as usize;
        let start = index_at(first, lowest.bits().trailing_zeros());
        Some(start..index_at(last, self.word(last).bits().ilog2()) + 1)
    }

    /// Clears every bit and keeps the memory.
    pub fn clear(&mut self) {
        for page in &mut self.pages {
            if let Some(words) = &mut page.words {
                Ones(std::mem::take(&mut page.summary))
                    .for_each(|word| words[word as usize] = *W::EMPTY);
            }
        }
    }

    /// Frees the pages that have no bit set.
    pub fn shrink_to_fit(&mut self) {
        for page in self.pages.iter_mut().filter(|page| page.summary == 0) {
            page.words = None;
        }
        let used = self.pages.iter().rposition(|page| page.summary != 0);
        self.pages.truncate(used.map_or(0, |last| last + 1));
        self.pages.shrink_to_fit();
    }

    pub fn heap_bytes(&self) -> usize {
        let allocated = self.pages.iter().flat_map(|page| &page.words).count();
        self.pages.capacity() * size_of::<Page<W>>() + allocated * size_of::<[W; PAGE_WORDS]>()
    }
}

impl Bits {
    /// Replaces the contents with these words.
    pub fn fill(&mut self, words: impl Iterator<Item = (usize, u64)>) {
        self.clear();
        words
            .filter(|&(_, bits)| bits != 0)
            .for_each(|(word, bits)| *self.occupy(word) = bits);
    }
}
