#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "admitctl/command.h"
#include "admitctl/ui/server.h"

#define LEAVING_SECONDS 3

static void leave_now(int number)
{
    (void)number;
    _exit(EXIT_DONE);
}

static void announce(const struct server *server, const struct listen_address *address)
{
    printf("%s\n", server_url(server));
    fflush(stdout);
    if (!address_is_loopback(&address->host))
        fprintf(stderr, "warning: this address is open to the network, and HTTP shows the token to "
                        "whoever can listen in; an SSH tunnel to the loopback address does not\n");
    fprintf(stderr, "Open that in a browser, and keep it to yourself. Ctrl-C ends the server.\n");
}

static enum exit_status run(const struct invocation *call)
{
    struct error error;
    struct listen_address address;
    if (!listen_address_parse(option_value(call, "listen"), &address, &error))
        return usage_error(call, "--listen: %s", error.text);

    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &endings, NULL);

    struct api *api = api_open(call->runtime_dir, option_value(call, "read-only"), &error);
    struct server *server = api ? server_start(api, &address, &error) : NULL;
    if (server) {
        announce(server, &address);
        sigwait(&endings, &(int){0});
        /* A request may be waiting for a daemon that hangs. */
        signal(SIGALRM, leave_now);
        alarm(LEAVING_SECONDS);
        server_stop(server);
    }
    api_close(api);
    alarm(0);
    return server ? EXIT_DONE : refuse(&error);
}

const struct command ui_command = {
    .name = "ui",
    .operands = "",
    .summary = "Serve a live scope and tuning page to a browser",
    .details =
        "It prints the page's URL as its first line, and runs until Ctrl-C. The URL holds a\n"
        "token, without which nothing can be read or changed. From another computer, use\n"
        "an SSH tunnel: ssh -L " USUAL_PORT_TEXT ":127.0.0.1:" USUAL_PORT_TEXT " HOST",
    .options =
        (const struct command_option[]){
            {"listen", 0, "ADDRESS:PORT",
             "Default: 127.0.0.1:" USUAL_PORT_TEXT ", or a free port if that is taken"},
            {"read-only", 0, NULL, "Refuse every change and command"},
            {0},
        },
    .run = run,
};
