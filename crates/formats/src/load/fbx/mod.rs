//! FBX, binary or text, which ufbx parses. Each node that shows a mesh becomes an object.
//!
//! ufbx is given bytes and opens no file, so textures are found as any other format's are.

mod clips;
mod deformers;
mod geometry;
mod materials;
mod nodes;
mod objects;
mod rigging;
mod showing;
mod textures;
mod transforms;

use std::collections::HashSet;
use std::path::Path;

use softshade_core::error::{Error, Result};
use ufbx::{AllocatorOpts, ErrorType, IndexErrorHandling, WarningType};

use super::limits::within;
use super::model::Model;
use super::sources::Sources;
use super::text::excerpt;
use crate::rig::Rig;
use rigging::KeptFbx;
use showing::Showing;

const HEADER_BYTES: usize = 27;

pub(super) fn read(sources: &mut Sources, path: &Path, bytes: Vec<u8>) -> Result<Model> {
    let file = parse(sources, path, &bytes)?;
    drop(bytes);
    warn_of_losses(sources, path, &file);
    let showing = Showing::new(sources, path, &file);
    let (drawn, objects) = objects::build(sources, path, &file, &showing)?;

    let mut model = Model::new(objects);
    model.scene.up = nodes::up(&file).into();
    model.unused = unused(&file, &showing, &drawn);
    let clips = clips::list(sources, path, &file)?;
    let lengths = clips.iter().map(|clip| (clip.name.clone(), clip.seconds)).collect();
    let kept = KeptFbx { path: path.into(), limits: sources.limits, file, drawn, clips };
    model.rig = Rig::new(lengths, &model.scene.objects, kept);
    Ok(model)
}

fn parse(sources: &mut Sources, path: &Path, bytes: &[u8]) -> Result<ufbx::SceneRoot> {
    let depth = sources.limits.node_depth;
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(sources),
        result_allocator: allocator(sources),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: depth.clamp(1, u32::MAX.into()) as u32,
        // A missing normal or texture coordinate is forgiven. A missing vertex never is.
        index_error_handling: IndexErrorHandling::NoIndex,
        // Maya's joints ignore their parents' scale. With further nodes, plain products of matrices do the same.
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        use_blender_pbr_material: true,
        clean_skin_weights: true,
        skip_mesh_parts: true,
        ..Default::default()
    };
    let file = ufbx::load_memory(bytes, options).map_err(|fault| match fault.type_ {
        // ufbx reads a header's worth before it looks at what kind of file it has.
        ErrorType::TruncatedFile if bytes.len() < HEADER_BYTES => {
            Error::malformed(path, None, "is a broken FBX file, or none at all: it is too short for a header")
        }
        _ => refusal(sources, path, &fault),
    })?;
    within(path, "node_depth", file.nodes.last().map_or(0, |deepest| deepest.node_depth).into(), depth)?;
    sources.unpack(path, file.metadata.result_memory_used as u64)?;
    Ok(file)
}

/// To ufbx, a limit of zero is none.
fn allocator(sources: &Sources) -> AllocatorOpts {
    let memory_limit = sources.room_to_unpack().try_into().unwrap_or(usize::MAX).max(1);
    AllocatorOpts { memory_limit, ..Default::default() }
}

fn refusal(sources: &Sources, path: &Path, fault: &ufbx::Error) -> Error {
    let past = |limit, allowed: u64| Error::too_large(path, limit, allowed.saturating_add(1), allowed);
    let cause = match fault.type_ {
        ErrorType::MemoryLimit => return past("unpacked_bytes", sources.limits.unpacked_bytes),
        ErrorType::NodeDepthLimit => return past("node_depth", sources.limits.node_depth),
        // All that ufbx says when one of its many checks fails.
        _ if fault.description == "Failed to load" => {
            "is a damaged FBX file: its parts do not fit together, as when a face names a missing vertex".into()
        }
        ErrorType::TruncatedFile => "is an FBX file that is cut short".into(),
        _ => format!("is a broken FBX file, or none at all: {}", fault.description),
    };
    Error::malformed(path, None, cause)
}

fn warn_of_losses(sources: &mut Sources, path: &Path, file: &ufbx::Scene) {
    for warning in &file.metadata.warnings {
        let message = match warning.type_ {
            WarningType::TruncatedArray => "filled up an array that is cut short",
            WarningType::MissingGeometryData => "skipped a part of a mesh that lacks its data",
            WarningType::MissingPolygonMapping => "skipped a part of a mesh that does not say where it belongs",
            WarningType::UnsupportedVersion => "is of an unknown version of FBX, and may be misread",
            WarningType::IndexClamped => "mended an index that is out of range",
            WarningType::BadBase64Content => "cannot decode an embedded file",
            WarningType::DuplicateObjectId => "found the same id on two parts",
            // The others have no bearing on the picture.
            _ => continue,
        };
        sources.warn(path, message, warning.count);
    }
    let surfaces = file.nurbs_surfaces.iter().map(|surface| title(&surface.element));
    sources.warn_of(path, "skipped the NURBS surface", &Vec::from_iter(surfaces));
    let caches = file.cache_deformers.iter().map(|cache| title(&cache.element));
    sources.warn_of(path, "ignored the geometry cache", &Vec::from_iter(caches));
}

/// What a sound file holds beside its picture. Curves are mostly the handles of a rig.
fn unused(file: &ufbx::Scene, showing: &Showing, drawn: &[usize]) -> Vec<String> {
    let drawn: HashSet<usize> = drawn.iter().copied().collect();
    let kind = |node: &ufbx::Node| match node.attrib_type {
        ufbx::ElementType::Mesh if !drawn.contains(&nodes::number(&node.element)) => Some("hidden or empty mesh"),
        ufbx::ElementType::Camera => Some("camera"),
        ufbx::ElementType::Light => Some("light"),
        ufbx::ElementType::LineCurve | ufbx::ElementType::NurbsCurve => Some("curve"),
        _ => None,
    };
    let describe = |node: &ufbx::Node| match showing.helpers.get(&nodes::number(&node.element)) {
        Some(helper) => Some(helper.describe(nodes::name(node))),
        None => Some(format!("{} {}", kind(node)?, excerpt(nodes::name(node)))),
    };
    (&file.nodes).into_iter().filter_map(describe).collect()
}

/// People know a node's attribute by the node.
fn title(element: &ufbx::Element) -> String {
    excerpt(element.instances.first().map_or(&element.name, |node| nodes::name(node)))
}
