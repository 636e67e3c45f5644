//! What each error says: the cause, and then the remedy.

use std::fmt;

use super::kinds::{Error, ReplayFault, SaveFault};

const SHOWN_LINKS: usize = 12;

fn skipped_because(f: &mut fmt::Formatter<'_>, system: Option<&str>) -> fmt::Result {
    system.map_or(Ok(()), |system| {
        write!(f, "system `{system}` was skipped because ")
    })
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // Text that a game hands over as it is may be meant for the player.
            Self::Custom(error) if !error.1.was_returned() => self.describe(f),
            _ => fmt::Debug::fmt(self, f),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.origin().map_or(Ok(()), |it| write!(f, "{it}"))?;
        self.describe(f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Self::Custom(error) => error.0.source(),
            _ => None,
        }
    }
}

impl Error {
    fn describe(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSuchEntity { entity, .. } => write!(
                f,
                "entity {entity} is not in this world, or not yet; if `is_alive` is false it is gone, \
                 and otherwise its spawn waits for the flush, so read it after that"
            ),
            Self::MissingComponent { entity, component, .. } => write!(
                f,
                "entity {entity} has no `{component}`; insert one, or fetch it as an `Option`"
            ),
            Self::NotMatched { entity, .. } => write!(
                f,
                "entity {entity} does not meet the filter's condition; check `contains` first"
            ),
            Self::DuplicateEntity { entity, .. } => write!(
                f,
                "entity {entity} is looked up twice for writing; pass each id only once"
            ),
            Self::AliasedComponent { component, place, .. } => write!(
                f,
                "{place} fetches `{component}` twice, and writes it; fetch it once, as `&mut`"
            ),
            Self::AliasedResource {
                system,
                resource,
                fields: [first, second],
                ..
            } => write!(
                f,
                "system `{system}` declares the resource `{resource}` as both `{first}` and \
                 `{second}`, and writes it; declare it once, as `&mut`"
            ),
            Self::OverlappingFilters {
                system,
                component,
                filters,
                ..
            } => write!(
                f,
                "the filters `{}` and `{}` of system `{system}` both reach `{component}`, and one writes \
                 it; keep them apart with conditions such as `Player` and `Not<Player>`, or in a \
                 derived system spell the type the same way in both, and use them one at a time", filters[0], filters[1]
            ),
            Self::MissingResource { resource, system, .. } => {
                skipped_because(f, system.as_deref())?;
                let or = if system.is_some() { ", or declare it as an `Option`" } else { "" };
                write!(f, "the resource `{resource}` is missing; add it with `insert_resource`{or}")
            }
            Self::MissingLocal { local, system, .. } => {
                skipped_because(f, system.as_deref())?;
                write!(f, "the local `{local}` is missing; add it with `insert_local`")
            }
            Self::WrongThread { local, system, .. } => {
                skipped_because(f, system.as_deref())?;
                write!(
                    f,
                    "the local `{local}` belongs to another thread; use the world on the thread that added it"
                )
            }
            Self::DuplicateSystem { system, .. } => write!(
                f,
                "the world already has the system `{system}`; remove it first, or give the new \
                 one a name of its own with `named`"
            ),
            Self::InvalidSystem { system, problem, .. } => {
                write!(f, "`{system}` is set up wrongly: {problem}")
            }
            Self::NoSuchSystem { system, .. } => write!(
                f,
                "the world has no system `{system}`; add it with `add_system`, and with `named` if a \
                 string is to find it"
            ),
            Self::OrderCycle { chain, .. } => write!(
                f,
                "each of these must come before the next, which cannot be: {} > {}; remove one `after`, \
                 `before` or `in_set` among them",
                chain.join(" > "),
                chain.first().map_or("", String::as_str)
            ),
            Self::InvalidState { state, problem, .. } => write!(f, "the state `{state}`: {problem}"),
            Self::DuplicatePlugin { plugin, .. } => write!(
                f,
                "the world already has the plugin `{plugin}`; add it once, and before any plugin that requires it"
            ),
            Self::MissingPlugin { plugin, .. } => {
                write!(f, "the world does not have the plugin `{plugin}`; add that first")
            }
            Self::PluginFailed { plugin, cause, .. } => {
                write!(f, "the plugin `{plugin}` was not added: {cause}")
            }
            Self::Cycle { chain, .. } => {
                f.write_str("an entity cannot be its own ancestor: ")?;
                for entity in chain.iter().take(SHOWN_LINKS) {
                    write!(f, "{entity} > ")?;
                }
                if chain.len() > SHOWN_LINKS {
                    write!(f, "({} more) > ", chain.len() - SHOWN_LINKS)?;
                }
                if let Some(first) = chain.first() {
                    write!(f, "{first}")?;
                }
                f.write_str("; break the chain with `clear_parent` first")
            }
            Self::LinkCycle { relation, source, target, .. } if source == target => write!(
                f,
                "the relation `{relation}` cannot link entity {source} to itself, because it is \
                 `acyclic` or `symmetric`; choose another target"
            ),
            Self::LinkCycle { relation, source, target, .. } => write!(
                f,
                "the relation `{relation}` is `acyclic`, and cannot link entity {source} to {target}, \
                 which already leads to {source}; break that chain with `unlink` first"
            ),
            Self::NoSuchLink { relation, source, target, .. } => write!(
                f,
                "entity {source} has no `{relation}` link to {target}; check `contains` first"
            ),
            Self::NoParent { entity, .. } => write!(
                f,
                "entity {entity} has no parent, so nothing can come before it; use `set_parent`"
            ),
            Self::DuplicateKey { key, holder, .. } => write!(
                f,
                "the key {key:?} belongs to entity {holder}; choose another, or use `Key::generated` \
                 (in a merge, `Save::without_keys`)"
            ),
            Self::NoSuchBuffer { element, .. } => write!(
                f,
                "this buffer of `{element}` is not in the world; make one with `create_buffer`"
            ),
            Self::DuplicateBuffer { element, .. } => write!(
                f,
                "a buffer of `{element}` is looked up twice for writing; pass each handle only once"
            ),
            Self::BufferTooLarge { element, len, .. } => write!(
                f,
                "there is no memory for a buffer of {len} `{element}`; ask for fewer"
            ),
            Self::InvalidDelta { delta, .. } => write!(
                f,
                "a frame cannot last {delta} seconds; pass a finite time of zero or more"
            ),
            Self::OutOfRange {
                setting,
                value,
                min,
                max,
                ..
            } => write!(
                f,
                "the {setting} cannot be {value}; choose a value from {min} to {max}"
            ),
            Self::Runaway {
                culprits,
                limit,
                value,
                ..
            } => write!(
                f,
                "callbacks kept triggering each other and were cut off: {}; break the cycle, or \
                 raise `Limits::{limit}` from {value} if the chain does end",
                culprits.join(", ")
            ),
            Self::NestedFrame => f.write_str(
                "a frame, step or tick cannot start inside a system or a flush; call it from the \
                 game's main loop",
            ),
            Self::InsideTick => f.write_str(
                "a world cannot be copied, saved or restored in the middle of a tick; do it between \
                 frames, or in a system of another step",
            ),
            // Snapshots copy all input, so only a save or a replay can have asked.
            Self::Undeclared { kind: "input", name, .. } => write!(
                f,
                "the input `{name}` cannot go into a save or a replay; derive `Serialize` and \
                 `Deserialize` for it, and mark it `#[input(save)]`"
            ),
            Self::Undeclared { kind, name, .. } => {
                write!(f, "the {kind} `{name}` has not said whether it belongs in snapshots; ")?;
                match *kind {
                    "closure" => f.write_str(
                        "add it with `.stateless()` if what it captures never changes, or keep that in a resource",
                    ),
                    "system" => f.write_str(
                        "mark it `#[system(save)]` or `#[system(copy)]` if its fields change, or else `#[system(config)]`",
                    ),
                    _ => {
                        let kind = attribute_for(kind, name);
                        write!(f, "mark it `#[{kind}(save)]`, `#[{kind}(copy)]` or `#[{kind}(transient)]`")
                    }
                }
            }
            Self::NotSaved { kind, name, .. } => write!(
                f,
                "the {kind} `{name}` cannot go into a save or a checksum; derive `Serialize` and \
                 `Deserialize` for it, and mark it `#[{}(save)]`",
                attribute_for(kind, name)
            ),
            Self::NotReflected { kind, name, .. } => write!(
                f,
                "the {kind} `{name}` cannot be read or written by name; derive `Serialize` and \
                 `Deserialize` for it, and mark it `#[{}(reflect)]`",
                attribute_for(kind, name)
            ),
            Self::NotCloned { kind, name, .. } => write!(
                f,
                "the {kind} `{name}` cannot be cloned; derive `Clone` for it, and if it is generic also \
                 mark it `#[{kind}(copy)]`, or mark it `#[{kind}(transient)]` to leave it out"
            ),
            Self::UnmappedId { kind, name, field: None, is_certain: false, .. } => write!(
                f,
                "the {kind} `{name}` might hold an id that a clone or a move would not replace; implement \
                 it with the derive, which can tell"
            ),
            Self::UnmappedId { kind, name, field: Some(field), is_certain: false, .. } => write!(
                f,
                "the field `{field}` of the {kind} `{name}` might hold an id that a clone or a move would \
                 not replace; derive `Debug` for its type, which shows whether it does, or implement \
                 `MapEntities` for `{name}` by hand"
            ),
            Self::UnmappedId { kind, name, field, .. } => {
                field.iter().try_for_each(|field| write!(f, "the field `{field}` of "))?;
                write!(
                    f,
                    "the {kind} `{name}` holds an id that a clone or a move would not replace; derive \
                     `MapEntities` for `{name}` and for your own types in it, or implement it by hand"
                )
            }
            Self::ViewEntity { problem, .. } => f.write_str(problem),
            Self::TornSnapshot => f.write_str(
                "this snapshot is incomplete, because a `Clone` panicked while it was taken; take it again",
            ),
            Self::OutsideHistory { tick, kept: Some(kept), .. } => write!(
                f,
                "tick {tick} is out of reach; choose one from {} to {}, or keep a longer history",
                kept.start(),
                kept.end()
            ),
            Self::OutsideHistory { tick, kept: None, .. } => write!(
                f,
                "tick {tick} is out of reach, because no history is kept yet; call `keep_history` first"
            ),
            Self::Desync { tick, system: None, difference, .. } => write!(
                f,
                "tick {tick} came out differently when it was replayed: {difference}; look for state \
                 that snapshots leave out, or a use of the frame time, a clock or a hash order"
            ),
            Self::Desync { tick, system: Some(system), difference, .. } => write!(
                f,
                "`{system}` changed the simulation outside the Process step, after tick {tick}: \
                 {difference}; queue input instead, or mark the type `transient`"
            ),
            Self::UnknownType { kind, name, nearest, .. } => {
                write!(f, "the world knows no {kind} `{}`; ", Printable(name))?;
                match nearest {
                    Some(nearest) => write!(f, "did you mean `{}`?", Printable(nearest)),
                    None => f.write_str("register the type first"),
                }
            }
            Self::DuplicateName { kind, name, .. } => write!(
                f,
                "more than one {kind} is called `{}`; give each a stable name of its own, such as \
                 `name = \"game.Health\"`, or `name = \"Timer<{{T}}>\"` for a generic type",
                Printable(name)
            ),
            Self::InvalidValue { type_name, field, problem, nearest, .. } => {
                let dot = if field.is_empty() { "" } else { "." };
                write!(f, "`{}{dot}{}`: {}", Printable(type_name), Printable(field), Printable(problem))?;
                nearest.iter().try_for_each(|name| write!(f, "; did you mean `{}`?", Printable(name)))
            }
            Self::InvalidFilter { filter, problem, .. } => write!(
                f,
                "cannot read the filter `{}`: {problem}; write it like `Position & (Orc | Troll) & !Dead`",
                Printable(filter)
            ),
            Self::BadSave { fault, place, problem, .. } => {
                let remedy = match fault {
                    SaveFault::Damaged | SaveFault::Inconsistent => "use another copy of the save",
                    SaveFault::Version => "load it with a build that knows this version",
                    SaveFault::UnknownType => "add the system or register the type first, or load with `skip_unknown`",
                    SaveFault::InvalidValue => "correct the save, or give the type a new version and a migration",
                    SaveFault::TooLarge => "split it into smaller saves, if it is sound",
                    SaveFault::Partial => "use `merge`",
                };
                write!(f, "cannot load the save: {}: {}; {remedy}", Printable(place), Printable(problem))
            }
            Self::CannotRevive { entity, .. } => write!(
                f,
                "entity {entity} cannot be revived, because its despawn is not in this world's past; \
                 forget despawns after a rewind or a load"
            ),
            Self::BadReplay { fault, place, problem, .. } => {
                let remedy = match fault {
                    ReplayFault::Damaged | ReplayFault::TooLarge => "use another copy of the replay",
                    ReplayFault::NotAReplay => "if it is a save, load it as one",
                    ReplayFault::Version | ReplayFault::Save => "play it with the game and the build that recorded it",
                    ReplayFault::UnknownInput => "call `register_input` first",
                    ReplayFault::InvalidInput => "give the type a new version and a migration",
                };
                write!(f, "cannot play the replay: {}: {}; {remedy}", Printable(place), Printable(problem))
            }
            Self::ReplayDiffers { ticks, is_at_load, .. } => {
                f.write_str("the replay differs from the recorded run ")?;
                match (ticks.start(), ticks.end()) {
                    (tick, _) if *is_at_load => write!(f, "as soon as its save of tick {tick} is loaded")?,
                    (first, last) if first == last => write!(f, "in tick {first}")?,
                    (first, last) => write!(f, "in ticks {first} to {last}")?,
                }
                f.write_str("; play it with the build and the data that recorded it, or look for the cause with the sync test")
            }
            Self::OutsideReplay { tick, ticks, .. } => write!(
                f,
                "the replay has no tick {tick}; choose one from {} to {}",
                ticks.start(),
                ticks.end()
            ),
            Self::RecordingStopped { tick, cause, .. } => {
                write!(f, "the recording has stopped, and plays up to tick {tick}: {cause}")
            }
            Self::Io { path, problem, .. } => {
                write!(f, "{}: {problem}", Printable(&path.to_string_lossy()))
            }
            Self::Custom(error) => fmt::Display::fmt(&error.0, f),
            Self::Several(errors) => {
                write!(f, "{} errors:", errors.len())?;
                errors.iter().try_for_each(|error| write!(f, "\n- {error:?}"))
            }
        }
    }
}

/// A buffer is a resource, but it is its element that says what becomes of it.
fn attribute_for<'a>(kind: &'a str, name: &str) -> &'a str {
    if kind == "resource" && name.starts_with("Buffers<") {
        "element"
    } else {
        kind
    }
}

/// Text from a file or a user, cut to a readable length and with nothing that steers a terminal.
pub(crate) struct Printable<'a>(pub &'a str);

const SHOWN_CHARACTERS: usize = 400;

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut characters = self.0.chars();
        for character in characters.by_ref().take(SHOWN_CHARACTERS) {
            match character {
                '"' | '\'' | '\\' => write!(f, "{character}")?,
                _ => write!(f, "{}", character.escape_debug())?,
            }
        }
        characters.next().map_or(Ok(()), |_| f.write_str("..."))
    }
}
