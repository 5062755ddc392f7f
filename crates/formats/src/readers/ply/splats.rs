//! Gaussian splats, as training saves them: scales are logarithms, opacity comes before its sigmoid, and a rotation begins
//! with w.

use glam::DVec3;
use softshade_core::error::Result;
use softshade_core::mesh::{Splat, Splats};
use softshade_core::parallel;

use super::body::{Body, Row};
use super::header::Element;
use super::properties::Properties;
use crate::asset::RawMesh;

/// The places of a splat's properties.
pub(super) struct SplatColumns {
    position: [usize; 3],
    rotation: [usize; 4],
    /// A flat splat has no third.
    scale: [Option<usize>; 3],
    opacity: usize,
    color: [usize; 3],
    /// What the colour counts to, if it is no harmonic's factor.
    white: Option<f32>,
    harmonics: Vec<[usize; 3]>,
}

impl SplatColumns {
    pub fn of(vertices: &Element) -> Option<Self> {
        let [x, y, z, w, i, j, k, first, second, opacity, red, green, blue] = vertices.take([
            &["x"],
            &["y"],
            &["z"],
            &["rot_0"],
            &["rot_1"],
            &["rot_2"],
            &["rot_3"],
            &["scale_0"],
            &["scale_1"],
            &["opacity"],
            &["f_dc_0", "red"],
            &["f_dc_1", "green"],
            &["f_dc_2", "blue"],
        ])?;
        // Training writes normals, and leaves them zero.
        vertices.take([&["nx"], &["ny"], &["nz"]]);
        let color = &vertices.properties[red];
        Some(Self {
            position: [x, y, z],
            rotation: [i, j, k, w],
            scale: [Some(first), Some(second), vertices.take_one(&["scale_2"])],
            opacity,
            color: [red, green, blue],
            white: (color.name == "red").then(|| color.scalar.whole().unwrap_or(1.0) as f32),
            harmonics: higher_harmonics(vertices),
        })
    }

    pub fn read(&self, body: &mut Body<'_>, vertices: &Element) -> Result<RawMesh> {
        let runs = parallel::map(body.runs(vertices), |(mut body, count)| {
            let (mut positions, mut splats) = (Vec::new(), Splats::new(1 + self.harmonics.len()));
            let (mut properties, mut harmonics) = (Properties::of(vertices, ""), Vec::new());
            body.some_rows(vertices, count, |row| {
                positions.push(DVec3::from(self.position.map(|part| row.get(part))));
                splats.push(self.splat(row, &mut harmonics));
                properties.push(row);
                Ok(())
            })?;
            Ok((positions, (splats, properties)))
        });
        let (positions, (splats, properties)): (Vec<_>, (Vec<_>, Vec<_>)) = runs.into_iter().collect::<Result<_>>()?;
        let mut faces = Splats::concat(splats).into_faces();
        faces.properties.extend(
            properties.into_iter().reduce(Properties::followed_by).into_iter().flat_map(Properties::into_named),
        );
        Ok(RawMesh::new(positions.concat(), faces))
    }

    fn splat<'a>(&self, row: &Row, harmonics: &'a mut Vec<[f32; 3]>) -> Splat<'a> {
        let value = |place: usize| row.get(place) as f32;
        let color = self.color.map(value);
        harmonics.clear();
        harmonics.push(self.white.map_or(color, |white| Splats::mean_of(color.map(|part| part / white))));
        harmonics.extend(self.harmonics.iter().map(|&[red, green, blue]| [value(red), value(green), value(blue)]));
        Splat {
            rotation: self.rotation.map(value),
            scale: self.scale.map(|place| place.map_or(0.0, |place| libm::expf(value(place)))),
            opacity: (1.0 + libm::expf(-value(self.opacity))).recip(),
            harmonics,
        }
    }
}

/// The places of the red, green and blue factor of each from the first degree on. All the red ones come first.
pub(super) fn higher_harmonics(element: &Element) -> Vec<[usize; 3]> {
    /// Those up to degree 7.
    const MOST: usize = 3 * 63;
    let places = Vec::from_iter((0..MOST).map_while(|nth| element.take_one(&[&format!("f_rest_{nth}")])));
    let terms = places.len() / 3;
    (0..terms).map(|term| [0, 1, 2].map(|part| places[part * terms + term])).collect()
}
