//! Which ids are set aside for which kind.
//!
//! ```text
//! index   1 ...... 63 | 64 .... 127 | 128 ... 191 | 192 .......... 319
//! pool    common      | orcs        | arrows      | orcs
//! ```
//!
//! A kind takes its first ids from the common pool, so that rare kinds waste nothing. After that,
//! each of its blocks is as large as all that it has, up to a limit. A freed id returns to the pool
//! that owns its index, and a pool issues its lowest id first, so holes gather at its end.

use std::collections::HashMap;
use std::hash::BuildHasherDefault;
use std::mem;
use std::num::NonZeroU32;
use std::sync::Arc;

use super::id::Entity;
use super::kind::EntityKind;
use super::page::GROUP;
use crate::type_table::RawBits;
use crate::util::Ones;

const LARGEST_BLOCK: u32 = 32 * GROUP;
/// How many spawns of a kind the common pool serves.
const COMMON_SPAWNS: u32 = 32;
const COMMON: usize = 0;
const RECENT: usize = 64;

pub(super) struct Blocks {
    /// One for each 64 indices, up to the last that has been issued or set aside.
    groups: Vec<Group>,
    /// By index: the version that it gets, if it is ready. Past the end, 1.
    upcoming: Vec<u32>,
    pools: Vec<Pool>,
    /// By hash.
    kinds: HashMap<u64, Kind, BuildHasherDefault<RawBits>>,
    /// A cache of `kinds`, for kinds that have left the common pool.
    recent: [Option<(u64, NonZeroU32)>; RECENT],
    /// What snapshots share, until a kind or a block is added.
    plan: Option<Arc<Plan>>,
}

#[derive(Clone, Copy, Default)]
struct Group {
    /// The indices that can be issued.
    ready: u64,
    pool: u32,
    /// In its pool's `groups`.
    position: u32,
}

#[derive(Clone, Copy, Default)]
struct Kind {
    common_spawns: u32,
    /// It gets one when it leaves the common pool.
    pool: Option<NonZeroU32>,
}

#[derive(Default)]
struct Pool {
    /// In ascending order.
    groups: Vec<u32>,
    /// A bit for each of `groups`: whether it has a ready index.
    open: Vec<u64>,
    /// The words of `open` before this one are empty.
    first_open: usize,
    /// Its lowest group with a ready index, and a copy of that group's `ready`, or else 0. It spares most
    /// spawns a chain of loads.
    current: (u32, u64),
}

/// All kinds in ascending order, whatever the order in which they first came.
pub(crate) struct Plan {
    pub kinds: Vec<KindContents>,
    #[cfg(feature = "serde")]
    pub digest: std::sync::OnceLock<u64>,
}

/// What a save keeps of one kind. Its fields are part of the format.
#[derive(Clone)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(deny_unknown_fields)
)]
pub(crate) struct KindContents {
    pub hash: u64,
    pub common_spawns: u32,
    /// The groups of 64 indices that it owns.
    pub groups: Vec<u32>,
}

impl Pool {
    /// Its lowest group that has a ready index.
    #[inline(always)]
    fn lowest(&mut self) -> Option<usize> {
        loop {
            match *self.open.get(self.first_open)? {
                0 => self.first_open += 1,
                open => {
                    let position = self.first_open * 64 + open.trailing_zeros() as usize;
                    return Some(self.groups[position] as usize);
                }
            }
        }
    }
}

impl Blocks {
    /// The most indices that one call to `grow` sets aside.
    pub const MOST_GROWTH: u32 = LARGEST_BLOCK + GROUP;

    /// For a world whose indices end before `unused`. None is ready, and all are common.
    pub fn new(unused: u32) -> Self {
        let mut blocks = Self {
            groups: Vec::new(),
            upcoming: Vec::new(),
            pools: vec![Pool::default()],
            kinds: HashMap::default(),
            recent: [None; RECENT],
            plan: None,
        };
        (0..unused.div_ceil(GROUP)).for_each(|_| blocks.add_group(COMMON, 0));
        blocks
    }

    /// The pool for the next spawn of a kind, which this counts.
    #[inline(always)]
    pub fn pool_for(&mut self, kind: EntityKind) -> usize {
        match self.recent[kind.hash() as usize % RECENT] {
            Some((hash, number)) if hash == kind.hash() => number.get() as usize,
            _ => self.find_pool(kind.hash()),
        }
    }

    #[inline(never)]
    fn find_pool(&mut self, hash: u64) -> usize {
        let kind = self.kinds.entry(hash).or_default();
        if kind.common_spawns < COMMON_SPAWNS {
            kind.common_spawns += 1;
            self.plan = None;
            return COMMON;
        }
        let pool = *kind.pool.get_or_insert_with(|| add_pool(&mut self.pools));
        self.recent[hash as usize % RECENT] = Some((hash, pool));
        pool.get() as usize
    }

    /// How many spawns of a kind the common pool has served. `None` if the kind is unknown.
    pub fn common_spawns(&self, hash: u64) -> Option<u32> {
        self.kinds.get(&hash).map(|kind| kind.common_spawns)
    }

    /// The lowest id of a pool, unless it needs another block.
    #[inline(always)]
    pub fn take(&mut self, pool: usize) -> Option<Entity> {
        let pool = &mut self.pools[pool];
        let (number, ready) = match pool.current {
            (_, 0) => pool.lowest().map(|it| (it as u32, self.groups[it].ready))?,
            current => current,
        };
        let (group, left) = (&mut self.groups[number as usize], ready & (ready - 1));
        (group.ready, pool.current) = (left, (number, left));
        if left == 0 {
            pool.open[pool.first_open] &= !(1 << (group.position % 64));
        }
        Some(self.ready_at(number * GROUP + ready.trailing_zeros()))
    }

    /// Adds the next ids of a pool to `entities`, until there are `count` or the pool runs dry. The
    /// common pool gives none, since a kind may be about to leave it.
    pub fn take_many(&mut self, pool: usize, entities: &mut Vec<Entity>, count: usize) {
        while pool != COMMON
            && entities.len() < count
            && let Some(group) = self.pools[pool].lowest()
        {
            let (first, mut ready) = (group as u32 * GROUP, Ones(self.groups[group].ready));
            let wanted = count - entities.len();
            if ready.0 == !0 && wanted >= GROUP as usize {
                let indices = first..first + GROUP;
                match first as usize >= self.upcoming.len() {
                    true => entities.extend(indices.map(|index| Entity::from_parts(index, 1))),
                    false => entities.extend(indices.map(|index| self.ready_at(index))),
                }
                ready.0 = 0;
            } else {
                entities.extend(
                    ready
                        .by_ref()
                        .take(wanted)
                        .map(|bit| self.ready_at(first + bit)),
                );
            }
            self.set_ready(group, ready.0);
        }
    }

    /// Makes an id ready to be issued by the pool that owns its index.
    #[inline(always)]
    pub fn put(&mut self, entity: Entity) {
        let (index, group) = (entity.index() as usize, (entity.index() / GROUP) as usize);
        match self.upcoming.get_mut(index) {
            Some(version) => *version = entity.version(),
            None => self.add_upcoming(entity),
        }
        self.set_ready(
            group,
            self.groups[group].ready | 1 << (entity.index() % GROUP),
        );
    }

    #[cold]
    fn add_upcoming(&mut self, entity: Entity) {
        if entity.version() != 1 {
            self.upcoming.resize(self.groups.len() * GROUP as usize, 1);
            self.upcoming[entity.index() as usize] = entity.version();
        }
    }

    #[inline(always)]
    fn ready_at(&self, index: u32) -> Entity {
        Entity::from_parts(index, self.upcoming.get(index as usize).map_or(1, |&it| it))
    }

    #[inline(always)]
    fn set_ready(&mut self, group: usize, ready: u64) {
        let group = &mut self.groups[group];
        group.ready = ready;
        let pool = &mut self.pools[group.pool as usize];
        let (word, bit) = (group.position as usize / 64, group.position % 64);
        pool.open[word] = pool.open[word] & !(1 << bit) | u64::from(ready != 0) << bit;
        (pool.first_open, pool.current.1) = (pool.first_open.min(word), 0);
    }

    /// Which of 64 indices are ready.
    pub fn ready(&self, group: usize) -> u64 {
        self.groups.get(group).map_or(0, |it| it.ready)
    }

    pub fn ready_in(&self, group: usize) -> impl Iterator<Item = Entity> {
        Ones(self.ready(group)).map(move |bit| self.ready_at(group as u32 * GROUP + bit))
    }

    /// The ids that are ready, in ascending order.
    pub fn all_ready(&self) -> Vec<Entity> {
        Vec::from_iter((0..self.groups.len()).flat_map(|group| self.ready_in(group)))
    }

    /// Makes just these ids the ready ones of a group, if there is such a group.
    pub fn replace_ready(&mut self, group: usize, ids: impl Iterator<Item = Entity>) {
        if group < self.groups.len() {
            self.set_ready(group, 0);
            ids.for_each(|entity| self.put(entity));
        }
    }

    /// Gives a pool that has run dry a block from the first unused index on, and returns the index
    /// after the last that it has set aside.
    pub fn grow(&mut self, pool: usize, unused: u32) -> u32 {
        self.plan = None;
        let start = unused.next_multiple_of(GROUP);
        // What is left of the last group is common.
        (unused..start).for_each(|index| self.put(Entity::from_parts(index, 1)));
        let groups = match pool {
            COMMON => u32::from(unused == start),
            _ => (self.pools[pool].groups.len() as u32).clamp(1, LARGEST_BLOCK / GROUP),
        };
        (0..groups).for_each(|_| self.add_group(pool, !0));
        start + groups * GROUP
    }

    fn add_group(&mut self, number: usize, ready: u64) {
        let (pool, group) = (&mut self.pools[number], self.groups.len());
        self.groups.push(Group {
            ready,
            pool: number as u32,
            position: pool.groups.len() as u32,
        });
        pool.groups.push(group as u32);
        pool.open.resize(pool.groups.len().div_ceil(64), 0);
        self.set_ready(group, ready);
    }

    pub fn kinds(&self) -> Vec<KindContents> {
        let describe = |(&hash, kind): (&u64, &Kind)| KindContents {
            hash,
            common_spawns: kind.common_spawns,
            groups: (kind.pool).map_or(Vec::new(), |it| {
                self.pools[it.get() as usize].groups.clone()
            }),
        };
        let mut kinds = Vec::from_iter(self.kinds.iter().map(describe));
        kinds.sort_unstable_by_key(|kind| kind.hash);
        kinds
    }

    /// With the ready ids, this is all the state that there is.
    pub fn plan(&mut self) -> Arc<Plan> {
        let Self {
            groups: _,
            upcoming: _,
            pools: _,
            kinds: _,
            recent: _,
            plan,
        } = self;
        let plan = plan.take().unwrap_or_else(|| {
            Arc::new(Plan {
                kinds: self.kinds(),
                #[cfg(feature = "serde")]
                digest: Default::default(),
            })
        });
        self.plan.insert(plan).clone()
    }

    /// Takes over the plan of a snapshot whose indices end before `unused`. What is ready stays so.
    pub fn follow(&mut self, plan: &Arc<Plan>, unused: u32) {
        if !self.plan.as_ref().is_some_and(|it| Arc::ptr_eq(it, plan)) {
            let followed = self.divide(&plan.kinds, unused);
            followed.expect("the plan was made from blocks");
            self.plan = Some(plan.clone());
        }
    }

    /// Shares the indices before `unused` out among these kinds, and the common pool.
    pub fn divide(&mut self, kinds: &[KindContents], unused: u32) -> Result<(), String> {
        let old = mem::replace(self, Self::new(0));
        let mut owners = vec![COMMON; unused.div_ceil(GROUP) as usize];
        for kind in kinds {
            let KindContents {
                hash,
                common_spawns,
                ref groups,
            } = *kind;
            let pool = (!groups.is_empty()).then(|| add_pool(&mut self.pools));
            if (self.kinds.insert(
                hash,
                Kind {
                    common_spawns,
                    pool,
                },
            ))
            .is_some()
            {
                return Err(format!("the kind {hash} comes twice"));
            }
            for &group in groups {
                if group >= unused / GROUP || owners[group as usize] != COMMON {
                    return Err(format!(
                        "the group {group} is past the last id, or comes twice"
                    ));
                }
                owners[group as usize] = self.pools.len() - 1;
            }
        }
        for (group, pool) in owners.into_iter().enumerate() {
            self.add_group(pool, old.ready(group));
        }
        self.upcoming = old.upcoming;
        self.upcoming.truncate(unused as usize);
        Ok(())
    }
}

fn add_pool(pools: &mut Vec<Pool>) -> NonZeroU32 {
    let number = NonZeroU32::new(pools.len() as u32).expect("the common pool comes first");
    pools.push(Pool::default());
    number
}
