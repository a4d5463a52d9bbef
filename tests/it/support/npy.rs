//! Tensor files, written without the code under test.

use std::io::{Cursor, Write};

/// A version 1 file with any header text.
pub fn with_header(header: &str, data: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

pub fn npy(descr: &str, shape: &[usize], data: &[u8]) -> Vec<u8> {
    let shape: String = shape.iter().map(|length| format!("{length}, ")).collect();
    with_header(&format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({shape}), }}\n"), data)
}

pub fn floats(shape: &[usize], values: &[f32]) -> Vec<u8> {
    npy("<f4", shape, &values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())
}

/// 0, 1, 2 and so on, as int32.
pub fn counting(shape: &[usize]) -> Vec<u8> {
    let count = shape.iter().product::<usize>() as i32;
    npy("<i4", shape, &(0..count).flat_map(i32::to_le_bytes).collect::<Vec<_>>())
}

pub fn npz(arrays: &[(&str, &[u8])], is_compressed: bool) -> Vec<u8> {
    let method =
        if is_compressed { zip::CompressionMethod::Deflated } else { zip::CompressionMethod::Stored };
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (key, bytes) in arrays {
        let options = zip::write::SimpleFileOptions::default().compression_method(method);
        archive.start_file(format!("{key}.npy"), options).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
