//! What the derives expand to, and what `ecs-aspects` alone needs. It changes without notice, together with them.

use std::marker::PhantomData;

pub use std::borrow::Cow;
pub use std::format;

use crate::change::Outcome;
pub use crate::change::{AsTuple, IntoTuple};
pub use crate::entity::IdAudit;
pub use crate::filter::Checked;
pub use crate::links::{Hashed, Ordered};
#[cfg(feature = "serde")]
pub use crate::persist::{
    ComponentVisitor, Declared, DeclaredField, Reads, ReadsProbe, ReadsUnknown,
};
pub use crate::resource::{AsLocal, AsResource, ResourceParam, ResourceView, Unavailable};
use crate::resource::{Buffers, Element};
pub use crate::resource::{Exact, ExactProbe, IsExact, IsNotExact, all_same};
use crate::storage::AnyBox;
pub use crate::storage::{
    AuditMapped, AuditOpaque, AuditPrintable, AuditedField, ExclusiveIn, Group, IsClone, IsMapped,
    IsNotClone, IsNotMapped, TraitProbe,
};
pub use crate::storage::{CopyProbe, Description, IsCopy, IsNotCopy};
use crate::system::Behavior;
pub use crate::system::{Declaration, DeclaresEvent, Disjoint, Filter, Reacts, Split};

#[cfg(feature = "serde")]
pub trait Serde: serde::Serialize + serde::de::DeserializeOwned {}
#[cfg(feature = "serde")]
impl<T: serde::Serialize + serde::de::DeserializeOwned> Serde for T {}

#[cfg(not(feature = "serde"))]
pub trait Serde {}
#[cfg(not(feature = "serde"))]
impl<T> Serde for T {}

#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_serde {
    ($description:expr) => {
        $description
    };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __with_serde {
    ($description:expr) => {
        ::core::compile_error!(
            "`save` and `reflect` need the feature `serde` of ecs-core; add it in Cargo.toml"
        )
    };
}

/// Finds a type's `Default` if it has one: `(&probe).find()` prefers `HasDefault`, which needs one
/// reference less. A generic type needs the option `default` to be sure of it.
#[derive(Debug)]
pub struct DefaultProbe<T>(PhantomData<T>);

impl<T> DefaultProbe<T> {
    pub const NEW: Self = Self(PhantomData);
}

pub trait HasDefault {
    fn find(&self) -> Option<fn() -> AnyBox>;
}

impl<T: Default + Send + Sync + 'static> HasDefault for DefaultProbe<T> {
    fn find(&self) -> Option<fn() -> AnyBox> {
        Some(|| Box::new(T::default()))
    }
}

pub trait LacksDefault {
    fn find(&self) -> Option<fn() -> AnyBox> {
        None
    }
}

impl<T> LacksDefault for &DefaultProbe<T> {}

/// Finds out whether a system that is not generic has a `Behavior<R>`: the inherent `EXISTS` comes before
/// that of `LacksBehavior`.
#[derive(Debug)]
pub struct BehaviorProbe<S, R>(PhantomData<(S, R)>);

impl<S: Behavior<R>, R: Outcome> BehaviorProbe<S, R> {
    pub const EXISTS: bool = true;
}

pub trait LacksBehavior {
    const EXISTS: bool = false;
}

impl<S, R> LacksBehavior for BehaviorProbe<S, R> {}

// What the derive would give these types.
macro_rules! elements {
    ($($ty:ty)*) => {$(
        impl Element for $ty {
            fn name() -> Cow<'static, str> {
                Cow::Borrowed(stringify!($ty))
            }

            // Inline, so that it is compiled only where it is used.
            #[inline]
            fn describe() -> Description<Buffers<Self>> {
                #[cfg(feature = "serde")]
                let description = Description::default().save().fingerprint_elements();
                #[cfg(not(feature = "serde"))]
                let description = Description::default().copy();
                description.buffers_in_pages(true, |a, b| all_same(a, b, Self::is_same))
            }
        }
    )*};
}

elements!(bool char f32 f64 i8 i16 i32 i64 u8 u16 u32 u64);
