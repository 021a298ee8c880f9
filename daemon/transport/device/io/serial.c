#include "transport/device/io/serial.h"

/* The kernel's own termios takes any baud rate; the C library's takes only a fixed list. */
#include <asm/termbits.h>
#include <fcntl.h>
#include <linux/serial.h>
#include <sys/file.h>
#include <sys/ioctl.h>

static bool explain_refusal(struct error *error)
{
    const char *hint =
        errno == ENOENT   ? "; an adapter can return under another name, so use /dev/serial/by-id"
        : errno == EACCES ? "; this user needs the port's group, and admitctl doctor names it"
        : errno == EPERM  ? "; under systemd the unit needs a DeviceAllow line for it"
                          : "";
    return FAIL(error, "cannot open the port: %m%s", hint);
}

static bool set_format(int fd, struct serial_format format, struct error *error)
{
    struct termios2 settings = {
        .c_cflag = CS8 | CREAD | CLOCAL | BOTHER | (format.parity == PARITY_NONE ? 0 : PARENB) |
                   (format.parity == PARITY_ODD ? PARODD : 0) |
                   (format.stop_bits == 2 ? CSTOPB : 0),
        .c_cc[VMIN] = 1,
        .c_ispeed = format.baud,
        .c_ospeed = format.baud,
    };
    if (ioctl(fd, TCSETS2, &settings) == 0 && ioctl(fd, TCFLSH, TCIOFLUSH) == 0)
        return true;
    return errno == ENOTTY ? FAIL(error, "it is not a serial port")
                           : FAIL(error, "cannot set the port to %d baud: %m", format.baud);
}

/* An FTDI adapter then passes bytes on after 1 ms, not 16. Other ports may not know the flag. */
static void ask_for_low_latency(int fd)
{
    struct serial_struct serial = {0};
    if (ioctl(fd, TIOCGSERIAL, &serial) != 0)
        return;
    serial.flags |= ASYNC_LOW_LATENCY;
    ioctl(fd, TIOCSSERIAL, &serial);
}

int serial_open(const char *path, struct serial_format format, struct error *error)
{
    int fd = open(path, O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    bool ok = (fd >= 0 || explain_refusal(error)) &&
              (flock(fd, LOCK_EX | LOCK_NB) == 0 ||
               FAIL(error, "the port is in use: another program or device has locked it")) &&
              set_format(fd, format, error);
    if (ok)
        ask_for_low_latency(fd);
    else
        descriptor_drop(&fd);
    return fd;
}

int64_t serial_time_ns(struct serial_format format, int bytes)
{
    int bits = 1 + 8 + (format.parity != PARITY_NONE) + format.stop_bits;
    return NS_PER_S * bytes * bits / format.baud;
}

bool serial_await_quiet(struct waiter *waiter, int fd, int64_t quiet_ns, int64_t deadline)
{
    char unwanted[4096];
    while (waiter_read_some(waiter, fd, unwanted, sizeof unwanted, clock_now() + quiet_ns) > 0) {
        if (clock_now() > deadline) {
            errno = ETIMEDOUT;
            return false;
        }
    }
    return errno == ETIMEDOUT;
}

void serial_explain(int cause, struct error *error)
{
    errno = cause;
    if (cause == EIO || cause == ECONNRESET || cause == ENXIO || cause == ENODEV)
        error_set(error, "the port has gone; its adapter may be unplugged");
    else
        error_set(error, "the port has failed: %m");
}
