//! Whatever a client sends, the server goes on serving another. Whatever an update holds, a client
//! applies it or ends with an error.

#![no_main]

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use ecs_core::{Recorder, Relation, prelude::*};
use ecs_net::{
    Client, ClientId, ClientTransport, Incoming, Journal, MemoryNetwork, Protocol, Replica, Server,
    ServerTransport,
};
use libfuzzer_sys::fuzz_target;
use serde::{Deserialize, Serialize};

const FRAME: Duration = Duration::from_millis(50);

#[derive(Component, Input, Resource, Clone, Serialize, Deserialize)]
#[component(save)]
#[resource(save)]
struct Plain(f32, Option<Entity>, String);

#[derive(Component, Input, Clone, Serialize, Deserialize)]
#[component(save)]
enum Nested {
    Units(Vec<()>),
    Trust(BTreeMap<Entity, i8>),
    More(Vec<Nested>),
    Loose(Loose),
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged)]
enum Loose {
    Number(u8),
    Prey { prey: Entity },
}

#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(save, one_source, acyclic, despawn_targets)]
struct Owns(u8);

#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(save, symmetric, despawn_sources)]
struct Bound;

static PROTOCOL: LazyLock<Protocol> = LazyLock::new(|| {
    Protocol::new("fuzz")
        .interpolated::<Plain>(|from, _, _| from.clone())
        .component::<Nested>()
        .resource::<Plain>()
        .relation::<Owns>()
        .relation::<Bound>()
        .input::<Plain>()
        .input::<Nested>()
        .client_event::<Nested>()
        .server_event::<Nested>()
});

fn world() -> World {
    let mut world = World::new();
    let root = world.spawn((Plain(1.0, None, "a".into()), ecs_core::Key::new("root")));
    let child = world.spawn((ChildOf(root), Nested::Loose(Loose::Prey { prey: root })));
    let third = world.spawn(Plain(2.0, Some(child), String::new()));
    world.relations_mut().link(child, Owns(1), third).unwrap();
    world.relations_mut().link(root, Bound, third).unwrap();
    world
}

/// A packet of renet2 with one message, which is reliable if it has an id.
fn packet(channel: u8, id: Option<u16>, message: &[u8]) -> Vec<u8> {
    let number = |it: u16| (0x4000 | it).to_be_bytes();
    let head = match id {
        Some(id) => [&[0], &number(id)[..], &[channel, 0, 1], &number(id)].concat(),
        None => vec![1, channel, 0, 1],
    };
    [&head, &number(message.len() as u16)[..], message].concat()
}

/// The input is a list of messages, each after a byte for its channel and one for its length.
fn messages(mut bytes: &[u8]) -> impl Iterator<Item = (u8, &[u8])> {
    let next = move || {
        let &[channel, len] = bytes.split_off(..2)?.as_array()?;
        Some((channel % 4, bytes.split_off(..bytes.len().min(len.into()))?))
    };
    std::iter::from_fn(next).take(12)
}

fn to_server(bytes: &[u8]) {
    static GREETING: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let (network, mut greeting) = (MemoryNetwork::new(0), Vec::new());
        let mut client = Client::new(&PROTOCOL, network.client(ClientId(0))).unwrap();
        client.update(&mut World::new(), FRAME).unwrap();
        let mut keep = |incoming: Incoming<'_>| {
            if let (Incoming::Packet(_, packet), true) = (incoming, greeting.is_empty()) {
                greeting.extend(packet);
            }
        };
        network.server().receive(&mut keep).unwrap();
        greeting
    });
    let (network, mut world) = (MemoryNetwork::new(0), world());
    let mut server = Server::new(&PROTOCOL, network.server()).unwrap();
    let [mut bystander, mut rogue] = [0, 1].map(|id| network.client(ClientId(id)));
    bystander.send(&GREETING);
    rogue.send(&GREETING);
    server.update(&mut world, FRAME).unwrap();
    world.record(Recorder::to_writer(std::io::sink())).unwrap();

    let mut ids = [0, 0, 1];
    for (channel, message) in messages(bytes) {
        rogue.send(&match channel {
            0 => packet(0, None, message),
            1 | 2 => packet(channel, Some(ids[usize::from(channel)]), message),
            _ => message.into(),
        });
        ids.get_mut(usize::from(channel))
            .into_iter()
            .for_each(|id| *id += 1);
        server.update(&mut world, FRAME).unwrap();
    }
    world.finish_recording().unwrap();
    assert_eq!(
        (server.clients().next(), world.len()),
        (Some(ClientId(0)), 3)
    );
}

fn to_client(bytes: &[u8]) {
    let (network, mut world) = (MemoryNetwork::new(0), World::new());
    let mut client = Client::new(&PROTOCOL, network.client(ClientId(0))).unwrap();
    client.set_prediction(true);
    let mut server = network.server();
    server.receive(&mut |_| {}).unwrap();
    let welcome = [&[2, 0], &20f64.to_le_bytes()[..]].concat();
    server.send(ClientId(0), &packet(1, Some(0), &welcome));

    let (mut id, mut sequence) = (0, 0);
    for (channel, message) in messages(bytes) {
        (id, sequence) = (id + u16::from(channel == 1), sequence + 1);
        server.send(
            ClientId(0),
            &match channel {
                0 => packet(0, None, message),
                1 => packet(1, Some(id), message),
                _ => packet(
                    0,
                    None,
                    &[&[sequence, 0, sequence, 0, 0, 0], message].concat(),
                ),
            },
        );
        _ = client.update(&mut world, FRAME);
    }
}

/// Each delta gets a sound header and check, and finds entities to work on.
fn to_replica(bytes: &[u8]) {
    static DELTAS: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
        let (mut journal, mut world) = (Journal::new(&PROTOCOL).unwrap(), world());
        [None, Some(0)].map(|since| journal.delta(&mut world, since).unwrap())
    });
    let (mut replica, mut world) = (Replica::new(&PROTOCOL).unwrap(), World::new());
    replica.apply(&mut world, &DELTAS[0]).unwrap();
    // The empty delta ends in its stamp, two counts and its check.
    let header = &DELTAS[1][..DELTAS[1].len() - 7];
    for (stamp, (_, body)) in (2..).zip(messages(bytes)) {
        let mut delta = [header, &[stamp], body].concat();
        delta.extend(crc32fast::hash(&delta).to_le_bytes());
        _ = replica.apply(&mut world, &delta);
    }
    // Whatever it was told before, the whole world puts it right.
    replica.apply(&mut world, &DELTAS[0]).unwrap();
    assert_eq!((world.len(), world.keys().iter().count()), (3, 1));
}

fuzz_target!(|bytes: &[u8]| match bytes.split_first() {
    Some((0, rest)) => to_server(rest),
    Some((1, rest)) => to_client(rest),
    Some((_, rest)) => to_replica(rest),
    None => {}
});
