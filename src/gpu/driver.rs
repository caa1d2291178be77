//! The calls of CUDA's driver and of HIP's runtime, which are nearly twins. Each library is loaded as it is needed.

use std::{
    ffi::{CStr, CString, c_char, c_int, c_uint, c_void},
    mem::ManuallyDrop,
    path::PathBuf,
    ptr::{null, null_mut},
};

use libloading::Library;

use super::{Card, no_device};
use crate::{Error, ErrorKind, Result, Vendor};

/// A context, a module or a function.
type Handle = usize;
/// Of a call: zero is success.
type Status = c_int;

// From `cuda.h`.
const COMPUTE_CAPABILITY: [c_int; 2] = [75, 76];
const ERROR_LOG_AND_ITS_SIZE: [c_int; 2] = [5, 6];
const MAX_DYNAMIC_SHARED_BYTES: c_int = 8;
// From `hip_runtime_api.h`: the size of `hipDeviceProp_tR0600`, and the offset of its `gcnArchName`.
const PROPERTIES_BYTES: usize = 1472;
const TARGET_IN_PROPERTIES: usize = 1160;

/// Calls a function by its name, with arguments of the given types, and turns its status into a `Result`.
/// Whoever uses it vouches that those are the function's types, and that the pointers are sound.
macro_rules! call {
    ($driver:expr, $name:expr $(, $argument:expr => $kind:ty)*) => {{
        let name: &str = $name;
        $driver.function::<unsafe extern "C" fn($($kind),*) -> Status>(name)
            .and_then(|function| $driver.checked(name, function($($argument),*)))
    }};
}

/// A vendor's library, which has been started.
pub(super) struct Driver {
    vendor: Vendor,
    /// It is never unloaded, since a driver leaves threads running.
    library: ManuallyDrop<Library>,
}

/// One card of a driver's.
pub(crate) struct Context {
    driver: Driver,
    number: c_int,
    /// CUDA's. HIP needs only the number.
    handle: Handle,
}

/// Code on the card.
pub(crate) struct Module<'a>(&'a Context, Handle);

/// Memory on the card.
pub(crate) struct Memory<'a> {
    context: &'a Context,
    pub address: u64,
}

/// The grid, the block, and the bytes of dynamic shared memory.
pub(crate) type Shape = ([u32; 3], [u32; 3], u32);

fn text_of(bytes: &[u8]) -> String {
    CStr::from_bytes_until_nul(bytes).unwrap_or_default().to_string_lossy().trim().into()
}

fn c_name(name: &str) -> Result<CString> {
    CString::new(name).map_err(no_device)
}

/// In the order in which they are tried. A bare name is the system's to find.
fn libraries(vendor: Vendor) -> Vec<PathBuf> {
    let names: &[&str] = match (vendor, cfg!(windows)) {
        (Vendor::Amd, false) => &["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so"],
        (Vendor::Amd, true) => &["amdhip64_7.dll", "amdhip64_6.dll"],
        (_, false) => return vec!["libcuda.so.1".into()],
        (_, true) => return vec!["nvcuda.dll".into()],
    };
    let named = std::env::var_os("ROCM_PATH").map(|root| PathBuf::from(root).join("lib"));
    let folders = named
        .into_iter()
        .filter(|it| it.is_absolute())
        .chain(["", "/opt/rocm/lib"].map(PathBuf::from));
    folders.flat_map(|folder| names.iter().map(move |name| folder.join(name))).collect()
}

fn cause_of(error: &dyn std::error::Error) -> String {
    error.source().unwrap_or(error).to_string()
}

impl Driver {
    pub fn start(vendor: Vendor) -> Result<Self> {
        let mut causes = Vec::new();
        let library = libraries(vendor).into_iter().find_map(|path| {
            // SAFETY: loading a vendor's driver runs only its own initialisers.
            unsafe { Library::new(&path) }.map_err(|error| causes.push(cause_of(&error))).ok()
        });
        let library = library.ok_or_else(|| {
            // One that is there but lacks something says more than those that are not.
            let telling = causes.iter().find(|cause| !cause.contains("amdhip64")).or(causes.last());
            no_device(format_args!("no {vendor} driver was found: {}", telling.map_or("", |it| it)))
        })?;
        let driver = Self { vendor, library: ManuallyDrop::new(library) };
        // SAFETY: it takes flags, which must be zero.
        unsafe { call!(driver, driver.of("cuInit", "hipInit"), 0 => c_uint) }.map_err(|error| {
            error.at(driver.of("no NVIDIA card can be used", "no AMD card can be used"))
        })?;
        Ok(driver)
    }

    fn of<T>(&self, cuda: T, hip: T) -> T {
        if self.vendor == Vendor::Amd { hip } else { cuda }
    }

    /// # Safety
    ///
    /// `F` must be the function's type.
    unsafe fn function<F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type, and the library is never unloaded.
        let found = unsafe { self.library.get::<F>(name) };
        found.map(|function| *function).map_err(|_| {
            let needed = self.of("CUDA 10.2", "ROCm 6");
            no_device(format_args!("the driver lacks `{name}`: it must be of {needed} or later"))
        })
    }

    fn checked(&self, call: &str, status: Status) -> Result<()> {
        type OfCuda = unsafe extern "C" fn(Status, *mut *const c_char) -> Status;
        type OfHip = unsafe extern "C" fn(Status) -> *const c_char;
        if status == 0 {
            return Ok(());
        }
        let mut name = null();
        // SAFETY: these are the functions' types, and each gives a static string or null.
        let name = unsafe {
            match self.vendor {
                Vendor::Amd => name = self.function::<OfHip>("hipGetErrorName")?(status),
                _ => _ = self.function::<OfCuda>("cuGetErrorName")?(status, &mut name),
            }
            if name.is_null() { c"an unknown error" } else { CStr::from_ptr(name) }
        };
        Err(no_device(format_args!("{call} gives {} ({status})", name.to_string_lossy())))
    }

    pub fn count(&self) -> Result<usize> {
        let (mut count, name) = (0, self.of("cuDeviceGetCount", "hipGetDeviceCount"));
        // SAFETY: it writes one integer.
        unsafe { call!(self, name, &mut count => *mut c_int) }.map(|()| count as usize)
    }

    fn device(&self, number: usize) -> Result<c_int> {
        let (mut device, name) = (0, self.of("cuDeviceGet", "hipDeviceGet"));
        // SAFETY: it writes one integer.
        unsafe { call!(self, name, &mut device => *mut c_int, number as c_int => c_int) }?;
        Ok(device)
    }

    /// With the target that code must be made for, which may be one that has no model.
    pub fn card(&self, number: usize) -> Result<(Card, String)> {
        let (device, mut name, mut version) = (self.device(number)?, [0_u8; 256], 0);
        let calls = self.of(
            ["cuDeviceGetName", "cuDriverGetVersion"],
            ["hipDeviceGetName", "hipRuntimeGetVersion"],
        );
        // SAFETY: the first writes at most so many bytes, and the second one integer.
        unsafe {
            call!(self, calls[0], name.as_mut_ptr() => *mut u8, 255 => c_int, device => c_int)?;
            call!(self, calls[1], &mut version => *mut c_int)?;
        }
        if self.vendor == Vendor::Amd {
            let mut properties = [0_u64; PROPERTIES_BYTES / 8];
            let place = properties.as_mut_ptr();
            // SAFETY: that is the size and the alignment of the structure that it fills.
            unsafe {
                call!(self, "hipGetDevicePropertiesR0600", place => *mut u64, number as c_int => c_int)
            }?;
            // Features follow, as in `gfx90a:sramecc+:xnack-`. Code that names none runs under any.
            let target = text_of(&bytemuck::cast_slice(&properties)[TARGET_IN_PROPERTIES..]);
            let target = target.split(':').next().unwrap_or_default();
            let driver = format!("HIP {}.{}", version / 10_000_000, version / 100_000 % 100);
            return Ok((Card::amd(text_of(&name), driver, target)?, target.into()));
        }
        let mut sm = 0;
        for attribute in COMPUTE_CAPABILITY {
            let mut digit = 0;
            // SAFETY: it writes one integer.
            unsafe {
                call!(self, "cuDeviceGetAttribute", &mut digit => *mut c_int, attribute => c_int, device => c_int)
            }?;
            sm = 10 * sm + digit as u32;
        }
        let driver = format!("CUDA {}.{}", version / 1000, version % 1000 / 10);
        Ok((Card::nvidia(text_of(&name), driver, sm)?, format!("sm_{sm}")))
    }

    pub fn into_context(self, number: usize) -> Result<Context> {
        let (device, mut handle) = (self.device(number)?, 0);
        if self.vendor != Vendor::Amd {
            // SAFETY: it writes one handle.
            unsafe {
                call!(self, "cuDevicePrimaryCtxRetain", &mut handle => *mut Handle, device => c_int)
            }?;
        }
        Ok(Context { driver: self, number: number as c_int, handle })
    }
}

impl Context {
    /// Which card is current belongs to each thread, so every use begins with this.
    fn entered(&self) -> Result<&Driver> {
        let driver = &self.driver;
        // SAFETY: both are the driver's own.
        unsafe {
            match driver.vendor {
                Vendor::Amd => call!(driver, "hipSetDevice", self.number => c_int),
                _ => call!(driver, "cuCtxSetCurrent", self.handle => Handle),
            }
        }
        .map(|()| driver)
    }

    fn wait(&self) -> Result<()> {
        let driver = self.entered()?;
        // SAFETY: it takes nothing.
        unsafe { call!(driver, driver.of("cuCtxSynchronize", "hipDeviceSynchronize")) }
    }

    /// PTX, or a code object. If the card is still sound after a refusal, that is [`ErrorKind::Unsupported`].
    pub fn load(&self, image: &[u8]) -> Result<Module<'_>> {
        let (driver, image) = (self.entered()?, [image, &[0]].concat());
        let (mut handle, mut log) = (0, vec![0_u8; 1 << 14]);
        let mut options = ERROR_LOG_AND_ITS_SIZE;
        let mut values = [log.as_mut_ptr().expose_provenance(), log.len() - 1];
        let (to, image) = (&raw mut handle, image.as_ptr());
        // SAFETY: text ends in a zero, a code object tells its own size, and the log is as long as is said.
        let loaded = unsafe {
            match driver.vendor {
                Vendor::Amd => {
                    call!(driver, "hipModuleLoadData", to => *mut Handle, image => *const u8)
                }
                _ => call!(
                    driver, "cuModuleLoadDataEx", to => *mut Handle, image => *const u8, 2 => c_uint,
                    options.as_mut_ptr() => *mut c_int, values.as_mut_ptr() => *mut usize
                ),
            }
        };
        if let Err(error) = loaded {
            self.wait()?;
            let message = format!("the driver refuses the code: {error}\n{}", text_of(&log));
            return Err(Error::new(ErrorKind::Unsupported, message.trim_end()));
        }
        Ok(Module(self, handle))
    }

    /// It holds anything.
    pub fn allocate(&self, bytes: usize) -> Result<Memory<'_>> {
        let (driver, mut address) = (self.entered()?, 0);
        let name = driver.of("cuMemAlloc_v2", "hipMalloc");
        // SAFETY: it writes one address. CUDA refuses a size of zero.
        unsafe { call!(driver, name, &mut address => *mut u64, bytes.max(1) => usize) }?;
        Ok(Memory { context: self, address })
    }

    pub fn upload(&self, bytes: &[u8]) -> Result<Memory<'_>> {
        let memory = self.allocate(bytes.len())?;
        self.write(memory.address, bytes).map(|()| memory)
    }

    /// The driver checks that the card has memory there.
    pub fn write(&self, address: u64, bytes: &[u8]) -> Result<()> {
        let driver = self.entered()?;
        let name = driver.of("cuMemcpyHtoD_v2", "hipMemcpyHtoD");
        // SAFETY: it reads so many bytes.
        unsafe {
            call!(driver, name, address => u64, bytes.as_ptr() => *const u8, bytes.len() => usize)
        }
    }

    pub fn read(&self, address: u64, bytes: &mut [u8]) -> Result<()> {
        let (driver, length) = (self.entered()?, bytes.len());
        let name = driver.of("cuMemcpyDtoH_v2", "hipMemcpyDtoH");
        // SAFETY: it writes so many bytes.
        unsafe {
            call!(driver, name, bytes.as_mut_ptr() => *mut u8, address => u64, length => usize)
        }
    }
}

impl Module<'_> {
    /// The address of a `__device__` or `__constant__` variable.
    pub fn variable(&self, name: &str) -> Result<u64> {
        let (driver, name, mut address, mut size) = (self.0.entered()?, c_name(name)?, 0, 0);
        // SAFETY: it writes an address and a size.
        unsafe {
            call!(
                driver, driver.of("cuModuleGetGlobal_v2", "hipModuleGetGlobal"), &mut address => *mut u64,
                &mut size => *mut usize, self.1 => Handle, name.as_ptr() => *const c_char
            )
        }?;
        Ok(address)
    }

    /// Runs a kernel, and waits for it.
    ///
    /// # Safety
    ///
    /// There must be an argument for each of the kernel's parameters, and at least as long.
    pub unsafe fn launch(&self, entry: &str, shape: Shape, arguments: &[&[u8]]) -> Result<()> {
        let (driver, entry, mut function) = (self.0.entered()?, c_name(entry)?, 0);
        let (([x, y, z], [width, height, depth], shared), mut pointers) =
            (shape, Vec::from_iter(arguments.iter().map(|bytes| bytes.as_ptr())));
        // SAFETY: these are the functions' types, and the caller vouches for the arguments.
        unsafe {
            call!(
                driver, driver.of("cuModuleGetFunction", "hipModuleGetFunction"),
                &mut function => *mut Handle, self.1 => Handle, entry.as_ptr() => *const c_char
            )?;
            // Beyond 48 KiB in all, CUDA wants to be told first.
            if shared > 0 && driver.vendor != Vendor::Amd {
                call!(
                    driver, "cuFuncSetAttribute", function => Handle, MAX_DYNAMIC_SHARED_BYTES => c_int,
                    shared as c_int => c_int
                )?;
            }
            call!(
                driver, driver.of("cuLaunchKernel", "hipModuleLaunchKernel"), function => Handle,
                x => c_uint, y => c_uint, z => c_uint, width => c_uint, height => c_uint, depth => c_uint,
                shared => c_uint, null_mut() => *mut c_void, pointers.as_mut_ptr() => *mut *const u8,
                null_mut() => *mut c_void
            )?;
        }
        self.0.wait()
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        let Ok(driver) = self.0.entered() else { return };
        // SAFETY: the handle is not used again.
        _ = unsafe {
            call!(driver, driver.of("cuModuleUnload", "hipModuleUnload"), self.1 => Handle)
        };
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        let Ok(driver) = self.context.entered() else { return };
        // SAFETY: the address is not used again.
        _ = unsafe { call!(driver, driver.of("cuMemFree_v2", "hipFree"), self.address => u64) };
    }
}
