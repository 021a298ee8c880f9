#include "admitctl/doctor/serial.h"

#include <grp.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "admitctl/doctor/host.h"
#include "base/file.h"
#include "config/device_kinds.h"

#define SUBJECT "serial port"

static void check_permission(const char *path, const struct stat *port)
{
    const struct group *group = getgrgid(port->st_gid);
    const char *name = group ? group->gr_name : "its group";
    bool group_may = (port->st_mode & (S_IRGRP | S_IWGRP)) == (S_IRGRP | S_IWGRP);
    if (access(path, R_OK | W_OK) == 0)
        doctor_report(
            FINDING_OK, SUBJECT,
            "%s is open to this user\nThe service needs a drop-in for it: see serial.conf "
            "among the examples.",
            path);
    else if (group_may)
        doctor_report(FINDING_PROBLEM, SUBJECT,
                      "%s is closed to this user\nJoin the group %s. For the service, see "
                      "serial.conf among the examples.",
                      path, name);
    else
        doctor_report(FINDING_PROBLEM, SUBJECT,
                      "%s is closed to this user and to its group (mode %03o)\nGive it a udev rule "
                      "with GROUP=\"dialout\", MODE=\"0660\".",
                      path, port->st_mode & 0777);
}

/* Only FTDI's driver has this file. */
static void check_latency_timer(const char *path)
{
    char real[PATH_MAX], file[PATH_MAX + 64];
    struct buffer text = {0};
    struct error ignored;
    if (!realpath(path, real))
        return;
    snprintf(file, sizeof file, "/sys/class/tty/%s/device/latency_timer", basename(real));
    long milliseconds =
        file_read(file, 64, &text, &ignored) ? strtol(buffer_text(&text), NULL, 10) : -1;
    buffer_free(&text);
    if (milliseconds > 1)
        doctor_report(
            FINDING_ADVICE, "FTDI latency",
            "%s holds bytes back for up to %ld ms\nadmitd asks for 1 ms when it opens the "
            "port. If this stays, add the udev rule\nACTION==\"add\", "
            "SUBSYSTEM==\"usb-serial\", DRIVER==\"ftdi_sio\", ATTR{latency_timer}=\"1\"",
            path, milliseconds);
    else if (milliseconds >= 0)
        doctor_report(FINDING_OK, "FTDI latency", "%s passes bytes on within 1 ms", path);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void check_port(const char *path)
{
    struct stat port;
    if (stat(path, &port) != 0) {
        doctor_report(FINDING_PROBLEM, SUBJECT, "%s: %m\nThe daemon would wait for it.", path);
        return;
    }
    if (!S_ISCHR(port.st_mode)) {
        doctor_report(FINDING_PROBLEM, SUBJECT, "%s is not a serial port", path);
        return;
    }
    check_permission(path, &port);
    if (starts_with(path, "/dev/ttyUSB") || starts_with(path, "/dev/ttyACM"))
        doctor_report(
            FINDING_ADVICE, SUBJECT,
            "%s can be another adapter after a restart\nUse its name in /dev/serial/by-id.", path);
    check_latency_timer(path);
}

void doctor_check_serial_ports(const struct config *config)
{
    for (int i = 0; i < config->devices.count; i++) {
        const struct device_config *device = config_device(config, i);
        bool is_new = device_is_serial(device);
        for (int other = 0; other < i; other++)
            is_new &= !devices_share_link(device, config_device(config, other));
        if (is_new)
            check_port(device->address);
    }
}
