//! One entity on its way from an aspect into a world.

mod batch;
mod overrides;
mod parts;
#[cfg(feature = "files")]
mod provenance;
mod spawn;
mod tree;
mod wired;

use std::fmt;
use std::sync::Arc;

use ecs_core::{Component, Inserter, Resources};

pub use batch::spawn_batch;
pub use overrides::Overrides;
pub use parts::Parts;
pub(crate) use spawn::spawn_many;
#[cfg(feature = "files")]
pub(crate) use tree::Tree;

use crate::aspect::Aspect;
use crate::factory::Factory;
use crate::field::{Field, Path, Pointer};
use crate::kind::Kind;
use crate::link::Targets;
use crate::origin::{Layer, Origin, Write};
use crate::slot::Slot;
use overrides::Override;
use parts::{Loose, Part};

/// An entity that is yet to be spawned: an aspect, with overrides, further aspects and loose
/// components. Start one with [`Aspect::instance`]. Describing it allocates nothing.
///
/// ```
/// # use ecs_aspects::{Aspect, field};
/// # use ecs_core::{Component, World};
/// # #[derive(Component, Clone, Default)] struct Health { max: u32 }
/// # #[derive(Component, Clone)] struct Wings;
/// # #[derive(Component)] struct Name(&'static str);
/// # let lizard = Aspect::builder("lizard").with_default::<Health>().build()?;
/// # let flying = Aspect::builder("flying").with(Wings).build()?;
/// # let mut world = World::new();
/// let dragon = lizard
///     .instance()
///     .include(&flying)
///     .with(Name("Ember"))
///     .set(field!(Health.max), 500)
///     .spawn(&mut world)?;
/// assert!(flying.is_satisfied_by(&world, dragon));
/// # Ok::<(), ecs_aspects::Error>(())
/// ```
///
/// The methods mean what they mean on an [`AspectBuilder`](crate::AspectBuilder), but values are
/// moved, so they need not be `Clone`.
#[must_use = "call `spawn` or `add_to` to give it to an entity"]
pub struct Instance<P, O = ()> {
    parts: P,
    overrides: O,
}

impl<'a> Instance<&'a Aspect> {
    #[inline]
    pub(crate) fn new(aspect: &'a Aspect) -> Self {
        Self {
            parts: aspect,
            overrides: (),
        }
    }
}

impl<P: Parts, O: Overrides> Instance<P, O> {
    /// Adds the components and children of another aspect.
    #[inline]
    pub fn include(self, aspect: &Aspect) -> Instance<impl Parts, O> {
        Instance {
            parts: (self.parts, aspect),
            overrides: self.overrides,
        }
    }

    /// Adds a component that none of the aspects has.
    #[inline]
    pub fn with<T: Component>(self, value: T) -> Instance<impl Parts, O> {
        Instance {
            parts: (self.parts, Loose::<T, true>(Some(value))),
            overrides: self.overrides,
        }
    }

    /// Like [`with`](Self::with), but `None` does nothing. As with an `Option` in a bundle, the
    /// entity's [kind](ecs_core::EntityKind) is the same either way.
    #[inline]
    pub fn maybe_with<T: Component>(self, value: Option<T>) -> Instance<impl Parts, O> {
        Instance {
            parts: (self.parts, Loose::<T, false>(value)),
            overrides: self.overrides,
        }
    }

    /// Overrides one field.
    #[inline]
    pub fn set<C: Component, V: Send + 'static>(
        self,
        field: Field<C, V>,
        value: V,
    ) -> Instance<P, impl Overrides> {
        self.maybe_set(field, Some(value))
    }

    /// Like [`set`](Self::set), but `None` does nothing.
    #[inline]
    pub fn maybe_set<C: Component, V: Send + 'static>(
        self,
        field: Field<C, V>,
        value: Option<V>,
    ) -> Instance<P, impl Overrides> {
        let Field { pointer, reach } = field;
        let run = value.map(|value| {
            move |component: &mut Option<C>, _: Option<&mut Resources>| {
                if let Some(component) = component {
                    *reach(component) = value;
                }
                Ok(())
            }
        });
        self.then(pointer, Write::value(pointer.path), run)
    }

    /// Overrides one field with what a factory makes, which can draw on a resource that the
    /// spawning system does not hold.
    pub fn set_with<C: Component, V: 'static, F: Factory<V, Shape>, Shape: 'static>(
        self,
        field: Field<C, V>,
        factory: F,
    ) -> Instance<P, impl Overrides> {
        let run = move |component: &mut Option<C>, resources: Option<&mut Resources>| {
            if let Some(component) = component {
                *(field.reach)(component) = factory.make(resources)?;
            }
            Ok(())
        };
        self.then(
            field.pointer,
            Write::factory::<F, V, Shape>(field.pointer.path),
            Some(run),
        )
    }

    /// Overrides a whole component.
    #[inline]
    pub fn replace<T: Component>(self, value: T) -> Instance<P, impl Overrides> {
        let run = move |component: &mut Option<T>, _: Option<&mut Resources>| {
            *component = Some(value);
            Ok(())
        };
        self.then(Pointer::WHOLE, Write::value(Path::WHOLE), Some(run))
    }

    /// Overrides a whole component with what a factory makes.
    pub fn replace_with<T: Component, F: Factory<T, Shape>, Shape: 'static>(
        self,
        factory: F,
    ) -> Instance<P, impl Overrides> {
        let run = move |component: &mut Option<T>, resources: Option<&mut Resources>| {
            *component = Some(factory.make(resources)?);
            Ok(())
        };
        self.then(
            Pointer::WHOLE,
            Write::factory::<F, T, Shape>(Path::WHOLE),
            Some(run),
        )
    }

    /// Which layer sets a field, or `None` if the instance lacks the component.
    pub fn origin<C: Component, V>(&self, field: Field<C, V>) -> Option<Origin<'_>> {
        self.origin_at(field.pointer)
    }

    /// The outermost layer that sets any part of a `T`, or `None` if the instance lacks it.
    pub fn origin_of<T: Component>(&self) -> Option<Origin<'_>> {
        self.origin_at(Pointer::<T>::WHOLE)
    }

    fn origin_at<C: Component>(&self, field: Pointer<C>) -> Option<Origin<'_>> {
        let kind = Kind::of::<C>();
        let Some(slot) = self.slot(kind) else {
            self.parts.find(kind)?;
            let own = self.overrides.last(&|of, write| {
                (Kind::Rust(of).id() == kind.id() && write.path.overlaps(field.path))
                    .then_some(write)
            });
            return Some(
                own.unwrap_or(Write::value(Path::WHOLE))
                    .origin(Layer::Spawn),
            );
        };
        let spot = &slot.locate(field).spot;
        let own = self.overrides.last_of(slot, &|write, located| {
            located
                .spot
                .overlaps(spot)
                .then(|| write.origin(Layer::Spawn))
        });
        own.or_else(|| slot.origin(spot))
    }

    /// The slot that its overrides of a component start from. A loose component has none.
    fn slot(&self, kind: Kind<'_>) -> Option<&Slot> {
        match self.parts.find(kind) {
            Some(Part::Aspect(aspect)) => aspect.slot(kind),
            Some(Part::Loose(_)) => None,
            None => self.aspects().find_map(|aspect| aspect.any_slot(kind)),
        }
    }

    /// Gives an entity the components of all parts. `targets` says where the links lead, if there are any.
    #[inline(always)]
    fn insert(&mut self, targets: Option<&Arc<Targets>>, entity: &mut Inserter<'_>) {
        if self.overrides.last(&|_, _| Some(())).is_some()
            && self.aspects().any(|it| !it.0.required.is_empty())
        {
            self.insert_required(entity);
        }
        self.parts.insert(&mut self.overrides, targets, entity);
    }

    /// Those that it overrides. They come first, so that the requirement is met by then.
    #[cold]
    fn insert_required(&mut self, entity: &mut Inserter<'_>) {
        let Self { parts, overrides } = self;
        for slot in parts.required() {
            if overrides.writes_to(slot) {
                O::intercept(overrides, slot, entity);
            }
        }
    }

    #[inline]
    fn then<C: Component, F>(
        mut self,
        field: Pointer<C>,
        write: Write,
        run: Option<F>,
    ) -> Instance<P, (O, Override<C, F>)>
    where
        F: FnOnce(&mut Option<C>, Option<&mut Resources>) -> ecs_core::Result,
    {
        if run.is_some() {
            self.overrides.cancel::<C>(write.path);
        }
        Instance {
            parts: self.parts,
            overrides: (self.overrides, Override::new(field, write, run)),
        }
    }
}

impl<P: Parts, O> fmt::Debug for Instance<P, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Instance")
            .field("aspect", &self.parts.first().name())
            .finish_non_exhaustive()
    }
}
