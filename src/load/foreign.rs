//! Formats that people have and softshade does not read.

pub(super) struct Foreign {
    /// With its article.
    name: &'static str,
    extensions: &'static [&'static str],
    signatures: &'static [&'static str],
    way_out: &'static str,
}

const BLENDER: &str = "import it into Blender and export it as GLB";
const ASSIMP: &str = "convert it with `assimp export FILE model.glb`";
const CAD: &str = "export it as STL or 3MF from a CAD program, such as FreeCAD";

#[cfg(not(feature = "fbx"))]
pub(super) const FBX_LEFT_OUT: &str = "is an FBX file, and this softshade was built without the feature `fbx`; build it \
    with that, or convert the file with `assimp export FILE model.glb`";

const FORMATS: &[Foreign] = &[
    Foreign {
        name: "a STEP",
        extensions: &["step", "stp", "stpz", "p21"],
        signatures: &["ISO-10303-21"],
        way_out: CAD,
    },
    Foreign { name: "an IGES", extensions: &["iges", "igs"], signatures: &[], way_out: CAD },
    Foreign {
        name: "a USD",
        extensions: &["usd", "usda", "usdc", "usdz"],
        signatures: &["PXR-USDC", "#usda "],
        way_out: BLENDER,
    },
    Foreign { name: "an Alembic", extensions: &["abc"], signatures: &["Ogawa"], way_out: BLENDER },
    Foreign { name: "a 3D Studio", extensions: &["3ds"], signatures: &[], way_out: ASSIMP },
    Foreign { name: "an AMF", extensions: &["amf"], signatures: &["<amf"], way_out: ASSIMP },
    Foreign {
        name: "a Blender",
        extensions: &["blend", "blend1"],
        signatures: &["BLENDER-", "BLENDER_", "BLENDER1"],
        way_out: "open it in Blender and export it as GLB",
    },
    Foreign {
        name: "a modelling program's own",
        extensions: &["3dm", "c4d", "f3d", "fcstd", "ipt", "max", "mb", "scad", "skp", "sldasm", "sldprt"],
        signatures: &[],
        way_out: "export it from that program as GLB, OBJ, STL or 3MF",
    },
];

impl Foreign {
    /// From a file's first bytes, as text.
    pub fn by_signature(start: &str) -> Option<&'static Self> {
        let start = after_prolog(start);
        FORMATS.iter().find(|format| format.signatures.iter().any(|signature| start.starts_with(signature)))
    }

    /// From an extension in lower case.
    pub fn by_extension(extension: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.extensions.contains(&extension))
    }

    pub fn refusal(&self) -> String {
        format!("is {} file, which softshade does not read; {}", self.name, self.way_out)
    }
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
