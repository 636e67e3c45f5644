//! What a client sees, and what waits when the budget is short.

use std::io;
use std::sync::{Arc, Mutex};

use ecs_core::{Key, prelude::*};
use ecs_net::{Client, ClientId, ClientTransport, ControlledBy, MemoryClient, Mine};

use crate::support::*;

/// Keeps every byte that a client receives.
struct Tap(MemoryClient, Arc<Mutex<Vec<u8>>>);

impl ClientTransport for Tap {
    fn server(&self) -> String {
        self.0.server()
    }

    fn receive(&mut self, handle: &mut dyn FnMut(&[u8])) -> io::Result<()> {
        self.0.receive(&mut |packet| {
            self.1.lock().unwrap().extend(packet);
            handle(packet);
        })
    }

    fn send(&mut self, packet: &[u8]) {
        self.0.send(packet);
    }
}

fn tapped() -> (Rig, Arc<Mutex<Vec<u8>>>) {
    let (mut rig, bytes) = (Rig::new(0, 0), Arc::default());
    let client = Client::new(
        &protocol(),
        Tap(rig.network.client(ClientId(0)), Arc::clone(&bytes)),
    );
    rig.players.push(Player {
        client: client.unwrap(),
        world: World::new(),
    });
    (rig, bytes)
}

#[test]
fn what_a_client_may_not_see_is_not_in_its_packets() {
    let (mut rig, bytes) = tapped();
    rig.show_zones();
    let chest = rig.world.spawn((Zone(0), Label("chest".into())));
    let gold = rig.world.spawn((
        Zone(1),
        Label("gold".into()),
        Key::new("hoard"),
        ChildOf(chest),
    ));
    rig.world
        .relations_mut()
        .link(chest, Owns(0x0fff_ffff), gold)
        .unwrap();
    let needles: [&[u8]; 4] = [b"chest", b"gold", b"hoard", &[0xff, 0xff, 0xff, 0x7f]];
    let found = || {
        needles.map(|it| {
            bytes
                .lock()
                .unwrap()
                .windows(it.len())
                .any(|window| window == it)
        })
    };
    rig.run(20);
    assert_eq!(found(), [true, false, false, false]);

    rig.world.insert(gold, Zone(0)).unwrap();
    rig.run(3);
    assert_eq!(found(), [true; 4]);
}

#[test]
fn a_client_always_sees_what_it_controls_and_knows_it_for_its_own() {
    let mut rig = Rig::new(0, 2);
    rig.show_zones();
    let hero = rig.world.spawn((Zone(1), ControlledBy(ClientId(0))));
    rig.run(10);
    assert!(rig.players[0].get::<Mine>(hero).is_some());
    assert!(rig.players[1].local(hero).is_some() && rig.players[1].get::<Mine>(hero).is_none());

    rig.world.insert(hero, ControlledBy(ClientId(1))).unwrap();
    rig.run(3);
    assert!(rig.players[0].world.is_empty() && rig.players[1].get::<Mine>(hero).is_some());
}

#[test]
fn a_budget_is_kept_and_the_important_go_first_and_none_starves() {
    let (mut rig, bytes) = tapped();
    rig.server.set_budget(Some(8000)).unwrap();
    rig.server.set_interest(|world, _, interest| {
        interest.show(world.query::<Entity>());
        interest.show_with_priority(world.index::<Zone>().get(Zone(0)), 20);
    });
    let far = rig
        .world
        .spawn_batch((0..500).map(|_| (Position(0.0), Zone(1))));
    let near = rig
        .world
        .spawn_batch((0..10).map(|_| (Position(0.0), Zone(0))));
    let hero = rig.world.spawn((Position(0.0), ControlledBy(ClientId(0))));
    let mut worst_lags = [0.0f32; 3];
    for frame in 0..300 {
        let now = frame as f32;
        rig.world
            .query_mut::<&mut Position>()
            .unwrap()
            .for_each(|mut it| it.0 = now);
        rig.run(1);
        let lag = |&it: &Entity| now - rig.players[0].get::<Position>(it).map_or(0.0, |it| it.0);
        for (worst, group) in worst_lags.iter_mut().zip([&[hero], &near[..], &far[..]]) {
            *worst = group.iter().map(lag).fold(*worst, f32::max);
        }
    }
    let [hero, near, far] = worst_lags;
    assert!(
        hero <= 3.0 && near <= 6.0 && (20.0..80.0).contains(&far),
        "{worst_lags:?}"
    );
    assert!((28_000..40_000).contains(&bytes.lock().unwrap().len()));
}

#[test]
fn an_entity_larger_than_the_budget_still_arrives() {
    let mut rig = Rig::new(0, 1);
    rig.server.set_budget(Some(5000)).unwrap();
    let books = [(); 2].map(|()| rig.world.spawn(Label("x".repeat(6000))));
    rig.run(30);
    assert_eq!(rig.players[0].world.len(), 1);
    rig.run(60);
    assert!(
        books
            .iter()
            .all(|&it| rig.players[0].get::<Label>(it).is_some())
    );
}

#[test]
fn settings_out_of_range_are_refused() {
    let mut server = Rig::new(0, 0).server;
    let error = server.set_send_rate(f64::NAN).unwrap_err();
    assert_eq!(
        error.to_string(),
        "the send rate is NaN; keep it from 1 to 240"
    );
    assert!(server.set_budget(Some(999)).is_err());
}
