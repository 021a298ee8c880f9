#include "config/validate_axis.h"

#include "config/tables.h"
#include "engine/axis/config.h"
#include "schema/units.h"

/* Under a lower one, a stop would in effect never end. */
#define LEAST_JERK 1e-3

static const char *broken_rule(enum admittance_table table, const struct lookup *lookup, int i)
{
    double y = lookup->points[i].y;
    if (table == MASS_TABLE)
        return y > 0 ? NULL : "a mass must be above 0";
    if (table == TAPER_TABLE)
        return y >= 0 && y <= 1 ? NULL : "it must be 0 to 1";
    if (table == PUSH_BACK_TABLE && i > 0 && y > lookup->points[i - 1].y)
        return "push-back must never rise with the distance from the limit";
    if (table == POSITION_COEFFICIENT_TABLE || table == VELOCITY_COEFFICIENT_TABLE)
        return NULL;
    return y >= 0 ? NULL : "it must not be negative, as that would add energy";
}

static bool check_table_values(struct loader *loader, const char *prefix,
                               const struct axis_config *axis, enum admittance_table table)
{
    const struct lookup *lookup = &axis->plan.admittance.tables[table];
    char path[FULL_PATH_SIZE];
    path_extend(path, prefix, admittance_table_key(table));
    if (lookup->count == 0 && (table == MASS_TABLE || table == DAMPING_TABLE))
        return REFUSE(loader, path, "", "this table has no points; it needs at least one y");

    for (int i = 0; i < lookup->count; i++) {
        const char *rule = broken_rule(table, lookup, i);
        if (rule)
            return REFUSE(loader, path, "y", "point %d is %g%s; %s", i + 1, lookup->points[i].y,
                          axis->admittance.tables[table].gain != 1 ? " after the gain" : "", rule);
    }
    return true;
}

static bool check_velocity_limits(struct loader *loader, const char *path,
                                  const struct admittance_params *params)
{
    struct range first = params->velocity_integrator.output;
    struct range second = params->position_integrator.input;
    bool lacks_min = isnan(first.min) && isnan(second.min);
    bool lacks_max = isnan(first.max) && isnan(second.max);
    if (!lacks_min && !lacks_max)
        return true;

    const char *missing = !lacks_max   ? "outputMin"
                          : !lacks_min ? "outputMax"
                                       : "outputMin and outputMax";
    if (loader->source->strictness == FOR_MACHINE)
        return REFUSE(loader, path, "velocityIntegrator",
                      "the velocity limit is missing; state %s (-.inf and .inf mean no limit)",
                      missing);
    loader_warn(loader, path, "velocityIntegrator",
                "no velocity limit; the daemon will insist on %s", missing);
    return true;
}

static bool check_limit_tables(struct loader *loader, const char *path,
                               const struct admittance_model *model)
{
    const struct lookup *push_back = &model->tables[PUSH_BACK_TABLE];
    const struct lookup *taper = &model->tables[TAPER_TABLE];
    bool has_travel = isfinite(model->position.min) || isfinite(model->position.max);
    bool has_speed = model->gains.velocity.min > -NO_LIMIT && model->gains.velocity.max < NO_LIMIT;

    if (push_back->count && !has_travel)
        return REFUSE(loader, path, "positionLimitLookup",
                      "it needs position limits: positionIntegrator's outputMin and outputMax");
    if (push_back->symmetric)
        return REFUSE(loader, path, "positionLimitLookup/symmetric",
                      "push-back would then weaken beyond the limit; it must be false");
    if (taper->count && !((has_travel || taper->driven) && has_speed))
        return REFUSE(loader, path, "velocityLimiterLookup",
                      "it needs finite position and velocity limits: outputMin and outputMax of "
                      "both positionIntegrator and velocityIntegrator");
    return true;
}

static void warn_of_idle_settings(struct loader *loader, const char *path,
                                  const struct axis_config *axis)
{
    const struct admittance_params *params = &axis->admittance;
    const struct torque_limiter_params *limiter = &params->torque_limiter;
    if (params->tables[VELOCITY_COEFFICIENT_TABLE].point_count == 0)
        loader_warn(loader, path, "velocityCoefficientLookup/numPoints",
                    "an empty table multiplies mass and damping by 0.01; omit it to get 1");
    if (params->canceller.slow_samples != axis->plan.canceller.slow_samples)
        loader_warn(loader, path, "anc/slowAverageMaxSamples", "%d is outside %d to %d; %d is used",
                    params->canceller.slow_samples, CANCELLER_MIN_SLOW_SAMPLES,
                    CANCELLER_MAX_SAMPLES, axis->plan.canceller.slow_samples);
    if (!limiter->enable && (isfinite(limiter->range.min) || isfinite(limiter->range.max)))
        loader_warn(loader, path, "torqueLimiter", "its limits do nothing without enable: true");

    struct range travel = axis->plan.admittance.position;
    double far_push = lookup_at(&axis->plan.admittance.tables[PUSH_BACK_TABLE], LARGEST);
    if (far_push > 0 && isinf(travel.max - travel.min))
        loader_warn(loader, path, "positionLimitLookup/y",
                    "it ends at %g, so the one limit pushes the axis away at any distance; end it "
                    "at 0",
                    far_push);
    if (axis->start_position < travel.min || axis->start_position > travel.max)
        loader_warn(loader, axis->unit.name, "startPosition",
                    "%g is outside the position limits, so the axis can only move inward",
                    axis->start_position);
}

static bool check_admittance(struct loader *loader, const struct axis_config *axis)
{
    const struct admittance_model *model = &axis->plan.admittance;
    char path[FULL_PATH_SIZE];
    path_extend(path, axis->unit.name, "admittance");

    for (int table = 0; table < ADMITTANCE_TABLE_COUNT; table++)
        if (!check_table_values(loader, path, axis, table))
            return false;
    if (!(model->position.min < model->position.max))
        return REFUSE(loader, path, "positionIntegrator/outputMax", "%g is not above outputMin, %g",
                      model->position.max, model->position.min);
    if (model->max_jerk > 0 && model->max_jerk < LEAST_JERK)
        return REFUSE(loader, path, "maxJerk", "it must be at least %g, or 0 for no limit",
                      LEAST_JERK);
    if (!check_velocity_limits(loader, path, &axis->admittance) ||
        !check_limit_tables(loader, path, model))
        return false;
    warn_of_idle_settings(loader, path, axis);
    return true;
}

static bool check_sensor_and_world(struct loader *loader, const struct axis_config *axis)
{
    double period = loader->config->period;
    if (fabs(axis->sensor.scale) < 1 / (LARGEST * LARGEST))
        return REFUSE(loader, axis->unit.name, "sensor/scale", "it must not be 0");
    if (axis->sensor.notch_frequency * period >= 0.5)
        return REFUSE(loader, axis->unit.name, "sensor/notchFrequency",
                      "it must be below half the tick rate, %g Hz", 0.5 / period);
    if (axis->sensor.notch_frequency > 0 &&
        axis->sensor.notch_width > 100 * axis->sensor.notch_frequency)
        return REFUSE(loader, axis->unit.name, "sensor/notchWidth",
                      "it must be at most 100 times notchFrequency");
    if (axis->world.present && !axis->admittance.present)
        return REFUSE(loader, axis->unit.name, "world",
                      "its force needs an admittance model to act on");
    if (axis->plan.world.delay_ticks > WORLD_MAX_DELAY_TICKS)
        return REFUSE(loader, axis->unit.name, "world/delay", "it must be at most %d ticks, %g s",
                      WORLD_MAX_DELAY_TICKS, WORLD_MAX_DELAY_TICKS * period);
    return true;
}

/* A guard that is written down but watches nothing is worse than none. */
static const char *key_that_needs_admittance(const struct axis_config *axis)
{
    const struct supervision_params *supervision = &axis->unit.supervision;
    const struct sensor_params *sensor = &axis->sensor;
    if (sensor->scale != 1 || sensor->offset != 0 || sensor->load.y.count ||
        sensor->notch_frequency > 0 || sensor->lowpass_omega > 0)
        return "sensor";
    if (supervision->max_force > 0)
        return "supervision/maxForce";
    if (supervision->max_following_error > 0)
        return "supervision/maxFollowingError";
    if (axis->force_control.present)
        return "forceControl";
    if (axis->stabilizer.enable)
        return "stabilizer";
    if (axis->watches_oscillation)
        return "supervision/oscillation";
    return axis->tracks_reference ? "supervision/trackReference" : NULL;
}

static void warn_of_missing_admittance(struct loader *loader, const struct axis_config *axis)
{
    const char *key = key_that_needs_admittance(axis);
    if (key)
        loader_warn(loader, axis->unit.name, key,
                    "it does nothing, as it needs an admittance model");
    if (!isnan(axis->start_position))
        loader_warn(loader, axis->unit.name, "startPosition",
                    "it places only an admittance model; set the actuator's initialPosition");
}

static bool check_actuator(struct loader *loader, const struct axis_config *axis)
{
    const struct actuator_params *params = &axis->actuator.params;
    double period = loader->config->period, sample_time = axis->plan.sample_time;
    char path[FULL_PATH_SIZE];
    path_extend(path, axis->unit.name, "actuator");

    if (!(params->min_deflection < params->max_deflection))
        return REFUSE(loader, path, "maxDeflection", "%g is not above minDeflection, %g",
                      params->max_deflection, params->min_deflection);
    if (params->natural_frequency < 1 / LARGEST)
        return REFUSE(loader, path, "naturalFrequency", "it must be at least 1e-9");
    if (fabs((double)axis->plan.sample_ticks * period - sample_time) > 1e-9 * sample_time)
        return REFUSE(loader, path, "samplingTime", "%s is not a whole multiple of the period, %s",
                      duration_format(sample_time).text, duration_format(period).text);

    double needed = actuator_substeps_needed(params, sample_time);
    if (needed > params->substeps)
        return REFUSE(loader, path, "substeps",
                      "with %d the integration is unstable; it needs at least %.0f substeps%s",
                      params->substeps, needed,
                      needed > ACTUATOR_MAX_SUBSTEPS
                          ? ", more than is allowed: lower naturalFrequency or the period"
                          : "");

    if (params->initial_position < params->min_deflection ||
        params->initial_position > params->max_deflection)
        loader_warn(
            loader, path, "initialPosition", "%g is outside the limits; %g is used",
            params->initial_position,
            clamp(params->initial_position, params->min_deflection, params->max_deflection));
    if (fabs(params->initial_velocity) > params->rate_limit)
        loader_warn(loader, path, "initialVelocity", "%g is beyond rateLimit; %g is used",
                    params->initial_velocity,
                    copysign(params->rate_limit, params->initial_velocity));
    return true;
}

bool validate_axis(struct loader *loader, struct unit_config *unit)
{
    struct axis_config *axis = (struct axis_config *)unit;
    if (!axis->admittance.present && !axis->actuator.present)
        return REFUSE(loader, axis->unit.name, "",
                      "an axis needs a model: admittance, actuator or both");

    if (!check_table_shapes(loader, unit))
        return false;

    axis_prepare(axis, loader->config->period, loader->config->retune_time);
    if (!axis->admittance.present)
        warn_of_missing_admittance(loader, axis);
    return check_sensor_and_world(loader, axis) &&
           (!axis->admittance.present || check_admittance(loader, axis)) &&
           (!axis->actuator.present || check_actuator(loader, axis));
}

static bool route_table(struct loader *loader, struct axis_config *axis, int which,
                        const struct table_params *table)
{
    axis->plan.driven |= table->input[0] ? BIT(which) : 0;
    return !table->input[0] ||
           link_table(loader, &axis->unit, table, &axis->plan.table_inputs[which]);
}

static bool route_tables(struct loader *loader, struct axis_config *axis)
{
    for (int i = 0; i < ADMITTANCE_TABLE_COUNT; i++)
        if (!route_table(loader, axis, i, &axis->admittance.tables[i]))
            return false;
    for (int i = 0; i < WORLD_SCRIPT_COUNT; i++)
        if (!route_table(loader, axis, FIRST_WORLD_TABLE + i, &axis->world.scripts[i]))
            return false;
    return route_table(loader, axis, LOAD_TABLE, &axis->sensor.load);
}

bool link_axis(struct loader *loader, struct unit_config *unit)
{
    struct axis_config *axis = (struct axis_config *)unit;
    int demand = SLOT(in.actuator.demand);
    struct signal_ref from = unit->plan.routes[demand].signal;
    bool follows = (unit->plan.from_signals & BIT(demand)) &&
                   from.slot == SLOT(out.admittance.setpoint.position) &&
                   axis_config_of(loader->config->engine.units[from.unit]);
    axis->plan.leader = follows ? from.unit : -1;
    const char *leader = follows ? loader->config->engine.units[from.unit]->name : "";
    axis_prepare_contact(axis, strcmp(leader, unit->name) == 0);
    return route_tables(loader, axis);
}
