//! Which scalar an object is coloured by.

use glam::{DVec3, Vec3};

use super::Object;
use crate::error::{Error, Result, require};
use crate::mesh::{FACE_PREFIX, FileOrder, Mesh, Scalars, Summary};
use crate::snapshot::snapshot;

/// A scalar that is shown through the scene's [`ColorScale`](super::ColorScale), in place of an object's materials.
///
/// ```
/// use softshade::{ColorBy, Object, Scene, Shape};
///
/// let mut torus = Object::new(Shape::Torus.mesh());
/// torus.color_by = Some(ColorBy::Vertices(torus.mesh.positions().map(|[x, _, z]| x * z).collect()));
/// let mut scene = Scene::new([torus]);
/// scene.color_scale.colorbar = true;
/// # softshade::Renderer::new().render(&scene)?;
/// # Ok::<(), softshade::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ColorBy {
    /// The X coordinate, in the scene's space.
    X,
    /// The Y coordinate, in the scene's space.
    Y,
    /// The Z coordinate, in the scene's space.
    Z,
    /// One of the mesh's [properties](Mesh::properties), in any case. `face.` may be left out of its name, and `class` does
    /// for `classification`.
    Property(String),
    /// A value for each of the mesh's [positions](Mesh::positions), interpolated before it becomes a colour.
    Vertices(Scalars),
    /// A value for each of the mesh's [faces](Mesh::faces).
    Faces(Scalars),
}

/// Reads `x`, `y` or `z`. Anything else names a property.
impl From<&str> for ColorBy {
    fn from(name: &str) -> Self {
        match name.trim() {
            "x" | "X" => Self::X,
            "y" | "Y" => Self::Y,
            "z" | "Z" => Self::Z,
            name => Self::Property(name.into()),
        }
    }
}

impl ColorBy {
    /// That of an axis or a property.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::X => Some("x"),
            Self::Y => Some("y"),
            Self::Z => Some("z"),
            Self::Property(name) => Some(name),
            Self::Vertices(_) | Self::Faces(_) => None,
        }
    }

    /// Fails if the object's mesh has no such property, or another number of vertices or faces.
    #[doc(hidden)]
    pub fn field<'a>(&'a self, object: &'a Object) -> Result<ScalarField<'a>> {
        let (mesh, placement) = (&object.mesh, &object.transform.0);
        let along = |axis: DVec3| ScalarField::Coordinate {
            axis,
            gradient: placement.matrix3.transpose() * axis,
            at_origin: axis.dot(placement.transform_point3(mesh.0.origin)),
        };
        let check = |values: &Scalars, count: usize, parts: &str| {
            let given = values.values().len();
            require(given == count, "color_by", format_args!("has {given} values, but the mesh has {count} {parts}"))
        };
        Ok(match self {
            Self::X => along(DVec3::X),
            Self::Y => along(DVec3::Y),
            Self::Z => along(DVec3::Z),
            Self::Property(name) => property(mesh, name).ok_or_else(|| no_such_property(name, mesh))?,
            Self::Vertices(values) => {
                check(values, mesh.positions().len(), "vertices")?;
                ScalarField::Vertices(values, mesh.0.file_order())
            }
            Self::Faces(values) => check(values, mesh.faces().len(), "faces").map(|()| ScalarField::Faces(values))?,
        })
    }
}

/// The vertices' before the faces'.
fn property<'a>(mesh: &'a Mesh, wanted: &str) -> Option<ScalarField<'a>> {
    let named = |wanted: &str| mesh.properties().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
    let long = || wanted.eq_ignore_ascii_case("class").then(|| named("classification")).flatten();
    let (name, values) = named(wanted).or_else(|| named(&format!("{FACE_PREFIX}{wanted}"))).or_else(long)?;
    Some(if name.starts_with(FACE_PREFIX) {
        ScalarField::Faces(values)
    } else {
        ScalarField::Vertices(values, mesh.0.file_order())
    })
}

fn no_such_property(wanted: &str, mesh: &Mesh) -> Error {
    let names = ["x", "y", "z"].into_iter().chain(mesh.properties().map(|(name, _)| name));
    let names = Vec::from_iter(names.take(40).map(|name| name.escape_debug().to_string())).join(", ");
    Error::invalid("color_by", format_args!("is {wanted:?}, but the model has only {names}"))
}

/// A scalar all over one object.
#[derive(Clone, Copy)]
#[doc(hidden)]
pub enum ScalarField<'a> {
    /// Along an axis of the scene, and so linear in the positions as the mesh stores them.
    Coordinate {
        axis: DVec3,
        gradient: DVec3,
        at_origin: f64,
    },
    Vertices(&'a Scalars, Option<&'a FileOrder>),
    Faces(&'a Scalars),
}

impl ScalarField<'_> {
    /// At one corner. Only what the field goes by is looked up.
    #[inline(always)]
    pub fn at(&self, position: impl Fn() -> Vec3, vertex: impl Fn() -> u32, face: impl Fn() -> u32) -> f64 {
        match self {
            Self::Coordinate { gradient, at_origin, .. } => gradient.dot(position().as_dvec3()) + at_origin,
            Self::Vertices(values, None) => values.get(vertex() as usize),
            Self::Vertices(values, Some(order)) => values.get(order.places()[vertex() as usize] as usize),
            Self::Faces(values) => values.get(face() as usize),
        }
    }

    pub(crate) fn classes(&self) -> Option<&[f64]> {
        match self {
            Self::Coordinate { .. } => None,
            // On a few corners, whole numbers are the ends of a gradient.
            Self::Vertices(values, _) => values.classes().filter(|classes| 4 * classes.len() <= values.values().len()),
            Self::Faces(values) => values.classes(),
        }
    }

    pub fn summary(&self, object: &Object) -> Summary {
        match *self {
            Self::Coordinate { axis, .. } => {
                let [below, greatest] = [-axis, axis].map(|direction| object.support(direction, f64::NEG_INFINITY));
                Summary { least: -below, greatest, has_nan: false }
            }
            Self::Vertices(values, _) | Self::Faces(values) => values.summary(),
        }
    }
}

snapshot!(
    enum ColorBy {
        X,
        Y,
        Z,
        Property(name),
        Vertices(values),
        Faces(values),
    }
);
