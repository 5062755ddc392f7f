//! A material's own shaders, and whether they fit each other and its uniforms.

use super::{Material, Object, Scene, Texture};
use crate::error::{Error, Result, require};
use crate::names::nearest;
use crate::shader::{POSITION, Shader, TIME, Varying};

/// The value of a shader's uniform.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Uniform {
    /// A number, a vector, a matrix row by row, or an array of those. False is 0.
    Numbers(Vec<f64>),
    /// For a `sampler2D`, which gives its stored levels.
    Texture(Texture),
}

impl From<f64> for Uniform {
    fn from(number: f64) -> Self {
        [number].into()
    }
}

impl<const N: usize> From<[f64; N]> for Uniform {
    fn from(numbers: [f64; N]) -> Self {
        Self::Numbers(numbers.into())
    }
}

impl From<Texture> for Uniform {
    fn from(texture: Texture) -> Self {
        Self::Texture(texture)
    }
}

/// What a vertex shader may read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Attribute {
    Position,
    Normal,
    Uv,
    Color,
    VertexId,
}

impl Attribute {
    /// People call them `aPos`, `in_normal` and so on.
    pub fn named(name: &str) -> Option<Self> {
        let words = [
            ("gl_vertexid", Self::VertexId),
            ("norm", Self::Normal),
            ("col", Self::Color),
            ("uv", Self::Uv),
            ("pos", Self::Position),
            ("texcoord", Self::Uv),
            ("vert", Self::Position),
            ("tex", Self::Uv),
        ];
        let name = name.to_lowercase().replace('_', "").replace("glvertexid", "gl_vertexid");
        words
            .into_iter()
            .find(|(word, _)| name.contains(word) && !name.contains("tangent"))
            .map(|(_, attribute)| attribute)
    }
}

/// What a fragment shader may read where there is no vertex shader.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DefaultVarying {
    WorldPosition,
    EyePosition,
    ClipPosition,
    WorldNormal,
    EyeNormal,
    Uv,
    Color,
}

impl DefaultVarying {
    const ALL: [(&str, Self); 7] = [
        ("eye_position", Self::EyePosition),
        ("eye_normal", Self::EyeNormal),
        ("world_position", Self::WorldPosition),
        ("world_normal", Self::WorldNormal),
        ("uv", Self::Uv),
        ("color", Self::Color),
        (POSITION, Self::ClipPosition),
    ];

    pub fn of(Varying { name, part, .. }: &Varying) -> Option<Self> {
        Self::ALL.into_iter().find(|(own, _)| own == name && *part < 4).map(|(_, varying)| varying)
    }
}

impl Material {
    #[doc(hidden)]
    pub fn declares(&self, uniform: &str) -> bool {
        self.shaders().flat_map(Shader::uniforms).any(|own| own == uniform)
    }

    #[doc(hidden)]
    pub fn shaders(&self) -> impl Iterator<Item = &Shader> {
        self.shader.iter().chain(&self.vertex_shader)
    }

    /// A sampler that is given no picture takes the material's own, or else is white.
    pub(crate) fn picture_for(&self, sampler: &str) -> Option<&Texture> {
        if let Some(Uniform::Texture(given)) = self.uniforms.get(sampler) { Some(given) } else { self.texture.as_ref() }
    }

    pub(super) fn check_shaders(&self) -> Result<()> {
        require(self.shader.as_ref().is_none_or(|it| !it.is_vertex()), "shader", "must be a fragment shader")?;
        require(self.vertex_shader.as_ref().is_none_or(Shader::is_vertex), "vertex_shader", "must be a vertex shader")?;
        if let Some(Shader(vertex)) = &self.vertex_shader {
            let unknown =
                vertex.interface.varyings.iter().find(|it| it.part > 3 || Attribute::named(&it.name).is_none());
            let cause = |Varying { name, .. }: &Varying| {
                format!("({}) reads `{name}`, but a vertex has only position, normal, texcoord and color", vertex.name)
            };
            unknown.map_or(Ok(()), |unknown| Err(Error::invalid("vertex_shader", cause(unknown))))?;
        }
        for (fragment, varying @ Varying { name, part, .. }) in
            self.shader.iter().flat_map(|it| it.0.interface.varyings.iter().map(move |varying| (&it.0.name, varying)))
        {
            match &self.vertex_shader {
                Some(Shader(vertex)) => require(
                    vertex.output_of(name, *part).is_some(),
                    "shader",
                    format_args!("({fragment}) reads `{name}`, but {} has no such output of its type", vertex.name),
                )?,
                None => {
                    let known = "eye_position, eye_normal, world_position, world_normal, uv and color";
                    require(
                        DefaultVarying::of(varying).is_some(),
                        "shader",
                        format_args!("({fragment}) reads `{name}`, but with no vertex shader there are only {known}"),
                    )?;
                }
            }
        }
        self.uniforms
            .iter()
            .try_for_each(|(name, value)| self.check_uniform(name, value))
            .map_err(|error| error.within("uniforms"))
    }

    fn check_uniform(&self, name: &str, value: &Uniform) -> Result<()> {
        if !self.declares(name) {
            let hint = nearest(name, self.shaders().flat_map(Shader::uniforms))
                .map(|known| format!("; the nearest is `{known}`"))
                .unwrap_or_default();
            return Err(Error::invalid(name, format_args!("is not declared by the material's shaders{hint}")));
        }
        let mut numeric =
            self.shaders().flat_map(|shader| &shader.0.interface.uniforms).filter(|it| it.name == name).peekable();
        match value {
            Uniform::Texture(texture) => require(numeric.peek().is_none(), name, "must be numbers, and not a picture")
                .and_then(|()| texture.check(name)),
            Uniform::Numbers(numbers) => {
                require(numeric.peek().is_some(), name, "is a sampler, and must be a picture")?;
                numeric.try_for_each(|uniform| uniform.check(numbers))
            }
        }
    }
}

impl Object {
    pub(crate) fn has_vertex_shader(&self) -> bool {
        self.materials.iter().any(|material| material.vertex_shader.is_some())
    }

    /// Whether shaders give all of its colours.
    pub(crate) fn has_only_shaders(&self) -> bool {
        self.color_by.is_none() && self.materials.iter().all(|material| material.shader.is_some())
    }
}

impl Scene {
    /// Whether any shader goes by its [`time`](Self::time).
    pub fn reads_time(&self) -> bool {
        let reads = |material: &Material| {
            TIME.iter()
                .any(|&name| material.shaders().any(|it| it.reads(name)) && !material.uniforms.contains_key(name))
        };
        self.objects.iter().flat_map(|object| &object.materials).any(|material| reads(material))
    }
}
