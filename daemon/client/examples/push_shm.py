"""A client in step with the tick: it pushes axis x for a second, lets go, and stops it.

python3 push_shm.py [RUNTIME_DIR]
"""

import sys

import admit


def main() -> None:
    with admit.Client(sys.argv[1] if len(sys.argv) > 1 else None) as client:
        client.claim("x")
        machine = 0.0  # a real client reads its encoder
        second = round(1 / client.period)
        for tick in range(2 * second):
            client["x/run"] = tick > 0  # guardedStart wants to see it rise
            client["x/admittance/referencePVA/position"] = machine
            client["x/admittance/measuredTorque"] = -5.0 if tick < second else 0.0
            client.exchange(timeout=2.0)
            if client["x/fault"]:
                break
            if client["x/valid"]:
                machine = client["x/admittance/outputPVA/position"]  # and commands its drive
        client["x/run"] = False
        client.write()
        if client["x/fault"]:
            sys.exit(f"x has fault {client['x/fault']:.0f}; see 'admitctl status'")
    print(f"x moved to {machine:.4f}")


if __name__ == "__main__":
    main()
