//! The property list of Cocos2d and Axmol, in format 3.

use std::fmt::{self, Write};

use crate::config::Options;
use crate::export::engines::EngineSpec;
use crate::export::format_check::FormatCheck;
use crate::export::loader::{Loader, Need, Setting, no_mipmaps_in, upright_gpu_files};
use crate::export::shapes::{mesh_of, write_flat};
use crate::export::spec::{FormatSpec, Metadata, Premultiplied, Rotation, ShapeSupport, Writer};
use crate::export::text::{XML_DECLARATION, fraction, xml_unsupported_reason};
use crate::model::{
    Alpha, Atlas, AtlasImage, Codec, Container, Description, Diagnostic, Engine, Format, ImageFormat, PageDescription,
    PixelFormat, diagnostic, round_for_printing, setting,
};
use crate::support::xml::escape;

/// What the format `cocos` writes and can express, and what its engine needs.
pub(super) const SPEC: FormatSpec = FormatSpec {
    suffix: ".plist",
    writer: Writer::PerPage {
        write,
        // The first file has the animations, and lists the files of all pages for them.
        first_names_others: true,
        needs_scale_mark: false,
    },
    project_file: None,
    check,
    rotation: Rotation::Clockwise,
    premultiplied_alpha: Premultiplied::TwiceByFile {
        image: "Cocos2d; call `Image::setPNGPremultipliedAlphaEnabled(false)` before loading, \
            and draw with `BlendFunc::ALPHA_PREMULTIPLIED`",
        gpu: Some("Cocos2d; draw with `BlendFunc::ALPHA_PREMULTIPLIED`"),
    },
    shapes: ShapeSupport { pieces: true, mesh: true, hit_area: false },
    metadata: &[Metadata::Pivot, Metadata::Animation],
    cannot_play_across_pages: None,
    loader: Some(&LOADER),
};

/// The formats and conventions that suit Cocos2d or Axmol.
pub(in crate::export) const ENGINE: EngineSpec = EngineSpec {
    engine: Engine::Cocos,
    label: "Cocos2d or Axmol",
    formats: &[Format::Cocos],
    conventions: &[],
    loader: Some(&LOADER),
    platforms: &[],
    wants_one_atlas: false,
    assets_folder: None,
    next_step: "load NAME.plist with `addSpriteFramesWithFile`",
    loading_code: &[
        r#"SpriteFrameCache::getInstance()->addSpriteFramesWithFile("{folder}{name}.plist");"#,
        r#"auto sprite = Sprite::createWithSpriteFrameName("{sprite}");"#,
    ],
};

/// What Cocos2d-x and Axmol need of the pages.
const LOADER: Loader = Loader {
    name: "Cocos2d",
    images: &[ImageFormat::PNG, ImageFormat::JPG, ImageFormat::WEBP],
    containers,
    allows_srgb: |_| false,
    needs,
    check: check_page_files,
};

/// The containers that Cocos2d's `Image` knows a codec in.
fn containers(codec: Codec) -> &'static [Container] {
    match codec {
        Codec::Bc1 | Codec::Bc3 => &[Container::Dds],
        Codec::Etc2 => &[Container::Ktx],
        _ => &[],
    }
}

fn needs(options: &Options) -> Vec<Need> {
    let mut needs = upright_gpu_files(options);
    if options.mipmaps > 0 && options.image_format[0].codec().is_some() {
        let reason = "Axmol swaps the sides of a GPU file with mipmaps";
        needs.push(Need::Required(Setting::POT_FOR_MIPMAPS));
        needs.push(Need::Required(Setting { key: "square", value: "true", reason }));
    } else if options.mipmaps > 0 {
        needs.push(Need::Preferred(Setting::POT_FOR_MIPMAPS));
    }
    needs
}

/// Refuses mip levels in a KTX, which Axmol takes for part of the first, and a premultiplied WebP.
fn check_page_files(options: &Options) -> Result<(), Diagnostic> {
    let file = options.image_format[0];
    if file.codec() == Some(Codec::Etc2) && options.mipmaps > 0 {
        return Err(no_mipmaps_in(file, "Cocos2d"));
    }
    if file == ImageFormat::WEBP && options.alpha == Alpha::Premultiply {
        let fix = format!("drop {}", setting("alpha=premultiply"));
        return Err(diagnostic!(UnsupportedByFormat, "Cocos2d always multiplies a WebP by its alpha; {fix}"));
    }
    Ok(())
}

/// Refuses the names that XML cannot hold.
fn check(checker: &mut FormatCheck) {
    checker.refuse_names("cocos", xml_unsupported_reason);
    checker.refuse_animation_names("cocos", xml_unsupported_reason);
}

/// The document type of a property list.
const DOCTYPE: &str =
    r#"<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">"#;

/// Writes the property list of one page.
/// That of the first page also has the animations, unless all are merely numbered.
fn write(out: &mut String, description: &Description, page: &PageDescription) -> fmt::Result {
    let Atlas { name, w, h, format, premultiplied, .. } = &page.atlas;
    let format = if *format == PixelFormat::Indexed8 { PixelFormat::Rgba8888 } else { *format };
    writeln!(out, "{XML_DECLARATION}{DOCTYPE}\n<plist version=\"1.0\">\n<dict>\n  <key>frames</key>\n  <dict>")?;
    for image in &page.images {
        write_frame(out, image)?;
    }
    writeln!(out, "  </dict>\n  <key>metadata</key>\n  <dict>\n    <key>format</key><integer>3</integer>")?;
    // Axmol would make a texture of this format, and then fill it with the blocks of a GPU file.
    if ImageFormat::split(name).is_none_or(|(_, file)| file.codec().is_none()) {
        writeln!(out, "    <key>pixelFormat</key><string>{format}</string>")?;
    }
    writeln!(out, "    <key>premultiplyAlpha</key><{premultiplied}/>")?;
    writeln!(out, "    <key>size</key><string>{{{w},{h}}}</string>")?;
    writeln!(out, "    <key>textureFileName</key><string>{}</string>", escape(name))?;
    out.push_str("  </dict>\n");
    let is_first_page = page.stem == description.pages[0].stem;
    if is_first_page && description.animations.iter().any(|animation| !animation.is_numbered) {
        write_animations(out, description)?;
    }
    out.write_str("</dict>\n</plist>\n")
}

/// Writes the keys that `AnimationCache` reads, in its format 2. It and the loader of frames ignore each other's keys.
fn write_animations(out: &mut String, description: &Description) -> fmt::Result {
    out.push_str("  <key>animations</key>\n  <dict>\n");
    for animation in &description.animations {
        let (rate, steps) = animation.steps();
        writeln!(out, "    <key>{}</key>\n    <dict>", escape(&animation.name))?;
        writeln!(out, "      <key>delayPerUnit</key><real>{}</real>", round_for_printing(1.0 / rate))?;
        out.push_str("      <key>loops</key><integer>1</integer>\n      <key>frames</key>\n      <array>\n");
        for (frame, units) in animation.frames.iter().zip(steps) {
            write!(out, "        <dict><key>spriteframe</key><string>{}</string>", escape(frame))?;
            writeln!(out, "<key>delayUnits</key><real>{units}</real><key>notification</key><dict/></dict>")?;
        }
        out.push_str("      </array>\n    </dict>\n");
    }
    out.push_str("  </dict>\n  <key>properties</key>\n  <dict>\n    <key>format</key><integer>2</integer>\n");
    out.push_str("    <key>spritesheets</key>\n    <array>\n");
    for page in &description.pages {
        writeln!(out, "      <string>{}.plist</string>", escape(&page.stem))?;
    }
    out.write_str("    </array>\n  </dict>\n")
}

/// Writes the entry of one sprite.
fn write_frame(out: &mut String, image: &AtlasImage) -> fmt::Result {
    let AtlasImage { name, x, y, src_w, src_h, crop_w: w, crop_h: h, .. } = image;
    writeln!(out, "    <key>{}</key>\n    <dict>\n      <key>aliases</key><array/>", escape(name))?;
    // Cocos counts y upwards.
    if let Some((x, y)) = image.pivot {
        write_pair(out, "anchor", fraction(x, *src_w), fraction(f64::from(*src_h) - y, *src_h))?;
    }
    let right = centre_shift(image.crop_x, image.trimmed_right());
    let up = centre_shift(image.trimmed_bottom(), image.crop_y);
    write_pair(out, "spriteOffset", right, up)?;
    write_pair(out, "spriteSize", w, h)?;
    write_pair(out, "spriteSourceSize", src_w, src_h)?;
    let on_page = image.upright();
    write_pair(out, "textureRect", format_args!("{{{x},{y}}}"), format_args!("{{{},{}}}", on_page.w, on_page.h))?;
    writeln!(out, "      <key>textureRotated</key><{}/>", image.rotation != 0)?;
    if let Some(mesh) = mesh_of(image) {
        write_numbers(out, "triangles", &mesh.triangles)?;
        write_numbers(out, "vertices", &mesh.vertices)?;
        write_numbers(out, "verticesUV", &mesh.vertices_uv)?;
    }
    out.write_str("    </dict>\n")
}

/// Writes a key whose value is a string of numbers with spaces between them.
fn write_numbers<T: fmt::Display, const N: usize>(out: &mut String, key: &str, rows: &[[T; N]]) -> fmt::Result {
    write!(out, "      <key>{key}</key><string>")?;
    write_flat(out, " ", rows)?;
    out.write_str("</string>\n")
}

/// Writes a key whose value is a string of the form `{a,b}`.
fn write_pair(out: &mut String, key: &str, a: impl fmt::Display, b: impl fmt::Display) -> fmt::Result {
    writeln!(out, "      <key>{key}</key><string>{{{a},{b}}}</string>")
}

/// The distance on one axis from the centre of the untrimmed sprite to that of its crop. It may hold half a pixel.
fn centre_shift(cut_before: u32, cut_after: u32) -> f64 {
    (f64::from(cut_before) - f64::from(cut_after)) / 2.0
}
