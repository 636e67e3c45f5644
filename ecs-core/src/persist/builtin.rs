//! The serde forms of the timer and of states. Saves hold them, so they must not change.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeSeed, EnumAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::system::{Current, During, SetState, State, Variant};
use crate::timer::Timer;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename = "Timer", default, deny_unknown_fields)]
#[serde(expecting = "a timer such as `{ seconds = 1.5 }` or `{ ticks = 90 }`")]
struct TimerFields {
    seconds: f32,
    ticks: u32,
    repeating: bool,
    elapsed: u32,
    finished: bool,
}

impl Serialize for Timer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self {
            seconds,
            ticks,
            repeating,
            elapsed,
            finished,
        } = *self;
        TimerFields {
            seconds,
            ticks,
            repeating,
            elapsed,
            finished,
        }
        .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Timer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let TimerFields {
            seconds,
            ticks,
            repeating,
            elapsed,
            finished,
        } = Deserialize::deserialize(deserializer)?;
        if seconds.is_nan() || seconds < 0.0 {
            return Err(de::Error::custom(format_args!(
                "a timer cannot last {seconds} seconds; give zero or more"
            )));
        }
        if seconds > 0.0 && ticks > 0 {
            return Err(de::Error::custom(
                "a timer has both `seconds` and `ticks`; set one of them to 0",
            ));
        }
        Ok(Self {
            seconds,
            ticks,
            repeating,
            elapsed,
            finished,
        })
    }
}

impl<T: State> Serialize for Variant<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let position = self.0.position();
        serializer.serialize_unit_variant(T::NAME, position as u32, T::VARIANT_NAMES[position])
    }
}

impl<'de, T: State> Deserialize<'de> for Variant<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_enum(T::NAME, T::VARIANT_NAMES, ReadVariant(PhantomData))
    }
}

/// Reads the enum, and the identifier inside it.
struct ReadVariant<T>(PhantomData<T>);

impl<'de, T: State> DeserializeSeed<'de> for ReadVariant<T> {
    type Value = Variant<T>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Variant<T>, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl<'de, T: State> Visitor<'de> for ReadVariant<T> {
    type Value = Variant<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a variant of `{}`", T::NAME)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<Variant<T>, A::Error> {
        let (variant, contents) = access.variant_seed(self)?;
        contents.unit_variant().map(|()| variant)
    }

    fn visit_u64<E: de::Error>(self, position: u64) -> Result<Variant<T>, E> {
        let variant = usize::try_from(position)
            .ok()
            .and_then(|at| T::VARIANTS.get(at));
        variant
            .map(|&it| Variant(it))
            .ok_or_else(|| E::invalid_value(de::Unexpected::Unsigned(position), &self))
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Variant<T>, E> {
        let aliased = || T::ALIASES.iter().find(|it| it.0 == name).map(|it| it.1);
        let position = T::VARIANT_NAMES
            .iter()
            .position(|&it| it == name)
            .or_else(aliased);
        position
            .map(|at| Variant(T::VARIANTS[at]))
            .ok_or_else(|| E::unknown_variant(name, T::VARIANT_NAMES))
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Current", bound = "T: State")]
struct CurrentFields<T> {
    now: Option<Variant<T>>,
    next: Option<Variant<T>>,
}

impl<T: State> Serialize for Current<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { now, next } = *self;
        CurrentFields { now, next }.serialize(serializer)
    }
}

impl<'de, T: State> Deserialize<'de> for Current<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        CurrentFields::deserialize(deserializer)
            .map(|CurrentFields { now, next }| Self { now, next })
    }
}

impl<T: State> Serialize for SetState<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, T: State> Deserialize<'de> for SetState<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Variant::deserialize(deserializer).map(Self)
    }
}

impl<T: State> Serialize for During<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.variants().serialize(serializer)
    }
}

impl<'de, T: State> Deserialize<'de> for During<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let variants = Vec::<Variant<T>>::deserialize(deserializer)?;
        Ok(Self::any_of(variants.into_iter().map(|it| it.0)))
    }
}
