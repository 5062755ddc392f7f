//! Saving pictures as JPEG and WebP, and linear colour as EXR and NumPy arrays.

use softshade::{Output, OutputImage, Picture};

use crate::support::*;

const PNG: &[u8] = b"\x89PNG";
const JPEG: &[u8] = b"\xff\xd8\xff";

fn painted(size: [u32; 2], color: impl Fn(u32, u32) -> [u8; 4]) -> Picture {
    Picture::from_pixels(size, Vec::from_iter((0..size[0] * size[1]).map(|nth| color(nth % size[0], nth / size[0]))))
        .unwrap()
}

fn saved_and_opened(picture: &Picture, name: &str) -> Picture {
    let folder = Folder::new();
    picture.save(folder.path(name)).unwrap();
    Picture::open(folder.path(name)).unwrap()
}

#[test]
fn the_extension_picks_the_format_and_any_other_name_is_refused() {
    let (folder, picture) = (Folder::new(), painted([3, 2], |_, _| [9; 4]));
    for (name, start) in [("a.jpg", JPEG), ("a.JPEG", JPEG), ("a.webp", b"RIFF"), ("a.png", PNG)] {
        picture.save(folder.path(name)).unwrap();
        assert!(std::fs::read(folder.path(name)).unwrap().starts_with(start), "{name}");
    }
    for name in ["a", "a.tmp", "a.exr"] {
        assert_mentions(&picture.save(folder.path(name)).unwrap_err().to_string(), &[".png, .jpg or .webp"]);
        assert!(!folder.path(name).exists());
    }
}

#[test]
fn a_webp_is_exact_with_or_without_alpha() {
    for alpha in [255, 7] {
        let picture = painted([37, 21], |x, y| [(7 * x) as u8, (x * y) as u8, y as u8, alpha | y as u8]);
        assert_eq!(saved_and_opened(&picture, "a.webp"), picture);
    }
    let widest = painted([softshade::MAX_SIDE, 1], |x, _| [x as u8, 0, 0, 255]);
    assert_eq!(image::load_from_memory(&bytes_of(&widest, softshade::PictureFormat::WebP)).unwrap().width(), 16384);
}

fn bytes_of(picture: &Picture, format: softshade::PictureFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    picture.write(format, &mut bytes).unwrap();
    bytes
}

#[test]
fn a_jpeg_keeps_colours_one_pixel_wide() {
    // Subsampled chroma would make all of it purple, some 90 levels off.
    let stripes = painted([33, 17], |x, _| if x % 2 == 0 { [220, 30, 30, 255] } else { [30, 30, 220, 255] });
    assert_eq!(count_differences(&saved_and_opened(&stripes, "a.jpg"), &stripes, 12), 0);
}

#[test]
fn a_jpeg_lays_what_is_transparent_over_white() {
    let picture = painted([24, 8], |x, _| [0, 0, 0, [0, 128, 255][x as usize / 8]]);
    let expected = painted([24, 8], |x, _| [[255; 4], [127, 127, 127, 255], [0, 0, 0, 255]][x as usize / 8]);
    assert_eq!(count_differences(&saved_and_opened(&picture, "a.jpg"), &expected, 1), 0);
    assert_eq!(saved_and_opened(&picture, "a.jpg").pixel(3, 3), [255; 4], "shops ask for pure white");
}

#[test]
fn linear_colour_keeps_its_alpha_in_every_file() {
    let (folder, pixel) = (Folder::new(), [0.5f32, 0.25, 1.0, 0.5]);
    let image = OutputImage::from_bytes(Output::Linear, [1, 1], bytemuck::bytes_of(&pixel).to_vec()).unwrap();
    for name in ["a.exr", "a.npy", "a.png"] {
        image.save(folder.path(name)).unwrap();
    }
    let file = exr::prelude::read_first_flat_layer_from_file(folder.path("a.exr")).unwrap();
    let channels = file.layer_data.channel_data.list.iter();
    let stored =
        channels.map(|channel| (channel.name.to_string(), channel.sample_data.value_by_flat_index(0).to_f32()));
    assert!(
        stored.eq([("A", 0.5), ("B", 0.5), ("G", 0.125), ("R", 0.25)].map(|(name, value)| (name.to_string(), value)))
    );
    let npy = std::fs::read(folder.path("a.npy")).unwrap();
    assert_mentions(&String::from_utf8_lossy(&npy[..128]), &["<f4", "(1, 1, 4)"]);
    assert_eq!(&npy[128..], image.bytes());
    assert_eq!(Picture::open(folder.path("a.png")).unwrap().pixel(0, 0), [188, 137, 255, 128]);

    let color = OutputImage::from_bytes(Output::Color, [1, 1], vec![0; 4]).unwrap();
    assert_mentions(&color.save(folder.path("b.exr")).unwrap_err().to_string(), &[".webp", "`linear`"]);
}

#[cfg(feature = "cli")]
#[test]
fn the_command_writes_each_format_by_extension_or_by_option() {
    let folder = Folder::new()
        .with("s.toml", "[image]\nsize = [40, 30]\nbackground = 'transparent'\n[[object]]\nshape = 'torus'\n");
    for format in ["png", "jpg", "jpeg", "webp", "exr", "npy"] {
        folder.succeed(&format!("render s.toml -o a.{format}"));
        let piped = folder.succeed(&format!("render s.toml -o - --format {format} --simd baseline --threads 1"));
        assert_eq!(folder.bytes(&format!("a.{format}")), piped, "{format}");
    }
    let open = |name: &str| Picture::open(folder.path(name)).unwrap();
    assert_eq!(open("a.webp"), open("a.png"));
    assert!(open("a.jpg").pixel(0, 0).iter().all(|&level| level > 250));
    assert_eq!(count_differences(&open("a.exr"), &open("a.png"), 1), 0);

    folder.succeed("render s.toml -o named.jpg --format png");
    assert_eq!(folder.bytes("named.jpg"), folder.bytes("a.png"));
    folder.succeed("render s.toml -o b.exr --output-linear b.npy");
    assert_eq!([folder.bytes("b.exr"), folder.bytes("b.npy")], [folder.bytes("a.exr"), folder.bytes("a.npy")]);
    folder.succeed("render s.toml --turntable 2 --format webp -o {name}.views/");
    assert!(folder.bytes("s.toml.views/001.webp").starts_with(b"RIFF"));

    assert_mentions(&folder.json("render s.toml -o a.jpg --json --strict")["warnings"].to_string(), &["no alpha"]);
    assert_mentions(&folder.fail("render s.toml --compare -o c.exr"), &["--compare"]);
}
