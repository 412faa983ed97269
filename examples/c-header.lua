-- A C header for raylib or SDL: atlasmith pack assets-example --script examples/c-header.lua
extension = "h"

local TYPES = [[
#pragma once

#ifndef ATLAS_TYPES
#define ATLAS_TYPES
typedef struct { const char *name; int x, y, w, h, rotation; double origin_x, origin_y; } AtlasSprite;
typedef struct { const char *name; double fps; int loops, count; const char *const *frames; } AtlasAnimation;
#endif
]]

-- `?` is escaped too, since two of them can start a trigraph.
local function literal(text)
  return '"' .. text:gsub('[%c"\\?]', function(c) return ("\\%03o"):format(c:byte()) end) .. '"'
end

local function write_animations(prefix, atlas)
  local rows = {}
  for name, frames in pairs(atlas.animations) do
    local list, settings = ("%s_frames_%d"):format(prefix, #rows + 1), atlas.animationSettings[name]
    write("\nstatic const char *const ", list, "[] = {\n")
    for _, frame in ipairs(frames) do
      write("    ", literal(frame), ",\n")
    end
    write("};\n")
    local loops = settings.loop and 1 or 0
    rows[#rows + 1] = ("    { %s, %s, %d, %d, %s },\n"):format(literal(name), settings.fps, loops, #frames, list)
  end
  if #rows > 0 then
    write("\nstatic const AtlasAnimation ", prefix, "_animations[] = {\n", table.concat(rows), "};\n")
  end
end

function export(atlasImages, atlas)
  local prefix = atlas.name:gsub("%.png$", ""):gsub("%W", "_"):gsub("^%d", "atlas_%0")
  write(TYPES, "\nstatic const char ", prefix, "_image[] = ", literal(atlas.name), ";\n")
  write("\nstatic const AtlasSprite ", prefix, "_sprites[] = {\n")
  for _, image in ipairs(atlasImages) do
    local place = table.concat({ image.x, image.y, image.w, image.h, image.rotation }, ", ")
    local x, y = image.pivotX - image.cropX, image.pivotY - image.cropY
    write(("    { %s, %s, %s, %s },\n"):format(literal(image.name), place, x, y))
  end
  write("};\n")
  write_animations(prefix, atlas)
end
