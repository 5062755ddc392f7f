//! glTF 2 and GLB. Each primitive of each node becomes an object.
//!
//! Broken geometry is refused. Whatever else is broken is left out with a warning, as other viewers do.

mod accessors;
mod attributes;
mod buffers;
mod channels;
mod document;
mod draco;
mod glossiness;
mod inventory;
mod json;
mod materials;
mod meshopt;
mod nodes;
mod objects;
mod plan;
mod pose;
mod primitives;
mod rigging;
mod staging;
mod surfaces;
mod textures;
mod variants;

use std::collections::BTreeSet;
use std::path::Path;

use super::model::Model;
use super::sources::Sources;
use super::text::{excerpt, text};
use crate::error::{Error, Result};
use crate::rig::Rig;
use buffers::{Buffers, Storage};
use document::{Document, Preamble};
use json::Lenient;
use nodes::Tree;
use plan::Plan;
use rigging::KeptGltf;
use staging::Staging;

const EXTENSIONS: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_draco_mesh_compression",
    "KHR_lights_punctual",
    "KHR_materials_clearcoat",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    #[cfg(feature = "ktx2")]
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

pub(super) fn read(sources: &mut Sources, path: &Path, bytes: Vec<u8>) -> Result<Model> {
    let fault = |cause| Error::malformed(path, None, cause);
    let (json, embedded) = buffers::split_container(&bytes).map_err(fault)?;
    let parsed = parse(sources, path, &text(&bytes[json]))?;
    let document = &parsed;
    let tree = &Tree::new(sources, path, document)?;
    let Staging { cameras, lights } = Staging::new(sources, path, document, tree)?;
    let storage = Storage::load(sources, path, document, bytes, embedded)?;
    let buffers = &Buffers::new(document, &storage);

    let plan = &Plan::new(sources, path, document, tree, buffers)?;
    let primitives = plan.distinct.iter().map(|posed| posed.primitive);
    let surfaces = &surfaces::read(sources, path, document, buffers, primitives)?;
    let meshes = objects::meshes(sources, path, document, tree, buffers, plan, surfaces)?;
    let objects = objects::place(document, tree, buffers, plan, surfaces, &meshes).map_err(fault)?;
    let model = Model::new(objects).checked(path)?;
    let (cameras, lights) = (staging::cameras(&cameras, &model.scene), staging::lights(&lights, &model.scene));
    let (clips, unused) = (inventory::animations(document, buffers), inventory::unused(document, tree, plan, surfaces));

    let drawn = plan.distinct.iter().zip(&meshes);
    let needs =
        drawn.map(|(posed, mesh)| mesh.as_ref().map(|_| (&surfaces[&posed.primitive.material]).into())).collect();
    let kept = KeptGltf { path: path.into(), limits: sources.limits, document: parsed, storage, needs };
    Ok(Model { cameras, lights, unused, rig: Rig::new(clips, &model.scene.objects, kept), ..model })
}

fn parse(sources: &mut Sources, path: &Path, json: &str) -> Result<Document> {
    let json = json.trim_end_matches('\0');
    let syntax = |cause: serde_json::Error| Error::malformed(path, None, format_args!("is not valid glTF: {cause}"));
    let Lenient(Preamble { asset, extensions_used, extensions_required }) =
        serde_json::from_str(json).map_err(syntax)?;
    let unknown = |names: Vec<String>| -> Vec<String> {
        let names = BTreeSet::from_iter(names);
        names.iter().filter(|name| !EXTENSIONS.contains(&name.as_str())).map(|name| excerpt(name)).collect()
    };
    let refusal = match (asset.version.to_string().trim_matches('"'), &unknown(extensions_required)[..]) {
        ("null", _) => "states no `asset.version`, so it is glTF 1 or no glTF at all".into(),
        (version, _) if !version.starts_with('2') => format!("is glTF {version}, and softshade reads glTF 2"),
        (_, [name]) => format!("requires the extension {name}, which softshade lacks"),
        (_, names @ [_, ..]) => format!("requires the extensions {}, which softshade lacks", names.join(", ")),
        _ => {
            sources.warn_of(path, "ignored the extension", &unknown(extensions_used));
            return serde_json::from_str(json).map(|Lenient(document)| document).map_err(syntax);
        }
    };
    Err(Error::malformed(path, None, refusal))
}
