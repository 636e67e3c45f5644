//! Systems that are put together while the game runs.
//!
//! Invariant: such a system is serial, so a borrow of its context covers every resource.

#![allow(unsafe_code, reason = "see the invariant above")]

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::filter_text::parse_filter;
use crate::change::{Journal, Transition};
use crate::entity::Entity;
use crate::error::Result;
use crate::filter::Expr;
use crate::resource::{Resource, ResourceView, Unavailable};
use crate::storage::{Description, Storage, SystemNumber};
use crate::system::{
    Body, Call, CallScope, Context, Declaration, DeclaredFilter, IntoSystem, Numbering, Pools,
    Runner, Serial, System, SystemConfig, SystemMeta,
};
use crate::util::opaque_debug;

type Callback = Box<dyn FnMut(&mut Context<'_, RuntimeSystem>) -> Result + Send>;
type EntityCallback = Box<dyn FnMut(Entity, &mut Context<'_, RuntimeSystem>) -> Result + Send>;

/// A system made of closures, whose filters are text. Mods and scripts build on it.
///
/// Its context reaches every component, by name or by type. The errors that its closures return are
/// reported. For snapshots, closures that capture anything need [`IntoSystem::stateless`].
///
/// ```
/// use ecs_core::{Component, ComponentType, FieldDefinition, FieldType, RuntimeFilter, RuntimeSystem, World};
///
/// #[derive(Component)]
/// struct Health(f64);
///
/// let mut world = World::new();
/// let poison = ComponentType::define("Poison", [FieldDefinition::new("dose", FieldType::Float, 2)])?;
/// let victim = world.spawn((Health(10.0), poison.make(())?));
///
/// let victims = RuntimeFilter::new("victims", "Health & Poison").each(|entity, cx| {
///     let dose: f64 = cx.pools.get_field(entity, "Poison", "dose")?.to()?;
///     cx.pools.fetch_mut::<&mut Health>(entity)?.0 -= dose;
///     Ok(())
/// });
/// world.add_system(RuntimeSystem::new("poisoning").filter(victims))?;
///
/// world.tick()?;
/// assert_eq!(world.get::<Health>(victim).unwrap().0, 8.0);
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[must_use = "pass it to `add_system`"]
pub struct RuntimeSystem {
    name: String,
    filters: Vec<RuntimeFilter>,
    update: Option<Callback>,
    captures: bool,
}

/// One filter of a [`RuntimeSystem`], with its callbacks.
#[must_use = "pass it to `RuntimeSystem::filter`"]
pub struct RuntimeFilter {
    name: String,
    text: String,
    each: Option<EntityCallback>,
    enter: Option<EntityCallback>,
    exit: Option<EntityCallback>,
    captures: bool,
}

opaque_debug!(RuntimeSystem);
opaque_debug!(RuntimeResources<'_>);
opaque_debug!(RuntimeFilter);

impl RuntimeSystem {
    /// A system that does nothing yet, and is known by this name.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            filters: Vec::new(),
            update: None,
            captures: false,
        }
    }

    /// Adds a filter.
    pub fn filter(mut self, filter: RuntimeFilter) -> Self {
        self.captures |= filter.captures;
        self.filters.push(filter);
        self
    }

    /// Sets what runs in each update, after the filters' [`each`](RuntimeFilter::each).
    pub fn update(
        mut self,
        update: impl FnMut(&mut Context<'_, Self>) -> Result + Send + 'static,
    ) -> Self {
        self.captures |= size_of_val(&update) != 0;
        self.update = Some(Box::new(update));
        self
    }
}

macro_rules! entity_callback {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        pub fn $name(
            mut self,
            callback: impl FnMut(Entity, &mut Context<'_, RuntimeSystem>) -> Result + Send + 'static,
        ) -> Self {
            self.captures |= size_of_val(&callback) != 0;
            Self { $name: Some(Box::new(callback)), ..self }
        }
    };
}

impl RuntimeFilter {
    /// A filter written as for [`World::find`](crate::World::find). Its types must be known to the world
    /// when the system is added.
    pub fn new(name: impl Into<String>, filter: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            text: filter.into(),
            each: None,
            enter: None,
            exit: None,
            captures: false,
        }
    }

    entity_callback! {
        /// Sets what runs for each match, in each update.
        each
    }

    entity_callback! {
        /// Sets the hook for an entity that starts to match.
        enter
    }

    entity_callback! {
        /// Sets the hook for an entity that stops matching.
        exit
    }
}

/// The `pools` of a [`RuntimeSystem`]'s context.
#[derive(Debug)]
pub struct RuntimePools<'w>(Pools<'w, RuntimeSystem>);

impl<'w> Deref for RuntimePools<'w> {
    type Target = Pools<'w, RuntimeSystem>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for RuntimePools<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

/// The `res` of a [`RuntimeSystem`]'s context: every resource.
pub struct RuntimeResources<'w>(ResourceView<'w>);

impl RuntimeResources<'_> {
    /// The `R`, if the world has one.
    pub fn get<R: Resource>(&self) -> Option<&R> {
        // SAFETY: the system runs alone, and `&self` keeps out its own writes and its `emit`.
        self.0.pointer().map(|value| unsafe { value.as_ref() })
    }

    /// The `R` for writing, if the world has one.
    pub fn get_mut<R: Resource>(&mut self) -> Option<&mut R> {
        // SAFETY: the system runs alone, and `&mut self` keeps out everything else.
        self.0.pointer().map(|mut value| unsafe { value.as_mut() })
    }
}

// SAFETY: it is serial, and its two types only lend what a borrow of the context covers.
unsafe impl System for RuntimeSystem {
    type Pools<'w> = RuntimePools<'w>;
    type Resources<'w> = RuntimeResources<'w>;
    type Mode = Serial;

    const NAME: &'static str = "RuntimeSystem";

    fn declare(_: &mut Declaration<'_, Self>) {}

    fn wrap_pools(pools: Pools<'_, Self>) -> RuntimePools<'_> {
        RuntimePools(pools)
    }

    fn borrow_resources(resources: ResourceView<'_>) -> Result<RuntimeResources<'_>, Unavailable> {
        Ok(RuntimeResources(resources))
    }
}

impl IntoSystem<RuntimeSystem> for RuntimeSystem {
    fn into_config(self) -> SystemConfig {
        let id = self.name.as_str().into();
        let texts: Vec<_> = self.filters.iter().map(|it| it.text.clone()).collect();
        let check = move |storage: &mut Storage, _: &str| {
            texts
                .iter()
                .try_for_each(|text| parse_filter(text, storage).map(drop))?;
            Ok(SystemMeta::default())
        };
        let build = |storage: &mut Storage, number, name| self.build(storage, number, name);
        SystemConfig::new(id, Box::new(check), Box::new(build))
    }
}

impl RuntimeSystem {
    fn build(
        self,
        storage: &Storage,
        numbering: Numbering,
        name: Arc<str>,
    ) -> Result<(SystemMeta, Body)> {
        let captured = || Description::<Self>::default().finish(self.name.clone().into());
        let mut meta = SystemMeta::of_closures(self.captures.then(captured));
        let (mut exprs, mut hooked) = (Vec::new(), Vec::new());
        for (position, filter) in self.filters.iter().enumerate() {
            let expr = parse_filter(&filter.text, storage)?;
            let declared =
                DeclaredFilter::new(filter.name.clone(), Vec::new(), expr.clone(), storage);
            let (enter, exit) = (filter.enter.is_some(), filter.exit.is_some());
            if enter || exit {
                meta.hooked.push(declared.with_hooks(enter, exit));
                hooked.push(position);
            }
            meta.filters.push(declared);
            exprs.push(expr);
        }
        let running = Running {
            system: self,
            exprs,
            hooked,
            journal: Journal::default(),
            number: numbering.of(&meta),
            name,
        };
        Ok((meta, Body::Derived(Some(Box::new(running)))))
    }
}

struct Running {
    system: RuntimeSystem,
    exprs: Vec<Expr>,
    /// The positions of the filters that have hooks.
    hooked: Vec<usize>,
    journal: Journal,
    number: SystemNumber,
    name: Arc<str>,
}

impl Runner for Running {
    fn call(&mut self, call: &Call<'_>, scope: CallScope<'_>) -> Result<(), Unavailable> {
        let storage = scope.shared.storage;
        let res = RuntimeSystem::borrow_resources(ResourceView::new(scope.shared.resources))?;
        let cx = &mut Context::new(scope, res, &mut self.journal, self.number, &self.name);
        let run = |callback: &mut EntityCallback, entity, cx: &mut Context<'_, RuntimeSystem>| {
            callback(entity, cx).unwrap_or_else(|error| cx.commands.fail(error));
        };
        match *call {
            Call::Update => {
                for (filter, expr) in self.system.filters.iter_mut().zip(&self.exprs) {
                    if let Some(each) = &mut filter.each {
                        (expr.hiding(!expr.names_disabled(storage), storage))
                            .entities(storage, self.number)
                            .for_each(|entity| run(each, entity, cx));
                    }
                }
                if let Some(Err(error)) = self.system.update.as_mut().map(|update| update(cx)) {
                    cx.commands.fail(error);
                }
            }
            Call::Hook(filter, transition, entity) => {
                let filter = &mut self.system.filters[self.hooked[filter]];
                let hook = match transition {
                    Transition::Enter => &mut filter.enter,
                    Transition::Exit => &mut filter.exit,
                };
                hook.iter_mut().for_each(|hook| run(hook, entity, cx));
            }
            _ => {}
        }
        Ok(())
    }
}
