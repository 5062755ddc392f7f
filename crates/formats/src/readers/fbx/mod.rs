//! FBX, binary or text, which ufbx parses. Each node that shows a mesh becomes an object.
//!
//! ufbx is given bytes and opens no file, so textures are found as any other format's are.

mod animation;
mod clips;
mod deformers;
mod geometry;
mod materials;
mod meshes;
mod nodes;
mod textures;
mod transforms;

use std::collections::HashMap;
use std::path::Path;

use softshade_core::error::{Error, Result};
use softshade_core::scene::Unit;
use ufbx::{AllocatorOpts, ErrorType, IndexErrorHandling, WarningType};

use crate::asset::game_helpers::Helper;
use crate::asset::{Asset, Clips};
use crate::files::Files;
use crate::text::excerpt;
use animation::FbxAnimation;

const HEADER_BYTES: usize = 27;

pub(super) fn read(files: &mut Files, path: &Path, bytes: Vec<u8>) -> Result<Asset> {
    let file = parse(files, path, &bytes)?;
    drop(bytes);
    warn_of_losses(files, path, &file);
    let is_coarser = nodes::coarser_levels(&file);
    let tree = nodes::tree(files, path, &file, &is_coarser)?;
    let (asset, deformable) = meshes::read(files, path, &file, tree)?;
    let (up, unused) = (Some(nodes::up(&file).into()), unused(&file, &asset, &is_coarser));
    // A pose builds its meshes anew, with all their faces.
    let may_double_faces = file.skin_deformers.is_empty() && file.blend_deformers.is_empty();

    let takes = clips::list(files, path, &file)?;
    let list = takes.iter().map(|take| (take.name.clone(), take.seconds)).collect();
    let source = Box::new(FbxAnimation { path: path.into(), limits: files.limits, file, deformable, takes });
    Ok(Asset { up, unit: Some(Unit::Metre), unused, may_double_faces, clips: Some(Clips { list, source }), ..asset })
}

fn parse(files: &mut Files, path: &Path, bytes: &[u8]) -> Result<ufbx::SceneRoot> {
    let depth = files.limits.node_depth;
    let options = ufbx::LoadOpts {
        temp_allocator: allocator(files),
        result_allocator: allocator(files),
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
        _ => refusal(files, path, &fault),
    })?;
    files.unpack(path, file.metadata.result_memory_used as u64)?;
    Ok(file)
}

/// To ufbx, a limit of zero is none.
fn allocator(files: &Files) -> AllocatorOpts {
    let memory_limit = files.bytes_left().try_into().unwrap_or(usize::MAX).max(1);
    AllocatorOpts { memory_limit, ..Default::default() }
}

fn refusal(files: &Files, path: &Path, fault: &ufbx::Error) -> Error {
    let past = |limit, allowed: u64| Error::too_large(path, limit, allowed.saturating_add(1), allowed);
    let cause = match fault.type_ {
        ErrorType::MemoryLimit => return past("unpacked_bytes", files.limits.unpacked_bytes),
        ErrorType::NodeDepthLimit => return past("node_depth", files.limits.node_depth),
        // All that ufbx says when one of its many checks fails.
        _ if fault.description == "Failed to load" => {
            "is a damaged FBX file: its parts do not fit together, as when a face names a missing vertex".into()
        }
        ErrorType::TruncatedFile => "is an FBX file that is cut short".into(),
        _ => format!("is a broken FBX file, or none at all: {}", fault.description),
    };
    Error::malformed(path, None, cause)
}

fn warn_of_losses(files: &mut Files, path: &Path, file: &ufbx::Scene) {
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
        files.warn(path, message, warning.count);
    }
    let surfaces = file.nurbs_surfaces.iter().map(|surface| title(&surface.element));
    files.warn_of(path, "skipped the NURBS surface", &Vec::from_iter(surfaces));
    let caches = file.cache_deformers.iter().map(|cache| title(&cache.element));
    files.warn_of(path, "ignored the geometry cache", &Vec::from_iter(caches));
}

/// What a sound file holds beside its picture. Curves are mostly the handles of a skeleton.
fn unused(file: &ufbx::Scene, Asset { tree, meshes, .. }: &Asset, is_coarser: &[bool]) -> Vec<String> {
    let shown = tree.left_out.iter().filter(|left_out| !left_out.is_hidden);
    let helpers: HashMap<_, _> = shown.filter_map(|left_out| Some((left_out.node, left_out.helper?))).collect();
    let describe = |(number, node): (usize, &ufbx::Node)| {
        let coarser = (node.mesh.is_some() && is_coarser[number]).then_some(Helper::CoarserLevel);
        if let Some(helper) = coarser.or(helpers.get(&number).copied()) {
            return Some(helper.describe(nodes::name(node)));
        }
        let kind = match node.attrib_type {
            ufbx::ElementType::Mesh if meshes[number].is_empty() => "hidden or empty mesh",
            ufbx::ElementType::Camera => "camera",
            ufbx::ElementType::Light => "light",
            ufbx::ElementType::LineCurve | ufbx::ElementType::NurbsCurve => "curve",
            _ => return None,
        };
        Some(format!("{kind} {}", excerpt(nodes::name(node))))
    };
    (&file.nodes).into_iter().enumerate().filter_map(describe).collect()
}

/// People know a node's attribute by the node.
fn title(element: &ufbx::Element) -> String {
    excerpt(element.instances.first().map_or(&element.name, |node| nodes::name(node)))
}
