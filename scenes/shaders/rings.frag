// As on Shadertoy: rings that spread from the middle.

void mainImage(out vec4 color, in vec2 pixel) {
    float radius = length(pixel - 0.5 * iResolution.xy) / iResolution.y;
    color = vec4(0.5 + 0.5 * cos(40.0 * radius - 6.2831853 * iTime + vec3(0, 2, 4)), 1.0);
}
