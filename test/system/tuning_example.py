"""The axis that the tests of tuning change, and a client that watches it meanwhile."""

import threading

from harness import (PATIENCE, POSITION, RUNNING, VELOCITY, admittance, axis, start_pushing,
                     with_shm)

MASS, DAMPING = "x/admittance/massLookup/y", "x/admittance/dampingLookup/y"
DAMPING_IN_USE = "x/admittance/dampingCoefficient"


def tuned(top=(), **changes):
    return with_shm(axis(admittance=admittance(**changes)), **dict(top))


class Watcher(threading.Thread):
    """Pushes on axis x in step with the tick, and keeps the worst change per tick that it sees."""

    def __init__(self, daemon):
        super().__init__()
        self.client = daemon.client()
        start_pushing(self.client)
        self.ending, self.failure = False, None
        self.worst_step = self.worst_velocity_step = self.samples = 0

    def run(self):
        client = self.client
        try:
            while not self.ending:
                tick, position, velocity = client.tick, client[POSITION], client[VELOCITY]
                client.wait(PATIENCE)
                assert client["x/state"] == RUNNING
                ticks = client.tick - tick
                self.worst_step = max(self.worst_step, abs(client[POSITION] - position) / ticks)
                self.worst_velocity_step = max(self.worst_velocity_step,
                                               abs(client[VELOCITY] - velocity) / ticks)
                self.samples += 1
                client.write()
        except Exception as failure:
            self.failure = failure

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.ending = True
        self.join()
        self.client.close()
        assert self.failure is None
