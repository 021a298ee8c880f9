#include "transport/device/condition_json.h"

/* jansson gives NULL for a number that is not finite or text that is not UTF-8: that is null. */
static json_t *text_or_null(const char *text)
{
    return *text ? json_string(text) : NULL;
}

json_t *device_condition_json(const struct device_config *device, struct device_health *health)
{
    struct device_condition now;
    device_health_read(health, &now);
    json_t *values = json_object();
    for (int i = 0; i < device->reads.count; i++)
        json_object_set_new(values, register_at(&device->reads, i)->name,
                            json_real(now.values[i] + 0.0) ?: json_null());
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"name", json_string(device->name)},
        {"driver", json_string(driver_names[device->driver])},
        {"address", json_string(device->address)},
        {"identity", text_or_null(now.identity)},
        {"paces", json_boolean(device->paces)},
        {"state", json_string(now.works      ? "working"
                              : now.cause[0] ? "failing"
                                             : "connecting")},
        {"cause", text_or_null(now.cause)},
        {"lastOutage", text_or_null(now.first_cause)},
        {"age", json_real(now.age)},
        {"rate", json_real(now.rate)},
        {"jitter", json_real(now.jitter)},
        {"longestGap", json_real(now.longest_gap)},
        {"readings", json_integer((json_int_t)now.readings)},
        {"lost", json_integer((json_int_t)now.lost)},
        {"outages", json_integer((json_int_t)now.outages)},
        {"values", values},
    };
    json_t *object = json_object();
    for (int i = 0; i < COUNT_OF(members); i++)
        json_object_set_new(object, members[i].key, members[i].value ?: json_null());
    return object;
}
