//! Pictures as a viewer shows them, and panoramas as renderers save them.

use std::io::Cursor;

use exr::prelude::{AnyChannel, AnyChannels, Encoding, FlatSamples, Image, Layer, LayerAttributes, WritableImage};
use image::codecs::{jpeg::JpegEncoder, png::PngEncoder, tiff::TiffEncoder, webp::WebPEncoder};
use image::{DynamicImage, ImageEncoder, Rgb, RgbImage, metadata::Orientation};
use moxcms::ColorProfile;
use softshade::*;

use crate::support::*;

/// As a PNG, a WebP, a JPEG and a TIFF. The last takes no EXIF.
fn files(image: &RgbImage, orientation: u8, profile: Option<&ColorProfile>) -> [Vec<u8>; 4] {
    let exif = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation][..], &[0; 7]].concat();
    fn write(mut encoder: impl ImageEncoder, image: &RgbImage, exif: &[u8], profile: Option<&ColorProfile>) {
        encoder.set_exif_metadata(exif.into()).ok();
        profile.into_iter().for_each(|profile| encoder.set_icc_profile(profile.encode().unwrap()).unwrap());
        image.write_with_encoder(encoder).unwrap();
    }
    let [mut png, mut webp, mut jpeg, mut tiff] = [const { Vec::new() }; 4];
    write(PngEncoder::new(&mut png), image, &exif, profile);
    write(WebPEncoder::new_lossless(&mut webp), image, &exif, profile);
    write(JpegEncoder::new_with_quality(&mut jpeg, 100), image, &exif, profile);
    write(TiffEncoder::new(Cursor::new(&mut tiff)), image, &exif, profile);
    [png, webp, jpeg, tiff]
}

fn shown(bytes: &[u8]) -> Picture {
    Picture::photograph_from_bytes("a", bytes).unwrap()
}

#[track_caller]
fn assert_near(pixel: [u8; 4], expected: [u8; 3], levels: u8) {
    assert!((0..3).all(|part| pixel[part].abs_diff(expected[part]) <= levels), "{pixel:?} is not {expected:?}");
}

#[test]
fn a_photograph_stands_upright_in_all_eight_orientations() {
    let stored = RgbImage::from_fn(3, 2, |x, y| Rgb([(60 * x + 30 * y) as u8; 3]));
    for orientation in 1..=8 {
        let mut upright = DynamicImage::from(stored.clone());
        upright.apply_orientation(Orientation::from_exif(orientation).unwrap());
        let pixels = Vec::from_iter(upright.to_rgba8().pixels().map(|pixel| pixel.0));
        let expected = Picture::from_pixels([upright.width(), upright.height()], pixels).unwrap();
        for file in &files(&stored, orientation, None)[..3] {
            assert_eq!(count_differences(&shown(file), &expected, 3), 0, "{orientation}");
        }
    }
}

#[test]
fn a_profile_is_converted_from_and_one_of_srgb_changes_nothing() {
    let orange = RgbImage::from_pixel(8, 8, Rgb([200, 100, 50]));
    // By the matrices in CSS Color 4.
    let spaces = [(ColorProfile::new_display_p3(), [215, 93, 31]), (ColorProfile::new_adobe_rgb(), [227, 100, 42])];
    for (profile, expected) in spaces {
        for file in files(&orange, 1, Some(&profile)) {
            assert_near(shown(&file).pixel(1, 1), expected, 2);
        }
    }
    let ramp = RgbImage::from_fn(256, 1, |x, _| Rgb([x as u8, 255 - x as u8, 3]));
    assert_eq!(shown(&files(&ramp, 1, Some(&ColorProfile::new_srgb()))[0]), shown(&files(&ramp, 1, None)[0]));
}

#[test]
fn a_png_may_state_its_colour_space_in_chunks() {
    let numbers = |values: &[u32]| Vec::from_iter(values.iter().flat_map(|value| value.to_be_bytes()));
    let p3 = numbers(&[31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000]);
    let linear = (*b"gAMA", numbers(&[100_000]));
    for (chunks, expected) in [
        (vec![linear.clone()], [229, 168, 122]),
        (vec![(*b"gAMA", numbers(&[45455]))], [200, 100, 50]),
        (vec![linear.clone(), (*b"sRGB", vec![0])], [200, 100, 50]),
        (vec![(*b"cHRM", p3)], [215, 93, 31]),
        (vec![linear, (*b"cICP", vec![12, 13, 0, 1])], [215, 93, 31]),
    ] {
        for (depth, data) in
            [(png::BitDepth::Eight, &[200, 100, 50][..]), (png::BitDepth::Sixteen, &[200, 200, 100, 100, 50, 50])]
        {
            let mut file = Vec::new();
            let mut encoder = png::Encoder::new(&mut file, 1, 1);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_depth(depth);
            let mut writer = encoder.write_header().unwrap();
            chunks.iter().for_each(|(name, data)| writer.write_chunk(png::chunk::ChunkType(*name), data).unwrap());
            writer.write_image_data(data).unwrap();
            writer.finish().unwrap();
            assert_near(shown(&file).pixel(0, 0), expected, 1);
        }
    }
}

#[test]
fn backdrops_environments_and_diffs_see_the_photograph_and_textures_the_stored_pixels() {
    let p3 = |color| files(&RgbImage::from_pixel(4, 2, Rgb(color)), 6, Some(&ColorProfile::new_display_p3()));
    let ([photograph, ..], [red, ..], [redder, ..]) = (p3([200, 100, 50]), p3([250, 0, 0]), p3([255, 0, 0]));
    let folder = Folder::new().with("a.png", &photograph).with("red.png", red).with("redder.png", redder);
    let folder = folder.with("s.toml", "[image]\nbackdrop = 'a.png'\n[[object]]\nshape = 'cube'");
    let upright = shown(&photograph);
    let softshade::Background::Backdrop(backdrop) = folder.load("s.toml").scene.background else {
        panic!("there is no backdrop")
    };
    assert_eq!((upright.size(), backdrop.picture()), ([2, 4], &upright));

    let environment = Environment::open(folder.path("a.png")).unwrap();
    assert_eq!(environment.size(), [2, 4]);
    assert_pixel(upright.pixel(0, 0), environment.radiance().next().unwrap().map(f64::from));

    upright.save(folder.path("b.png")).unwrap();
    let same = |a, b| Comparison::of_files(folder.path(a), folder.path(b), Tolerance::default()).unwrap().matches();
    assert!(same("a.png", "b.png") && !same("red.png", "redder.png"));

    let stored = Texture::open(folder.path("a.png")).unwrap();
    assert_eq!((stored.picture().size(), stored.picture().pixel(0, 0)), ([4, 2], [200, 100, 50, 255]));
}

fn radiance(bytes: &[u8]) -> Vec<[f32; 3]> {
    Environment::open(Folder::new().with("a", bytes).path("a")).unwrap().radiance().collect()
}

/// Two by one. Each part has its name, and each of its channels the same value twice.
fn exr(parts: &[(&str, &[(&str, f32)])]) -> Vec<u8> {
    let layer = |&(name, channels): &(&str, &[(&str, f32)])| {
        let channel = |&(name, value): &(&str, f32)| AnyChannel::new(name, FlatSamples::F32(vec![value; 2]));
        let channels = AnyChannels::sort(channels.iter().map(channel).collect());
        Layer::new((2, 1), LayerAttributes::named(name), Encoding::default(), channels)
    };
    let (mut bytes, window) = (Cursor::new(Vec::new()), exr::prelude::ImageAttributes::with_size((2, 1)));
    Image::from_layers(window, Vec::from_iter(parts.iter().map(layer))).write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

#[test]
fn a_panorama_is_found_under_any_signature_and_in_any_layer() {
    for signature in ["#?RADIANCE", "#?RGBE"] {
        let header = format!("{signature}\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 1\n");
        assert_eq!(radiance(&[header.as_bytes(), &[128, 64, 32, 131]].concat()), [[4.0, 2.0, 1.0]]);
    }
    let (plain, other) = ([("R", 4.0), ("G", 2.0), ("B", 1.0)], [("R", 9.0), ("G", 9.0), ("B", 9.0)]);
    let passes = Vec::from_iter((0..30).map(|nth| format!("View.AO{nth}.R")));
    let mut blender = vec![("View.Combined.R", 4.0), ("View.Combined.G", 2.0), ("View.Combined.B", 1.0)];
    blender.extend(passes.iter().map(|name| (name.as_str(), 9.0)));
    for parts in [
        &[("a", &blender[..])][..],
        &[("depth", &[("Z", 9.0)]), ("albedo", &other), ("beauty", &plain)],
        &[("a", &[("Normal.Y", 9.0), ("sky.red", 4.0), ("sky.green", 2.0), ("sky.blue", 1.0)])],
    ] {
        assert_eq!(radiance(&exr(parts)), [[4.0, 2.0, 1.0]; 2]);
    }
    assert_eq!(radiance(&exr(&[("a", &[("Y", 3.0)])])), [[3.0; 3]; 2]);

    let mut tiff = Cursor::new(Vec::new());
    image::Rgb32FImage::from_pixel(1, 1, Rgb([4.0, 2.0, 0.5])).write_to(&mut tiff, image::ImageFormat::Tiff).unwrap();
    assert_eq!(radiance(tiff.get_ref()), [[4.0, 2.0, 0.5]]);
}

#[test]
fn an_infinite_sun_is_as_bright_as_its_file_could_say() {
    let odd = [("R", f32::INFINITY), ("G", f32::NAN), ("B", -3.0)];
    assert_eq!(radiance(&exr(&[("a", &odd)]))[0], [65504.0, 0.0, 0.0]);
    let brighter = Environment::new([1, 1], &[[f32::INFINITY, 1e6, f32::NEG_INFINITY]]).unwrap();
    assert_eq!(brighter.radiance().next(), Some([1e6, 1e6, 0.0]));
}
