//! 3MF as slicers and CAD programs write it.

use softshade::*;

use crate::formats::{assert_is_the_wedge, from_bytes, warnings};
use crate::samples::*;
use crate::support::*;

const ITEM: &str = r#"<item objectid="1"/>"#;

fn load(resources: &str, notes: &[(&str, &str)]) -> Loaded {
    let mut parts = vec![("3D/3dmodel.model", three_mf_part(resources, ITEM))];
    parts.extend(notes.iter().map(|&(name, content)| (name, content.into())));
    from_bytes("m.3mf", archive(&parts))
}

fn object(id: u32, attributes: &str, content: &str) -> String {
    format!(r#"<object id="{id}" {attributes}>{content}</object>"#)
}

#[test]
fn prusa_slicers_aids_are_left_out_by_their_triangles() {
    let mesh = three_mf_mesh()
        .replace("</vertices>", r#"<vertex x="9" y="9" z="9"/></vertices>"#)
        .replace("<triangles>", r#"<triangles><triangle v1="0" v2="1" v3="8"/>"#)
        .replace("</triangles>", r#"<triangle v1="2" v2="1" v3="8"/></triangles>"#);
    for (key, value, said) in [
        ("volume_type", "ParameterModifier", "modifier"),
        ("volume_type", "SupportBlocker", "support blocker"),
        ("volume_type", "SupportEnforcer", "support enforcer"),
        ("modifier", "1", "modifier"),
    ] {
        let aid = format!(r#"<metadata key="name" value="Box"/><metadata key="{key}" value="{value}"/>"#);
        let volumes = format!(
            r#"<volume firstid="13" lastid="99">{aid}</volume><volume firstid="0" lastid="0">{aid}</volume>
            <volume firstid="1" lastid="12"><metadata key="volume_type" value="ModelPart"/></volume>"#
        );
        let loaded = load(&object(1, "", &mesh), &[("Metadata/Slic3r_PE_model.config", &object(1, "", &volumes))]);
        assert_eq!((&loaded.unused[0], warnings(&loaded).as_str()), (&format!("{said} \"Box\""), ""));
        assert_eq!(loaded.scene.bounds(), Some([[0.0; 3], [2.0, 1.5, 1.0]]));
        assert_is_the_wedge(loaded.scene, value);
    }
}

#[test]
fn bambus_and_orcas_aids_are_left_out_even_where_they_share_a_parts_mesh() {
    let components = r#"<component objectid="2" transform="2 0 0 0 2 0 0 0 2 0 0 0"/><component objectid="2"/>"#;
    let resources = object(2, "", &three_mf_mesh()) + &object(1, "", &format!("<components>{components}</components>"));
    let with = |parts: &str| load(&resources, &[("Metadata/model_settings.config", &object(1, "", parts))]);
    for subtype in ["modifier_part", "support_blocker", "support_enforcer"] {
        let loaded = with(&format!(r#"<part id="2" subtype="{subtype}"/><part id="2" subtype="normal_part"/>"#));
        assert_mentions(&loaded.unused[0], &[&subtype[..7]]);
        assert_is_the_wedge(loaded.scene, subtype);
    }
    let damaged = with("<part>");
    assert_eq!(damaged.scene.objects.len(), 2);
    assert_mentions(&warnings(&damaged), &["model_settings.config", "damaged"]);
}

#[test]
fn curas_support_blockers_are_left_out() {
    let marked = |id, value: &str| {
        let setting =
            format!(r#"<metadatagroup><metadata name="cura:anti_overhang_mesh">{value}</metadata></metadatagroup>"#);
        object(id, "", &(setting + &three_mf_mesh()))
    };
    let group = object(1, "", r#"<components><component objectid="2"/><component objectid="3"/></components>"#);
    let loaded = load(&(marked(2, "True") + &marked(3, "False") + &group), &[]);
    assert_eq!(loaded.scene.objects.iter().map(|object| &object.name).collect::<Vec<_>>(), ["object 3"]);
    assert_mentions(&loaded.unused[0], &["support blocker"]);
}

#[test]
fn a_group_without_an_index_takes_the_default_and_a_colours_alpha_is_ignored() {
    let groups = r##"<colorgroup id="2"><color color="#FF000080"/></colorgroup><colorgroup id="3"><color color="#0000FF"/></colorgroup>"##;
    let mesh = three_mf_mesh().replace("<triangle ", r#"<triangle pid="3" "#);
    let loaded = load(&(groups.to_owned() + &object(1, r#"pid="2" pindex="0""#, &mesh)), &[]);
    let [material] = &loaded.scene.objects[0].materials[..] else { panic!("expected one material") };
    assert_eq!((material.diffuse, material.opacity), (Color::srgb(255, 0, 0), 1.0));
}

#[test]
fn other_namespaces_are_ignored() {
    let foreign = r#"<x:vertex xmlns:x="urn:x" x="1"/><box xmlns="urn:x"><vertex x="1"/></box>"#;
    let mesh = three_mf_mesh()
        .replace("<vertices>", &format!("<vertices>{foreign}"))
        .replace(r#" z="0""#, r#" z="0" x:z="9""#);
    let loaded = load(&object(1, r#"xmlns:x="urn:x" x:id="7""#, &mesh), &[]);
    assert_mentions(&warnings(&loaded), &["x:vertex", "box"]);
    assert_is_the_wedge(loaded.scene, "foreign elements and attributes");
}

#[test]
fn an_instance_counts_once_for_each_material_and_holds_a_short_name() {
    let group = r##"<basematerials id="2"><base displaycolor="#FF0000"/><base displaycolor="#00FF00"/><base displaycolor="#0000FF"/></basematerials>"##;
    let mesh = three_mf_mesh().replacen("<triangle ", r#"<triangle p1="1" "#, 1);
    let resources = group.to_owned() + &object(1, &format!(r#"pid="2" pindex="0" name="{}""#, "€".repeat(999)), &mesh);
    let folder = Folder::new()
        .with("m.3mf", archive(&[("a.model", three_mf_part(&resources, &ITEM.repeat(3)))]))
        .with("s.toml", "[[object]]\nmesh = 'm.3mf'\n".repeat(2));
    for (name, count) in [("m.3mf", 6), ("s.toml", 12)] {
        let under = |objects| {
            let mut limits = Limits::default();
            limits.objects = objects;
            Loader::new().with_limits(limits).load(folder.path(name))
        };
        assert_eq!(under(count).unwrap().scene.objects[0].name, "€".repeat(85));
        assert!(matches!(under(count - 1), Err(Error::TooLarge { limit: "objects", .. })), "{name}");
    }
}

#[test]
fn a_part_is_read_in_the_encoding_that_it_states() {
    let model = three_mf_part(&object(1, r#"name="café""#, &three_mf_mesh()), ITEM);
    let stating =
        |encoding| format!("<?xml version='1.0' encoding='{encoding}'?>{}", &model[model.find("<model").unwrap()..]);
    let latin: Vec<u8> = stating("ISO-8859-1").chars().map(|letter| letter as u8).collect();
    let wide: Vec<u8> = stating("UTF-16").encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [latin, [&[0xfe, 0xff], &wide[..]].concat(), wide, stating("UTF-16").into()] {
        let loaded = from_bytes("m.3mf", crate::print_colors::zip([("3D/3dmodel.model", &bytes[..])]));
        assert_eq!(loaded.scene.objects[0].name, "café");
    }
}
