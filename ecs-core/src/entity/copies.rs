//! The ids in a snapshot, and how they come back.

use std::sync::Arc;

use super::allocator::Allocator;
use super::blocks::{Blocks, Plan};
use super::id::{Entity, Version};
use super::kind::Ids;
use super::page::{GROUP, IdPage, PAGE, PAGE_GROUPS};
use super::stack::StackCopy;
use crate::owner::Owner;
use crate::pages::{Extent, Pages};

#[derive(Clone)]
pub(crate) struct IdCopy {
    pub pages: Pages<IdPage>,
    pub stack: StackCopy,
    /// With ids by kind.
    pub plan: Option<Arc<Plan>>,
    pub unused: u32,
    pub alive: usize,
}

impl Default for IdCopy {
    fn default() -> Self {
        Self {
            pages: Pages::default(),
            stack: StackCopy::default(),
            plan: None,
            unused: 1,
            alive: 0,
        }
    }
}

impl Owner for IdCopy {
    type Contents<'a> = &'a Self;

    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }

    fn contents(&self) -> &Self {
        self
    }
}

impl IdCopy {
    pub fn order(&self) -> Ids {
        self.plan.as_ref().map_or(Ids::BySpawn, |_| Ids::ByKind)
    }

    /// The living entities in ascending order.
    pub fn iter(&self) -> impl Iterator<Item = Entity> {
        (self.pages.iter()).flat_map(|(number, page)| page.living(number))
    }
}

/// Who goes and who comes in a restore.
#[derive(Default)]
pub(crate) struct Turnover {
    pub gone: Vec<Entity>,
    pub new: Vec<Entity>,
}

// A slot map cannot be read by index. So with nothing queued, these take the versions of the `living`
// from the storage, which has them by index.
impl Allocator {
    pub fn copy_into(&mut self, copy: &mut IdCopy, living: &[Version]) {
        *copy = IdCopy::default();
        let extent = self.extent();
        let Self {
            living: alive,
            stack,
            blocks,
            unused,
            mirror,
            limits: _,
            view: _,
        } = self;
        copy.pages = mirror.update(extent, |number, pages, spare| {
            let (living, first) = (page_of(living, number), number * PAGE_GROUPS);
            let ready =
                std::array::from_fn(|at| blocks.as_ref().map_or(0, |it| it.ready(first + at)));
            let is_used = ready != [0; PAGE_GROUPS] || living.iter().any(|it| it.0 != 0);
            let Some(page) = pages.rewrite((number, is_used.into()), spare, |_| IdPage::new())
            else {
                return;
            };
            page.ready = ready;
            let (front, rest) = page.versions.split_at_mut(living.len());
            front.copy_from_slice(living);
            rest.fill(Version(0));
            if let Some(blocks) = blocks {
                for entity in (first..first + PAGE_GROUPS).flat_map(|it| blocks.ready_in(it)) {
                    page.versions[entity.index() as usize % PAGE] = Version(entity.version() - 1);
                }
            }
        });
        copy.stack = stack.copy();
        copy.plan = blocks.as_mut().map(|blocks| blocks.plan());
        (copy.unused, copy.alive) = (*unused, alive.len());
    }

    pub fn turnover(&self, copy: &IdCopy, living: &[Version]) -> Turnover {
        const NOBODY: &[Version] = &[Version(0); PAGE];
        /// Most indices do not change, and a few at a time are compared in one instruction.
        const STEP: usize = 16;
        let mut turnover = Turnover::default();
        for number in self.mirror.differences(self.extent(), &copy.pages) {
            let now = page_of(living, number);
            let then = copy.pages.get(number).map_or(NOBODY, |it| &it.versions[..]);
            for start in (0..PAGE).step_by(STEP) {
                if now.get(start..start + STEP) == Some(&then[start..start + STEP]) {
                    continue;
                }
                for offset in start..start + STEP {
                    let at = |Version(version)| {
                        (version % 2 == 1)
                            .then(|| Entity::from_parts((number * PAGE + offset) as u32, version))
                    };
                    let (now, then) = (now.get(offset).copied().and_then(at), at(then[offset]));
                    if now != then {
                        turnover.gone.extend(now);
                        turnover.new.extend(then);
                    }
                }
            }
        }
        turnover
    }

    /// Since `turnover`, entities may have been killed. Any that were allocated must have been killed too.
    pub fn restore(&mut self, copy: &IdCopy, Turnover { gone, new }: &Turnover) {
        let IdCopy {
            pages,
            stack,
            plan,
            unused,
            alive,
        } = copy;
        let numbers = self.mirror.differences(self.extent(), pages);
        let changed = || numbers.iter().map(|&number| (number, pages.get(number)));
        gone.iter().for_each(|it| _ = self.living.remove(it.key()));
        new.iter()
            .for_each(|it| _ = self.living.insert(it.key(), ()));
        if self.living.len() < *alive {
            let living = changed().filter_map(|(number, page)| Some(page?.living(number)));
            living
                .flatten()
                .for_each(|it| _ = self.living.insert(it.key(), ()));
        }
        self.blocks = plan.as_ref().map(|plan| {
            let mut blocks = self.blocks.take().unwrap_or_else(|| Blocks::new(0).into());
            blocks.follow(plan, *unused);
            for (number, page) in changed() {
                for group in number * PAGE_GROUPS..(number + 1) * PAGE_GROUPS {
                    blocks.replace_ready(group, page.into_iter().flat_map(|it| it.ready_in(group)));
                }
            }
            blocks
        });
        self.stack.restore(stack);
        self.unused = *unused;
        self.mirror.adopt(pages, self.extent().chunks);
    }

    fn extent(&self) -> Extent<impl Fn(usize) -> u64 + use<>> {
        Extent::dense(self.unused.div_ceil(GROUP) as usize, PAGE_GROUPS)
    }
}

fn page_of(versions: &[Version], number: usize) -> &[Version] {
    versions.chunks(PAGE).nth(number).unwrap_or_default()
}
