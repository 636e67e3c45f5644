//! The ids as plain lists, which is how checksums and saves know them.

use std::mem;

use super::allocator::Allocator;
use super::blocks::{Blocks, KindContents};
use super::id::Entity;
#[cfg(feature = "serde")]
use super::{IdCopy, Version, page::PAGE_GROUPS};

/// Together the lists use each index from 1 up once.
pub(crate) struct IdContents {
    pub alive: Vec<Entity>,
    /// By spawn: what `allocate` will give before it takes an unused index. By kind: all that is
    /// set aside, in ascending order.
    pub next: Vec<Entity>,
    /// The ids whose index has run out of versions.
    pub retired: Vec<Entity>,
    /// With ids by kind.
    pub kinds: Option<Vec<KindContents>>,
}

impl IdContents {
    /// After a flush, no dead id is waiting to be released. So any other index has been retired.
    fn new(
        alive: Vec<Entity>,
        next: Vec<Entity>,
        kinds: Option<Vec<KindContents>>,
        unused: u32,
    ) -> Self {
        let mut retired = Vec::new();
        if alive.len() + next.len() + 1 < unused as usize {
            let mut is_used = vec![false; unused as usize];
            (alive.iter().chain(&next)).for_each(|it| is_used[it.index() as usize] = true);
            let others = (1..unused).filter(|&index| !is_used[index as usize]);
            retired.extend(others.map(|index| Entity::from_parts(index, u32::MAX)));
        }
        Self {
            alive,
            next,
            retired,
            kinds,
        }
    }
}

#[cfg(feature = "serde")]
impl IdCopy {
    pub fn lists(&self) -> IdContents {
        let Self {
            pages,
            stack,
            plan,
            unused,
            alive: _,
        } = self;
        let mut next = Vec::from_iter(stack.pages.iter().flat_map(|(_, ids)| ids).copied());
        next.reverse();
        for (number, page) in pages.iter() {
            let groups = number * PAGE_GROUPS..(number + 1) * PAGE_GROUPS;
            groups.for_each(|group| next.extend(page.ready_in(group)));
        }
        let kinds = plan.as_ref().map(|plan| plan.kinds.clone());
        IdContents::new(self.iter().collect(), next, kinds, *unused)
    }
}

impl Allocator {
    pub(super) fn lists(&self) -> IdContents {
        let stacked = || self.stack.ids().iter().rev().copied().collect();
        let blocks = self.blocks.as_deref();
        let next = blocks.map_or_else(stacked, Blocks::all_ready);
        IdContents::new(
            self.iter().collect(),
            next,
            blocks.map(Blocks::kinds),
            self.unused,
        )
    }

    /// The inverse of `IdContents`. There must be fewer than 2^32 - 1 ids.
    pub fn from_lists(
        alive: &[Entity],
        next: &[Entity],
        retired: &[Entity],
        kinds: Option<&[KindContents]>,
    ) -> Result<Self, String> {
        let count = alive.len() + next.len() + retired.len();
        let mut is_used = vec![false; count];
        // By spawn, an id is free only after it has been used.
        let lowest_free = if kinds.is_some() { 1 } else { 3 };
        for (ids, lowest) in [(alive, 1), (retired, u32::MAX), (next, lowest_free)] {
            for entity in ids {
                let is_used = is_used.get_mut((entity.index() as usize).wrapping_sub(1));
                let is_used = is_used.ok_or_else(|| {
                    format!("the index of {entity} is not from 1 to {count}, the number of ids")
                })?;
                if entity.version() < lowest {
                    return Err(format!("{entity} cannot have this version"));
                }
                if mem::replace(is_used, true) {
                    return Err(format!("the index of {entity} comes twice"));
                }
            }
        }
        let mut allocator = Self {
            unused: count as u32 + 1,
            ..Self::default()
        };
        allocator.living.set_capacity(count);
        (alive.iter()).for_each(|it| _ = allocator.living.insert(it.key(), ()));
        let Some(kinds) = kinds else {
            next.iter().rev().for_each(|&it| allocator.stack.push(it));
            return Ok(allocator);
        };
        let blocks = allocator.blocks.insert(Blocks::new(0).into());
        blocks.divide(kinds, allocator.unused)?;
        if !next.is_sorted() {
            return Err("the ids to come must be in ascending order".into());
        }
        next.iter().for_each(|&it| blocks.put(it));
        Ok(allocator)
    }

    /// For an allocator that belongs to no world.
    #[cfg(feature = "serde")]
    pub fn into_copy(mut self) -> IdCopy {
        let mut living = vec![Version(0); self.unused as usize];
        (self.iter()).for_each(|it| living[it.index() as usize] = Version(it.version()));
        let mut copy = IdCopy::default();
        self.copy_into(&mut copy, &living);
        copy
    }
}
