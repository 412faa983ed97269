//! What a `.meta` says of the art, as a YAML library reads it.

use yaml_rust2::{Yaml, YamlLoader};

use super::*;

pub const META: &str = "out/atlas.png.meta";
pub const PACK: &str = "pack art --format unity --no-keep-layout";

pub fn meta(sandbox: &Sandbox, path: &str) -> Yaml {
    YamlLoader::load_from_str(sandbox.text(path).trim_start_matches('\u{feff}')).unwrap().remove(0)
}

pub fn importer(sandbox: &Sandbox, path: &str) -> Yaml {
    meta(sandbox, path)["TextureImporter"].clone()
}

pub fn sprites(sandbox: &Sandbox, path: &str) -> BTreeMap<String, Yaml> {
    let list = importer(sandbox, path)["spriteSheet"]["sprites"].clone();
    list.into_iter().map(|sprite| (sprite["name"].as_str().unwrap().to_owned(), sprite)).collect()
}

pub fn numbers<const N: usize>(map: &Yaml, keys: [&str; N]) -> [f64; N] {
    keys.map(|key| map[key].as_f64().or(map[key].as_i64().map(|whole| whole as f64)).expect(key))
}

/// From the top left of the rectangle, in pixels with y down.
pub fn pivot(sprite: &Yaml) -> [f64; 2] {
    assert_eq!(sprite["alignment"].as_i64(), Some(9));
    let ([x, y], [w, h]) = (numbers(&sprite["pivot"], ["x", "y"]), numbers(&sprite["rect"], ["width", "height"]));
    [x * w, (1.0 - y) * h].map(|pixels| (pixels * 1000.0).round() / 1000.0)
}

pub fn rings(list: &Yaml) -> Vec<Vec<[f64; 2]>> {
    let points = |ring: &Yaml| ring.as_vec().unwrap().iter().map(|point| numbers(point, ["x", "y"])).collect();
    list.as_vec().unwrap().iter().map(points).collect()
}

/// The pixels of the rectangle whose centres the rings enclose, or all if there are none.
fn picture(page: &RgbaImage, sprite: &Yaml, shape: &str) -> RgbaImage {
    let ([x, y, w, h], rings) = (numbers(&sprite["rect"], ["x", "y", "width", "height"]), rings(&sprite[shape]));
    let mut picture = cut(page, x as u32, page.height() - (y + h) as u32, w as u32, h as u32);
    for (x, y, pixel) in picture.enumerate_pixels_mut().filter(|_| !rings.is_empty()) {
        let (x, y) = (f64::from(x) + 0.5 - w / 2.0, h / 2.0 - f64::from(y) - 0.5);
        let edges = rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
        let crossed =
            edges.filter(|(a, b)| (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]));
        if crossed.count() % 2 == 0 {
            *pixel = CLEAR.into();
        }
    }
    picture
}

/// Draws each sprite with its pivot at these fractions of a canvas of its source's size.
#[track_caller]
pub fn assert_draws_the_art(sandbox: &Sandbox, origin: [f64; 2], shape: &str) {
    let mut drawn = BTreeMap::new();
    for page in outputs_ending_in(sandbox, ".png") {
        for (name, sprite) in sprites(sandbox, &format!("{page}.meta")) {
            let ((w, h), [x, y]) = (sandbox.image(&format!("art/{name}.png")).dimensions(), pivot(&sprite));
            let [left, top] = [f64::from(w) * origin[0] - x, f64::from(h) * origin[1] - y];
            assert_eq!([left.fract(), top.fract()], [0.0; 2], "{name}");
            drawn.insert(
                name,
                on_canvas(w, h, left as u32, top as u32, &picture(&sandbox.image(&page), &sprite, shape)),
            );
        }
    }
    assert_is_the_art(sandbox, drawn);
}

#[test]
fn the_pivot_puts_a_trimmed_sprite_where_its_source_would_be() {
    let sandbox = with_art();
    for (flags, origin) in [("", [0.5, 0.5]), ("--pivot bottom-left", [0.0, 1.0]), ("", [0.5, 0.5])] {
        sandbox.ok(&format!("{PACK} --max-size 30 {flags}")).without_warnings();
        assert_draws_the_art(&sandbox, origin, "outline");
    }
    assert!(outputs_ending_in(&sandbox, ".meta").len() > 1);
    sandbox.ok(&format!("{PACK} --max-size 30 -o cold"));
    assert!(sandbox.files("out") == sandbox.files("cold"));
}

#[test]
fn outlines_enclose_the_sprite_and_go_when_their_option_does() {
    let sandbox = with_art();
    let is_solid =
        |x: u32, y: u32| (14.0..24.0).contains(&(f64::from(x) - 30.0).hypot(f64::from(y) - 28.0)) || x + y > 116;
    sandbox.png("art/ring.png", &RgbaImage::from_fn(64, 60, |x, y| if is_solid(x, y) { RED } else { CLEAR }.into()));
    sandbox.ok(&format!("{PACK} --mesh --vertex-cost 1 --hit-area box")).without_warnings();
    assert_draws_the_art(&sandbox, [0.5; 2], "outline");
    assert_draws_the_art(&sandbox, [0.5; 2], "physicsShape");
    assert!(rings(&sprites(&sandbox, META)["ring"]["outline"]).len() > 1);
    assert_eq!(importer(&sandbox, META)["spriteMeshType"].as_i64(), Some(1));

    sandbox.config("[[rule]]\nmatch = 'block'\nhit-area = [[2, 1], [7, 1], [2, 3]]\n[[rule]]\nmatch = 'slab'\nnine-slice = [1, 2, 3, 4]");
    sandbox.ok("build --format unity").without_warnings();
    let all = sprites(&sandbox, META);
    assert_eq!(rings(&all["block"]["physicsShape"]), [[[-2.5, 1.5], [2.5, 1.5], [-2.5, -0.5]]]);
    assert_eq!(numbers(&all["slab"]["border"], ["x", "y", "z", "w"]), [1.0, 4.0, 3.0, 2.0]);
    assert!(rings(&all["ring"]["outline"]).is_empty() && rings(&all["ring"]["physicsShape"]).is_empty());
    sandbox.config("").ok("build --format unity").without_warnings();
    assert_eq!(numbers(&sprites(&sandbox, META)["slab"]["border"], ["x", "y", "z", "w"]), [0.0; 4]);
}

#[test]
fn a_map_is_a_secondary_texture_for_as_long_as_it_exists() {
    let sandbox = with_art();
    let links = || importer(&sandbox, META)["spriteSheet"]["secondaryTextures"].clone().into_vec().unwrap();
    let lit = format!("{PACK} --map normal=_n");
    sandbox.png("art/slab_n.png", &pattern(22, 20, 9)).ok(&lit).without_warnings();
    let normal = meta(&sandbox, "out/atlas_n.png.meta");
    assert_eq!((&links()[0]["texture"]["guid"], links()[0]["name"].as_str()), (&normal["guid"], Some("_NormalMap")));
    assert_ne!(normal["guid"], meta(&sandbox, META)["guid"]);
    assert_eq!(numbers(&normal["TextureImporter"], ["textureType", "nPOTScale"]), [1.0, 0.0]);
    assert_eq!(numbers(&normal["TextureImporter"]["mipmaps"], ["sRGBTexture"]), [0.0]);

    let (guid, own) = ("a".repeat(32), format!("{{fileID: 2800000, guid: {}, type: 3}}", "b".repeat(32)));
    edit(&sandbox, "out/atlas_n.png.meta", normal["guid"].as_str().unwrap(), &guid);
    edit(
        &sandbox,
        META,
        "    nameFileIdTable",
        &format!("    - texture: {own}\n      name: _Mine\n    nameFileIdTable"),
    );
    sandbox.ok(&lit);
    assert_eq!((links().len(), links()[1]["texture"]["guid"].as_str()), (2, Some(&*guid)));
    edit(&sandbox, META, "_NormalMap", "_Bump");
    assert_is_left_alone(&sandbox, &lit, META);
    sandbox.ok(&format!("{PACK} --exclude *_n.png"));
    assert_eq!(Vec::from_iter(links().iter().map(|link| link["name"].as_str().unwrap())), ["_Mine"]);
    assert_eq!(sandbox.names("out"), ["atlas.png", "atlas.png.meta", "atlas_n.png.meta"]);
}

#[test]
fn only_maps_of_data_are_imported_as_linear() {
    let sandbox = with_art();
    for (kind, is_srgb) in [("glow", 1), ("emissive", 1), ("mask", 0), ("heightmap", 0), ("ambient-occlusion", 0)] {
        sandbox.ok(&format!("{PACK} --map {kind}=_{kind}"));
        let importer = importer(&sandbox, &format!("out/atlas_{kind}.png.meta"));
        assert_eq!(importer["mipmaps"]["sRGBTexture"].as_i64(), Some(is_srgb), "{kind}");
    }
}

#[test]
fn new_pages_and_scales_are_imported_as_the_first_is() {
    let sandbox = with_art();
    let settings = |file: &str| {
        let importer = importer(&sandbox, &format!("out/{file}.meta"));
        [numbers(&importer, ["spritePixelsToUnits"]), numbers(&importer["textureSettings"], ["filterMode"])].concat()
    };
    sandbox.ok(&format!("{PACK} --filter nearest"));
    assert_eq!(settings("atlas.png"), [100.0, 0.0]);
    edit(&sandbox, META, "Units: 100", "Units: 16");
    sandbox.ok(&format!("{PACK} --scale 1,0.5 --max-size 30"));
    assert_eq!([settings("atlas-2.png"), settings("atlas@0.5x.png")], [[16.0, 0.0], [8.0, 0.0]]);
    sandbox
        .ok(&format!("{PACK} --file-name {{name}}-{{page}} --repack --force"))
        .reports(&["references-lost"])
        .says(&["moved"]);
    assert_eq!(settings("atlas-1.png"), [16.0, 0.0]);
    sandbox.ok(&format!("{PACK} --name photo --scale 2 --image-format jpg,png --pixel-format RGB888"));
    assert_eq!(settings("photo@2x.jpg"), [200.0, 1.0]);
}

#[test]
fn pages_of_one_name_in_two_folders_of_a_project_differ_in_guid() {
    let sandbox = with_art();
    let [a, b, clone] = ["game/Assets/a", "game/Assets/b", "clone/Assets/a"].map(|folder| {
        sandbox.ok(&format!("{PACK} -o {folder}"));
        meta(&sandbox, &format!("{folder}/atlas.png.meta"))["guid"].clone()
    });
    assert!(a != b && a == clone);
}

#[test]
fn a_limit_that_would_shrink_the_page_is_raised() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &solid(2100, 2, RED)).ok(PACK).without_warnings();
    let sizes = || {
        let importer = importer(&sandbox, META);
        let all = [importer.clone()].into_iter().chain(importer["platformSettings"].clone());
        Vec::from_iter(all.map(|settings| settings["maxTextureSize"].as_i64().unwrap()))
    };
    assert_eq!(sizes(), [4096; 2]);
    let platform =
        |name: &str, size: u32| format!("  - buildTarget: {name}\n    maxTextureSize: {size}\n    overridden: 0\n");
    edit(
        &sandbox,
        META,
        "  spriteSheet:",
        &format!("{}{}  spriteSheet:", platform("WebGL", 8192), platform("Android", 2048)),
    );
    assert_is_left_alone(&sandbox, PACK, META);
    edit(&sandbox, META, "overridden: 0\n  spriteSheet", "overridden: 1\n  spriteSheet");
    sandbox.ok(PACK).reports(&["check-in-unity"]).says(&["Max Size", "Android"]);
    assert_eq!(sizes(), [4096, 4096, 8192, 4096]);
}
