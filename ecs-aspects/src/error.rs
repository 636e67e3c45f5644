//! What can go wrong with an aspect.

use std::fmt;

use ecs_core::Entity;

use crate::aspect::Aspect;
use crate::link::Link;

/// A result whose error is an [`Error`].
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why an aspect could not be built or used. Nothing was changed, and no factory ran.
///
/// It converts into an [`ecs_core::Error::Custom`], so `?` and
/// [`Commands::report`](ecs_core::Commands::report) take it. `Debug` prints the message too.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's text explains its fields")]
pub enum Error {
    /// The name of an aspect is empty, has spaces around it or holds a control character.
    #[non_exhaustive]
    InvalidName { name: String },
    /// A component reaches an aspect or an instance by two `routes`.
    #[non_exhaustive]
    DuplicateComponent {
        component: String,
        routes: [Route; 2],
    },
    /// An override is for a component that the aspect lacks.
    #[non_exhaustive]
    NotInAspect { aspect: String, component: String },
    /// With its children, an aspect would expand to more than [`Aspect::MAX_ENTITIES`].
    #[non_exhaustive]
    TooManyEntities { aspect: String, entities: usize },
    /// An aspect was added to an entity that has one of its components.
    #[non_exhaustive]
    AlreadyPresent {
        aspect: String,
        component: String,
        entity: Entity,
    },
    /// An aspect was added to, removed from or spawned under an entity that is not alive.
    #[non_exhaustive]
    NoSuchEntity { aspect: String, entity: Entity },
    /// A factory draws on a resource that is not in the world.
    #[non_exhaustive]
    MissingResource { aspect: String, resource: String },
    /// Two `sides` of a shared base set one `field` differently, or set values that do not fit
    /// together, and the aspect that includes both does not set it.
    #[non_exhaustive]
    Conflict {
        aspect: String,
        field: String,
        sides: [Route; 2],
    },
    /// The first of two `sides` removes a component or a child of a shared base, the second overrides
    /// it, and the aspect that includes both does neither.
    #[non_exhaustive]
    RemovedAndChanged {
        aspect: String,
        name: String,
        sides: [Route; 2],
    },
    /// A removal is for a component or a child that no include has.
    #[non_exhaustive]
    NotInherited { aspect: String, name: String },
    /// An override is for a child whose name several inherited children have.
    #[non_exhaustive]
    AmbiguousChild { aspect: String, name: String },
    /// A link in the aspect `holder` leads to no entity of an instance of `aspect`.
    #[non_exhaustive]
    BrokenLink {
        aspect: String,
        holder: String,
        link: Link,
    },
    /// A builder refers to another aspect by name, and was built outside a library.
    #[cfg(feature = "files")]
    #[non_exhaustive]
    NeedsLibrary { aspect: String, named: String },
    /// A library has no aspect of this `name`.
    #[cfg(feature = "files")]
    #[non_exhaustive]
    UnknownAspect {
        name: String,
        nearest: Option<String>,
    },
    /// A library's files or definitions have faults.
    #[cfg(feature = "files")]
    Load(crate::Problems),
    /// A reload was asked for while the sync test is on.
    #[cfg(feature = "files")]
    SyncTest,
    /// A library and a world know different types by one name.
    #[cfg(feature = "files")]
    #[non_exhaustive]
    TypeConflict { component: String },
    /// No aspect gives the field a value that it could go back to.
    #[cfg(feature = "files")]
    #[non_exhaustive]
    NoReset { component: String, field: String },
    /// What was to be exported is beyond a limit of aspect files.
    #[cfg(feature = "files")]
    #[non_exhaustive]
    TooLargeToExport { aspect: String, limit: String },
    /// The system would not watch a path.
    #[cfg(feature = "watch")]
    #[non_exhaustive]
    Watch {
        path: std::path::PathBuf,
        cause: String,
    },
    /// A `field` cannot be written to the layer `aspect`.
    #[cfg(feature = "write-back")]
    #[non_exhaustive]
    CannotWriteBack {
        field: String,
        aspect: String,
        problem: String,
    },
    /// A file that was to be written has been changed by someone else.
    #[cfg(feature = "write-back")]
    #[non_exhaustive]
    FileChanged { file: std::path::PathBuf },
    /// The system would not let a file be read or replaced.
    #[cfg(feature = "write-back")]
    #[non_exhaustive]
    FileAccess {
        file: std::path::PathBuf,
        cause: String,
    },
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::InvalidName { name } => write!(
                f,
                "{name:?} cannot name an aspect; use visible text with no spaces around it"
            ),
            Self::DuplicateComponent {
                component,
                routes: [first, second],
            } => write!(
                f,
                "`{component}` arrives twice, from {first} and from {second}; add it once, and \
                 change its value with `set` or `replace`"
            ),
            Self::NotInAspect { aspect, component } => write!(
                f,
                "aspect `{aspect}` has no `{component}` to override; add one with `with`"
            ),
            Self::TooManyEntities { aspect, entities } => write!(
                f,
                "aspect `{aspect}` expands to {entities} entities, and the limit is {}; give it \
                 fewer children, and spawn the rest with `spawn_under`",
                Aspect::MAX_ENTITIES
            ),
            Self::AlreadyPresent {
                aspect,
                component,
                entity,
            } => write!(
                f,
                "aspect `{aspect}` cannot be added to entity {entity}, which already has a \
                 `{component}`; remove that first"
            ),
            Self::NoSuchEntity { aspect, entity } => write!(
                f,
                "aspect `{aspect}` was used on entity {entity}, which is not in this world; check \
                 `is_alive` before using a kept id"
            ),
            Self::MissingResource { aspect, resource } => write!(
                f,
                "a factory of aspect `{aspect}` needs the resource `{resource}`; add it with \
                 `insert_resource`"
            ),
            Self::Conflict {
                aspect,
                field,
                sides: [first, second],
            } => write!(
                f,
                "{first} and {second} set `{field}` differently; set it in `{aspect}`, which includes both"
            ),
            Self::RemovedAndChanged {
                aspect,
                name,
                sides: [first, second],
            } => write!(
                f,
                "{first} removes `{name}`, and {second} overrides it; remove it or override it in \
                 `{aspect}`, which includes both"
            ),
            Self::NotInherited { aspect, name } => write!(
                f,
                "aspect `{aspect}` inherits no `{name}` to remove; take the removal out"
            ),
            Self::AmbiguousChild { aspect, name } => write!(
                f,
                "aspect `{aspect}` inherits several children named `{name}`; rename one, or make the \
                 base that they come from shared"
            ),
            Self::BrokenLink {
                aspect,
                holder,
                link,
            } => {
                write!(f, "a link of `{holder}` leads to `{link}` of `{aspect}`, ")?;
                f.write_str(match link.up {
                    Some(1..) => "which is outside it; make it a child of another aspect, give it \
                                  a parent with `spawn_under`, or override the field",
                    _ => "where no child has that name, or several do; check the name, or override the field",
                })
            }
            #[cfg(feature = "files")]
            Self::NeedsLibrary { aspect, named } => write!(
                f,
                "aspect `{aspect}` refers to {named:?} by name; give its builder to `LibraryBuilder::aspect`"
            ),
            #[cfg(feature = "files")]
            Self::UnknownAspect { name, nearest } => f.write_str(&crate::files::unknown(
                "aspect",
                name,
                nearest.as_deref(),
                "define it in a file or in code",
            )),
            #[cfg(feature = "files")]
            Self::Load(problems) => fmt::Display::fmt(problems, f),
            #[cfg(feature = "files")]
            Self::SyncTest => f.write_str(
                "aspects cannot be reloaded while the sync test is on; switch it off first",
            ),
            #[cfg(feature = "files")]
            Self::TypeConflict { component } => write!(
                f,
                "the world has another type named {component:?} than the library; rename one"
            ),
            #[cfg(feature = "files")]
            Self::NoReset { component, field } => write!(
                f,
                "no aspect gives a fitting value to the field {field:?} of {component:?}; set it by hand"
            ),
            #[cfg(feature = "files")]
            Self::TooLargeToExport { aspect, limit } => write!(
                f,
                "`{aspect}` cannot be exported, because an aspect file holds at most {limit}; export its parts one by one"
            ),
            #[cfg(feature = "watch")]
            Self::Watch { path, cause } => write!(f, "cannot watch {path:?}: {cause}"),
            #[cfg(feature = "write-back")]
            Self::CannotWriteBack {
                field,
                aspect,
                problem,
            } => write!(
                f,
                "cannot write `{}` to `{}`: {problem}",
                field.escape_debug(),
                aspect.escape_debug()
            ),
            #[cfg(feature = "write-back")]
            Self::FileChanged { file } => write!(
                f,
                "{file:?} has changed on disk, and is left as it is; reload it, and try again"
            ),
            #[cfg(feature = "write-back")]
            Self::FileAccess { file, cause } => write!(
                f,
                "cannot change {file:?}: {cause}; check its permissions and the free space"
            ),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

impl From<Error> for ecs_core::Error {
    fn from(error: Error) -> Self {
        Self::custom(error)
    }
}

/// The chain of includes by which a component arrives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route(pub(crate) Vec<String>);

impl Route {
    /// The names of the aspects, from the outermost to the one that adds the component. There are
    /// none for a loose component of an [`Instance`](crate::Instance).
    pub fn aspects(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// How many names are shown at each end of a long route.
        const ENDS: usize = 8;

        match &self.0[..] {
            [] => f.write_str("the spawn"),
            names if names.len() <= 3 * ENDS => write!(f, "`{}`", names.join(" > ")),
            names => write!(
                f,
                "`{} > ({} more) > {}`",
                names[..ENDS].join(" > "),
                names.len() - 2 * ENDS,
                names[names.len() - ENDS..].join(" > ")
            ),
        }
    }
}
