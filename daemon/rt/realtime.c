#include "rt/realtime.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <malloc.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/file.h"

/* Under a lower limit mlockall succeeds, and a later thread or allocation fails instead. */
#define LEAST_LOCK_LIMIT ((rlim_t)256 << 20)

void realtime_tame_allocator(void)
{
    mallopt(M_ARENA_MAX, 1);
}

/* In a rootless container root has every capability, and the scheduler honours none of them. */
static bool is_in_user_namespace(void)
{
    struct buffer map = {0};
    struct error ignored;
    bool inside = file_read("/proc/self/uid_map", 65536, &map, &ignored) &&
                  !strstr(buffer_text(&map), " 4294967295");
    buffer_free(&map);
    return inside;
}

static const char *container_hint(void)
{
    return is_in_user_namespace() ? ". This is a rootless container, where capabilities do not "
                                    "count: raise it on the host, and pass it in with --ulimit"
                                  : "";
}

static bool has_capability(int capability)
{
    if (is_in_user_namespace())
        return false;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[2] = {{0}};
    return syscall(SYS_capget, &header, sets) == 0 && (sets[0].effective & 1U << capability);
}

/* A soft limit below the hard one is the process's own to raise. */
static rlim_t raise_limit(int resource)
{
    struct rlimit limit = {0};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(resource, &limit);
    return limit.rlim_cur;
}

bool realtime_lock_memory(struct error *error)
{
    rlim_t limit = raise_limit(RLIMIT_MEMLOCK);
    if (limit >= LEAST_LOCK_LIMIT || has_capability(CAP_IPC_LOCK))
        return mlockall(MCL_CURRENT | MCL_FUTURE) == 0 ||
               FAIL(error, "memory cannot be locked (%m) although this user has the right to");
    return FAIL(error,
                "memory cannot be locked, as RLIMIT_MEMLOCK (ulimit -l) is %ju KiB. Raise it with "
                "LimitMEMLOCK=infinity in the service, or with 'USER - memlock unlimited' in "
                "/etc/security/limits.conf and a new login%s",
                (uintmax_t)limit / 1024, container_hint());
}

bool realtime_set_priority(pthread_t thread, int priority, struct error *error)
{
    rlim_t limit = raise_limit(RLIMIT_RTPRIO);
    int cause = pthread_setschedparam(thread, SCHED_FIFO,
                                      &(struct sched_param){.sched_priority = priority});
    if (cause == 0)
        return true;
    if (limit >= (rlim_t)priority || has_capability(CAP_SYS_NICE))
        return FAIL(error,
                    "SCHED_FIFO is refused (%s) although this user has the right to it. Look for "
                    "RestrictRealtime= in the service, or a cgroup whose cpu.rt_runtime_us is 0",
                    strerror(cause));
    return FAIL(error,
                "SCHED_FIFO priority %d is refused, as RLIMIT_RTPRIO (ulimit -r) is %ju. Raise it "
                "with LimitRTPRIO=%d in the service, or with 'USER - rtprio %d' in "
                "/etc/security/limits.conf and a new login%s",
                priority, (uintmax_t)limit, priority, priority, container_hint());
}

bool realtime_pin(pthread_t thread, int cpu, struct error *error)
{
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    if (pthread_setaffinity_np(thread, sizeof only, &only) == 0)
        return true;
    long count = sysconf(_SC_NPROCESSORS_CONF);
    return cpu < count
               ? FAIL(error, "realtime/cpu: CPU %d is offline, or outside this cpuset", cpu)
               : FAIL(error,
                      "realtime/cpu: CPU %d is not available; this host has %ld, counted from 0",
                      cpu, count);
}

void realtime_avoid_cpu(int cpu)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    CPU_CLR(cpu, &allowed);
    if (CPU_COUNT(&allowed) > 0)
        sched_setaffinity(0, sizeof allowed, &allowed);
}

int realtime_hold_wake_latency(void)
{
    int32_t microseconds = 0;
    int fd = open("/dev/cpu_dma_latency", O_WRONLY | O_CLOEXEC);
    if (fd >= 0 && !write_all(fd, &microseconds, sizeof microseconds)) {
        close(fd);
        return -1;
    }
    return fd;
}
