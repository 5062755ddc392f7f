//! The parts of a glTF document that bear on a picture. Nothing in it is trusted yet.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;

use super::json::objects;
use crate::text::excerpt;

/// From a name such as `POSITION` to an accessor.
pub(super) type Attributes = BTreeMap<String, usize>;

objects! {
    Preamble { asset: Asset, extensions_used: Vec<String>, extensions_required: Vec<String> }
    Asset { version: serde_json::Value }

    Document {
        scene: Option<usize>, scenes: Vec<Scene>, nodes: Vec<Node>, meshes: Vec<Mesh>, skins: Vec<Skin>,
        cameras: Vec<Camera>, materials: Vec<Material>, textures: Vec<Texture>, images: Vec<Image>,
        samplers: Vec<Sampler>, accessors: Vec<Accessor>, buffer_views: Vec<View>, buffers: Vec<Buffer>,
        animations: Vec<Animation>, extensions: DocumentExtensions,
    }
    DocumentExtensions { punctual as "KHR_lights_punctual": Lights, variants as "KHR_materials_variants": Variants }
    Variants { variants: Vec<Variant> }
    Variant { name: String }
    Lights { lights: Vec<Light> }
    Light { r#type: String, color: Vec<f32>, intensity: Option<f32>, range: f64, spot: Spot }
    Spot { inner_cone_angle: f64, outer_cone_angle: Option<f64> }
    Camera { name: Option<String>, perspective: Option<Lens>, orthographic: Option<Lens> }
    Lens { yfov: f64, aspect_ratio: f64, xmag: f64, ymag: f64, znear: f64, zfar: Option<f64> }
    Animation { name: String, samplers: Vec<AnimationSampler>, channels: Vec<Channel> }
    AnimationSampler { input: usize, output: usize, interpolation: String }
    Channel { sampler: usize, target: ChannelTarget }
    ChannelTarget { node: Option<usize>, path: String, extensions: TargetExtensions }
    TargetExtensions { pointer as "KHR_animation_pointer": Pointer }
    Pointer { pointer: String }

    Scene { name: Option<String>, nodes: Vec<usize> }
    Node {
        name: Option<String>, children: Vec<usize>, mesh: Option<usize>, skin: Option<usize>, camera: Option<usize>,
        matrix: Option<[f64; 16]>, translation: [f64; 3], rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>,
        weights: Option<Vec<f32>>, extensions: NodeExtensions,
    }
    NodeExtensions {
        punctual as "KHR_lights_punctual": Option<NodeLight>,
        instancing as "EXT_mesh_gpu_instancing": Option<Instancing>,
        visibility as "KHR_node_visibility": Visibility,
    }
    Visibility { visible: Option<bool> }
    NodeLight { light: usize }
    Instancing { attributes: Attributes }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }

    Mesh { name: Option<String>, primitives: Vec<Primitive>, weights: Vec<f32> }
    Primitive {
        attributes: Attributes, indices: Option<usize>, material: Option<usize>, mode: Option<u32>,
        targets: Vec<Attributes>, extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions {
        draco as "KHR_draco_mesh_compression": Option<Draco>,
        variants as "KHR_materials_variants": Mappings,
        splatting as "KHR_gaussian_splatting": Option<Splatting>,
    }
    Splatting { color_space: String, extensions: SplattingExtensions }
    SplattingExtensions { spz as "KHR_gaussian_splatting_compression_spz_2": Option<Spz> }
    Spz { buffer_view: usize }
    Mappings { mappings: Vec<Mapping> }
    Mapping { material: usize, variants: Vec<usize> }
    Draco { buffer_view: usize, attributes: Attributes }

    Material {
        name: String, pbr_metallic_roughness: Pbr, normal_texture: Option<TextureUse>,
        emissive_texture: Option<TextureUse>, emissive_factor: Vec<f32>, occlusion_texture: Option<TextureUse>,
        alpha_mode: String, alpha_cutoff: Option<f32>, double_sided: bool, extensions: MaterialExtensions,
    }
    Pbr {
        base_color_factor: Vec<f32>, base_color_texture: Option<TextureUse>, metallic_factor: Option<f32>,
        roughness_factor: Option<f32>, metallic_roughness_texture: Option<TextureUse>,
    }
    MaterialExtensions {
        unlit as "KHR_materials_unlit": Option<IgnoredAny>,
        emissive as "KHR_materials_emissive_strength": EmissiveStrength,
        specular_glossiness as "KHR_materials_pbrSpecularGlossiness": Option<SpecularGlossiness>,
        ior as "KHR_materials_ior": Ior,
        specular as "KHR_materials_specular": Specular,
        clearcoat as "KHR_materials_clearcoat": Clearcoat,
        sheen as "KHR_materials_sheen": Sheen,
        transmission as "KHR_materials_transmission": Transmission,
        volume as "KHR_materials_volume": Volume,
        dispersion as "KHR_materials_dispersion": Dispersion,
        diffuse_transmission as "KHR_materials_diffuse_transmission": DiffuseTransmission,
        iridescence as "KHR_materials_iridescence": Iridescence,
        anisotropy as "KHR_materials_anisotropy": Anisotropy,
    }
    Dispersion { dispersion: f32 }
    DiffuseTransmission {
        diffuse_transmission_factor: f32, diffuse_transmission_texture: Option<TextureUse>,
        diffuse_transmission_color_factor: Vec<f32>, diffuse_transmission_color_texture: Option<TextureUse>,
    }
    Iridescence {
        iridescence_factor: f32, iridescence_texture: Option<TextureUse>, iridescence_ior: Option<f32>,
        iridescence_thickness_minimum: Option<f32>, iridescence_thickness_maximum: Option<f32>,
        iridescence_thickness_texture: Option<TextureUse>,
    }
    Anisotropy { anisotropy_strength: f32, anisotropy_rotation: f32, anisotropy_texture: Option<TextureUse> }
    EmissiveStrength { emissive_strength: Option<f32> }
    SpecularGlossiness {
        diffuse_factor: Vec<f32>, diffuse_texture: Option<TextureUse>, specular_factor: Vec<f32>,
        glossiness_factor: Option<f32>, specular_glossiness_texture: Option<TextureUse>,
    }
    Ior { ior: Option<f32> }
    Specular {
        specular_factor: Option<f32>, specular_texture: Option<TextureUse>, specular_color_factor: Vec<f32>,
        specular_color_texture: Option<TextureUse>,
    }
    Clearcoat {
        clearcoat_factor: f32, clearcoat_texture: Option<TextureUse>, clearcoat_roughness_factor: f32,
        clearcoat_roughness_texture: Option<TextureUse>, clearcoat_normal_texture: Option<TextureUse>,
    }
    Sheen {
        sheen_color_factor: Vec<f32>, sheen_color_texture: Option<TextureUse>, sheen_roughness_factor: f32,
        sheen_roughness_texture: Option<TextureUse>,
    }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureUse> }
    Volume {
        thickness_factor: f32, thickness_texture: Option<TextureUse>, attenuation_distance: f32,
        attenuation_color: Vec<f32>,
    }
    TextureUse {
        index: usize, tex_coord: usize, scale: Option<f32>, strength: Option<f32>, extensions: TextureUseExtensions,
    }
    TextureUseExtensions { transform as "KHR_texture_transform": TextureTransform }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<usize> }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions }
    TextureExtensions { webp as "EXT_texture_webp": TextureSource, basisu as "KHR_texture_basisu": TextureSource }
    TextureSource { source: Option<usize> }
    Sampler { mag_filter: u32, min_filter: u32, wrap_s: u32, wrap_t: u32 }
    Image { uri: Option<String>, buffer_view: Option<usize> }

    Accessor {
        buffer_view: Option<usize>, byte_offset: usize, component_type: u32, normalized: bool, count: usize,
        r#type: String, sparse: Option<Sparse>,
    }
    Sparse { count: usize, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: usize, byte_offset: usize, component_type: u32 }
    View { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize, extensions: ViewExtensions }
    ViewExtensions { meshopt as "EXT_meshopt_compression" | "KHR_meshopt_compression": Option<Meshopt> }
    Meshopt { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize, count: usize, mode: String, filter: String }
    Buffer { uri: Option<String> }
}

impl TextureUse {
    pub fn uv_set(&self) -> usize {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord)
    }
}

/// A fault in the document, in words.
pub(super) type Checked<T> = Result<T, String>;

/// Follows an index.
pub(super) fn pick<'a, T>(list: &'a [T], index: usize, kind: &str) -> Checked<&'a T> {
    list.get(index).ok_or_else(|| format!("names {kind} {}, but there are {}", index.cast_signed(), list.len()))
}

/// Exporters add an alpha to a colour that has none, and drop it from one that has.
pub(super) fn color<const N: usize>(written: &[f32], default: f32) -> [f32; N] {
    std::array::from_fn(|part| written.get(part).copied().unwrap_or(default))
}

/// An item of one of the document's lists, for a message.
pub(super) fn label(kind: &str, number: usize, name: Option<&str>) -> String {
    match name.filter(|name| !name.is_empty()) {
        Some(name) => format!("{kind} {}", excerpt(name)),
        None => format!("{kind} {}", number.cast_signed()),
    }
}
