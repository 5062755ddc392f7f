//! LZF: runs of plain bytes, and references to what came before.

/// The stream follows its own length and that of its content. `None` unless it gives just so many bytes.
pub(super) fn decompress(body: &[u8], length: usize) -> Option<Vec<u8>> {
    let (stream_length, _) = body.split_first_chunk()?;
    let (mut rest, mut whole) = (body.get(8..)?.get(..u32::from_le_bytes(*stream_length) as usize)?, Vec::new());
    while let Some(&control) = rest.split_off_first().filter(|_| whole.len() < length) {
        let (mut run, low) = (usize::from(control >> 5), usize::from(control & 31));
        if run == 0 {
            whole.extend_from_slice(rest.split_off(..low + 1)?);
            continue;
        }
        if run == 7 {
            run += usize::from(*rest.split_off_first()?);
        }
        let start = whole.len().checked_sub((low << 8 | usize::from(*rest.split_off_first()?)) + 1)?;
        // The copy may run on into itself.
        (start..start + run + 2).for_each(|place| whole.push(whole[place]));
    }
    (whole.len() == length).then_some(whole)
}
