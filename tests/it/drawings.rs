//! Lines as SVG.

use glam::DVec2;
use softshade::*;

use crate::support::*;

/// The corners of each path in the groups of a class, and whether it is closed.
fn paths(svg: &str, class: &str) -> Vec<(Vec<DVec2>, bool)> {
    let document = roxmltree::Document::parse(svg).unwrap();
    let groups = document.descendants().filter(|node| node.attribute("class") == Some(class));
    let corner =
        |text: &str| text.split_once(' ').map(|(x, y)| DVec2::new(x.parse().unwrap(), y.parse().unwrap())).unwrap();
    let path = |data: &str| (data.trim_matches(['M', 'Z']).split('L').map(corner).collect(), data.ends_with('Z'));
    groups.flat_map(|group| group.children()).filter_map(|node| node.attribute("d")).map(path).collect()
}

fn length(paths: &[(Vec<DVec2>, bool)]) -> f64 {
    let of_path = |(corners, is_closed): &(Vec<DVec2>, bool)| {
        let closing = if *is_closed { corners[0].distance(corners[corners.len() - 1]) } else { 0.0 };
        corners.windows(2).map(|ends| ends[0].distance(ends[1])).sum::<f64>() + closing
    };
    paths.iter().map(of_path).sum()
}

fn svg(scene: &Scene) -> String {
    Renderer::new().render_svg(scene, &scene.view()).unwrap()
}

fn block(half_size: [f64; 3], centre: [f64; 3]) -> Object {
    Object::new(Shape::Cube.mesh()).with_transform(Transform::IDENTITY.scaled(half_size).translated(centre))
}

#[test]
fn a_face_on_block_is_one_closed_path_at_true_scale() {
    let scene =
        Scene { unit: Some(Unit::Inch), hidden_lines: true, ..flat_view([8, 6], [block([2.0, 1.0, 1.0], [0.0; 3])]) };
    let drawing = svg(&Scene { size: [400, 300], ..scene });
    assert_mentions(&drawing, &[r#"width="203.2mm" height="152.4mm" viewBox="0 0 203.2 152.4""#]);
    let [(corners, true)] = &paths(&drawing, "visible")[..] else { panic!("{drawing}") };
    let from_middle = |corner: &DVec2| (corner - DVec2::new(101.6, 76.2)).abs();
    assert!(
        corners.len() == 4 && corners.iter().all(|corner| from_middle(corner).distance(DVec2::new(50.8, 25.4)) < 1e-3)
    );
    assert!(paths(&drawing, "hidden").is_empty(), "no dashes lie under its outline");
}

#[test]
fn what_is_hidden_is_left_out_or_dashed() {
    // Half of the far block's outline, 80 long, lies behind the near one.
    let mut scene =
        flat_view([100, 100], [block([20.0, 20.0, 1.0], [0.0; 3]), block([10.0, 10.0, 1.0], [20.0, 0.0, -5.0])]);
    assert!((length(&paths(&svg(&scene), "visible")) - 200.0).abs() < 0.1 && paths(&svg(&scene), "hidden").is_empty());
    let solid = render(&Scene { edges: true, ..scene.clone() });
    (scene.hidden_lines, scene.edges) = (true, true);
    let hidden = paths(&svg(&scene), "hidden");
    assert!(hidden.len() == 1 && (length(&hidden) - 40.0).abs() < 0.1, "{hidden:?}");
    let dashed = render(&scene);
    assert_eq!(
        (40..60).filter(|&y| dashed.pixel(60, y) != solid.pixel(60, y)).count() / 2,
        7,
        "two dashes of six, with their ends"
    );
    assert_same_everywhere(&scene);
}

#[test]
fn a_circle_seen_edge_on_is_drawn_once_and_threads_change_nothing() {
    let scene = flat_view(
        [100, 100],
        [Object::new(Shape::Cylinder.mesh()).with_transform(Transform::IDENTITY.scaled([20.0; 3]))],
    );
    let scene = Scene { camera: Camera { position: Some([0.0, 0.0, 99.0]), ..scene.camera.clone() }, ..scene };
    assert!((length(&paths(&svg(&scene), "visible")) - 160.0).abs() < 1.0);
    let sheet = Scene { sheet: true, hidden_lines: true, ..gallery("cad") };
    let on = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| svg(&sheet));
    assert!(on(1) == on(5));
}

#[test]
fn names_and_figures_stay_text() {
    let part = Object { name: "</title><script>&\u{1}".into(), ..block([30.0, 10.0, 20.0], [0.0; 3]) };
    let drawing = svg(&Scene { sheet: true, unit: Some(Unit::Millimetre), ..Scene::new([part]) });
    let document = roxmltree::Document::parse(&drawing).unwrap();
    let texts = Vec::from_iter(document.descendants().filter(|node| node.is_element()).filter_map(|node| node.text()));
    assert!(
        ["</title><script>& ", "Front", "60", "Overall size in mm"].iter().all(|text| texts.contains(text)),
        "{texts:?}"
    );
}

#[cfg(feature = "cli")]
#[test]
fn the_command_writes_a_drawing_for_each_view() {
    let folder = crate::cli::wedge().with("dots.xyz", "0 0 0\n1 2 3\n");
    folder.succeed("render wedge.obj --turntable 2 --unit cm -o {view}.svg --output-mask {view}.png");
    let [first, second] = ["000.svg", "001.svg"].map(|name| String::from_utf8(folder.bytes(name)).unwrap());
    assert!(first != second && first.contains("mm\"") && !paths(&second, "visible").is_empty());
    assert_mentions(&folder.fail("render dots.xyz -o dots.svg"), &["edges of surfaces"]);
}
