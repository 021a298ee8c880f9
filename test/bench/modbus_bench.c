/*
 * A PLC that exchanges six axes in one FC23 with the registers of config/six-axis-arm.yaml, and the
 * baseline for it: a blocking libmodbus server that computes nothing. Both stay on loopback.
 */
#include <modbus/modbus.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "bench/series.h"

enum {
    AXES = 6,
    INPUTS = 100,
    INPUT_WORDS = 6, /* control, heartbeat, force, reference */
    OUTPUTS = 200,
    OUTPUT_WORDS = 5, /* status, position, velocity */
    RUN = 1 << 0,
    RUNNING = 1 << 1,
};

struct plc {
    modbus_t *server;
    uint16_t inputs[AXES][INPUT_WORDS], outputs[AXES][OUTPUT_WORDS];
    float forces[1024][AXES]; /* worked out beforehand, so that they are not timed */
};

static void exchange(void *context, int number)
{
    struct plc *plc = context;
    for (int axis = 0; axis < AXES; axis++) {
        uint32_t bits;
        memcpy(&bits, &plc->forces[number % COUNT_OF(plc->forces)][axis], sizeof bits);
        uint16_t words[INPUT_WORDS] = {RUN, number + 1, bits >> 16, bits & 0xffff};
        memcpy(plc->inputs[axis], words, sizeof words);
    }
    if (modbus_write_and_read_registers(plc->server, INPUTS, AXES * INPUT_WORDS,
                                        (uint16_t *)plc->inputs, OUTPUTS, AXES * OUTPUT_WORDS,
                                        (uint16_t *)plc->outputs) < 0)
        give_up("FC23: %s", modbus_strerror(errno));
}

static void play_plc(modbus_t *server, int count)
{
    static struct plc plc;
    plc.server = server;
    for (int i = 0; i < COUNT_OF(plc.forces); i++)
        for (int axis = 0; axis < AXES; axis++)
            plc.forces[i][axis] = (float)hand_force(axis, i * 1e-3);
    if (modbus_set_response_timeout(server, 10, 0) != 0 || modbus_connect(server) != 0)
        give_up("cannot connect: %s", modbus_strerror(errno));
    time_round_trips(count, exchange, &plc);
    for (int axis = 0; axis < AXES; axis++)
        if (!(plc.outputs[axis][0] & RUNNING))
            give_up("axis %d is not running", axis);
}

/* Serves one connection. */
static void serve(modbus_t *context)
{
    modbus_mapping_t *mapping = modbus_mapping_new(0, 0, OUTPUTS + AXES * OUTPUT_WORDS, 0);
    int listener = modbus_tcp_listen(context, 1);
    if (!mapping || listener < 0)
        give_up("cannot listen: %s", modbus_strerror(errno));
    for (int axis = 0; axis < AXES; axis++)
        mapping->tab_registers[OUTPUTS + axis * OUTPUT_WORDS] = RUNNING;
    puts("listening");
    fflush(stdout);

    uint8_t request[MODBUS_TCP_MAX_ADU_LENGTH];
    if (modbus_tcp_accept(context, &listener) < 0)
        give_up("cannot accept: %s", modbus_strerror(errno));
    for (int size; (size = modbus_receive(context, request)) >= 0;)
        modbus_reply(context, request, size, mapping);
    close(listener);
    modbus_mapping_free(mapping);
}

int main(int word_count, char **words)
{
    bool serves = word_count == 3 && strcmp(words[1], "serve") == 0;
    if (!serves && !(word_count == 4 && strcmp(words[1], "plc") == 0))
        give_up("Usage: modbus_bench serve PORT, or modbus_bench plc PORT EXCHANGES");
    modbus_t *context = modbus_new_tcp("127.0.0.1", whole_number(words[2]));
    if (!context)
        give_up("libmodbus: %s", modbus_strerror(errno));
    if (serves)
        serve(context);
    else
        play_plc(context, whole_number(words[3]));
    modbus_close(context);
    modbus_free(context);
}
