//! Components and systems that are made while the game runs.

use ecs_core::{ComponentType, FieldDefinition, FieldType, RuntimeFilter, RuntimeSystem};

use crate::support::*;

fn spell() -> ComponentType {
    let list = |item| FieldType::List(Box::new(item));
    let fields = [
        FieldDefinition::new("ready", FieldType::Bool, true),
        FieldDefinition::new("cost", FieldType::Int, i64::MIN),
        FieldDefinition::new("power", FieldType::Float, 0.1),
        FieldDefinition::new("words", FieldType::String, "1v1"),
        FieldDefinition::new("target", FieldType::Entity, None::<Entity>),
        FieldDefinition::new(
            "grid",
            list(list(FieldType::Float)),
            vec![vec![f64::NAN, 1e300, 0.5, 0.1f32.into()], vec![]],
        ),
    ];
    ComponentType::define("mod.Spell", fields).unwrap()
}

fn counter(name: &str, field: &str) -> ComponentType {
    ComponentType::define(name, [FieldDefinition::new(field, FieldType::Int, 1)]).unwrap()
}

#[test]
fn they_are_in_snapshots_saves_and_merges() -> Result {
    let (spell, cursed) = (spell(), ComponentType::define("Cursed", [])?);
    let mut source = new_world();
    let victim = source.spawn(cursed.make(())?);
    let witch = source.spawn(spell.make(Value::fields([("target", victim)]))?);
    for way in Kept::WAYS {
        let (mut world, kept) = (new_world(), Kept::take(&mut source, way)?);
        if way.is_some() {
            error_naming(kept.put_into(&mut world), &["Cursed"]);
            world.register_type(&self::spell())?;
            world.register_type(&cursed)?;
        }
        kept.put_into(&mut world)?;
        assert_eq!(world.snapshot()?.diff(&source.snapshot()?)?, []);
        assert_eq!(
            (world.find("Cursed")?, world.find("mod.Spell")?),
            (vec![victim], vec![witch])
        );
        if let Kept::Save(save) = kept {
            let ids = world.merge(&save)?.ids;
            let target = world.get_field(ids[&witch], "mod.Spell", "target")?;
            assert_eq!(target, Some(ids[&victim]).into());
        }
    }
    Ok(())
}

#[test]
fn values_and_definitions_are_checked() -> Result {
    let spell = spell();
    error_naming(
        spell.make(Value::fields([("cost", 0.5)])),
        &["mod.Spell.cost"],
    );
    error_naming(
        spell.make(Value::fields([("cots", 1)])),
        &["did you mean `cost`"],
    );
    error_naming(
        spell.make(Value::fields([("grid", vec![vec!["a"]])])),
        &["grid.0.0"],
    );
    let field = |name: &str| FieldDefinition::new(name, FieldType::Int, 0);
    error_naming(ComponentType::define("A & B", []), &["name"]);
    error_naming(ComponentType::define("A", [field("a.b")]), &["a.b"]);
    error_naming(
        ComponentType::define("A", [field("a"), field("a")]),
        &["twice"],
    );
    error_naming(
        ComponentType::define("A", (0..).map(|it| field(&format!("f{it}")))),
        &["256"],
    );
    let misfit = FieldDefinition::new("on", FieldType::Bool, 3);
    error_naming(ComponentType::define("A", [misfit]), &["A.on"]);
    error_naming(
        new_world().register_type(&counter("Health", "a")),
        &["more than one"],
    );
    Ok(())
}

#[test]
fn values_of_an_earlier_definition_are_fitted_to_the_new_one() -> Result {
    let (mut world, old) = (World::new(), counter("Mana", "old"));
    let entity = world.spawn(old.make(())?);
    let snapshot = world.snapshot()?;
    world.register_type(&counter("Mana", "new"))?;
    let check = |world: &mut World| {
        assert_eq!(world.get_by_name(entity, "Mana")?.to_string(), "{new: 1}");
        world.save(Encoding::Text)?;
        world.set_field(entity, "Mana", "new", 2)
    };
    check(&mut world)?;
    world.restore(&snapshot)?;
    check(&mut world)?;
    world.insert(entity, old.make(())?)?;
    check(&mut world)
}

#[test]
fn systems_and_hooks_work_on_them_together_with_rust_types() -> Result {
    let mut world = new_world();
    let log = Log::add_to(&mut world);
    world.register_type(&counter("Poison", "dose"))?;
    world.register_type(&counter("Immune", "level"))?;
    let note = |word: &'static str| {
        move |entity, cx: &mut Context<RuntimeSystem>| {
            let dose = cx.pools.get_field(entity, "Poison", "dose")?;
            cx.res
                .get::<Log>()
                .unwrap()
                .push(format!("{word} {entity} {dose}"));
            Ok(())
        }
    };
    let victims = RuntimeFilter::new("victims", "Health & Poison & !Immune")
        .enter(note("enter"))
        .exit(note("exit"))
        .each(|entity, cx| {
            let dose: i32 = cx.pools.get_field(entity, "Poison", "dose")?.to()?;
            cx.pools.get_mut::<Health>(entity).unwrap().now -= dose;
            cx.commands.insert_by_name(entity, "Immune", ())
        });
    world.add_system(RuntimeSystem::new("poison").filter(victims).stateless())?;
    let entity = world.spawn(health(10));
    world.insert_by_name(entity, "Poison", Value::fields([("dose", 3)]))?;
    log.expect(&["enter 1v1 3"]);
    let snapshot = world.snapshot()?;
    for _ in 0..2 {
        ticks(&mut world, 2)?;
        assert_eq!(world.get(entity), Some(&health(7)));
        world.restore(&snapshot)?;
        log.expect(&["exit 1v1 3"]);
    }
    Ok(())
}

#[test]
fn a_bad_filter_or_a_failing_callback_is_an_error() -> Result {
    let mut world = new_world();
    let lost = RuntimeSystem::new("lost").filter(RuntimeFilter::new("all", "Nowhere"));
    error_naming(world.add_system(lost), &["Nowhere"]);
    assert!(!world.has_system("lost"));
    world.add_system(RuntimeSystem::new("broken").update(|_| Err(Error::custom("a typo"))))?;
    error_naming(world.tick(), &["a typo"]);
    Ok(())
}
