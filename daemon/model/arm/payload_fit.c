/*
 * At rest the force is m·g + bias and the torque m·c × g + bias. Taking the mean off every sample
 * leaves two small least-squares problems with no bias in them.
 */
#include "model/arm/payload_fit.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/macros.h"
#include "model/arm/sensing.h"
#include "model/spatial/symmetric.h"

/* Directions of gravity count as different from about 15° apart. */
#define LEAST_SPREAD 0.25
#define LEAST_MASS 1e-3
#define FARTHEST_CENTER 2.0
#define LEAST_TURN (2 * M_PI / 180)

struct survey {
    const struct arm_model *model;
    const struct payload_sample *samples;
    int count;
    struct payload_sample mean;
    double gravity_square, force_square; /* summed, with the mean taken off */
    struct rotation correlation;         /* the sum of force·gravityᵀ, likewise */
};

bool payload_sample_of(const struct arm_model *model, const struct arm_inputs *inputs,
                       struct payload_sample *sample)
{
    struct rotation flange;
    if (!model->chain.count && !has_orientation(&inputs->reference_pose))
        return false;
    arm_flange_rotation(model, &(struct arm_motion){0}, &model->tool.rotation, inputs, &flange);
    *sample =
        (struct payload_sample){unrotate(&flange, model->gains.gravity), inputs->measured_wrench};
    return true;
}

static void PRINTF_LIKE(2, 3) advise(struct payload_fit *fit, const char *format, ...)
{
    size_t used = strlen(fit->advice);
    va_list arguments;
    if (used)
        snprintf(fit->advice + used, sizeof fit->advice - used, "; ");
    used = strlen(fit->advice);
    va_start(arguments, format);
    vsnprintf(fit->advice + used, sizeof fit->advice - used, format, arguments);
    va_end(arguments);
}

/* In the sensor's axes, scaled, and less the mean as far as that is known. */
static struct payload_sample sample_at(const struct survey *survey, int index)
{
    const struct arm_gains *gains = &survey->model->gains;
    const struct payload_sample *sample = &survey->samples[index];
    return (struct payload_sample){
        vec3_sub(unrotate(&gains->sensor.rotation, sample->gravity), survey->mean.gravity),
        screw_sub(screw_times(gains->scale, sample->reading), survey->mean.reading)};
}

/* From a point, or with a unit `along` from the line through it. */
static double distance_from(struct vec3 point, struct vec3 origin, struct vec3 along)
{
    struct vec3 offset = vec3_sub(point, origin);
    return vec3_length(vec3_step(offset, -vec3_dot(offset, along), along));
}

static struct vec3 farthest_down(const struct survey *survey, struct vec3 origin, struct vec3 along)
{
    struct vec3 farthest = origin;
    for (int i = 0; i < survey->count; i++) {
        struct vec3 down = vec3_unit(sample_at(survey, i).gravity);
        if (distance_from(down, origin, along) > distance_from(farthest, origin, along))
            farthest = down;
    }
    return farthest;
}

/* Of the sensor's axes that would help, the one that takes the least turning from the last pose. */
static void ask_for_pose(const struct survey *survey, struct vec3 origin, struct vec3 along,
                         struct payload_fit *fit)
{
    struct vec3 last = vec3_unit(sample_at(survey, survey->count - 1).gravity);
    int best = 0;
    double nearest = -INFINITY;
    for (int i = 0; i < 6; i++) {
        struct vec3 axis =
            vec3_scale(i < 3 ? 1 : -1, (struct vec3){i % 3 == 0, i % 3 == 1, i % 3 == 2});
        if (distance_from(axis, origin, along) > 0.7 && vec3_dot(axis, last) > nearest) {
            nearest = vec3_dot(axis, last);
            best = i;
        }
    }
    advise(fit, "%s; add a pose in which the sensor's %s axis points %s%s",
           fit->poses_lacking == 2
               ? "gravity meets the sensor from one side only, as turning about the vertical "
                 "changes nothing"
               : "gravity meets the sensor from only two sides, which leaves the centre open",
           direction_names[best % 3], best < 3 ? "down" : "up",
           fit->poses_lacking == 2 ? ", and one that is tilted another way" : "");
}

/* The directions of gravity must not lie on one line, which takes three different ones. */
static bool poses_can_tell(const struct survey *survey, struct payload_fit *fit)
{
    struct vec3 along = {0};
    fit->poses_lacking = 3;
    if (vec3_length(survey->model->gains.gravity) < 1e-3) {
        advise(fit, "with no gravity, no pose can weigh the payload");
        return false;
    }
    if (survey->count == 0) {
        advise(fit,
               "there are no poses; add three or more, with the tool tilted in different ways");
        return false;
    }
    struct vec3 first = farthest_down(survey, vec3_unit(sample_at(survey, 0).gravity), along);
    for (fit->poses_lacking = 2; fit->poses_lacking > 0; fit->poses_lacking--) {
        struct vec3 other = farthest_down(survey, first, along);
        if (distance_from(other, first, along) < LEAST_SPREAD / (3 - fit->poses_lacking)) {
            ask_for_pose(survey, first, along, fit);
            return false;
        }
        along = vec3_unit(vec3_sub(other, first));
    }
    return true;
}

static void take_sums(struct survey *survey)
{
    struct payload_sample sum = {0};
    for (int i = 0; i < survey->count; i++) {
        struct payload_sample sample = sample_at(survey, i);
        sum.gravity = vec3_add(sum.gravity, sample.gravity);
        sum.reading = screw_add(sum.reading, sample.reading);
    }
    survey->mean = (struct payload_sample){vec3_scale(1.0 / survey->count, sum.gravity),
                                           screw_scale(1.0 / survey->count, sum.reading)};
    struct rotation *sums = &survey->correlation;
    for (int i = 0; i < survey->count; i++) {
        struct payload_sample sample = sample_at(survey, i);
        struct vec3 g = sample.gravity, force = sample.reading.linear;
        survey->gravity_square += vec3_dot(g, g);
        survey->force_square += vec3_dot(force, force);
        *sums = (struct rotation){vec3_step(sums->x, g.x, force), vec3_step(sums->y, g.y, force),
                                  vec3_step(sums->z, g.z, force)};
    }
}

/* m·c, from Σ g × (m·c × g) = Σ g × torque. */
static struct vec3 fit_moment(const struct survey *survey)
{
    struct symmetric normal = {.size = 3};
    struct screw sum = {0};
    for (int k = 0; k < survey->count; k++) {
        struct payload_sample sample = sample_at(survey, k);
        struct screw g = {.linear = sample.gravity};
        sum.linear = vec3_add(sum.linear, vec3_cross(g.linear, sample.reading.angular));
        for (int i = 0; i < 3; i++)
            for (int j = 0; j <= i; j++)
                normal.at[i][j] += (i == j) * vec3_dot(g.linear, g.linear) - g.at[i] * g.at[j];
    }
    symmetric_factor(&normal, TINY);
    symmetric_solve(&normal, sum.at);
    return sum.linear;
}

static struct screw weight_at(double mass, struct vec3 moment, struct vec3 gravity)
{
    return screw_of(vec3_scale(mass, gravity), vec3_cross(moment, gravity));
}

static void settle(const struct survey *survey, double mass, struct vec3 moment,
                   struct payload_fit *fit)
{
    double forces = 0, torques = 0, worst = -1;
    for (int i = 0; i < survey->count; i++) {
        struct payload_sample sample = sample_at(survey, i);
        struct screw error = screw_sub(sample.reading, weight_at(mass, moment, sample.gravity));
        double force = vec3_dot(error.linear, error.linear);
        forces += force;
        torques += vec3_dot(error.angular, error.angular);
        fit->worst_sample = force > worst ? i : fit->worst_sample;
        worst = greater(worst, force);
    }
    fit->mass = mass;
    fit->center = vec3_scale(mass != 0 ? 1 / mass : 0, moment);
    fit->force_residual = sqrt(forces / survey->count);
    fit->torque_residual = sqrt(torques / survey->count);
    fit->bias = screw_sub(survey->mean.reading, weight_at(mass, moment, survey->mean.gravity));
    for (int i = 0; i < 6; i++)
        fit->bias.at[i] /= survey->model->gains.scale.at[i];
}

static double agreement(const struct rotation *a, const struct rotation *b)
{
    return vec3_dot(a->x, b->x) + vec3_dot(a->y, b->y) + vec3_dot(a->z, b->z);
}

struct turned_fit {
    struct rotation turn; /* force = sign·mass·turn·gravity */
    double sign, mass, residual;
};

/* Turns two axes in their plane to where they agree best with two columns of the correlation. */
static void align(struct vec3 *a, struct vec3 *b, struct vec3 with_a, struct vec3 with_b,
                  double sign)
{
    double cosine = sign * (vec3_dot(*a, with_a) + vec3_dot(*b, with_b));
    double sine = sign * (vec3_dot(*b, with_a) - vec3_dot(*a, with_b));
    double length = sqrt(cosine * cosine + sine * sine);
    if (length < TINY)
        return;
    struct vec3 turned = vec3_step(vec3_scale(cosine / length, *a), sine / length, *b);
    *b = vec3_step(vec3_scale(cosine / length, *b), -sine / length, *a);
    *a = turned;
}

/* The agreement has no peak but its highest, so a start that is square to nothing gets there. */
static struct turned_fit fit_turned(const struct survey *survey, double sign)
{
    const struct rotation *sums = &survey->correlation;
    struct rotation turn = rotation_from_rpy((struct vec3){0.1, 0.2, 0.3});
    for (int round = 0; round < 2000; round++) {
        align(&turn.x, &turn.y, sums->x, sums->y, sign);
        align(&turn.y, &turn.z, sums->y, sums->z, sign);
        align(&turn.z, &turn.x, sums->z, sums->x, sign);
    }
    double mass = sign * agreement(&turn, sums) / survey->gravity_square;
    double left = survey->force_square - mass * mass * survey->gravity_square;
    return (struct turned_fit){turn, sign, mass, sqrt(greater(left, 0) / survey->count)};
}

/* Whether a mass stands out of the noise that a fit leaves. */
static bool stands_out(const struct survey *survey, double mass, double residual, double times)
{
    return fabs(mass) > LEAST_MASS &&
           fabs(mass) * sqrt(survey->gravity_square / survey->count) > times * residual;
}

static void doubt_mounting(const struct survey *survey, struct payload_fit *fit)
{
    /* Where the directions of gravity lie in a plane, the other sign is just another turn. */
    double sign = fit->mass < 0 ? -1 : 1, rounding = 1e-6 * sqrt(survey->force_square);
    struct turned_fit best = fit_turned(survey, sign), other = fit_turned(survey, -sign);
    if (other.residual + rounding < best.residual / 3)
        best = other;
    double angle = vec3_length(quaternion_to_vector(quaternion_from_rotation(&best.turn)));
    bool turned = angle > LEAST_TURN && best.residual < fit->force_residual / 3 &&
                  stands_out(survey, best.mass, best.residual, 10);

    if (turned ? best.sign < 0 : fit->mass < 0) {
        fit->doubts |= DOUBT_SIGN;
        advise(fit, "the weight reads upward, so the sensor seems to report minus the load: change "
                    "the sign of sensor/scale, or check gravity");
    }
    if (turned) {
        struct rotation back = rotation_inverse(&best.turn);
        struct rotation likely = rotation_times(&survey->model->gains.sensor.rotation, &back);
        fit->doubts |= DOUBT_ROTATION;
        fit->likely_rpy = rotation_to_rpy(&likely);
        advise(fit,
               "the readings fit a sensor rotation that is %.0f° from the stated one, with %.3g kg "
               "and a residual of %.2g N: check sensor/rpy, which may be [%.4f, %.4f, %.4f]",
               angle * 180 / M_PI, best.mass, best.residual, fit->likely_rpy.x, fit->likely_rpy.y,
               fit->likely_rpy.z);
    }
}

void payload_fit(const struct arm_model *model, const struct payload_sample *samples, int count,
                 struct payload_fit *fit)
{
    struct survey survey = {.model = model, .samples = samples, .count = count};
    *fit = (struct payload_fit){0};
    if (!poses_can_tell(&survey, fit))
        return;
    take_sums(&survey);
    settle(&survey, agreement(&NO_ROTATION, &survey.correlation) / survey.gravity_square,
           fit_moment(&survey), fit);
    if (!stands_out(&survey, fit->mass, fit->force_residual, 3 / sqrt(count)))
        settle(&survey, 0, (struct vec3){0}, fit);

    doubt_mounting(&survey, fit);
    double weight = fabs(fit->mass) * vec3_length(model->gains.gravity);
    if (!fit->doubts && vec3_length(fit->center) > FARTHEST_CENTER) {
        fit->doubts |= DOUBT_CENTER;
        advise(fit, "the centre is %.3g m from the sensor: check that the torques are in N m",
               vec3_length(fit->center));
    }
    if (!fit->doubts && fit->force_residual > 1 + 0.03 * weight) {
        fit->doubts |= DOUBT_RESIDUAL;
        advise(fit,
               "the readings fit no payload well, and pose %d least: check that nothing touched "
               "the tool, that the joints are in radians, and sensor/rpy",
               fit->worst_sample + 1);
    }
}
