#include "admitctl/matlab/words.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "base/memory.h"

struct script_name script_read_name(const char *text)
{
    size_t length = expression_name_length(text);
    struct script_name name = {.end = skip_blanks(text + length)};
    memcpy(name.text, text, length < EXPRESSION_MAX_NAME ? length : EXPRESSION_MAX_NAME);
    return name;
}

bool script_starts_with(const char *text, const char *words)
{
    for (size_t size; *words; words = skip_blanks(words + size)) {
        size = strcspn(words, " ");
        if (*text == *words && !strncmp(text, words, size) && !isalnum((unsigned char)text[size]) &&
            text[size] != '_' && !(text[size] == '.' && isalpha((unsigned char)text[size + 1])))
            return true;
    }
    return false;
}

bool script_ends_value(char c)
{
    return isalnum((unsigned char)c) || (c && strchr("_.)]}'\"", c));
}

const char *script_item_end(const char *item, const char *stops)
{
    const char *at = item;
    char quote = 0;
    for (long depth = 0; *at && (quote || depth || !strchr(stops, *at)); at++) {
        if (*at == quote && at[1] == quote)
            at++;
        else if (*at == quote)
            quote = 0;
        else if (!quote && strchr("'\"", *at) && (at == item || !script_ends_value(at[-1])))
            quote = *at;
        else if (!quote)
            depth += !!strchr("([{", *at) - !!strchr(")]}", *at);
    }
    return at;
}

char *script_copy_trimmed(const char *start, const char *end)
{
    start = skip_blanks(start);
    while (end > start && strchr(SCRIPT_BLANKS, end[-1]))
        end--;
    struct buffer copy = {0};
    buffer_append(&copy, start, end > start ? end - start : 0);
    return copy.data;
}

static void add_argument(struct script_call *call, char *argument)
{
    call->arguments = grow_for_one(call->arguments, call->count, sizeof *call->arguments);
    call->arguments[call->count++] = argument;
}

static void add_word(struct script_call *call, const char *word, const char *end)
{
    struct buffer text = {0};
    buffer_printf(&text, *word == '\'' ? "%.*s" : "'%.*s'", (int)(end - word), word);
    add_argument(call, text.data);
}

struct script_call script_call_read(const char *rest)
{
    struct script_call call = {.is_whole = true};
    if (*rest != '(') {
        for (const char *end; *rest; rest = skip_blanks(end))
            add_word(&call, rest, end = script_item_end(rest, SCRIPT_BLANKS));
        return call;
    }
    for (bool more = *skip_blanks(rest + 1) != ')'; more; more = *rest == ',') {
        const char *start = skip_blanks(rest + 1);
        struct script_name name = script_read_name(start);
        if (*name.text && name.end[0] == '=' && name.end[1] != '=') {
            add_word(&call, start, start + strlen(name.text));
            start = skip_blanks(name.end + 1);
        }
        rest = script_item_end(start, ",)");
        const char *brace = script_read_name(start).end;
        if (!*rest || (brace > start && *brace == '{' && memchr(brace, ':', rest - brace)))
            call.is_whole = false;
        add_argument(&call, script_copy_trimmed(start, rest));
    }
    return call;
}

void script_call_free(struct script_call *call)
{
    for (int i = 0; i < call->count; i++)
        free(call->arguments[i]);
    free(call->arguments);
}
