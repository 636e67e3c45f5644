//! A small game, and a server with its clients on a network in memory.

use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use ecs_core::{Event, Relation, prelude::*};
use ecs_net::{Client, ClientId, Conditions, Departure, MemoryNetwork, Protocol, Server};
use serde::{Deserialize, Serialize};

pub const FRAME: Duration = Duration::from_nanos(16_666_667);

pub const BAD: Conditions = Conditions {
    latency: Duration::from_millis(40),
    jitter: Duration::from_millis(80),
    loss: 0.25,
    duplication: 0.2,
};

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[component(save, track)]
pub struct Position(pub f32);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save)]
pub struct Label(pub String);

#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(save, index)]
pub struct Zone(pub u64);

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, requires(Position))]
pub struct Hunts(pub Entity);

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[resource(save)]
pub struct Leader(pub u32, pub Entity);

#[derive(Relation, Clone, Debug, Serialize, Deserialize)]
#[relation(save, one_source, acyclic, despawn_targets)]
pub struct Owns(pub u32);

#[derive(Relation, Clone, Debug, Serialize, Deserialize)]
#[relation(save, symmetric, one_target)]
pub struct Married;

#[derive(Relation, Clone, Debug, Serialize, Deserialize)]
#[relation(save, despawn_sources)]
pub struct Serves(pub Entity);

#[derive(Input, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Walk(pub f32);

#[derive(Input, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Aim(pub Entity);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chat(pub String);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spotted(pub Entity);

pub fn protocol() -> Protocol {
    static PROTOCOL: LazyLock<Protocol> = LazyLock::new(|| {
        Protocol::new("test")
            .interpolated::<Position>(|from, to, alpha| Position(from.0 + (to.0 - from.0) * alpha))
            .component::<Label>()
            .component::<Zone>()
            .component::<Hunts>()
            .resource::<Leader>()
            .relation::<Owns>()
            .relation::<Married>()
            .relation::<Serves>()
            .input::<Walk>()
            .input::<Aim>()
            .client_event::<Chat>()
            .server_event::<Chat>()
            .server_event::<Spotted>()
    });
    PROTOCOL.clone()
}

pub struct Player {
    pub client: Client,
    pub world: World,
}

impl Player {
    pub fn local(&self, original: Entity) -> Option<Entity> {
        self.client.replica().local(original)
    }

    pub fn get<T: Component>(&self, original: Entity) -> Option<&T> {
        self.world.get(self.local(original)?)
    }
}

/// The players are `ClientId(0)` and so on.
pub struct Rig {
    pub network: MemoryNetwork,
    pub server: Server,
    pub world: World,
    pub players: Vec<Player>,
    pub departures: Vec<Departure>,
}

impl Rig {
    pub fn new(seed: u64, players: usize) -> Self {
        let network = MemoryNetwork::new(seed);
        let server = Server::new(&protocol(), network.server()).unwrap();
        let mut rig = Self {
            network,
            server,
            world: World::new(),
            players: Vec::new(),
            departures: Vec::new(),
        };
        (0..players).for_each(|_| rig.add_player());
        rig
    }

    pub fn add_player(&mut self) {
        let transport = self.network.client(ClientId(self.players.len() as u64));
        let client = Client::new(&protocol(), transport).unwrap();
        self.players.push(Player {
            client,
            world: World::new(),
        });
    }

    /// Each client sees the zone with its number.
    pub fn show_zones(&mut self) {
        self.server.set_interest(|world, client, interest| {
            interest.show(world.index::<Zone>().get(Zone(client.0)));
        });
    }

    pub fn serve(&mut self) {
        self.network.advance(FRAME);
        self.server.update(&mut self.world, FRAME).unwrap();
        self.departures.extend_from_slice(self.server.departures());
    }

    pub fn run(&mut self, frames: usize) {
        for _ in 0..frames {
            self.serve();
            for Player { client, world } in &mut self.players {
                client.update(world, FRAME).unwrap();
            }
        }
    }
}

/// Collects the events of one type that a world emits.
pub fn listen<E: Clone + Send + Sync + 'static>(world: &mut World) -> Arc<Mutex<Vec<E>>> {
    let heard = Arc::new(Mutex::new(Vec::new()));
    let list = heard.clone();
    let listener = move |event: Event<E>| list.lock().unwrap().push(E::clone(&event));
    world.add_system(listener.stateless()).unwrap();
    heard
}
