#include "model/actuator/params.h"

#include "schema/warning.h"

#define VALUE(key, simulink, member)                                                               \
    ROW(key, NUMBER, struct actuator_section, params.member), .alias = (simulink)
#define POSITIVE NOT_NEGATIVE, .flags = ARITHMETIC | ABOVE_MIN
#define SIGNED ANY_VALUE, .flags = ARITHMETIC
#define END_OF_TRAVEL ANY_VALUE, .flags = ARITHMETIC | UNBOUNDED

const struct param actuator_rows[] = {
    {VALUE("naturalFrequency", "wn_fin", natural_frequency), .unit = "rad/s", .fallback = "1",
     POSITIVE, .help = "ωn"},
    {VALUE("dampingRatio", "z_fin", damping_ratio), .fallback = "0.3", POSITIVE, .help = "ζ"},
    {VALUE("maxDeflection", "fin_max", max_deflection), .unit = "m",
     .fallback = "0.3490658503988659", END_OF_TRAVEL,
     .help = "The upper end of travel; .inf is none"},
    {VALUE("minDeflection", "fin_min", min_deflection), .unit = "m",
     .fallback = "-0.3490658503988659", END_OF_TRAVEL,
     .help = "The lower end of travel; -.inf is none"},
    {VALUE("rateLimit", "fin_maxrate", rate_limit), .unit = "m/s", .fallback = "8.7266462599716466",
     NOT_NEGATIVE, .flags = ARITHMETIC | ABOVE_MIN | UNBOUNDED,
     .help = "The greatest speed; .inf is no limit"},
    {VALUE("initialPosition", "fin_act_0", initial_position), .unit = "m", SIGNED,
     .help = "Where it starts. Omitted: at its connected demand, else at 0"},
    {VALUE("initialVelocity", "fin_act_vel", initial_velocity), .unit = "m/s", .fallback = "0",
     SIGNED, .help = "Its velocity at the start"},
    {ROW("substeps", INTEGER, struct actuator_section, params.substeps), .fallback = "100",
     RANGE(1, ACTUATOR_MAX_SUBSTEPS), .help = "Runge-Kutta steps in each sample"},
    {ROW("samplingTime", DURATION, struct actuator_section, params.sampling_time), .fallback = "0",
     RANGE(-LARGEST, 3600), .flags = RESTART | ARITHMETIC,
     .help = "A whole multiple of the period; 0 or less means the period"},
    {ROW("foldSubsteps", BOOL, struct actuator_section, params.folds_substeps), .fallback = "false",
     .help = "One step for all substeps where no limit is within reach: faster, but the last bits "
             "differ"},
    {0},
};

const struct signal actuator_input_rows[] = {
    {SIGNAL("demand", NUMBER, struct actuator_inputs, demand), .unit = "m",
     AT(4, HELD | PERISHABLE | POSITION), .warning = WARNING(BAD_DEMAND),
     .help = "The position to go to"},
    {0},
};

const struct signal actuator_output_rows[] = {
    {SIGNAL("position", NUMBER, struct pva, position), .unit = "m", AT(58, POSITION | HAS_RATES),
     .help = "The position, before this sample's demand has acted"},
    {SIGNAL("velocity", NUMBER, struct pva, velocity), .unit = "m/s", AT(60, 0),
     .help = "The velocity at the same instant"},
    {SIGNAL("acceleration", NUMBER, struct pva, acceleration), .unit = "m/s²", AT(62, 0),
     .help = "The change of that velocity over the last sample"},
    {0},
};
