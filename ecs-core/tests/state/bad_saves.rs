//! A bad save gives an error with the cause and the place, and leaves the world as it was.

use SaveFault::{Damaged, Inconsistent, InvalidValue, TooLarge, UnknownType, Version};

use crate::fixtures::binary_fixture;
use crate::memory::peak_bytes_in;
use crate::support::*;

const GOOD: &str = r#"(
  format: 1,
  entities: ["1v1", "2v1"],
  children: [("1v1", ["2v1"])],
  keys: [("1v1", "a"), ("2v1", "b")],
  components: [
    (name: "Health", version: 1, data: [
      ("1v1", (now: 1, max: 2)),
      ("2v1", (now: 3, max: 4)),
    ]),
    (name: "Nest", version: 1, data: [("1v1", [])]),
  ],
  world: Some((
    clock: (tick: 5, process_time: 0.5, frame_time: 0.5, backlog: 0.0, tick_rate: 10.0,
      time_scale: 1.0, max_catch_up: 0.25, paused: false),
    next_ids: ["3v3"], retired_ids: [], keys_generated: 0, buffers_created: 0,
    resources: [(name: "Score", version: 1, data: 7)],
    inputs: [(name: "Press", version: 1, data: [8])],
    systems: [],
  )),
)"#;

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(save)]
#[serde(transparent)]
struct Nest(Vec<Nest>);

fn edited(from: &str, to: &str) -> Save {
    assert!(GOOD.contains(from), "{from}");
    Save::from_bytes(GOOD.replacen(from, to, 1))
}

fn live_world() -> (World, Log) {
    let (mut world, log) = watched_world(Step::Render);
    world.register::<Nest>();
    world.spawn((Heat(1), Sound(1), Key::new("native")));
    world.insert_resource(Score(-1));
    world.keep_history(5, 1).unwrap();
    world.update(0.05).unwrap();
    log.take();
    (world, log)
}

#[track_caller]
pub fn refused_by(
    read: fn(&mut World, &Save) -> Result,
    save: &Save,
    expected: SaveFault,
    words: &[&str],
) {
    let (mut world, log) = live_world();
    let before = (text_of(&mut world), world.history());
    let (result, peak) = peak_bytes_in(|| read(&mut world, save));
    let error = error_naming(result, words);
    assert!(
        matches!(error, Error::BadSave { fault, .. } if fault == expected),
        "{error:?}"
    );
    assert!(peak < 4 << 20, "{peak} bytes for {error}");
    assert_eq!((text_of(&mut world), world.history()), before);
    assert_eq!(world.find("Sound").unwrap().len(), 1);
    log.expect(&[]);
}

#[track_caller]
fn not_loaded(save: &Save, fault: SaveFault, words: &[&str]) {
    refused_by(|world, save| world.load(save).map(drop), save, fault, words);
}

#[track_caller]
fn refused(save: &Save, fault: SaveFault, words: &[&str]) {
    not_loaded(save, fault, words);
    refused_by(
        |world, save| world.merge(save).map(drop),
        save,
        fault,
        words,
    );
}

fn good_binary() -> Vec<u8> {
    let (mut world, _) = live_world();
    world.load(&Save::from_bytes(GOOD)).unwrap();
    world.save(Encoding::Binary).unwrap().into_bytes()
}

#[test]
fn a_save_cut_off_anywhere() {
    for whole in [good_binary(), GOOD.into()] {
        for length in 0..whole.len() {
            not_loaded(&Save::from_bytes(&whole[..length]), Damaged, &[]);
        }
    }
    refused(
        &Save::from_bytes(&good_binary()[..50]),
        Damaged,
        &["has 50"],
    );
    refused(&Save::from_bytes(&GOOD[..60]), Damaged, &["line 4"]);
}

#[test]
fn any_flipped_bit_of_a_binary_save() {
    let (good, (mut world, _)) = (good_binary(), live_world());
    for bit in 0..good.len() * 8 {
        let mut bytes = good.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        let error = error_naming(world.load(&Save::from_bytes(bytes)), &[]);
        assert!(
            bit / 8 < HEADER || error.to_string().contains("integrity"),
            "{error}"
        );
    }
}

#[test]
fn what_is_no_save() {
    refused(&Save::from_bytes(""), Damaged, &["empty"]);
    refused(&Save::from_bytes(*b"\x89PNG\r\n"), Damaged, &["neither"]);
    refused(&Save::from_bytes(*b"\xFF\xFE(\0"), Damaged, &["UTF-16"]);
    refused(&Save::from_bytes("{\"a\": 1}"), Damaged, &["line 1"]);
    refused(&Save::from_bytes(GOOD.repeat(2)), Damaged, &["line 21"]);
    refused(&edited("keys:", "kees:"), Damaged, &["line 5", "kees"]);
    let mut as_text = good_binary();
    as_text.remove(5);
    refused(&Save::from_bytes(as_text), Damaged, &["transfer as text"]);
}

#[test]
fn a_newer_format() {
    refused(
        &edited("format: 1", "format: 99"),
        Version,
        &["newer format 99"],
    );
    refused(
        &Save::from_bytes("(format: 99, chunks: {1: [2]})"),
        Version,
        &["newer"],
    );
    let mut bytes = good_binary();
    bytes[8] = 99;
    refused(&Save::from_bytes(bytes), Version, &["newer format 99"]);
}

#[test]
fn an_unknown_type() {
    refused(
        &edited("Health", "Helth"),
        UnknownType,
        &["`Helth`", "`Health`"],
    );
    refused(
        &edited("Health", r"\u{1b}[2J"),
        UnknownType,
        &[r"\u{1b}[2J"],
    );
    not_loaded(
        &edited("Score", "Points"),
        UnknownType,
        &["resource `Points`"],
    );
    not_loaded(&edited("Press", "Shove"), UnknownType, &["input `Shove`"]);
}

#[test]
fn a_wrong_field() {
    for (to, field) in [
        ("nwo: 3", "Health.nwo"),
        ("now: \"3\"", "Health.now"),
        ("now: 3000000000", "Health.now"),
        ("now: 3, now: 3", "now"),
    ] {
        refused(
            &edited("now: 3", to),
            InvalidValue,
            &["line 9", "2v1", field],
        );
    }
    refused(
        &edited("now: 3, ", ""),
        InvalidValue,
        &["line 9", "2v1", "now"],
    );
    not_loaded(
        &edited("data: 7", "data: true"),
        InvalidValue,
        &["line 17", "Score"],
    );
    not_loaded(
        &edited("[8]", "[true]"),
        InvalidValue,
        &["line 18", "Press"],
    );
}

#[test]
fn a_save_that_contradicts_itself() {
    let links = r#"("1v1", ["2v1"])"#;
    for (from, to, words) in [
        (r#""2v1"],"#, r#""2v1", "1v1"],"#, ["1v1", "twice"]),
        (links, r#"("1v1", ["1v1"])"#, ["1v1", "cycle"]),
        (
            links,
            r#"("1v1", ["2v1"]), ("2v1", ["1v1"])"#,
            ["2v1", "cycle"],
        ),
        (
            links,
            r#"("1v1", ["2v1", "2v1"])"#,
            ["2v1", "already has a parent"],
        ),
        (links, r#"("1v1", ["2v3"])"#, ["2v3", "children of 1v1"]),
        (r#""b""#, r#""a""#, ["\"a\"", "twice"]),
        (r#""2v1", "b""#, r#""9v1", "b""#, ["9v1", "keys"]),
        (r#""2v1", (now"#, r#""1v1", (now"#, ["Health", "twice"]),
        (
            r#""2v1", (now"#,
            r#""4000000000v1", (now"#,
            ["Health", "4000000000v1"],
        ),
        ("Nest", "Health", ["Health", "twice"]),
    ] {
        refused(&edited(from, to), Inconsistent, &words);
    }
    for (from, to, word) in [
        ("3v3", "2v3", "twice"),
        ("3v3", "3v1", "3v1"),
        ("3v3", "4000000000v3", "4000000000v3"),
        ("retired_ids: []", r#"retired_ids: ["4v1"]"#, "4v1"),
        ("tick_rate: 10.0", "tick_rate: 0.0", "tick rate"),
        ("backlog: 0.0", "backlog: NaN", "backlog"),
        ("tick: 5", "tick: 18446744073709551615", "tick"),
        (
            "buffers_created: 0",
            "buffers_created: 18446744073709551615",
            "buffers",
        ),
    ] {
        not_loaded(&edited(from, to), Inconsistent, &[word]);
    }
}

/// Like `GOOD`, with ids by kind and the indices up to 191.
fn good_by_kind() -> String {
    let next = Vec::from_iter((3..192).map(|index| format!("\"{index}v1\"")));
    let kinds = "kinds: Some([(hash: 7, common_spawns: 32, groups: [1]),
        (hash: 8, common_spawns: 32, groups: [2])]), world:";
    (GOOD
        .replace("format: 1", "format: 2")
        .replace("world:", kinds))
    .replace("\"3v3\"", &next.join(", "))
}

#[test]
fn damaged_kinds() {
    let good = good_by_kind();
    live_world().0.load(&Save::from_bytes(&*good)).unwrap();
    for (from, to, fault, word) in [
        ("hash: 8", "hash: 7", Inconsistent, "kind 7 comes twice"),
        ("[2]", "[1]", Inconsistent, "group 1"),
        ("[2]", "[2, 2]", Inconsistent, "group 2"),
        ("[2]", "[3]", Inconsistent, "group 3"),
        ("[2]", "[4294967295]", Inconsistent, "group 4294967295"),
        (r#", "191v1""#, "", Inconsistent, "group 2"),
        (
            r#""4v1", "5v1""#,
            r#""5v1", "4v1""#,
            Inconsistent,
            "ascending",
        ),
        (r#""4v1""#, r#""2v3""#, Inconsistent, "twice"),
        ("format: 2", "format: 1", Inconsistent, "kinds"),
        ("hash: 8", "hash: -8", Damaged, "line 14"),
        ("hash: 8", "hush: 8", Damaged, "hush"),
        (", groups: [2]", "", Damaged, "groups"),
    ] {
        assert!(good.contains(from), "{from}");
        not_loaded(
            &Save::from_bytes(good.replacen(from, to, 1)),
            fault,
            &[word],
        );
    }
}

#[test]
fn damaged_kinds_in_binary() {
    let (mut world, _) = live_world();
    world.load(&Save::from_bytes(good_by_kind())).unwrap();
    let good = world.save(Encoding::Binary).unwrap().into_bytes();
    let (body, kinds) = (&good[HEADER..], [1, 2, 7, 32, 1, 1, 8, 32, 1, 2]);
    let start = body
        .windows(kinds.len())
        .position(|it| it == kinds)
        .unwrap();
    for (offset, byte, word) in [(6, 7, "kind 7"), (9, 1, "group 1"), (9, 3, "group 3")] {
        let mut body = body.to_vec();
        body[start + offset] = byte;
        not_loaded(&sealed(&body), Inconsistent, &[word]);
    }
    for end in start..start + kinds.len() {
        refused(&sealed(&body[..end]), Damaged, &[]);
    }
    // The integrity check does not cover the header.
    for (mut bytes, format) in [(good.clone(), 1), (binary_fixture(1), 2)] {
        bytes[8] = format;
        refused(&Save::from_bytes(bytes), Damaged, &[]);
    }
}

#[test]
fn a_huge_id_sizes_nothing() {
    let save = Save::from_bytes(GOOD.replace("2v1", "4000000000v1"));
    not_loaded(&save, Inconsistent, &["4000000000v1"]);
    let (mut world, _) = live_world();
    let (merged, peak) = peak_bytes_in(|| world.merge(&save));
    assert!(merged.is_ok() && peak < 1 << 20, "{peak}");
}

/// A binary save of format 1, of one entity with a `Nest` of these bytes.
fn binary_nest(value: &[u8]) -> Save {
    let components = vec![("Nest", 1u32, vec![((1u32, 1u32), value)])];
    let (none, entities) = (Vec::<u8>::new(), vec![(1u32, 1u32)]);
    let document = (1u32, entities, &none, &none, components, None::<u8>, &none);
    sealed(&postcard::to_allocvec(&document).unwrap())
}

#[test]
fn a_huge_length_or_depth() {
    const LIST: u8 = 12;
    let merge = |world: &mut World, save: &Save| world.merge(save).map(drop);
    merge(&mut live_world().0, &binary_nest(&[LIST, 0])).unwrap();
    refused_by(
        merge,
        &binary_nest(&[LIST, 255, 255, 255, 255, 15]),
        Damaged,
        &["byte", "1v1"],
    );
    refused_by(
        merge,
        &binary_nest(&[LIST, 1].repeat(100_000)),
        TooLarge,
        &["64 deep"],
    );
    refused(
        &sealed(&[1, 255, 255, 255, 255, 15]),
        TooLarge,
        &["entities", "16777216"],
    );
    refused(&sealed(&[1, 255, 255, 255, 7]), Damaged, &[]);

    for open in ["[", "(", "Some(", "{1:", "(a:"] {
        refused(
            &edited("[])", &open.repeat(100_000)),
            TooLarge,
            &["line 11", "nested"],
        );
    }
    let just_past = format!("{}{})", "[".repeat(66), "]".repeat(66));
    refused(&edited("[])", &just_past), TooLarge, &["line 11", "nested"]);
}
