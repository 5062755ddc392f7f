//! Gaussian splats, against the formulas of Kerbl et al. in `f64`, and in each format.

use std::f64::consts::{PI, SQRT_2};
use std::io::Write;

use glam::{DMat2, DMat3, DQuat, DVec2, DVec3};
use serde_json::json;
use softshade::*;

use crate::formats::{from_bytes, refusal};
use crate::mutations::survives_damage;
use crate::samples::Gltf;
use crate::support::*;

const MEAN_HARMONIC: f64 = 0.282_094_791_773_878_14;

#[derive(Clone)]
struct Splat {
    position: DVec3,
    rotation: DQuat,
    scale: DVec3,
    opacity: f64,
    harmonics: Vec<DVec3>,
}

fn cloud(count: usize, degree: usize) -> Vec<Splat> {
    let mut random = fastrand::Rng::with_seed(3);
    let mut vector = |reach: f64| DVec3::from([(); 3].map(|()| reach * (2.0 * random.f64() - 1.0)));
    let splat = |_| Splat {
        // On SPZ's grid, so that no format changes their order.
        position: (vector(1.0) * 4096.0).round() / 4096.0,
        rotation: DQuat::from_scaled_axis(vector(2.0)),
        scale: (vector(1.5) - 3.0).exp(),
        opacity: 0.55 + vector(0.44).x,
        harmonics: (0..(degree + 1).pow(2)).map(|nth| vector(if nth == 0 { 1.6 } else { 0.3 })).collect(),
    };
    (0..count).map(splat).collect()
}

fn ball(position: [f64; 3], radius: f64, levels: [f64; 3]) -> Splat {
    let harmonics = vec![(DVec3::from(levels) - 0.5) / MEAN_HARMONIC];
    Splat {
        position: position.into(),
        rotation: DQuat::IDENTITY,
        scale: DVec3::splat(radius),
        opacity: 0.999,
        harmonics,
    }
}

fn rest(splat: &Splat) -> impl Iterator<Item = f64> {
    (0..3).flat_map(|part| splat.harmonics[1..].iter().map(move |factors| factors[part]))
}

fn properties(kind: &str, names: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    names.into_iter().map(|name| format!("property {kind} {name}\n")).collect()
}

fn rest_names(splats: &[Splat]) -> impl Iterator<Item = String> {
    (0..rest(&splats[0]).count()).map(|nth| format!("f_rest_{nth}"))
}

fn ply(splats: &[Splat]) -> Vec<u8> {
    let names = "x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_1 rot_2 rot_3 rot_0".split(' ');
    let names = properties("float", names) + &properties("float", rest_names(splats));
    let mut file =
        format!("ply\nformat binary_little_endian 1.0\nelement vertex {}\n{names}end_header\n", splats.len())
            .into_bytes();
    for splat in splats {
        let (opacity, rotation) = ((splat.opacity / (1.0 - splat.opacity)).ln(), splat.rotation * 3.0);
        let numbers = [
            &splat.position.to_array()[..],
            &splat.harmonics[0].to_array(),
            &[opacity],
            &splat.scale.ln().to_array(),
            &rotation.to_array(),
        ];
        file.extend(numbers.concat().into_iter().chain(rest(splat)).flat_map(|number| (number as f32).to_le_bytes()));
    }
    file
}

/// The place of the largest part, and the others with the sign that makes that one positive.
fn smallest_three(parts: [f64; 4]) -> (u32, Vec<f64>) {
    let largest = (0..4).max_by(|&a, &b| parts[a].abs().total_cmp(&parts[b].abs())).unwrap();
    (largest as u32, (0..4).filter(|&nth| nth != largest).map(|nth| parts[nth] * parts[largest].signum()).collect())
}

fn packed_ply(splats: &[Splat]) -> Vec<u8> {
    let (count, chunks) = (splats.len(), splats.len().div_ceil(256));
    let ranges =
        "min_x min_y min_z max_x max_y max_z min_scale_x min_scale_y min_scale_z max_scale_x max_scale_y max_scale_z";
    let words = properties("uint", ["position", "rotation", "scale", "color"].map(|name| format!("packed_{name}")));
    let (ranges, factors) = (properties("float", ranges.split(' ')), properties("uchar", rest_names(splats)));
    let header =
        format!("element chunk {chunks}\n{ranges}element vertex {count}\n{words}element sh {count}\n{factors}");
    let mut file = format!("ply\nformat binary_little_endian 1.0\n{header}end_header\n").into_bytes();
    let reach = |chunk: usize| 1.0 + chunk as f64 / 4.0;
    for chunk in 0..chunks {
        file.extend(
            [-reach(chunk), reach(chunk), -5.0, -1.0].iter().flat_map(|&end| (end as f32).to_le_bytes().repeat(3)),
        );
    }
    let pack = |parts: &[f64], bits: &[u32]| {
        parts
            .iter()
            .zip(bits)
            .fold(0u32, |word, (part, bits)| word << bits | (part * f64::from((1 << bits) - 1)).round() as u32)
    };
    for (nth, Splat { position, rotation, scale, opacity, harmonics }) in splats.iter().enumerate() {
        let (largest, others) = smallest_three([rotation.w, rotation.x, rotation.y, rotation.z]);
        let words = [
            pack(&(position / reach(nth / 256) / 2.0 + 0.5).to_array(), &[11, 10, 11]),
            largest << 30 | pack(&Vec::from_iter(others.iter().map(|part| part / SQRT_2 + 0.5)), &[10; 3]),
            pack(&((scale.ln() + 5.0) / 4.0).to_array(), &[11, 10, 11]),
            pack(&(harmonics[0] * MEAN_HARMONIC + 0.5).extend(*opacity).to_array(), &[8; 4]),
        ];
        file.extend(words.map(u32::to_le_bytes).as_flattened());
    }
    file.extend(splats.iter().flat_map(rest).map(|factor| ((factor / 8.0 + 0.5) * 256.0) as u8));
    file
}

fn dot_splat(splats: &[Splat]) -> Vec<u8> {
    let row = |Splat { position, rotation, scale, opacity, harmonics }: &Splat| {
        let floats =
            [position, scale].map(|vector| vector.as_vec3().to_array().map(f32::to_le_bytes).concat()).concat();
        let color =
            (harmonics[0] * MEAN_HARMONIC + 0.5).extend(*opacity).to_array().map(|part| (part * 255.0).round() as u8);
        [
            &floats[..],
            &color,
            &[rotation.w, rotation.x, rotation.y, rotation.z].map(|part| (part * 128.0 + 128.0).round() as u8),
        ]
        .concat()
    };
    splats.iter().flat_map(row).collect()
}

fn spz(splats: &[Splat], version: u8) -> Vec<u8> {
    let bytes = |vector: DVec3| vector.round().to_array().map(|part| part as u8).to_vec();
    let rotation = |splat: &Splat| match version {
        2 => bytes((splat.rotation.xyz() * splat.rotation.w.signum() + 1.0) * 127.5),
        _ => {
            let (largest, others) = smallest_three(splat.rotation.to_array());
            let add = |word: u32, part: &f64| {
                word << 10 | u32::from(*part < 0.0) << 9 | (part.abs() * SQRT_2 * 511.0).round() as u32
            };
            others.iter().fold(largest, add).to_le_bytes().to_vec()
        }
    };
    type Attribute<'a> = &'a dyn Fn(&Splat) -> Vec<u8>;
    let attributes: [Attribute<'_>; 6] = [
        &|it| it.position.to_array().iter().flat_map(|at| ((at * 4096.0) as i32).to_le_bytes()[..3].to_vec()).collect(),
        &|it| vec![(it.opacity * 255.0).round() as u8],
        &|it| bytes((it.harmonics[0] * 0.15 + 0.5) * 255.0),
        &|it| bytes((it.scale.ln() + 10.0) * 16.0),
        &rotation,
        &|it| it.harmonics[1..].iter().flat_map(|factors| bytes(factors * 128.0 + 128.0)).collect(),
    ];
    let streams = attributes.map(|of| Vec::from_iter(splats.iter().flat_map(of)));
    let (count, degree) = ((splats.len() as u32).to_le_bytes(), splats[0].harmonics.len().isqrt() as u8 - 1);
    let header = [*b"NGSP", [version, 0, 0, 0], count, [degree, 12, 0, 6]].concat();
    if version < 4 {
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        gzip.write_all(&[header, streams.concat()].concat()).unwrap();
        return gzip.finish().unwrap();
    }
    // Zstandard frames of one raw block.
    let frame = |stream: &Vec<u8>| {
        [&[0x28, 0xb5, 0x2f, 0xfd, 0, 0x38], &((stream.len() as u32) << 3 | 1).to_le_bytes()[..3], stream].concat()
    };
    let contents = streams
        .iter()
        .flat_map(|stream| [frame(stream).len(), stream.len()])
        .flat_map(|length| (length as u64).to_le_bytes());
    [header, [32, 0, 0, 0].into(), vec![0; 12], contents.collect(), streams.iter().flat_map(frame).collect()].concat()
}

fn glb(splats: &[Splat], is_compressed: bool) -> Vec<u8> {
    let mut gltf = Gltf::wedge();
    let vectors = |gltf: &mut Gltf, of: &dyn Fn(&Splat) -> DVec3| {
        gltf.floats(&Vec::from_iter(splats.iter().map(|it| of(it).as_vec3().to_array())))
    };
    let (mut attributes, mut extension) =
        (json!({ "POSITION": vectors(&mut gltf, &|it| it.position) }), json!({ "kernel": "ellipse" }));
    let name = |name: &str| format!("KHR_gaussian_splatting:{name}");
    if is_compressed {
        extension["extensions"] =
            json!({ "KHR_gaussian_splatting_compression_spz_2": { "bufferView": gltf.view(&spz(splats, 2)) } });
    } else {
        attributes[name("SCALE")] = vectors(&mut gltf, &|it| it.scale).into();
        attributes[name("ROTATION")] =
            gltf.floats(&Vec::from_iter(splats.iter().map(|it| it.rotation.to_array().map(|part| part as f32)))).into();
        attributes[name("OPACITY")] =
            gltf.accessor(&Vec::from_iter(splats.iter().map(|it| it.opacity as f32)), 5126, "SCALAR").into();
        for nth in 0..splats[0].harmonics.len() {
            let (degree, order) = (nth.isqrt(), nth - nth.isqrt().pow(2));
            attributes[name(&format!("SH_DEGREE_{degree}_COEF_{order}"))] =
                vectors(&mut gltf, &|it| it.harmonics[nth]).into();
        }
    }
    *gltf.primitive() =
        json!({ "mode": 0, "attributes": attributes, "extensions": { "KHR_gaussian_splatting": extension } });
    gltf.json["extensionsRequired"] = json!(["KHR_gaussian_splatting"]);
    gltf.glb()
}

/// By the associated Legendre functions, whose recurrence has the Condon–Shortley phase.
fn harmonic(nth: usize, way: DVec3) -> f64 {
    let degree = nth.isqrt() as i32;
    let order = nth as i32 - degree * (degree + 1);
    let (m, factorial) = (order.abs(), |n: i32| (1..=n).map(f64::from).product::<f64>());
    let (mut before, mut legendre) =
        (0.0, (1..=m).map(|k| -f64::from(2 * k - 1) * way.truncate().length()).product::<f64>());
    for l in m + 1..=degree {
        (before, legendre) =
            (legendre, (f64::from(2 * l - 1) * way.z * legendre - f64::from(l + m - 1) * before) / f64::from(l - m));
    }
    let (norm, angle) = (
        (f64::from(2 * degree + 1) / (4.0 * PI) * factorial(degree - m) / factorial(degree + m)).sqrt(),
        f64::from(m) * way.y.atan2(way.x),
    );
    norm * legendre * [SQRT_2 * angle.sin(), 1.0, SQRT_2 * angle.cos()][(order.signum() + 1) as usize]
}

const EYE: DVec3 = DVec3::new(1.0, 1.5, 3.5);
const SIZE: [u32; 2] = [90, 70];

fn staged(name: &str, bytes: Vec<u8>) -> Scene {
    let Loaded { scene, warnings, .. } = from_bytes(name, bytes);
    assert!(warnings.is_empty(), "{warnings:?}");
    let camera = Camera::look_at(EYE.to_array(), [0.0; 3]);
    Scene { size: SIZE, camera, up: [0.0, 1.0, 0.0], background: Color::srgb(40, 80, 200).into(), ..scene }
}

/// Levels, row by row.
fn reference(splats: &[Splat]) -> Vec<DVec3> {
    let (size, forward) = (DVec2::from(SIZE.map(f64::from)), -EYE.normalize());
    let (right, focal) = (forward.cross(DVec3::Y).normalize(), size.y / 2.0 / 17.5_f64.to_radians().tan());
    let to_camera = DMat3::from_cols(right, forward.cross(right), forward).transpose();
    let mut flat = Vec::from_iter(splats.iter().map(|splat| {
        let (at, way) = (to_camera * (splat.position - EYE), (splat.position - EYE).normalize());
        let slopes = (at.truncate() / at.z).clamp(-0.65 * size / focal, 0.65 * size / focal);
        let jacobian = DMat3::from_cols(DVec3::X, DVec3::Y, (-slopes).extend(0.0)) * (focal / at.z);
        let axes = jacobian * to_camera * DMat3::from_quat(splat.rotation) * DMat3::from_diagonal(splat.scale);
        let conic = (DMat2::from_mat3(axes * axes.transpose()) + DMat2::IDENTITY * 0.3).inverse();
        let color: DVec3 = splat.harmonics.iter().enumerate().map(|(nth, factors)| factors * harmonic(nth, way)).sum();
        (at.z, at.truncate() / at.z * focal + size / 2.0, conic, splat.opacity, (color + 0.5).max(DVec3::ZERO))
    }));
    flat.sort_by(|a, b| b.0.total_cmp(&a.0));
    let pixel = |nth: u32| {
        let here = DVec2::new((nth % SIZE[0]).into(), (nth / SIZE[0]).into()) + 0.5;
        let over = |behind: DVec3, &(_, centre, conic, opacity, color): &(f64, DVec2, DMat2, f64, DVec3)| {
            let alpha = (opacity * (-0.5 * (here - centre).dot(conic * (here - centre))).exp()).min(0.99);
            if alpha < 1.0 / 255.0 { behind } else { behind.lerp(color * 255.0, alpha) }
        };
        flat.iter().fold(DVec3::new(40.0, 80.0, 200.0), over).min(DVec3::splat(255.0))
    };
    (0..SIZE[0] * SIZE[1]).map(pixel).collect()
}

/// The mean and the greatest difference in levels.
fn errors(picture: &Picture, expected: &[DVec3]) -> [f64; 2] {
    let error = |(&[red, green, blue, _], expected): (&[u8; 4], &DVec3)| {
        (DVec3::from([red, green, blue].map(f64::from)) - expected).abs().max_element()
    };
    let errors = Vec::from_iter(picture.pixels().iter().zip(expected).map(error));
    [errors.iter().sum::<f64>() / errors.len() as f64, errors.into_iter().fold(0.0, f64::max)]
}

#[test]
fn splats_follow_the_formulas_at_each_degree_with_the_same_bytes_everywhere() {
    for degree in 0..=3 {
        let mut splats = cloud(400, degree);
        // One that covers many tiles, and a needle.
        (splats[0].scale, splats[0].opacity, splats[1].scale) = (DVec3::splat(0.9), 0.2, DVec3::new(2.0, 1e-6, 1e-6));
        let scene = staged("m.ply", ply(&splats));
        let [mean, greatest] = errors(&render(&scene), &reference(&splats));
        assert!(mean < 0.5 && greatest < 1.6, "degree {degree}: {mean}, {greatest}");
        assert_same_everywhere(&scene);
    }
}

#[test]
fn each_format_holds_the_same_splats_and_stands_as_its_makers_mean() {
    let (splats, plain) = (cloud(300, 2), cloud(300, 0));
    for (name, bytes, splats, up) in [
        ("m.ply", ply(&splats), &splats, -1.0),
        ("packed.ply", packed_ply(&splats), &splats, -1.0),
        ("m.splat", dot_splat(&plain), &plain, -1.0),
        ("2.spz", spz(&splats, 2), &splats, 1.0),
        ("3.spz", spz(&splats, 3), &splats, 1.0),
        ("4.spz", spz(&splats, 4), &splats, 1.0),
        ("m.glb", glb(&splats, false), &splats, 1.0),
        ("packed.glb", glb(&splats, true), &splats, 1.0),
    ] {
        assert_eq!(from_bytes(name, bytes.clone()).scene.up, [0.0, up, 0.0], "{name}");
        let [mean, _] = errors(&render(&staged(name, bytes.clone())), &reference(splats));
        assert!(mean < 1.5, "{name} is {mean} off");
        assert!(refusal(name, &bytes[..bytes.len() / 2 + 1]).starts_with(name));
        survives_damage(name, &bytes);
    }
}

#[test]
fn splats_hide_meshes_and_are_hidden_and_give_data() {
    let splats = [
        ball([-8.0, 0.0, 2.0], 2.0, [1.0, 0.0, 0.0]),
        ball([8.0, 0.0, -2.0], 2.0, [0.0, 1.0, 0.0]),
        ball([24.0, 0.0, -3.0], 2.0, [0.0, 1.0, 0.0]),
    ];
    let wall = Object::new(rectangle([-16.0, -8.0], [16.0, 8.0], 0.0)).with_material(glowing(Color::srgb(0, 0, 255)));
    let mut scene = flat_view([65, 17], [wall, from_bytes("m.ply", ply(&splats)).scene.objects.remove(0)]);
    let (picture, mut renderer) = (render(&scene), Renderer::new());
    assert_eq!([24, 40, 56].map(|x| picture.pixel(x, 8)), [[252, 0, 3, 255], [0, 0, 255, 255], [0, 252, 0, 255]]);

    let (mut depth, mut ids, mut mask) = (vec![0.0; 65 * 17], vec![0; 65 * 17], vec![0; 65 * 17]);
    renderer
        .render_views(
            &scene,
            &[scene.view()],
            [Buffer::depth(&mut depth), Buffer::ids(&mut ids), Buffer::mask(&mut mask)],
        )
        .unwrap();
    // Half opaque at √(2 ln 2 × 4.3) = 2.44 pixels from its centre.
    let shown = [24, 40, 56, 58, 59].map(|x| (depth[8 * 65 + x], ids[8 * 65 + x], mask[8 * 65 + x]));
    assert_eq!(shown, [(8.0, 2, 1), (10.0, 1, 1), (13.0, 2, 1), (13.0, 2, 1), (0.0, 0, 0)]);
    assert_eq!(renderer.pick(&scene, [56, 8]).unwrap().map(|hit| (hit.object, hit.face)), Some((1, Some(2))));

    // Through a pane, half of what is behind it shows.
    scene.objects[0].materials = vec![Material { opacity: 0.5, ..glowing(Color::BLACK) }.into()];
    assert_pixel(render(&scene).pixel(40, 8), [0.0, 0.5 * ((0.99f64 + 0.055) / 1.055).powf(2.4), 0.0]);
    scene.samples = 4;
    assert_same_everywhere(&scene);
}

#[test]
fn floaters_do_not_count_for_the_camera() {
    let mut splats = cloud(3000, 0);
    splats[..150].iter_mut().for_each(|splat| splat.position *= 40.0);
    let mut scene = from_bytes("m.ply", ply(&splats)).scene;
    let [min, max] = scene.subject_bounds().unwrap();
    assert!(min.into_iter().chain(max).all(|end| (0.95..1.3).contains(&end.abs())), "{min:?} to {max:?}");
    scene.camera.zoom = 2.0;
    assert!(DVec3::from(scene.fitted_camera().unwrap().position.unwrap()).length() < 8.0);
}

#[test]
fn a_place_is_framed_where_its_splats_are_finest_and_from_its_cameras_side() {
    let mut splats = cloud(3000, 0);
    for (nth, splat) in splats.iter_mut().enumerate() {
        let is_ground = nth >= 700;
        *splat = ball(splat.position.to_array(), if is_ground { 0.3 } else { 0.02 }, [0.5; 3]);
        splat.position *= if is_ground { DVec3::new(12.0, 0.01, 12.0) } else { DVec3::ONE };
    }
    let scene = from_bytes("m.ply", ply(&splats)).scene;
    let [min, max] = scene.subject_bounds().unwrap();
    assert!(min.into_iter().chain(max).all(|end| (0.9..1.3).contains(&end.abs())), "{min:?} to {max:?}");
    assert!(scene.fitted_camera().unwrap().position.unwrap()[2] < -2.0);
}
