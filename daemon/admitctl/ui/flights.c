#include "admitctl/ui/flights.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "admitctl/ui/samples.h"
#include "admitd/schema_json.h"

#define MAX_REPLY_MIB 128

static bool names_a_record(const char *name)
{
    return fnmatch("flight-*.rec", name, FNM_PATHNAME) == 0;
}

static DIR *open_state_folder(const struct api_call *call)
{
    struct buffer text = {0};
    if (!call_daemon(call, "schema", 0, NULL, &text))
        return NULL;
    json_t *schema = json_loads(buffer_text(&text), 0, NULL);
    const char *path = json_string_value(json_object_get(schema, "stateFolder"));
    DIR *folder = opendir(path ? path : "");
    if (!folder)
        error_set(call->error, "%s: cannot read the state folder: %m", path ? path : "");
    json_decref(schema);
    buffer_free(&text);
    return folder;
}

bool answer_flights(const struct api_call *call)
{
    DIR *folder = open_state_folder(call);
    if (!folder)
        return false;
    json_t *list = json_array();
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (names_a_record(entry->d_name) &&
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode))
            json_array_append_new(list, json_pack("{ss sf sf}", "name", entry->d_name, "bytes",
                                                  (double)status.st_size, "time",
                                                  (double)status.st_mtime));
    }
    closedir(folder);
    return call_reply_json(call, list);
}

static struct recording *open_record(const struct api_call *call, const char *name)
{
    if (!names_a_record(name)) {
        error_set(call->error, "%.200s: that is not the name of a flight record", name);
        return NULL;
    }
    DIR *folder = open_state_folder(call);
    if (!folder)
        return NULL;
    int fd = openat(dirfd(folder), name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    FILE *in = fd < 0 ? NULL : fdopen(fd, "rb");
    if (!in)
        error_set(call->error, "%.200s: cannot read it: %m", name);
    closedir(folder);
    return in ? recording_open(in, name, call->error) : NULL;
}

/* Damage after the first tick is only a note: what came before it is still worth a look. */
static bool read_record(struct recording *recording, struct samples *samples, json_t *head,
                        const struct api_call *call)
{
    struct marker marker = {0};
    enum recording_item item;
    while ((item = recording_next(recording, call->error)) < ITEM_END) {
        if (item != ITEM_TICK)
            continue;
        if (!marker.has_begun && !samples_choose(samples, recording->config, call))
            return false;
        if (samples->rows.size > (size_t)MAX_REPLY_MIB << 20)
            return FAIL(call->error, "these signals pass %d MiB; choose fewer", MAX_REPLY_MIB);
        samples_add(samples, (double)recording->clock.tick, recording->signals);
        marker_look(&marker, recording, json_object_get(head, "marks"));
    }
    if (item != ITEM_ERROR)
        error_set(call->error, "%s: it %s", recording->name,
                  marker.has_begun ? "was cut short" : "holds no tick");
    if (!marker.has_begun)
        return false;
    if (item != ITEM_END)
        json_object_set_new(head, "note", text_json(call->error->text));
    json_object_set_new(head, "period", json_real(recording->config->period));
    json_object_set_new(head, "schema", signals_json(recording->config));
    return true;
}

bool answer_flight(const struct api_call *call)
{
    const char *name;
    struct recording *recording =
        call_unpack(call, "{ss}", "name", &name) ? open_record(call, name) : NULL;
    if (!recording)
        return false;
    struct samples samples = {0};
    json_t *head = json_pack("{si s[]}", "stream", 0, "marks");
    bool ok = read_record(recording, &samples, head, call);
    recording_close(recording);
    if (ok)
        return samples_reply(&samples, head, call);
    json_decref(head);
    buffer_free(&samples.rows);
    return false;
}
