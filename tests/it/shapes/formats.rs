//! Shapes in each format, and back out of those that are read.

use atlasmith::mlem::{Area, DataTextureAtlas, Pivots};
use serde_json::json;

use super::geometry::parsed;
use super::*;

const READ_FORMATS: &str = "mlem,json,pixi,json-hash,json-array,phaser,cocos";
const READ_FILES: [&str; 7] = ["atlas", "json", "pixi.json", "hash.json", "array.json", "phaser.json", "plist"];

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn every_reader_gives_the_sprites_back(
        sprites in proptest::collection::vec(any_sprite(), 1..5),
        flags in proptest::sample::select(&["--pieces --piece-cost 5", "--mesh --vertex-cost 3", "--pieces --mesh --pivot center"][..]),
    ) {
        let sandbox = Sandbox::new();
        for (at, sprite) in sprites.iter().chain([&hook(4)]).enumerate() {
            sandbox.png(format!("art/{at}x.png"), sprite);
        }
        sandbox.ok(&format!("pack art --format {READ_FORMATS} -o first {flags}"));
        for suffix in READ_FILES {
            sandbox.ok(&format!("unpack first/atlas.{suffix} -o loose/{suffix}")).without_warnings();
            assert_eq!(sandbox.names(&format!("loose/{suffix}")), sandbox.names("art"));
            for name in sandbox.names("art") {
                assert!(visible(&sandbox.image(&format!("loose/{suffix}/{name}"))) == sandbox.image(&format!("art/{name}")), "{suffix}");
            }
            sandbox.ok(&format!("pack first/atlas.{suffix} -o again/{suffix}"));
            sandbox.assert_rebuilds("art", &format!("again/{suffix}"));
        }
    }
}

#[test]
fn a_polygon_packers_sprite_comes_without_its_neighbour() {
    let sandbox = Sandbox::new();
    let page = pattern(20, 20, 1);
    let file = |triangles: Value| {
        let corners = json!([[0, 0], [20, 0], [0, 20]]);
        let frame = json!({ "frame": { "x": 0, "y": 0, "w": 20, "h": 20 }, "vertices": corners, "verticesUV": corners, "triangles": triangles });
        json!({ "frames": { "a.png": frame }, "meta": { "image": "sheet.png" } }).to_string()
    };
    sandbox.png("sheet.png", &page).write("sheet.json", file(json!([[0, 1, 2]]))).ok("unpack sheet.json -o loose");
    assert!(sandbox.image("loose/a.png") == stencilled(20, 20, 1, |x, y| x + y < 20));
    for (triangles, cause) in [(json!([[0, 1, 3]]), "mesh"), (json!([[0, 1]]), "mesh"), (json!([["0"]]), "numbers")] {
        sandbox
            .write("sheet.json", file(triangles))
            .ok("unpack sheet.json -o other --force")
            .reports(&["odd-data-file"])
            .says(&["a.png", cause]);
    }
}

#[test]
fn a_piece_outside_its_page_or_its_canvas_gets_a_warning() {
    let sandbox = with_a_hook();
    sandbox.ok("pack art --pieces");
    for (key, code, detail) in [("x", "odd-data-file", "outside"), ("cropY", "region-left-out", "pieces")] {
        let mut data = sandbox.json(JSON);
        data["atlasImages"][0]["pieces"][1][key] = 900.into();
        sandbox
            .write("out/bad.json", data.to_string())
            .ok("unpack out/bad.json -o loose --force")
            .reports(&[code])
            .says(&["a.png", detail]);
    }
}

#[test]
fn a_format_that_cannot_draw_pieces_refuses_them() {
    let sandbox = with_a_hook();
    for format in all_formats() {
        let command = format!("pack art --pieces -o {format} --format {format}");
        let without = "libgdx spine sparrow css unity defold unreal monogame-extended tiled c bevy";
        if without.split(' ').any(|word| word == format) {
            sandbox.exits(2, &command).reports(&["unsupported-by-format"]).says(&[&format!(" {format} "), "--pieces"]);
        } else {
            sandbox.ok(&command).without_warnings();
        }
    }
}

#[test]
fn mlem_has_a_region_for_each_piece_with_the_sprites_pivot() {
    let sandbox = with_a_hook();
    sandbox.ok("pack art --pieces --pivot 10px,20px --hit-area box");
    let atlas = DataTextureAtlas::parse(&sandbox.text("out/atlas.atlas"), Pivots::Absolute).unwrap();
    assert_eq!(Vec::from_iter(atlas.names()), ["a.png", "a.png#2", "square.png"]);
    for (region, piece) in atlas.regions().iter().zip(pieces_of(&sandbox.entry(JSON, "a.png"))) {
        let Area { x, y, w, h } = region.area();
        let (pivot_x, pivot_y) = region.pivot();
        assert_eq!([x, y, w, h, 10 - pivot_x as i32, 20 - pivot_y as i32], piece.map(|number| number as i32));
    }
    let data = atlas.regions()[0].data();
    assert_eq!([&data["pieces"], &data["hitOutlines"]], ["2", "3,4,63,4,63,64,3,64"]);

    sandbox.config("[[rule]]\nmatch = 'a'\ndata = { pieces = 'many' }").ok("build -o other");
    sandbox.exits(1, "build -o other --pieces").reports(&["unsupported-by-format"]).says(&["reserved"]);
    sandbox
        .png("art/a#2.png", &hook(2))
        .exits(1, "pack art --pieces --trim-names")
        .reports(&["unsupported-by-format"])
        .says(&["another sprite"]);
}

#[test]
fn godot_gets_the_buffers_of_the_mesh_and_a_shape_for_each_part() {
    let sandbox = with_a_hook();
    sandbox.ok("pack art --format json,godot --pieces --mesh --hit-area outline");
    let (text, entry) = (sandbox.text("out/atlas.godot/a.tres"), sandbox.entry(JSON, "a.png"));
    let bytes = |key: &str| -> Vec<u8> {
        let list = text.split_once(&format!("\"{key}\": PackedByteArray(")).unwrap().1.split_once(')').unwrap().0;
        serde_json::from_str(&format!("[{list}]")).unwrap()
    };
    let floats = |key: &str| Vec::from_iter(bytes(key).as_chunks().0.iter().map(|&four| f32::from_le_bytes(four)));
    let (w, h) = sandbox.image("out/atlas.png").dimensions();
    let fractions =
        parsed::<Vec<[f32; 2]>>(&entry["verticesUV"]).into_iter().flat_map(|[x, y]| [x / w as f32, y / h as f32]);
    assert_eq!(floats("vertex_data"), parsed::<Vec<Vec<f32>>>(&entry["vertices"]).concat());
    assert_eq!(floats("attribute_data"), Vec::from_iter(fractions));
    assert_eq!(
        bytes("index_data"),
        Vec::from_iter(parsed::<Vec<Vec<u8>>>(&entry["triangles"]).concat().into_iter().flat_map(|low| [low, 0]))
    );
    for line in [
        "[gd_resource type=\"MeshTexture\" format=3]",
        "\"format\": 34393296913,",
        "\"aabb\": AABB(-70, -66, 0, 140, 132, 0),",
        "image_size = Vector2(70, 66)",
        "metadata/hit_outlines = [PackedVector2Array(3, 4, 63, 4, 63, 12, 13, 12, 13, 64, 3, 64)]",
        "metadata/hit_shapes = [SubResource(\"hit_1\"), SubResource(\"hit_2\")]",
    ] {
        assert!(text.lines().any(|found| found == line), "no {line} in {text}");
    }
}

#[test]
fn a_script_gets_the_shapes_that_a_sprite_has() {
    let script = "function export(images) for _, one in ipairs(images) do
        if one.pieces then write(#one.pieces, ' ', one.pieces[2].cropY, ' ', #one.triangles, ' ', one.hitArea.outlines[1][2][1], ';')
        else write(tostring(one.vertices), ' ', tostring(one.hitArea)) end
    end end";
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &hook(1)).png("art/b.png", &pattern(40, 40, 2)).write("shapes.lua", script);
    sandbox
        .config("script = 'shapes.lua'\n[[rule]]\nmatch = 'a'\npieces = true\nmesh = true\nhit-area = 'box'")
        .ok("build");
    let entry = sandbox.entry(JSON, "a.png");
    let (top, triangles) = (pieces_of(&entry)[1][5], entry["triangles"].as_array().unwrap().len());
    assert_eq!(sandbox.text("out/atlas.txt"), format!("2 {top} {triangles} 63;nil nil"));
}
