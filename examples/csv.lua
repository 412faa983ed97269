-- One row for each sprite: atlasmith pack assets-example --script examples/csv.lua
extension = "csv"

local COLUMNS = { "x", "y", "w", "h", "srcW", "srcH", "cropX", "cropY", "pivotX", "pivotY", "rotation" }

local function quoted(text)
  return '"' .. text:gsub('"', '""') .. '"'
end

function export(atlasImages, atlas)
  write("name,page,", table.concat(COLUMNS, ","), "\n")
  for _, image in ipairs(atlasImages) do
    write(quoted(image.name), ",", quoted(atlas.name))
    for _, column in ipairs(COLUMNS) do
      write(",", image[column])
    end
    write("\n")
  end
end
