//! A derived system behind a `dyn`.

use std::any::Any;
use std::sync::Arc;

use super::context::Context;
use super::declaration::Missing;
use super::env::Env;
use super::{Behavior, System};
use crate::entity::Entity;
use crate::storage::Serial;
use crate::world::hooks::{Hook, Transition};

pub type HookFn<S> = fn(&mut S, Entity, &mut Context<'_, S>);
type ListenerFn<S> = fn(&mut S, &dyn Any, &mut Context<'_, S>);

#[derive(Clone, Copy)]
pub(crate) enum Call<'a> {
    Init,
    BeforeUpdate,
    Update,
    Enabled,
    Disabled,
    Hook {
        filter: usize,
        transition: Transition,
        entity: Entity,
    },
    Event {
        listener: usize,
        event: &'a dyn Any,
    },
}

/// The callbacks that attributes name, in the order declared.
pub(super) struct Callbacks<S: System> {
    /// Enter and exit.
    pub hooks: Vec<(HookFn<S>, HookFn<S>)>,
    pub listeners: Vec<ListenerFn<S>>,
}

impl<S: System> Default for Callbacks<S> {
    fn default() -> Self {
        Self {
            hooks: Vec::new(),
            listeners: Vec::new(),
        }
    }
}

pub(crate) trait Runner: Send {
    fn call(&mut self, call: &Call<'_>, env: &mut Env<'_>) -> Result<(), Missing>;
    fn order_hooks(&self, entity: Entity, transition: Transition, hooks: &mut [Hook]);
    fn value(&self) -> &dyn Any;
    fn value_mut(&mut self) -> &mut dyn Any;
}

pub(super) struct Derived<S: System> {
    pub system: S,
    pub callbacks: Callbacks<S>,
    pub serial: Serial,
    pub name: Arc<str>,
}

impl<S: Behavior + Send> Runner for Derived<S> {
    fn call(&mut self, call: &Call<'_>, env: &mut Env<'_>) -> Result<(), Missing> {
        let Self {
            system,
            callbacks,
            serial,
            name,
        } = self;
        let cx = &mut Context::new(env, *serial, name)?;
        match *call {
            Call::Init => system.init(cx),
            Call::BeforeUpdate => system.before_update(cx),
            Call::Update => system.update(cx),
            Call::Enabled => system.on_enabled(cx),
            Call::Disabled => system.on_disabled(cx),
            Call::Hook {
                filter,
                transition,
                entity,
            } => match transition {
                Transition::Enter => callbacks.hooks[filter].0(system, entity, cx),
                Transition::Exit => callbacks.hooks[filter].1(system, entity, cx),
            },
            Call::Event { listener, event } => callbacks.listeners[listener](system, event, cx),
        }
        Ok(())
    }

    fn order_hooks(&self, entity: Entity, transition: Transition, hooks: &mut [Hook]) {
        self.system.order_hooks(entity, transition, hooks);
    }

    fn value(&self) -> &dyn Any {
        &self.system
    }

    fn value_mut(&mut self) -> &mut dyn Any {
        &mut self.system
    }
}
