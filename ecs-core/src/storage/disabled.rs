use std::borrow::Cow;

use super::component::{Component, Untracked};
use super::paging::{CopyProbe, IsCopy};
use super::type_info::Description;

/// The tag that switches an entity off. It keeps its id, its components and its links, and leaves every
/// filter and query that does not name `Disabled`, with the usual hooks.
///
/// ```
/// use ecs_core::{Component, Disabled, MaybeDisabled, World};
///
/// #[derive(Component, Debug, PartialEq)]
/// struct Health(u32);
///
/// let mut world = World::new();
/// let sleeper = world.spawn((Health(10), Disabled));
/// assert_eq!(world.query::<&Health>().len(), 0);
/// assert_eq!(world.query::<&Health>().when::<MaybeDisabled>().len(), 1);
/// assert_eq!(world.get(sleeper), Some(&Health(10)));
///
/// world.remove::<Disabled>(sleeper);
/// assert_eq!(world.query::<&Health>().len(), 1);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Disabled;

impl Component for Disabled {
    type Tracking = Untracked;

    const __NAME: Option<&'static str> = Some("ecs.Disabled");
    const __IS_DISABLED: bool = true;
    // It has none, but this sends it through the queue, where the hooks come to know of it.
    const __HAS_RULES: bool = true;

    fn name() -> Cow<'static, str> {
        Self::__NAME.unwrap_or_default().into()
    }

    // Inline, so that it is compiled only where it is used.
    #[inline]
    fn describe() -> Description<Self> {
        #[cfg(feature = "serde")]
        let description = Description::new()
            .save()
            .component()
            .default_value(Some(|| Box::new(Self)));
        #[cfg(not(feature = "serde"))]
        let description = Description::new().copy();
        let mut description = description.in_pages(CopyProbe::<Self>::NEW.bitwise(), true);
        description.info.is_disabled = true;
        description
    }
}
