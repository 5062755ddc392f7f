//! The language: what a shader works out, and how one that is wrong is refused.

use softshade::*;

use crate::support::*;

const PIXELS: usize = 37;

/// The bits of a `uint` at each `int x` from 0. A picture's four rows show its four bytes.
#[track_caller]
fn run(globals: &str, body: &str) -> Vec<u32> {
    let source = format!(
        "#version 330\n{globals}\nuint value(int x) {{ {body} }}\nout vec4 color;
        void main() {{ color = vec4(vec3((value(int(gl_FragCoord.x)) >> 8 * int(gl_FragCoord.y)) & 255u) / 255.0, 1); }}"
    );
    let shader = fragment_shader("test.frag", &source).unwrap_or_else(|error| panic!("{error}\n{source}"));
    let sheet = Object::new(rectangle([-99.0; 2], [99.0; 2], 0.0));
    let picture = render(&flat_view(
        [PIXELS as u32, 4],
        [sheet.with_material(Material { shader: Some(shader), ..Material::default() })],
    ));
    (0..PIXELS as u32).map(|x| u32::from_be_bytes([0, 1, 2, 3].map(|y| picture.pixel(x, y)[0]))).collect()
}

#[track_caller]
fn assert_gives(globals: &str, body: &str, expected: impl Fn(i32) -> i32) {
    let found = Vec::from_iter(run(globals, body).into_iter().map(u32::cast_signed));
    assert_eq!(found, Vec::from_iter((0..PIXELS as i32).map(expected)), "{body}");
}

/// GLSL, with its value at each pixel and a bound on what `f32` may make of that.
struct Float(String, Vec<[f64; 2]>);

fn random_float(dice: &mut fastrand::Rng, depth: u32) -> Float {
    type Function = fn(&[f64]) -> f64;
    const FUNCTIONS: &[(&str, Function)] = &[
        ("(A + B)", |x| x[0] + x[1]),
        ("(A - B * C)", |x| x[0] - x[1] * x[2]),
        ("(A * B)", |x| x[0] * x[1]),
        ("(A / (1.0 + abs(B)))", |x| x[0] / (1.0 + x[1].abs())),
        ("sin(A)", |x| x[0].sin()),
        ("cos(A)", |x| x[0].cos()),
        ("tanh(A)", |x| x[0].tanh()),
        ("atan(A, 0.1 + abs(B))", |x| x[0].atan2(0.1 + x[1].abs())),
        ("acos(0.9 * cos(A))", |x| (0.9 * x[0].cos()).acos()),
        ("exp(min(A, 3.0))", |x| x[0].min(3.0).exp()),
        ("log(0.5 + abs(A))", |x| (0.5 + x[0].abs()).ln()),
        ("pow(0.5 + abs(A), sin(B))", |x| (0.5 + x[0].abs()).powf(x[1].sin())),
        ("inversesqrt(1.0 + abs(A))", |x| 1.0 / (1.0 + x[0].abs()).sqrt()),
        ("max(A, B)", |x| x[0].max(x[1])),
        ("mix(A, B, C)", |x| x[0] + (x[1] - x[0]) * x[2]),
        ("floor(A)", |x| x[0].floor()),
        ("(A < 0.25 ? B : C)", |x| if x[0] < 0.25 { x[1] } else { x[2] }),
        ("length(vec3(A, B, C).zxy)", |x| x[0].hypot(x[1]).hypot(x[2])),
        ("(mat2(A, 2, B, 3) * vec2(C, 1)).x", |x| x[0] * x[2] + x[1]),
        ("smoothstep(-1.0, 2.0, A)", |x| {
            ((x[0] + 1.0) / 3.0).clamp(0.0, 1.0).powi(2) * (3.0 - 2.0 * ((x[0] + 1.0) / 3.0).clamp(0.0, 1.0))
        }),
    ];
    if depth == 0 {
        let (slope, offset) = (f64::from(dice.i32(-2..3)) / 16.0, f64::from(dice.i32(-40..40)) / 32.0);
        // A constant is folded, a uniform is worked out once, and the rest goes lane by lane.
        let text = if slope == 0.0 {
            format!("({offset:?} * {})", ["one", "1.0"][dice.usize(..2)])
        } else {
            format!("({slope:?} * x + {offset:?})")
        };
        return Float(text, (0..PIXELS).map(|x| [slope * x as f64 + offset, 0.0]).collect());
    }
    let (pattern, function) = FUNCTIONS[dice.usize(..FUNCTIONS.len())];
    let operands = [(); 3].map(|()| {
        let depth = dice.u32(depth.saturating_sub(2)..depth);
        random_float(dice, depth)
    });
    let at = |x: usize| {
        let value = function(&operands.each_ref().map(|operand| operand.1[x][0]));
        let corner = |signs: usize| {
            [0, 1, 2].map(|nth| operands[nth].1[x][0] + operands[nth].1[x][1] * [-1.0, 1.0][signs >> nth & 1])
        };
        let spread = (0..8).map(|signs| (function(&corner(signs)) - value).abs()).fold(0.0, f64::max);
        let largest = operands.iter().map(|operand| operand.1[x][0].abs()).fold(value.abs(), f64::max);
        [value, spread + 1e-6 * (1.0 + largest)]
    };
    let text =
        ["A", "B", "C"].iter().zip(&operands).fold(pattern.to_owned(), |text, (name, it)| text.replace(name, &it.0));
    Float(text, (0..PIXELS).map(at).collect())
}

#[test]
fn random_expressions_of_floats_are_those_of_a_scalar_evaluation() {
    let (mut dice, mut sharp) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..150 {
        let Float(text, expected) = random_float(&mut dice, 4);
        let found = run("uniform float one = 1.0;", &format!("return floatBitsToUint({text});"));
        for (bits, [value, bound]) in found.into_iter().zip(expected) {
            assert!(
                (f64::from(f32::from_bits(bits)) - value).abs() <= bound,
                "{text} gives {}, not {value}",
                f32::from_bits(bits)
            );
            sharp += usize::from(bound < 1e-3);
        }
    }
    assert!(sharp > 140 * PIXELS, "the bounds are too loose to tell");
}

#[derive(PartialEq)]
enum Exit {
    None,
    Break,
    Continue,
    Return,
}

type Evaluate<T> = Box<dyn Fn(&mut [i32; 4]) -> T>;

/// Of the array `v`.
fn random_int(dice: &mut fastrand::Rng, depth: u32) -> (String, Evaluate<i32>) {
    type Operator = fn(i32, i32) -> i32;
    const OPERATORS: &[(&str, Operator)] = &[
        ("(A + B)", i32::wrapping_add),
        ("(A - B)", i32::wrapping_sub),
        ("(A * B)", i32::wrapping_mul),
        ("(A ^ ~B)", |a, b| a ^ !b),
        ("(A / (B & 7 | 1))", |a, b| a / (b & 7 | 1)),
        ("((A & 1023) % (B & 7 | 1))", |a, b| (a & 1023) % (b & 7 | 1)),
        ("(A >> (B & 7))", |a, b| a >> (b & 7)),
        ("int(uint(A) << uint(B & 15))", |a, b| a << (b & 15)),
        ("min(A, B)", i32::min),
        ("int(uint(A) < uint(B))", |a, b| (a.cast_unsigned() < b.cast_unsigned()).into()),
    ];
    match (depth, dice.usize(..5), dice.i32(0..9)) {
        (0, 4, number) => (number.to_string(), Box::new(move |_| number)),
        (0, nth, _) => (format!("v[{nth}]"), Box::new(move |v| v[nth])),
        _ => {
            let ((pattern, operator), [a, b]) =
                (OPERATORS[dice.usize(..OPERATORS.len())], [(); 2].map(|()| random_int(dice, depth - 1)));
            (pattern.replace('A', &a.0).replace('B', &b.0), Box::new(move |v| operator(a.1(v), b.1(v))))
        }
    }
}

fn random_block(dice: &mut fastrand::Rng, depth: u32, is_in_loop: bool) -> (String, Evaluate<Exit>) {
    let mut statement = || -> (String, Evaluate<Exit>) {
        let ((a, of_a), (b, of_b)) = (random_int(dice, 1), random_int(dice, 2));
        match dice.u32(..if depth == 0 { 3 } else { 7 }) {
            0 | 1 => {
                let assign = move |v: &mut [i32; 4]| v[of_a(v) as usize & 3] = of_b(v);
                (format!("v[{a} & 3] = {b};"), Box::new(move |v| (assign(v), Exit::None).1))
            }
            2 => {
                let kind = dice.usize(..if is_in_loop { 3 } else { 1 });
                let exit = move || [Exit::Return, Exit::Break, Exit::Continue].into_iter().nth(kind).unwrap();
                let text = format!("if (({b} & 3) == 1) {};", ["return", "break", "continue"][kind]);
                (text, Box::new(move |v| if of_b(v) & 3 == 1 { exit() } else { Exit::None }))
            }
            3 | 4 => {
                let [yes, no] = [(); 2].map(|()| random_block(dice, depth - 1, is_in_loop));
                let text = format!("if ({a} < {b}) {} else {}", yes.0, no.0);
                (text, Box::new(move |v| if of_a(v) < of_b(v) { yes.1(v) } else { no.1(v) }))
            }
            _ => {
                let (body, run_body) = random_block(dice, depth - 1, true);
                let rounds = move |v: &mut [i32; 4]| {
                    let exit =
                        (0..of_a(v) & 3).map(|_| run_body(v)).find(|exit| matches!(exit, Exit::Break | Exit::Return));
                    exit.filter(|exit| *exit == Exit::Return).unwrap_or(Exit::None)
                };
                (format!("for (int i = {a} & 3; i > 0; i--) {body}"), Box::new(rounds))
            }
        }
    };
    let (texts, statements): (Vec<_>, Vec<_>) = (0..3).map(|_| statement()).unzip();
    let run_all = move |v: &mut [i32; 4]| {
        statements.iter().map(|it| it(v)).find(|exit| *exit != Exit::None).unwrap_or(Exit::None)
    };
    (format!("{{ {} }}", texts.join("\n")), Box::new(run_all))
}

#[test]
fn random_programs_that_diverge_are_those_of_a_scalar_evaluation() {
    let mut dice = fastrand::Rng::with_seed(2);
    for _ in 0..150 {
        let (body, evaluate) = random_block(&mut dice, 3, false);
        let main =
            "int v[4] = int[](x, 7 * x - 50, x * x, 3); work(v); return uint(v[0] + 3 * v[1] + 5 * v[2] + 7 * v[3]);";
        assert_gives(&format!("void work(inout int v[4]) {body}"), main, |x| {
            let mut v = [x, 7 * x - 50, x * x, 3];
            evaluate(&mut v);
            v.iter().zip([1, 3, 5, 7]).fold(0_i32, |sum, (part, weight)| sum.wrapping_add(part.wrapping_mul(weight)))
        });
    }
}

#[test]
fn the_language_has_macros_structs_overloads_and_switches() {
    let globals =
        "#define TWICE(a) ((a) + (a))\n#if __VERSION__ >= 330 && !defined(NOTHING)\nconst int BASE = 100;\n#endif
        struct Pair { int first; ivec2 rest[2]; };
        int sum(Pair p) { return p.first + p.rest[0].x + p.rest[1].y; }
        int sum(int a, out int twice) { twice = TWICE(a); return a; }";
    let body =
        "Pair p = Pair(x, ivec2[](ivec2(1, 2), ivec2(3, 4))); p.rest[x & 1].yx += 10; return uint(BASE + sum(p));";
    assert_gives(globals, body, |x| 115 + x);
    assert_gives(globals, "int t; int a = sum(x, t); return uint(a * t);", |x| 2 * x * x);
    let switch = "int r = 0; switch (x % 5) { case 0: r += 1; case 1: r += 10; break; case 3: return 7u; default: r = -1; } return uint(r);";
    assert_gives("", switch, |x| [11, 10, -1, 7, -1][x as usize % 5]);
    assert_gives("", "int n = 0; do n++; while (n * n < x); return uint(n);", |x| (1..).find(|n| n * n >= x).unwrap());
    assert_gives(
        "",
        "int n = 0; bool b = x > 9 && ++n > 0 || n-- < 0; return uint(n + 5);",
        |x| if x > 9 { 6 } else { 4 },
    );
    let inverse = "mat3 m = mat3(2, 0, 1, x, 1, 0, 0, 3, 1); return uint(round((inverse(m) * m * vec3(1, x, 2)).y));";
    assert_gives("", inverse, |x| x);
}

#[test]
fn an_index_out_of_range_and_a_division_by_zero_are_harmless() {
    let body = "int a[8]; for (int i = 0; i < 8; i++) a[i] = i; a[x * 1000 - 9000] = 0; return uint(a[x * 77 - 900] >= 0) + uint(0 * (5 / (x - 3)));";
    assert_gives("", body, |_| 1);
}

#[test]
fn derivatives_are_differences_within_a_quad_even_through_a_loop() {
    let body = "float f = 0.0; for (int i = 0; i < x; i++) f += float(i); return uint(dFdx(f) + 100.0 * dFdy(gl_FragCoord.y));";
    assert_gives("", body, |x| 100 + (x & !1));
}

#[test]
fn an_error_gives_the_line_and_column_and_shows_the_line() {
    let refusal = |source: &str| fragment_shader("bad.frag", source).unwrap_err().to_string();
    assert_mentions(
        &refusal("out vec4 color;\nvoid main() {\n  color = vec4(colr);\n}"),
        &["bad.frag:3:16", "`colr`", "  color = vec4(colr);\n"],
    );
    assert_mentions(&refusal("void main() {\n  float a = 1.0\n  a = 2.0;\n}"), &["bad.frag:3:3", "`;`"]);
    for (source, named) in [
        ("void main() { vec3 a = vec2(1); }", "vec2"),
        ("float f(float a) { return f(a); } void main() { f(1.0); }", "itself"),
        ("uniform samplerCube sky; void main() {}", "samplerCube"),
        ("void main() { gl_FragDepth = 0.5; }", "gl_FragDepth"),
        ("#include \"noise.glsl\"\nvoid main() {}", "include"),
        ("float a;", "main"),
    ] {
        assert_mentions(&refusal(source), &[named]);
    }
}

#[test]
fn a_program_that_is_too_large_or_never_ends_is_refused() {
    let macros = String::from_iter((1..40).map(|nth| format!("#define M{nth} M{0} + M{0}\n", nth - 1)));
    let calls =
        String::from_iter((1..40).map(|nth| format!("float f{nth}(float a) {{ return f{0}(f{0}(a)); }}\n", nth - 1)));
    for source in [
        format!("#define M0 1\n{macros}void main() {{ int a = M39; }}"),
        format!(
            "float f0(float a) {{ return sin(a); }}\n{calls}void main() {{ gl_FragColor.r = f39(gl_FragCoord.x); }}"
        ),
        "void main() { float a[100000000]; }".into(),
        format!("void main() {}{}", "{".repeat(20_000), "}".repeat(20_000)),
    ] {
        assert_mentions(&fragment_shader("big.frag", &source).unwrap_err().to_string(), &["big.frag", "too"]);
    }
    let endless =
        "void main() {\nfloat a = gl_FragCoord.x;\nwhile (a > 0.0) a += 1.0;\ngl_FragColor = vec4(vec3(a), 1); }";
    let scene = Folder::new().with("endless.frag", endless).load("endless.frag").scene;
    assert_mentions(&Renderer::new().render(&scene).unwrap_err().to_string(), &["endless.frag:3", "does not end"]);
}
