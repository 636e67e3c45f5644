//! A server and its clients: in one process, and as real ones that talk over UDP on 127.0.0.1.

use std::io::{BufRead, BufReader, Read};
use std::net::UdpSocket;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Instant;

use ecs_examples::colony::net::{join, serve};
use ecs_examples::shell::{Excerpt, Game, Key};
use ecs_net::{ClientId, MemoryNetwork};

use super::*;

/// How long anything may take on a loaded machine before a test gives up.
const PATIENCE: Duration = Duration::from_secs(120);

/// A server, and one client.
struct Table {
    server: Game,
    client: Game,
}

impl Table {
    fn new(settlers: u32) -> Self {
        let (network, aspects) = (MemoryNetwork::new(0), None);
        let simulation = Simulation {
            seed: 1,
            settlers,
            aspects,
        };
        Self {
            server: serve(simulation, network.server(), 1, PATIENCE).unwrap(),
            client: join(network.client(ClientId(1)), PATIENCE).unwrap(),
        }
    }

    #[track_caller]
    fn wait_until(&mut self, has_happened: impl Fn(&Game) -> bool) {
        let began = Instant::now();
        while !has_happened(&self.client) {
            assert!(began.elapsed() < PATIENCE, "it did not happen");
            self.server.frame(TICK).unwrap();
            self.client.frame(TICK).unwrap();
            thread::sleep(TICK / 2);
        }
    }

    #[track_caller]
    fn press_and_read(&mut self, key: Option<Key>, words: &str) {
        key.into_iter()
            .for_each(|key| self.client.controls().unwrap().press(key));
        self.wait_until(|game| {
            game.draw_list()
                .unwrap()
                .texts()
                .any(|it| it.contains(words))
        });
    }
}

#[test]
fn a_client_plays_by_its_keys_and_the_servers_replay_is_exact() {
    let file = std::env::temp_dir().join(format!("colony-server-{}.replay", std::process::id()));
    let mut table = Table::new(4);
    table.server.record(&file).unwrap();
    table.press_and_read(None, "Warlord");
    table.press_and_read(Some(Key::Enter), "Settlers 4");
    table.press_and_read(Some(Key::Char('4')), "Guards 1");
    table.press_and_read(Some(Key::Char('p')), "PAUSED");
    table.server.finish_recording().unwrap();

    let (mut later, last_tick) = (ecs_examples::colony::new(9, 1, None).unwrap(), None);
    let first_tick = Some(table.server.world.time().tick);
    later
        .watch(&Excerpt {
            file: file.clone(),
            first_tick,
            last_tick,
        })
        .unwrap();
    std::fs::remove_file(file).unwrap();
    assert_eq!(
        later.world.checksum().unwrap(),
        table.server.world.checksum().unwrap()
    );
}

#[test]
fn a_client_gets_the_villages_around_its_camera() {
    let mut table = Table::new(400);
    table.server.world.queue_input(Order::Start);
    let is_near = |game: &Game, corner: Vec2| {
        let settlers = game.world.query::<&Position>().when::<Settler>();
        settlers.iter().any(|it| it.0.distance(corner) < 30.0)
    };
    let far = table.server.world.resource::<Land>().unwrap().size();
    table.wait_until(|game| count::<Village>(&game.world) == 16);
    assert!(is_near(&table.client, Vec2::ZERO) && count::<Settler>(&table.client.world) <= 150);

    table.client.world.resource_mut::<Camera>().unwrap().center = far;
    table.wait_until(|game| is_near(game, far) && !is_near(game, Vec2::ZERO));
}

/// A run of the binary, which is killed if the test ends first.
struct Process {
    child: Child,
    stderr: Receiver<String>,
}

impl Process {
    fn start(arguments: &str) -> Self {
        let mut child = Command::new(env!("CARGO_BIN_EXE_ecs-examples"))
            .args(["colony", "--headless"])
            .args(arguments.split_whitespace())
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (lines, (sender, stderr)) = (
            BufReader::new(child.stderr.take().unwrap()).lines(),
            mpsc::channel(),
        );
        thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .try_for_each(|it| sender.send(it))
        });
        Self { child, stderr }
    }

    /// Starts a server on a port of the system's choice, and returns its address.
    fn server(arguments: &str) -> (Self, String) {
        let server = Self::start(&format!("--serve 127.0.0.1:0 --settlers 4 {arguments}"));
        let address = server
            .says("listening on ")
            .split(' ')
            .nth(2)
            .unwrap()
            .into();
        (server, address)
    }

    #[track_caller]
    fn says(&self, words: &str) -> String {
        let line = self.stderr.recv_timeout(PATIENCE).unwrap();
        assert!(line.contains(words), "{line}");
        line
    }

    #[track_caller]
    fn ends_with(&mut self, code: i32) -> String {
        let began = Instant::now();
        while self.child.try_wait().unwrap().is_none() {
            assert!(began.elapsed() < PATIENCE, "the process hangs");
            thread::sleep(Duration::from_millis(10));
        }
        let (status, mut stdout) = (self.child.wait().unwrap(), String::new());
        assert_eq!(
            status.code(),
            Some(code),
            "{:?}",
            Vec::from_iter(&self.stderr)
        );
        self.child
            .stdout
            .take()
            .unwrap()
            .read_to_string(&mut stdout)
            .unwrap();
        stdout
    }

    #[track_caller]
    fn fails(&mut self, code: i32, words: &str) {
        assert_eq!(self.ends_with(code), "");
        self.says(words);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn the_server_and_its_clients_end_with_the_lines_of_a_game_on_one_machine() {
    let (mut server, address) = Process::server("--players 4 --ticks 90 --timeout 100");
    let [mut first, mut second, mut early, mut late] = [90, 90, 31, 91]
        .map(|ticks| Process::start(&format!("--join {address} --ticks {ticks} --timeout 100")));
    let alone = |ticks| Process::start(&format!("--settlers 4 --ticks {ticks}")).ends_with(0);

    let lines = alone(90);
    assert!(
        lines
            .lines()
            .last()
            .unwrap()
            .starts_with("tick=90 entities="),
        "{lines}"
    );
    for process in [&mut server, &mut first, &mut second] {
        assert_eq!(process.ends_with(0), lines);
    }
    assert_eq!(early.ends_with(0), alone(31));
    late.fails(
        1,
        &format!("the server at {address} has ended the game at tick 90"),
    );
}

/// Both take a whole timeout, so they share one.
#[test]
fn a_killed_client_stops_nobody_and_a_killed_server_is_an_error() {
    let (mut server, address) = Process::server("--players 2 --ticks 120");
    let victim = Process::start(&format!("--join {address} --ticks 120"));
    server.says("has joined");
    let mut survivor = Process::start(&format!("--join {address} --ticks 120"));
    server.says("has joined");
    drop(victim);

    let (doomed, address) = Process::server("--players 1 --ticks 100000");
    let mut orphan = Process::start(&format!("--join {address} --ticks 100000"));
    doomed.says("has joined");
    drop(doomed);

    let lines = survivor.ends_with(0);
    assert!(lines.contains("tick=120 "), "{lines}");
    assert_eq!(server.ends_with(0), lines);
    orphan.fails(
        1,
        &format!("no answer from the server at {address} for 10 s"),
    );
}

#[test]
fn a_server_that_never_answers_is_named_and_so_is_a_port_that_is_taken() {
    let mute = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = mute.local_addr().unwrap();
    let silence = format!("no answer from the server at {address} for 0.2 s");
    Process::start(&format!("--join {address} --timeout 0.2")).fails(1, &silence);
    Process::start(&format!("--serve {address}")).fails(1, &format!("cannot listen on {address}"));
}

#[test]
fn flags_that_do_not_go_together_are_refused() {
    let mute = UdpSocket::bind("127.0.0.1:0").unwrap();
    let join = format!("--join {}", mute.local_addr().unwrap());
    for (arguments, words) in [
        (format!("{join} --serve 127.0.0.1:0"), "cannot be used with"),
        (format!("{join} --players 2"), "--players"),
        (format!("{join} --settlers 2"), "--settlers"),
        (
            format!("{join} --save colony.sav"),
            "the server has the game",
        ),
        (format!("{join} --timeout 0"), "from 0.1 to 3600"),
        ("--join nowhere".into(), "an IP address and a port"),
        ("--players 2".into(), "--serve"),
        ("--timeout 2".into(), "--serve"),
        ("--serve 127.0.0.1:0 --players 65".into(), "from 0 to 64"),
    ] {
        Process::start(&arguments).fails(2, words);
    }
}
