//! The lights of a scene that has none of its own.

use glam::{DMat3, DVec3};

use super::Light;
use crate::names::named;

/// The lights of a scene that has no lights and no environment. They follow the camera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LightRig {
    /// A warm key, a cool fill and a rim light, with deep shade.
    #[default]
    Studio,
    /// White light that leaves no face dark enough to hide a line, and gives each side of a box its own tone. Half
    /// of it is ambient, so that [occlusion](super::Scene::occlusion) shows relief.
    Cad,
}

named!(LightRig, "rig", { "studio" => Studio, "cad" => Cad });

impl LightRig {
    /// The key light comes first.
    pub(super) fn lights(self, eye_to_scene: DMat3, shadows: bool) -> Vec<Light> {
        let sun = |direction: [f64; 3]| Light::directional(eye_to_scene * DVec3::from(direction));
        match self {
            Self::Studio => vec![
                sun([0.55, -0.65, -0.55]).with_color([1.0, 0.96, 0.9]).with_intensity(1.05).with_shadows(shadows),
                sun([-0.8, 0.15, -0.55]).with_color([0.75, 0.85, 1.0]).with_intensity(0.17),
                sun([-0.65, -0.45, 0.65]).with_color([0.85, 0.92, 1.0]).with_intensity(0.7).with_shadows(shadows),
                Light::ambient().with_color([0.9, 0.93, 1.0]).with_intensity(0.05),
            ],
            Self::Cad => vec![
                sun([0.42, -0.64, -0.64]).with_intensity(0.55).with_shadows(shadows),
                sun([-0.3, 0.1, -1.0]).with_intensity(0.15),
                Light::ambient().with_intensity(0.45),
            ],
        }
    }
}
