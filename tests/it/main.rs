//! All integration tests, in one binary so that they link once.

#![allow(
    clippy::disallowed_methods,
    reason = "expected values have a tolerance, and may use the platform's mathematics"
)]

mod aids;
mod animation;
mod api;
#[cfg(feature = "cli")]
mod batch;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod batch_limits;
mod blending;
mod bounce;
mod camera;
#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod cli_compare;
mod collada;
mod collada_materials;
mod colmap;
mod compare;
mod coverage;
mod data;
#[cfg(feature = "cli")]
mod data_sets;
mod drawings;
mod edges;
mod environment;
mod extremes;
#[cfg(feature = "fbx")]
mod fbx;
mod figures;
mod finish;
mod fit;
mod fixed_function;
#[cfg(feature = "cli")]
mod folders;
mod formats;
mod gallery;
mod game_helpers;
#[cfg(feature = "glsl")]
mod glsl;
mod gltf;
mod gltf_extensions;
mod gltf_limits;
mod gltf_materials;
mod gltf_reading;
mod gltf_variants;
mod golden;
mod job;
#[cfg(feature = "ktx2")]
mod ktx2;
mod labels;
mod lenses;
mod lighting;
mod material_tables;
mod meshes;
#[cfg(feature = "cli")]
mod model_diff;
mod mtl;
mod mutations;
mod negative_volumes;
mod nerf;
mod normals;
mod obj;
mod occlusion;
mod off;
#[cfg(all(feature = "cli", unix))]
mod outputs;
mod parts;
mod pbr_extensions;
mod pbr_layers;
mod photographs;
mod picture_files;
mod picture_formats;
#[cfg(feature = "cli")]
mod playback;
mod ply;
mod point_clouds;
mod polygons;
mod poses;
mod prepared;
mod print_colors;
mod radiance;
mod random_scenes;
mod rays;
mod reach;
mod reference;
mod render_views;
#[cfg(feature = "cli")]
mod resuming;
mod samples;
mod scalars;
mod scans;
mod scene_file;
mod section;
mod settings;
#[cfg(feature = "glsl")]
mod shaders;
mod sheet;
#[cfg(all(feature = "cli", unix))]
mod signals;
mod snapshots;
mod splats;
#[cfg(all(feature = "cli", unix))]
mod step;
mod subject;
mod supplied_files;
mod support;
mod textures;
mod three_mf;
mod urdf;
#[cfg(feature = "cli")]
mod views;
#[cfg(all(feature = "preview", target_os = "linux"))]
mod window;
mod xyz;
