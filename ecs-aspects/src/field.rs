//! Typed names for the fields of components.

use std::fmt;
use std::ops::Range;

use ecs_core::Component;

/// Names a field of a component, as a [`Field`].
///
/// ```
/// # use ecs_aspects::{Field, field};
/// # use ecs_core::Component;
/// # struct Vec2 { x: f32 }
/// # #[derive(Component)] struct Health { max: u32 }
/// # #[derive(Component)] struct Velocity(Vec2);
/// # #[derive(Component)] struct Timer<T> { left: T }
/// # #[derive(Component)] struct Bag<const N: usize> { items: [u8; N] }
/// const MAX: Field<Health, u32> = field!(Health.max);
/// field!(Velocity.0.x);   // nested and tuple fields
/// field!(Timer<f32>.left);
/// field!(<Bag<4>>.items); // any other type goes between `<` and `>`
/// ```
///
/// The field must exist, and must be visible where the macro is used:
///
/// ```compile_fail,E0609
/// # use ecs_aspects::field;
/// # #[derive(ecs_core::Component)] struct Health { max: u32 }
/// field!(Health.maximum);
/// ```
///
/// A value must have the field's type, in an aspect and in a spawn, and so must what a factory
/// makes. These compile:
///
/// ```
/// # use ecs_aspects::{Aspect, field};
/// # #[derive(ecs_core::Component)] struct Health { max: u32 }
/// # fn check(orc: Aspect) {
/// orc.extend("chief").set(field!(Health.max), 20);
/// orc.instance().set(field!(Health.max), 20);
/// orc.extend("chief").set_with(field!(Health.max), || 20);
/// # }
/// ```
///
/// And none of these does:
///
/// ```compile_fail,E0308
/// # use ecs_aspects::{Aspect, field};
/// # #[derive(ecs_core::Component)] struct Health { max: u32 }
/// # fn check(orc: Aspect) {
/// orc.extend("chief").set(field!(Health.max), 2.5);
/// # }
/// ```
///
/// ```compile_fail,E0308
/// # use ecs_aspects::{Aspect, field};
/// # #[derive(ecs_core::Component)] struct Health { max: u32 }
/// # fn check(orc: Aspect) {
/// orc.instance().set(field!(Health.max), "many");
/// # }
/// ```
///
/// ```compile_fail,E0277
/// # use ecs_aspects::{Aspect, field};
/// # #[derive(ecs_core::Component)] struct Health { max: u32 }
/// # fn check(orc: Aspect) {
/// orc.extend("chief").set_with(field!(Health.max), || 2.5);
/// # }
/// ```
#[macro_export]
macro_rules! field {
    (<$component:ty> . $first:tt $(. $rest:tt)*) => {
        $crate::Field::<$component, _>::__new(
            ::core::concat!(::core::stringify!($first) $(, ".", ::core::stringify!($rest))*),
            |component| &mut component.$first $(.$rest)*,
            |component| $crate::Field::<$component, _>::__addresses(&mut component.$first $(.$rest)*),
        )
    };
    ($($segment:ident)::+ $(<$($argument:ty),+>)? $(. $field:tt)+) => {
        $crate::field!(<$($segment)::+ $(<$($argument),+>)?> $(. $field)+)
    };
    ($($other:tt)*) => {
        ::core::compile_error!(
            "expected a component and its field, as in `field!(Health.max)`; to set a whole \
             component, call `replace`"
        )
    };
}

/// A field of type `V` in the component `C`, at any depth. Make one with [`field!`].
pub struct Field<C, V> {
    pub(crate) pointer: Pointer<C>,
    pub(crate) reach: fn(&mut C) -> &mut V,
}

impl<C: Component, V> Field<C, V> {
    #[doc(hidden)]
    #[inline]
    pub const fn __new(
        path: &'static str,
        reach: fn(&mut C) -> &mut V,
        addresses: Addresses<C>,
    ) -> Self {
        let (path, addresses) = (Path(path), Some(addresses));
        let pointer = Pointer { path, addresses };
        Self { pointer, reach }
    }

    #[doc(hidden)]
    pub fn __addresses(field: &mut V) -> Range<usize> {
        let start = std::ptr::from_mut(field).addr();
        start..start + size_of::<V>()
    }

    /// The names that lead from the component to the field: `0` and `x` for `Velocity.0.x`.
    pub fn path(self) -> impl Iterator<Item = &'static str> {
        self.pointer
            .path
            .0
            .split('.')
            .map(|name| name.trim_start_matches("r#"))
    }
}

impl<C, V> Clone for Field<C, V> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C, V> Copy for Field<C, V> {}

impl<C: Component, V> fmt::Debug for Field<C, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&C::name())?;
        self.path().try_for_each(|name| write!(f, ".{name}"))
    }
}

pub type Addresses<C> = fn(&mut C) -> Range<usize>;

/// A field without its type, or the whole component.
#[derive(Debug)]
pub struct Pointer<C> {
    pub path: Path<'static>,
    /// Where the field of this value lies in memory. The whole has none.
    pub addresses: Option<Addresses<C>>,
}

impl<C> Pointer<C> {
    pub const WHOLE: Self = Self {
        path: Path::WHOLE,
        addresses: None,
    };
}

impl<C> Clone for Pointer<C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C> Copy for Pointer<C> {}

/// A part of a component as a message names it, such as `Body.size`.
pub(crate) fn shown(component: &str, path: &str) -> String {
    let whole = format!("{component}.{path}");
    whole.trim_end_matches(".*").trim_end_matches('.').into()
}

/// A place in a component: field names joined by dots.
#[derive(Clone, Copy, Debug)]
pub struct Path<'a>(pub &'a str);

impl Path<'_> {
    pub const WHOLE: Self = Self("");

    /// Whether a write here replaces all of `other`.
    #[inline]
    pub fn covers(self, other: Path<'_>) -> bool {
        self.0.is_empty()
            || (other.0.strip_prefix(self.0))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    }

    pub fn overlaps(self, other: Path<'_>) -> bool {
        self.covers(other) || other.covers(self)
    }
}
