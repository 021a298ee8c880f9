#include "base/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"

#define SYSTEM_RUNTIME_DIR "/run/admitd"

static const char *absolute_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value == '/' ? value : NULL;
}

/* systemd separates several folders with colons. */
static char *systemd_dir(const char *variable)
{
    char *folder = duplicate(absolute_variable(variable));
    folder[strcspn(folder, ":")] = '\0';
    return folder;
}

static char *user_runtime_dir(void)
{
    if (absolute_variable("XDG_RUNTIME_DIR"))
        return path_join(getenv("XDG_RUNTIME_DIR"), "admitd");
    if (geteuid() == 0)
        return duplicate(SYSTEM_RUNTIME_DIR);
    struct buffer path = {0};
    buffer_printf(&path, "/tmp/admitd-%u", geteuid());
    return path.data;
}

char *default_runtime_dir(void)
{
    return absolute_variable("RUNTIME_DIRECTORY") ? systemd_dir("RUNTIME_DIRECTORY")
                                                  : user_runtime_dir();
}

char *default_state_dir(void)
{
    if (absolute_variable("STATE_DIRECTORY"))
        return systemd_dir("STATE_DIRECTORY");
    if (absolute_variable("XDG_STATE_HOME"))
        return path_join(getenv("XDG_STATE_HOME"), "admitd");
    if (absolute_variable("HOME"))
        return path_join(getenv("HOME"), ".local/state/admitd");
    return duplicate("/var/lib/admitd");
}

/* A socket's address holds 107 bytes, so a longer path goes through the folder's descriptor. */
static int use_address(int (*use)(int, const struct sockaddr *, socklen_t), const char *folder,
                       const char *name, int type)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    int via = -1, room = sizeof address.sun_path;
    if (snprintf(address.sun_path, room, "%s/%s", folder, name) >= room) {
        via = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (via < 0)
            return -1;
        snprintf(address.sun_path, room, "/proc/self/fd/%d/%s", via, name);
    }
    int fd = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
    bool ok = fd >= 0 && use(fd, (struct sockaddr *)&address, sizeof address) == 0;
    int cause = errno;
    if (via >= 0)
        close(via);
    if (!ok && fd >= 0)
        close(fd);
    errno = cause;
    return ok ? fd : -1;
}

/* glibc declares both with a transparent union, which a function pointer cannot match. */
static int connect_to(int fd, const struct sockaddr *address, socklen_t size)
{
    return connect(fd, address, size);
}

/* Nobody can connect before listen(), so the mode is right in time. */
static int listen_at(int fd, const struct sockaddr *address, socklen_t size)
{
    const char *path = ((const struct sockaddr_un *)address)->sun_path;
    unlink(path);
    return bind(fd, address, size) || chmod(path, 0660) || listen(fd, SOMAXCONN) ? -1 : 0;
}

int daemon_listen(const char *runtime_dir, const char *socket_name, int type, struct error *error)
{
    int fd = use_address(listen_at, runtime_dir, socket_name, type | SOCK_NONBLOCK);
    if (fd < 0)
        error_set(error, "cannot listen on %s/%s: %s", runtime_dir, socket_name, strerror(errno));
    return fd;
}

static int connect_in(const char *folder, const char *name, int type, struct error *error)
{
    int fd = use_address(connect_to, folder, name, type), cause = errno;
    if (fd < 0 && cause == EACCES)
        error_set(error, "%s/%s: permission denied; only the daemon's user and group may use it",
                  folder, name);
    else if (fd < 0)
        error_set(error, "no admitd answers at %s/%s: %s", folder, name, strerror(cause));
    errno = cause;
    return fd;
}

struct search {
    const char *name;
    int type, fd, found;
    bool denied;
    struct buffer folders;
    struct error *error;
};

static void try_folder(struct search *search, const char *folder)
{
    struct error error;
    int fd = connect_in(folder, search->name, search->type, &error);
    if (fd < 0 && errno == EACCES) {
        search->denied = true;
        *search->error = error;
    }
    if (fd < 0)
        return;
    buffer_printf(&search->folders, "%s%s", search->found++ ? ", " : "", folder);
    if (search->fd >= 0)
        close(search->fd);
    search->fd = fd;
}

/* Tuning the wrong machine would be a surprise motion, so two candidates are an error. */
static int connect_to_lone_daemon(const char *name, int type, struct error *error)
{
    struct search search = {.name = name, .type = type, .fd = -1, .error = error};
    char *own = user_runtime_dir();
    if (strcmp(own, SYSTEM_RUNTIME_DIR) != 0)
        try_folder(&search, own);
    try_folder(&search, SYSTEM_RUNTIME_DIR);
    glob_t instances = {0};
    if (glob(SYSTEM_RUNTIME_DIR "-*", GLOB_ONLYDIR, NULL, &instances) == 0)
        for (size_t i = 0; i < instances.gl_pathc; i++)
            try_folder(&search, instances.gl_pathv[i]);
    globfree(&instances);

    if (search.found > 1) {
        error_set(error, "several daemons are running; name one's runtime folder: %s",
                  buffer_text(&search.folders));
        close(search.fd);
        search.fd = -1;
    } else if (search.found == 0 && !search.denied) {
        error_set(error,
                  "no admitd answers at %s in %s or a service's folder; start one, or name "
                  "its runtime folder",
                  name, own);
    }
    buffer_free(&search.folders);
    free(own);
    return search.fd;
}

int daemon_connect(const char *runtime_dir, const char *socket_name, int type, struct error *error)
{
    /* RUNTIME_DIRECTORY is not read here: in a client's own service it is the client's folder. */
    if (!runtime_dir)
        runtime_dir = absolute_variable("ADMITD_RUNTIME_DIR");
    return runtime_dir ? connect_in(runtime_dir, socket_name, type, error)
                       : connect_to_lone_daemon(socket_name, type, error);
}
