//! The kinds of file that textures come in.

use std::io::Cursor;

use exr::prelude::{Image, SpecificChannels, WritableImage};
use image::{ImageFormat, Rgb, RgbImage};
use softshade::*;

use crate::support::*;

fn open(name: &str, bytes: &[u8]) -> Result<Picture> {
    Picture::open(Folder::new().with(name, bytes).path(name))
}

pub fn ramp(format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_fn(16, 16, |x, y| Rgb([16 * x as u8, 16 * y as u8, 7])).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

pub fn exr([red, green, blue, alpha]: [f32; 4]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let channels = SpecificChannels::rgba(|_| (red, green, blue, alpha));
    Image::from_channels((2, 2), channels).write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

/// Two by one, with a red frame on its right half.
pub fn gif() -> Vec<u8> {
    let mut encoder = gif::Encoder::new(Vec::new(), 2, 1, &[255, 0, 0, 0, 0, 0]).unwrap();
    encoder.write_frame(&gif::Frame { left: 1, ..gif::Frame::from_indexed_pixels(1, 1, [0], None) }).unwrap();
    encoder.into_inner().unwrap()
}

#[test]
fn a_jpeg_is_whole_or_not_whatever_comes_before_and_after_it() {
    let jpeg = ramp(ImageFormat::Jpeg);
    let with_video = [&jpeg[..], b"ftypmp42\xff\xda\x00\x09"].concat();
    assert_eq!(open("a.jpg", &with_video).unwrap(), open("a.jpg", &jpeg).unwrap());
    let thumbnail = [b"\xff\xe1", &(jpeg.len() as u16 + 2).to_be_bytes(), &jpeg[..]].concat();
    let cut = [&jpeg[..2], &thumbnail, &jpeg[2..jpeg.len() - 9]].concat();
    assert_mentions(&open("a.jpg", &cut).unwrap_err().to_string(), &["cut short"]);
}

#[test]
fn a_tga_has_alpha_only_if_it_says_so() {
    let tga = |alpha_bits| [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0, 32, alpha_bits, 3, 2, 1, 0];
    assert_eq!([0, 8].map(|bits| open("a.tga", &tga(bits)).unwrap().pixel(0, 0)), [[1, 2, 3, 255], [1, 2, 3, 0]]);
}

#[test]
fn tiff_gif_and_exr_are_read_but_not_compared() {
    assert_eq!(open("a.tif", &ramp(ImageFormat::Tiff)).unwrap().pixel(2, 3), [32, 48, 7, 255]);
    assert_eq!(open("a.gif", &gif()).unwrap().pixels(), [[0; 4], [255, 0, 0, 255]]);
    assert_eq!(open("a.exr", &exr([0.25, 9.0, -1.0, 0.5])).unwrap().pixel(1, 1), [188, 255, 0, 128]);
    #[cfg(feature = "cli")]
    assert_mentions(&Folder::new().with("a.exr", exr([9.0; 4])).fail("diff a.exr a.exr"), &["not compared"]);
}

#[test]
fn an_exr_is_light_as_a_colour_and_plain_numbers_as_normals() {
    let seen = |material: &str, shading| {
        let obj = "mtllib m.mtl\nv -9 -9 0\nv 9 -9 0\nv 0 9 0\nvt 0 0\nvt 1 0\nvt 0.5 1\nf 1/1 2/2 3/3";
        let folder = Folder::new().with("m.obj", obj).with("m.mtl", material).with("t.exr", exr([0.5, 0.5, 1.0, 1.0]));
        let mut objects = folder.load("m.obj").scene.objects;
        objects[0].shading = shading;
        render(&flat_view([1, 1], objects))
    };
    assert_pixel(middle(&seen("newmtl a\nKd 0 0 0\nmap_Ke t.exr", Shading::Phong)), [0.5, 0.5, 1.0]);
    let [flat, mapped] = ["newmtl a", "newmtl a\nnorm t.exr"].map(|material| seen(material, Shading::Normals));
    assert_eq!(count_differences(&flat, &mapped, 1), 0);
}
