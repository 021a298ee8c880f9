#include "model/admittance/admittance.h"

void admittance_place(struct admittance_state *state, double position)
{
    *state = (struct admittance_state){.motion = {.position = position, .anchor = position},
                                       .absorbs_offset = true};
}

static double ticks_to_brake(const struct admittance_model *model, double velocity)
{
    double braking = velocity > 0 ? model->acceleration.min : model->acceleration.max;
    return lesser(ceil(fabs(velocity / (braking * model->dt))), LARGEST);
}

void admittance_stop(const struct admittance_model *model, struct admittance_state *state,
                     int64_t ticks)
{
    const struct admittance_motion *motion = &state->motion;
    if (motion->velocity == 0 && motion->jog == 0 && motion->offset_rate == 0 &&
        state->smooth.whole == 0) {
        state->stop_ticks_left = 0;
        return;
    }
    if (state->stops_at_once)
        ticks = 1;
    if (admittance_is_stopping(state) && state->stop_ticks_left < ticks)
        ticks = state->stop_ticks_left;
    double needed = ticks_to_brake(model, motion->setpoint_velocity);
    state->stop_ticks_left = (int64_t)greater(greater((double)ticks, needed), 1);
}
