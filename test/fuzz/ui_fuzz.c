/*
 * What `admitctl ui` parses of a request: the lines of an input are its Host, Origin and
 * Authorization, the name of the request, and then the body. Stand-ins for the daemon's sockets
 * give a configuration and a recording, and see that a read-only server passes no change on.
 */
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <unistd.h>

#include "admitctl/ui/api.h"
#include "admitctl/ui/checker.h"
#include "admitctl/ui/guard.h"
#include "admitctl/ui/listener.h"
#include "base/file.h"
#include "base/folders.h"
#include "base/thread.h"
#include "fuzz/fuzzing.h"
#include "record/chunk.h"
#include "transport/control/protocol.h"

static const char *folder;
static struct buffer recording;
static atomic_int changes_seen;

static void answer(int fd)
{
    static char bytes[CONTROL_MAX_REQUEST];
    static struct control_request request;
    struct error error;
    ssize_t size = recv(fd, bytes, sizeof bytes, MSG_WAITALL);
    PROMISE(size > 0 && control_request_parse(&request, bytes, size, &error));
    struct control_reply reply = {0};
    struct buffer out = {0};
    const char *command = request.words[0];
    if (strcmp(command, "dump") == 0)
        buffer_printf(&reply.data, "%s", FUZZ_YAML);
    else if (strcmp(command, "schema") == 0)
        buffer_printf(&reply.data, "{\"stateFolder\": \"%s\"}", folder);
    else if (!strstr("status parameters diff-yaml", command))
        changes_seen++;
    control_reply_encode(&reply, &out);
    write_all(fd, out.data, out.size);
    buffer_free(&out);
    control_reply_free(&reply);
}

static void *serve_control(void *listener)
{
    for (int fd; (fd = accept(*(int *)listener, NULL, NULL)) >= 0; close(fd))
        answer(fd);
    return NULL;
}

/* Sends all but the end mark, and leaves the stream open. */
static void *serve_record(void *listener)
{
    for (int fd; (fd = accept(*(int *)listener, NULL, NULL)) >= 0;)
        write_all(fd, recording.data, recording.size - 1);
    return NULL;
}

static void serve(const char *socket_name, int *listener, void *(*body)(void *))
{
    struct error error;
    pthread_t thread;
    *listener = daemon_listen(folder, socket_name, SOCK_STREAM, &error);
    PROMISE(*listener >= 0 && fcntl(*listener, F_SETFL, 0) == 0);
    PROMISE(thread_start(&thread, "stand-in", body, listener, &error));
}

/* In place of the real one, whose child would be this fuzzer. */
json_t *run_check(const struct buffer *yaml, const struct check_options *options)
{
    (void)options;
    config_free(load_known_good(yaml->data));
    return json_object();
}

static struct api *start(void)
{
    static int listeners[2];
    struct error error;
    folder = getenv("FUZZ_FOLDER");
    PROMISE(folder && file_read("test/vectors/format-1.rec", 1 << 24, &recording, &error));
    char *flight = path_join(folder, "flight-1.rec");
    PROMISE(file_stage(flight, recording.data, recording.size, &error) &&
            file_commit(flight, &error));
    free(flight);
    serve(CONTROL_SOCKET, &listeners[0], serve_control);
    serve(RECORD_SOCKET, &listeners[1], serve_record);
    struct api *api = api_open(folder, true, &error);
    PROMISE(api);
    return api;
}

static void check_guards(const char *host, const char *origin, const char *authorization)
{
    static const struct token token = {"00112233445566778899aabbccddeeff"};
    struct listen_address address;
    struct error error;
    PROMISE(token_is_in(&token, authorization) ==
            (strcmp(authorization, "Bearer 00112233445566778899aabbccddeeff") == 0));
    PROMISE(!origin_is_ours(origin, host) || strlen(origin) == strlen("http://") + strlen(host));
    /* No name that a DNS server could answer for. */
    if (host_is_ours(host, &in6addr_loopback) && !strcasestr(host, "localhost"))
        PROMISE(strchr(host, ':') || !host[strspn(host, "0123456789.[]")]);
    if (listen_address_parse(host, &address, &error) && address.port)
        PROMISE(host_is_ours(authority_of(&address).text, &address.host));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct api *api;
    if (!api)
        api = start();
    struct buffer text = {0}, body = {0};
    buffer_append(&text, data, size);
    char *rest = text.data, *lines[4];
    for (int i = 0; i < COUNT_OF(lines); i++)
        lines[i] = rest ? strsep(&rest, "\n") : "";
    check_guards(lines[0], lines[1], lines[2]);
    if (rest)
        buffer_append(&body, rest, text.data + size - rest);

    struct api_reply reply = api_answer(api, lines[3], &body);
    PROMISE(changes_seen == 0 && (reply.status == API_DONE || (reply.body.size && !reply.type)));
    buffer_free(&reply.body);
    buffer_free(&body);
    buffer_free(&text);
    return 0;
}
