//! States such as a menu or a pause, as systems see them.

use std::any::TypeId;
use std::borrow::Cow;
use std::fmt;

use crate::resource::{Input, Resource, Resources};
use crate::storage::{Component, Description, Untracked};

/// An enum that says which part of a game is running, such as `Menu | Playing | Paused`.
///
/// Implement it with [the derive](macro@crate::State), and give it to
/// [`World::add_state`](crate::World::add_state).
///
/// ```
/// use ecs_core::{During, State, prelude::*};
///
/// #[derive(State, Clone, Copy, Debug, PartialEq)]
/// enum Screen { Menu, Playing }
///
/// fn build_level(mut commands: Commands) {
///     commands.spawn(During::state(Screen::Playing));
/// }
///
/// let mut world = World::new();
/// world.add_state(Screen::Playing)?;
/// world.add_system(build_level.on_enter(Screen::Playing))?;
/// world.tick()?;
/// assert_eq!(world.len(), 1);
///
/// world.set_state(Screen::Menu)?;
/// world.tick()?;
/// assert_eq!((world.state(), world.len()), (Some(Screen::Menu), 0));
/// # Ok::<(), ecs_core::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a state",
    note = "add `#[derive(State, Clone, Copy)]` to an enum whose variants have no fields"
)]
pub trait State: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    const NAME: &'static str;

    /// From 1 to 64 of them.
    #[doc(hidden)]
    const VARIANTS: &'static [Self];

    #[doc(hidden)]
    const VARIANT_NAMES: &'static [&'static str];

    /// Earlier names, each with the position of its variant.
    #[doc(hidden)]
    const ALIASES: &'static [(&'static str, usize)];

    #[doc(hidden)]
    fn position(self) -> usize;
}

/// A variant of `S`. It can be compared, printed and saved, whatever `S` itself derives.
#[derive(Clone, Copy)]
pub(crate) struct Variant<S>(pub S);

impl<S: State> fmt::Debug for Variant<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(S::VARIANT_NAMES[self.0.position()])
    }
}

/// A variant of any state.
#[derive(Clone, Copy)]
pub(crate) struct AnyState {
    pub kind: TypeId,
    pub kind_name: &'static str,
    pub position: usize,
    name: &'static str,
    current: fn(&Resources) -> Option<usize>,
}

impl AnyState {
    pub fn of<S: State>(state: S) -> Self {
        Self {
            kind: TypeId::of::<S>(),
            kind_name: S::NAME,
            position: state.position(),
            name: S::VARIANT_NAMES[state.position()],
            current: |resources| resources.get::<Current<S>>()?.get().map(S::position),
        }
    }

    /// The position of the variant that the world is in.
    pub fn current(&self, resources: &Resources) -> Option<usize> {
        (self.current)(resources)
    }

    pub fn holds(&self, resources: &Resources) -> bool {
        self.current(resources) == Some(self.position)
    }
}

impl fmt::Display for AnyState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.kind_name, self.name)
    }
}

/// Saved where there are saves, and else copied.
macro_rules! lasting {
    ($($more:tt)*) => {{
        #[cfg(feature = "serde")]
        let description = Description::<Self>::default().save() $($more)*;
        #[cfg(not(feature = "serde"))]
        let description = Description::<Self>::default().copy();
        description
    }};
}

/// The resource through which a system reads the [`State`] `S`.
#[derive(Clone)]
pub struct Current<S> {
    pub(crate) now: Option<Variant<S>>,
    /// What the simulation itself has asked for.
    pub(crate) next: Option<Variant<S>>,
}

impl<S: State> Current<S> {
    /// The state. It is `None` before the first tick, and for a sub-state while its parent is elsewhere.
    pub fn get(&self) -> Option<S> {
        self.now.map(|it| it.0)
    }

    /// Whether it is this one.
    pub fn is(&self, state: S) -> bool {
        self.get().map(S::position) == Some(state.position())
    }
}

impl<S: State> fmt::Debug for Current<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Current").field(&self.now).finish()
    }
}

impl<S: State> Resource for Current<S> {
    fn name() -> Cow<'static, str> {
        format!("Current<{}>", S::NAME).into()
    }

    fn describe() -> Description<Self> {
        lasting!()
    }

    fn when_absent() -> Option<Self> {
        Some(Self {
            now: None,
            next: None,
        })
    }
}

/// A switch that was asked for from outside the simulation. As input, it is recorded and replayed.
#[derive(Clone)]
pub(crate) struct SetState<S>(pub Variant<S>);

impl<S: State> Input for SetState<S> {
    fn name() -> Cow<'static, str> {
        format!("SetState<{}>", S::NAME).into()
    }

    fn describe() -> Description<Self> {
        lasting!()
    }
}

/// The component of an entity that lives only while a [`State`] lasts. The entity is despawned, with its
/// descendants, at the first switch of `S` that does not lead to one of its states.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct During<S> {
    /// A bit for each variant.
    variants: u64,
    state: std::marker::PhantomData<S>,
}

impl<S: State> During<S> {
    /// For as long as this state lasts.
    pub fn state(state: S) -> Self {
        Self::any_of([state])
    }

    /// For as long as any of these does, as in `During::any_of([Screen::Playing, Screen::Paused])`.
    pub fn any_of(states: impl IntoIterator<Item = S>) -> Self {
        let variants = states
            .into_iter()
            .fold(0, |all, it| all | 1 << it.position());
        Self {
            variants,
            state: std::marker::PhantomData,
        }
    }

    /// Whether the entity may live in this state.
    pub fn includes(self, state: S) -> bool {
        self.variants >> state.position() & 1 != 0
    }

    pub(crate) fn variants(self) -> Vec<Variant<S>> {
        let included = S::VARIANTS.iter().filter(|&&it| self.includes(it));
        included.map(|&it| Variant(it)).collect()
    }
}

impl<S: State> fmt::Debug for During<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("During").field(&self.variants()).finish()
    }
}

impl<S: State> Component for During<S> {
    type Tracking = Untracked;

    fn name() -> Cow<'static, str> {
        format!("During<{}>", S::NAME).into()
    }

    fn describe() -> Description<Self> {
        lasting!(.save_pages().component()).in_pages(None, true)
    }
}
