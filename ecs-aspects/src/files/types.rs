//! The component types and factories that files can name, and the slots made from them.

use std::any::type_name;
use std::collections::BTreeMap;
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
use crate::recipe::{Base, Recipe, Skipped, Stamp, Step, Template};
use crate::slot::Slot;
use crate::spot::Spot;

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
pub(super) trait SlotMaker: Send + Sync {
    fn component_type(&self) -> &ComponentType;
    fn rust_type(&self) -> &'static RustType;
    /// A slot that is only required, with its value made once, so that a file's settings can be written into it.
    fn settled(&self, required: Slot) -> Slot;
    fn with_value(&self, value: &Value, author: &Author) -> Result<Slot>;
    fn with_factory(&self, factory: &NamedFactory, author: &Author) -> Slot;
    /// The fields are set together, so a type that checks them against each other sees no mix.
    fn set_values(&self, slot: &Slot, fields: BTreeMap<String, Value>, author: &Author) -> Slot;
    fn set_factory(&self, slot: &Slot, path: &str, factory: &NamedFactory, author: &Author)
    -> Slot;
    /// `value` has the stand-ins of the `links`.
    fn set_links(
        &self,
        slot: &Slot,
        path: &str,
        value: Value,
        links: Vec<Link>,
        author: &Author,
    ) -> Slot;
}

pub(super) fn rust_type<T: Component + Clone>() -> Arc<dyn SlotMaker> {
    Arc::new(Codec::<T> {
        ty: ComponentType::of::<T>(),
        open: ComponentType::field_tree,
        close: |component| Ok(component.downcast().expect("a type reads its own values")),
    })
}

pub(super) fn runtime_type(ty: ComponentType) -> Arc<dyn SlotMaker> {
    Arc::new(Codec::<Record> {
        ty,
        open: |ty, record| ty.make_whole(&record.0)?.field_tree(),
        close: |component| component.value().map(Record),
    })
}

/// The ways between a tree and the `T` that recipes hold. So a file's component is a Rust value like
/// any other: a spawn clones it, and typed overrides reach into it.
#[derive(Clone)]
struct Codec<T> {
    ty: ComponentType,
    open: fn(&ComponentType, &T) -> Result<FieldTree>,
    close: fn(AnyComponent) -> Result<T>,
}

impl<T: Component + Clone> Codec<T> {
    fn read(&self, value: &Value) -> Result<T> {
        (self.close)(self.ty.make_whole(value)?)
    }

    fn edit(&self, component: &mut T, change: impl FnOnce(&mut FieldEdit<'_>) -> Result) -> Result {
        let fields = (self.open)(&self.ty, component)?;
        let mut edit = fields.edit();
        change(&mut edit)?;
        *component = (self.close)(edit.finish()?)?;
        Ok(())
    }

    fn first(&self, base: Base<T>, write: Entry) -> Slot {
        let slot = Slot::new(base, write);
        _ = slot.family.ty.set(self.ty.clone());
        self.finish(slot)
    }

    fn then(&self, slot: &Slot, write: Entry, step: Step<T>) -> Slot {
        let codec = self.clone();
        slot.write(&[
            write.applied_by(move |slot, writes| codec.finish(slot.then(step.clone(), writes)))
        ])
    }

    fn finish(&self, slot: Slot) -> Slot {
        slot.of_runtime_type(self.ty.fields().map(|_| &self.ty))
    }
}

impl<T: Component + Clone> SlotMaker for Codec<T> {
    fn component_type(&self) -> &ComponentType {
        &self.ty
    }

    fn rust_type(&self) -> &'static RustType {
        RustType::of::<T>()
    }

    fn settled(&self, required: Slot) -> Slot {
        let value = required.recipe::<T>().sample(|| None);
        required.starting_from(Base::Value(Template::new(
            value.expect("a requirement has a value"),
        )))
    }

    fn with_value(&self, value: &Value, author: &Author) -> Result<Slot> {
        let base = Base::Value(Template::new(self.read(value)?));
        Ok(self.first(base, entry("", author)))
    }

    fn with_factory(&self, factory: &NamedFactory, author: &Author) -> Slot {
        let (codec, make) = (self.clone(), factory.make.clone());
        let base = Base::Factory(Arc::new(move |resources| codec.read(&make(resources)?)));
        self.first(base, factory.entry("", author))
    }

    fn set_values(&self, slot: &Slot, fields: BTreeMap<String, Value>, author: &Author) -> Slot {
        let mut writes: Vec<_> = fields.keys().map(|path| entry(path, author)).collect();
        let (codec, fields) = (self.clone(), Arc::new(fields));
        let apply = Arc::new(move |slot: &Slot, writes: &[Arc<Entry>]| {
            let spots: Vec<_> = writes.iter().map(|it| it.spot.clone()).collect();
            let (editor, fields) = (codec.clone(), fields.clone());
            let step = Step::Value(Arc::new(move |component| {
                let mut paths = spots.iter().flat_map(|it| &it.paths);
                editor.edit(component, |edit| {
                    paths.try_for_each(|it| edit.set(it, fields[it].clone()))
                })
            }));
            codec.finish(slot.then(step, writes))
        });
        writes
            .iter_mut()
            .for_each(|it| it.apply = Some(apply.clone()));
        slot.write(&Vec::from_iter(writes.into_iter().map(Arc::new)))
    }

    fn set_factory(
        &self,
        slot: &Slot,
        path: &str,
        factory: &NamedFactory,
        author: &Author,
    ) -> Slot {
        let write = factory.entry(path, author);
        let (codec, make, path) = (self.clone(), factory.make.clone(), path.to_owned());
        let step = Step::Factory(Arc::new(move |component, resources| {
            codec.edit(component, |edit| edit.set(&path, make(resources)?))
        }));
        self.then(slot, write, step)
    }

    fn set_links(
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
        let (codec, path) = (self.clone(), path.to_owned());
        let step = Step::Link(Arc::new(move |component, targets| {
            codec.edit(component, |edit| {
                edit.set(&path, targets.bind(value.clone()))
            })
        }));
        self.then(slot, write, step)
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
