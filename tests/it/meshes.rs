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
        assert!(bumpy(posed.with_positions(&CORNERS)) == expected);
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
