//! The signal that makes a thread copy its registers and its stack into a slot.
//!
//! The slots are static, so a signal that comes late finds nothing freed.

use std::cell::UnsafeCell;
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::{MAX_STACK_BYTES, Registers};

/// Debuggers pass this signal on without stopping.
const SIGNAL: c_int = libc::SIGPROF;
/// This many threads can be sampled at one tick. A slot takes memory only once it is used.
const SLOT_COUNT: usize = 128;

// A slot's state is one of these, or the positive id of the thread that has been asked to fill it.
const FREE: i32 = 0;
const BEING_FILLED: i32 = -1;
const FILLED: i32 = -2;

pub(super) struct Answer {
    pub time_ns: i64,
    pub registers: Registers,
    pub was_in_system_call: bool,
    stack_bytes: usize,
    stack: [u8; MAX_STACK_BYTES],
}

impl Answer {
    pub(super) fn stack(&self) -> &[u8] {
        &self.stack[..self.stack_bytes]
    }
}

struct Answers([UnsafeCell<Answer>; SLOT_COUNT]);

// SAFETY: an answer is written only by the thread that set its state to `BEING_FILLED`, and read
// only by its `Request` while the state is `FILLED`.
unsafe impl Sync for Answers {}

static STATES: [AtomicI32; SLOT_COUNT] = [const { AtomicI32::new(FREE) }; SLOT_COUNT];
// SAFETY: all zeros is a valid answer.
static ANSWERS: Answers = unsafe { std::mem::zeroed() };

/// Installs the handler, which stays for good: without one, the signal would end the program.
pub(super) fn install() -> Result<(), String> {
    static IS_INSTALLED: OnceLock<bool> = OnceLock::new();
    // Its first call sets the clock up, which the handler could not do.
    puffin::now_ns();
    // SAFETY: the structs are plain data, and the handler does only what one may.
    let is_installed = IS_INSTALLED.get_or_init(|| unsafe {
        let mut earlier: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGNAL, std::ptr::null(), &mut earlier);
        if ![libc::SIG_DFL, libc::SIG_IGN].contains(&earlier.sa_sigaction) {
            return false;
        }
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = (handle as *const ()).addr();
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        libc::sigaction(SIGNAL, &action, std::ptr::null_mut()) == 0
    });
    if *is_installed {
        Ok(())
    } else {
        Err("another profiler in this program already handles SIGPROF".into())
    }
}

/// A slot that a thread has been asked to fill. Dropping this frees it.
pub(super) struct Request {
    slot: usize,
}

impl Request {
    /// `None` if every slot is taken or the thread has ended.
    pub(super) fn send(thread: libc::pid_t) -> Option<Self> {
        let take = |state: &AtomicI32| {
            state
                .compare_exchange(FREE, thread, AcqRel, Relaxed)
                .is_ok()
        };
        let request = Self {
            slot: STATES.iter().position(take)?,
        };
        // SAFETY: this sends a signal that has a handler to a thread of this process.
        let result = unsafe { libc::syscall(libc::SYS_tgkill, libc::getpid(), thread, SIGNAL) };
        if result == 0 { Some(request) } else { None }
    }

    pub(super) fn is_answered(&self) -> bool {
        STATES[self.slot].load(Acquire) == FILLED
    }

    pub(super) fn answer(&self) -> Option<&Answer> {
        if !self.is_answered() {
            return None;
        }
        // SAFETY: nothing writes to a filled slot, and only dropping `self` frees it.
        Some(unsafe { &*ANSWERS.0[self.slot].get() })
    }
}

impl Drop for Request {
    fn drop(&mut self) {
        let free_unless_in_use = |state| match state {
            BEING_FILLED => None,
            _ => Some(FREE),
        };
        let state = &STATES[self.slot];
        while state
            .try_update(AcqRel, Acquire, free_unless_in_use)
            .is_err()
        {
            std::thread::yield_now();
        }
    }
}

extern "C" fn handle(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes this thread's context. All that is called here is safe in a handler.
    unsafe {
        let errno = *libc::__errno_location();
        let context = &mut (*context.cast::<libc::ucontext_t>()).uc_mcontext;
        let thread = libc::gettid();
        for (state, answer) in STATES.iter().zip(&ANSWERS.0) {
            if state.load(Relaxed) == thread
                && state
                    .compare_exchange(thread, BEING_FILLED, Acquire, Relaxed)
                    .is_ok()
            {
                let answer = &mut *answer.get();
                answer.was_in_system_call = system_call_result(context).is_some();
                fill(answer, registers_of(context), thread);
                state.store(FILLED, Release);
            }
        }
        finish_interrupted_sleep(context);
        *libc::__errno_location() = errno;
    }
}

fn fill(answer: &mut Answer, registers: Registers, thread: libc::pid_t) {
    answer.time_ns = puffin::now_ns();
    answer.registers = registers;

    // The C library keeps a thread's own block just above its stack.
    // SAFETY: this only returns a number.
    let thread_block = unsafe { libc::pthread_self() } as u64;
    let above_bytes = thread_block.wrapping_sub(registers.stack_pointer);
    let wanted_bytes = above_bytes.min(MAX_STACK_BYTES as u64) as usize;
    let copy = libc::iovec {
        iov_base: answer.stack.as_mut_ptr().cast(),
        iov_len: wanted_bytes,
    };
    let stack = libc::iovec {
        iov_base: registers.stack_pointer as *mut c_void,
        iov_len: wanted_bytes,
    };
    // SAFETY: the copy has room. The kernel stops at memory that is not there, where a plain copy
    // would crash, as above the main thread's stack or a coroutine's.
    let copied_bytes = unsafe { libc::process_vm_readv(thread, &copy, 1, &stack, 1, 0) };
    answer.stack_bytes = copied_bytes.max(0) as usize;
}

/// A thread can fall asleep just after it was seen running, and the signal then ends that sleep
/// early. Until the handler returns, the kernel still knows how to go on with it.
///
/// # Safety
/// `context` must be that of the signal that is being handled.
unsafe fn finish_interrupted_sleep(context: &mut libc::mcontext_t) {
    // SAFETY: as above.
    let Some(result) = (unsafe { system_call_result(context) }) else {
        return;
    };
    if *result != -i64::from(libc::EINTR) {
        return;
    }
    // SAFETY: for a call that cannot be continued, this just fails as that call did.
    unsafe {
        *result = match libc::syscall(libc::SYS_restart_syscall) {
            -1 => -i64::from(*libc::__errno_location()),
            value => value,
        };
    }
}

#[cfg(target_arch = "x86_64")]
fn registers_of(context: &libc::mcontext_t) -> Registers {
    Registers {
        instruction: context.gregs[libc::REG_RIP as usize] as u64,
        stack_pointer: context.gregs[libc::REG_RSP as usize] as u64,
        frame_pointer: context.gregs[libc::REG_RBP as usize] as u64,
    }
}

/// The register with the result, if the thread was just returning from a system call.
#[cfg(target_arch = "x86_64")]
unsafe fn system_call_result(context: &mut libc::mcontext_t) -> Option<&mut i64> {
    // The `syscall` instruction leaves the address after it in RCX.
    if context.gregs[libc::REG_RCX as usize] != context.gregs[libc::REG_RIP as usize] {
        return None;
    }
    Some(&mut context.gregs[libc::REG_RAX as usize])
}

#[cfg(target_arch = "aarch64")]
fn registers_of(context: &libc::mcontext_t) -> Registers {
    Registers {
        instruction: context.pc,
        stack_pointer: context.sp,
        frame_pointer: context.regs[29],
        link: context.regs[30],
    }
}

/// The register with the result, if the thread was just returning from a system call.
#[cfg(target_arch = "aarch64")]
unsafe fn system_call_result(context: &mut libc::mcontext_t) -> Option<&mut i64> {
    const SUPERVISOR_CALL: u32 = 0xD400_0001;
    const SMALLEST_PAGE_BYTES: u64 = 4096;
    if context.pc.is_multiple_of(SMALLEST_PAGE_BYTES) {
        return None;
    }
    // SAFETY: the instruction before is in the page that the thread is running.
    if unsafe { *((context.pc - 4) as *const u32) } != SUPERVISOR_CALL {
        return None;
    }
    Some(bytemuck::cast_mut(&mut context.regs[0]))
}
