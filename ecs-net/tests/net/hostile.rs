//! A client that breaks the rules loses its connection, and disturbs nobody.
//!
//! These tests write renet2's packets by hand, and our messages within them.

use ecs_core::prelude::*;
use ecs_net::{
    Client, ClientId, ClientTransport, MemoryClient, MemoryNetwork, Reason, ServerTransport,
};
use serde::{Deserialize, Serialize};

use crate::support::*;

const ROGUE: ClientId = ClientId(66);
const INPUT: u8 = 1;
const MESSAGES: u8 = 2;

/// A packet with one reliable message.
fn reliable(channel: u8, id: u16, message: &[u8]) -> Vec<u8> {
    let number = |it: u16| (0x4000 | it).to_be_bytes();
    [
        &[0],
        &number(id)[..],
        &[channel, 0, 1],
        &number(id),
        &number(message.len() as u16),
        message,
    ]
    .concat()
}

/// The first packet of an honest client.
fn greeting(protocol: &ecs_net::Protocol) -> Vec<u8> {
    let (network, mut packets) = (MemoryNetwork::new(0), Vec::new());
    let mut client = Client::new(protocol, network.client(ROGUE)).unwrap();
    client.update(&mut World::new(), FRAME).unwrap();
    let mut keep = |incoming: ecs_net::Incoming<'_>| {
        if let ecs_net::Incoming::Packet(_, packet) = incoming {
            packets.push(packet.to_vec());
        }
    };
    network.server().receive(&mut keep).unwrap();
    packets.swap_remove(0)
}

fn joined(rig: &mut Rig) -> MemoryClient {
    let mut rogue = rig.network.client(ROGUE);
    rogue.send(&greeting(&protocol()));
    rig.run(5);
    assert!(rig.server.clients().eq([ClientId(0), ROGUE]));
    rogue
}

/// What becomes of a client that has joined and then sends these.
fn fate(packets: impl IntoIterator<Item = Vec<u8>>) -> Option<Reason> {
    let mut rig = Rig::new(0, 1);
    let bystander = rig.world.spawn(Position(0.0));
    let mut rogue = joined(&mut rig);
    packets.into_iter().for_each(|it| rogue.send(&it));
    rig.world.insert(bystander, Position(1.0)).unwrap();
    rig.run(70);

    assert_eq!(
        (rig.world.len(), rig.players[0].get(bystander)),
        (1, Some(&Position(1.0)))
    );
    assert!(rig.departures.iter().all(|it| it.client == ROGUE));
    assert_eq!(
        rogue.receive(&mut |_| {}).is_err(),
        !rig.departures.is_empty()
    );
    rig.departures.pop().map(|it| it.reason)
}

/// One tick with a `Walk`, which is the second input by name.
const WALK: [u8; 8] = [1, 1, 5, 1, 0, 0, 0, 0];
const CHAT: [u8; 6] = [2, 0, 3, 1, 1, b'a'];

#[test]
fn the_messages_of_these_tests_are_sound() {
    assert_eq!(
        fate([reliable(INPUT, 0, &WALK), reliable(MESSAGES, 1, &CHAT)]),
        None
    );
}

#[test]
fn a_malformed_message_ends_its_connection() {
    let cases = [
        vec![9, 9, 9],
        vec![0, 0, INPUT, 0, 5, 0],
        reliable(7, 0, &WALK),
        reliable(INPUT, 0, &[]),
        reliable(INPUT, 0, &WALK[..7]),
        reliable(INPUT, 0, &[&WALK[..], &[0]].concat()),
        reliable(INPUT, 0, &[1, 9, 5, 1, 0, 0, 0, 0]),
        reliable(INPUT, 0, &[0xff, 0xff, 0xff, 0xff, 0x0f]),
        // A second greeting, text that is not UTF-8, and an acknowledgement of the future.
        reliable(MESSAGES, 1, &[0, 0]),
        reliable(MESSAGES, 1, &[2, 0, 3, 1, 1, 0xff]),
        vec![1, 0, 0, 1, 2, 100, 1],
    ];
    for packet in cases {
        assert!(
            matches!(fate([packet.clone()]), Some(Reason::Malformed(_))),
            "{packet:?}"
        );
    }
}

#[test]
fn an_oversized_message_ends_its_connection() {
    assert_eq!(
        fate([reliable(MESSAGES, 1, &[0; 1101])]),
        Some(Reason::Oversized)
    );
    // Slice 5 of 2, on which renet2 would panic.
    let slice = [&[2, 9, MESSAGES, 1, 5, 2, 0x44, 0xb0][..], &[0; 1200]].concat();
    assert_eq!(fate([slice]), Some(Reason::Oversized));
}

#[test]
fn too_many_messages_end_their_connection() {
    let ticks = |count| fate((0..count).map(|id| reliable(INPUT, id, &WALK)));
    assert_eq!((ticks(128), ticks(129)), (None, Some(Reason::TooFrequent)));
    let events = |count| fate((1..=count).map(|id| reliable(MESSAGES, id, &CHAT)));
    assert_eq!(
        (events(500), events(510)),
        (None, Some(Reason::TooFrequent))
    );
    let packets = |count| fate(vec![vec![4]; count]);
    assert_eq!(
        (packets(1990), packets(2050)),
        (None, Some(Reason::TooFrequent))
    );

    let crowded = [&[33], &WALK[1..].repeat(33)[..]].concat();
    assert_eq!(
        fate([reliable(INPUT, 0, &crowded)]),
        Some(Reason::TooFrequent)
    );
    assert_eq!(
        fate([reliable(INPUT, 5000, &[])]),
        Some(Reason::TooFrequent)
    );
}

#[test]
fn a_client_that_does_not_greet_gets_nothing() {
    let mut rig = Rig::new(0, 0);
    rig.world.spawn(Position(0.0));
    rig.server.set_timeout(FRAME * 30);
    let (mut mute, mut hasty) = (
        rig.network.client(ClientId(1)),
        rig.network.client(ClientId(2)),
    );
    hasty.send(&reliable(INPUT, 0, &WALK));
    for _ in 0..40 {
        mute.send(&[4]);
        rig.run(1);
    }
    assert!(
        mute.receive(&mut |_| panic!("it was sent something"))
            .is_err()
    );
    let reasons: Vec<_> = rig.departures.into_iter().map(|it| it.reason).collect();
    assert!(matches!(
        reasons[..],
        [Reason::Malformed(_), Reason::TimedOut]
    ));
}

#[test]
fn a_client_that_takes_no_events_is_dropped_before_they_pile_up() {
    let mut rig = Rig::new(0, 1);
    let _rogue = joined(&mut rig);
    for _ in 0..5 {
        let outbox = rig.world.resource_mut::<ecs_net::Outbox>().unwrap();
        outbox.send_to(ROGUE, Chat("x".repeat(1_000_000)));
    }
    rig.run(3);
    assert_eq!(rig.departures[0].reason, Reason::TooSlow);
}

#[test]
fn a_clients_text_cannot_reach_a_terminal() {
    let mut rig = Rig::new(0, 0);
    let mut rogue = rig.network.client(ROGUE);
    rogue.send(&reliable(MESSAGES, 0, &[0, 0]));
    rogue.send(&reliable(
        MESSAGES,
        1,
        &[&[1, 9], "\x1b[2J\n\u{202e}!".as_bytes()].concat(),
    ));
    rig.run(1);
    assert_eq!(
        rig.departures[0].reason,
        Reason::Mismatch("\\u{1b}[2J\\n\\u{202e}!".into())
    );
}

#[test]
fn a_value_cannot_ask_for_endless_depth_or_length() {
    #[derive(Serialize, Deserialize)]
    struct Nest(Vec<Nest>);
    #[derive(Serialize, Deserialize)]
    struct Units(Vec<()>);

    let protocol = ecs_net::Protocol::new("bombs")
        .client_event::<Nest>()
        .client_event::<Units>();
    let deep_tree = [&[2][..], &[11, 1].repeat(400)].concat();
    let long_list = vec![1, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f];
    for (kind, value) in [(0, vec![1; 900]), (0, deep_tree), (1, long_list)] {
        let network = MemoryNetwork::new(0);
        let mut server = ecs_net::Server::new(&protocol, network.server()).unwrap();
        let mut rogue = network.client(ROGUE);
        let head = [2, kind, value.len() as u8 | 0x80, (value.len() >> 7) as u8];
        rogue.send(&greeting(&protocol));
        rogue.send(&reliable(MESSAGES, 1, &[&head, &value[..]].concat()));
        server.update(&mut World::new(), FRAME).unwrap();
        assert!(
            matches!(&server.departures()[0].reason, Reason::Malformed(text) if text.starts_with("a value"))
        );
    }
}
