//! Moving a whole scene to the size and stance that data sets want.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::{Camera, Emitter, Falloff, Light, Material, Projection, Scene, Section, Transform};

impl Scene {
    /// Centres the objects' box on the origin, scales them until the farthest vertex is at distance 1, and turns
    /// up to +Y and the front to +Z. The camera, lights and section move too, so the picture stays as it was.
    /// Strays and floors that leave the subject [a speck](Self::subject_is_speck) do not count, unless all is framed.
    ///
    /// Gives the transform from the old coordinates to the new. The scene must be [valid](Self::validate).
    ///
    /// ```
    /// # std::env::set_current_dir("../..").unwrap();
    /// let mut scene = softshade::load("examples/exporter/bracket.obj")?.scene;
    /// let fit = scene.fit();
    /// assert_eq!(fit.apply([20.0, 15.0, 10.0]), [0.0; 3]);
    /// # Ok::<(), softshade::Error>(())
    /// ```
    pub fn fit(&mut self) -> Transform {
        let fit =
            self.worth_showing().fit_to_unit_ball().then(Transform(DAffine3::from_mat3(self.compass().transpose())));
        // Adding zero turns -0 into 0.
        let fit = Transform::from_rows(fit.rows().map(|row| row.map(|number| number + 0.0)));
        self.section = self.section_as_given().map(|[a, b, c, d]| {
            let normal = turned(DVec3::new(a, b, c), fit);
            Section::new(normal, d * scale_of(fit) + normal.dot(fit.0.translation))
        });
        self.objects.iter_mut().for_each(|object| object.transform = object.transform.then(fit));
        self.lights.iter_mut().for_each(|light| light.follow(fit));
        self.camera.follow(fit);
        self.ground_level = self.ground_level.map(|level| level * scale_of(fit) + fit.0.translation.y);
        (self.up, self.unit) = (DVec3::Y.into(), None);

        let mut made = HashMap::new();
        let materials = self.objects.iter_mut().flat_map(|object| &mut object.materials);
        for material in materials.filter(|material| material.attenuation_distance.is_finite()) {
            let distance = (f64::from(material.attenuation_distance) * scale_of(fit)) as f32;
            let scaled = || Material { attenuation_distance: distance.max(f32::MIN_POSITIVE), ..(**material).clone() };
            // The old one is held, so that no other can take its address.
            let (_, scaled) =
                made.entry(Arc::as_ptr(material)).or_insert_with(|| (material.clone(), Arc::new(scaled())));
            *material = scaled.clone();
        }
        fit
    }
}

/// A fit scales alike along every axis.
fn scale_of(fit: Transform) -> f64 {
    fit.0.matrix3.x_axis.length()
}

fn turned(direction: DVec3, fit: Transform) -> DVec3 {
    fit.0.transform_vector3(direction) / scale_of(fit)
}

impl Camera {
    #[doc(hidden)]
    pub fn follow(&mut self, fit: Transform) {
        [&mut self.position, &mut self.target].into_iter().flatten().for_each(|point| *point = fit.apply(*point));
        self.up = self.up.map(|up| turned(up.into(), fit).into());
        let height = if let Projection::Orthographic { height } = &mut self.projection { height } else { &mut None };
        [&mut self.near, &mut self.far, height].into_iter().flatten().for_each(|length| *length *= scale_of(fit));
    }
}

impl Light {
    #[doc(hidden)]
    pub fn follow(&mut self, fit: Transform) {
        if let Emitter::Directional { direction } | Emitter::Spot { direction, .. } = &mut self.emitter {
            *direction = turned(*direction, fit);
        }
        if let Emitter::Point { position } | Emitter::Spot { position, .. } = &mut self.emitter {
            let scale = scale_of(fit);
            let gain = match self.falloff {
                Falloff::None => 1.0,
                Falloff::Linear => scale,
                Falloff::Quadratic => scale * scale,
            };
            (*position, self.range) = (fit.0.transform_point3(*position), self.range.map(|range| range * scale));
            self.intensity = (f64::from(self.intensity) * gain) as f32;
        }
    }
}
