//! Reading a mesh out, and deforming one.

use softshade::*;

use crate::support::*;

const CORNERS: [[f32; 3]; 4] = [[-4.0, -4.0, 0.0], [4.0, -4.0, 0.0], [4.0, 4.0, 0.0], [-4.0, 4.0, 0.0]];
const UVS: [[f32; 2]; 4] = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]];

fn square() -> MeshBuilder {
    Mesh::builder(&CORNERS).faces([[0, 1, 2, 3]]).uvs(&UVS)
}

/// Under a normal map that leans along the tangent, and a light from the side.
fn bumpy_scene(mesh: Result<Mesh>) -> Scene {
    let mut material = Material::matte(Color::WHITE);
    material.normal_map = Some(Texture::new(Picture::from_pixels([1, 1], [[200, 128, 230, 255]]).unwrap()));
    let mut scene = flat_view([16, 16], [Object::new(mesh.unwrap()).with_material(material)]);
    scene.lights = vec![Light::directional([-0.7, -0.2, -1.0])];
    scene
}

fn bumpy(mesh: Result<Mesh>) -> Picture {
    render(&bumpy_scene(mesh))
}

#[test]
fn a_mesh_gives_back_what_it_was_built_from() {
    let faces = [&[3][..], &[0, 1, 2], &[1, 3]];
    let (colors, normals, tangents) = ([[0.1, 0.2, 0.3, 0.4]; 4], [[0.0, 0.0, 2.0]; 4], [[1.0, 0.0, 0.0, -1.0]; 4]);
    let builder = square().faces(faces).materials(&[2, 0, 1]).colors(&colors).normals(&normals).tangents(&tangents);
    let mesh = builder.build().unwrap();
    assert!(mesh.faces().eq(faces) && mesh.face_materials().eq([2, 0, 1]));
    assert!(mesh.lines().eq([[1, 3]]) && mesh.points().eq([3]));
    assert_eq!((mesh.colors(), mesh.tangents()), (Some(&colors[..]), Some(&tangents[..])));
    assert_eq!((mesh.uvs(), mesh.vertex_normals()), (Some(UVS.into()), Some(normals.into())));
    assert!(mesh.triangle_uvs().unwrap().eq([[UVS[0], UVS[1], UVS[2]]]));

    let bare = Mesh::new(&CORNERS, &[[0, 1, 2]]).unwrap();
    assert_eq!((bare.colors(), bare.tangents(), bare.uvs(), bare.vertex_normals()), (None, None, None, None));
    assert!(bare.triangle_uvs().is_none());
}

#[test]
fn an_obj_has_uvs_per_vertex_only_without_seams() {
    let mesh = |last_face: &str| {
        let obj = format!("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvt 0 0\nvt 1 1\nvt 0 0\nf 1/1 2/2 3/2\n{last_face}");
        Loader::new().load_bytes("a.obj", obj).unwrap().scene.objects.remove(0).mesh
    };
    assert_eq!(mesh("f 1/3 3/2 4/1").uvs().unwrap(), [[0.0; 2], [1.0; 2], [1.0; 2], [0.0; 2]]);
    let seamed = mesh("f 1/2 3/1 4/1");
    assert_eq!(seamed.uvs(), None);
    assert_eq!(seamed.triangle_uvs().unwrap().last(), Some([[1.0; 2], [0.0; 2], [0.0; 2]]));
}

#[test]
fn f64_positions_keep_their_detail_far_from_zero() {
    let far = |scale: f64| CORNERS.map(|corner| corner.map(|part| 5e8 + scale * f64::from(part)));
    let built = Mesh::builder_f64(&far(0.125)).faces([[0, 1, 2, 3]]).uvs(&UVS).build().unwrap();
    assert!(built.positions().eq(far(0.125)));
    let grown = built.deform(&far(1.0)).build().unwrap();
    assert!(grown.positions().eq(far(1.0)));
    let brought_back = Object::new(grown).with_transform(Transform::IDENTITY.translated([-5e8; 3]));
    let picture = |object| render(&flat_view([16, 16], [object]));
    assert!(picture(brought_back) == picture(Object::new(square().build().unwrap())));

    for bad in [f64::NAN, f64::INFINITY, 1e300] {
        let mut positions = far(1.0);
        positions[2][0] = bad;
        assert_mentions(&built.deform(&positions).build().unwrap_err().to_string(), &["finite", "vertex 2"]);
        assert!(Mesh::builder_f64(&[[bad; 3]; 3]).faces([[0, 1, 2]]).build().is_err());
    }
}

#[test]
fn a_deformed_mesh_takes_new_normals_and_tangents() {
    let positions = CORNERS.map(|corner| corner.map(f64::from));
    let (normals, tangents) = ([[0.0, 0.6, 0.8]; 4], [[-1.0, 0.0, 0.0, 1.0]; 4]);
    let expected = bumpy(square().normals(&normals).tangents(&tangents).build());
    let without_tangents = bumpy(square().normals(&normals).build());
    assert!(expected != without_tangents && without_tangents != bumpy(square().build()));

    for rest in [square(), square().normals(&[[0.0, 0.0, 1.0]; 4])].map(|builder| builder.build().unwrap()) {
        assert!(bumpy(rest.deform(&positions).normals(&normals).build()) == without_tangents);
        let posed = rest.deform(&positions).normals(&normals).tangents(&tangents).build().unwrap();
        assert_eq!((posed.vertex_normals(), posed.tangents()), (Some(normals.into()), Some(&tangents[..])));
        assert!(bumpy(posed.deform(&widened(&CORNERS)).build()) == expected);
        assert!(bumpy(posed.deform(&positions).normals(&[[0.0; 3]; 4]).build()) == expected);
        assert!(bumpy(Mesh::from_bytes(&posed.to_bytes())) == expected);

        let message = |deformation: Deformation| deformation.build().unwrap_err().to_string();
        assert_mentions(&message(rest.deform(&positions).normals(&normals[1..])), &["normals", "4", "3"]);
        assert_mentions(&message(rest.deform(&positions).tangents(&tangents[1..])), &["tangents", "4", "3"]);
    }
}

#[test]
fn generated_tangents_follow_a_deformed_mesh_as_mikktspace_would_give_them() {
    let torus = Shape::Torus.mesh_with_segments([12, 8]).unwrap();
    // The texture is mirrored half way round.
    let uvs: Vec<_> =
        torus.triangle_uvs().unwrap().flatten().map(|[u, v]| [(u - 0.5).abs(), v + 0.3 * (u - 0.5).abs()]).collect();
    let positions: Vec<_> = torus.positions().collect();
    let rest: Vec<_> =
        torus.triangles().flat_map(|triangle| triangle.vertices).map(|nth| positions[nth as usize]).collect();
    let bent: Vec<_> = rest.iter().map(|&[x, y, z]| [6.0 * x + z, 6.0 * z, 5.0 * y + x * x]).collect();
    let faces: Vec<_> = (0..rest.len() as u32 / 3).map(|nth| [3 * nth, 3 * nth + 1, 3 * nth + 2]).collect();
    let build = |positions: &[[f64; 3]]| Mesh::builder_f64(positions).faces(&faces).uvs(&uvs).build();
    let smooth = |mesh: Result<Mesh>| {
        let mut scene = bumpy_scene(mesh);
        (scene.size, scene.objects[0].normals.crease_angle) = ([96, 96], Some(180.0));
        render(&scene)
    };
    let deformed = smooth(build(&rest).unwrap().deform(&bent).build());
    assert_eq!(count_differences(&deformed, &smooth(build(&bent)), 0), 0);
    assert!(deformed.pixels().iter().filter(|pixel| pixel[0] > 0).count() > 2000);
}

/// Two triangles over the last four of five vertices, which they name out of order.
const LISTED: [[f64; 3]; 5] = [[9.0, 9.0, 9.0], [0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 1.0]];

fn files_of_listed_vertices() -> Vec<(&'static str, String)> {
    let rows = |start: &str| LISTED.map(|[x, y, z]| format!("{start}{x} {y} {z}\n")).concat();
    let (v, bare) = (rows("v "), rows(""));
    let ply = "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\nproperty float z\n\
        element face 2\nproperty list uchar int vertex_indices\n\
        property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n";
    let painted = "3 4 3 2 255 0 0\n3 4 2 1 0 0 255\n";
    let source = |id: &str, count: usize, values: &str| {
        format!(
            r##"<source id="{id}"><float_array id="{id}s" count="{}">{values}</float_array><technique_common>
            <accessor source="#{id}s" count="{count}" stride="3"/></technique_common></source>"##,
            3 * count
        )
    };
    let collada = format!(
        r##"<COLLADA><library_geometries><geometry id="g"><mesh>{}{}
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
        <triangles count="2"><input semantic="VERTEX" source="#v" offset="0"/>
        <input semantic="COLOR" source="#c" offset="1"/><p>4 0 3 0 2 0 4 1 2 1 1 1</p></triangles>
        </mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="s">
        <node><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes></COLLADA>"##,
        source("p", 5, &bare),
        source("c", 2, "1 0 0 0 0 1")
    );
    vec![
        ("plain.obj", format!("{v}f 5 4 3\nf -1 -3 -4\n")),
        ("seam.obj", format!("{v}vt 0 0\nvt 1 1\nvn 0 0 1\nvn 0 1 0\nf 5/1/1 4/1/1 3/1/1\nf 5/2/2 3/2/2 2/2/2\n")),
        ("painted.ply", format!("{ply}{bare}{painted}")),
        ("painted.off", format!("OFF\n5 2 0\n{bare}{painted}")),
        ("painted.dae", collada),
    ]
}

#[test]
fn a_loaded_mesh_has_its_files_vertices() {
    for (name, text) in files_of_listed_vertices() {
        let mut scene = Loader::new().load_bytes(name, text).unwrap().scene;
        scene.size = [32, 32];
        let (mesh, before) = (scene.objects[0].mesh.clone(), render(&scene));
        for mesh in [&mesh, &Mesh::from_bytes(&mesh.to_bytes()).unwrap()] {
            assert_eq!(Vec::from_iter(mesh.positions()), LISTED, "{name}");
            assert_eq!(Vec::from_iter(mesh.faces()), [[4, 3, 2], [4, 2, 1]], "{name}");
            assert!(mesh.triangles().map(|triangle| triangle.vertices).eq([[4, 3, 2], [4, 2, 1]]), "{name}");
        }
        let corners = mesh.corner_colors().map(|colors| Vec::from_iter(colors.map(|color| color[2])));
        assert_eq!(corners, name.starts_with("painted").then(|| vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0]));
        assert_eq!((mesh.colors(), mesh.uvs()), (None, None), "{name}");

        let doubled = LISTED.map(|position| position.map(|part| 2.0 * part));
        scene.objects[0].mesh = mesh.deform(&doubled).build().unwrap();
        assert!(scene.objects[0].mesh.positions().eq(doubled), "{name}");
        assert_eq!(count_differences(&render(&scene), &before, 1), 0, "{name}");

        let mut by = |color_by| {
            (scene.objects[0].color_by, scene.color_scale.range) = (Some(color_by), Some([0.0, 2.0]));
            render(&scene)
        };
        let heights = ColorBy::Vertices(doubled.iter().map(|position| position[1]).collect());
        assert_eq!(count_differences(&by(heights), &by(ColorBy::Y), 1), 0, "{name}");
    }
}

#[test]
fn a_large_obj_keeps_the_vertices_that_no_face_uses_with_their_colours() {
    let listed = Vec::from_iter((0..90_000).map(|nth| [5e6 + f64::from(nth % 300), f64::from(nth / 300), 0.0]));
    let mut text: String = listed.iter().map(|[x, y, z]| format!("v {x} {y} {z} {} 0 1\n", y % 2.0)).collect();
    text.extend((1_000..80_000).rev().map(|nth| format!("f {nth} {} {}\n", nth + 1, nth + 300)));
    let mesh = Loader::new().load_bytes("grid.obj", text).unwrap().scene.objects.remove(0).mesh;
    assert!(mesh.positions().eq(listed.iter().copied()));
    assert!(mesh.colors().unwrap().iter().zip(&listed).all(|(color, [_, y, _])| f64::from(color[0]) == y % 2.0));
    assert_eq!(mesh.faces().next().unwrap(), [79_998, 79_999, 80_298]);
}

#[test]
fn a_degenerate_first_shape_leaves_no_trace() {
    let ball = Shape::Sphere.mesh_with_segments([12, 8]).unwrap();
    // Leaning, so that no two vertices meet when it is pressed flat.
    let lean = |[x, y, z]: [f64; 3]| [x + 0.13 * z, y + 0.29 * z, z];
    let shape = Vec::from_iter(ball.positions().map(lean));
    let build = |positions: &[[f64; 3]]| Mesh::builder_f64(positions).faces(ball.faces()).build().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let starts: [&mut dyn FnMut([f64; 3]) -> [f64; 3]; 5] = [
        &mut |_| [0.0; 3],
        &mut |[x, y, z]| [x + y + z, 0.0, 0.0],
        &mut |[x, y, _]| [x, y, 0.0],
        &mut |position| if position[1] > 0.0 { [0.0; 3] } else { position },
        &mut |_| [(); 3].map(|()| 1e-3 * random.f64()),
    ];
    let expected = corners(&build(&shape), NormalOptions::default());
    for (nth, start) in starts.into_iter().enumerate() {
        let grown = build(&Vec::from_iter(shape.iter().copied().map(start))).deform(&shape).build().unwrap();
        assert!(corners(&grown, NormalOptions::default()) == expected, "start {nth}");
    }
}

#[test]
fn a_hinge_that_opens_keeps_its_crease() {
    let hinge = |[x, z]: [f32; 2]| [[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [x, 0.0, z]];
    let shut = Mesh::new(&hinge([-1.0, -0.2]), &[[0, 1, 2], [1, 0, 3]]).unwrap();
    let open = shut.deform(&widened(&hinge([1.0, -0.2]))).build().unwrap();
    assert_eq!(open.normals(NormalOptions::default()).unwrap().at(0, [1.0, 0.0, 0.0]), [0.0, 0.0, 1.0]);
}
