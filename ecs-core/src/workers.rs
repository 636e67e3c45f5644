//! The processor features and threads that loops may use.

#[cfg(feature = "parallel")]
use std::sync::{
    Mutex, PoisonError,
    atomic::{AtomicUsize, Ordering},
};

pub(crate) struct Workers {
    avx2: bool,
    #[cfg(feature = "parallel")]
    pool: Option<rayon::ThreadPool>,
}

// A panic in a job leaves the threads as they were. Every iterator refers to the workers.
impl std::panic::RefUnwindSafe for Workers {}

impl Default for Workers {
    fn default() -> Self {
        Self {
            avx2: has_avx2(),
            #[cfg(feature = "parallel")]
            pool: None,
        }
    }
}

/// Lets one sanitized build run a whole test suite on either path.
#[allow(unexpected_cfgs, reason = "only `.ci/sanitize` sets it")]
#[cfg(target_arch = "x86_64")]
fn is_portable_run() -> bool {
    cfg!(ecs_sanitize) && std::env::var_os("ECS_PORTABLE").is_some()
}

fn has_avx2() -> bool {
    #[cfg(target_arch = "x86_64")]
    return !is_portable_run() && std::arch::is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

impl Workers {
    /// True only on a processor that has AVX2.
    #[inline(always)]
    pub fn use_avx2(&self) -> bool {
        self.avx2
    }

    pub fn allow_avx2(&mut self, allowed: bool) {
        self.avx2 = allowed && has_avx2();
    }

    #[inline]
    pub fn threads(&self) -> usize {
        #[cfg(feature = "parallel")]
        if let Some(pool) = &self.pool {
            return pool.current_num_threads();
        }
        1
    }

    #[cfg(feature = "parallel")]
    pub fn set_threads(&mut self, threads: usize) -> Result<(), rayon::ThreadPoolBuildError> {
        let builder = rayon::ThreadPoolBuilder::new().num_threads(threads);
        let builder = builder.thread_name(|number| format!("ecs worker {number}"));
        self.pool = (threads > 1).then(|| builder.build()).transpose()?;
        Ok(())
    }

    /// Works on each job, in any order and on any thread, and returns when all are done.
    pub fn run<J: Send>(&self, jobs: &mut [J], work: impl Fn(&mut J) + Sync) {
        #[cfg(feature = "parallel")]
        if let (Some(pool), 2..) = (&self.pool, jobs.len()) {
            let helpers = jobs.len().min(pool.current_num_threads()) - 1;
            const POLLS: u32 = 1000;
            let finished = AtomicUsize::new(0);
            let waiting = Mutex::new(jobs.iter_mut());
            let lock = || waiting.lock().unwrap_or_else(PoisonError::into_inner);
            let next = || lock().next();
            let drain = || std::iter::from_fn(next).for_each(&work);
            // The calling thread works too, since the pool's threads take a while to wake up.
            return pool.in_place_scope(|scope| {
                for _ in 0..helpers {
                    scope.spawn(|_| {
                        drain();
                        finished.fetch_add(1, Ordering::Relaxed);
                    });
                }
                drain();
                // Poll before the scope puts this thread to sleep: waking outlasts most jobs.
                (0..POLLS)
                    .take_while(|_| finished.load(Ordering::Relaxed) < helpers)
                    .for_each(|_| std::thread::yield_now());
            });
        }
        jobs.iter_mut().for_each(work);
    }
}

// Both paths give the same results, so the public API cannot tell which one ran.
#[cfg(all(test, target_arch = "x86_64"))]
mod tests {
    use super::*;

    #[test]
    fn avx2_is_used_unless_the_world_or_the_build_says_otherwise() {
        let expected = std::arch::is_x86_feature_detected!("avx2") && !is_portable_run();
        let mut workers = Workers::default();
        assert_eq!(workers.use_avx2(), expected);
        workers.allow_avx2(false);
        assert!(!workers.use_avx2());
        workers.allow_avx2(true);
        assert_eq!(workers.use_avx2(), expected);
    }
}
