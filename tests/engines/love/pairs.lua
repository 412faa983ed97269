-- Draws each board of boards.lua from the atlas that load.lua loads. Beside each atlas it saves the raw pixels, and the
-- error that LÖVE has thrown, if any.

function love.errorhandler(message)
  io.stderr:write(debug.traceback(message), "\n")
  os.exit(1)
end

local function save(name, bytes)
  local file = assert(io.open(love.filesystem.getSource() .. "/" .. name, "wb"))
  file:write(bytes)
  file:close()
end

local function draw(board)
  local atlas, pages = love.filesystem.load("load.lua")(board.folder)
  local canvas = love.graphics.newCanvas(board.width, board.height)
  canvas:renderTo(function()
    for _, item in ipairs(board.items) do
      local sprite = atlas.sprites[item.name]
      local page = pages[sprite.page]
      local quad = love.graphics.newQuad(sprite.x, sprite.y, sprite.w, sprite.h, page)
      love.graphics.draw(page, quad, item.x, item.y, 0, item.zoom, item.zoom, sprite.ox, sprite.oy)
    end
  end)
  save(board.folder .. "drawn.rgba", canvas:newImageData():getString())
end

function love.load()
  for _, board in ipairs(love.filesystem.load("boards.lua")()) do
    local _, message = pcall(draw, board)
    save(board.folder .. "error.txt", message or "")
  end
  love.event.quit()
end
