#version 330
// Gouraud shading lights each vertex.

uniform mat4 model, view, projection;
uniform mat3 normal_matrix;
uniform vec3 to_light = vec3(-0.48, 0.6, 0.64);  // in eye space
uniform vec3 diffuse = vec3(0.7, 0.35, 0.2), specular = vec3(0.5);
uniform float ambient = 0.1, shininess = 30.0;

in vec3 position, normal;
out vec3 lit;

// Blinn-Phong, in linear light. The eye is at the origin.
vec3 light(vec3 p, vec3 n) {
    float facing = max(dot(n, to_light), 0.0);
    float highlight = pow(max(dot(n, normalize(to_light - normalize(p))), 0.0), shininess);
    return diffuse * (ambient + facing) + specular * highlight * sign(facing);
}

void main() {
    vec4 p = view * model * vec4(position, 1.0);
    lit = light(p.xyz, normalize(normal_matrix * normal));
    gl_Position = projection * p;
}
