//! The library as a game or a tool uses it at run time.

use std::sync::{Arc, Mutex};
use std::thread;

use atlasmith::{Algorithm, Alpha, ErrorKind, Format, Packer, PixelFormat, Project, Rule};
use image::RgbaImage;
use proptest::prelude::*;

use crate::art::splitting::with_marks;
use crate::support::*;

fn decoded(png: &[u8]) -> Vec<u8> {
    image::load_from_memory(png).unwrap().into_rgba8().into_raw()
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn files_in_memory_give_the_pixels_and_places_of_files_on_the_disk(
        sizes in prop::collection::vec((1..30_u32, 1..30_u32), 1..12),
        (rotate, pieces, premultiply, has_maps) in any::<(bool, bool, bool, bool)>(),
        threads in 0..3_usize,
    ) {
        let sandbox = Sandbox::new();
        sandbox.write("art/hero.aseprite", with_marks().bytes());
        for (seed, &(w, h)) in (0..).zip(&sizes) {
            let picture = |seed| on_canvas(w + 3, h + 1, 2, 1, &pattern(w, h, seed));
            sandbox.png(format!("art/é/run_{seed}.png"), &picture(seed));
            sandbox.png(format!("art/é/run_{seed}_glow.png"), &picture(seed + 20));
        }
        let mut packer = Packer::new("game").format([Format::Json]).max_size(48, 48).scale([1.0, 0.5]);
        packer = packer.rotate(rotate).pieces(pieces).threads(threads).rule(Rule::new("é/*").fps(5.0));
        packer = packer.input_types([atlasmith::InputType::Png, atlasmith::InputType::Aseprite]);
        packer = packer.alpha(if premultiply { Alpha::Premultiply } else { Alpha::Bleed });
        if has_maps {
            packer = packer.map("glow", "_glow");
        }
        let from_disk = packer.clone().input(sandbox.path("art")).pack().unwrap();
        let files = sandbox.files("art").into_iter().rev();
        let in_memory = files.fold(packer, |packer, (name, bytes)| packer.file(name, bytes)).pack_rgba().unwrap();

        prop_assert_eq!(in_memory.pages.len(), from_disk.pages.len());
        for (index, (page, encoded)) in in_memory.pages.iter().zip(&from_disk.pages).enumerate() {
            prop_assert_eq!((&page.atlas, &page.images), (&encoded.atlas, &encoded.images));
            prop_assert!(page.rgba == decoded(&encoded.png));
            prop_assert_eq!(page.maps.len(), usize::from(has_maps));
            for (kind, file) in &page.atlas.maps {
                let (_, png) = from_disk.files.iter().find(|(name, _)| name == file).unwrap();
                prop_assert!(page.maps[kind] == decoded(png));
            }
            for image in page.images.iter().filter(|_| page.atlas.scale == 1.0) {
                prop_assert_eq!(in_memory.sprite(&image.name), Some((index, image)));
                prop_assert_eq!(from_disk.sprite(&image.name.replace('é', "e\u{301}")), Some((index, image)));
            }
        }
        prop_assert_eq!(in_memory.sprite("run_0.png"), None);
        prop_assert_eq!(&in_memory.animation("hero/hit").unwrap().frames, &["hero_1.png"]);
        prop_assert_eq!(from_disk.animation("hero/hit"), in_memory.animation("hero/hit"));
    }

    #[test]
    fn rectangles_lie_apart_and_inside_their_pages(
        sizes in prop::collection::vec((0..40_u32, 0..40_u32), 0..60),
        (padding, border) in (0..4_u32, 0..4_u32),
        (rotate, pot) in any::<(bool, bool)>(),
        algorithm in prop::sample::select(&[Algorithm::Skyline, Algorithm::Guillotine][..]),
    ) {
        let packer = Packer::new("glyphs").max_size(128, 64).padding(padding).border(border).algorithm(algorithm);
        let layout = packer.rotate(rotate).pot(pot).pack_rects(sizes.iter().copied()).unwrap();
        prop_assert_eq!(layout.places.len(), sizes.len());
        let mut taken = Vec::from_iter(layout.pages.iter().map(|&(w, h)| RgbaImage::new(w + padding, h + padding)));
        for (place, &(w, h)) in layout.places.iter().zip(&sizes) {
            let (w, h) = if place.rotated { (h, w) } else { (w, h) };
            let (page_w, page_h) = layout.pages[place.page];
            prop_assert!(rotate || !place.rotated);
            prop_assert!(page_w <= 128 && page_h <= 64 && (!pot || (page_w * page_h).is_power_of_two()));
            prop_assert!(place.x.min(place.y) >= border && place.x + w + border <= page_w && place.y + h + border <= page_h);
            let cell = cut(&taken[place.page], place.x, place.y, w + padding, h + padding);
            prop_assert!(cell.iter().all(|&byte| byte == 0), "{place:?} overlaps");
            image::imageops::replace(&mut taken[place.page], &solid(w + padding, h + padding, RED), place.x.into(), place.y.into());
        }
    }
}

#[test]
fn faults_of_files_in_memory_and_of_rectangles_name_their_cause() {
    let message = |packer: Packer| packer.pack_rgba().unwrap_err().to_string();
    let png = png_bytes(&pattern(3, 3, 1));
    assert!(message(Packer::new("a").file("mods/cut.png", &png[..40])).contains("cut.png"));
    assert!(message(Packer::new("a").file("hero", &png)).contains("end it in one such as .png"));
    assert!(message(Packer::new("a").file("b.png", &png).file("b.png", &png)).contains("b.png"));
    assert!(message(Packer::new("a").file("b.png", &png).rule(Rule::new("c")).deny_warnings(true)).contains("warning"));
    let chosen = Packer::new("a").file("b.png", &png).file("c.png", &png).exclude("c.png").pack_rgba().unwrap();
    assert_eq!((chosen.pages[0].images.len(), chosen.diagnostics.len()), (1, 0));
    // MLEM's format, which is on by default, could hold neither.
    let odd = Packer::new("a").file("loc.png", &png).trim_names(true).rotate(true).pixel_format(PixelFormat::Rgb888);
    assert_eq!(odd.pack_rgba().unwrap().pages[0].rgba, pattern(3, 3, 1).into_raw());

    let packer = Packer::new("glyphs").max_size(16, 16);
    for size in [(17, 1), (u32::MAX, u32::MAX)] {
        let error = packer.pack_rects([(1, 1), size]).unwrap_err();
        assert!(error.kind() == ErrorKind::DoesNotFit && error.to_string().contains("rectangle 1 is"), "{error}");
    }
    let error = packer.clone().single_page(true).pack_rects([(16, 16); 2]).unwrap_err();
    assert!(error.to_string().contains("do not fit one page of 16x16"), "{error}");
    assert_eq!(packer.align(0).pack_rects([(1, 1)]).unwrap_err().kind(), ErrorKind::Options);
}

#[test]
fn one_thread_is_the_callers_and_is_left_as_it_was() {
    let sandbox = Sandbox::new();
    let threads = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&threads);
    let packer = Packer::new("game").input("assets-example").per_folder(false).output(sandbox.path("out"));
    let on_one = packer.clone().threads(1).on_progress(move |_| seen.lock().unwrap().push(thread::current().id()));
    assert!(on_one.pack().unwrap().pages[0].png == packer.pack().unwrap().pages[0].png);
    on_one.pack_rgba().unwrap();
    assert!(on_one.clone().per_folder(true).run().unwrap().atlases.len() > 1);
    let threads = threads.lock().unwrap().clone();
    assert!(threads.len() > 10 && threads.iter().all(|&id| id == thread::current().id()));
    assert_eq!(rayon::current_thread_index(), None);

    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    assert!(pool.install(|| on_one.pack_rgba()).is_ok());
    let panicking = packer.threads(1).exporter("txt", |_, _| -> String { panic!("mine") });
    let cause = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| panicking.pack())).unwrap_err();
    assert_eq!(cause.downcast_ref(), Some(&"mine"));
}

#[test]
fn a_project_packs_in_memory_what_it_would_write() {
    let sandbox = Sandbox::new();
    sandbox.png("art/ui/ok.png", &pattern(9, 7, 1)).png("art/hero/run_1.png", &pattern(8, 8, 2));
    let config = "per-folder = true\nformat = 'json,typescript'\n[[rule]]\nmatch = 'gone'\ntrim = false\n\
        [target.web]\nscale = 0.5\n[target.desk]\nfile-name = '{name}.{hash}'";
    sandbox.config(config);
    let project = || Project::load(sandbox.path("atlasmith.toml")).unwrap();
    let atlases = project().pack().unwrap();
    assert!(!sandbox.path("out").exists());
    assert!(atlases[0].warnings.iter().any(|warning| warning.contains("gone")));

    sandbox.ok("build");
    let mut paths = Vec::new();
    for atlas in atlases {
        let pages = atlas.pages.into_iter().map(|page| (page.atlas.name, page.png));
        for (name, bytes) in pages.chain(atlas.files) {
            assert!(name.starts_with(&atlas.name));
            let path = format!("{}/{name}", atlas.target.as_ref().unwrap());
            assert!(sandbox.files("out")[&path] == bytes, "{path}");
            paths.push(path);
        }
    }
    paths.sort();
    assert_eq!(paths, sandbox.names("out"));

    let chosen = project().target("web").only("ui").pack().unwrap();
    assert_eq!(Vec::from_iter(chosen.iter().map(|atlas| &atlas.pages[0].atlas.name)), ["ui@0.5x.png"]);
    let message = |project: Project| project.pack().unwrap_err().to_string();
    assert!(message(project().only("iu")).contains("no atlas `iu`"));
    assert!(message(project().target("tv")).contains("no target `tv`"));
    assert!(message(project().deny_warnings(true)).contains("gone"));
    sandbox.config(&format!("{config}\nbudget = {{ memory = '300B' }}"));
    assert!(message(project()).contains("over the"));
    sandbox.config(config).write("art/ui/ok.png", "no picture");
    let error = project().pack().unwrap_err();
    assert!(error.to_string().contains("ok.png") && error.failures().len() == 2, "{error}");
}
