//! What a point of a surface looks like.

mod ambient;
mod color_ramp;
mod corners;
mod cube_map;
mod dfg;
mod fixed_function;
mod interpolator;
mod light;
mod lighting;
mod material;
mod material_table;
mod pbr;
mod pbr_material;
mod phong;
mod planes;
mod point;
mod sampler;
mod shader;
mod textures;
mod tone_mapping;

pub(super) use ambient::{Ambience, Occlusion};
pub(super) use color_ramp::ColorRamp;
pub(super) use corners::Corners;
pub(super) use fixed_function::LitCorners;
pub(super) use interpolator::{Footprint, Interpolator};
pub(super) use lighting::{LUMINANCE, Lighting};
pub(super) use material::{AlphaMode, MaterialSettings, MaterialState, ShadingMode};
pub(super) use material_table::MaterialStates;
pub(super) use pbr_material::{PbrPoint, Radiance};
pub(super) use planes::{Barycentrics, Plane};
pub(super) use point::{BATCH, SurfacePoint};
pub(super) use sampler::{FetchScratch, Reading, Sampler, TexelRow};
pub(super) use shader::{Binding, BoundShader, Fragments, Machine, VaryingPlanes, ViewUniforms};
pub(super) use textures::{AlphaSources, TexelBatch, TextureBindings};
pub(super) use tone_mapping::ToneMapping;
