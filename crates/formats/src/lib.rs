//! softshade's readers of models and scene files, with the settings that those hold and the clips that pose them.
//!
//! Programs use it through the crate `softshade`. Items that are hidden from these pages are for that crate, and change
//! without notice.

#![allow(rustdoc::private_intra_doc_links, reason = "the modules' pages are for `--document-private-items`")]

pub mod load;
pub mod rig;
mod save;
pub mod settings;
