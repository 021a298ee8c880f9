#include "engine/motion_limits.h"

/* The axis whose admittance setpoint this position is or follows, or -1. */
static int leading_axis(const struct engine_config *config, struct signal_ref position)
{
    return signal_table[position.slot].block == BLOCK_ADMITTANCE
               ? position.axis
               : config->axes[position.axis].plan.leader;
}

static double unless_no_limit(double speed)
{
    return fabs(speed) < NO_LIMIT ? speed : copysign(INFINITY, speed);
}

struct motion_limits motion_limits_of(const struct engine_config *config,
                                      struct signal_ref position)
{
    const struct axis_config *axis = &config->axes[position.axis];
    struct motion_limits limits = {{-INFINITY, INFINITY},
                                   INFINITY,
                                   axis->stop_time,
                                   config->period,
                                   axis->supervision.max_step};
    int leader = leading_axis(config, position);
    if (leader >= 0) {
        const struct admittance_model *model = &config->axes[leader].plan.admittance;
        limits.velocity = model->gains.velocity;
        limits.acceleration = lesser(-model->acceleration.min, model->acceleration.max);
    }
    if (position.slot == SLOT(out.actuator.position)) {
        double rate = axis->plan.actuator.rate_limit;
        limits.velocity =
            (struct range){greater(limits.velocity.min, -rate), lesser(limits.velocity.max, rate)};
        limits.sample_time = axis->plan.sample_time;
    }
    limits.velocity =
        (struct range){unless_no_limit(limits.velocity.min), unless_no_limit(limits.velocity.max)};
    return limits;
}

bool whereabouts_of(const struct engine_config *config, struct signal_ref position,
                    struct signal_ref *input)
{
    *input =
        (struct signal_ref){leading_axis(config, position), SLOT(in.admittance.reference.position)};
    return input->axis >= 0;
}
