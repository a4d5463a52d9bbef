//! The four zlib functions through which libgit2 inflates. They are linked in place of stock zlib's.
//!
//! Inflating is most of a run. libgit2 asks for a packed object in one call, which libdeflate answers in under half of
//! stock zlib's time. It cannot pause, so whatever is read in pieces goes to zlib-rs.
#![expect(unsafe_code, reason = "libgit2 calls these from C")]

use std::ffi::{c_char, c_int};

use libdeflate_sys as libdeflate;
use libz_rs_sys::{self as zlib, Z_OK, Z_STREAM_END, z_stream};

// SAFETY, for all of this file: zlib's contract is that `stream` is valid and unshared, with `avail_in` bytes to read
// at `next_in` and `avail_out` to write at `next_out`. Its `state` is null until zlib-rs takes it over.

#[unsafe(export_name = "inflateInit_")]
unsafe extern "C" fn init(stream: &mut z_stream, _version: *const c_char, _size: c_int) -> c_int {
    (stream.state, stream.msg) = (std::ptr::null_mut(), std::ptr::null_mut());
    (stream.total_in, stream.total_out) = (0, 0);
    Z_OK
}

#[unsafe(export_name = "inflate")]
unsafe extern "C" fn inflate(stream: &mut z_stream, flush: c_int) -> c_int {
    if stream.state.is_null() {
        if stream.total_in > 0 || unsafe { inflate_whole(stream) } {
            return Z_STREAM_END;
        }
        let started =
            unsafe { zlib::inflateInit_(stream, zlib::zlibVersion(), size_of::<z_stream>() as c_int) };
        if started != Z_OK {
            return started;
        }
    }
    unsafe { zlib::inflate(stream, flush) }
}

#[unsafe(export_name = "inflateEnd")]
unsafe extern "C" fn end(stream: &mut z_stream) -> c_int {
    if stream.state.is_null() { Z_OK } else { unsafe { zlib::inflateEnd(stream) } }
}

#[unsafe(export_name = "inflateReset")]
unsafe extern "C" fn reset(stream: &mut z_stream) -> c_int {
    unsafe {
        end(stream);
        init(stream, std::ptr::null(), 0)
    }
}

/// Succeeds if all of the input is there, all of the output fits, and the checksum is right. Otherwise nothing is consumed.
unsafe fn inflate_whole(stream: &mut z_stream) -> bool {
    let (mut read, mut written) = (0, 0);
    unsafe {
        let inflater = libdeflate::libdeflate_alloc_decompressor();
        if inflater.is_null() {
            return false;
        }
        let result = libdeflate::libdeflate_zlib_decompress_ex(
            inflater,
            stream.next_in.cast(),
            stream.avail_in as usize,
            stream.next_out.cast(),
            stream.avail_out as usize,
            &mut read,
            &mut written,
        );
        libdeflate::libdeflate_free_decompressor(inflater);
        if result != libdeflate::libdeflate_result_LIBDEFLATE_SUCCESS {
            return false;
        }
        (stream.next_in, stream.next_out) = (stream.next_in.add(read), stream.next_out.add(written));
    }
    stream.avail_in -= read as u32;
    stream.avail_out -= written as u32;
    (stream.total_in, stream.total_out) = (read as _, written as _);
    true
}
