#include "engine/axis/drive.h"

/* The axis whose admittance setpoint this position is or follows, or -1. */
static int leading_axis(const struct engine_config *config, struct signal_ref position)
{
    return signal_entry_of(config, position)->block == BLOCK_ADMITTANCE
               ? position.unit
               : axis_at(config, position.unit)->plan.leader;
}

static double unless_no_limit(double speed)
{
    return fabs(speed) < NO_LIMIT ? speed : copysign(INFINITY, speed);
}

struct motion_limits axis_motion_limits(const struct engine_config *config,
                                        struct signal_ref position)
{
    const struct axis_config *axis = axis_at(config, position.unit);
    struct range velocity = {-INFINITY, INFINITY};
    struct motion_limits limits = {.acceleration = INFINITY,
                                   .stop_time = axis->unit.stop_time,
                                   .sample_time = config->period,
                                   .max_step = axis->unit.supervision.max_step};
    int leader = leading_axis(config, position);
    if (leader >= 0) {
        const struct admittance_model *model = &axis_at(config, leader)->plan.admittance;
        velocity = model->gains.velocity;
        limits.acceleration = lesser(-model->acceleration.min, model->acceleration.max);
    }
    if (position.slot == SLOT(out.actuator.position)) {
        double rate = axis->plan.actuator.rate_limit;
        velocity = (struct range){greater(velocity.min, -rate), lesser(velocity.max, rate)};
        limits.sample_time = axis->plan.sample_time;
    }
    limits.min_velocity = unless_no_limit(velocity.min);
    limits.max_velocity = unless_no_limit(velocity.max);
    return limits;
}

bool axis_whereabouts(const struct engine_config *config, struct signal_ref position,
                      struct signal_ref *input)
{
    *input =
        (struct signal_ref){leading_axis(config, position), SLOT(in.admittance.reference.position)};
    return input->unit >= 0;
}
