#include "admitctl/doctor/host.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"

#define CPU_FOLDER "/sys/devices/system/cpu"
#define TEXT_COLUMN 22
#define LONGEST_SETTING 4096

static bool has_advised;

bool doctor_has_advised(void)
{
    return has_advised;
}

void doctor_report(enum finding finding, const char *subject, const char *format, ...)
{
    static const char *const marks[] = {"ok", "advice", "PROBLEM", "unknown"};
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);

    has_advised |= finding == FINDING_ADVICE;
    char *rest = text.data;
    printf("%-8s %-12s %s\n", marks[finding], subject, strsep(&rest, "\n"));
    while (rest)
        printf("%*s%s\n", TEXT_COLUMN, "", strsep(&rest, "\n"));
    fflush(stdout);
    buffer_free(&text);
}

struct kernel_setting {
    bool exists;
    char text[256]; /* its first line */
};

static struct kernel_setting read_setting(const char *path)
{
    struct buffer content = {0};
    struct error ignored;
    struct kernel_setting setting = {.exists =
                                         file_read(path, LONGEST_SETTING, &content, &ignored)};
    const char *text = buffer_text(&content);
    snprintf(setting.text, sizeof setting.text, "%.*s", (int)strcspn(text, "\n"), text);
    buffer_free(&content);
    return setting;
}

static void check_kernel(void)
{
    struct utsname host = {0};
    uname(&host);
    if (strstr(host.version, "PREEMPT_RT") || *read_setting("/sys/kernel/realtime").text == '1')
        doctor_report(FINDING_OK, "kernel", "%s, with PREEMPT_RT", host.release);
    else
        doctor_report(FINDING_ADVICE, "kernel",
                      "%s lacks PREEMPT_RT, so a rare wake-up can be milliseconds late.\n"
                      "On Debian install linux-image-rt-amd64 or linux-image-rt-arm64.",
                      host.release);
}

static void check_throttling(void)
{
    struct kernel_setting runtime = read_setting("/proc/sys/kernel/sched_rt_runtime_us");
    double allowed = strtod(runtime.text, NULL);
    double period = strtod(read_setting("/proc/sys/kernel/sched_rt_period_us").text, NULL);
    if (!runtime.exists || period <= 0)
        doctor_report(FINDING_UNKNOWN, "throttling", "kernel.sched_rt_runtime_us cannot be read");
    else if (allowed < 0 || allowed >= period)
        doctor_report(FINDING_OK, "throttling", "off");
    else if (allowed >= 0.9 * period)
        doctor_report(FINDING_OK, "throttling", "only once real-time threads take %.0f%% of a CPU",
                      100 * allowed / period);
    else
        doctor_report(FINDING_ADVICE, "throttling",
                      "real-time threads are stopped once they take %.0f%% of a CPU.\n"
                      "Raise the sysctl kernel.sched_rt_runtime_us to %.0f.",
                      100 * allowed / period, 0.95 * period);
}

/* With no CPU chosen the tick may run on any, so the first one that can slow down is named. */
static void check_governor(int cpu)
{
    char pattern[96], number[16] = "[0-9]*";
    if (cpu != UNSET)
        snprintf(number, sizeof number, "%d", cpu);
    snprintf(pattern, sizeof pattern, CPU_FOLDER "/cpu%s/cpufreq/scaling_governor", number);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);

    struct kernel_setting governor = {0};
    for (size_t i = 0; i < found.gl_pathc; i++)
        if (!governor.exists || strcmp(governor.text, "performance") == 0)
            governor = read_setting(found.gl_pathv[i]);
    globfree(&found);

    if (!governor.exists)
        doctor_report(FINDING_UNKNOWN, "governor",
                      "the kernel does not set the CPU's frequency, as in a virtual machine");
    else if (strcmp(governor.text, "performance") == 0)
        doctor_report(FINDING_OK, "governor", "performance");
    else
        doctor_report(FINDING_ADVICE, "governor",
                      "%s slows the CPU down between ticks.\n"
                      "Run: cpupower frequency-set --governor performance",
                      governor.text);
}

/* A list as in "1,4-7". */
static bool list_has(char *list, int cpu)
{
    for (char *item; (item = strsep(&list, ",")) && *item;) {
        char *end;
        long first = strtol(item, &end, 10);
        if (cpu >= first && cpu <= (*end == '-' ? strtol(end + 1, NULL, 10) : first))
            return true;
    }
    return false;
}

static void check_isolation(int cpu)
{
    struct kernel_setting isolated = read_setting(CPU_FOLDER "/isolated");
    if (cpu == UNSET)
        doctor_report(
            FINDING_ADVICE, "isolation", "the tick has no CPU of its own. Set realtime/cpu%s%s.",
            *isolated.text ? " to an isolated one: " : ", and isolate that CPU", isolated.text);
    else if (cpu >= sysconf(_SC_NPROCESSORS_CONF))
        doctor_report(FINDING_UNKNOWN, "isolation", "this host has no CPU %d", cpu);
    else if (list_has(isolated.text, cpu))
        doctor_report(FINDING_OK, "isolation", "CPU %d is isolated", cpu);
    else
        doctor_report(FINDING_ADVICE, "isolation",
                      "other programs may run on CPU %d.\n"
                      "Add isolcpus=managed_irq,domain,%d to the kernel's command line.",
                      cpu, cpu);
}

static void check_clock_source(void)
{
    static const char *const slow[] = {"hpet", "acpi_pm", "pit", "jiffies", "refined-jiffies"};
    struct kernel_setting source =
        read_setting("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    struct timespec resolution = {0};
    clock_getres(CLOCK_MONOTONIC, &resolution);
    bool is_slow = false;
    for (int i = 0; i < COUNT_OF(slow); i++)
        is_slow |= strcmp(source.text, slow[i]) == 0;

    if (resolution.tv_nsec > 1000)
        doctor_report(FINDING_ADVICE, "clock source",
                      "timers have steps of %ld us. Use a kernel with CONFIG_HIGH_RES_TIMERS.",
                      resolution.tv_nsec / 1000);
    else if (!source.exists)
        doctor_report(FINDING_UNKNOWN, "clock source", "it cannot be read from /sys");
    else if (is_slow)
        doctor_report(FINDING_ADVICE, "clock source",
                      "%s is slow to read. See in dmesg why the kernel rejected a faster one.",
                      source.text);
    else
        doctor_report(FINDING_OK, "clock source", "%s", source.text);
}

static void check_sleep_states(void)
{
    if (access("/dev/cpu_dma_latency", W_OK) == 0)
        doctor_report(FINDING_OK, "deep sleep", "held off through /dev/cpu_dma_latency");
    else if (access("/dev/cpu_dma_latency", F_OK) != 0)
        doctor_report(FINDING_ADVICE, "deep sleep",
                      "there is no /dev/cpu_dma_latency, so CPUs may sleep deeply.\n"
                      "In a container, pass that device in from the host.");
    else
        doctor_report(FINDING_ADVICE, "deep sleep",
                      "this user cannot write /dev/cpu_dma_latency, so CPUs may sleep deeply.\n"
                      "Give the daemon's group that right with a udev rule.");
}

void doctor_check_host(const struct realtime_config *realtime)
{
    check_kernel();
    check_throttling();
    check_governor(realtime->cpu);
    check_isolation(realtime->cpu);
    check_clock_source();
    check_sleep_states();
}

int doctor_find_daemon(void)
{
    int pid = 0;
    glob_t found = {0};
    glob("/proc/[0-9]*/stat", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; !pid && i < found.gl_pathc; i++) {
        struct kernel_setting line = read_setting(found.gl_pathv[i]);
        if (strstr(line.text, " (admitd) ") && !strstr(line.text, " (admitd) Z"))
            pid = (int)strtol(line.text, NULL, 10);
    }
    globfree(&found);
    return pid;
}
