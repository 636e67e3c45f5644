/// The position of a set in one world's storage. It depends on the order in which types were first
/// used, so it must never decide anything that a user can observe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ComponentId(pub(super) u32);

impl ComponentId {
    /// A set that is always empty, and stands in for every type that the world has not met.
    pub(crate) const NONE: Self = Self(0);

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}
