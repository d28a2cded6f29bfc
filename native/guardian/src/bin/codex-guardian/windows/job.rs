use std::io::{self, IsTerminal};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::{null, null_mut};

use codex_guardian::table::Identity;
use codex_guardian::tree::{job_members, job_name};
use codex_guardian::{Orders, is_batch_file};
use windows_sys::Win32::Foundation::{ERROR_ALREADY_EXISTS, GetLastError, HANDLE};
use windows_sys::Win32::System::JobObjects::{
    CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_BASIC_ACCOUNTING_INFORMATION,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectBasicAccountingInformation, JobObjectExtendedLimitInformation,
    QueryInformationJobObject, SetInformationJobObject, TerminateJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, CreateProcessW, DeleteProcThreadAttributeList, EXTENDED_STARTUPINFO_PRESENT, GetExitCodeProcess,
    INFINITE, InitializeProcThreadAttributeList, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, PROC_THREAD_ATTRIBUTE_JOB_LIST,
    PROCESS_INFORMATION, STARTF_USESTDHANDLES, STARTUPINFOEXW, UpdateProcThreadAttribute, WaitForSingleObject,
};

use super::command_line::command_line;
use super::long_path::program_path;

pub struct Job(OwnedHandle);

pub struct Program {
    pub id: u32,
    handle: OwnedHandle,
}

impl Job {
    /// It allows no breakaway, so `CreateProcess` cannot start a descendant outside it.
    pub fn new(guardian: Identity) -> io::Result<Self> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
        let name = job_name(guardian);
        // SAFETY: the name ends in NUL, a handle that is returned has no other owner, and `limits` has the size given.
        unsafe {
            let handle = CreateJobObjectW(null(), name.as_ptr());
            // If the name is taken, this is somebody else's Job.
            check((!handle.is_null() && GetLastError() != ERROR_ALREADY_EXISTS).into())?;
            let job = Self(OwnedHandle::from_raw_handle(handle));
            check(SetInformationJobObject(
                handle,
                JobObjectExtendedLimitInformation,
                (&raw const limits).cast(),
                size_of_val(&limits) as u32,
            ))?;
            Ok(job)
        }
    }

    /// The program is born inside the Job, with no console window of its own and these three handles only.
    pub fn spawn(&self, orders: &Orders, streams: [OwnedHandle; 3]) -> io::Result<Program> {
        if is_batch_file(&orders.program) {
            return Err(io::Error::other(
                "cmd.exe would read a batch file's arguments as commands; name the program that it runs",
            ));
        }
        let path = program_path(&orders.program)?;
        let program: Vec<u16> = path.encode_wide().chain([0]).collect();
        // A console's handles work only in a process that is attached to that console, and this flag makes a new one.
        let console = if streams.iter().any(IsTerminal::is_terminal) { 0 } else { CREATE_NO_WINDOW };
        let mut line = command_line([&path].into_iter().chain(&orders.args).map(AsRef::as_ref));
        let handles: [HANDLE; 3] = streams.each_ref().map(AsRawHandle::as_raw_handle);
        let jobs = [self.0.as_raw_handle()];
        let mut startup = STARTUPINFOEXW::default();
        startup.StartupInfo.cb = size_of_val(&startup) as u32;
        startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
        [startup.StartupInfo.hStdInput, startup.StartupInfo.hStdOutput, startup.StartupInfo.hStdError] = handles;
        let mut created = PROCESS_INFORMATION::default();

        // SAFETY: the attribute list has the size that Windows asked for, and it and all that it points to outlive
        // `CreateProcessW`. Both strings end in NUL. The two handles that come back have no other owner.
        unsafe {
            let mut size = 0;
            InitializeProcThreadAttributeList(null_mut(), 2, 0, &mut size);
            let mut storage = vec![0usize; size.div_ceil(size_of::<usize>())];
            let list = storage.as_mut_ptr().cast();
            check(InitializeProcThreadAttributeList(list, 2, 0, &mut size))?;
            for (attribute, value) in
                [(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, &handles[..]), (PROC_THREAD_ATTRIBUTE_JOB_LIST, &jobs[..])]
            {
                check(UpdateProcThreadAttribute(
                    list,
                    0,
                    attribute as usize,
                    value.as_ptr().cast(),
                    size_of_val(value),
                    null_mut(),
                    null(),
                ))?;
            }
            startup.lpAttributeList = list;
            let (flags, startup) = (console | EXTENDED_STARTUPINFO_PRESENT, (&raw const startup).cast());
            let outcome = check(CreateProcessW(
                program.as_ptr(),
                line.as_mut_ptr(),
                null(),
                null(),
                1,
                flags,
                null(),
                null(),
                startup,
                &mut created,
            ));
            DeleteProcThreadAttributeList(list);
            outcome?;
            drop(OwnedHandle::from_raw_handle(created.hThread));
            Ok(Program { id: created.dwProcessId, handle: OwnedHandle::from_raw_handle(created.hProcess) })
        }
    }

    pub fn is_empty(&self) -> bool {
        let mut counts = JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default();
        let (target, size) = ((&raw mut counts).cast(), size_of_val(&counts) as u32);
        // SAFETY: `target` is writable for `size` bytes.
        let status = unsafe {
            QueryInformationJobObject(
                self.0.as_raw_handle(),
                JobObjectBasicAccountingInformation,
                target,
                size,
                null_mut(),
            )
        };
        status != 0 && counts.ActiveProcesses == 0
    }

    pub fn members(&self) -> Vec<u32> {
        job_members(self.0.as_handle())
    }

    pub fn end(&self) {
        // SAFETY: the handle is open.
        unsafe { TerminateJobObject(self.0.as_raw_handle(), 1) };
    }
}

impl Program {
    pub fn wait(self) -> Option<i32> {
        let (handle, mut code) = (self.handle.as_raw_handle(), 0);
        // SAFETY: the handle is open, and `code` is writable.
        let status = unsafe {
            WaitForSingleObject(handle, INFINITE);
            GetExitCodeProcess(handle, &mut code)
        };
        (status != 0).then_some(code.cast_signed())
    }
}

fn check(status: i32) -> io::Result<()> {
    if status == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::time::Duration;

    use codex_guardian::tree::identify;
    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    use super::*;

    fn inheritable(handle: impl Into<OwnedHandle>) -> io::Result<OwnedHandle> {
        let handle = handle.into();
        // SAFETY: the handle is open.
        check(unsafe { SetHandleInformation(handle.as_raw_handle(), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) })?;
        Ok(handle)
    }

    #[test]
    fn a_job_that_outlasts_its_guardian_does_not_stop_the_next_with_that_process_id() -> io::Result<()> {
        let earlier = Identity { pid: std::process::id(), started: 1 };
        let _lingering = Job::new(earlier)?;

        assert_eq!(Job::new(earlier).err().map(|error| error.kind()), Some(io::ErrorKind::AlreadyExists));
        assert!(Job::new(Identity { started: 2, ..earlier })?.is_empty());
        Ok(())
    }

    #[test]
    fn the_program_inherits_its_streams_and_no_other_handle() -> io::Result<()> {
        let ((stdin, mut to_stdin), (_from_output, output)) = (io::pipe()?, io::pipe()?);
        let (stray, mut to_stray) = io::pipe()?;
        let stray = inheritable(stray)?;
        let shell = std::env::var_os("ComSpec").expect("Windows names its shell");
        let streams = [inheritable(stdin)?, inheritable(output.try_clone()?)?, inheritable(output)?];
        let job = Job::new(identify(std::process::id())?)?;
        job.spawn(&Orders::new(Duration::ZERO, shell, Vec::new()), streams)?;
        drop(stray);

        // A pipe takes a write only while some process holds its other end.
        assert_eq!(to_stray.write(b" ").map_err(|error| error.kind()), Err(io::ErrorKind::BrokenPipe));
        assert_eq!(to_stdin.write(b" ")?, 1);
        Ok(())
    }
}
