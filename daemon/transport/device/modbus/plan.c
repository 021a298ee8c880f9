#include "transport/device/modbus/plan.h"

#include "base/macros.h"

/* An entry of a write list has no table of its own. */
static enum register_table table_of(const struct register_config *entry)
{
    return entry->table == TABLE_INPUT ? TABLE_INPUT : TABLE_HOLDING;
}

static bool comes_before(const struct register_config *one, const struct register_config *other)
{
    return table_of(one) != table_of(other) ? table_of(one) < table_of(other)
                                            : one->plan.address < other->plan.address;
}

static int first_of(const struct list *list, uint64_t entries)
{
    int first = __builtin_ctzll(entries);
    FOR_EACH_BIT (i, entries)
        if (comes_before(register_at(list, (int)i), register_at(list, first)))
            first = (int)i;
    return first;
}

static int count_with(const struct device_request *request, const struct register_config *entry)
{
    int count = entry->plan.address + register_width(entry->plan.type) - request->address;
    return count > request->count ? count : request->count;
}

static bool can_join(const struct device_request *request, const struct register_config *entry,
                     int most)
{
    return request->table == table_of(entry) &&
           entry->plan.address <= request->address + request->count &&
           count_with(request, entry) <= most;
}

void device_plan_make(struct device_plan *plan, const struct list *list, uint64_t wanted, int most)
{
    struct device_request *request = NULL;
    plan->count = 0;
    while (wanted) {
        int index = first_of(list, wanted);
        const struct register_config *entry = register_at(list, index);
        if (!request || !can_join(request, entry, most)) {
            request = &plan->requests[plan->count++];
            *request =
                (struct device_request){.table = table_of(entry), .address = entry->plan.address};
        }
        request->count = count_with(request, entry);
        request->entries |= BIT(index);
        wanted &= ~BIT(index);
    }
}
