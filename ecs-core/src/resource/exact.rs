//! Comparing elements bit for bit, which `PartialEq` does not promise.

use std::marker::PhantomData;

/// A type whose values cannot be told apart if `is_same` holds.
#[doc(hidden)]
pub trait Exact {
    fn is_same(&self, other: &Self) -> bool;
}

macro_rules! exact {
    ($($ty:ty),*; |$it:ident| $bits:expr) => {$(
        impl Exact for $ty {
            #[inline(always)]
            fn is_same(&self, other: &Self) -> bool {
                let bits = |$it: Self| $bits;
                bits(*self) == bits(*other)
            }
        }
    )*};
}
exact!(bool, char, i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize; |it| it);
exact!(crate::entity::Entity; |it| it);
exact!(f32, f64; |it| it.to_bits());

impl<T: Exact, const N: usize> Exact for [T; N] {
    #[inline(always)]
    fn is_same(&self, other: &Self) -> bool {
        all_same(self, other, T::is_same)
    }
}

impl<T: Exact> Exact for Option<T> {
    #[inline(always)]
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Some(this), Some(other)) => this.is_same(other),
            _ => self.is_none() && other.is_none(),
        }
    }
}

/// With no early exit, the loop is vectorised.
#[inline(always)]
pub fn all_same<T>(first: &[T], second: &[T], is_same: impl Fn(&T, &T) -> bool) -> bool {
    (first.iter().zip(second)).fold(true, |all, (a, b)| all & is_same(a, b))
}

/// Compares a field if its type is `Exact`, and otherwise says that it differs. `(&probe).same(..)` prefers
/// `IsExact`, which needs one reference less.
#[derive(Debug)]
#[doc(hidden)]
pub struct ExactProbe<T>(PhantomData<T>);

impl<T> ExactProbe<T> {
    pub fn of(_: &T) -> Self {
        Self(PhantomData)
    }
}

#[doc(hidden)]
pub trait IsExact<T> {
    fn same(&self, first: &T, second: &T) -> bool;
}

impl<T: Exact> IsExact<T> for ExactProbe<T> {
    #[inline(always)]
    fn same(&self, first: &T, second: &T) -> bool {
        first.is_same(second)
    }
}

#[doc(hidden)]
pub trait IsNotExact<T> {
    fn same(&self, _: &T, _: &T) -> bool {
        false
    }
}

impl<T> IsNotExact<T> for &ExactProbe<T> {}
