//! Relations in a snapshot. Taking and restoring one touches only the pages that may differ.

use std::sync::Arc;

use super::all::Relations;
use super::column::Column;
use super::graph::{CopiedLink, Graph, Half, LinkPage, Lists, NONE, Numbers, PAGE_LINKS};
use super::kind::{RelationKind, Side};
use super::table::Table;
use crate::entity::Entity;
use crate::pages::{CHUNK, Extent, Pages};
use crate::storage::Storage;

#[derive(Clone)]
pub(crate) struct RelationCopy {
    pub kind: Arc<RelationKind>,
    pages: Pages<LinkPage>,
    lists: Pages<Vec<Lists>>,
    numbers: Numbers,
}

impl RelationCopy {
    fn empty(kind: &Arc<RelationKind>) -> Self {
        Self {
            kind: kind.clone(),
            pages: Pages::default(),
            lists: Pages::default(),
            numbers: Numbers::NEW,
        }
    }

    pub fn len(&self) -> usize {
        self.numbers.in_use as usize
    }

    /// The links, in a form that can be searched.
    pub fn graph(&self) -> Graph {
        let mut graph = Graph::new(self.kind.rules);
        let numbers: Vec<_> = (0..self.numbers.pages()).collect();
        graph.restore(self, &numbers, |_| {});
        graph
    }
}

#[cfg(feature = "serde")]
impl RelationCopy {
    /// The value of a link of `graph`.
    pub fn value(&self, link: u32) -> &dyn std::any::Any {
        let page = self.pages.get(link as usize / PAGE_LINKS);
        let value = page.and_then(|it| it.values.get(link as usize % PAGE_LINKS));
        value.expect("each link has a value")
    }

    /// The wrapping sum of what `of` gives for each link. It gets the index of each end with that of the
    /// entity which comes before the other end in its list. Pages that were summed before are skipped.
    pub fn digest<E>(
        &self,
        of: impl Fn([[u32; 2]; 2], &dyn std::any::Any) -> Result<u64, E>,
    ) -> Result<u64, E> {
        self.pages.digest(&mut |_, page| {
            let mut sum = 0u64;
            for (position, CopiedLink { halves, after, .. }) in page.links.iter().enumerate() {
                let Some(value) = page.values.get(position) else {
                    continue;
                };
                let mut ends = [0, 1].map(|end| [halves[1 - end].far.index(), after[end]]);
                if self.kind.rules.symmetric {
                    ends.sort_unstable();
                }
                sum = sum.wrapping_add(of(ends, value)?);
            }
            Ok(sum)
        })
    }
}

impl Graph {
    fn copy_link(&self, link: usize) -> CopiedLink {
        let halves = [self.halves[2 * link], self.halves[2 * link + 1]];
        let after = halves.map(|half| match half.previous {
            NONE => 0,
            previous => self.halves[previous as usize].far.index(),
        });
        let key = self.key(self.ends(link as u32));
        CopiedLink {
            halves,
            after,
            is_hashed: self.hashed.contains_key(&key),
        }
    }

    /// Takes over some pages of a copy, and its lists. `changed` gets each index whose lists change.
    fn restore(&mut self, copy: &RelationCopy, numbers: &[usize], mut changed: impl FnMut(u32)) {
        let pages = numbers.last().map_or(0, |last| last + 1);
        let len = self.halves.len().max(2 * PAGE_LINKS * pages);
        self.halves.resize(len, Half::FREE);
        let links_of = |number: usize| number * PAGE_LINKS..(number + 1) * PAGE_LINKS;
        // All go before any comes, since two entities may have a link of another number in the copy.
        for link in numbers.iter().flat_map(|&number| links_of(number)) {
            if !self.hashed.is_empty() {
                self.hashed.remove(&self.key(self.ends(link as u32)));
            }
            self.halves[2 * link..][..2].fill(Half::FREE);
        }
        for &number in numbers {
            let copied = copy.pages.get(number).map_or(&[][..], |it| &it.links);
            for (link, copied) in links_of(number).zip(copied) {
                self.halves[2 * link..][..2].copy_from_slice(&copied.halves);
                if copied.is_hashed {
                    let key = self.key(self.ends(link as u32));
                    self.hashed.insert(key, link as u32);
                }
            }
        }
        self.lists
            .restore(&copy.lists, |index, _, _| changed(index));
        self.numbers = copy.numbers;
    }
}

impl Table {
    /// `None` if the type cannot be copied.
    pub fn copy(&mut self) -> Option<RelationCopy> {
        let (paging, graph) = (self.kind.paging()?, &mut self.graph);
        let (mut mirror, used) = (std::mem::take(&mut graph.mirror), graph.numbers.pages());
        let pages = mirror.update(Extent::dense(used, 1), |number, pages, spare| {
            let new = |room| LinkPage {
                links: Vec::with_capacity(room),
                values: (self.kind.new_column)(),
            };
            let len = if number < used { PAGE_LINKS } else { 0 };
            if let Some(page) = pages.rewrite((number, len), spare, new) {
                let links = number * PAGE_LINKS..(number + 1) * PAGE_LINKS;
                (page.links).extend(links.clone().map(|link| graph.copy_link(link)));
                (paging.append)(&mut *page.values, &*self.values, links);
            }
        });
        if !paging.is_shareable {
            mirror.forget();
        }
        graph.mirror = mirror;
        Some(RelationCopy {
            kind: self.kind.clone(),
            pages,
            lists: graph.lists.copy(),
            numbers: graph.numbers,
        })
    }
}

/// All that a restore needs and that takes user code to make. Afterwards, all that takes user code to drop.
pub(crate) struct StagedRelations(Vec<Staged>);

struct Staged {
    table: usize,
    target: RelationCopy,
    /// The pages to replace, in ascending order.
    numbers: Vec<usize>,
    /// Clones of their values. Afterwards, the old values.
    values: Box<dyn Column>,
    /// Afterwards, the pages that the table had shared.
    former: Pages<LinkPage>,
}

impl Relations {
    pub(crate) fn copy_into(&mut self, copies: &mut Vec<RelationCopy>) {
        copies.extend(self.tables_mut().iter_mut().filter_map(Table::copy));
    }

    /// Changes nothing that can be observed, except that the types become known.
    pub(crate) fn stage(
        &mut self,
        copies: &[RelationCopy],
        storage: &mut Storage,
    ) -> StagedRelations {
        for copy in copies {
            self.register(&copy.kind, storage);
        }
        let stage = |(table, Table { kind, graph, .. }): (usize, &Table)| {
            let paging = kind.paging()?;
            let copy = (copies.iter()).find(|it| it.kind.info.is_same_type(&kind.info));
            let target = copy.map_or_else(|| RelationCopy::empty(kind), RelationCopy::clone);
            let extent = Extent::dense(graph.numbers.pages(), 1);
            let numbers = graph.mirror.differences(extent, &target.pages);
            let mut values = (kind.new_column)();
            for &number in &numbers {
                match target.pages.get(number) {
                    Some(page) => (paging.append)(&mut *values, &*page.values, 0..PAGE_LINKS),
                    None => values.resize(values.len() + PAGE_LINKS),
                }
            }
            Some(Staged {
                table,
                target,
                numbers,
                values,
                former: Pages::default(),
            })
        };
        StagedRelations(self.tables().iter().enumerate().filter_map(stage).collect())
    }

    /// It runs no user code. Transient links and those of the view stay, unless an end is `gone`.
    pub(crate) fn restore(&mut self, staged: &mut StagedRelations, gone: &[Entity]) {
        for staged in &mut staged.0 {
            let table = &mut self.tables.values[staged.table];
            let graph = &mut table.graph;
            graph.restore(&staged.target, &staged.numbers, |index| {
                self.related.insert(index);
            });
            table.values.resize(graph.capacity());
            for (position, &number) in staged.numbers.iter().enumerate() {
                let (ours, theirs) = (number * PAGE_LINKS, position * PAGE_LINKS);
                (table.values).swap(ours, &mut *staged.values, theirs, PAGE_LINKS);
            }
            let chunks = graph.numbers.pages().div_ceil(CHUNK);
            staged.former = match table.kind.paging().is_some_and(|it| it.is_shareable) {
                true => graph.mirror.adopt(&staged.target.pages, chunks),
                false => graph.mirror.forget(),
            };
        }
        let cut = |table: &mut Table| {
            if table.graph.len() > 0 {
                for &entity in gone {
                    table.unlink_all(entity, Side::Targets);
                    table.unlink_all(entity, Side::Sources);
                }
            }
        };
        for table in self.tables_mut() {
            if table.kind.info.is_transient() {
                cut(table);
            }
            table.view.as_deref_mut().into_iter().for_each(cut);
        }
    }

    /// Frees the pages that no snapshot shares.
    pub(crate) fn release_pages(&mut self) {
        for Table { graph, .. } in self.tables_mut() {
            graph.mirror.shrink_to_fit();
            graph.lists.release_pages();
        }
    }
}
