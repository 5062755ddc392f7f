//! The parts of a scene, with their fields by name.

use std::sync::Arc;

use pyo3::exceptions::PyAttributeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyDict;
use softshade::{Color, Falloff, FixedFunctionTerms, LightKind, Scene};

use crate::error::{Failure, Result};
use crate::field::{self, Field, Value};
use crate::mesh::Mesh;
use crate::pool;

/// Stands in an object that is held apart from its mesh.
pub fn no_mesh(py: Python<'_>) -> Result<&'static softshade::Mesh> {
    static MESH: PyOnceLock<softshade::Mesh> = PyOnceLock::new();
    MESH.get_or_try_init(py, || pool::run(py, || Ok(softshade::Shape::Plane.mesh())))
}

/// A scene with one of each part, all at their defaults.
fn specimen(py: Python<'_>) -> Result<Scene> {
    let mut scene = Scene::new([softshade::Object::new(no_mesh(py)?.clone())]);
    scene.lights.push(softshade::Light::ambient());
    Ok(scene)
}

/// The library checks and serializes whole scenes, so a part borrows one for that.
trait Part: Sized {
    fn put_in(&self, specimen: &mut Scene);

    fn take_from(specimen: &Scene) -> Option<Self>;

    fn in_scene(&self, py: Python<'_>) -> Result<Scene> {
        let mut scene = specimen(py)?;
        self.put_in(&mut scene);
        Ok(scene)
    }
}

/// A class around a part. `get` and `replace` take any field that is listed, and `name = path` reaches into the part.
macro_rules! part {
    ($class:ident($inner:ty) { $($name:ident $(= $($path:ident).+)?),* $(,)? } $(read $extra:ident by $read:path)?) => {
        #[pyclass(frozen, module = "softshade._native")]
        pub struct $class(pub $inner);

        #[pymethods]
        impl $class {
            /// The default, or a pickled one.
            #[new]
            #[pyo3(signature = (bytes = None))]
            fn new(py: Python<'_>, bytes: Option<&[u8]>) -> Result<Self> {
                let scene = bytes.map_or_else(|| specimen(py), |bytes| pool::run(py, || Scene::from_bytes(bytes)))?;
                Self::take_from(&scene).ok_or_else(|| Failure::invalid(concat!("no ", stringify!($class), " is given")))
            }

            fn __getnewargs__(&self, py: Python<'_>) -> Result<(Vec<u8>,)> {
                let scene = self.in_scene(py)?;
                pool::run(py, || Ok((scene.to_bytes(),)))
            }

            fn get<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Value<'py>> {
                match name {
                    $(stringify!($name) => place!(self.0, $name $($($path)+)?).to_python(py),)*
                    $(stringify!($extra) => $read(py, &self.0.$extra),)?
                    _ => Err(PyAttributeError::new_err(name.to_owned())),
                }
            }

            fn replace(&self, fields: &Bound<'_, PyDict>) -> Result<Self> {
                let mut changed = Self(self.0.clone());
                for (name, value) in fields {
                    let name: String = name.extract()?;
                    match name.as_str() {
                        $(stringify!($name) => {
                            place!(changed.edit(), $name $($($path)+)?) = Field::from_python(&name, &value)?;
                        })*
                        _ => return Err(PyAttributeError::new_err(name).into()),
                    }
                }
                let field = |place: &str| place.rsplit('.').next().unwrap_or(place).to_owned();
                changed.in_scene(fields.py())?.validate().map_err(|error| Failure::renamed(error, field))?;
                Ok(changed)
            }
        }
    };
}

macro_rules! place {
    ($part:expr, $name:ident) => { $part.$name };
    ($part:expr, $name:ident $($path:ident)+) => { $part$(.$path)+ };
}

// A field of the library's needs its name here, and a line in `_material.py`.
part!(Material(Arc<softshade::Material>) {
    name, emission, ambient, diffuse, specular, shininess, reflection, metallic, roughness, unlit, vertex_colors,
    opacity, transparency, normal_scale, mapping, cube_scale, reflectance,
    texture, specular_map, emission_map, normal_map, opacity_map, metallic_roughness_map,
    occlusion_map, occlusion_strength, ior, specular_weight, specular_weight_map, specular_tint, specular_tint_map,
    clearcoat, clearcoat_map, clearcoat_roughness, clearcoat_roughness_map, clearcoat_normal_map,
    clearcoat_normal_scale, sheen, sheen_map, sheen_roughness, sheen_roughness_map, transmission, transmission_map,
    thickness, thickness_map, attenuation_color, attenuation_distance,
    shader, vertex_shader, uniforms, dispersion,
    diffuse_transmission, diffuse_transmission_map, diffuse_transmission_color, diffuse_transmission_color_map,
    iridescence, iridescence_map, iridescence_ior, iridescence_thickness, iridescence_thickness_map,
    anisotropy, anisotropy_rotation, anisotropy_map,
});

part!(Texture(softshade::Texture) { wrap, filter = filter.magnified, min_filter = filter.minified, transform, uv_set });

part!(Object(softshade::Object) {
    name, transform, visible, framed, label, casts_shadow, casts_reflection, shading, cull, line_width, point_size, round_points, color_by,
    crease_angle = normals.crease_angle, weighting = normals.weighting,
});

part!(Camera(softshade::Camera) { position, target, up, azimuth, elevation, zoom, aspect, near, far, frame, margin, lens, distortion, skew }
    read projection by field::lens);

part!(Light(LightFields) {
    kind, position, direction, cone, color, intensity, falloff, range, shadows,
    ambient_color = terms.ambient, specular_color = terms.specular, attenuation = terms.attenuation, exponent = terms.exponent,
});

macro_rules! edit_in_place {
    ($($class:ident: $inner:ty),*) => {$(
        impl $class {
            fn edit(&mut self) -> &mut $inner {
                &mut self.0
            }
        }
    )*};
}

edit_in_place!(Texture: softshade::Texture, Object: softshade::Object, Camera: softshade::Camera, Light: LightFields);

impl Material {
    /// Objects that share the `Arc` are shaded together.
    fn edit(&mut self) -> &mut softshade::Material {
        Arc::make_mut(&mut self.0)
    }
}

impl Part for Material {
    fn put_in(&self, specimen: &mut Scene) {
        specimen.objects[0].materials[0] = self.0.clone();
    }

    fn take_from(specimen: &Scene) -> Option<Self> {
        specimen.objects.first()?.materials.first().cloned().map(Self)
    }
}

impl Part for Texture {
    fn put_in(&self, specimen: &mut Scene) {
        Material(softshade::Material::textured(self.0.clone()).into()).put_in(specimen);
    }

    fn take_from(specimen: &Scene) -> Option<Self> {
        Material::take_from(specimen)?.0.texture.clone().map(Self)
    }
}

impl Part for Object {
    fn put_in(&self, specimen: &mut Scene) {
        specimen.objects[0] = self.0.clone();
    }

    fn take_from(specimen: &Scene) -> Option<Self> {
        specimen.objects.first().cloned().map(Self)
    }
}

impl Part for Camera {
    fn put_in(&self, specimen: &mut Scene) {
        specimen.size = self.0.calibrated_size.unwrap_or(specimen.size);
        specimen.camera = self.0.clone();
    }

    fn take_from(specimen: &Scene) -> Option<Self> {
        Some(Self(specimen.camera.clone()))
    }
}

impl Part for Light {
    fn put_in(&self, specimen: &mut Scene) {
        specimen.lights[0] = self.light();
    }

    fn take_from(specimen: &Scene) -> Option<Self> {
        specimen.lights.first().map(Self::of)
    }
}

impl Field for softshade::Texture {
    fn to_python<'py>(&self, py: Python<'py>) -> PyResult<Value<'py>> {
        Bound::new(py, Texture(self.clone())).map(Bound::into_any)
    }

    fn from_python(_: &str, value: &Value<'_>) -> Result<Self> {
        Ok(value.cast::<Texture>().map_err(PyErr::from)?.get().0.clone())
    }
}

/// What an object of this mesh has when it is given no material; or, with no mesh, the plain grey.
#[pyfunction]
pub fn default_material(mesh: Option<&Mesh>) -> Material {
    Material(mesh.and_then(|mesh| softshade::Object::new(mesh.0.clone()).materials.pop()).unwrap_or_default())
}

/// What an object of this mesh is when it is given nothing else. Python holds the mesh itself.
#[pyfunction]
pub fn default_object(mesh: &Mesh, blank: &Object) -> Object {
    let mut object = softshade::Object::new(mesh.0.clone());
    object.mesh = blank.0.mesh.clone();
    Object(object)
}

/// The library's lights are built by methods, and have no fields to set.
#[derive(Clone)]
pub struct LightFields {
    kind: LightKind,
    position: Option<[f64; 3]>,
    direction: Option<[f64; 3]>,
    cone: Option<[f64; 2]>,
    color: Color,
    intensity: f32,
    falloff: Falloff,
    range: Option<f64>,
    shadows: bool,
    terms: FixedFunctionTerms,
}

impl Light {
    pub fn of(light: &softshade::Light) -> Self {
        Self(LightFields {
            kind: light.kind(),
            position: light.position(),
            direction: light.direction(),
            cone: light.cone(),
            color: light.color(),
            intensity: light.intensity(),
            falloff: light.falloff(),
            range: light.range(),
            shadows: light.shadows(),
            terms: light.fixed_function,
        })
    }

    pub fn light(&self) -> softshade::Light {
        let LightFields { kind, position, direction, cone, color, intensity, falloff, range, shadows, terms } = self.0;
        let (position, direction) = (position.unwrap_or_default(), direction.unwrap_or_default());
        let light = match kind {
            LightKind::Directional => softshade::Light::directional(direction),
            LightKind::Point => softshade::Light::point(position),
            LightKind::Spot => softshade::Light::spot(position, direction, cone.unwrap_or_default()),
            _ => softshade::Light::ambient(),
        };
        let light = light.with_color(color).with_intensity(intensity).with_falloff(falloff).with_shadows(shadows);
        range.into_iter().fold(light.with_fixed_function(terms), softshade::Light::with_range)
    }
}
