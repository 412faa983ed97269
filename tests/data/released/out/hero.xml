<?xml version="1.0" encoding="UTF-8"?>
<TextureAtlas imagePath="hero.png" width="33" height="40">
  <SubTexture name="run_3.png" x="0" y="0" width="33" height="40" frameX="-4" frameY="-8" frameWidth="48" frameHeight="48" pivotX="24" pivotY="48"/>
</TextureAtlas>
