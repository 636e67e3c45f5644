/// A `T` for each entity index, in pages on demand. An unused index holds the default.
#[derive(Debug, Default)]
pub(crate) struct Paged<T, const PAGE: usize = 256>(Vec<Option<Box<[T; PAGE]>>>);

impl<T: Clone + Default + PartialEq, const PAGE: usize> Paged<T, PAGE> {
    /// `None` if no page holds the index.
    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        let page = self.0.get(index as usize / PAGE)?.as_ref()?;
        Some(&page[index as usize % PAGE])
    }

    pub fn occupy(&mut self, index: u32) -> &mut T {
        let page = index as usize / PAGE;
        if page >= self.0.len() {
            self.0.resize(page + 1, None);
        }
        let blank = || Box::new(std::array::from_fn(|_| T::default()));
        &mut self.0[page].get_or_insert_with(blank)[index as usize % PAGE]
    }

    /// Frees no page, so that copying back and forth stops allocating.
    pub fn copy_from(&mut self, source: &Self) {
        self.0.resize(self.0.len().max(source.0.len()), None);
        for (number, page) in self.0.iter_mut().enumerate() {
            match source.0.get(number) {
                Some(values @ Some(_)) => page.clone_from(values),
                _ => page.iter_mut().for_each(|values| values.fill(T::default())),
            }
        }
    }

    pub fn shrink_to_fit(&mut self) {
        for page in &mut self.0 {
            page.take_if(|values| values.iter().all(|value| *value == T::default()));
        }
    }
}
