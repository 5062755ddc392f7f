//! The native half of the Python package, `softshade._native`.
//!
//! Meshes, materials and other parts are values that never change, so threads share them without locks. The Python
//! classes hold them, swap them when a user sets something, and check and convert all arguments first. A [`scene`]
//! keeps its [`objects`] in step with Python's, and lends them to a [`snapshot`], of which a [`job`] draws views.

mod cameras;
mod environment;
mod error;
mod field;
mod framebuffer;
mod images;
mod job;
mod mesh;
mod model_comparison;
mod mujoco;
mod objects;
mod parts;
mod pool;
mod poses;
mod rays;
mod scene;
mod settings;
mod shader;
mod snapshot;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;
    use std::process::ExitCode;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        cameras::{camera_file, camera_file_text, configured_camera, intrinsics, world_to_camera},
        environment::Environment,
        framebuffer::resolve,
        images::{
            Comparison, animated_picture, golden_failure, open_photograph, open_picture, outputs, picture_address, png,
            preview, save_depth_png, save_npz, save_output, srgb_levels, texture_of, texture_pixels, without_alpha,
            write_file,
        },
        job::{Job, side_by_side},
        mesh::{Mesh, build_mesh, shape},
        model_comparison::ModelComparison,
        mujoco::{MujocoContext, MujocoShot},
        objects::Tracked,
        parts::{Camera, Light, Material, Object, Texture, default_material, default_object},
        pool::{set_threads, stop_threads, threads},
        rays::cast,
        scene::{Scene, load},
        settings::{Settings, setting_table},
        shader::Shader,
        snapshot::Snapshot,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const PICTURE_REVISION: u32 = softshade::PICTURE_REVISION;

    #[pymodule_export]
    const MODEL_EXTENSIONS: &[&str] = softshade::MODEL_EXTENSIONS;

    #[pymodule_export]
    const MAX_SIDE: u32 = softshade::MAX_SIDE;

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        // A frozen program's executable is no interpreter.
        let sys = module.py().import("sys")?;
        if let (Ok(python), false) = (sys.getattr("executable")?.extract(), sys.hasattr("frozen")?) {
            softshade::set_own_python(python);
        }
        Ok(())
    }

    /// Runs the `softshade` command, which takes over the process's signals, and gives its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        let status = py.detach(|| softshade::cli::run(arguments));
        // Python's exit knows nothing of Rust's buffer.
        _ = std::io::stdout().flush();
        (0..u8::MAX).find(|&number| ExitCode::from(number) == status).unwrap_or(u8::MAX)
    }
}
