//! Placing an object.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::check_vector;
use crate::angle::rotation;
use crate::error::{Result, require};

/// An affine map from a mesh's own coordinates to the scene's. Each step applies after those before it.
///
/// ```
/// let placed = softshade::Transform::IDENTITY.scaled([2.0; 3]).rotated([0.0, 0.0, 90.0]).translated([5.0, 0.0, 0.0]);
/// assert_eq!(placed.apply([1.0, 0.0, 0.0]), [5.0, 2.0, 0.0]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[must_use]
pub struct Transform(#[doc(hidden)] pub DAffine3);

impl Transform {
    /// Leaves everything where it is.
    pub const IDENTITY: Self = Self(DAffine3::IDENTITY);

    /// From the top three rows of a 4×4 matrix; the last column is the translation.
    pub fn from_rows(rows: [[f64; 4]; 3]) -> Self {
        Self(DAffine3::from_cols_array_2d(&[0, 1, 2, 3].map(|column| rows.map(|row| row[column]))))
    }

    /// The turn of a quaternion of any length, given as x, y, z and w, as in glTF and SciPy.
    ///
    /// # Errors
    /// If it is zero or not finite.
    pub fn from_quaternion(xyzw: [f64; 4]) -> Result<Self> {
        let quaternion = DQuat::from_array(xyzw);
        let usable = quaternion.length_squared().is_normal();
        require(usable, "quaternion", format_args!("must be finite and not zero, not {xyzw:?}"))?;
        Ok(Self(DAffine3::from_quat(quaternion.normalize())))
    }

    /// The top three rows of its 4×4 matrix, as [`from_rows`](Self::from_rows) takes them.
    pub fn rows(&self) -> [[f64; 4]; 3] {
        [0, 1, 2].map(|row| self.0.to_cols_array_2d().map(|column| column[row]))
    }

    /// The unit quaternion of its turn, as x, y, z and w, with w never negative.
    ///
    /// There is one only if it scales, then turns, then moves: not if it mirrors, shears or flattens.
    pub fn quaternion(&self) -> Option<[f64; 4]> {
        let DMat3 { x_axis, y_axis, z_axis } = self.0.matrix3;
        let turn = DMat3::from_cols(x_axis.try_normalize()?, y_axis.try_normalize()?, z_axis.try_normalize()?);
        // Room for a matrix that was typed to three decimals.
        let is_rotation = (turn.transpose() * turn).abs_diff_eq(DMat3::IDENTITY, 2e-3) && turn.determinant() > 0.0;
        let quaternion = is_rotation.then(|| DQuat::from_mat3(&turn).normalize())?;
        Some((quaternion * quaternion.w.signum()).to_array().map(|part| part + 0.0))
    }

    /// The transform that undoes this one, unless this one flattens.
    pub fn inverse(&self) -> Option<Self> {
        // Rounding leaves a flattening matrix a determinant of about ε times Hadamard's bound.
        let bound = |matrix: DMat3| matrix.x_axis.length() * matrix.y_axis.length() * matrix.z_axis.length();
        let linear = self.0.matrix3;
        let flattens = linear.determinant().abs() <= 8.0 * f64::EPSILON * bound(linear).min(bound(linear.transpose()));
        (!flattens).then(|| self.0.inverse()).filter(DAffine3::is_finite).map(Self)
    }

    /// Then scales along X, Y and Z. A mirror keeps the outside of a mesh outside.
    pub fn scaled(self, factors: impl Into<[f64; 3]>) -> Self {
        self.then(Self(DAffine3::from_scale(factors.into().into())))
    }

    /// Then turns by these degrees about the fixed X, Y and Z axes, in that order.
    pub fn rotated(self, degrees: impl Into<[f64; 3]>) -> Self {
        let turns = DVec3::AXES.into_iter().zip(degrees.into()).map(|(axis, degrees)| rotation(axis, degrees));
        self.then(Self(DAffine3::from_mat3(turns.fold(DMat3::IDENTITY, |before, turn| turn * before))))
    }

    /// Then moves.
    pub fn translated(self, offset: impl Into<[f64; 3]>) -> Self {
        self.then(Self(DAffine3::from_translation(offset.into().into())))
    }

    /// This transform, followed by another.
    pub fn then(self, next: Self) -> Self {
        Self(next.0 * self.0)
    }

    /// Where a point goes.
    pub fn apply(&self, point: impl Into<[f64; 3]>) -> [f64; 3] {
        self.0.transform_point3(point.into().into()).into()
    }

    /// The inverse transpose, up to a positive scale. It comes from the cofactors, which exist
    /// even for a transform that flattens.
    #[doc(hidden)]
    pub fn for_normals(&self) -> DMat3 {
        let DMat3 { x_axis, y_axis, z_axis } = self.0.matrix3;
        let cofactors = DMat3::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
        let largest = cofactors.to_cols_array().into_iter().map(f64::abs).fold(f64::MIN_POSITIVE, f64::max);
        cofactors / if self.mirrors() { -largest } else { largest }
    }

    #[doc(hidden)]
    pub fn mirrors(&self) -> bool {
        self.0.matrix3.determinant() < 0.0
    }

    pub(super) fn check(&self) -> Result<()> {
        self.0.to_cols_array_2d().into_iter().try_for_each(|column| check_vector("transform", column))
    }
}
