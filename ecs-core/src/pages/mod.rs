//! State in pages that snapshots share.
//!
//! ```text
//! the world's data --written pages--> Mirror --shares--> Pages (snapshot 1)
//!                  <--restore-------         --shares--> Pages (snapshot 2)
//! ```
//!
//! A page never changes while it is shared. So a snapshot copies the pages that were written since the
//! last one, and a restore those that were written or in which the two trees differ.

mod mirror;
mod node;
mod tree;

pub(crate) use mirror::{CHUNK, Extent, Mirror};
pub(crate) use node::{Page, Spare};
pub(crate) use tree::Pages;
