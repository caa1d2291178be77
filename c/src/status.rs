//! Turns errors and panics into codes.

use std::{
    cell::RefCell,
    ffi::{CString, c_char},
    panic::{AssertUnwindSafe, catch_unwind},
};

use gpufloat::{Error, ErrorKind};

/// How a call ended. After any other than `GPUFLOAT_OK`, `gpufloat_error_message` names the cause.
/// Later releases may add codes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// All went well.
    GpufloatOk = 0,
    /// No chip, instruction or setting has this name.
    GpufloatUnknownName = 1,
    /// It exists, but not on this chip, or is not modelled.
    GpufloatUnsupported = 2,
    /// An argument is null, misaligned, too wide for its type, or of the wrong number.
    GpufloatBadArgument = 3,
    /// A fault of the library's own.
    GpufloatInternalError = 4,
}

/// Boxed, so that a call that goes well returns one word.
pub(crate) struct Failure(Box<(Status, String)>);

impl Failure {
    #[cold]
    pub fn bad_argument(message: &str) -> Self {
        Self(Box::new((Status::GpufloatBadArgument, message.into())))
    }
}

impl From<Error> for Failure {
    #[cold]
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::UnknownName => Status::GpufloatUnknownName,
            ErrorKind::Unsupported => Status::GpufloatUnsupported,
            _ => Status::GpufloatBadArgument,
        };
        Self(Box::new((status, error.to_string())))
    }
}

thread_local! {
    static MESSAGE: RefCell<CString> = RefCell::default();
}

/// The cause of the last failure on this thread, or an empty string. It is good until the next one.
#[unsafe(no_mangle)]
pub extern "C" fn gpufloat_error_message() -> *const c_char {
    MESSAGE.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[inline(always)]
pub(crate) fn guarded(call: impl FnOnce() -> Result<(), Failure>) -> Status {
    match catch_unwind(AssertUnwindSafe(call)) {
        Ok(Ok(())) => Status::GpufloatOk,
        Ok(Err(Failure(failure))) => report(failure.0, failure.1),
        Err(_) => report(Status::GpufloatInternalError, "gpufloat failed: please report it".into()),
    }
}

#[cold]
fn report(status: Status, message: String) -> Status {
    _ = MESSAGE.try_with(|last| last.replace(c_string(message)));
    status
}

/// The library's messages spell control characters out, so none holds a null.
pub(crate) fn c_string(text: impl ToString) -> CString {
    CString::new(text.to_string()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_code() {
        assert_eq!(guarded(|| panic!("on purpose")), Status::GpufloatInternalError);
        MESSAGE.with_borrow(|message| assert!(message.to_bytes().starts_with(b"gpufloat failed")));
    }
}
