use crate::pages::{CHUNK, Extent, Mirror, Pages};

const PAGE: usize = 256;

/// A `T` for each entity index, in pages on demand. An unused index holds the default.
#[derive(Debug, Default)]
pub(crate) struct Paged<T> {
    pages: Vec<Option<Box<[T; PAGE]>>>,
    mirror: Mirror<Vec<T>>,
}

impl<T: Clone + Default + PartialEq> Paged<T> {
    /// `None` if no page holds the index.
    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        let page = self.pages.get(index as usize / PAGE)?.as_ref()?;
        Some(&page[index as usize % PAGE])
    }

    pub fn occupy(&mut self, index: u32) -> &mut T {
        let page = index as usize / PAGE;
        if page >= self.pages.len() {
            self.pages.resize(page + 1, None);
        }
        self.mirror.mark(page);
        let blank = || Box::new(std::array::from_fn(|_| T::default()));
        &mut self.pages[page].get_or_insert_with(blank)[index as usize % PAGE]
    }

    pub fn copy(&mut self) -> Pages<Vec<T>> {
        let Self { pages, mirror } = self;
        mirror.update(Extent::dense(pages.len(), 1), |number, copies, spare| {
            let values = pages
                .get(number)
                .and_then(Option::as_deref)
                .map_or(&[][..], |it| it);
            let len = values.iter().rposition(is_used).map_or(0, |last| last + 1);
            if let Some(page) = copies.rewrite((number, len), spare, Vec::with_capacity) {
                page.extend_from_slice(&values[..len]);
            }
        })
    }

    /// Becomes equal to a copy. `changed` gets each index that changes, with its old and its new value.
    pub fn restore(&mut self, copy: &Pages<Vec<T>>, mut changed: impl FnMut(u32, T, &T)) {
        let unused = T::default();
        for number in self
            .mirror
            .differences(Extent::dense(self.pages.len(), 1), copy)
        {
            let values = copy.get(number).map_or(&[][..], Vec::as_slice);
            if values.is_empty() && self.get((number * PAGE) as u32).is_none() {
                continue;
            }
            for offset in 0..PAGE {
                let (index, new) = (
                    (number * PAGE + offset) as u32,
                    values.get(offset).unwrap_or(&unused),
                );
                if self.get(index).unwrap_or(&unused) != new {
                    changed(
                        index,
                        std::mem::replace(self.occupy(index), new.clone()),
                        new,
                    );
                }
            }
        }
        self.mirror.adopt(copy, self.pages.len().div_ceil(CHUNK));
    }

    /// The values that are not the default in one page of a copy, with their indices.
    #[cfg(feature = "serde")]
    pub fn used_in(number: usize, page: &[T]) -> impl Iterator<Item = (u32, &T)> {
        ((number * PAGE) as u32..=u32::MAX)
            .zip(page)
            .filter(|(_, value)| is_used(*value))
    }

    pub fn shrink_to_fit(&mut self) {
        for page in &mut self.pages {
            page.take_if(|values| !values.iter().any(is_used));
        }
    }

    /// Frees the pages that no snapshot shares.
    pub fn release_pages(&mut self) {
        self.mirror.shrink_to_fit();
    }
}

fn is_used<T: Default + PartialEq>(value: &T) -> bool {
    *value != T::default()
}
