//! The extensions that a file may have without its picture coming out wrong.

const READ: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_gaussian_splatting",
    "KHR_gaussian_splatting_compression_spz_2",
    "KHR_lights_punctual",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    #[cfg(feature = "ktx2")]
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// These cannot change a picture. A name that ends in `*` stands for a family.
const UNSEEN: &[&str] = &[
    // Metadata.
    "AGI_articulations",
    "AGI_stk_metadata",
    "ASOBO_unique_id",
    "CVTOOLS_unity_metadata",
    "EXT_feature_metadata",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_structural_metadata",
    "FB_geometry_metadata",
    "GODOT_single_root",
    "GRIFFEL_bim_data",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    // More about the same triangles, or coarser ones.
    "EXT_mesh_manifold",
    "FB_ngon_encoding",
    "KITTYCAD_boundary_representation",
    "MSFT_lod",
    // Physics.
    "KHR_collision_shapes",
    "KHR_implicit_shapes",
    "KHR_physics_*",
    "MSFT_collision_primitives",
    "MSFT_physics",
    "MSFT_rigid_bodies",
    "OMI_collider",
    "OMI_physics_*",
    "OMI_vehicle_*",
    "VRMC_springBone*",
    // Sound and touch.
    "KHR_audio*",
    "MPEG_audio_spatial",
    "MPEG_haptic*",
    "MSFT_audio_emitter",
    "OMI_audio_*",
    // What happens once a user acts.
    "KHR_interactivity",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "OMI_link",
    "OMI_personality",
    "OMI_seat",
    "OMI_spawn_point",
];

/// These hold the same textures in another form. Unless one is required, the file has a plain picture too.
const OTHER_TEXTURE_FORMS: &[&str] =
    &["EXT_texture_astc", "EXT_texture_avif", "KHR_texture_basisu", "MSFT_packing_*", "MSFT_texture_dds"];

pub(super) fn may_be_required(name: &str) -> bool {
    is_among(name, READ) || is_among(name, UNSEEN)
}

pub(super) fn may_be_used(name: &str) -> bool {
    may_be_required(name) || is_among(name, OTHER_TEXTURE_FORMS)
}

fn is_among(name: &str, list: &[&str]) -> bool {
    list.iter().any(|known| known.strip_suffix('*').map_or(name == *known, |family| name.starts_with(family)))
}
