//! Each stage of the pipeline under a scene that leaves the others idle, and then whole frames.

#![allow(missing_docs, reason = "criterion's macros make undocumented functions")]

use std::cell::LazyCell;
use std::fmt::Write;
use std::time::Duration;

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use softshade::*;

const FULL_HD: [u32; 2] = [1920, 1080];

fn torus(triangles: u32) -> Mesh {
    let around_tube = (triangles / 4).isqrt();
    Shape::Torus.mesh_with_segments([2 * around_tube, around_tube]).unwrap()
}

/// Positions and triangles of a rippled sheet, with no normals.
fn sheet(triangles: u32, phase: f32) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let cells = (triangles / 2).isqrt();
    let position = |nth: u32| {
        let [x, z] = [nth % (cells + 1), nth / (cells + 1)].map(|along| along as f32 / cells as f32);
        [x, 0.03 * libm::sinf(25.0 * x + phase) * libm::cosf(19.0 * z), -z]
    };
    let corners = (0..cells * cells).map(|nth| nth + nth / cells);
    let triangles = corners.flat_map(|a| [[a, a + 1, a + cells + 2], [a, a + cells + 2, a + cells + 1]]);
    ((0..(cells + 1).pow(2)).map(position).collect(), triangles.collect())
}

fn scene(objects: impl IntoIterator<Item = Object>) -> Scene {
    let mut scene = Scene::new(objects);
    (scene.size, scene.samples) = (FULL_HD, 1);
    scene.camera = scene.fitted_camera().unwrap();
    scene
}

/// Objects seen from straight above, where a plane of size 1 fills the picture.
fn from_above(objects: impl IntoIterator<Item = Object>) -> Scene {
    let mut scene = scene(objects);
    scene.camera = Camera::look_at([0.0, 1.7, 0.0], [0.0; 3]);
    scene
}

fn frames(criterion: &mut Criterion, name: &str, scene: &Scene) {
    let (mut renderer, mut picture) = (Renderer::new(), Picture::new(scene.size).unwrap());
    criterion.bench_function(name, |bencher| bencher.iter(|| renderer.render_into(scene, picture.canvas()).unwrap()));
}

fn loading(criterion: &mut Criterion) {
    let (positions, triangles) = sheet(200_000, 0.0);
    let mut obj = String::new();
    positions.iter().for_each(|[x, y, z]| writeln!(obj, "v {x:.6} {y:.6} {z:.6}").unwrap());
    triangles.iter().for_each(|[a, b, c]| writeln!(obj, "f {} {} {}", a + 1, b + 1, c + 1).unwrap());
    let file = tempfile::NamedTempFile::with_suffix(".obj").unwrap();
    std::fs::write(&file, obj).unwrap();
    criterion.bench_function("load/obj-200k", |bencher| bencher.iter(|| load(&file).unwrap()));

    let (positions, triangles) = sheet(2_000_000, 0.0);
    let mut stl = [&[0; 80][..], &(triangles.len() as u32).to_le_bytes()].concat();
    let counts = format!(
        "element vertex {}\nproperty float x\nproperty float y\nproperty float z\nelement face {}",
        positions.len(),
        triangles.len()
    );
    let mut ply = format!(
        "ply\nformat binary_little_endian 1.0\n{counts}\nproperty list uchar uint vertex_indices\nend_header\n"
    )
    .into_bytes();
    ply.extend(bytemuck::cast_slice::<_, u8>(&positions));
    for triangle in &triangles {
        stl.extend(
            [&[0; 12], bytemuck::cast_slice(&triangle.map(|vertex| positions[vertex as usize])), &[0; 2][..]].concat(),
        );
        ply.extend([&[3], bytemuck::cast_slice::<_, u8>(triangle)].concat());
    }
    for (format, bytes) in [("stl", stl), ("ply", ply)] {
        std::fs::write(&file, bytes).unwrap();
        let to_png = || {
            let mut scene =
                Loader::new().load_bytes(format!("sheet.{format}"), std::fs::read(&file).unwrap()).unwrap().scene;
            scene.size = FULL_HD;
            Renderer::new().render(&scene).unwrap().write(softshade::PictureFormat::Png, std::io::sink()).unwrap();
        };
        criterion.bench_function(&format!("load/{format}-2m-to-png"), |bencher| bencher.iter(to_png));
    }
}

fn meshes(criterion: &mut Criterion) {
    let (positions, triangles) = sheet(2_000_000, 0.0);
    let build = || Mesh::new(&positions, &triangles).unwrap();
    criterion.bench_function("mesh/clusters-2m", |bencher| bencher.iter(build));
    criterion.bench_function("mesh/normals-2m", |bencher| {
        bencher.iter_batched_ref(
            build,
            |mesh| mesh.normals(NormalOptions::default()).unwrap(),
            BatchSize::PerIteration,
        );
    });
}

fn deforming(criterion: &mut Criterion) {
    let (positions, triangles) = sheet(100_000, 0.0);
    let mut scene = scene([Object::new(Mesh::new(&positions, &triangles).unwrap())]);
    let pose =
        |step: u8| Vec::from_iter(sheet(100_000, f32::from(step) / 3.0).0.into_iter().map(|at| at.map(f64::from)));
    let poses: Vec<_> = (0..16).map(pose).collect();
    let mut poses = poses.iter().cycle();
    let mut step = |scene: &mut Scene| {
        scene.objects[0].mesh = scene.objects[0].mesh.deform(poses.next().unwrap()).build().unwrap()
    };
    criterion.bench_function("deform/100k", |bencher| {
        bencher.iter(|| {
            step(&mut scene);
            scene.objects[0].mesh.normals(NormalOptions::default()).unwrap();
        });
    });
    let (mut renderer, mut picture) = (Renderer::new(), Picture::new(FULL_HD).unwrap());
    criterion.bench_function("deform/100k-and-frame", |bencher| {
        bencher.iter(|| {
            step(&mut scene);
            renderer.render_into(&scene, picture.canvas()).unwrap();
        });
    });
}

fn geometry(criterion: &mut Criterion) {
    let dense = Object::new(torus(2_000_000)).with_shading(Shading::Flat);
    let mut few_pixels = scene([dense.clone()]);
    few_pixels.size = [256, 256];
    frames(criterion, "geometry/2m-on-few-pixels", &few_pixels);
    let lid = Object::new(Shape::Plane.mesh())
        .with_shading(Shading::Flat)
        .with_transform(Transform::IDENTITY.translated([0.0, 0.5, 0.0]));
    frames(criterion, "geometry/2m-hidden", &from_above([dense.clone(), lid]));
    frames(
        criterion,
        "geometry/2m-off-screen",
        &from_above([dense.with_transform(Transform::IDENTITY.translated([9.0, 0.0, 0.0]))]),
    );
}

fn rasterizing(criterion: &mut Criterion) {
    for (name, segments) in [("huge", [1, 1]), ("medium", [120, 120]), ("tiny", [1000, 1000]), ("slivers", [1500, 1])] {
        let plane = Object::new(Shape::Plane.mesh_with_segments(segments).unwrap()).with_shading(Shading::Flat);
        frames(
            criterion,
            &format!("raster/{name}"),
            &from_above([plane.with_transform(Transform::IDENTITY.rotated([0.0, 30.0, 0.0]))]),
        );
    }
}

fn shading(criterion: &mut Criterion) {
    for lights in [1, 8, 80] {
        let mut wall = from_above([Object::new(Shape::Plane.mesh())]);
        wall.lights = (0..lights)
            .map(|nth| Light::point([f64::from(nth) / f64::from(lights), 1.0, 0.0]).with_intensity(0.1))
            .collect();
        frames(criterion, &format!("shade/{lights}-lights"), &wall);
    }
}

fn details(criterion: &mut Criterion) {
    let mut picture = Picture::new([2048; 2]).unwrap();
    fastrand::Rng::with_seed(1).fill(picture.pixels_mut().as_flattened_mut());
    picture.pixels_mut().iter_mut().for_each(|pixel| pixel[3] = u8::MAX);
    let (mut metal, mut glass) = (Material::studio(), Material::studio());
    (metal.reflection, glass.opacity) = (Reflection::Pbr, 0.5);
    for (name, material) in [("texture", Material::textured(Texture::new(picture))), ("pbr", metal), ("blend", glass)] {
        frames(
            criterion,
            &format!("shade/{name}"),
            &from_above([Object::new(Shape::Plane.mesh()).with_material(material)]),
        );
    }
    let mut shadowed = scene([Object::new(torus(70_000))]);
    shadowed.shadows = true;
    frames(criterion, "shade/shadows", &shadowed);

    let still_life = || {
        let mut scene = load("scenes/still-life.toml").unwrap().scene;
        scene.size = FULL_HD;
        Renderer::new().render(&scene).unwrap().write(softshade::PictureFormat::Png, std::io::sink()).unwrap();
    };
    criterion.bench_function("load/product-style-to-png", |bencher| bencher.iter(still_life));
}

/// Ten times each quantity. Lights are under `shade`.
fn scaling(criterion: &mut Criterion) {
    for triangles in [200_000, 2_000_000] {
        frames(criterion, &format!("scale/{triangles}-triangles"), &scene([Object::new(torus(triangles))]));
    }
    let ring = Object::new(torus(1000));
    for count in [1000, 10_000] {
        let mut dice = fastrand::Rng::with_seed(2);
        let placed =
            |_| ring.clone().with_transform(Transform::IDENTITY.translated([(); 3].map(|()| 60.0 * dice.f64())));
        frames(criterion, &format!("scale/{count}-instances"), &scene((0..count).map(placed)));
    }
    for size in [FULL_HD, [6072, 3415]] {
        let mut large = scene([Object::new(torus(70_000))]);
        large.size = size;
        frames(criterion, &format!("scale/{}x{}", size[0], size[1]), &large);
    }
}

fn output(criterion: &mut Criterion) {
    frames(criterion, "output/background", &scene([]));
    let picture = Renderer::new().render(&scene([Object::new(torus(70_000))])).unwrap();
    criterion.bench_function("output/png", |bencher| {
        bencher.iter(|| picture.write(softshade::PictureFormat::Png, std::io::sink()).unwrap())
    });
}

/// Colour with data, and small views in one call, each beside what it is to be held against.
fn outputs_and_views(criterion: &mut Criterion) {
    let mut scene = Scene::new([Object::new(torus(70_000))]);
    scene.camera = scene.fitted_camera().unwrap();
    let mut renderer = Renderer::new();
    let mut time = |name: &str, scene: &Scene, calls: &[&[View]], outputs: &[Output]| {
        let pixels: usize = calls[0].iter().map(View::pixel_count).sum();
        let mut memory: Vec<_> =
            outputs.iter().map(|&output| (output, vec![0; pixels * output.pixel_bytes()])).collect();
        let mut draw = |views: &&[View]| {
            let buffers = memory.iter_mut().map(|(output, bytes)| Buffer::from_bytes(*output, bytes));
            renderer.render_views(scene, views, buffers).unwrap();
        };
        criterion.bench_function(name, |bencher| bencher.iter(|| calls.iter().for_each(&mut draw)));
    };
    let five = [Output::Color, Output::Depth, Output::Normals, Output::Ids, Output::Faces];
    for (size @ [width, height], samples) in [([1024, 768], 4), ([1024, 768], 1), (FULL_HD, 4), (FULL_HD, 1)] {
        (scene.size, scene.samples) = (size, samples);
        let name = format!("outputs/{width}x{height}-{samples}-samples");
        time(&format!("{name}-color"), &scene, &[&[scene.view()]], &five[..1]);
        time(&format!("{name}-and-four-data"), &scene, &[&[scene.view()]], &five);
    }
    let views: Vec<View> = scene
        .turntable_views(64)
        .unwrap()
        .into_iter()
        .map(|view| view.camera)
        .map(|camera| View::new(camera, [128, 128]))
        .collect();
    time("views/64-small-in-one-call", &scene, &[&views], &five[..1]);
    time("views/64-small-in-turn", &scene, &Vec::from_iter(views.chunks(1)), &five[..1]);
}

fn comparing(criterion: &mut Criterion) {
    let folder = tempfile::tempdir().unwrap();
    let [expected, actual] = [70_000, 60_000].map(|triangles| {
        let path = folder.path().join(format!("{triangles}.png"));
        Renderer::new().render(&scene([Object::new(torus(triangles))])).unwrap().save(&path).unwrap();
        path
    });
    let compare = || Comparison::of_files(&expected, &actual, Tolerance::EXACT).unwrap();
    let decode = || rayon::join(|| Picture::open(&expected).unwrap(), || Picture::open(&actual).unwrap());
    criterion.bench_function("compare/decode-only", |bencher| bencher.iter(decode));
    criterion.bench_function("compare/exact", |bencher| bencher.iter(|| compare().matches()));
    criterion.bench_function("compare/flip", |bencher| bencher.iter(|| compare().flip_mean()));
}

/// Ten million points scattered over a torus, with no normals.
fn point_clouds(criterion: &mut Criterion) {
    let cloud = LazyCell::new(|| {
        let mut random = fastrand::Rng::with_seed(1);
        let point = |_| {
            let [(sine, cosine), (up, out)] = [(); 2].map(|()| libm::sincosf(std::f32::consts::TAU * random.f32()));
            [(1.0 + 0.4 * out) * cosine, 0.4 * up, (1.0 + 0.4 * out) * sine]
        };
        let positions = Vec::from_iter((0..10_000_000).map(point));
        Object::new(Mesh::builder(&positions).faces((0..10_000_000).map(|nth| [nth])).build().unwrap())
    });
    for (name, round, shaped) in [("squares", false, false), ("discs", true, false), ("auto-eye-dome", true, true)] {
        let (mut renderer, mut picture) = (Renderer::new(), Picture::new(FULL_HD).unwrap());
        criterion.bench_function(&format!("points/10m-{name}"), |bencher| {
            let mut scene = scene([cloud.clone()]);
            (scene.samples, scene.eye_dome) = (4, shaped);
            (scene.objects[0].round_points, scene.objects[0].point_size) =
                (round, if shaped { softshade::PointSize::Auto } else { softshade::PointSize::Pixels(3.0) });
            bencher.iter(|| renderer.render_into(&scene, picture.canvas()).unwrap());
        });
    }
}

fn whole_frames(criterion: &mut Criterion) {
    let object = Object::new(torus(70_000));
    for shading in [Shading::Flat, Shading::Gouraud, Shading::Phong, Shading::Derivative] {
        frames(criterion, &format!("frame/{shading}"), &scene([object.clone().with_shading(shading)]));
    }
    for samples in [4, 8] {
        let mut multisampled = scene([object.clone()]);
        multisampled.samples = samples;
        frames(criterion, &format!("frame/{samples}-samples"), &multisampled);
    }
}

/// A part of 500,000 triangles: 64 rings, each with a smooth wall and four sharp rims, through a torus.
fn part() -> Mesh {
    const AROUND: u32 = 490;
    let body = torus(250_000);
    let mut positions: Vec<[f32; 3]> = body.positions().map(|position| position.map(|part| part as f32)).collect();
    let mut triangles: Vec<[u32; 3]> = body.triangles().map(|triangle| triangle.vertices).collect();
    for fin in 0..64u8 {
        let (first, bearing) = (positions.len() as u32, libm::sincosf(f32::from(fin) / 64.0 * std::f32::consts::TAU));
        for step in 0..AROUND {
            let (sine, cosine) = libm::sincosf(step as f32 / AROUND as f32 * std::f32::consts::TAU);
            for (corner, [radius, side]) in (0..).zip([[0.33, -0.01], [0.33, 0.01], [0.42, 0.01], [0.42, -0.01]]) {
                let out = 0.7 + radius * cosine;
                positions.push([out * bearing.1 - side * bearing.0, radius * sine, out * bearing.0 + side * bearing.1]);
                let [a, b, c, d] = [[0, 0], [0, 1], [1, 1], [1, 0]]
                    .map(|[along, across]| first + (step + along) % AROUND * 4 + (corner + across) % 4);
                triangles.extend([[a, c, b], [a, d, c]]);
            }
        }
    }
    Mesh::new(&positions, &triangles).unwrap()
}

fn engineering(criterion: &mut Criterion) {
    let mut plain = scene([Object::new(part())]);
    plain.samples = 4;
    frames(criterion, "engineering/500k-plain", &plain);
    let mut lined = plain.clone();
    lined.edges = true;
    frames(criterion, "engineering/500k-edges", &lined);
    let mut cut = plain.clone();
    cut.section = Some(Section::new([1.0, 0.0, 0.3], 0.5));
    frames(criterion, "engineering/500k-section", &cut);
    criterion.bench_function("engineering/500k-moving-the-section", |bencher| {
        bencher.iter(|| Renderer::new().prepare(&cut).unwrap())
    });
    let mut unprepared = || {
        lined.objects[0].mesh = part();
        lined.objects[0].mesh.normals(NormalOptions::default()).unwrap();
        lined.clone()
    };
    criterion.bench_function("engineering/500k-finding-edges", |bencher| {
        bencher.iter_batched_ref(
            &mut unprepared,
            |scene| Renderer::new().prepare(scene).unwrap(),
            BatchSize::PerIteration,
        );
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(300)).measurement_time(Duration::from_secs(2));
    targets = loading, meshes, deforming, geometry, rasterizing, shading, details, scaling, output, outputs_and_views, comparing, point_clouds, whole_frames, engineering
}
criterion_main!(benches);
