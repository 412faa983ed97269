//! Paints the layers of a Photoshop file, each with its mask, its opacity and the layers that are clipped to it.

use std::ops::Range;

use super::blend::BlendMode;
use super::channels::read_rows;
use super::composite::{ALPHA_BYTE, set_channel};
use super::document::{Bounds, Document, Layer};
use super::{damaged, flaws};
use crate::decode::WantedParts;
use crate::decode::guard::{transparent_image, zeroed_buffer};
use crate::model::{ALPHA, Diagnostic, Image, Pixel, Rect};
use crate::support::parallel;

const ALPHA_CHANNEL: i16 = -1;
const MASK_CHANNEL: i16 = -2;

/// Pixels that cover a part of the canvas.
struct Patch {
    area: Rect,
    image: Image,
}

impl Patch {
    fn transparent(area: Rect) -> Result<Self, Diagnostic> {
        Ok(Self { area, image: transparent_image(area.size())? })
    }

    /// Replaces each pixel that `other` covers too with what `blend` makes of the two.
    fn blend(&mut self, other: &Self, blend: impl Fn(Pixel, Pixel) -> Pixel) {
        let Some(common) = self.area.intersection(other.area) else { return };
        let own = common.relative_to(self.area);
        let theirs = common.relative_to(other.area);
        for y in 0..common.h {
            let row = &mut self.image.row_mut(own.y + y)[own.x as usize..own.right() as usize];
            for (under, &over) in row.iter_mut().zip(&other.image.row(theirs.y + y)[theirs.x as usize..]) {
                *under = blend(*under, over);
            }
        }
    }
}

impl Layer {
    /// Its opacity and its fill together, from 0 to 1.
    fn strength(&self) -> f32 {
        f32::from(self.opacity) / 255.0 * (f32::from(self.fill) / 255.0)
    }
}

impl Document {
    /// Decodes the whole picture of this document, which was parsed from `file`.
    pub(in crate::decode) fn picture(&self, file: &[u8]) -> Result<Image, Diagnostic> {
        if !self.paints_layers {
            return self.decode_composite(file);
        }
        flaws::check(self)?;
        let mut canvas = Patch::transparent(Rect::new(0, 0, self.size))?;
        self.paint_children(file, None, &mut canvas)?;
        Ok(canvas.image)
    }

    /// Paints the wanted layers and groups in parallel, each on a canvas of its own.
    pub(in crate::decode) fn paint_parts(&self, file: &[u8], wanted: WantedParts) -> Result<(), Diagnostic> {
        flaws::check(self)?;
        parallel::try_each_index(wanted.list.len(), &|at| {
            let root = self.parts[wanted.list[at].part as usize];
            wanted.with_canvas(self.size, |canvas| {
                if let Some(patch) = self.patch_alone(file, root)? {
                    canvas.paste(&patch.image, patch.area.x, patch.area.y);
                }
                (wanted.finish)(canvas);
                (wanted.take)(at, canvas)
            })
        })
    }

    /// The pixels of a layer or group by itself, with its opacity and with the masks and opacities of its groups.
    fn patch_alone(&self, file: &[u8], root: usize) -> Result<Option<Patch>, Diagnostic> {
        let Some(mut patch) = self.patch_with_clipped(file, root)? else { return Ok(None) };
        let mut opacity = self.layers[root].strength();
        for group in std::iter::successors(self.layers[root].parent, |&index| self.layers[index].parent) {
            self.apply_mask(file, &self.layers[group], &mut patch)?;
            opacity *= self.layers[group].strength();
        }
        for pixel in &mut patch.image.pixels {
            *pixel = if *pixel & ALPHA == 0 { 0 } else { *pixel };
        }
        if opacity < 1.0 {
            patch.image.pixels.iter_mut().for_each(|pixel| *pixel = BlendMode::Normal.over(0, *pixel, opacity));
        }
        Ok(Some(patch))
    }

    /// Whether a group changes nothing about how its layers are painted.
    pub(super) fn is_mere_folder(&self, index: usize) -> bool {
        let layer = &self.layers[index];
        layer.blend_mode == BlendMode::PassThrough
            && layer.is_group
            && layer.strength() == 1.0
            && layer.mask.is_none()
            && layer.clipped_to.is_none()
            && !self.clipped_to(index).any(|clipped| self.shows(clipped))
    }

    /// Paints the layers of a group over `canvas`. `None` stands for the whole document.
    fn paint_children(&self, file: &[u8], group: Option<usize>, canvas: &mut Patch) -> Result<(), Diagnostic> {
        for index in self.children(group).filter(|&index| self.layers[index].clipped_to.is_none()) {
            let layer = &self.layers[index];
            if self.is_mere_folder(index) {
                self.paint_children(file, Some(index), canvas)?;
            } else if let Some(patch) = self.patch_with_clipped(file, index)? {
                let opacity = layer.strength();
                canvas.blend(&patch, |under, over| layer.blend_mode.over(under, over, opacity));
            }
        }
        Ok(())
    }

    /// The masked pixels of a layer or group, with those of the layers that are clipped to it.
    fn patch_with_clipped(&self, file: &[u8], base: usize) -> Result<Option<Patch>, Diagnostic> {
        let Some(mut patch) = self.patch(file, base)? else { return Ok(None) };
        for index in self.clipped_to(base) {
            let layer = &self.layers[index];
            if let Some(clipped) = self.patch(file, index)? {
                let opacity = layer.strength();
                patch.blend(&clipped, |under, over| layer.blend_mode.clipped_over(under, over, opacity));
            }
        }
        Ok(Some(patch))
    }

    /// The masked pixels of a layer or group, or `None` if it paints nothing on the canvas.
    fn patch(&self, file: &[u8], index: usize) -> Result<Option<Patch>, Diagnostic> {
        let Some(area) = self.area_of(index) else { return Ok(None) };
        let layer = &self.layers[index];
        let mut patch = Patch::transparent(area)?;
        if layer.is_group {
            self.paint_children(file, Some(index), &mut patch)?;
        } else {
            self.read_pixels(file, layer, &mut patch)?;
        }
        self.apply_mask(file, layer, &mut patch)?;
        Ok(Some(patch))
    }

    /// Fills a patch, which lies within a layer's bounds, with the pixels that the layer stores.
    fn read_pixels(&self, file: &[u8], layer: &Layer, patch: &mut Patch) -> Result<(), Diagnostic> {
        let Patch { area, image } = patch;
        let alpha = layer.channel(ALPHA_CHANNEL);
        if alpha.is_none() {
            image.pixels.fill(ALPHA);
        }
        let mut channels: Vec<_> = alpha.map(|data| (ALPHA_BYTE..ALPHA_BYTE + 1, data)).into_iter().collect();
        for id in 0..self.colour_channels() {
            let data = layer.channel(id as i16).ok_or_else(|| damaged("a layer lacks a colour channel"))?;
            // Grey is all three colours.
            channels.push((if self.colour_channels() == 1 { 0..3 } else { id..id + 1 }, data));
        }
        for (bytes, data) in channels {
            self.read_area(file, data, layer.bounds, *area, |y, samples| {
                bytes.clone().for_each(|byte| set_channel(image.row_mut(y), byte, samples));
            })?;
        }
        Ok(())
    }

    /// Multiplies the alpha of a patch by a layer's mask, if it has one.
    fn apply_mask(&self, file: &[u8], layer: &Layer, patch: &mut Patch) -> Result<(), Diagnostic> {
        let Some(mask) = &layer.mask else { return Ok(()) };
        let mut values: Vec<u8> = zeroed_buffer(patch.image.pixels.len(), patch.image.size)?;
        values.fill(mask.outside);
        if let (Some(stored), Some(data)) = (mask.bounds.within(patch.area), layer.channel(MASK_CHANNEL)) {
            let Rect { x, y: top, .. } = stored.relative_to(patch.area);
            self.read_area(file, data, mask.bounds, stored, |y, samples| {
                values[((top + y) * patch.area.w + x) as usize..][..samples.len()].copy_from_slice(samples);
            })?;
        }
        for (pixel, value) in bytemuck::cast_slice_mut::<_, [u8; 4]>(&mut patch.image.pixels).iter_mut().zip(values) {
            pixel[ALPHA_BYTE] = ((u32::from(pixel[ALPHA_BYTE]) * u32::from(value) + 127) / 255) as u8;
        }
        Ok(())
    }

    /// Calls `take` with each row of `area`, counted from its top, of a channel whose `bounds` include that area.
    fn read_area(
        &self,
        file: &[u8],
        channel: Range<usize>,
        bounds: Bounds,
        area: Rect,
        mut take: impl FnMut(u32, &[u8]),
    ) -> Result<(), Diagnostic> {
        let left = (i64::from(area.x) - bounds.left) as usize;
        let top = (i64::from(area.y) - bounds.top) as u32;
        read_rows(&file[channel], self.storage, bounds.size, top..top + area.h, |y, samples| {
            take(y - top, &samples[left..][..area.w as usize]);
        })
    }
}
