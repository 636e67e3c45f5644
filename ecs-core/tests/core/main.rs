//! Tests of the public API and the derives. They share one binary, which keeps the build short.

#![forbid(unsafe_code)]

mod entities;
mod support;
