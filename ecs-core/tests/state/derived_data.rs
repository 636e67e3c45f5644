//! `on_restored`.

use crate::support::*;

/// Logs under its number.
#[derive(System)]
#[resource(log: &Log)]
struct Probe<const N: u8>;

impl<const N: u8> Behavior for Probe<N> {
    fn update(&mut self, cx: &mut Context<Self>) {
        cx.res.log.push(format!("update {N}"));
    }

    fn on_enabled(&mut self, cx: &mut Context<Self>) {
        cx.res.log.push(format!("enabled {N}"));
    }

    fn on_restored(&mut self, cx: &mut Context<Self>) {
        cx.res.log.push(format!("restored {N} at {}", cx.time.tick));
    }
}

/// Runs its function in `on_restored`.
#[derive(System)]
#[system(transient)]
struct Act(fn(&mut Context<Act>));

impl Behavior for Act {
    fn on_restored(&mut self, cx: &mut Context<Self>) {
        self.0(cx);
    }
}

#[test]
fn every_system_hears_in_order_between_the_hooks_of_the_view() -> Result {
    for way in Kept::WAYS {
        let (mut world, log) = watched_world(Step::Render);
        let view = world.add_system(Probe::<1>.in_step(Step::Render))?;
        let off = world.add_system(Probe::<0>)?;
        world.disable_system(off)?;
        let old = world.spawn(Heat(1));
        let kept = Kept::take(&mut world, way)?;
        world.spawn(Heat(2));
        world.despawn(old)?;
        world.disable_system(view)?;
        log.take();
        kept.put_into(&mut world)?;
        let restored = ["restored 0 at 0", "restored 1 at 0"];
        log.expect(
            &[
                &["exit 2v1 2"][..],
                &restored,
                &["enabled 1", "enter 1v1 1"],
            ]
            .concat(),
        );
    }
    Ok(())
}

#[test]
fn it_runs_once_before_any_replayed_tick() -> Result {
    let mut world = new_world();
    let log = Log::add_to(&mut world);
    world.add_system(Probe::<0>)?;
    let start = world.snapshot()?;
    world.keep_history(10, 2)?;
    ticks(&mut world, 4)?;
    log.take();
    world.rewind_to(3)?;
    log.expect(&["restored 0 at 2", "update 0"]);
    world.replay_to(4)?;
    log.expect(&["update 0"]);
    world.roll_back(&start)?;
    log.expect(&["restored 0 at 0"]);
    world.set_sync_test(true)?;
    world.tick()?;
    log.expect(&["update 0", "restored 0 at 0", "update 0"]);
    Ok(())
}

#[test]
fn it_waits_for_a_missing_resource_and_changes_no_checksum() -> Result {
    let mut world = new_world();
    world.add_system(Probe::<0>)?;
    let unstarted = world.snapshot()?;
    world.restore(&unstarted)?;
    Log::add_to(&mut world).expect(&[]);

    world.remove_resource::<Log>();
    let started = world.snapshot()?;
    world.restore(&started)?;
    world.restore(&started)?;
    world.flush()?;
    assert_eq!(world.checksum()?, started.checksum()?);
    Log::add_to(&mut world).expect(&["restored 0 at 0"]);
    Ok(())
}

#[test]
fn its_commands_are_applied_and_the_sync_test_checks_them() -> Result {
    let mut world = new_world();
    let entity = world.spawn(Key::new("it"));
    world.add_system(Act(|cx| {
        cx.commands.insert(cx.keys.find("it").unwrap(), Sound(1))
    }))?;
    let start = world.snapshot()?;
    world.restore(&start)?;
    assert!(world.has::<Sound>(entity));
    world.set_sync_test(true)?;
    world.tick()?;
    world.system_mut::<Act>().unwrap().0 = |cx| _ = cx.commands.spawn(Tag);
    assert!(matches!(world.tick(), Err(Error::Desync { .. })));
    Ok(())
}

#[test]
fn after_a_panic_the_other_systems_hear_before_their_next_update() -> Result {
    let mut world = new_world();
    let log = Log::add_to(&mut world);
    world.add_system(Act(|_| panic!("on purpose")))?;
    world.add_system(Probe::<0>)?;
    let start = world.snapshot()?;
    assert!(panics(|| world.restore(&start)));
    world.tick()?;
    log.expect(&["restored 0 at 0", "update 0"]);
    Ok(())
}
