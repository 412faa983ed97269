// Stand-ins for the few members of MonoGame and MLEM that the generated class and the manual use.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using MLEM.Textures;

public enum Color { White }

public class SpriteBatch
{
    public void Draw(TextureRegion region, int position, Color colour) => Console.WriteLine(region);
}

namespace Microsoft.Xna.Framework.Content
{
    public class ContentManager { }
}

namespace MLEM.Textures
{
    public class TextureRegion
    {
        public string Name;
        public string Origin;

        public override string ToString() => $"{Name} on {Origin}";
    }
}

namespace MLEM.Data
{
    public class DataTextureAtlas
    {
        public IEnumerable<TextureRegion> Regions;
    }

    public static class DataTextureAtlasExtensions
    {
        // A region's name is the line before its `loc`.
        public static DataTextureAtlas LoadTextureAtlas(
            this Microsoft.Xna.Framework.Content.ContentManager content, string texturePath, string infoPath = null,
            bool pivotRelative = false)
        {
            if (!File.Exists(texturePath + ".png")) throw new FileNotFoundException(texturePath);
            var lines = File.ReadAllLines(infoPath);
            var names = lines.Where((line, at) => at + 1 < lines.Length && lines[at + 1].StartsWith("loc "));
            var origin = $"{texturePath} {pivotRelative}";
            return new DataTextureAtlas { Regions = names.Select(name => new TextureRegion { Name = name.Trim('"'), Origin = origin }) };
        }
    }
}
