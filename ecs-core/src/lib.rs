//! Entities, components and systems.
