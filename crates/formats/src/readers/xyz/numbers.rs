//! Numbers as people and spreadsheets spell them.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::readers::statements::{number, without_comment};
use crate::text::excerpt;

/// What a lone comma or point before three digits means in one table: is `1,200` a little over 1?
#[derive(Clone, Copy, Default)]
pub(super) struct Notation {
    /// `None` if both are decimal.
    thousands: Option<char>,
}

impl Notation {
    /// From the other numbers in some of its rows. Also tells what was in doubt.
    pub fn of(rows: &[Vec<&str>], delimiter: char) -> (Self, Option<String>) {
        let [commas, points] = [',', '.'].map(|mark| Evidence::of(rows, mark));
        // A table of fractions would have them throughout a column, or would drop their last zeros.
        let among_whole_numbers = |it: &Evidence<'_>| it.beside_whole_numbers && (it.ends_in_zero || it.doubtful > 20);
        let groups =
            |own: &Evidence<'_>, other: &Evidence<'_>| !own.is_decimal && (own.is_grouping || other.is_decimal);
        let thousands = if groups(&points, &commas) {
            Some('.')
        } else {
            (groups(&commas, &points) || !commas.is_decimal && among_whole_numbers(&commas)).then_some(',')
        };
        // Semicolons come from the countries that write 1.200 for twelve hundred.
        let points_may_group = delimiter == ';' && points.beside_whole_numbers && !points.is_decimal;
        let doubtful = commas.example.filter(|_| !commas.is_decimal).or(points.example.filter(|_| points_may_group));
        let doubt = doubtful.filter(|_| thousands.is_none()).map(|field| {
            format!("{} as a fraction; if it is not, save the file without thousands separators", excerpt(field))
        });
        (Self { thousands }, doubt)
    }

    pub fn value(self, field: &str) -> Option<f64> {
        let plain = number(field).filter(|_| self.thousands != Some('.'));
        plain.or_else(|| {
            let (sign, digits) = unsigned(field);
            let parts = decimal_mark(digits, self.thousands).and_then(|mark| digits.rsplit_once(mark));
            let (whole, fraction) = parts.unwrap_or((digits, ""));
            let whole = if is_grouped(whole) { whole.replace(SEPARATORS, "") } else { whole.into() };
            if field.ends_with(',') || whole.starts_with(['-', '+']) || whole.contains('.') {
                return None;
            }
            // Fortran writes 1.5D+03.
            let spelt = if fraction.is_empty() { whole } else { format!("{whole}.{fraction}") };
            Some(sign * number(&spelt).or_else(|| spelt.replace(['D', 'd'], "e").parse().ok())?)
        })
    }
}

/// Chinese and Japanese keyboards type digits, and the marks between them, at full width.
pub(super) fn half_width(text: &str) -> Cow<'_, str> {
    let narrow = |typed: char| match typed {
        '０'..='９' | '＋'..='．' | '；' => char::from((u32::from(typed) - 0xfee0) as u8),
        '\u{3000}' => ' ',
        _ => typed,
    };
    if text.is_ascii() { text.into() } else { text.chars().map(narrow).collect() }
}

pub(super) fn is_number(field: &str) -> bool {
    Notation::default().value(field).is_some()
}

/// As spreadsheets, R, pandas and databases write that there is no value.
pub(super) fn is_missing(field: &str) -> bool {
    let words = ["", "na", "n/a", "#n/a", "<na>", "null", "none", "-", "--", "?", "#value!", "#div/0!", "#num!"];
    words.iter().any(|word| field.eq_ignore_ascii_case(word))
}

/// Written with no decimal mark, as a count is.
pub(super) fn is_whole(field: &str) -> bool {
    field.parse::<i64>().is_ok()
}

const SEPARATORS: [char; 8] = [',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’', '_'];

/// Accountants write -3 as (3) or 3-, and word processors with a true minus.
fn unsigned(field: &str) -> (f64, &str) {
    let field = without_comment(field);
    let bracketed = field.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    match bracketed.or_else(|| field.strip_prefix(['-', '−', '–'])).or_else(|| field.strip_suffix('-')) {
        Some(digits) => (-1.0, digits),
        None => (1.0, field.strip_prefix('+').unwrap_or(field)),
    }
}

/// Up to three digits with no zero before them, and then threes, all after the same separator.
fn is_grouped(digits: &str) -> bool {
    let Some(separator) = digits.chars().find(|c| SEPARATORS.contains(c)) else { return false };
    let is_group = |(nth, group): (usize, &str)| {
        let fits = if nth == 0 { (1..=3).contains(&group.len()) && !group.starts_with('0') } else { group.len() == 3 };
        fits && group.bytes().all(|digit| digit.is_ascii_digit())
    };
    digits.split(separator).enumerate().all(is_group)
}

fn decimal_mark(digits: &str, thousands: Option<char>) -> Option<char> {
    let last = digits.chars().rfind(|c| matches!(c, ',' | '.'))?;
    let groups = is_grouped(digits) && (Some(last) == thousands || digits.matches(last).count() > 1);
    (!groups).then_some(last)
}

/// What a table's numbers say about a comma, or about a point.
#[derive(Default)]
struct Evidence<'a> {
    is_decimal: bool,
    is_grouping: bool,
    /// The rest is about the numbers in which it could be either.
    doubtful: usize,
    example: Option<&'a str>,
    ends_in_zero: bool,
    beside_whole_numbers: bool,
}

impl<'a> Evidence<'a> {
    fn of(rows: &[Vec<&'a str>], mark: char) -> Self {
        let (mut evidence, mut columns) = (Self::default(), HashSet::default());
        let fields = || rows.iter().flat_map(|row| row.iter().copied().enumerate());
        for (column, field) in fields().filter(|(_, field)| field.contains(mark) && is_number(field)) {
            let digits = unsigned(field).1;
            if decimal_mark(digits, None) != Some(mark) {
                evidence.is_grouping = true;
            } else if !is_grouped(digits) {
                evidence.is_decimal = true;
            } else {
                evidence.doubtful += 1;
                evidence.example.get_or_insert(field);
                evidence.ends_in_zero |= digits.ends_with('0');
                columns.insert(column);
            }
        }
        let is_beside = |(column, field): (usize, &str)| columns.contains(&column) && field != "0" && is_whole(field);
        Self { beside_whole_numbers: fields().any(is_beside), ..evidence }
    }
}
