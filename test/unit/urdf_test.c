#include <stdlib.h>

#include "base/file.h"
#include "config/urdf.h"
#include "config/urdf_document.h"
#include "model/arm/arm.h"
#include "schema/value.h"
#include "support/arm_params.h"
#include "support/suite.h"

const char suite_name[] = "urdf";

#define QUIRKS "test/fuzz/samples/urdf/quirks.urdf"
#define LINKS "<robot>\n<link name='a'/><link name='tool0'/>\n"
#define JOINT(type, more)                                                                          \
    "<joint name='j' type='" type "'><parent link='a'/><child link='tool0'/>\n" more "</joint>"
#define ROBOT(type, more) LINKS JOINT(type, more) "</robot>"

static struct arm_params *params;
static const char *key;
static struct error error;

static bool parse(const char *links, const char *bytes, size_t size)
{
    if (params)
        arm_params_free(params);
    params = arm_params_create(links);
    return urdf_parse("r.urdf", bytes, size, params, &key, &error);
}

static void assert_refused(const char *links, const char *text, const char *at_key,
                           const char *words)
{
    ck_assert(!parse(links, text, strlen(text)));
    ck_assert_msg(strstr(error.text, words), "'%s' lacks '%s'", error.text, words);
    ck_assert_str_eq(key, at_key);
    ck_assert_int_eq(params->chain.count, 0);
}

/* Each entry on a line, as dump would write its values. */
static void assert_chain(const char *expected)
{
    const struct param *list = param_find(arm_rows, "chain");
    struct buffer text = {0};
    for (int i = 0; i < params->chain.count; i++) {
        for (const struct param *row = list->members; row->key; row++) {
            value_format(row, param_field(row, list_item(list, &params->chain, i)), &text);
            buffer_printf(&text, row[1].key ? " " : "\n");
        }
    }
    ck_assert_str_eq(buffer_text(&text), expected);
    buffer_free(&text);
}

static struct buffer quirks(void)
{
    struct buffer text = {0};
    ck_assert(file_read(QUIRKS, URDF_MAX_BYTES, &text, &error));
    return text;
}

#define QUIRKY_CHAIN                                                                               \
    "turn revolute [0, 0, 0] [0, 0, 0] false [0, 0, -2] -2.5 2.5 null null\n"                      \
    "reach prismatic [0.1, 0, 0.649] [0, 0, 0] false [0, 1, 0] 0 0.4 0.2 3\n"                      \
    "wrist continuous [0, 0, 0] [0, 1.5707963267948966, 0] false [1, 0, 0] null null null null\n"  \
    "plate fixed [0.05, 0, 0] [0, 0, 0] false null null null null null\n"

START_TEST(a_file_from_the_field_gives_its_chain)
{
    struct buffer text = quirks(), saved = {0};
    buffer_append(&saved, _i == 1 ? "\xef\xbb\xbf" : "\xff\xfe", (size_t[]){0, 3, 2, 0}[_i]);
    for (size_t i = 0; i < text.size; i++) {
        if (_i == 1 && text.data[i] == '\n')
            buffer_append(&saved, "\r", 1);
        buffer_append(&saved, (char[]){text.data[i], 0}, _i == 2 ? 2 : 1);
    }
    if (_i == 3)
        buffer_printf(&saved, "<!-- 90\xb0 -->");
    ck_assert_msg(parse("flange=tool0", saved.data, saved.size), "%s", error.text);
    assert_chain(QUIRKY_CHAIN);
    buffer_free(&text);
    buffer_free(&saved);
}

START_TEST(the_base_may_hang_on_a_fixed_side_branch)
{
    static struct arm_model model;
    struct arm_state state = {0};
    struct arm_params *arm = arm_params_create("urdf=" QUIRKS "; base=base; flange=tool0");
    arm_prepare(&model, arm, 0.002);
    ck_assert(arm_place(&model, &state, (double[]){M_PI_2, 0.3, 1}));
    /* From the foot it is at (0.3, -0.1, 0.599). */
    struct vec3 expected = {-0.1, -0.1, 0.599};
    ck_assert_double_le(vec3_length(vec3_sub(state.motion.pose.position, expected)), 1e-15);
    arm_params_free(arm);
}

START_TEST(limits_that_stand_for_none_are_read_so)
{
    const char *huge = ROBOT("revolute", "<limit lower='-1e16' upper='inf' velocity='-1'/>");
    ck_assert(parse("flange=tool0", huge, strlen(huge)));
    assert_chain("j revolute [0, 0, 0] [0, 0, 0] false [1, 0, 0] -1e9 1e9 null null\n");
    const char *zeros = ROBOT("revolute", "<limit lower='0' upper='0' velocity='1e30'/>");
    ck_assert(parse("flange=tool0", zeros, strlen(zeros)));
    assert_chain("j revolute [0, 0, 0] [0, 0, 0] false [1, 0, 0] null null null null\n");
}

static const struct {
    const char *text, *words;
} bad_files[] = {
    {" \n", "r.urdf: the file is empty"},
    {"<robot/>", "it has no links"},
    {"<sdf/>", "r.urdf:1: this is not a URDF: it starts with <sdf>"},
    {"\n\n" LINKS "<joint name='j'></link>", "r.urdf:5: this is not well-formed XML: mismatched"},
    {LINKS, "r.urdf:3: the file ends before </robot>"},
    {LINKS "<link/></robot>", "r.urdf:3: this link has no name"},
    {LINKS "<joint name='j'><child link='a'/></joint></robot>", ":3: joint 'j' has no parent link"},
    {LINKS "<joint name='j'><parent link='a'/>\n<child link='tol0'/></joint></robot>",
     "r.urdf:4: there is no link 'tol0'; the nearest name is 'tool0'"},
    {LINKS JOINT("fixed", "") JOINT("fixed", "") "</robot>",
     ":4: link 'tool0' is already the child of the joint on line 3"},
    {LINKS JOINT("fixed",
                 "") "<joint name='k'><parent link='tool0'/><child link='a'/></joint></robot>",
     ":4: joint 'k' closes a loop"},
    {ROBOT("floating", ""), ":3: joint 'j' has the type 'floating'"},
    {ROBOT("revolute", "<mimic joint='k'/>"), ":4: joint 'j' mimics another"},
    {ROBOT("revolute", "<axis xyz='0 0 0'/>"), ":4: joint 'j' moves, but its axis is zero"},
    {ROBOT("revolute", "<origin xyz='1 2'/>"), ":4: joint 'j', origin xyz: it has 2 numbers"},
    {ROBOT("revolute", "<origin xyz='0,5 0 0'/>"), ":4: joint 'j', origin xyz: '0,5' has a comma"},
    {ROBOT("revolute", "<origin rpy='0 nan 0'/>"),
     ":4: joint 'j', origin rpy: 'nan' is not finite"},
    {ROBOT("revolute", "<origin xyz='0 1e9 0'/>"), "1e+09 is out of range"},
    {ROBOT("revolute", "<origin quat_xyzw='0 0 1 0'/>"), ":4: joint 'j' is turned by quat_xyzw"},
    {ROBOT("revolute", "<axis xyz='0 1 0'/>\n<axis xyz='0 0 1'/>"),
     ":5: this joint has another axis xyz on line 4"},
    {ROBOT("revolute", "<limit lower='1' upper='-1'/>"), ":4: joint 'j' has no travel"},
    {ROBOT("revolute", "<origin rpy='0 ${pi/2} 0'/>"), ":4: '0 ${pi/2} 0': " XACRO_ADVICE},
    {ROBOT("revolute", "<xacro:insert_block name='o'/>"),
     ":4: <xacro:insert_block>: " XACRO_ADVICE},
    {"<!DOCTYPE robot [<!ENTITY e SYSTEM 'part.xml'>]><robot>&e;</robot>",
     ":1: the entity 'e' stands for another file"},
    {"<!DOCTYPE robot [<!ATTLIST origin xyz CDATA '1 1 1'>]><robot/>", "<!ATTLIST>"},
};

START_TEST(a_bad_file_gets_its_line_and_cause)
{
    assert_refused("flange=tool0", bad_files[_i].text, "urdf", bad_files[_i].words);
}

START_TEST(wrong_links_are_laid_to_their_keys)
{
    struct buffer text = quirks();
    assert_refused("flange=tool_0", text.data, "flange", "the nearest name is 'tool0'");
    assert_refused("base=Foot; flange=tool0", text.data, "base", "the nearest name is 'foot'");
    assert_refused("", text.data, "flange", "such as 'base', 'finger', 'tool0'");
    assert_refused("base=tool0; flange=foot", text.data, "base", "the two may be swapped");
    assert_refused("base=hand; flange=tool0", text.data, "flange", "0 moving joints");
    assert_refused("base=a; flange=tool0", LINKS "</robot>", "flange", "no joints lead from 'a'");
    assert_refused("flange=tool0", "<robot><link name='${p}tool0'/></robot>", "flange",
                   XACRO_ADVICE);
    ck_assert(!urdf_load("no/such.urdf", params, &key, &error));
    ck_assert_ptr_nonnull(strstr(error.text, "no/such.urdf"));
    buffer_free(&text);
}

static void append_chain(struct buffer *text, int joints, const char *type)
{
    buffer_printf(text, "<robot><link name='l%d'/>", joints);
    for (int i = 0; i < joints; i++)
        buffer_printf(text,
                      "<link name='l%d'/><joint name='j' type='%s'><parent link='l%d'/>"
                      "<child link='l%d'/></joint>",
                      i, type, i + 1, i);
    buffer_printf(text, "</robot>");
}

static void append_entities(struct buffer *text, int count, int copies)
{
    buffer_printf(text, "<!DOCTYPE robot [<!ENTITY e0 'words'>");
    for (int i = 1; i < count; i++) {
        buffer_printf(text, "<!ENTITY e%d '", i);
        for (int copy = 0; copy < copies; copy++)
            buffer_printf(text, "&e%d;", i - 1);
        buffer_printf(text, "'>");
    }
    buffer_printf(text, "]><robot name='&e%d;'/>", count - 1);
}

static void assert_too_much(struct buffer *text, const char *at_key, const char *words)
{
    assert_refused("flange=l0", text->data, at_key, words);
    buffer_clear(text);
}

START_TEST(too_much_of_anything_is_refused)
{
    struct buffer text = {0};
    append_chain(&text, MAX_JOINTS, "continuous");
    ck_assert(parse("flange=l0", text.data, text.size));
    buffer_clear(&text);
    append_chain(&text, MAX_JOINTS + 1, "continuous");
    assert_too_much(&text, "flange", "13 moving joints");
    append_chain(&text, MAX_CHAIN_ENTRIES + 1, "fixed");
    assert_too_much(&text, "flange", "the limit is 64");
    append_chain(&text, URDF_MAX_PARTS, "fixed");
    assert_too_much(&text, "urdf", "too many links");
    for (int i = 0; i <= URDF_MAX_DEPTH; i++)
        buffer_printf(&text, "<robot>");
    assert_too_much(&text, "urdf", "nested too deeply");
    append_entities(&text, 30, 10);
    assert_too_much(&text, "urdf", "its entities expand to too much");
    append_entities(&text, URDF_MAX_ENTITIES + 1, 1);
    assert_too_much(&text, "urdf", "too many entities");
    buffer_printf(&text, "<robot>%*s</robot>", (int)URDF_MAX_BYTES, "");
    assert_too_much(&text, "urdf", "too large");
    buffer_free(&text);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_file_from_the_field_gives_its_chain, 0, 4);
    tcase_add_test(tests, the_base_may_hang_on_a_fixed_side_branch);
    tcase_add_test(tests, limits_that_stand_for_none_are_read_so);
    tcase_add_loop_test(tests, a_bad_file_gets_its_line_and_cause, 0, COUNT_OF(bad_files));
    tcase_add_test(tests, wrong_links_are_laid_to_their_keys);
    tcase_add_test(tests, too_much_of_anything_is_refused);
}
