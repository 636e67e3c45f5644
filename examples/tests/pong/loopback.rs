//! Real processes, which talk over UDP on 127.0.0.1.

use std::io::{BufRead, BufReader, Read};
use std::net::{SocketAddr, UdpSocket};
use std::process::{Child, ChildStderr, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use crate::PATIENCE;

const ANY_PORT: &str = "127.0.0.1:0";

/// A run of the binary, which is killed if the test ends first.
struct Process {
    child: Child,
    stderr: BufReader<ChildStderr>,
}

#[derive(Debug)]
struct Ending {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Process {
    fn start(arguments: &str) -> Self {
        let mut child = Command::new(env!("CARGO_BIN_EXE_ecs-examples"))
            .args(["pong", "--headless"])
            .args(arguments.split_whitespace())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        Self { child, stderr }
    }

    /// Starts a peer on a port of the system's choice, and returns its address.
    fn peer_of(peer: &UdpSocket, arguments: &str) -> (Self, SocketAddr) {
        let peer = peer.local_addr().unwrap();
        let mut process = Self::start(&format!("--listen {ANY_PORT} --peer {peer} {arguments}"));
        let address = process.address().unwrap();
        (process, address)
    }

    /// Reads the first line, which says where it listens or why it does not.
    fn address(&mut self) -> Result<SocketAddr, String> {
        let mut line = String::new();
        self.stderr.read_line(&mut line).unwrap();
        let address = line
            .strip_prefix("listening on ")
            .and_then(|rest| rest.split_once(' '));
        address
            .and_then(|(address, _)| address.parse().ok())
            .ok_or(line.clone())
    }

    fn end(mut self) -> Ending {
        let began = Instant::now();
        while self.child.try_wait().unwrap().is_none() {
            assert!(began.elapsed() < 2 * PATIENCE, "the process hangs");
            thread::sleep(Duration::from_millis(10));
        }
        let (mut stdout, mut stderr) = (String::new(), String::new());
        self.child
            .stdout
            .take()
            .unwrap()
            .read_to_string(&mut stdout)
            .unwrap();
        self.stderr.read_to_string(&mut stderr).unwrap();
        let code = self.child.wait().unwrap().code();
        Ending {
            code,
            stdout,
            stderr,
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

impl Ending {
    fn last_line(&self) -> &str {
        assert_eq!(self.code, Some(0), "{self:?}");
        self.stdout.lines().last().unwrap()
    }

    #[track_caller]
    fn assert_fails(&self, code: i32, message: &str) {
        assert_eq!(
            (self.code, self.stderr.lines().count()),
            (Some(code), 1),
            "{self:?}"
        );
        assert!(
            self.stderr.contains(message) && self.stdout.is_empty(),
            "{self:?}"
        );
    }
}

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind(ANY_PORT).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket
}

/// Starts two peers. Until the second starts, `meanwhile` has its port and the first one's address.
fn pair(first: &str, second: &str, meanwhile: impl Fn(&UdpSocket, SocketAddr)) -> [Process; 2] {
    let timeout = PATIENCE.as_secs();
    for _ in 0..5 {
        let held = socket();
        let (one, address) = Process::peer_of(&held, &format!("--timeout {timeout} {first}"));
        meanwhile(&held, address);
        let listen = held.local_addr().unwrap();
        drop(held);

        let mut other = Process::start(&format!(
            "--listen {listen} --peer {address} --timeout {timeout} {second}"
        ));
        match other.address() {
            Ok(_) => return [one, other],
            // Something took the port in the moment when it was free.
            Err(line) => assert!(line.contains("cannot listen"), "{line}"),
        }
    }
    panic!("no port stayed free");
}

#[test]
fn two_processes_print_the_same_confirmed_tick() {
    let peers = pair(
        "--player 0 --ticks 600",
        "--player 1 --ticks 600 --fps 24",
        |_, _| {},
    );
    let [left, right] = peers.map(Process::end);
    assert!(
        left.last_line().starts_with("tick=600 entities="),
        "{left:?}"
    );
    assert_eq!(left.last_line(), right.last_line());
    assert!(!left.stdout.contains("longest_rally=0"), "{left:?}");
}

#[test]
fn garbage_and_strangers_are_ignored() {
    let peers = pair(
        "--player 1 --ticks 100",
        "--player 0 --ticks 100",
        |peer, address| {
            for length in [0, 1, 4, 5, 40, 1400, 5000] {
                for byte in [0x00, 0x01, 0xff] {
                    peer.send_to(&vec![byte; length], address).unwrap();
                }
            }
            // From the peer's address, what this one sends would end the match.
            let stranger =
                format!("--listen {ANY_PORT} --peer {address} --player 1 --seed 9 --timeout 0.3");
            let mut stranger = Process::start(&stranger);
            stranger.address().unwrap();
            stranger.end().assert_fails(1, "no answer from");
        },
    );
    let [one, other] = peers.map(Process::end);
    assert_eq!(one.last_line(), other.last_line());
}

#[test]
fn a_peer_that_never_answers_is_given_up() {
    let mute = socket();
    let (process, address) = Process::peer_of(&mute, "--player 0 --timeout 0.3");
    assert_eq!(address.ip().to_string(), "127.0.0.1");
    assert_eq!(mute.recv_from(&mut [0; 2048]).unwrap().1, address);
    let message = format!("no answer from {} in 0.3 s", mute.local_addr().unwrap());
    process.end().assert_fails(1, &message);
}

#[test]
fn both_sides_refuse_another_seed() {
    let [one, other] =
        pair("--player 0 --seed 3", "--player 1 --seed 4", |_, _| {}).map(Process::end);
    one.assert_fails(1, "the peer runs seed 4 and this side seed 3");
    other.assert_fails(1, "the peer runs seed 3 and this side seed 4");
}

#[test]
fn both_sides_refuse_the_same_player() {
    for process in pair("--player 1", "--player 1", |_, _| {}) {
        process
            .end()
            .assert_fails(1, "also player 1; start one side with --player 0");
    }
}

#[test]
fn a_peer_that_leaves_ends_the_match() {
    let [brief, long] = pair("--player 0 --ticks 50", "--player 1", |_, _| {}).map(Process::end);
    assert!(brief.last_line().starts_with("tick=50 "));
    long.assert_fails(1, "the peer left the game");
}

#[test]
fn a_port_that_is_taken_is_an_error() {
    let (taken, peer) = (socket(), socket());
    let [listen, peer] = [&taken, &peer].map(|it| it.local_addr().unwrap());
    let process = Process::start(&format!("--listen {listen} --peer {peer} --player 0"));
    process
        .end()
        .assert_fails(1, &format!("cannot listen on {listen}"));
}

#[test]
fn flags_that_make_no_match_are_refused() {
    let mute = socket();
    let peer = mute.local_addr().unwrap();
    let good = format!("--listen {ANY_PORT} --peer {peer} --player 0");
    for (arguments, message) in [
        (format!("--listen {ANY_PORT}"), "--peer"),
        (format!("--peer {peer} --player 0"), "--listen"),
        ("--player 0".into(), "--listen"),
        ("--timeout 5".into(), "--listen"),
        (
            format!("--listen {ANY_PORT} --peer {peer} --player 2"),
            "expected 0",
        ),
        (
            format!("--listen 7000 --peer {peer} --player 0"),
            "an IP address and a port",
        ),
        (
            format!("--listen {ANY_PORT} --peer {ANY_PORT} --player 0"),
            "the address at which the peer",
        ),
        (
            format!("--listen {peer} --peer {peer} --player 0"),
            "must differ",
        ),
        (format!("{good} --timeout 0"), "from 0.1 to 3600"),
        (format!("{good} --load x"), "'--load' cannot be used"),
        (format!("{good} --save x"), "'--save' cannot be used"),
        (
            format!("{good} --sync-test"),
            "'--sync-test' cannot be used",
        ),
    ] {
        Process::start(&arguments).end().assert_fails(2, message);
    }
}

#[test]
fn a_game_on_one_machine_replays_exactly() {
    let run = |flags| {
        Process::start(&format!("--ticks 701 {flags}"))
            .end()
            .last_line()
            .to_owned()
    };
    let plain = run("");
    assert!(plain.starts_with("tick=701 "), "{plain}");
    assert_eq!(run("--fps 7"), plain);
    assert_eq!(run("--sync-test"), plain);
    assert_ne!(run("--seed 2"), plain);
}
