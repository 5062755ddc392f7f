//! LAS, LAZ and PCD.

use std::io::Cursor;

use softshade::*;

use crate::formats::{from_bytes, refusal};
use crate::mutations::survives_damage;
use crate::support::*;

const COUNT: usize = 300;

/// In millimetres.
fn position(nth: usize) -> [i32; 3] {
    [nth * 3331, nth * nth % 7001, nth % 17].map(|at| at as i32)
}

fn property(loaded: &Loaded, name: &str) -> Vec<f64> {
    ColorBy::from(name).field(&loaded.scene.objects[0]).unwrap();
    loaded.scene.objects[0].mesh.properties().find(|(known, _)| known.starts_with(name)).unwrap().1.values().collect()
}

/// Of version 1.4, with points of the format 3 or 7.
fn las(format: u8, is_compressed: bool) -> Vec<u8> {
    let (length, class_at, color_at) = if format == 3 { (34, 15, 28) } else { (36, 16, 30) };
    let mut records = vec![0; COUNT * length];
    for (nth, record) in records.chunks_mut(length).enumerate() {
        record[..12].copy_from_slice(bytemuck::bytes_of(&position(nth)));
        record[12..14].copy_from_slice(&(200 * nth as u16).to_le_bytes());
        // The old formats keep flags beside the class.
        (record[14], record[class_at]) =
            (if format == 3 { 0o11 } else { 0x11 }, (nth % 7) as u8 | if format == 3 { 0x40 } else { 0 });
        record[color_at..color_at + 2].fill(0xff);
    }
    let mut file = vec![0; 375];
    let vlr = laz::LazVlrBuilder::default().with_point_format(format, 0).unwrap().with_fixed_chunk_size(128).build();
    if is_compressed {
        let mut description = Vec::new();
        vlr.write_to(&mut description).unwrap();
        file.extend(
            [&b"\0\0laszip encoded\0\0\xbc\x56"[..], &[description.len() as u8], &[0; 33], &description].concat(),
        );
    }
    let (start, placement) = (file.len() as u32, [0.001, 0.001, 0.001, 635_000.0, 5_849_000.0, 400.0_f64]);
    let fields: [(usize, &[u8]); 7] = [
        (0, b"LASF"),
        (24, &[1, 4]),
        (94, &375_u16.to_le_bytes()),
        (96, &start.to_le_bytes()),
        (104, &[format | u8::from(is_compressed) << 7, length as u8]),
        (131, bytemuck::bytes_of(&placement)),
        (247, &(COUNT as u64).to_le_bytes()),
    ];
    fields.into_iter().for_each(|(at, bytes)| file[at..at + bytes.len()].copy_from_slice(bytes));
    if !is_compressed {
        return [file, records].concat();
    }
    let mut file = Cursor::new(file);
    file.set_position(start.into());
    laz::compress_buffer(&mut file, &records, vlr).unwrap();
    file.into_inner()
}

#[test]
fn a_survey_keeps_its_millimetres_colours_and_classes() {
    for (name, bytes) in
        [("3.las", las(3, false)), ("7.las", las(7, false)), ("3.laz", las(3, true)), ("7.laz", las(7, true))]
    {
        let loaded = from_bytes(name, bytes.clone());
        let mesh = &loaded.scene.objects[0].mesh;
        let millimetres = |[x, y, z]: [f64; 3]| {
            [x - 635_000.0, y - 5_849_000.0, z - 400.0].map(|metres| (metres * 1000.0).round() as i32)
        };
        assert!(mesh.positions().map(millimetres).eq((0..COUNT).map(position)), "{name}");
        assert_eq!((mesh.colors().unwrap()[9], loaded.scene.up), ([1.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0]));
        assert_eq!(["intensity", "class", "return_number"].map(|name| property(&loaded, name)[9]), [1800.0, 2.0, 1.0]);
        assert_mentions(&refusal(name, &bytes[..bytes.len() - 200]), &[name, "cut short"]);
        survives_damage(name, &bytes);
    }
}

#[test]
fn a_count_past_the_limit_is_refused_before_anything_is_unpacked() {
    let mut bytes = las(7, true);
    bytes[247..255].copy_from_slice(&(1_u64 << 40).to_le_bytes());
    assert!(matches!(Loader::new().load_bytes("m.laz", bytes), Err(Error::TooLarge { .. })));
}

fn pcd(encoding: &str) -> Vec<u8> {
    let fields = |nth: usize| {
        let [x, y, z] = position(nth).map(|at| (at as f32).to_le_bytes().to_vec());
        [x, y, z, vec![0; 3], vec![0, 0x80, 0xff, 0], (nth as u16).to_le_bytes().into()]
    };
    let body = match encoding {
        "ascii" => {
            // A colour as the float that has its bits, and as an integer.
            let color = |nth: usize| {
                if nth.is_multiple_of(2) { format!("{:e}", f32::from_bits(0xff8000)) } else { 0xff8000.to_string() }
            };
            let line =
                |nth| format!("{} 0 0 0 {} {nth}\r\n", position(nth).map(|at| at.to_string()).join(" "), color(nth));
            (0..COUNT).map(line).collect::<String>().into_bytes()
        }
        "binary" => (0..COUNT).flat_map(fields).flatten().collect(),
        _ => {
            let column = |field: usize| Vec::from_iter((0..COUNT).flat_map(|nth| fields(nth)[field].clone()));
            let plain =
                |bytes: &[u8]| Vec::from_iter(bytes.chunks(32).flat_map(|run| [&[run.len() as u8 - 1], run].concat()));
            // After the first colour, each copy of 92 bytes from four back runs on into itself.
            let colors = [plain(&column(4)[..4]), [7 << 5, 92 - 9, 3].repeat(13)].concat();
            let stream = [plain(&[0, 1, 2, 3].map(column).concat()), colors, plain(&column(5))].concat();
            [[stream.len(), 21 * COUNT].map(|length| (length as u32).to_le_bytes()).concat(), stream].concat()
        }
    };
    let header =
        "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z _ rgb label\nSIZE 4 4 4 1 4 2\nTYPE F F F U F U\nCOUNT 1 1 1 3 1 1\n";
    [format!("{header}WIDTH {COUNT}\nHEIGHT 1\nPOINTS {COUNT}\nDATA {encoding}\n").into_bytes(), body].concat()
}

#[test]
fn a_pcd_is_the_same_in_each_encoding() {
    for encoding in ["ascii", "binary", "binary_compressed"] {
        let (bytes, loaded) = (pcd(encoding), from_bytes("cloud", pcd(encoding)));
        let mesh = &loaded.scene.objects[0].mesh;
        assert!(mesh.positions().eq((0..COUNT).map(|nth| position(nth).map(f64::from))), "{encoding}");
        for &[red, green, blue, _] in mesh.colors().unwrap() {
            assert_pixel([255, 128, 0, 255], [red, green, blue].map(f64::from));
        }
        assert_eq!((property(&loaded, "label")[299], loaded.properties), (299.0, vec!["label".to_owned()]));
        assert!(refusal("m.pcd", &bytes[..bytes.len() - 500]).starts_with("m.pcd"));
        survives_damage("m.pcd", &bytes);
    }
    assert_mentions(&refusal("m.pcd", "FIELDS a b\nPOINTS 1\nDATA ascii\n1 2"), &["lack x, y or z"]);
}

#[test]
fn noise_and_withheld_points_keep_their_numbers_and_are_not_drawn() {
    for (format, length, class_at, withheld) in [(3, 34, 15, 0x80), (7, 36, 16, 4)] {
        let mut bytes = las(format, false);
        (bytes[375 + class_at], bytes[375 + length + class_at], bytes[375 + 2 * length + 15]) = (7, 18, withheld);
        let loaded = from_bytes("m.las", bytes);
        assert!(loaded.scene.objects[0].mesh.points().eq(3..COUNT as u32));
        assert_mentions(&loaded.unused[0], &["3 points", "noise"]);
    }
}
