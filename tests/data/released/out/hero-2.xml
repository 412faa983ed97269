<?xml version="1.0" encoding="UTF-8"?>
<TextureAtlas imagePath="hero-2.png" width="33" height="38">
  <SubTexture name="run_2.png" x="0" y="0" width="33" height="38" frameX="-4" frameY="-10" frameWidth="48" frameHeight="48" pivotX="24" pivotY="48"/>
</TextureAtlas>
