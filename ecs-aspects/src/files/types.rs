//! The component types and factories that files can name, and the slots made from them.

use std::any::type_name;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use ecs_core::{AnyComponent, Component, ComponentType, Inserter, Resources, Result, Value};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::reflected::Reflected;
use super::tree;
use crate::factory::{Factory, ResourceType};
use crate::field::Path;
use crate::origin::{Author, Entry, Write};
use crate::recipe::{Base, Stamp, Step, Template};
use crate::slot::Slot;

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
    Entry {
        path: Cow::Owned(path.into()),
        ..Entry::new(Write::value(Path::WHOLE), author.clone())
    }
}

/// Makes the slots of one type from trees of values.
pub(super) trait SlotMaker: Send + Sync {
    fn component_type(&self) -> &ComponentType;
    fn with_value(&self, value: &Value, author: &Author) -> Result<Slot>;
    fn with_factory(&self, factory: &NamedFactory, author: &Author) -> Slot;
    /// The fields are set together, so a type that checks them against each other sees no mix.
    fn set_values(&self, slot: &Slot, fields: Vec<(String, Value)>, author: &Author) -> Slot;
    fn set_factory(&self, slot: &Slot, path: &str, factory: &NamedFactory, author: &Author)
    -> Slot;
}

pub(super) fn rust_type<T: Component + Clone + Serialize + DeserializeOwned>() -> Arc<dyn SlotMaker>
{
    Arc::new(Codec::<T> {
        ty: ComponentType::of::<T>(),
        read: |_, value| value.to(),
        write: Value::of,
        finish: |_, slot| slot,
    })
}

pub(super) fn runtime_type(ty: ComponentType) -> Arc<dyn SlotMaker> {
    Arc::new(Codec::<Record> {
        ty,
        read: |ty, value| ty.make_whole(value)?.value().map(Record),
        write: |record| Ok(record.0.clone()),
        finish: into_runtime_slot,
    })
}

/// The ways between a tree and the `T` that recipes hold. So a file's component is a Rust value like
/// any other: a spawn clones it, and typed overrides reach into it.
#[derive(Clone)]
struct Codec<T> {
    ty: ComponentType,
    read: fn(&ComponentType, &Value) -> Result<T>,
    write: fn(&T) -> Result<Value>,
    finish: fn(&ComponentType, Slot) -> Slot,
}

impl<T> Codec<T> {
    fn edit(&self, component: &mut T, change: impl FnOnce(&mut Value) -> Result) -> Result {
        let mut value = (self.write)(component)?;
        change(&mut value)?;
        *component = (self.read)(&self.ty, &value)?;
        Ok(())
    }
}

impl<T: Component + Clone> SlotMaker for Codec<T> {
    fn component_type(&self) -> &ComponentType {
        &self.ty
    }

    fn with_value(&self, value: &Value, author: &Author) -> Result<Slot> {
        let base = Base::Value(Template::new((self.read)(&self.ty, value)?));
        Ok((self.finish)(&self.ty, Slot::new(base, entry("", author))))
    }

    fn with_factory(&self, factory: &NamedFactory, author: &Author) -> Slot {
        let (codec, make) = (self.clone(), factory.make.clone());
        let base = Base::Factory(Arc::new(move |resources| {
            (codec.read)(&codec.ty, &make(resources)?)
        }));
        (self.finish)(&self.ty, Slot::new(base, factory.entry("", author)))
    }

    fn set_values(&self, slot: &Slot, fields: Vec<(String, Value)>, author: &Author) -> Slot {
        let writes: Vec<_> = fields.iter().map(|(path, _)| entry(path, author)).collect();
        let codec = self.clone();
        let step = Step::Value(Arc::new(move |component| {
            codec.edit(component, |whole| {
                (fields.iter()).try_for_each(|(path, value)| tree::set(whole, path, value.clone()))
            })
        }));
        (self.finish)(&self.ty, slot.then(step, &writes))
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
            codec.edit(component, |whole| tree::set(whole, &path, make(resources)?))
        }));
        (self.finish)(&self.ty, slot.then(step, &[write]))
    }
}

/// What the recipe of a run-time component makes. It never reaches a world itself.
#[derive(Component, Clone)]
struct Record(Value);

fn into_runtime_slot(ty: &ComponentType, mut slot: Slot) -> Slot {
    let recipe = slot.recipe::<Record>();
    let sample = recipe.sample(|| ty.default_value().map(Record));
    let ready = recipe
        .template()
        .and_then(|it| ty.make_whole(&it.value().0).ok());
    slot.reflected = Arc::new(Reflected {
        runtime: Some(ty.clone()),
        sample: OnceLock::from(sample.map(|Record(value)| value)),
        line: OnceLock::new(),
    });
    slot.stamp = Arc::new(RuntimeStamp {
        ty: ty.clone(),
        ready,
        slot: slot.clone(),
    });
    slot
}

struct RuntimeStamp {
    ty: ComponentType,
    /// The component, if it has no factory.
    ready: Option<AnyComponent>,
    slot: Slot,
}

impl Stamp for RuntimeStamp {
    fn stamp(&self, entity: &mut Inserter<'_>) {
        if let Some(Ok(component)) = self.ready.as_ref().map(AnyComponent::try_clone) {
            return entity.insert(component);
        }
        let slot = self.slot.clone();
        entity.insert_type_with(&self.ty, move |resources| {
            Ok(slot.recipe::<Record>().make(|_| false, Some(resources))?.0)
        });
    }
}
