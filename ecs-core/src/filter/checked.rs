//! A condition that the derive puts together term by term, so that rustc blames the one term that is wrong.

use std::marker::PhantomData;

use super::condition::{Condition, Not, Or, Structural};
use super::expr::Expr;
use crate::storage::Storage;
use crate::util::{Invariant, Sealed, for_tuples, opaque_debug};

/// What the condition `C` matches.
pub struct Checked<C>(Expr, Invariant<C>);

opaque_debug!(Checked<C> where [C]);

#[doc(hidden)]
impl Checked<()> {
    pub fn term<C: Condition>(storage: &mut Storage) -> Checked<C> {
        Checked(C::expr(storage), PhantomData)
    }

    pub fn structural_term<C: Structural>(storage: &mut Storage) -> Checked<C> {
        Self::term(storage)
    }

    pub fn none<C>(term: Checked<C>) -> Checked<Not<C>> {
        Checked(Expr::Not(Box::new(term.0)), PhantomData)
    }

    pub fn all<T: CheckedTerms>(terms: T) -> Checked<T::Terms> {
        Checked(Expr::all(terms.into_exprs()), PhantomData)
    }

    pub fn any<T: CheckedTerms>(terms: T) -> Checked<Or<T::Terms>> {
        Checked(Expr::Any(terms.into_exprs()), PhantomData)
    }
}

impl<C> Checked<C> {
    pub(crate) fn into_expr(self) -> Expr {
        self.0
    }
}

/// A tuple of [`Checked`].
pub trait CheckedTerms: Sealed<Expr> {
    type Terms;

    fn into_exprs(self) -> Vec<Expr>;
}

macro_rules! checked_terms {
    ($($C:ident $c:ident),*) => {
        impl<$($C),*> Sealed<Expr> for ($(Checked<$C>,)*) {}

        impl<$($C),*> CheckedTerms for ($(Checked<$C>,)*) {
            type Terms = ($($C,)*);

            fn into_exprs(self) -> Vec<Expr> {
                let ($($c,)*) = self;
                vec![$($c.0),*]
            }
        }
    };
}
for_tuples!(checked_terms);
