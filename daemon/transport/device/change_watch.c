#include "transport/device/change_watch.h"

#include <string.h>

#include "base/clock.h"
#include "schema/units.h"

enum device_outcome change_watch_judge(struct change_watch *watch,
                                       const struct device_config *config,
                                       const int32_t counts[WRENCH_VALUES], struct error *error)
{
    double limit = number_or(config->frozen_after, DEFAULT_FROZEN_AFTER);
    if (limit == 0)
        return DEVICE_DONE;
    int64_t now = clock_now();
    if (!watch->changed_at || memcmp(watch->counts, counts, sizeof watch->counts) != 0) {
        memcpy(watch->counts, counts, sizeof watch->counts);
        watch->has_changed = watch->changed_at != 0;
        watch->changed_at = now;
    }
    if (now - watch->changed_at <= to_ns(limit))
        return watch->has_changed ? DEVICE_DONE : DEVICE_NO_NEWS;
    error_set(error,
              "its reading is frozen: no value has changed for %s (frozenAfter); check the "
              "sensor's cable",
              duration_format(limit).text);
    return DEVICE_ALARM;
}
