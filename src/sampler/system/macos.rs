//! On macOS a thread is suspended while its registers and its stack are copied.

#![allow(
    deprecated,
    reason = "every macOS has thread_suspend, which mach2 would have us replace"
)]

use std::ffi::CStr;
use std::sync::Arc;

use mach2::kern_return::KERN_SUCCESS;
use mach2::mach_port::mach_port_deallocate;
use mach2::mach_types::thread_act_t;
use mach2::task::task_threads;
use mach2::thread_act::{thread_get_state, thread_resume, thread_suspend};
use mach2::traps::mach_task_self;
use mach2::vm::{mach_vm_deallocate, mach_vm_read_overwrite};

use super::{MAX_STACK_BYTES, Registers, SampledThread, Snapshot, Tick};

/// The stack is copied a page at a time, since a copy fails whole if it reaches past the end.
const PAGE_BYTES: u64 = 16 << 10;

pub(in crate::sampler) struct Threads {
    stack: Vec<u8>,
}

impl Threads {
    pub(in crate::sampler) fn new() -> Result<Self, String> {
        Ok(Self {
            stack: vec![0; MAX_STACK_BYTES],
        })
    }

    /// Samples each thread that is running.
    pub(in crate::sampler) fn sample(&mut self, tick: Tick, receive: &mut dyn FnMut(Snapshot<'_>)) {
        for thread in list_threads() {
            // The sampler's own thread has the workbench's role, so it never suspends itself.
            if let Some(name) = thread.name_if_running()
                && let Some(sampled) = SampledThread::of(thread.0.into(), &name)
                && let Some((time_ns, registers, stack_bytes)) = thread.copy_state(&mut self.stack)
            {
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
}

/// A right to a thread's port, which is given back when this is dropped.
struct Thread(thread_act_t);

impl Drop for Thread {
    fn drop(&mut self) {
        // SAFETY: the right is ours.
        unsafe { mach_port_deallocate(mach_task_self(), self.0) };
    }
}

impl Thread {
    fn name_if_running(&self) -> Option<Arc<str>> {
        // SAFETY: the struct is plain data, the call writes only to it, and the name ends in a zero.
        unsafe {
            let mut info: libc::thread_extended_info = std::mem::zeroed();
            let mut count = libc::THREAD_EXTENDED_INFO_COUNT;
            let flavour = libc::THREAD_EXTENDED_INFO as u32;
            let result = libc::thread_info(self.0, flavour, (&raw mut info).cast(), &mut count);
            if result != KERN_SUCCESS || info.pth_run_state != libc::TH_STATE_RUNNING {
                return None;
            }
            let name = CStr::from_ptr(info.pth_name.as_ptr()).to_string_lossy();
            Some(if name.is_empty() {
                "thread".into()
            } else {
                name.into()
            })
        }
    }

    /// Returns the time, the registers, and how many bytes of the stack it has copied.
    fn copy_state(&self, copy: &mut [u8]) -> Option<(i64, Registers, usize)> {
        // SAFETY: the thread is another, and is resumed on every path.
        unsafe {
            if thread_suspend(self.0) != KERN_SUCCESS {
                return None;
            }
            let registers = self.registers();
            let time_ns = puffin::now_ns();
            let state =
                registers.map(|found| (time_ns, found, copy_stack(found.stack_pointer, copy)));
            thread_resume(self.0);
            state
        }
    }

    #[cfg(target_arch = "aarch64")]
    fn registers(&self) -> Option<Registers> {
        let mut state = mach2::structs::arm_thread_state64_t::new();
        self.read_state(mach2::thread_status::ARM_THREAD_STATE64, &mut state)?;
        Some(Registers {
            instruction: state.__pc,
            stack_pointer: state.__sp,
            frame_pointer: state.__fp,
            link: state.__lr,
        })
    }

    #[cfg(target_arch = "x86_64")]
    fn registers(&self) -> Option<Registers> {
        let mut state = mach2::structs::x86_thread_state64_t::new();
        self.read_state(mach2::thread_status::x86_THREAD_STATE64, &mut state)?;
        Some(Registers {
            instruction: state.__rip,
            stack_pointer: state.__rsp,
            frame_pointer: state.__rbp,
        })
    }

    fn read_state<T: Copy>(&self, flavour: i32, state: &mut T) -> Option<()> {
        let mut words = (size_of::<T>() / size_of::<u32>()) as u32;
        let state = std::ptr::from_mut(state).cast();
        // SAFETY: the call writes no more than that many words, and the state is plain integers.
        let result = unsafe { thread_get_state(self.0, flavour, state, &mut words) };
        if result == KERN_SUCCESS {
            Some(())
        } else {
            None
        }
    }
}

/// Copies from the stack pointer up as far as there is memory, and returns how many bytes that is.
fn copy_stack(stack_pointer: u64, copy: &mut [u8]) -> usize {
    let mut copied = 0;
    while copied < copy.len() {
        let from = stack_pointer + copied as u64;
        let room = &mut copy[copied..];
        let wanted = (PAGE_BYTES - from % PAGE_BYTES).min(room.len() as u64);
        let to = room.as_mut_ptr() as u64;
        let mut read = 0;
        // SAFETY: the copy has room, and the kernel refuses memory that is not there.
        let result =
            unsafe { mach_vm_read_overwrite(mach_task_self(), from, wanted, to, &mut read) };
        if result != KERN_SUCCESS || read == 0 {
            break;
        }
        copied += read as usize;
    }
    copied
}

fn list_threads() -> Vec<Thread> {
    let mut ports = std::ptr::null_mut();
    let mut count = 0;
    // SAFETY: on success the call gives a list of `count` rights, and both are ours to give back.
    unsafe {
        if task_threads(mach_task_self(), &mut ports, &mut count) != KERN_SUCCESS {
            return Vec::new();
        }
        let list = std::slice::from_raw_parts(ports, count as usize);
        let threads = list.iter().copied().map(Thread).collect();
        mach_vm_deallocate(mach_task_self(), ports as u64, size_of_val(list) as u64);
        threads
    }
}

/// Asks for the calling thread to be woken promptly.
pub(in crate::sampler) fn wake_on_time() {
    // SAFETY: this changes only how this thread is scheduled.
    unsafe {
        libc::pthread_set_qos_class_self_np(libc::qos_class_t::QOS_CLASS_USER_INTERACTIVE, 0)
    };
}
