/*
 * A client in step with the tick: it pushes axis x for a second, lets go, and stops it.
 *
 *     cc push_shm.c -ladmit && ./a.out [RUNTIME_DIR]
 */
#include <admit.h>
#include <stdio.h>
#include <stdlib.h>

static int checked(int result)
{
    if (result < 0) {
        fprintf(stderr, "%s\n", admit_error());
        exit(EXIT_FAILURE);
    }
    return result;
}

int main(int count, char **words)
{
    struct admit *client = admit_open(count > 1 ? words[1] : NULL);
    checked(client ? admit_claim(client, "x") : ADMIT_REFUSED);
    int run = checked(admit_signal(client, "x/run"));
    int force = checked(admit_signal(client, "x/admittance/measuredTorque"));
    int reference = checked(admit_signal(client, "x/admittance/referencePVA/position"));
    int valid = checked(admit_signal(client, "x/valid"));
    int fault = checked(admit_signal(client, "x/fault"));
    int setpoint = checked(admit_signal(client, "x/admittance/outputPVA/position"));

    double machine = 0; /* a real client reads its encoder */
    long second = (long)(1 / admit_period(client));
    for (long tick = 0; tick < 2 * second && !admit_get(client, fault); tick++) {
        admit_set(client, run, tick > 0); /* guardedStart wants to see it rise */
        admit_set(client, reference, machine);
        admit_set(client, force, tick < second ? -5.0 : 0.0);
        checked(admit_exchange(client, 2.0));
        if (admit_get(client, valid))
            machine = admit_get(client, setpoint); /* and commands its drive */
    }
    admit_set(client, run, 0);
    checked(admit_write(client));

    int code = (int)admit_get(client, fault);
    admit_close(client);
    if (code) {
        fprintf(stderr, "x has fault %d; see 'admitctl status'\n", code);
        return EXIT_FAILURE;
    }
    printf("x moved to %.4f\n", machine);
    return EXIT_SUCCESS;
}
