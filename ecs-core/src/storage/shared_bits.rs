use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::bits::{Bits, Ones, PAGE_WORDS};
use super::index::SparseIndex;

/// Bits that several threads can set at once. Joining those threads publishes them, so relaxed
/// operations are enough.
#[derive(Debug, Default)]
pub(super) struct SharedBits {
    pages: Vec<SharedPage>,
}

#[derive(Debug, Default)]
struct SharedPage {
    summary: AtomicU64,
    words: Option<Box<[AtomicU64; PAGE_WORDS]>>,
}

impl SharedBits {
    /// Allocates the page even if `bits` is empty.
    pub fn insert(&mut self, word: usize, bits: u64) {
        let page = word / PAGE_WORDS;
        if page >= self.pages.len() {
            self.pages.resize_with(page + 1, SharedPage::default);
        }
        let page = &mut self.pages[page];
        let blank = || Box::new([0; PAGE_WORDS].map(AtomicU64::new));
        let words = page.words.get_or_insert_with(blank);
        *words[word % PAGE_WORDS].get_mut() |= bits;
        *page.summary.get_mut() |= u64::from(bits != 0) << (word % PAGE_WORDS);
    }

    pub fn extend(&mut self, bits: &Bits, present: &SparseIndex) {
        bits.for_each_word(|word, bits| self.insert(word, bits & present.word(word)));
    }

    pub fn for_each_word(&self, mut visit: impl FnMut(usize, u64)) {
        for (number, page) in self.pages.iter().enumerate() {
            for word in Ones(page.summary.load(Relaxed)).map(|it| number * PAGE_WORDS + it as usize)
            {
                visit(word, self.atomic(word).map_or(0, |it| it.load(Relaxed)));
            }
        }
    }

    /// The page exists, because inserting the written component called `insert`.
    #[inline]
    pub fn insert_shared(&self, word: usize, bits: u64) {
        if let Some(target) = self.atomic(word)
            && target.load(Relaxed) & bits != bits
            && target.fetch_or(bits, Relaxed) == 0
        {
            (self.pages[word / PAGE_WORDS].summary).fetch_or(1 << (word % PAGE_WORDS), Relaxed);
        }
    }

    #[inline]
    pub fn atomic(&self, word: usize) -> Option<&AtomicU64> {
        Some(&self.pages.get(word / PAGE_WORDS)?.words.as_ref()?[word % PAGE_WORDS])
    }

    pub fn drain(&mut self, mut visit: impl FnMut(usize, u64)) {
        for (number, page) in self.pages.iter_mut().enumerate() {
            let Some(words) = &mut page.words else {
                continue;
            };
            for word in Ones(std::mem::take(page.summary.get_mut())) {
                let bits = std::mem::take(words[word as usize].get_mut());
                visit(number * PAGE_WORDS + word as usize, bits);
            }
        }
    }

    /// Like `drain`, for a caller that keeps out all writers in another way.
    pub fn drain_shared(&self, mut visit: impl FnMut(usize, u64)) {
        self.for_each_word(|word, bits| {
            self.atomic(word).inspect(|it| it.store(0, Relaxed));
            visit(word, bits);
        });
        (self.pages.iter()).for_each(|it| it.summary.store(0, Relaxed));
    }

    pub fn heap_bytes(&self) -> usize {
        let allocated = self.pages.iter().flat_map(|page| &page.words).count();
        self.pages.capacity() * size_of::<SharedPage>() + allocated * size_of::<[u64; PAGE_WORDS]>()
    }
}
