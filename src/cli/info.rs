//! `softshade info`

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;
use softshade::{Object, Scene};

use super::options::MeshArgs;
use super::output::print;

/// Say what was loaded, with every warning
#[derive(clap::Args)]
pub struct Args {
    /// A model or scene file
    input: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    mesh: MeshArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let loaded = args.mesh.load(&args.input)?;
    let scene = &loaded.scene;
    let triangles: usize = scene.objects.iter().map(|object| object.mesh.triangle_count()).sum();
    let count_points = |are_splats: bool| -> usize {
        scene
            .objects
            .iter()
            .filter(|object| object.mesh.has_splats() == are_splats)
            .map(|object| object.mesh.points().count())
            .sum()
    };
    let (vertices, points, splats) = (count_vertices(scene)?, count_points(false), count_points(true));
    let [min, max] = scene.bounds().unwrap_or_default().map(|corner| corner.map(|coordinate| coordinate + 0.0));
    let warnings: Vec<String> = loaded.warnings.iter().map(ToString::to_string).collect();

    let cameras: Vec<&String> = loaded.cameras.iter().map(|(name, _)| name).collect();
    if args.json {
        let object = |(number, object): (u32, &Object)| json!({ "number": number, "name": object.name, "triangles": object.mesh.triangle_count() });
        let objects: Vec<_> = (1..).zip(&scene.objects).map(object).collect();
        let animations: Vec<_> =
            loaded.animations.iter().map(|(name, seconds)| json!({ "name": name, "seconds": seconds })).collect();
        let joints = Vec::from_iter(loaded.joints().into_iter().map(|(name, _)| name));
        return print(json!({
            "triangles": triangles, "vertices": vertices, "bounds": [min, max], "objects": objects,
            "cameras": cameras, "light_count": loaded.lights.len(), "animations": animations,
            "variants": scene.variants(), "joints": joints, "unit": scene.unit.map(|unit| unit.to_string()),
            "points": points, "splats": splats,
            "properties": loaded.properties, "unused": loaded.unused, "warnings": warnings,
        }));
    }
    let size = [0, 1, 2].map(|axis| max[axis] - min[axis]);
    // Meshes hold about seven digits of their own size, and more would be noise.
    let decimals = (6.0 - libm::log10(size.into_iter().fold(1e-30, f64::max))).max(0.0) as usize;
    let triple = |numbers: [f64; 3]| numbers.map(|number| trimmed(number, decimals)).join(", ");
    print(format_args!("triangles  {triangles}\nvertices   {vertices}"))?;
    for (name, count) in [("points", points), ("splats", splats)].into_iter().filter(|&(_, count)| count > 0) {
        print(format_args!("{name}     {count}"))?;
    }
    print(format_args!("bounds     [{}] to [{}]\nsize       [{}]", triple(min), triple(max), triple(size)))?;
    scene.unit.iter().try_for_each(|unit| print(format_args!("unit       {unit}")))?;
    for (number, object) in (1..).zip(&scene.objects) {
        print(format_args!(
            "object {number:<3} {}, {} triangles",
            object.name.escape_debug(),
            object.mesh.triangle_count()
        ))?;
    }
    (1..)
        .zip(cameras)
        .try_for_each(|(number, name)| print(format_args!("camera {number:<3} {}", name.escape_debug())))?;
    if !loaded.lights.is_empty() {
        print(format_args!("lights     {}", loaded.lights.len()))?;
    }
    for (name, seconds) in &loaded.animations {
        let name = if name.is_empty() { "unnamed" } else { name };
        print(format_args!("animation  {}, {} s", name.escape_debug(), trimmed(*seconds, 3)))?;
    }
    for (number, name) in (1..).zip(scene.variants()) {
        print(format_args!("variant {number:<2} {}", name.escape_debug()))?;
    }
    loaded.joints().iter().try_for_each(|(name, _)| print(format_args!("joint      {}", name.escape_debug())))?;
    loaded.properties.iter().try_for_each(|name| print(format_args!("property   {}", name.escape_debug())))?;
    loaded.unused.iter().try_for_each(|part| print(format_args!("unused     {part}")))?;
    warnings.iter().try_for_each(|warning| print(format_args!("warning    {warning}")))
}

/// Each instance counts, but alike ones are counted only once.
fn count_vertices(scene: &Scene) -> Result<usize> {
    let mut known = HashMap::new();
    let mut total = 0;
    for object in &scene.objects {
        let key =
            (&object.mesh, object.shading, object.normals.crease_angle.map(f64::to_bits), object.normals.weighting);
        total += match known.get(&key) {
            Some(&count) => count,
            None => *known.entry(key).or_insert(object.vertex_count()?),
        };
    }
    Ok(total)
}

fn trimmed(number: f64, decimals: usize) -> String {
    let rounded: f64 = format!("{number:.decimals$}").parse().unwrap_or(number);
    (rounded + 0.0).to_string()
}
