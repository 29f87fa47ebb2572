//! Refuses files that were joined with `cat`. The last one's footer would be applied to the first
//! one's bytes, which may well decode.

use parquet::file::metadata::{ColumnChunkMetaData, ParquetMetaData};

use crate::Result;
use crate::input::Storage;

pub fn check_parquet(file: &Storage, metadata: &ParquetMetaData) -> Result<()> {
    let chunks = metadata.row_groups().iter().flat_map(|group| group.columns());
    check(file, b"PAR1", |_| Ok(chunks.map(end_of_chunk).max()))
}

pub fn check_arrow(file: &Storage) -> Result<()> {
    check(file, b"ARROW1", |footer| {
        let mut bytes = vec![0; usize::try_from(footer.end - footer.start)?];
        file.read_at(&mut bytes, footer.start)?;
        let footer = arrow_ipc::root_as_footer(&bytes).map_err(|error| error.to_string())?;
        let blocks = footer.recordBatches().into_iter().chain(footer.dictionaries()).flatten();
        let end_of = |block: &arrow_ipc::Block| {
            let size = block.bodyLength().saturating_add(block.metaDataLength().into());
            block.offset().saturating_add(size).cast_unsigned()
        };
        Ok(blocks.map(end_of).max())
    })
}

fn end_of_chunk(chunk: &ColumnChunkMetaData) -> u64 {
    let end = |offset: Option<i64>, size: Option<i32>| {
        offset.unwrap_or(0).saturating_add(size.unwrap_or(0).into())
    };
    let start = chunk.dictionary_page_offset().unwrap_or(chunk.data_page_offset());
    start
        .saturating_add(chunk.compressed_size())
        .max(end(chunk.column_index_offset(), chunk.column_index_length()))
        .max(end(chunk.offset_index_offset(), chunk.offset_index_length()))
        .max(end(chunk.bloom_filter_offset(), chunk.bloom_filter_length()))
        .cast_unsigned()
}

/// Both formats start and end with `magic`, and have their footer's size before the end. The
/// footer counts offsets from its own file's start. So in a joined file its data seems to end early,
/// by the size of the earlier files, and at that offset two magics meet.
fn check(
    file: &Storage,
    magic: &[u8],
    end_of_data: impl FnOnce(std::ops::Range<u64>) -> Result<Option<u64>>,
) -> Result<()> {
    const SLACK: u64 = 32;
    // Each read of an object in a bucket is a request.
    let Storage::File(_) = file else { return Ok(()) };
    let end = file.size()?.saturating_sub(magic.len() as u64 + 4);
    let mut size = [0; 4];
    file.read_at(&mut size, end)?;
    let start = end.saturating_sub(u32::from_le_bytes(size).into());
    let gap = start.saturating_sub(end_of_data(start..end)?.unwrap_or(0));
    let mut around = [0; 2 * SLACK as usize];
    file.read_at(&mut around, gap.saturating_sub(SLACK))?;
    let seam = magic.repeat(2);
    if gap > SLACK && around.windows(seam.len()).any(|bytes| bytes == seam) {
        return Err("several files were joined into this one; give them separately".into());
    }
    Ok(())
}
