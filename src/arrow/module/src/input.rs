//! Where a file's bytes come from: a descriptor, or a function of the caller's.

use std::ffi::{c_int, c_void};
use std::fs::File;
use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::fs::FileExt;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Input {
    descriptor: c_int,
    size: u64,
    read: extern "C" fn(context: *mut c_void, offset: u64, out: *mut u8, size: usize) -> bool,
    context: *mut c_void,
}

// SAFETY: The caller's function may be called by any threads at once.
unsafe impl Send for Input {}
unsafe impl Sync for Input {}

pub enum Storage {
    File(File),
    Ranges(Input),
}

impl Storage {
    pub unsafe fn of(input: &Input) -> io::Result<Self> {
        if input.descriptor < 0 {
            return Ok(Self::Ranges(*input));
        }
        let descriptor = unsafe { BorrowedFd::borrow_raw(input.descriptor) };
        Ok(Self::File(descriptor.try_clone_to_owned()?.into()))
    }

    pub fn size(&self) -> io::Result<u64> {
        match self {
            Self::File(file) => Ok(file.metadata()?.len()),
            Self::Ranges(input) => Ok(input.size),
        }
    }

    pub fn read_at(&self, out: &mut [u8], offset: u64) -> io::Result<usize> {
        match self {
            Self::File(file) => file.read_at(out, offset),
            Self::Ranges(input) => {
                let size = input.size.saturating_sub(offset).min(out.len() as u64) as usize;
                let is_read =
                    size == 0 || (input.read)(input.context, offset, out.as_mut_ptr(), size);
                is_read.then_some(size).ok_or(io::ErrorKind::Other.into())
            }
        }
    }
}
