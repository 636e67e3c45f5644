//! Real sockets on loopback. The game's time is pretended, so a slow machine times nothing out.

use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use ecs_core::World;
use ecs_net::{Client, ClientId, Error, Reason, Server, ServerKey, UdpClient, UdpServer};

use crate::support::*;

fn socket() -> (UdpSocket, SocketAddr) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = socket.local_addr().unwrap();
    (socket, address)
}

struct Host {
    server: Server,
    world: World,
}

impl Host {
    fn new(transport: ecs_net::Result<UdpServer>) -> Self {
        let (mut server, mut world) = (
            Server::new(&protocol(), transport.unwrap()).unwrap(),
            World::new(),
        );
        server.set_timeout(Duration::MAX);
        world.spawn(Label("hello".into()));
        Self { server, world }
    }

    /// Runs both until the player has the world, or an error.
    fn admit(&mut self, player: &mut Player) -> ecs_net::Result<ClientId> {
        loop {
            self.server.update(&mut self.world, FRAME).unwrap();
            player.client.update(&mut player.world, FRAME)?;
            if player.world.len() == 1 {
                return Ok(player.client.id().unwrap());
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

fn player(transport: ecs_net::Result<UdpClient>, patience: u32) -> Player {
    let mut client = Client::new(&protocol(), transport.unwrap()).unwrap();
    client.set_timeout(FRAME * patience);
    Player {
        client,
        world: World::new(),
    }
}

const PATIENT: u32 = 20_000;

#[test]
fn only_a_fresh_token_with_the_right_key_lets_a_client_in() {
    let ((socket, address), key) = (socket(), ServerKey::generate());
    let mut host = Host::new(UdpServer::with_key(socket, 4, &key, address));
    let token = ServerKey::from_bytes(key.to_bytes()).issue_token(ClientId(7), address);
    let mut bearer = player(UdpClient::with_token(&token), PATIENT);
    assert_eq!(host.admit(&mut bearer).unwrap(), ClientId(7));

    let forged = ServerKey::generate().issue_token(ClientId(8), address);
    for transport in [
        UdpClient::with_token(&token),
        UdpClient::with_token(&forged),
        UdpClient::open(address),
    ] {
        let error = host.admit(&mut player(transport, 30)).unwrap_err();
        assert!(
            matches!(&error, Error::NoAnswer { server, .. } if *server == address.to_string()),
            "{error}"
        );
    }
    assert!(host.server.clients().eq([ClientId(7)]));
    assert!(matches!(
        UdpClient::with_token(&token[..100]),
        Err(Error::Malformed(_))
    ));
}

#[test]
fn an_open_server_fills_up_frees_a_place_and_says_goodbye() {
    let (socket, address) = socket();
    let mut host = Host::new(UdpServer::open(socket, 1));
    let mut first = player(UdpClient::open_as(address, ClientId(1)), PATIENT);
    assert_eq!(host.admit(&mut first).unwrap(), ClientId(1));
    let error = host
        .admit(&mut player(UdpClient::open(address), PATIENT))
        .unwrap_err();
    assert!(error.to_string().ends_with("the server is full"), "{error}");

    drop(first);
    let reason = (0..PATIENT).find_map(|_| {
        std::thread::sleep(Duration::from_millis(1));
        host.server.update(&mut host.world, FRAME).unwrap();
        Some(host.server.departures().first()?.reason.clone())
    });
    assert_eq!(reason, Some(Reason::Left));
    let mut second = player(UdpClient::open_as(address, ClientId(1)), PATIENT);
    host.admit(&mut second).unwrap();

    drop(host);
    let error = (0..PATIENT).find_map(|_| {
        std::thread::sleep(Duration::from_millis(1));
        second.client.update(&mut second.world, FRAME).err()
    });
    assert!(
        matches!(error, Some(Error::Disconnected { .. })),
        "{error:?}"
    );
}

#[test]
fn junk_from_a_peers_own_address_harms_neither_side() {
    let ((socket, address), (relay, relay_address)) = (socket(), socket());
    let mut host = Host::new(UdpServer::open(socket, 4));
    let mut guest = player(UdpClient::open(relay_address), PATIENT);
    relay.set_nonblocking(true).unwrap();
    let (mut guest_address, mut buffer) = (None, [0; 2000]);
    // Sequence numbers that are too long, that leave no room for the tag, and that overflow.
    let junk = [
        vec![0xf5; 40],
        vec![0x85; 18],
        [&[0x85][..], &[0xff; 40]].concat(),
        vec![],
        vec![5; 1900],
    ];
    while guest.world.is_empty() {
        while let Ok((len, from)) = relay.recv_from(&mut buffer) {
            let to = if from == address {
                guest_address.unwrap()
            } else {
                address
            };
            guest_address.get_or_insert(from);
            for datagram in [&buffer[..len]]
                .into_iter()
                .chain(junk.iter().map(Vec::as_slice))
            {
                relay.send_to(datagram, to).unwrap();
            }
        }
        host.server.update(&mut host.world, FRAME).unwrap();
        guest.client.update(&mut guest.world, FRAME).unwrap();
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(host.server.clients().count(), 1);
}
