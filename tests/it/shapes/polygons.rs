//! Meshes and hit areas.

use serde_json::json;

use super::geometry::*;
use super::*;

/// Asserts that the convex parts are the outlines again, and returns those.
#[track_caller]
fn checked_outlines(entry: &Value) -> Vec<Vec<Point>> {
    let [outlines, convex]: [Vec<Vec<Point>>; 2] = ["outlines", "convex"].map(|key| parsed(&entry["hitArea"][key]));
    assert!(convex.iter().all(|part| (3..=8).contains(&part.len()) && is_strictly_convex(part)), "{entry}");
    let canvas = (number(entry, "srcW"), number(entry, "srcH"));
    assert!(layers(&outlines, canvas) == layers(&convex, canvas), "{entry}");
    outlines
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_mesh_draws_its_sprite_from_its_own_rectangle(
        sprites in proptest::collection::vec(any_sprite(), 1..6),
        cost in proptest::sample::select(&[0, 1, 5, 25, 300][..]),
        flags in proptest::sample::subsequence(&["--rotate", "--format json,libgdx", "--scale 1,0.4", "--no-trim", "--mipmaps 2"], 0..4),
    ) {
        let sandbox = Sandbox::new();
        for (at, sprite) in sprites.iter().enumerate() {
            sandbox.png(format!("art/{at}x.png"), sprite);
        }
        sandbox.ok(&format!("pack art --format json --mesh --vertex-cost {cost} {}", flags.join(" ")));
        for Placed { entry, page } in placed_in(&sandbox, "out").into_values() {
            let page = sandbox.image(&format!("out/{}", page["name"].as_str().unwrap()));
            assert_draws(&entry, &page, &rebuild(&page, &entry));
            let [x, y, w, h] = ["x", "y", "w", "h"].map(|key| f64::from(number(&entry, key)));
            let vertices: Vec<Point> = parsed(&entry["verticesUV"]);
            assert!(vertices.iter().all(|point| (x..=x + w).contains(&point[0]) && (y..=y + h).contains(&point[1])));
            let drawn: f64 = triangles(&entry, "vertices").iter().map(|triangle| area(triangle)).sum();
            assert!(drawn + f64::from(cost) * (vertices.len() as f64 - 4.0) <= crop_area(&entry), "the rectangle is cheaper: {entry}");
        }
    }

    #[test]
    fn a_hit_area_holds_every_solid_pixel_in_convex_parts(
        sprites in proptest::collection::vec(any_sprite(), 1..6),
        kind in proptest::sample::select(&["outline", "outline", "hull", "box"][..]),
        threshold in proptest::sample::select(&[0, 127][..]),
        flags in proptest::sample::subsequence(&["--rotate", "--scale 1,1.5", "--pieces", "--no-trim"], 0..3),
    ) {
        let sandbox = Sandbox::new();
        for (at, sprite) in sprites.iter().enumerate() {
            sandbox.png(format!("art/{at}x.png"), sprite);
        }
        sandbox.ok(&format!("pack art --format json --hit-area {kind} --hit-threshold {threshold} {}", flags.join(" ")));
        for Placed { entry, page } in placed_in(&sandbox, "out").into_values() {
            let sprite = rebuild(&sandbox.image(&format!("out/{}", page["name"].as_str().unwrap())), &entry);
            let outlines = checked_outlines(&entry);
            assert_covers(&outlines, &sprite, threshold);
            assert_eq!(outlines.is_empty(), sprite.pixels().all(|pixel| pixel[3] <= threshold));
            assert!(kind == "outline" || (outlines.len() <= 1 && outlines.iter().all(|outline| is_strictly_convex(outline))));
        }
    }
}

#[test]
fn a_disc_gets_few_vertices_and_little_spare_area() {
    let sandbox = Sandbox::new();
    let disc = stencilled(101, 101, 1, |x, y| x.abs_diff(50).pow(2) + y.abs_diff(50).pow(2) <= 2500);
    sandbox.png("art/disc.png", &disc).ok("pack art --mesh --hit-area outline");
    let entry = sandbox.entry(JSON, "disc.png");
    let mesh = triangles(&entry, "vertices");
    assert!(
        (6..=16).contains(&mesh.len()) && mesh.iter().map(|one| area(one)).sum::<f64>() < 0.83 * crop_area(&entry),
        "{entry}"
    );
    assert!((8..=20).contains(&checked_outlines(&entry)[0].len()), "{entry}");
}

#[test]
fn the_three_kinds_of_hit_area_of_a_hook() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &hook(1));
    for (kind, outline) in [
        ("outline", json!([[3, 4], [63, 4], [63, 12], [13, 12], [13, 64], [3, 64]])),
        ("hull", json!([[3, 4], [63, 4], [63, 12], [13, 64], [3, 64]])),
        ("box", json!([[3, 4], [63, 4], [63, 64], [3, 64]])),
    ] {
        sandbox.ok(&format!("pack art --hit-area {kind}"));
        assert_eq!(sandbox.entry(JSON, "a.png")["hitArea"]["outlines"], json!([outline]));
    }
}

#[test]
fn points_of_a_rule_follow_the_scale_and_run_clockwise() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &hook(1)).png("art/b.png", &hook(2));
    let rules = |points: &str| {
        format!(
            "scale = [1, 0.5, 0.01]\nhit-area = 'box'\n[[rule]]\nmatch = 'b'\nhit-area = 'none'\n[[rule]]\nmatch = 'a'\nhit-area = {points}"
        )
    };
    sandbox.config(&rules("[[0, 0], [0, 20], [10, 10], [20, 20], [20, -2], [0, 0]]")).ok("build");
    let outlines = |file: &str| checked_outlines(&sandbox.entry(file, "a.png"));
    assert_eq!(outlines(JSON), [[[0.0, 0.0], [20.0, -2.0], [20.0, 20.0], [10.0, 10.0], [0.0, 20.0]]]);
    assert_eq!(outlines("out/atlas@0.5x.json"), [[[0.0, 0.0], [10.0, -1.0], [10.0, 10.0], [5.0, 5.0], [0.0, 10.0]]]);
    assert_eq!(area(&outlines("out/atlas@0.01x.json")[0]), 1.0);
    assert_eq!(sandbox.entry(JSON, "b.png").get("hitArea"), None);

    for (points, cause) in [
        ("[[0, 0], [9, 9], [9, 0], [0, 8]]", "crosses"),
        ("[[0, 0], [1, 1], [2, 2]]", "crosses"),
        ("[[0, 0], [0, 0], [0, 0]]", "crosses"),
        ("[[0, 0], [9, 9]]", "3 to 1024"),
        ("[[0, 0], [9, 9], [-2147483648, 0]]", "16384"),
        ("[[0, 0], [9, 9], [0.5, 3]]", "whole pixels"),
        ("[0, 0, 9, 9, 0, 3]", "whole pixels"),
        ("'outlien'", "outline"),
    ] {
        sandbox
            .config(&rules(points))
            .exits(1, "build")
            .reports(&["invalid-value"])
            .says(&["atlasmith.toml:10", cause]);
    }
}

#[test]
fn noise_and_spirals_stay_within_the_limit() {
    let sandbox = Sandbox::new();
    let noise = pattern(128, 128, 3);
    sandbox.png("art/noise.png", &stencilled(128, 128, 1, |x, y| noise[(x, y)][1] < 20));
    let turns = |x: u32, y: u32| {
        let (x, y) = (f64::from(x) - 150.0, f64::from(y) - 150.0);
        (x.hypot(y) / 9.0 + y.atan2(x) / std::f64::consts::TAU).rem_euclid(1.0)
    };
    sandbox.png("art/spiral.png", &stencilled(300, 300, 2, |x, y| turns(x, y) < 0.15));
    sandbox.ok("pack art --mesh --vertex-cost 0 --hit-area outline");
    for name in ["noise.png", "spiral.png"] {
        let entry = sandbox.entry(JSON, name);
        assert_draws(&entry, &sandbox.image("out/atlas.png"), &sandbox.sprite(name));
        assert_covers(&checked_outlines(&entry), &sandbox.sprite(name), 127);
        assert!(entry["vertices"].as_array().unwrap().len() <= 16_384);
    }
}

#[test]
fn a_shape_that_no_format_holds_gets_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.png("art/a.png", &hook(1));
    sandbox
        .ok("pack art --mesh --hit-area box --format libgdx,html")
        .reports(&["not-in-any-format"])
        .says(&["mesh", "hit area"]);
    sandbox.ok("pack art --mesh --hit-area box --format pixi,mlem").without_warnings();
}
