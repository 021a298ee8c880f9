#include "support/random_config.h"

#include "config/load.h"

#include <math.h>

struct writer {
    struct random *random;
    struct buffer *yaml;
    double period;
    uint64_t driven_tables;
    double stretch; /* widens every range, for an extreme axis */
};

static int some_model(const struct config_shape *shape, struct random *random, double probability)
{
    int axis = random_below(random, shape->axis_count);
    return shape->axes[axis].admittance && random_chance(random, probability) ? axis : -1;
}

struct config_shape random_shape(struct random *random)
{
    static const double periods[] = {50e-6, 250e-6, 1e-3, 1e-3, 4e-3, 0.02, 1};
    struct config_shape shape = {.period = periods[random_below(random, COUNT_OF(periods))],
                                 .axis_count = 1 + random_below(random, RANDOM_MAX_AXES)};
    for (int i = 0; i < shape.axis_count; i++)
        shape.axes[i].admittance = random_chance(random, 0.85);
    for (int i = 0; i < shape.axis_count; i++) {
        struct axis_shape *axis = &shape.axes[i];
        axis->actuator = !axis->admittance || random_chance(random, 0.5);
        axis->world = axis->admittance && random_chance(random, 0.2);
        axis->grouped = random_chance(random, 0.25);
        axis->leader = axis->actuator ? some_model(&shape, random, 0.7) : -1;
        axis->force_from = axis->admittance ? some_model(&shape, random, 0.15) : -1;
        axis->sample_ticks = random_chance(random, 0.8) ? 1 : 2 + random_below(random, 4);
        axis->driven_tables = random_chance(random, 0.15) ? random_bits(random) : 0;
    }
    return shape;
}

static bool maybe(const struct writer *writer, double probability)
{
    return random_chance(writer->random, probability);
}

static double size(const struct writer *writer, double low, double high)
{
    return random_magnitude(writer->random, low / writer->stretch, high * writer->stretch);
}

static void maybe_number(const struct writer *writer, const char *key, double low, double high)
{
    if (maybe(writer, 0.4))
        buffer_printf(writer->yaml, "%s: %g, ", key, size(writer, low, high));
}

static void maybe_text(const struct writer *writer, double probability, const char *text)
{
    if (maybe(writer, probability))
        buffer_printf(writer->yaml, "%s, ", text);
}

enum trend {
    ANY,
    FALLING,
    SHARE
};

static void write_table(struct writer *writer, const char *key, enum trend trend, double low,
                        double high)
{
    int points = maybe(writer, 0.5) ? 1 : 2 + random_below(writer->random, 5);
    double x = 0, y = size(writer, low, high);
    buffer_printf(writer->yaml, "%s: {x: [", key);
    for (int i = 0; i < points; i++) {
        buffer_printf(writer->yaml, "%.17g, ", x);
        x += size(writer, 1e-3, 0.3);
    }
    buffer_printf(writer->yaml, "], y: [");
    for (int i = 0; i < points; i++) {
        y = trend == ANY ? size(writer, low, high)
                         : (trend == FALLING ? y : 1) * random_between(writer->random, 0, 1);
        buffer_printf(writer->yaml, "%g, ", y);
    }
    buffer_printf(writer->yaml, "], ");
    if (trend != FALLING && maybe(writer, 0.2))
        buffer_printf(writer->yaml, "symmetric: %d, ", maybe(writer, 0.5));
    if (trend == ANY && (writer->driven_tables & 1))
        buffer_printf(writer->yaml, "input: a0/heartbeatEcho");
    writer->driven_tables >>= 1;
    buffer_printf(writer->yaml, "}, ");
}

static void write_bounds(const struct writer *writer, const char *prefix, double low, double high)
{
    double lower = size(writer, low, high), upper = size(writer, low, high);
    buffer_printf(writer->yaml, "%sin: %g, %sax: %g, ", prefix, -lower, prefix, upper);
}

static void write_limits(struct writer *writer)
{
    bool speed = maybe(writer, 0.9), travel = maybe(writer, 0.7);
    buffer_printf(writer->yaml, "velocityIntegrator: {");
    if (speed)
        write_bounds(writer, "outputM", 0.02, 3);
    else
        buffer_printf(writer->yaml, "outputMin: -.inf, outputMax: .inf, ");
    if (maybe(writer, 0.3))
        write_bounds(writer, "inputM", 0.01 / sqrt(writer->period), 100);
    buffer_printf(writer->yaml, "}, positionIntegrator: {");
    if (travel)
        write_bounds(writer, "outputM", 0.02, 1);
    if (maybe(writer, 0.1))
        write_bounds(writer, "inputM", 0.02, 3);
    buffer_printf(writer->yaml, "}, torqueLimiter: {enable: %d, ", maybe(writer, 0.3));
    write_bounds(writer, "m", 1, 100);
    buffer_printf(writer->yaml, "}, ");
    if (travel && maybe(writer, 0.5))
        write_table(writer, "positionLimitLookup", FALLING, 1, 200);
    if (travel && speed && maybe(writer, 0.5))
        write_table(writer, "velocityLimiterLookup", SHARE, 1, 1);
}

static void write_admittance(struct writer *writer)
{
    static const char *const filters[] = {"massLookup", "dampingLookup", "stiffnessLookup", "mass",
                                          "acceleration"};
    buffer_printf(writer->yaml, "admittance: {");
    write_table(writer, "massLookup", ANY, 0.01, 50);
    write_table(writer, "dampingLookup", ANY, 0.1, 500);
    write_table(writer, "stiffnessLookup", ANY, 1, 20000);
    write_table(writer, "positionCoefficientLookup", ANY, 0.5, 4);
    write_table(writer, "velocityCoefficientLookup", ANY, 0.005, 10);
    write_limits(writer);
    for (int i = 0; i < COUNT_OF(filters); i++)
        if (maybe(writer, 0.3))
            buffer_printf(writer->yaml, "%sLowPass: {enable: %d, omega: %g}, ", filters[i],
                          maybe(writer, 0.5), size(writer, 1, 1000));
    maybe_number(writer, "measuredTorqueDeadZone", 0.01, 2);
    maybe_number(writer, "actuatorFeedForwardGain", 0.1, 2);
    maybe_number(writer, "damperTorqueLimit", 1, 1000);
    buffer_printf(writer->yaml, "springTorqueLimit: %g, ",
                  maybe(writer, 0.3) ? INFINITY : size(writer, 1, 1000));
    if (maybe(writer, 0.2))
        buffer_printf(writer->yaml, "massCorrection: %g, ",
                      random_between(writer->random, -0.9, 0.9));
    maybe_text(writer, 0.05, "enable: false");
    maybe_text(writer, 0.5, "useNegativeCoefficients: true");
    maybe_text(writer, 0.5, "measuredTorqueDeadZoneMode: subtract");
    maybe_text(writer, 0.1, "anc: {enable: true, slowAverageMaxSamples: 200}");

    buffer_printf(writer->yaml, "}, sensor: {");
    maybe_number(writer, "scale", 0.5, 2);
    maybe_number(writer, "offset", 0.01, 2);
    maybe_number(writer, "lowPassOmega", 10, 1000);
    if (maybe(writer, 0.2))
        buffer_printf(writer->yaml, "notchFrequency: %g, ",
                      random_between(writer->random, 0.001, 0.499) / writer->period);
    maybe_text(writer, 0.2, "loadLookup: {x: [-1, 1], y: [-2, 3]}");
    buffer_printf(writer->yaml, "}, ");
}

static void write_actuator(const struct writer *writer, int sample_ticks)
{
    double sample_time = sample_ticks * writer->period;
    buffer_printf(writer->yaml, "actuator: {substeps: 4, samplingTime: %.17g, ", sample_time);
    buffer_printf(writer->yaml, "wn_fin: %g, ",
                  random_magnitude(writer->random, 0.005, 1.5) / sample_time);
    buffer_printf(writer->yaml, "z_fin: %g, ", random_magnitude(writer->random, 0.05, 2));
    buffer_printf(writer->yaml, "fin_maxrate: %g, ", size(writer, 0.05, 10));
    write_bounds(writer, "fin_m", 0.1, 2);
    maybe_text(writer, 0.2, "fin_act_0: 0.05");
    maybe_text(writer, 0.3, "foldSubsteps: true");
    buffer_printf(writer->yaml, "}, ");
}

static void write_supervision(const struct writer *writer, bool grouped)
{
    struct buffer *yaml = writer->yaml;
    buffer_printf(yaml, "stopTime: %g, ",
                  writer->period * random_between(writer->random, 0.1, RANDOM_MAX_STOP_TICKS) / 3);
    buffer_printf(yaml, "retuneTime: %g, ", writer->period * random_below(writer->random, 300));
    buffer_printf(yaml, "watchdog: {timeout: %g, mode: %s}, supervision: {%s", writer->period * 40,
                  maybe(writer, 0.5) ? "write" : "heartbeat", grouped ? "group: all, " : "");
    maybe_text(writer, 0.2, "maxForce: 200");
    maybe_text(writer, 0.1, "maxFollowingError: 0.2");
    maybe_text(writer, 0.4, "oscillation: true, oscillationCycles: 2");
    maybe_text(writer, 0.3, "trackReference: true");
    buffer_printf(yaml, "}, ");
}

static void write_axis(struct writer *writer, const struct axis_shape *axis)
{
    write_supervision(writer, axis->grouped);
    if (axis->admittance)
        write_admittance(writer);
    if (axis->actuator)
        write_actuator(writer, axis->sample_ticks);
    if (axis->world)
        buffer_printf(writer->yaml,
                      "world: {hand: 8, noise: 0.1, delay: %g, wall: {stiffness: %g}}, ",
                      3 * writer->period, size(writer, 100, 1e5));
    buffer_printf(writer->yaml, "connect: {");
    if (axis->leader >= 0)
        buffer_printf(writer->yaml, "actuator/demand: a%d/admittance/outputPVA/position, ",
                      axis->leader);
    if (axis->force_from >= 0)
        buffer_printf(writer->yaml, "admittance/measuredTorque: a%d/admittance/outputTorque",
                      axis->force_from);
    buffer_printf(writer->yaml, "}");
}

void random_config(const struct config_shape *shape, struct random *random, struct buffer *yaml)
{
    buffer_printf(yaml, "version: 1\nperiod: %g\nmodbus: {}\naxes:\n", shape->period);
    for (int i = 0; i < shape->axis_count; i++) {
        struct writer writer = {random, yaml, shape->period, shape->axes[i].driven_tables,
                                random_chance(random, 0.15) ? 1e4 : 1};
        buffer_printf(yaml, "- {name: a%d, ", i);
        write_axis(&writer, &shape->axes[i]);
        buffer_printf(yaml, "}\n");
    }
}

struct config *random_config_load(const struct config_shape *shape, struct random *random,
                                  struct error *error)
{
    struct buffer yaml = {0};
    random_config(shape, random, &yaml);
    struct config_source source = {.name = "random", .text = yaml.data, .size = yaml.size};
    struct config *config = config_load(&source, error);
    buffer_free(&yaml);
    return config;
}
