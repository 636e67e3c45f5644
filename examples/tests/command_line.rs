//! The binary, run as a script would: with no display and no terminal.

use std::process::{Command, Output, Stdio};

fn run(arguments: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_ecs-examples"))
        .args(arguments.split(' '))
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
        ("shooter --terminal", "needs a terminal"),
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
