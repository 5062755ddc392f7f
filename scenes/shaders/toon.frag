#version 330
// Light in a few bands, and ink where the surface turns away.

uniform float bands = 3.0;
uniform vec3 tint = vec3(1.0, 0.6, 0.2);

in vec3 eye_position, eye_normal;
out vec4 color;

void main() {
    vec3 n = normalize(eye_normal);
    float light = ceil(bands * max(dot(n, vec3(-0.48, 0.6, 0.64)), 0.0)) / bands;
    float facing = abs(dot(n, normalize(eye_position)));
    float ink = smoothstep(0.3, 0.3 + fwidth(facing), facing);
    color = vec4(tint * mix(0.3, 1.0, light) * ink, 1.0);
}
