//! A large value is saved and loaded in a few times its size.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Debug;

use ecs_core::Element;
use serde::de::DeserializeOwned;

use crate::memory::peak_bytes_in;
use crate::support::*;

#[derive(Element, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[element(save)]
struct Tile {
    kind: u8,
    height: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Ground {
    Grass,
    Water,
    Road(bool),
}

fn noise(position: usize) -> u16 {
    ((position as u64).pow(2).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48) as u16
}

fn tile(position: usize) -> Tile {
    let [kind, height] = noise(position).to_le_bytes();
    Tile { kind, height }
}

/// Returns the size of the save, and the most that saving, loading, merging or a checksum holds.
fn costs(world: &mut World, encoding: Encoding) -> Result<(usize, usize)> {
    let (save, saving) = peak_bytes_in(|| world.save(encoding));
    let save = save?;
    let (before, summing) = peak_bytes_in(|| world.checksum());
    let (loaded, loading) = peak_bytes_in(|| world.load(&save));
    assert_eq!(loaded.and_then(|_| world.checksum())?, before?);
    let (merged, merging) = peak_bytes_in(|| world.merge(&save));
    merged.map(|_| {
        (
            save.as_bytes().len(),
            saving.max(summing).max(loading).max(merging),
        )
    })
}

#[test]
fn a_buffer_of_tiles() -> Result {
    // A list that grows by doubling is at its worst just past a power of two.
    for count in [1 << 16, (1 << 16) + 1, 100_000] {
        let mut world = World::new();
        world.create_buffer(Vec::from_iter((0..count).map(tile)));
        let ((size, peak), data) = (costs(&mut world, Encoding::Binary)?, 2 * count);
        assert!(size <= data + data / 50, "{size} bytes for {data}");
        assert!(peak <= data * 11 / 2, "a peak of {peak} bytes for {data}");
    }
    Ok(())
}

#[derive(Component, Resource, Clone, Serialize, Deserialize)]
#[component(save, name = "Level")]
#[resource(save, name = "Level")]
struct Level<T> {
    /// Makes a merge rewrite it.
    exit: Entity,
    map: T,
}

/// As a component and as a resource. The `map` holds `data` bytes.
#[track_caller]
fn is_lean<T>(map: T, data: usize) -> Result
where
    T: Clone + Debug + Send + Sync + Serialize + DeserializeOwned + 'static,
{
    let exit = Entity::DANGLING;
    let (level, mut worlds) = (Level { exit, map }, [World::new(), World::new()]);
    worlds[0].spawn(level.clone());
    worlds[1].insert_resource(level);
    for world in &mut worlds {
        let (size, peak) = costs(world, Encoding::Binary)?;
        assert!(size <= data * 6 / 5, "{size} bytes for {data}");
        assert!(peak <= data * 6, "a peak of {peak} bytes for {data}");
    }
    Ok(())
}

#[test]
fn other_maps_of_two_byte_tiles() -> Result {
    const COUNT: usize = 32 * 32 * 40;
    fn map_of<T>(tile: impl Fn(usize) -> T) -> Vec<T> {
        (0..COUNT).map(tile).collect()
    }
    let grounds = [Ground::Grass, Ground::Water, Ground::Road(true)];
    let ground = |at| grounds[usize::from(noise(at) % 5 / 2)];
    is_lean(map_of(tile), 2 * COUNT)?;
    is_lean(map_of(noise), 2 * COUNT)?;
    is_lean(map_of(|at| (ground(at), tile(at).height)), 2 * COUNT)?;
    is_lean(
        map_of(|at| Some(tile(at).kind).filter(|it| it % 2 == 0)),
        2 * COUNT,
    )?;
    let rows = map_of(tile);
    is_lean(Vec::from_iter(rows.chunks(100).map(Vec::from)), 2 * COUNT)?;
    is_lean(
        rows.as_chunks::<32>().0.as_chunks::<32>().0.to_vec(),
        2 * COUNT,
    )
}

#[test]
fn strings_and_maps() -> Result {
    is_lean("a \"line\"\n".repeat(20_000), 9 * 20_000)?;
    let entries = (0..14_000).map(|at| ([at as i32, 0], [tile(at); 4]));
    is_lean(BTreeMap::from_iter(entries.clone()), 16 * 14_000)?;
    is_lean(HashMap::<_, _>::from_iter(entries), 16 * 14_000)
}

#[test]
fn text_takes_a_few_times_the_file() -> Result {
    let mut world = World::new();
    let (exit, map) = (Entity::DANGLING, Vec::from_iter((0..10_000).map(tile)));
    world.create_buffer(map.clone());
    world.spawn(Level { exit, map });
    let (size, peak) = costs(&mut world, Encoding::Text)?;
    assert!(peak <= size * 9 / 2, "a peak of {peak} bytes for {size}");
    Ok(())
}
