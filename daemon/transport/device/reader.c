#include "transport/device/reader.h"

/* So many messages were waiting that a full buffer may have dropped the newest. */
#define SUSPECT_BACKLOG 64

bool device_reader_open(struct device_reader *reader, const struct device_config *config,
                        const struct device_driver *driver, struct error *error)
{
    *reader = (struct device_reader){config, driver, .handle = driver->open(config, error)};
    if (reader->handle && driver->facts)
        reader->stream = driver->facts(reader->handle);
    for (int i = 0; i < config->reads.count; i++)
        reader->values[i] = NAN;
    return reader->handle;
}

enum device_outcome device_reader_read(struct device_reader *reader, struct error *error)
{
    double values[MAX_DEVICE_VALUES];
    enum device_outcome outcome = reader->driver->read(reader->handle, values, error);
    reader->has_skipped = outcome == DEVICE_DONE && reader->stream && !reader->has_skipped &&
                          reader->stream->backlog >= SUSPECT_BACKLOG;
    if (reader->has_skipped)
        return DEVICE_NO_NEWS;
    if (outcome != DEVICE_DONE && outcome != DEVICE_ALARM)
        return outcome;
    for (int i = 0; i < reader->config->reads.count; i++)
        if (outcome == DEVICE_DONE || !isnan(values[i]))
            reader->values[i] = values[i];
    reader->has_read = true;
    return outcome;
}

void device_reader_note(struct device_reader *reader, enum device_outcome outcome,
                        const struct error *error, struct device_health *health)
{
    if (outcome == DEVICE_NO_NEWS)
        return;
    const struct stream_facts *stream = reader->stream;
    reader->good_polls += outcome == DEVICE_DONE;
    reader->failed_polls += outcome != DEVICE_DONE;
    device_health_note(health, &(struct device_event){
                                   .values = reader->has_read ? reader->values : NULL,
                                   .value_count = reader->config->reads.count,
                                   .readings = stream ? stream->readings : reader->good_polls,
                                   .lost = stream ? stream->lost : reader->failed_polls,
                                   .cause = outcome == DEVICE_DONE ? NULL : error->text,
                                   .identity = stream ? stream->identity : "",
                               });
    reader->has_read = false;
}
