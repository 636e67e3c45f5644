//! Pong's flags, for a match between two machines.

use std::net::SocketAddr;
use std::ops::RangeInclusive;
use std::time::Duration;

use clap::Args;
use ecs_examples::pong::net::Udp;
use ecs_examples::pong::{self, Side};
use ecs_examples::shell::{Error, Game, Options};

const TIMEOUTS: RangeInclusive<f64> = 0.1..=3600.0;

#[derive(Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Between two machines")]
pub struct NetFlags {
    /// Listen for UDP on exactly this address, such as 192.168.1.5:7000
    #[arg(long, value_name = "ADDR", value_parser = address, requires_all = ["peer", "player"])]
    listen: Option<SocketAddr>,

    /// The address on which the other side listens
    #[arg(long, value_name = "ADDR", value_parser = peer_address, requires = "listen")]
    peer: Option<SocketAddr>,

    /// Play the left paddle (0) or the right one (1)
    #[arg(long, value_name = "0|1", value_parser = side, requires = "listen", allow_negative_numbers = true)]
    player: Option<Side>,

    /// Give up on a peer that is silent for so long
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = timeout, requires = "listen", allow_negative_numbers = true)]
    timeout: Duration,
}

impl NetFlags {
    /// Says why these flags and the shell's make no match, if they do not.
    pub fn conflict(&self, options: &Options) -> Option<String> {
        let (listen, peer) = self.listen.zip(self.peer)?;
        if listen == peer {
            return Some("'--listen' and '--peer' must differ".into());
        }
        if listen.is_ipv4() != peer.is_ipv4() {
            return Some("'--listen' and '--peer' must both be IPv4 or both be IPv6".into());
        }
        let for_one_machine = [
            ("--load", options.load.is_some()),
            ("--replay", options.replay.is_some()),
            ("--save", options.save.is_some()),
            ("--sync-test", options.sync_test),
        ];
        let (flag, _) = for_one_machine.into_iter().find(|&(_, given)| given)?;
        Some(format!(
            "'{flag}' cannot be used with '--listen', since the peer shares the game"
        ))
    }

    pub fn start(&self, seed: u64) -> Result<Game, Error> {
        let (Some(listen), Some(peer), Some(side)) = (self.listen, self.peer, self.player) else {
            return Ok(pong::new(seed)?);
        };
        let wire = Udp::bind(listen, peer)?;
        eprintln!("listening on {} for {peer}", wire.address());
        pong::networked(seed, side, wire, self.timeout)
    }
}

pub fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.parse()
        .map_err(|_| "expected an IP address and a port, such as 127.0.0.1:7000 or [::1]:7000")
}

pub fn peer_address(text: &str) -> Result<SocketAddr, &'static str> {
    Some(address(text)?)
        .filter(|peer| peer.port() != 0 && !peer.ip().is_unspecified() && !peer.ip().is_multicast())
        .ok_or("expected the address at which the peer is reached, not a wildcard or a group")
}

fn side(text: &str) -> Result<Side, &'static str> {
    match text {
        "0" => Ok(Side::Left),
        "1" => Ok(Side::Right),
        _ => Err("expected 0 for the left paddle or 1 for the right"),
    }
}

pub fn timeout(text: &str) -> Result<Duration, String> {
    let seconds = text
        .parse()
        .ok()
        .filter(|seconds| TIMEOUTS.contains(seconds));
    let (least, most) = TIMEOUTS.into_inner();
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| format!("expected a number from {least} to {most}"))
}
