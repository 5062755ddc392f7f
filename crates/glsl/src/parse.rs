//! From text to a syntax tree, by glsl-lang, which has no limits of its own.

use foldhash::HashMap;
use glsl_lang::ast::TranslationUnit;
use glsl_lang::parse::{DefaultParse, ParseOptions};

use crate::compiler::{Fault, Outcome};

const MOST_BYTES: usize = 1 << 18;
const MOST_TOKENS: f64 = 500_000.0;

pub fn parse(source: &str) -> Outcome<TranslationUnit> {
    if source.len() > MOST_BYTES {
        return Err(Fault::at(0, format_args!("is too large: a shader may have {MOST_BYTES} bytes")));
    }
    if Macros::of(source).would_expand_past(MOST_TOKENS) {
        return Err(Fault::at(0, format_args!("is too large: its macros may give {MOST_TOKENS} tokens")));
    }
    let options = ParseOptions { default_version: 330, ..ParseOptions::default() };
    TranslationUnit::parse_with_options(source, &options).map(|(unit, ..)| unit).map_err(|error| {
        let message = error.inner().to_string();
        // The parser lists all that could follow, in no order.
        let (found, expected) = message.split_once(", expected").unwrap_or((&message, ""));
        let hint = if expected.contains(';') { "; is a `;` or a bracket missing before it?" } else { "" };
        Fault::at(error.pos().start().into(), format_args!("{found}{hint}"))
    })
}

/// An estimate from above of what the preprocessor would make. Ten short lines can ask it for a billion tokens.
struct Macros<'a> {
    /// Each name's definitions, as the tokens that follow it.
    definitions: HashMap<&'a str, Vec<Vec<&'a str>>>,
    /// How many tokens each gives, and how often it repeats its arguments.
    known: HashMap<&'a str, [f64; 2]>,
    text: Vec<&'a str>,
}

impl<'a> Macros<'a> {
    fn of(source: &'a str) -> Self {
        let mut macros = Self { definitions: HashMap::default(), known: HashMap::default(), text: Vec::new() };
        let mut tokens = Vec::new();
        for line in source.lines() {
            let code = line.split("//").next().unwrap_or_default();
            let words = code.split_inclusive(|letter: char| !letter.is_alphanumeric() && letter != '_');
            let parted = words.flat_map(|word| {
                <[_; 2]>::from(
                    word.split_at(word.trim_end_matches(|it: char| !it.is_alphanumeric() && it != '_').len()),
                )
            });
            tokens.extend(parted.filter(|token| !token.trim().is_empty() && *token != "\\"));
            if !line.ends_with('\\') {
                match &tokens[..] {
                    ["#", "define", name, rest @ ..] => macros.definitions.entry(name).or_default().push(rest.into()),
                    _ => macros.text.extend(&tokens),
                }
                tokens.clear();
            }
        }
        macros
    }

    fn would_expand_past(mut self, most: f64) -> bool {
        let text = std::mem::take(&mut self.text);
        self.measure(&text, &[])[0] > most
    }

    /// How many tokens these give, and how often the most frequent of some parameters is among those.
    fn measure(&mut self, tokens: &[&'a str], parameters: &[&str]) -> [f64; 2] {
        let (mut size, mut uses, mut repeats, mut of_next) = (0.0, HashMap::default(), vec![1.0], 1.0);
        for &token in tokens {
            let times = repeats[repeats.len() - 1];
            match token {
                "(" => repeats.push(times * of_next),
                ")" if repeats.len() > 1 => _ = repeats.pop(),
                _ if parameters.contains(&token) => *uses.entry(token).or_insert(0.0) += times,
                _ => {}
            }
            let [own, repeated] = self.of_name(token);
            (size, of_next) = (size + times * own, repeated);
        }
        [size, uses.into_values().fold(1.0, f64::max)]
    }

    fn of_name(&mut self, name: &'a str) -> [f64; 2] {
        // One that is being measured stands for itself, as in the preprocessor.
        for tokens in self.definitions.remove(name).unwrap_or_default() {
            let end = tokens.iter().position(|&token| token == ")").filter(|_| tokens[0] == "(").unwrap_or(0);
            let parameters = Vec::from_iter(tokens[..end].iter().copied().filter(|&token| token != ",").take(64));
            let ([size, _], [_, repeats]) = (self.measure(&tokens, &[]), self.measure(&tokens[end..], &parameters));
            let most = self.known.entry(name).or_insert([1.0; 2]);
            *most = [most[0].max(size), most[1].max(repeats)];
        }
        self.known.get(name).copied().unwrap_or([1.0; 2])
    }
}
