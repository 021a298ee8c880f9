#include <string.h>

#include "admitctl/matlab/import_script.h"
#include "support/random.h"
#include "support/suite.h"

const char suite_name[] = "import_script";

/* The YAML and the notes, or else the error. */
static const char *import(const char *script)
{
    static struct buffer yaml, notes;
    static struct error error;
    buffer_clear(&yaml);
    buffer_clear(&notes);
    if (!import_script("s.m", script, &yaml, &notes, &error))
        return error.text;
    buffer_printf(&yaml, "%s", buffer_text(&notes));
    return buffer_text(&yaml);
}

static const char *const ways_to_say_150[] = {
    "wn_fin = 150",
    "a = 100; b = a/2, wn_fin = a + b; a = 0;",
    "wn_fin = 1;\nwn_fin = wn_fin * 150; % wn_fin = 2;",
    "wn_fin = 100 + ... wn_fin = 3\n   50;",
    "wn_fin = 150;\n%{\nwn_fin = 1;\n  %{\n  %}\nwn_fin = 2;\n%}\n",
    "%{ is only a line comment\nwn_fin = 150;",
    "disp('100%; it''s'); wn_fin = 150; disp(\"a; wn_fin = 1\");",
    "b = a'; wn_fin = 150; c = [a' a'; 'wn_fin = 1;'];",
    "wn_fin = 150;\ntable = [1 2; % one\n 3 4];\nplot(x, wn_fin=2);\nwn_fin == 3;\nwn_fin >= 4",
    "disp :(\n!echo [\nwn_fin = 150;",
    "fin.wn = 150; fin.name = 'a'; wn_fin = fin.wn; other.wn_fin = 1;",
    "fin = struct(); fin.wn = 150; wn_fin = fin.wn;",
    "if a\n for k = 1:3, x(end) = k; end\nelse if b, y = 1; end\nend\nwn_fin = 150;",
    "if a, wn_fin = 1; end\nwn_fin = 150;",
    "if ~ready, return; end\nwn_fin = 150;",
    "wn_fin = 150;\nreturn\nwn_fin = 1;",
    "wn_fin = 150;\nfunction f()\n if a, end\n wn_fin = 1;\nend\n",
    "1;\nfunction f()\n wn_fin = 1;\nendfunction\nwn_fin = 150;",
    "function f(a)\narguments\na = 1\nend\nwn_fin = 150;\nend\nfunction g\nwn_fin = 1;\nend",
    "pi = 3; clear all; w = 150 + 0*pi; wn_fin = w + (pi - 3.141592653589793); clear w",
    "eval('x = pi'); wn_fin = 150*pi/pi;",
    "add_block('lib/a', [m '/b,c'], 'Position', [1, 2], 'wn_fin', '3*50');",
    "wn_fin = 1; w = 1; set_param(b, \"wn_fin\", \"w\"); w = 150;",
    "w = 150; h = add_block(a, b, 'wn_fin', num2str((w), '%g')); w = 1;",
    "add_block(a, b, 'wn_fin', '1'); set_param(b, 'wn_fin', '150');",
    "wn_fin = 150; set_param(gain, 'Gain', 'wn_fin', 'Tag', '2');",
};

START_TEST(works_out_the_value)
{
    const char *result = import(ways_to_say_150[_i]);
    ck_assert_msg(strstr(result, "naturalFrequency: 150 "), "got: %s", result);
}

static const char *const messages[][2] = {
    {"\nwn_fin = tune(3);", "s.m:2: wn_fin cannot be worked out: tune is not a known function"},
    {"a = rand;\nb = a;\nc = b;\nwn_fin = c;",
     "s.m:4: wn_fin cannot be worked out: it depends on a, line 1: rand is not"},
    {"x = [1\n2];\n%{\n%}\ny = 1 ...\n+ 2;\nz_fin = [1 2];", "s.m:7: z_fin cannot"},
    {"wn_fin = 1;\nif fast\n wn_fin = 2;\nend", "s.m:3: wn_fin cannot be worked out: it is set "
                                                "inside the condition or loop of line 2"},
    {"wn_fin = 1; if (fast) wn_fin = 2; end", "inside the condition"},
    {"wn_fin = 1; if a, else wn_fin = 2; end", "inside the condition"},
    {"wn_fin = 1; for wn_fin = 1:3, end", "inside the condition"},
    {"wn_fin = 1;\nif a, return, end\nwn_fin = 2;", "after the return on line 2"},
    {"wn_fin = 1;\nwn_fin(2) = 3;", "s.m:2: wn_fin cannot"},
    {"wn_fin = 1;\n[a, wn_fin] = deal(1, 2);", "s.m:2: wn_fin cannot"},
    {"wn_fin = 1;\nwn_fin *= 2;", "s.m:2: wn_fin cannot"},
    {"wn_fin = 1;\nwn_fin++;", "s.m:2: wn_fin cannot"},
    {"wn_fin = 1;\na = wn_fin = 2;", "s.m:2: wn_fin cannot"},
    {"wn_fin = 1;\neval('wn_fin = 2');", "s.m:2: wn_fin cannot"},
    {"wn_fin = 1;\nload gains.mat wn_fin", "s.m:2: wn_fin cannot"},
    {"p.w = 1;\np = tuned();\nwn_fin = p.w;", "it depends on p, line 2"},
    {"p.w = 1;\np(1).w = 2;\nwn_fin = p.w;", "it depends on p, line 2"},
    {"fin_max = 1,5;", "s.m:1: fin_max cannot be worked out: expected an operator at \",5\"; the "
                       "decimal mark is a point"},
    {"wn_fin = 1;\nfin_maxrate = -2;", "s.m:2: fin_maxrate: "},
    {"fin_min = 1;", "s.m:1: fin_min (1) must be below fin_max"},
    {"set_param(a, 'z_fin', '1');\nset_param(b, 'z_fin', '2');", "s.m:2: z_fin cannot"},
    {"if a, set_param(b, 'z_fin', '1'); end", "inside the condition"},
    {"set_param(b, 'z_fin', 'zeta');", "zeta is not a known name"},
    {"wn_fin = 1;\nx = [1 2\nwn_fin = 2;", "s.m:2: a bracket or block comment opens here"},
    {"wn_fin = 1;\n%{\n", "s.m:2: a bracket or block comment opens here"},
    {"wn_fin = 1; clear", "sets none of the actuator's parameters: wn_fin, z_fin"},
    {"wn_fin = 1;\nload tuned.mat", "s.m:2: this is not executed"},
    {"wn_fin = 1;", "z_fin is not set, so dampingRatio keeps its default"},
};

START_TEST(says_what_it_cannot_follow)
{
    const char *result = import(messages[_i][0]);
    ck_assert_msg(strstr(result, messages[_i][1]), "got: %s", result);
}

START_TEST(any_mix_of_tokens_gives_yaml_or_a_placed_error)
{
    static const char *const tokens[] = {
        "wn_fin",   "=",         "1",      ";",     "\n",         " ",          "(",
        ")",        "[",         "]",      "'",     "\"",         "%",          "%{",
        "%}",       "...",       ",",      ".",     "a",          "if ",        "end",
        "else ",    "function ", "clear ", "load ", "set_param(", "add_block(", "'wn_fin'",
        "num2str(", "wn_fin=1;", "+",
    };
    struct random random = random_seeded(1);
    struct buffer script = {0};
    for (int round = 0; round < 20000; round++) {
        buffer_clear(&script);
        for (int count = random_below(&random, 16); count > 0; count--)
            buffer_printf(&script, "%s", tokens[random_below(&random, COUNT_OF(tokens))]);
        const char *result = import(buffer_text(&script));
        if (strncmp(result, "s.m:", 4) != 0 && !strstr(result, "naturalFrequency: "))
            ck_abort_msg("%s gave %s", buffer_text(&script), result);
    }
    buffer_free(&script);
}

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, works_out_the_value, 0, COUNT_OF(ways_to_say_150));
    tcase_add_loop_test(tests, says_what_it_cannot_follow, 0, COUNT_OF(messages));
    tcase_add_test(tests, any_mix_of_tokens_gives_yaml_or_a_placed_error);
}
