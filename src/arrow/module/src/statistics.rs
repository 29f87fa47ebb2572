//! What a Parquet file's footer says of one column.

use std::sync::Arc;

use arrow_array::{ArrayRef, BooleanArray, RecordBatch};
use arrow_schema::Field;
use parquet::arrow::arrow_reader::statistics::StatisticsConverter;
use parquet::basic::{ColumnOrder, SortOrder, Type};
use parquet::file::metadata::{ParquetMetaData, RowGroupMetaData};

use crate::Result;

/// A row for each row group: the least and the greatest value, the number of nulls, and whether the
/// first two follow the order of the column's type. What the footer does not say is null.
pub fn of_column(metadata: &ParquetMetaData, field: &Field, leaf: usize) -> Result<RecordBatch> {
    let (file, groups) = (metadata.file_metadata(), metadata.row_groups());
    let converter = StatisticsConverter::from_column_index(leaf, field, file.schema_descr())?
        .with_missing_null_counts_as_zero(false)
        .with_column_orders(file.column_orders().map(Vec::as_slice));

    // Old writers compared everything as signed, even the bytes of text and of decimals.
    let column = file.schema_descr().column(leaf);
    let is_bytes = matches!(column.physical_type(), Type::BYTE_ARRAY | Type::FIXED_LEN_BYTE_ARRAY);
    let is_signed = !is_bytes && column.sort_order() == SortOrder::SIGNED;
    let has_own_order = matches!(file.column_order(leaf), ColumnOrder::TYPE_DEFINED_ORDER(_));
    let is_ordered = |group: &RowGroupMetaData| {
        let statistics = group.column(leaf).statistics();
        Some(is_signed || (has_own_order && statistics.is_some_and(|s| !s.is_min_max_deprecated())))
    };
    let columns: [(&str, ArrayRef); 4] = [
        ("least", converter.row_group_mins(groups)?),
        ("greatest", converter.row_group_maxes(groups)?),
        ("nulls", Arc::new(converter.row_group_null_counts(groups)?)),
        ("is_ordered", Arc::new(groups.iter().map(is_ordered).collect::<BooleanArray>())),
    ];
    Ok(RecordBatch::try_from_iter(columns)?)
}
