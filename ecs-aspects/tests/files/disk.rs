//! Real files, as people and their editors leave them.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use ecs_aspects::{Error, Library, Watcher};
use ecs_core::World;
use tempfile::tempdir;

use crate::support::*;

fn orc(max: u32) -> String {
    format!("[aspect.orc]\nHealth.max = {max}\n")
}

#[test]
fn encodings_and_line_ends_make_no_difference() {
    let text = "[aspect.'竜']\nBody.mass = 5\nBag.text = '''\né\nü'''\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = tempdir().unwrap();
    let file = folder.path().join("größe.toml");
    for bytes in [text.into(), windows.into_bytes(), utf16] {
        fs::write::<_, Vec<u8>>(&file, bytes).unwrap();
        let library = build(builder().path(&file));
        let dragon = library.aspect("竜").unwrap();
        assert_eq!(dragon.get::<Body>().unwrap().mass, 5.0);
        assert_eq!(dragon.get::<Bag>().unwrap().text, "é\nü");
    }
    fs::write(&file, b"[aspect.a]\n# caf\xe9\n").unwrap();
    assert!(
        problems(builder().path(&file))[0]
            .contains("größe.toml:2:6: this character is in an unknown encoding")
    );
}

#[test]
fn a_folder_is_read_without_what_editors_leave_there() {
    let folder = tempdir().unwrap();
    let root = folder.path();
    assert!(problems(builder().path(root))[0].contains("no `.toml` file"));
    assert!(problems(builder().path(root.join("gone.toml")))[0].contains("gone.toml: cannot read"));

    for inner in ["more", ".git"] {
        fs::create_dir(root.join(inner)).unwrap();
    }
    fs::write(root.join("more/CHIEF.TOML"), "aspect.chief.include = 'orc'").unwrap();
    for name in [
        "a.toml",
        "a.toml~",
        "a.toml.bak",
        ".a.toml.swp",
        ".#a.toml",
        "#a.toml#",
        "._a.toml",
        "~$a.toml",
        ".git/a.toml",
    ] {
        fs::write(root.join(name), orc(1)).unwrap();
    }
    let library = build(builder().path(root).path(root.join("a.toml")));
    assert!(library.aspects().map(|it| it.name()).eq(["chief", "orc"]));
    assert_eq!(library.files().len(), 2);
}

/// One save can bring several events, so this reloads until the awaited outcome is there.
#[track_caller]
fn reload_until(
    watcher: &mut Watcher,
    world: &mut World,
    is_done: impl Fn(&World, Option<Error>) -> bool,
) {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        let is_saved = watcher.wait(deadline.saturating_duration_since(Instant::now()));
        assert!(
            is_saved && Instant::now() < deadline,
            "the save never arrived"
        );
        let error = watcher.reload(world).err();
        if is_done(world, error) {
            return;
        }
    }
}

fn follows_each_kind_of_save(watched: &Path, file: &Path) {
    fs::write(file, orc(1)).unwrap();
    let library = build(builder().path(watched));
    let mut world = world_of(&library);
    let entity = spawn(&mut world, "orc");
    let has = |max| move |world: &World, _| health(world, entity).0 == max;

    fs::write(file, orc(2)).unwrap();
    let watcher = &mut Watcher::new(&library).unwrap();
    assert!(watcher.is_pending());
    reload_until(watcher, &mut world, has(2));

    for max in [3, 4] {
        let temporary = file.with_extension("tmp");
        fs::write(&temporary, orc(max)).unwrap();
        fs::rename(&temporary, file).unwrap();
        reload_until(watcher, &mut world, has(max));
    }
    fs::rename(file, file.with_extension("toml~")).unwrap();
    fs::write(file, orc(5)).unwrap();
    reload_until(watcher, &mut world, has(5));

    fs::write(file, orc(6) + "Helth = 1").unwrap();
    reload_until(watcher, &mut world, |_, error| {
        error.is_some_and(|it| it.to_string().contains("a.toml:3:1:"))
    });
    assert_eq!(health(&world, entity).0, 5);

    fs::write(file, orc(7)).unwrap();
    reload_until(watcher, &mut world, has(7));
    let library = world.resource::<Library>().unwrap();
    assert_eq!(
        library.aspect("orc").unwrap().get::<Health>().unwrap().max,
        7
    );
}

#[test]
fn a_watched_file_is_followed() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("a.toml");
    follows_each_kind_of_save(&file, &file);
}

#[test]
fn a_watched_folder_is_followed() {
    let folder = tempdir().unwrap();
    let root = folder.path().join("aspects");
    fs::create_dir_all(root.join("inner")).unwrap();
    follows_each_kind_of_save(&root, &root.join("inner/a.toml"));
}

#[test]
fn a_watched_folder_can_be_replaced_and_gain_files() {
    let folder = tempdir().unwrap();
    let root = folder.path().join("aspects");
    fs::create_dir(&root).unwrap();
    fs::write(root.join("a.toml"), orc(1)).unwrap();
    let library = build(builder().path(&root));
    let (mut world, watcher) = (world_of(&library), &mut Watcher::new(&library).unwrap());
    assert!(watcher.reload(&mut world).unwrap().is_none());

    fs::remove_dir_all(&root).unwrap();
    fs::create_dir(&root).unwrap();
    for name in ["elf", "imp"] {
        fs::write(
            root.join(name).with_extension("toml"),
            format!("[aspect.{name}]"),
        )
        .unwrap();
        reload_until(watcher, &mut world, |world, _| {
            world.resource::<Library>().unwrap().get(name).is_some()
        });
    }
}

/// A watched library in a folder of its own. Each file defines one aspect.
struct Project {
    root: tempfile::TempDir,
    running: Option<(World, Watcher)>,
}

impl Project {
    fn new() -> Self {
        Self {
            root: tempdir().unwrap(),
            running: None,
        }
    }

    fn at(&self, path: &str) -> std::path::PathBuf {
        self.root.path().join(path)
    }

    fn write(&self, path: &str, aspect: &str) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), format!("[aspect.{aspect}]")).unwrap();
    }

    #[cfg(unix)]
    fn link(&self, path: &str, target: &str) {
        _ = fs::remove_file(self.at(path));
        std::os::unix::fs::symlink(self.at(target), self.at(path)).unwrap();
    }

    fn watch(&mut self, path: &str) {
        let library = build(builder().path(self.at(path)));
        self.running = Some((world_of(&library), Watcher::new(&library).unwrap()));
    }

    /// Waits for the library to have just these aspects, or with none for a reload to fail.
    fn expect(&mut self, aspects: &[&str]) {
        let (world, watcher) = self.running.as_mut().unwrap();
        reload_until(watcher, world, |world, error| {
            let names = world
                .resource::<Library>()
                .unwrap()
                .aspects()
                .map(|it| it.name());
            error.map_or_else(|| names.eq(aspects.iter().copied()), |_| aspects.is_empty())
        });
    }
}

#[test]
fn a_path_is_followed_when_it_or_a_folder_above_it_goes_and_comes_back() {
    for watched in ["game/assets/aspects", "game/assets/aspects/a.toml"] {
        let mut project = Project::new();
        project.write("game/assets/aspects/a.toml", "first");
        project.watch(watched);
        fs::remove_dir_all(project.at("game")).unwrap();
        project.expect(&[]);
        project.write("game/assets/aspects/a.toml", "second");
        project.expect(&["second"]);

        project.write("next/assets/aspects/a.toml", "third");
        fs::rename(project.at("game"), project.at("old")).unwrap();
        fs::rename(project.at("next"), project.at("game")).unwrap();
        project.expect(&["third"]);
    }
}

#[test]
fn a_folder_with_a_dot_in_its_name_can_leave() {
    let mut project = Project::new();
    project.write("aspects/a.toml", "orc");
    project.write("aspects/mod-1.2/a.toml", "elf");
    project.watch("aspects");
    fs::rename(project.at("aspects/mod-1.2"), project.at("unused")).unwrap();
    project.expect(&["orc"]);
}

#[test]
fn a_write_is_noticed_through_a_hard_link_and_with_the_old_length_and_time() {
    let mut project = Project::new();
    project.write("aspects/a.toml", "orc");
    fs::hard_link(project.at("aspects/a.toml"), project.at("twin")).unwrap();
    let twin = fs::File::options()
        .write(true)
        .open(project.at("twin"))
        .unwrap();
    let time = twin.metadata().unwrap().modified().unwrap();
    project.watch("aspects");
    project.write("twin", "elf");
    twin.set_modified(time).unwrap();
    project.expect(&["elf"]);
}

#[cfg(unix)]
#[test]
fn links_are_followed_to_wherever_they_point_now() {
    let mut project = Project::new();
    project.write("one/aspects/a.toml", "orc");
    project.write("two/aspects/a.toml", "imp");
    project.write("shared/b.toml", "elf");
    project.write("shared/c.toml", "ent");
    project.link("current", "one");
    project.link("one/aspects/b.toml", "shared/b.toml");
    project.watch("current/aspects");

    project.write("shared/b.toml", "bat");
    project.expect(&["bat", "orc"]);
    project.link("one/aspects/b.toml", "shared/c.toml");
    project.expect(&["ent", "orc"]);
    project.link("two/aspects/more", "later");
    project.link("current", "two");
    project.expect(&["imp"]);
    project.write("later/d.toml", "rat");
    project.expect(&["imp", "rat"]);
}

#[test]
fn a_save_waits_for_the_sync_test_to_end() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("a.toml");
    fs::write(&file, orc(1)).unwrap();
    let library = build(builder().path(&file));
    let mut world = world_of(&library);
    let entity = spawn(&mut world, "orc");
    fs::write(&file, orc(2)).unwrap();
    let mut watcher = Watcher::new(&library).unwrap();

    world.set_sync_test(true).unwrap();
    assert_eq!(watcher.reload(&mut world).unwrap_err(), Error::SyncTest);
    assert_eq!(health(&world, entity).0, 1);
    world.set_sync_test(false).unwrap();
    assert_eq!(
        watcher.reload(&mut world).unwrap().unwrap().updated,
        [entity]
    );
}
