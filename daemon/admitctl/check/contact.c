#include "admitctl/check/contact.h"

#include <complex.h>

#define SWEEP_STEPS 20000
#define BISECTIONS 40

struct loop {
    const struct axis_config *axis; /* for its actuator and its notch; may be NULL */
    bool through_actuator;
    double dt, lowpass_share;
    double mass, damping, stiffness, delay;
};

/* From the setpoint to the sensed force, per unit of the surface's stiffness. */
static double complex feedback(const struct loop *loop, double omega)
{
    const struct axis_plan *plan = loop->axis ? &loop->axis->plan : NULL;
    double complex s = I * omega, response = cexp(-s * loop->delay);
    if (plan && loop->through_actuator)
        response *= plan->actuator.stiffness /
                    (s * s + plan->actuator.damping * s + plan->actuator.stiffness);

    double share = loop->lowpass_share;
    response *= share / (1 - (1 - share) * cexp(-s * loop->dt));
    double notch = plan ? 2 * M_PI * loop->axis->sensor.notch_frequency : 0;
    if (notch > 0)
        response *= (s * s + notch * notch) /
                    (s * s + plan->sensor.notch_damping * notch * s + notch * notch);
    return response;
}

static double complex impedance(const struct loop *loop, double omega)
{
    return -loop->mass * omega * omega + I * loop->damping * omega;
}

/*
 * Mikhailov's criterion: as the frequency rises, a stable loop's characteristic function ends up
 * having turned as far as the mass and damper alone. Each unstable pair costs it a full turn.
 */
static bool is_stable(const struct loop *loop)
{
    double resonance = loop->through_actuator ? loop->axis->actuator.params.damping_ratio : 1;
    double top = 1e-3;
    while (cabs(impedance(loop, top)) < 2 * loop->stiffness * greater(1, 1 / resonance))
        top *= 1.2;

    double complex last = loop->stiffness;
    double turned = 0;
    for (int i = 1; i <= SWEEP_STEPS; i++) {
        double omega = top * i / SWEEP_STEPS;
        double complex value = impedance(loop, omega) + loop->stiffness * feedback(loop, omega);
        turned += carg(value / last);
        last = value;
    }
    return fabs(turned - carg(impedance(loop, top))) < M_PI;
}

static double damping_needed(struct loop loop)
{
    double low = 0, high = 1e-3 * sqrt(loop.stiffness * loop.mass);
    for (loop.damping = high; !is_stable(&loop) && high < NO_LIMIT; loop.damping = high) {
        low = high;
        high *= 4;
    }
    for (int i = 0; i < BISECTIONS && high - low > 1e-4 * high; i++) {
        loop.damping = (low + high) / 2;
        *(is_stable(&loop) ? &high : &low) = loop.damping;
    }
    return high;
}

static double damping_for_masses(struct loop loop, struct range mass)
{
    loop.mass = mass.min;
    double light = damping_needed(loop);
    loop.mass = mass.max;
    return mass.max > mass.min ? greater(light, damping_needed(loop)) : light;
}

double contact_damping_for_mass(struct range mass, double lowpass_share, double dt,
                                struct contact contact)
{
    return damping_for_masses((struct loop){.dt = dt,
                                            .lowpass_share = lowpass_share,
                                            .stiffness = contact.stiffness,
                                            .delay = contact.delay + dt / 2},
                              mass);
}

double contact_damping_needed(const struct axis_config *axis, int index,
                              const struct behaviour *behaviour, struct contact contact)
{
    /*
     * Holding a value for a sample delays it by half of one. An actuator holds its demand and its
     * output, and gains a tick by taking the setpoint after the update. The model's own spring is
     * left out: it may be disconnected, and is slight beside a surface that makes contact bounce.
     */
    double dt = axis->plan.admittance.dt;
    bool through_actuator = axis->plan.leader == index;
    struct loop loop = {
        .axis = axis,
        .through_actuator = through_actuator,
        .dt = dt,
        .lowpass_share = axis->plan.sensor.lowpass_share,
        .stiffness = contact.stiffness,
        .delay = contact.delay + (through_actuator ? axis->plan.sample_time - dt : dt / 2),
    };
    return damping_for_masses(loop, behaviour->inertia);
}
