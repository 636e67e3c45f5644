//! What a restore means for transient data, and for the systems outside the simulation.

use crate::support::*;

#[test]
fn transient_components_stay_only_on_survivors() -> Result {
    for way in Kept::WAYS {
        let mut world = new_world();
        let [survivor, revived] = [1, 2].map(|sound| world.spawn(Sound(sound)));
        let kept = Kept::take(&mut world, way)?;
        world.insert(survivor, Sound(3))?;
        world.despawn(revived)?;
        let [same_index, later] = [4, 5].map(|sound| world.spawn(Sound(sound)));
        assert_eq!(same_index.index(), revived.index());
        Log::add_to(&mut world);

        kept.put_into(&mut world)?;
        assert_eq!(world.spawn(()), later);
        let sounds = world.query::<(Entity, &Sound)>();
        assert_eq!(Vec::from_iter(sounds), [(survivor, &Sound(3))]);
        assert!(world.is_alive(revived) && world.has_resource::<Log>());
    }
    Ok(())
}

#[test]
fn the_view_exits_before_and_enters_after_and_sees_all_as_changed() -> Result {
    for way in Kept::WAYS {
        let (mut world, log) = watched_world(Step::Render);
        let [_, cooled, replaced] = [1, 2, 3].map(|heat| world.spawn(Heat(heat)));
        let warmed = world.spawn(());
        let kept = Kept::take(&mut world, way)?;
        world.remove::<Heat>(cooled);
        world.despawn(replaced)?;
        world.spawn(Heat(30));
        world.insert(warmed, Heat(40))?;
        world.run_step(Step::Render)?;
        log.take();

        kept.put_into(&mut world)?;
        log.expect(&["exit 3v3 30", "exit 4v1 40", "enter 2v1 2", "enter 3v1 3"]);
        world.run_step(Step::Render)?;
        log.expect(&["changed 1v1", "changed 2v1", "changed 3v1"]);
        world.run_step(Step::Render)?;
        log.expect(&[]);
    }
    Ok(())
}

#[derive(System)]
#[system(step = ProcessOut)]
#[filter(warm: Entity if Heat, enter = start, exit = stop)]
#[filter(playing: Entity if Sound, exit = release)]
#[resource(log: &Log)]
struct Speaker;

impl Speaker {
    fn start(&mut self, entity: Entity, cx: &mut Context<Self>) {
        cx.commands.insert(entity, Sound(0));
    }

    fn stop(&mut self, entity: Entity, cx: &mut Context<Self>) {
        cx.commands.remove::<Sound>(entity);
    }

    fn release(&mut self, entity: Entity, cx: &mut Context<Self>) {
        assert!(cx.pools.has::<Sound>(entity));
        cx.res.log.push(format!("release {entity}"));
    }
}

impl Behavior for Speaker {
    fn on_disabled(&mut self, cx: &mut Context<Self>) {
        cx.res.log.push("disabled");
    }
}

#[test]
fn the_view_keeps_its_handles_in_step() -> Result {
    let mut world = new_world();
    let log = Log::add_to(&mut world);
    world.add_system(Speaker)?;
    let (revived, warmed) = (world.spawn(Heat(1)), world.spawn(()));
    world.disable_system(Speaker::id())?;
    let snapshot = world.snapshot()?;
    world.enable_system(Speaker::id())?;
    world.despawn(revived)?;
    world.spawn(Heat(2));
    world.insert(warmed, Heat(3))?;
    log.take();

    world.restore(&snapshot)?;
    log.expect(&["release 1v3", "disabled", "release 2v1"]);
    assert_eq!(world.find("Sound")?, [revived]);
    Ok(())
}

#[derive(System)]
#[system(step = Render)]
#[filter(warm: Entity if Heat, exit = meddle)]
struct Meddler;

impl Meddler {
    fn meddle(&mut self, entity: Entity, cx: &mut Context<Self>) {
        let tagged: Vec<_> = cx
            .pools
            .query::<(Entity, &Tag)>()
            .into_iter()
            .map(|row| row.0)
            .collect();
        cx.commands.spawn((health(1), Sound(1), Key::new("ghost")));
        cx.commands.insert(entity, (health(2), Sound(2)));
        for entity in tagged {
            cx.commands.despawn(entity);
        }
    }
}

impl Behavior for Meddler {}

#[test]
fn exit_hooks_cannot_change_what_is_restored() -> Result {
    let mut world = new_world();
    let bystander = world.spawn(Tag);
    world.spawn(ChildOf(bystander));
    let snapshot = world.snapshot()?;
    world.add_system(Meddler)?;
    world.spawn(Heat(1));

    world.restore(&snapshot)?;
    assert_eq!(world.snapshot()?.diff(&snapshot)?, []);
    world.spawn_batch([Tag; 3]);
    world.apply(|commands| commands.insert(bystander, Sound(3)));
    assert_eq!(world.find("Sound | Health")?, [bystander]);
    Ok(())
}

#[test]
fn a_transient_view_system_stays_switched_as_it_is() -> Result {
    #[derive(System)]
    #[system(transient)]
    struct Overlay;
    impl Behavior for Overlay {}

    #[derive(System)]
    #[system(config, step = Render)]
    struct Fog(#[expect(dead_code, reason = "only its presence matters")] u8);
    impl Behavior for Fog {}

    for way in Kept::WAYS {
        let mut world = World::new();
        let systems = [
            world.add_system(Overlay.in_step(Step::Render).disabled())?,
            world.add_system(Overlay.named("in the simulation").disabled())?,
            world.add_system(Fog(1).disabled())?,
        ];
        assert!(!text_of(&mut world).contains("Overlay"));
        let kept = Kept::take(&mut world, way)?;
        systems.iter().try_for_each(|it| world.enable_system(it))?;
        match &kept {
            Kept::Snapshot(snapshot) => world.roll_back(snapshot)?,
            Kept::Save(_) => kept.put_into(&mut world)?,
        }
        assert_eq!(
            systems.map(|it| world.is_system_enabled(it)),
            [true, false, false]
        );
    }
    Ok(())
}

#[test]
fn buffers_that_only_the_view_declares_are_no_state() -> Result {
    #[derive(System)]
    #[resource(decals: &ecs_core::Buffers<u8>)]
    struct Draw;
    impl Behavior for Draw {}

    fn agree(server: &mut World, client: &mut World) -> Result {
        for _ in 0..2 {
            assert_eq!(client.checksum()?, server.checksum()?);
            server.load(&client.save(Encoding::Binary)?)?;
            client.restore(&server.snapshot()?)?;
            client.run_step(Step::Render)?;
        }
        Ok(())
    }

    let uses: [fn(&mut World); 3] = [
        |world| _ = world.add_system(Draw.named("simulated")),
        |world| _ = world.create_buffer(vec![1u8]),
        |world| {
            let buffer = world.create_buffer(vec![1u8]);
            world.remove_buffer(buffer);
        },
    ];
    for use_buffers in uses {
        let (mut server, mut client) = (World::new(), World::new());
        client.add_system(Draw.in_step(Step::Render))?;
        agree(&mut server, &mut client)?;
        use_buffers(&mut server);
        use_buffers(&mut client);
        agree(&mut server, &mut client)?;
    }
    Ok(())
}
