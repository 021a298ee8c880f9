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

static int slot_named(const struct admit *client, int unit, const char *path)
{
    for (uint32_t slot = 0; slot < shm_unit_at(client->header, unit)->signal_count; slot++)
        if (strcmp(session_signal(client, unit, slot)->path, path) == 0)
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
    if (header->magic != SHM_MAGIC || header->version != SHM_VERSION || !header->unit_count)
        return FAIL(&admit_last_error, "admitd's memory has a layout that this libadmit lacks");

    client->page = allocate(header->page_words, sizeof(uint64_t));
    client->staged = allocate(header->input_words, sizeof(uint64_t));
    client->written = allocate(header->page_words, sizeof(double));
    client->unit_of = allocate(header->page_words, sizeof *client->unit_of);
    for (uint32_t i = 0; i < header->unit_count; i++) {
        memset(client->unit_of + client->signal_count, (int)i,
               shm_unit_at(header, i)->signal_count);
        client->signal_count += shm_unit_at(header, i)->signal_count;
    }
    client->heartbeat_slot = slot_named(client, 0, "heartbeat");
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
        munmap(client->inputs, shm_inputs_size(client->header));
    if (client->header)
        munmap((void *)client->header, client->outputs_size);
    if (client->socket >= 0)
        close(client->socket);
    free(client->page);
    free(client->staged);
    free(client->written);
    free(client->unit_of);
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

int admit_unit_count(const struct admit *client)
{
    return (int)client->header->unit_count;
}

const char *admit_unit_name(const struct admit *client, int index)
{
    return index >= 0 && index < admit_unit_count(client) ? shm_unit_at(client->header, index)->name
                                                          : NULL;
}

const char *admit_axis_name(const struct admit *client, int index)
{
    return index < admit_axis_count(client) ? admit_unit_name(client, index) : NULL;
}

static int unit_named(const struct admit *client, const char *name, size_t length)
{
    for (int i = 0; i < admit_unit_count(client); i++) {
        const char *candidate = admit_unit_name(client, i);
        if (strlen(candidate) == length && strncmp(candidate, name, length) == 0)
            return i;
    }
    return ADMIT_FAIL(ADMIT_REFUSED, "no %s is named '%.*s'", session_unit_word(client),
                      (int)length, name);
}

int admit_signal(const struct admit *client, const char *path)
{
    size_t length = strcspn(path, "/");
    int index = unit_named(client, path, length);
    if (index < 0)
        return index;
    const struct shm_unit *unit = shm_unit_at(client->header, index);
    int slot = path[length] ? slot_named(client, index, path + length + 1) : -1;
    if (slot < 0 || !(unit->blocks & BIT(session_signal(client, index, slot)->block)))
        return ADMIT_FAIL(ADMIT_REFUSED, "'%s' is not a signal; 'admitctl list' shows them", path);
    return (int)unit->first_signal + slot;
}

static int ask_for_unit(struct admit *client, uint32_t unit, int *memory_fd)
{
    int64_t give_up = clock_now() + REPLY_PATIENCE_SECONDS * NS_PER_S;
    for (;;) {
        struct shm_claim claim = {SHM_VERSION, unit};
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
    int index = unit_named(client, axis, strlen(axis)), fd = -1;
    if (index < 0 || (client->claimed & BIT(index)))
        return index < 0 ? index : ADMIT_OK;
    int status = ask_for_unit(client, index, &fd);
    if (status != ADMIT_OK)
        return status;
    size_t size;
    if (!client->inputs && !(client->inputs = map_memory(fd, PROT_READ | PROT_WRITE, &size)))
        return ADMIT_REFUSED;

    client->claimed |= BIT(index);
    int first = lowest_bit(client->claimed);
    client->echo = (int)shm_unit_at(client->header, first)->first_signal +
                   slot_named(client, first, "heartbeatEcho");
    for (uint32_t slot = 0; slot < shm_unit_at(client->header, index)->input_count; slot++)
        memcpy(session_record(client, index) + SHM_RECORD_VALUES + slot,
               &session_signal(client, index, slot)->initial, sizeof(double));
    return ADMIT_OK;
}
