//! NVIDIA's libraries, and how to tell the enum of each one's error codes from its other enums.

use std::fmt;

use crate::error::{Error, Result};

/// Numbered as `ApiType` in Paddle's schema.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Library {
    Cuda = 0,
    Curand = 1,
    Cudnn = 2,
    Cublas = 3,
    Cusolver = 4,
    Nccl = 5,
    Cufft = 6,
    Cu = 7,
    Cusparse = 8,
}

/// Each library with the name of its enum, the member for success, and what the other members start with.
const KNOWN: [(Library, &str, &str, &str); 9] = [
    (Library::Cu, "cudaError_enum", "CUDA_SUCCESS", "CUDA_ERROR_"),
    (Library::Cuda, "cudaError", "cudaSuccess", "cudaError"),
    (Library::Curand, "curandStatus", "CURAND_STATUS_SUCCESS", "CURAND_STATUS_"),
    (Library::Cudnn, "cudnnStatus", "CUDNN_STATUS_SUCCESS", "CUDNN_STATUS_"),
    (Library::Cublas, "cublasStatus", "CUBLAS_STATUS_SUCCESS", "CUBLAS_STATUS_"),
    (Library::Cusolver, "cusolverStatus", "CUSOLVER_STATUS_SUCCESS", "CUSOLVER_STATUS_"),
    (Library::Cusparse, "cusparseStatus", "CUSPARSE_STATUS_SUCCESS", "CUSPARSE_STATUS_"),
    // Their other enums' members start the same way.
    (Library::Nccl, "ncclResult", "ncclSuccess", "ncclSuccess"),
    (Library::Cufft, "cufftResult", "CUFFT_SUCCESS", "CUFFT_SUCCESS"),
];

impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_uppercase())
    }
}

/// An enum as a header or a page has it.
#[derive(Default)]
pub(super) struct Enum {
    pub name: String,
    pub members: Vec<Member>,
}

pub(super) struct Member {
    pub name: String,
    /// Some pages give none. An error matters only in the enum that is used.
    pub code: Result<Option<i32>>,
    pub description: String,
}

impl Enum {
    /// The library whose error codes these are, if any.
    pub fn library(&self) -> Option<Library> {
        let first = &self.members.first()?.name;
        let by_member =
            KNOWN.iter().find(|(_, _, success, prefix)| first == success || first.starts_with(prefix));
        let by_name = || KNOWN.iter().find(|(_, name, ..)| self.name.trim_end_matches("_t") == *name);
        by_member.or_else(by_name).map(|&(library, ..)| library)
    }
}

/// A C integer literal that fits the schemas' 32 bits.
pub(super) fn integer(text: &str) -> Option<i32> {
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    let digits = digits.trim_end_matches(['u', 'U', 'l', 'L']).to_ascii_lowercase();
    let value = match digits.strip_prefix("0x") {
        Some(hex) => u32::from_str_radix(hex, 16),
        None if digits.starts_with('0') => u32::from_str_radix(&digits, 8),
        None => digits.parse(),
    };
    i32::try_from(sign * i64::from(value.ok()?)).ok()
}

/// Each member that counts on from this one gets a copy, so the message is kept short.
pub(super) fn unreadable_value(name: &str, value: &str) -> Error {
    Error::new(format!(
        "the value of `{name:.80}`, `{value:.80}`, is not a 32-bit number or an earlier member"
    ))
}

/// C's rule for a member with no value of its own.
pub(super) fn following(members: &[Member]) -> Result<Option<i32>> {
    members.last().map_or(Ok(Some(0)), |last| Ok(last.code.clone()?.and_then(|code| code.checked_add(1))))
}
