<?xml version="1.0" encoding="UTF-8"?>
<TextureAtlas imagePath="hero-3.png" width="32" height="39">
  <SubTexture name="run_1.png" x="0" y="0" width="32" height="39" frameX="-5" frameY="-9" frameWidth="48" frameHeight="48" pivotX="24" pivotY="48"/>
</TextureAtlas>
