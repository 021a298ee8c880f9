/* A libadmit client that swaps a force for a setpoint on every axis. */
#include <admit.h>
#include <stdio.h>

#include "bench/series.h"
#include "engine/axis/signals.h"

#define PATIENCE 10.0
#define FORCE_COUNT 1024

struct client {
    struct admit *daemon;
    int axis_count;
    int force_signals[MAX_AXES];
    double forces[FORCE_COUNT][MAX_AXES]; /* worked out beforehand, so that they are not timed */
};

static int checked(int result)
{
    if (result < 0)
        give_up("libadmit: %s", admit_error());
    return result;
}

static int signal_of(const struct client *client, int axis, const char *name)
{
    char path[128];
    snprintf(path, sizeof path, "%s/%s", admit_axis_name(client->daemon, axis), name);
    return checked(admit_signal(client->daemon, path));
}

static void set_on_all(struct client *client, const char *name, double value)
{
    for (int axis = 0; axis < client->axis_count; axis++)
        checked(admit_set(client->daemon, signal_of(client, axis, name), value));
}

static void exchange(void *context, int number)
{
    struct client *client = context;
    for (int axis = 0; axis < client->axis_count; axis++)
        admit_set(client->daemon, client->force_signals[axis],
                  client->forces[number % FORCE_COUNT][axis]);
    checked(admit_exchange(client->daemon, PATIENCE));
}

int main(int word_count, char **words)
{
    static struct client client;
    if (word_count != 3)
        give_up("Usage: shm_bench RUNTIME_DIR EXCHANGES");
    client.daemon = admit_open(words[1]);
    client.axis_count = checked(client.daemon ? admit_axis_count(client.daemon) : ADMIT_REFUSED);
    for (int axis = 0; axis < client.axis_count; axis++) {
        checked(admit_claim(client.daemon, admit_axis_name(client.daemon, axis)));
        client.force_signals[axis] = signal_of(&client, axis, "admittance/measuredTorque");
        for (int i = 0; i < FORCE_COUNT; i++)
            client.forces[i][axis] = hand_force(axis, i * 1e-3);
    }
    set_on_all(&client, "admittance/referencePVA/position", 0);
    set_on_all(&client, "admittance/connectSpringReferencePosition", 1);
    set_on_all(&client, "run", 1);

    time_round_trips(whole_number(words[2]), exchange, &client);
    for (int axis = 0; axis < client.axis_count; axis++)
        if (!admit_get(client.daemon, signal_of(&client, axis, "running")))
            give_up("axis %d is not running", axis);
    set_on_all(&client, "run", 0);
    exchange(&client, 0);
    admit_close(client.daemon);
}
