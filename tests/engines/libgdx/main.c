/* Makes the OpenGL ES calls by which libGDX loads a page, and draws rectangles of it. The arguments are the width and the
   height of a board. The input has this for each board, and the output has its pixels as RGBA:

     FILE MIN_FILTER MAG_FILTER QUADS
     LEFT TOP RIGHT BOTTOM U V U2 V2      for each quad, in pixels of the board and in fractions of the page */

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>
#include <SDL_image.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The header of a KTX file of version 1. */
typedef struct {
    char identifier[12];
    Uint32 byte_order, type, type_size, format, internal_format, base_format;
    Uint32 width, height, depth, layers, faces, levels, metadata_bytes;
} Header;

static void require(int is_true, const char *what) {
    if (!is_true) {
        fprintf(stderr, "failed: %s\n", what);
        exit(1);
    }
}

static void start_gl(int width, int height) {
    const EGLint wanted[] = { EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT,
                              EGL_BUFFER_SIZE, 32, EGL_ALPHA_SIZE, 8, EGL_NONE };
    const EGLint size[] = { EGL_WIDTH, width, EGL_HEIGHT, height, EGL_NONE };
    const EGLint version[] = { EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE };
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    EGLConfig config;
    EGLint count;
    require(eglInitialize(display, NULL, NULL) && eglChooseConfig(display, wanted, &config, 1, &count) && count, "EGL");
    EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, version);
    require(eglMakeCurrent(display, surface, surface, context), "a context");
}

static void add_shader(GLuint program, GLenum kind, const char *source) {
    GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

/* The board's top row is the first that glReadPixels gives. */
static void use_shaders(int width, int height) {
    GLuint program = glCreateProgram();
    add_shader(program, GL_VERTEX_SHADER,
               "attribute vec4 corner; uniform vec2 size; varying vec2 uv;"
               "void main() { uv = corner.zw; gl_Position = vec4(corner.xy / size * 2.0 - 1.0, 0.0, 1.0); }");
    add_shader(program, GL_FRAGMENT_SHADER,
               "precision highp float; uniform sampler2D page; varying vec2 uv;"
               "void main() { gl_FragColor = texture2D(page, uv); }");
    glBindAttribLocation(program, 0, "corner");
    glLinkProgram(program);
    glUseProgram(program);
    glUniform2f(glGetUniformLocation(program, "size"), (float)width, (float)height);
    glEnableVertexAttribArray(0);
}

/* libGDX hands each level to OpenGL with the header's formats. It reads no metadata, and sets no last level. */
static void upload_ktx(const char *path) {
    char *file = SDL_LoadFile(path, NULL);
    const Header *header = (const Header *)file;
    require(file && memcmp(header->identifier, "\xabKTX 11", 7) == 0, path);
    const char *next = file + sizeof(Header) + header->metadata_bytes;
    for (Uint32 level = 0; level < header->levels; level++) {
        int width = SDL_max(1, header->width >> level);
        int height = SDL_max(1, header->height >> level);
        Uint32 length = *(const Uint32 *)next;
        if (header->type == 0) {
            glCompressedTexImage2D(GL_TEXTURE_2D, level, header->internal_format, width, height, 0, length, next + 4);
        } else {
            glTexImage2D(GL_TEXTURE_2D, level, header->internal_format, width, height, 0, header->format, header->type, next + 4);
        }
        next += 4 + (length + 3) / 4 * 4;
    }
    SDL_free(file);
}

static void upload_image(const char *path) {
    SDL_Surface *loaded = IMG_Load(path);
    require(loaded != NULL, path);
    SDL_Surface *image = SDL_ConvertSurfaceFormat(loaded, SDL_PIXELFORMAT_RGBA32, 0);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, image->w, image->h, 0, GL_RGBA, GL_UNSIGNED_BYTE, image->pixels);
}

static void load_page(const char *path, int min_filter, int mag_filter) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    if (strcmp(strrchr(path, '.'), ".ktx") == 0) {
        upload_ktx(path);
    } else {
        upload_image(path);
    }
    /* libGDX asks for this even if the file has its levels, and looks for no error. */
    if (min_filter != GL_NEAREST && min_filter != GL_LINEAR) glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, min_filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, mag_filter);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

static void draw_next_quad(void) {
    float left, top, right, bottom, u, v, u2, v2;
    require(scanf("%f %f %f %f %f %f %f %f", &left, &top, &right, &bottom, &u, &v, &u2, &v2) == 8, "a quad");
    const float corners[] = { left, top, u, v, right, top, u2, v, left, bottom, u, v2, right, bottom, u2, v2 };
    glVertexAttribPointer(0, 4, GL_FLOAT, GL_FALSE, 0, corners);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

int main(int count, char **words) {
    require(count == 3, "a width and a height");
    int width = atoi(words[1]);
    int height = atoi(words[2]);
    void *pixels = calloc(width * height, 4);
    start_gl(width, height);
    use_shaders(width, height);
    char path[256];
    int min_filter, mag_filter, quads;
    while (scanf("%255s %d %d %d", path, &min_filter, &mag_filter, &quads) == 4) {
        load_page(path, min_filter, mag_filter);
        glClear(GL_COLOR_BUFFER_BIT);
        while (quads-- > 0) draw_next_quad();
        glReadPixels(0, 0, width, height, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        fwrite(pixels, 4, width * height, stdout);
    }
    return 0;
}
