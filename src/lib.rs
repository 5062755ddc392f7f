//! A CPU rasterizer that turns meshes into well-lit pictures, with no GPU, driver or display.
//!
//! ```
//! use softshade::{Material, Object, Renderer, Scene, Shape};
//!
//! let clay = Material::matte([0.7, 0.35, 0.2]).with_highlight([0.5; 3], 40.0);
//! let mut scene = Scene::new([Object::new(Shape::Torus.mesh()).with_material(clay)]);
//! scene.size = [320, 240];
//!
//! let picture = Renderer::new().render(&scene)?;
//! # let folder = tempfile::tempdir().unwrap();
//! # std::env::set_current_dir(&folder).unwrap();
//! picture.save("torus.png")?;
//! # Ok::<(), softshade::Error>(())
//! ```
//!
//! [`load`] reads a model or a scene file into a [`Scene`]. A scene without a camera or lights is
//! framed and lit for you. [`Renderer::render_into`] draws into a window's own buffer. A [`Job`] draws several
//! views and outputs into memory or files, and a [`Batch`] does that for many inputs.
//!
//! A scene gives the same bytes on every CPU and at every thread count.

mod compare;
mod job;
mod views;

// The Python wheel has no binary, so it calls the command here. This is no part of the API.
#[cfg(feature = "__command")]
extern crate self as softshade;
#[cfg(feature = "__command")]
#[doc(hidden)]
pub mod cli;

pub use compare::{Comparison, ModelComparison, Tolerance, assert_golden, assert_golden_within, check_golden};
pub use job::{
    Batch, FileFormat, Input, Job, JobError, MemoryBudget, Observer, Outcome, OutputFiles, Painter, Pattern, Report,
    Shard, SideBySide, Views, each_in_parallel, saving,
};
pub use softshade_core::environment::Environment;
pub use softshade_core::error::{Error, Result, Warning};
pub use softshade_core::interrupt::Interrupt;
pub use softshade_core::memory::can_allocate;
pub use softshade_core::mesh::{
    Deformation, Mesh, MeshBuilder, NormalOptions, Normals, Scalars, Shape, Triangle, Weighting,
};
pub use softshade_core::output::write_whole;
pub use softshade_core::picture::{
    AnimatedFormat, AnimatedPicture, Canvas, Color, Element, MAX_SIDE, PICTURE_REVISION, Picture, PictureFormat,
    PixelFormat,
};
pub use softshade_core::render::{Buffer, Hit, Output, OutputImage, RayCaster, Renderer};
pub use softshade_core::scene::{
    Aids, Background, Camera, ColorBy, ColorScale, Colormap, Cull, Falloff, Filter, Filters, FixedFunctionTerms,
    Framing, Lens, Light, LightKind, LightRig, Mapping, Material, Object, Orbit, PointSize, Projection, Reflection,
    Scene, Section, Shading, ShadowFrustum, Texture, ToneMap, Transform, Transparency, Uniform, Unit, View, Wrap,
};
pub use softshade_core::shader::{Condition, IntoLanes, Lanes, Shader, Stage};
pub use softshade_core::simd::SimdLevel;
pub use softshade_formats::animation::Clip;
#[cfg(feature = "step")]
#[doc(hidden)]
pub use softshade_formats::load::set_own_python;
pub use softshade_formats::load::{Limits, Loaded, Loader, MODEL_EXTENSIONS, Reach, UNREAD_MODEL_EXTENSIONS, load};
pub use softshade_formats::settings::{ActsOn, Setting, Settings, Style, Value, ValueKind};
#[cfg(feature = "glsl")]
pub use softshade_glsl::{fragment_shader, vertex_shader};
pub use views::{CameraFile, CameraFormat, DataSetFiles, Playback, Timing};
