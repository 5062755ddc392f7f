//! softshade's readers of models and scene files, with the settings that those hold and the clips that pose them.
//!
//! A load starts in [`load`]. One of the [`readers`] makes an [`asset`] of a model's bytes, and asks [`files`] for all
//! else that the model names. The asset is flattened to a scene, beside which its [`animation`] is kept.
//!
//! Programs use it through the crate `softshade`. Items that are hidden from these pages are for that crate, and change
//! without notice.

#![allow(rustdoc::private_intra_doc_links, reason = "the modules' pages are for `--document-private-items`")]
#![cfg_attr(
    not(all(
        feature = "3mf",
        feature = "collada",
        feature = "draco",
        feature = "fbx",
        feature = "meshopt",
        feature = "urdf"
    )),
    allow(dead_code, unused_imports, reason = "what the readers share is not split by the formats that use it")
)]

pub mod animation;
mod asset;
mod files;
pub mod load;
mod loaded;
mod readers;
mod save;
mod scene_file;
pub mod settings;
mod text;
