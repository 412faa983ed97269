/* Draws sprites with the documented functions. The arguments are a width and a height, and then a name, x and y for each
   sprite. It prints the pixels as RGBA. */

#include <SDL.h>
#include <SDL_image.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "atlas.h"
#include "documented.h"

int main(int count, char **words) {
    SDL_Surface *board = SDL_CreateRGBSurfaceWithFormat(0, atoi(words[1]), atoi(words[2]), 32, SDL_PIXELFORMAT_RGBA32);
    SDL_Renderer *renderer = SDL_CreateSoftwareRenderer(board);
    SDL_Texture *textures[ATLAS_NUM_PAGES];
    load_pages(renderer, atlas_pages, ATLAS_NUM_PAGES, textures);
    for (int at = 0; at < ATLAS_NUM_PAGES; at++) {
        /* The software renderer rounds when it blends. */
        SDL_SetTextureBlendMode(textures[at], SDL_BLENDMODE_NONE);
    }
    for (int word = 3; word + 2 < count; word += 3) {
        for (int at = 0; at < ATLAS_NUM_SPRITES; at++) {
            const AtlasmithSprite *sprite = &atlas_sprites[at];
            if (strcmp(sprite->name, words[word]) == 0) {
                draw_sprite(renderer, textures, sprite, strtof(words[word + 1], NULL), strtof(words[word + 2], NULL));
            }
        }
    }
    SDL_RenderPresent(renderer);
    return fwrite(board->pixels, (size_t)board->pitch, (size_t)board->h, stdout) == (size_t)board->h ? 0 : 1;
}
