//! What a point of a surface looks like.

mod ambient;
mod corners;
mod dfg;
mod ground;
mod interpolator;
mod light;
mod lighting;
mod material;
mod material_table;
mod occlusion;
mod pbr;
mod pbr_material;
mod phong;
mod planes;
mod point;
mod sampler;
mod shadow;
mod textures;
mod tone_mapping;
mod transmission;

pub(super) use corners::Corners;
pub(super) use ground::{EyeGround, GroundShadow};
pub(super) use interpolator::{Footprint, Interpolator};
pub(super) use lighting::{LUMINANCE, Lighting};
pub(super) use material::{AlphaMode, MaterialSettings, MaterialState, ShadingMode};
pub(super) use material_table::MaterialStates;
pub(super) use occlusion::{EyeOcclusion, Occlusion, OcclusionMap, Receiver, SkyMaps, encode_height};
pub(super) use pbr_material::{PbrPoint, Radiance};
pub(super) use planes::{Barycentrics, Plane, plane_origin};
pub(super) use point::{BATCH, SurfacePoint};
pub(super) use sampler::{FetchScratch, Sampler};
pub(super) use shadow::ShadowMap;
pub(super) use textures::{AlphaSources, TexelBatch, TextureBindings};
pub(super) use tone_mapping::ToneMapping;
