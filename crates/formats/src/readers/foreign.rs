//! Formats that people have and softshade does not read.

use std::path::Path;

use softshade_core::error::Error;

pub(super) struct Foreign {
    /// With its article.
    name: &'static str,
    extensions: Words,
    signatures: Words,
    way_out: &'static str,
}

const BLENDER: &str = "import it into Blender and export it as GLB";
const ASSIMP: &str = "convert it with `assimp export FILE model.glb`";
const CAD: &str = "export it as STEP, STL or 3MF from a CAD program, such as FreeCAD";
const ANY_CAD: &str = "export it as STEP, STL or 3MF from a CAD program that opens it";
const ITS_PROGRAM: &str = "export it as GLB, OBJ, STL or 3MF from the program that made it";
const MESHLAB: &str = "import it into MeshLab and export it as PLY or OBJ";
const CLOUD: &str = "open it in CloudCompare and save it as PLY";

const FORMATS: &[Foreign] = &[
    format("a compressed STEP", &["stpz"], &[], "unpack it"),
    format("an IGES", &["iges", "igs"], &[], CAD),
    format("an IFC", &["ifc", "ifczip"], &[], "convert it with `IfcConvert FILE model.glb`"),
    format("an OpenCASCADE", &["brep"], &["DBRep_DrawableShape", "CASCADE Topology"], CAD),
    format("a Parasolid", &["x_t", "x_b", "xmt_txt", "xmt_bin"], &["**ABCDEFGHIJKLMNOPQRSTUVWXYZ"], ANY_CAD),
    format("an ACIS", &["sat", "sab"], &["ACIS BinaryFile"], ANY_CAD),
    format("a JT", &["jt"], &[], ANY_CAD),
    format("a DWG", &["dwg"], &[], ANY_CAD),
    format("a DXF", &["dxf"], &["AutoCAD Binary DXF"], ASSIMP),
    format("a CATIA", &["catpart", "catproduct", "cgr", "3dxml"], &["V5_CFV2"], ITS_PROGRAM),
    format("a SolidWorks", &["sldprt", "sldasm"], &[], ITS_PROGRAM),
    format("an Inventor", &["ipt", "iam"], &[], ITS_PROGRAM),
    format("a Creo, NX or Solid Edge", &["prt", "asm", "par", "psm"], &["#UGC:"], ITS_PROGRAM),
    format("a Fusion", &["f3d", "f3z"], &[], ITS_PROGRAM),
    format("a FreeCAD", &["fcstd"], &[], ITS_PROGRAM),
    format("an OpenSCAD", &["scad"], &[], "convert it with `openscad FILE -o model.stl`"),
    format("a Rhino", &["3dm"], &["3D Geometry File Format"], ITS_PROGRAM),
    format("a SketchUp", &["skp"], &[], ITS_PROGRAM),
    format("a Revit or Navisworks", &["rvt", "rfa", "nwd", "nwc"], &[], ITS_PROGRAM),
    format("a USD", &["usd", "usda", "usdc", "usdz"], &["PXR-USDC", "#usda "], BLENDER),
    format("an Alembic", &["abc"], &["Ogawa"], BLENDER),
    format(
        "a Blender",
        &["blend", "blend1"],
        &["BLENDER-", "BLENDER_", "BLENDER1"],
        "open it in Blender and export it as GLB",
    ),
    format("a 3ds Max", &["max"], &[], ITS_PROGRAM),
    format("a Maya", &["ma", "mb"], &["//Maya ASCII"], ITS_PROGRAM),
    format("a Cinema 4D", &["c4d"], &[], ITS_PROGRAM),
    format("a ZBrush", &["ztl", "zpr"], &[], ITS_PROGRAM),
    format("a 3D Studio", &["3ds"], &[], ASSIMP),
    format("a LightWave", &["lwo", "lws", "lxo"], &[], ASSIMP),
    format("an AMF", &["amf"], &["<amf"], ASSIMP),
    format("a VRML", &["wrl", "wrz", "vrml"], &["#VRML "], MESHLAB),
    format("an X3D", &["x3d", "x3db", "x3dv", "x3dz"], &["<X3D", "#X3D "], MESHLAB),
    format("a U3D", &["u3d"], &["U3D\0"], ITS_PROGRAM),
    format("a VTK", &["vtk", "vtp", "vtu"], &["# vtk DataFile", "<VTKFile"], "save its surface as PLY from ParaView"),
    format("a bare Draco", &["drc"], &["DRACO\x02"], "convert it with `draco_decoder -i FILE -o model.ply`"),
    format("an E57", &["e57"], &["ASTM-E57"], CLOUD),
    format("a KSplat, SOG or LCC", &["ksplat", "sog", "lcc"], &[], "convert it with `splat-transform FILE model.ply`"),
];

/// The extensions, in lower case, of the 3D and CAD formats that [`load`](crate::load) knows and refuses by name.
pub const UNREAD_MODEL_EXTENSIONS: &[&str] = &{
    let mut all = [""; count_extensions(FORMATS)];
    let (mut nth, mut rest) = (0, all.as_mut_slice());
    while nth < FORMATS.len() {
        let (own, later) = rest.split_at_mut(FORMATS[nth].extensions.len());
        own.copy_from_slice(FORMATS[nth].extensions);
        (nth, rest) = (nth + 1, later);
    }
    all
};

const fn count_extensions(formats: &[Foreign]) -> usize {
    match formats {
        [] => 0,
        [first, rest @ ..] => first.extensions.len() + count_extensions(rest),
    }
}

type Words = &'static [&'static str];

const fn format(name: &'static str, extensions: Words, signatures: Words, way_out: &'static str) -> Foreign {
    Foreign { name, extensions, signatures, way_out }
}

impl Foreign {
    /// From a file's first bytes, as text.
    pub fn by_signature(start: &str) -> Option<&'static Self> {
        // A few formats let any comments come first.
        let past_comments = start.lines().find(|line| !line.starts_with('#')).unwrap_or_default();
        let starts = [after_prolog(start), past_comments];
        let is_signed = |signature: &&str| starts.iter().any(|start| start.starts_with(signature));
        FORMATS.iter().find(|format| format.signatures.iter().any(is_signed))
    }

    /// From an extension in lower case.
    pub fn by_extension(extension: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.extensions.contains(&extension))
    }

    pub fn refusal(&self) -> String {
        format!("is {} file, which softshade does not read; {}", self.name, self.way_out)
    }
}

/// The refusal of what this build has no reader for. `what` goes on from the file's name.
pub(super) fn left_out(path: &Path, what: &str, feature: &str) -> Error {
    let other = if cfg!(feature = "gltf") { "glb" } else { "obj" };
    let cause =
        format_args!("{what}, and this softshade was built without the feature `{feature}`; build it with that");
    Error::malformed(path, None, format_args!("{cause}, or convert the file with `assimp export FILE model.{other}`"))
}

/// In XML, the signature is the root element, which follows any declaration and comments.
pub(super) fn after_prolog(start: &str) -> &str {
    let mut start = start.trim_start();
    while start.starts_with("<?") || start.starts_with("<!") {
        let end = if start.starts_with("<!--") { "-->" } else { ">" };
        start = start.split_once(end).unwrap_or_default().1.trim_start();
    }
    start
}
