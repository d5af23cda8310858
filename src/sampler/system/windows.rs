//! On Windows a thread is suspended while its registers and its stack are copied.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::sync::Arc;
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{INVALID_HANDLE_VALUE, LocalFree, WAIT_OBJECT_0};
use windows_sys::Win32::System::Diagnostics::Debug::{
    CONTEXT, CONTEXT_CONTROL_AMD64, CONTEXT_INTEGER_AMD64, GetThreadContext,
};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleA, GetProcAddress};
use windows_sys::Win32::System::Memory::{MEM_COMMIT, MEMORY_BASIC_INFORMATION, VirtualQuery};
use windows_sys::Win32::System::Threading::{
    GetCurrentThread, GetCurrentThreadId, GetThreadDescription, OpenThread, ResumeThread,
    SetThreadPriority, SuspendThread, THREAD_GET_CONTEXT, THREAD_PRIORITY_HIGHEST,
    THREAD_QUERY_INFORMATION, THREAD_SUSPEND_RESUME, THREAD_SYNCHRONIZE, WaitForSingleObject,
};
use windows_sys::Win32::System::WindowsProgramming::QueryThreadCycleTime;

use super::{MAX_STACK_BYTES, Registers, SampledThread, Snapshot, Tick};
use crate::instrument::ThreadRole;

/// The list has every thread of the system and takes milliseconds, so it is not made at each tick.
const LISTING_PERIOD: Duration = Duration::from_millis(250);
/// A thread that is in one of these is not running.
const WAITS: [(&CStr, &CStr); 12] = [
    (c"ntdll", c"NtDelayExecution"),
    (c"ntdll", c"NtRemoveIoCompletion"),
    (c"ntdll", c"NtRemoveIoCompletionEx"),
    (c"ntdll", c"NtSignalAndWaitForSingleObject"),
    (c"ntdll", c"NtWaitForAlertByThreadId"),
    (c"ntdll", c"NtWaitForKeyedEvent"),
    (c"ntdll", c"NtWaitForMultipleObjects"),
    (c"ntdll", c"NtWaitForSingleObject"),
    (c"ntdll", c"NtWaitForWorkViaWorkerFactory"),
    (c"win32u", c"NtUserGetMessage"),
    (c"win32u", c"NtUserMsgWaitForMultipleObjectsEx"),
    (c"win32u", c"NtUserWaitMessage"),
];
/// Each of those is this many bytes of code around a system call.
const WAIT_BYTES: u64 = 32;

/// The system wants it aligned, which its declaration does not say.
#[repr(align(16))]
#[derive(Default)]
struct AlignedContext(CONTEXT);

struct Thread {
    handle: OwnedHandle,
    name: Arc<str>,
    /// The processor's cycles that it had used at the last tick.
    cycles: u64,
}

pub(in crate::sampler) struct Threads {
    known: BTreeMap<u32, Thread>,
    last_listing: Option<Instant>,
    wait_addresses: Vec<u64>,
    stack: Vec<u8>,
}

impl Threads {
    pub(in crate::sampler) fn new() -> Result<Self, String> {
        // SAFETY: both calls only look names up, and take a missing library.
        let address_of = |(library, name): (&CStr, &CStr)| unsafe {
            let module = GetModuleHandleA(library.as_ptr().cast());
            Some(GetProcAddress(module, name.as_ptr().cast())? as usize as u64)
        };
        Ok(Self {
            known: BTreeMap::new(),
            last_listing: None,
            wait_addresses: WAITS.into_iter().filter_map(address_of).collect(),
            stack: vec![0; MAX_STACK_BYTES],
        })
    }

    /// Samples each thread that is running.
    pub(in crate::sampler) fn sample(&mut self, tick: Tick, receive: &mut dyn FnMut(Snapshot<'_>)) {
        self.update_list();
        for (&id, thread) in &mut self.known {
            if !thread.has_run() {
                continue;
            }
            let Some(sampled) = SampledThread::of(id.into(), &thread.name) else {
                continue;
            };
            let Some((time_ns, registers, stack_bytes)) = thread.copy_state(&mut self.stack) else {
                continue;
            };
            let is_in = |wait: &u64| (*wait..wait + WAIT_BYTES).contains(&registers.instruction);
            if !self.wait_addresses.iter().any(is_in) {
                receive(Snapshot {
                    thread: &sampled,
                    time_ns,
                    duration: tick.duration(tick.elapsed),
                    registers,
                    stack: &self.stack[..stack_bytes],
                });
            }
        }
    }

    /// No sample is ever outstanding here.
    pub(in crate::sampler) fn collect(&mut self, _: &mut dyn FnMut(Snapshot<'_>)) {}

    fn update_list(&mut self) {
        let mut ids: Vec<u32> = ThreadRole::threads()
            .into_iter()
            .map(|id| id as u32)
            .collect();
        if self
            .last_listing
            .is_none_or(|last| last.elapsed() > LISTING_PERIOD)
        {
            ids.extend(list_threads());
            self.known.retain(|_, thread| !thread.has_ended());
            self.last_listing = Some(Instant::now());
        }
        for id in ids {
            // SAFETY: this only returns a number.
            let is_this_thread = id == unsafe { GetCurrentThreadId() };
            if !is_this_thread
                && !self.known.contains_key(&id)
                && let Some(thread) = Thread::open(id)
            {
                self.known.insert(id, thread);
            }
        }
    }
}

impl Thread {
    fn open(id: u32) -> Option<Self> {
        let rights = THREAD_GET_CONTEXT
            | THREAD_QUERY_INFORMATION
            | THREAD_SUSPEND_RESUME
            | THREAD_SYNCHRONIZE;
        // SAFETY: a handle that is not null is ours to close.
        let handle = unsafe {
            let handle = OpenThread(rights, 0, id);
            if handle.is_null() {
                return None;
            }
            OwnedHandle::from_raw_handle(handle)
        };
        Some(Self {
            name: name_of(&handle).unwrap_or_else(|| "thread".into()).into(),
            handle,
            cycles: 0,
        })
    }

    fn has_ended(&self) -> bool {
        // SAFETY: the handle is open.
        unsafe { WaitForSingleObject(self.handle.as_raw_handle(), 0) == WAIT_OBJECT_0 }
    }

    /// Whether it has run since the last tick. Where the system does not count, it may have.
    fn has_run(&mut self) -> bool {
        let before = self.cycles;
        // SAFETY: the handle is open, and the call writes one number.
        let is_counted =
            unsafe { QueryThreadCycleTime(self.handle.as_raw_handle(), &mut self.cycles) != 0 };
        !is_counted || self.cycles != before
    }

    /// Returns the time, the registers, and how many bytes of the stack it has copied.
    fn copy_state(&self, copy: &mut [u8]) -> Option<(i64, Registers, usize)> {
        let handle = self.handle.as_raw_handle();
        let mut context = AlignedContext::default();
        context.0.ContextFlags = CONTEXT_CONTROL_AMD64 | CONTEXT_INTEGER_AMD64;
        // SAFETY: the thread is another, and is resumed on every path. Its stack cannot change or go
        // away in between.
        unsafe {
            if SuspendThread(handle) == u32::MAX {
                return None;
            }
            let has_context = GetThreadContext(handle, &mut context.0) != 0;
            let stack_bytes = if has_context {
                copy_stack(context.0.Rsp, copy)
            } else {
                0
            };
            let time_ns = puffin::now_ns();
            ResumeThread(handle);

            let registers = Registers {
                instruction: context.0.Rip,
                stack_pointer: context.0.Rsp,
                frame_pointer: context.0.Rbp,
            };
            if has_context {
                Some((time_ns, registers, stack_bytes))
            } else {
                None
            }
        }
    }
}

/// Copies from the stack pointer to the end of its region, and returns how many bytes that is.
///
/// # Safety
/// The stack must be that of a suspended thread.
unsafe fn copy_stack(stack_pointer: u64, copy: &mut [u8]) -> usize {
    const PAGE_GUARD: u32 = 0x100;
    let source = stack_pointer as *const u8;
    let mut region = MEMORY_BASIC_INFORMATION::default();
    // SAFETY: the query writes only to `region`, and only memory that it finds readable is read.
    unsafe {
        let is_known = VirtualQuery(source.cast(), &mut region, size_of_val(&region)) != 0;
        if !is_known || region.State != MEM_COMMIT || region.Protect & PAGE_GUARD != 0 {
            return 0;
        }
        let end = region.BaseAddress.addr() + region.RegionSize;
        let bytes = (end - source.addr()).min(copy.len());
        std::ptr::copy_nonoverlapping(source, copy.as_mut_ptr(), bytes);
        bytes
    }
}

fn name_of(thread: &OwnedHandle) -> Option<String> {
    let mut text = std::ptr::null_mut();
    // SAFETY: on success the call gives a text that ends in a zero, and that is ours to free.
    let name = unsafe {
        if GetThreadDescription(thread.as_raw_handle(), &mut text) < 0 {
            return None;
        }
        let length = (0..)
            .take_while(|&position| *text.add(position) != 0)
            .count();
        let name = String::from_utf16_lossy(std::slice::from_raw_parts(text, length));
        LocalFree(text.cast());
        name
    };
    if name.is_empty() { None } else { Some(name) }
}

/// The ids of this process's threads.
fn list_threads() -> Vec<u32> {
    let mut ids = Vec::new();
    // SAFETY: the snapshot is ours to close, and each call writes only to `entry`.
    unsafe {
        let snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
        if snapshot == INVALID_HANDLE_VALUE {
            return ids;
        }
        let snapshot = OwnedHandle::from_raw_handle(snapshot);
        let mut entry = THREADENTRY32 {
            dwSize: size_of::<THREADENTRY32>() as u32,
            ..THREADENTRY32::default()
        };
        let mut has_entry = Thread32First(snapshot.as_raw_handle(), &mut entry) != 0;
        while has_entry {
            if entry.th32OwnerProcessID == std::process::id() {
                ids.push(entry.th32ThreadID);
            }
            has_entry = Thread32Next(snapshot.as_raw_handle(), &mut entry) != 0;
        }
    }
    ids
}

/// Asks for the calling thread to be woken promptly.
pub(in crate::sampler) fn wake_on_time() {
    // SAFETY: this changes only how this thread is scheduled.
    unsafe { SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_HIGHEST) };
}
