/* What the loader refuses or warns of, and where it says that the cause is. */
#include <stdio.h>

#include "config/config.h"
#include "config/document.h"
#include "config/load.h"
#include "engine/axis/kind.h"
#include "support/suite.h"

const char suite_name[] = "config refusals";

#define TOP "version: 1\nperiod: 1ms\n"
#define TABLES "massLookup: 2, dampingLookup: 40"
#define SPEED "velocityIntegrator: {outputMin: -1, outputMax: 1}"
#define TRAVEL "positionIntegrator: {outputMin: -1, outputMax: 1}"
#define MODEL(keys) TOP "axes:\n- name: x\n  startPosition: 0\n  admittance: {" keys "}\n"
#define ADMITTANCE(keys) MODEL(TABLES ", " SPEED ",\n    " keys)
#define AXIS(keys) ADMITTANCE("") "  " keys "\n"
#define ACTUATOR(keys) TOP "axes:\n- name: x\n  actuator: {" keys "}\n"
#define BESIDE(keys) ACTUATOR("") keys "\n"
#define REGISTERS(entries) BESIDE("modbus: {registers: [" entries "]}")
#define DEVICE(keys) BESIDE("devices: [{name: d, address: 127.0.0.1, " keys "}]")

/* In the YAML, ^ marks the place that the message must name, and is taken out. */
struct message_case {
    const char *yaml, *path, *words;
};

static const struct message_case refusals[] = {
    {"^", "", "the file is empty"},
    {"^# nothing\n", "", "the file is empty"},
    {"^```yaml\n" TOP, "", "Markdown code fence"},
    {"^- a\n", "", "a mapping with keys such as 'version'"},
    {"^period: 1ms\naxes: [{name: x, actuator: {}}]", "version", "is missing"},
    {"newKey: 1\nversion: ^2\n", "version", "this is version 2"},
    {"version: 1\nperiod: ^10us\n", "period", "50us to 1s"},
    {"version: 1\nperiod: ^1,5ms\n", "period", "decimal point"},
    {"version: 1\nperiod: ^1 kHz\n", "period", "not a duration"},
    {TOP "^period: 2ms\n", "period", "also on line 2"},
    {TOP "^axes: []\n", "axes", "nothing to run"},
    {TOP "axes:\n  ^name: x\n", "axes", "start each entry with '- '"},
    {TOP "axes:\n^\t- name: x\n", "", "indented with a tab"},
    {TOP "axes: [{name: x^]\n", "", "not valid YAML"},
    {TOP "axes: ^*missing\n", "", "refers to no anchor"},
    {TOP "axes: &loop [^*loop]\n", "", "refers to no anchor"},
    {TOP "realtime: {^<<: 3}\n", "", "<< takes a mapping"},
    {TOP "realtime: {<<: {}, ^<<: {}}\n", "", "<< is repeated"},
    {TOP "^[a]: 1\n", "", "plain word"},
    {TOP "clock: ^\"a\\0\"\n", "", "NUL"},
    {BESIDE("^---\nversion: 1"), "", "second document"},
    {BESIDE("clock: ^outside"), "clock", "one of internal, input"},
    {BESIDE("^clock: input"), "clock", "x has no source"},
    {BESIDE("watch: ^maybe"), "watch", "neither true nor false"},
    {BESIDE("realtime: {priority: ^1.5}"), "realtime/priority", "whole number"},
    {BESIDE("realtime: {^spin: 0.6ms}"), "realtime/spin", "half the period"},
    {BESIDE("- {^name: x, actuator: {}}"), "x/name", "entry 1 has this name"},
    {BESIDE("- {name: ^a/b}"), "a/b/name", "not a valid name"},
    {BESIDE("- ^{actuator: {}}"), "axes/2/name", "is missing"},
    {BESIDE("- ^name: y"), "y", "needs a model"},

    {ADMITTANCE("^stifnessLookup: 1"), "x/admittance/stifnessLookup", "key is 'stiffnessLookup'"},
    {AXIS("^stiffnessLookup: 1"), "x/stiffnessLookup", "belongs under admittance"},
    {AXIS("^watch: on"), "x/watch", "belongs at the top level"},
    {ADMITTANCE("^massLookup: 1"), "x/admittance/massLookup", "repeated key"},
    {ADMITTANCE("massCorrection: ^1"), "x/admittance/massCorrection", "-0.9 to 0.9"},
    {ADMITTANCE("massCorrection: ^.nan"), "x/admittance/massCorrection", "not finite"},
    {ADMITTANCE("massCorrection: ^.inf"), "x/admittance/massCorrection", "not finite"},
    {ADMITTANCE("massCorrection: ^[0]"), "x/admittance/massCorrection", "not a list"},
    {ADMITTANCE("massCorrection: ^null"), "x/admittance/massCorrection", "value is missing"},
    {ADMITTANCE("massCorrection: 0,^5"), "x/admittance/5", "decimal comma"},
    {ADMITTANCE("damperTorqueLimit: ^10 N"), "x/admittance/damperTorqueLimit", "with no unit"},
    {ADMITTANCE("anc: ^true"), "x/admittance/anc", "such as 'enable'"},
    {ADMITTANCE("anc: {averageMaxSamples: ^0}"), "x/admittance/anc/averageMaxSamples", "1 to 2000"},
    {ADMITTANCE("stiffnessLookup: ^[1, 2]"), "x/admittance/stiffnessLookup", "a table is"},
    {ADMITTANCE("^stiffnessLookup: -1"), "x/admittance/stiffnessLookup/y", "add energy"},
    {ADMITTANCE("stiffnessLookup: {^y: 1, gain: -1}"), "x/admittance/stiffnessLookup/y",
     "after the gain"},
    {ADMITTANCE("stiffnessLookup: {^x: [0, 2, 2], y: [1, 2, 3]}"), "x/admittance/stiffnessLookup/x",
     "point 3 (2) is not above"},
    {ADMITTANCE("stiffnessLookup: {x: [0, 1], ^y: 1}"), "x/admittance/stiffnessLookup/y",
     "each x needs its y"},
    {ADMITTANCE("stiffnessLookup: {y: 1, ^numPoints: 2}"), "x/admittance/stiffnessLookup/numPoints",
     "y has 1"},
    {ADMITTANCE("stiffnessLookup: {x: [0, ^0,5]}"), "x/admittance/stiffnessLookup/x",
     "decimal comma"},
    {ADMITTANCE("stiffnessLookup: {y: 1, ^input: x/stat}"), "x/admittance/stiffnessLookup/input",
     "nearest is 'x/state'"},
    {ADMITTANCE("^positionLimitLookup: 1"), "x/admittance/positionLimitLookup", "position limits"},
    {ADMITTANCE(TRAVEL ", positionLimitLookup: {x: [0, 1], ^y: [0, 1]}"),
     "x/admittance/positionLimitLookup/y", "never rise"},
    {ADMITTANCE(TRAVEL ", positionLimitLookup: {y: 0, ^symmetric: on}"),
     "x/admittance/positionLimitLookup/symmetric", "must be false"},
    {ADMITTANCE("^velocityLimiterLookup: 1"), "x/admittance/velocityLimiterLookup", "finite"},
    {ADMITTANCE(TRAVEL ", ^velocityLimiterLookup: 2"), "x/admittance/velocityLimiterLookup/y",
     "0 to 1"},
    {ADMITTANCE("positionIntegrator: {outputMin: 1, ^outputMax: 1}"),
     "x/admittance/positionIntegrator/outputMax", "not above outputMin"},
    {TOP "axes:\n- name: x\n  ^admittance: {massLookup: 1}", "x/admittance/dampingLookup",
     "table is missing"},
    {MODEL("^massLookup: 0, dampingLookup: 1"), "x/admittance/massLookup/y", "above 0"},
    {MODEL("^massLookup: {}, dampingLookup: 1"), "x/admittance/massLookup", "no points"},
    {MODEL(TABLES ", ^velocityIntegrator: {outputMax: 1}"), "x/admittance/velocityIntegrator",
     "state outputMin ("},
    {MODEL(TABLES ", velocityIntegrator: {outputMin: ^1}"),
     "x/admittance/velocityIntegrator/outputMin", "-.inf to 0"},

    {AXIS("^source: modbus"), "x/source", "no Modbus server"},
    {AXIS("stopTime: ^0"), "x/stopTime", "above 0"},
    {AXIS("sensor: {^scale: 0}"), "x/sensor/scale", "not be 0"},
    {AXIS("sensor: {^notchFrequency: 500}"), "x/sensor/notchFrequency", "500 Hz"},
    {AXIS("world: {^delay: 2s}"), "x/world/delay", "1023 ticks"},
    {AXIS("connect: {^actuator/demand: x/state}"), "x/connect/actuator/demand",
     "has no actuator model"},
    {AXIS("connect: {^run: x/actuator/position}"), "x/connect/run", "no actuator model"},
    {AXIS("connect: {^run: shm}"), "x/connect/run", "shared memory is off"},
    {AXIS("connect: {^measuredTorque: modbus}"), "x/connect/measuredTorque",
     "'admittance/measuredTorque'"},
    {BESIDE("  ^world: {}"), "x/world", "needs an admittance model"},
    {ACTUATOR("wn_fin: 1, ^naturalFrequency: 2"), "x/actuator/naturalFrequency",
     "'wn_fin' is also"},
    {ACTUATOR("^fin_max: -1"), "x/actuator/maxDeflection", "not above minDeflection"},
    {ACTUATOR("fin_max: ^20*deg"), "x/actuator/maxDeflection", "arithmetic"},
    {ACTUATOR("^samplingTime: 1.5ms"), "x/actuator/samplingTime", "whole multiple"},
    {ACTUATOR("wn_fin: 1e5, ^substeps: 2"), "x/actuator/substeps", "needs at least"},

    {TOP "modbus: {}\nsharedMemory: {enable: on}\naxes: [^{name: x, actuator: {}}]", "x/source",
     "both transports"},
    {BESIDE("modbus: {^listen: '0.0.0.0:502'}"), "modbus/listen", "needs allowWrite"},
    {BESIDE("modbus: {^listen: plc}"), "modbus/listen", "not an IP address"},
    {BESIDE("modbus: {^allowWrite: 192.0.2.1/24}"), "modbus/allowWrite", "whole network"},
    {BESIDE("modbus: {^priority: 80}"), "modbus/priority", "below realtime/priority"},
    {REGISTERS("{signal: x/tick}, {signal: x/state, ^address: 101}"), "modbus/registers/2/address",
     "overlaps x/tick"},
    {REGISTERS("{signal: x/tick, ^address: 999}"), "modbus/registers/1/address", "past register"},
    {REGISTERS("{signal: x/state, ^scale: 2}"), "modbus/registers/1/scale", "cannot be scaled"},
    {DEVICE("read: [^{name: f}]"), "devices/d/read/f/address", "first entry needs one"},
    {DEVICE("^unit: 250"), "devices/d/unit", "reserved"},
    {BESIDE("devices: [{^name: x, address: a}]"), "devices/x/name", "an axis or arm has this name"},
};

static const struct message_case warnings[] = {
    {ADMITTANCE("anc: {^slowAverageMaxSamples: 5}"), "x/admittance/anc/slowAverageMaxSamples",
     "100 is used"},
    {ADMITTANCE("^torqueLimiter: {max: 5}"), "x/admittance/torqueLimiter", "without enable"},
    {ADMITTANCE("stiffnessLookup: {^x: [-1, 1], y: [1, 2]}"), "x/admittance/stiffnessLookup/x",
     "never used"},
    {ADMITTANCE("positionIntegrator: {outputMax: 1}, ^positionLimitLookup: 5"),
     "x/admittance/positionLimitLookup/y", "at any distance"},
    {BESIDE("  ^sensor: {scale: 2}"), "x/sensor", "needs an admittance model"},
    {BESIDE("  supervision: {^maxForce: 2}"), "x/supervision/maxForce",
     "needs an admittance model"},
    {BESIDE("  ^startPosition: 0.2"), "x/startPosition", "initialPosition"},
    {ACTUATOR("^fin_act_0: 5, fin_max: 1"), "x/actuator/initialPosition", "1 is used"},
    {ACTUATOR("^fin_act_vel: -5, fin_maxrate: 1"), "x/actuator/initialVelocity", "-1 is used"},
    {TOP "axes: [^{name: x, admittance: {" TABLES ", " SPEED "}}]", "x/startPosition", "waiting"},
};

static struct config *load(const struct buffer *yaml, struct error *error)
{
    return config_load(
        &(struct config_source){.name = "f.yaml", .text = buffer_text(yaml), .size = yaml->size},
        error);
}

static void check_message(const struct message_case *expected, bool loads)
{
    struct buffer yaml = {0}, start = {0};
    struct place place = {1, 1};
    const char *mark = strchr(expected->yaml, '^');
    for (const char *at = expected->yaml; at < mark; at++)
        place = *at == '\n' ? (struct place){place.line + 1, 1}
                            : (struct place){place.line, place.column + 1};
    buffer_printf(&yaml, "%.*s%s", (int)(mark - expected->yaml), expected->yaml, mark + 1);
    buffer_printf(&start, "f.yaml:%d:%d: %s%s", place.line, place.column, expected->path,
                  *expected->path ? ": " : "");

    struct error error = {""};
    struct config *config = load(&yaml, &error);
    const char *message = config ? buffer_text(&config->warnings) : error.text;
    ck_assert_msg(!!config == loads && strncmp(message, start.data, start.size) == 0 &&
                      strstr(message, expected->words),
                  "got \"%s\", not \"%s... %s\"", message, start.data, expected->words);
    config_free(config);
    buffer_free(&yaml);
    buffer_free(&start);
}

START_TEST(a_refusal_names_its_place_key_and_cause)
{
    check_message(&refusals[_i], false);
}
END_TEST

START_TEST(a_warning_names_its_place_key_and_cause)
{
    check_message(&warnings[_i], true);
}
END_TEST

/* `repeated` may hold %d, for the number of each copy. */
static const struct {
    const char *head, *repeated;
    int count;
    const char *tail, *words;
} oversized[] = {
    {"", "# padding\n", DOCUMENT_MAX_BYTES / 10 + 1, "", "larger than the limit"},
    {"templates: ", "[", 100000, "", "nested too deeply"},
    {"templates:\n", "  k%d: 1\n", DOCUMENT_MAX_KEYS + 1, "", "too many keys"},
    {"templates:\n", "- &a%d 1\n", DOCUMENT_MAX_ANCHORS + 1, "", "too many anchors"},
    {"templates:\n- &a 1\n", "- &a [*a, *a, *a, *a]\n", 40, "", "with aliases written out"},
    {TOP "axes:\n", "- {name: a%d, actuator: {}}\n", MAX_AXES + 1, "", "to 64"},
    {TOP "axes: [{admittance: {massLookup: {x: [", "%d, ", MAX_POINTS + 1, "]}}}]", "limit is 64"},
    {TOP "axes: [{name: ", "n", NAME_SIZE, "}]", "31 characters"},
};

START_TEST(a_file_past_a_limit_is_refused_by_that_limit)
{
    struct buffer yaml = {0};
    buffer_printf(&yaml, "%s", oversized[_i].head);
    const char *piece = oversized[_i].repeated, *number = strstr(piece, "%d");
    for (int i = 0; i < oversized[_i].count; i++) {
        if (number)
            buffer_printf(&yaml, "%.*s%d%s", (int)(number - piece), piece, i, number + 2);
        else
            buffer_printf(&yaml, "%s", piece);
    }
    buffer_printf(&yaml, "%s", oversized[_i].tail);

    struct error error;
    ck_assert_ptr_null(load(&yaml, &error));
    ck_assert_msg(strstr(error.text, oversized[_i].words), "%s", error.text);
    buffer_free(&yaml);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_refusal_names_its_place_key_and_cause, 0, COUNT_OF(refusals));
    tcase_add_loop_test(tests, a_warning_names_its_place_key_and_cause, 0, COUNT_OF(warnings));
    tcase_add_loop_test(tests, a_file_past_a_limit_is_refused_by_that_limit, 0,
                        COUNT_OF(oversized));
}
