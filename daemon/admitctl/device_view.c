#include "admitctl/device_view.h"

#include <stdbool.h>

#include "base/buffer.h"

#define VALUES_IN_A_LINE 6

struct sheet {
    line_printer *print;
    void *context;
    struct buffer line;
};

static void end_line(struct sheet *sheet, enum tone tone)
{
    if (sheet->line.size)
        sheet->print(tone, sheet->line.data, sheet->context);
    buffer_clear(&sheet->line);
}

static void add_text(struct sheet *sheet, const char *lead, const json_t *device, const char *key)
{
    const char *text = json_string_value(json_object_get(device, key));
    if (text)
        buffer_printf(&sheet->line, "%s%s", lead, text);
}

static void add_milliseconds(struct sheet *sheet, const char *label, const json_t *device,
                             const char *key)
{
    if (json_is_number(json_object_get(device, key)))
        buffer_printf(&sheet->line, ", %s %.2f ms", label, number_at(device, key) * 1e3);
}

static void lay_out_flow(struct sheet *sheet, const json_t *device)
{
    buffer_printf(&sheet->line, "  %.0f readings, %.0f lost", number_at(device, "readings"),
                  number_at(device, "lost"));
    if (json_is_number(json_object_get(device, "rate")))
        buffer_printf(&sheet->line, ", %.1f Hz", number_at(device, "rate"));
    add_milliseconds(sheet, "jitter", device, "jitter");
    add_milliseconds(sheet, "longest gap", device, "longestGap");
    end_line(sheet, TONE_PLAIN);
}

static void lay_out_values(struct sheet *sheet, json_t *values)
{
    const char *name;
    json_t *value;
    int count = 0;
    json_object_foreach(values, name, value)
    {
        if (json_is_number(value))
            buffer_printf(&sheet->line, "  %s %.*g", name, json_real_value(value) >= 1e5 ? 10 : 5,
                          json_real_value(value));
        else
            buffer_printf(&sheet->line, "  %s -", name);
        if (++count % VALUES_IN_A_LINE == 0)
            end_line(sheet, TONE_PLAIN);
    }
    end_line(sheet, TONE_PLAIN);
}

void device_lay_out(const json_t *device, line_printer *print, void *context)
{
    struct sheet sheet = {print, context, {0}};
    bool fails = json_is_string(json_object_get(device, "cause"));
    add_text(&sheet, "device ", device, "name");
    add_text(&sheet, ", ", device, "driver");
    add_text(&sheet, " at ", device, "address");
    add_text(&sheet, ": ", device, "state");
    if (json_is_true(json_object_get(device, "paces")))
        buffer_printf(&sheet.line, "; it paces the tick");
    end_line(&sheet, fails ? TONE_FAULT : TONE_PLAIN);
    add_text(&sheet, "  ", device, "cause");
    end_line(&sheet, TONE_FAULT);
    add_text(&sheet, "  ", device, "identity");
    end_line(&sheet, TONE_PLAIN);
    if (json_is_number(json_object_get(device, "age"))) {
        lay_out_flow(&sheet, device);
        lay_out_values(&sheet, json_object_get(device, "values"));
    }
    if (!fails && number_at(device, "outages")) {
        buffer_printf(&sheet.line, "  outages: %.0f", number_at(device, "outages"));
        add_text(&sheet, "; the last: ", device, "lastOutage");
        end_line(&sheet, TONE_WARNING);
    }
    buffer_free(&sheet.line);
}
