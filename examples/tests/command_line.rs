//! The binary, run as a script would: with no display and no terminal.

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

/// Where the binary runs, and so where its files go.
const FOLDER: &str = env!("CARGO_TARGET_TMPDIR");

fn run(arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_ecs-examples"))
        .args(arguments.split(' '))
        .current_dir(FOLDER)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET")
        .stdin(Stdio::null())
        .output()
        .unwrap()
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

fn last_line(arguments: &str) -> String {
    let output = run(arguments);
    assert!(output.status.success(), "{}", text(&output.stderr));
    text(&output.stdout).lines().last().unwrap().to_owned()
}

/// The one line of a run that fails.
fn complaint(arguments: &str) -> String {
    let output = run(arguments);
    let message = text(&output.stderr).trim_end();
    assert_eq!(output.status.code(), Some(1), "{arguments}: {message}");
    assert!(!message.contains(char::is_control), "{message:?}");
    message.strip_prefix("error: ").unwrap().to_owned()
}

#[test]
fn a_run_ends_with_its_tick_entities_and_checksum() {
    let line = last_line("shooter --headless --ticks 300");
    let (entities, checksum) = line
        .strip_prefix("tick=300 entities=")
        .unwrap()
        .split_once(" checksum=")
        .unwrap();
    assert!(entities.parse::<u32>().unwrap() > 1, "{line}");
    assert!(
        checksum.len() == 16 && u64::from_str_radix(checksum, 16).is_ok(),
        "{line}"
    );
}

#[test]
fn the_frame_rate_does_not_change_the_result() {
    // A prime number of ticks, so that the slow rates stop in the middle of a frame.
    let at = |fps| {
        last_line(&format!(
            "shooter --headless --ticks 907 --seed 7 --fps {fps}"
        ))
    };
    let expected = at("60");
    assert!(expected.starts_with("tick=907 "), "{expected}");
    for fps in ["1", "7", "29.97", "144"] {
        assert_eq!(at(fps), expected, "at {fps} frames a second");
    }
}

#[test]
fn a_run_that_is_saved_and_loaded_ends_like_a_straight_one() {
    let straight = last_line("shooter --ticks 600");
    for (file, before, after) in [
        ("half.ron", "--fps 60", "--fps 60"),
        ("half.save", "--fps 60", "--fps 60"),
        ("half.ron", "--fps 7 --threads 2", "--fps 144 --threads 1"),
        (
            "half.save",
            "--fps 29.97 --threads 1",
            "--fps 1 --threads 3",
        ),
    ] {
        let half = last_line(&format!("shooter --ticks 300 --save {file} {before}"));
        let bytes = fs::read(Path::new(FOLDER).join(file)).unwrap();
        assert_eq!(str::from_utf8(&bytes).is_ok(), file.ends_with(".ron"));

        // The save holds the generator, so the seed no longer counts.
        let resume = format!("shooter --load {file} --seed 9 {after}");
        assert_eq!(last_line(&format!("{resume} --ticks 300")), half);
        assert_eq!(last_line(&format!("{resume} --ticks 600")), straight);
    }
}

#[test]
fn the_sync_test_passes_through_a_boss_fight_and_changes_nothing() {
    last_line("shooter --ticks 3000 --save late.save");
    let plain = last_line("shooter --ticks 4200 --load late.save");
    let checked = "shooter --ticks 4200 --load late.save --sync-test --fps 4 --threads 2";
    assert_eq!(last_line(checked), plain);
}

#[test]
fn a_file_that_will_not_do_gives_one_line_that_names_it() {
    last_line("shooter --ticks 20 --save whole.save");
    let folder = Path::new(FOLDER);
    let whole = fs::read(folder.join("whole.save")).unwrap();
    fs::write(folder.join("short.save"), &whole[..whole.len() / 2]).unwrap();
    fs::write(folder.join("letter.ron"), "Dear\u{1b}[2J\nfriend").unwrap();

    for (arguments, expected) in [
        ("--aspects absent.toml", "absent.toml"),
        ("--aspects letter.ron", "letter.ron:1:"),
        ("--load absent.save", "absent.save: cannot read"),
        ("--load short.save", "short.save, its end"),
        ("--load letter.ron", "letter.ron, line 1"),
        (
            "--load whole.save",
            "at tick 20, and the run ends at tick 10",
        ),
        ("--save absent/game.save", "game.save: cannot write"),
    ] {
        let message = complaint(&format!("shooter --ticks 10 {arguments}"));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn boids_and_life_end_alike_however_they_are_run() {
    for game in ["boids --count 50 --ticks 331", "life --ticks 31"] {
        let expected = last_line(game);
        for flags in ["--fps 7", "--fps 144", "--threads 1", "--threads 3"] {
            assert_eq!(last_line(&format!("{game} {flags}")), expected, "{flags}");
        }
        assert_ne!(last_line(&format!("{game} --seed 2")), expected);
    }
}

#[test]
fn the_colony_ends_alike_however_it_is_run() {
    let game = "colony --settlers 30 --ticks 211";
    let output = run(&format!("{game} --fps 30"));
    let (summary, expected) = text(&output.stdout).trim_end().split_once('\n').unwrap();
    assert!(
        summary.starts_with("state=running day=1 villages=2 settlers=30 "),
        "{summary}"
    );

    last_line("colony --settlers 30 --ticks 100 --fps 4 --save colony.ron");
    let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/colony");
    fs::create_dir_all(Path::new(FOLDER).join("colony")).unwrap();
    for file in fs::read_dir(files).unwrap().map(Result::unwrap) {
        fs::copy(
            file.path(),
            Path::new(FOLDER).join("colony").join(file.file_name()),
        )
        .unwrap();
    }
    for flags in ["--threads 2", "--load colony.ron", "--aspects colony"] {
        assert_eq!(
            last_line(&format!("{game} --fps 7 {flags}")),
            expected,
            "{flags}"
        );
    }
    assert_ne!(last_line(&format!("{game} --fps 4 --seed 2")), expected);
}

#[test]
fn other_aspects_play_another_game_and_the_same_ones_the_same() {
    let built_in = include_str!("../assets/shooter.toml");
    let with = |text: &str| {
        let folder = Path::new(FOLDER).join("mod");
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join("all.toml"), text).unwrap();
        last_line("shooter --ticks 200 --aspects mod")
    };
    let usual = last_line("shooter --ticks 200");
    assert_eq!(with(built_in), usual);
    assert_ne!(with(&built_in.replace("speed = 110", "speed = 60")), usual);
}

#[test]
fn a_replay_ends_like_its_run_with_no_other_flag() {
    let built_in = include_str!("../assets/shooter.toml");
    let slow = Path::new(FOLDER).join("slow.toml");
    fs::write(&slow, built_in.replace("speed = 110", "speed = 60")).unwrap();
    let runs = [
        (
            "shooter",
            "--ticks 200 --seed 5 --fps 7 --aspects slow.toml",
        ),
        ("boids", "--ticks 70 --count 20 --threads 2"),
        ("colony", "--ticks 70 --settlers 3 --fps 7 --sync-test"),
        ("life", "--ticks 3 --seed 2"),
        ("pong", "--ticks 130 --sync-test"),
    ];
    let lines =
        runs.map(|(game, flags)| last_line(&format!("{game} {flags} --record {game}.replay")));
    fs::remove_file(slow).unwrap();
    for ((game, _), line) in runs.into_iter().zip(lines) {
        assert_eq!(
            last_line(&format!("{game} --headless --replay {game}.replay")),
            line
        );
    }
}

#[test]
fn a_replay_seeks_stops_survives_a_cut_and_names_what_differs() {
    let folder = Path::new(FOLDER);
    let end = last_line("shooter --ticks 200 --record run.replay");
    let replay = "shooter --headless --replay run.replay";
    assert_eq!(last_line(&format!("{replay} --seek 190 --sync-test")), end);
    let middle = last_line(&format!("{replay} --ticks 77 --save middle.save"));
    assert_eq!(middle, last_line("shooter --ticks 77"));
    assert_eq!(last_line("shooter --ticks 200 --load middle.save"), end);

    let mut bytes = fs::read(folder.join("run.replay")).unwrap();
    fs::write(folder.join("cut.replay"), &bytes[..bytes.len() - 35]).unwrap();
    let cut = run("shooter --headless --replay cut.replay");
    assert!(cut.status.success() && text(&cut.stdout).contains("tick=194 "));
    assert!(text(&cut.stderr).contains("cut short at tick 194"));

    bytes[100] ^= 1;
    fs::write(folder.join("bad.replay"), bytes).unwrap();
    let other = include_str!("../assets/shooter.toml").replace("speed = 110", "speed = 60");
    fs::write(folder.join("other.toml"), other).unwrap();
    for (arguments, expected) in [
        (
            "shooter --replay run.replay --aspects other.toml",
            "differs from the recorded run in ticks",
        ),
        ("shooter --replay run.replay --ticks 201", "no tick 201"),
        ("shooter --replay run.replay --seek 201", "no tick 201"),
        (
            "shooter --replay run.replay --seek 9 --ticks 8",
            "raise --ticks",
        ),
        ("pong --replay run.replay", "run `shooter --replay`"),
        ("shooter --replay bad.replay", "bad.replay, byte"),
        ("shooter --replay middle.save", "not a replay"),
        ("shooter --load run.replay", "run.replay"),
        (
            "shooter --record absent/run.replay",
            "cannot write the replay",
        ),
    ] {
        let message = complaint(&format!("{arguments} --headless"));
        assert!(message.contains(expected), "{message}");
    }
}

/// Copies a file of the release to where the binary runs, under a name that only one test uses.
fn copy_fixture(name: &str, copy: &str) {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    fs::copy(fixtures.join(name), Path::new(FOLDER).join(copy)).unwrap();
}

/// Runs to the tick of a line that the release printed, and expects that line.
fn assert_reaches(arguments: &str, line: &str) {
    let (tick, _) = line.strip_prefix("tick=").unwrap().split_once(' ').unwrap();
    assert_eq!(
        last_line(&format!("{arguments} --ticks {tick}")),
        line,
        "{arguments}"
    );
}

const SHOOTER_LATER: &str = "tick=4200 entities=56 checksum=2ad811df2f7d938c";

#[test]
fn the_saves_of_the_release_load_and_play_on_as_they_did() {
    for (game, saved, later) in [
        (
            "shooter",
            "tick=3000 entities=48 checksum=e8b770e220ca55ad",
            SHOOTER_LATER,
        ),
        (
            "boids",
            "tick=300 entities=51 checksum=ff5eeb4096710c6e",
            "tick=600 entities=51 checksum=232dc4f8b5626db0",
        ),
        (
            "life",
            "tick=20 entities=0 checksum=9802be93cb7f6a1a",
            "tick=30 entities=0 checksum=a92711cc66af9d4b",
        ),
        (
            "pong",
            "tick=900 entities=5 checksum=9e4d1f4dd2cd5583",
            "tick=2400 entities=3 checksum=b9f8245fb366d3dd",
        ),
    ] {
        let file = format!("{game}-1.sav");
        copy_fixture(&file, &file);
        for line in [saved, later] {
            assert_reaches(&format!("{game} --load {file}"), line);
        }
    }
}

#[test]
fn the_replays_of_format_1_play_as_they_were_recorded() {
    for (game, line) in [
        ("shooter", "tick=400 entities=19 checksum=ea5def48052fcd33"),
        ("pong", "tick=300 entities=16 checksum=e1433a7842069908"),
    ] {
        let file = format!("{game}-1.replay");
        copy_fixture(&file, &file);
        assert_eq!(
            last_line(&format!("{game} --headless --replay {file}")),
            line
        );
    }
}

#[test]
fn the_aspect_file_of_the_release_plays_the_same_game() {
    copy_fixture("shooter-1.sav", "released.sav");
    copy_fixture("shooter-1.toml", "released.toml");
    assert_reaches(
        "shooter --load released.sav --aspects released.toml",
        SHOOTER_LATER,
    );
    // The save is past the first waves, so those are compared in a new game.
    assert_eq!(
        last_line("shooter --ticks 600 --aspects released.toml"),
        last_line("shooter --ticks 600")
    );
}

#[test]
fn another_seed_plays_another_game() {
    let checksum = |seed| {
        let line = last_line(&format!("shooter --headless --ticks 300 --seed {seed}"));
        line.split_once("checksum=").unwrap().1.to_owned()
    };
    assert_ne!(checksum(1), checksum(2));
}

#[test]
fn a_run_of_no_ticks_stops_at_once() {
    assert!(last_line("shooter --ticks 0").starts_with("tick=0 "));
}

// Elsewhere a window needs no environment variable, and would open.
#[cfg(target_os = "linux")]
#[test]
fn with_no_display_and_no_terminal_the_autopilot_plays_a_bounded_run() {
    let output = run("shooter");
    assert!(output.status.success());
    assert!(text(&output.stderr).contains("the autopilot plays"));
    assert!(
        text(&output.stdout)
            .lines()
            .last()
            .unwrap()
            .starts_with("tick=3600 ")
    );
}

#[test]
fn help_lists_the_games() {
    let output = run("--help");
    assert!(output.status.success());
    let (_, games) = text(&output.stdout).split_once("Games:").unwrap();
    assert!(games.trim_start().starts_with("shooter"), "{games}");
}

#[test]
fn a_bad_argument_gives_one_line_that_names_it() {
    for (arguments, expected) in [
        (
            "shooter --fps 0",
            "'--fps <F>': expected a number from 1 to 10000",
        ),
        (
            "shooter --fps -60",
            "'--fps <F>': expected a number from 1 to 10000",
        ),
        (
            "shooter --fps NaN",
            "'--fps <F>': expected a number from 1 to 10000",
        ),
        (
            "shooter --ticks -1",
            "'--ticks <N>': expected a whole number",
        ),
        (
            "shooter --ticks 1\n\u{1b}[2J",
            "'--ticks <N>': expected a whole number",
        ),
        (
            "shooter --seed 99999999999999999999",
            "'--seed <S>': expected at most",
        ),
        ("shooter --threads 0", "from 1 to 1024"),
        ("boids --count 100001", "from 0 to 100000"),
        ("boids --count -1", "from 0 to 100000"),
        ("colony --settlers 0", "from 1 to 100000"),
        ("life --count 5", "'--count'"),
        ("shooter --seed", "'--seed <S>'"),
        ("shooter --tick 5", "'--ticks'"),
        (
            "shooter --terminal --headless",
            "'--terminal' cannot be used with '--headless'",
        ),
        (
            "--terminal shooter --headless",
            "'--terminal' cannot be used with '--headless'",
        ),
        ("--inspect shooter --ticks 5", "'--inspect' needs a window"),
        ("shooter --terminal", "needs a terminal"),
        (
            "--load a life --replay b",
            "'--load' cannot be used with '--replay'",
        ),
        ("life --replay a --record b", "'--record' cannot be used"),
        ("life --seek 5", "'--seek' needs '--replay'"),
        ("life --load a --record ./a", "name the same file"),
        ("shoter", "'shooter'"),
    ] {
        let output = run(arguments);
        let message = text(&output.stderr).trim_end();
        assert!(
            !output.status.success() && output.stdout.is_empty(),
            "{arguments}"
        );
        assert!(
            message.starts_with("error: ") && message.contains(expected),
            "{message}"
        );
        assert!(!message.contains(char::is_control), "{message:?}");
    }
}
