#include "arm64/random_arm.h"

#include "config/load.h"

static const struct robot {
    const char *urdf, *start;
} robots[] = {
    {"config/six-joint-arm.urdf", "0, 0.3, 1.5, 0, 1.34, 0"},
    {"config/six-joint-arm.urdf", "0, 0.6, 0.5, 0.2, 0.3, 0"}, /* near two singularities */
    {"test/fuzz/samples/urdf/seven-joints.urdf", "0.1, 0.4, 0, 1.4, 0.2, 1.9, 0"},
    {"test/fuzz/samples/urdf/three-joints.urdf", "0.02, 0.3, 1.2"},
    {NULL, "0.4, 0, 0.3, 0.6, 0.8, 0, 0"},
};

struct writer {
    struct buffer yaml;
    struct random *random;
};

#define PUT(writer, ...) buffer_printf(&(writer)->yaml, __VA_ARGS__)

static void put_number(struct writer *writer, const char *key, double low, double high)
{
    PUT(writer, "%s: %.6g, ", key, random_magnitude(writer->random, low, high));
}

static void perhaps_put(struct writer *writer, const char *key, double low, double high)
{
    if (random_chance(writer->random, 0.5))
        put_number(writer, key, low, high);
}

static void put_vector(struct writer *writer, const char *key, double low, double high)
{
    PUT(writer, "%s: [", key);
    for (int i = 0; i < 3; i++)
        PUT(writer, "%.6g, ", random_between(writer->random, low, high));
    PUT(writer, "], ");
}

static void put_placement(struct writer *writer)
{
    put_vector(writer, "xyz", -0.05, 0.1);
    put_vector(writer, "rpy", -3, 3);
}

static void put_feel(struct writer *writer, const char *key, double size, double speed)
{
    PUT(writer, "%s: {dampingLookup: {x: [0, 0.3], y: [%g, %g], ", key, 60 * size, 90 * size);
    put_vector(writer, "perDirection", 0.5, 2);
    PUT(writer, "}, measuredTorqueDeadZoneMode: %s, ",
        random_chance(writer->random, 0.5) ? "gate" : "subtract");
    put_number(writer, "massLookup", 2 * size, 20 * size);
    put_number(writer, "maxVelocity", speed / 3, 2 * speed);
    perhaps_put(writer, "stiffnessLookup", 10 * size, 300 * size);
    perhaps_put(writer, "springTorqueLimit", 5 * size, 50 * size);
    perhaps_put(writer, "maxAcceleration", 2 * speed, 20 * speed);
    perhaps_put(writer, "maxJerk", 50 * speed, 1000 * speed);
    PUT(writer, "}, ");
}

/* The keys that a preset may have too. */
static void put_tuning(struct writer *writer, const struct robot *robot)
{
    static const char *const free[] = {"all", "all", "x, y, z", "x, z, rx, rz", "y, rx, ry, rz"};
    PUT(writer, "free: [%s], ", free[random_below(writer->random, COUNT_OF(free))]);
    PUT(writer, "frame: %s, ", random_chance(writer->random, 0.5) ? "base" : "tool");
    put_feel(writer, "translation", 1, 0.3);
    put_feel(writer, "rotation", 0.04, 1);
    PUT(writer, "workspace: {min: [-1, -0.1, 0.1], max: [0.65, 0.5, 1.5], halfSpaces: [");
    for (int i = random_below(writer->random, 3); i > 0; i--) {
        PUT(writer, "{point: [0.5, 0.15, 0.6], ");
        put_vector(writer, "normal", -1, -0.1);
        PUT(writer, "}, ");
    }
    PUT(writer, "]}, ");
    if (!robot->urdf)
        return;
    PUT(writer, "joints: {");
    put_number(writer, "maxVelocity", 0.5, 3);
    put_number(writer, "maxAcceleration", 3, 40);
    PUT(writer, "}, ");
    put_number(writer, "singularityStandOff", 0.01, 0.06);
}

static void put_world(struct writer *writer)
{
    PUT(writer, "world: {noise: 0.1, torqueNoise: 0.004, delay: 4ms, repeat: 2s, "
                "load: {x: [0, 1], y: [0, 0.5]}, "
                "hand: {fz: {x: [0, 1, 2], y: [-20, -30, 10]}, ty: {x: [0, 2], y: [-1, 1]}}, "
                "grip: {stiffness: 3000, damping: 5, rotationStiffness: 5, "
                "firmness: {x: [1, 1.2], y: [0, 1]}, goal: {rz: {x: [1, 2], y: [0, 0.3]}}}, "
                "plane: {point: [0, 0, 0.25], normal: [0.05, 0, 1], damping: 10, ");
    put_number(writer, "stiffness", 1e3, 5e4);
    PUT(writer, "}}, ");
}

struct config *random_arm_load(int shape, struct random *random, struct error *error)
{
    const struct robot *robot = &robots[shape % COUNT_OF(robots)];
    int features = shape / COUNT_OF(robots);
    struct writer writer = {.random = random};
    PUT(&writer, "{version: 1, period: 2ms, sharedMemory: {enable: true}, arms: [{name: arm, ");
    PUT(&writer, "startPosition: [%s], tool: {", robot->start);
    put_placement(&writer);
    PUT(&writer, "}, sensor: {tareTime: 20ms, ");
    put_placement(&writer);
    perhaps_put(&writer, "lowPassOmega", 50, 500);
    PUT(&writer, "}, payload: {");
    put_number(&writer, "mass", 0.1, 1);
    put_vector(&writer, "center", -0.05, 0.1);
    PUT(&writer, "}, ");
    if (robot->urdf)
        PUT(&writer, "urdf: %s, flange: tool0, ", robot->urdf);
    put_tuning(&writer, robot);
    if (features & 1)
        put_world(&writer);
    if (features & 2) {
        PUT(&writer, "presets: [{name: other, ");
        put_tuning(&writer, robot);
        PUT(&writer, "}], ");
    }
    if (features & 4)
        PUT(&writer, "stabilizer: {enable: true}, "
                     "forceControl: {contactStiffness: 2e4, delay: 6ms, maxSearch: 1}, "
                     "torqueControl: {contactStiffness: 50, delay: 6ms, maxSearch: 1}, ");
    PUT(&writer, "}]}");

    struct config_source source = {.name = "random.yaml",
                                   .text = writer.yaml.data,
                                   .size = writer.yaml.size,
                                   .strictness = FOR_SIMULATION};
    struct config *config = config_load(&source, error);
    buffer_free(&writer.yaml);
    return config;
}
