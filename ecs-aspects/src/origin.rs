//! Which layer set a value.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use crate::factory::{Make, ResourceType};
use crate::field::Path;
use crate::link::Link;
use crate::slot::Slot;
use crate::spot::Spot;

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
    /// The value that the component of this name `requires`.
    Requirement(&'a str),
}

impl fmt::Display for Origin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_factory {
            f.write_str("a factory of ")?;
        }
        match self.layer {
            Layer::Default => f.write_str("the component's default"),
            Layer::Aspect(name) => write!(f, "aspect `{name}`"),
            Layer::Requirement(name) => write!(f, "the requirement of `{name}`"),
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

type Apply = dyn Fn(&Slot, &[Arc<Entry>]) -> Slot + Send + Sync;

/// A [`Write`] that an aspect keeps.
#[derive(Clone)]
pub struct Entry {
    pub spot: Arc<Spot>,
    pub is_factory: bool,
    pub resource: Option<&'static ResourceType>,
    /// Those in its value.
    pub links: Vec<Link>,
    pub author: Author,
    /// The component whose requirement gives this value.
    pub required_by: Option<Arc<str>>,
    /// Puts it on top of a slot, with any others that were made together with it. So it can be made
    /// again where two sides of a shared base meet. The write that adds a component has none.
    pub apply: Option<Arc<Apply>>,
    /// What code has set a field to.
    pub value: Option<Arc<dyn Any + Send + Sync>>,
    /// The name by which files know the factory.
    #[cfg(feature = "files")]
    pub factory_name: Option<Arc<str>>,
}

impl Entry {
    pub fn new(write: Write, spot: Spot, author: Author) -> Self {
        Self {
            spot: spot.into(),
            is_factory: write.is_factory,
            resource: write.resource,
            links: Vec::new(),
            author,
            required_by: None,
            apply: None,
            value: None,
            #[cfg(feature = "files")]
            factory_name: None,
        }
    }

    pub fn applied_by(
        mut self,
        apply: impl Fn(&Slot, &[Arc<Self>]) -> Slot + Send + Sync + 'static,
    ) -> Arc<Self> {
        self.apply = Some(Arc::new(apply));
        Arc::new(self)
    }

    pub fn origin(&self) -> Origin<'_> {
        let innermost = self
            .required_by
            .as_deref()
            .map_or(Layer::Default, Layer::Requirement);
        Origin {
            layer: self.author.as_deref().map_or(innermost, Layer::Aspect),
            is_factory: self.is_factory,
        }
    }
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} by {}", self.spot.paths, self.origin())
    }
}
