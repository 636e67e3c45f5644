//! Small games that show the ECS at work, and the shell that puts them on a screen.
//!
//! The games use only the public API of the libraries, in the style that is meant to be copied.
//! Start reading at [`shooter::new`], and for the structure of a large game at [`colony`].

#![forbid(unsafe_code)]

pub mod boids;
pub mod colony;
mod dice;
pub mod life;
pub mod pong;
pub mod shell;
pub mod shooter;
