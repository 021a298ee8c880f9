#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define REPLACEMENT "\xef\xbf\xbd"
#define DOS_END_OF_FILE 0x1a
/* So much is converted at a time. No byte grows to more than three. */
#define STRETCH 1024

/* What users hand over in place of text, by its first bytes. */
static const struct {
    const char *start;
    size_t size;
    const char *kind;
} foreign_files[] = {
    {"PK\3\4", 4, "a workbook or another zip archive"},
    {"\xd0\xcf\x11\xe0", 4, "an Excel or Word document"},
    {"\x1f\x8b", 2, "compressed with gzip"},
    {"\xff\xfe\0\0", 4, "UTF-32"},
    {"\0\0\xfe\xff", 4, "UTF-32"},
};

static bool choose_encoding(struct text_decoder *decoder, const char *start, size_t size,
                            struct error *error)
{
    for (int i = 0; i < COUNT_OF(foreign_files); i++)
        if (size >= foreign_files[i].size &&
            !memcmp(start, foreign_files[i].start, foreign_files[i].size))
            return FAIL(error, "this file is %s; save it as plain UTF-8 text",
                        foreign_files[i].kind);
    bool little = (size >= 2 && !memcmp(start, "\xff\xfe", 2)) ||
                  (size >= 4 && start[0] && !start[1] && start[2] && !start[3]);
    bool big = (size >= 2 && !memcmp(start, "\xfe\xff", 2)) ||
               (size >= 4 && !start[0] && start[1] && !start[2] && start[3]);
    decoder->utf16 = little ? "UTF-16LE" : big ? "UTF-16BE" : NULL;
    decoder->started = true;
    return true;
}

/* Moves both pointers past what could be converted. Returns 0, or why it stopped. */
static int convert(const char *encoding, char **in, size_t size, char **out)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return ENOTSUP;
    size_t room = 3 * size;
    int cause = iconv(converter, in, &size, out, &room) == (size_t)-1 ? errno : 0;
    iconv_close(converter);
    return cause;
}

/* glibc's UTF-8 goes on past U+10FFFF, where such bytes are Windows-1252 to us. */
static char *end_of_unicode(char *at, const char *end)
{
    while (at < end && ((unsigned char)*at < 0xf4 ||
                        (*at == '\xf4' && (at + 1 == end || (unsigned char)at[1] < 0x90))))
        at++;
    return at;
}

/* Appends UTF-8 with LF line ends and no marks, up to the first byte that no text holds. */
static bool append_tidied(struct text_decoder *decoder, char *text, const char *end,
                          struct buffer *utf8, struct error *error)
{
    char *kept = text, *at = text;
    for (; at < end && ((unsigned char)*at >= ' ' || (*at && strchr("\t\n\v\f\r\32\33", *at)));
         at++) {
        bool ends_pair = *at == '\n' && decoder->after_carriage_return;
        decoder->after_carriage_return = *at == '\r';
        if (*at == BYTE_ORDER_MARK[0] && !memcmp(at, BYTE_ORDER_MARK, 3)) {
            at += 2;
        } else if (!ends_pair && *at != DOS_END_OF_FILE) {
            decoder->finished_lines += *at == '\r' || *at == '\n';
            *kept++ = *at == '\r' ? '\n' : *at;
        }
    }
    buffer_append(utf8, text, kept - text);
    if (at == end)
        return true;
    error_set(error, ": this is a binary or damaged file, not text");
    error_prefix(error,
                 *at ? "line %ld holds the control byte 0x%02x" : "line %ld holds a NUL byte",
                 decoder->finished_lines + 1, *at);
    return false;
}

static bool decode_stretch(struct text_decoder *decoder, const char *bytes, size_t size, bool last,
                           struct buffer *utf8, struct error *error)
{
    char raw[sizeof decoder->held + STRETCH], text[3 * sizeof raw] = "", *in = raw, *out = text;
    char *end = mempcpy(mempcpy(raw, decoder->held, decoder->held_size), bytes, size);
    if (!decoder->started && (last || end - raw >= 4) &&
        !choose_encoding(decoder, raw, end - raw, error))
        return false;

    /* Most text is ASCII, which needs no converting. */
    while (decoder->started && !decoder->utf16 && in < end && !(*in & 0x80))
        in++;
    out = mempcpy(out, raw, in - raw);
    int cause = 0;
    for (char *stop = in; decoder->started && in < end && cause != ENOTSUP;) {
        stop = decoder->utf16 ? end : end_of_unicode(stop > in ? stop : in, end);
        cause = convert(decoder->utf16 ? decoder->utf16 : "UTF-8", &in, stop - in, &out);
        bool cut = cause == EINVAL && stop == end && (decoder->utf16 || !last);
        if (in == end || cut || cause == ENOTSUP)
            break;
        if (decoder->utf16 || (cause = convert("CP1252", &in, 1, &out)) == EILSEQ) {
            out = mempcpy(out, REPLACEMENT, 3);
            in += decoder->utf16 ? 2 : 1;
        }
    }
    if (!append_tidied(decoder, text, out, utf8, error))
        return false;
    if (cause == ENOTSUP)
        return FAIL(error, "line %ld is not UTF-8, and this system's iconv cannot convert it",
                    decoder->finished_lines + 1);
    decoder->held_size = end - in;
    memcpy(decoder->held, in, decoder->held_size);
    return !last || in == end ||
           FAIL(error, "line %ld ends inside a UTF-16 character: it is cut short",
                decoder->finished_lines + 1);
}

bool text_decode(struct text_decoder *decoder, const char *bytes, size_t size, bool last,
                 struct buffer *utf8, struct error *error)
{
    for (; size > STRETCH; bytes += STRETCH, size -= STRETCH)
        if (!decode_stretch(decoder, bytes, STRETCH, false, utf8, error))
            return false;
    return decode_stretch(decoder, size ? bytes : "", size, last, utf8, error);
}

bool text_to_utf8(const char *bytes, size_t size, struct buffer *utf8, struct error *error)
{
    struct text_decoder decoder = {0};
    return text_decode(&decoder, bytes, size, true, utf8, error);
}

int text_excerpt_length(const char *utf8, int limit)
{
    int length = 0;
    while (length < limit && utf8[length] && utf8[length] != '\n')
        length++;
    while (length > 0 && (utf8[length] & 0xc0) == 0x80)
        length--;
    return length;
}
