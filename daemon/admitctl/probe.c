/* Listens to one device with the daemon's own driver. It has no write list, so nothing moves. */
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "admitctl/command.h"
#include "admitctl/device_view.h"
#include "base/clock.h"
#include "config/load.h"
#include "schema/units.h"
#include "schema/value.h"
#include "transport/device/condition_json.h"
#include "transport/device/reader.h"

#define DEFAULT_DURATION 3.0
#define LONGEST_DURATION 86400.0
#define RETRY_NS (100 * NS_PER_MS)
#define NAME "probe"
#define KEY_PREFIX "devices/" NAME

static volatile sig_atomic_t is_interrupted;

static void interrupt(int number)
{
    (void)number;
    is_interrupted = true;
}

static bool add_keys(const struct invocation *call, struct buffer *text, struct error *error)
{
    bool lacks_reads = strncmp(call->operands[0], "modbus-", strlen("modbus-")) == 0;
    for (int i = 2; i < call->operand_count; i++) {
        const char *pair = call->operands[i];
        int length = (int)strcspn(pair, "=");
        if (!pair[length] || strchr(pair, '\n'))
            return FAIL(error, "'%s' is not KEY=VALUE", pair);
        if (strncmp(pair, "write=", length + 1) == 0)
            return FAIL(error, "probe never writes to a device");
        lacks_reads &= strncmp(pair, "read=", length + 1) != 0;
        buffer_printf(text, "\n    %.*s: %s", length, pair, pair + length + 1);
    }
    if (lacks_reads)
        buffer_printf(text, "\n    read: [{name: register0, address: 0, type: uint16}]");
    return true;
}

/* The place in a text that the user never saw would only confuse. */
static void drop_place(struct error *error)
{
    const char *cause = strstr(error->text, KEY_PREFIX);
    if (cause)
        cause += strlen(KEY_PREFIX) + strspn(cause + strlen(KEY_PREFIX), "/: ");
    else if ((cause = strstr(error->text, ": ")))
        cause += 2;
    if (cause)
        memmove(error->text, cause, strlen(cause) + 1);
}

/* The operands as a configuration, so that they get the same checks as a file's. */
static struct config *config_of(const struct invocation *call, struct error *error)
{
    struct buffer text = {0};
    struct config *config = NULL;
    buffer_printf(&text, "version: 1\nperiod: 1ms\naxes: [{name: x, actuator: {}}]\n"
                         "devices:\n  - name: " NAME "\n    driver: ");
    yaml_format_text(call->operands[0], &text);
    buffer_printf(&text, "\n    address: ");
    yaml_format_text(call->operands[1], &text);
    if (add_keys(call, &text, error) &&
        !(config = config_load(
              &(struct config_source){.name = NAME, .text = text.data, .size = text.size}, error)))
        drop_place(error);
    buffer_free(&text);
    return config;
}

/* It goes on past the end until there is something to tell, as a connect can take a while. */
static void listen_until(struct device_reader *reader, struct device_health *health, int64_t end)
{
    const struct device_driver *driver = reader->driver;
    enum device_outcome outcome = DEVICE_LOST;
    do {
        struct error error;
        int64_t began = clock_now();
        if (outcome != DEVICE_LOST || driver->connect(reader->handle, &error))
            outcome = device_reader_read(reader, &error);
        device_reader_note(reader, outcome, &error, health);
        int64_t next = outcome == DEVICE_LOST ? clock_now() + RETRY_NS
                       : reader->stream       ? 0
                                              : began + to_ns(reader->config->period);
        if (next)
            sleep_until(next < end ? next : end);
    } while ((clock_now() < end || outcome == DEVICE_NO_NEWS) && !is_interrupted);
}

static void print_line(enum tone tone, const char *text, void *context)
{
    (void)tone, (void)context;
    puts(text);
}

static enum exit_status report(const struct invocation *call, const struct device_config *device,
                               struct device_health *health)
{
    json_t *condition = device_condition_json(device, health);
    if (option_value(call, "json")) {
        json_dumpf(condition, stdout, JSON_INDENT(2));
        putchar('\n');
    } else {
        device_lay_out(condition, print_line, NULL);
    }
    json_decref(condition);
    return health->condition.works ? EXIT_DONE : EXIT_REFUSED;
}

static enum exit_status probe(const struct invocation *call, const struct device_config *device,
                              double duration)
{
    struct error error;
    struct device_reader reader;
    struct device_health health;
    if (!device_reader_open(&reader, device, device_driver_of(device), &error))
        return refuse(&error);
    device_health_init(&health, INT64_MAX);
    signal(SIGPIPE, SIG_IGN);
    /* So that a sensor is told to stop its stream. A second signal ends the program at once. */
    struct sigaction once = {.sa_handler = interrupt, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    listen_until(&reader, &health, clock_now() + to_ns(duration));
    reader.driver->close(reader.handle);
    return report(call, device, &health);
}

static enum exit_status run(const struct invocation *call)
{
    struct error error;
    double duration = DEFAULT_DURATION;
    if (!duration_option(call, LONGEST_DURATION, &duration))
        return EXIT_USAGE;
    struct config *config = config_of(call, &error);
    if (!config)
        return usage_error(call, "%s", error.text);
    enum exit_status status = probe(call, config_device(config, 0), duration);
    config_free(config);
    return status;
}

const struct command probe_command = {
    .name = "probe",
    .operands = "DRIVER ADDRESS [KEY=VALUE]...",
    .min_operands = 2,
    .max_operands = ANY_NUMBER,
    .summary = "Show what a sensor, drive or robot sends, with no daemon",
    .details =
        "DRIVER is modbus-tcp, modbus-rtu, ati-rdt, onrobot-rdt, robotiq-ft or ur-rtde. The keys\n"
        "are a device's, as in baud=115200 or read='[{name: force, address: 0}]'; without a read\n"
        "list, Modbus reads holding register 0. It sends no setpoints. An RDT sensor has one\n"
        "stream, which this takes from a running daemon: use status then.\n"
        "Exit status 0 means that, at the end, an axis or arm could run on the device.",
    .options =
        (const struct command_option[]){
            {"duration", 'd', "T", "Listen for this long; 3s if omitted"},
            {"json", 0, NULL, "Print JSON, as status does for a device"},
            {0}},
    .run = run,
};
