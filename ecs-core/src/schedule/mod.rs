//! The frame.

mod frame;
mod parallel;
mod timing;
