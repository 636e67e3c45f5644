//! The same orders give the same game, however it is run.

use ecs_core::Encoding;
use ecs_examples::colony;

use super::*;

/// A small colony under the autopilot, shortly before dusk.
fn evening() -> Colony {
    let mut colony = Colony(simulation(3, 8));
    colony.0.enable_system(Autopilot::id()).unwrap();
    colony.wait(300);
    colony.0.resource_mut::<Calendar>().unwrap().hour = Timer::ticks(20);
    colony
}

#[test]
fn a_save_plays_on_as_if_nothing_had_happened() {
    let mut straight = evening();
    straight.wait_until(15, |it| it.tally().slain > 0);
    let saves = [Encoding::Text, Encoding::Binary].map(|it| straight.0.save(it).unwrap());
    straight.wait(120);
    for save in saves {
        let mut loaded = Colony(simulation(9, 100));
        loaded.0.load(&save).unwrap();
        loaded.wait(120);
        assert_eq!(loaded.0.checksum().unwrap(), straight.0.checksum().unwrap());
    }
}

#[test]
fn a_rewind_across_dusk_a_pause_and_the_menu_is_exact() {
    let mut colony = evening();
    let (start, before) = (colony.0.time().tick, colony.0.checksum().unwrap());
    colony.0.keep_history(200, 7).unwrap();
    colony.wait(60);
    assert!(colony.count::<Raider>() > 0);
    colony.order(Order::Pause);
    colony.order(Order::Leave);
    colony.wait(10);
    let (end, after) = (colony.0.time().tick, colony.0.checksum().unwrap());

    colony.0.rewind_to(start).unwrap();
    assert_eq!(
        (colony.0.checksum().unwrap(), colony.0.state()),
        (before, Some(Hour::Day))
    );
    colony.0.replay_to(end).unwrap();
    assert_eq!(colony.0.checksum().unwrap(), after);
}

#[test]
fn a_fight_passes_the_sync_test_and_the_view_changes_nothing() {
    let mut unseen = evening();
    unseen.wait_until(15, |it| it.tally().slain > 0);
    let mut game = colony::new(1, 1, None).unwrap();
    game.world
        .load(&unseen.0.save(Encoding::Binary).unwrap())
        .unwrap();
    game.world.set_sync_test(true).unwrap();
    for _ in 0..20 {
        game.frame(TICK * 3).unwrap();
    }
    assert!(game.world.query::<Entity>().iter().any(Entity::is_view));

    unseen.wait((game.world.time().tick - unseen.0.time().tick) as u32);
    assert_eq!(game.world.checksum().unwrap(), unseen.0.checksum().unwrap());
}
