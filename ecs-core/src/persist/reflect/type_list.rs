//! Several component types in one type parameter.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::storage::Component;
use crate::util::for_tuples;

/// A component that can be cloned and serialised, or a tuple of such lists. It is what a library of
/// aspects registers, and is not for you to implement.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a component that files can set, nor a tuple of them",
    note = "derive `Component`, `Clone`, `Serialize` and `Deserialize` for it"
)]
pub trait ComponentList {
    /// Shows the visitor each type, in order.
    #[doc(hidden)]
    fn __visit(visitor: &mut impl ComponentVisitor);
}

/// Is shown the types of a [`ComponentList`].
pub trait ComponentVisitor {
    /// Takes one type.
    fn visit<T: Component + Clone + Serialize + DeserializeOwned>(&mut self);
}

impl<T: Component + Clone + Serialize + DeserializeOwned> ComponentList for T {
    fn __visit(visitor: &mut impl ComponentVisitor) {
        visitor.visit::<T>();
    }
}

macro_rules! list_tuple {
    ($($T:ident $t:ident),*) => {
        #[allow(unused_variables, reason = "the empty tuple")]
        impl<$($T: ComponentList),*> ComponentList for ($($T,)*) {
            fn __visit(visitor: &mut impl ComponentVisitor) {
                $($T::__visit(visitor);)*
            }
        }
    };
}
for_tuples!(list_tuple);
