"""Users' own GLSL, for `renderer._renderer._program_cache`."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import softshade as ss
from softshade._native import Shader

FileName = str | os.PathLike[str]


class ShaderProgram:
    """A vertex and a fragment shader's files. `defines` are replaced by their values."""

    def __init__(
        self,
        vertex_shader: FileName,
        fragment_shader: FileName,
        geometry_shader: FileName | None = None,
        defines: Mapping[str, Any] | None = None,
    ) -> None:
        if geometry_shader is not None:
            raise NotImplementedError("softshade.pyrender has no geometry shaders")
        self.vertex_shader, self.fragment_shader, self.geometry_shader = vertex_shader, fragment_shader, None
        self.defines = dict(defines or {})

    def delete(self) -> None:
        """Its files are read again if it is used again."""
        vars(self).pop("_shaders", None)

    @cached_property
    def _shaders(self) -> tuple[Shader, Shader]:
        return self._compile(self.vertex_shader, True), self._compile(self.fragment_shader, False)

    def _compile(self, path: FileName, is_vertex: bool) -> Shader:
        source = Path(path).read_text("utf-8-sig", "replace")
        source = re.sub(r"#\s*if(n?)def\s+(\w+)", self._condition, source)
        # Each instance is an object, whose M has its pose. The projection is softshade's, which gives the same pixels.
        source = re.sub(r"(layout\s*\([^)]*\)\s*)?\bin\s+mat4\s+inst_m\b", "const mat4 inst_m = mat4(1)", source)
        names = {**self.defines, "P": "projection", "projection": "projection_"}
        source = re.sub(r"\b[A-Za-z_]\w*", lambda word: str(names.get(word[0], word[0])), source)
        return Shader.compile(source, is_vertex, os.fspath(path))

    def _condition(self, match: re.Match[str]) -> str:
        return f"#if {int(not match[1])}" if match[2] in self.defines else match[0]

    def _material(self, offered: Mapping[str, Any], blends: bool) -> ss.Material:
        vertex, fragment = self._shaders
        uniforms = {name: offered[name] for name in {*vertex.uniforms(), *fragment.uniforms()} & offered.keys()}
        transparency = "blend" if blends else "opaque"
        return ss.Material(shader=fragment, vertex_shader=vertex, uniforms=uniforms, transparency=transparency)


class ShaderProgramCache:
    """The programs of a folder, whose files have pyrender's names, such as mesh.vert and mesh.frag.

    With no folder it has none, and softshade's own shading draws.
    """

    def __init__(self, shader_dir: FileName | None = None) -> None:
        self.shader_dir = shader_dir
        self._programs: dict[tuple[Any, ...], ShaderProgram] = {}

    def get_program(
        self,
        vertex_shader: str,
        fragment_shader: str,
        geometry_shader: str | None = None,
        defines: Mapping[str, Any] | None = None,
    ) -> ShaderProgram | None:
        if self.shader_dir is None:
            return None
        key = vertex_shader, fragment_shader, geometry_shader, *sorted((defines or {}).items())
        if key not in self._programs:
            vertex, fragment = (Path(self.shader_dir, name) for name in (vertex_shader, fragment_shader))
            self._programs[key] = ShaderProgram(vertex, fragment, geometry_shader, defines)
        return self._programs[key]

    def clear(self) -> None:
        self._programs = {}
