<?xml version="1.0" encoding="UTF-8"?>
<TextureAtlas imagePath="page.png">
  <!-- The block, turned clockwise. -->
  <SubTexture name="bl&#111;ck" x="8" y="1" width="3" height="5" rotated="true"
              frameX="-2" frameY="-1" frameWidth="12" frameHeight="9" pivotX="6" pivotY="9"/>
</TextureAtlas>
