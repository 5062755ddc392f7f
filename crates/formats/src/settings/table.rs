//! Every setting. A row here is a scene file's key, an option of the command, and a name in [`Settings`](super::Settings).
//!
//! Settings apply in this order, whatever the order in which they were given. So one that sets many things, as
//! `camera` does, stands before those that override it.

use std::sync::{Arc, LazyLock};

use softshade_core::environment::Environment;
use softshade_core::error::{Error, Result, require};
use softshade_core::picture::Color;
use softshade_core::scene::{Background, Camera, Lens, Material, Projection, Scene};

use super::from_value::{
    Axis, Distortion, Extrinsics, FromValue, Intrinsics, Joints, NameOrNumber, OrAuto, ReadFile, Size, surface_color,
};
use super::pictures::Photograph;
use super::setting::{ActsOn, Edit, Setting};
use super::style::Style;
use super::value::{Value, ValueKind};

pub(super) static TABLE: LazyLock<Vec<Setting>> = LazyLock::new(|| {
    let groups = [
        ("Animation", animation()),
        ("Picture", picture()),
        ("Parts", super::parts::rows()),
        ("Lines", lines()),
        ("Light", light()),
        ("Scalars", super::scalars::rows()),
        ("Shaders", super::shaders::rows()),
        ("Camera", camera()),
        ("Normals", normals()),
    ];
    groups.into_iter().flat_map(|(heading, rows)| rows.into_iter().map(move |row| row.under(heading))).collect()
});

fn animation() -> Vec<Setting> {
    vec![
        Setting::of_model("animation", ActsOn::Pose, |edit, NameOrNumber(clip)| {
            edit.pose.get_or_insert_default().clip = Some(clip.as_str().into());
            Ok(())
        })
        .at("object.animation")
        .about("CLIP", "Pose by one of the file's clips: its name, its number from 1, or all [default: 1, or all if no two move the same thing]"),
        Setting::of_model("time", ActsOn::Pose, |edit, &seconds| {
            edit.pose.get_or_insert_default().seconds = Some(seconds);
            Ok(())
        })
        .at("object.time")
        .about("SECONDS", "The moment of that clip, and the shaders' `time` [default: 0; with neither, the file's own pose]"),
        Setting::of_model("joints", ActsOn::Pose, |edit, Joints(joints)| {
            edit.animator.as_deref_mut().unwrap_or(&mut Default::default()).set_joints(joints, &mut edit.scene.objects)
        })
        .at("object.joints")
        .about("NAME=VALUE,...", "Set a URDF's joints, in radians or metres; or in degrees, as in elbow=90deg [default: 0]"),
    ]
}

fn picture() -> Vec<Setting> {
    vec![
        Setting::of_model("variant", ActsOn::Objects, variant)
            .at("object.variant")
            .about("NAME", "Use one of a glTF's material variants, by its name or its number from 1"),
        Setting::of_scene("style", |scene, style: Style| style.apply(scene))
            .acting_on(ActsOn::Objects)
            .at("image.style")
            .about("STYLE", "product, clay or cad: a finished look, each part of which other options override"),
        Setting::of_scene("backdrop", backdrop)
            .at("image.backdrop")
            .about("PICTURE", "Draw over a photograph, at its size"),
        Setting::of_scene("size", |scene, Size(size)| scene.size = size)
            .at("image.size")
            .about("WxH", "Width and height in pixels [default: 1024x768]"),
        Setting::of_scene("samples", |scene, samples| scene.samples = samples)
            .at("image.samples")
            .about("N", "Samples per pixel: 1, 4 or 8 [default: 4]"),
        Setting::of_scene("supersample", |scene, OrAuto(factor)| scene.supersample = factor)
            .at("image.supersample")
            .about("N", "Shade N×N times a pixel: 1 to 4, or auto for 2 in small pictures [default: 1]"),
        Setting::of_scene("sheet", |scene, on| scene.sheet = on)
            .at("image.sheet")
            .about("", "Six orthographic views at one scale, a three-quarter view, and the overall dimensions"),
        Setting::of_scene("unit", |scene, unit| scene.unit = Some(unit)).at("image.unit").about(
            "UNIT",
            "What the coordinates count, for a sheet or a drawing: um, mm, cm, m, in or ft [default: the file's]",
        ),
        Setting::of_objects("shading", |object, shading| object.shading = shading)
            .at("object.shading")
            .about("MODE", "flat, gouraud, phong, derivative, or normals as colour [default: phong]"),
        Setting::of_objects("cull", |object, cull| object.cull = cull)
            .at("object.cull")
            .about("FACES", "Faces to leave out: none or back [default: none]"),
        Setting::of_objects("visible", |object, on| object.visible = on)
            .at("object.visible")
            .about("", "Draw the objects, even those that a scene file hides"),
        Setting::of_objects("label", |object, label| object.label = label)
            .at("object.label")
            .about("N", "The objects' value in the output `labels` [default: 0]"),
        Setting::of_objects("casts_shadow", |object, on| object.casts_shadow = on)
            .at("object.casts_shadow")
            .about("", "Let the objects block light, as they do by default"),
        Setting::of_objects("casts_reflection", |object, on| object.casts_reflection = on)
            .at("object.casts_reflection")
            .about("", "Let a mirror show the objects, as it does by default"),
        Setting::of_objects("color", |object, Paint(material)| {
            (object.materials, object.color_by) = (vec![material], None)
        })
        .about("COLOR", "Paint every object: '#rrggbb' in sRGB, or r,g,b in linear light"),
        Setting::of_scene("background", set_background)
            .at("image.background")
            .about("COLOR", "A colour, transparent, or environment [default: #26262e]"),
        Setting::of_model("file_lights", ActsOn::Scene, file_lights).about("", "Use a glTF's own lights"),
        Setting::of_scene("key_light", |scene, swing| scene.key_light = swing)
            .at("image.key_light")
            .about("AROUND,UP", "Swing the key light by so many degrees about up, and then upward"),
        Setting::of_scene("shadows", |scene, on| scene.shadows = on)
            .at("image.shadows")
            .about("", "Cast shadows: from the studio rig, or from all of a scene's lights"),
        Setting::of_objects("point_size", |object, size| object.point_size = size).at("object.point_size").about(
            "PIXELS",
            "The width of points, or auto to size them by their spacing [default: 3; for a bare cloud, auto]",
        ),
        Setting::of_objects("round_points", |object, on| object.round_points = on)
            .at("object.round_points")
            .about("", "Draw points as discs"),
        Setting::of_objects("line_width", |object, pixels| object.line_width = pixels)
            .at("object.line_width")
            .about("PIXELS", "The width of lines [default: 1.5]"),
    ]
}

fn lines() -> Vec<Setting> {
    vec![
        Setting::of_scene("edges", |scene, on| scene.edges = on)
            .at("image.edges")
            .about("", "Draw lines along creases, borders and silhouettes"),
        Setting::of_scene("hidden_lines", |scene, on| (scene.hidden_lines, scene.edges) = (on, scene.edges || on))
            .at("image.hidden_lines")
            .about("", "Draw the hidden ones too, dashed")
            .implies("edges"),
        Setting::of_scene("tangent_edges", |scene, on| (scene.tangent_edges, scene.edges) = (on, scene.edges || on))
            .at("image.tangent_edges")
            .about("", "Draw lighter ones where a STEP file's faces meet smoothly, as along a fillet")
            .implies("edges"),
        Setting::of_scene("edge_width", |scene, pixels| scene.edge_width = pixels)
            .at("image.edge_width")
            .about("PIXELS", "The width of those lines [default: 1.5]"),
        Setting::of_scene("edge_color", |scene, Ink(color)| scene.edge_color = color)
            .at("image.edge_color")
            .about("COLOR", "Their colour [default: #141418]"),
        Setting::of_scene("wireframe", |scene, on| scene.aids.wireframe = on)
            .at("image.wireframe")
            .about("", "Draw the visible edges of the polygons"),
        Setting::of_scene("wireframe_width", |scene, pixels| scene.wireframe_width = pixels)
            .at("image.wireframe_width")
            .about("PIXELS", "The width of the wireframe [default: 1]"),
        Setting::of_scene("wireframe_color", |scene, Ink(color)| scene.wireframe_color = color)
            .at("image.wireframe_color")
            .about("COLOR", "Its colour [default: dark blue]"),
        Setting::of_scene("show_normals", |scene, on| scene.aids.normals = on)
            .at("image.show_normals")
            .about("", "Draw a short line along each normal"),
        Setting::of_scene("show_backfaces", |scene, on| scene.aids.backfaces = on)
            .at("image.show_backfaces")
            .about("", "Paint faces seen from behind magenta, to expose reversed winding"),
    ]
}

fn light() -> Vec<Setting> {
    vec![
        Setting::of_scene("environment", environment)
            .at("environment.map")
            .about("MAP", "Light from all around: an equirectangular .hdr, .exr or picture, or studio"),
        Setting::of_model("environment_rotation", ActsOn::Scene, |edit, &degrees| {
            environment_of(edit, "environment_rotation").map(|environment| environment.rotation = degrees)
        })
        .at("environment.rotation")
        .about("DEGREES", "Turn the environment counter-clockwise about up"),
        Setting::of_model("environment_intensity", ActsOn::Scene, |edit, &factor| {
            environment_of(edit, "environment_intensity").map(|environment| environment.intensity = factor)
        })
        .at("environment.intensity")
        .about("FACTOR", "Multiply the environment's light [default: 1]"),
        Setting::of_scene("exposure", |scene, stops| scene.exposure = stops)
            .at("image.exposure")
            .about("STOPS", "1 doubles the light, and -1 halves it [default: 0]"),
        Setting::of_scene("tone_map", |scene, curve| scene.tone_map = curve)
            .at("image.tone_map")
            .about("CURVE", "What becomes of light beyond white: none, neutral or aces [default: none]"),
        Setting::of_scene("occlusion", |scene, on| scene.occlusion = on)
            .at("image.occlusion")
            .about("", "Let surfaces block ambient and environment light"),
        Setting::of_scene("bounce", |scene, on| (scene.bounce, scene.occlusion) = (on, scene.occlusion || on))
            .at("image.bounce")
            .about("", "Let light go on from surface to surface; it turns occlusion on")
            .implies("occlusion"),
        Setting::of_scene("ground", |scene, on| scene.ground = on)
            .at("image.ground")
            .about("", "Catch the shadow on an unseen floor"),
        Setting::of_scene("vignette", |scene, on| scene.vignette = on)
            .at("image.vignette")
            .about("", "Fade that shadow out toward the picture's edges"),
        Setting::of_scene("eye_dome", eye_dome)
            .acting_on(ActsOn::Objects)
            .at("image.eye_dome")
            .about("", "Shade points that have no normals by their depth: eye-dome lighting"),
        Setting::of_scene("pbr", |scene, on| scene.pbr = on)
            .at("image.pbr")
            .about("", "Draw Phong materials with the metallic-roughness model"),
        Setting::of_scene("fixed_function", |scene, on| scene.fixed_function = on)
            .at("image.fixed_function")
            .about("", "Light and blend as OpenGL's fixed-function pipeline does"),
        Setting::of_scene("fog", |scene, depths| scene.fog = Some(depths))
            .at("image.fog")
            .about("START,END", "Fade surfaces into fog between these depths"),
        Setting::of_scene("fog_color", |scene, Ink(color)| scene.fog_color = color)
            .at("image.fog_color")
            .about("COLOR", "Its colour [default: black]"),
        Setting::of_scene("rig", |scene, rig| scene.rig = rig)
            .at("image.rig")
            .about("RIG", "The lights of a scene that has none: studio or cad [default: studio]"),
        Setting::of_scene("fixed_rig", |scene, on| scene.fixed_rig = on)
            .at("image.fixed_rig")
            .about("", "Keep the studio's lights in the world, and not with the camera"),
    ]
}

fn camera() -> Vec<Setting> {
    const PLACE: &str = "where the camera is";
    const LENS: &str = "what the lens is";
    vec![
        Setting::of_model("camera", ActsOn::Camera, file_camera)
            .about("NAME", "Use a glTF's own camera, by its name or its number from 1"),
        Setting::of_camera("frame", |camera, framing| camera.frame = framing).at("camera.frame").about(
            "WHAT",
            "Fit the view to all, to the subject without far strays and floors, or auto: to that if it is a speck",
        ),
        // A camera with an up of its own is only turned.
        Setting::of_scene("up", |scene, Axis(up)| *scene.camera.up.as_mut().unwrap_or(&mut scene.up) = up)
            .acting_on(ActsOn::Camera)
            .at("camera.up")
            .about("AXIS", "Which way is up: x, y, z, one of those with a minus, or x,y,z"),
        // It goes by `up`, and the places below are in its coordinates.
        Setting::of_model("fit", ActsOn::Objects, fit)
            .about("", "Centre the model, scale it into the unit ball, and stand it with +Y up")
            .under("Picture"),
        Setting::of_scene("section", |scene, section| scene.section = section)
            .at("image.section")
            .about("PLANE", "Cut away the greater side: x, x=3.5, -x for the lesser, or A,B,C,D for Ax+By+Cz > D")
            .under("Picture"),
        Setting::of_camera("azimuth", |camera, degrees| camera.azimuth = Some(degrees))
            .at("camera.azimuth")
            .about("DEGREES", "Bearing from the front, counter-clockwise about up [default: 30]"),
        Setting::of_camera("elevation", |camera, degrees| camera.elevation = Some(degrees))
            .at("camera.elevation")
            .about("DEGREES", "Angle above the target, from -90 to 90 [default: 20]"),
        Setting::of_camera("position", position)
            .at("camera.position")
            .about("X,Y,Z", "Where the eye is [default: fitted]")
            .excludes(&["azimuth", "elevation"], PLACE),
        Setting::of_camera("target", |camera, point| camera.target = Some(point))
            .at("camera.target")
            .about("X,Y,Z", "The point in the middle of the picture [default: fitted]"),
        Setting::of_camera("zoom", |camera, factor| camera.zoom = factor)
            .at("camera.zoom")
            .about("FACTOR", "Magnification: 2 doubles the size"),
        Setting::of_camera("margin", |camera, share| camera.margin = share)
            .at("camera.margin")
            .about("SHARE", "Fit the model with this much of the picture free on each side [default: 0.06]"),
        Setting::of_camera("lens", lens)
            .at("camera.lens")
            .about("LENS", "pinhole, fisheye, or equirectangular for a panorama [default: pinhole]"),
        Setting::of_camera("fov", |camera, fov| set_projection(camera, Projection::Perspective { fov }))
            .at("camera.fov")
            .about("DEGREES", "Vertical field of view [default: 35]"),
        Setting::of_camera("orthographic", orthographic)
            .at("camera.orthographic")
            .about("", "Keep parallel lines parallel")
            .excludes(&["fov", "lens"], LENS),
        Setting::of_camera("orthographic_height", orthographic_height)
            .at("camera.orthographic_height")
            .about("UNITS", "The same, with the picture this high in scene units [default: fitted]")
            .excludes(&["fov", "lens"], LENS)
            .implies("orthographic"),
        Setting::of_camera("intrinsics", intrinsics)
            .at("camera.intrinsics")
            .about(
                "FX,FY,CX,CY",
                "An OpenCV lens, in pixels whose centres are whole numbers; a fifth number is the skew",
            )
            .excludes(&["fov", "orthographic", "orthographic_height"], LENS),
        Setting::of_camera("distortion", |camera, Distortion(coefficients)| camera.distortion = coefficients)
            .at("camera.distortion")
            .about("NUMBERS", "OpenCV's k1,k2,p1,p2[,k3[,k4,k5,k6]], or a fisheye's k1,k2,k3,k4"),
        Setting::of_camera("world_to_camera", world_to_camera)
            .at("camera.world_to_camera")
            .about("NUMBERS", "An OpenCV pose: the twelve numbers of [R | t], row by row")
            .excludes(&["azimuth", "elevation", "position"], PLACE)
            .excludes(&["up", "target"], "how the camera is turned"),
        Setting::of_camera("near", |camera, distance| camera.near = Some(distance))
            .at("camera.near")
            .about("UNITS", "Draw nothing nearer than this along the view axis"),
        Setting::of_camera("far", |camera, distance| camera.far = Some(distance))
            .at("camera.far")
            .about("UNITS", "Draw nothing farther than this along the view axis"),
    ]
}

fn normals() -> Vec<Setting> {
    vec![
        Setting::of_objects("crease_angle", |object, degrees| object.normals.crease_angle = Some(degrees))
            .acting_on(ActsOn::Normals)
            .at("object.crease_angle")
            .about("DEGREES", "Generate normals, keeping edges sharper than this many degrees"),
        Setting::of_objects("weighting", |object, weighting| object.normals.weighting = Some(weighting))
            .acting_on(ActsOn::Normals)
            .at("object.weighting")
            .about("WEIGHTING", "Generate normals, weighting faces by: unique, angle or area"),
    ]
}

/// One material for all objects, so that they are shaded together.
#[derive(Clone)]
struct Paint(Arc<Material>);

impl FromValue for Paint {
    const KIND: ValueKind = ValueKind::Color;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        let diffuse = surface_color(value, files)?;
        Ok(Self(Arc::new(Material { diffuse, vertex_colors: false, ..Material::studio() })))
    }
}

#[derive(Clone)]
struct Ink(Color);

impl FromValue for Ink {
    const KIND: ValueKind = ValueKind::Color;

    fn from_value(value: &Value, files: ReadFile<'_>) -> Result<Self> {
        surface_color(value, files).map(Self)
    }
}

fn eye_dome(scene: &mut Scene, on: bool) {
    scene.eye_dome = on;
    scene.objects.iter_mut().for_each(|object| object.eye_dome &= on);
}

fn backdrop(scene: &mut Scene, Photograph(texture): Photograph) {
    (scene.size, scene.background) = (texture.picture().size(), Background::Backdrop(texture));
}

/// A backdrop stays, whichever was given first: the picture has its size.
pub(super) fn set_background(scene: &mut Scene, background: Background) {
    if !matches!(scene.background, Background::Backdrop(_)) {
        scene.background = background;
    }
}

/// Only the map changes.
fn environment(scene: &mut Scene, mut new: Environment) {
    if let Some(old) = &scene.environment {
        (new.rotation, new.intensity) = (old.rotation, old.intensity);
    }
    scene.environment = Some(new);
}

fn environment_of<'a>(edit: &'a mut Edit<'_>, setting: &str) -> Result<&'a mut Environment> {
    edit.scene.environment.as_mut().ok_or_else(|| Error::invalid(setting, "is given, but there is no environment map"))
}

fn variant(edit: &mut Edit<'_>, wanted: &NameOrNumber) -> Result<()> {
    let known = Vec::from_iter(edit.scene.variants().into_iter().map(|name| (name.to_owned(), name.to_owned())));
    edit.scene.set_variant(Some(wanted.among(&known).unwrap_or(&wanted.0)))
}

fn file_lights(edit: &mut Edit<'_>, &on: &bool) -> Result<()> {
    if on {
        require(!edit.lights.is_empty(), "file_lights", "is given, but the file has no lights of its own")?;
        edit.scene.lights = edit.lights.to_vec();
    }
    Ok(())
}

fn file_camera(edit: &mut Edit<'_>, wanted: &NameOrNumber) -> Result<()> {
    let (name, count) = (&wanted.0, edit.cameras.len());
    let cause =
        format!("is given, but the file has no camera {name:?}; `softshade info` lists the {count} that it has");
    let chosen = wanted.among(edit.cameras).ok_or_else(|| Error::invalid("camera", cause))?;
    edit.scene.camera = Camera { frame: edit.scene.camera.frame, ..chosen.clone() };
    Ok(())
}

fn fit(edit: &mut Edit<'_>, &on: &bool) -> Result<()> {
    if on {
        edit.scene.validate()?;
        edit.fit = Some(edit.scene.fit());
    }
    Ok(())
}

fn position(camera: &mut Camera, point: [f64; 3]) {
    (camera.position, camera.azimuth, camera.elevation) = (Some(point), None, None);
}

/// A lens that is already of the wanted sort keeps its numbers.
fn orthographic(camera: &mut Camera, on: bool) {
    if on != matches!(camera.projection, Projection::Orthographic { .. }) {
        set_projection(
            camera,
            if on { Projection::Orthographic { height: None } } else { Camera::default().projection },
        );
    }
}

fn orthographic_height(camera: &mut Camera, height: f64) {
    set_projection(camera, Projection::Orthographic { height: Some(height) });
}

fn intrinsics(camera: &mut Camera, Intrinsics([fx, fy, cx, cy, skew]): Intrinsics) {
    set_projection(camera, Projection::Pinhole { fx, fy, cx, cy });
    camera.skew = skew;
}

/// What went with the old one goes.
fn set_projection(camera: &mut Camera, projection: Projection) {
    (camera.projection, camera.skew, camera.calibrated_size) = (projection, 0.0, None);
    camera.long_lens = false;
    if let Projection::Orthographic { .. } = projection {
        (camera.lens, camera.distortion) = Default::default();
    }
}

/// No lens has a use for another's coefficients, nor a panorama for a projection.
fn lens(camera: &mut Camera, lens: Lens) {
    if std::mem::replace(&mut camera.lens, lens) != lens {
        camera.distortion = [0.0; 8];
        if lens == Lens::Equirectangular || matches!(camera.projection, Projection::Orthographic { .. }) {
            set_projection(camera, Camera::default().projection);
        }
    }
}

fn world_to_camera(camera: &mut Camera, Extrinsics(Camera { position, target, up, .. }): Extrinsics) {
    *camera = Camera { position, target, up, azimuth: None, elevation: None, ..camera.clone() };
}
