//! Run conditions.

use std::fmt;
use std::ops::{BitAnd, BitOr, Not};
use std::sync::Arc;

use super::state::{AnyState, State};
use crate::change::Shared;
use crate::resource::{Resource, Unavailable};
use crate::storage::SystemNumber;

/// A condition for [`run_if`](crate::IntoSystem::run_if). Conditions combine with `!`, `&` and `|`, which
/// ask the right side only if the left does not decide.
///
/// ```
/// use ecs_core::{When, prelude::*};
///
/// #[derive(Resource, PartialEq)]
/// enum Weather { Dry, Rain }
///
/// let mut world = World::new();
/// let sprout = |mut commands: Commands| _ = commands.spawn(());
/// world.add_system(sprout.run_if(When::resource(Weather::Rain) & When::every(3)))?;
/// world.insert_resource(Weather::Rain);
/// world.update(0.1)?; // six ticks
/// assert_eq!(world.len(), 2);
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "pass it to `run_if`"]
pub struct When(pub(super) Test);

type Function = dyn Fn(&Shared<'_>, SystemNumber) -> Result<bool, Unavailable> + Send + Sync;

#[derive(Clone)]
pub(super) enum Test {
    State(AnyState),
    Every(u32),
    /// With what the schedule's report calls it.
    Function(Arc<str>, Arc<Function>),
    Not(Box<Test>),
    And(Box<[Test; 2]>),
    Or(Box<[Test; 2]>),
}

/// What a condition is asked about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    Update,
    Event,
}

impl When {
    /// While the world is in this state. `run_if` also takes the state as it is.
    pub fn state(state: impl State) -> Self {
        Self(Test::State(AnyState::of(state)))
    }

    /// In the ticks whose number is a multiple of `ticks`, for a system of [`Process`](crate::Step::Process).
    /// It holds back no events, since those of the ticks between would be lost.
    pub fn every(ticks: u32) -> Self {
        Self(Test::Every(ticks))
    }

    /// While the resource `R` equals this value. If the world has no `R`, the system is skipped and reported.
    pub fn resource<R: Resource + PartialEq>(value: R) -> Self {
        Self::reading(
            &format!("{} has the given value", R::name()),
            move |shared, _| {
                let present = shared.resources.get::<R>();
                Ok(*present.ok_or(Unavailable::Missing(R::name))? == value)
            },
        )
    }

    /// While the world has the resource `R`.
    pub fn has_resource<R: Resource>() -> Self {
        let name = format!("there is a {}", R::name());
        Self::reading(&name, |shared, _| Ok(shared.resources.contains::<R>()))
    }

    /// While a function of [read-only parameters](crate::ReadOnlyParam) returns `true`. `run_if` also takes
    /// the function as it is.
    pub fn holds<Kind>(function: impl IntoWhen<Kind>) -> Self {
        function.into_when()
    }

    pub(super) fn reading(
        name: &str,
        function: impl Fn(&Shared<'_>, SystemNumber) -> Result<bool, Unavailable>
        + Send
        + Sync
        + 'static,
    ) -> Self {
        Self(Test::Function(name.into(), Arc::new(function)))
    }
}

impl Test {
    /// `None` if it has no say on this occasion. No system's borrows may be in use.
    pub fn ask(
        &self,
        shared: &Shared<'_>,
        system: SystemNumber,
        occasion: Occasion,
    ) -> Result<Option<bool>, Unavailable> {
        let (sides, decisive) = match self {
            Self::State(state) => return Ok(Some(state.holds(shared.resources))),
            Self::Every(_) if occasion == Occasion::Event => return Ok(None),
            Self::Every(ticks) => {
                return Ok(Some(shared.time.tick.is_multiple_of((*ticks).into())));
            }
            Self::Function(_, function) => return function(shared, system).map(Some),
            Self::Not(inner) => return Ok(inner.ask(shared, system, occasion)?.map(Not::not)),
            Self::And(sides) => (sides, false),
            Self::Or(sides) => (sides, true),
        };
        let left = sides[0].ask(shared, system, occasion)?;
        if left == Some(decisive) {
            return Ok(left);
        }
        let right = sides[1].ask(shared, system, occasion)?;
        Ok(right.filter(|&right| right == decisive || left.is_some()))
    }

    /// The first answer that `look` has for a test that is not made of others.
    pub fn find<T>(&self, look: &impl Fn(&Self) -> Option<T>) -> Option<T> {
        match self {
            Self::Not(inner) => inner.find(look),
            Self::And(sides) | Self::Or(sides) => sides.iter().find_map(|side| side.find(look)),
            plain => look(plain),
        }
    }

    /// Whether a system could change the answer in the middle of a step.
    pub fn reads_data(&self) -> bool {
        self.find(&|it| matches!(it, Self::Function(..)).then_some(()))
            .is_some()
    }
}

impl Not for When {
    type Output = Self;

    fn not(self) -> Self {
        Self(Test::Not(Box::new(self.0)))
    }
}

impl BitAnd for When {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(Test::And(Box::new([self.0, other.0])))
    }
}

impl BitOr for When {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(Test::Or(Box::new([self.0, other.0])))
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::State(state) => write!(f, "in {state}"),
            Self::Every(ticks) => write!(f, "the tick is a multiple of {ticks}"),
            Self::Function(name, _) => f.write_str(name),
            Self::Not(inner) => write!(f, "not {inner}"),
            Self::And(sides) => write!(f, "({} and {})", sides[0], sides[1]),
            Self::Or(sides) => write!(f, "({} or {})", sides[0], sides[1]),
        }
    }
}

impl fmt::Debug for When {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "When({})", self.0)
    }
}

/// What `run_if` takes: a [`When`], a [`State`], or a function of
/// [read-only parameters](crate::ReadOnlyParam) that returns a `bool`. `Kind` only tells these apart, and is
/// always inferred.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a run condition",
    note = "give a `When`, a state, or a function that returns a `bool` and only reads, such as \
            `|score: &Score| score.0 > 10`",
    note = "a closure cannot change what it captures, since no snapshot would hold that"
)]
pub trait IntoWhen<Kind> {
    /// The condition.
    fn into_when(self) -> When;
}

impl IntoWhen<When> for When {
    fn into_when(self) -> When {
        self
    }
}

impl<S: State> IntoWhen<()> for S {
    fn into_when(self) -> When {
        When::state(self)
    }
}
