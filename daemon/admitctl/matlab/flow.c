#include "admitctl/matlab/flow.h"

#include "admitctl/matlab/words.h"

/* Octave's own words are ordinary names in MATLAB, so one that is assigned to is no keyword. */
static bool is_keyword(const struct script_statement *statement, const char *words)
{
    const char *text = statement->text.data;
    return script_starts_with(text, words) &&
           (script_starts_with(text, "if for parfor while switch try") ||
            !script_is_assignment(script_skip_selectors(statement, script_read_name(text).end)));
}

/* 1 for a statement that opens a block, -1 for one that closes it. */
static int depth_change(struct script_flow *flow, const struct script_statement *statement)
{
    bool opens_do = is_keyword(statement, "do");
    bool closes_do = flow->open_dos && is_keyword(statement, "until");
    flow->open_dos += opens_do - closes_do;
    if (opens_do ||
        is_keyword(statement, "if for parfor while switch try spmd arguments unwind_protect"))
        return 1;
    return closes_do || is_keyword(statement, SCRIPT_CLOSERS) ? -1 : 0;
}

bool script_flow_follow(struct script_flow *flow, const struct script_statement *statement)
{
    bool is_first = !flow->started, in_main = flow->is_function_file && !flow->has_left_main;
    flow->started = true;
    flow->confusion = NULL;
    if (script_starts_with(statement->text.data, "function")) {
        flow->is_function_file |= is_first;
        if (!is_first && !flow->function_depth++)
            flow->function_line = statement->line;
        return false;
    }

    int change = depth_change(flow, statement);
    if (flow->function_depth) {
        flow->function_depth += change;
        if (!flow->function_depth && in_main)
            flow->confusion = "the nested function that ends on this line shares it";
        return change >= 0;
    }
    if (change < 0 && !flow->depth) {
        flow->has_left_main = true;
        flow->confusion = in_main ? NULL : "the end on this line closes nothing";
        return false;
    }
    if (flow->has_left_main && flow->is_function_file)
        flow->confusion = "this line stands outside the file's functions";
    if (change > 0 && !flow->depth)
        flow->outer_line = statement->line;
    flow->depth += change;

    bool returns = is_keyword(statement, "return");
    flow->has_returned |= returns && !flow->depth;
    if (returns || is_keyword(statement, flow->depth ? "exit quit" : "exit quit error break"))
        flow->return_line = statement->line;
    return !flow->has_returned;
}
