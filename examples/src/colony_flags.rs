//! The colony's flags, for a server and for its clients.

use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

use clap::{ArgGroup, Args};
use ecs_examples::colony::{self, Simulation, net};
use ecs_examples::shell::{Error, Game, Options};
use ecs_net::{UdpClient, UdpServer};

use crate::net_flags::{address, peer_address, timeout};

const MOST_PLAYERS: usize = 64;

#[derive(Args, Clone, Copy, Debug)]
#[command(next_help_heading = "With other players", group = ArgGroup::new("network"))]
pub struct ColonyFlags {
    /// Run a server on exactly this UDP address, such as 192.168.1.5:7000. Anybody who reaches it can join
    #[arg(long, value_name = "ADDR", value_parser = address, group = "network")]
    serve: Option<SocketAddr>,

    /// Have the server wait for N clients before the first tick
    #[arg(long, value_name = "N", value_parser = player_count, requires = "serve", conflicts_with = "join", allow_negative_numbers = true)]
    players: Option<usize>,

    /// Join the server at this address
    #[arg(long, value_name = "ADDR", value_parser = peer_address, group = "network", conflicts_with_all = ["settlers", "aspects"])]
    join: Option<SocketAddr>,

    /// Give up on a server or a client that is silent for so long
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = timeout, requires = "network", allow_negative_numbers = true)]
    timeout: Duration,
}

impl ColonyFlags {
    /// Says why these flags and the shell's do not go together, if they do not.
    pub fn conflict(&self, options: &Options) -> Option<String> {
        if self.serve.is_some() && options.replay.is_some() {
            return Some("'--replay' cannot be used with '--serve'".into());
        }
        let for_the_server = [
            ("--autopilot", options.autopilot),
            ("--load", options.load.is_some()),
            ("--record", options.record.is_some()),
            ("--replay", options.replay.is_some()),
            ("--save", options.save.is_some()),
            ("--sync-test", options.sync_test),
        ];
        let (flag, _) =
            (for_the_server.into_iter()).find(|&(_, given)| given && self.join.is_some())?;
        Some(format!(
            "'{flag}' cannot be used with '--join', since the server has the game"
        ))
    }

    pub fn start(&self, simulation: Simulation) -> Result<Game, Error> {
        if let Some(server) = self.join {
            return net::join(UdpClient::open(server)?, self.timeout);
        }
        let Some(address) = self.serve else {
            let Simulation {
                seed,
                settlers,
                aspects,
            } = simulation;
            return Ok(colony::new(seed, settlers, aspects.as_deref())?);
        };
        let refusal = |error| Error::Game(format!("cannot listen on {address}: {error}").into());
        let socket = UdpSocket::bind(address).map_err(refusal)?;
        let (address, players) = (socket.local_addr()?, self.players.unwrap_or(0));
        let game = net::serve(
            simulation,
            UdpServer::open(socket, MOST_PLAYERS)?,
            players,
            self.timeout,
        )?;
        match players {
            0 => eprintln!("listening on {address} for players"),
            _ => eprintln!("listening on {address} for players, and waiting for {players}"),
        }
        Ok(game)
    }
}

fn player_count(text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|&count| count <= MOST_PLAYERS);
    count.ok_or_else(|| format!("expected a whole number from 0 to {MOST_PLAYERS}"))
}
