use std::any::TypeId;
use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::DerefMut;

use super::changes::{Mark, Mut};
use super::type_info::Description;
use crate::entity::EntityKind;
use crate::type_table::TypeMap;
use crate::util::Sealed;

/// Data that an entity can have, at most one value of each type.
///
/// Implement it with [the derive](macro@crate::Component).
///
/// ```
/// use ecs_core::Component;
///
/// #[derive(Component)]
/// #[component(name = "game.Health")]
/// struct Health(u32);
///
/// assert_eq!(Health::name(), "game.Health");
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component",
    note = "add `#[derive(Component)]` to its definition",
    note = "`Key`, `ChildOf` and tuples are bundles, which only `spawn` and `insert` take; see also `set_key` and `set_parent`"
)]
pub trait Component: Send + Sync + Sized + 'static {
    /// [`Tracked`] if filters may ask which values changed, or else [`Untracked`].
    type Tracking: Tracking;

    /// The name by which errors and files know the type. Moving the type does not change it.
    fn name() -> Cow<'static, str>;

    #[doc(hidden)]
    fn describe() -> Description<Self> {
        Description::default()
    }

    /// The name, if it is a literal.
    #[doc(hidden)]
    const __NAME: Option<&'static str> = None;

    #[doc(hidden)]
    const __IS_INDEXED: bool = false;

    #[doc(hidden)]
    const __IS_DISABLED: bool = false;

    /// Whether it requires or excludes others.
    #[doc(hidden)]
    const __HAS_RULES: bool = false;

    #[doc(hidden)]
    fn __visit_rules(_: &mut impl RuleVisitor) {}
}

/// Is shown what a component `requires`, and the group in which it is `exclusive`. It is for code that must
/// know what an insertion will bring, such as a library of templates.
pub trait RuleVisitor: Sized {
    /// The component requires an `R`. `make` gives the value for an entity that has none.
    fn require<R: Component>(&mut self, make: fn() -> R);

    /// `X` is in the component's group. So is the component itself.
    fn exclude<X: Component>(&mut self);

    /// Goes through the rules of `T`: its group, and then its own requirements, in the order written.
    #[inline]
    fn visit<T: Component>(&mut self) {
        T::__visit_rules(self);
    }
}

impl EntityKind {
    /// What a `T` adds to the kind of its entity. A tag adds nothing.
    #[inline(always)]
    pub fn of<T: Component>() -> Self {
        let literal = const {
            match T::__NAME {
                Some(name) => Some(Self::of_component(name, size_of::<T>())),
                None => None,
            }
        };
        literal.unwrap_or_else(|| {
            remembered(TypeId::of::<T>(), || {
                Self::of_component(&T::name(), size_of::<T>())
            })
        })
    }
}

/// Putting a generic type's name together would cost more than the spawn that asks for its kind.
fn remembered(key: TypeId, compute: fn() -> EntityKind) -> EntityKind {
    thread_local!(static KNOWN: RefCell<TypeMap<EntityKind>> = RefCell::default());
    let known = KNOWN.try_with(|known| known.borrow().get(key).copied());
    known.ok().flatten().unwrap_or_else(|| {
        let kind = compute();
        _ = KNOWN.try_with(|known| known.borrow_mut().position_or_insert(key, || kind));
        kind
    })
}

/// What mutable access to a `T` yields: `&mut T`, or a [`Mut`] if `T` is tracked.
pub type ComponentMut<'w, T> = <<T as Component>::Tracking as Tracking>::Mut<'w, T>;

/// Whether a component takes part in change detection.
pub trait Tracking: Sealed<Tracked> + 'static {
    /// What mutable access to a `T` yields.
    type Mut<'w, T: 'w>: DerefMut<Target = T>;

    #[doc(hidden)]
    const TRACKED: bool;

    #[doc(hidden)]
    fn guard<'w, T>(value: &'w mut T, mark: Mark<'w>) -> Self::Mut<'w, T>;
}

/// The [`Tracking`] of an ordinary component.
#[derive(Debug)]
pub enum Untracked {}

/// The [`Tracking`] of a component with `#[component(track)]`.
#[derive(Debug)]
pub enum Tracked {}

impl Sealed<Tracked> for Untracked {}
impl Sealed<Tracked> for Tracked {}

impl Tracking for Untracked {
    type Mut<'w, T: 'w> = &'w mut T;

    const TRACKED: bool = false;

    #[inline(always)]
    fn guard<'w, T>(value: &'w mut T, _: Mark<'w>) -> &'w mut T {
        value
    }
}

impl Tracking for Tracked {
    type Mut<'w, T: 'w> = Mut<'w, T>;

    const TRACKED: bool = true;

    #[inline(always)]
    fn guard<'w, T>(value: &'w mut T, mark: Mark<'w>) -> Mut<'w, T> {
        Mut::new(value, mark)
    }
}

/// A type that can fill a `{T}` in a name such as `#[component(name = "Timer<{T}>")]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no stable name to put into the name of a generic type",
    note = "implement `StableName` for it, or derive `Component`"
)]
pub trait StableName {
    /// A name that stays the same in every build.
    fn stable_name() -> Cow<'static, str>;
}

impl<T: Component> StableName for T {
    fn stable_name() -> Cow<'static, str> {
        T::name()
    }
}

macro_rules! named_as_written {
    ($($ty:ty)*) => {$(
        impl StableName for $ty {
            fn stable_name() -> Cow<'static, str> {
                Cow::Borrowed(stringify!($ty))
            }
        }
    )*};
}
named_as_written!(bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize String);
