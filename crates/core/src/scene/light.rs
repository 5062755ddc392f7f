//! Lights.

use glam::DVec3;

use super::{check_direction, check_positive, check_vector};
use crate::angle::rotation;
use crate::error::{Result, require};
use crate::names::named;
use crate::picture::Color;

/// A source of light: white, of intensity 1 and with no falloff, unless changed.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Light {
    #[doc(hidden)]
    pub emitter: Emitter,
    #[doc(hidden)]
    pub color: Color,
    #[doc(hidden)]
    pub intensity: f32,
    #[doc(hidden)]
    pub falloff: Falloff,
    #[doc(hidden)]
    pub range: Option<f64>,
    #[doc(hidden)]
    pub shadows: bool,
    #[doc(hidden)]
    pub shadow_frustum: Option<ShadowFrustum>,
    #[doc(hidden)]
    pub fixed_function: FixedFunctionTerms,
}

/// What a lamp has besides its colour, under [fixed-function](super::Scene::fixed_function) lighting alone.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FixedFunctionTerms {
    /// Light on all that it reaches, whichever way that faces.
    pub ambient: Option<Color>,
    /// The colour of its highlights, in place of its own.
    pub specular: Option<Color>,
    /// In place of its falloff, it is divided by `a + b d + c d²` at the distance d.
    pub attenuation: Option<[f32; 3]>,
    /// A spot light fades by this power of the cosine from its axis, up to 128, and ends at its outer angle.
    pub exponent: f32,
}

/// A square window along a directional or spot light's direction. Nothing outside it casts or takes a shadow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ShadowFrustum {
    /// Where it looks from. A spot light's looks from the light.
    pub position: [f64; 3],
    /// Along two of its sides.
    pub up: [f64; 3],
    /// From its middle to a side: in scene units or, for a spot light, at the distance 1.
    pub half_width: f64,
    /// Where it begins, in scene units from its position.
    pub near: f64,
}

/// All of a light that its shadow maps depend on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ShadowLight {
    pub emitter: Emitter,
    pub frustum: Option<ShadowFrustum>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(hidden)]
pub enum Emitter {
    Ambient,
    Directional { direction: DVec3 },
    Point { position: DVec3 },
    Spot { position: DVec3, direction: DVec3, cone: [f64; 2] },
}

impl Emitter {
    /// Takes whichever of the two it has.
    #[doc(hidden)]
    pub fn place(&mut self, position: DVec3, direction: DVec3) {
        *self = match *self {
            Self::Ambient => Self::Ambient,
            Self::Directional { .. } => Self::Directional { direction },
            Self::Point { .. } => Self::Point { position },
            Self::Spot { cone, .. } => Self::Spot { position, direction, cone },
        };
    }

    /// Moves around a point: about `up`, and then toward it.
    pub(super) fn swing(&mut self, around: DVec3, up: DVec3, [sideways, upward]: [f64; 2]) {
        let (position, direction) = match self {
            Self::Ambient => return,
            Self::Directional { direction } => (None, Some(direction)),
            Self::Point { position } => (Some(position), None),
            Self::Spot { position, direction, .. } => (Some(position), Some(direction)),
        };
        let toward_light = position
            .as_deref()
            .map_or_else(|| -direction.as_deref().copied().unwrap_or_default(), |position| position - around);
        let level_axis = toward_light.cross(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
        let turn = rotation(up, sideways) * rotation(level_axis, upward);
        position.into_iter().for_each(|position| *position = around + turn * (*position - around));
        direction.into_iter().for_each(|direction| *direction = turn * *direction);
    }
}

/// Which of [`Light`]'s constructors made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LightKind {
    /// From [`Light::ambient`].
    Ambient,
    /// From [`Light::directional`].
    Directional,
    /// From [`Light::point`].
    Point,
    /// From [`Light::spot`].
    Spot,
}

named!(LightKind, "type", { "ambient" => Ambient, "directional" => Directional, "point" => Point, "spot" => Spot });

/// How a point or spot light weakens with the distance d.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Falloff {
    /// Not at all.
    #[default]
    None,
    /// As 1/d.
    Linear,
    /// As 1/d², like a real lamp.
    Quadratic,
}

named!(Falloff, "falloff", { "none" => None, "linear" => Linear, "quadratic" => Quadratic });

impl Light {
    /// Light that reaches every surface alike.
    pub fn ambient() -> Self {
        Self {
            emitter: Emitter::Ambient,
            color: Color::WHITE,
            intensity: 1.0,
            falloff: Falloff::None,
            range: None,
            shadows: false,
            shadow_frustum: None,
            fixed_function: FixedFunctionTerms::default(),
        }
    }

    /// Parallel light, like the sun's. `direction` is the way it travels, of any length.
    pub fn directional(direction: impl Into<[f64; 3]>) -> Self {
        Self { emitter: Emitter::Directional { direction: direction.into().into() }, ..Self::ambient() }
    }

    /// A bulb.
    pub fn point(position: impl Into<[f64; 3]>) -> Self {
        Self { emitter: Emitter::Point { position: position.into().into() }, ..Self::ambient() }
    }

    /// A cone of light: full within the first half-angle of `cone`, and gone beyond the second, in degrees.
    pub fn spot(position: impl Into<[f64; 3]>, direction: impl Into<[f64; 3]>, cone: [f64; 2]) -> Self {
        let emitter = Emitter::Spot { position: position.into().into(), direction: direction.into().into(), cone };
        Self { emitter, ..Self::ambient() }
    }

    /// This light in a colour.
    pub fn with_color(self, color: impl Into<Color>) -> Self {
        Self { color: color.into(), ..self }
    }

    /// This light with its colour multiplied.
    pub fn with_intensity(self, intensity: f32) -> Self {
        Self { intensity, ..self }
    }

    /// This light with a falloff, which matters for point and spot lights.
    pub fn with_falloff(self, falloff: Falloff) -> Self {
        Self { falloff, ..self }
    }

    /// This point or spot light ending at a distance. It fades by 1 - (d / range)⁴ on the way, as in glTF.
    pub fn with_range(self, range: f64) -> Self {
        Self { range: Some(range), ..self }
    }

    /// This light casting shadows, or not. Ambient light casts none.
    pub fn with_shadows(self, shadows: bool) -> Self {
        Self { shadows, ..self }
    }

    /// This light with its shadows kept to a window. By default they fall wherever it reaches.
    pub fn with_shadow_frustum(self, frustum: ShadowFrustum) -> Self {
        Self { shadow_frustum: Some(frustum), ..self }
    }

    /// This light with terms for fixed-function lighting.
    pub fn with_fixed_function(self, terms: FixedFunctionTerms) -> Self {
        Self { fixed_function: terms, ..self }
    }

    /// What sort of light it is.
    pub fn kind(&self) -> LightKind {
        match self.emitter {
            Emitter::Ambient => LightKind::Ambient,
            Emitter::Directional { .. } => LightKind::Directional,
            Emitter::Point { .. } => LightKind::Point,
            Emitter::Spot { .. } => LightKind::Spot,
        }
    }

    /// Where a point or spot light is.
    pub fn position(&self) -> Option<[f64; 3]> {
        let (Emitter::Point { position } | Emitter::Spot { position, .. }) = self.emitter else { return None };
        Some(position.into())
    }

    /// The way that a directional or spot light travels, at the length it was given.
    pub fn direction(&self) -> Option<[f64; 3]> {
        let (Emitter::Directional { direction } | Emitter::Spot { direction, .. }) = self.emitter else { return None };
        Some(direction.into())
    }

    /// A spot light's inner and outer half-angle, in degrees.
    pub fn cone(&self) -> Option<[f64; 2]> {
        if let Emitter::Spot { cone, .. } = self.emitter { Some(cone) } else { None }
    }

    /// Its colour, before the intensity multiplies it.
    pub fn color(&self) -> Color {
        self.color
    }

    /// What its colour is multiplied by.
    pub fn intensity(&self) -> f32 {
        self.intensity
    }

    /// How it weakens with distance.
    pub fn falloff(&self) -> Falloff {
        self.falloff
    }

    /// The distance at which it ends, if it does.
    pub fn range(&self) -> Option<f64> {
        self.range
    }

    /// Whether it was set to cast shadows.
    pub fn shadows(&self) -> bool {
        self.shadows
    }

    pub(super) fn check(&self) -> Result<()> {
        self.color.check("color")?;
        let intensity = self.intensity;
        require(
            (0.0..=f32::MAX).contains(&intensity),
            "intensity",
            format_args!("must be finite and 0 or more, not {intensity:?}"),
        )?;
        check_positive("range", self.range.unwrap_or(1.0))?;
        self.position().map_or(Ok(()), |position| check_vector("position", position))?;
        self.direction().map_or(Ok(()), |direction| check_direction("direction", direction))?;
        let FixedFunctionTerms { ambient, specular, attenuation, exponent } = self.fixed_function;
        ambient.unwrap_or(Color::BLACK).check("ambient")?;
        specular.unwrap_or(Color::BLACK).check("specular")?;
        let terms = attenuation.unwrap_or([1.0; 3]);
        let is_usable = terms.iter().all(|term| (0.0..=f32::MAX).contains(term));
        require(is_usable, "attenuation", format_args!("must be finite and 0 or more, not {terms:?}"))?;
        require(
            (0.0..=128.0).contains(&exponent),
            "exponent",
            format_args!("must be from 0 to 128, not {exponent:?}"),
        )?;
        if let Some(ShadowFrustum { position, up, half_width, near }) = self.shadow_frustum {
            require(self.direction().is_some(), "shadow_frustum", "is for a directional or spot light")?;
            let checked = check_vector("position", position).and(check_direction("up", up));
            let checked = checked.and(check_positive("half_width", half_width)).and(check_positive("near", near));
            checked.map_err(|error| error.within("shadow_frustum"))?;
        }
        if let Some(cone @ [inner, outer]) = self.cone() {
            let ordered = 0.0 <= inner && inner <= outer && 0.0 < outer && outer <= 180.0;
            require(
                ordered,
                "cone",
                format_args!("must be an inner and a wider outer half-angle, from 0 to 180 degrees, not {cone:?}"),
            )?;
        }
        Ok(())
    }
}
