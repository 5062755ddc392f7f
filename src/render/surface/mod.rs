//! What a point of a surface looks like.

mod corners;
mod interpolator;
mod light;
mod lighting;
mod material;
mod pbr;
mod phong;
mod planes;
mod point;
mod sampler;
mod shadow;
mod textures;

pub(super) use corners::Corners;
pub(super) use interpolator::{Footprint, Interpolator};
pub(super) use lighting::Lighting;
pub(super) use material::{AlphaMode, MaterialState, MaterialStates, ShadingMode};
pub(super) use planes::{Barycentrics, Plane, plane_origin};
pub(super) use point::{BATCH, SurfacePoint};
pub(super) use sampler::FetchScratch;
pub(super) use shadow::ShadowMap;
pub(super) use textures::{AlphaSources, TexelBatch, TextureBindings};
