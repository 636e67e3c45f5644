//! Saves on disk, and in another process.

use std::fs::{self, File};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::game::Game;
use crate::support::*;

#[test]
fn the_extension_chooses_the_encoding() {
    assert_eq!(Encoding::for_path("a/quick.RON"), Encoding::Text);
    assert_eq!(Encoding::for_path("ron.sav"), Encoding::Binary);
}

#[test]
fn a_reader_never_sees_half_a_file_while_two_threads_write_it() -> Result {
    let folder = scratch_folder("atomic");
    let path = folder.join("quick.sav");
    let saves = [(1, 300_000), (2, 200_000)].map(|(byte, len)| Save::from_bytes(vec![byte; len]));
    saves[0].write(&path)?;
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                let read = Save::read(&path).unwrap();
                assert!(saves.iter().any(|save| save.as_bytes() == read.as_bytes()));
            }
        });
        let writers = saves
            .each_ref()
            .map(|save| scope.spawn(|| (0..10).try_for_each(|_| save.write(&path))));
        let outcomes = writers.map(|writer| writer.join());
        done.store(true, Ordering::Relaxed);
        outcomes.into_iter().try_for_each(Result::unwrap)
    })?;
    assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
    Ok(())
}

#[test]
fn errors_name_the_file_and_leave_nothing_behind() -> Result {
    let (folder, save) = (scratch_folder("errors"), Save::from_bytes("(oops"));
    error_naming(
        Save::read(folder.join("absent.sav")),
        &["absent.sav", "read"],
    );
    error_naming(
        save.write(folder.join("no/where.sav")),
        &["where.sav", "write"],
    );
    error_naming(save.write(&folder), &["not a regular file"]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

    let path = folder.join("bad.ron");
    save.write(&path)?;
    error_naming(
        World::new().load(&Save::read(&path)?),
        &["bad.ron", "line 1"],
    );
    // Most file systems store nothing for this.
    File::create(&path)
        .unwrap()
        .set_len(Save::MAX_BYTES as u64 + 1)
        .unwrap();
    let result = Save::read(&path);
    fs::remove_file(path).unwrap();
    error_naming(result, &["bad.ron", "limit"]);
    Ok(())
}

#[test]
#[cfg(unix)]
fn a_link_and_the_permissions_stay() -> Result {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = scratch_folder("link");
    let (real, link) = (folder.join("real.sav"), folder.join("link.sav"));
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&real, &link).unwrap();
    Save::from_bytes("new").write(&link)?;
    assert!(link.is_symlink());
    assert_eq!(fs::read(&real).unwrap(), b"new");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    Ok(())
}

#[test]
#[cfg(unix)]
fn links_are_followed_to_an_absent_file_but_not_in_a_loop() -> Result {
    use std::os::unix::fs::symlink;

    let (folder, save) = (scratch_folder("absent"), Save::from_bytes("new"));
    fs::create_dir(folder.join("sub")).unwrap();
    for (target, link) in [("sub/b", "a"), ("../real", "sub/b"), ("loop", "loop")] {
        symlink(target, folder.join(link)).unwrap();
    }
    save.write(folder.join("a"))?;
    assert_eq!(fs::read(folder.join("real")).unwrap(), b"new");
    error_naming(save.write(folder.join("loop")), &["form a loop"]);
    assert!(
        ["a", "sub/b", "loop"]
            .iter()
            .all(|it| folder.join(it).is_symlink())
    );
    Ok(())
}

#[test]
fn a_read_only_file_is_refused() {
    let path = scratch_folder("read-only").join("kept.sav");
    fs::write(&path, "old").unwrap();
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&path, permissions).unwrap();
    error_naming(Save::from_bytes("new").write(&path), &["it is read-only"]);
    assert_eq!(fs::read(&path).unwrap(), b"old");
}

#[test]
fn a_write_removes_abandoned_drafts_and_nothing_else() -> Result {
    let folder = scratch_folder("drafts");
    for name in [
        ".save-0.tmp",
        ".save-1.tmp",
        ".save-77.tmp",
        ".save-mine.tmp",
    ] {
        fs::write(folder.join(name), "half").unwrap();
    }
    let in_use = File::open(folder.join(".save-1.tmp")).unwrap();
    in_use.lock().unwrap();
    Save::from_bytes("new").write(folder.join("slot.sav"))?;
    let mut names = Vec::from_iter(
        fs::read_dir(folder)
            .unwrap()
            .map(|it| it.unwrap().file_name()),
    );
    names.sort();
    assert_eq!(names, [".save-1.tmp", ".save-mine.tmp", "slot.sav"]);
    Ok(())
}

/// Runs itself again as the second process, which gets the save's path in a variable.
#[test]
fn continuing_in_a_second_process_equals_never_having_stopped() -> Result {
    const VARIABLE: &str = "ECS_TEST_CONTINUE_FROM";
    if let Some(path) = std::env::var_os(VARIABLE).map(std::path::PathBuf::from) {
        let mut game = Game::new(Ids::BySpawn, true);
        game.world.load(&Save::read(&path)?)?;
        fs::write(path.with_extension("future"), game.play(2, 100).join("\n")).unwrap();
        return Ok(());
    }
    let folder = scratch_folder("process");
    for name in ["binary.sav", "text.ron"] {
        let (path, mut game) = (folder.join(name), Game::new(Ids::BySpawn, false));
        game.play(1, 200);
        game.world.save(Encoding::for_path(&path))?.write(&path)?;
        let output = Command::new(std::env::current_exe().unwrap())
            .arg("continuing_in_a_second_process")
            .env(VARIABLE, &path)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        let theirs = fs::read_to_string(path.with_extension("future")).unwrap();
        assert_eq!(theirs, game.play(2, 100).join("\n"));
    }
    Ok(())
}
