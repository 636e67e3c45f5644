//! Despawns that are taken back.

use std::sync::Arc;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::SeedableRng;

use crate::game::{Game, below};
use crate::support::*;

/// It can be neither copied nor reflected, and is large enough to be stored apart.
#[derive(Component)]
struct Texture(Arc<()>, [u64; 40]);

fn family(world: &mut World) -> [Entity; 5] {
    let root = world.spawn(());
    let [first, cart, last] = [(); 3].map(|()| world.spawn(ChildOf(root)));
    world.insert(cart, (Heat(1), Key::new("cart"))).unwrap();
    let wheel = world.spawn((ChildOf(cart), Heat(2), Tag, Target(cart)));
    [root, first, cart, last, wheel]
}

#[test]
fn a_subtree_comes_back_as_it_was_and_hooks_run_both_ways() -> Result {
    let (mut world, log) = watched_world(Step::Render);
    let [root, first, cart, last, wheel] = family(&mut world);
    world.update(0.0)?;
    let before = (world.checksum()?, world.fingerprint()?);
    log.take();

    let mut despawned = world.despawn_reversibly(cart)?;
    assert!(despawned.entities().eq([cart, wheel]));
    assert_eq!((world.len(), world.keys().find("cart")), (3, None));
    log.expect(&["exit 3v1 1", "exit 5v1 2"]);
    assert_ne!(world.fingerprint()?, before.1);

    world.revive(&mut despawned)?;
    log.expect(&["enter 3v1 1", "enter 5v1 2"]);
    assert!(world.hierarchy().children(root).eq([first, cart, last]));
    assert_eq!((world.checksum()?, world.fingerprint()?), before);
    world.update(0.0)?;
    log.expect(&["changed 3v1", "changed 5v1"]);
    assert_eq!(despawned.entities().len(), 0);
    Ok(())
}

#[test]
fn a_value_of_any_type_is_moved_and_dropped_once() -> Result {
    let (mut world, count) = (World::new(), Arc::new(()));
    let [kept, dropped] = [1, 2].map(|it| world.spawn(Texture(count.clone(), [it; 40])));
    let mut despawned = world.despawn_reversibly(kept)?;
    let forgotten = world.despawn_reversibly(dropped)?;
    let others = world.spawn_batch((0..100).map(|it| Texture(Arc::default(), [it; 40])));
    assert_eq!(Arc::strong_count(&count), 3);
    drop(forgotten);
    world.revive(&mut despawned)?;
    drop(despawned);

    let texture = world.get::<Texture>(kept).unwrap();
    assert!(Arc::ptr_eq(&texture.0, &count) && texture.1 == [1; 40]);
    assert!(
        (0..)
            .zip(others)
            .all(|(it, other)| world.get::<Texture>(other).unwrap().1 == [it; 40])
    );
    world.despawn(kept)?;
    assert_eq!(Arc::strong_count(&count), 1);
    Ok(())
}

#[test]
fn a_revival_that_is_refused_loses_nothing() -> Result {
    let mut world = new_world();
    let [root, first, cart, last, _] = family(&mut world);
    let before = world.snapshot()?;
    let mut despawned = world.despawn_reversibly(cart)?;
    let after = world.save(Encoding::Binary)?;

    world.set_key(first, "cart")?;
    error_naming(world.revive(&mut despawned), &["\"cart\" belongs to"]);
    world.despawn(root)?;
    error_naming(world.revive(&mut despawned), &["1v1 is not in this world"]);
    error_naming(World::new().revive(&mut despawned), &["cannot be revived"]);
    world.restore(&before)?;
    error_naming(world.revive(&mut despawned), &["3v1 cannot be revived"]);
    world.despawn(cart)?;
    error_naming(world.revive(&mut despawned), &["cannot be revived"]);

    world.load(&after)?;
    world.despawn(last)?;
    world.revive(&mut despawned)?;
    assert!(world.hierarchy().children(root).eq([first, cart]));
    assert_eq!(world.get(cart), Some(&Heat(1)));
    Ok(())
}

#[test]
fn the_ids_wait_through_any_play_and_every_way_of_keeping_the_world() -> Result {
    for (seed, ids) in under_both_ids(0..9) {
        let (mut game, dice) = (Game::new(ids, false), &mut Pcg32::seed_from_u64(seed));
        game.play(seed, 40);
        let root = game.world.spawn((health(900), Tag));
        let others = Vec::from_iter(game.world.query::<Entity>());
        let child = others[below(dice, others.len())];
        _ = game.world.set_parent(child, root);
        let subtree = Vec::from_iter(game.world.hierarchy().descendants(root));
        subtree
            .iter()
            .try_for_each(|&it| game.world.clear_key(it))?;
        let rows = |world: &World| {
            let row = |&it| {
                (
                    world.get::<Health>(it).copied(),
                    world.hierarchy().parent(it),
                )
            };
            Vec::from_iter(subtree.iter().chain([&root]).map(row))
        };
        let before = rows(&game.world);

        let mut despawned = game.world.despawn_reversibly(root)?;
        game.play(seed + 1, 40);
        let kept = Kept::take(&mut game.world, Kept::WAYS[seed as usize % 3])?;
        let future = game.play(seed + 2, 20);
        kept.put_into(&mut game.world)?;
        game.world.revive(&mut despawned)?;
        assert_eq!(rows(&game.world), before);
        game.play(seed + 3, 20);

        kept.put_into(&mut game.world)?;
        assert_eq!(game.play(seed + 2, 20), future);
    }
    Ok(())
}
