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
    struct script_workspace workspace = {0};
    bool done = import_script("s.m", script, &workspace, &yaml, &notes, &error);
    workspace_free(&workspace);
    if (!done)
        return error.text;
    buffer_printf(&yaml, "%s", buffer_text(&notes));
    return buffer_text(&yaml);
}

static const char *const ways_to_say_150[] = {
    "wn_fin = 150",
    "wn_fin = 1; wn_fin\u00a0=\u202f150\u00a0;",
    "wn_fin = 1;\n\u3000\fwn_fin\v= 150;",
    "wn_fin = 150;\n\u00a0%{\u00a0\nwn_fin = 1;\n%}\u00a0\n",
    "wn_fin = 150; cd Z\u00fcrich\ndisp('\u00b0'); % \u00b0",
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
    ("load a.mat; setup; wn_fin = 150*pi/pi; z_fin = 1; fin_max = 1; fin_min = 0; "
     "fin_maxrate = Inf; fin_act_0 = 0; fin_act_vel = 0;"),
    "load a.mat\nclear\nwn_fin = 150;",
    "wn_fin = 150; load a.mat b c; load('a.mat', 'd'); s = load('a.mat');",
    "wn_fin = 150; tmp = 1; clear tmp*; clearvars -except wn_fin",
    "wn_fin = 150; clc; figure; hold on; tic; wn_fin\np.a = 1; p\nformat long; disp run",
    "wn_fin = 150; source = 'a'; run = [1 2]; run(1); disp(source); f(run = 2);",
    "wn_fin = 150; report; report()\nfunction report\nload a.mat\nsetup\nend",
    "global wn_fin\nwn_fin = 150;",
    "wn_fin = 1; until = 2; wn_fin = 75*until;",
    "do = 75; endif = 2; arguments = 0; wn_fin = do*endif;",
    "k = 0; do k++; until (k > 2)\nwn_fin = 150;",
    "wn_fin = 1; a = b '; wn_fin = 150; c = b ';",
    "wn_fin = 150; f = @() '; wn_fin = 1; '; disp 'a; wn_fin = 1'",
    "wn_fin = 1; for k = 1:3 if a x = 1 end end\nwn_fin = 150;",
    "try, f(1); catch problem, disp(1); end\nwn_fin = 150;",
    "wn_fin = 1; set_param(b, wn_fin='150');",
    "wn_fin = 1; set_param m/a wn_fin 150",
    "wn_fin = 1; set_param 'm/a b' wn_fin '100 + 50' Tag x",
    "wn_fin = 1; name = 'wn_fin'; text = '150'; set_param(b, name, text); text = '1';",
    "set_param(b, 'wn_fin', num2str(150.4, '%.0f'));",
    "set_param(b, 'wn_fin', num2str(154, 2));",
    "set_param(b, 'wn_fin', num2str(150.00004));",
    "set_param(b, 'wn_fin', ['2*' sprintf('%d', 75)]);",
    "set_param(b, 'wn_fin', string(150));",
    "m = 'm'; add_block(a, [m '/x'], 'wn_fin', '1'); set_param('m/x', 'wn_fin', '150');",
    "h = add_block(a, gcs, 'wn_fin', '1'); set_param(h, 'wn_fin', '150');",
    "add_block('aerolibactuator/Nonlinear Second-Order Actuator', 'm/a', 'z_fin', '1');",
    ("add_block('aerolibactuator/Linear Second-Order Actuator', 'm/l'); add_block(a, 'm/n');\n"
     "set_param('m/n', 'wn_fin', '150'); set_param('m/l', 'wn_fin', '1');"),
    "wn_fin = 150; for k = 1:2, add_block(from{k}, to{k}, 'Gain', gains{k}); end",
    "add_block('lib/a', [m '/b,c'], 'Position', [1, 2], 'wn_fin', '3*50');",
    "wn_fin = 1; w = 1; set_param(b, \"wn_fin\", \"w\"); w = 150;",
    "w = 150; h = add_block(a, b, 'wn_fin', num2str((w), '%g')); w = 1;",
    "add_block(a, b, 'wn_fin', '1'); set_param(b, 'wn_fin', '150');",
    "add_block(sprintf('aerolibactuator/Nonlinear\\nSecond-Order Actuator'), b, 'z_fin', '1');",
    "add_block([library '/Nonlinear Second-Order Actuator'], b, 'wn_fin', '150');",
    "wn_fin = 150; feval(f, 1); p.source = [1 2]; p.source(1); set(h, 'YData', wn_fin);",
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
    {"s.w = 1;\ns . w = 3;\nwn_fin = s.w;", "it depends on s, line 2"},
    {"s.w = 1;\ns. w = 3;\nwn_fin = s.w;", "it depends on s, line 2"},
    {"s.w = 1;\ns .w = 3;\nwn_fin = s.w;", "it depends on s, line 2"},
    {"s.w = 1;\ns. ...\n w = 3;\nwn_fin = s.w;", "it depends on s, line 2"},
    {"s.w = 1;\ns . ('w') = 3;\nwn_fin = s.w;", "it depends on s, line 2"},
    {"s.w = 1;\ns(1) .\u00a0w++;\nwn_fin = s.w;", "it depends on s, line 2"},
    {"s.a.w = 1;\ns.a . w = 3;\nwn_fin = s.a.w;", "it depends on s.a, line 2"},
    {"wn_fin = 1;\n\u00a0if\u00a0a\nwn_fin = 2;\nend", "inside the condition or loop of line 2"},
    {"fin_max = 1,5;", "s.m:1: fin_max cannot be worked out: expected an operator at \",5\"; the "
                       "decimal mark is a point"},
    {"wn_fin = 1;\nfin_maxrate = -2;", "s.m:2: fin_maxrate: "},
    {"fin_min = 1;", "s.m:1: fin_min (1) must be below fin_max"},
    {"set_param(a, 'z_fin', '1');\nset_param(b, 'z_fin', '2');", "s.m:2: z_fin cannot"},
    {"if a, set_param(b, 'z_fin', '1'); end", "inside the condition"},
    {"set_param(b, 'z_fin', 'zeta');", "zeta is not a known name"},
    {"wn_fin = 1;\nx = [1 2\nwn_fin = 2;", "s.m:2: a bracket or block comment opens here"},
    {"wn_fin = 1;\n%{\n", "s.m:2: a bracket or block comment opens here"},
    {"wn_fin = 1; clear all", "sets none of the actuator's parameters: wn_fin, z_fin"},
    {"z_fin = 1;\nload tuned.mat", "s.m:2: wn_fin cannot be worked out: only this statement"},
    {"wn_fin = '150';", "s.m:1: wn_fin cannot be worked out: it is text"},
    {"wn_fin = 2*k;", "k is not a known name; give it with --set k=VALUE"},
    {"w = 1;\nload tuned.mat\nwn_fin = w;", "it depends on w, line 2"},
    {"w = 1;\nclear('w');\nwn_fin = w;", "w is not a known name"},
    {"p.w = 1; clear p; wn_fin = p.w;", "p.w is not a known name"},
    {"wn_fin = 1; z_fin = 1; clear wn*", "wn_fin is not set"},
    {"function f(wn_fin)\nz_fin = 1;", "s.m:1: wn_fin cannot be worked out: it is an argument"},
    {"wn_fin = deg2rad(1);\nfunction y = deg2rad(x)\ny = x;\nend", "deg2rad, line 2: it is a func"},
    {"wn_fin = 1;\nadd_block('aerolibactuator/Linear Second-Order Actuator', 'm/a', 'z_fin', '1')",
     "s.m:2: this adds a Linear Second-Order Actuator"},
    {"s = ['aerolibactuator/Second Order' ' Linear Actuator'];\nadd_block(s, p);\n"
     "set_param(gcb, 'wn_fin', '1')",
     "s.m:2: this adds a Linear"},
    {"s = pick(1);\nadd_block(s, p, 'wn_fin', '1')", "s.m:2: the kind of block"},
    {"add_block(strcat('aerolibactuator/', k), p, 'wn_fin', '1')", "s.m:1: the kind of block"},
    {"wn_fin = 1;", "z_fin is not set, so dampingRatio keeps its default"},
};

START_TEST(says_what_it_cannot_follow)
{
    const char *result = import(messages[_i][0]);
    ck_assert_msg(strstr(result, messages[_i][1]), "got: %s", result);
}

/* Each follows a line that sets wn_fin, and may change it on its own first line. */
static const char *const ways_to_lose_track[] = {
    "load tuned.mat",
    "load(file)",
    "load tuned.mat wn*",
    "load -mat tuned",
    "if a load tuned.mat, end",
    "feval('load', file)",
    "run('more.m')",
    "run more",
    "more_values",
    "more_values();",
    "if (a) more_values; end",
    "eval(code)",
    "x = evalc(code);",
    "cellfun(@eval, lines)",
    "cellfun('eval', lines)",
    "assignin('base', name, 2)",
    "space.assignin('wn_fin', 2)",
    "space = get_param(m, 'ModelWorkspace'); space.assignin('wn_fin', 2)",
    "in = Simulink.SimulationInput(m); in = in.setVariable('wn_fin', 2);",
    "Simulink.data.assigninGlobal(m, 'wn_fin', 2)",
    "feval(name)",
    "more_values ( )",
    "evalin('base', code)",
    "f = @() evalin('base', code);\nwn_fin = 1; f(1)",
    "if a, clear wn_fin, end",
    "clear -regexp ^wn",
    "clear(names{:})",
    "clearvars -except z_fin",
    "global wn_fin",
    "syms wn_fin",
    "for (wn_fin = 1:3), end",
    "x = (wn_fin = 2);",
    "++wn_fin;",
    "x = wn_fin-- * 2;",
    "wn_fin .^= 2;",
    "wn_fin **= 2;",
    "wn_fin |= 2;",
    "wn_fin + = 2;",
    "wn_fin := 2;",
    "(wn_fin) = 2;",
    "wn_fin \uff1d 2;",
    "wn_fin\u200b = 2;",
    "wn\u00ad_fin = 2;",
    "wn_f\u0456n = 2;",
    "x = 1\uff1bwn_fin\uff1d2",
    "wn_fin\001= 2;",
    "load\u00a0tuned.mat",
    "wn_fin{1} = 2;",
    "[wn_fin, ~] = size(x);",
    "try, f(1); catch wn_fin, end",
    "for k = 1:3 if a, x = 1; end, wn_fin = 2; end",
    "if a, until = 1; wn_fin = 2; end",
    "if a return; end, wn_fin = 2;",
    "error('stop'); wn_fin = 2;",
    "end\nwn_fin = 2;",
    "disp(\"a\\\"\"); wn_fin = 2;",
    "function tune, assignin('base', 'wn_fin', 2); end\nwn_fin = 1; tune",
    "function tune, global wn_fin; wn_fin = 2; end\nglobal wn_fin; wn_fin = 1; tune",
    "function tune(b), set_param(b, 'wn_fin', '2'); end",
    "set_param(b, pairs{:})",
    "set_param(b, 'Tag', rest{2:end})",
    "set_param(b, names{k}, '2')",
    "set_param(b, 'MaskValues', values)",
    "set_param(m, 'InitFcn', 'wn_fin = 2')",
    "set_param(b,\n'wn_fin', '2')",
    "set_param(b, 'wn_fin', num2str(2, format))",
    "set_param(b, 'wn_fin', num2str(2, '%g0'))",
    "set_param(b, 'wn_fin', num2str(2) + 1)",
    "set_param(b, 'wn_fin', string(pi))",
    "num2str = [1 2]; set_param(b, 'wn_fin', num2str(2))",
    "set_param(b, 'wn_fin', '2'); eval(code)",
    "feval('set_param', b, 'wn_fin', '2')",
    "tune = @set_param;",
    "tune = @(b) set_param(b, 'wn_fin', '2');",
    "set(handle, 'wn_fin', '2')",
    "set(handle, wn_fin='2')",
    "name = 'wn_fin'; set(handle, name, '2')",
    "block.wn_fin = '2';",
    "block.wn_fin = string(2);",
    "two = '2'; block.wn_fin = two;",
    "in = in.setBlockParameter(b, 'wn_fin', '2');",
    "b = 'm/a'; set_param(b, 'wn_fin', '2'); b = 'm/b'; set_param(b, 'wn_fin', '3')",
    "b = f(1); set_param(b, 'wn_fin', '2'); b = f(2); set_param(b, 'wn_fin', '3')",
    "w = 2; set_param(a, 'wn_fin', num2str(w)); w = 3; set_param(b, 'wn_fin', num2str(w))",
    "set_param(a, 'wn_fin', '2'); set_param(b, 'z_fin', '1')",
    "set_param(gcb, 'wn_fin', '2'); add_block(a, q); set_param(gcb, 'wn_fin', '3')",
};

START_TEST(refuses_what_may_change_a_value_and_names_its_line)
{
    struct buffer script = {0};
    buffer_printf(&script, "wn_fin = 1;\n%s", ways_to_lose_track[_i]);
    const char *result = import(script.data), *wanted = "s.m:2: wn_fin cannot be worked out";
    ck_assert_msg(!strncmp(result, wanted, strlen(wanted)), "%s gave: %s", script.data, result);
    buffer_free(&script);
}

START_TEST(a_nested_function_shares_the_variables)
{
    const char *result = import("function f\nwn_fin = 1; g;\nfunction g\nwn_fin = 2;\nend\nend");
    ck_assert_msg(strstr(result, "s.m:5: wn_fin cannot"), "got: %s", result);
}

START_TEST(any_mix_of_tokens_gives_yaml_or_a_placed_error)
{
    static const char *const tokens[] = {
        "wn_fin",   "=",         "1",      ";",     "\n",         " ",          "(",
        ")",        "[",         "]",      "'",     "\"",         "%",          "%{",
        "%}",       "...",       ",",      ".",     "a",          "if ",        "end",
        "else ",    "function ", "clear ", "load ", "set_param(", "add_block(", "'wn_fin'",
        "num2str(", "wn_fin=1;", "+",      "@",     "{",          ":",          "}",
        "*",        "feval(",    "until ", "do ",   "catch ",     "sprintf(",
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
    tcase_add_loop_test(tests, refuses_what_may_change_a_value_and_names_its_line, 0,
                        COUNT_OF(ways_to_lose_track));
    tcase_add_test(tests, a_nested_function_shares_the_variables);
    tcase_add_test(tests, any_mix_of_tokens_gives_yaml_or_a_placed_error);
}
