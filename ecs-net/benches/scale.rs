//! What one send to all clients costs, and what each of them gets.
//!
//! The world is a square grid of cells with about 111 entities in each. Each client sees the nine cells
//! around one, through an index. What moves all the time crosses into another cell once a second.
//! All clients are real, and are checked against the server at the end.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use ecs_core::{Ids, prelude::*};
use ecs_net::{
    Client, ClientId, Conditions, Incoming, MemoryNetwork, MemoryServer, Protocol, Server,
    ServerTransport,
};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(track)]
struct Position([f32; 3]);

#[derive(Component, Serialize, Deserialize)]
#[component(track)]
struct Health(u32);

#[derive(Component, Clone, PartialEq, Eq, Hash)]
#[component(index)]
struct Cell(u32, u32);

const SEND: Duration = Duration::from_millis(50);
const WARM_UP: usize = 40;
const SENDS: usize = 60;

#[derive(Clone, Copy)]
struct Case {
    name: &'static str,
    clients: u32,
    entities: u32,
    /// Of a hundred entities, how many change in a tick.
    percent: u32,
    /// Whether those are the same in every tick, or drawn anew.
    same_movers: bool,
    ticks_per_send: u32,
    round_trip: Duration,
    budget: Option<u32>,
}

const BASE: Case = Case {
    name: "64 clients, 50,000 entities",
    clients: 64,
    entities: 50_000,
    percent: 10,
    same_movers: false,
    ticks_per_send: 1,
    round_trip: Duration::ZERO,
    budget: None,
};

const LAG: Case = Case {
    ticks_per_send: 3,
    round_trip: Duration::from_millis(100),
    ..BASE
};

const CASES: [Case; 8] = [
    BASE,
    Case {
        name: "640 clients",
        clients: 640,
        ..BASE
    },
    Case {
        name: "500,000 entities",
        entities: 500_000,
        ..BASE
    },
    Case {
        name: "both",
        clients: 640,
        entities: 500_000,
        ..BASE
    },
    Case {
        name: "nothing changes",
        percent: 0,
        ..BASE
    },
    Case {
        name: "60 Hz, 100 ms, the same tenth",
        same_movers: true,
        ..LAG
    },
    Case {
        name: "60 Hz, 100 ms, another tenth",
        ..LAG
    },
    Case {
        name: "that, with a budget of 30,000",
        budget: Some(30_000),
        ..LAG
    },
];

/// Counts the bytes that the server sends.
struct Metered(MemoryServer, Arc<AtomicUsize>);

impl ServerTransport for Metered {
    fn receive(&mut self, handle: &mut dyn FnMut(Incoming<'_>)) -> io::Result<()> {
        self.0.receive(handle)
    }

    fn send(&mut self, client: ClientId, packet: &[u8]) {
        self.1.fetch_add(packet.len(), Relaxed);
        self.0.send(client, packet);
    }

    fn disconnect(&mut self, client: ClientId) {
        self.0.disconnect(client);
    }
}

/// The thread's processor time, which other processes do not add to.
#[cfg(unix)]
fn clock() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

#[cfg(not(unix))]
fn clock() -> Duration {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default()
}

fn main() -> ecs_net::Result {
    // Without this flag, `cargo test --benches` is running it unoptimised.
    if !std::env::args().any(|it| it == "--bench") {
        return measure(Case {
            name: "a trial",
            clients: 2,
            entities: 2000,
            ..BASE
        });
    }
    println!(
        "{:32} {:>6} {:>9} {:>9} {:>10} {:>7}",
        "", "seen", "send ms", "worst ms", "receive ms", "KB/s"
    );
    let wanted = std::env::args()
        .skip(1)
        .find(|it| !it.starts_with('-'))
        .unwrap_or_default();
    CASES
        .into_iter()
        .filter(|it| it.name.contains(&wanted))
        .try_for_each(measure)
}

fn measure(case: Case) -> ecs_net::Result {
    let protocol = Protocol::new("scale")
        .component::<Position>()
        .component::<Health>();
    let (network, bytes, mut dice) = (
        MemoryNetwork::new(0),
        Arc::default(),
        Pcg32::seed_from_u64(1),
    );
    network.set_conditions(Conditions {
        latency: case.round_trip / 2,
        ..Conditions::default()
    });
    let side = (case.entities as f32 / 111.0).sqrt().round() as u32;

    let mut world = World::new();
    world.set_ids(Ids::ByKind);
    world
        .clock_mut()
        .set_tick_rate(20.0 * f64::from(case.ticks_per_send))?;
    let mut place = || Cell(dice.next_u32() % side, dice.next_u32() % side);
    let all =
        world.spawn_batch((0..case.entities).map(|_| (Position([0.0; 3]), Health(100), place())));
    let centres: Vec<_> = (0..case.clients).map(|_| place()).collect();

    let mut server = Server::new(&protocol, Metered(network.server(), Arc::clone(&bytes)))?;
    server.set_budget(case.budget)?;
    server.set_interest(move |world, client, interest| {
        let (Cell(x, y), cells) = (&centres[client.0 as usize], world.index::<Cell>());
        for near in 0..9 {
            interest.show(cells.get(Cell((x + near % 3) % side, (y + near / 3) % side)));
        }
    });
    let join = |id: u32| {
        Ok((
            Client::new(&protocol, network.client(ClientId(id.into())))?,
            World::new(),
        ))
    };
    let mut clients: Vec<_> = (0..case.clients)
        .map(join)
        .collect::<ecs_net::Result<_>>()?;

    let (mut sends, mut receives, mut sent) = (Vec::new(), Vec::new(), 0);
    for round in 0..WARM_UP + SENDS + WARM_UP {
        let start = clock();
        server.receive(&mut world, SEND)?;
        let receiving = clock() - start;
        for _ in 0..case.ticks_per_send {
            let mut choice =
                Pcg32::seed_from_u64(if case.same_movers { 0 } else { dice.next_u64() });
            let percent = if round < WARM_UP + SENDS {
                case.percent
            } else {
                0
            };
            for &entity in all.iter().filter(|_| choice.next_u32() % 100 < percent) {
                let step = dice.next_u32() as f32 / u32::MAX as f32;
                let (mut position, mut cell) =
                    world.fetch_mut::<(&mut Position, &mut Cell)>(entity)?;
                position.0.iter_mut().for_each(|it| *it += step);
                if dice.next_u32() % (20 * case.ticks_per_send) == 0 {
                    cell.0 = (cell.0 + 1) % side;
                }
            }
            server.tick(&mut world)?;
        }
        let (start, before) = (clock(), bytes.load(Relaxed));
        server.send(&mut world)?;
        if (WARM_UP..WARM_UP + SENDS).contains(&round) {
            sends.push(clock() - start);
            receives.push(receiving);
            sent += bytes.load(Relaxed) - before;
        }
        network.advance(SEND);
        clients
            .iter_mut()
            .try_for_each(|(client, world)| client.update(world, SEND))?;
    }

    let mut seen = 0;
    for (client, copy) in &clients {
        for (local, position) in copy.query::<(Entity, &Position)>() {
            let original = client
                .replica()
                .original(local)
                .expect("a client spawns nothing itself");
            assert_eq!(world.get(original), Some(position));
            seen += 1;
        }
    }
    let milliseconds = |times: &mut Vec<Duration>, rank: usize| {
        times.select_nth_unstable(rank).1.as_secs_f64() * 1e3
    };
    let seconds = SEND.as_secs_f64() * SENDS as f64;
    println!(
        "{:32} {:6} {:9.2} {:9.2} {:10.2} {:7.1}",
        case.name,
        seen / case.clients,
        milliseconds(&mut sends, SENDS / 2),
        milliseconds(&mut sends, SENDS - 1),
        milliseconds(&mut receives, SENDS / 2),
        sent as f64 / f64::from(case.clients) / seconds / 1e3,
    );
    Ok(())
}
