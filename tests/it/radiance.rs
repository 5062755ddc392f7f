//! Light beyond white, more shading than pixels, and what a shop needs around its picture.

use softshade::*;

use crate::support::*;

fn sheet(z: f32, material: Material) -> Object {
    Object::new(rectangle([-20.0; 2], [20.0; 2], z)).with_material(material)
}

fn glass() -> Material {
    Material { transmission: 1.0, ..Material::pbr([0.5, 1.0, 1.0], 0.0, 0.0) }
}

#[test]
fn radiance_is_neither_exposed_nor_mapped_nor_clipped() {
    let half = Object::new(rectangle([-9.0; 2], [0.5, 9.0], 0.0)).with_material(glowing([1000.0, 0.25, 0.0]));
    let scene = Scene { samples: 4, exposure: 3.0, tone_map: ToneMap::Aces, ..flat_view([4, 2], [half]) };
    let outputs = [Output::Color, Output::Radiance, Output::Depth];
    let images = Renderer::new().render_images(&scene, &[scene.view()], &outputs).unwrap().remove(0);
    let row: Vec<[f32; 4]> = bytemuck::pod_collect_to_vec(&images[1].bytes()[..64]);
    assert_eq!(row[1..], [[1000.0, 0.25, 0.0, 1.0], [500.0, 0.125, 0.0, 1.0], [0.0, 0.0, 0.0, 1.0]]);
    assert!(images[0].clone().into_picture() == render(&scene));

    let folder = Folder::new();
    images[1].save(folder.path("light.exr")).unwrap();
    let read = Environment::open(folder.path("light.exr")).unwrap();
    assert!(read.radiance().any(|[red, ..]| (red - 1000.0).abs() < 8.0));
}

#[test]
fn a_bright_window_stays_bright_through_glass() {
    let mut scene = flat_view([16, 16], [sheet(-1.0, glowing([20.0; 3])), sheet(0.0, glass()), sheet(1.0, glass())]);
    scene.lights = vec![Light::ambient().with_intensity(0.0)];
    assert_eq!(middle(&render(&scene)), [255; 4]);
    let [red, green, ..] = Renderer::new().data::<[f32; 4]>(&scene, Output::Radiance)[136];
    assert!((green - 20.0 * 0.96 * 0.96).abs() < 0.1 && (red - green / 4.0).abs() < 0.01, "{red} and {green}");
    scene.tone_map = ToneMap::Neutral;
    let bare = Scene { objects: vec![sheet(0.0, glowing([red, green, green]))], ..scene.clone() };
    assert_eq!(count_differences(&render(&scene), &render(&bare), 1), 0);
    assert_same_everywhere(&scene);
}

#[test]
fn supersampling_is_the_mean_of_a_larger_picture_and_leaves_data_alone() {
    let mut scene = Scene { size: [37, 21], background: Background::Transparent, ..gallery("torus") };
    let large: Vec<[f32; 4]> = Renderer::new().data(&Scene { size: [111, 63], ..scene.clone() }, Output::Linear);
    let depths = Renderer::new().depths(&scene);
    scene.supersample = Some(3);
    assert_eq!(Renderer::new().depths(&scene), depths);
    for (nth, pixel) in render(&scene).pixels().iter().enumerate() {
        let nine =
            || (0..9).map(|within| large[(nth / 37 * 3 + within / 3) * 111 + nth % 37 * 3 + within % 3].map(f64::from));
        let (red, alpha): (f64, f64) = (nine().map(|it| it[0] * it[3]).sum(), nine().map(|it| it[3]).sum());
        assert!((f64::from(pixel[3]) - 255.0 * alpha / 9.0).abs() < 0.6);
        assert!(alpha == 0.0 || (f64::from(pixel[0]) - level(red / alpha)).abs() < 0.6);
    }
    assert_same_everywhere(&scene);
}

#[test]
fn supersampling_keeps_the_width_of_lines_and_a_calibrated_camera() {
    let line = Mesh::builder(&[[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0]]).faces([[0, 1]]).build().unwrap();
    let mut scene =
        flat_view([20, 20], [Object { line_width: 4.0, ..Object::new(line).with_material(glowing(Color::WHITE)) }]);
    scene.camera.projection = Projection::Pinhole { fx: 200.0, fy: 200.0, cx: 9.5, cy: 4.5 };
    let column = |scene: &Scene| Vec::from_iter((0..20).filter(|&y| render(scene).pixel(10, y)[0] > 0));
    assert_eq!(column(&scene), [3, 4, 5, 6]);
    assert_eq!(column(&Scene { supersample: Some(2), ..scene }), [3, 4, 5, 6]);
}

#[test]
fn the_product_style_has_a_long_lens_unless_the_view_is_given_and_a_margin_to_choose() {
    let with = |given: &[(&str, &str)]| {
        let (mut scene, mut settings) = (Scene::new([Object::new(Shape::Sphere.mesh())]), Settings::new());
        given.iter().for_each(|(name, text)| _ = settings.parse(name, text).unwrap());
        settings.parse("style", "product").unwrap().parse("size", "100").unwrap().apply(&mut scene).unwrap();
        scene
    };
    for (given, fov) in [(&[][..], 20.0), (&[("fov", "35")], 35.0), (&[("position", "0,0,9")], 35.0)] {
        assert_eq!(with(given).fitted_camera().unwrap().projection, Projection::Perspective { fov });
    }
    let ids = Renderer::new().ids(&with(&[("margin", "0.2")]));
    assert_eq!(ids[5000..5100].iter().sum::<u32>(), 60);
}

#[test]
fn a_lower_quality_makes_a_smaller_file_that_still_shows_the_picture() {
    let (picture, folder) = (Picture::open("golden/tableware.png").unwrap(), Folder::new());
    let [coarse, fine] = [30, 90].map(|quality| {
        write_whole(folder.path("a.jpg"), |file| picture.write_jpeg(quality, file)).unwrap();
        std::fs::metadata(folder.path("a.jpg")).unwrap().len()
    });
    assert!(3 * coarse < 2 * fine, "{coarse} and {fine}");
    assert!(
        count_differences(&Picture::open(folder.path("a.jpg")).unwrap(), &picture, 12) < picture.pixels().len() / 100
    );
    assert_mentions(&picture.write_jpeg(0, Vec::new()).unwrap_err().to_string(), &["quality", "100"]);
}

#[test]
fn a_shadow_in_a_gif_darkens_a_white_page_by_its_alpha() {
    for alpha in [0, 40, 160, 255] {
        let mut picture = Picture::new([16, 16]).unwrap();
        picture.pixels_mut()[128..].fill([0, 0, 0, alpha]);
        let bytes = AnimatedPicture::encode(AnimatedFormat::Gif, &[picture], 25).unwrap();
        let mut decoder = gif::DecodeOptions::new().read_info(&bytes[..]).unwrap();
        let (palette, frame) =
            (decoder.global_palette().unwrap().to_vec(), decoder.read_next_frame().unwrap().unwrap());
        let dots = frame.buffer.iter().filter(|&&index| Some(index) != frame.transparent);
        let darkness = dots.map(|&index| usize::from(255 - palette[3 * usize::from(index)])).sum::<usize>() / 128;
        assert!(darkness.abs_diff(alpha.into()) <= 4, "{darkness} for {alpha}");
    }
}
