use proptest::prelude::*;
use roxmltree::{Document, Node};

use super::*;

const TSX: &str = "out/atlas.tsx";
const PACK: &str = "pack art --format tiled --max-size 30";

fn property<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    node.descendants().find(|one| one.attribute("name") == Some(name))?.attribute("value")
}

fn whole(node: Node, key: &str) -> u32 {
    node.attribute(key).unwrap().parse().unwrap()
}

/// The id and the picture of each sprite that has one.
fn tiles(sandbox: &Sandbox, file: &str) -> BTreeMap<String, (u32, RgbaImage)> {
    let (text, mut tiles) = (sandbox.text(file), BTreeMap::new());
    let document = Document::parse(&text).unwrap();
    let all = Vec::from_iter(document.descendants().filter(|node| node.has_tag_name("tile")));
    assert_eq!(whole(document.root_element(), "tilecount") as usize, all.len());
    for tile in all {
        let image = tile.children().find(|child| child.has_tag_name("image"));
        let Some((name, image)) = property(tile, "atlasmith.sprite").zip(image) else { continue };
        let page = sandbox.image(&format!("out/{}", image.attribute("source").unwrap()));
        assert_eq!(page.dimensions(), (whole(image, "width"), whole(image, "height")));
        let [id, x, y, w, h] = ["id", "x", "y", "width", "height"].map(|key| whole(tile, key));
        tiles.insert(name.to_owned(), (id, cut(&page, x, y, w, h)));
    }
    tiles
}

fn ids(sandbox: &Sandbox, file: &str) -> BTreeMap<String, u32> {
    tiles(sandbox, file).into_iter().map(|(name, (id, _))| (name, id)).collect()
}

#[track_caller]
fn assert_tiles_are_the_art(sandbox: &Sandbox) {
    assert_is_the_art(sandbox, tiles(sandbox, TSX).into_iter().map(|(name, (_, image))| (name, image)).collect());
}

#[test]
fn a_tile_is_the_whole_untrimmed_sprite() {
    let sandbox = with_art();
    for flags in ["", "--mipmaps 1 --max-size 64", "--file-name {name}-{page}.{hash}", "--trim-symmetric --trim-names"]
    {
        sandbox.ok(&format!("pack art --format tiled {flags}")).without_warnings();
        assert_tiles_are_the_art(&sandbox);
    }
    sandbox
        .config("[[rule]]\nmatch = 'block'\ntrim = true")
        .exits(1, "build --format tiled")
        .reports(&["unsupported-by-format"])
        .says(&["block.png", "trim"]);
}

#[test]
fn an_animation_has_a_tile_of_its_own_in_whole_milliseconds() {
    let sandbox = with_art();
    sandbox
        .config("[[animation]]\nname = 'hop'\nframes = ['slab', 'twin', 'slab']\nfps = 3")
        .ok("build --format tiled");
    let (text, ids) = (sandbox.text(TSX), ids(&sandbox, TSX));
    let document = Document::parse(&text).unwrap();
    let hop =
        document.root_element().children().find(|&tile| property(tile, "atlasmith.animation") == Some("hop")).unwrap();
    let frames = hop.descendants().filter(|node| node.has_tag_name("frame"));
    let frames = Vec::from_iter(frames.map(|frame| (whole(frame, "tileid"), whole(frame, "duration"))));
    assert_eq!(frames, [(ids["slab"], 333), (ids["twin"], 334), (ids["slab"], 333)]);
    assert!(ids.values().all(|&id| id != whole(hop, "id")));
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn a_name_has_one_id_for_good(steps in prop::collection::vec((0..8u32, 3..28u32, any::<bool>()), 14)) {
        let (sandbox, mut given) = (Sandbox::new(), BTreeMap::new());
        sandbox.png("art/m.png", &pattern(9, 9, 0));
        for (name, side, loses_manifest) in steps {
            let file = format!("art/{}.png", ["a", "b", "z", "y", "run_1", "run_2", "run", "x/a"][name as usize]);
            if sandbox.path(&file).exists() && side % 3 > 0 {
                delete(&sandbox, &file);
            } else {
                sandbox.png(file, &pattern(side, 20, name));
            }
            sandbox.ok(&format!("{PACK} --force"));
            assert_tiles_are_the_art(&sandbox);
            for (name, id) in ids(&sandbox, TSX) {
                prop_assert_eq!(*given.entry(name).or_insert(id), id);
            }
            prop_assert_eq!(std::collections::BTreeSet::from_iter(given.values()).len(), given.len());
            if loses_manifest {
                delete(&sandbox, "out/.atlas.atlasmith");
            }
        }
    }
}

#[test]
fn a_new_scale_takes_the_ids_of_the_first() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    delete(&sandbox, "art/blank.png");
    sandbox.png("art/a.png", &pattern(4, 4, 0)).ok(PACK).reports(&["references-lost"]).says(&["removed", ": blank"]);
    sandbox.ok(&format!("{PACK} --scale 1,0.5")).without_warnings();
    assert_eq!(ids(&sandbox, "out/atlas@0.5x.tsx"), ids(&sandbox, TSX));
}

#[test]
fn what_is_added_in_tiled_survives() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    let block = ids(&sandbox, TSX)["block"];
    let additions = [
        "<property name=\"note\">two\n &amp; <![CDATA[<lines>]]></property>",
        "<property name=\"say\" value=\"a&#10;b\"/>",
        "<object id=\"1\" x=\"0.5\" y=\"2\">",
        "<polygon points=\"0,0 4,0 2,3\"/>",
        "<wangtile tileid=\"1\" wangid=\"0,1,0,1,0,1,0,1\"/>",
        "<image source=\"../mine.png\" width=\"90\" height=\"2\"/>",
        "<!-- checked -->",
    ];
    let [note, say, object, polygon, wang, image, comment] = additions;
    edit(&sandbox, TSX, &format!("<tile id=\"{block}\""), &format!("<tile type=\"Wall\" id=\"{block}\""));
    let more = format!("{note}{say}</properties><objectgroup>{object}{polygon}</object></objectgroup>");
    edit(&sandbox, TSX, "value=\"block\"/>\n  </properties>", &format!("value=\"block\"/>{more}"));
    let end =
        format!("<tile id=\"50\">{image}</tile>{comment}<wangsets><wangset>{wang}</wangset></wangsets></tileset>");
    edit(&sandbox, TSX, "</tileset>", &end);
    sandbox.ok(PACK);
    sandbox.write(TSX, format!("\u{feff}{}", sandbox.text(TSX).replace('\n', "\r\n").replace("\"/>", "\" />")));
    assert_is_left_alone(&sandbox, PACK, TSX);

    let assert_survives = || {
        let text = sandbox.text(TSX).replace("\r\n", "\n");
        assert!(
            additions.iter().chain(&["type=\"Wall\"", "tilewidth=\"90\""]).all(|part| text.contains(part)),
            "{text}"
        );
        assert!(text.rfind("<tile ") < text.find("<wangsets") && sandbox.text(TSX).ends_with("\r\n"));
        assert_tiles_are_the_art(&sandbox);
    };
    sandbox.png("art/a.png", &pattern(28, 28, 0)).exits(1, &format!("{PACK} --check")).says(&["atlas.tsx"]);
    sandbox.ok(&format!("{PACK} --force")).without_warnings();
    assert_survives();
    assert_eq!(ids(&sandbox, TSX)["a"], 51);
    delete(&sandbox, "art/block.png");
    sandbox.ok(PACK).reports(&["references-lost"]).says(&["stay", "block"]);
    assert_survives();
    assert_is_left_alone(&sandbox, PACK, TSX);
    sandbox.png("art/block.png", &pattern(3, 3, 0)).ok(PACK).without_warnings();
    assert_survives();
    assert_eq!(ids(&sandbox, TSX)["block"], block);
    sandbox.ok("pack art --format json").without_warnings();
    assert!(sandbox.path(TSX).exists());
}

#[test]
fn a_file_that_cannot_be_understood_stops_the_run() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    let good = sandbox.text(TSX);
    sandbox.png("art/a.png", &pattern(4, 4, 0));
    for (text, phrase) in [
        (good.replacen(" <tile ", "<<<<<<< HEAD\n=======\n>>>>>>> other\n <tile ", 1), "conflict"),
        (good.replacen("<tile id=\"1\"", "<tile id=\"0\"", 1), "id 0"),
        (good[..good.find("</tile>").unwrap()].to_owned(), "XML"),
        ("<a>".repeat(100_000), "deep"),
        ("export const App = () => <b>hi</b>;".to_owned(), "no tileset"),
        ("<tileset><image source=\"mine.png\"/></tileset>".to_owned(), "no tileset"),
    ] {
        let before = sandbox.write(TSX, text).files("out");
        sandbox.exits(1, &format!("{PACK} --force")).reports(&["invalid-shared-file"]).says(&["atlas.tsx", phrase]);
        assert!(sandbox.files("out") == before);
    }
}

#[test]
fn the_scales_share_their_ids_after_a_run_that_leaves_one_out() {
    let sandbox = with_art();
    sandbox.ok(&format!("{PACK} --scale 1,0.5"));
    sandbox.png("art/y.png", &pattern(4, 4, 20)).ok(PACK);
    sandbox.png("art/x.png", &pattern(4, 4, 21)).ok(&format!("{PACK} --scale 1,0.5"));
    assert_eq!(ids(&sandbox, TSX), ids(&sandbox, "out/atlas@0.5x.tsx"));
}

#[test]
fn a_tile_that_a_merge_has_given_two_sprites_stops_the_run() {
    let sandbox = with_art();
    sandbox.ok(PACK);
    let property = r#"<property name="atlasmith.sprite" value="block"/>"#;
    edit(&sandbox, TSX, property, &format!("{property}{}", property.replace("block", "new")));
    sandbox.exits(1, PACK).reports(&["invalid-shared-file"]).says(&["two tiles"]);
}
