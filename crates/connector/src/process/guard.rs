//! Ends a process, and all that it started, once its owner lets go of it or ends in any way.

#[cfg(unix)]
pub(super) use self::unix::Guard;
#[cfg(windows)]
pub(super) use self::windows::Guard;

#[cfg(unix)]
mod unix {
    use std::io;
    use std::process::Stdio;

    use tokio::process::{Child, ChildStdin, Command};
    use tokio::sync::watch;

    /// Waits until its input closes, and then ends a process group.
    const SCRIPT: &str = r#"
        read _
        kill -s TERM -- "-$0" || exit
        for _ in 1 2 3; do sleep 1; kill -s 0 -- "-$0" || exit; done
        kill -s KILL -- "-$0"
    "#;

    pub(crate) struct Guard {
        _script_input: Option<ChildStdin>,
    }

    impl Guard {
        /// `leader` must lead a process group. `presence` is held until that group is gone.
        pub(crate) fn over(leader: &Child, presence: Option<watch::Receiver<()>>) -> io::Result<Self> {
            let group = leader.id().ok_or_else(|| io::Error::other("it ended at once"))?;
            let mut command = Command::new("/bin/sh");
            command.args(["-c", SCRIPT, &group.to_string()]).env_clear().env("PATH", "/usr/bin:/bin");
            // In a group of its own, Ctrl+C in the owner's terminal does not reach it.
            command.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
            let mut script = command.spawn()?;
            let input = script.stdin.take();
            tokio::spawn(async move {
                // However the script ended, there is no more to wait for.
                let _ = script.wait().await;
                drop(presence);
            });
            Ok(Self { _script_input: input })
        }
    }
}

#[cfg(windows)]
mod windows {
    use std::io;

    use tokio::process::Child;
    use tokio::sync::watch;
    use win32job::{ExtendedLimitInfo, Job};

    /// The system ends a job's processes when its last handle closes.
    pub(crate) struct Guard {
        _job: Job,
        _presence: Option<watch::Receiver<()>>,
    }

    impl Guard {
        pub(crate) fn over(leader: &Child, presence: Option<watch::Receiver<()>>) -> io::Result<Self> {
            let handle = leader.raw_handle().ok_or_else(|| io::Error::other("it ended at once"))?;
            let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
            job.assign_process(handle as isize)?;
            Ok(Self { _job: job, _presence: presence })
        }
    }
}
