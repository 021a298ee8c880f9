/* The schema as JSON, for `admitctl ui`. Parameters go a unit at a time, to keep a reply small. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "admitd/requests.h"
#include "admitd/schema_json.h"
#include "config/paths.h"

/* The asker has another working folder. This asks no disk, which may hang. */
static json_t *state_folder(const struct tuning *tuning)
{
    const char *file = tuning->store.path;
    char *base = *file == '/' ? NULL : getcwd(NULL, 0);
    struct buffer folder = {0};
    buffer_printf(&folder, "%s%s%.*s", base ? base : "", base ? "/" : "",
                  (int)(strrchr(file, '/') - file), file);
    json_t *text = text_json(folder.data);
    buffer_free(&folder);
    free(base);
    return text;
}

bool query_schema(const struct request_call *call)
{
    json_t *schema = signals_json(call->tuning->running);
    json_object_set_new(schema, "stateFolder", state_folder(call->tuning));
    json_append_to(&call->reply->data, schema);
    return true;
}

bool query_parameters(const struct request_call *call)
{
    const struct tuning *tuning = call->tuning;
    const char *unit = call->count ? call->arguments[0] : NULL;
    if (unit && config_find_unit(tuning->running, unit, call->error) < 0)
        return false;
    json_t *list = parameters_json(tuning->running, unit), *entry;
    size_t index;
    json_array_foreach(list, index, entry)
    {
        const char *path = json_string_value(json_object_get(entry, "path"));
        int stored = stored_values_find(&tuning->stored, path);
        if (stored >= 0)
            json_object_set_new(entry, "fileValue",
                                text_json(tuning->stored.at[stored].file_value));
    }
    json_append_to(&call->reply->data, list);
    return true;
}
