//! Sections, against areas that are known on paper.

use std::f64::consts::PI;

use glam::DVec3;
use softshade::*;

use crate::support::*;

const SIDE: u32 = 200;

/// A solid of revolution about Z. Its profile, of radius and z, is counter-clockwise.
fn lathe(profile: &[[f32; 2]], closed: bool) -> (Vec<[f32; 3]>, Vec<[u32; 4]>) {
    const AROUND: u32 = 256;
    let count = profile.len() as u32;
    let turns = (0..AROUND).map(|step| (step as f32 / AROUND as f32 * std::f32::consts::TAU).sin_cos());
    let positions = turns.flat_map(|(sine, cosine)| profile.iter().map(move |&[r, z]| [r * cosine, r * sine, z]));
    let vertex = |step: u32, nth: u32| step % AROUND * count + nth % count;
    let quad = |step, nth| [vertex(step, nth), vertex(step + 1, nth), vertex(step + 1, nth + 1), vertex(step, nth + 1)];
    let quads = (0..AROUND).flat_map(|step| (0..count - u32::from(!closed)).map(move |nth| quad(step, nth)));
    (positions.collect(), quads.collect())
}

fn object<P: AsRef<[u32]>>((positions, faces): (Vec<[f32; 3]>, Vec<P>)) -> Object {
    Object::new(Mesh::builder(&positions).faces(faces).build().unwrap())
}

fn tube(inner: f32, outer: f32) -> (Vec<[f32; 3]>, Vec<[u32; 4]>) {
    lathe(&[[inner, -5.0], [outer, -5.0], [outer, 5.0], [inner, 5.0]], true)
}

fn cut(objects: impl IntoIterator<Item = Object>, section: &str) -> Scene {
    let mut scene = flat_view([SIDE; 2], objects);
    scene.section = Some(section.parse().unwrap());
    scene
}

/// The pixels of an object, counted from 1, that show no face of its mesh.
fn cap_area(scene: &Scene, id: u32) -> f64 {
    let mut renderer = Renderer::new();
    let (ids, faces) = (renderer.ids(scene), renderer.faces(scene));
    ids.iter().zip(faces).filter(|&pixel| pixel == (&id, 0)).count() as f64
}

#[track_caller]
fn assert_ring(area: f64, inner: f64, outer: f64) {
    let expected = PI * (outer * outer - inner * inner);
    assert!((area - expected).abs() < 0.005 * expected, "{area} should be {expected}");
}

#[test]
fn a_tube_is_capped_by_a_ring() {
    let scene = cut([object(tube(40.0, 80.0))], "z=1");
    assert_ring(cap_area(&scene, 1), 40.0, 80.0);
    assert_eq!(Renderer::new().depths(&scene)[(100 * SIDE + 160) as usize], 9.0);
}

#[test]
fn a_plane_through_vertices_gives_the_whole_cap() {
    let mut scene = cut([object(tube(40.0, 80.0)).with_transform(Transform::IDENTITY.rotated([90.0, 0.0, 0.0]))], "z");
    scene.camera.position = Some([0.0, 0.0, 100.0]);
    assert_eq!(cap_area(&scene, 1), 2.0 * 40.0 * 10.0);
}

#[test]
fn an_open_surface_is_only_cut() {
    // It is seen from behind.
    let mut scene = cut([object(lathe(&[[40.0, 5.0], [80.0, -5.0]], false))], "z=0");
    scene.objects[0].cull = Cull::Back;
    assert_eq!(cap_area(&scene, 1), 0.0);
    let ids = Renderer::new().ids(&scene);
    assert_ring(ids.iter().sum::<u32>().into(), 60.0, 80.0);
}

#[test]
fn solids_as_files_really_have_them_are_capped() {
    let (positions, quads) = tube(40.0, 80.0);
    let reversed = |every: usize| {
        let turn =
            |(nth, &[a, b, c, d]): (usize, &[u32; 4])| if nth % every == 0 { [d, c, b, a] } else { [a, b, c, d] };
        object((positions.clone(), quads.iter().enumerate().map(turn).collect()))
    };
    let mut dice = fastrand::Rng::with_seed(1);
    let jittered = quads.as_flattened().iter().map(|&vertex| positions[vertex as usize].map(|x| x + 2e-4 * dice.f32()));
    let soup =
        object((jittered.collect(), (0..quads.len() as u32).map(|nth| [0, 1, 2, 3].map(|k| 4 * nth + k)).collect()));
    let mirrored = object(tube(40.0, 80.0)).with_transform(Transform::IDENTITY.scaled([-1.0, 1.0, 1.0]));
    for solid in [reversed(1), reversed(7), soup, mirrored] {
        assert_ring(cap_area(&cut([solid], "z=1"), 1), 40.0, 80.0);
    }

    // By material, as glTF has it.
    let halves = [&quads[..700], &quads[700..]].map(|half| object((positions.clone(), half.to_vec())));
    assert_ring(cap_area(&cut(halves, "z=1"), 1), 40.0, 80.0);
}

#[test]
fn a_cavity_stays_empty_and_a_smaller_solid_takes_its_place() {
    let (mut positions, mut quads) = lathe(&[[0.0, -5.0], [80.0, -5.0], [80.0, 5.0], [0.0, 5.0]], false);
    let (hollow, first) = (lathe(&[[0.0, 3.0], [50.0, 3.0], [50.0, -3.0], [0.0, -3.0]], false), positions.len() as u32);
    positions.extend(hollow.0);
    quads.extend(hollow.1.iter().map(|quad| quad.map(|vertex| first + vertex)));
    assert_ring(cap_area(&cut([object((positions, quads))], "z=1"), 1), 50.0, 80.0);

    let scene = cut([object(tube(40.0, 80.0)), object(tube(10.0, 50.0))], "z=1");
    assert_ring(cap_area(&scene, 1), 50.0, 80.0);
    assert_ring(cap_area(&scene, 2), 10.0, 50.0);
}

#[test]
fn a_face_in_the_plane_is_not_hatched() {
    let flanged =
        || object(lathe(&[[20.0, -5.0], [80.0, -5.0], [80.0, 0.0], [50.0, 0.0], [50.0, 5.0], [20.0, 5.0]], true));
    assert_ring(cap_area(&cut([flanged()], "z=0"), 1), 20.0, 50.0);
    assert_eq!(cap_area(&cut([flanged()], "z=5"), 1), 0.0);
    assert!(Renderer::new().ids(&cut([flanged()], "z=-5")).iter().all(|&id| id == 0));
}

#[test]
fn what_remains_looks_as_it_did() {
    for name in ["maps", "textures", "coarse-sphere", "strokes", "scalars"] {
        let mut scene = gallery(name);
        (scene.samples, scene.shadows, scene.occlusion, scene.edges) = (1, false, false, false);
        scene.camera = scene.fitted_camera().unwrap();
        let (whole, mut renderer) = (render(&scene), Renderer::new());
        let before = renderer.depths(&scene);
        scene.section = Some("1,0.3,0".parse().unwrap());
        scene.edge_width = 1e-6;
        let (after, picture) = (renderer.depths(&scene), render(&scene));
        let is_kept = |&nth: &usize| after[nth] > 0.0 && (after[nth] / before[nth] - 1.0).abs() < 1e-5;
        let differs =
            |nth: &&usize| (0..3).any(|part| whole.pixels()[**nth][part].abs_diff(picture.pixels()[**nth][part]) > 6);
        let kept = Vec::from_iter((0..whole.pixels().len()).filter(is_kept));
        let changed = kept.iter().filter(differs).count();
        assert!(kept.len() > 300 && changed * 50 < kept.len(), "{name}: {changed} of {}", kept.len());
    }
}

#[test]
fn numbers_and_weights_are_those_of_the_whole_mesh() {
    let gone = Object::new(rectangle([50.0, 50.0], [60.0, 60.0], 1.0));
    let mut scene = cut([gone, Object::new(rectangle([-90.0, -90.0], [90.0, 90.0], 0.0))], "1,0.5,0,7");
    let outputs = |scene: &Scene| {
        let count = (SIDE * SIDE) as usize;
        let (mut ids, mut triangles, mut weights) = (vec![0; count], vec![0; count], vec![[0.0; 3]; count]);
        let buffers = [Buffer::ids(&mut ids), Buffer::triangles(&mut triangles), Buffer::barycentrics(&mut weights)];
        Renderer::new().render_views(scene, &[scene.view()], buffers).unwrap();
        (ids, triangles, weights, Renderer::new().pick(scene, [60, 170]).unwrap().unwrap())
    };
    let (ids, triangles, weights, hit) = outputs(&scene);
    scene.section = None;
    let (_, all_triangles, all_weights, whole_hit) = outputs(&scene);

    let near = |a: [f32; 3], b: [f32; 3]| (0..3).all(|part| (a[part] - b[part]).abs() < 1e-4);
    // Pixel centres lie exactly on the diagonal.
    let kept = Vec::from_iter((0..ids.len()).filter(|&nth| ids[nth] != 0 && nth / 200 + nth % 200 != 199));
    assert!((17_000..18_000).contains(&kept.len()), "{}", kept.len());
    assert!(
        kept.iter()
            .all(|&nth| ids[nth] == 2 && triangles[nth] == all_triangles[nth] && near(weights[nth], all_weights[nth]))
    );
    assert_eq!((hit.object, hit.face, hit.triangle), (1, Some(0), whole_hit.triangle));
    assert!(near(hit.weights, whole_hit.weights));
}

#[test]
fn a_cap_is_picked_outlined_and_hatched_in_its_solids_colour() {
    let mut scene = cut([object(tube(40.0, 80.0)).with_material(Material::matte([1.0, 0.0, 0.0]))], "z=1");
    scene.edge_color = Color::srgb(0, 255, 0);
    let hit = Renderer::new().pick(&scene, [160, 100]).unwrap().unwrap();
    assert_eq!((hit.object, hit.face, hit.triangle, hit.normal), (0, None, None, [0.0, 0.0, 1.0]));
    assert!(DVec3::from(hit.position).distance(DVec3::new(60.5, -0.5, 1.0)) < 1e-4);

    let picture = render(&scene);
    let row = Vec::from_iter((145..175).map(|x| picture.pixel(x, 100)));
    assert!(row.iter().all(|&[red, green, blue, _]| red > 60 && green == 0 && blue == 0), "{row:?}");
    assert!(row.iter().any(|pixel| pixel[0] > row[0][0] + 10 || pixel[0] + 10 < row[0][0]), "{row:?}");
    assert!([139, 180].iter().all(|&x| picture.pixel(x, 100)[1] > 150));
}

#[test]
fn what_is_cut_away_casts_no_shadow() {
    let floor = || Object::new(rectangle([-90.0, -90.0], [90.0, 90.0], -8.0));
    let mut scene = cut([floor(), Object::new(rectangle([20.0, -50.0], [80.0, 50.0], 5.0))], "z=0");
    scene.lights = vec![Light::directional([-1.0, 0.0, -0.3]).with_shadows(true)];
    let picture = render(&scene);
    scene.objects = vec![floor()];
    assert_eq!(picture, render(&scene));
}

#[test]
fn a_section_gives_the_same_bytes_everywhere_and_follows_a_fit() {
    let mut scene = gallery("section");
    (scene.size, scene.occlusion, scene.section) = ([160, 120], false, Some("1,0.2,1,0.1".parse().unwrap()));
    assert_same_everywhere(&scene);
    let ids = Renderer::new().ids(&scene);
    _ = scene.fit();
    let after = Renderer::new().ids(&Scene::from_bytes(&scene.to_bytes()).unwrap());
    assert!(ids.iter().zip(&after).filter(|(a, b)| a != b).count() < 10);
}

#[test]
fn a_plane_is_read_as_people_type_it() {
    for (text, normal, offset, shown) in [
        ("X", [1.0, 0.0, 0.0], None, "x"),
        (" +z = 3.5", [0.0, 0.0, 1.0], Some(3.5), "z=3.5"),
        ("-y=2", [0.0, -1.0, 0.0], Some(-2.0), "-y=2"),
        ("1, 1, 0, -4", [1.0, 1.0, 0.0], Some(-4.0), "1,1,0,-4"),
    ] {
        let section: Section = text.parse().unwrap();
        assert_eq!((section.normal, section.offset, &*section.to_string()), (normal, offset, shown));
    }
    for (text, cause) in [("w", "x=3.5"), ("x=", "x=3.5"), ("1,2", "A,B,C,D"), ("0,0,0,1", "zero"), ("x=nan", "within")]
    {
        assert_mentions(&text.parse::<Section>().unwrap_err().to_string(), &["section", cause]);
    }
}

#[test]
fn too_many_cut_instances_are_refused() {
    let ball = Object::new(Shape::Sphere.mesh_with_segments([200, 100]).unwrap());
    let error = Renderer::new().render(&cut(vec![ball; 1000], "z")).unwrap_err();
    assert_mentions(&error.to_string(), &["section", "16777216"]);
}

#[cfg(feature = "cli")]
#[test]
fn the_command_says_why_a_section_does_not_show() {
    let folder = Folder::new().with("cube.toml", "[[object]]\nshape = 'cube'");
    let said = |plane: &str| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_softshade"));
        let run = command
            .arg("render")
            .arg(folder.path("cube.toml"))
            .args(["--size", "16", "--section"])
            .args(plane.split(' '));
        let output = run.arg("-o").arg(folder.path("cube.png")).output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert_mentions(&said("-x=0.5 --azimuth 30"), &["faces away", "--section x=0.5"]);
    assert_mentions(&said("y=7"), &["misses the model"]);
    assert_eq!([said("x"), said("-x=0.5")], ["", ""]);
}

fn cut_in_default_view(objects: Vec<Object>, plane: &str) -> Scene {
    let mut scene = Scene::new(objects);
    (scene.size, scene.section) = ([48, 48], Some(plane.parse().unwrap()));
    scene
}

#[test]
fn a_cut_that_would_face_away_from_the_default_view_keeps_the_other_side() {
    let cube = |plane| cut_in_default_view(vec![Object::new(Shape::Cube.mesh())], plane);
    let mut away = cube("-x=0.5");
    assert!(render(&away) == render(&cube("x=0.5")));
    assert_eq!(away.section_plane(), Some([1.0, 0.0, 0.0, 0.5]));

    // From above, the side that was asked for leaves only the end beyond x = 0.5.
    let mut mask = [0; 2];
    let mut above = Camera::look_at([0.0, 9.0, 0.0], [0.0; 3]);
    above.projection = Projection::Orthographic { height: Some(1.5) };
    Renderer::new().render_views(&away, &[View::new(above, [2, 1])], [Buffer::mask(&mut mask)]).unwrap();
    assert_eq!(mask, [0, 1]);
    away.camera.frame = Framing::All;
    assert_eq!(away.section_plane(), Some([-1.0, 0.0, 0.0, -0.5]));
}

#[test]
fn a_kept_section_follows_the_framing() {
    let stray = Transform::IDENTITY.scaled([0.01; 3]).translated([-900.0, 0.0, 0.0]);
    let cube = Object::new(Shape::Cube.mesh());
    let (mut scene, mut kept) =
        (cut_in_default_view(vec![cube.clone(), cube.with_transform(stray)], "x=0.2"), Renderer::new());
    for frame in [Framing::All, Framing::Subject] {
        scene.camera.frame = frame;
        assert!(kept.render(&scene).unwrap() == render(&scene));
    }
}

#[test]
fn in_a_heap_of_solids_the_smallest_has_the_cap() {
    // Bars of one height from x = 0, each longer than the last, so that each keeps one column.
    let bar = |nth: u8| {
        let half = f64::from(nth + 1) / 2.0;
        Object::new(Shape::Cube.mesh()).with_transform(Transform::IDENTITY.scaled([half, 1.0, 1.0]).translated([
            half - 50.0,
            0.0,
            0.0,
        ]))
    };
    let mut scene = flat_view([100, 1], (0..100).map(bar));
    scene.section = Some("z=0".parse().unwrap());
    let mut ids = [0; 100];
    Renderer::new().render_views(&scene, &[scene.view()], [Buffer::ids(&mut ids)]).unwrap();
    assert_eq!(ids, std::array::from_fn(|column| column as u32 + 1));
}
