#include "model/force_control.h"

#include "model/numeric.h"

/* In units of T. */
#define DAMPING_MARGIN 3
#define INTEGRAL_TIME 30
#define LOST_AFTER 10

#define OWNER struct force_control_params
const struct param force_control_rows[] = {
    {ROW("approachSpeed", NUMBER, OWNER, approach_speed), .unit = "m/s", .fallback = "0.01",
     NOT_NEGATIVE, .flags = ABOVE_MIN,
     .help = "The speed of the search, and the most at which it follows a surface"},
    {ROW("contactForce", NUMBER, OWNER, contact_force), .unit = "N", .fallback = "2", NOT_NEGATIVE,
     .flags = ABOVE_MIN, .help = "This much force is a touch; keep it well above the noise"},
    {ROW("contactStiffness", NUMBER, OWNER, contact_stiffness), .unit = "N/m", RANGE(1e-6, LARGEST),
     .flags = REQUIRED, .help = "Of tool and surface together. Too high is slow, too low bounces"},
    {ROW("delay", DURATION, OWNER, delay), RANGE(0, 10), .flags = REQUIRED,
     .help = "From a setpoint to the force that it causes, without admitd's own filters"},
    {ROW("maxSearch", NUMBER, OWNER, max_search), .unit = "m", .fallback = "0.05", NOT_NEGATIVE,
     .flags = ABOVE_MIN, .help = "To go further without a touch is a fault"},
    {0},
};

void force_control_prepare(struct force_control_model *model,
                           const struct force_control_params *params, double filter_lag, double dt)
{
    double lag = params->delay + dt / 2 + filter_lag;
    *model = (struct force_control_model){
        .dt = dt,
        .lag = lag,
        .approach_speed = params->approach_speed,
        .contact_force = params->contact_force,
        .max_search = params->max_search,
        .damping = DAMPING_MARGIN * params->contact_stiffness * lag,
    };
}

/* Forces and speeds count toward the surface from here on. */
static void watch_contact(const struct force_control_model *model,
                          struct force_control_state *state, double wanted, double pressed)
{
    /* Otherwise a light target would count as lost whenever it was reached. */
    double touch = lesser(model->contact_force, wanted);
    state->slack_time =
        state->in_contact && pressed < touch / 2 ? state->slack_time + model->dt : 0;
    if (state->in_contact ? state->slack_time >= LOST_AFTER * model->lag : pressed >= touch)
        *state = (struct force_control_state){.direction = state->direction,
                                              .in_contact = !state->in_contact};
}

static double hold(const struct force_control_model *model, struct force_control_state *state,
                   double wanted, double pressed, double speed)
{
    double error = wanted - pressed;
    double asked = error / model->damping + state->surface_speed;
    double allowed = clamp(asked, -model->approach_speed, model->approach_speed);
    /* Nothing winds up while any limit, here or further on, keeps the correction from acting. */
    bool is_followed = error * (speed - state->surface_speed) > 0;
    /* All of a hard touch would wind a light target back off the surface, again and again. */
    if (allowed == asked && is_followed)
        state->surface_speed +=
            greater(error, -wanted) / model->damping * model->dt / (INTEGRAL_TIME * model->lag);
    state->surface_speed =
        flush_tiny(clamp(state->surface_speed, -model->approach_speed, model->approach_speed));
    return allowed;
}

double force_control_step(const struct force_control_model *model,
                          struct force_control_state *state, double target, double force,
                          double velocity)
{
    double direction = (target > 0) - (target < 0);
    if (direction != state->direction)
        *state = (struct force_control_state){.direction = direction};
    else if (!state->in_contact)
        state->searched += direction * velocity * model->dt;
    if (direction == 0)
        return 0;

    double pressed = -direction * force;
    watch_contact(model, state, fabs(target), pressed);
    if (!state->in_contact)
        return direction * model->approach_speed;
    return direction * hold(model, state, fabs(target), pressed, direction * velocity);
}
