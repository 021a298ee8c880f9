"""The models and the engine alone, back to back."""

import hal
from bed import (SAMPLES, TICK_CPU, TURNS, in_turns, machine, need_release, on, program, sample,
                 scratch, written)

ARM_BATCH = 100  # calls in one of arm_bench's samples


def actuator(table, rounds):
    """Actuator step, 100 substeps"""
    # One axis runs the scalar formula itself, so its allowance is only for the clock's noise.
    for count, motion, folds, most in (
            (1, "free", False, 1.02), (16, "free", False, 0.2), (16, "saturated", False, 0.2),
            (64, "free", False, 0.2), (64, "saturated", False, 0.2), (64, "free", True, 0.02),
            (64, "saturated", True, 0.2)):
        times = sample(*on(TICK_CPU), program("actuator"), count, motion,
                       "folded" if folds else "plain", 1000 * rounds)
        scalar = table.times(f"{count} {motion}, the scalar formula", times["scalar"])
        batch = table.times(f"{count} {motion}, {'foldSubsteps' if folds else 'the same bits'}",
                            times["batch"])
        table.ratio(batch, scalar, "p50", most)


def admittance(table, rounds):
    """Admittance step, 6 axes"""
    with scratch() as folder:
        command = [*on(TICK_CPU), program("admittance"), written(machine(), folder)]
        table.times("admitd, back to back", sample(*command, "hot", 20_000)["step"])
        hal.need_hal()
        times = in_turns(TURNS * rounds, hal=lambda: hal.time_blocks(6, SAMPLES),
                         ours=lambda: sample(*command, "paced", SAMPLES)["step"])
    baseline = table.times(f"LinuxCNC HAL at 1 kHz, {hal.blocks_per_axis()} blocks an axis",
                           times["hal"])
    table.ratio(table.times("admitd at 1 kHz", times["ours"]), baseline, "p50", 0.2)


def time_engine(ticks, *cases):
    with scratch() as folder:
        return sample(*on(TICK_CPU), program("engine"), ticks, *(
            word for count, motion in cases for word in (written(machine(count), folder), motion)))


def scaling(table, rounds):
    """Engine step, both models"""
    counts = (6, 16, 32, 64)
    times = time_engine(5000 * rounds, *((count, "moving") for count in counts))
    each = [table.times(f"{count} axes", times[f"moving-{count}"])["p50"] / count
            for count in counts]
    table.note("an axis costs " + ", ".join(f"{us:.2f}" for us in each) + " us")
    table.judge("the dearest axis against one of six", max(each[1:]) / each[0], 1.1)


def states(table, rounds):
    """Engine step, 6 axes, by state"""
    motions = {"moving": "moving", "decaying": "decaying to zero", "limit": "pressed on a limit"}
    times = time_engine(200_000, *((6, motion) for motion in motions))
    moving = table.times("moving", times["moving-6"])
    for motion in ("decaying", "limit"):
        table.ratio(table.times(motions[motion], times[f"{motion}-6"]), moving, "p50", 1.05)


def release(table, rounds):
    """Engine step, beside the first release"""
    folder = need_release()
    for count in (6, 64):
        with scratch() as files:
            def turn(bench):
                return sample(*on(TICK_CPU), bench, 2000, written(machine(count), files),
                              "moving")[f"moving-{count}"]
            times = in_turns(TURNS * rounds, today=lambda: turn(program("engine")),
                             then=lambda: turn(program("engine", folder)))
        baseline = table.times(f"{count} axes, release 0.1.0", times["then"])
        table.ratio(table.times(f"{count} axes", times["today"]), baseline, "p50", 1.02)


def arm(table, rounds):
    """An arm beside Orocos KDL"""
    for joints in (6, 7):
        times = sample(*on(TICK_CPU), program("arm"), joints, 200 * rounds)

        def each_call(label, series):
            return table.times(f"{joints} joints, {label}",
                               [us / ARM_BATCH for us in times[series]])

        baseline = each_call("KDL: kinematics, Jacobian, solve", "kdl-solve")
        table.ratio(each_call("admitd, the same", "solve"), baseline, "p50", 0.25)
        baseline = each_call("KDL: kinematics and wdls", "kdl-wdls")
        table.ratio(each_call("admitd, the whole step", "step"), baseline, "p50", 0.33)
        worst = table.times(f"{joints} joints, admitd, shoved into its limits",
                            times["constrained"])["max"]
        table.note(f"the worst step: {worst / baseline['p50']:.2g}x KDL's kinematics and wdls")
