//! Whatever serde's attributes make of a type, an override changes just the field that it names.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use ecs_aspects::{Aspect, Layer, Library, LibraryBuilder, field};
use ecs_core::prelude::*;
use ecs_core::{Encoding, Value};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};

use crate::support::*;

macro_rules! shapes {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        $item
    )*};
}

shapes! {
    #[serde(default, rename_all = "camelCase")]
    struct Look {
        #[serde(alias = "zoom")]
        full_scale: u32,
        #[serde(skip_serializing_if = "Option::is_none")]
        skin: Option<u32>,
        extent: Extent,
    }

    #[serde(default)]
    struct Extent { width: u32, height: u32 }

    #[serde(default)]
    struct Flat { mass: u32, #[serde(flatten)] look: Look }

    #[serde(tag = "kind")]
    enum Attack { #[default] Bite, Shot { range: Option<u32> }, Beam { range: Option<u32> } }

    #[serde(tag = "kind", content = "with")]
    enum Plan { #[default] Rest, Walk(u32) }

    #[serde(untagged)]
    enum Outline { Round { radius: u32 }, Square { side: u32 }, Many(Vec<u32>), #[default] #[serde(skip)] Unset }

    struct Loot(BTreeMap<String, u32>);

    #[derive(Component)]
    #[component(save)]
    #[serde(default, rename_all = "kebab-case")]
    struct Odd {
        #[serde(rename = "hp", alias = "life")]
        hit_points: u32,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        spare_keys: Vec<u32>,
        #[serde(flatten)]
        look: Look,
        #[serde(flatten)]
        attack: Attack,
        inner: Flat,
        other_attack: Attack,
        plan: Plan,
        outline: Option<Outline>,
        loot: Loot,
        pair: (u32, Extent),
    }

    #[derive(Component)]
    #[component(save)]
    struct Wrapper { inner: Look }

    #[derive(Component)]
    #[component(save)]
    struct Hoard(Loot);
}

impl Deref for Wrapper {
    type Target = Look;

    fn deref(&self) -> &Look {
        &self.inner
    }
}

impl DerefMut for Wrapper {
    fn deref_mut(&mut self) -> &mut Look {
        &mut self.inner
    }
}

/// One override: the table that a file has for it, the same as a value, and what it does in Rust.
struct Setting {
    path: String,
    toml: String,
    value: Value,
    apply: Box<dyn Fn(&mut Odd)>,
}

fn setting(
    path: &str,
    toml: impl ToString,
    value: Value,
    apply: impl Fn(&mut Odd) + 'static,
) -> Setting {
    let (path, toml, apply) = (path.into(), toml.to_string(), Box::new(apply));
    Setting {
        path,
        toml,
        value,
        apply,
    }
}

fn random_setting(dice: &mut Pcg32) -> Setting {
    let n: u32 = dice.random_range(0..4);
    let choice = n as usize;
    let number = |path: &str, field: fn(&mut Odd) -> &mut u32| {
        setting(path, n, n.into(), move |it| *field(it) = n)
    };
    let table = |pairs: &[(&'static str, Value)]| Value::fields(pairs.iter().cloned());
    let some = (n > 0).then_some(n);
    let option = |path: &str, field: fn(&mut Odd) -> &mut Option<u32>| {
        setting(
            path,
            some.map_or("'@none'".into(), |it| it.to_string()),
            some.into(),
            move |it| *field(it) = some,
        )
    };
    let attack = |path: &str, field: fn(&mut Odd) -> &mut Attack| {
        let (toml, kind, new) = [
            ("{ kind = 'Bite' }", "Bite", Attack::Bite),
            ("{ kind = 'Shot' }", "Shot", Attack::Shot { range: None }),
            ("{ kind = 'Beam' }", "Beam", Attack::Beam { range: None }),
            (
                "{ kind = 'Shot', range = 9 }",
                "Shot",
                Attack::Shot { range: Some(9) },
            ),
        ][choice]
            .clone();
        let value = table(&[("kind", kind.into()), ("range", 9.into())][..1 + choice / 3]);
        setting(path, toml, value, move |it| *field(it) = new.clone())
    };
    match dice.random_range(0..17) {
        0 => number(["hp", "life"][choice % 2], |it| &mut it.hit_points),
        1 => number(["fullScale", "zoom"][choice % 2], |it| {
            &mut it.look.full_scale
        }),
        2 => number(["inner.fullScale", "inner.zoom"][choice % 2], |it| {
            &mut it.inner.look.full_scale
        }),
        3 => number("extent.width", |it| &mut it.look.extent.width),
        4 => number("extent.height", |it| &mut it.look.extent.height),
        5 => number("inner.extent.width", |it| &mut it.inner.look.extent.width),
        6 => number("inner.extent.height", |it| &mut it.inner.look.extent.height),
        7 => number("inner.mass", |it| &mut it.inner.mass),
        8 => number("pair.1.height", |it| &mut it.pair.1.height),
        9 => option("skin", |it| &mut it.look.skin),
        10 => option("inner.skin", |it| &mut it.inner.look.skin),
        11 => attack("", |it| &mut it.attack),
        12 => attack("other-attack", |it| &mut it.other_attack),
        13 => setting(
            "spare-keys",
            format!("{:?}", vec![n; choice]),
            vec![n; choice].into(),
            move |it| it.spare_keys = vec![n; choice],
        ),
        14 => {
            let (toml, plan) = [
                ("{ kind = 'Rest' }", Plan::Rest),
                ("{ kind = 'Walk', with = 3 }", Plan::Walk(3)),
            ][choice % 2]
                .clone();
            setting("plan", toml, Value::of(&plan).unwrap(), move |it| {
                it.plan = plan.clone()
            })
        }
        15 => {
            let (toml, outline) = [
                ("{ radius = 1 }", Outline::Round { radius: 1 }),
                ("{ side = 4 }", Outline::Square { side: 4 }),
                ("[1, 2]", Outline::Many(vec![1, 2])),
            ][choice % 3]
                .clone();
            setting("outline", toml, Value::of(&outline).unwrap(), move |it| {
                it.outline = Some(outline.clone())
            })
        }
        _ => {
            let (toml, keys) = [
                ("{}", &[][..]),
                ("{ tin = 1 }", &["tin"]),
                ("{ 'a.b' = 1 }", &["a.b"]),
            ][choice % 3];
            let loot = Loot(keys.iter().map(|&key| (key.into(), 1)).collect());
            setting(
                "loot",
                toml,
                Value::fields(keys.iter().map(|&key| (key, 1))),
                move |it| it.loot = loot.clone(),
            )
        }
    }
}

fn odd() -> LibraryBuilder {
    builder().register::<(Odd, Wrapper, Hoard)>()
}

#[test]
fn an_override_changes_just_its_field_by_every_route() {
    let mut dice = Pcg32::seed_from_u64(3);
    for _ in 0..10 {
        let (mut text, mut expected) = (String::from("aspect.a0.Odd = {}\n"), Odd::default());
        let top = |text: &str, depth| format!("{text}aspect.top.include = 'a{depth}'");
        let first = build(odd().text("a.toml", top(&text, 0)));
        let mut world = world_of(&first);
        let reloaded = spawn(&mut world, "top");
        let [by_path, by_whole] = [(); 2].map(|()| world.spawn(Odd::default()));
        for depth in 1..8 {
            let Setting {
                path,
                toml,
                value,
                apply,
            } = random_setting(&mut dice);
            apply(&mut expected);
            let dot = if path.is_empty() { "" } else { "." };
            text += &format!(
                "aspect.a{depth} = {{ include = 'a{}', Odd{dot}{path} = {toml} }}\n",
                depth - 1
            );
            if depth == 4 {
                let save = world.save(Encoding::Binary).unwrap();
                world.load(&save).unwrap();
            }
            assert_eq!(reload(&mut world, &top(&text, depth)).skipped, [], "{text}");
            let spawned = spawn(&mut world, "top");
            world.set_field(by_path, "Odd", &path, value).unwrap();
            // As the inspector does it.
            let whole = world.field_tree(by_path, "Odd").unwrap().value().clone();
            world.set_field(by_whole, "Odd", "", whole).unwrap();
            for (route, entity) in [spawned, reloaded, by_path, by_whole]
                .into_iter()
                .enumerate()
            {
                assert_eq!(
                    world.get(entity),
                    Some(&expected),
                    "route {route} of {text}"
                );
            }
            world.despawn(spawned).unwrap();
        }
        // From the default, and from a base that differs in much.
        let library = world.resource::<Library>().unwrap().clone();
        round_trip(&library, &mut world, by_path, "copy");
        let changed = spawn(&mut world, "a3");
        world.insert(changed, expected).unwrap();
        round_trip(&library, &mut world, changed, "copy");
    }
}

#[test]
fn what_serde_would_pass_over_is_a_problem() {
    for (line, words) in [
        ("inner.zom = 1", "no field `zom`"),
        ("inner.extent.widht = 1", "did you mean `width`?"),
        ("extent.widht = 1", "did you mean `width`?"),
        ("pair.1.'@map' = [['widht', 1]]", "did you mean `width`?"),
        ("pair.1.'@map' = [[7, 1]]", "no field `7`"),
        ("extent.'@map' = [['widht', 1]]", "did you mean `width`?"),
        ("inner.'@map' = [['zom', 1]]", "no field `zom`"),
        ("inner.'@map' = [[7, 1]]", "no field"),
        ("zom = 1", "`zom` is none of the other fields"),
        (
            "other-attack = { kind = 'Shot', rnage = 1 }",
            "did you mean `range`?",
        ),
        ("other-attack.range = 1", "is set whole"),
        ("outline = { radius = 1, side = 2 }", "no field `side`"),
        ("hp = 1\nOdd.life = 2", "sets `Odd.hp` again"),
    ] {
        let found = problems(odd().text("a.toml", format!("[aspect.a]\nOdd.{line}")));
        assert!(
            found.len() == 1 && found[0].contains(words),
            "{line}: {found:?}"
        );
    }
}

#[test]
fn format_1_can_still_set_one_field_of_an_inherited_variant() {
    let text = |range| {
        format!(
            "aspect.archer.Odd.other-attack = {{ kind = 'Shot', range = 9 }}\n\
             aspect.top = {{ include = 'archer', Odd.other-attack.range = {range} }}"
        )
    };
    let mut world = world_of(&build(odd().text("a.toml", text(3))));
    let entity = spawn(&mut world, "top");
    let attack = |world: &World| world.get::<Odd>(entity).unwrap().other_attack.clone();
    assert_eq!(attack(&world), Attack::Shot { range: Some(3) });
    reload(&mut world, &text(4));
    assert_eq!(attack(&world), Attack::Shot { range: Some(4) });

    let found = problems(odd().text("a.toml", format!("format = 2\n{}", text(3))));
    assert!(found[0].contains("is set whole"), "{found:?}");
}

#[test]
fn an_empty_table_empties_a_component_that_is_a_map() {
    let text = "aspect.orc.Hoard.gold = 5\naspect.ghost = { include = 'orc', Hoard = {} }";
    let library = build(odd().text("a.toml", text));
    assert_eq!(
        library.aspect("ghost").unwrap().get(),
        Some(&Hoard::default())
    );
}

#[test]
fn a_field_is_one_field_by_its_name_in_code_and_in_files() -> ecs_core::Result {
    let text = |n| {
        format!(
            "[aspect.orc]\nOdd = {{ hp = {n}, fullScale = {n}, inner.fullScale = {n}, inner.mass = {n} }}\nWrapper.inner.fullScale = {n}"
        )
    };
    let rolled = Aspect::builder("rolled")
        .include_named("orc")
        .set_with(field!(Wrapper.full_scale), next);
    let fixed = "aspect.fixed = { include = 'rolled', Wrapper.inner.zoom = 5 }";
    let library = build(
        odd()
            .text("a.toml", text(1))
            .text("b.toml", fixed)
            .aspect(rolled),
    );
    let (mut world, orc) = (world_of(&library), library.aspect("orc")?);
    assert_eq!(
        orc.origin(field!(Odd.hit_points)).unwrap().layer,
        Layer::Aspect("orc")
    );
    assert_eq!(
        orc.origin(field!(Odd.inner.look.full_scale)).unwrap().layer,
        Layer::Aspect("orc")
    );
    assert_eq!(
        orc.origin(field!(Odd.inner.look.extent)).unwrap().layer,
        Layer::Default
    );
    assert_eq!(
        library
            .aspect("fixed")?
            .get::<Wrapper>()
            .unwrap()
            .full_scale,
        5
    );

    // Each override gives what the aspect does, so only its mark can protect it.
    let own = (orc.instance().set(field!(Odd.hit_points), 1))
        .set(field!(Odd.look.full_scale), 1)
        .set(field!(Odd.inner.look.full_scale), 1)
        .set(field!(Wrapper.full_scale), 1)
        .spawn(&mut world)?;
    let save = world.save(Encoding::Text)?;
    world.load(&save)?;
    assert_eq!(
        library
            .field_info(&world, own, "Odd", "hp")
            .unwrap()
            .origin
            .layer,
        Layer::Spawn
    );
    reload(&mut world, &text(2));
    let (odd, wrapper) = world.fetch::<(&Odd, &Wrapper)>(own)?;
    let kept = [
        odd.hit_points,
        odd.look.full_scale,
        odd.inner.look.full_scale,
        wrapper.full_scale,
    ];
    assert_eq!((kept, odd.inner.mass), ([1; 4], 2));
    Ok(())
}
