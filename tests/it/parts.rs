//! Hiding and exploding an assembly's parts.

use softshade::*;

use crate::support::*;

/// Cubes of side 2, at x = 0, 4, 8 and 12.
fn assembly() -> Scene {
    let part = |(nth, name): (u8, &str)| Object {
        name: name.into(),
        ..Object::new(Shape::Cube.mesh()).with_transform(Transform::IDENTITY.translated([
            4.0 * f64::from(nth),
            0.0,
            0.0,
        ]))
    };
    Scene::new((0..).zip(["Lid [top], left", "Bolt 1", "Bolt 2", "Case, primitive 0"]).map(part))
}

fn with(name: &str, value: impl Into<Value>, mut scene: Scene) -> Result<Scene> {
    Settings::new().set(name, value)?.apply(&mut scene).map(|()| scene)
}

#[test]
fn objects_go_by_name_pattern_or_number_and_keep_their_numbers() {
    let hidden = |value: Value| {
        Vec::from_iter(
            (1..).zip(with("hide", value, assembly()).unwrap().objects).filter(|it| !it.1.visible).map(|it| it.0),
        )
    };
    assert_eq!(hidden("Lid [top], left".into()), [1]);
    assert_eq!(hidden("bolt*".into()), [2, 3]);
    assert_eq!(hidden("Case, 2".into()), [2, 4]);
    assert_eq!(hidden([1, 3].into()), [1, 3]);
    assert_mentions(&with("hide", "Bolts", assembly()).unwrap_err().to_string(), &["no such object", "\"Bolt 2\""]);
    assert_mentions(&with("hide", "*", assembly()).unwrap_err().to_string(), &["nothing to draw"]);
}

#[test]
fn what_is_left_is_framed_as_if_it_stood_alone() {
    let (only, mut alone) = (with("only", "Bolt ?", assembly()).unwrap(), assembly());
    alone.objects.retain(|object| object.name.starts_with("Bolt"));
    for sheet in [false, true] {
        let [only, alone] = [&only, &alone].map(|scene| render(&Scene { sheet, size: [200, 150], ..scene.clone() }));
        assert!(only == alone);
    }
}

#[test]
fn parts_and_bodies_move_by_their_distance_from_the_middle() {
    assert_eq!(with("explode", 0.5, assembly()).unwrap().bounds(), Some([[-4.0, -1.0, -1.0], [16.0, 1.0, 1.0]]));
    let corners = [0.0, 10.0].map(|x| [[x, 0.0, 0.0], [x + 2.0, 0.0, 0.0], [x, 2.0, 0.0]]).concat();
    let bodies = Scene::new([Object::new(Mesh::new(&corners, &[[0, 1, 2], [3, 4, 5]]).unwrap())]);
    assert_eq!(with("explode", 1, bodies).unwrap().bounds(), Some([[-5.0, 0.0, 0.0], [17.0, 2.0, 0.0]]));
}
