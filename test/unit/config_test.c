/* Configurations that load: their spellings, settings, dumps and differences. */
#include <glob.h>

#include "config/dump.h"
#include "config/listing.h"
#include "config/load.h"
#include "support/random_config.h"
#include "support/suite.h"

const char suite_name[] = "config";

#define TOP "version: 1\nperiod: 1ms\n"
#define AXIS "axes:\n- name: x\n  admittance:\n    dampingLookup: 40\n"
#define CLEAN TOP AXIS "    massLookup: 2\n    useNegativeCoefficients: true\n"

static struct error error;

static struct config *try_load(const char *yaml, size_t size, const struct setting *setting)
{
    return config_load(&(struct config_source){"f.yaml", yaml, size, FOR_SIMULATION, setting,
                                               setting != NULL, NULL},
                       &error);
}

static struct config *load(const char *yaml)
{
    struct config *config = try_load(yaml, strlen(yaml), NULL);
    ck_assert_msg(config, "%s", error.text);
    return config;
}

static void fail_on_difference(const struct listed *old, const struct listed *new, void *unused)
{
    (void)unused;
    ck_abort_msg("%s differs", old ? old->path : new->path);
}

/* Frees both. */
static void assert_same(struct config *one, struct config *other)
{
    ck_assert_msg(one && other, "%s", error.text);
    struct listing first = listing_of(one), second = listing_of(other);
    listing_compare(&first, &second, fail_on_difference, NULL);
    ck_assert_uint_eq(one->hash, other->hash);
    listing_free(&first);
    listing_free(&second);
    config_free(one);
    config_free(other);
}

static const char *const spellings[] = {
    "\xef\xbb\xbf" CLEAN,
    "# Gr\xf6\xdf"
    "e in \xb5m\n" CLEAN,
    "%YAML 1.1\n---\n" CLEAN "...\n",
    CLEAN "---\n",
    TOP AXIS "\u00a0 \u00a0 massLookup:\u00a02\n    useNegativeCoefficients: true\u00a0\n",
    "version: '1'\r\nperiod: 1 ms\r\naxes:\r\n- name: x\r\n  admittance:\r\n    dampingLookup: "
    "\"40\"\r\n    massLookup: 2.0  \r\n    useNegativeCoefficients: True",
    "version: 1.0\nperiod: 1e-3\n" AXIS
    "    massLookup: {y: [2]}\n    useNegativeCoefficients: yes",
    TOP AXIS
    "    massLookup:\n      y:\n      - +2\n    useNegativeCoefficients: ON\n    enable: 1",
    "{\"version\": 1, \"period\": 0.001, \"axes\": [{\"name\": \"x\", \"admittance\": {\n"
    "\t\"massLookup\": 2, \"dampingLookup\": 40, \"useNegativeCoefficients\": true}}]}",
    /* A mapping's own key wins wherever it stands, then the earlier source. */
    "templates:\n- &light {massLookup: 2, dampingLookup: 1}\n"
    "- &heavy {<<: *light, massLookup: 9, useNegativeCoefficients: &yes true}\n" TOP AXIS
    "    <<: [*light, *heavy]\n    enable: *yes\n",
};

START_TEST(yaml_as_people_save_it_means_the_same)
{
    assert_same(load(CLEAN), load(spellings[_i]));
}
END_TEST

START_TEST(utf_16_means_the_same)
{
    struct buffer wide = {0};
    buffer_append(&wide, _i ? "\xfe\xff" : "\xff\xfe", 2);
    for (const char *at = CLEAN; *at; at++)
        buffer_append(&wide, (char[]){0, *at, 0} + !_i, 2);
    assert_same(load(CLEAN), try_load(wide.data, wide.size, NULL));
    buffer_free(&wide);
}
END_TEST

START_TEST(simulink_names_and_arithmetic_give_the_defaults)
{
    assert_same(load(TOP "axes: [{name: x, actuator: }]"),
                load(TOP "axes: [{name: x, actuator: {wn_fin: 1, z_fin: 0.3, fin_max: 20*pi/180, "
                         "fin_min: -20*pi/180, fin_maxrate: 500*pi/180, fin_act_vel: 0}}]"));
}
END_TEST

static const struct {
    struct setting setting;
    const char *as_in_file;
} good_settings[] = {
    {{"x/admittance/stiffnessLookup", "5"}, CLEAN "    stiffnessLookup: 5"},
    {{"x/admittance/stiffnessLookup/y", "[5]"}, CLEAN "    stiffnessLookup: 5"},
    {{"x/admittance/stiffnessLookup", "{x: [0, 1], y: [2, 3]}"},
     CLEAN "    stiffnessLookup: {x: [0, 1], y: [2, 3]}"},
    {{"x/admittance", "{enable: no}"}, CLEAN "    enable: false"},
    {{"x/startPosition", "null"}, CLEAN},
    {{"retuneTime", "2 s"}, CLEAN "retuneTime: 2"},
};

START_TEST(a_setting_means_what_it_would_in_the_file)
{
    assert_same(load(good_settings[_i].as_in_file),
                try_load(CLEAN, strlen(CLEAN), &good_settings[_i].setting));
}
END_TEST

static const struct {
    struct setting setting;
    const char *message_start;
} bad_settings[] = {
    {{"x/admittance/masLookup", "1"},
     "x/admittance/masLookup: no such parameter; the nearest is 'x/admittance/massLookup'"},
    {{"x/state", "1"}, "x/state: this is a signal"},
    {{"x/actuator/rateLimit", "1"}, "x/actuator/rateLimit: no such parameter"},
    {{"period", "2ms"}, "period: this cannot change while the daemon runs"},
    {{"axes", "[]"}, "axes: this cannot change"},
    {{"x/stopTime", ""}, "x/stopTime: the value is missing"},
    {{"x/stopTime", "[1"}, "x/stopTime: not valid YAML"},
    {{"x/stopTime", "-1"}, "x/stopTime: '-1' is out of range"},
    {{"x/admittance/massLookup", "0"}, "x/admittance/massLookup/y: point 1 is 0"},
    {{"x/admittance/massLookup/y", "[1, 2]"}, "x/admittance/massLookup/y: x has 0 points"},
};

START_TEST(a_bad_setting_is_refused_with_no_place_in_the_file)
{
    const char *start = bad_settings[_i].message_start;
    ck_assert_ptr_null(try_load(CLEAN, strlen(CLEAN), &bad_settings[_i].setting));
    ck_assert_msg(strncmp(error.text, start, strlen(start)) == 0, "%s", error.text);
}
END_TEST

static void assert_dump_loads_the_same(struct config *config)
{
    ck_assert_msg(config, "%s", error.text);
    struct buffer dump = {0};
    config_dump(config, &dump);
    assert_same(config, load(dump.data));
    buffer_free(&dump);
}

START_TEST(a_dump_of_each_example_loads_to_the_same_configuration)
{
    glob_t files;
    ck_assert_int_eq(glob("config/*.yaml", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++)
        assert_dump_loads_the_same(config_load_file(files.gl_pathv[i], FOR_MACHINE, &error));
    globfree(&files);

    assert_dump_loads_the_same(
        load(CLEAN "    positionCoefficientLookup: {y: []}\n- {name: 'null', actuator: {}}\n"
                   "modbus: {listen: '[::1]:1502', allowRead: ['::1', 127.0.0.0/8]}\n"
                   "devices: [{name: d, address: localhost, read: [{name: f, address: 0x10}]}]"));
}
END_TEST

START_TEST(a_dump_of_any_configuration_loads_to_the_same)
{
    struct random random = random_seeded(_i);
    struct config_shape shape = random_shape(&random);
    struct buffer yaml = {0};
    random_config(&shape, &random, &yaml);
    assert_dump_loads_the_same(load(yaml.data));
    buffer_free(&yaml);
}
END_TEST

/* NULL where the change can land on a running daemon. */
static const char *const changes[][2] = {
    {CLEAN "    stiffnessLookup: 5\n  stopTime: 1\n  watchdog: {timeout: 1}\nwatch: true", NULL},
    {"version: 1\nperiod: 2ms\n" AXIS "    massLookup: 2", "period (1ms -> 2ms)"},
    {CLEAN "- {name: y, actuator: {}}", "axes (x -> x, y)"},
    {CLEAN "  actuator: {}", "x/actuator (absent -> present)"},
    {CLEAN "modbus: {}", "modbus (absent -> present)"},
    {CLEAN "realtime: {cpu: 1}", "realtime/cpu (null -> 1)"},
    {CLEAN "  connect: {run: x/valid}", "x/connect/run"},
    {CLEAN "  supervision: {group: arm}", "x/supervision/group"},
    {CLEAN "    stiffnessLookup: {y: 1, input: x/state}", "x/admittance/stiffnessLookup/input"},
};

START_TEST(a_change_that_needs_a_restart_is_refused_by_name)
{
    struct config *old = load(CLEAN), *new = load(changes[_i][0]);
    const char *name = changes[_i][1];
    ck_assert_uint_ne(old->hash, new->hash);
    ck_assert_int_eq(config_allows_retune(new, old, &error), !name);
    ck_assert_int_eq(config_allows_retune(old, new, &error), !name);
    ck_assert_msg(!name || strstr(error.text, name), "%s", error.text);
    config_free(old);
    config_free(new);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, yaml_as_people_save_it_means_the_same, 0, COUNT_OF(spellings));
    tcase_add_loop_test(tests, utf_16_means_the_same, 0, 2);
    tcase_add_loop_test(tests, a_setting_means_what_it_would_in_the_file, 0,
                        COUNT_OF(good_settings));
    tcase_add_loop_test(tests, a_bad_setting_is_refused_with_no_place_in_the_file, 0,
                        COUNT_OF(bad_settings));
    tcase_add_loop_test(tests, a_dump_of_any_configuration_loads_to_the_same, 0, 30);
    tcase_add_loop_test(tests, a_change_that_needs_a_restart_is_refused_by_name, 0,
                        COUNT_OF(changes));
    tcase_add_test(tests, simulink_names_and_arithmetic_give_the_defaults);
    tcase_add_test(tests, a_dump_of_each_example_loads_to_the_same_configuration);
}
