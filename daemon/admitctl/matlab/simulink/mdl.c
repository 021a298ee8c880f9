#include <ctype.h>
#include <string.h>

#include "admitctl/csv/text_window.h"
#include "admitctl/matlab/simulink/formats.h"
#include "admitctl/matlab/simulink/part.h"

#define PACKAGE_MARK "__MWOPC_"
#define PART_MARK PACKAGE_MARK "PART_BEGIN__ "
#define WORD_SIZE 256

struct reader {
    struct text_window window;
    off_t at;
    long line;
    struct model_tree *tree;
    struct error *error;
};

static int peek(struct reader *reader)
{
    return reader->at > MODEL_MAX_BYTES ? TEXT_END : text_window_at(&reader->window, reader->at);
}

static int take(struct reader *reader)
{
    int c = peek(reader);
    reader->at += c != TEXT_END;
    reader->window.released = reader->at;
    reader->line += c == '\n';
    return c;
}

static bool is_next(struct reader *reader, const char *text)
{
    for (off_t at = reader->at; *text; text++)
        if (text_window_at(&reader->window, at++) != *text)
            return false;
    return peek(reader) != TEXT_END;
}

static void skip_line(struct reader *reader)
{
    for (int c = 0; c != '\n' && c != TEXT_END;)
        c = take(reader);
}

/* With comments. Gives the next character. */
static int skip_space(struct reader *reader)
{
    for (int c; isspace(c = peek(reader)) || c == '#';)
        c == '#' ? skip_line(reader) : (void)take(reader);
    return peek(reader);
}

static bool is_in_word(int c)
{
    return c != TEXT_END && !isspace(c) && c != '{' && c != '}' && c != '"';
}

/* The end of a longer one is lost. */
static void read_word(struct reader *reader, char word[WORD_SIZE])
{
    size_t size = 0;
    for (; is_in_word(peek(reader)); size += size < WORD_SIZE - 1)
        word[size] = (char)take(reader);
    word[size] = '\0';
}

static void keep(struct reader *reader, int c)
{
    model_append(reader->tree, &(char){(char)c}, 1);
}

static bool read_string(struct reader *reader)
{
    take(reader);
    for (bool escaped = false; peek(reader) != '\n' && peek(reader) != TEXT_END;) {
        int c = take(reader);
        if (c == '"' && !escaped)
            return true;
        if (escaped)
            keep(reader, c == 'n' || c == 'r' ? '\n' : c == 't' ? '\t' : c);
        else if (c != '\\')
            keep(reader, c);
        escaped = !escaped && c == '\\';
    }
    return FAIL(reader->error, "a string is not closed");
}

/* Adjacent quoted pieces, a [matrix] or a word. */
static bool read_value(struct reader *reader)
{
    if (peek(reader) == '"') {
        while (skip_space(reader) == '"')
            if (!read_string(reader))
                return false;
    } else if (peek(reader) == '[') {
        for (int c = 0; c != ']' && peek(reader) != TEXT_END;)
            if (peek(reader) != '"')
                keep(reader, c = take(reader));
            else if (!read_string(reader))
                return false;
    } else {
        while (is_in_word(peek(reader)))
            keep(reader, take(reader));
    }
    return true;
}

/* The file's first section. Stateflow charts and stored data follow it. */
static bool read_model_section(struct reader *reader)
{
    struct model_tree *tree = reader->tree;
    char key[WORD_SIZE];
    do {
        int c = skip_space(reader);
        long line = reader->line;
        if (c == '}' && tree->depth) {
            take(reader);
            model_close(tree);
            continue;
        }
        if (c == TEXT_END && tree->depth)
            return FAIL(reader->error, "the file is cut short: a } is missing");
        read_word(reader, key);
        bool is_section = skip_space(reader) == '{';
        if (!tree->depth && !is_section)
            return FAIL(reader->error, "it is no Simulink model, which starts with \"Model {\"");
        if (!isalpha(c) && c != '$' && c != '_')
            return FAIL(reader->error, "expected a parameter's name");
        if (!model_open(tree, key + (c == '$'), reader->error))
            return false;
        if (is_section) {
            take(reader);
            continue;
        }
        if ((reader->line == line || peek(reader) == '"') && !read_value(reader))
            return false;
        model_close(tree);
    } while (tree->depth);
    return true;
}

/* Up to the next line that starts with the package's mark. */
static bool read_part(struct reader *reader, struct model_part *part)
{
    char bytes[65536];
    size_t size;
    int c = '\n';
    skip_space(reader);
    do {
        for (size = 0; size < sizeof bytes && peek(reader) != TEXT_END &&
                       !(c == '\n' && is_next(reader, PACKAGE_MARK));)
            bytes[size++] = (char)(c = take(reader));
        if (!model_part_feed(part, bytes, size, reader->error))
            return false;
    } while (size);
    return true;
}

static bool read_package(struct reader *reader)
{
    bool ok = true;
    while (ok && skip_space(reader) != TEXT_END) {
        char path[WORD_SIZE] = "";
        if (is_next(reader, PART_MARK)) {
            reader->at += strlen(PART_MARK);
            read_word(reader, path);
        }
        skip_line(reader);
        struct model_part part;
        if (model_part_begin(&part, reader->tree, path, "UTF-8")) {
            ok = read_part(reader, &part);
            model_part_end(&part);
        }
    }
    return ok;
}

bool mdl_read(const char *path, struct model_tree *tree, struct error *error)
{
    struct reader reader = {.line = 1, .tree = tree, .error = error};
    if (!text_window_open(&reader.window, path, error))
        return false;
    bool ok = reader.window.file_size <= MODEL_MAX_BYTES;
    skip_space(&reader);
    if (ok && !is_next(&reader, PACKAGE_MARK) && !(ok = read_model_section(&reader)))
        error_prefix(error, "%s:%ld: ", path, reader.line);
    if (ok && !(ok = (tree->has_system || read_package(&reader)) && model_link(tree, error)))
        error_prefix(error, "%s: ", path);

    if (reader.window.file_size > MODEL_MAX_BYTES || reader.at > MODEL_MAX_BYTES)
        ok = FAIL(error, "%s: larger than the limit of %ld MiB", path, MODEL_MAX_BYTES >> 20);
    else if (!ok && reader.window.failed)
        *error = reader.window.failure;
    text_window_close(&reader.window);
    return ok;
}
