//! Defining an aspect, and flattening its layers.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use ecs_core::{Component, EntityKind};

use crate::aspect::{Aspect, Definition};
use crate::children::Children;
use crate::error::{Error, Result, Route};
use crate::factory::Factory;
use crate::field::{Field, Path};
use crate::kind::{Kind, RustType};
use crate::origin::{Author, Entry, Write};
use crate::recipe::{Base, Step, Template};
use crate::slot::Slot;

/// The definition of an [`Aspect`]. Start one with [`Aspect::builder`] or [`Aspect::extend`].
///
/// | | A value | A [factory](Factory) |
/// |---|---|---|
/// | Add a component | [`with`](Self::with), [`with_default`](Self::with_default) | [`with_factory`](Self::with_factory) |
/// | Override a field | [`set`](Self::set) | [`set_with`](Self::set_with) |
/// | Override a component | [`replace`](Self::replace) | [`replace_with`](Self::replace_with) |
///
/// An override may come before or after the component that it is for. Of two overrides of one
/// field, the later wins.
///
/// ```
/// use ecs_aspects::{Aspect, field};
/// use ecs_core::Component;
///
/// #[derive(Component, Clone, Default)]
/// struct Engine { thrust: u32, fuel: u32 }
///
/// let ship = Aspect::builder("ship").with_default::<Engine>().build()?;
/// let racer = Aspect::builder("racer").include(&ship).set(field!(Engine.thrust), 9).build()?;
/// assert_eq!(racer.get::<Engine>().unwrap().thrust, 9);
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "call `build` to get the aspect"]
pub struct AspectBuilder {
    pub(crate) name: Arc<str>,
    pub(crate) members: Vec<Member>,
    overrides: Vec<Override>,
}

#[derive(Clone)]
pub(crate) enum Member {
    Include(Aspect),
    Component(Slot),
    Child(Aspect),
    /// A child with a layer of its own.
    ChildLayer(AspectBuilder),
    /// An include or a child, which a library has yet to look up.
    #[cfg(feature = "files")]
    Named {
        name: String,
        is_child: bool,
    },
}

#[derive(Clone)]
struct Override {
    component: &'static RustType,
    apply: Arc<dyn Fn(&Slot) -> Slot + Send + Sync>,
}

impl AspectBuilder {
    pub(crate) fn new(name: String) -> Self {
        Self {
            name: name.into(),
            members: Vec::new(),
            overrides: Vec::new(),
        }
    }

    /// Takes on the components, values and children of another aspect, as an inner layer.
    pub fn include(mut self, aspect: &Aspect) -> Self {
        self.members.push(Member::Include(aspect.clone()));
        self
    }

    /// Adds a component, of which each instance gets a clone.
    pub fn with<T: Component + Clone>(self, value: T) -> Self {
        let slot = value_slot(value, self.author());
        self.add(slot)
    }

    /// Adds a component with its default value. `T::default` is called once, now.
    pub fn with_default<T: Component + Clone + Default>(self) -> Self {
        self.add(value_slot(T::default(), None))
    }

    /// Adds a component that is made for each instance. It need not be `Clone`.
    pub fn with_factory<T: Component, Shape>(self, factory: impl Factory<T, Shape>) -> Self {
        let slot = factory_slot(factory, self.author());
        self.add(slot)
    }

    /// Overrides one field.
    pub fn set<C: Component, V>(self, field: Field<C, V>, value: V) -> Self
    where
        V: Clone + Send + Sync + 'static,
    {
        let step = Step::Value(Arc::new(move |component| {
            *(field.reach)(component) = value.clone();
            Ok(())
        }));
        self.override_field(Write::value(field.path), step)
    }

    /// Overrides one field with a value that is made for each instance.
    pub fn set_with<C: Component, V: 'static, F, Shape>(
        self,
        field: Field<C, V>,
        factory: F,
    ) -> Self
    where
        F: Factory<V, Shape>,
    {
        let step = Step::Factory(Arc::new(move |component, resources| {
            *(field.reach)(component) = factory.make(resources)?;
            Ok(())
        }));
        self.override_field(Write::factory::<F, V, Shape>(field.path), step)
    }

    /// Overrides a whole component.
    pub fn replace<T: Component + Clone>(self, value: T) -> Self {
        let slot = value_slot(value, self.author());
        self.override_whole(slot)
    }

    /// Overrides a whole component with one that is made for each instance.
    pub fn replace_with<T: Component, Shape>(self, factory: impl Factory<T, Shape>) -> Self {
        let slot = factory_slot(factory, self.author());
        self.override_whole(slot)
    }

    /// Adds a child: each instance gets an entity of this aspect below it, after earlier children.
    pub fn child(mut self, aspect: &Aspect) -> Self {
        self.members.push(Member::Child(aspect.clone()));
        self
    }

    /// Adds a child with a layer of its own on top of `aspect`. In `boss`, the layer on top of
    /// `turret` is named `boss/turret`.
    pub fn child_with(mut self, aspect: &Aspect, layer: impl FnOnce(Self) -> Self) -> Self {
        let name = format!("{}/{}", self.name, aspect.name());
        self.members
            .push(Member::ChildLayer(layer(aspect.extend(name))));
        self
    }

    /// Checks the definition and flattens its layers.
    ///
    /// # Errors
    /// If a component arrives twice, an override is for a component that is not there, the name is
    /// not visible text, or the children make it more than [`Aspect::MAX_ENTITIES`] entities.
    pub fn build(self) -> Result<Aspect> {
        self.build_with(|_| {})
    }

    /// `amend` may replace slots by others of the same type, as the outermost layer.
    pub(crate) fn build_with(self, amend: impl FnOnce(&mut [Slot])) -> Result<Aspect> {
        self.check_name()?;
        let mut slots = self.gather()?;
        for Override { component, apply } in &self.overrides {
            let slot = (slots.iter_mut())
                .find(|slot| slot.id == component.id)
                .ok_or_else(|| Error::NotInAspect {
                    aspect: self.name.to_string(),
                    component: (component.name)().into(),
                })?;
            *slot = apply(slot);
        }
        amend(&mut slots);
        let (mut includes, mut children) = (Vec::new(), Children::default());
        for member in self.members {
            match member {
                Member::Include(aspect) => {
                    children.inherit(&aspect);
                    includes.push(aspect);
                }
                Member::Child(child) => children.push(&child),
                Member::ChildLayer(layer) => children.push(&layer.build()?),
                _ => {}
            }
        }
        let needs_resources = !children.resources.is_empty()
            || (slots.iter().flat_map(Slot::factories)).any(|write| write.resource.is_some());
        let kinds = slots.iter().map(|slot| slot.kind().entity_kind());
        let aspect = Aspect(Arc::new(Definition {
            entity_kind: kinds.fold(EntityKind::default(), |sum, kind| sum + kind),
            name: self.name,
            includes,
            slots,
            children,
            needs_resources,
            #[cfg(feature = "files")]
            baseline: None,
        }));
        match aspect.entity_count() {
            ..=Aspect::MAX_ENTITIES => Ok(aspect),
            entities => Err(Error::TooManyEntities {
                aspect: aspect.name().into(),
                entities,
            }),
        }
    }

    fn author(&self) -> Author {
        Some(self.name.clone())
    }

    pub(crate) fn add(mut self, slot: Slot) -> Self {
        self.members.push(Member::Component(slot));
        self
    }

    fn override_field<C: Component>(mut self, write: Write, step: Step<C>) -> Self {
        let writes = [Entry::new(write, self.author())];
        self.overrides.push(Override {
            component: RustType::of::<C>(),
            apply: Arc::new(move |slot| slot.then(step.clone(), &writes)),
        });
        self
    }

    fn override_whole(mut self, slot: Slot) -> Self {
        self.overrides.push(Override {
            component: slot.rust,
            apply: Arc::new(move |_| slot.clone()),
        });
        self
    }

    /// Names end up in files and terminals.
    pub(crate) fn check_name(&self) -> Result {
        let name = &*self.name;
        if name.is_empty() || name.trim() != name || name.contains(char::is_control) {
            return Err(Error::InvalidName { name: name.into() });
        }
        Ok(())
    }

    /// The slots of all members, if no component comes twice.
    pub(crate) fn gather(&self) -> Result<Vec<Slot>> {
        let (mut slots, mut givers) = (Vec::new(), HashMap::new());
        for member in &self.members {
            #[cfg(feature = "files")]
            if let Member::Named { name, .. } = member {
                return Err(Error::NeedsLibrary {
                    aspect: self.name.to_string(),
                    named: name.clone(),
                });
            }
            for slot in member.slots() {
                let kind = slot.kind();
                if let Some(first) = givers.insert(kind.id(), member) {
                    return Err(Error::DuplicateComponent {
                        component: kind.name().into(),
                        routes: [self.route(first, kind), self.route(member, kind)],
                    });
                }
                slots.push(slot.clone());
            }
        }
        Ok(slots)
    }

    fn route(&self, member: &Member, component: Kind<'_>) -> Route {
        let mut names = vec![self.name.to_string()];
        if let Member::Include(aspect) = member {
            names.extend(aspect.route(component).0);
        }
        Route(names)
    }
}

impl Member {
    fn slots(&self) -> &[Slot] {
        match self {
            Self::Include(aspect) => aspect.slots(),
            Self::Component(slot) => std::slice::from_ref(slot),
            _ => &[],
        }
    }
}

fn value_slot<T: Component + Clone>(value: T, author: Author) -> Slot {
    let base = Base::Value(Template::new(value));
    Slot::new(base, Entry::new(Write::value(Path::WHOLE), author))
}

fn factory_slot<T: Component, F: Factory<T, Shape>, Shape>(factory: F, author: Author) -> Slot {
    let base = Base::Factory(Arc::new(move |resources| factory.make(resources)));
    Slot::new(
        base,
        Entry::new(Write::factory::<F, T, Shape>(Path::WHOLE), author),
    )
}

impl fmt::Debug for AspectBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AspectBuilder")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
