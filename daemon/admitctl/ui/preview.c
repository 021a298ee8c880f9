#include "admitctl/ui/preview.h"

#include <pthread.h>
#include <stdlib.h>

#include "admitctl/ui/checker.h"
#include "admitctl/ui/history.h"
#include "admitctl/ui/prediction.h"
#include "admitd/schema_json.h"
#include "base/memory.h"
#include "config/dump.h"
#include "config/load.h"
#include "config/paths.h"

struct preview {
    struct check_options check;
    struct push push; /* its signals are NULL if none was asked for */
};

static bool read_request(const struct api_call *call, struct preview *preview)
{
    struct push *push = &preview->push;
    struct check_options *check = &preview->check;
    return call_unpack(call, "{ss s?{ss ss} s?{ss sF sF s?i so}}", "unit", &check->unit, "contact",
                       "stiffness", &check->contact_stiffness, "delay", &check->delay, "push",
                       "hand", &push->hand, "size", &push->size, "seconds", &push->seconds,
                       "preset", &push->preset, "signals", &push->signals);
}

static struct config *load_changed(const struct buffer *dump, const struct changes *changes,
                                   struct error *error)
{
    struct setting settings[MAX_CHANGES];
    int count = changes->word_count / 2;
    for (int i = 0; i < count; i++)
        settings[i] =
            (struct setting){(char *)changes->words[2 * i], (char *)changes->words[2 * i + 1]};
    return config_load(&(struct config_source){.name = CHECKED_FILE,
                                               .text = buffer_text(dump),
                                               .size = dump->size,
                                               .strictness = FOR_MACHINE,
                                               .settings = settings,
                                               .setting_count = count},
                       error);
}

static json_t *judge(const struct config *config, const struct preview *preview)
{
    struct error error;
    struct buffer text = {0};
    config_dump(config, &text);
    json_t *verdict = run_check(&text, &preview->check);
    if (preview->push.signals) {
        json_t *response = predict(&text, preview->check.unit, &preview->push, &error);
        json_object_set_new(verdict, response ? "response" : "noResponse",
                            response ? response : text_json(error.text));
    }
    buffer_free(&text);
    return verdict;
}

static bool compare(const struct config *running, const struct config *changed,
                    struct preview *preview, const struct api_call *call)
{
    /* One at a time, so that many pages cannot take every core of the controller. */
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    int count = running->engine.signal_count;
    double *live = allocate(count, sizeof *live);
    if (preview->push.signals && history_latest(call->history, live, count))
        preview->push.live = live;
    pthread_mutex_lock(&turn);
    json_t *answer = json_pack("{so}", "running", judge(running, preview));
    if (changed->hash != running->hash)
        json_object_set_new(answer, "changed", judge(changed, preview));
    pthread_mutex_unlock(&turn);
    free(live);
    return call_reply_json(call, answer);
}

bool answer_preview(const struct api_call *call)
{
    struct preview preview = {0};
    struct changes changes;
    struct buffer dump = {0};
    if (!read_request(call, &preview) || !call_changes(call, &changes) ||
        !call_daemon(call, "dump", 0, NULL, &dump))
        return false;
    struct config *running = load_changed(&dump, &(struct changes){0}, call->error);
    struct config *changed = running ? load_changed(&dump, &changes, call->error) : NULL;
    const char *unit = preview.check.unit;
    bool ok = changed && config_allows_retune(running, changed, call->error) &&
              (!*unit || config_find_unit(running, unit, call->error) >= 0) &&
              compare(running, changed, &preview, call);
    config_free(running);
    config_free(changed);
    buffer_free(&dump);
    return ok;
}
