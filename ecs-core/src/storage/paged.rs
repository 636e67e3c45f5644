use crate::entity::VIEW_START;
use crate::pages::{CHUNK, Extent, Mirror, Pages};

const PAGE: usize = 256;
const VIEW_PAGE: usize = VIEW_START as usize / PAGE;

/// A `T` for each entity index, in pages on demand. An unused index holds the default.
#[derive(Debug, Default)]
pub(crate) struct Paged<T> {
    pages: Vec<Option<Box<[T; PAGE]>>>,
    /// From `VIEW_PAGE` on. No copy holds them.
    view: Vec<Option<Box<[T; PAGE]>>>,
    mirror: Mirror<Vec<T>>,
}

impl<T: Clone + Default + PartialEq> Paged<T> {
    /// `None` if no page holds the index.
    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        let number = index as usize / PAGE;
        let page = self.pages.get(number).or_else(|| {
            std::hint::cold_path();
            self.view.get(number.checked_sub(VIEW_PAGE)?)
        });
        Some(&page?.as_ref()?[index as usize % PAGE])
    }

    #[inline(always)]
    pub fn occupy(&mut self, index: u32) -> &mut T {
        let number = index as usize / PAGE;
        self.mirror.mark(number);
        let page = match self.pages.get(number) {
            Some(Some(_)) => self.pages[number].as_mut().expect("it is there"),
            _ => self.other_page(number),
        };
        &mut page[index as usize % PAGE]
    }

    #[cold]
    fn other_page(&mut self, number: usize) -> &mut [T; PAGE] {
        let (pages, number) = match number.checked_sub(VIEW_PAGE) {
            None => (&mut self.pages, number),
            Some(number) => (&mut self.view, number),
        };
        if number >= pages.len() {
            pages.resize(number + 1, None);
        }
        pages[number].get_or_insert_with(|| Box::new(std::array::from_fn(|_| T::default())))
    }

    pub fn copy(&mut self) -> Pages<Vec<T>> {
        let Self {
            pages,
            view: _,
            mirror,
        } = self;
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
        for page in self.pages.iter_mut().chain(&mut self.view) {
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
