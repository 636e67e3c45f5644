//! The component types and factories that files can name, and the slots made from them.

use std::any::{Any, type_name};
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;

use ecs_core::{
    AnyComponent, Component, ComponentType, FieldEdit, FieldTree, Inserter, Resources, Result,
    Value,
};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::reflected::{Reflected, Sample};
use crate::factory::{Factory, ResourceType};
use crate::field::Path;
use crate::kind::RustType;
use crate::link::Link;
use crate::origin::{Author, Entry, Write};
use crate::recipe::{Base, Recipe, Stamp, Template};
use crate::slot::Slot;
use crate::spot::Spot;
use crate::steps::{Skipped, Step};

type MakeValue = dyn Fn(Option<&mut Resources>) -> Result<Value> + Send + Sync;

#[derive(Clone)]
pub(super) struct NamedFactory {
    pub name: Arc<str>,
    /// The type that it makes, for messages only.
    pub makes: &'static str,
    /// Reads a value as that type, and gives it back.
    pub conform: fn(&Value) -> Result<Value>,
    pub resource: Option<&'static ResourceType>,
    make: Arc<MakeValue>,
}

impl NamedFactory {
    pub fn new<V: Serialize + DeserializeOwned, F: Factory<V, Shape>, Shape>(
        name: &str,
        factory: F,
    ) -> Self {
        Self {
            name: name.into(),
            makes: type_name::<V>(),
            conform: |value| Value::of(&value.to::<V>()?),
            resource: F::resource(),
            make: Arc::new(move |resources| Value::of(&factory.make(resources)?)),
        }
    }

    /// A value of its type, if that is a simple one. It fills a field until the factory has run.
    pub fn stand_in(&self) -> Option<Value> {
        let scalars = [
            0.into(),
            false.into(),
            " ".into(),
            Value::Option(None),
            Value::Struct(Vec::new()),
        ];
        let vectors = (0..=4).map(|len| Value::from(vec![0; len]));
        (scalars.into_iter().chain(vectors)).find_map(|value| (self.conform)(&value).ok())
    }

    fn entry(&self, path: &str, author: &Author) -> Entry {
        Entry {
            is_factory: true,
            resource: self.resource,
            factory_name: Some(self.name.clone()),
            ..entry(path, author)
        }
    }
}

fn entry(path: &str, author: &Author) -> Entry {
    Entry::new(Write::value(Path::WHOLE), Spot::at(path), author.clone())
}

/// Makes the slots of one type from trees of values. Paths are spelled as a [`FieldTree`] does.
///
/// A file's component is a Rust value like any other: a spawn clones it, and typed overrides reach into
/// it. Only the functions here know its type, so that little is compiled for each one.
#[derive(Clone)]
pub(super) struct SlotMaker {
    ty: ComponentType,
    rust: &'static RustType,
    open: fn(&ComponentType, &dyn Any) -> Result<FieldTree>,
    /// Overwrites the value that a recipe holds.
    close: fn(AnyComponent, &mut dyn Any) -> Result,
    with_value: fn(AnyComponent, Entry) -> Result<Slot>,
    with_factory: fn(Box<MakeComponent>, Entry) -> Slot,
    then: fn(&Slot, &Step, &[Arc<Entry>]) -> Slot,
    settled: fn(Slot) -> Slot,
}

type MakeComponent = dyn Fn(Option<&mut Resources>) -> Result<AnyComponent> + Send + Sync;

/// The ways between a component and the value that recipes hold for it.
trait Codec: 'static {
    type Held: Component + Clone;

    fn open(ty: &ComponentType, held: &Self::Held) -> Result<FieldTree>;
    fn close(component: AnyComponent) -> Result<Self::Held>;
}

struct Itself<T>(PhantomData<T>);

impl<T: Component + Clone> Codec for Itself<T> {
    type Held = T;

    fn open(ty: &ComponentType, held: &T) -> Result<FieldTree> {
        ty.field_tree(held)
    }

    fn close(component: AnyComponent) -> Result<T> {
        Ok(component.downcast().expect(OWN_VALUES))
    }
}

impl Codec for Record {
    type Held = Self;

    fn open(ty: &ComponentType, held: &Self) -> Result<FieldTree> {
        ty.make_whole(&held.0)?.field_tree()
    }

    fn close(component: AnyComponent) -> Result<Self> {
        component.value().map(Self)
    }
}

const OWN_VALUES: &str = "a type reads its own values";

pub(super) fn rust_type<T: Component + Clone>() -> Arc<SlotMaker> {
    SlotMaker::new::<Itself<T>>(ComponentType::of::<T>()).into()
}

pub(super) fn runtime_type(ty: ComponentType) -> Arc<SlotMaker> {
    SlotMaker::new::<Record>(ty).into()
}

impl SlotMaker {
    fn new<C: Codec>(ty: ComponentType) -> Self {
        Self {
            ty,
            rust: RustType::of::<C::Held>(),
            open: |ty, held| C::open(ty, held.downcast_ref().expect(OWN_VALUES)),
            close: |component, held| {
                *held.downcast_mut().expect(OWN_VALUES) = C::close(component)?;
                Ok(())
            },
            with_value: |component, write| {
                Ok(Slot::new(
                    Base::Value(Template::new(C::close(component)?)),
                    write,
                ))
            },
            with_factory: |make, write| {
                Slot::new(
                    Base::Factory(Arc::new(move |it| C::close(make(it)?))),
                    write,
                )
            },
            then: Slot::then::<C::Held>,
            settled: |required| {
                let value = required.recipe::<C::Held>().sample(|| None);
                let value = value.expect("a requirement has a value");
                required.starting_from(Base::Value(Template::new(value)))
            },
        }
    }

    pub fn component_type(&self) -> &ComponentType {
        &self.ty
    }

    pub fn rust_type(&self) -> &'static RustType {
        self.rust
    }

    /// A slot that is only required, with its value made once, so that a file's settings can be written into it.
    pub fn settled(&self, required: Slot) -> Slot {
        (self.settled)(required)
    }

    pub fn with_value(&self, value: &Value, author: &Author) -> Result<Slot> {
        Ok(self.first((self.with_value)(
            self.ty.make_whole(value)?,
            entry("", author),
        )?))
    }

    pub fn with_factory(&self, factory: &NamedFactory, author: &Author) -> Slot {
        let (ty, make) = (self.ty.clone(), factory.make.clone());
        let make: Box<MakeComponent> = Box::new(move |resources| ty.make_whole(&make(resources)?));
        self.first((self.with_factory)(make, factory.entry("", author)))
    }

    /// The fields are set together, so a type that checks them against each other sees no mix.
    pub fn set_values(
        &self,
        slot: &Slot,
        fields: BTreeMap<String, Value>,
        author: &Author,
    ) -> Slot {
        let mut writes: Vec<_> = fields.keys().map(|path| entry(path, author)).collect();
        let (maker, fields) = (self.clone(), Arc::new(fields));
        let apply = Arc::new(move |slot: &Slot, writes: &[Arc<Entry>]| {
            let spots: Vec<_> = writes.iter().map(|it| it.spot.clone()).collect();
            let (editor, fields) = (maker.clone(), fields.clone());
            let step = Step::Value(Arc::new(move |component| {
                let mut paths = spots.iter().flat_map(|it| &it.paths);
                editor.edit(component, |edit| {
                    paths.try_for_each(|it| edit.set(it, fields[it].clone()))
                })
            }));
            maker.finish((maker.then)(slot, &step, writes))
        });
        writes
            .iter_mut()
            .for_each(|it| it.apply = Some(apply.clone()));
        slot.write(&Vec::from_iter(writes.into_iter().map(Arc::new)))
    }

    pub fn set_factory(
        &self,
        slot: &Slot,
        path: &str,
        factory: &NamedFactory,
        author: &Author,
    ) -> Slot {
        let write = factory.entry(path, author);
        let (maker, make, path) = (self.clone(), factory.make.clone(), path.to_owned());
        let step = Step::Factory(Arc::new(move |component, resources| {
            maker.edit(component, |edit| edit.set(&path, make(resources)?))
        }));
        self.add_step(slot, write, step)
    }

    /// `value` has the stand-ins of the `links`.
    pub fn set_links(
        &self,
        slot: &Slot,
        path: &str,
        value: Value,
        links: Vec<Link>,
        author: &Author,
    ) -> Slot {
        let write = Entry {
            links,
            ..entry(path, author)
        };
        let (maker, path) = (self.clone(), path.to_owned());
        let step = Step::Link(Arc::new(move |component, targets| {
            maker.edit(component, |edit| {
                edit.set(&path, targets.bind(value.clone()))
            })
        }));
        self.add_step(slot, write, step)
    }

    fn edit(
        &self,
        held: &mut dyn Any,
        change: impl FnOnce(&mut FieldEdit<'_>) -> Result,
    ) -> Result {
        let fields = (self.open)(&self.ty, held)?;
        let mut edit = fields.edit();
        change(&mut edit)?;
        (self.close)(edit.finish()?, held)
    }

    fn first(&self, slot: Slot) -> Slot {
        _ = slot.family.ty.set(self.ty.clone());
        self.finish(slot)
    }

    fn add_step(&self, slot: &Slot, write: Entry, step: Step) -> Slot {
        let maker = self.clone();
        let apply = move |slot: &Slot, writes: &[Arc<Entry>]| {
            maker.finish((maker.then)(slot, &step, writes))
        };
        slot.write(&[write.applied_by(apply)])
    }

    fn finish(&self, slot: Slot) -> Slot {
        slot.of_runtime_type(self.ty.fields().map(|_| &self.ty))
    }
}

/// What the recipe of a run-time component makes. It never reaches a world itself.
#[derive(Component, Clone)]
struct Record(Value);

impl Slot {
    /// Makes a slot of records one of their type, if there is one.
    pub(crate) fn of_runtime_type(mut self, ty: Option<&ComponentType>) -> Self {
        let Some(ty) = ty else { return self };
        let template = self.recipe::<Record>().template();
        let ready = template.and_then(|it| ty.make_whole(&it.value().0).ok());
        self.reflected = Arc::new(Reflected {
            runtime: Some(ty.clone()),
            ..Reflected::default()
        });
        self.stamp = Arc::new(RuntimeStamp {
            ty: ty.clone(),
            ready,
            recipe: self.shared_recipe(),
        });
        self
    }

    pub(super) fn runtime_sample(&self, ty: &ComponentType) -> Option<Sample> {
        let record = self.recipe().sample(|| ty.default_value().map(Record))?;
        Sample::of(&ty.make_whole(&record.0).ok()?).ok()
    }
}

struct RuntimeStamp {
    ty: ComponentType,
    /// The component, if it has no factory.
    ready: Option<AnyComponent>,
    recipe: Arc<Recipe<Record>>,
}

impl Stamp for RuntimeStamp {
    fn stamp(&self, entity: &mut Inserter<'_>) {
        if let Some(Ok(component)) = self.ready.as_ref().map(AnyComponent::try_clone) {
            return entity.insert(component);
        }
        let recipe = self.recipe.clone();
        entity.insert_type_with(&self.ty, move |resources| {
            Ok(recipe.make(&Skipped::default(), Some(resources))?.0)
        });
    }
}
