#version 330
// Derivative shading lights each pixel with no normals: the steps to its neighbours span the face.

uniform vec3 to_light = vec3(-0.48, 0.6, 0.64);  // in eye space
uniform vec3 diffuse = vec3(0.7, 0.35, 0.2), specular = vec3(0.5);
uniform float ambient = 0.1, shininess = 30.0;

in vec3 eye_position;
out vec4 color;

// Blinn-Phong, in linear light. The eye is at the origin.
vec3 light(vec3 p, vec3 n) {
    float facing = max(dot(n, to_light), 0.0);
    float highlight = pow(max(dot(n, normalize(to_light - normalize(p))), 0.0), shininess);
    return diffuse * (ambient + facing) + specular * highlight * sign(facing);
}

vec3 srgb(vec3 c) { return mix(12.92 * c, 1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, c)); }

void main() {
    vec3 n = normalize(cross(dFdx(eye_position), dFdy(eye_position)));
    color = vec4(srgb(light(eye_position, n)), 1.0);
}
