//! Which layer set a value.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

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
    pub path: Path<'static>,
    pub is_factory: bool,
    pub resource: Option<&'static ResourceType>,
}

impl Write {
    #[inline]
    pub fn value(path: Path<'static>) -> Self {
        Self {
            path,
            is_factory: false,
            resource: None,
        }
    }

    pub fn factory<F: Make<V, Shape>, V, Shape>(path: Path<'static>) -> Self {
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

/// The aspect that made a write, or `None` for the component's default.
pub type Author = Option<Arc<str>>;

/// A [`Write`] that an aspect keeps.
#[derive(Clone, Debug)]
pub struct Entry {
    pub path: Cow<'static, str>,
    pub is_factory: bool,
    pub resource: Option<&'static ResourceType>,
    pub author: Author,
    /// The name by which files know the factory.
    #[cfg(feature = "files")]
    pub factory_name: Option<Arc<str>>,
}

impl Entry {
    pub fn new(write: Write, author: Author) -> Self {
        Self {
            path: write.path.0.into(),
            is_factory: write.is_factory,
            resource: write.resource,
            author,
            #[cfg(feature = "files")]
            factory_name: None,
        }
    }

    #[inline]
    pub fn path(&self) -> Path<'_> {
        Path(&self.path)
    }

    pub fn origin(&self) -> Origin<'_> {
        Origin {
            layer: self.author.as_deref().map_or(Layer::Default, Layer::Aspect),
            is_factory: self.is_factory,
        }
    }
}
