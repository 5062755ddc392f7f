//! What each output's pixels hold, for those who choose outputs at run time.

use crate::picture::{Element, Preview};
use crate::render::Output;

impl Output {
    /// The type of its numbers.
    pub fn element(self) -> Element {
        self.described().0
    }

    /// How many numbers a pixel has.
    pub fn channels(self) -> usize {
        self.pixel_bytes() / self.element().bytes()
    }

    /// One line for people.
    pub fn help(self) -> &'static str {
        self.described().2
    }

    /// The extensions of the files that [`OutputImage::save`](crate::render::OutputImage::save) can make of it.
    pub fn extensions(self) -> &'static [&'static str] {
        if self == Self::Color { &["png", "jpg", "jpeg", "webp"] } else { self.element().extensions() }
    }

    /// `None` for the picture itself.
    pub(super) fn preview(self) -> Option<Preview> {
        self.described().1
    }

    fn described(self) -> (Element, Option<Preview>, &'static str) {
        use Element::{F32, U8, U32};
        let (element, preview, help) = match self {
            Self::Color => return (U8, None, "The picture, in sRGB with straight alpha"),
            Self::Linear => (F32, Preview::Light, "The picture in linear light, with straight alpha"),
            Self::Depth => (F32, Preview::Depth, "Distance along the view axis in scene units"),
            Self::Normals => (F32, Preview::Direction, "Unit shading normals in world space"),
            Self::CameraNormals => (F32, Preview::Direction, "Unit shading normals in OpenCV's camera space"),
            Self::Ids => (U32, Preview::Label, "The object's number, from 1, as `info` lists it"),
            Self::Faces => (U32, Preview::Label, "The face's number in its file, from 1"),
            Self::Triangles => (U32, Preview::Label, "The triangle's number in its mesh, from 1"),
            Self::Barycentrics => (F32, Preview::Fraction, "The weights of that triangle's three vertices"),
            Self::Positions => (F32, Preview::Place, "The point in world space"),
            Self::Uv => (F32, Preview::Repeating, "Texture coordinates"),
            Self::Albedo => (F32, Preview::Light, "The unlit diffuse or base colour, in linear light"),
            Self::Mask => (U8, Preview::Mask, "1 on any surface"),
        };
        (element, Some(preview), help)
    }
}
