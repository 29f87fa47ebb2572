//! Opens a file, and decodes the wanted columns of its parts.

use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use arrow_array::{RecordBatch, RecordBatchIterator, RecordBatchReader};
use arrow_buffer::{BooleanBuffer, Buffer};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, DataType, FieldRef, Schema, SchemaRef, TimeUnit};
use bytes::Bytes;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder, RowSelection,
};
use parquet::basic::Type::{BYTE_ARRAY, INT96};
use parquet::basic::{Encoding, LogicalType};
use parquet::errors::ParquetError;
use parquet::file::metadata::RowGroupMetaData;
use parquet::file::reader::{ChunkReader, Length};
use parquet::schema::types::ColumnDescPtr;
use std::slice;

use crate::input::Storage;
use crate::{Format, Result, joined, statistics, without_panic};

type Batches = Box<dyn RecordBatchReader + Send>;

/// So much is read for the header of a page, even past the end of its column.
const PAGE_HEADER_BUFFER: usize = 8 << 10;

/// A file with an offset of its own. Copies of a `File` share one, so threads could not use them.
#[derive(Clone)]
struct Cursor {
    file: Arc<Storage>,
    size: u64,
    offset: u64,
}

impl Read for Cursor {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}

impl Seek for Cursor {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(step) => self.size.checked_add_signed(step),
            SeekFrom::Current(step) => self.offset.checked_add_signed(step),
        };
        self.offset = offset.ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(self.offset)
    }
}

impl Length for Cursor {
    fn len(&self) -> u64 {
        self.size
    }
}

impl ChunkReader for Cursor {
    type T = BufReader<Cursor>;

    fn get_read(&self, offset: u64) -> parquet::errors::Result<Self::T> {
        Ok(BufReader::with_capacity(PAGE_HEADER_BUFFER, Cursor { offset, ..self.clone() }))
    }

    fn get_bytes(&self, offset: u64, size: usize) -> parquet::errors::Result<Bytes> {
        if size as u64 > self.size.saturating_sub(offset) {
            return Err(ParquetError::EOF("a page lies past the end".into()));
        }
        let mut bytes = vec![0; size];
        Cursor { offset, ..self.clone() }.read_exact(&mut bytes)?;
        Ok(bytes.into())
    }
}

pub struct Reader {
    file: Cursor,
    schema: SchemaRef,
    parquet: Option<ArrowReaderMetadata>,
}

impl Reader {
    pub fn open(file: Storage, format: Format) -> Result<Self> {
        let file = Cursor { size: file.size()?, file: Arc::new(file), offset: 0 };
        if let Format::Arrow = format {
            return Ok(Self { schema: open_ipc(&file, None)?.schema(), file, parquet: None });
        }
        let stored = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())?;
        joined::check_parquet(&file.file, stored.metadata())?;
        let mut leaves = stored.parquet_schema().columns().iter();
        let fields = stored.schema().fields().iter();
        let fields: Vec<_> = fields.map(|field| as_decoded(field, &mut leaves)).collect();
        let schema = Arc::new(Schema::new(fields));
        let options = ArrowReaderOptions::new().with_schema(schema.clone());
        let parquet = Some(ArrowReaderMetadata::try_new(stored.metadata().clone(), options)?);
        Ok(Self { file, schema, parquet })
    }

    pub fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    pub fn row_groups(&self) -> &[RowGroupMetaData] {
        self.parquet.as_ref().map_or(&[], |parquet| parquet.metadata().row_groups())
    }

    /// The bytes that are read to decode one column of a row group.
    pub fn range(&self, group: usize, leaf: usize) -> Range<u64> {
        let (begin, size) = self.row_groups()[group].column(leaf).byte_range();
        begin..begin.saturating_add(size).saturating_add(PAGE_HEADER_BUFFER as u64)
    }

    /// `rows` has a bit for each row of the group, if only some are wanted.
    pub fn read(
        &self,
        group: usize,
        leaves: &[bool],
        rows: Option<&[u8]>,
        batch_rows: usize,
    ) -> Result<Batches> {
        let Some(parquet) = &self.parquet else {
            return Ok(guarded(open_ipc(&self.file, Some(self.columns_of(leaves)))?));
        };
        let wanted = (0..leaves.len()).filter(|&leaf| leaves[leaf]);
        let metadata = self.keeping_dictionaries(parquet, group, leaves)?;
        let mut builder =
            ParquetRecordBatchReaderBuilder::new_with_metadata(self.file.clone(), metadata)
                .with_row_groups(vec![group])
                .with_projection(ProjectionMask::leaves(parquet.parquet_schema(), wanted))
                .with_batch_size(batch_rows);
        if let Some(bits) = rows {
            let count = self.row_groups()[group].num_rows().try_into()?;
            let mask = BooleanBuffer::new(Buffer::from(bits), 0, count);
            builder = builder.with_row_selection(RowSelection::from_boolean_buffer(mask));
        }
        Ok(guarded(Box::new(builder.build()?)))
    }

    pub fn statistics(&self, column: usize) -> Result<Batches> {
        let parquet = self.parquet.as_ref().ok_or("only Parquet has statistics")?;
        let leaf = self.schema.fields()[..column].iter().map(count_leaves).sum();
        let batch = statistics::of_column(parquet.metadata(), self.schema.field(column), leaf)?;
        let schema = batch.schema();
        Ok(Box::new(RecordBatchIterator::new([Ok(batch)], schema)))
    }

    /// Whether this row group stores all of a leaf's strings as codes into one dictionary.
    pub fn has_dictionary(&self, group: usize, leaf: usize) -> bool {
        let chunk = self.row_groups()[group].column(leaf);
        chunk.column_type() == BYTE_ARRAY
            && chunk.page_encoding_stats_mask().is_some_and(|encodings| {
                encodings.is_only(Encoding::RLE_DICTIONARY)
                    || encodings.is_only(Encoding::PLAIN_DICTIONARY)
            })
    }

    /// Asks for the top-level strings that have a dictionary as their codes.
    fn keeping_dictionaries(
        &self,
        parquet: &ArrowReaderMetadata,
        group: usize,
        leaves: &[bool],
    ) -> Result<ArrowReaderMetadata> {
        let mut fields = self.schema.fields().to_vec();
        let mut leaf = 0;
        for field in &mut fields {
            if *field.data_type() == DataType::Utf8View
                && leaves[leaf]
                && self.has_dictionary(group, leaf)
            {
                let codes = DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into());
                *field = Arc::new(field.as_ref().clone().with_data_type(codes));
            }
            leaf += count_leaves(field);
        }
        if fields[..] == self.schema.fields()[..] {
            return Ok(parquet.clone());
        }
        let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
        Ok(ArrowReaderMetadata::try_new(parquet.metadata().clone(), options)?)
    }

    /// The top-level columns that have any of the leaves.
    fn columns_of(&self, mut leaves: &[bool]) -> Vec<usize> {
        let mut is_wanted = |field: &FieldRef| {
            let own;
            (own, leaves) = leaves.split_at(count_leaves(field));
            own.contains(&true)
        };
        let fields = self.schema.fields();
        (0..fields.len()).filter(|&i| is_wanted(&fields[i])).collect()
    }
}

fn count_leaves(field: &FieldRef) -> usize {
    match field.data_type() {
        DataType::Struct(fields) => fields.iter().map(count_leaves).sum(),
        DataType::List(item)
        | DataType::LargeList(item)
        | DataType::FixedSizeList(item, _)
        | DataType::Map(item, _) => count_leaves(item),
        _ => 1,
    }
}

/// The type to decode a field as. Takes its columns from `leaves`.
fn as_decoded(field: &FieldRef, leaves: &mut slice::Iter<ColumnDescPtr>) -> FieldRef {
    let mut decoded = field.as_ref().clone();
    let data_type = match field.data_type() {
        DataType::Struct(parts) => {
            DataType::Struct(parts.iter().map(|part| as_decoded(part, leaves)).collect())
        }
        DataType::List(item) | DataType::ListView(item) => DataType::List(as_decoded(item, leaves)),
        DataType::LargeList(item) | DataType::LargeListView(item) => {
            DataType::LargeList(as_decoded(item, leaves))
        }
        // The decoder cannot make dictionaries of every type, and Parquet has its own anyway.
        DataType::Dictionary(_, values) => {
            return as_decoded(&Arc::new(decoded.with_data_type(values.as_ref().clone())), leaves);
        }
        DataType::FixedSizeList(item, n) => DataType::FixedSizeList(as_decoded(item, leaves), *n),
        DataType::Map(item, is_sorted) => DataType::Map(as_decoded(item, leaves), *is_sorted),
        leaf => {
            let column = leaves.next();
            if column.and_then(|column| column.logical_type_ref()) == Some(&LogicalType::Uuid) {
                decoded
                    .metadata_mut()
                    .insert("ARROW:extension:name".to_string(), "arrow.uuid".to_string());
            }
            match (column.map(|column| column.physical_type()), leaf) {
                // Spark's times are in UTC, though nothing in the file says so.
                (Some(INT96), _) => DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
                // A view points into its page or dictionary, so no text is copied.
                (_, DataType::Utf8 | DataType::LargeUtf8) => DataType::Utf8View,
                _ => leaf.clone(),
            }
        }
    };
    Arc::new(decoded.with_data_type(data_type))
}

/// Takes both of Arrow's layouts: the file, which starts with its name, and the stream.
fn open_ipc(file: &Cursor, columns: Option<Vec<usize>>) -> Result<Batches> {
    let mut start = [0; 6];
    file.clone().read_exact(&mut start)?;
    Ok(if &start == b"ARROW1" {
        let reader = FileReader::try_new_buffered(file.clone(), columns)?;
        joined::check_arrow(&file.file)?;
        Box::new(reader)
    } else {
        whole_stream(StreamReader::try_new(file.clone(), columns)?)
    })
}

/// A stream has a mark at its end, so one that was joined to it would be dropped without a word.
fn whole_stream(mut stream: StreamReader<Cursor>) -> Batches {
    let schema = stream.schema();
    let next = move || {
        stream.next().or_else(|| {
            let file = stream.get_ref();
            let message = format!("other data follows the stream, at byte {}", file.offset);
            (file.offset < file.size).then_some(Err(ArrowError::IpcError(message)))
        })
    };
    Box::new(RecordBatchIterator::new(std::iter::from_fn(next), schema))
}

/// The batches are decoded in calls from C, which a panic must not reach.
fn guarded(mut batches: Batches) -> Batches {
    let schema = batches.schema();
    let next = move || -> Option<std::result::Result<RecordBatch, ArrowError>> {
        let batch = without_panic(|| Ok(batches.next().transpose()?));
        let printable = |error: String| ArrowError::ParseError(error.replace('\0', " "));
        batch.map_err(|error| printable(error.to_string())).transpose()
    };
    Box::new(RecordBatchIterator::new(std::iter::from_fn(next), schema))
}
