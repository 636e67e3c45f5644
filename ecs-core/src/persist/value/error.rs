//! Why a value does not fit its type, and where in it.

use std::fmt::{self, Display};

use serde::{de, ser};

use super::tree::{MAX_DEPTH, Value};
use crate::error::{Error, Origin, SaveFault};

/// Why a value does not fit. It collects the field's path on the way out.
#[derive(Debug)]
// Boxed, so that a result fits in registers.
pub(crate) struct ValueError(Box<Details>);

#[derive(Debug)]
struct Details {
    /// Innermost first.
    path: Vec<String>,
    problem: String,
    nearest: Option<String>,
    /// What it says about a save that has the value.
    fault: SaveFault,
}

impl ValueError {
    #[cold]
    fn with_fault(fault: SaveFault, problem: String) -> Self {
        Self(Box::new(Details {
            path: Vec::new(),
            problem,
            nearest: None,
            fault,
        }))
    }

    pub fn new(problem: impl Display) -> Self {
        Self::with_fault(SaveFault::InvalidValue, problem.to_string())
    }

    /// The bytes are no value of any type.
    pub fn damaged(problem: impl Display) -> Self {
        Self::with_fault(SaveFault::Damaged, problem.to_string())
    }

    #[cold]
    pub fn too_deep() -> Self {
        let problem = format!("values can be nested at most {MAX_DEPTH} deep");
        Self::with_fault(SaveFault::TooLarge, problem)
    }

    #[cold]
    pub fn wrong_length(expected: usize, found: usize) -> Self {
        Self::new(format_args!("expected {expected} items, found {found}"))
    }

    pub fn no_key() -> Self {
        Self::new("a value came before its key")
    }

    pub fn unknown<'a>(
        what: &str,
        name: &str,
        known: impl Iterator<Item = &'a str> + Clone,
    ) -> Self {
        let nearest = nearest(name, known.clone());
        let listed: Vec<_> = known.take(20).collect();
        let mut error = Self::new(match listed[..] {
            [] => format!("there is no {what} `{name}`, nor any other"),
            _ => format!(
                "there is no {what} `{name}`, only `{}`",
                listed.join("`, `")
            ),
        });
        error.0.nearest = nearest;
        error
    }

    #[cold]
    pub fn within(mut self, field: impl Display) -> Self {
        self.0.path.push(field.to_string());
        self
    }

    /// In the value of a map's entry, if its key can be had.
    pub fn within_key(self, key: Result<Value, Self>) -> Self {
        match key {
            Ok(key) => self.within(key.as_segment()),
            Err(_) => self,
        }
    }

    pub fn fault(&self) -> SaveFault {
        self.0.fault
    }

    pub fn reworded(mut self, reword: impl FnOnce(&str) -> String) -> Self {
        self.0.problem = reword(&self.0.problem);
        self
    }

    pub fn in_type(self, type_name: &str) -> Error {
        let mut details = *self.0;
        details.path.reverse();
        Error::InvalidValue {
            type_name: type_name.into(),
            field: details.path.join("."),
            problem: details.problem,
            nearest: details.nearest,
            origin: Origin::NONE,
        }
    }
}

/// The known name that `name` is most likely a slip for.
pub(crate) fn nearest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    let name = name.to_lowercase();
    let tolerance = (name.chars().count() / 3).clamp(1, 8);
    let similar_length = known.filter(|known| known.len().abs_diff(name.len()) <= 4 * tolerance);
    let distance = |known: &str| strsim::osa_distance(&name, &known.to_lowercase());
    let (distance, best) = similar_length.map(|it| (distance(it), it)).min()?;
    (distance <= tolerance).then(|| best.into())
}

impl Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.problem)
    }
}

impl std::error::Error for ValueError {}

impl ser::Error for ValueError {
    fn custom<T: Display>(problem: T) -> Self {
        Self::new(problem)
    }
}

impl de::Error for ValueError {
    fn custom<T: Display>(problem: T) -> Self {
        Self::new(problem)
    }

    fn invalid_type(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::new(format_args!("expected {expected}, found {found}"))
    }

    fn invalid_value(found: de::Unexpected<'_>, expected: &dyn de::Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("variant", variant, known.iter().copied())
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self::unknown("field", field, known.iter().copied()).within(field)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new("this field needs a value").within(field)
    }
}

pub(super) fn short_name<T: ?Sized>() -> &'static str {
    let name = std::any::type_name::<T>();
    if name.contains(['<', '(', '[']) {
        name
    } else {
        name.rsplit("::").next().unwrap_or(name)
    }
}
