//! Sets of entity indices, one bit each, on three levels:
//!
//! ```text
//! page     4096 indices; allocated when one of them is first used
//! summary  one per page; bit w is set if word w of the page is not empty
//! word     64 indices
//! ```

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

/// Cuts `len` indices from `first` upwards at the ends of words: each word, first bit and length.
#[inline(always)]
pub(crate) fn spans(mut first: u32, mut len: u32) -> impl Iterator<Item = (usize, u32, u32)> {
    std::iter::from_fn(move || {
        let (word, bit) = locate(first);
        let in_word = len.min(WORD_BITS - bit);
        first += in_word;
        len -= in_word;
        (in_word > 0).then_some((word, bit, in_word))
    })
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
            match (
                source
                    .pages
                    .get(number)
                    .and_then(|page| page.words.as_deref()),
                &mut page.words,
            ) {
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
    pub fn word(&self, word: usize) -> &W {
        match self.pages.get(word / PAGE_WORDS) {
            Some(Page {
                words: Some(words), ..
            }) => &words[word % PAGE_WORDS],
            _ => W::EMPTY,
        }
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
        if page >= self.pages.len() {
            self.grow(page);
        }
        let page = &mut self.pages[page];
        let words = page.words.get_or_insert_with(Self::empty_page);
        page.summary |= 1 << (word % PAGE_WORDS);
        &mut words[word % PAGE_WORDS]
    }

    #[cold]
    fn grow(&mut self, page: usize) {
        self.pages.resize_with(page + 1, || Page {
            summary: 0,
            words: None,
        });
    }

    #[cold]
    fn empty_page() -> Box<[W; PAGE_WORDS]> {
        Box::new([*W::EMPTY; PAGE_WORDS])
    }

    #[inline(always)]
    pub fn insert(&mut self, index: u32) {
        let (word, bit) = locate(index);
        *self.occupy(word).bits_mut() |= 1 << bit;
    }

    /// Clears a bit. Returns its word if it was set.
    #[inline(always)]
    pub fn remove(&mut self, index: u32) -> Option<&W> {
        let (word, bit) = locate(index);
        let page = self.pages.get_mut(word / PAGE_WORDS)?;
        let found = &mut page.words.as_mut()?[word % PAGE_WORDS];
        if found.bits() >> bit & 1 == 0 {
            return None;
        }
        *found.bits_mut() &= !(1 << bit);
        if found.bits() == 0 {
            page.summary &= !(1 << (word % PAGE_WORDS));
        }
        Some(found)
    }

    /// Clears several bits of one word.
    #[inline(always)]
    pub fn remove_word(&mut self, word: usize, bits: u64) {
        if let Some(Page {
            summary,
            words: Some(words),
        }) = self.pages.get_mut(word / PAGE_WORDS)
        {
            let left = words[word % PAGE_WORDS].bits_mut();
            *left &= !bits;
            *summary &= !(u64::from(*left == 0) << (word % PAGE_WORDS));
        }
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

    /// Every allocated word, empty or not. The caller must leave the bits as they are.
    pub fn allocated_words_mut(&mut self) -> impl Iterator<Item = &mut W> {
        self.pages
            .iter_mut()
            .filter_map(|page| page.words.as_deref_mut())
            .flatten()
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
        let allocated = self
            .pages
            .iter()
            .filter(|page| page.words.is_some())
            .count();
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

    /// Clears every bit and keeps the memory.
    pub fn clear(&mut self) {
        for page in &mut self.pages {
            if let Some(words) = &mut page.words {
                Ones(std::mem::take(&mut page.summary)).for_each(|word| words[word as usize] = 0);
            }
        }
    }
}
