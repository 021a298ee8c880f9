#include "model/arm/calming.h"

static void report(struct arm_work *work)
{
    struct arm_calming *calming = &work->state->calming;
    calming->is_active = work->model->stabilizer.enable;
    for (int i = 0; i < 6; i++) {
        double *shown = &work->outputs->added_damping[i / 3];
        *shown = greater(*shown, calming->directions[i].added);
        calming->is_active |= calming->directions[i].needed > 0 || *shown > 0;
    }
}

void arm_calm(struct arm_work *work, struct screw velocity, struct screw *mass,
              struct screw *damping)
{
    const struct stabilizer_model *model = &work->model->stabilizer;
    const struct arm_motion *motion = &work->state->motion;
    struct arm_calming *calming = &work->state->calming;
    struct screw force = to_frame(motion, work->outputs->sensed_wrench);
    struct stabilizer_factors most[SCREW_PARTS] = {{1, 1}, {1, 1}};
    calming->travel = screw_step(calming->travel, work->dt, to_frame(motion, motion->twist));
    for (int i = 0; i < 6; i++) {
        struct stabilizer_state *state = &calming->directions[i];
        if (work->senses && work->yielding.at[i] != 0)
            stabilizer_step(model, state,
                            (struct stabilizer_input){force.at[i], calming->travel.at[i],
                                                      velocity.at[i], damping->at[i]});
        else
            stabilizer_rest(model, state);
        struct stabilizer_factors factors = stabilizer_factors(state, damping->at[i]);
        if (factors.damping > most[i / 3].damping)
            most[i / 3] = factors;
    }
    for (int part = 0; part < SCREW_PARTS; part++) {
        mass->part[part] = vec3_scale(most[part].mass, mass->part[part]);
        damping->part[part] = vec3_scale(most[part].damping, damping->part[part]);
    }
    report(work);
}

void arm_rest_from_calming(struct arm_work *work)
{
    for (int i = 0; i < 6; i++)
        stabilizer_rest(&work->model->stabilizer, &work->state->calming.directions[i]);
    report(work);
}
