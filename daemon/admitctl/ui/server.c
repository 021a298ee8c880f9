#include "admitctl/ui/server.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

#include "admitctl/ui/assets.h"
#include "admitctl/ui/guard.h"
#include "base/memory.h"

#define API_PREFIX "/api/"
#define MAX_BODY_KIB 64
#define MAX_HEADER_BYTES ((size_t)32 << 10)
#define MAX_CONNECTIONS 128U
#define IDLE_SECONDS 20U
#define PLAIN_TEXT "text/plain; charset=utf-8"

struct server {
    struct MHD_Daemon *http;
    struct api *api;
    struct token token;
    struct buffer url;
};

static const char *const fixed_headers[][2] = {
    {"Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; "
                                "connect-src 'self'; img-src data:; base-uri 'none'; "
                                "form-action 'none'; frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type,
                               const char *bytes, size_t size)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return MHD_NO;
    MHD_add_response_header(response, "Content-Type", type);
    for (int i = 0; i < COUNT_OF(fixed_headers); i++)
        MHD_add_response_header(response, fixed_headers[i][0], fixed_headers[i][1]);
    enum MHD_Result result = MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return result;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool is_for_api(const char *path)
{
    return strncmp(path, API_PREFIX, strlen(API_PREFIX)) == 0;
}

static bool comes_from_our_page(struct MHD_Connection *connection, struct error *why_not)
{
    struct listen_address reached;
    const char *host = header(connection, "Host");
    int fd = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    if (!socket_address(fd, &reached) || !host_is_ours(host, &reached.host))
        return FAIL(why_not, "the Host is foreign; use localhost or this machine's IP address");
    return origin_is_ours(header(connection, "Origin"), host) ||
           FAIL(why_not, "the Origin is foreign");
}

/* By the headers alone, so that a refused body is never read. 0 if there is no objection. */
static unsigned objection(const struct server *server, struct MHD_Connection *connection,
                          const char *path, const char *method, struct error *error)
{
    const char *length = header(connection, "Content-Length");
    const char *wanted = is_for_api(path) ? "POST" : "GET";
    if (!comes_from_our_page(connection, error))
        return MHD_HTTP_FORBIDDEN;
    if (is_for_api(path) && !token_is_in(&server->token, header(connection, "Authorization"))) {
        error_set(error, "the token is missing or wrong; open the URL that 'admitctl ui' printed");
        return MHD_HTTP_FORBIDDEN;
    }
    if (strcmp(method, wanted) != 0) {
        error_set(error, "this path takes only %s", wanted);
        return MHD_HTTP_METHOD_NOT_ALLOWED;
    }
    if (header(connection, "Transfer-Encoding")) {
        error_set(error, "a request must state its length");
        return MHD_HTTP_LENGTH_REQUIRED;
    }
    if (length && strtoull(length, NULL, 10) > (size_t)MAX_BODY_KIB << 10) {
        error_set(error, "the request passes the limit of %d KiB", MAX_BODY_KIB);
        return MHD_HTTP_CONTENT_TOO_LARGE;
    }
    return 0;
}

static enum MHD_Result respond_in_words(struct MHD_Connection *connection, unsigned status,
                                        const char *words)
{
    return respond(connection, status, PLAIN_TEXT, words, strlen(words));
}

static enum MHD_Result answer(const struct server *server, struct MHD_Connection *connection,
                              const char *path, const struct buffer *body)
{
    if (!is_for_api(path)) {
        struct asset asset = asset_at(path);
        return asset.text
                   ? respond(connection, MHD_HTTP_OK, asset.type, asset.text, strlen(asset.text))
                   : respond_in_words(connection, MHD_HTTP_NOT_FOUND, "there is no such file");
    }
    struct api_reply reply = api_answer(server->api, path + strlen(API_PREFIX), body);
    enum MHD_Result result = respond(connection, reply.status, reply.type ? reply.type : PLAIN_TEXT,
                                     buffer_text(&reply.body), reply.body.size);
    buffer_free(&reply.body);
    return result;
}

/* Called with the headers, with each piece of the body, and then with none. */
static enum MHD_Result take_request(void *server, struct MHD_Connection *connection,
                                    const char *path, const char *method, const char *version,
                                    const char *piece, size_t *piece_size, void **body)
{
    (void)version;
    if (!*body) {
        struct error error;
        unsigned status = objection(server, connection, path, method, &error);
        if (status)
            return respond_in_words(connection, status, error.text);
        *body = allocate(1, sizeof(struct buffer));
        return MHD_YES;
    }
    if (*piece_size == 0)
        return answer(server, connection, path, *body);
    buffer_append(*body, piece, *piece_size);
    *piece_size = 0;
    return MHD_YES;
}

static void forget_request(void *server, struct MHD_Connection *connection, void **body,
                           enum MHD_RequestTerminationCode why)
{
    (void)server, (void)connection, (void)why;
    if (*body)
        buffer_free(*body);
    free(*body);
    *body = NULL;
}

struct server *server_start(struct api *api, struct listen_address *address, struct error *error)
{
    struct server *server = allocate(1, sizeof *server);
    server->api = api;
    int fd = token_create(&server->token, error) ? listen_on(address, error) : -1;
    if (fd >= 0) {
        server->http = MHD_start_daemon(
            MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL,
            NULL, take_request, server, MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_NOTIFY_COMPLETED,
            forget_request, NULL, MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
            MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
            MAX_HEADER_BYTES, MHD_OPTION_END);
        error_set(error, "cannot start the HTTP server: %m");
    }
    if (!server->http) {
        free(server);
        return NULL;
    }
    buffer_printf(&server->url, "http://%s/?token=%s", authority_of(address).text,
                  server->token.text);
    return server;
}

void server_stop(struct server *server)
{
    MHD_stop_daemon(server->http);
    buffer_free(&server->url);
    free(server);
}

const char *server_url(const struct server *server)
{
    return server->url.data;
}
