//! What a definition says, in the order in which it says it.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use ecs_core::{Component, Entity, Relation};

use super::sharing::{ancestry, identity};
use crate::aspect::Aspect;
use crate::bond::{Bond, Direction};
use crate::error::{Error, Result};
use crate::factory::Factory;
use crate::field::{Field, Path, Pointer};
use crate::kind::RustType;
use crate::link::Link;
use crate::origin::{Author, Entry, Write};
use crate::recipe::{Base, Template};
use crate::slot::Slot;
use crate::spot::Spot;
use crate::steps::{Step, typed};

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
    pub(super) overrides: Vec<Override>,
    pub(crate) bonds: Vec<Bond>,
    pub(crate) removed: Vec<Removal>,
    pub(crate) removed_children: BTreeSet<String>,
    pub(crate) is_shared: bool,
    /// Whether its includes are versions of one child, so that all they have in common is shared.
    pub(super) is_all_shared: bool,
    pub(crate) is_format_2: bool,
}

#[derive(Clone)]
pub(crate) enum Member {
    Include(Aspect),
    Component(Slot),
    Child(NewChild),
    /// An include that a library has yet to look up.
    #[cfg(feature = "files")]
    Named(String),
}

#[derive(Clone)]
pub(crate) struct NewChild {
    pub name: Option<Arc<str>>,
    pub source: Source,
    /// Whether it overrides an inherited child of its name, as it does not in format 1.
    pub overrides: bool,
}

#[derive(Clone)]
pub(crate) enum Source {
    Built(Aspect),
    Layer(AspectBuilder),
    /// An aspect that a library has yet to look up.
    #[cfg(feature = "files")]
    Named(String),
}

#[derive(Clone)]
pub(crate) struct Removal {
    /// A file has only the name.
    pub id: Option<TypeId>,
    pub name: Cow<'static, str>,
}

type Apply = dyn Fn(&Slot, &Arc<str>) -> Slot + Send + Sync;

#[derive(Clone)]
pub(super) struct Override {
    pub component: &'static RustType,
    /// Takes the slot, and the name with which to sign the write.
    pub apply: Arc<Apply>,
}

impl AspectBuilder {
    pub(crate) fn new(name: String) -> Self {
        Self {
            name: name.into(),
            members: Vec::new(),
            overrides: Vec::new(),
            bonds: Vec::new(),
            removed: Vec::new(),
            removed_children: BTreeSet::new(),
            is_shared: false,
            is_all_shared: false,
            is_format_2: false,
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
        let (value, write) = (Arc::new(value), Write::value(field.pointer.path));
        let kept = value.clone();
        let step = Step::Value(Arc::new(move |component| {
            *(field.reach)(typed(component)) = V::clone(&value);
            Ok(())
        }));
        self.override_field(field.pointer, write, Some(kept), step)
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
            *(field.reach)(typed(component)) = factory.make(resources)?;
            Ok(())
        }));
        let write = Write::factory::<F, V, Shape>(field.pointer.path);
        self.override_field(field.pointer, write, None, step)
    }

    /// Overrides an `Entity` or an `Option<Entity>` with another entity of the same instance.
    ///
    /// ```
    /// use ecs_aspects::{Aspect, Link, field};
    /// use ecs_core::{Component, Entity, World};
    ///
    /// #[derive(Component, Clone, Default)]
    /// struct Mount { tank: Option<Entity> }
    ///
    /// let turret = Aspect::builder("turret").with_default::<Mount>().link(field!(Mount.tank), Link::root());
    /// let tank = Aspect::builder("tank").child(&turret.build()?).build()?;
    ///
    /// let mut world = World::new();
    /// let tank = tank.spawn(&mut world)?;
    /// let turret = world.hierarchy().first_child(tank).unwrap();
    /// assert_eq!(world.get::<Mount>(turret).unwrap().tank, Some(tank));
    /// # Ok::<(), ecs_core::Error>(())
    /// ```
    pub fn link<C: Component, V: From<Entity> + 'static>(
        mut self,
        field: Field<C, V>,
        link: Link,
    ) -> Self {
        let stand_in = link.stand_in();
        let step = Step::Link(Arc::new(move |component, targets| {
            *(field.reach)(typed(component)) = targets.get(stand_in).into();
            Ok(())
        }));
        self.is_format_2 = true;
        let write = Write::value(field.pointer.path);
        self.override_field(field.pointer, write, Some(Arc::new(link)), step)
    }

    /// Gives the entity a link of a [`Relation`](trait@Relation) to another of the same instance. It takes
    /// the place of an inherited link to the same target, or with `one_target` to any.
    ///
    /// ```
    /// use ecs_aspects::{Aspect, Link};
    /// use ecs_core::{Relation, World};
    ///
    /// #[derive(Relation, Clone)]
    /// struct Wields;
    ///
    /// let knight = Aspect::builder("knight")
    ///     .child_as("sword", |sword| sword)
    ///     .link_to(Wields, Link::this().child("sword"))
    ///     .build()?;
    ///
    /// let mut world = World::new();
    /// let knight = knight.spawn(&mut world)?;
    /// assert_eq!(world.relations().target::<Wields>(knight), world.hierarchy().first_child(knight));
    /// # Ok::<(), ecs_core::Error>(())
    /// ```
    pub fn link_to<R: Relation + Clone>(self, value: R, target: Link) -> Self {
        self.add_bond(Bond::new::<R>(Direction::To, target, Some(Arc::new(value))))
    }

    /// Like [`link_to`](Self::link_to), with the entity as the target.
    pub fn link_from<R: Relation + Clone>(self, value: R, source: Link) -> Self {
        self.add_bond(Bond::new::<R>(
            Direction::From,
            source,
            Some(Arc::new(value)),
        ))
    }

    /// Takes away what an include's [`link_to`](Self::link_to) gives.
    pub fn unlink_to<R: Relation>(self, target: Link) -> Self {
        self.add_bond(Bond::new::<R>(Direction::To, target, None))
    }

    /// Takes away what an include's [`link_from`](Self::link_from) gives.
    pub fn unlink_from<R: Relation>(self, source: Link) -> Self {
        self.add_bond(Bond::new::<R>(Direction::From, source, None))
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

    /// Takes away a component that an include has. [`with`](Self::with) can then add it afresh.
    pub fn remove<T: Component>(mut self) -> Self {
        let (id, name) = (Some(TypeId::of::<T>()), T::name());
        self.removed.push(Removal { id, name });
        self.is_format_2 = true;
        self
    }

    /// Lets this aspect arrive by several routes, as a base of two aspects that a third includes. It
    /// arrives once, with the overrides of every side. Where two sides set one field differently, the
    /// third has to set it too.
    ///
    /// ```
    /// use ecs_aspects::{Aspect, field};
    /// use ecs_core::Component;
    ///
    /// #[derive(Component, Clone, Default)]
    /// struct Stats { speed: u32, range: u32 }
    ///
    /// let unit = Aspect::builder("unit").with_default::<Stats>().shared().build()?;
    /// let flyer = unit.extend("flyer").set(field!(Stats.speed), 9).build()?;
    /// let archer = unit.extend("archer").set(field!(Stats.range), 7).build()?;
    /// let harpy = flyer.extend("harpy").include(&archer).build()?;
    /// assert!(matches!(harpy.get(), Some(Stats { speed: 9, range: 7 })));
    /// # Ok::<(), ecs_core::Error>(())
    /// ```
    pub fn shared(mut self) -> Self {
        (self.is_shared, self.is_format_2) = (true, true);
        self
    }

    /// Adds a child: each instance gets an entity of this aspect below it, after earlier children.
    pub fn child(self, aspect: &Aspect) -> Self {
        self.add_child(Source::Built(aspect.clone()))
    }

    /// Adds a child with a layer of its own on top of `aspect`. In `boss`, the layer on top of
    /// `turret` is named `boss/turret`.
    pub fn child_with(self, aspect: &Aspect, layer: impl FnOnce(Self) -> Self) -> Self {
        let name = format!("{}/{}", self.name, aspect.name());
        self.add_child(Source::Layer(layer(aspect.extend(name))))
    }

    /// Adds a child that has a name, by which it can be overridden, removed and [linked](Self::link)
    /// to. If an include has a child of this name, `layer` goes on top of that one instead, which
    /// keeps its place. In `cart`, the layer of `left` is named `cart/left`.
    ///
    /// ```
    /// use ecs_aspects::{Aspect, field};
    /// use ecs_core::Component;
    ///
    /// #[derive(Component, Clone)]
    /// struct Wheel { size: u32 }
    ///
    /// let wheel = Aspect::builder("wheel").with(Wheel { size: 2 }).build()?;
    /// let cart = Aspect::builder("cart")
    ///     .child_as("left", |left| left.include(&wheel))
    ///     .child_as("right", |right| right.include(&wheel))
    ///     .build()?;
    /// let wreck = cart
    ///     .extend("wreck")
    ///     .child_as("left", |left| left.set(field!(Wheel.size), 1))
    ///     .remove_child("right")
    ///     .build()?;
    /// assert!(wreck.children().map(|it| it.get::<Wheel>().unwrap().size).eq([1]));
    /// # Ok::<(), ecs_core::Error>(())
    /// ```
    pub fn child_as(mut self, name: &str, layer: impl FnOnce(Self) -> Self) -> Self {
        let fresh = Self {
            is_format_2: true,
            ..Self::new(format!("{}/{name}", self.name))
        };
        let earlier = self
            .members
            .iter_mut()
            .find(|it| it.overriding_name() == Some(name));
        if let Some(Member::Child(NewChild {
            source: Source::Layer(earlier),
            ..
        })) = earlier
        {
            *earlier = layer(std::mem::replace(earlier, fresh));
            return self;
        }
        self.members.push(Member::Child(NewChild {
            name: Some(name.into()),
            source: Source::Layer(layer(fresh)),
            overrides: true,
        }));
        self.is_format_2 = true;
        self
    }

    /// Takes away the inherited child of this name. [`child_as`](Self::child_as) can then add another.
    pub fn remove_child(mut self, name: impl Into<String>) -> Self {
        self.removed_children.insert(name.into());
        self.is_format_2 = true;
        self
    }

    /// This layer on top of the versions of an inherited child. It may repeat what those include.
    pub(crate) fn over(mut self, versions: Vec<Aspect>) -> Self {
        let has_includes = self.includes().next().is_some();
        for inherited in versions.iter().filter(|_| has_includes).map(ancestry) {
            let is_repeated = |it: &Aspect| inherited.contains_key(&identity(&it.0.name));
            self.members
                .retain(|it| !matches!(it, Member::Include(it) if is_repeated(it)));
        }
        self.is_all_shared = versions.len() > 1;
        self.is_format_2 |= !versions.is_empty();
        self.members
            .splice(..0, versions.into_iter().map(Member::Include));
        self
    }

    pub(crate) fn includes(&self) -> impl Iterator<Item = &Aspect> {
        self.members.iter().filter_map(|member| match member {
            Member::Include(aspect) => Some(aspect),
            _ => None,
        })
    }

    fn author(&self) -> Author {
        Some(self.name.clone())
    }

    fn add_bond(mut self, bond: Bond) -> Self {
        self.bonds.push(bond);
        self.is_format_2 = true;
        self
    }

    fn add(mut self, slot: Slot) -> Self {
        self.members.push(Member::Component(slot));
        self
    }

    pub(crate) fn add_child(mut self, source: Source) -> Self {
        let (name, overrides) = (None, false);
        self.members.push(Member::Child(NewChild {
            name,
            source,
            overrides,
        }));
        self
    }

    /// `value` is what the step writes, unless it is a factory.
    fn override_field<C: Component>(
        mut self,
        field: Pointer<C>,
        write: Write,
        value: Option<Arc<dyn Any + Send + Sync>>,
        step: Step,
    ) -> Self {
        let apply = move |slot: &Slot, author: &Arc<str>| {
            let (spot, step) = (slot.locate(field).spot.clone(), step.clone());
            let link = value.as_ref().filter(|_| matches!(step, Step::Link(_)));
            let entry = Entry {
                links: link
                    .and_then(|it| it.downcast_ref())
                    .into_iter()
                    .cloned()
                    .collect(),
                value: value.clone(),
                ..Entry::new(write, spot, Some(author.clone()))
            };
            slot.write(&[entry.applied_by(move |slot, writes| slot.then::<C>(&step, writes))])
        };
        self.overrides.push(Override {
            component: RustType::of::<C>(),
            apply: Arc::new(apply),
        });
        self
    }

    fn override_whole(mut self, new: Slot) -> Self {
        self.overrides.push(Override {
            component: new.rust,
            apply: Arc::new(move |slot, author| slot.replaced(new.clone(), author)),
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
}

impl Member {
    pub(super) fn as_child(&self) -> Option<&NewChild> {
        match self {
            Self::Child(child) => Some(child),
            _ => None,
        }
    }

    /// The name of the inherited child that it would override.
    pub(super) fn overriding_name(&self) -> Option<&str> {
        self.as_child().filter(|it| it.overrides)?.name.as_deref()
    }

    /// The aspect that a library has yet to look up for it.
    #[cfg(feature = "files")]
    pub(crate) fn named(&self) -> Option<&str> {
        match self {
            Self::Named(name)
            | Self::Child(NewChild {
                source: Source::Named(name),
                ..
            }) => Some(name),
            _ => None,
        }
    }
}

impl Removal {
    pub fn takes(&self, slot: &Slot) -> bool {
        match self.id {
            Some(id) => id == slot.id,
            None => slot.kind().name() == self.name,
        }
    }
}

fn value_slot<T: Component + Clone>(value: T, author: Author) -> Slot {
    let base = Base::Value(Template::new(value));
    Slot::new(
        base,
        Entry::new(Write::value(Path::WHOLE), Spot::whole(), author),
    )
}

fn factory_slot<T: Component, F: Factory<T, Shape>, Shape>(factory: F, author: Author) -> Slot {
    let base = Base::Factory(Arc::new(move |resources| factory.make(resources)));
    Slot::new(
        base,
        Entry::new(
            Write::factory::<F, T, Shape>(Path::WHOLE),
            Spot::whole(),
            author,
        ),
    )
}

impl fmt::Debug for AspectBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AspectBuilder")
            .field("name", &self.name)
            .finish_non_exhaustive()
    }
}
