//! Two peers in one thread, on a simulated network.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::time::{Duration, Instant};

use ecs_examples::pong::net::{Status, Wire};
use ecs_examples::pong::{self, Score, Side};
use ecs_examples::shell::{Excerpt, Game, Key};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use crate::{PATIENCE, TICK};

/// Delays each datagram by its own number of frames, and loses, repeats or damages some.
#[derive(Debug)]
struct Network {
    dice: Pcg32,
    frame: u64,
    /// For each receiver: the frame of arrival, the number in the order of sending, and the bytes.
    under_way: [Vec<(u64, u64, Vec<u8>)>; 2],
    sent: u64,
    lost: u64,
    overtaken: u64,
}

#[derive(Debug)]
struct End(Rc<RefCell<Network>>, Side);

impl Wire for End {
    fn peer(&self) -> String {
        "the other end".into()
    }

    fn send(&mut self, datagram: &[u8]) -> io::Result<()> {
        let network = &mut *self.0.borrow_mut();
        let mut bytes = datagram.to_vec();
        let mut copies = 1;
        match network.dice.random_range(0..100) {
            0..10 => copies = 0,
            10..13 => copies = 2,
            13..15 => bytes[network.dice.random_range(0..datagram.len())] ^= 0x10,
            15..17 => bytes.truncate(network.dice.random_range(0..datagram.len())),
            _ => {}
        }
        network.sent += 1;
        network.lost += u64::from(copies == 0);
        for _ in 0..copies {
            let arrival = network.frame + network.dice.random_range(3..10);
            network.under_way[self.1.other().index()].push((arrival, network.sent, bytes.clone()));
        }
        Ok(())
    }

    fn receive(&mut self) -> Vec<Vec<u8>> {
        let network = &mut *self.0.borrow_mut();
        let under_way = &mut network.under_way[self.1.index()];
        let arrived: Vec<_> = under_way
            .extract_if(.., |it| it.0 <= network.frame)
            .collect();
        let latest = arrived.last().map_or(0, |it| it.1);
        network.overtaken += u64::from(under_way.iter().any(|it| it.1 < latest));
        arrived.into_iter().map(|it| it.2).collect()
    }
}

impl Network {
    fn new(seed: u64) -> Rc<RefCell<Self>> {
        Rc::new(RefCell::new(Self {
            dice: Pcg32::seed_from_u64(seed),
            frame: 0,
            under_way: Default::default(),
            sent: 0,
            lost: 0,
            overtaken: 0,
        }))
    }
}

struct Match {
    network: Rc<RefCell<Network>>,
    peers: [Option<Game>; 2],
    began: Instant,
}

/// How a peer's run ended.
#[derive(Debug)]
struct Report {
    tick: u64,
    checksum: u64,
    score: Score,
    rollbacks: u64,
}

impl Match {
    fn new(seed: u64, last_ticks: [u64; 2]) -> Self {
        let mut it = Self {
            network: Network::new(seed),
            peers: [None, None],
            began: Instant::now(),
        };
        for side in Side::BOTH {
            it.start(side, seed, last_ticks[side.index()], PATIENCE);
        }
        it
    }

    fn start(&mut self, side: Side, seed: u64, last_tick: u64, timeout: Duration) {
        let mut game =
            pong::networked(seed, side, End(self.network.clone(), side), timeout).unwrap();
        game.set_autopilot(true).unwrap();
        game.stop_at(last_tick);
        self.peers[side.index()] = Some(game);
    }

    fn peer(&mut self, side: Side) -> &mut Game {
        self.peers[side.index()].as_mut().unwrap()
    }

    /// Runs a frame of each peer, and drops those that end, as their processes would.
    fn frame(&mut self) -> [Option<Result<Report, String>>; 2] {
        assert!(self.began.elapsed() < 2 * PATIENCE, "the match hangs");
        self.network.borrow_mut().frame += 1;
        self.peers.each_mut().map(|peer| {
            let game = peer.as_mut()?;
            let end = match game.frame(TICK) {
                Ok(()) if !game.has_stopped() => return None,
                Ok(()) => Ok(Report {
                    tick: game.world.time().tick,
                    checksum: game.world.checksum().unwrap(),
                    score: *game.world.resource().unwrap(),
                    rollbacks: game.world.resource::<Status>().unwrap().rollbacks,
                }),
                Err(error) => Err(error.to_string()),
            };
            game.finish_recording().unwrap();
            *peer = None;
            Some(end)
        })
    }

    fn play_to(&mut self, tick: u64) {
        while self.peer(Side::Left).world.time().tick < tick {
            let ends = self.frame();
            assert!(ends.iter().all(Option::is_none), "{ends:?}");
        }
    }

    fn finish(&mut self) -> Vec<Result<Report, String>> {
        let mut ends = [None, None];
        while self.peers.iter().any(Option::is_some) {
            for (end, now) in ends.iter_mut().zip(self.frame()) {
                *end = end.take().or(now);
            }
        }
        ends.into_iter().flatten().collect()
    }
}

#[test]
fn peers_agree_after_rollbacks_on_a_bad_network() {
    for seed in 1..=3 {
        let mut game = Match::new(seed, [900; 2]);
        let ends: Vec<_> = game.finish().into_iter().map(Result::unwrap).collect();
        let [left, right] = &ends[..] else {
            panic!("{ends:?}")
        };
        assert_eq!((left.tick, right.tick), (900, 900));
        assert_eq!(left.checksum, right.checksum);
        assert!(left.score.longest_rally >= 2, "{left:?}");
        assert!(left.rollbacks > 0 && right.rollbacks > 0, "{ends:?}");
        let network = game.network.borrow();
        assert!(network.lost > 100 && network.overtaken > 100);
    }
}

#[test]
fn a_match_with_rollbacks_is_replayed_on_one_machine_from_one_save() {
    let folder = std::path::Path::new(env!("CARGO_TARGET_TMPDIR"));
    let files = ["left.replay", "right.replay"].map(|name| folder.join(name));
    let mut game = Match::new(2, [300; 2]);
    for (side, file) in Side::BOTH.into_iter().zip(&files) {
        game.peer(side).record(file).unwrap();
    }
    let ends: Vec<_> = game.finish().into_iter().map(Result::unwrap).collect();
    // Real time decides which peer gets ahead, and that one may do all the guessing.
    assert!(ends.iter().any(|end| end.rollbacks > 0), "{ends:?}");

    for (file, end) in files.into_iter().zip(ends) {
        assert_eq!(ecs_core::Replay::read(&file).unwrap().jumps().count(), 1);
        let mut alone = pong::new(1).unwrap();
        alone
            .watch(&Excerpt {
                file,
                ..Excerpt::default()
            })
            .unwrap();
        (0..300).for_each(|_| alone.frame(TICK).unwrap());
        assert_eq!(alone.world.checksum().unwrap(), end.checksum);
    }
}

#[test]
fn a_run_ends_on_confirmed_input_even_if_that_changes_in_every_tick() {
    for last_tick in [0, 1, 37, 400] {
        let mut game = Match::new(4, [last_tick; 2]);
        game.peer(Side::Right).set_autopilot(false).unwrap();
        game.peer(Side::Right).controls().unwrap().press(Key::Click);
        let mut ends = Vec::new();
        while ends.len() < 2 {
            if let Some(right) = &mut game.peers[1] {
                let y = right.world.time().tick as f32 * 7.0 % pong::FIELD.y;
                right.controls().unwrap().pointer = Some(glam::vec2(0.0, y));
            }
            ends.extend(game.frame().into_iter().flatten().map(Result::unwrap));
        }
        assert_eq!((ends[0].tick, ends[1].tick), (last_tick, last_tick));
        assert_eq!(ends[0].checksum, ends[1].checksum);
        let rollbacks = ends[0].rollbacks + ends[1].rollbacks;
        assert!(rollbacks >= last_tick / 20, "{ends:?}");
    }
}

#[test]
fn both_peers_report_worlds_that_differ() {
    // The short run ends before ggrs has compared anything.
    for (last_tick, noticed) in [
        (u64::MAX, "the games differ at tick "),
        (5, "differ at tick 5 "),
    ] {
        let mut game = Match::new(5, [last_tick; 2]);
        let world = &mut game.peer(Side::Left).world;
        world.resource_mut::<Score>().unwrap().points[0] = 3;
        let errors: Vec<_> = game.finish().into_iter().map(Result::unwrap_err).collect();
        assert_eq!(errors.len(), 2);
        assert!(
            errors.iter().all(|error| error.contains(noticed)),
            "{errors:?}"
        );
    }
}

#[test]
fn a_peer_that_quits_is_missed_at_once() {
    let mut game = Match::new(6, [u64::MAX; 2]);
    game.play_to(50);
    game.peers[1] = None;
    assert_eq!(
        game.finish().remove(0).unwrap_err(),
        "the peer left the game"
    );
}

#[test]
fn a_peer_that_crashes_and_starts_again_does_not_join_the_old_match() {
    let mut game = Match::new(7, [u64::MAX; 2]);
    game.play_to(200);
    game.peers[1] = None;
    // A crash says no goodbye.
    game.network.borrow_mut().under_way[0].clear();
    game.start(Side::Right, 7, u64::MAX, PATIENCE);
    while game.peers[0].is_some() {
        let [old, new] = game.frame();
        assert!(new.is_none(), "{new:?}");
        assert!(old.is_none_or(|end| end.unwrap_err() == "the peer left the game"));
    }
    assert_eq!(game.peer(Side::Right).world.time().tick, 0);
}

#[test]
fn the_peer_with_the_shorter_run_finishes_and_the_other_is_told() {
    let ends = Match::new(8, [40, 400]).finish();
    assert_eq!(ends[0].as_ref().unwrap().tick, 40);
    assert_eq!(ends[1].as_ref().unwrap_err(), "the peer left the game");
}

#[test]
fn peers_that_are_cut_off_near_the_end_do_not_finish_alone() {
    // On a busy machine a short timeout may strike too early. Then a longer one is tried.
    for seconds in [2, 8, 32] {
        let mut game = Match::new(3, [120; 2]);
        for side in Side::BOTH {
            game.start(side, 3, 120, Duration::from_secs(seconds));
        }
        game.network.borrow_mut().under_way = Default::default();
        let is_early = |peer: &Option<Game>| peer.as_ref().map(|it| it.world.time().tick < 110);
        while game.peers.each_ref().map(is_early) == [Some(true); 2] {
            game.frame();
        }
        if game.peers.iter().any(Option::is_none) {
            continue;
        }

        let mut ends = Vec::new();
        while ends.len() < 2 {
            game.network.borrow_mut().under_way = Default::default();
            ends.extend(game.frame().into_iter().flatten());
        }
        for end in ends {
            let error = end.unwrap_err();
            assert!(error.starts_with("lost the peer"), "{error}");
        }
        return;
    }
    panic!("the match never came near its end");
}

#[test]
fn a_peer_that_falls_silent_is_awaited_on_screen_and_then_given_up() {
    // On a busy machine a short timeout may strike too early. Then a longer one is tried.
    for seconds in [2, 8, 32] {
        let mut game = Match::new(9, [u64::MAX; 2]);
        game.start(Side::Left, 9, u64::MAX, Duration::from_secs(seconds));
        game.network.borrow_mut().under_way = Default::default();
        while game.peers[0]
            .as_ref()
            .is_some_and(|left| left.world.time().tick < 30)
        {
            game.frame();
        }
        let (Some(mut left), _frozen) = (game.peers[0].take(), game.peers[1].take()) else {
            continue;
        };

        let mut told = false;
        let error = loop {
            if let Err(error) = left.frame(TICK) {
                break error.to_string();
            }
            told |= left.draw_list().unwrap().texts().any(|it| it == "WAITING");
            assert!(game.began.elapsed() < PATIENCE, "the match hangs");
        };
        assert!(
            error.starts_with("lost the peer: no input from it"),
            "{error}"
        );
        if told {
            return;
        }
    }
    panic!("the player was never told");
}
