//! All the components of one entity.

use crate::components::Value;
use crate::contenders::Library;

/// A tuple of components, which any library can put together.
pub trait Parts: ecs_core::Bundle {
    /// Spawns the first, and inserts the others.
    fn assemble<L: Library>(self, world: &mut L) -> L::Id;
}

macro_rules! parts {
    ($($T:ident $field:tt),*) => {
        impl<First: Value, $($T: Value),*> Parts for (First, $($T),*) {
            fn assemble<L: Library>(self, world: &mut L) -> L::Id {
                let id = world.spawn(self.0);
                $(world.insert(id, self.$field);)*
                id
            }
        }
    };
}

parts!(A 1);
parts!(A 1, B 2);
parts!(A 1, B 2, C 3);
parts!(A 1, B 2, C 3, D 4, E 5, F 6, G 7, H 8);
