//! Groups of components that exclude each other.

use super::component::{Component, RuleVisitor};
use crate::util::for_tuples;

/// The derive implements it for a component that says `exclusive = Group`.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is in the group `{Group}`, and does not say so",
    note = "give each component of the group `#[component(exclusive = ...)]`, so that adding any takes the others away"
)]
pub trait ExclusiveIn<Group>: Component {}

/// Components of which an entity has at most one.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a group of components",
    note = "a group is a tuple of up to 16, as in `type Activity = (Idle, Walking);`"
)]
pub trait Group {
    fn exclude_each(rules: &mut impl RuleVisitor);
}

macro_rules! group {
    ($($T:ident $t:ident),*) => {
        impl<$($T: ExclusiveIn<Self>),*> Group for ($($T,)*) {
            fn exclude_each(_rules: &mut impl RuleVisitor) {
                $(_rules.exclude::<$T>();)*
            }
        }
    };
}
for_tuples!(group);
