#include "model/admittance/params.h"

#include "schema/warning.h"

#define LOWER_BOUND RANGE(-LARGEST, 0), .flags = UNBOUNDED | BELOW_MAX
#define UPPER_BOUND RANGE(0, LARGEST), .flags = UNBOUNDED | ABOVE_MIN

#define OWNER struct canceller_params
static const struct param canceller_rows[] = {
    {ROW("enable", BOOL, OWNER, enable), .fallback = "false",
     .help = "Subtract a repeating disturbance from the force"},
    {ROW("averageMaxSamples", INTEGER, OWNER, fast_samples), .unit = "ticks", .fallback = "250",
     RANGE(1, CANCELLER_MAX_SAMPLES), .help = "The longest period that is looked for"},
    {ROW("slowAverageMaxSamples", INTEGER, OWNER, slow_samples), .unit = "ticks",
     .fallback = "1000", NOT_NEGATIVE,
     .help = "How long the disturbance is learnt for; moved into 100 to 2000, with a warning"},
    {0},
};
#undef OWNER

#define OWNER struct integrator_params
static const struct param velocity_integrator_rows[] = {
    {ROW("inputMin", NUMBER, OWNER, input.min), .unit = "m/s²", LOWER_BOUND,
     .help = "The most negative acceleration"},
    {ROW("inputMax", NUMBER, OWNER, input.max), .unit = "m/s²", UPPER_BOUND,
     .help = "The most positive acceleration"},
    {ROW("outputMin", NUMBER, OWNER, output.min), .unit = "m/s", RANGE(-LARGEST, 0),
     .flags = UNBOUNDED, .help = "The most negative velocity. The daemon insists on it"},
    {ROW("outputMax", NUMBER, OWNER, output.max), .unit = "m/s", NOT_NEGATIVE, .flags = UNBOUNDED,
     .help = "The most positive velocity. The daemon insists on it"},
    {0},
};

static const struct param position_integrator_rows[] = {
    {ROW("inputMin", NUMBER, OWNER, input.min), .unit = "m/s", RANGE(-LARGEST, 0),
     .flags = UNBOUNDED, .help = "A second lower velocity limit; the tighter one holds"},
    {ROW("inputMax", NUMBER, OWNER, input.max), .unit = "m/s", NOT_NEGATIVE, .flags = UNBOUNDED,
     .help = "A second upper velocity limit; the tighter one holds"},
    {ROW("outputMin", NUMBER, OWNER, output.min), .unit = "m", ANY_VALUE, .flags = UNBOUNDED,
     .help = "The lower end of travel"},
    {ROW("outputMax", NUMBER, OWNER, output.max), .unit = "m", ANY_VALUE, .flags = UNBOUNDED,
     .help = "The upper end of travel"},
    {0},
};
#undef OWNER

#define OWNER struct torque_limiter_params
static const struct param torque_limiter_rows[] = {
    {ROW("enable", BOOL, OWNER, enable), .fallback = "false",
     .help = "Bound the accelerating force"},
    {ROW("min", NUMBER, OWNER, range.min), .unit = "N", .fallback = "-.inf", LOWER_BOUND,
     .help = "The most negative accelerating force"},
    {ROW("max", NUMBER, OWNER, range.max), .unit = "N", .fallback = ".inf", UPPER_BOUND,
     .help = "The most positive accelerating force"},
    {0},
};
#undef OWNER

#define OWNER struct admittance_params
#define FILTER_ROW(name, index) ROW(name, GROUP, OWNER, filters[index]), .members = lowpass_rows
const struct param admittance_rows[] = {
    {ROW("enable", BOOL, OWNER, enable), .fallback = "true",
     .help = "False holds the position, as the disable input does"},
    {ROW("useNegativeCoefficients", BOOL, OWNER, use_negative_coefficients), .fallback = "false",
     .help = "False: a positive measuredTorque moves the axis the negative way. True: the "
             "positive way"},
    {ROW("measuredTorqueDeadZone", NUMBER, OWNER, dead_zone), .unit = "N", .fallback = "0.1",
     NOT_NEGATIVE, .help = "A smaller force counts as 0"},
    {ROW("measuredTorqueDeadZoneMode", CHOICE, OWNER, dead_zone_mode), .fallback = "gate",
     .choices = (const char *const[]){"gate", "subtract", NULL},
     .help = "Outside the dead zone, gate passes the whole force and subtract takes the zone off"},
    {ROW("actuatorFeedForwardGain", NUMBER, OWNER, feed_forward_gain), .fallback = "1", ANY_VALUE,
     .help = "Scales actuatorFeedForwardTorque"},
    {ROW("massCorrection", NUMBER, OWNER, mass_correction), .fallback = "0", RANGE(-0.9, 0.9),
     .help = "The share of the mass that is cancelled"},
    {ROW("springTorqueLimit", NUMBER, OWNER, spring_limit), .unit = "N", .fallback = "10",
     NOT_NEGATIVE, .flags = UNBOUNDED, .help = "The most that spring and push-back give together"},
    {ROW("damperTorqueLimit", NUMBER, OWNER, damper_limit), .unit = "N", .fallback = "10",
     NOT_NEGATIVE, .flags = UNBOUNDED,
     .help = "The most that the damper gives. A harder push runs up to the velocity limit"},
    {ROW("anc", GROUP, OWNER, canceller), .members = canceller_rows, .help = "The noise canceller"},
    {TABLE_ROW("massLookup", OWNER, tables[MASS_TABLE], REQUIRED), .unit = "kg",
     .help = "Mass against actuatorVirtualMass; above 0"},
    {TABLE_ROW("dampingLookup", OWNER, tables[DAMPING_TABLE], REQUIRED), .unit = "N s/m",
     .member_default = {"symmetric", "true"}, .help = "Damping against velocity; not negative"},
    {TABLE_ROW("stiffnessLookup", OWNER, tables[STIFFNESS_TABLE], 0), .unit = "N/m",
     .member_default = {"symmetric", "true"},
     .help = "Stiffness against the spring's deflection; not negative. Omitted: 0"},
    {TABLE_ROW("positionCoefficientLookup", OWNER, tables[POSITION_COEFFICIENT_TABLE], 0),
     .member_default = {"y", "2"},
     .help = "Scales mass and damping, against position; never less than 1. Omitted: 2"},
    {TABLE_ROW("velocityCoefficientLookup", OWNER, tables[VELOCITY_COEFFICIENT_TABLE], 0),
     .member_default = {"symmetric", "true"},
     .help = "Scales mass and damping, against velocity; never less than 0.01. Omitted: 1"},
    {TABLE_ROW("positionLimitLookup", OWNER, tables[PUSH_BACK_TABLE], 0), .unit = "N",
     .help = "A force away from each end of travel, against the distance to it; not negative and "
             "never rising. Omitted: none"},
    {TABLE_ROW("velocityLimiterLookup", OWNER, tables[TAPER_TABLE], 0),
     .help = "Scales the velocity limit, against the distance to the end of travel ahead; 0 to 1. "
             "Omitted: 1"},
    {ROW("velocityIntegrator", GROUP, OWNER, velocity_integrator),
     .members = velocity_integrator_rows, .help = "Acceleration and velocity limits"},
    {ROW("positionIntegrator", GROUP, OWNER, position_integrator),
     .members = position_integrator_rows, .help = "Velocity and position limits"},
    {ROW("torqueLimiter", GROUP, OWNER, torque_limiter), .members = torque_limiter_rows,
     .help = "Limits on the accelerating force"},
    {FILTER_ROW("massLookupLowPass", MASS_TABLE_FILTER), .help = "Smooths the scaled mass table"},
    {FILTER_ROW("dampingLookupLowPass", DAMPING_TABLE_FILTER), .help = "Smooths the damping table"},
    {FILTER_ROW("stiffnessLookupLowPass", STIFFNESS_TABLE_FILTER),
     .help = "Smooths the stiffness table"},
    {FILTER_ROW("massLowPass", MASS_FILTER), .help = "Smooths the mass once more"},
    {FILTER_ROW("accelerationLowPass", ACCELERATION_FILTER), .member_default = {"enable", "false"},
     .help = "Smooths outputPVA/acceleration, and nothing else. Off unless enabled"},
    {ROW("maxJerk", NUMBER, OWNER, max_jerk), .unit = "m/s³", .fallback = "0", NOT_NEGATIVE,
     .flags = UNBOUNDED, .help = "How fast the setpoint's acceleration may change; 0 is off"},
    {0},
};
#undef OWNER

#define INPUT(name, kind, member) SIGNAL(name, kind, struct admittance_inputs, member)
const struct signal admittance_input_rows[] = {
    {INPUT("measuredTorque", NUMBER, measured_torque), .unit = "N",
     AT(2, ZERO_WHEN_BAD | PERISHABLE | FEEDS_WATCHDOG), .warning = WARNING(BAD_FORCE),
     .help = "The force on the machine, as the sensor reads it"},
    {INPUT("actuatorFeedForwardTorque", NUMBER, feed_forward_torque), .unit = "N",
     AT(6, ZERO_WHEN_BAD | PERISHABLE), .warning = WARNING(BAD_FEED_FORWARD),
     .help = "A force added after the dead zone, with its own sign"},
    {INPUT("actuatorVirtualMass", NUMBER, virtual_mass), .unit = "kg", AT(8, 0),
     .warning = WARNING(BAD_VIRTUAL_MASS), .help = "The input of massLookup"},
    {INPUT("inputPVA/position", NUMBER, input.position), .unit = "m", AT(10, HELD),
     .warning = WARNING(BAD_OFFSET), .help = "An offset added to the setpoint"},
    {INPUT("inputPVA/velocity", NUMBER, input.velocity), .unit = "m/s", AT(12, HELD | PERISHABLE),
     .warning = WARNING(BAD_JOG), .help = "A jog, which carries the spring's anchor along"},
    {INPUT("inputPVA/acceleration", NUMBER, input.acceleration), .unit = "m/s²",
     AT(14, ZERO_WHEN_BAD), .warning = WARNING(BAD_INPUT_ACCELERATION),
     .help = "Used only by massCorrection"},
    {INPUT("referencePVA/position", NUMBER, reference.position), .unit = "m",
     AT(16, PERISHABLE | WHEREABOUTS), .warning = WARNING(BAD_REFERENCE_POSITION),
     .help = "Where the machine is: for the start, reset and the following error"},
    {INPUT("referencePVA/velocity", NUMBER, reference.velocity), .unit = "m/s", AT(18, PERISHABLE),
     .warning = WARNING(BAD_REFERENCE_VELOCITY),
     .help = "The velocity commanded under disable or disableDynamics. Not feedback: leave it 0"},
    {INPUT("referencePVA/acceleration", NUMBER, reference.acceleration), .unit = "m/s²", AT(20, 0),
     .warning = WARNING(BAD_REFERENCE_ACCELERATION), .help = "Not used"},
    {INPUT("externalMassFactor", NUMBER, mass_factor), AT(22, 0), .initial = 1, RANGE(0.1, 100),
     .warning = WARNING(BAD_MASS_FACTOR), .help = "Scales the mass; 0.1 to 100, at first 1"},
    {INPUT("externalDampingFactor", NUMBER, damping_factor), AT(24, 0), .initial = 1,
     RANGE(0.1, 100), .warning = WARNING(BAD_DAMPING_FACTOR),
     .help = "Scales the damping; 0.1 to 100, at first 1"},
    {INPUT("connectSpringReferencePosition", FLAG, connect_spring), AT_BIT(0, 3, HELD),
     .help = "Anchors the spring where the setpoint is"},
    {INPUT("disableDynamics", FLAG, disable_dynamics), AT_BIT(0, 2, HELD),
     .help = "Ignores forces and moves at referencePVA/velocity"},
    {INPUT("disable", FLAG, disable), AT_BIT(0, 1, HELD),
     .help = "Ignores forces and the jog, and holds the position at once"},
    {0},
};

#define OUTPUT(name, kind, member) SIGNAL(name, kind, struct admittance_outputs, member)
const struct signal admittance_output_rows[] = {
    {OUTPUT("outputPVA/position", NUMBER, setpoint.position), .unit = "m",
     AT(52, POSITION | HAS_RATES | PLACED_FIRST), .help = "The position setpoint"},
    {OUTPUT("outputPVA/velocity", NUMBER, setpoint.velocity), .unit = "m/s", AT(54, 0),
     .help = "The velocity setpoint, jog included"},
    {OUTPUT("outputPVA/acceleration", NUMBER, setpoint.acceleration), .unit = "m/s²", AT(56, 0),
     .help = "The change of that velocity over the tick"},
    {OUTPUT("outputTorque", NUMBER, output_torque), .unit = "N", AT(64, 0),
     .help = "springForce plus damperForce"},
    {OUTPUT("springForce", NUMBER, spring_force), .unit = "N", AT(66, 0),
     .help = "Spring and push-back, after their limit"},
    {OUTPUT("damperForce", NUMBER, damper_force), .unit = "N", AT(68, 0),
     .help = "The damper, after its limit"},
    {OUTPUT("massCoefficient", NUMBER, mass), .unit = "kg", AT(70, 0), .help = "The mass in use"},
    {OUTPUT("accelerationTorque", NUMBER, acceleration_torque), .unit = "N", AT(72, 0),
     .help = "The net force, before torqueLimiter"},
    {OUTPUT("accelerationTorqueCorrection", NUMBER, noise_correction), .unit = "N", AT(74, 0),
     .help = "The noise canceller's share of the net force"},
    {OUTPUT("springReferencePosition", NUMBER, spring_reference), .unit = "m", AT(76, 0),
     .help = "The spring's anchor"},
    {OUTPUT("enabled", FLAG, enabled), AT_BIT(50, 2, ENABLES),
     .help = "enable is true and disable is not set"},
    {OUTPUT("springConnected", FLAG, spring_connected), AT_BIT(50, 4, 0),
     .help = "The spring is anchored"},
    {OUTPUT("dampingCoefficient", NUMBER, damping), .unit = "N s/m", .help = "The damping in use"},
    {OUTPUT("stiffnessCoefficient", NUMBER, stiffness), .unit = "N/m",
     .help = "The stiffness in use"},
    {OUTPUT("sensedForce", NUMBER, sensed_force), .unit = "N",
     .help = "measuredTorque after sensor conditioning, before the canceller and the dead zone"},
    {0},
};

const char *admittance_table_key(enum admittance_table table)
{
    size_t offset =
        offsetof(struct admittance_params, tables) + table * sizeof(struct table_params);
    const struct param *row = admittance_rows;
    while (row->offset != offset)
        row++;
    return row->key;
}

static struct range unbounded_where_unset(struct range range)
{
    return (struct range){isnan(range.min) ? -INFINITY : range.min,
                          isnan(range.max) ? INFINITY : range.max};
}

static void make_constant(struct lookup *lookup, double value)
{
    lookup->points[0].y = value;
}

void admittance_prepare(struct admittance_model *model, const struct admittance_params *params,
                        double dt)
{
    struct range first = unbounded_where_unset(params->velocity_integrator.output);
    struct range second = unbounded_where_unset(params->position_integrator.input);

    model->dt = dt;
    model->enable = params->enable;
    model->max_jerk = isfinite(params->max_jerk) ? params->max_jerk : 0;
    model->subtracts_dead_zone = params->dead_zone_mode == DEAD_ZONE_SUBTRACT;
    model->gains = (struct admittance_gains){
        .force_sign = params->use_negative_coefficients ? 1 : -1,
        .dead_zone = params->dead_zone,
        .feed_forward_gain = params->feed_forward_gain,
        .mass_correction = params->mass_correction,
        .spring_limit = lesser(params->spring_limit, NO_LIMIT),
        .damper_limit = lesser(params->damper_limit, NO_LIMIT),
        .velocity = {greater(greater(first.min, second.min), -NO_LIMIT),
                     lesser(lesser(first.max, second.max), NO_LIMIT)},
    };
    model->position = unbounded_where_unset(params->position_integrator.output);
    model->acceleration = unbounded_where_unset(params->velocity_integrator.input);
    model->torque = params->torque_limiter.enable ? params->torque_limiter.range
                                                  : (struct range){-INFINITY, INFINITY};

    for (int i = 0; i < ADMITTANCE_FILTER_COUNT; i++)
        model->filter_shares[i] = lowpass_share(&params->filters[i], dt);
    for (int i = 0; i < ADMITTANCE_TABLE_COUNT; i++)
        lookup_prepare(&model->tables[i], &params->tables[i]);

    /* Only an explicit numPoints: 0 gives the published block's empty table, and so its floor. */
    const struct table_params *velocity = &params->tables[VELOCITY_COEFFICIENT_TABLE];
    if (velocity->point_count == UNSET && velocity->y.count == 0)
        make_constant(&model->tables[VELOCITY_COEFFICIENT_TABLE], velocity->gain);
    if (model->tables[TAPER_TABLE].count == 0)
        make_constant(&model->tables[TAPER_TABLE], 1);
}
