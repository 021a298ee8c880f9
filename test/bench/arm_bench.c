/*
 * An arm beside Orocos KDL, in turns and at the same joint positions. Run from the top of the tree.
 *
 * Each sample of "solve", "kdl-solve", "step" and "kdl-wdls" is the time of BATCH calls. Each of
 * "constrained" is one tick of an arm that is shoved into its walls and limits, as the fastest of
 * several tries from the same state, so that the greatest is the model's worst and not the host's.
 */
#include <stdlib.h>

#include "bench/series.h"
#include "kdl/twin.h"
#include "model/arm/arm.h"
#include "model/spatial/symmetric.h"
#include "support/arm_params.h"
#include "support/random.h"

#define PERIOD 0.002
#define BATCH 100
#define TRIES 5
#define DAMPING 1e-6
#define WORKSPACE "workspace/min=0.15 -0.3 0.1; workspace/max=0.7 0.35 0.75;"
#define EVERYTHING                                                                                 \
    "translation/maxAcceleration=2; translation/maxJerk=50; rotation/maxJerk=200;"                 \
    "translation/stiffnessLookup/y=20; frame=tool; free=x y z rx rz"

struct rig {
    struct arm_params *params;
    struct kdl_arm *twin;
    struct arm_model model;
    struct arm_state state;
    struct arm_inputs inputs;
    struct arm_outputs outputs;
};

static const struct arm_conditions running = {
    .running = true, .wrench_usable = true, .has_reference = true};

static void set_up(struct rig *rig, int joints, const char *more)
{
    *rig = (struct rig){.params = arm_params_create(joints == 6 ? SIX_JOINTS : SEVEN_JOINTS)};
    arm_params_change(rig->params, GUIDING JOINT_LIMITS WORKSPACE);
    arm_params_change(rig->params, more);
    rig->twin = twin_of(rig->params);
    arm_prepare(&rig->model, rig->params, PERIOD);
    arm_place(&rig->model, &rig->state, rig->params->start_position.at);
}

static void tear_down(struct rig *rig)
{
    kdl_destroy(rig->twin);
    arm_params_free(rig->params);
}

/* What a machine that is at its setpoints would send. */
static void feel(struct rig *rig, struct screw hand)
{
    const double *positions = arm_setpoint(&rig->model, &rig->state);
    double weight[] = {0, 0, rig->params->payload.mass * arm_gravity(rig->params).z};
    struct kdl_frame tool = kdl_forward(rig->twin, positions);
    kdl_reading(rig->twin, &tool, hand.at, weight, rig->params->payload.center.at,
                rig->inputs.measured_wrench.at);
    for (int i = 0; i < rig->model.chain.count; i++)
        rig->inputs.joints[i].reference_position = positions[i];
}

/* The forward kinematics, the Jacobian and a damped least-squares solve, as the step does them. */
static void solve_damped(const struct arm_model *model, const double *positions,
                         const struct screw *twist, double *speeds)
{
    struct kinematics kinematics;
    struct symmetric normal;
    chain_kinematics(&model->chain, positions, &model->tool, &kinematics);
    symmetric_from_products(&normal, model->chain.count, kinematics.jacobian, kinematics.jacobian);
    symmetric_factor(&normal, DAMPING);
    for (int i = 0; i < model->chain.count; i++)
        speeds[i] = screw_dot(&kinematics.jacobian[i], twist);
    symmetric_solve(&normal, speeds);
}

#define TIME_BATCH(series, call)                                                                   \
    do {                                                                                           \
        int64_t start = clock_now();                                                               \
        for (int k = 0; k < BATCH; k++)                                                            \
            (call);                                                                                \
        series_add(series, clock_now() - start);                                                   \
    } while (0)

/* The inputs of the next BATCH ticks, under a hand that leads the tool round and round. */
static void rehearse(struct rig *rig, int sample, struct arm_inputs *inputs)
{
    struct arm_state before = rig->state;
    for (int k = 0; k < BATCH; k++) {
        double seconds = (sample * BATCH + k) * PERIOD;
        struct screw hand;
        for (int i = 0; i < 6; i++)
            hand.at[i] = (i < 3 ? 12 : 0.8) * cos((2 + 0.3 * i) * seconds);
        feel(rig, hand);
        inputs[k] = rig->inputs;
        arm_step(&rig->model, &rig->state, &inputs[k], &running, &rig->outputs);
        if (screw_is_zero(&rig->outputs.twist))
            give_up("the arm stands in sample %d", sample);
    }
    rig->state = before;
}

static void compare(struct rig *rig, int samples)
{
    static struct arm_inputs inputs[BATCH];
    struct series solve = series_create(samples, "solve"), step = series_create(samples, "step");
    struct series kdl_solve = series_create(samples, "kdl-solve");
    struct series kdl_wdls = series_create(samples, "kdl-wdls");
    const struct arm_model *model = &rig->model;
    const struct screw twist = {.at = {0.1, -0.05, 0.02, 0.2, 0.1, -0.3}};

    for (int sample = 0; sample < samples; sample++) {
        double ours[MAX_JOINTS], theirs[MAX_JOINTS];
        rehearse(rig, sample, inputs);
        TIME_BATCH(&step, arm_step(model, &rig->state, &inputs[k], &running, &rig->outputs));
        TIME_BATCH(&kdl_wdls,
                   kdl_solve_wdls(rig->twin, arm_reference(model, &inputs[k]), twist.at, theirs));
        TIME_BATCH(&solve, solve_damped(model, arm_reference(model, &inputs[k]), &twist, ours));
        TIME_BATCH(&kdl_solve, kdl_solve_damped(rig->twin, arm_reference(model, &inputs[k]),
                                                twist.at, DAMPING, theirs));
        for (int i = 0; i < model->chain.count; i++)
            if (!(fabs(ours[i] - theirs[i]) < 1e-6))
                give_up("joint %d's speed differs from KDL's in sample %d", i + 1, sample);
    }
    series_finish(&solve);
    series_finish(&kdl_solve);
    series_finish(&step);
    series_finish(&kdl_wdls);
}

static void shove(struct rig *rig, int ticks)
{
    struct series times = series_create(ticks, "constrained");
    struct random random = random_seeded(1);
    struct screw hand = {0};
    rig->inputs.target = rig->state.motion.pose;
    for (int tick = 0; tick < ticks; tick++) {
        for (int i = 0; tick % 700 == 0 && i < 6; i++)
            hand.at[i] = random_between(&random, -1, 1) * (i < 3 ? 70 : 4);
        feel(rig, hand);
        struct arm_state before = rig->state;
        int64_t fastest = INT64_MAX;
        for (int attempt = 0; attempt < TRIES; attempt++) {
            rig->state = before;
            int64_t start = clock_now();
            arm_step(&rig->model, &rig->state, &rig->inputs, &running, &rig->outputs);
            int64_t taken = clock_now() - start;
            fastest = taken < fastest ? taken : fastest;
        }
        const struct arm_outputs *out = &rig->outputs;
        if (out->held_by_joints || out->held_by_walls || out->held_by_singularity)
            series_add(&times, fastest);
    }
    if (times.count == 0)
        give_up("no limit was reached");
    series_finish(&times);
}

int main(int word_count, char **words)
{
    static struct rig rig;
    int joints = word_count == 3 ? whole_number(words[1]) : 0;
    if (joints != 6 && joints != 7)
        give_up("Usage: arm_bench 6|7 SAMPLES");
    int samples = whole_number(words[2]);
    set_up(&rig, joints, "");
    compare(&rig, samples);
    tear_down(&rig);
    set_up(&rig, joints, EVERYTHING);
    shove(&rig, samples * BATCH);
    tear_down(&rig);
}
