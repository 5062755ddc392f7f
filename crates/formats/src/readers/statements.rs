//! The lines of OBJ, MTL and other text files.

use std::borrow::Cow;

/// One line, joined with those that a backslash continues it on.
pub(super) struct Statement<'a> {
    /// Of its first line, from 1.
    pub line: usize,
    pub text: Cow<'a, str>,
}

impl Statement<'_> {
    /// The first word, and the rest with any comment still on it: names may contain `#`.
    pub fn split(&self) -> (&str, &str) {
        let end = self.text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(self.text.len());
        (&self.text[..end], self.text[end..].trim_ascii_start())
    }
}

/// Skips blank lines and comment lines. A line ends with LF, CR or both.
#[derive(Clone)]
pub(super) struct Statements<'a> {
    rest: &'a str,
    pub lines_read: usize,
}

impl<'a> Statements<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, lines_read: 0 }
    }

    fn next_line(&mut self) -> Option<&'a str> {
        if self.rest.is_empty() {
            return None;
        }
        let (line, ending) =
            self.rest.split_at(memchr::memchr2(b'\n', b'\r', self.rest.as_bytes()).unwrap_or(self.rest.len()));
        self.rest = ending.strip_prefix("\r\n").or(ending.get(1..)).unwrap_or_default();
        self.lines_read += 1;
        // Files that were joined keep their byte order marks, and old ones end in NUL or Ctrl-Z.
        Some(line.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\0' | '\x1a')))
    }
}

/// Every line as it is, blank or not, without the white space around it.
pub(super) fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut statements = Statements::new(text);
    std::iter::from_fn(move || statements.next_line())
}

impl<'a> Iterator for Statements<'a> {
    type Item = Statement<'a>;

    fn next(&mut self) -> Option<Statement<'a>> {
        let mut text = Cow::Borrowed("");
        while text.is_empty() || text.starts_with('#') {
            text = self.next_line()?.into();
        }
        let line = self.lines_read;
        let mut continues = text.ends_with('\\') && !text.contains('#');
        while continues {
            let more = self.next_line().unwrap_or_default();
            continues = more.ends_with('\\') && !more.contains('#');
            text.to_mut().pop();
            text.to_mut().extend([" ", more]);
        }
        Some(Statement { line, text })
    }
}

/// Data without its trailing comment. The `#` of Windows' `-1.#IND00` starts none.
pub(super) fn without_comment(data: &str) -> &str {
    let mut hashes = memchr::memchr_iter(b'#', data.as_bytes());
    hashes.find(|&at| !data[..at].ends_with("1.")).map_or(data, |at| data[..at].trim_ascii_end())
}

/// A number, or NaN however a C library spells that.
pub(super) fn number(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| {
        let unsigned = word.trim_start_matches(['+', '-']).to_ascii_lowercase();
        (unsigned.starts_with("1.#") || unsigned.starts_with("nan")).then_some(f64::NAN)
    })
}

/// Says why a word is no number.
pub(super) fn not_a_number(word: &str) -> String {
    let has_decimal_comma = !word.ends_with(',') && word.replacen(',', ".", 1).parse::<f64>().is_ok();
    let hint = if has_decimal_comma { "; it has a decimal comma, so export the file again with points" } else { "" };
    format!("{} is not a number{hint}", crate::text::excerpt(word))
}
