#include "model/arm/check.h"
#include "support/arm_params.h"
#include "support/suite.h"

const char suite_name[] = "arm check";

#define GOOD SIX_JOINTS GUIDING JOINT_LIMITS

static struct arm_verdict verdict;

static bool check(const char *settings, bool for_machine)
{
    struct arm_params *params = arm_params_create(settings);
    bool ok = arm_check(params, 0.002, for_machine, &verdict);
    arm_params_free(params);
    return ok;
}

struct finding {
    const char *settings, *key, *words;
};

static void assert_remark(const struct arm_remark *remark, const struct finding *finding)
{
    ck_assert_str_eq(remark->key, finding->key);
    ck_assert_msg(strstr(remark->cause, finding->words), "'%s' lacks '%s'", remark->cause,
                  finding->words);
}

static const char *const sound[] = {
    GOOD,
    SEVEN_JOINTS GUIDING JOINT_LIMITS,
    THREE_JOINTS GUIDING JOINT_LIMITS,
    NO_JOINTS GUIDING,
    SIX_JOINTS "joints/maxAcceleration=.inf; free=x y z; translation/maxVelocity=.inf;"
               "translation/massLookup/y=8; translation/massLookup/perDirection=1 1 2.5; "
               "translation/dampingLookup/y=0",
};

START_TEST(a_sound_arm_passes_without_a_word)
{
    ck_assert_msg(check(sound[_i], true), "%s: %s", verdict.refusal.key, verdict.refusal.cause);
    ck_assert_int_eq(verdict.warning_count, 0);
}

static const struct finding refusals[] = {
    {GOOD "tool/xyz=0.1", "tool/xyz", "it has 1 value, and needs 3"},
    {GOOD "sensor/rpy=0 0 0 1", "sensor/rpy", "needs 3"},
    {GOOD "sensor/scale=1 1 0 1 1 1", "sensor/scale", "a scale of 0"},
    {GOOD "sensor/bias=1 2 3", "sensor/bias", "needs 6"},
    {GOOD "sensor/wrench=baseAtTool", "sensor/wrench", "no sensor frame"},
    {GOOD "sensor/wrench=baseAtTool; sensor/xyz=; sensor/rpy=", "payload/mass", "twice"},
    {GOOD "gravity=-9.81", "gravity", "needs 3"},
    {GOOD "free=", "free", "empty"},
    {GOOD "free=x yaw", "free", "'yaw' is not a direction"},
    {GOOD "rotation/massLookup/y=", "rotation/massLookup", "missing"},
    {GOOD "translation/massLookup/y=0", "translation/massLookup/y", "above 0"},
    {GOOD "translation/massLookup/perDirection=1 0 1", "translation/massLookup/perDirection",
     "free"},
    {GOOD "translation/stiffnessLookup/perDirection=500 500 100",
     "translation/stiffnessLookup/perDirection", "as a list"},
    {GOOD "rotation/stiffnessLookup/y=-1", "rotation/stiffnessLookup/y", "add energy"},
    {GOOD "joints/maxVelocity=1 1", "joints/maxVelocity", "each of the 6 joints"},
    {GOOD "joints/minPosition=2.1", "joints", "joint 2 (shoulder) has no travel"},
    {GOOD "workspace/min=0 0 1; workspace/max=1 1 0.5", "workspace/max", "z goes from 1 to 0.5"},
    {GOOD "workspace/halfSpaces/1/normal=0 0 0", "workspace/halfSpaces/1/normal", "no length"},
    {GOOD "startPosition=0 0 0", "startPosition", "needs 6"},
    {GOOD "world/delay=1s", "world/delay", "500 ticks"},
    {GUIDING "startPosition=1 1 1 0 0 0 0", "startPosition", "quaternion"},
    {GUIDING JOINT_LIMITS, "joints/maxVelocity", "no joints"},
    {GUIDING "flange=tool0", "flange", "no urdf"},
    {GUIDING "chain/1/type=fixed", "chain", "0 moving joints"},
    {GUIDING "chain/1/type=revolute; chain/1/axis=0 0 0", "chain/1/axis", "no length"},
};

START_TEST(a_refusal_names_its_key_and_cause)
{
    ck_assert(!check(refusals[_i].settings, false));
    assert_remark(&verdict.refusal, &refusals[_i]);
}

static const struct finding machine_refusals[] = {
    {GOOD "translation/maxVelocity=", "translation/maxVelocity", "insists"},
    {GOOD "rotation/maxVelocity=", "rotation/maxVelocity", "insists"},
    {SEVEN_JOINTS GUIDING "joints/maxAcceleration=8", "joints/maxVelocity", "joint 7 (a7)"},
    {GOOD "chain/1/type=prismatic; startPosition=", "joints", "no travel"},
};

START_TEST(a_machine_needs_the_limits_that_a_simulation_only_misses)
{
    ck_assert(!check(machine_refusals[_i].settings, true));
    assert_remark(&verdict.refusal, &machine_refusals[_i]);
    ck_assert(check(machine_refusals[_i].settings, false));
    assert_remark(&verdict.warnings[0], &machine_refusals[_i]);
}

static const struct finding warnings[] = {
    {GOOD "tool/xyz=0 0 150", "tool/xyz", "metres"},
    {GOOD "sensor/rpy=0 0 90", "sensor/rpy", "radians"},
    {GOOD "joints/maxAcceleration=", "joints/maxAcceleration", "joint 1 (waist)"},
    {GOOD "singularityStandOff=0.3", "singularityStandOff", "nearly everywhere"},
    {GOOD "workspace/max=0.1 1 1", "startPosition", "only move inward"},
};

START_TEST(a_likely_slip_is_warned_of)
{
    ck_assert(check(warnings[_i].settings, true));
    assert_remark(&verdict.warnings[0], &warnings[_i]);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_sound_arm_passes_without_a_word, 0, COUNT_OF(sound));
    tcase_add_loop_test(tests, a_refusal_names_its_key_and_cause, 0, COUNT_OF(refusals));
    tcase_add_loop_test(tests, a_machine_needs_the_limits_that_a_simulation_only_misses, 0,
                        COUNT_OF(machine_refusals));
    tcase_add_loop_test(tests, a_likely_slip_is_warned_of, 0, COUNT_OF(warnings));
}
