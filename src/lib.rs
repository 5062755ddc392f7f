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
//! framed and lit for you. [`Renderer::render_into`] draws into a window's own buffer.
//!
//! A scene gives the same bytes on every CPU and at every thread count.

mod angle;
mod compare;
mod cut;
mod environment;
mod error;
mod interrupt;
mod lazy;
mod load;
mod memory;
mod mesh;
mod names;
mod output;
mod picture;
mod render;
mod rig;
mod save;
mod scene;
mod settings;
mod simd;
mod snapshot;
mod views;

// The Python wheel has no binary, so it calls the command here. This is no part of the API.
#[cfg(feature = "__command")]
extern crate self as softshade;
#[cfg(feature = "__command")]
#[doc(hidden)]
pub mod cli;

pub use compare::{Comparison, ModelComparison, Tolerance, assert_golden, assert_golden_within, check_golden};
pub use environment::Environment;
pub use error::{Error, Result, Warning};
pub use interrupt::Interrupt;
pub use load::{Limits, Loaded, Loader, MODEL_EXTENSIONS, Reach, UNREAD_MODEL_EXTENSIONS, load};
pub use memory::can_allocate;
pub use mesh::{Deformation, Mesh, MeshBuilder, NormalOptions, Normals, Scalars, Shape, Triangle, Weighting};
pub use output::write_whole;
pub use picture::{
    AnimatedFormat, AnimatedPicture, Canvas, Color, DataImage, Element, MAX_SIDE, PICTURE_REVISION, Picture,
    PictureFormat, PixelFormat,
};
pub use render::{Buffer, Hit, Output, Renderer};
pub use rig::Clip;
pub use scene::{
    Aids, Background, Camera, ColorBy, ColorScale, Colormap, Cull, Falloff, Filter, Framing, Light, LightKind,
    LightRig, Material, Object, Projection, Reflection, Scene, Section, Shading, Texture, ToneMap, Transform,
    Transparency, View, Wrap,
};
pub use settings::{Setting, Settings, Style, Value, ValueKind};
pub use simd::SimdLevel;
pub use views::{CameraFile, CameraFormat, DataSetFiles, Orbit, OutputImage, Playback};
