"""What the mock sensors and robots share: a thread, a pseudo-terminal, and a Modbus CRC."""

import os
import struct
import termios
import threading

from harness import PATIENCE, axis, configuration, wait_until

DEVICE_FAULT = 12


def with_crc(data):
    crc = 0xffff
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0xa001 if crc & 1 else 0)
    return bytes(data) + struct.pack("<H", crc)


class Mock:
    """Calls step() over and over on a thread of its own."""

    def __init__(self):
        self.is_closing, self.failure, self.steps = False, None, 0
        self.thread = threading.Thread(target=self.run, daemon=True)
        self.thread.start()

    def run(self):
        try:
            while not self.is_closing:
                self.step()
                self.steps += 1
        except Exception as failure:
            self.failure = failure

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.is_closing = True
        self.thread.join(PATIENCE)
        self.release()
        if self.failure:
            raise self.failure

    def wait_for_steps(self, count):
        goal = self.steps + count
        wait_until(lambda: self.steps >= goal or self.failure, f"{count} steps of the mock")


class Port:
    """A pseudo-terminal behind a link, as in /dev/serial/by-id. It does not start raw."""

    def __init__(self, link):
        self.link, self.master = link, None
        self.plug_in()

    def plug_in(self):
        master, self.slave = os.openpty()
        os.set_blocking(master, False)
        settings = termios.tcgetattr(self.slave)
        settings[3] &= ~termios.ECHO  # or the mock would hear itself while nobody listens
        termios.tcsetattr(self.slave, termios.TCSANOW, settings)
        self.link.symlink_to(os.ttyname(self.slave))
        self.master = master

    def unplug(self):
        if self.master is not None:
            self.link.unlink()
            os.close(self.slave)
            os.close(self.master)
            self.master = None

    def write(self, data):
        try:
            os.write(self.master, data)
        except BlockingIOError:
            pass


def pushed_by(device, value="fx", **changes):
    """One axis that starts as soon as the device works."""
    return configuration(
        axis(startPosition=0.25, source="none",
             connect={"admittance/measuredTorque": f"{device['name']}/{value}"}),
        devices=[device], **changes)


def condition(daemon, index=0):
    return daemon.status()["devices"][index]


def expect_stop(daemon, cause, unit="x"):
    """The watchdog is far too long to have done it."""
    daemon.wait_for(f"{unit}/faulted", 1)
    status = daemon.status()
    text = next(each for each in status["axes"] + status.get("arms", [])
                if each["name"] == unit)["faultText"]
    assert daemon.get(f"{unit}/fault") == DEVICE_FAULT and cause in text, text
    daemon.wait_for_log(f"{unit}: {text}")


def expect_recovery(daemon, unit="x"):
    """The device returns by itself; the unit waits to be cleared."""
    wait_until(lambda: condition(daemon)["state"] == "working", "the device to work again")
    assert daemon.get(f"{unit}/running") == 0
    wait_until(lambda: daemon.ctl("clear", unit, check=False).returncode == 0, "the clear")
    daemon.wait_for(f"{unit}/running", 1)
