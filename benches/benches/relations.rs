//! Relations beside the relationships of bevy_ecs, on trees of 100,000 entities.
//!
//! The two take turns, and each figure is the median of a thread's CPU time.

use std::hint::black_box;

use ecs_benches::thread_time;

const NODES: usize = 100_000;
const ROUNDS: usize = 15;
const STEPS: [&str; 5] = ["link", "walk", "list", "unlink", "despawn"];

/// Each part with its whole, by position and in the order of linking. Position 0 is the root.
type Links = [(usize, usize)];

trait Tree {
    fn unlinked(nodes: usize) -> Self;
    fn link(&mut self, links: &Links);
    /// Visits all below the root, breadth first. Returns the sum of their indices.
    fn walk(&mut self) -> u64;
    /// Visits the parts of each entity that has any. Returns the sum of their indices.
    fn list(&mut self) -> u64;
    /// The last first, which is the quickest way for bevy_ecs.
    fn unlink(&mut self, links: &Links);
    /// Despawns the root, and with it all others. Returns how many are left.
    fn despawn(&mut self) -> usize;
    /// What `walk` and `list` must return.
    fn sum_below_root(&self) -> u64;
}

mod ours {
    use ecs_core::{Component, Entity, Relation, SourcesOf, World};

    use super::{Links, Tree};

    #[derive(Component)]
    struct Position(#[expect(dead_code, reason = "only stored")] [f32; 3]);

    #[derive(Relation)]
    #[relation(one_target, despawn_sources)]
    struct PartOf;

    pub struct Ours(World, Vec<Entity>);

    fn sum(entities: impl Iterator<Item = Entity>) -> u64 {
        entities.map(|it| u64::from(it.index())).sum()
    }

    impl Tree for Ours {
        fn unlinked(nodes: usize) -> Self {
            let mut world = World::new();
            let ids = world.spawn_batch((0..nodes).map(|_| Position([0.0; 3])));
            Self(world, ids)
        }

        fn link(&mut self, links: &Links) {
            let Self(world, ids) = self;
            for &(part, whole) in links {
                world
                    .relations_mut()
                    .link(ids[part], PartOf, ids[whole])
                    .unwrap();
            }
        }

        fn walk(&mut self) -> u64 {
            sum(self.0.relations().walk_sources::<PartOf>(self.1[0]))
        }

        fn list(&mut self) -> u64 {
            self.0
                .query::<SourcesOf<PartOf>>()
                .into_iter()
                .map(sum)
                .sum()
        }

        fn unlink(&mut self, links: &Links) {
            let Self(world, ids) = self;
            for &(part, whole) in links.iter().rev() {
                world
                    .relations_mut()
                    .unlink::<PartOf>(ids[part], ids[whole])
                    .unwrap();
            }
        }

        fn despawn(&mut self) -> usize {
            self.0.despawn(self.1[0]).unwrap();
            self.0.query::<&Position>().len()
        }

        fn sum_below_root(&self) -> u64 {
            sum(self.1[1..].iter().copied())
        }
    }
}

mod bevy {
    use bevy_ecs::prelude::*;

    use super::{Links, Tree};

    #[derive(Component)]
    struct Position(#[expect(dead_code, reason = "only stored")] [f32; 3]);

    #[derive(Component)]
    #[relationship(relationship_target = Parts)]
    struct PartOf(Entity);

    #[derive(Component)]
    #[relationship_target(relationship = PartOf, linked_spawn)]
    struct Parts(Vec<Entity>);

    pub struct Bevy(World, Vec<Entity>, QueryState<&'static Parts>);

    fn sum(entities: impl Iterator<Item = Entity>) -> u64 {
        entities.map(|it| u64::from(it.index_u32())).sum()
    }

    impl Tree for Bevy {
        fn unlinked(nodes: usize) -> Self {
            let mut world = World::new();
            let ids = world
                .spawn_batch((0..nodes).map(|_| Position([0.0; 3])))
                .collect();
            let parts = world.query();
            Self(world, ids, parts)
        }

        fn link(&mut self, links: &Links) {
            let Self(world, ids, _) = self;
            for &(part, whole) in links {
                world.entity_mut(ids[part]).insert(PartOf(ids[whole]));
            }
        }

        fn walk(&mut self) -> u64 {
            sum(self.2.query(&self.0).iter_descendants(self.1[0]))
        }

        fn list(&mut self) -> u64 {
            self.2.iter(&self.0).map(|parts| sum(parts.iter())).sum()
        }

        fn unlink(&mut self, links: &Links) {
            let Self(world, ids, _) = self;
            for &(part, _) in links.iter().rev() {
                world.entity_mut(ids[part]).remove::<PartOf>();
            }
        }

        fn despawn(&mut self) -> usize {
            self.0.despawn(self.1[0]);
            self.0.query::<&Position>().iter(&self.0).len()
        }

        fn sum_below_root(&self) -> u64 {
            sum(self.1[1..].iter().copied())
        }
    }
}

/// Microseconds for each of the `STEPS`.
fn round<T: Tree>(links: &Links) -> [f64; 5] {
    let mut tree = T::unlinked(links.len() + 1);
    let expected = tree.sum_below_root();
    let mut time =
        |step: &dyn Fn(&mut T)| thread_time(|| step(black_box(&mut tree))).as_secs_f64() * 1e6;
    let link = time(&|tree| tree.link(links));
    let walk = time(&|tree| assert_eq!(tree.walk(), expected));
    let list = time(&|tree| assert_eq!(tree.list(), expected));
    let unlink = time(&|tree| tree.unlink(links));
    time(&|tree| {
        assert_eq!(tree.list(), 0);
        tree.link(links);
    });
    let despawn = time(&|tree| assert_eq!(tree.despawn(), 0));
    [link, walk, list, unlink, despawn]
}

fn main() {
    // Under `cargo test`, one small round checks the results.
    let is_bench = std::env::args().any(|argument| argument == "--bench");
    let (nodes, rounds) = if is_bench { (NODES, ROUNDS) } else { (1000, 1) };
    let in_order = |fan: usize| Vec::from_iter((1..nodes).map(|part| (part, (part - 1) / fan)));
    let mut shuffled = in_order(4);
    shuffled.sort_by_key(|&(part, _)| {
        (part as u32)
            .wrapping_mul(0x9e37_79b9)
            .rotate_left(15)
            .wrapping_mul(0x85eb_ca6b)
    });
    let shapes = [
        ("4 parts each", in_order(4)),
        ("4 parts each, linked in random order", shuffled),
        ("one hub", in_order(nodes)),
    ];
    println!("| Tree | Step | Ours, µs | bevy_ecs, µs | Ratio |\n|---|---|--:|--:|--:|");
    for (shape, links) in shapes {
        let both = |_| [round::<ours::Ours>(&links), round::<bevy::Bevy>(&links)];
        let samples = Vec::from_iter((0..rounds).map(both));
        for (position, step) in STEPS.iter().enumerate() {
            let [ours, theirs] = [0, 1].map(|side| {
                let mut times = Vec::from_iter(samples.iter().map(|it| it[side][position]));
                times.sort_by(f64::total_cmp);
                times[rounds / 2]
            });
            println!(
                "| {shape} | {step} | {ours:.0} | {theirs:.0} | {:.2} |",
                ours / theirs
            );
        }
    }
}
