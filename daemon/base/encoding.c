#include "base/encoding.h"

#include <string.h>

#define BYTE_ORDER_MARK 0xfeff
#define REPLACEMENT 0xfffd
#define DOS_END_OF_FILE 0x1a
#define ESCAPE 0x1b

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

/* Bytes 0x80 to 0x9f; the others equal their code points. */
static const uint16_t windows_1252[32] = {
    0x20ac, 0xfffd, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
    0x2039, 0x0152, 0xfffd, 0x017d, 0xfffd, 0xfffd, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
    0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0xfffd, 0x017e, 0x0178,
};

static bool choose_encoding(struct text_decoder *decoder, struct error *error)
{
    const unsigned char *start = decoder->held;
    size_t size = decoder->held_size;
    for (int i = 0; i < COUNT_OF(foreign_files); i++)
        if (size >= foreign_files[i].size &&
            !memcmp(start, foreign_files[i].start, foreign_files[i].size))
            return FAIL(error, "this file is %s; save it as plain UTF-8 text",
                        foreign_files[i].kind);

    if ((size >= 2 && start[0] == 0xff && start[1] == 0xfe) ||
        (size == 4 && start[0] && !start[1] && start[2] && !start[3]))
        decoder->encoding = ENCODING_UTF16_LITTLE;
    else if ((size >= 2 && start[0] == 0xfe && start[1] == 0xff) ||
             (size == 4 && !start[0] && start[1] && !start[2] && start[3]))
        decoder->encoding = ENCODING_UTF16_BIG;
    else
        decoder->encoding = ENCODING_BYTES;
    return true;
}

static bool is_surrogate(uint32_t code)
{
    return code >= 0xd800 && code <= 0xdfff;
}

/* Both readers return how many of the held bytes make the next character: 0 if it needs more. */
static size_t read_bytes(const struct text_decoder *decoder, bool last, uint32_t *code)
{
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = decoder->held;
    unsigned char lead = bytes[0];
    *code = lead >= 0x80 && lead < 0xa0 ? windows_1252[lead - 0x80] : lead;
    if (lead < 0xc2 || lead > 0xf4)
        return 1;

    size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    uint32_t value = lead & (0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if (i == decoder->held_size)
            return last ? 1 : 0;
        if ((bytes[i] & 0xc0) != 0x80)
            return 1;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    if (value < smallest[length] || value > 0x10ffff || is_surrogate(value))
        return 1;
    *code = value;
    return length;
}

static uint32_t utf16_unit(const struct text_decoder *decoder, int offset)
{
    int big = decoder->encoding == ENCODING_UTF16_BIG;
    return decoder->held[offset + big] | decoder->held[offset + 1 - big] << 8;
}

static size_t read_utf16(const struct text_decoder *decoder, uint32_t *code)
{
    if (decoder->held_size < 2)
        return 0;
    uint32_t high = utf16_unit(decoder, 0);
    *code = is_surrogate(high) ? REPLACEMENT : high;
    if ((high & 0xfc00) != 0xd800)
        return 2;
    if (decoder->held_size < 4)
        return 0;
    uint32_t low = utf16_unit(decoder, 2);
    if ((low & 0xfc00) != 0xdc00)
        return 2;
    *code = 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
    return 4;
}

static void append_utf8(struct buffer *utf8, uint32_t code)
{
    static const unsigned char leads[] = {[2] = 0xc0, [3] = 0xe0, [4] = 0xf0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    unsigned char bytes[4];
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        bytes[i] = 0x80 | (code & 0x3f);
    bytes[0] = leads[length] | code;
    buffer_append(utf8, bytes, length);
}

static bool put_character(struct text_decoder *decoder, uint32_t code, struct buffer *utf8,
                          struct error *error)
{
    bool ends_pair = code == '\n' && decoder->after_carriage_return;
    decoder->after_carriage_return = code == '\r';
    if (ends_pair || code == BYTE_ORDER_MARK || code == DOS_END_OF_FILE)
        return true;
    if (code == '\r' || code == '\n') {
        decoder->finished_lines++;
        code = '\n';
    } else if (code == 0) {
        return FAIL(error, "line %ld holds a NUL byte: this is a binary or damaged file, not text",
                    decoder->finished_lines + 1);
    } else if (code < ' ' && code != '\t' && code != '\f' && code != '\v' && code != ESCAPE) {
        return FAIL(error,
                    "line %ld holds the control byte 0x%02x: this is a binary or damaged file, "
                    "not text",
                    decoder->finished_lines + 1, code);
    }
    append_utf8(utf8, code);
    return true;
}

/* Decodes every complete character among the held bytes. */
static bool drain(struct text_decoder *decoder, bool last, struct buffer *utf8, struct error *error)
{
    if (decoder->encoding == ENCODING_UNDECIDED) {
        if (decoder->held_size < sizeof decoder->held && !last)
            return true;
        if (!choose_encoding(decoder, error))
            return false;
    }
    while (decoder->held_size) {
        uint32_t code;
        size_t used = decoder->encoding == ENCODING_BYTES ? read_bytes(decoder, last, &code)
                                                          : read_utf16(decoder, &code);
        if (!used)
            return !last || FAIL(error, "line %ld ends inside a UTF-16 character: it is cut short",
                                 decoder->finished_lines + 1);
        decoder->held_size -= used;
        memmove(decoder->held, decoder->held + used, decoder->held_size);
        if (!put_character(decoder, code, utf8, error))
            return false;
    }
    return true;
}

/* Nearly all input is printable ASCII, which is copied in runs. */
static size_t plain_length(const struct text_decoder *decoder, const char *bytes, size_t size)
{
    if (decoder->encoding != ENCODING_BYTES || decoder->held_size || decoder->after_carriage_return)
        return 0;
    size_t length = 0;
    while (length < size && bytes[length] >= ' ' && bytes[length] <= '~')
        length++;
    return length;
}

bool text_decode(struct text_decoder *decoder, const char *bytes, size_t size, bool last,
                 struct buffer *utf8, struct error *error)
{
    for (size_t done = 0; done < size;) {
        size_t plain = plain_length(decoder, bytes + done, size - done);
        if (plain) {
            buffer_append(utf8, bytes + done, plain);
            done += plain;
            continue;
        }
        decoder->held[decoder->held_size++] = bytes[done++];
        if (!drain(decoder, false, utf8, error))
            return false;
    }
    return !last || drain(decoder, true, utf8, error);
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
