//! Bundles of settings.

use std::collections::HashMap;
use std::sync::Arc;

use crate::environment::Environment;
use crate::names::named;
use crate::picture::Color;
use crate::scene::{Framing, Material, Scene, ToneMap, Transparency};

/// A bundle of settings that gives a finished look.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Style {
    /// For shops: the model in its own materials, in the studio environment, with occlusion and a soft shadow on
    /// white, framed on its subject.
    Product,
    /// For papers: the same in one matte colour, so that only shape shows.
    Clay,
}

named!(Style, "style", { "product" => Product, "clay" => Clay });

impl Style {
    /// Sets the scene's fields, any of which can be changed afterwards.
    pub fn apply(self, scene: &mut Scene) {
        scene.eye_dome = true;
        scene.objects.iter_mut().for_each(|object| (object.round_points, object.auto_point_size) = (true, true));
        (scene.environment, scene.tone_map) = (Some(Environment::studio()), ToneMap::Neutral);
        (scene.occlusion, scene.ground, scene.vignette, scene.pbr) = (true, true, true, true);
        (scene.background, scene.camera.frame) = (Color::WHITE.into(), Framing::Subject);
        if self == Self::Clay {
            let mut made = HashMap::new();
            for material in scene.objects.iter_mut().flat_map(|object| &mut object.materials) {
                // The old one is held, so that no other can take its address.
                let (_, clay) =
                    made.entry(Arc::as_ptr(material)).or_insert_with(|| (material.clone(), Arc::new(clay(material))));
                *material = clay.clone();
            }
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
