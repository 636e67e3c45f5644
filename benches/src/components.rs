//! The component types, which every contender shares.

use serde::{Deserialize, Serialize};

/// A component in every library at once.
#[cfg(feature = "peers")]
pub trait Portable:
    ecs_core::Component<Tracking = ecs_core::Untracked>
    + bevy_ecs::component::Component
    + shipyard::Component<Tracking = shipyard::track::Untracked>
    + specs::Component<Storage: Default>
{
}

/// A component in every library at once.
#[cfg(not(feature = "peers"))]
pub trait Portable: ecs_core::Component<Tracking = ecs_core::Untracked> {}

/// A component that is nothing but floats.
pub trait Value: Portable + Copy {
    /// A value that differs from seed to seed, and is cheap to make.
    fn new(seed: u32) -> Self;

    fn floats(&self) -> &[f32];

    /// A hash to be summed over entities, so that their order does not matter.
    fn digest(&self) -> u64 {
        let bits = self.floats().iter().map(|float| float.to_bits().into());
        bits.fold(1, mix)
    }
}

/// Adds a word to a hash.
pub fn mix(hash: u64, word: u64) -> u64 {
    let product = (hash ^ word)
        .wrapping_add(1)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    product ^ product >> 29
}

/// The digest of a set of values, in any order.
pub fn digest<'a, T: Value>(values: impl IntoIterator<Item = &'a T>) -> u64 {
    values.into_iter().map(T::digest).fold(0, u64::wrapping_add)
}

macro_rules! portable {
    ($name:ident $(<$N:ident>)?, $storage:ident) => {
        impl$(<const $N: usize>)? Portable for $name$(<$N>)? {}

        #[cfg(feature = "peers")]
        impl$(<const $N: usize>)? bevy_ecs::component::Component for $name$(<$N>)? {
            const STORAGE_TYPE: bevy_ecs::component::StorageType =
                bevy_ecs::component::StorageType::Table;
            type Mutability = bevy_ecs::component::Mutable;
        }

        #[cfg(feature = "peers")]
        impl$(<const $N: usize>)? shipyard::Component for $name$(<$N>)? {
            type Tracking = shipyard::track::Untracked;
        }

        #[cfg(feature = "peers")]
        impl$(<const $N: usize>)? specs::Component for $name$(<$N>)? {
            type Storage = specs::$storage<Self>;
        }
    };
}

macro_rules! values {
    ($($name:ident $(<$N:ident>)?: $floats:literal,)*) => {$(
        #[derive(Clone, Copy, Debug, ecs_core::Component, Serialize, Deserialize)]
        #[component(save)]
        pub struct $name$(<const $N: usize>)?(pub [f32; $floats]);

        portable!($name $(<$N>)?, VecStorage);

        impl$(<const $N: usize>)? Value for $name$(<$N>)? {
            #[inline(always)]
            fn new(seed: u32) -> Self {
                let first = (seed % 4096) as f32 / 1024.0;
                Self(std::array::from_fn(|lane| first + (lane + 1) as f32 / 8.0))
            }

            fn floats(&self) -> &[f32] {
                &self.0
            }
        }
    )*};
}

macro_rules! tags {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, Default, ecs_core::Component, Serialize, Deserialize)]
        #[component(save)]
        pub struct $name;

        portable!($name, NullStorage);

        impl Value for $name {
            fn new(_: u32) -> Self {
                Self
            }

            fn floats(&self) -> &[f32] {
                &[]
            }
        }
    )*};
}

values! {
    Matrix: 16,
    Position: 3,
    Rotation: 3,
    Velocity: 3,
    Acceleration: 3,
    Sprite: 8,
    Collider: 4,
    Team: 1,
    Health: 1,
    Regen: 1,
    Brain: 4,
    Scalar<N>: 1,
    Ballast<N>: 10,
}

tags!(Frozen, Stunned);

pub type A = Scalar<100>;
pub type B = Scalar<101>;
pub type C = Scalar<102>;
pub type D = Scalar<103>;
pub type E = Scalar<104>;

pub type Body = (Matrix, Position, Rotation, Velocity);

#[inline(always)]
pub fn body(seed: u32) -> Body {
    (
        Value::new(seed),
        Value::new(seed + 1),
        Value::new(seed + 2),
        Value::new(seed + 3),
    )
}
