//! Bundles of settings.

use std::collections::HashMap;

use softshade_core::environment::Environment;
use softshade_core::mesh::Faces;
use softshade_core::names::named;
use softshade_core::picture::Color;
use softshade_core::scene::{Framing, LightRig, Material, Object, PointSize, Projection, Scene, ToneMap, Transparency};

use super::table::set_background;

/// A bundle of settings that gives a finished look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// For shops: the model in its own materials, in the studio environment, with bounced light and a soft shadow on
    /// white, framed on its subject through a long lens.
    Product,
    /// For papers: the same in one matte colour, so that only shape shows.
    Clay,
    /// For engineers: edges, an orthographic camera, and on white the [`LightRig::Cad`], with shadows and occlusion to
    /// show relief.
    Cad,
}

named!(Style, "style", { "product" => Product, "clay" => Clay, "cad" => Cad });

impl Style {
    /// Sets the scene's fields, any of which can be changed afterwards.
    pub fn apply(self, scene: &mut Scene) {
        scene.eye_dome = true;
        set_background(scene, Color::WHITE.into());
        scene.objects.iter_mut().for_each(|object| (object.round_points, object.point_size) = (true, PointSize::Auto));
        if self == Self::Cad {
            return cad(scene);
        }
        (scene.environment, scene.tone_map) = (Some(Environment::studio()), ToneMap::Neutral);
        (scene.occlusion, scene.ground, scene.vignette, scene.pbr) = (true, true, true, true);
        (scene.bounce, scene.camera.frame) = (true, Framing::Subject);
        if self == Self::Product {
            (scene.supersample, scene.camera.long_lens) = (None, true);
        }
        if self == Self::Clay {
            scene.change_materials(clay);
        }
    }
}

fn cad(scene: &mut Scene) {
    (scene.environment, scene.rig, scene.tone_map) = (None, LightRig::Cad, ToneMap::None);
    (scene.edges, scene.shadows, scene.occlusion) = (true, true, true);
    (scene.ground, scene.pbr, scene.bounce) = (false, false, false);
    if !matches!(scene.camera.projection, Projection::Orthographic { .. }) {
        scene.camera.projection = Projection::Orthographic { height: None };
    }
    // Where a file does not say what is smooth, it is read as an STL is, so that a chamfer is not rounded off.
    let mut has_smoothing = HashMap::new();
    for Object { mesh, normals, .. } in &mut scene.objects {
        if !*has_smoothing.entry(mesh.clone()).or_insert_with(|| mesh.0.topology.faces.has_smoothing()) {
            normals.crease_angle.get_or_insert(Faces::CAD_CREASE_ANGLE);
        }
    }
}

/// The holes that a map cuts are part of the shape, and stay.
fn clay(own: &Material) -> Material {
    let holes = own.opacity_map.as_ref().or(own.texture.as_ref().filter(|texture| texture.image.is_translucent()));
    let transparency = match own.transparency {
        Transparency::Blend => Transparency::Cutout(0.5),
        other => other,
    };
    Material { vertex_colors: false, opacity_map: holes.cloned(), transparency, ..Material::matte([0.62, 0.56, 0.5]) }
}
