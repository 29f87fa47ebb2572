//! The functions that `../files.cc` calls. Data crosses only as Arrow's C streams, and nothing here knows
//! Sawzall.

mod input;
mod joined;
mod reader;
mod statistics;
mod writer;

use std::ffi::{CString, c_char, c_void};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::{ptr, slice};

use arrow_array::ffi_stream::{FFI_ArrowArrayStream, RecordBatchStreamReader};
use arrow_schema::ffi::FFI_ArrowSchema;

use input::{Input, Storage};
use reader::Reader;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

#[repr(C)]
#[derive(Clone, Copy)]
pub enum Format {
    Parquet,
    Arrow,
}

/// The libraries panic at some kinds of damage. That must be an error like any other.
fn without_panic<T>(action: impl FnOnce() -> Result<T>) -> Result<T> {
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| panic::set_hook(Box::new(|_| {})));
    panic::catch_unwind(AssertUnwindSafe(action)).unwrap_or_else(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied());
        Err(text.unwrap_or("the data is not consistent").into())
    })
}

fn error_of(action: impl FnOnce() -> Result<()>) -> *mut c_char {
    without_panic(action).err().map_or(ptr::null_mut(), |error| {
        let text = error.to_string().replace('\0', " ");
        CString::new(text).unwrap_or_default().into_raw()
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn szl_arrow_free_error(error: *mut c_char) {
    drop(unsafe { CString::from_raw(error) });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn szl_arrow_open(
    input: &Input,
    format: Format,
    reader: *mut *mut Reader,
    schema: *mut FFI_ArrowSchema,
) -> *mut c_char {
    error_of(|| {
        let opened = Reader::open(unsafe { Storage::of(input) }?, format)?;
        unsafe {
            schema.write(FFI_ArrowSchema::try_from(opened.schema().as_ref())?);
            reader.write(Box::into_raw(Box::new(opened)));
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn szl_arrow_close(reader: *mut Reader) {
    drop(unsafe { Box::from_raw(reader) });
}

#[unsafe(no_mangle)]
extern "C" fn szl_arrow_row_groups(reader: &Reader) -> usize {
    reader.row_groups().len()
}

#[unsafe(no_mangle)]
extern "C" fn szl_arrow_rows_in_group(reader: &Reader, group: usize) -> i64 {
    reader.row_groups()[group].num_rows()
}

#[repr(C)]
struct ByteRange {
    begin: u64,
    end: u64,
}

/// Empty if the footer is damaged, which shows when the column is read.
#[unsafe(no_mangle)]
extern "C" fn szl_arrow_range(reader: &Reader, group: usize, leaf: usize) -> ByteRange {
    let range = without_panic(|| Ok(reader.range(group, leaf))).unwrap_or_default();
    ByteRange { begin: range.start, end: range.end }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn szl_arrow_read(
    reader: &Reader,
    group: usize,
    leaves: *const bool,
    leaf_count: usize,
    rows: *const u8,
    row_bytes: usize,
    batch_rows: usize,
    stream: *mut FFI_ArrowArrayStream,
) -> *mut c_char {
    error_of(|| {
        let wanted = match leaf_count {
            0 => &[],
            _ => unsafe { slice::from_raw_parts(leaves, leaf_count) },
        };
        let rows = (row_bytes > 0).then(|| unsafe { slice::from_raw_parts(rows, row_bytes) });
        let batches = reader.read(group, wanted, rows, batch_rows)?;
        unsafe { stream.write(FFI_ArrowArrayStream::new(batches)) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn szl_arrow_has_dictionary(reader: &Reader, group: usize, leaf: usize) -> bool {
    without_panic(|| Ok(reader.has_dictionary(group, leaf))).unwrap_or_default()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn szl_arrow_statistics(
    reader: &Reader,
    column: usize,
    stream: *mut FFI_ArrowArrayStream,
) -> *mut c_char {
    error_of(|| {
        let batches = reader.statistics(column)?;
        unsafe { stream.write(FFI_ArrowArrayStream::new(batches)) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn szl_arrow_write(
    stream: *mut FFI_ArrowArrayStream,
    format: Format,
    write: writer::Callback,
    context: *mut c_void,
) -> *mut c_char {
    error_of(|| {
        let batches = unsafe { RecordBatchStreamReader::from_raw(stream) }?;
        writer::write(batches, format, writer::Sink { write, context })
    })
}
