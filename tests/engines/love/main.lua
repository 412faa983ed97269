-- Draws the board that a test describes in board.lua with the function in draw.lua, and saves the raw pixels.

function love.errorhandler(message)
  io.stderr:write(debug.traceback(message), "\n")
  os.exit(1)
end

function love.load()
  local board = love.filesystem.load("board.lua")()
  local draw = love.filesystem.load("draw.lua")()
  local atlas = love.filesystem.load(board.file)()
  local pages = {}
  for at, page in ipairs(atlas.pages) do
    pages[at] = love.graphics.newImage(page.image)
    pages[at]:setFilter(atlas.filter)
  end
  local canvas = love.graphics.newCanvas(board.width, board.height)
  -- Blending would round.
  love.graphics.setBlendMode("replace", "premultiplied")
  canvas:renderTo(function()
    for _, item in ipairs(board.items) do
      local sprite = atlas.sprites[item.name]
      draw(sprite, pages[sprite.page], item.x, item.y)
    end
  end)
  local file = assert(io.open(love.filesystem.getSource() .. "/drawn.rgba", "wb"))
  file:write(canvas:newImageData():getString())
  file:close()
  love.event.quit()
end
