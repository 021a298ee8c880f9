/*
 * What a PLC does, with libmodbus: seed the position, set run, keep the heartbeat going, and swap
 * a force for a setpoint in one FC23. It pushes the first axis to and fro and draws the motion.
 *
 *     cc push_modbus.c -lmodbus -lm && ./a.out [PORT]
 */
#include <errno.h>
#include <math.h>
#include <modbus/modbus.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Register map version 1: the first axis's inputs, then its outputs. */
enum {
    INPUTS = 1000,
    CONTROL = 0,
    HEARTBEAT = 1,
    FORCE = 2,
    REFERENCE = 16,
    INPUT_WORDS = 18
};
enum {
    OUTPUTS = 1050,
    STATUS = 0,
    POSITION = 2,
    VELOCITY = 4,
    FAULT = 28,
    STATE = 29
};
enum {
    OUTPUT_WORDS = 30,
    RUN = 1 << 0,
    VALID = 1 << 0,
    IDLE = 4
};

#define CYCLE_NS 2000000
#define TRACK_WIDTH 41
#define TRACK_METRES 0.1

static const struct phase {
    double until, force;
    bool run;
    const char *words;
} script[] = {
    {0.1, 0, false, "run is low first"}, {0.4, 0, true, "at rest"},
    {1.4, -5, true, "a push of 5 N"},    {2.0, 0, true, "let go"},
    {4.4, 8, true, "8 N, to the end"},   {5.2, -6, true, "6 N, away again"},
    {5.8, -6, false, "run cleared"},
};

/* Word order ABCD. Before 3.1.11 libmodbus's own float helpers get it wrong. */
static void put_float(uint16_t *words, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    words[0] = bits >> 16;
    words[1] = bits & 0xffff;
}

static float get_float(const uint16_t *words)
{
    uint32_t bits = (uint32_t)words[0] << 16 | words[1];
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void draw(double time, const struct phase *phase, const uint16_t *outputs, bool in_place)
{
    char track[TRACK_WIDTH + 1] = {0};
    double position = get_float(outputs + POSITION);
    memset(track, '-', TRACK_WIDTH);
    track[lround((fmax(-1, fmin(position / TRACK_METRES, 1)) + 1) / 2 * (TRACK_WIDTH - 1))] = 'O';
    printf("%3.1f s |%s| %+7.1f mm  %-16s%c", time, track, position * 1e3, phase->words,
           in_place ? '\r' : '\n');
    fflush(stdout);
}

struct run {
    uint16_t inputs[INPUT_WORDS], outputs[OUTPUT_WORDS];
    double start, machine;
    long exchanges;
};

static bool play(modbus_t *daemon, struct run *run, const struct phase *phase)
{
    bool terminal = isatty(STDOUT_FILENO);
    double time, next_drawing = 0;
    while ((time = seconds_now() - run->start) < phase->until) {
        run->inputs[CONTROL] = phase->run ? RUN : 0;
        run->inputs[HEARTBEAT]++;
        put_float(run->inputs + FORCE, (float)phase->force);
        put_float(run->inputs + REFERENCE, (float)run->machine); /* a PLC reads its encoder */
        if (modbus_write_and_read_registers(daemon, INPUTS, INPUT_WORDS, run->inputs, OUTPUTS,
                                            OUTPUT_WORDS, run->outputs) < 0)
            return false;
        if (run->outputs[STATUS] & VALID)
            run->machine = get_float(run->outputs + POSITION); /* and commands its drive */
        run->exchanges++;

        if (time >= next_drawing) {
            draw(time, phase, run->outputs, terminal);
            next_drawing = time + (terminal ? 0.03 : 0.4);
        }
        nanosleep(&(struct timespec){.tv_nsec = CYCLE_NS}, NULL);
    }
    draw(time, phase, run->outputs, false);
    return true;
}

int main(int count, char **words)
{
    modbus_t *daemon =
        modbus_new_tcp("127.0.0.1", count > 1 ? (int)strtol(words[1], NULL, 10) : 1502);
    bool ok =
        daemon && modbus_set_response_timeout(daemon, 5, 0) == 0 && modbus_connect(daemon) == 0;
    struct run run = {.start = seconds_now()};
    double first_speed = 0;
    for (size_t i = 0; ok && i < sizeof script / sizeof script[0]; i++) {
        ok = play(daemon, &run, &script[i]);
        if (script[i].force != 0 && first_speed == 0)
            first_speed = get_float(run.outputs + VELOCITY);
    }

    if (ok) {
        printf("\n%ld exchanges over Modbus/TCP. The push of 5 N settled at %.1f mm/s.\n",
               run.exchanges, first_speed * 1e3);
        if (run.outputs[STATE] == IDLE)
            printf("The axis is at rest, with no fault.\n");
        else
            printf("The axis ended in state %d with fault %d.\n", run.outputs[STATE],
                   run.outputs[FAULT]);
    } else {
        fprintf(stderr, "Modbus: %s\n", modbus_strerror(errno));
    }
    modbus_close(daemon);
    modbus_free(daemon);
    return ok && run.outputs[STATE] == IDLE ? EXIT_SUCCESS : EXIT_FAILURE;
}
