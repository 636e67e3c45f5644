//! Writing a tuned value into its file.

use std::fs;
use std::path::PathBuf;

use ecs_aspects::{Error, Library, WriteBack};
use ecs_core::Value;
use ecs_core::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::support::*;

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(save, name = "add")]
struct Spell {
    #[serde(rename = "mana-cost", alias = "cost")]
    cost: u32,
    #[serde(flatten)]
    effect: Effect,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Effect {
    Heal { points: u32 },
    Burn { seconds: u32 },
}

/// An instance of the aspect `a`, from files of its own.
struct Bench {
    folder: TempDir,
    world: World,
    entity: Entity,
}

impl Bench {
    fn new(text: impl AsRef<[u8]>) -> Self {
        Self::of(&[text.as_ref()])
    }

    fn of(files: &[&[u8]]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (number, bytes) in files.iter().enumerate() {
            fs::write(folder.path().join(format!("{number}.toml")), bytes).unwrap();
        }
        let mut world = world_of(&build(builder().register::<Spell>().path(folder.path())));
        let entity = spawn(&mut world, "a");
        Self {
            folder,
            world,
            entity,
        }
    }

    fn file(&self, number: usize) -> PathBuf {
        self.folder.path().join(format!("{number}.toml"))
    }

    fn text(&self, number: usize) -> String {
        fs::read_to_string(self.file(number)).unwrap()
    }

    fn library(&self) -> Library {
        self.world.resource::<Library>().unwrap().clone()
    }

    /// `field` starts with the component.
    fn tune(&mut self, field: &str, value: impl Serialize) -> WriteBack {
        let (component, path) = field.split_once('.').unwrap_or((field, ""));
        let tree = self.world.field_tree(self.entity, component).unwrap();
        let mut edit = tree.edit();
        edit.set(path, Value::of(&value).unwrap()).unwrap();
        self.world
            .insert(self.entity, edit.finish().unwrap())
            .unwrap();
        (self.library())
            .write_back(&self.world, self.entity, component, path)
            .unwrap()
    }

    fn write(&mut self, field: &WriteBack, aspect: &str) -> Result<(), Error> {
        let destination = field.destinations().iter().find(|it| it.aspect() == aspect);
        field
            .to(destination.unwrap_or_else(|| panic!("{field:?}")))?
            .write()?;
        self.library()
            .reread()
            .unwrap()
            .apply(&mut self.world)
            .map(drop)
    }

    fn apply(&mut self, field: &str, value: impl Serialize, aspect: &str) {
        let field = self.tune(field, value);
        self.write(&field, aspect).unwrap();
    }
}

/// In `text`, `«old|new»` marks what the write changes.
#[track_caller]
fn assert_writes(field: &str, value: impl Serialize, text: &str) {
    let side = |side: usize| -> String {
        let pieces = text
            .split(['«', '»'])
            .zip([false, true].into_iter().cycle());
        let pick = |(piece, is_marked): (&'_ str, bool)| match is_marked {
            true => piece.split('|').nth(side).unwrap().to_owned(),
            false => piece.to_owned(),
        };
        pieces.map(pick).collect()
    };
    for newline in ["\n", "\r\n"] {
        let mut bench = Bench::new(side(0).replace('\n', newline));
        bench.apply(field, &value, "a");
        // A file of one line does not tell its line ends.
        let newline = if side(0).contains('\n') {
            newline
        } else {
            "\n"
        };
        assert_eq!(bench.text(0), side(1).replace('\n', newline));
    }
}

#[test]
fn a_value_is_replaced_where_it_stands() {
    for text in [
        "# top\n[aspect.a] # a\nHealth.lost = 0x1\nBody.mass=2\n  Health . max   = «1_000|7» # why\n\n# end",
        "[aspect.a]\nHealth = {lost=1,max=«'@next'|7»}",
        "[aspect.a]\nLife = { # alias\n  'max' = «3|7», # first\n  lost = 1,\n}\n",
        "[aspect.a.Health]\nmax = «3|7»\n[aspect.b]\nHealth.max = 3\n",
        "aspect.a.Health.max = «3|7»",
        "aspect = { a = { Health.max = «3|7» } }",
    ] {
        assert_writes("Health.max", 7, text);
    }
    assert_writes("Position.y", 0.1_f32, "[aspect.a]\nPosition = [5, «6|0.1»]");
    assert_writes("Position.0.1", 2.0_f32, "[aspect.a]\nPosition.y = «6|2.0»");
    assert_writes(
        "Position",
        Vector(5.0, 2.0),
        "[aspect.a]\nPosition = [5, «6|2.0»]",
    );
    assert_writes(
        "Position",
        Vector(5.0, 2.0),
        "[aspect.a]\nPosition = «'@corner'|[5.0, 2.0]»",
    );
    let spell = "[aspect.a]\n'@add' = { kind = 'Heal', cost = «1|4», points = 2 }";
    assert_writes("add.mana-cost", 4, spell);
}

#[test]
fn a_new_key_goes_beside_its_neighbours() {
    for text in [
        "[aspect.a]\n\tHealth.lost = 1 # why\n«|\tHealth.max = 7\n»Body.mass = 2\n",
        "[aspect.a]\nadd = [\n  'Health',\n]\n«|Health.max = 7\n»\n# b\n[aspect.b]\n",
        "[aspect.c]\nadd = 'Health'\n[aspect.a]\ninclude = 'c'\n«|Health.max = 7\n»[aspect.a.Body]\n",
        "[aspect.a]\nHealth = { lost = 1«|, max = 7» } # why",
        "[aspect.a]\nHealth = {\n  lost = 1, # why\n«|  max = 7,\n»}",
        "[aspect.a]\nHealth = «{}|{ max = 7 }»",
        "[aspect.a.Health] # none\n«|max = 7\n»\n[aspect.b]",
        "[aspect.a]\nHealth.lost = 1«|\nHealth.max = 7»",
        "[aspect]\na.add = 'Health'\n«|a.Health.max = 7\n»b = {}\n",
        "[aspect]\na = { add = 'Health'«|, Health.max = 7» }",
    ] {
        assert_writes("Health.max", 7, text);
    }
    let implied = "[aspect.a.Body.size]\nwidth = 1\n«|\n[aspect.a.Body]\nmass = 2.0\n»";
    assert_writes("Body.mass", 2.0_f32, implied);
    assert_writes(
        "Position.0.0",
        2.0_f32,
        "[aspect.a]\nadd = 'Position'\n«|Position.x = 2.0\n»",
    );
}

#[test]
fn enums_lists_and_maps_change_their_shape_and_keep_their_comments() {
    let gun = |aim: &str| format!("[aspect.a]\nGun.damage = 1\n{aim}");
    let arc = || Aim::Arc { from: 1.0, to: 3.0 };
    assert_writes(
        "Gun.aim",
        arc(),
        &gun("Gun.aim.Arc = { from = 1, to = «2|3.0» }"),
    );
    assert_writes(
        "Gun.aim",
        Aim::Spin(2.0),
        &gun("Gun.aim = «'Ahead'|{ Spin = 2.0 }» # why"),
    );
    assert_writes(
        "Gun.aim",
        Aim::Ahead,
        &gun("«Gun.aim.Spin = 1 # why\n|# why\nGun.aim = \"Ahead\"\n»"),
    );
    let section = "«[aspect.a.Gun.aim.Arc] # arc\n|Gun.aim = \"Ahead\"\n# arc\n»# narrow\n«from = 1\nto = 2\n|»";
    assert_writes("Gun.aim", Aim::Ahead, &gun(section));

    let list = "[aspect.a]\nBag.aims = [\n  'Ahead', # first\n«|  { Spin = 2.0 },\n»]";
    assert_writes("Bag.aims", [Aim::Ahead, Aim::Spin(2.0)], list);
    let list = "[aspect.a]\n«|# first\n»Bag.aims = «[\n  'Ahead', # first\n]|[]» # all";
    assert_writes("Bag.aims", Vec::<Aim>::new(), list);
    let counts = std::collections::BTreeMap::from([("a#", 1), ("c", 3)]);
    let map = "[aspect.a.Bag.counts]\n'a#' = 1 # one\n«b = 2\n|c = 3\n»";
    assert_writes("Bag.counts", &counts, map);
    let map = "[aspect.a]\nBag.counts = «{ 'a#' = 1, b = 2 }|{ \"a#\" = 1, c = 3 }»";
    assert_writes("Bag.counts", &counts, map);

    let burn = Effect::Burn { seconds: 5 };
    let spell =
        "[aspect.a.'@add']\nkind = «'Heal'|\"Burn\"»\n«points = 2\n|»cost = 1\n«|seconds = 5\n»";
    assert_writes(
        "add",
        Spell {
            cost: 1,
            effect: burn,
        },
        spell,
    );
}

#[test]
fn text_stays_text() {
    let text = "@next\"\n[aspect.evil]\r\n# \u{1b}";
    let written = r#""@@next\"\n[aspect.evil]\r\n# \u001B""#;
    assert_writes(
        "Bag.text",
        text,
        &format!("[aspect.a]\nBag.text = «'''\nold\n'''|{written}»\n"),
    );
}

#[test]
fn the_encoding_and_mixed_line_ends_survive_and_a_change_can_be_reversed() {
    let text = |max| format!("\u{feff}# größe 🐉\r\n[aspect.a]\nHealth.max = {max}\r\n\n");
    let encodings: [fn(String) -> Vec<u8>; 3] = [
        String::into_bytes,
        |it| it.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |it| it.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    ];
    for encode in encodings {
        let mut bench = Bench::new(encode(text(1)));
        let field = bench.tune("Health.max", 22);
        let change = field.to(&field.destinations()[0]).unwrap();
        change.write().unwrap();
        assert_eq!(fs::read(bench.file(0)).unwrap(), encode(text(22)));
        change.reversed().write().unwrap();
        assert_eq!(fs::read(bench.file(0)).unwrap(), encode(text(1)));
        assert_eq!(fs::read_dir(bench.folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_file_that_has_changed_is_left_alone() {
    let mut bench = Bench::new("[aspect.a]\nHealth.max = 1");
    let field = bench.tune("Health.max", 2);
    let change = field.to(&field.destinations()[0]).unwrap();
    let theirs = "[aspect.a]\nHealth.max = 1 # mine";
    fs::write(bench.file(0), theirs).unwrap();
    for outcome in [change.write(), bench.write(&field, "a")] {
        assert!(
            matches!(outcome, Err(Error::FileChanged { .. })),
            "{outcome:?}"
        );
    }
    assert_eq!(bench.text(0), theirs);
    fs::remove_file(bench.file(0)).unwrap();
    assert!(change.write().is_err() && !bench.file(0).exists());
}

fn layers(field: &WriteBack) -> Vec<String> {
    let show = |it: &ecs_aspects::Destination| {
        let (file, mark) = (
            it.file().file_stem().unwrap(),
            if it.is_overridden() { "!" } else { "" },
        );
        format!("{}@{}{mark}", it.aspect(), file.display())
    };
    field.destinations().iter().map(show).collect()
}

#[test]
fn each_layer_is_offered_and_only_what_was_tuned_goes_there() {
    let bases = "[aspect.base]\nHealth.max = 1\n[aspect.tag]\nadd = 'Enemy'\n";
    let outer =
        "[aspect.a]\ninclude = ['mid', 'tag']\n[aspect.mid]\ninclude = 'base'\nHealth.lost = 3\n";
    let mut bench = Bench::of(&[outer.as_bytes(), bases.as_bytes()]);
    assert_eq!(
        layers(&bench.tune("Health.lost", 3)),
        ["a@0", "mid@0", "base@1!"]
    );
    let health = bench.tune("Health", Health { max: 9, lost: 3 });
    assert_eq!(layers(&health), ["a@0", "mid@0", "base@1"]);
    bench.write(&health, "base").unwrap();
    assert_eq!(
        [bench.text(0), bench.text(1)],
        [outer, &bases.replace('1', "9")]
    );

    // A component that no aspect has goes in whole.
    let gun = Gun {
        damage: 1,
        aim: Aim::Ahead,
        ammo: None,
    };
    bench.world.insert(bench.entity, gun).unwrap();
    bench.apply("Gun.damage", 2, "tag");
    assert!(
        bench
            .text(1)
            .ends_with("Gun.damage = 2\nGun.aim = \"Ahead\"\nGun.ammo = \"@none\"\n")
    );
}

#[test]
fn what_no_file_can_hold_is_refused_by_name() {
    let text = "[aspect.a]\nadd = 'Bag'\nPosition = '@corner'";
    let mut bench = Bench::new(text);
    let stranger = bench.world.spawn(());
    for (field, words) in [
        (
            bench.tune("Bag.owner", Some(stranger)),
            "`Bag.owner` to `a`: it holds the id of an entity",
        ),
        (
            bench.tune("Position.x", 1.0_f32),
            "apply the whole component",
        ),
    ] {
        let error = bench.write(&field, "a").unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
    assert_eq!(bench.text(0), text);

    let library = library("[aspect.a]\nHealth.max = 1");
    let mut world = world_of(&library);
    let entity = spawn(&mut world, "a");
    let field = library.write_back(&world, entity, "Health", "max").unwrap();
    assert!(field.destinations().is_empty());
}

#[test]
fn a_child_is_written_in_its_own_layer_however_that_is_spelled() {
    for (children, layer) in [
        ("[aspect.a.children.left]\nHealth.max = 1", "a/left"),
        (
            "[[aspect.a.children]]\nHealth.max = 1\n[[aspect.a.children]]\nHealth.max = 5",
            "a/1",
        ),
        ("[aspect.a]\nchildren = [{ Health.max = 1 }]", "a/1"),
        (
            "[aspect.a]\nchildren = ['b']\n[aspect.b]\nHealth.max = 1",
            "b",
        ),
    ] {
        let mut bench = Bench::new(children);
        bench.entity = bench.world.hierarchy().first_child(bench.entity).unwrap();
        let field = bench.tune("Health.max", 7);
        assert_eq!(layers(&field), [format!("{layer}@0")]);
        bench.write(&field, layer).unwrap();
        assert_eq!(bench.text(0), children.replace("= 1", "= 7"));
    }
}

const CART: &str = "format = 2
[aspect.wheel]
Health.max = 1
Mount.on = '@parent'
[aspect.cart]
children.left = 'wheel' # plain
children.right = 'wheel'
";

#[test]
fn in_format_2_an_inherited_child_gets_an_override_and_an_entity_a_link() {
    let variant = "format = 2\n[aspect.a]\ninclude = 'cart'\n";
    let mut bench = Bench::of(&[variant.as_bytes(), CART.as_bytes()]);
    let wheels = children(&bench.world, bench.entity);
    bench.entity = wheels[0];
    let field = bench.tune("Health.max", 7);
    assert_eq!(layers(&field), ["a/left@0", "cart/left@1", "wheel@1"]);
    bench.write(&field, "cart/left").unwrap();
    let table = "{ include = \"wheel\", Health.max = 7 } #";
    assert_eq!(bench.text(1), CART.replace("'wheel' #", table));

    bench.apply("Health.lost", 2, "a/left");
    bench.apply("Mount.on", wheels[1], "a/left");
    let lines = "children.left.Health.lost = 2\nchildren.left.Mount.on = \"@parent/right\"\n";
    assert_eq!(bench.text(0), [variant, lines].concat());
    assert_eq!(
        children(
            &bench.world,
            bench.world.hierarchy().parent(wheels[0]).unwrap()
        ),
        wheels
    );

    let cart = spawn(&mut bench.world, "a");
    let new = children(&bench.world, cart);
    assert_eq!(
        [0, 1].map(|it| health(&bench.world, new[it])),
        [(7, 2), (1, 0)]
    );
    assert_eq!(bench.world.get::<Mount>(new[0]).unwrap().on, new[1]);
}

#[test]
fn a_write_that_would_set_two_sides_of_a_shared_base_at_odds_is_refused() {
    let text = "format = 2
[aspect]
unit = { shared = true, Health.max = 1 }
flyer = { include = 'unit', Health.max = 2 }
archer = { include = 'unit' }
a = { include = ['flyer', 'archer'] }";
    let mut bench = Bench::new(text);
    let field = bench.tune("Health.max", 3);
    let error = bench.write(&field, "archer").unwrap_err().to_string();
    assert!(
        error.contains("would not load") && error.contains("flyer"),
        "{error}"
    );
    assert_eq!(bench.text(0), text);
}

#[test]
fn any_run_of_writes_gives_the_tuned_entity_and_keeps_every_comment() {
    let texts = [
        "[aspect.a] #1\nGun.aim.Arc.from = 1 #2\nBag.counts.a = 1 #3\nGun.damage = 1\nGun.aim.Arc.to = 2 #4\nBody = {}",
        "[aspect.a.Gun] #1\ndamage = 1\naim.Spin = 1\n[[aspect.a.Bag.aims]] #2\nSpin = 1 #3\n[aspect.a.Body.size]\n#4\n",
        "[aspect.a]\nGun = { damage = 1, aim = { #1\n Spin = 1 } } #2\nBag.aims = [ #3\n'Ahead' #4\n]\nadd = 'Body'\n",
    ];
    for (seed, text) in (0..9).zip(texts.iter().cycle()) {
        let (mut bench, dice) = (Bench::new(text), &mut Pcg32::seed_from_u64(seed));
        for _ in 0..8 {
            let mut aim = || match dice.random_range(0..3_u8) {
                0 => Aim::Ahead,
                1 => Aim::Spin(dice.random()),
                _ => Aim::Arc {
                    from: 1.0,
                    to: dice.random(),
                },
            };
            let (aims, count) = ([aim(), aim(), aim()], dice.random_range(0..4_usize));
            let counts = std::collections::BTreeMap::from_iter(
                ["b", "a", "@ c"].into_iter().zip(0..count as u64),
            );
            match dice.random_range(0..6) {
                0 => bench.apply("Gun.aim", &aims[0], "a"),
                1 => bench.apply("Gun.ammo", count.checked_sub(2), "a"),
                2 => bench.apply("Bag.aims", &aims[..count], "a"),
                3 => bench.apply("Bag.counts", counts, "a"),
                4 => bench.apply("Body.size.height", dice.random::<f32>(), "a"),
                _ => bench.apply("Body.mass", dice.random::<f32>(), "a"),
            }
            let (fresh, written) = (spawn(&mut bench.world, "a"), bench.text(0));
            assert_eq!(
                tree(&bench.world, fresh),
                tree(&bench.world, bench.entity),
                "{written}"
            );
            assert!(
                (1..=4).all(|it| written.matches(&format!("#{it}")).count() == 1),
                "{written}"
            );
        }
    }
}
