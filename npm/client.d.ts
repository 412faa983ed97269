declare module "virtual:atlasmith/*" {
  /** The URL of the atlas's data file: that of its first page, at scale 1 if there is one. */
  const url: string;
  export default url;
  /** The URL of each file of the atlas, by its name without the hash, such as `hero@2x.pixi.json`. */
  export const files: Record<string, string>;
  /** The URL of the folder that they are in, which Phaser asks for. */
  export const folder: string;
  /** The name of each sprite, such as `Sprites.HeroRun1`. The plugin's option `types` makes a wrong key an error. */
  export const Sprites: Readonly<Record<string, string>>;
  /** The name of each animation, such as `Animations.HeroRun`. */
  export const Animations: Readonly<Record<string, string>>;
  export type SpriteName = string;
  export type AnimationName = string;
}
