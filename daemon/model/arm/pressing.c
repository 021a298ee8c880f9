#include "model/arm/pressing.h"

#include "base/macros.h"
#include "schema/warning.h"

/* A search that a wall keeps below half its speed for this many seconds has reached its end. */
#define LONGEST_HOLD_UP 0.2

static bool can_press(const struct arm_work *work, int direction)
{
    return work->model->presses[direction / 3] && work->free.at[direction] != 0;
}

static void forget(struct arm_pressing *pressing, int direction)
{
    pressing->directions[direction] = (struct arm_press){0};
    pressing->active &= ~(1 << direction);
}

void arm_press(struct arm_work *work)
{
    struct arm_pressing *pressing = &work->state->pressing;
    const struct arm_motion *motion = &work->state->motion;
    struct screw force = to_frame(motion, work->outputs->sensed_wrench);
    struct screw velocity = to_frame(motion, motion->twist);
    for (int i = 0; i < 6; i++) {
        double target = work->inputs->force_target.at[i];
        if (target == 0 || !can_press(work, i)) {
            work->warnings |= target != 0 ? WARNING(NO_FORCE_CONTROL) : 0;
            forget(pressing, i);
            continue;
        }
        pressing->active |= 1 << i;
        work->pressed |= 1U << i;
        work->yielding.at[i] = 0;
        if (work->senses && !work->state->stop.ticks_left)
            work->pressing_twist.at[i] = force_control_step(&work->model->force_control[i / 3],
                                                            &pressing->directions[i].control,
                                                            target, force.at[i], velocity.at[i]);
    }
}

/* A retreat goes on with the rest of the stop, or the tool would run into a surface that rises. */
struct screw arm_without_pressing(const struct arm_work *work, struct screw twist)
{
    const struct arm_pressing *pressing = &work->state->pressing;
    twist = to_frame(&work->state->motion, twist);
    for (int i = 0; i < 6; i++)
        if (twist.at[i] * pressing->directions[i].control.direction > 0)
            twist.at[i] = 0;
    return from_frame(&work->state->motion, twist);
}

void arm_rest_from_pressing(struct arm_work *work)
{
    struct arm_pressing *pressing = &work->state->pressing;
    struct screw force = to_frame(&work->state->motion, work->outputs->sensed_wrench);
    FOR_EACH_BIT (i, (uint64_t)pressing->active & 0x3f) {
        struct force_control_state *control = &pressing->directions[i].control;
        double touch = work->model->force_control[i / 3].contact_force;
        bool touches = !work->senses || -control->direction * force.at[i] >= touch / 2;
        if (control->in_contact && touches && can_press(work, (int)i))
            control->surface_speed = control->slack_time = 0;
        else
            forget(pressing, (int)i);
    }
}

void arm_report_pressing(struct arm_work *work)
{
    struct arm_pressing *pressing = &work->state->pressing;
    struct screw velocity = to_frame(&work->state->motion, work->state->motion.twist);
    for (int i = 0; i < 6; i++) {
        struct arm_press *press = &pressing->directions[i];
        bool is_held_up = !press->control.in_contact &&
                          (work->warnings & WARNING(POSITION_LIMIT)) &&
                          fabs(velocity.at[i]) < fabs(work->pressing_twist.at[i]) / 2;
        press->held_up = is_held_up ? press->held_up + work->dt : 0;
        if (press->control.in_contact)
            work->outputs->contact_directions += 1 << i;
    }
    work->outputs->in_contact = work->outputs->contact_directions != 0;
}

bool arm_search_has_ended(const struct arm_model *model, const struct arm_state *state,
                          double *searched)
{
    FOR_EACH_BIT (i, (uint64_t)state->pressing.active & 0x3f) {
        const struct arm_press *press = &state->pressing.directions[i];
        *searched = press->control.searched;
        if (force_control_gives_up(&model->force_control[i / 3], &press->control) ||
            press->held_up > LONGEST_HOLD_UP)
            return true;
    }
    return false;
}
