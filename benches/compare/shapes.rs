//! What pieces and meshes save, and what they cost.

use std::fs;
use std::path::Path;

use atlasmith::{AtlasImage, Packer};
use image::{Rgba, RgbaImage};

use crate::measure::{Figures, race};
use crate::{Result, atlasmith, scratch, sets};

fn figures(art: &Path, flags: &[&str]) -> Result<Vec<Figures>> {
    let contenders: Vec<_> =
        flags.iter().enumerate().map(|(index, flags)| atlasmith(&index.to_string(), flags)).collect();
    Ok(race(&contenders, art, &scratch("out/shapes"))?.into_iter().collect::<std::result::Result<_, _>>()?)
}

fn images(packer: Packer) -> Result<Vec<AtlasImage>> {
    Ok(packer.pack()?.pages.into_iter().flat_map(|page| page.images).collect())
}

fn drawn_area(image: &AtlasImage) -> f64 {
    let Some(mesh) = &image.mesh else { return 0.0 };
    let area = |triangle: &[u16; 3]| {
        let [[ax, ay], [bx, by], [cx, cy]] = triangle.map(|at| mesh.vertices[usize::from(at)].map(f64::from));
        ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax)) / 2.0
    };
    mesh.triangles.iter().map(area).sum()
}

pub fn savings() -> Result<()> {
    println!("\n| | pieces: % of the area | a sprite | time | cost 25, best: % | mesh: % drawn | vertices | time |");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for set in sets::REAL {
        let art = sets::folder(set.name)?;
        let runs = figures(&art, &["", "--pieces", "--mesh", "--pieces --piece-cost 25 --effort best"])?;
        let [area, best_area] = [1, 3].map(|at| 100.0 * runs[at].pixels as f64 / runs[0].pixels as f64);
        let [cutting, meshing] = [1, 2].map(|at| runs[at].seconds / runs[0].seconds);
        let packer = Packer::new("atlas").input(&art);
        let cut = images(packer.clone().pieces(true))?;
        let meshed = images(packer.mesh(true))?;
        let pieces = cut.iter().map(|image| image.pieces.len().max(1)).sum::<usize>() as f64 / cut.len() as f64;
        let vertices = meshed.iter().flat_map(|image| &image.mesh).map(|mesh| mesh.vertices.len()).sum::<usize>();
        let rectangles: f64 = meshed.iter().map(|image| f64::from(image.w * image.h)).sum();
        let drawn = 100.0 * meshed.iter().map(drawn_area).sum::<f64>() / rectangles;
        print!("| {} | {area:.1} | {pieces:.1} | {cutting:.2} | {best_area:.1} ", set.name);
        println!("| {drawn:.1} | {:.1} | {meshing:.2} |", vertices as f64 / meshed.len() as f64);
    }
    Ok(())
}

fn is_in_noise(x: u32, y: u32, _: u32) -> bool {
    let mixed = (x.wrapping_mul(0x9E37_79B1) ^ y.wrapping_mul(0x85EB_CA6B)).wrapping_mul(0xC2B2_AE35);
    (mixed ^ mixed >> 15).wrapping_mul(0x27D4_EB2F) < u32::MAX / 50
}

fn is_in_spiral(x: u32, y: u32, side: u32) -> bool {
    let [x, y] = [x, y].map(|part| f64::from(part) - f64::from(side / 2));
    (x.hypot(y) / 24.0 + y.atan2(x) / std::f64::consts::TAU).rem_euclid(1.0) < 0.08
}

fn is_in_disc(x: u32, y: u32, side: u32) -> bool {
    x.abs_diff(side / 2).pow(2) + y.abs_diff(side / 2).pow(2) < (side / 2).pow(2)
}

/// One hard sprite, and the same with 16 times the pixels.
pub fn growth() -> Result<()> {
    println!("\n| seconds at 1,024 and 4,096 px | whole | pieces | mesh | hit area |\n|---|--:|--:|--:|--:|");
    for (name, is_inside) in
        [("noise", is_in_noise as fn(_, _, _) -> _), ("spiral", is_in_spiral), ("disc", is_in_disc)]
    {
        let mut runs = Vec::new();
        for side in [1024, 4096] {
            let art = scratch("hard-sprite");
            fs::create_dir_all(&art)?;
            let pixel = |x, y| Rgba([x as u8, y as u8, 0, if is_inside(x, y, side) { 255 } else { 0 }]);
            RgbaImage::from_fn(side, side, pixel).save(art.join("sprite.png"))?;
            runs.push(figures(&art, &["", "--pieces", "--mesh", "--hit-area outline"])?);
        }
        let cells =
            runs[0].iter().zip(&runs[1]).map(|(small, large)| format!("{:.3}, {:.3}", small.seconds, large.seconds));
        println!("| {name} | {} |", cells.collect::<Vec<_>>().join(" | "));
    }
    Ok(())
}
