//! Naming another entity of the same instance, before any of them has an id.

use std::collections::BTreeMap;
use std::fmt;

use ecs_core::Entity;

/// The way from an entity to another of the same instance, for [`link`](crate::AspectBuilder::link).
/// It is shown as files write it.
///
/// ```
/// use ecs_aspects::Link;
///
/// assert_eq!(Link::root().to_string(), "@root");
/// assert_eq!(Link::parent().child("right").to_string(), "@parent/right");
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Link {
    /// How many generations up it starts, or `None` for the root.
    pub(crate) up: Option<usize>,
    /// The children by which it then goes down.
    pub(crate) names: Vec<String>,
}

impl Link {
    /// The entity that the spawn returns, at the top of the instance.
    pub fn root() -> Self {
        let (up, names) = (None, Vec::new());
        Self { up, names }
    }

    /// The entity that has the field.
    pub fn this() -> Self {
        Self::ancestor(0)
    }

    /// Its parent. For the root, that is the entity given to
    /// [`spawn_under`](crate::Instance::spawn_under).
    pub fn parent() -> Self {
        Self::ancestor(1)
    }

    /// The entity so many generations above it.
    pub fn ancestor(generations: usize) -> Self {
        let (up, names) = (Some(generations), Vec::new());
        Self { up, names }
    }

    /// The child of that entity which has this [name](crate::AspectBuilder::child_as).
    #[must_use]
    pub fn child(mut self, name: impl Into<String>) -> Self {
        self.names.push(name.into());
        self
    }

    /// `None` if the text does not start as a link does.
    #[cfg(feature = "files")]
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let mut steps = text.strip_prefix('@')?.split('/').peekable();
        let start = if steps.next_if_eq(&"root").is_some() {
            Self::root()
        } else {
            let up = std::iter::from_fn(|| steps.next_if_eq(&"parent")).count();
            (steps.next_if_eq(&"self").is_some() || up > 0).then(|| Self::ancestor(up))?
        };
        Some(steps.fold(start, Self::child))
    }

    /// An id that no world has, which holds its place in a value. Saves keep it, so it must depend
    /// on nothing but the text.
    pub(crate) fn stand_in(&self) -> Entity {
        const HIGH_INDEX_AND_ODD_VERSION: u64 = 0x8000_0001_4000_0000;
        let bits = fnv(&self.to_string()) & !0x8000_0000 | HIGH_INDEX_AND_ODD_VERSION;
        Entity::from_bits(bits).expect("the version is odd")
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.up {
            None => f.write_str("@root")?,
            Some(0) => f.write_str("@self")?,
            Some(up) => {
                f.write_str("@parent")?;
                (1..up).try_for_each(|_| f.write_str("/parent"))?;
                // So that a child of one of these names is not taken for a part of the start.
                if (self.names.first()).is_some_and(|name| name == "parent" || name == "self") {
                    f.write_str("/self")?;
                }
            }
        }
        self.names.iter().try_for_each(|name| write!(f, "/{name}"))
    }
}

/// A hash that is the same in every build.
pub(crate) fn fnv(text: &str) -> u64 {
    const BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const PRIME: u64 = 0x100_0000_01b3;
    (text.bytes()).fold(BASIS, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(PRIME)
    })
}

/// Where the links of one entity lead, by the bits of their stand-ins.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "files",
    derive(serde::Serialize, serde::Deserialize),
    serde(transparent)
)]
pub struct Targets(pub BTreeMap<u64, Entity>);

impl Targets {
    /// A link that leads nowhere gets [`Entity::DANGLING`].
    pub fn of<'a>(
        links: impl IntoIterator<Item = &'a Link>,
        mut follow: impl FnMut(&Link) -> Option<Entity>,
    ) -> Self {
        let target = |link: &Link| {
            (
                link.stand_in().to_bits(),
                follow(link).unwrap_or(Entity::DANGLING),
            )
        };
        Self(links.into_iter().map(target).collect())
    }

    /// Any other id than one of its stand-ins stays as it is.
    pub fn get(&self, id: Entity) -> Entity {
        self.0.get(&id.to_bits()).copied().unwrap_or(id)
    }

    #[cfg(feature = "files")]
    pub fn bind(&self, mut value: ecs_core::Value) -> ecs_core::Value {
        value.visit_entities(&mut |id| *id = self.get(*id));
        value
    }
}
