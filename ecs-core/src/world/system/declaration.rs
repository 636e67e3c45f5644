//! What the derive tells the world about a system, and the checks that make trusting it sound.

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::marker::PhantomData;

use super::context::Context;
use super::pools::Filter;
use super::runner::{Callbacks, HookFn};
use super::{Listen, System};
use crate::entity::Entity;
use crate::error::{Error, Result};
use crate::filter::{Access, Condition, Expr, Fetch, Structural, accesses, check_aliasing};
use crate::storage::Storage;
use crate::storage::bits::Bits;
use crate::time::Step;
use crate::util::{Sealed, opaque_debug};
use crate::world::hooks::HookedFilter;
use crate::world::resources::{Brand, Res, ResMut, Resource, Resources};

pub(crate) const DEFAULT_ORDER: i32 = 50;

/// The part of a declaration that does not depend on the system's type.
pub(crate) struct Outline {
    pub step: Step,
    pub order: i32,
    pub filters: Vec<DeclaredFilter>,
    pub hooked: Vec<HookedFilter>,
    pub resources: Vec<(&'static str, Access)>,
    pub providers: Vec<fn(&mut Resources)>,
    pub events: Vec<TypeId>,
}

impl Default for Outline {
    fn default() -> Self {
        Self {
            step: Step::default(),
            order: DEFAULT_ORDER,
            filters: Vec::new(),
            hooked: Vec::new(),
            resources: Vec::new(),
            providers: Vec::new(),
            events: Vec::new(),
        }
    }
}

pub(crate) struct DeclaredFilter {
    pub name: &'static str,
    pub accesses: Vec<Access>,
    pub expr: Expr,
}

impl DeclaredFilter {
    /// A component through which both could reach one value, with at least one writing it.
    pub fn overlap(&self, other: &Self) -> Option<&Access> {
        let clashes = |access: &&Access| {
            other
                .accesses
                .iter()
                .any(|other| access.clashes_with(other))
        };
        self.accesses
            .iter()
            .find(clashes)
            .filter(|_| !self.expr.excludes(&other.expr))
    }
}

/// Collects what `S` declares. The first mistake is kept.
#[doc(hidden)]
pub struct Declaration<'a, S: System> {
    system: &'a str,
    storage: &'a mut Storage,
    outline: Outline,
    callbacks: Callbacks<S>,
    outcome: Result,
}

opaque_debug!(Declaration<'_, S> where [S: System]);

#[doc(hidden)]
impl<'a, S: System> Declaration<'a, S> {
    pub(super) fn check(
        system: &'a str,
        storage: &'a mut Storage,
    ) -> Result<(Outline, Callbacks<S>)> {
        let (outline, callbacks) = (Outline::default(), Callbacks::default());
        let mut declaration = Self {
            system,
            storage,
            outline,
            callbacks,
            outcome: Ok(()),
        };
        S::declare(&mut declaration);
        declaration
            .outcome
            .map(|()| (declaration.outline, declaration.callbacks))
    }

    fn refuse(&mut self, error: Error) {
        if self.outcome.is_ok() {
            self.outcome = Err(error);
        }
    }

    pub fn step(&mut self, step: Step) {
        self.outline.step = step;
    }

    pub fn order(&mut self, order: i32) {
        self.outline.order = order;
    }

    pub fn filter<Name, Q: Fetch, C: Condition, const WRITES: bool>(
        &mut self,
        _: Filter<S, Name, Q, C, WRITES>,
        name: &'static str,
    ) {
        let place = || format!("the filter `{name}` of system `{}`", self.system);
        if let Err(error) = check_aliasing::<Q>(place) {
            self.refuse(error);
        }
        let expr = Expr::all(vec![Q::expr(self.storage), C::expr(self.storage)]);
        self.outline.filters.push(DeclaredFilter {
            name,
            accesses: accesses::<Q>(),
            expr,
        });
    }

    /// Gives hooks to the filter that was declared last, whose condition is `C`.
    pub fn hooks<C: Structural>(&mut self, enter: Option<HookFn<S>>, exit: Option<HookFn<S>>) {
        let Some(DeclaredFilter { name, expr, .. }) = self.outline.filters.last() else {
            return;
        };
        self.outline.hooked.push(HookedFilter {
            name,
            expr: expr.clone(),
            has_enter: enter.is_some(),
            has_exit: exit.is_some(),
            members: Bits::default(),
        });
        let nothing: HookFn<S> = |_, _: Entity, _| {};
        self.callbacks
            .hooks
            .push((enter.unwrap_or(nothing), exit.unwrap_or(nothing)));
    }

    /// Proves by `TypeId` what the derive concluded from how two filters are spelled.
    pub fn disjoint(&mut self, first: usize, second: usize) {
        let (first, second) = (&self.outline.filters[first], &self.outline.filters[second]);
        if let Some(access) = first.overlap(second) {
            self.refuse(Error::OverlappingFilters {
                system: self.system.into(),
                component: (access.name)().into(),
                filters: [first.name, second.name],
            });
        }
    }

    /// The function only names the field's type, so that the derive cannot misstate it.
    pub fn resource<'w, L: Loan<'w>>(
        &mut self,
        field: &'static str,
        _: for<'r> fn(&'r S::Resources<'w>) -> &'r L,
    ) {
        let access = L::access();
        let earlier = self
            .outline
            .resources
            .iter()
            .find(|(_, other)| access.clashes_with(other));
        if let Some(&(earlier, _)) = earlier {
            self.refuse(Error::AliasedResource {
                system: self.system.into(),
                resource: (access.name)().into(),
                fields: [earlier, field],
            });
        }
        self.outline.resources.push((field, access));
        self.outline.providers.push(L::provide);
    }

    pub fn listen<E: Any + Send + Sync>(&mut self)
    where
        S: Listen<E>,
    {
        if self.outline.events.contains(&TypeId::of::<E>()) {
            return;
        }
        self.outline.events.push(TypeId::of::<E>());
        self.callbacks.listeners.push(
            |system: &mut S, event: &dyn Any, cx: &mut Context<'_, S>| {
                if let Some(event) = event.downcast_ref::<E>() {
                    system.on(event, cx);
                }
            },
        );
    }
}

/// Names a resource that a system needs and the world lacks.
#[derive(Debug)]
pub struct Missing(pub(super) fn() -> Cow<'static, str>);

/// Fills the fields of [`Context::res`].
#[derive(Clone, Copy, Debug)]
pub struct Lender<'w>(&'w Resources, Brand<'w>);

impl<'w> Lender<'w> {
    #[inline(always)]
    pub(super) fn new(resources: &'w Resources) -> Self {
        Self(resources, PhantomData)
    }
}

/// The type of a field of [`Context::res`].
#[doc(hidden)]
pub trait Loan<'w>: Sealed<Missing> + Sized {
    fn access() -> Access;

    fn provide(_: &mut Resources) {}

    /// # Safety
    /// The result goes straight into a declared field of the running system's resources.
    unsafe fn borrow(lender: Lender<'w>) -> Result<Self, Missing>;
}

macro_rules! loan {
    ($Name:ident, writes: $writes:literal) => {
        impl<R> Sealed<Missing> for $Name<'_, R> {}

        impl<'w, R: Resource> Loan<'w> for $Name<'w, R> {
            fn access() -> Access {
                Access::new::<R>(R::name, $writes)
            }

            fn provide(resources: &mut Resources) {
                resources.provide::<R>();
            }

            #[inline(always)]
            unsafe fn borrow(lender: Lender<'w>) -> Result<Self, Missing> {
                let value = lender.0.pointer().ok_or(Missing(R::name))?;
                // SAFETY: the declared fields do not clash, and no other system can run while this
                // one's context is borrowed.
                Ok(unsafe { Self::new(value) })
            }
        }
    };
}
loan!(Res, writes: false);
loan!(ResMut, writes: true);

impl<L> Sealed<Missing> for Option<L> {}

impl<'w, L: Loan<'w>> Loan<'w> for Option<L> {
    fn access() -> Access {
        L::access()
    }

    #[inline(always)]
    unsafe fn borrow(lender: Lender<'w>) -> Result<Self, Missing> {
        // SAFETY: the caller's promise.
        Ok(unsafe { L::borrow(lender) }.ok())
    }
}
