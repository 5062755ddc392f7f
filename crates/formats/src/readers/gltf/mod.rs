//! glTF 2 and GLB. Each primitive of each node becomes an object.
//!
//! Broken geometry is refused. Whatever else is broken is left out with a warning, as other viewers do.

mod accessors;
mod animation;
mod attributes;
mod buffers;
mod cameras_and_lights;
mod channels;
mod document;
#[cfg(feature = "draco")]
mod draco;
#[cfg(not(feature = "draco"))]
#[path = "no_draco.rs"]
mod draco;
mod extensions;
mod glossiness;
mod inventory;
mod json;
mod materials;
mod meshes;
#[cfg(feature = "meshopt")]
mod meshopt;
mod nodes;
mod plan;
mod pose;
mod primitives;
mod splats;
mod surfaces;
mod targets;
mod textures;
mod variants;

use std::collections::BTreeSet;
use std::path::Path;

use softshade_core::error::{Error, Result};
use softshade_core::scene::Unit;

use super::foreign::left_out;
use crate::asset::{Asset, Clips};
use crate::files::Files;
use crate::text::{excerpt, text};
use animation::GltfAnimation;
use buffers::{Buffers, Storage};
use document::{Document, Preamble};
use json::Lenient;
use plan::Plan;

pub(super) fn read(files: &mut Files, path: &Path, bytes: Vec<u8>) -> Result<Asset> {
    let fault = |cause| Error::malformed(path, None, cause);
    let (json, embedded) = buffers::split_container(&bytes).map_err(fault)?;
    let parsed = parse(files, path, &text(&bytes[json]))?;
    let document = &parsed;
    check_compression(path, document)?;
    let (mut tree, scene) = nodes::tree(files, path, document)?;
    let cameras = cameras_and_lights::cameras(files, path, document, &tree)?;
    let lights = cameras_and_lights::lights(files, path, document, &tree)?;
    let storage = Storage::load(files, path, document, bytes, embedded)?;
    let buffers = &Buffers::new(document, &storage);

    let plan = &Plan::new(files, path, document, &mut tree, buffers)?;
    let primitives = plan.distinct.iter().map(|posed| posed.primitive);
    let surfaces = &surfaces::read(files, path, document, buffers, primitives)?;
    let built = meshes::build(files, path, document, &tree, buffers, plan, surfaces)?;
    let (meshes, deformables) = meshes::of_nodes(document, &tree, buffers, plan, surfaces, &built).map_err(fault)?;
    let (list, unused) =
        (inventory::animations(document, buffers), inventory::unused(document, &tree, scene, plan, surfaces));

    let source =
        Box::new(GltfAnimation { path: path.into(), limits: files.limits, document: parsed, storage, deformables });
    Ok(Asset {
        cameras,
        lights,
        unused,
        unit: Some(Unit::Metre),
        clips: Some(Clips { list, source }),
        ..Asset::new(tree, meshes)
    })
}

/// Refuses data whose decoder is not in this build.
fn check_compression(path: &Path, document: &Document) -> Result<()> {
    let mut primitives = document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    if !cfg!(feature = "draco") && primitives.any(|primitive| primitive.extensions.draco.is_some()) {
        return Err(left_out(path, "is compressed with Draco", "draco"));
    }
    if !cfg!(feature = "meshopt") && document.buffer_views.iter().any(|view| view.extensions.meshopt.is_some()) {
        return Err(left_out(path, "is compressed with meshopt", "meshopt"));
    }
    Ok(())
}

fn parse(files: &mut Files, path: &Path, json: &str) -> Result<Document> {
    let json = json.trim_end_matches('\0');
    let syntax = |cause: serde_json::Error| Error::malformed(path, None, format_args!("is not valid glTF: {cause}"));
    let Lenient(Preamble { asset, extensions_used, extensions_required }) =
        serde_json::from_str(json).map_err(syntax)?;
    let lacking = |names: Vec<String>, is_no_loss: fn(&str) -> bool| -> Vec<String> {
        BTreeSet::from_iter(names).iter().filter(|name| !is_no_loss(name)).map(|name| excerpt(name)).collect()
    };
    let required = lacking(extensions_required, extensions::may_be_required);
    let refusal = match (asset.version.to_string().trim_matches('"'), &required[..]) {
        ("null", _) => "states no `asset.version`, so it is glTF 1 or no glTF at all".into(),
        (version, _) if !version.starts_with('2') => format!("is glTF {version}, and softshade reads glTF 2"),
        (_, [name]) => format!("requires the extension {name}, which softshade lacks"),
        (_, names @ [_, ..]) => format!("requires the extensions {}, which softshade lacks", names.join(", ")),
        _ => {
            files.warn_of(path, "ignored the extension", &lacking(extensions_used, extensions::may_be_used));
            return serde_json::from_str(json).map(|Lenient(document)| document).map_err(syntax);
        }
    };
    Err(Error::malformed(path, None, refusal))
}
