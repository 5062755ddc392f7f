//! What a frame can give for each pixel, and the caller's memory for it.

use std::fmt;

use crate::names::named;
use crate::picture::{Element, Preview};
use crate::scene::Scene;

macro_rules! outputs {
    ($($(#[$doc:meta])* $variant:ident $word:literal $constructor:ident: $pixel:ty, $element:ident, $preview:expr, $help:literal;)*) => {
        /// What can be drawn for each pixel.
        ///
        /// All but the first three are *data*. They describe the nearest surface at the pixel's centre that passes its
        /// cut-out, blended or not, and are zero where there is none. They never mix surfaces, whatever the
        /// scene's samples, and never show an aid.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Output {
            $($(#[$doc])* $variant),*
        }

        named!(Output, "output", { $($word => $variant),* });

        impl Output {
            /// Every output.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The size of one pixel.
            pub fn pixel_bytes(self) -> usize {
                [$(size_of::<$pixel>()),*][self as usize]
            }

            /// The type of its numbers.
            pub fn element(self) -> Element {
                [$(Element::$element),*][self as usize]
            }

            /// One line for people.
            pub fn help(self) -> &'static str {
                [$($help),*][self as usize]
            }

            /// How a PNG shows it. `None` for the picture itself.
            pub(super) fn preview(self) -> Option<Preview> {
                [$(Option::from($preview)),*][self as usize]
            }
        }

        impl<'a> Buffer<'a> {$(
            #[doc = concat!("A buffer for [`Output::", stringify!($variant), "`].")]
            pub fn $constructor(pixels: &'a mut [$pixel]) -> Self {
                Self::from_bytes(Output::$variant, bytemuck::cast_slice_mut(pixels))
            }
        )*}
    };
}

// The variant, its name, its `Buffer`, a pixel, a pixel's numbers, its look in a PNG, and its help.
// `shade/data.rs` works out the values. Their order counts: colour is first, and `Amodal` last.
outputs! {
    /// The picture: four bytes of sRGB and straight alpha.
    Color "color" color: [u8; 4], U8, None::<Preview>, "The picture, in sRGB with straight alpha";
    /// Four `f32` from 0 to 1: the same picture in linear light, before it is rounded to bytes.
    Linear "linear" linear: [f32; 4], F32, Preview::Light, "The picture in linear light, with straight alpha";
    /// Four `f32`: linear light before exposure and the tone map, not clipped, and its straight alpha.
    Radiance "radiance" radiance: [f32; 4], F32, Preview::Light, "Linear light before exposure and tone map, not clipped";
    /// An `f32`: the distance along the view axis, in scene units.
    Depth "depth" depth: f32, F32, Preview::Depth, "Distance along the view axis in scene units";
    /// Three `f32`: the unit normal that shading uses, in the scene's space, on the side that is seen.
    Normals "normals" normals: [f32; 3], F32, Preview::Direction, "Unit shading normals in world space";
    /// The same in OpenCV's camera space: X right, Y down and Z forward.
    CameraNormals "camera-normals" camera_normals: [f32; 3], F32, Preview::Direction,
        "Unit shading normals in OpenCV's camera space";
    /// A `u32`: the object's place in [`Scene::objects`](crate::scene::Scene::objects), from 1.
    Ids "ids" ids: u32, U32, Preview::Label, "The object's number, from 1, as `info` lists it";
    /// A `u32`: the face's place in its file or builder, from 1.
    Faces "faces" faces: u32, U32, Preview::Label, "The face's number in its file, from 1";
    /// A `u32`: the place in [`Mesh::triangles`](crate::mesh::Mesh::triangles), from 1; 0 on a line or point.
    Triangles "triangles" triangles: u32, U32, Preview::Label, "The triangle's number in its mesh, from 1";
    /// Three `f32` that sum to 1: the weights of that triangle's vertices in their order, or of a line's two.
    Barycentrics "barycentrics" barycentrics: [f32; 3], F32, Preview::Fraction,
        "The weights of that triangle's three vertices";
    /// Three `f32`: the point in the scene's coordinates.
    Positions "positions" positions: [f32; 3], F32, Preview::Place, "The point in world space";
    /// Two `f32`: the mesh's texture coordinates, before any texture's transform.
    Uv "uv" uv: [f32; 2], F32, Preview::Repeating, "Texture coordinates";
    /// Three `f32` in linear light: the diffuse or base colour, times its texture and the vertex colours.
    Albedo "albedo" albedo: [f32; 3], F32, Preview::Light, "The unlit diffuse or base colour, in linear light";
    /// A byte: 1 on any surface.
    Mask "mask" mask: u8, U8, Preview::Mask, "1 on any surface";
    /// A `u32`: the object's [label](crate::scene::Object::label).
    Labels "labels" labels: u32, U32, Preview::Label, "The object's label";
    /// An `f32`: the distance from the eye along the pixel's ray, in scene units.
    Range "range" range: f32, F32, Preview::Depth, "Distance from the eye in scene units";
    /// A byte in each of several [layers](Self::layers): each object's mask as if it stood alone.
    Amodal "amodal" amodal: u8, U8, Preview::Layers, "Each object's mask as if it stood alone";
}

impl Output {
    /// Whether it is the picture, in any form, and not data.
    pub(super) fn is_color(self) -> bool {
        matches!(self, Self::Color | Self::Linear | Self::Radiance)
    }

    /// How many pictures a view has of it, one after another: one, or for `Amodal` one for each object.
    pub fn layers(self, scene: &Scene) -> usize {
        if self == Self::Amodal { scene.objects.len() } else { 1 }
    }

    /// How many numbers a pixel has.
    pub fn channels(self) -> usize {
        self.pixel_bytes() / self.element().bytes()
    }

    /// The extensions of the files that [`OutputImage::save`](super::OutputImage::save) can make of it.
    pub fn extensions(self) -> &'static [&'static str] {
        if self == Self::Color { &["png", "jpg", "jpeg", "webp"] } else { self.element().extensions() }
    }
}

/// The caller's memory for one output of [`Renderer::render_views`](super::Renderer::render_views): each
/// view's rows from the top, one view after another, with no padding.
pub struct Buffer<'a> {
    pub(super) output: Output,
    pub(super) bytes: &'a mut [u8],
}

impl<'a> Buffer<'a> {
    /// A buffer for an output that is chosen at run time. Numbers are written in the CPU's byte order.
    pub fn from_bytes(output: Output, bytes: &'a mut [u8]) -> Self {
        Self { output, bytes }
    }
}

impl fmt::Debug for Buffer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("output", &self.output).finish_non_exhaustive()
    }
}

/// One view's part of an output, or one layer of that.
pub(super) struct OutputSlice<'a> {
    pub output: Output,
    pub bytes: &'a mut [u8],
    pub row_bytes: usize,
}

impl OutputSlice<'_> {
    pub fn reborrow(&mut self) -> OutputSlice<'_> {
        OutputSlice { bytes: self.bytes, ..*self }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct OutputSet(u32);

impl OutputSet {
    pub const COLOR: Self = Self(1 << Output::Color as u32);

    #[inline(always)]
    pub fn contains(self, output: Output) -> bool {
        self.0 >> output as u32 & 1 == 1
    }

    pub fn data(self) -> Self {
        Self(self.0 & !(1 << Output::Color as u32 | 1 << Output::Linear as u32 | 1 << Output::Radiance as u32))
    }

    /// Whether it has the colour as floats.
    pub fn has_floats(self) -> bool {
        self.contains(Output::Linear) || self.contains(Output::Radiance)
    }

    /// In any form.
    pub fn has_color(self) -> bool {
        self != self.data()
    }

    /// Whether any reads the shading normal.
    pub fn has_normals(self) -> bool {
        self.contains(Output::Normals) || self.contains(Output::CameraNormals)
    }

    /// Whether any is interpolated and textured as shading would have it.
    pub fn has_surface_attributes(self) -> bool {
        self.has_normals() || self.contains(Output::Uv) || self.contains(Output::Albedo)
    }

    /// In the order of [`Output::ALL`].
    pub fn iter(self) -> impl Iterator<Item = Output> {
        Output::ALL.iter().copied().filter(move |&output| self.contains(output))
    }
}

impl FromIterator<Output> for OutputSet {
    fn from_iter<I: IntoIterator<Item = Output>>(outputs: I) -> Self {
        Self(outputs.into_iter().fold(0, |bits, output| bits | 1 << output as u32))
    }
}
