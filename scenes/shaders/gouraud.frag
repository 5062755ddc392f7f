#version 330
// Gouraud shading: a pixel gets a blend of the corners' colours.

in vec3 lit;
out vec4 color;

vec3 srgb(vec3 c) { return mix(12.92 * c, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, c)); }

void main() {
    color = vec4(srgb(lit), 1.0);
}
