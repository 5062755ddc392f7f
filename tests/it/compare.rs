//! Comparing pictures.

use image::{DynamicImage, ImageBuffer, Rgb};
use softshade::*;

use crate::support::*;

pub fn painted(size: [u32; 2], paint: impl Fn(u32, u32) -> [u8; 4]) -> Picture {
    let mut picture = Picture::new(size).unwrap();
    (0..).zip(picture.pixels_mut()).for_each(|(nth, pixel)| *pixel = paint(nth % size[0], nth / size[0]));
    picture
}

pub fn png(picture: &Picture) -> Vec<u8> {
    let mut bytes = Vec::new();
    picture.write(softshade::PictureFormat::Png, &mut bytes).unwrap();
    bytes
}

fn grey(level: u8) -> [u8; 4] {
    [level, level, level, 255]
}

#[test]
fn a_comparison_counts_measures_and_locates() {
    let changed = painted([30, 20], |x, y| match (x, y) {
        (3, 15) => [100, 101, 100, 255],
        (20, 4) => [100, 100, 95, 255],
        (9, 9) => [100, 100, 100, 215],
        _ => grey(100),
    });
    let under = |tolerance| Comparison::new(painted([30, 20], |_, _| grey(100)), changed.clone(), tolerance);
    let exact = under(Tolerance::EXACT);
    assert_eq!((exact.differing_pixels(), exact.max_difference(), exact.region()), (3, 40, Some([[3, 4], [20, 15]])));
    assert_eq!([0, 1, 4, 5, 40, 255].map(|levels| exact.pixels_over(levels)), [3, 2, 2, 1, 0, 0]);
    assert_eq!(
        [(0, 2), (0, 3), (5, 0), (5, 1), (40, 0)]
            .map(|(levels, pixels)| under(Tolerance::new(levels, pixels)).matches()),
        [false, true, false, true, true]
    );
}

#[test]
fn colour_under_zero_alpha_is_ignored() {
    assert!(
        Comparison::new(painted([2, 2], |_, _| [255, 0, 0, 0]), painted([2, 2], |_, _| [0; 4]), Tolerance::EXACT)
            .matches()
    );
}

#[test]
fn different_sizes_never_match() {
    let comparison = Comparison::new(
        painted([4, 2], |_, _| grey(0)),
        painted([2, 4], |_, _| grey(0)),
        Tolerance::new(255, u64::MAX),
    );
    assert!(!comparison.matches() && comparison.flip_mean().is_none() && comparison.diff_picture().size() == [4, 4]);
    assert_mentions(&comparison.to_string(), &["4x2", "2x4"]);
}

#[test]
fn colour_types_and_depths_compare_by_value() {
    let folder = Folder::new().with("ours.png", png(&painted([4, 1], |x, _| grey(85 * x as u8))));
    let ours = image::open(folder.path("ours.png")).unwrap();
    let mut palette = Vec::new();
    let mut encoder = ::png::Encoder::new(&mut palette, 4, 1);
    encoder.set_color(::png::ColorType::Indexed);
    encoder.set_palette([255, 255, 255, 170, 170, 170, 85, 85, 85, 0, 0, 0].as_slice());
    encoder.write_header().unwrap().write_image_data(&[3, 2, 1, 0]).unwrap();
    let folder = folder.with("palette.png", palette);
    let others: [(&str, DynamicImage); 4] = [
        ("grey.png", ours.to_luma8().into()),
        ("rgba.png", ours.to_rgba8().into()),
        ("deep.png", ours.to_rgb16().into()),
        ("other.bmp", ours.clone()),
    ];
    others.iter().for_each(|(name, image)| image.save(folder.path(name)).unwrap());
    let against = |name| Comparison::of_files(folder.path("ours.png"), folder.path(name), Tolerance::EXACT).unwrap();
    for name in ["palette.png", "grey.png", "rgba.png", "deep.png", "other.bmp"] {
        assert!(against(name).matches(), "{name}");
    }
    ImageBuffer::from_fn(4, 1, |x, _| Rgb([(85 * 257 * x as u16) ^ 1; 3])).save(folder.path("finer.png")).unwrap();
    assert_eq!((against("finer.png").differing_pixels(), against("finer.png").max_difference()), (4, 1));
}

#[test]
fn a_picture_cut_short_anywhere_is_an_error_with_its_name() {
    let folder = Folder::new().with("whole.png", png(&painted([16, 16], |x, y| grey((x * y) as u8))));
    for name in ["whole.jpg", "whole.bmp"] {
        image::open(folder.path("whole.png")).unwrap().save(folder.path(name)).unwrap();
    }
    for name in ["whole.png", "whole.jpg", "whole.bmp"] {
        let bytes = std::fs::read(folder.path(name)).unwrap();
        assert_eq!(Picture::open(folder.path(name)).unwrap().size(), [16, 16]);
        for length in (0..bytes.len()).rev().step_by(7) {
            std::fs::write(folder.path("cut"), &bytes[..length]).unwrap();
            assert_mentions(&Picture::open(folder.path("cut")).expect_err(name).to_string(), &["cut: "]);
        }
    }
}

#[test]
fn one_changed_pixel_gets_a_frame_that_survives_shrinking() {
    let changed = painted([1920, 1080], |x, y| grey(if (x, y) == (700, 300) { 101 } else { 100 }));
    let diff = Comparison::new(painted([1920, 1080], |_, _| grey(100)), changed, Tolerance::EXACT).diff_picture();
    assert_eq!(diff.pixel(700, 300), [255, 0, 0, 255]);
    let marked: Vec<(u32, u32)> = (0..)
        .zip(diff.pixels())
        .filter(|(_, pixel)| pixel[0] != pixel[2])
        .map(|(nth, _)| (nth % 1920, nth / 1920))
        .collect();
    assert!(marked.len() > 500 && marked.iter().all(|&(x, y)| x.abs_diff(700) <= 40 && y.abs_diff(300) <= 40));
}

#[test]
fn flip_agrees_with_its_authors_tool() {
    type Paint = fn(u32, u32) -> [u8; 4];
    let checks: Paint = |x, y| grey(if (x / 8 + y / 8) % 2 == 0 { 30 } else { 220 });
    let ramp: Paint = |x, y| [(2 * x) as u8, (3 * y) as u8, (x + y) as u8, 255];
    // Means from flip_evaluator 1.7 on the same pictures.
    let cases: [(Paint, Paint, f64); 5] = [
        (|_, _| grey(0), |_, _| grey(255), 0.96732),
        (checks, |x, y| grey(if ((x + 1) / 8 + y / 8) % 2 == 0 { 30 } else { 220 }), 0.26068),
        (ramp, |x, y| [(2 * x) as u8, (3 * y + 9) as u8, (x + y) as u8, 255], 0.20020),
        (|_, _| grey(60), |x, y| grey(if x % 20 == 7 && y % 20 == 9 { 255 } else { 60 }), 0.02296),
        (ramp, checks, 0.86895),
    ];
    for (expected, actual, mean) in cases {
        let under = |tolerance| Comparison::new(painted([100, 70], expected), painted([100, 70], actual), tolerance);
        let found = under(Tolerance::EXACT).flip_mean().unwrap();
        assert!((found - mean).abs() < 2e-4, "{found}, not {mean}");
        assert!(
            under(Tolerance::perceptual(mean + 0.001)).matches()
                && !under(Tolerance::perceptual(mean - 0.001)).matches()
        );
    }
}

#[test]
fn flip_sees_a_change_of_alpha_alone() {
    let comparison = Comparison::new(painted([8, 8], |_, _| grey(0)), painted([8, 8], |_, _| [0; 4]), Tolerance::EXACT);
    assert!(comparison.flip_mean().unwrap() > 0.9);
}
