//! Which layer set a value.

use std::fmt;

use crate::factory::{Make, ResourceType};
use crate::field::Path;

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Origin<'a> {
    /// The outermost layer that sets the value or a part of it.
    pub layer: Layer<'a>,
    /// Whether that layer gives a factory, so that instances may differ.
    pub is_factory: bool,
}

/// One of the layers that give an instance its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layer<'a> {
    /// The component's `Default`.
    Default,
    /// The aspect of this name.
    Aspect(&'a str),
    /// The [`Instance`](crate::Instance) itself.
    Spawn,
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_factory {
            f.write_str("a factory of ")?;
        }
        match self.layer {
            Layer::Default => f.write_str("the component's default"),
            Layer::Aspect(name) => write!(f, "aspect `{name}`"),
            Layer::Spawn => f.write_str("the spawn"),
        }
    }
}

/// What is known about one layer's write to a component without running it.
#[derive(Clone, Copy, Debug)]
pub struct Write {
    pub path: Path,
    pub is_factory: bool,
    pub resource: Option<&'static ResourceType>,
}

impl Write {
    #[inline]
    pub fn value(path: Path) -> Self {
        Self {
            path,
            is_factory: false,
            resource: None,
        }
    }

    pub fn factory<F: Make<V, Shape>, V, Shape>(path: Path) -> Self {
        Self {
            path,
            is_factory: true,
            resource: F::resource(),
        }
    }

    pub fn origin(self, layer: Layer<'_>) -> Origin<'_> {
        Origin {
            layer,
            is_factory: self.is_factory,
        }
    }
}
