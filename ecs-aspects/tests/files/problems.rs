//! What a faulty file is told.

use ecs_aspects::{Aspect, Library, Problems};

use crate::support::*;

#[track_caller]
fn check(text: &str, expected: &[(&str, &str)]) {
    let found = problems(builder().text("a.toml", text));
    let agrees = |(found, (place, words)): (&String, &(&str, &str))| {
        found.starts_with(&format!("a.toml:{place}")) && found.contains(words)
    };
    assert!(
        found.len() == expected.len() && found.iter().zip(expected).all(agrees),
        "{found:#?}"
    );
}

#[test]
fn all_come_at_once_with_their_places() {
    let text = r#"[aspect.orc]
Helth.max = 3
Body = { mas = 1, size.width = "wide" }
health.max = 1
Gun = { damage = -1, aim = "Ahaed" }
[aspect."é"]
include = ["Orc"]
Health = { lost = "@nxt", max = "@corner" }
Position.x = 1e300
[aspcet.x]
"#;
    check(
        text,
        &[
            ("2:1:", "no component `Helth`; did you mean `Health`?"),
            ("3:10:", "did you mean `mass`?"),
            ("3:24:", "`Body.size.width`: expected f32"),
            ("4:1:", "letter case matters, so write `Health`"),
            ("5:9:", "`Gun.damage`: expected u32"),
            ("5:22:", "did you mean `Ahead`?"),
            (
                "7:12:",
                "no aspect `Orc`; letter case matters, so write `orc`",
            ),
            ("8:19:", "no factory `nxt`; did you mean `next`?"),
            ("8:33:", "not the type of `Health.max`"),
            ("9:10:", "too large for an f32"),
            ("10:2:", "did you mean `aspect`?"),
        ],
    );
}

#[test]
fn single_faults_are_named() {
    for (text, place, words) in [
        (
            "\u{feff}aspect.'é'.Health.Max = 1",
            "1:19:",
            "letter case matters, so write `max`",
        ),
        (
            "aspect.a.Gun.damage = 1",
            "1:",
            "`Gun.aim`: this field needs a value",
        ),
        (
            "aspect.a.includes = 'b'",
            "1:10:",
            "did you mean `include`?",
        ),
        (
            "aspect.a.include = 3",
            "1:20:",
            "expected an aspect's name in quotes",
        ),
        (
            "aspect.a.Bag.aims = ['Ahead', 'Spun']",
            "1:31:",
            "did you mean `Spin`?",
        ),
        (
            "aspect.a.Bag.aims = ['@next']",
            "1:22:",
            "would be a factory",
        ),
        (
            "aspect.a.Bag.text = 2020-01-01",
            "1:21:",
            "put it in quotes",
        ),
        (
            "aspect.a.Gun = { damage = 1, aim = 'Ahead', ammo = '@None' }",
            "1:52:",
            "write `none`",
        ),
        (
            "aspect.a = { Health.max = 1, Life.lost = 1 }",
            "1:30:",
            "names `Health` twice",
        ),
        ("aspect.' a' = {}", "1:8:", "cannot name an aspect"),
        ("aspect.a.\"\\u001b[2J\" = 1", "1:10:", "`\\u{1b}[2J`"),
        ("format = 3\nfuture = true", "1:10:", "use a newer build"),
        (
            "aspect.a.Health.max =\u{a0}3",
            "1:22:",
            "a no-break space, U+00A0",
        ),
        ("aspect.a.Bag.text = “é”", "1:21:", "a typographic quote"),
        ("aspect.a.Bag.text = \"é”", "1:23:", "a typographic quote"),
        (
            "aspect.a.Position.x = \u{2212}3",
            "1:23:",
            "type a plain `-`",
        ),
        ("aspect.a.Bag\u{200b}.text = 'a\u{a0}'", "1:13:", "U+200B"),
        ("aspect.a = {}\n```", "2:1:", "from Markdown"),
        ("aspect.a.shared = true", "1:10:", "`format = 2`"),
        ("aspect.a.Bag.owner = '@root'", "1:22:", "`format = 2`"),
        ("component.Health = {}", "1:11:", "also defined in code"),
        (
            "component.M.x = []\naspect.a.M = {}",
            "1:13:",
            "the type of `x` is unclear",
        ),
        (
            "aspect.a.Enemy = {}\naspect.b = { include = 'a', add = 'Enemy' }",
            "2:35:",
            "from `b > a` and from `b`",
        ),
        (
            "aspect.a.include = 'gone'\naspect.b = { include = 'a', Gun.damage = 1 }",
            "1:20:",
            "no aspect `gone`",
        ),
    ] {
        check(text, &[(place, words)]);
    }
}

#[test]
fn another_kind_of_file_is_one_problem() {
    check(
        "Dear friend,\n\nthe orcs are too strong.\nYours\n",
        &[("1:", "not valid TOML")],
    );
}

#[test]
fn each_line_of_bad_syntax_is_reported() {
    check(
        "[aspect.a]\nHealth.max = \nEnemy = {}\nBody.mass = 1.2.3\n",
        &[("2:", "not valid TOML"), ("4:", "not valid TOML")],
    );
}

#[test]
fn a_cycle_is_shown_as_a_chain() {
    check(
        "aspect.a.include = 'b'\naspect.b.include = 'c'\naspect.c.include = 'a'",
        &[("3:20:", "a > b > c > a")],
    );
    check(
        "aspect.a.children.x.include = 'a'",
        &[("1:31:", "a > a/x > a")],
    );
    let through_code = builder()
        .text("f", "aspect.a.include = 'b'")
        .aspect(Aspect::builder("b").child_named("a"));
    assert!(problems(through_code)[0].contains("a > b > a"));
}

#[test]
fn a_name_that_is_defined_twice_gives_both_places() {
    let found = problems(
        builder()
            .text("a", "[aspect.orc]")
            .text("b", "\n[aspect.orc]"),
    );
    assert_eq!(
        found,
        ["b:2:9: the aspect `orc` is also defined at a:1:9; rename or remove one"]
    );
}

#[test]
fn limits_are_refused() {
    let lines = |count: usize, line: &dyn Fn(usize) -> String| {
        (1..=count).map(line).collect::<Vec<_>>().join("\n")
    };
    let chain =
        |count| lines(count, &|n| format!("aspect.a{n}.include = 'a{}'", n - 1)) + "\n[aspect.a0]";
    assert_eq!(library(&chain(Library::MAX_DEPTH)).aspects().len(), 65);
    check(
        &chain(Library::MAX_DEPTH + 1),
        &[("", "more than 64 includes")],
    );
    check(&chain(5000), &[("", "more than 64 includes")]);

    let doubling = lines(17, &|n| {
        format!("aspect.a{n}.children = ['a{0}', 'a{0}']", n - 1)
    });
    check(&(doubling + "\n[aspect.a0]"), &[("16:", "131071 entities")]);
    check(
        &" ".repeat(Library::MAX_FILE_BYTES + 1),
        &[("", "at most 4 MiB")],
    );
    check(
        &lines(Library::MAX_ASPECTS + 1, &|n| format!("[aspect.a{n}]")),
        &[("10001:", "at most 10000 aspects")],
    );
    check(
        &lines(Library::MAX_TYPES + 1, &|n| format!("[component.A{n}]")),
        &[("1001:", "at most 1000 component")],
    );
    let nested = |depth| {
        format!(
            "aspect.a.Bag.aims = {}{}",
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    check(&nested(70), &[("1:", "at most 64 deep")]);
    check(&nested(20_000), &[("1:", "")]);

    let many = lines(500, &|n| format!("aspect.a{n}.Nope = 1"));
    assert_eq!(problems(builder().text("a", many)).len(), Problems::MAX);
}

#[test]
fn a_small_file_cannot_take_much_memory() {
    let many = |line: &dyn Fn(usize) -> String| (0..3000).map(line).collect::<String>();
    let long = "x".repeat(200_000);
    for text in [
        format!("aspect.base.Bag.text = '{long}'\n")
            + &many(&|n| format!("aspect.a{n} = {{ include = 'base', Bag.floats.0 = 1 }}\n")),
        format!("[aspect.{long}.children]\n") + &many(&|n| format!("c{n} = {{}}\n")),
    ] {
        let memory = allocation_counter::measure(|| check(&text, &[("", "more than 128 MiB")]));
        assert!(memory.bytes_max < 200 << 20, "{memory:?}");
    }
}

#[test]
fn errors_cross_threads_and_show_their_message_when_main_returns_them() {
    fn check(error: impl std::error::Error + Send + Sync + 'static) {
        assert_eq!(format!("{error:?}"), error.to_string());
    }

    let broken = builder().text("a.toml", "[aspect.orc]\nHelth.max = 1");
    let problems = broken.build().unwrap_err();
    check(problems.clone());
    check(ecs_aspects::Error::from(problems.clone()));
    check(ecs_core::Error::from(problems));
    check(ecs_core::Error::missing_resource("Sky"));
}

#[test]
fn a_newcomers_guesses_are_told_what_to_write() {
    use ecs_core::{Component, During, Entity, Relation, State, Timer};
    use serde::{Deserialize, Serialize};

    #[derive(State, Clone, Copy)]
    enum Screen {
        Playing,
    }

    #[derive(Relation, Clone, Serialize, Deserialize)]
    #[relation(save)]
    struct Feeds;

    #[derive(Component, Clone, Serialize, Deserialize)]
    #[component(save)]
    struct Lamp {
        of: Entity,
        blink: Timer,
    }

    for (line, words) in [
        ("Feeds = '@parent'", "write `link_to.Feeds`"),
        ("During = ['Playing']", "`\"During<Screen>\"`"),
        ("extends = 'b'", "own keys are `include`"),
        (
            "Lamp = { of = 'parent', blink = {} }",
            "a link such as \"@parent\"",
        ),
        (
            "Lamp = { of = '@self', blink = 1.5 }",
            "`{ seconds = 1.5 }`",
        ),
    ] {
        let builder = builder()
            .register::<(Lamp, During<Screen>)>()
            .register_relation::<Feeds>();
        let found = problems(builder.text("a.toml", format!("format = 2\n[aspect.a]\n{line}")));
        assert!(found.len() == 1 && found[0].contains(words), "{found:#?}");
    }
}
