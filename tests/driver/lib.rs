//! A stand-in for `libcuda` and `libamdhip64`, whose cards are gpufloat's own machine. It is no hardware: it
//! shows that the calls come in a sound order, and that the generated kernels compute what they should.
//!
//! `STAND_IN_CARDS` lists targets, such as `sm_90,gfx942`. `STAND_IN_FAULT` plants one in every module
//! that holds TEXT: `refuse=TEXT`, `lose=TEXT`, `interrupt=TEXT`, `abort=TEXT` or `swap=TEXT=OTHER`.
#![allow(
    non_snake_case,
    clippy::missing_safety_doc,
    reason = "the vendors name and describe these"
)]
#![allow(unsafe_op_in_unsafe_fn, reason = "each trusts its caller, as a driver does")]

mod card;

use std::{
    ffi::{CStr, c_char, c_int, c_uint},
    slice,
};

use card::{Status, cards, state};
use gpufloat::kernel::Launch;

const INVALID_VALUE: Status = 1;
const INVALID_DEVICE: Status = 101;

fn status(outcome: Result<(), Status>) -> Status {
    outcome.err().unwrap_or(0)
}

unsafe fn put_text(to: *mut u8, room: usize, text: &str) {
    let bytes = [&text.as_bytes()[..text.len().min(room - 1)], &[0]].concat();
    to.copy_from(bytes.as_ptr(), bytes.len());
}

unsafe fn text<'a>(from: *const c_char) -> &'a str {
    CStr::from_ptr(from).to_str().unwrap()
}

fn target(vendor: &str, number: c_int) -> Result<String, Status> {
    state().check_started()?;
    cards(vendor).get(number as usize).cloned().ok_or(INVALID_DEVICE)
}

/// The calls that both vendors have, each under its two names. `VENDOR` is how that vendor's targets begin.
macro_rules! twins {
    ($vendor:ident; $(fn $cuda:ident | $hip:ident $parameters:tt $body:block)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $cuda $parameters -> Status {
            status((|$vendor: &str| $body)("sm_"))
        }
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $hip $parameters -> Status {
            status((|$vendor: &str| $body)("gfx"))
        }
    )*};
}

twins! { _vendor;
    fn cuInit | hipInit(flags: c_uint) {
        if flags == 0 { state().start(_vendor) } else { Err(INVALID_VALUE) }
    }
    fn cuDriverGetVersion | hipRuntimeGetVersion(version: *mut c_int) {
        *version = if _vendor == "gfx" { 60_443_483 } else { 12_080 };
        Ok(())
    }
    fn cuDeviceGetCount | hipGetDeviceCount(count: *mut c_int) {
        state().check_started().map(|()| *count = cards(_vendor).len() as c_int)
    }
    fn cuDeviceGet | hipDeviceGet(device: *mut c_int, number: c_int) {
        target(_vendor, number).map(|_| *device = number)
    }
    fn cuDeviceGetName | hipDeviceGetName(name: *mut u8, room: c_int, device: c_int) {
        target(_vendor, device).map(|it| put_text(name, room as usize, &format!("a stand-in for {it}")))
    }
    fn cuCtxSynchronize | hipDeviceSynchronize() {
        state().check_usable()
    }
    fn cuMemAlloc_v2 | hipMalloc(address: *mut u64, bytes: usize) {
        state().allocate(bytes).map(|it| *address = it)
    }
    fn cuMemFree_v2 | hipFree(address: u64) {
        state().free(address)
    }
    fn cuMemcpyHtoD_v2 | hipMemcpyHtoD(to: u64, from: *const u8, bytes: usize) {
        state().memory(to, bytes).map(|to| to.copy_from_slice(slice::from_raw_parts(from, bytes)))
    }
    fn cuMemcpyDtoH_v2 | hipMemcpyDtoH(to: *mut u8, from: u64, bytes: usize) {
        state().memory(from, bytes).map(|from| to.copy_from(from.as_ptr(), bytes))
    }
    fn cuModuleUnload | hipModuleUnload(module: usize) {
        state().unload(module)
    }
    fn cuModuleGetFunction | hipModuleGetFunction(function: *mut usize, module: usize, name: *const c_char) {
        state().function(module, text(name)).map(|it| *function = it)
    }
    fn cuModuleGetGlobal_v2 | hipModuleGetGlobal(address: *mut u64, bytes: *mut usize, module: usize, name: *const c_char) {
        state().variable(module, text(name)).map(|it| (*address, *bytes) = it)
    }
    fn cuLaunchKernel | hipModuleLaunchKernel(
        function: usize, x: c_uint, y: c_uint, z: c_uint, width: c_uint, height: c_uint, depth: c_uint,
        shared: c_uint, stream: usize, parameters: *const *const u8, extra: usize
    ) {
        let mut launch = Launch::new([x, y, z], [width, height, depth]);
        launch.shared = shared as usize;
        let parameter = |place, bytes| slice::from_raw_parts(*parameters.add(place), bytes).to_vec();
        if (stream, extra) == (0, 0) { state().launch(function, &launch, parameter) } else { Err(INVALID_VALUE) }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuGetErrorName(error: Status, name: *mut *const c_char) -> Status {
    *name = hipGetErrorName(error);
    0
}

#[unsafe(no_mangle)]
extern "C" fn hipGetErrorName(error: Status) -> *const c_char {
    card::name_of(error).as_ptr()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuDeviceGetAttribute(
    value: *mut c_int,
    attribute: c_int,
    device: c_int,
) -> Status {
    status(target("sm_", device).and_then(|target| {
        let sm: c_int = target[3..].trim_end_matches('a').parse().unwrap();
        *value = match attribute {
            75 => sm / 10,
            76 => sm % 10,
            _ => return Err(INVALID_VALUE),
        };
        Ok(())
    }))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hipGetDevicePropertiesR0600(properties: *mut u8, device: c_int) -> Status {
    properties.write_bytes(0xff, 1472);
    status(
        target("gfx", device)
            .map(|it| put_text(properties.add(1160), 256, &format!("{it}:xnack-"))),
    )
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuDevicePrimaryCtxRetain(context: *mut usize, device: c_int) -> Status {
    status(target("sm_", device).map(|_| *context = 0x1000 + device as usize))
}

#[unsafe(no_mangle)]
extern "C" fn cuCtxSetCurrent(context: usize) -> Status {
    status(target("sm_", context as c_int - 0x1000).map(|target| state().enter(&target)))
}

#[unsafe(no_mangle)]
extern "C" fn hipSetDevice(device: c_int) -> Status {
    status(target("gfx", device).map(|target| state().enter(&target)))
}

#[unsafe(no_mangle)]
extern "C" fn cuFuncSetAttribute(_: usize, attribute: c_int, _: c_int) -> Status {
    if attribute == 8 { 0 } else { INVALID_VALUE }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn cuModuleLoadDataEx(
    module: *mut usize,
    image: *const c_char,
    count: c_uint,
    options: *const c_int,
    values: *const usize,
) -> Status {
    let loaded = state().load(text(image).into());
    if loaded.is_err() && slice::from_raw_parts(options, count as usize) == [5, 6] {
        let log = std::ptr::with_exposed_provenance_mut(*values);
        put_text(log, *values.add(1), "ptxas application ptx input, line 9; error: planted");
    }
    status(loaded.map(|it| *module = it))
}

/// It also takes assembly, so that a test of many kernels can skip the assembler and the disassembler.
#[unsafe(no_mangle)]
unsafe extern "C" fn hipModuleLoadData(module: *mut usize, image: *const u8) -> Status {
    let assembly = if slice::from_raw_parts(image, 4) == b"\x7fELF" {
        // The table of sections, of 64 bytes each, comes last.
        let table = image.add(40).cast::<usize>().read_unaligned();
        let sections = usize::from(image.add(60).cast::<u16>().read_unaligned());
        card::disassembled(slice::from_raw_parts(image, table + 64 * sections))
    } else {
        text(image.cast()).into()
    };
    status(state().load(assembly).map(|it| *module = it))
}
