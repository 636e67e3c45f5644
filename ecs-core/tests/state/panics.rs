//! Awkward layouts, and panics in users' code.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use crate::support::*;

thread_local! {
    /// How many more clones, drops and hooks succeed before one panics.
    static FUSE: Cell<Option<u32>> = const { Cell::new(None) };
    static SERIAL: Cell<u32> = const { Cell::new(0) };
    static LIVE: RefCell<BTreeSet<u32>> = const { RefCell::new(BTreeSet::new()) };
    static DROPPED_TWICE: Cell<bool> = const { Cell::new(false) };
    static LIVE_TAGS: Cell<i32> = const { Cell::new(0) };
}

fn burn() {
    let fuse = FUSE.take();
    FUSE.set(fuse.and_then(|left| left.checked_sub(1)));
    if fuse == Some(0) {
        // Unlike `panic!`, this prints nothing.
        std::panic::resume_unwind(Box::new(()));
    }
}

#[derive(Component, Resource, Input, Serialize, Deserialize)]
#[component(save)]
#[resource(save)]
#[input(save)]
#[serde(from = "u8", into = "u8")]
#[repr(align(64))]
struct Wide {
    serial: u32,
    value: u8,
}

impl From<u8> for Wide {
    fn from(value: u8) -> Self {
        burn();
        let serial = SERIAL.replace(SERIAL.get() + 1);
        LIVE.with_borrow_mut(|live| live.insert(serial));
        Self { serial, value }
    }
}

impl From<Wide> for u8 {
    fn from(wide: Wide) -> Self {
        wide.value
    }
}

fn is_aligned<T>(value: &T) -> bool {
    std::hint::black_box(std::ptr::from_ref(value))
        .addr()
        .is_multiple_of(64)
}

impl Clone for Wide {
    fn clone(&self) -> Self {
        assert!(is_aligned(self) && LIVE.with_borrow(|live| live.contains(&self.serial)));
        self.value.into()
    }
}

impl Drop for Wide {
    fn drop(&mut self) {
        if !LIVE.with_borrow_mut(|live| live.remove(&self.serial)) {
            DROPPED_TWICE.set(true);
        }
        burn();
    }
}

#[derive(Component, Serialize, Deserialize)]
#[component(save)]
#[serde(from = "()")]
#[repr(align(64))]
struct WideTag;

impl From<()> for WideTag {
    fn from((): ()) -> Self {
        burn();
        LIVE_TAGS.set(LIVE_TAGS.get() + 1);
        Self
    }
}

impl Clone for WideTag {
    fn clone(&self) -> Self {
        assert!(is_aligned(self));
        ().into()
    }
}

impl Drop for WideTag {
    fn drop(&mut self) {
        LIVE_TAGS.set(LIVE_TAGS.get() - 1);
        burn();
    }
}

#[derive(Component)]
#[component(transient)]
struct Handle(#[expect(dead_code, reason = "it is there to be dropped")] Wide);

#[derive(System, Clone, Serialize, Deserialize)]
#[system(save)]
struct Owner(Wide);

impl Behavior for Owner {}

#[derive(System, Default)]
#[system(step = Render, transient)]
#[filter(wide: Entity if Wide, enter = enter, exit = exit)]
struct Viewer(BTreeSet<Entity>);

impl Viewer {
    fn enter(&mut self, entity: Entity, _: &mut Context<Self>) {
        self.0.insert(entity);
        burn();
    }

    fn exit(&mut self, entity: Entity, _: &mut Context<Self>) {
        self.0.remove(&entity);
        burn();
    }
}

impl Behavior for Viewer {}

fn fill(world: &mut World, value: u8) {
    let rows = (0..4).map(|_| (Wide::from(value), WideTag::from(()), Handle(value.into())));
    let entities = world.spawn_batch(rows);
    world.despawn(entities[1]).unwrap();
    world.insert_resource(Wide::from(value));
    world.queue_input(Wide::from(value));
    world.system_mut::<Owner>().unwrap().0 = value.into();
}

/// A world, and an earlier state of it with other entities.
fn changed_world(way: Option<Encoding>) -> Result<(World, Kept, u64)> {
    let mut world = World::new();
    world.add_system(Owner(0.into()))?;
    world.add_system(Viewer::default())?;
    fill(&mut world, 1);
    let (kept, sum) = (Kept::take(&mut world, way)?, world.checksum()?);
    world.despawn("1v1".parse().unwrap())?;
    fill(&mut world, 2);
    Ok((world, kept, sum))
}

/// Runs `body` with a panic at its first callback, then at its second, and so on to the end.
fn at_every_callback(
    mut body: impl FnMut(&dyn Fn(&mut dyn FnMut()) -> bool) -> Result<bool>,
) -> Result {
    for fuse in 0.. {
        let panicked = body(&|risky| {
            FUSE.set(Some(fuse));
            let panicked = panics(risky);
            assert_eq!(panicked, FUSE.take().is_none(), "fuse {fuse}");
            panicked
        })?;
        assert!(
            !DROPPED_TWICE.get() && LIVE_TAGS.replace(0) >= 0,
            "fuse {fuse}"
        );
        if !panicked {
            assert!(fuse > 5);
            break;
        }
    }
    Ok(())
}

#[test]
fn aligned_values_and_tags_are_dropped_exactly_once() -> Result {
    for way in Kept::WAYS {
        let (mut world, kept, _) = changed_world(way)?;
        kept.put_into(&mut world)?;
        let rows = Vec::from_iter(world.query::<(&Wide, &WideTag)>());
        assert_eq!(rows.len(), 3);
        assert!(
            rows.iter()
                .all(|(wide, tag)| is_aligned(*wide) && is_aligned(*tag) && wide.value == 1)
        );
        drop((world, kept));
        assert!(LIVE.with_borrow(BTreeSet::is_empty) && !DROPPED_TWICE.get());
        assert_eq!(LIVE_TAGS.get(), 0);
    }
    Ok(())
}

#[test]
fn a_restore_that_panics_leaves_the_old_state_or_the_new() -> Result {
    for way in Kept::WAYS {
        at_every_callback(|attempt| {
            let (mut world, kept, restored) = changed_world(way)?;
            world.keep_history(5, 1)?;
            let before = world.checksum()?;
            let panicked = attempt(&mut || kept.put_into(&mut world).unwrap());
            let after = world.checksum()?;
            assert!(after == restored || panicked && after == before);
            assert_eq!(world.history().is_none(), after == restored);
            let wide = BTreeSet::from_iter(world.find("Wide")?);
            assert_eq!(world.system::<Viewer>().unwrap().0, wide);
            kept.put_into(&mut world)?;
            assert_eq!(world.checksum()?, restored);
            Ok(panicked)
        })?;
    }
    Ok(())
}

#[test]
fn a_torn_snapshot_is_refused_until_it_is_retaken() -> Result {
    at_every_callback(|attempt| {
        let (mut world, Kept::Snapshot(mut snapshot), _) = changed_world(None)? else {
            unreachable!()
        };
        let before = world.checksum()?;
        let panicked = attempt(&mut || world.snapshot_into(&mut snapshot).unwrap());
        if panicked {
            assert_eq!(world.restore(&snapshot.clone()), Err(Error::TornSnapshot));
            assert_eq!(snapshot.checksum(), Err(Error::TornSnapshot));
            error_naming(snapshot.save(Encoding::Binary), &["incomplete"]);
            world.snapshot_into(&mut snapshot)?;
        }
        assert_eq!((snapshot.checksum()?, world.checksum()?), (before, before));
        Ok(panicked)
    })
}

#[test]
fn a_history_goes_on_after_a_panic() -> Result {
    at_every_callback(|attempt| {
        let (mut world, ..) = changed_world(None)?;
        world.keep_history(4, 2)?;
        let panicked = attempt(&mut || {
            ticks(&mut world, 3).unwrap();
            world.rewind_to(1).unwrap();
            world.replay_to(3).unwrap();
        });
        world.tick()?;
        let (tick, sum) = (world.time().tick, world.checksum()?);
        ticks(&mut world, 2)?;
        world.rewind_to(tick)?;
        assert_eq!((world.checksum()?, world.time().replaying), (sum, false));
        Ok(panicked)
    })
}
