/*
 * Any bytes on the control socket, against the real tuning and a running tick: a refusal changes
 * nothing, and whatever is accepted is what a restart would load.
 */
#include "admitd/requests.h"
#include "base/file.h"
#include "fuzz/fuzzing.h"
#include "record/recorder.h"
#include "rt/ticker.h"

static struct tuning tuning;
static const char *folder;

static void start_daemon(void)
{
    static struct ticker *ticker;
    struct error error;
    folder = getenv("FUZZ_FOLDER");
    PROMISE(folder);
    char *file = path_join(folder, "admitd.yaml");
    PROMISE(file_stage(file, FUZZ_YAML, strlen(FUZZ_YAML), &error) && file_commit(file, &error));
    PROMISE(tuning_open(&tuning, file, folder, folder, &error));

    struct exchange *exchange = exchange_create(tuning.first, &error);
    struct engine *engine = engine_create(&tuning.first->engine, false);
    PROMISE(exchange);
    struct retained *retained =
        retained_open(folder, tuning.first, engine, &exchange->drives, &error);
    PROMISE(retained);
    tuning.recorder = recorder_start(&exchange->trace, tuning.first, folder, folder, &error);
    ticker = ticker_create(exchange, engine, retained, &error);
    PROMISE(tuning.recorder && ticker);
    ticker_release(ticker);
    tuning_begin(&tuning, exchange);
}

static bool ask(const char *bytes, size_t size)
{
    static struct control_request request;
    struct control_reply reply = {0};
    struct error error;
    if (!control_request_parse(&request, bytes, size, &error))
        return false;
    request_answer(&tuning, &request, &reply);
    PROMISE(!reply.refused || (reply.messages.size && !reply.data.size));
    control_reply_free(&reply);
    return !reply.refused;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!folder)
        start_daemon();
    /* Each set reads the file as it is on disk, which may hold anything. */
    struct listing draft = listing_of_draft((const char *)data, size);
    listing_free(&draft);

    bool accepted = ask((const char *)data, size);
    if (tuning.running->hash == tuning.first->hash)
        return 0;
    PROMISE(accepted);

    struct tuning restarted;
    struct error error;
    PROMISE(tuning_open(&restarted, tuning.file, folder, folder, &error));
    PROMISE(restarted.running->hash == tuning.running->hash);
    tuning_close(&restarted);

    static const char undo[] = CONTROL_VERSION "\0unset\0x\0y\0watch\0retuneTime\0";
    PROMISE(ask(undo, sizeof undo) && tuning.running->hash == tuning.first->hash);
    return 0;
}
