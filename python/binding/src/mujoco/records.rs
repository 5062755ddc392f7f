//! MuJoCo's geoms and lights, read from the bytes of its own arrays. Their layout changes from release to release, so
//! Python finds where each field lies.

use std::collections::HashMap;

use bytemuck::pod_read_unaligned;
use glam::{DAffine3, DMat3, DVec3, Vec3};
use pyo3::prelude::*;

/// From one record to the next, and each field's offset by its name.
pub type GivenLayout = (usize, HashMap<String, usize>);

pub struct Layout {
    stride: usize,
    /// In the order of the record's fields. Older releases lack some.
    offsets: Vec<Option<usize>>,
}

macro_rules! record {
    ($(#[$doc:meta])* $name:ident { $($field:ident: $type:ty $(= $default:expr)?),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $name {
            $(pub $field: $type),*
        }

        impl $name {
            pub fn layout((stride, offsets): GivenLayout) -> Layout {
                let names = [$(stringify!($field).trim_start_matches("r#")),*];
                Layout { stride, offsets: names.map(|name| offsets.get(name).copied()).into() }
            }

            pub fn read_all(bytes: &[u8], layout: &Layout) -> Vec<Self> {
                let read = |record: &[u8]| {
                    let mut offsets = layout.offsets.iter();
                    Self {$($field: {
                        let bytes = offsets.next().and_then(|offset| record.get((*offset)?..)?.get(..size_of::<$type>()));
                        bytes.map(pod_read_unaligned)$(.or(Some($default)))?.unwrap_or_default()
                    }),*}
                };
                bytes.chunks(layout.stride.max(1)).map(read).collect()
            }
        }
    };
}

record!(
    /// An `mjvGeom`.
    Geom {
        r#type: i32,
        dataid: i32,
        objid: i32,
        category: i32,
        matid: i32,
        texid: i32 = -1,
        texuniform: i32,
        texrepeat: [f32; 2],
        texcoord: i32,
        segid: i32,
        size: [f32; 3],
        pos: [f32; 3],
        mat: [f32; 9],
        rgba: [f32; 4],
        emission: f32,
        specular: f32,
        shininess: f32,
        reflectance: f32,
        castshadow: u8 = 1,
        label: u8,
    }
);

record!(
    /// An `mjvLight`.
    Lamp {
        r#type: u8,
        pos: [f32; 3],
        dir: [f32; 3],
        attenuation: [f32; 3],
        cutoff: f32,
        exponent: f32,
        ambient: [f32; 3],
        diffuse: [f32; 3],
        specular: [f32; 3],
        castshadow: u8,
    }
);

/// The values of `mjtGeom`.
pub mod kind {
    pub const PLANE: i32 = 0;
    pub const HFIELD: i32 = 1;
    pub const SPHERE: i32 = 2;
    pub const CAPSULE: i32 = 3;
    pub const ELLIPSOID: i32 = 4;
    pub const CYLINDER: i32 = 5;
    pub const BOX: i32 = 6;
    pub const MESH: i32 = 7;
    pub const SDF: i32 = 8;
    pub const ARROW: i32 = 100;
    pub const ARROW1: i32 = 101;
    pub const ARROW2: i32 = 102;
    pub const LINE: i32 = 103;
    pub const LINEBOX: i32 = 104;
    pub const FLEX: i32 = 105;
    pub const SKIN: i32 = 106;
    pub const TRIANGLE: i32 = 108;
    pub const DISC: i32 = 109;
    pub const NONE: i32 = 1001;
}

impl Geom {
    pub fn placement(&self) -> DAffine3 {
        let rotation = DMat3::from_cols_array(&self.mat.map(f64::from)).transpose();
        DAffine3::from_mat3_translation(rotation, vector(self.pos))
    }

    /// Of a point above its own XY plane.
    pub fn height_of(&self, point: DVec3) -> f64 {
        (point - vector(self.pos)).dot(self.placement().z_axis)
    }

    pub fn is_decor(&self) -> bool {
        self.category == 4
    }

    /// A simulation that has blown up still gives a picture.
    pub fn is_sound(&self) -> bool {
        [&self.size[..], &self.pos, &self.mat].into_iter().flatten().all(|number| number.abs() < 1e12)
    }
}

/// An `mjvGLCamera`, in the model's space.
#[derive(Clone, Copy, FromPyObject)]
pub struct Frustum {
    pub pos: [f32; 3],
    pub forward: [f32; 3],
    pub up: [f32; 3],
    pub frustum_center: f64,
    pub frustum_width: f64,
    pub frustum_bottom: f64,
    pub frustum_top: f64,
    pub frustum_near: f64,
    pub frustum_far: f64,
    pub orthographic: i32,
}

/// Those of `mjtRndFlag` that are drawn.
#[derive(Clone, Copy, FromPyObject)]
pub struct Flags {
    pub shadow: bool,
    pub reflection: bool,
    pub skybox: bool,
    pub fog: bool,
    pub haze: bool,
    pub depth: bool,
    pub segment: bool,
    pub idcolor: bool,
    pub cull_face: bool,
}

/// What an `mjrContext` takes from its model's `vis` when it is made. Lengths are in the model's units.
#[derive(Clone, FromPyObject)]
pub struct Visual {
    pub slices: u32,
    pub stacks: u32,
    pub quads: u32,
    pub samples: u32,
    pub line_width: f32,
    pub has_shadows: bool,
    pub shadow_clip: f64,
    pub shadow_scale: f64,
    pub fog: [f64; 2],
    pub fog_color: [f32; 3],
    pub haze: f32,
    pub haze_color: [f32; 3],
    /// Whether this release gives its primitives texture coordinates, and repeats textures over those.
    pub has_primitive_uvs: bool,
}

pub fn vector(parts: [f32; 3]) -> DVec3 {
    Vec3::from(parts).as_dvec3()
}
