//! Joining, leaving and coming back.

use std::time::Duration;

use ecs_core::prelude::*;
use ecs_net::{Client, ClientId, Conditions, Error, Reason};
use serde::{Deserialize, Serialize};

use crate::support::*;

#[test]
fn a_large_world_reaches_a_late_client_at_once_over_a_bad_network() {
    for seed in 0..3 {
        let mut rig = Rig::new(seed, 0);
        let all = rig
            .world
            .spawn_batch((0..1500).map(|it| (Position(0.0), Label(format!("{it:0600}")))));
        rig.network.set_conditions(Conditions {
            latency: Duration::from_millis(150),
            ..BAD
        });
        rig.run(5);
        rig.add_player();
        for _ in 0..900 {
            rig.world.get_mut::<Position>(all[0]).unwrap().0 += 1.0;
            rig.run(1);
            assert!([0, 1500].contains(&rig.players[0].world.len()));
            if rig.players[0]
                .client
                .server_tick()
                .is_some_and(|it| it + 20 > rig.world.time().tick)
            {
                break;
            }
        }
        let place = rig.players[0].get::<Position>(all[0]).unwrap().0;
        assert!(place + 20.0 > rig.world.get::<Position>(all[0]).unwrap().0);
    }
}

#[test]
fn a_client_that_comes_back_keeps_the_ids_of_what_is_still_there() {
    let mut rig = Rig::new(0, 1);
    let [stays, goes] = [1.0, 2.0].map(|it| rig.world.spawn(Position(it)));
    rig.run(10);
    let local = rig.players[0].local(stays).unwrap();

    rig.server.disconnect(ClientId(0), "back \x1b[2Jsoon");
    rig.world.despawn(goes).unwrap();
    rig.world.insert(stays, Position(5.0)).unwrap();
    (0..3).for_each(|_| rig.serve());
    let Player { client, world } = &mut rig.players[0];
    let error = client.update(world, FRAME).unwrap_err();
    assert!(
        error.ends_connection() && error.to_string().ends_with("back \\u{1b}[2Jsoon"),
        "{error}"
    );

    client.reconnect(rig.network.client(ClientId(0)));
    rig.run(10);
    assert_eq!(rig.players[0].world.get(local), Some(&Position(5.0)));
    assert_eq!(rig.players[0].world.len(), 1);
}

#[test]
fn silence_ends_a_connection_on_both_sides() {
    let mut rig = Rig::new(0, 1);
    rig.server.set_timeout(Duration::from_secs(1));
    rig.players[0].client.set_timeout(Duration::from_secs(2));
    rig.run(200);
    rig.network.set_conditions(Conditions {
        loss: 1.0,
        ..Conditions::default()
    });
    let Player {
        mut client,
        mut world,
    } = rig.players.remove(0);
    let failure = (0..200).find_map(|frame| Some((frame, client.update(&mut world, FRAME).err()?)));
    assert!(
        matches!(failure, Some((115..125, Error::NoAnswer { .. }))),
        "{failure:?}"
    );
    rig.run(70);
    assert_eq!(rig.departures[0].reason, Reason::TimedOut);
    assert_eq!(rig.server.clients().count(), 0);
}

#[test]
fn builds_with_different_types_refuse_each_other_and_both_say_why() {
    #[derive(Component, Serialize, Deserialize)]
    struct Shield(u8);

    let mut rig = Rig::new(0, 0);
    rig.world.spawn(Position(0.0));
    let mut client = Client::new(
        &protocol().component::<Shield>(),
        rig.network.client(ClientId(9)),
    )
    .unwrap();
    let mut world = World::new();
    let error = (0..20).find_map(|_| {
        rig.serve();
        client.update(&mut world, FRAME).err()
    });
    rig.serve();
    let difference = "only the client has the component `Shield`";
    assert!(
        matches!(error, Some(Error::Mismatch { differences, .. }) if differences == [difference])
    );
    assert_eq!(
        rig.departures[0].reason,
        Reason::Mismatch(difference.into())
    );
    assert!(world.is_empty() && rig.server.clients().count() == 0);
}

#[test]
fn a_paused_world_is_served_and_pauses_its_clients() {
    let mut rig = Rig::new(0, 1);
    rig.world.clock_mut().set_tick_rate(30.0).unwrap();
    rig.world.clock_mut().pause_at(4);
    rig.run(30);
    let statue = rig.world.spawn(Position(1.0));
    rig.world.clock_mut().request_tick();
    rig.run(6);
    let player = &rig.players[0];
    assert_eq!(player.get(statue), Some(&Position(1.0)));
    assert_eq!(
        (player.world.time().tick, player.world.clock().tick_rate()),
        (5, 30.0)
    );
    assert!(player.world.clock().is_paused());
}

#[test]
fn serving_a_world_does_not_change_it() {
    let (mut rig, mut alone) = (Rig::new(0, 1), World::new());
    for world in [&mut rig.world, &mut alone] {
        world.spawn((Position(1.0), Zone(0)));
    }
    rig.run(20);
    (0..20).for_each(|_| alone.update(FRAME.as_secs_f64()).unwrap());
    assert_eq!(rig.world.checksum().unwrap(), alone.checksum().unwrap());
    assert_eq!(rig.world.take_changed::<Position>().len(), 1);
}
