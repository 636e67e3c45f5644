//! Input and events, and the server's replay.

use ecs_core::{Inputs, Recorder, Replay, Time, prelude::*};
use ecs_net::{ClientEvent, ClientId, ClientInput, Error, Outbox, Presence};
use serde::{Deserialize, Serialize};

use crate::support::*;

/// Each input with its tick.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
#[resource(save)]
struct Heard {
    presence: Vec<Presence>,
    walks: Vec<(u64, ClientId, f32)>,
    aims: Vec<Entity>,
}

fn hear(inputs: &Inputs, time: Time, heard: &mut Heard) {
    heard.presence.extend(inputs.get::<Presence>());
    let walks = inputs.get::<ClientInput<Walk>>().iter();
    heard
        .walks
        .extend(walks.map(|it| (time.tick, it.client, it.input.0)));
    heard
        .aims
        .extend(inputs.get::<ClientInput<Aim>>().iter().map(|it| it.input.0));
}

fn listening(world: &mut World) {
    world.insert_resource(Heard::default());
    world.add_system(hear).unwrap();
}

fn outbox(world: &mut World) -> &mut Outbox {
    world.resource_mut().unwrap()
}

#[test]
fn input_arrives_once_in_order_with_its_sender_and_the_replay_is_exact() {
    let path = std::env::temp_dir().join(format!("ecs-net-{}.replay", std::process::id()));
    let mut rig = Rig::new(1, 2);
    listening(&mut rig.world);
    rig.world
        .record(Recorder::to_file(&path).check_every(10))
        .unwrap();
    rig.network.set_conditions(BAD);
    rig.run(120);
    for step in 0..100 {
        for (sign, player) in [1.0, -1.0].into_iter().zip(&mut rig.players) {
            player.world.queue_input(Walk(sign * step as f32));
        }
        rig.run(1);
    }
    rig.players[0].world.queue_input(Walk(f32::NAN));
    rig.run(60);
    rig.players.pop();
    rig.run(20);
    rig.world.finish_recording().unwrap();

    let heard = rig.world.resource::<Heard>().unwrap();
    for (client, sign) in [(ClientId(0), 1.0), (ClientId(1), -1.0)] {
        let walks = heard
            .walks
            .iter()
            .filter(|it| it.1 == client && !it.2.is_nan());
        assert!(walks.map(|it| it.2).eq((0..100).map(|it| sign * it as f32)));
    }
    assert_eq!(heard.presence[2..], [Presence::Left(ClientId(1))]);

    let (mut replay, mut later) = (Replay::read(&path).unwrap(), World::new());
    std::fs::remove_file(path).unwrap();
    listening(&mut later);
    protocol().register(&mut later);
    replay.play_to(&mut later, rig.world.time().tick).unwrap();
    assert_eq!(later.checksum().unwrap(), rig.world.checksum().unwrap());
    assert!(replay.jumps().eq([0]));
}

#[test]
fn a_fast_clock_gains_nothing_and_builds_up_little_delay() {
    let mut rig = Rig::new(0, 1);
    listening(&mut rig.world);
    for _ in 0..600 {
        rig.serve();
        let Player { client, world } = &mut rig.players[0];
        world.queue_input(Walk(rig.world.time().tick as f32));
        client.update(world, FRAME.mul_f64(1.1)).unwrap();
    }
    let &(tick, _, sent) = rig.world.resource::<Heard>().unwrap().walks.last().unwrap();
    assert!(
        tick as f32 - sent < 12.0,
        "sent at {sent} and used at {tick}"
    );
}

#[test]
fn ids_in_input_are_the_servers_and_only_of_what_the_client_sees() {
    let mut rig = Rig::new(0, 1);
    listening(&mut rig.world);
    rig.show_zones();
    let own = rig.players[0].world.spawn(());
    let [seen, vanishing] = [(); 2].map(|()| rig.world.spawn(Zone(0)));
    rig.run(10);
    let locals = [seen, vanishing].map(|it| rig.players[0].local(it).unwrap());
    rig.world.insert(vanishing, Zone(1)).unwrap();
    (0..3).for_each(|_| rig.serve());
    for target in locals.into_iter().chain([own]) {
        rig.players[0].world.queue_input(Aim(target));
    }
    rig.run(10);
    assert_eq!(
        rig.world.resource::<Heard>().unwrap().aims,
        [seen, Entity::DANGLING, Entity::DANGLING]
    );
}

#[test]
fn a_burst_of_input_is_spread_over_ticks() {
    let mut rig = Rig::new(0, 1);
    listening(&mut rig.world);
    rig.run(10);
    (0..500).for_each(|it| rig.players[0].world.queue_input(Walk(it as f32)));
    rig.run(30);
    let walks = &rig.world.resource::<Heard>().unwrap().walks;
    assert!(walks.iter().map(|it| it.2).eq((0..500).map(|it| it as f32)));
}

#[test]
fn events_travel_both_ways_in_order_and_after_their_state() {
    let mut rig = Rig::new(2, 2);
    let from_clients = listen::<ClientEvent<Chat>>(&mut rig.world);
    let chats = [0, 1].map(|it| listen::<Chat>(&mut rig.players[it].world));
    let spotted = listen::<Spotted>(&mut rig.players[0].world);
    rig.network.set_conditions(BAD);
    rig.run(120);
    let mut wolves = Vec::new();
    for line in 0..30 {
        outbox(&mut rig.players[1].world).send_to_server(Chat(line.to_string()));
        outbox(&mut rig.world).send_to_all(Chat(line.to_string()));
        wolves.push(rig.world.spawn(()));
        outbox(&mut rig.world).send_to(ClientId(0), Spotted(wolves[line]));
        rig.run(1);
    }
    outbox(&mut rig.world).send_to(ClientId(1), Chat("psst".into()));
    rig.run(150);

    let lines = || (0..30).map(|it| Chat(it.to_string()));
    let sent = lines().map(|event| ClientEvent {
        client: ClientId(1),
        event,
    });
    assert_eq!(*from_clients.lock().unwrap(), Vec::from_iter(sent));
    assert_eq!(*chats[0].lock().unwrap(), Vec::from_iter(lines()));
    assert_eq!(
        chats[1].lock().unwrap()[29..],
        [Chat("29".into()), Chat("psst".into())]
    );
    let locals = wolves
        .iter()
        .map(|&it| Spotted(rig.players[0].local(it).unwrap()));
    assert_eq!(*spotted.lock().unwrap(), Vec::from_iter(locals));
}

#[test]
fn an_unlisted_or_oversized_event_is_its_senders_error_and_ends_nothing() {
    let mut rig = Rig::new(0, 1);
    rig.run(10);
    let Player { client, world } = &mut rig.players[0];
    outbox(world).send_to_server(Spotted(Entity::DANGLING));
    assert!(
        matches!(client.update(world, FRAME), Err(Error::UnlistedEvent(name)) if name.ends_with("Spotted"))
    );
    outbox(world).send_to_server(Chat("x".repeat(1000)));
    let error = client.update(world, FRAME).unwrap_err();
    assert!(
        error
            .to_string()
            .ends_with("Chat` is 1003; keep it from 0 to 1000"),
        "{error}"
    );
    outbox(world).send_to_server(Chat("x".repeat(997)));
    rig.run(10);
    assert_eq!(rig.departures, []);
}
