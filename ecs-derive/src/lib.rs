//! The derive macros of `ecs-core`.
