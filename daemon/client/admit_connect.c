/* Opening, looking up and claiming: the calls that may allocate and block. */
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/folders.h"
#include "base/memory.h"
#include "client/session.h"

#define REPLY_PATIENCE_SECONDS 10

_Thread_local struct error admit_last_error;

const char *admit_error(void)
{
    return admit_last_error.text;
}

/* `memory_fd` is -1 unless the reply carries one. */
static int receive_reply(int socket, struct shm_reply *reply, int *memory_fd)
{
    union {
        struct cmsghdr header;
        char room[CMSG_SPACE(sizeof(int))];
    } control = {.room = {0}};
    struct iovec body = {reply, sizeof *reply};
    struct msghdr message = {.msg_iov = &body,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    *memory_fd = -1;
    if (size < 0 && errno == EAGAIN)
        return ADMIT_FAIL(ADMIT_TIMEOUT, "admitd does not answer");
    if (size <= 0)
        return ADMIT_FAIL(ADMIT_GONE, "admitd has ended");
    if (control.header.cmsg_type == SCM_RIGHTS)
        memcpy(memory_fd, CMSG_DATA(&control.header), sizeof *memory_fd);
    if (size != sizeof *reply || reply->version != SHM_VERSION)
        return ADMIT_FAIL(ADMIT_REFUSED, "admitd speaks a newer protocol; update libadmit");
    return reply->answer == SHM_GRANTED ? ADMIT_OK
                                        : ADMIT_FAIL(ADMIT_REFUSED, "%.240s", reply->refusal);
}

/* Closes the descriptor. The pages are made resident now, and not in the client's loop. */
static void *map_memory(int fd, int protection, size_t *size)
{
    struct stat status;
    void *start = MAP_FAILED;
    if (fd >= 0 && fstat(fd, &status) == 0) {
        *size = status.st_size;
        start = mmap(NULL, *size, protection, MAP_SHARED | MAP_POPULATE, fd, 0);
    }
    if (start == MAP_FAILED)
        error_set(&admit_last_error, "cannot map admitd's memory: %m");
    if (fd >= 0)
        close(fd);
    return start == MAP_FAILED ? NULL : start;
}

static int slot_named(const struct admit *client, const char *path)
{
    for (uint32_t slot = 0; slot < client->header->signal_count; slot++)
        if (strcmp(session_signal(client, slot)->path, path) == 0)
            return (int)slot;
    return -1;
}

static bool map_outputs(struct admit *client)
{
    struct shm_reply reply;
    int fd;
    setsockopt(client->socket, SOL_SOCKET, SO_RCVTIMEO,
               &(struct timeval){.tv_sec = REPLY_PATIENCE_SECONDS}, sizeof(struct timeval));
    if (receive_reply(client->socket, &reply, &fd) != ADMIT_OK) {
        if (fd >= 0)
            close(fd);
        return false;
    }
    const struct shm_header *header = map_memory(fd, PROT_READ, &client->outputs_size);
    client->header = header;
    if (!header)
        return false;
    if (header->magic != SHM_MAGIC || header->version != SHM_VERSION)
        return FAIL(&admit_last_error, "admitd's memory has a layout that this libadmit lacks");

    client->page = allocate(header->page_words, sizeof(uint64_t));
    client->staged =
        allocate(shm_input_page_words(header->axis_count, header->input_count), sizeof(uint64_t));
    client->written = allocate((size_t)header->axis_count * header->input_count, sizeof(double));
    client->heartbeat_slot = slot_named(client, "heartbeat");
    client->echo_slot = slot_named(client, "heartbeatEcho");
    return true;
}

struct admit *admit_open(const char *runtime_dir)
{
    struct admit *client = allocate(1, sizeof *client);
    client->last_news = clock_now();
    client->socket = daemon_connect(runtime_dir, SHM_SOCKET, SOCK_SEQPACKET, &admit_last_error);
    if (client->socket < 0)
        error_prefix(&admit_last_error, "is sharedMemory enabled? ");
    if (client->socket >= 0 && map_outputs(client) && admit_read(client) == ADMIT_OK)
        return client;
    admit_close(client);
    return NULL;
}

void admit_close(struct admit *client)
{
    if (!client)
        return;
    if (client->inputs)
        munmap(client->inputs,
               shm_inputs_size(client->header->axis_count, client->header->input_count));
    if (client->header)
        munmap((void *)client->header, client->outputs_size);
    if (client->socket >= 0)
        close(client->socket);
    free(client->page);
    free(client->staged);
    free(client->written);
    free(client);
}

double admit_period(const struct admit *client)
{
    return client->header->period;
}

int admit_axis_count(const struct admit *client)
{
    return (int)client->header->axis_count;
}

static const struct shm_axis *axis_entry(const struct admit *client, int index)
{
    return (const struct shm_axis *)((const char *)client->header + client->header->axes_offset) +
           index;
}

const char *admit_axis_name(const struct admit *client, int index)
{
    return index >= 0 && index < admit_axis_count(client) ? axis_entry(client, index)->name : NULL;
}

static int axis_named(const struct admit *client, const char *name, size_t length)
{
    for (int i = 0; i < admit_axis_count(client); i++) {
        const char *candidate = axis_entry(client, i)->name;
        if (strlen(candidate) == length && strncmp(candidate, name, length) == 0)
            return i;
    }
    return ADMIT_FAIL(ADMIT_REFUSED, "no axis is named '%.*s'", (int)length, name);
}

int admit_signal(const struct admit *client, const char *path)
{
    size_t length = strcspn(path, "/");
    int axis = axis_named(client, path, length);
    if (axis < 0)
        return axis;
    int slot = path[length] ? slot_named(client, path + length + 1) : -1;
    if (slot < 0 || !(axis_entry(client, axis)->blocks & BIT(session_signal(client, slot)->block)))
        return ADMIT_FAIL(ADMIT_REFUSED, "'%s' is not a signal; 'admitctl list' shows them", path);
    return axis * (int)client->header->signal_count + slot;
}

static int ask_for_axis(struct admit *client, uint32_t axis, int *memory_fd)
{
    int64_t give_up = clock_now() + REPLY_PATIENCE_SECONDS * NS_PER_S;
    for (;;) {
        struct shm_claim claim = {SHM_VERSION, axis};
        struct shm_reply reply = {0};
        if (TEMP_FAILURE_RETRY(send(client->socket, &claim, sizeof claim, MSG_NOSIGNAL)) < 0)
            return ADMIT_FAIL(ADMIT_GONE, "admitd has ended");
        int status = receive_reply(client->socket, &reply, memory_fd);
        if (reply.answer != SHM_ASK_AGAIN || clock_now() > give_up)
            return status;
        sleep_for(2 * NS_PER_MS);
    }
}

int admit_claim(struct admit *client, const char *axis)
{
    int index = axis_named(client, axis, strlen(axis)), fd = -1;
    if (index < 0 || (client->claimed & BIT(index)))
        return index < 0 ? index : ADMIT_OK;
    int status = ask_for_axis(client, index, &fd);
    if (status != ADMIT_OK)
        return status;
    size_t size;
    if (!client->inputs && !(client->inputs = map_memory(fd, PROT_READ | PROT_WRITE, &size)))
        return ADMIT_REFUSED;

    client->claimed |= BIT(index);
    for (uint32_t slot = 0; slot < client->header->input_count; slot++)
        memcpy(session_record(client, index) + SHM_RECORD_VALUES + slot,
               &session_signal(client, slot)->initial, sizeof(double));
    return ADMIT_OK;
}
