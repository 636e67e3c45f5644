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
