//! How much of the light from all around reaches points of the scene. No camera changes that, so occlusion and the
//! ground find it once, at the points of a lattice, and frames only look it up.
//!
//! 1. [`directions`]: sample the sky by one or two hundred directions.
//! 2. [`maps`]: draw a small depth map along each.
//! 3. [`visibility`]: hold each point against all the maps.
//! 4. [`filter`]: even out the faint, hard shadows that single directions cast.

mod directions;
mod filter;
mod maps;
mod space;
mod visibility;

pub(crate) use directions::sample;
pub(crate) use filter::{Links, smooth};
pub(in crate::render) use maps::SkyMaps;
pub(crate) use space::{Detail, Lattice, SkySpace};
pub(crate) use visibility::{MirrorWeights, Receiver, SideLight, WHOLE};
